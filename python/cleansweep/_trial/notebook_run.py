"""Runs a notebook's cells in order, as `__main__`, with the trial's values."""

from __future__ import annotations
import __future__

import ast
import builtins
import contextlib
import functools
import importlib
import linecache
import os
import sys
import time
import types
from typing import Any, Callable, Iterator

from .inject import inject_at
from .magics import Magic
from .notebook import Cell, Notebook

CO_COROUTINE = 0x80  # `inspect` is slow to import


def missing_ipython_message(cell: Cell, python: str) -> str:
    return (f"{cell.name} has a magic or a shell line that needs IPython, which {python} lacks; run "
            f"`{python} -m pip install ipython`, or tag the cell skip-execution")


def _display(*objects: object, **options: object) -> None:
    for each in objects:
        print(repr(each))


@contextlib.contextmanager
def _timed() -> Iterator[None]:
    start = time.perf_counter()
    yield
    print(f"Wall time: {time.perf_counter() - start:.3g} s")


def _show(value: object) -> None:
    """Prints the value of a cell's last expression."""
    if value is not None:
        setattr(builtins, "_", value)
        with contextlib.suppress(Exception):  # in Jupyter too, the notebook goes on
            _display(value)


def compile_cells(notebook: Notebook) -> list[types.CodeType]:
    """Compiles each cell with its own line numbers. The notebook's tree is of no use afterwards."""
    codes = []
    flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    for cell in notebook.cells:
        tree = ast.increment_lineno(cell.tree, -cell.offset)
        last = tree.body[-1] if tree.body else None
        if isinstance(last, ast.Expr) and not _ends_in_semicolon(cell, last):
            show = ast.copy_location(ast.Name("__show__", ast.Load()), last)
            last.value = ast.copy_location(ast.Call(show, [last.value], []), last)
        codes.append(compile(tree, cell.name, "exec", flags, dont_inherit=True))
        flags |= codes[-1].co_flags & __future__.annotations.compiler_flag  # it holds for the later cells too
    return codes


def _ends_in_semicolon(cell: Cell, last: ast.stmt) -> bool:
    line = cell.source.split("\n")[(last.end_lineno or last.lineno) - 1]
    return line.encode()[last.end_col_offset:].lstrip().startswith(b";")


def _print_failure(error: BaseException, cell: Cell | None) -> None:
    """Prints the traceback, without the frames of IPython and our own. Its last lines name the cell."""
    import traceback

    report = traceback.TracebackException.from_exception(error)
    hidden = (os.path.dirname(os.path.dirname(__file__)) + os.sep, f"{os.sep}IPython{os.sep}", "<decorator-gen",
              "<ipython-input", f"{os.sep}asyncio{os.sep}base_events.py")
    report.stack[:] = [frame for frame in report.stack if not any(part in frame.filename for part in hidden)]
    summary = f"{type(error).__name__}: {str(error).strip().partition(chr(10))[0]:.300}".rstrip(": ")
    lines = [] if isinstance(error, SystemExit) else list(report.format())
    if cell is not None:
        frame = next((frame for frame in report.stack if frame.filename == cell.name), None)
        lines.append(f"{cell.name}{f', line {frame.lineno}' if frame else ''}: error: {summary}\n")
        if frame and (frame is not report.stack[-1] or isinstance(error, SystemExit)):
            lines.append(f"    {frame.line:.300}\n")
    sys.stderr.write("".join(lines))


class _Runner:
    def __init__(self, main: types.ModuleType, shell: Any) -> None:
        self.variables = vars(main)
        self.shell = shell
        self.loop: Any = None

    def execute(self, code: types.CodeType) -> None:
        result = eval(code, self.variables)
        if code.co_flags & CO_COROUTINE:
            import asyncio

            self.loop = self.loop or asyncio.new_event_loop()  # one for all cells, as they may share tasks
            asyncio.set_event_loop(self.loop)
            self.loop.run_until_complete(result)

    def under_magic(self, magic: Magic, body: Callable[[], None]) -> None:
        if magic.name == "time":
            with _timed():
                return body()
        setattr(builtins, "__cell__", body)
        self.shell.run_cell_magic(magic.name, magic.arguments, "__cell__()\n")

    def run(self, cell: Cell, code: types.CodeType) -> None:
        body = functools.partial(self.execute, code)
        for magic in reversed(cell.translation.wrappers):
            body = functools.partial(self.under_magic, magic, body)
        try:
            body()
            if self.shell is not None and self.shell.error is not None:
                raise self.shell.error
        finally:
            if self.shell is not None:
                self.shell.error = None
                importlib.invalidate_caches()  # the cell may have written a module
        if "matplotlib.pyplot" in sys.modules:
            sys.modules["matplotlib.pyplot"].close("all")  # in Jupyter, each cell draws its own figures


def _start_shell_if_needed(notebook: Notebook, main: types.ModuleType) -> Any:
    cell = notebook.first_cell_for_ipython()
    if cell is None and not any("get_ipython" in each.source for each in notebook.cells):
        return None
    try:
        importlib.import_module("IPython")
    except ImportError:
        if cell is None:  # it may only ask whether there is a shell
            return None
        raise SystemExit("error: " + missing_ipython_message(cell, sys.executable)) from None
    from .notebook_shell import start_shell

    return start_shell(main)


def run_notebook(read: Callable[[], Notebook], values: Callable[[], dict[str, Any]], main: types.ModuleType) -> None:
    """If a cell fails, prints its traceback and raises SystemExit. No cell runs unless all of them compile."""
    try:
        notebook = read()
        inject_at(notebook.tree, notebook.path, values(), notebook.sites_to_inject, notebook.place)
        for cell in notebook.cells:
            linecache.cache[cell.name] = (len(cell.source), None, [f"{line}\n" for line in cell.source.split("\n")],
                                          cell.name)
        codes = compile_cells(notebook)
    except (SyntaxError, OSError) as error:
        _print_failure(error.with_traceback(None), None)
        raise SystemExit(1) from None
    vars(builtins).update(display=_display, __show__=_show, __timed__=_timed)
    runner = _Runner(main, _start_shell_if_needed(notebook, main))
    sys.path.insert(1, "")  # as in Jupyter, imports follow `%cd`
    for cell, code in zip(notebook.cells, codes):
        try:
            runner.run(cell, code)
        except SystemExit as stop:
            if stop.code:
                _print_failure(stop, cell)
            raise
        except Exception as error:
            _print_failure(error, cell)
            if "raises-exception" not in cell.tags:
                raise SystemExit(1) from None
