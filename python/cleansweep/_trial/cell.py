"""Runs the cell of a `%%sweep` in a trial. As in function.py, the names that pickles refer to must keep working."""

from __future__ import annotations

import ast
import re
import sys
from collections.abc import Mapping
from typing import Any

from .inject import inject
from .returned import UNNAMED_METRIC, as_number, sweep_metric


def start_shell() -> Any:
    """Returns the IPython that takes the kernel's place, for magics and shell lines."""
    from . import notebook_shell  # here, since it imports IPython

    return notebook_shell.start_shell(sys.modules["__main__"])


def _is_written_in(tree: ast.Module, name: str) -> bool:
    """Whether a text or a keyword has the name, as it does where the cell logs that metric."""
    word = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
    return any(isinstance(node, ast.Constant) and word.search(str(node.value))
               or isinstance(node, ast.keyword) and node.arg == name for node in ast.walk(tree))


def _last_to_assign(tree: ast.Module, name: str) -> ast.stmt | None:
    return next((statement for statement in reversed(tree.body) for node in ast.walk(statement)
                 if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and node.id == name), None)


class _WatchedOutput:
    """Stands in for standard output, and notes whether a word was printed."""

    def __init__(self, stream: Any, word: str) -> None:
        self._stream = stream
        self._word = re.compile(rf"(?<!\w){re.escape(word)}(?!\w)")
        self.has_word = False

    def write(self, text: str) -> Any:
        self.has_word = self.has_word or bool(self._word.search(text))
        return self._stream.write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


class _Lookup:
    """Injection writes a value's `repr` into the code, and that of a class or a path would not run."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __repr__(self) -> str:
        return f"__parameters__[{self._name!r}]"


def _is_literal(value: Any) -> bool:
    try:
        return bool(ast.literal_eval(repr(value)) == value)
    except (ValueError, SyntaxError):
        return False


class SweptCell:
    """A cell's code, with magics turned into calls. `anchor` is any function whose globals are the notebook's."""

    def __init__(self, source: str, path: str, anchor: Any) -> None:
        self.source = source
        self.path = path
        self.anchor = anchor

    def __call__(self, **values: Any) -> Any:
        namespace = self._prepare_namespace(values)
        tree = ast.parse(self.source, self.path)
        inject(tree, self.path, {name: each if _is_literal(each) else _Lookup(name) for name, each in values.items()})
        metric = sweep_metric()
        output = sys.stdout = _WatchedOutput(sys.stdout, metric)  # type: ignore[assignment]
        shown = self._run(tree, namespace)

        if isinstance(shown, Mapping) and metric in shown:
            return shown
        if metric == UNNAMED_METRIC and (isinstance(shown, Mapping) or as_number(shown) is not None):
            return shown
        # Within a loop, a variable such as `loss` may hold one batch's value, where the cell reports the epoch's mean.
        assignment = _last_to_assign(tree, metric)
        is_reported = output.has_word or _is_written_in(tree, metric)
        if assignment is None or is_reported and not isinstance(assignment, (ast.Assign, ast.AnnAssign)):
            return None
        return as_number(namespace.get(metric))

    def _prepare_namespace(self, values: dict[str, Any]) -> dict[str, Any]:
        namespace: dict[str, Any] = self.anchor.__globals__
        namespace.update(values, __parameters__=values)

        def look_up(name: str) -> Any:  # so that the cell's own classes can be pickled
            if name not in namespace:
                raise AttributeError(name)
            return namespace[name]

        setattr(sys.modules["__main__"], "__getattr__", look_up)
        if "get_ipython" in namespace:
            shell = namespace["get_ipython"]()
            shell.user_module = type("Namespace", (), {})()
            shell.user_module.__dict__ = shell.user_ns = namespace
        return namespace

    def _run(self, tree: ast.Module, namespace: dict[str, Any]) -> Any:
        """Returns the value of the last statement, if that is an expression."""
        last = tree.body[-1]
        statements = ast.Module(tree.body[:-1] if isinstance(last, ast.Expr) else tree.body, [])
        exec(compile(statements, self.path, "exec", dont_inherit=True), namespace)
        if isinstance(last, ast.Expr):
            return eval(compile(ast.Expression(last.value), self.path, "eval", dont_inherit=True), namespace)
        return None
