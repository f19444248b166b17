"""Chooses the sweep that a function's trials belong to, so that the results of two versions are never mixed."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from .._sending.saving import DIGESTS_FILE
from . import engine

FUNCTION_FOLDER = "function"


class Choice(NamedTuple):
    name: str
    notice: str = ""
    has_changed: bool = False  # the sweep's stored trials are from another version


def sweep_folder(database: Path, name: str) -> Path:
    """Returns the folder of the sweep's files, as the engine names it."""
    if not isinstance(name, str) or not re.fullmatch(r"[^/\0-\x1f]{1,190}", name) or not name.strip("."):
        raise ValueError(f"{name!r} cannot name a sweep; use up to 190 characters, with no slash")
    return Path(f"{database}.d", name)


def _stored_versions(database: Path, name: str) -> list[dict[str, Any]]:
    """Returns the sweeps NAME, NAME-2 and so on, the one that ran last first."""
    if not database.exists() or not engine.json_of("list", f"--db={database}"):
        return []
    rows = engine.json_of("query", f"--db={database}", f"""
        SELECT sweep, config, EXISTS (SELECT 1 FROM trials AS t WHERE t.sweep = s.sweep
                                      AND (epochs > 0 OR state IN ('completed', 'pruned'))) AS has_results
        FROM sweeps AS s WHERE instr(sweep, {engine.sql_text(name)}) = 1 ORDER BY last_run DESC""")
    for row in rows:
        match = re.search(rf"/{FUNCTION_FOLDER}/([0-9a-f]+)/call\.py", row["config"])
        row["fingerprint"] = match[1] if match else None
    return [row for row in rows if re.fullmatch(r"(-\d+)?", row["sweep"][len(name):])]


def _what_changed(database: Path, stored: dict[str, Any], digests: dict[str, str]) -> str:
    try:
        folder = sweep_folder(database, stored["sweep"]) / FUNCTION_FOLDER / str(stored["fingerprint"])
        before = json.loads((folder / DIGESTS_FILE).read_bytes())
    except (OSError, ValueError):
        before = {}
    names = [f"`{name}`" for name in digests if before.get(name, digests[name]) != digests[name]] or ["The code"]
    listed = ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")
    return f"{listed} {'has' if len(names) == 1 else 'have'} changed since the sweep {stored['sweep']!r} ran"


def choose_sweep(database: Path, name: str, fingerprint: str, digests: dict[str, str], *, is_name_fixed: bool,
                 accept_changes: bool) -> Choice:
    """Goes on with the sweep of this version if there is one. Raises ValueError if a fixed name has another's."""
    stored = [row for row in _stored_versions(database, name) if not is_name_fixed or row["sweep"] == name]
    same = next((row for row in stored if row["fingerprint"] == fingerprint), None)
    if same or not stored:
        return Choice(same["sweep"] if same else name)
    latest = stored[0]
    if latest["fingerprint"] and not latest["has_results"]:  # as after fixing a typing mistake
        return Choice(latest["sweep"], has_changed=True)
    change = _what_changed(database, latest, digests)
    if accept_changes:
        return Choice(latest["sweep"], f"{change}. Its results are now mixed with the new ones, as you asked.")
    if is_name_fixed:
        raise ValueError(f"{change}, so new results could not be compared with its own. Pass another name= to keep "
                         "both, or accept_changes=True to go on with it anyway")
    taken = {row["sweep"] for row in stored}
    new = next(each for number in range(2, len(taken) + 3) if (each := f"{name}-{number}") not in taken)
    return Choice(new, f"{change}, so this is a new sweep, {new!r}. The old results are kept. To go on with them "
                       f"instead, pass name={latest['sweep']!r}, accept_changes=True.")
