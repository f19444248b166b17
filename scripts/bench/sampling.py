#!/usr/bin/env python3
"""Measures what sampling Python's stacks costs real Keras and PyTorch training, and how much it stores.

A pair is two sweeps at the same time, one with `profile: off`, so that the host's noise hits both. Each is confined
to one CPU, where the sampler has to take its time from the training. They swap CPUs after each pair.
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
from pathlib import Path

from common import HERE, SWEEP, frameworks_python, query_number


def start_sweep(folder: Path, framework: str, epochs: int, profile: str, cpu: int) -> subprocess.Popen[bytes]:
    command = [frameworks_python(), str(HERE / "sampled_training.py"), framework, str(epochs)]
    (folder / "s.yaml").write_text(json.dumps({"command": command, "profile": profile, "parameters": {"seed": 0}}))
    return subprocess.Popen(["taskset", "-c", str(cpu), SWEEP, "run", "s.yaml"], cwd=folder,
                            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def run_pair(framework: str, epochs: int, cpus: list[int]) -> tuple[float, float, float]:
    """Returns the share of time that sampling added, and the mean and the most bytes that an epoch stored."""
    with tempfile.TemporaryDirectory() as scratch:
        sampled, plain = (Path(tempfile.mkdtemp(dir=scratch)) for _ in range(2))
        runs = [start_sweep(sampled, framework, epochs, "auto", cpus[0]),
                start_sweep(plain, framework, epochs, "off", cpus[1])]
        if any([run.wait() for run in runs]):
            raise SystemExit(f"a sweep of {framework} failed")
        # The first epoch has the imports, and during the last the other sweep may have ended.
        seconds = f"SELECT sum(seconds) FROM epochs WHERE epoch BETWEEN 2 AND {epochs - 1}"
        size = "(length(CAST(profile AS BLOB))) FROM profile_record"
        return (query_number(sampled, seconds) / query_number(plain, seconds) - 1,
                query_number(sampled, "SELECT avg" + size), query_number(sampled, "SELECT max" + size))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=8, help="each has two pairs")
    parser.add_argument("--epochs", type=int, default=12)
    options = parser.parse_args()
    cpus = sorted(os.sched_getaffinity(0))[:2]
    if len(cpus) < 2 or options.rounds < 2:
        raise SystemExit("this needs two CPUs, and two rounds or more")
    for framework in ("keras", "torch"):
        pairs = [run_pair(framework, options.epochs, order) for order in [cpus, cpus[::-1]] * options.rounds]
        added, mean_bytes, most_bytes = zip(*pairs)
        rounds = [statistics.mean(added[i:i + 2]) for i in range(0, len(added), 2)]
        error = statistics.stdev(rounds) / len(rounds) ** 0.5
        print(f"{framework}: {statistics.mean(rounds):+.2%} time, with a standard error of {error:.2%}; "
              f"{statistics.mean(mean_bytes):.0f} bytes an epoch, at most {max(most_bytes):.0f}", flush=True)


if __name__ == "__main__":
    main()
