#!/usr/bin/env python3
"""Induces each kind of slowdown that needs no special hardware, and prints what `sweep doctor` finds.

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
from typing import Any, NamedTuple

from common import HERE, SWEEP, frameworks_python

CPUS = len(os.sched_getaffinity(0))
REAL_SCRIPTS = HERE.parents[1] / "tests" / "frameworks" / "slowdowns"
Sweep = dict[str, Any]


class Diagnosis(NamedTuple):
    cause: str
    function: str = ""  # empty if no function is to blame


SYNTHETIC = {
    "hog": Diagnosis("cpu_contention"),
    "threads": Diagnosis("oversubscription"),
    "jobs": Diagnosis("oversubscription"),
    "leak": Diagnosis("memory_growth", "remember"),
    "write": Diagnosis("disk_io", "use_disk"),
    "read": Diagnosis("disk_io", "use_disk"),
    "sleep": Diagnosis("waiting", "fetch"),
    "work": Diagnosis("more_work", "augment"),
    "growing_work": Diagnosis("more_work", "augment"),
}
REAL = {
    "graph": Diagnosis("memory_growth", "clip_weights"),
    "callback": Diagnosis("memory_growth", "on_epoch_end"),
    "losses": Diagnosis("memory_growth", "running_mean"),
    "loader": Diagnosis("waiting", "read_shard"),
    "dataset": Diagnosis("waiting", "__getitem__"),
    "retracing": Diagnosis("memory_growth", "train_epoch"),
}
FAULTS = {**SYNTHETIC, **REAL}


def diagnose(sweep: Sweep, hogs: int, verbose: bool) -> list[Diagnosis]:
    """Runs the sweep, and returns each trial's worst finding. Starts CPU hogs when a trial asks."""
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

        found = [Diagnosis("nothing")] * sweep_json("status")["total"]
        for finding in sorted(sweep_json("doctor")["findings"], key=lambda each: float(each["ratio"])):
            if verbose:
                print(finding["summary"], finding["evidence"], finding["where_summary"], file=sys.stderr)
            for trial in finding["trials"]:
                found[trial] = Diagnosis(finding["cause"], finding["where"][0]["function"] if finding["where"] else "")
        return found


def synthetic_sweep(rng: random.Random, fault: str) -> Sweep:
    return {"command": [sys.executable, str(HERE / "slow_trial.py"), "${args}"],
            "parameters": {"fault": fault, "onset": rng.randint(4, 8), "epochs": rng.randint(12, 16),
                           "severity": round(rng.uniform(2.5, 5), 1),
                           "length": round(rng.uniform(0.1, 0.25), 2)}}


def real_sweep(rng: random.Random, script: str) -> Sweep:
    """Each script's arguments are its epochs, perhaps the first slow one, and how severe the fault is."""
    ranges = {"graph": [(20, 28), (10, 14)], "callback": [(12, 18), (15, 30)], "losses": [(14, 20), (60, 90)],
              "loader": [(9, 12), (4, 7), (4, 10)], "retracing": [(9, 12), (4, 7), (15, 30)],
              "dataset": [(9, 12), (5, 7), (15, 30)]}[script]
    return {"command": [frameworks_python(), str(REAL_SCRIPTS / f"{script}.py"),
                        *(str(rng.randint(*each)) for each in ranges)], "parameters": {"seed": 0}}


def faulty_sweep(rng: random.Random, fault: str) -> Sweep:
    sweep = real_sweep(rng, fault) if fault in REAL else synthetic_sweep(rng, fault)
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
    # Its slow epochs never come.
    torch = {"command": [frameworks_python(), str(REAL_SCRIPTS / "loader.py"), "12", "99", "0"], "preload": ["torch"],
             "parameters": {"seed": list(range(12))}}
    sweeps = {"synthetic": plain, "checkpoints": saving, "sweep-worker": worker, "Keras": keras, "PyTorch": torch}
    return {f"healthy: {name}": {**sweep, "jobs": CPUS} for name, sweep in sweeps.items()}


def print_table(table: dict[str, Counter[str]]) -> None:
    found = {cause for row in table.values() for cause in row}
    columns = [*dict.fromkeys([*(each.cause for each in FAULTS.values()), *sorted(found - {"nothing"})]), "nothing"]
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
    functions: list[tuple[str, str]] = []  # the right one, and the one named first
    for fault in [*FAULTS] * args.rounds:
        hogs = rng.randint(2 * CPUS + 1, 4 * CPUS)
        # Count one random trial of each sweep, so that sweeps with many trials do not weigh more.
        found = rng.choice(diagnose(faulty_sweep(rng, fault), hogs, args.verbose))
        table[fault][found.cause] += 1
        functions.append((FAULTS[fault].function, found.function))
        if found != FAULTS[fault]:
            print(f"{fault}: expected {FAULTS[fault]}, found {found}", file=sys.stderr)
    for name, sweep in healthy_sweeps(rng).items():
        table[name].update(each.cause for each in diagnose(sweep, 0, args.verbose))
    print_table(table)
    causes = sum(table[fault][right.cause] for fault, right in FAULTS.items())
    healthy = sum((row for name, row in table.items() if name not in FAULTS), Counter[str]())
    print(f"\nthe right cause: {causes} of {len(FAULTS) * args.rounds}")
    print(f"the right function first: {sum(named == right for right, named in functions if right)} "
          f"of {sum(bool(right) for right, _ in functions)}")
    print(f"a wrong function first: {sum(named not in ('', right) for right, named in functions)} of {len(functions)}")
    print(f"healthy trials with a finding: {healthy.total() - healthy['nothing']} of {healthy.total()}")


if __name__ == "__main__":
    main()
