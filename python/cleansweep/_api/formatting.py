"""Numbers, tables and messages as text and as HTML. Users' text is escaped here, and nowhere else."""

from __future__ import annotations

import html
import re
from typing import Any, Sequence

MAX_CELL_LENGTH = 80


def format_value(value: Any) -> str:
    text = "" if value is None else f"{value:.6g}" if isinstance(value, float) else str(value)
    text = re.sub(r"[\0-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], text)
    return text if len(text) <= MAX_CELL_LENGTH else text[:MAX_CELL_LENGTH - 3] + "..."


def format_duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}h {minutes}m" if hours else f"{minutes}m {rest}s" if minutes else f"{rest}s"


def text_table(header: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
    lines = [[format_value(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines)]
    return "\n".join("  ".join(cell.rjust(width) for cell, width in zip(line, widths)) for line in lines)


def escape(text: str) -> str:
    """Notebooks would take the text between two dollar signs for mathematics, unless a tag parts them."""
    return html.escape(text).replace("$", "<span>$</span>")


def html_table(header: Sequence[str], rows: Sequence[Sequence[Any]], style: str = "") -> str:
    def line(tag: str, cells: Sequence[Any]) -> str:
        marked = [f'<{tag} style="{style}">{escape(format_value(cell))}</{tag}>' for cell in cells]
        return f"<tr>{''.join(marked)}</tr>"

    head = f"<thead>{line('th', header)}</thead>" if header else ""
    return f"<table>{head}<tbody>{''.join(line('td', row) for row in rows)}</tbody></table>"


def html_output(text: str) -> str:
    return f'<pre style="white-space:pre-wrap;word-break:normal;margin:4px 0 0">{escape(text)}</pre>'


def html_notice(text: str, colour: str = "#e69f00", output: str = "") -> str:
    """A bar at the side marks it, so that it suits a light or a dark theme."""
    return (f'<div style="border-left:4px solid {colour};padding:2px 8px;margin:6px 0;white-space:pre-wrap">'
            f"{escape(text)}{html_output(output) if output else ''}</div>")
