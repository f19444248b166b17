"""Runs a script as `python SCRIPT ARGUMENTS` would, but from the snapshot, and with its values injected."""

from __future__ import annotations

import ast
import builtins
import functools
import importlib.machinery
import json
import os
import sys
import types
from typing import Any, Iterator

from . import files, imports
from .inject import find_targets, inject, injected_names

# `sweep` writes the entry scripts out beside this package.
ENTRY_FOLDER = os.path.abspath(os.path.join(__file__, "..", "..", "..", "entry"))
LAUNCHER = os.path.join(ENTRY_FOLDER, "launch.py")


def flatten(values: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yields every value and every member of a nested one, by its dotted name."""
    for name, value in values.items():
        yield prefix + name, value
        if isinstance(value, dict):
            yield from flatten(value, f"{prefix}{name}.")


def is_injected(path: str) -> bool:
    """Whether this is the script of a sweep with `inject: globals`."""
    injected = os.environ.get("SWEEP_INJECTED_SCRIPT")
    return injected is not None and os.path.realpath(injected) == os.path.realpath(path)


def parse_script(path: str) -> ast.Module:
    """Returns the syntax tree of a script, or of a notebook's cells."""
    if not path.endswith(".ipynb"):
        return ast.parse(files.read(path), path)
    from .notebook import read_once

    return read_once(path).tree


def injected_modules(script: str) -> list[str]:
    """Returns the real paths of the modules that parameters may be injected into."""
    if not is_injected(script):
        return []
    names = json.loads(os.environ["SWEEP_INJECTED_NAMES"])
    return list(find_targets(script, parse_script(script), names))[1:]


@functools.lru_cache(maxsize=None)
def values_by_file() -> dict[str, dict[str, Any]]:
    """Returns the value for each name that may be a site, by the real path of its file."""
    script = os.environ["SWEEP_INJECTED_SCRIPT"]
    point = json.loads(os.environ["SWEEP_PARAMS"])
    values = dict(flatten(point))
    tree = parse_script(script)
    leaves = [name for name in json.loads(os.environ["SWEEP_INJECTED_NAMES"]) if name in values]
    targets = find_targets(script, tree, injected_names(tree, leaves, list(point)))
    return {file: {name: values[parameter] for name, parameter in names.items()} for file, names in targets.items()}


def compile_injected(source: bytes, path: str) -> types.CodeType:
    """Compiles a file with the trial's values in place of its own."""
    tree = ast.parse(source, path)
    inject(tree, path, values_by_file().get(os.path.realpath(path), {}))
    code: types.CodeType = compile(tree, path, "exec", dont_inherit=True)
    return code


def compile_script(path: str) -> types.CodeType:
    """Compiles the script. Under `inject`, it also makes the modules beside it get their values when imported."""
    source = files.read(path)
    files.note_if_local(path)
    if is_injected(path):
        imports.inject_into(list(values_by_file()))  # the script is among them, since a module may import it
        return compile_injected(source, path)
    code: types.CodeType = compile(source, path, "exec", dont_inherit=True)
    return code


def launch_spawned_children(path: str) -> None:
    """Makes the children that multiprocessing spawns start from the launcher.

    They import the main script again, and would otherwise run it as it is in the file.
    """
    import multiprocessing.spawn

    original = multiprocessing.spawn.get_preparation_data

    def preparation_data(name: str) -> dict[str, Any]:
        return {**original(name), "init_main_from_path": LAUNCHER}

    os.environ["SWEEP_LAUNCHED_SCRIPT"] = path
    multiprocessing.spawn.get_preparation_data = preparation_data


def launch_notebook(path: str, module: types.ModuleType) -> None:
    """As in Jupyter, `__main__` has no `__file__`, so the children of multiprocessing do not run the cells again."""
    from .notebook import read_once
    from .notebook_run import run_notebook

    def own_values() -> dict[str, Any]:
        imports.inject_into(list(values_by_file()))
        return values_by_file()[os.path.realpath(path)]

    del module.__file__
    run_notebook(lambda: read_once(path), own_values, module)


def run_script(arguments: list[str]) -> None:
    """Runs `arguments[0]` as `__main__`. If the script fails, prints its traceback and raises SystemExit."""
    path = os.path.abspath(arguments[0])
    module = types.ModuleType("__main__")
    loader = importlib.machinery.SourceFileLoader("__main__", path)
    vars(module).update(__file__=path, __cached__=None, __loader__=loader, __builtins__=builtins)
    sys.modules["__sweep_main__"] = sys.modules["__main__"]  # keeps the running entry script alive
    sys.modules["__main__"] = module
    sys.argv[:] = arguments
    imports.install()
    if path.endswith(".ipynb"):
        return launch_notebook(path, module)
    if is_injected(path) or files.frozen(path) != path:
        launch_spawned_children(path)
    try:
        exec(compile_script(path), vars(module))
    except Exception as error:
        # Leave our own frames out, so that the traceback is the one that plain Python would print.
        frames = error.__traceback__
        while frames is not None and frames.tb_frame.f_globals is not vars(module):
            frames = frames.tb_next
        sys.excepthook(type(error), error.with_traceback(frames), frames)
        raise SystemExit(1) from None


def put_script_folder_on_path(script: str) -> None:
    """Python put the entry script's folder first on sys.path. Replaces it with the user's script's folder."""
    if sys.path and os.path.realpath(sys.path[0]) == os.path.realpath(ENTRY_FOLDER):
        sys.path[0] = os.path.dirname(os.path.realpath(script))


def run_in_spawned_child(main_globals: dict[str, Any]) -> None:
    """Imports the script as the main module of a child of multiprocessing."""
    path = main_globals["__file__"] = os.environ["SWEEP_LAUNCHED_SCRIPT"]
    imports.install()
    launch_spawned_children(path)
    exec(compile_script(path), main_globals)


def main() -> None:
    """Runs the script that the command line names."""
    put_script_folder_on_path(sys.argv[1])
    run_script(sys.argv[1:])
