"""Overrides a script's top-level constants and loops in its syntax tree, so that the file stays as it is."""

from __future__ import annotations

import ast
from typing import Any, Iterator, NamedTuple


class Site(NamedTuple):
    """A place where the script gives a name a value: an assignment, or a `for` loop over several values."""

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
    """Returns "fit" for `fit(...)` or `model.fit(...)`, and "" for a node that is not such a call."""
    function = getattr(node, "func", None)
    return str(getattr(function, "attr", getattr(function, "id", "")))


def mentions_names(node: ast.AST) -> bool:
    """Whether the expression uses any variable or function."""
    return any(isinstance(part, ast.Name) for part in ast.walk(node))


def literal(node: ast.AST | None, default: Any = None) -> Any:
    """Returns the value of a literal such as `[32, 64]`, or `default` for any other node."""
    try:
        return default if node is None else ast.literal_eval(node)
    except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
        return default


def is_literal(node: ast.AST) -> bool:
    """Whether the node is a literal, which may be `None`."""
    return literal(node, NotImplemented) is not NotImplemented


def is_main_guard(statement: ast.stmt) -> bool:
    """Whether the statement is `if __name__ == '__main__':`."""
    return isinstance(statement, ast.If) and "'__main__'" in ast.dump(statement.test)


def _bindings(target: ast.expr, value: ast.expr) -> Iterator[Site]:
    """Yields the sites of an assignment, pairing up both sides of `a, b = 1, 2`."""
    if isinstance(target, ast.Name):
        yield Site(target, value)
    elif isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple) and len(target.elts) == len(value.elts):
        for inner_target, inner_value in zip(target.elts, value.elts):
            yield from _bindings(inner_target, inner_value)


def _loop_sites(loop: ast.For, target: ast.expr, values: ast.expr) -> Iterator[Site]:
    """Yields the sites of a loop's header, looking through `enumerate` and `itertools.product`."""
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


def find_sites(tree: ast.Module) -> Iterator[Site]:
    """Yields the sites to override: loops, each name's first assignment, and later assignments of a constant.

    A later `lr = lr * 2` is left out, because it must still double the injected value.
    """
    seen: set[str] = set()
    for site in _all_sites(tree.body):
        if site.name not in seen or site.is_loop or not mentions_names(site.expression):
            yield site
        seen.add(site.name)


class _Replacer(ast.NodeTransformer):
    """Replaces nodes with literals at the same lines, so that tracebacks stay correct."""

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
    """Changes the tree so that each parameter has the trial's value. A loop over it runs once."""
    replacements: dict[ast.AST, Any] = {}
    for site in find_sites(tree):
        if site.name in parameters:
            value = parameters[site.name]
            example = literal(site.expression)
            if site.is_loop and isinstance(example, (list, tuple)) and example:
                example = example[0]
            if isinstance(example, tuple) and isinstance(value, list):
                value = tuple(value)  # YAML has no tuples
            replacements[site.expression] = [value] if site.is_loop else value
    _Replacer(replacements).visit(tree)
