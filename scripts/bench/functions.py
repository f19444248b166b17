#!/usr/bin/env python3
"""Times `cleansweep.run` beside Optuna and beside a loop. Each measurement runs in a new Python and folder."""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from common import HERE, SWEEP, frameworks_python, median_and_range


def measure(python: str, folder: str, *arguments: object) -> Any:
    variables = {"PYTHONPATH": str(HERE.parents[1] / "python"), "PATH": f"{Path(SWEEP).parent}:{os.environ['PATH']}"}
    done = subprocess.run([python, HERE / "function_cases.py", *map(str, arguments)], cwd=tempfile.mkdtemp(dir=folder),
                          env={**os.environ, **variables}, capture_output=True, text=True)
    if done.returncode != 0:
        raise SystemExit(done.stderr)
    return json.loads(done.stdout.splitlines()[-1])


def trivial(folder: str, rounds: int) -> None:
    python = frameworks_python("optuna")
    for jobs in (1, 2):
        runs = [{tool: measure(python, folder, tool, jobs) for tool in ("trivial", "optuna", "optuna_random")}
                for _ in range(rounds)]
        print(f"625 trivial trials, {jobs} at a time: {statistics.median(run['trivial'] for run in runs):.2f} s")
        for peer in ("optuna", "optuna_random"):
            print(f"  {peer:14} {statistics.median(run[peer] for run in runs):.2f} s; our share of that is "
                  f"{median_and_range([run['trivial'] / run[peer] for run in runs])}", flush=True)


def array(folder: str, rounds: int) -> None:
    python = frameworks_python("optuna")
    for gigabytes in (0, 2):
        runs = [measure(python, folder, "array", gigabytes) for _ in range(rounds)]
        print(f"with a {gigabytes} GB array: {1000 * statistics.median(run['trial'] for run in runs):.1f} ms a trial, "
              f"{statistics.median(run['first'] for run in runs):.1f} s before the first", flush=True)


def keras(folder: str, rounds: int) -> None:
    for _ in range(rounds):
        loop = measure(frameworks_python(), folder, "keras", 0)
        sweeps = {f"jobs={jobs}": measure(frameworks_python(), folder, "keras", jobs) for jobs in (1, 2)}
        for name, run in {"loop": loop, **sweeps}.items():
            first, last = (statistics.median(each) for each in (run["megabytes"][:5], run["megabytes"][-5:]))
            print(f"60 Keras models, {name:7} {run['seconds']:4.0f} s, {run['seconds'] / loop['seconds']:.2f} times "
                  f"the loop's; {first:.0f} -> {last:.0f} MB", flush=True)


def main() -> None:
    cases = {"trivial": trivial, "array": array, "keras": keras}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=list(cases))
    parser.add_argument("--rounds", type=int, help="default: 3, or 1 for keras")
    options = parser.parse_args()
    for name in [options.only] if options.only else cases:
        with tempfile.TemporaryDirectory() as folder:
            cases[name](folder, options.rounds or (1 if name == "keras" else 3))


if __name__ == "__main__":
    main()
