"""Reads a sweep's results from its database, through the public views."""

from __future__ import annotations

import contextlib
import json
import os
from pathlib import Path
from typing import Any


def _query(db: str | os.PathLike[str] | None, sweep: str | None, *statements: str) -> list[list[dict[str, Any]]]:
    """Returns each statement's rows. A statement takes the sweep's name as its one parameter."""
    import sqlite3  # here, so that trials that only report do not pay for it

    path = Path(db or os.environ.get("SWEEP_DB") or "sweeps.db").resolve(strict=True)
    with contextlib.closing(sqlite3.connect(path, timeout=60)) as connection:
        connection.row_factory = sqlite3.Row
        connection.execute("BEGIN")  # all statements see one snapshot, even while the sweep runs
        names = [row[0] for row in connection.execute("SELECT sweep FROM sweeps ORDER BY last_run")]
        if not names or (sweep is not None and sweep not in names):
            raise LookupError(f"{path} has no sweep {sweep!r}; it has {names}")
        return [[dict(row) for row in connection.execute(each, (sweep or names[-1],))] for each in statements]


def _metric_value(metric: dict[str, Any]) -> float:
    """SQLite stores NaN as NULL."""
    return float("nan") if metric["value"] is None else float(metric["value"])


def results(db: str | os.PathLike[str] | None = None, sweep: str | None = None) -> list[dict[str, Any]]:
    """Returns a dict for each trial, with "params.X" for each parameter and "metrics.X" for each metric's last value.

        table = pandas.DataFrame(cleansweep.results("sweeps.db", sweep="units-dropout"))

    `db` defaults to $SWEEP_DB, or else sweeps.db. `sweep` defaults to the one that ran last.
    Raises FileNotFoundError if there is no such database, and LookupError if it has no such sweep.
    """
    trials, metrics = _query(db, sweep, "SELECT * FROM trials WHERE sweep = ? ORDER BY trial",
                             "SELECT trial, name, value, max(epoch) FROM metrics WHERE sweep = ? GROUP BY trial, name")
    rows = {trial["trial"]: trial for trial in trials}
    for row in trials:
        row["current"] = bool(row["current"])
        row.update({f"params.{name}": value for name, value in json.loads(row.pop("params")).items()})
    for metric in metrics:
        rows[metric["trial"]][f"metrics.{metric['name']}"] = _metric_value(metric)
    return trials


def epochs(db: str | os.PathLike[str] | None = None, sweep: str | None = None) -> list[dict[str, Any]]:
    """Returns a dict for each epoch of each trial, with "metrics.X" for each metric.

        curve = [row["metrics.val_loss"] for row in cleansweep.epochs() if row["trial"] == 3]

    The arguments and errors are those of `results`.
    """
    epoch_rows, metrics = _query(db, sweep, "SELECT * FROM epochs WHERE sweep = ? ORDER BY trial, epoch",
                                 "SELECT trial, epoch, name, value FROM metrics WHERE sweep = ?")
    rows = {(row["trial"], row["epoch"]): row for row in epoch_rows}
    for metric in metrics:
        rows[metric["trial"], metric["epoch"]][f"metrics.{metric['name']}"] = _metric_value(metric)
    return epoch_rows
