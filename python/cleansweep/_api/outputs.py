"""What the methods of a Result return: plain data that also displays well."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Callable, Dict, List

from .engine import PathLike
from .formatting import html_output, html_table

_MAX_ROWS_SHOWN = 50


class Rows(List[Dict[str, Any]]):
    """A list with a dict for each row."""

    def _repr_html_(self) -> str:
        shown = self[:_MAX_ROWS_SHOWN]
        table = html_table(list(self[0]), [list(row.values()) for row in shown]) if self else "No rows."
        return table + (f"The first {len(shown)} of {len(self):,} rows." if len(shown) < len(self) else "")


class Diagnosis(Dict[str, Any]):
    """A dict with the keys "findings", "notes", "missing_sensors" and "warnings"."""

    def __init__(self, fields: dict[str, Any], describe: Callable[[], str]) -> None:
        super().__init__(fields)
        self._describe = describe

    def __str__(self) -> str:
        return self._describe().rstrip()

    __repr__ = __str__

    def _repr_html_(self) -> str:
        return html_output(str(self))


class Plot:
    """A picture. `svg` is its text."""

    def __init__(self, svg: str, draw_into: Callable[[PathLike], object]) -> None:
        self.svg = svg
        self._draw_into = draw_into

    def save(self, path: PathLike) -> None:
        """Writes it to a file whose name ends in .svg, .png or .pdf. The last two show the results as they are now."""
        suffix = Path(path).suffix.lower()
        if suffix not in (".svg", ".png", ".pdf"):
            raise ValueError(f"end {str(path)!r} with .svg, .png or .pdf")
        if suffix == ".svg":
            Path(path).write_text(self.svg, encoding="utf-8")
        else:
            self._draw_into(path)

    def __repr__(self) -> str:
        return '<A plot. A notebook displays it; elsewhere, call .save("plot.svg")>'

    def _repr_svg_(self) -> str:
        return self.svg
