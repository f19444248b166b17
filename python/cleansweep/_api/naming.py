"""Chooses the sweep that a function's trials belong to, so that the results of two versions are never mixed."""

from __future__ import annotations

import glob
import re
from pathlib import Path
from typing import Any, NamedTuple

from .._sending.outside_inputs import input_warnings
from .._sending.saving import read_digests
from . import engine

FUNCTION_FOLDER = "function"


class Choice(NamedTuple):
    name: str
    notice: str = ""
    has_changed: bool = False  # the sweep's stored trials are from another version, but have no results
    config: str = ""  # its stored sweep file, if it is of this version


def sweep_folder(database: Path, name: str) -> Path:
    """Returns the folder of the sweep's files, as the engine names it. It adds a hash to an awkward name."""
    if "/" not in name and name.strip("."):
        return Path(f"{database}.d", name)
    return next(Path(f"{database}.d").glob(glob.escape(name.replace("/", "_")) + "-" + "[0-9a-f]" * 8), Path())


def check_name(name: str) -> None:
    """Raises ValueError unless the name can be that of a folder."""
    if not isinstance(name, str) or not re.fullmatch(r"[^/\0-\x1f]{1,190}", name) or not name.strip("."):
        raise ValueError(f"{name!r} cannot name a sweep; use up to 190 characters, with no slash")


def _fingerprint_in(text: str) -> str | None:
    """Returns the version of the function that a sweep file or a command runs, if it runs one."""
    match = re.search(rf"/{FUNCTION_FOLDER}/([0-9a-f]+)/call\.py", text)
    return match[1] if match else None


def _stored_versions(database: Path, name: str) -> list[dict[str, Any]]:
    """Returns the sweeps NAME, NAME-2 and so on, the one that ran last first."""
    if not database.exists() or not engine.json_of("list", f"--db={database}"):
        return []
    rows = engine.json_of("query", f"--db={database}", f"""
        SELECT sweep, config, EXISTS (SELECT 1 FROM trials AS t WHERE t.sweep = s.sweep
                                      AND (epochs > 0 OR state IN ('completed', 'pruned'))) AS has_results
        FROM sweeps AS s WHERE instr(sweep, {engine.sql_text(name)}) = 1 ORDER BY last_run DESC""")
    for row in rows:
        row["fingerprint"] = _fingerprint_in(row["config"])
    return [row for row in rows if re.fullmatch(r"(-\d+)?", row["sweep"][len(name):])]


def _changed_names(database: Path, stored: dict[str, Any], digests: dict[str, str]) -> list[str]:
    before = read_digests(sweep_folder(database, stored["sweep"]) / FUNCTION_FOLDER / str(stored["fingerprint"]))
    return [name for name in digests if before.get(name, digests[name]) != digests[name]]


def _what_changed(database: Path, stored: dict[str, Any], digests: dict[str, str]) -> str:
    names = [f"`{name}`" for name in _changed_names(database, stored, digests)] or ["The code"]
    listed = ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")
    return f"{listed} {'has' if len(names) == 1 else 'have'} changed since the sweep {stored['sweep']!r} ran"


def choose_sweep(database: Path, name: str, fingerprint: str, digests: dict[str, str], *, is_name_fixed: bool,
                 accept_changes: bool) -> Choice:
    """Goes on with the sweep of this version if there is one. Raises ValueError if a fixed name has another's."""
    stored = [row for row in _stored_versions(database, name) if not is_name_fixed or row["sweep"] == name]
    same = next((row for row in stored if row["fingerprint"] == fingerprint
                 and not _changed_names(database, row, digests)), None)
    if same:
        return Choice(same["sweep"], config=same["config"])
    if not stored:
        return Choice(name)
    latest = stored[0]
    if latest["fingerprint"] and not latest["has_results"]:  # as after fixing a typing mistake
        return Choice(latest["sweep"], has_changed=True)
    change = _what_changed(database, latest, digests)
    if accept_changes:
        return Choice(latest["sweep"], f"{change}. It goes on, as you asked, and its finished trials do not run again.")
    if is_name_fixed:
        raise ValueError(f"{change}, so new results could not be compared with its own. Pass another name= to keep "
                         "both, or accept_changes=True to go on with it anyway")
    taken = {row["sweep"] for row in stored}
    new = next(each for number in range(2, len(taken) + 3) if (each := f"{name}-{number}") not in taken)
    return Choice(new, f"{change}, so this is a new sweep, {new!r}. The old results are kept. To go on with them "
                       f"instead, pass name={latest['sweep']!r}, accept_changes=True.")


def version_warnings(database: Path, name: str) -> list[str]:
    """The engine compares trials only with each other, and so says nothing if all ran an earlier function."""
    def value_of(sql: str) -> Any:
        return engine.json_of("query", f"--db={database}", f"--sweep={name}", "--", sql)[0]["value"]

    fingerprint = _fingerprint_in(value_of(f"SELECT config AS value FROM sweeps WHERE sweep = {engine.sql_text(name)}"))
    if fingerprint is None:
        return []
    earlier = value_of(f"""
        SELECT count(*) AS value FROM attempts AS a JOIN trials AS t USING (sweep, trial)
        WHERE sweep = {engine.sql_text(name)} AND t.current AND t.state IN ('completed', 'pruned')
          AND a.attempt = t.attempts AND instr(a.command, '{fingerprint}') = 0""")
    warnings = [f"{earlier} of these results came from an earlier version of the function or its data. For fresh "
                "results, pass another name=."] if earlier else []
    return warnings + input_warnings(sweep_folder(database, name) / FUNCTION_FOLDER / fingerprint)
