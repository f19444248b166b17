#!/usr/bin/env python3
"""Measures what sampling Python's stacks costs real Keras and PyTorch training, and how much it stores.

Two processes of one script differ by several percent, which would hide the cost. So a pair is two neighbouring epochs
of one trial, in one of which `sweep` is suspended. That gives all that `sweep` costs. A second sweep does the same with
`profile: off`, and the difference is the sampling. Each is confined to one CPU, so that `sweep` has to take its time
from the training.
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
from pathlib import Path

from common import HERE, SWEEP, frameworks_python, query_number


def start_sweep(folder: Path, framework: str, pairs: int, profile: str, cpu: int) -> subprocess.Popen[bytes]:
    command = [frameworks_python(), str(HERE / "sampled_training.py"), framework, str(pairs)]
    (folder / "s.yaml").write_text(json.dumps({"command": command, "profile": profile, "parameters": {"seed": 0}}))
    return subprocess.Popen(["sh", "-c", 'SWEEP_PID=$$ exec taskset -c "$@"', "-", str(cpu), SWEEP, "run", "s.yaml"],
                            cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def measure(framework: str, pairs: int, cpus: list[int]) -> None:
    added: dict[str, list[float]] = {"auto": [], "off": []}
    sizes = []
    for order in (cpus, cpus[::-1]):
        with tempfile.TemporaryDirectory() as scratch:
            folders = {profile: Path(tempfile.mkdtemp(dir=scratch)) for profile in added}
            runs = [start_sweep(folders[profile], framework, pairs // 2, profile, cpu)
                    for profile, cpu in zip(added, order)]
            if any([run.wait() for run in runs]):
                raise SystemExit(f"a sweep of {framework} failed")
            for profile, folder in folders.items():
                added[profile] += json.loads((folder / "added.json").read_text())
            sizes.append(query_number(folders["auto"], "SELECT max(length(CAST(profile AS BLOB))) FROM profile_record"))
    means = {profile: statistics.mean(shares) for profile, shares in added.items()}
    error = sum(statistics.variance(shares) / len(shares) for shares in added.values()) ** 0.5
    print(f"{framework}: sweep costs {means['auto']:.2%} of the time, and {means['off']:.2%} without sampling. "
          f"Sampling costs {means['auto'] - means['off']:.2%}, with a standard error of {error:.2%}, "
          f"and stores at most {max(sizes):.0f} bytes an epoch.", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=200)
    options = parser.parse_args()
    cpus = sorted(os.sched_getaffinity(0))[:2]
    if len(cpus) < 2:
        raise SystemExit("this needs two CPUs")
    for framework in ("keras", "torch"):
        measure(framework, options.pairs, cpus)


if __name__ == "__main__":
    main()
