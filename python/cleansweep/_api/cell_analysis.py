"""Works out which of the notebook's variables a cell needs, and whether the parameters reach it."""

from __future__ import annotations

import ast
import re
from typing import Any, Iterator

from .._sending.inventory import operands
from .._trial.sites import find_sites
from .._trial.syntax import called_name

_MAGIC_CALLS = {"run_line_magic", "run_cell_magic", "system", "getoutput"}


def _names_in_magics(node: ast.AST) -> Iterator[str]:
    """Yields the words of `%time fit(x)`, and the variables of `!echo {x} $y`."""
    for call in ast.walk(node):
        if not isinstance(call, ast.Call) or called_name(call) not in _MAGIC_CALLS or \
                called_name(getattr(call.func, "value", None)) != "get_ipython":
            continue
        texts = [str(each.value) for each in call.args if isinstance(each, ast.Constant)]
        is_python = texts[0] in ("time", "timeit", "prun", "capture")
        parts = texts[1:] if is_python else re.findall(r"\{[^}]*\}|\$\w+", " ".join(texts))
        yield from re.findall(r"(?<![.\w])[^\W\d]\w*", " ".join(parts))


def _read_by(node: ast.stmt | ast.expr) -> list[str]:
    statement = node if isinstance(node, ast.stmt) else ast.copy_location(ast.Expr(node), node)
    # Inside a loop, so that a `break` compiles.
    loop = ast.copy_location(ast.While(ast.copy_location(ast.Constant(True), node), [statement], []), node)
    code = compile(ast.Module([loop], []), "", "exec", dont_inherit=True)
    return [*operands(code, "LOAD_NAME", "LOAD_GLOBAL", "DELETE_NAME"), *_names_in_magics(node)]


def _targets(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)}


def _bound_by(statement: ast.stmt) -> set[str]:
    if isinstance(statement, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
        return {statement.name}
    if isinstance(statement, (ast.Import, ast.ImportFrom)):
        return {(alias.asname or alias.name).split(".")[0] for alias in statement.names}
    if isinstance(statement, ast.Assign):
        return set().union(*map(_targets, statement.targets))
    return _targets(statement.target) if isinstance(statement, ast.AnnAssign) and statement.value else set()


class _Reads:
    """Follows a cell's statements in order, and collects the names that are read before they are assigned.

    Loops are taken to run at least once. The results of an earlier run in the kernel must not count as inputs.
    """

    def __init__(self) -> None:
        self.early: list[str] = []
        self.deferred: list[str] = []  # by functions and classes, which run later

    def _read(self, node: ast.stmt | ast.expr, bound: set[str]) -> None:
        self.early += [name for name in _read_by(node) if name not in bound]

    def follow(self, statements: list[ast.stmt], bound: set[str]) -> set[str]:
        """Returns the names that are sure to be assigned afterwards."""
        for statement in statements:
            if isinstance(statement, ast.For):
                self._read(statement.iter, bound)
                bound = self.follow(statement.body + statement.orelse, bound | _targets(statement.target))
            elif isinstance(statement, ast.While):
                self._read(statement.test, bound)
                bound = self.follow(statement.body + statement.orelse, bound)
            elif isinstance(statement, ast.If):
                self._read(statement.test, bound)
                bound = self.follow(statement.body, bound) & self.follow(statement.orelse, bound)
            elif isinstance(statement, ast.With):
                for item in statement.items:
                    self._read(item.context_expr, bound)
                    bound = bound | _targets(item)
                bound = self.follow(statement.body, bound)
            elif isinstance(statement, ast.Try):
                for handler in statement.handlers:
                    self.follow(handler.body, bound | {handler.name or ""})
                    self._read(handler.type or ast.copy_location(ast.Constant(None), handler), bound)
                bound = self.follow(statement.body + statement.orelse + statement.finalbody, bound)
            else:
                self._follow_simple(statement, bound)
                bound = bound | _bound_by(statement)
        return bound

    def _follow_simple(self, statement: ast.stmt, bound: set[str]) -> None:
        if isinstance(statement, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            self.deferred += _read_by(statement)
        elif not isinstance(statement, ast.ImportFrom):
            self._read(statement, bound)


def outside_names(tree: ast.Module) -> list[str]:
    """Returns the names that the cell may take from the notebook."""
    reads = _Reads()
    bound = reads.follow(tree.body, set())
    return list(dict.fromkeys(reads.early + [name for name in reads.deferred if name not in bound]))


def _used_through(names: list[str], namespace: dict[str, Any]) -> set[str]:
    """Returns the names, with the globals that the notebook's functions and classes among them read."""
    used: set[str] = set()
    waiting = list(names)
    while waiting:
        name = waiting.pop()
        if name in used:
            continue
        used.add(name)
        value = namespace.get(name)
        classes = (value if isinstance(value, type) else type(value)).__mro__
        for each in [value, *(member for owner in classes for member in vars(owner).values())]:
            function = getattr(each, "__wrapped__", each) if callable(each) else None
            if getattr(function, "__globals__", None) is namespace:
                waiting += operands(getattr(function, "__code__"), "LOAD_GLOBAL", "LOAD_NAME")
    return used


def check_parameters(tree: ast.Module, outside: list[str], namespace: dict[str, Any], parameters: list[str]) -> None:
    """Raises ValueError for a parameter that would have no effect."""
    sites = {site.name for site in find_sites(tree)}
    used = _used_through(outside, namespace)
    for name in parameters:
        if name in sites or name in used:
            continue
        if name in _targets(tree):
            raise ValueError(f"the cell sets `{name}` in a way that cannot be replaced; write `{name} = VALUE` on a "
                             "line of its own, or remove that assignment")
        raise ValueError(f"the cell does not use `{name}`, so every trial would be the same. Earlier cells do not run "
                         f"again; move the code that depends on `{name}` into this one")
