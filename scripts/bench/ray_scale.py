#!/usr/bin/env python3
"""Measures the orchestrator with thousands of trials at once on Ray.

`sweep`, its driver, the coordinator and Ray's head are real. The slots, and so the nodes and trials, are simulated.
"""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path

from common import HERE, SWEEP, query_number, use_ray_cluster


def usage_of(pid: str) -> tuple[float, float]:
    """Returns the CPU seconds so far, and the peak megabytes."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    peak = Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK"), int(peak) * 1024 / 1e6


def write_project(folder: Path, jobs: int) -> None:
    (folder / "bin").mkdir()
    python = f'exec "$RAY_PREFIX/bin/python3" "{HERE}/ray_simulated_slots.py" "$@"'
    for name, line in {"ray": "", "python3": python}.items():
        (folder / "bin" / name).write_text(f"#!/bin/sh\n{line}\n")
        (folder / "bin" / name).chmod(0o755)
    (folder / "s.yaml").write_text(f"program: echo\nexecutor: ray\nmetric: loss\njobs: {jobs}\n"
                                   f"parameters: {{x: {{min: 1, max: {jobs}}}}}\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=10_000)
    parser.add_argument("--epoch", type=float, default=10, help="seconds; a trial has ten")
    options = parser.parse_args()
    use_ray_cluster("ray")
    patterns = {"sweep": "^[^ ]*sweep run", "driver": "python3 .*ray_simulated", "coordinator": "^ray::Coordinator"}
    usage: dict[str, tuple[float, float]] = {}
    most_running = 0.0
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_project(folder, options.jobs)
        variables = {"PATH": f"{folder}/bin:{os.environ['PATH']}", "SIMULATED_EPOCH_SECONDS": str(options.epoch)}
        began = time.monotonic()
        with subprocess.Popen([SWEEP, "run", "s.yaml"], cwd=folder, env={**os.environ, **variables},
                              stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
            while run.poll() is None:
                time.sleep(1)
                for name, pattern in patterns.items():
                    try:
                        usage[name] = usage_of(subprocess.getoutput(f"pgrep -of '{pattern.replace('r', '[r]', 1)}'"))
                    except (OSError, IndexError):  # it has not begun, or has ended
                        pass
                if "coordinator" in usage and most_running < options.jobs:
                    running = query_number(folder, "SELECT count(*) FROM trials WHERE state = 'running'")
                    most_running = max(most_running, running)
        seconds = time.monotonic() - began
        if run.returncode != 0 or query_number(folder, "SELECT count(*) FROM epochs") != 10 * options.jobs:
            raise SystemExit("not every epoch was stored")
    print(f"{most_running:,.0f} trials at once, for {seconds:.0f} s")
    for name, (cpu, megabytes) in usage.items():
        print(f"{name:12} {cpu / seconds:5.0%} of a core, {megabytes:4.0f} MB")


if __name__ == "__main__":
    main()
