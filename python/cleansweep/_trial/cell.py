"""Runs the cell of a `%%sweep` in a trial. As in function.py, the names that pickles refer to must keep working."""

from __future__ import annotations

import ast
import os
import sys
from collections.abc import Mapping
from typing import Any

from .function import UNNAMED_METRIC, as_number
from .inject import inject


def start_shell() -> Any:
    """Returns the IPython that takes the kernel's place, for magics and shell lines."""
    from . import notebook_shell  # here, since it imports IPython

    return notebook_shell.start_shell(sys.modules["__main__"])


def _is_written_in(tree: ast.Module, name: str) -> bool:
    """Whether a text or a keyword has the name, as it does where the cell prints or logs that metric."""
    return any(isinstance(node, ast.Constant) and name in str(node.value)
               or isinstance(node, ast.keyword) and node.arg == name for node in ast.walk(tree))


def _assigns(nodes: list[ast.stmt], name: str) -> bool:
    return any(isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and node.id == name
               for statement in nodes for node in ast.walk(statement))


class Cell:
    """A cell's code, with magics turned into calls. `anchor` is any function whose globals are the notebook's."""

    def __init__(self, source: str, path: str, anchor: Any) -> None:
        self.source = source
        self.path = path
        self.anchor = anchor

    def __call__(self, **values: Any) -> Any:
        namespace = self.anchor.__globals__
        namespace.update(values)
        if "get_ipython" in namespace:
            shell = namespace["get_ipython"]()
            shell.user_module = type("Namespace", (), {})()
            shell.user_module.__dict__ = shell.user_ns = namespace
        tree = ast.parse(self.source, self.path)
        inject(tree, self.path, values)
        last = tree.body[-1]
        ends_in_expression = isinstance(last, ast.Expr)
        statements = ast.Module(tree.body[:-1] if ends_in_expression else tree.body, [])
        exec(compile(statements, self.path, "exec", dont_inherit=True), namespace)
        shown = None
        if isinstance(last, ast.Expr):
            shown = eval(compile(ast.Expression(last.value), self.path, "eval", dont_inherit=True), namespace)
        return self._result(tree, namespace, shown)

    @staticmethod
    def _result(tree: ast.Module, namespace: dict[str, Any], shown: Any) -> Any:
        """Returns the metric's variable or the cell's last expression, unless the cell reports the metric itself."""
        metric = os.environ.get("SWEEP_METRIC") or UNNAMED_METRIC
        if isinstance(shown, Mapping) and (metric in shown or metric == UNNAMED_METRIC):
            return shown
        is_reported = _is_written_in(tree, metric)
        # Within a loop, a variable such as `loss` may hold one batch's value, where the cell prints the epoch's mean.
        outside_loops = [each for each in tree.body if not isinstance(each, (ast.For, ast.While))]
        if _assigns(outside_loops if is_reported else tree.body, metric) and \
                as_number(namespace.get(metric)) is not None:
            return namespace[metric]
        # A call such as `file.write(...)` returns an integer too.
        is_call = isinstance(getattr(tree.body[-1], "value", None), ast.Call)
        is_figure = as_number(shown) is not None and not (isinstance(shown, int) and is_call)
        return shown if is_figure and not is_reported else None
