"""Runs a script as `python SCRIPT ARGUMENTS` would, with SWEEP_PARAMS injected into its top level."""

from __future__ import annotations

import ast
import builtins
import importlib.machinery
import json
import os
import sys
import types
from typing import Any

# Children that multiprocessing spawns run this file with the script's sys.path.
sys.path.append(os.path.dirname(__file__))
import sweep_inject  # noqa: E402
sys.path.pop()

LAUNCHER = os.path.abspath(__file__)


def compile_script(path: str, injects: bool) -> Any:
    with open(path, "rb") as file:
        source: Any = file.read()
    if injects:
        source = ast.parse(source, path)
        sweep_inject.inject(source, json.loads(os.environ["SWEEP_PARAMS"]))
    return compile(source, path, "exec", dont_inherit=True)


def inject_into_spawned_children(path: str) -> None:
    """They import the main script again, and would otherwise see the constants in the file."""
    import multiprocessing.spawn

    usual = multiprocessing.spawn.get_preparation_data

    def preparation_data(name: str) -> dict[str, Any]:
        return {**usual(name), "init_main_from_path": LAUNCHER}

    os.environ["SWEEP_INJECTED_SCRIPT"] = path
    multiprocessing.spawn.get_preparation_data = preparation_data


def run_script(arguments: list[str], injects: bool) -> None:
    """Ends in SystemExit unless the script runs to its end."""
    path = os.path.abspath(arguments[0])
    main = types.ModuleType("__main__")
    loader = importlib.machinery.SourceFileLoader("__main__", path)
    vars(main).update(__file__=path, __cached__=None, __loader__=loader, __builtins__=builtins)
    sys.modules["__sweep_main__"] = sys.modules["__main__"]
    sys.modules["__main__"] = main
    sys.argv[:] = arguments
    if injects:
        inject_into_spawned_children(path)
    try:
        exec(compile_script(path, injects), vars(main))
    except Exception as error:
        frames = error.__traceback__
        while frames is not None and frames.tb_frame.f_globals is globals():
            frames = frames.tb_next
        sys.excepthook(type(error), error.with_traceback(frames), frames)
        raise SystemExit(1) from None


def look_beside(script: str) -> None:
    """Python puts the folder of the file that it runs first on the path. That should be the script's."""
    if sys.path and os.path.realpath(sys.path[0]) == os.path.dirname(os.path.realpath(LAUNCHER)):
        sys.path[0] = os.path.dirname(os.path.realpath(script))


if __name__ == "__main__":
    look_beside(sys.argv[1])
    run_script(sys.argv[1:], injects=True)
elif __name__ == "__mp_main__":
    __file__ = os.environ["SWEEP_INJECTED_SCRIPT"]
    inject_into_spawned_children(__file__)
    exec(compile_script(__file__, injects=True), globals())
