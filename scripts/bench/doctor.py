#!/usr/bin/env python3
"""Induces each kind of slowdown that needs no special hardware, and prints the causes that `sweep doctor` finds.

It needs an idle machine, and a temporary folder on a real disk.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from common import HERE, SWEEP, frameworks_python

CPUS = len(os.sched_getaffinity(0))
CAUSE_OF = {
    "hog": "cpu_contention",
    "threads": "oversubscription",
    "jobs": "oversubscription",
    "leak": "memory_growth",
    "graph": "memory_growth",
    "write": "disk_io",
    "read": "disk_io",
    "sleep": "waiting",
    "work": "more_work",
    "growing_work": "more_work",
}
Sweep = dict[str, Any]


def causes_found(sweep: Sweep, hogs: int, verbose: bool) -> list[str]:
    """Runs the sweep, and returns the cause of each trial's worst finding. Starts CPU hogs when a trial asks."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "s.yaml").write_text(json.dumps(sweep))
        run = subprocess.Popen([SWEEP, "run", "s.yaml"], cwd=folder, stdout=subprocess.DEVNULL,
                               stderr=subprocess.DEVNULL)
        hog_processes: list[subprocess.Popen[bytes]] = []
        try:
            while run.poll() is None:
                if not hog_processes and (folder / "hog wanted").exists():
                    hog_processes = [subprocess.Popen(["md5sum", "/dev/zero"]) for _ in range(hogs)]
                time.sleep(0.05)
        finally:
            for process in [run, *hog_processes]:
                process.terminate()
                process.wait()
        if run.returncode != 0:
            raise SystemExit(f"this sweep failed: {json.dumps(sweep)}")

        def sweep_json(command: str) -> Any:
            return json.loads(subprocess.check_output([SWEEP, command, "--format", "json"], cwd=folder))

        causes = ["nothing"] * sweep_json("status")["total"]
        for finding in sorted(sweep_json("doctor")["findings"], key=lambda each: float(each["ratio"])):
            if verbose:
                print(sweep["parameters"].get("fault"), finding["summary"], finding["evidence"], file=sys.stderr)
            for trial in finding["trials"]:
                causes[trial] = finding["cause"]
        return causes


def synthetic_sweep(rng: random.Random, fault: str, python: str = sys.executable) -> Sweep:
    return {"command": [python, str(HERE / "slow_trial.py"), "${args}"],
            "parameters": {"fault": fault, "onset": rng.randint(4, 8), "epochs": rng.randint(12, 16),
                           "severity": round(rng.uniform(2.5, 5), 1),
                           "length": round(rng.uniform(0.1, 0.25), 2)}}


def faulty_sweep(rng: random.Random, fault: str) -> Sweep:
    sweep = synthetic_sweep(rng, fault, frameworks_python() if fault == "graph" else sys.executable)
    if fault == "jobs":
        sweep["jobs"] = 3 * CPUS
        sweep["parameters"]["seed"] = list(range(3 * CPUS))
    return sweep


def healthy_sweeps(rng: random.Random) -> dict[str, Sweep]:
    plain, saving = synthetic_sweep(rng, "none"), synthetic_sweep(rng, "checkpoints")
    plain["parameters"].update(length=[0.03, 0.08, 0.2], seed=list(range(10)))
    saving["parameters"].update(onset=1, seed=list(range(10)))
    worker = {"program": "sweep-worker",
              "parameters": {"units": [32, 64, 128, 256], "layers": [1, 2, 3], "dropout": [0, 0.2, 0.4], "epochs": 10,
                             "seed": [0, 1], "data": "fashion-mnist", "train_size": 7228}}
    keras = {"command": [frameworks_python(), str(HERE.parents[1] / "configs" / "keras_loop.py")],
             "inject": "globals", "preload": ["keras"], "cwd": "trial",
             "parameters": {"units1": [32, 128], "units2": [32, 256], "units3": 64, "dropout": [0.1, 0.3, 0.5]}}
    sweeps = {"synthetic": plain, "checkpoints": saving, "sweep-worker": worker, "Keras": keras}
    return {f"healthy: {name}": {**sweep, "jobs": CPUS} for name, sweep in sweeps.items()}


def print_table(table: dict[str, Counter[str]]) -> None:
    found = {cause for row in table.values() for cause in row}
    columns = [*dict.fromkeys([*CAUSE_OF.values(), *sorted(found - {"nothing"})]), "nothing"]
    print(f"{'induced':24}", *columns)
    for name, row in table.items():
        print(f"{name:24}", *(f"{row[cause] or '.':>{len(cause)}}" for cause in columns))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5, help="how many times to induce each fault")
    parser.add_argument("--seed", type=int, default=0, help="for drawing each fault's onset, severity and epoch length")
    parser.add_argument("--verbose", action="store_true", help="print every finding")
    args = parser.parse_args()
    rng = random.Random(args.seed)
    table: dict[str, Counter[str]] = defaultdict(Counter)
    for fault in [*CAUSE_OF] * args.rounds:
        hogs = rng.randint(2 * CPUS + 1, 4 * CPUS)
        # Count one random trial of each sweep, so that sweeps with many trials do not weigh more.
        table[fault][rng.choice(causes_found(faulty_sweep(rng, fault), hogs, args.verbose))] += 1
    for name, sweep in healthy_sweeps(rng).items():
        table[name].update(causes_found(sweep, 0, args.verbose))
    print_table(table)
    right = sum(table[fault][cause] for fault, cause in CAUSE_OF.items())
    healthy = sum((row for name, row in table.items() if name not in CAUSE_OF), Counter[str]())
    print(f"\nthe right cause: {right} of {len(CAUSE_OF) * args.rounds}")
    print(f"healthy trials with a finding: {healthy.total() - healthy['nothing']} of {healthy.total()}")


if __name__ == "__main__":
    main()
