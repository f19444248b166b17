"""Answers `import cleansweep` in a trial, with the installed package if there is one, or else the built-in copy.

This file is on the trial's PYTHONPATH as cleansweep.py, so Python finds it before anything in site-packages. It
puts the real package in its own place in sys.modules, and the import statement returns what it finds there.
"""

from __future__ import annotations

import importlib
import importlib.machinery
import os
import sys
import types

_FOLDER = os.path.dirname(os.path.abspath(__file__))
_BUILTIN = os.path.join(os.path.dirname(_FOLDER), "cleansweep")
# Every release of our package has these. Scripts rely on them in a trial, whatever else is installed.
_HELPERS = ["params", "seed", "trial_dir", "report", "keras_callback", "lightning_callback", "results", "epochs"]


def _load_builtin(name: str) -> types.ModuleType:
    # By hand, because importlib.util is slow to import.
    loader = importlib.machinery.SourceFileLoader(name, os.path.join(_BUILTIN, "__init__.py"))
    spec = importlib.machinery.ModuleSpec(name, loader, origin=loader.path)
    spec.submodule_search_locations = [_BUILTIN]
    package = types.ModuleType(name)
    vars(package).update(__spec__=spec, __loader__=loader, __package__=name, __file__=loader.path, __path__=[_BUILTIN])
    setattr(spec, "_initializing", True)  # as importlib does: it makes other threads' imports wait
    sys.modules[name] = package
    loader.exec_module(package)
    setattr(spec, "_initializing", False)
    return package


def _import_installed() -> types.ModuleType | None:
    """Imports `cleansweep` as if this file did not exist. Returns None if there is none, or if it fails to load."""
    hidden = [(index, entry) for index, entry in enumerate(sys.path) if os.path.abspath(entry) == _FOLDER]
    for index, _ in reversed(hidden):
        del sys.path[index]
    sys.modules.pop("cleansweep", None)
    try:
        return importlib.import_module("cleansweep")
    except (Exception, SystemExit) as error:
        if not (isinstance(error, ModuleNotFoundError) and error.name == "cleansweep"):
            print(f"The installed cleansweep package failed to import ({error!r}), so the built-in one is used",
                  file=sys.stderr)
            for name in [name for name in sys.modules if name.startswith("cleansweep.")]:
                del sys.modules[name]
        return None
    finally:
        # Put it back, because multiprocessing gives its children this sys.path.
        for index, entry in hidden:
            sys.path.insert(index, entry)


def _add_helpers(unrelated: types.ModuleType) -> None:
    """Lets scripts call our helpers on a package that only shares our name."""
    builtin = _load_builtin("__cleansweep_helpers__")
    vars(unrelated).update({name: getattr(builtin, name) for name in _HELPERS})
    if "__all__" in vars(unrelated):
        vars(unrelated)["__all__"] = [*unrelated.__all__, *_HELPERS]


_shim = sys.modules[__name__]
_package = _import_installed() or _load_builtin("cleansweep")
if not all(hasattr(_package, name) for name in _HELPERS):
    sys.modules["cleansweep"] = _shim  # so that other threads' imports wait for the helpers
    _add_helpers(_package)
    sys.modules["cleansweep"] = _package


def __getattr__(name: str) -> object:
    """A thread that imports cleansweep while this file runs gets this module, so it forwards to the package."""
    return getattr(_package, name)
