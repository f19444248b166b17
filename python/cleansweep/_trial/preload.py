"""Imports a template's modules, and checks that trials forked from it would behave as after a cold start."""

from __future__ import annotations

import ast
import importlib
import os
import re
import sys
import time
import warnings
from typing import Any, Callable

from .syntax import called_name, literal, subscript_key

# Libraries read these variables from native code as they load, where we cannot see the lookup.
READ_AT_IMPORT = re.compile(r"THREADS|^(CUDA|TF|XLA|JAX|KERAS|KMP|OMP|MKL|TORCH|PYTORCH|LD)_|^PYTHON")
# A fork keeps only the calling thread. The libraries that start these threads cope with that.
THREADS_SAFE_TO_LOSE = {"jemalloc_bg_thd"}


class CannotPreload(Exception):
    """Trials must start cold. The message says why, and is shown to the user."""


def _imports_any(statement: ast.stmt, modules: list[str]) -> bool:
    names = [alias.name for alias in statement.names] if isinstance(statement, ast.Import) else []
    if isinstance(statement, ast.ImportFrom):
        names = [statement.module or ""]
    return any(name.split(".")[0] == module.split(".")[0] for name in names for module in modules)


def _writes_environ(node: ast.AST) -> bool:
    assigns = isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store)
    updates = isinstance(node, ast.Attribute) and node.attr in ("setdefault", "update")
    if isinstance(node, ast.Call) and called_name(node) == "run_line_magic" and len(node.args) == 2:
        magic, arguments = (str(literal(each)) for each in node.args)
        return magic == "dotenv" or (magic in ("env", "set_env") and re.search("[= ]", arguments) is not None)
    return (assigns or updates) and "'environ'" in ast.dump(getattr(node, "value"))


def _environ_assignment(statement: ast.stmt) -> tuple[Any, Any, bool] | None:
    """For `os.environ[name] = value` or its setdefault, returns the name, the value and whether it overwrites."""
    if isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Subscript):
        return subscript_key(statement.targets[0]), literal(statement.value), True
    if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call):
        call = statement.value
        if getattr(call.func, "attr", "") == "setdefault" and len(call.args) == 2:
            return literal(call.args[0]), literal(call.args[1]), False
    return None


def _check_path_insertion(statement: ast.stmt, modules: list[str], place: str) -> None:
    """Raises if the statement adds a folder to sys.path that holds another copy of a preloaded module."""
    if "attr='path'" not in ast.dump(statement) or "attr='insert'" not in ast.dump(statement):
        return
    for folder in (literal(node) for node in ast.walk(statement) if isinstance(node, ast.Constant)):
        for stem in (os.path.join(str(folder), module.split(".")[0]) for module in modules):
            if os.path.isdir(stem) or os.path.isfile(stem + ".py"):
                raise CannotPreload(f"{place} puts {stem} on its path; use PYTHONPATH instead")


def _statements_of(script: str) -> tuple[list[ast.stmt], Callable[[int], str]]:
    """Returns the top level of a script or notebook, and a function that names one of its lines."""
    if script.endswith(".ipynb"):
        from .notebook import read_once

        importlib.import_module(".notebook_run", __package__)  # so that no trial has to
        return read_once(script).tree.body, read_once(script).place
    with open(script, "rb") as file:
        return ast.parse(file.read(), script).body, "line {} of the script".format


def apply_early_environment(script: str, modules: list[str]) -> None:
    """Sets the environment variables that the script sets before it imports the modules.

    A script may choose Keras's backend, say, just before importing Keras. The template imports Keras before the
    script runs, so it must make that choice itself.
    """
    body, place_of = _statements_of(script)
    last = max((i for i, statement in enumerate(body) if _imports_any(statement, modules)), default=len(body))
    for statement in body[:last]:
        if isinstance(statement, (ast.FunctionDef, ast.ClassDef)):
            continue
        _check_path_insertion(statement, modules, place_of(statement.lineno))
        if not any(map(_writes_environ, ast.walk(statement))):
            continue
        name, value, overwrites = _environ_assignment(statement) or (None, None, False)
        if not isinstance(name, str) or not isinstance(value, str):
            raise CannotPreload(f"{place_of(statement.lineno)} computes an environment variable "
                                "before its imports; set it under 'env' instead")
        if overwrites or name not in os.environ:
            os.environ[name] = value


def import_modules(modules: list[str], per_trial: list[str]) -> None:
    """Imports the modules. Raises CannotPreload if one fails, or may have read a variable named in `per_trial`."""
    read_variables = {name for name in per_trial if READ_AT_IMPORT.search(name)}
    environ_type: Any = type(os.environ)
    original_lookup = environ_type.__getitem__

    def watched_lookup(environ: Any, name: str) -> Any:
        if name in per_trial:
            read_variables.add(name)
        return original_lookup(environ, name)

    environ_type.__getitem__ = watched_lookup
    try:
        for module in modules:
            if not read_variables:
                importlib.import_module(module)
    except BaseException as error:
        if not read_variables:
            raise CannotPreload(f"importing {module} failed ({type(error).__name__}: {error})") from None
    finally:
        environ_type.__getitem__ = original_lookup
    if read_variables:
        raise CannotPreload(f"{min(read_variables)} differs between trials, and may be read as modules are imported")


def check_not_imported(injected: list[str]) -> None:
    """Raises CannotPreload if one of these files, which each trial must compile with its own values, is imported."""
    for name, module in list(sys.modules.items()) if injected else []:
        path = vars(module).get("__file__") if hasattr(module, "__dict__") else None
        if isinstance(path, str) and os.path.realpath(path) in injected:
            raise CannotPreload(f"parameters are injected into {name}, so it cannot be imported only once")


def fork() -> int:
    """Calls os.fork without its deprecation warning."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # it warns of threads, which check_forkable rules out
        return os.fork()


def _other_threads() -> list[str]:
    names = []
    for task in os.listdir("/proc/self/task"):
        try:
            with open(f"/proc/self/task/{task}/comm") as file:
                names += [file.read().strip()] if int(task) != os.getpid() else []
        except OSError:
            pass  # the thread has just ended
    return [name for name in names if name not in THREADS_SAFE_TO_LOSE]


def _has_started_cuda() -> bool:
    cuda = sys.modules.get("torch.cuda")
    opened = [os.path.realpath(f"/proc/self/fd/{fd}") for fd in os.listdir("/proc/self/fd")]
    return (cuda is not None and cuda.is_initialized()) or any(path.endswith("/nvidia-uvm") for path in opened)


def check_forkable() -> None:
    """Raises CannotPreload if the imports left state behind that a fork would break: CUDA, or threads."""
    if _has_started_cuda():
        raise CannotPreload("the imports start CUDA, which does not survive a fork; preload fewer modules")
    # Fork-safe libraries such as OpenBLAS stop their threads at a fork, so fork once before counting threads.
    child = fork()
    if child == 0:
        os._exit(0)
    os.waitpid(child, 0)
    deadline = time.monotonic() + 0.5
    while _other_threads() and time.monotonic() < deadline:
        time.sleep(0.01)
    threads = _other_threads()
    if threads:
        raise CannotPreload(f"the imports leave threads running ({', '.join(sorted(set(threads)))}), "
                            "which a fork would lose; preload fewer modules")
