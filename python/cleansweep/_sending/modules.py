"""Sorts the modules that a function needs into the user's own, which may change, and libraries, which are preloaded."""

from __future__ import annotations

import ast
import hashlib
import importlib.machinery
import importlib.util
import os
import site
import sys
import sysconfig
import types
from typing import Iterable, Iterator

from .._trial.syntax import literal
from .inventory import nested_code, operands

_MAX_PRELOADED = 90  # `preload` takes 100


def _installed_folders() -> tuple[str, ...]:
    folders = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")]
    folders += [site.getusersitepackages(), os.path.dirname(os.path.dirname(__file__))]
    return tuple(os.path.join(os.path.realpath(folder), "") for folder in folders)


def is_installed(path: str) -> bool:
    """Whether the file or folder belongs to Python, to an installed library, or to this package."""
    real = os.path.join(os.path.realpath(path), "")
    return "/site-packages/" in real or "/dist-packages/" in real or real.startswith(_installed_folders())


def own_search_path() -> list[str]:
    """Returns the folders on `sys.path` that a new Python would not search."""
    folders = [os.path.abspath(folder) for folder in sys.path if isinstance(folder, str)]
    is_standard = os.path.join(os.path.realpath(sys.base_prefix), "lib", ""), *_installed_folders()[:-1]
    return [folder for folder in dict.fromkeys(folders)
            if os.path.isdir(folder) and not os.path.join(os.path.realpath(folder), "").startswith(is_standard)]


def _find(name: str) -> importlib.machinery.ModuleSpec | None:
    """Finds a module without importing it or its packages."""
    parent, _, _ = name.rpartition(".")
    if getattr(sys.modules.get(name), "__spec__", None) is not None:
        return sys.modules[name].__spec__
    try:
        if not parent:
            return importlib.util.find_spec(name)
        folders = getattr(_find(parent), "submodule_search_locations", None)
        return importlib.machinery.PathFinder.find_spec(name, list(folders)) if folders else None
    except (ImportError, ValueError, KeyError):
        return None


def _imported_by(nodes: Iterable[ast.AST], package: str) -> Iterator[str]:
    """Yields each name that the statements may import as a module."""
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package.rsplit(".", node.level - 1)[0] if node.level else ""
            module = ".".join(filter(None, [base, node.module]))
            yield from [module, *(f"{module}.{alias.name}" for alias in node.names)]


def _altered_constants(name: str, tree: ast.Module) -> Iterator[str]:
    """Looks only at numbers and texts that the module assigns once."""
    stores = [node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
    loaded = vars(sys.modules[name]) if name in sys.modules else {}
    for statement in tree.body:
        if isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Name):
            variable, written = statement.targets[0].id, literal(statement.value)
            now = loaded.get(variable, written)
            if isinstance(written, (int, float, str)) and isinstance(now, (int, float, str)) and now != written \
                    and stores.count(variable) == 1:
                yield f"{name}.{variable}"


class Modules:
    """The modules that are needed to unpickle a function and to run its code."""

    def __init__(self, unpickled: Iterable[str], code: Iterable[types.CodeType]) -> None:
        self.digests: dict[str, str] = {}  # of the user's own modules, by the name of the file
        self.altered: list[str] = []  # their constants that have another value here than in the file
        self._libraries: dict[str, None] = {}
        self._seen: set[str] = set()
        names = {name for each in code for nested in nested_code(each) for name in nested.co_names}
        # The function may choose a backend or a GPU just before it imports a library, so that must not be preloaded.
        self._sets_environment = bool(names & {"environ", "putenv"})
        self._early = {name for name in unpickled if self._is_library(name)}
        for name in sorted(unpickled):
            self._visit(name, True)
        for each in code:
            members = operands(each, "IMPORT_FROM")
            for name in operands(each, "IMPORT_NAME"):
                for candidate in [name, *(f"{name}.{member}" for member in members)]:
                    self._visit(candidate, True)
        if "tensorflow" in self._libraries and "keras" in names:  # `tf.keras` is imported on first use
            self._visit("keras", True)

    def to_preload(self) -> list[str]:
        libraries = [name for name in self._libraries if name in self._early or not self._sets_environment]
        return libraries[:_MAX_PRELOADED]

    @staticmethod
    def _is_library(name: str) -> bool:
        spec = _find(name.split(".")[0])
        if spec is None or name == "__main__":
            return False
        places = [str(spec.origin)] if spec.has_location else list(spec.submodule_search_locations or [])
        return all(map(is_installed, places))

    def _visit(self, name: str, is_always_imported: bool) -> None:
        if not name or name == "__main__" or name in self._seen or (spec := _find(name)) is None:
            return
        if self._is_library(name):
            if is_always_imported:
                self._libraries[name] = None
            return
        self._seen.add(name)
        self._visit(name.rpartition(".")[0], is_always_imported)
        if not (spec.origin or "").endswith(".py"):
            return
        try:
            with open(str(spec.origin), "rb") as file:
                source = file.read()
            tree = ast.parse(source)
        except (OSError, SyntaxError, ValueError):  # the trial that imports it says so
            return
        self.digests[name.replace(".", "/") + ".py"] = hashlib.sha256(ast.dump(tree).encode()).hexdigest()
        self.altered += _altered_constants(name, tree)
        self._sets_environment |= b"environ" in source
        for imported in _imported_by(tree.body, spec.parent or ""):
            self._visit(imported, is_always_imported)
        for imported in _imported_by(ast.walk(tree), spec.parent or ""):
            self._visit(imported, False)
