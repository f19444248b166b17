"""Notices when a file or an environment variable that the function names has changed since its sweep first ran.

They only get a warning, and start no new sweep, because a name in the code does not prove that it affects results.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import stat
from pathlib import Path
from typing import Any, Iterable

from .saving import write_whole_file

_RECORD = "inputs.json"


def _version(text: str) -> str | None:
    if text.isupper() and text in os.environ:
        return hashlib.sha256(os.fsencode(os.environ[text])).hexdigest()[:4]  # too short to reveal a secret
    with contextlib.suppress(OSError, ValueError):
        status = os.stat(text)
        if stat.S_ISREG(status.st_mode) and not text.startswith(("/proc/", "/sys/")):
            return f"{status.st_size} {status.st_mtime_ns}"
    return None


def _read(folder: Path) -> dict[str, Any]:
    """`first` has each input's version at its first run, or null for a file that trials may write."""
    with contextlib.suppress(OSError, ValueError):
        return dict(json.loads((folder / _RECORD).read_bytes()))
    return {"first": {}, "changed": []}


def input_warnings(folder: Path) -> list[str]:
    """Returns the lasting warnings for the version of a function that is saved in the folder."""
    return [f"{name} has changed since this sweep first ran, and finished trials do not run again. For fresh results, "
            "pass another name=." for name in _read(folder)["changed"]]


class OutsideInputs:
    """Make it before a run. `texts` are all that may name a file or a variable."""

    def __init__(self, folder: Path, texts: Iterable[str]) -> None:
        self._folder = folder
        self._before = {text: _version(text) for text in texts}
        self._record = _read(folder)
        first = self._record["first"]
        for text, version in self._before.items():
            if version and first.setdefault(text, version) not in (version, None):
                self._record["changed"] = sorted({*self._record["changed"], text})
        self._save()

    def after_run(self) -> list[str]:
        """Returns a warning for each file that changed during the run, and takes it for an output from now on."""
        changed = [text for text, version in self._before.items() if _version(text) != version]
        warnings = [f"{text} changed while the sweep ran. If trials read it, their results may not compare. If they "
                    "write it, give each its own, in cleansweep.trial_dir()."
                    for text in changed if self._record["first"].get(text)]
        self._record["first"].update(dict.fromkeys(changed))
        self._save()
        return warnings

    def _save(self) -> None:
        if self._record["first"] and self._folder.exists():
            write_whole_file(self._folder / _RECORD, [json.dumps(self._record).encode()])
