"""Usage: template.py SETUP_JSON. See README.md in this folder."""

import importlib
import os
import sys
import types


def _import_builtin(module: str) -> types.ModuleType:
    package = sys.modules.setdefault("__cleansweep__", types.ModuleType("__cleansweep__"))
    package.__path__ = [os.path.abspath(os.path.join(__file__, "..", "..", "cleansweep"))]
    return importlib.import_module(f"__cleansweep__.{module}")


if __name__ == "__main__":
    _import_builtin("_trial.template").main()
