"""Hyperparameter sweeps with a fresh process for every trial.

    import cleansweep

    def train(units, dropout):
        return {"val_accuracy": ...}

    result = cleansweep.run(train, {"units": [32, 64], "dropout": [0.1, 0.2]}, metric="val_accuracy", goal="maximize")

There are also optional helpers for the code of a trial. A script that uses them runs outside a sweep too.

    settings = cleansweep.params(units=64, lr=0.001)
    cleansweep.report(epoch=1, val_loss=0.41)
"""

import importlib
from typing import TYPE_CHECKING, Any

# Every trial that uses a helper pays for these imports, so the modules import slow libraries only when called.
# Imports within the package are relative, because `sweep` also loads its built-in copy under other names.
from ._callbacks import keras_callback, lightning_callback
from ._reporting import params, report, seed, trial_dir
from ._results import epochs, results

# `open` and `run` are left out, so that `from cleansweep import *` hides neither Python's nor a script's own.
__all__ = ["params", "seed", "trial_dir", "report", "keras_callback", "lightning_callback", "results", "epochs"]

_LAZY_NAMES = {"run": "running", "open": "result", "Result": "result", "Trial": "result", "SweepError": "engine",
               "load_ipython_extension": "magic"}

if TYPE_CHECKING:
    from ._api.engine import SweepError as SweepError  # noqa: F401
    from ._api.result import Result as Result, Trial as Trial, open as open  # noqa: F401
    from ._api.running import run as run  # noqa: F401
else:
    def __getattr__(name: str) -> Any:
        if name not in _LAZY_NAMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"._api.{_LAZY_NAMES[name]}", __name__), name)


def __dir__() -> "list[str]":
    return sorted([*__all__, *_LAZY_NAMES])
