"""Shows a run's progress wherever the caller is: in a terminal, a notebook or an editor's console."""

from __future__ import annotations

import os
import sys
import time
from typing import Any, Iterable, Mapping

from .formatting import escape, html_notice, html_table
from .progress import Progress

_FRAME_SECONDS = 0.2
_MAX_RUNNING_SHOWN = 16


class Display:
    """Follows the events, and shows nothing."""

    shows_engine_output = False

    def __init__(self) -> None:
        self.progress = Progress()
        self._drawn_at = 0.0

    def warn(self, text: str) -> None:
        self.progress.warnings.append(text)
        if self.progress.has_ended:
            self._draw()

    def update(self, events: Iterable[Mapping[str, Any]]) -> None:
        for event in events:
            self.progress.add(event)
        if self.progress.sweep and time.monotonic() > self._drawn_at + _FRAME_SECONDS:
            self._drawn_at = time.monotonic()
            self._draw()

    def close(self) -> None:
        self.progress.has_ended = True
        self.progress.running.clear()
        if self.progress.sweep:
            self._draw()

    def _draw(self) -> None:
        pass


class EngineDisplay(Display):
    """Leaves it to `sweep`, which shares our standard error."""

    shows_engine_output = True

    def warn(self, text: str) -> None:
        print("warning:", text, file=sys.stderr, flush=True)


class LineDisplay(Display):
    """A bar on one line, for consoles such as PyCharm's, which know a carriage return but are no terminals."""

    def __init__(self) -> None:
        super().__init__()
        self._printed: set[str] = set()
        self._line = ""

    def _draw(self) -> None:
        progress = self.progress
        messages = [f"warning: {text}" for text in progress.warnings]
        messages += [f"{headline}\n{output}".strip() for headline, output in progress.failures]
        text = "".join(f"{message}\n" for message in messages if message not in self._printed)
        self._printed.update(messages)
        filled = 20 * progress.finished // progress.total if progress.total else 0
        bar = f"[{'#' * filled:-<20}] " if progress.total else ""
        line = f"{progress.sweep} {bar}{progress.summary()}  {progress.best_line()}".rstrip()
        erase = f"\r{' ' * len(self._line)}\r" if self._line else ""
        sys.stderr.write(erase + text + (line + "\n" if progress.has_ended else line))
        sys.stderr.flush()
        self._line = "" if progress.has_ended else line


class NotebookDisplay(Display):
    """One output that is updated in place. It needs no widgets, so it works in any front end, and is saved."""

    def __init__(self) -> None:
        super().__init__()
        self._handle: Any = None

    def _html(self) -> str:
        progress = self.progress
        bar = (f'<progress value="{progress.finished}" max="{progress.total}" style="width:200px;vertical-align:middle"'
               "></progress> " if progress.total else "")
        parts = [f"<div><b>{escape(progress.sweep)}</b> {bar}{escape(progress.summary())}</div>"]
        if progress.best_line():
            parts.append(f"<div>{escape(progress.best_line())}</div>")
        rows = progress.running_rows()
        if len(rows) > _MAX_RUNNING_SHOWN:
            rows[_MAX_RUNNING_SHOWN:] = [[f"and {len(rows) - _MAX_RUNNING_SHOWN} more"]]
        if rows:
            parts.append(html_table([], rows, "text-align:left"))
        parts += map(html_notice, progress.warnings)
        parts += [html_notice(headline, "#d55e00", output) for headline, output in progress.failures]
        return "".join(parts)

    def _text(self) -> str:
        progress = self.progress
        lines = [f"{progress.sweep}: {progress.summary()}", progress.best_line()]
        lines += [f"warning: {text}" for text in progress.warnings]
        return "\n".join(filter(None, [*lines, *(part for failure in progress.failures for part in failure)]))

    def _draw(self) -> None:
        from IPython.display import display

        content = {"text/html": self._html(), "text/plain": self._text()}
        if self._handle is None:
            self._handle = display(content, raw=True, display_id=True)
        else:
            self._handle.update(content, raw=True)


def choose_display() -> Display:
    shell = getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()
    if hasattr(shell, "kernel"):
        return NotebookDisplay()
    if sys.stderr is None:
        return Display()
    is_console = sys.stderr is not sys.__stderr__ or "PYCHARM_HOSTED" in os.environ
    return LineDisplay() if is_console and not sys.stderr.isatty() else EngineDisplay()
