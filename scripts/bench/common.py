"""What the benchmarks share."""

import functools
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
SWEEP = str(HERE.parents[1] / "build" / "bin" / "sweep")


@functools.cache
def frameworks_python() -> str:
    """A Python with Keras, PyTorch and Optuna, which is installed if need be."""
    return subprocess.check_output([HERE.parent / "frameworks"], text=True).strip() + "/bin/python"
