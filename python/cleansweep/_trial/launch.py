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

from .inject import inject

# `sweep` writes the entry scripts out beside this package.
ENTRY_FOLDER = os.path.abspath(os.path.join(__file__, "..", "..", "..", "entry"))
LAUNCHER = os.path.join(ENTRY_FOLDER, "launch.py")


def compile_script(path: str, injects: bool) -> types.CodeType:
    """Compiles the script, with the trial's parameters in place of its own values if `injects` is set."""
    with open(path, "rb") as file:
        source: Any = file.read()
    if injects:
        source = ast.parse(source, path)
        inject(source, json.loads(os.environ["SWEEP_PARAMS"]))
    code: types.CodeType = compile(source, path, "exec", dont_inherit=True)
    return code


def inject_into_spawned_children(path: str) -> None:
    """Makes the children that multiprocessing spawns start from the launcher.

    They import the main script again, and would otherwise see the constants as they are in the file.
    """
    import multiprocessing.spawn

    original = multiprocessing.spawn.get_preparation_data

    def preparation_data(name: str) -> dict[str, Any]:
        return {**original(name), "init_main_from_path": LAUNCHER}

    os.environ["SWEEP_INJECTED_SCRIPT"] = path
    multiprocessing.spawn.get_preparation_data = preparation_data


def run_script(arguments: list[str], injects: bool) -> None:
    """Runs `arguments[0]` as `__main__`. If the script fails, prints its traceback and raises SystemExit."""
    path = os.path.abspath(arguments[0])
    module = types.ModuleType("__main__")
    loader = importlib.machinery.SourceFileLoader("__main__", path)
    vars(module).update(__file__=path, __cached__=None, __loader__=loader, __builtins__=builtins)
    sys.modules["__sweep_main__"] = sys.modules["__main__"]  # keeps the running entry script alive
    sys.modules["__main__"] = module
    sys.argv[:] = arguments
    if injects:
        inject_into_spawned_children(path)
    try:
        exec(compile_script(path, injects), vars(module))
    except Exception as error:
        # Leave our own frames out, so that the traceback is the one that plain Python would print.
        frames = error.__traceback__
        while frames is not None and frames.tb_frame.f_globals is globals():
            frames = frames.tb_next
        sys.excepthook(type(error), error.with_traceback(frames), frames)
        raise SystemExit(1) from None


def put_script_folder_on_path(script: str) -> None:
    """Python put the entry script's folder first on sys.path. Replaces it with the user's script's folder."""
    if sys.path and os.path.realpath(sys.path[0]) == os.path.realpath(ENTRY_FOLDER):
        sys.path[0] = os.path.dirname(os.path.realpath(script))


def run_in_spawned_child(main_globals: dict[str, Any]) -> None:
    """Imports the script, with its parameters injected, as the main module of a child of multiprocessing."""
    path = main_globals["__file__"] = os.environ["SWEEP_INJECTED_SCRIPT"]
    inject_into_spawned_children(path)
    exec(compile_script(path, injects=True), main_globals)


def main() -> None:
    """Runs the script that the command line names."""
    put_script_folder_on_path(sys.argv[1])
    run_script(sys.argv[1:], injects=True)
