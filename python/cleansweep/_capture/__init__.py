"""Hooks that pass on what a script logs to its libraries. entry/startup/sitecustomize.py calls them.

A hook wraps a function of the real library, which still does all that it did. It never raises into the script.
"""

from __future__ import annotations

from typing import Any

from . import frameworks, records, settings, trackers


def attach(module: Any, library: str, function: str) -> None:
    """Runs the hook of this name on a module that has just been imported. If it fails, it warns."""
    try:
        next(getattr(each, function) for each in (trackers, frameworks, settings) if hasattr(each, function))(module)
    except Exception as error:
        records.warn_of_failure(library, error)
