"""The cell magic `%%sweep`."""

from __future__ import annotations

import ast
import re
import types
from typing import Any

from .._sending.saving import Work
from .._trial.cell import SweptCell
from .cell_analysis import CellNames
from .magic_line import parse_line
from .result import Result
from .running import run


def work_for_cell(shell: Any, text: str, parameters: list[str]) -> Work:
    """Raises ValueError if the cell is empty or a parameter would not reach it, and SyntaxError."""
    lines = text.splitlines(keepends=True)
    # Values cannot be injected into the text of a magic, and trials are timed anyway.
    code = re.sub(r"^([ \t]*)(%%time[ \t]*$|%time[ \t]+)", r"\1", text, flags=re.MULTILINE)
    # IPython drops the first blank lines, which would change the numbers of the others.
    blank_lines = code[:len(code) - len(code.lstrip("\r\n"))].count("\n")
    source = "\n" * (1 + blank_lines) + shell.transform_cell(code)
    label = f"Cell In[{shell.execution_count}]"
    path = "<swept cell>"
    tree = ast.parse(source, label)
    if not tree.body:
        raise ValueError("the cell has no code; put %%sweep on the first line of the cell that trains")
    names = CellNames(tree, shell.user_ns)
    names.check_parameters(parameters)
    anchor = types.FunctionType(compile("", "", "exec"), shell.user_ns)
    # Line numbers are no part of the code's digest, and the values of parameters replace the notebook's.
    identity = compile(tree, path, "exec", dont_inherit=True)
    return Work("cell", SweptCell(source, path, anchor), shell.user_ns, identity,
                global_names=names.inputs, replaced_names=[*parameters, *names.own],
                sources={path: (label, ["%%sweep\n", *lines])})


def load_ipython_extension(shell: Any) -> None:
    """IPython calls this for `%load_ext cleansweep`."""
    from IPython.core.error import UsageError
    from IPython.core.magic import no_var_expand

    def sweep(line: str, cell: str) -> Result:
        """Runs the cell once for each point, each time in a fresh process, and returns the results.

            %%sweep units=32,64 dropout=0.1,0.2 --metric val_accuracy --goal maximize

        NAME=VALUES replaces that variable. The values are separated by commas, or are a Python list or dict, or $name
        for a variable of the notebook. --KEY VALUE is any keyword of `cleansweep.run`.
        """
        try:
            parameters, settings = parse_line(line, shell.user_ns)
            work = work_for_cell(shell, cell, list(parameters))
        except ValueError as error:
            raise UsageError(str(error)) from None
        return run(work, parameters, **settings)  # type: ignore[arg-type]

    shell.register_magic_function(no_var_expand(sweep), magic_kind="cell")
