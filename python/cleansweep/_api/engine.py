"""Finds the `sweep` program, and asks it about stored sweeps."""

from __future__ import annotations

import functools
import importlib.metadata
import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import Any, Union

PathLike = Union[str, "os.PathLike[str]"]

USAGE_ERROR = 2  # an exit status
_KEYWORDS = {"add --sweep NEW_NAME, or change 'name' in the file": "pass another name=",
             "add --sweep NEW_NAME": "pass another name=", "add 'goal: maximize'": "pass goal='maximize'",
             "--accept-changes": "accept_changes=True", "--take-over": "take_over=True",
             "--retry-failed": "retry_failed=True"}


class SweepError(RuntimeError):
    """The disk, a lock, the database or the cluster stopped a sweep. The results so far are stored."""


class WrongCall(SweepError, ValueError):
    """The engine refused the settings or the query."""


@functools.lru_cache(maxsize=None)
def program() -> str:
    """Returns the `sweep` that was installed with this package, since a kernel's PATH often lacks it."""
    site_packages = Path(__file__).parents[2]
    candidates = [Path(str(file.locate())) for distribution in importlib.metadata.distributions(
        name="cleansweep-hpo", path=[str(site_packages)]) for file in distribution.files or [] if file.name == "sweep"]
    candidates.append(site_packages / "bin/sweep")  # after `pip install --target`
    found = next((os.path.normpath(path) for path in candidates if path.is_file()), None) or shutil.which("sweep")
    if found is None:
        raise SweepError("cannot find the program `sweep`; install cleansweep's wheel, or put `sweep` on PATH")
    return found


def database_path(db: PathLike | None) -> Path:
    """Returns the file that `sweep --db` would use."""
    return Path(db or os.environ.get("SWEEP_DB") or "sweeps.db").expanduser().resolve()


def in_python_terms(message: str) -> str:
    """Rewrites the engine's advice for a caller who passed keywords, and wrote no sweep file."""
    message = re.sub(r"^(sweep: |.*/generated\.yaml:\d+:\d+: (error: |warning: )?)", "", message.strip())
    message = re.sub(r"Try `sweep read` on its log, or print after each epoch: .*",
                     "Return it, print it, or call cleansweep.report()", message)
    if message.startswith("The function or its data"):
        message = message.partition(" With 'snapshot: true'")[0]
    for flag, keyword in _KEYWORDS.items():
        message = message.replace(flag, keyword)
    return message


def error_for(status: int, message: str) -> SweepError:
    kind = WrongCall if status == USAGE_ERROR else SweepError
    return kind(in_python_terms(message) or f"`sweep` ended with status {status}")


def output_of(*arguments: str, allows_failed_trials: bool = False) -> str:
    """Runs a command that shows no progress. Raises SweepError if it fails."""
    done = subprocess.run([program(), *arguments], stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8",
                          errors="replace")
    if done.returncode != 0 and not (allows_failed_trials and done.returncode == 1):
        raise error_for(done.returncode, done.stderr)
    return done.stdout


def json_of(command: str, *arguments: str) -> Any:
    return json.loads(output_of(command, "--format=json", *arguments))


def sql_text(text: str) -> str:
    """Returns an SQL literal."""
    return "'" + text.replace("'", "''") + "'"
