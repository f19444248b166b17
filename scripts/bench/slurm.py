#!/usr/bin/env python3
"""Measures the orchestrator's CPU time, memory and calls to Slurm, on a simulated cluster."""

import argparse
import json
import subprocess

from common import HERE, run_with_common_sh

BUILD = ('install_packages "${build_packages[@]}" "${test_packages[@]}" && '
         "configure release -DCLEANSWEEP_TESTS=ON && build release slurm_simulation")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=100_000)
    parser.add_argument("--jobs", type=int, default=1000)
    parser.add_argument("--epoch", type=float, default=30, help="seconds; a trial has ten")
    parser.add_argument("--real-time", action="store_true", help="wait for the clock, and do not jump ahead")
    options = parser.parse_args()
    root = HERE.parents[1]
    run_with_common_sh(BUILD)
    figures = json.loads(subprocess.check_output(
        [root / "build/tests/bin/slurm_simulation", str(options.trials), str(options.jobs), str(options.epoch),
         "real" if options.real_time else "fast"], stderr=subprocess.DEVNULL))
    if figures["completed"] != options.trials:
        raise SystemExit(f"only {figures['completed']} trials were stored completely")
    minutes = figures["minutes"]
    print(f"{options.trials:,} trials, {figures['in_flight']:,} in flight, over {minutes:,.0f} simulated minutes")
    print(f"CPU      {figures['cpu_seconds']:.1f} s, {figures['cpu_seconds'] / minutes / 60:.2%} of one core")
    print(f"memory   {figures['peak_mb']:.0f} MB at the peak, with the simulator's")
    for command in ["sbatch", "squeue", "scancel"]:
        print(f"{command:8} {figures[command] / minutes:.1f} a minute")


if __name__ == "__main__":
    main()
