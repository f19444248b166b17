"""What the benchmarks share."""

import functools
import importlib.util
import os
import subprocess
import sys
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
SWEEP = str(HERE.parents[1] / "build" / "bin" / "sweep")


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
