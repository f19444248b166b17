#!/usr/bin/env python3
"""Measures whether a long sweep gets slower or uses more memory: 100,000 trivial trials, a million epochs."""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from common import SWEEP, measure_time_and_memory, query_number, time_command, write_trivial_sweep

SPAN = 1000


def seconds_for_span(folder: Path, first: int) -> float:
    return query_number(folder, "SELECT (julianday(max(started_at)) - julianday(min(started_at))) * 86400 "
                                f"FROM attempts WHERE trial BETWEEN {first} AND {first + SPAN - 1}")


def seconds_to_resume(folder: Path, trials: int) -> float:
    """Times `sweep resume` until one more trial has run and been stored."""
    began = time.perf_counter()
    with subprocess.Popen([SWEEP, "resume", f"--set=run_cap={trials}"], cwd=folder, text=True,
                          stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        assert process.stderr
        next(line for line in process.stderr if f"trial {trials - 1} " in line)
        seconds = time.perf_counter() - began
        process.stderr.read()
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, help="a new folder to work in, which is left for a profiler")
    options = parser.parse_args()
    trials = options.trials
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        write_trivial_sweep(folder, 2 * trials)
        seconds, megabytes = measure_time_and_memory([SWEEP, "run", "s.yaml", "-j2", f"--set=run_cap={trials}"], folder)
        print(f"{query_number(folder, 'SELECT count(*) FROM epochs'):,.0f} epochs in {seconds:.0f} s, "
              f"{os.path.getsize(folder / 'sweeps.db') / 1e6:.0f} MB on the disk; the orchestrator {megabytes:.0f} MB")
        costs = [seconds_for_span(folder, first) for first in range(0, trials - SPAN + 1, SPAN)]
        print(f"the last thousand cost {costs[-1] / costs[0]:.2f} of the first; "
              f"the last ten thousand, {statistics.median(costs[-10:]) / statistics.median(costs[:10]):.2f}")
        for command in ["status", "top"]:
            times = [time_command([SWEEP, command], folder) for _ in range(5)]
            print(f"{command:7}{1000 * statistics.median(times):4.0f} ms")
        times = [seconds_to_resume(folder, trials + more) for more in range(1, 6)]
        print(f"resume {1000 * statistics.median(times):4.0f} ms, to the end of its first trial")


if __name__ == "__main__":
    main()
