"""Small questions about a Python syntax tree."""

from __future__ import annotations

import ast
from typing import Any


def called_name(node: ast.AST | None) -> str:
    """Returns "fit" for `fit(...)` or `model.fit(...)`, and "" for a node that is not such a call."""
    function = getattr(node, "func", None)
    return str(getattr(function, "attr", getattr(function, "id", "")))


def dotted_name(node: ast.AST | None) -> str:
    """Returns "a.b.c" for `a.b.c` or `a["b"].c`, and "" for anything else."""
    if isinstance(node, ast.Name):
        return node.id
    if not isinstance(node, (ast.Attribute, ast.Subscript)):
        return ""
    owner, member = dotted_name(node.value), node.attr if isinstance(node, ast.Attribute) else subscript_key(node)
    return f"{owner}.{member}" if owner and isinstance(member, str) else ""


def subscript_key(node: ast.Subscript) -> Any:
    """Returns the literal in the brackets, or None."""
    key: Any = node.slice
    return literal(key.value if type(key).__name__ == "Index" else key)  # before Python 3.9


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


def keyword_argument(call: ast.AST | None, name: str) -> ast.expr | None:
    """Returns the argument of this name, if the node is a call that has one."""
    return next((each.value for each in getattr(call, "keywords", []) if each.arg == name), None)


def is_dataclass(node: ast.ClassDef) -> bool:
    return any("dataclass" in ast.dump(decorator) for decorator in node.decorator_list)


def defaults_of(function: ast.FunctionDef) -> list[tuple[ast.arg, ast.expr | None]]:
    """Returns each of the function's named arguments, with its default if it has one."""
    arguments = function.args
    positional = arguments.posonlyargs + arguments.args
    missing: list[ast.expr | None] = [None] * (len(positional) - len(arguments.defaults))
    return [*zip(positional, [*missing, *arguments.defaults]), *zip(arguments.kwonlyargs, arguments.kw_defaults)]
