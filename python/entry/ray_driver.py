"""Connects `sweep` to a Ray cluster. See README.md in this folder."""

import importlib
import os
import sys
import types

if __name__ == "__main__":
    package = sys.modules.setdefault("__cleansweep__", types.ModuleType("__cleansweep__"))
    package.__path__ = [os.path.abspath(os.path.join(__file__, "..", "..", "cleansweep"))]
    importlib.import_module("__cleansweep__._ray.main").main()
