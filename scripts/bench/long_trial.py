#!/usr/bin/env python3
"""Runs one trial of a million epochs, and measures each command's peak memory against that for a short trial."""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path

from common import SWEEP

TRIAL = """#!/bin/sh
seq "${1#*=}" | awk '{print "@sweep {\\"epoch\\": " $1 ", \\"seconds\\": 0.001, \\"loss\\": " 1 / $1 "}"}'
"""
LOG = "sweeps.db.d/s/0/attempt-1.log"
COMMANDS = ["run s.yaml", "resume", "status", "top", "show 0", "show 0 --plot", "show 0 --format json",
            "export --epochs", "export --per-trial out", "export --trace trace.json", "report", "doctor",
            "doctor --confirm 0", f"read {LOG}", f"doctor --log {LOG}", "backup copy.db"]


def measure(command: str, folder: Path) -> tuple[float, float]:
    """Returns the peak memory in megabytes, and the seconds."""
    began = time.monotonic()
    process = subprocess.Popen([SWEEP, *command.split()], cwd=folder, stdout=subprocess.DEVNULL,
                               stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"sweep {command} failed")
    return usage.ru_maxrss * 1024 / 1e6, time.monotonic() - began


def measure_all(epochs: int) -> list[tuple[float, float]]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "trial.sh").write_text(TRIAL)
        (folder / "trial.sh").chmod(0o755)
        (folder / "s.yaml").write_text(
            "program: trial.sh\nmetric: loss\nlog_limit: 1GiB\nearly_terminate: {type: patience, patience: 100000}\n"
            f"parameters: {{length: {epochs}}}\n")
        return [measure(command, folder) for command in COMMANDS]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=1_000_000)
    epochs = parser.parse_args().epochs
    for command, (short, _), (peak, seconds) in zip(COMMANDS, measure_all(epochs // 10), measure_all(epochs)):
        print(f"{command:45} {peak:4.0f} MB  {peak / short:4.2f} times that of the short one  {seconds:5.1f} s")


if __name__ == "__main__":
    main()
