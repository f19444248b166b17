"""Prepares the sweep of a function: checks the call, saves the function, and says how trials are to run it."""

from __future__ import annotations

import dis
import functools
import inspect
import json
import os
import sys
import types
from pathlib import Path
from typing import Any, Callable, Iterable

from .._sending.modules import own_search_path
from .._sending.outside_inputs import OutsideInputs
from .._sending.saving import PickledWork, Work
from .naming import FUNCTION_FOLDER, check_name, choose_sweep, sweep_folder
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
        signature.bind_partial(**dict.fromkeys(names))  # first, as a misspelt name also leaves one missing
        signature.bind(**dict.fromkeys(names))
    except ValueError:  # it is built in, and has no signature
        pass
    except TypeError as error:
        raise TypeError(f"{name} cannot be called with the parameters {', '.join(names)}: {error}. It gets them as "
                        f"keywords; to have them in a dict, write `def {name}(**config)`") from None
    return Work(name, function, getattr(inner, "__globals__", vars(sys.modules["__main__"])), function)


def _unused_arguments(function: Any) -> list[str]:
    code = getattr(function, "__code__", None)
    if not isinstance(code, types.CodeType) or {"locals", "vars", "eval", "exec"} & set(code.co_names):
        return []
    used = set(code.co_cellvars)
    for step in dis.get_instructions(code):
        if "LOAD_FAST" in step.opname:  # from Python 3.13, one instruction can take two names
            used.update(step.argval if isinstance(step.argval, tuple) else [step.argval])
    return [name for name in code.co_varnames[:code.co_argcount + code.co_kwonlyargcount] if name not in used]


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
        check_name(name)
        self.choice = choose_sweep(database, name, pickled.fingerprint, pickled.digests,
                                   is_name_fixed=bool(settings.get("name")), accept_changes=accept_changes)
        script = pickled.write(sweep_folder(database, self.choice.name) / FUNCTION_FOLDER)
        self.inputs = OutsideInputs(script.parent, {*pickled.inventory.texts, *parameters.texts})

        self.notices = [self.choice.notice] if self.choice.notice else []
        self.notices += [f"`{each}` has another value here than in its file. Trials import the file, and so get that "
                         "one. Set it inside the function, or edit the file." for each in pickled.modules.altered]
        if work.identity is work.function:
            self.notices += [f"{work.name} never uses its argument `{each}`, so that parameter changes nothing."
                             for each in _unused_arguments(work.function) if parameters.varies(each)]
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
        elif isinstance(preload, str):
            preload = [preload]
        own_modules = ["cleansweep._trial.function", "cloudpickle"]
        self.settings = {
            **settings,
            "name": self.choice.name,
            "program": _path_within(script, workdir),
            "command": [sys.executable, "${program}", "${args_json}"],
            "env": variables,
            "preload": None if preload is False or preload is None else [*own_modules, *preload],
        }

    def only_ranking_changes(self) -> bool:
        """Whether the stored trials ran as new ones will. A new metric or goal then needs nobody's consent."""
        stored = json.loads(self.choice.config or "{}")
        return all(stored.get(key) == self.settings.get(key) for key in ("program", "command", "seed", "config_file"))
