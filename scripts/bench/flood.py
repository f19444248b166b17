#!/usr/bin/env python3
"""Measures how fast a flood of output is read, and how much it distorts the times of another trial's 20 ms epochs."""

import argparse
import shlex
import statistics
import tempfile
from pathlib import Path

from common import SWEEP, measure_time_and_memory, median_and_range, query_number, time_command

LINES = {
    "log lines": "2031-04-05 10:11:12,345 INFO loader.py read shard 17 of 4096 from /data/train/part-00017.rec",
    "progress bar": " 42%|████▏     | 4200/10000 [00:12<00:17, 338.21it/s]\r",
    "arrays": " [ 0.12345678 -1.23456789  2.34567891 -0.45678912  0.56789123  1.67891234]",
    "metrics": "step 4200 loss: 0.4312 lr: 0.001",
}
STEADY_TRIAL = """import json, os, time
while not os.path.exists("done"):
    time.sleep(0.02)
    print("@sweep", json.dumps({"sent": time.monotonic(), "loss": 1}))
"""
TIMING_ERRORS = """SELECT abs(seconds - (value - lag(value) OVER (ORDER BY epoch))) AS error
                   FROM metrics JOIN epochs USING (sweep, trial, epoch) WHERE trial = 1 AND name = 'sent'"""


def run_round(flood: str, settings: str, steps: int | None = None) -> tuple[float, ...]:
    """Returns the seconds of `cat` and of the trial, the orchestrator's MB, and the mean and worst error in ms.

    If `steps` is given, it checks that so many were stored.
    """
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "steady.py").write_text(STEADY_TRIAL)
        (folder / "flood.sh").write_text(f"{flood}; touch done")
        (folder / "s.yaml").write_text("command: sh -c ${x}\nparameters: {x: [sh flood.sh, python3 steady.py]}\n"
                                       + settings)
        cat_seconds = time_command(["sh", "-c", f"{flood} | cat > copy"], folder)
        (folder / "copy").unlink()
        _, megabytes = measure_time_and_memory([SWEEP, "run", "s.yaml", "-j2"], folder)
        if steps is not None and query_number(folder, "SELECT count(*) FROM steps") != steps:
            raise SystemExit("some steps were not stored")
        return (cat_seconds, query_number(folder, "SELECT seconds FROM trials WHERE trial = 0"), megabytes,
                *(1000 * query_number(folder, f"SELECT {kind}(error) FROM ({TIMING_ERRORS})")
                  for kind in ("avg", "max")))


def measure(name: str, megabytes: int, rounds: int, settings: str = "") -> None:
    flood = f"yes -- {shlex.quote(LINES[name])} | head -c {megabytes}MB" if megabytes else "sleep 2"
    cat_times, ours, memory, mean, worst = zip(*(run_round(flood, settings) for _ in range(rounds)))
    print(f"{megabytes} MB of {name}{' under scrape' if settings else ''}: "
          f"{megabytes / statistics.median(ours):.0f} MB/s in {max(memory):.0f} MB of memory, "
          f"{median_and_range([a / b for a, b in zip(ours, cat_times)])} times as long as `| cat > file`; "
          f"the other's epochs are off by {statistics.median(mean):.2f} ms, at worst {max(worst):.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    rounds = parser.parse_args().rounds
    measure("silence", 0, rounds)
    for name in LINES:
        measure(name, 10 if name == "metrics" else 500, rounds)
    measure("log lines", 200, rounds, "scrape: ['gain (?P<gain>[0-9.]+)']")


if __name__ == "__main__":
    main()
