"""Overrides a script's top-level constants and loops in its syntax tree, so that the file stays as it is."""

from __future__ import annotations

import ast
from typing import Any, Iterator, NamedTuple


class Site(NamedTuple):
    """A place where the script gives a name its value or, in a loop, its values."""

    target: ast.Name
    expression: ast.expr
    loop: ast.For | None = None

    @property
    def name(self) -> str:
        return self.target.id

    @property
    def is_loop(self) -> bool:
        return self.loop is not None


def called_name(node: ast.AST) -> str:
    function = getattr(node, "func", None)
    return str(getattr(function, "attr", getattr(function, "id", "")))


def mentions_names(node: ast.AST) -> bool:
    return any(isinstance(part, ast.Name) for part in ast.walk(node))


def literal(node: ast.AST | None, otherwise: Any = None) -> Any:
    try:
        return otherwise if node is None else ast.literal_eval(node)
    except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
        return otherwise


def is_literal(node: ast.AST) -> bool:
    return literal(node, NotImplemented) is not NotImplemented


def is_main_guard(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.If) and "'__main__'" in ast.dump(statement.test)


def _bindings(target: ast.expr, value: ast.expr) -> Iterator[Site]:
    if isinstance(target, ast.Name):
        yield Site(target, value)
    elif isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple) and len(target.elts) == len(value.elts):
        for inner_target, inner_value in zip(target.elts, value.elts):
            yield from _bindings(inner_target, inner_value)


def _loop_sites(loop: ast.For, target: ast.expr, values: ast.expr) -> Iterator[Site]:
    arguments = getattr(values, "args", [])
    if isinstance(target, ast.Name):
        yield Site(target, values, loop)
    elif isinstance(target, ast.Tuple) and called_name(values) == "enumerate" and arguments:
        yield from _loop_sites(loop, target.elts[-1], arguments[0])
    elif isinstance(target, ast.Tuple) and called_name(values) == "product" and len(arguments) == len(target.elts):
        for inner_target, inner_values in zip(target.elts, arguments):
            yield from _loop_sites(loop, inner_target, inner_values)


def _all_sites(body: list[ast.stmt]) -> Iterator[Site]:
    for statement in body:
        if isinstance(statement, ast.Assign) and len(statement.targets) == 1:
            yield from _bindings(statement.targets[0], statement.value)
        elif isinstance(statement, ast.AnnAssign) and statement.value is not None:
            yield from _bindings(statement.target, statement.value)
        elif isinstance(statement, ast.For):
            yield from _loop_sites(statement, statement.target, statement.iter)
            yield from _all_sites(statement.body)
        elif isinstance(statement, ast.With) or (isinstance(statement, ast.If) and is_main_guard(statement)):
            yield from _all_sites(statement.body)


def sites(tree: ast.Module) -> Iterator[Site]:
    """A name's first assignment, and later ones of a constant: `lr = lr * 2` must still double it."""
    seen: set[str] = set()
    for site in _all_sites(tree.body):
        if site.name not in seen or site.is_loop or not mentions_names(site.expression):
            yield site
        seen.add(site.name)


class _Replacer(ast.NodeTransformer):
    def __init__(self, replacements: dict[ast.AST, Any]) -> None:
        self.replacements = replacements

    def visit(self, node: ast.AST) -> Any:
        if node not in self.replacements:
            return self.generic_visit(node)
        replacement = ast.parse(repr(self.replacements[node]), mode="eval").body
        for part in ast.walk(replacement):
            ast.copy_location(part, node)
        return replacement


def inject(tree: ast.Module, parameters: dict[str, Any]) -> None:
    replacements: dict[ast.AST, Any] = {}
    for site in sites(tree):
        if site.name in parameters:
            value = parameters[site.name]
            example = literal(site.expression)
            if site.is_loop and isinstance(example, (list, tuple)) and example:
                example = example[0]
            if isinstance(example, tuple) and isinstance(value, list):
                value = tuple(value)  # YAML has no tuples
            replacements[site.expression] = [value] if site.is_loop else value
    _Replacer(replacements).visit(tree)
