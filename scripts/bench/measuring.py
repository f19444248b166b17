#!/usr/bin/env python3
"""Measures the CPU time that reading the sensors costs, as a share of one core, while two busy trials run."""

import argparse
import json
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from common import SWEEP

TRIAL = """
import sys, threading, time
length, threads = float(sys.argv[1]), int(sys.argv[2])
for _ in range(threads - 1):
    threading.Thread(target=threading.Event().wait, daemon=True).start()
while True:
    until = time.monotonic() + length
    while time.monotonic() < until:
        pass
    print('@sweep {"loss": 0.5}')
"""


def cpu_seconds(pid: int) -> tuple[float, float]:
    """Returns the CPU seconds of the orchestrator's monitor thread, and of all its threads."""
    threads = [((task / "comm").read_text(), int((task / "schedstat").read_text().split()[0]) / 1e9)
               for task in Path(f"/proc/{pid}/task").iterdir()]
    return sum(used for name, used in threads if name == "monitor\n"), sum(used for _, used in threads)


def measure(length: float, threads: int, seconds: float) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "trial.py").write_text(TRIAL)
        Path(scratch, "s.yaml").write_text(json.dumps(
            {"command": [sys.executable, "trial.py", length, threads], "jobs": 2, "parameters": {"seed": [0, 1]}}))
        with subprocess.Popen([SWEEP, "run", "s.yaml"], cwd=scratch, stdout=subprocess.DEVNULL,
                              stderr=subprocess.DEVNULL) as run:
            try:
                time.sleep(2)
                before = cpu_seconds(run.pid)
                time.sleep(seconds)
                measuring, whole = (100 * (now - then) / seconds for now, then in zip(cpu_seconds(run.pid), before))
            finally:
                run.terminate()
        with closing(sqlite3.connect(Path(scratch, "sweeps.db"))) as database:
            (shared,) = database.execute("SELECT count(*) / sum(1.0 / shared_by) FROM epochs").fetchone()
    return f"{length:7} s {threads:8} {measuring:9.2f}% {whole:12.2f}% {shared:17.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=15, help="how long to measure each row")
    parser.add_argument("--bystanders", type=int, default=400, help="idle processes, as on a desktop")
    args = parser.parse_args()
    idle = [subprocess.Popen(["cat"], stdin=subprocess.PIPE) for _ in range(args.bystanders)]
    print("    epoch  threads  measuring  orchestrator    epochs/reading")
    for length, threads in [(2, 1), (2, 64), (0.2, 1), (0.2, 64), (0.02, 1)]:
        print(measure(length, threads, args.seconds), flush=True)
    for process in idle:
        process.communicate()


if __name__ == "__main__":
    main()
