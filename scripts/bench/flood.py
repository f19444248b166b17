#!/usr/bin/env python3
"""A trial that floods its output, beside one with steady epochs of 20 ms that are timed by our clock."""

import argparse
import shlex
import statistics
import tempfile
from pathlib import Path

from common import SWEEP, run_watching_memory, seconds_of, spread, stored

LINES = {
    "log lines": "2031-04-05 10:11:12,345 INFO loader.py read shard 17 of 4096 from /data/train/part-00017.rec",
    "progress bar": " 42%|████▏     | 4200/10000 [00:12<00:17, 338.21it/s]\r",
    "arrays": " [ 0.12345678 -1.23456789  2.34567891 -0.45678912  0.56789123  1.67891234]",
    "figures": "step 4200 loss: 0.4312 lr: 0.001",
}
STEADY = """import os, time
while not os.path.exists("done"):
    time.sleep(0.02)
    print('@sweep {"loss": 1}')
"""


def one_round(flood: str) -> tuple[float, float, float, float]:
    """The seconds of `cat` and our own, our memory, and the steady trial's mean error."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "steady.py").write_text(STEADY)
        (folder / "flood.sh").write_text(f"{flood}; touch done")
        (folder / "s.yaml").write_text("command: sh -c ${x}\nparameters: {x: [sh flood.sh, python3 steady.py]}")
        peer = seconds_of(["sh", "-c", f"{flood} | cat > copy; rm copy"], folder)
        _, megabytes = run_watching_memory([SWEEP, "run", "s.yaml", "-j2"], folder)
        return (peer, stored(folder, "SELECT seconds FROM trials WHERE trial = 0"), megabytes,
                stored(folder, "SELECT avg(abs(seconds - 0.02)) FROM epochs WHERE trial = 1 AND epoch > 1"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=500)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    print(f"{'':13} MB/s  memory  steady epochs off by  time against `| cat > file`")
    for name, line in LINES.items():
        size = options.megabytes // (25 if name == "figures" else 1)
        flood = f"yes -- {shlex.quote(line)} | head -c {size}MB"
        peers, ours, megabytes, errors = zip(*(one_round(flood) for _ in range(options.rounds)))
        print(f"{name:13}{size / statistics.median(ours):5.0f}  {max(megabytes):3.0f} MB  "
              f"{1000 * statistics.median(errors):17.2f} ms  {spread([a / b for a, b in zip(ours, peers)])}")


if __name__ == "__main__":
    main()
