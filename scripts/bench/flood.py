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
STEADY = """import json, os, time
while not os.path.exists("done"):
    time.sleep(0.02)
    print("@sweep", json.dumps({"sent": time.monotonic()}))
"""
ERRORS = """SELECT abs(seconds - (value - lag(value) OVER (ORDER BY epoch))) AS error
            FROM metrics JOIN epochs USING (sweep, trial, epoch) WHERE trial = 1"""


def one_round(flood: str, settings: str) -> tuple[float, ...]:
    """The seconds of `cat` and our own, our memory, and the mean and worst error in the steady trial's times."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "steady.py").write_text(STEADY)
        (folder / "flood.sh").write_text(f"{flood}; touch done")
        (folder / "s.yaml").write_text("command: sh -c ${x}\nparameters: {x: [sh flood.sh, python3 steady.py]}\n"
                                       + settings)
        peer = seconds_of(["sh", "-c", f"{flood} | cat > copy"], folder)
        (folder / "copy").unlink()
        _, megabytes = run_watching_memory([SWEEP, "run", "s.yaml", "-j2"], folder)
        return (peer, stored(folder, "SELECT seconds FROM trials WHERE trial = 0"), megabytes,
                *(1000 * stored(folder, f"SELECT {kind}(error) FROM ({ERRORS})") for kind in ("avg", "max")))


def measure(name: str, megabytes: int, rounds: int, settings: str = "") -> None:
    flood = f"yes -- {shlex.quote(LINES[name])} | head -c {megabytes}MB" if megabytes else "sleep 2"
    peers, ours, memory, mean, worst = zip(*(one_round(flood, settings) for _ in range(rounds)))
    print(f"{megabytes} MB of {name}{' under scrape' if settings else ''}: "
          f"{megabytes / statistics.median(ours):.0f} MB/s in {max(memory):.0f} MB of memory, "
          f"{spread([a / b for a, b in zip(ours, peers)])} times as long as `| cat > file`; "
          f"the other's epochs are off by {statistics.median(mean):.2f} ms, at worst {max(worst):.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    rounds = parser.parse_args().rounds
    measure("silence", 0, rounds)
    for name in LINES:
        measure(name, 10 if name == "figures" else 500, rounds)
    measure("log lines", 200, rounds, "scrape: ['gain (?P<gain>[0-9.]+)']")


if __name__ == "__main__":
    main()
