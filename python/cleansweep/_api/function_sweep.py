"""Prepares the sweep of a function: checks the call, saves the function, and says how trials are to run it."""

from __future__ import annotations

import functools
import inspect
import os
import sys
from pathlib import Path
from typing import Any, Callable, Iterable

from .._sending.data_files import DataFiles
from .._sending.modules import own_search_path
from .._sending.saving import PickledWork, Work
from .naming import FUNCTION_FOLDER, choose_sweep, sweep_folder
from .settings import Parameters

# They choose which library runs, so a `sweep resume` from another shell must have them too.
_RECORDED_VARIABLES = ["KERAS_BACKEND", "TF_USE_LEGACY_KERAS"]


def _innermost(function: Any) -> Any:
    while isinstance(function, functools.partial):
        function = function.func
    return inspect.unwrap(function)


def work_for_function(function: Callable[..., Any], names: Iterable[str]) -> Work:
    """Raises TypeError if the function cannot be called with these parameters."""
    inner = _innermost(function)
    name = getattr(inner, "__name__", type(inner).__name__).strip("<>")
    if inspect.iscoroutinefunction(inner):
        raise TypeError(f"{name} is async; pass a plain function that calls asyncio.run({name}(...))")
    try:
        signature = inspect.signature(function)
        signature.bind(**dict.fromkeys(names))
    except ValueError:  # it is built in, and has no signature
        pass
    except TypeError as error:
        raise TypeError(f"{name} cannot be called with the parameters {', '.join(names)}: {error}. It gets them as "
                        f"keywords; to have them in a dict, write `def {name}(**config)`") from None
    return Work(name, function, getattr(inner, "__globals__", vars(sys.modules["__main__"])), function)


def _path_within(path: Path | str, workdir: Path, prefix: str = "") -> str:
    """Paths within the project are stored as relative ones, so that the project can move."""
    real = Path(path).resolve()
    return prefix + str(real.relative_to(workdir)) if workdir in (real, *real.parents) else str(real)


class FunctionSweep:
    """`settings` are the keys of its sweep file. `notices` are for the user."""

    def __init__(self, work: Work, parameters: Parameters, settings: dict[str, Any], database: Path, workdir: Path,
                 accept_changes: bool) -> None:
        for key in {"program", "command", "inject"} & set(settings):
            raise TypeError(f"{key!r} is for a script, and cannot be given with a function")
        pickled = PickledWork(work, parameters.originals)
        name = settings.get("name") or work.name
        sweep_folder(database, name)
        self.choice = choose_sweep(database, name, pickled.fingerprint, pickled.digests,
                                   is_name_fixed=bool(settings.get("name")), accept_changes=accept_changes)
        script = pickled.write(sweep_folder(database, self.choice.name) / FUNCTION_FOLDER)
        self.data_files = DataFiles(script.with_name("files.json"), pickled.inventory.texts)

        self.notices = [self.choice.notice] if self.choice.notice else []
        self.notices += [f"{path} has changed since this sweep first ran, and its finished trials do not run again. "
                         "For fresh results, pass another name=." for path in self.data_files.changed()]
        if work.identity is work.function:
            self.notices += [f"A function that {work.name} calls reads the global variable `{each}`, which is the same "
                             f"in every trial. To give it the parameter `{each}`, pass that as an argument."
                             for each in parameters.definitions if each in pickled.inventory.variables]

        search_path = [_path_within(folder, workdir, "${workdir}/") for folder in own_search_path()]
        variables = {each: os.environ[each] for each in _RECORDED_VARIABLES if each in os.environ}
        variables.update(settings.get("env") or {})
        variables["PYTHONPATH"] = ":".join(filter(None, [variables.get("PYTHONPATH"), *search_path]))
        preload = settings.get("preload", True)
        if preload is True:
            preload = pickled.modules.to_preload()
        own_modules = ["cleansweep._trial.function", "cloudpickle"]
        self.settings = {
            **settings,
            "name": self.choice.name,
            "program": _path_within(script, workdir),
            "command": [sys.executable, "${program}", "${args_json}"],
            "env": variables,
            "preload": [*own_modules, *([preload] if isinstance(preload, str) else preload)] if preload is not False
            and preload is not None else None,
        }
