"""What the benchmarks share."""

import functools
import importlib.util
import os
import sqlite3
import statistics
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

HERE = Path(__file__).resolve().parent
SWEEP = str(HERE.parents[1] / "build" / "bin" / "sweep")
WORKER = SWEEP + "-worker"
TRIVIAL_TRIAL = """#!/bin/sh
for epoch in 1 2 3 4 5 6 7 8 9 10; do echo "@sweep {\\"epoch\\": $epoch, \\"loss\\": 0.5}"; done
"""

os.environ.pop("SWEEP_DB", None)


def in_scripts_shell(line: str) -> None:
    """With the functions and lists of scripts/common.sh."""
    subprocess.run(["bash", "-c", "source scripts/common.sh && " + line], cwd=HERE.parents[1], check=True,
                   stdout=sys.stderr)


def install(package: str) -> None:
    in_scripts_shell(f"install_packages {package}")


def spread(ratios: list[float]) -> str:
    return f"{statistics.median(ratios):.2f} (from {min(ratios):.2f} to {max(ratios):.2f})"


def write_trivial_sweep(folder: Path, trials: int) -> None:
    (folder / "trial.sh").write_text(TRIVIAL_TRIAL)
    (folder / "trial.sh").chmod(0o755)
    (folder / "s.yaml").write_text(f"program: trial.sh\nmetric: loss\nparameters: {{x: {{min: 1, max: {trials}}}}}\n")


def stored(folder: Path, query: str) -> float:
    with closing(sqlite3.connect(folder / "sweeps.db")) as database:
        return float(database.execute(query).fetchone()[0])


def run_watching_memory(command: list[str], folder: Path) -> tuple[float, float]:
    """Its seconds and its own peak megabytes. The kernel's account at the exit would include ours, from the fork."""
    began = time.perf_counter()
    peak = 0
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text().splitlines()
            peak = next((int(line.split()[1]) for line in status if line.startswith("VmHWM")), peak)
            time.sleep(0.05)
    if process.returncode != 0:
        raise SystemExit(f"{command} ended with status {process.returncode}")
    return time.perf_counter() - began, peak * 1024 / 1e6


def seconds_of(command: list[str], folder: Path, given: str = "") -> float:
    began = time.perf_counter()
    subprocess.run(command, cwd=folder, input=given, text=True, check=True,
                   stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return time.perf_counter() - began


@functools.cache
def frameworks_python(*which: str) -> str:
    """A Python with Keras and PyTorch, or with Optuna, which is installed if need be."""
    return subprocess.check_output([HERE.parent / "frameworks", *which], text=True).strip() + "/bin/python"


def use_optuna_python() -> None:
    """Starts this program again, if need be, under a Python that has Optuna."""
    if importlib.util.find_spec("optuna") is None:
        python = frameworks_python("optuna")
        os.execv(python, [python, *sys.argv])
