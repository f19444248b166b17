"""Helpers that the benchmarks share."""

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


def run_with_common_sh(line: str) -> None:
    """Runs a shell command line that may use the functions and package lists of scripts/common.sh."""
    subprocess.run(["bash", "-c", "source scripts/common.sh && " + line], cwd=HERE.parents[1], check=True,
                   stdout=sys.stderr)


def install(package: str) -> None:
    run_with_common_sh(f"install_packages {package}")


def median_and_range(ratios: list[float]) -> str:
    return f"{statistics.median(ratios):.2f} (from {min(ratios):.2f} to {max(ratios):.2f})"


def write_trivial_sweep(folder: Path, trials: int) -> None:
    (folder / "trial.sh").write_text(TRIVIAL_TRIAL)
    (folder / "trial.sh").chmod(0o755)
    (folder / "s.yaml").write_text(f"program: trial.sh\nmetric: loss\nparameters: {{x: {{min: 1, max: {trials}}}}}\n")


def query_number(folder: Path, query: str) -> float:
    with closing(sqlite3.connect(folder / "sweeps.db")) as database:
        return float(database.execute(query).fetchone()[0])


def measure_time_and_memory(command: list[str], folder: Path) -> tuple[float, float]:
    """Returns the command's seconds and its peak megabytes.

    The peak is polled from /proc, because ru_maxrss would include this process's memory from before the exec.
    """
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


def time_command(command: list[str], folder: Path, stdin: str = "") -> float:
    began = time.perf_counter()
    subprocess.run(command, cwd=folder, input=stdin, text=True, check=True,
                   stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return time.perf_counter() - began


@functools.cache
def frameworks_python(*which: str) -> str:
    """The path of a Python that has Keras and PyTorch, or Optuna if given "optuna". Installs them if needed."""
    return subprocess.check_output([HERE.parent / "frameworks", *which], text=True).strip() + "/bin/python"


def use_optuna_python() -> None:
    """Restarts this program under a Python that has Optuna, unless this one has it."""
    if importlib.util.find_spec("optuna") is None:
        python = frameworks_python("optuna")
        os.execv(python, [python, *sys.argv])


def use_ray_cluster(environment: str) -> None:
    """Restarts this program on the head of a temporary Ray cluster, unless it is there."""
    if "SHARED" not in os.environ:
        os.environ["RAY_PREFIX"] = str(Path(frameworks_python(environment)).parents[1])
        launcher = str(HERE.parent / "with-ray")
        os.execv(launcher, [launcher, sys.executable, *sys.argv])
