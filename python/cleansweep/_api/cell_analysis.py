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


def _read_by(node: ast.stmt | ast.expr,
             operations: tuple[str, ...] = ("LOAD_NAME", "LOAD_GLOBAL", "DELETE_NAME")) -> list[str]:
    statement = node if isinstance(node, ast.stmt) else ast.copy_location(ast.Expr(node), node)
    # Inside a loop, so that a `break` compiles.
    loop = ast.copy_location(ast.While(ast.copy_location(ast.Constant(True), node), [statement], []), node)
    code = compile(ast.Module([loop], []), "", "exec", dont_inherit=True)
    return [*operands(code, *operations), *_names_in_magics(node)]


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


def _globals_read_by(value: Any, namespace: dict[str, Any]) -> Iterator[str]:
    """Yields those that a function of the notebook reads, or the methods of one of its classes or objects."""
    classes = (value if isinstance(value, type) else type(value)).__mro__
    for each in [value, *(member for owner in classes for member in vars(owner).values())]:
        function = getattr(each, "__wrapped__", each) if callable(each) else None
        if getattr(function, "__globals__", None) is namespace:
            yield from operands(getattr(function, "__code__"), "LOAD_GLOBAL", "LOAD_NAME")


class CellNames:
    """Follows a cell's statements in order. What an earlier run left in the kernel must not count as its input.

    `inputs` are the names that it may read before assigning them, and `own` those that it assigns first. Naming a
    function counts as calling it, and loops are taken to run at least once.
    """

    def __init__(self, tree: ast.Module, namespace: dict[str, Any]) -> None:
        self._tree = tree
        self._namespace = namespace
        self._read_on_call: dict[str, list[str]] = {}  # for the functions and classes that the cell defines
        self._all_read: set[str] = set()
        self.inputs: list[str] = []
        self.own = self._follow(tree.body, set()) - set(self.inputs)

    def _read(self, names: list[str], bound: set[str]) -> None:
        waiting, seen = list(names), set()
        while waiting:
            name = waiting.pop(0)
            if name in seen:
                continue
            seen.add(name)
            if name in bound:
                waiting += self._read_on_call.get(name, [])
            else:
                self.inputs.append(name)
                waiting += _globals_read_by(self._namespace.get(name), self._namespace)
        self._all_read |= seen

    def _follow(self, statements: list[ast.stmt], bound: set[str]) -> set[str]:
        """Returns the names that are sure to be assigned afterwards."""
        for statement in statements:
            if isinstance(statement, ast.For):
                self._read(_read_by(statement.iter), bound)
                bound = self._follow(statement.body + statement.orelse, bound | _targets(statement.target))
            elif isinstance(statement, ast.While):
                self._read(_read_by(statement.test), bound)
                bound = self._follow(statement.body + statement.orelse, bound)
            elif isinstance(statement, ast.If):
                self._read(_read_by(statement.test), bound)
                bound = self._follow(statement.body, bound) & self._follow(statement.orelse, bound)
            elif isinstance(statement, ast.With):
                for item in statement.items:
                    self._read(_read_by(item.context_expr), bound)
                    bound = bound | _targets(item)
                bound = self._follow(statement.body, bound)
            elif isinstance(statement, ast.Try):
                for handler in statement.handlers:
                    self._read(_read_by(handler.type) if handler.type else [], bound)
                    self._follow(handler.body, bound | {handler.name or ""})
                bound = self._follow(statement.body + statement.orelse + statement.finalbody, bound)
            else:
                self._follow_simple(statement, bound)
                bound = bound | _bound_by(statement)
        return bound

    def _follow_simple(self, statement: ast.stmt, bound: set[str]) -> None:
        if isinstance(statement, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            # Defaults, decorators and a class's body run at once. Only the bodies of functions use LOAD_GLOBAL.
            self._read(_read_by(statement, ("LOAD_NAME",)), bound)
            self._read_on_call[statement.name] = _read_by(statement)
        elif not isinstance(statement, ast.ImportFrom):
            self._read(_read_by(statement), bound)

    def check_parameters(self, parameters: list[str]) -> None:
        """Raises ValueError for a parameter that would have no effect."""
        sites = list(find_sites(self._tree))
        for name in parameters:
            own_sites = [site for site in sites if site.name == name]
            if name.split(".")[0] not in self._all_read:
                raise ValueError(f"the cell does not use `{name}`, so every trial would be the same. Earlier cells do "
                                 f"not run again; move the code that depends on `{name}` into this one")
            if "." in name and not own_sites:
                raise ValueError(f"`{name}` can be swept only if this cell assigns it; add `{name} = VALUE`")
            is_overwritten = any(name in _bound_by(each) and name not in _read_by(each) for each in self._tree.body)
            if not own_sites and (is_overwritten or name in self.own):
                raise ValueError(f"the cell sets `{name}` in a way that cannot be replaced; write `{name} = VALUE` on "
                                 "a line of its own, or remove that assignment")
