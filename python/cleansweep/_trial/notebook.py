"""Reads a notebook's code as one syntax tree, so that all that works on a script works on it.

orchestrator/config/notebook.cpp has already refused a file that is not a Python notebook.
"""

from __future__ import annotations

import ast
import functools
import json
import os
import time
from typing import Any, Iterable, Iterator, NamedTuple

from . import files
from .magics import Translation, translate
from .sites import Site
from .syntax import dotted_name, mentions_names

PARAMETER_TAGS = {"parameters", "injected-parameters"}  # papermill adds the second


class Cell(NamedTuple):
    number: int  # from 1, among cells of every kind, as in the status bar of JupyterLab
    name: str  # its file name in tracebacks
    source: str
    tags: list[str]
    translation: Translation
    tree: ast.Module  # its statements are also those of the notebook's tree
    offset: int  # how many lines of that tree come before it


def _read_json(path: str) -> Any:
    """Jupyter writes a notebook in place, so this waits for a save that is under way."""
    while True:
        try:
            return json.loads(files.read(path))
        except ValueError as error:
            if abs(time.time() - os.stat(files.frozen(path)).st_mtime) > 1:
                raise OSError(f"{path} is no longer valid JSON ({error}); save it again from Jupyter") from None
            time.sleep(0.1)


def _code_cells(path: str) -> Iterator[tuple[int, str, list[str]]]:
    """Yields the number, source and tags of each cell that runs. Format 3 has worksheets, and `input`."""
    root = _read_json(path)
    cells = [cell for sheet in root.get("worksheets", [root]) for cell in sheet["cells"]]
    for number, cell in enumerate(cells, 1):
        tags = (cell.get("metadata") or {}).get("tags")
        tags = [tag for tag in tags if isinstance(tag, str)] if isinstance(tags, list) else []
        if cell["cell_type"] == "code" and "skip-execution" not in tags:
            source = "".join(cell["input" if "input" in cell else "source"])
            yield number, source.replace("\r\n", "\n").replace("\r", "\n"), tags


def _parse(translation: Translation, source: str, name: str) -> ast.Module:
    tree = ast.parse(translation.python, name)
    # A translated line has other columns, so a traceback must point at none of them.
    lines = source.split("\n")
    changed = {number for number, (old, new) in enumerate(zip(lines, translation.python.split("\n")), 1) if old != new}
    for node in ast.walk(tree) if changed else []:
        if isinstance(node, (ast.stmt, ast.expr)) and node.lineno in changed and node.lineno == node.end_lineno:
            node.col_offset, node.end_col_offset = 0, len(lines[node.lineno - 1].rstrip().encode())
    return tree


def _is_computed_from_own_value(site: Site) -> bool:
    """As in `model = build(config["model"])`, where the value has arrived in another way."""
    own = site.name.rpartition(".")[2]
    if site.is_loop or dotted_name(site.expression) or not mentions_names(site.expression):
        return False
    return any(own in (getattr(part, "attr", None), getattr(part, "value", None)) for part in ast.walk(site.expression))


class Notebook:
    """The constructor raises OSError, or a SyntaxError whose file name is that of a cell."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.cells: list[Cell] = []
        offset = 0
        for number, source, tags in _code_cells(path):
            name = f"{os.path.basename(path)}, cell {number}"
            translation = translate(source)
            tree = ast.increment_lineno(_parse(translation, source, name), offset)
            self.cells.append(Cell(number, name, source, tags, translation, tree, offset))
            offset += source.count("\n") + 1
        self.tree = ast.Module([statement for cell in self.cells for statement in cell.tree.body], [])

    def cell_at(self, line: int) -> Cell:
        """Returns the cell that has this line of the tree."""
        return next(cell for cell in reversed(self.cells) if cell.offset < line)

    def place(self, line: int) -> str:
        cell = self.cell_at(line)
        return f"{cell.name}, line {line - cell.offset}"

    def first_cell_for_ipython(self) -> Cell | None:
        return next((cell for cell in self.cells if cell.translation.needs_ipython), None)

    def is_in_parameters_cell(self, site: Site) -> bool:
        return not PARAMETER_TAGS.isdisjoint(self.cell_at(site.expression.lineno).tags)

    def sites_to_inject(self, found: Iterable[Site]) -> list[Site]:
        """A name that the cell tagged `parameters` sets is replaced only there, as under papermill."""
        sites = list(found)
        declared = {site.name for site in sites if self.is_in_parameters_cell(site)}
        return [site for site in sites if self.is_in_parameters_cell(site)
                or not (site.name in declared or _is_computed_from_own_value(site))]


@functools.lru_cache(maxsize=1)
def _read_in_process(path: str, pid: int) -> Notebook:
    return Notebook(path)


def read_once(path: str) -> Notebook:
    """Reads the notebook once in each process. A trial that is forked from a template reads it anew."""
    return _read_in_process(os.path.abspath(path), os.getpid())
