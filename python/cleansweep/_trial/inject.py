"""Overrides the settings of a script, and of the modules beside it, in their syntax trees. No file changes."""

from __future__ import annotations

import ast
import os
from typing import Any, Callable, Dict, Iterable, Iterator

from . import files, notes
from .sites import Signatures, Site, find_sites, positional_names
from .syntax import literal

# For each file, by its real path: the parameter for each name that may be a site there.
Targets = Dict[str, Dict[str, str]]


def module_file(folder: str, module: str) -> str | None:
    """Returns the real path of a module that lies in the folder."""
    stem = os.path.join(folder, *module.split("."))
    paths = (os.path.join(stem, "__init__.py"), stem + ".py")
    return next((os.path.realpath(path) for path in paths if os.path.isfile(files.frozen(path))), None)


def _imported_names(tree: ast.Module) -> Iterator[tuple[str, str]]:
    """Yields each name that an import binds, with its full name. For `import *`, the name is empty."""
    for node in ast.walk(tree):
        for alias in node.names if isinstance(node, (ast.Import, ast.ImportFrom)) else []:
            full = f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name
            yield ("", full[:-2]) if alias.name == "*" else (alias.asname or alias.name, full)


def imported_signatures(tree: ast.Module, path: str) -> Signatures:
    """Returns those of the functions and classes that a file imports from the modules beside it."""
    signatures: Signatures = {}
    for local, full in _imported_names(tree):
        parent, _, member = full.rpartition(".")
        whole = module_file(os.path.dirname(path), full)
        file = whole or (module_file(os.path.dirname(path), parent) if parent else None)
        try:
            body = ast.parse(files.read(file)).body if file else []
        except (SyntaxError, ValueError, OSError):  # importing it says so
            continue
        for node in (node for node in body if isinstance(node, (ast.FunctionDef, ast.ClassDef))):
            if whole or node.name == member:
                signatures[f"{local}.{node.name}".lstrip(".") if whole else local] = positional_names(node)
    return signatures


def _renamed(name: str, old: str, new: str) -> str | None:
    """Replaces the first parts of a dotted name, if they are `old`."""
    if not old:
        return f"{new}.{name}"
    return (new + name[len(old):]).lstrip(".") if f"{name}.".startswith(f"{old}.") else None


def find_targets(script: str, tree: ast.Module, parameters: list[str]) -> Targets:
    """Works out where each parameter may be set. `CFG.lr` and `config.CFG.lr` both find an imported class."""
    script = os.path.realpath(script)
    imported = list(_imported_names(tree))
    own_names = {site.name for site in find_sites(tree)}
    targets: Targets = {script: {}}
    for parameter in parameters:
        targets[script][parameter] = parameter
        if "." not in parameter and parameter in own_names:
            continue
        for local_name in filter(None, (_renamed(parameter, full, local) for local, full in imported)):
            targets[script].setdefault(local_name, parameter)
        for full_name in filter(None, [parameter, *(_renamed(parameter, local, full) for local, full in imported)]):
            parts = full_name.split(".")
            for count in range(1, len(parts)):
                path = module_file(os.path.dirname(script), ".".join(parts[:count]))
                if path is not None and path != script:
                    targets.setdefault(path, {})[".".join(parts[count:])] = parameter
    return targets


def injected_names(tree: ast.Module, leaves: list[str], top_level: list[str]) -> list[str]:
    """Chooses between a group of nested parameters and its members.

    A group replaces the whole value of a variable of its name. For a class, function or module, each member is set.
    """
    own_names = {site.name for site in find_sites(tree)}
    names = list(leaves)
    for group in top_level:
        members = [leaf for leaf in leaves if leaf.startswith(f"{group}.")]
        if group not in leaves and group in own_names:
            names = [name for name in names if name not in members] + [group]
    return names


class _Replacer(ast.NodeTransformer):
    """Replaces nodes with other code at the same lines, so that tracebacks stay correct."""

    def __init__(self, replacements: dict[ast.AST, str]) -> None:
        self.replacements = replacements

    def visit(self, node: ast.AST) -> Any:
        if node not in self.replacements:
            return self.generic_visit(node)
        replacement = ast.parse(self.replacements[node], mode="eval").body
        for part in ast.walk(replacement):
            ast.copy_location(part, node)
        return replacement


def _code_for(site: Site, value: Any) -> str:
    example = literal(site.expression)
    if site.is_loop and isinstance(example, (list, tuple)) and example:
        example = example[0]
    if isinstance(example, tuple) and isinstance(value, list):
        value = tuple(value)  # YAML has no tuples
    if site.is_loop:
        return repr([value])
    return site.template.format(repr(value)) if isinstance(value, (list, dict)) else repr(value)


def inject(tree: ast.Module, path: str, values: dict[str, Any]) -> None:
    """Changes the tree so that each site of these names has the trial's value. A loop over one runs once."""
    inject_at(tree, path, values, list, lambda line: f"{os.path.basename(path)}:{line}")


def inject_at(tree: ast.Module, path: str, values: dict[str, Any], choose: Callable[[Iterable[Site]], list[Site]],
              place_of: Callable[[int], str]) -> None:
    """Like `inject`, but only at the sites that `choose` returns. `place_of` names a line for the user."""
    replacements: dict[ast.AST, str] = {}
    needs_signatures = any("." in name for name in values)
    for site in choose(find_sites(tree, imported_signatures(tree, path) if needs_signatures else {})):
        if site.name in values:
            notes.injected_names.add(site.name)
            replacements[site.expression] = _code_for(site, values[site.name])
            notes.note_delivery(f"{site.name} = {values[site.name]!r:.100}, at {place_of(site.expression.lineno)}")
    _Replacer(replacements).visit(tree)
