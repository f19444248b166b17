"""Notices when a file that the function names has changed between two runs of its sweep."""

from __future__ import annotations

import contextlib
import json
import os
import stat
from pathlib import Path
from typing import Iterable

from .saving import write_whole_file


def _version(path: str) -> list[int] | None:
    with contextlib.suppress(OSError, ValueError):
        status = os.stat(path)
        if stat.S_ISREG(status.st_mode):
            return [status.st_size, status.st_mtime_ns]
    return None


class DataFiles:
    """Any text in the function or its variables that names a file counts, unless the trials write to that file."""

    def __init__(self, record: Path, texts: Iterable[str]) -> None:
        self._record = record
        self._now = {text: _version(text) for text in texts if len(text) < 1000 and not text.startswith("/proc/")}
        # A file that is known to be an output is recorded with no version.
        self._first = json.loads(record.read_bytes()) if record.exists() else {}
        self._first = {**{path: version for path, version in self._now.items() if version}, **self._first}
        self._save()

    def changed(self) -> list[str]:
        """Returns the files that are not as they were when the sweep first ran."""
        return sorted(path for path, version in self._first.items()
                      if version and self._now.get(path, version) not in (version, None))

    def forget_outputs(self) -> None:
        """Call it after the run. A file that changed meanwhile is taken for one that the trials write."""
        self._first.update({path: None for path, version in self._now.items() if _version(path) != version})
        self._save()

    def _save(self) -> None:
        if self._first and self._record.parent.exists():
            write_whole_file(self._record, [json.dumps(self._first).encode()])
