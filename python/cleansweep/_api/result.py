"""The results of a stored sweep. The engine ranks and diagnoses them, so they agree with the commands."""

from __future__ import annotations

import dataclasses
import json
from pathlib import Path
from typing import Any, Literal

from .._trial.function import original_values
from . import engine
from .formatting import escape, html_notice, html_table, text_table
from .naming import sweep_folder, version_warnings
from .outputs import Diagnosis, Plot, Rows

_ROWS_SHOWN = 10
PlotKind = Literal["curves", "heatmap", "history", "importance", "overview", "parameters", "pareto", "times"]


@dataclasses.dataclass(frozen=True)
class Trial:
    """One trial. `objective` is None unless it completed, and `error` is None unless it failed."""

    trial: int
    state: str
    params: dict[str, Any]
    objective: float | None
    metrics: dict[str, float]  # the last value of each, if that is finite
    error: str | None  # how it ended and what its error was, then the end of its standard error
    epochs: int
    seconds: float | None
    folder: Path  # its `trial_dir()`, which also holds its logs
    feasible: bool | None = None  # whether it meets the constraints; None unless it has a final result
    objectives: dict[str, float] = dataclasses.field(default_factory=dict)  # set only in `Result.front`
    error_line: str | None = None  # the one line that names its error
    note: str | None = None  # from `sweep note`


def _trial_from(row: dict[str, Any], folder: Path, originals: dict[str, Any]) -> Trial:
    metrics = {name[len("metrics."):]: float(value) for name, value in row.items()
               if name.startswith("metrics.") and value is not None}
    return Trial(row["trial"], row["state"], original_values(json.loads(row["params"]), originals),
                 None if row["objective"] is None else float(row["objective"]), metrics,
                 row["full error"].strip() if row["state"] == "failed" else None, row["epochs"], row["seconds"],
                 folder / str(row["trial"]), None if row["is feasible"] is None else bool(row["is feasible"]),
                 error_line=row["error line"], note=row["own note"])


class Result:
    """A sweep as it was when `run` or `open` returned. Its methods read the database again.

    Attributes:
        name, db: Where it is stored.
        metric, goal: What ranks the trials, or None.
        state: "finished", "stopped" or "running".
        trials: Those of the present space that have started, in order.
        best: The leader, or None. Under `repeats`, its figures are the means over its point's trials.
        front: With several objectives, the points that no other beats on all of them, best first by the first.
        advice: What to widen, if the best points lie against the edge of a range.
        warnings: Why the ranking may mislead.
    """

    def __init__(self, db: Path, sweep: str | None, originals: dict[str, Any] | None = None) -> None:
        status = engine.json_of("status", f"--db={db}", *([] if sweep is None else [f"--sweep={sweep}"]))
        self.db = db
        self.name: str = status["name"]
        self.metric: str | None = status["metric"]
        self.goal: str | None = status["goal"]
        self.state: str = status["state"]
        self.warnings: list[str] = status["warnings"]
        self.advice: list[str] = [text.replace("run the file again", "run it again") for text in status["advice"]]
        self._objectives: list[dict[str, str]] = status["objectives"]
        self._infeasible: int = status["infeasible"]
        self._counts: dict[str, int] = status["counts"]
        self._address = [f"--db={db}", f"--sweep={self.name}"]
        # The leaders first, so that each is among the trials even while the sweep runs.
        has_front = len(self._objectives) > 1
        count = [] if has_front else [f"-n{_ROWS_SHOWN}"]
        self._leaders = engine.json_of("top", *count, *self._address) if self.metric else []
        rows = self._rows()
        folder = sweep_folder(db, self.name)
        self.trials: list[Trial] = [_trial_from(row, folder, originals or {}) for row in rows]
        self._stored_params = [json.loads(row["params"]) for row in rows]
        self.warnings += version_warnings(db, self.name)
        by_number = {trial.trial: trial for trial in self.trials}
        leaders = [dataclasses.replace(by_number[row["trial"]], objective=float(row["objective"]),
                                       metrics=row["metrics"], objectives=row["figures"] if has_front else {})
                   for row in self._leaders]
        self.best: Trial | None = leaders[0] if leaders else None
        self.front: list[Trial] = leaders if has_front else []

    def _rows(self) -> Rows:
        return self.query(f"""
            SELECT r.*, t.params, t.feasible AS "is feasible", t.error AS "error line", t.note AS "own note", coalesce((
                SELECT coalesce(a.detail, '') || coalesce(': ' || nullif(a.error, a.detail), '') || char(10)
                       || coalesce(a.error_tail, '') FROM attempts AS a
                WHERE r.state = 'failed' AND a.sweep = t.sweep AND a.trial = t.trial
                ORDER BY attempt DESC), '') AS "full error"
            FROM results AS r CROSS JOIN trials AS t ON t.sweep = {engine.sql_text(self.name)} AND t.trial = r.trial
            WHERE r.current ORDER BY r.trial""")

    def query(self, sql: str) -> Rows:
        """Runs one read-only statement, as `sweep query` does, and returns a dict for each row.

        >>> result.query("SELECT units, max(objective) AS best FROM results GROUP BY units")[1]
        {'units': 64, 'best': 0.54}
        """
        return Rows(engine.json_of("query", *self._address, "--", sql))

    def dataframe(self) -> Any:
        """Returns a pandas DataFrame with a row for each trial, and columns such as "params.units" and "metrics.loss".

        >>> list(result.dataframe()["params.units"])
        [32, 32, 64, 64]
        """
        try:
            import pandas
        except ImportError:
            raise ImportError("dataframe() needs pandas; without it, use `trials` or query()") from None
        rows = self._rows()
        for row in rows:
            # SQL has no booleans or lists, so take the values as they were given.
            given = {f"params.{name}": value for name, value in json.loads(row.pop("params")).items()}
            row.update({name: value for name, value in given.items() if name in row})
            row.update(error=row.pop("full error").strip() or None, error_line=row.pop("error line"))
            del row["current"], row["is feasible"], row["own note"]
        return pandas.DataFrame(list(rows))

    def plot(self, kind: PlotKind = "overview", *, by: str | None = None, where: str | None = None,
             goal: str | None = None, axes: tuple[str, str] | None = None, log: bool = False,
             size: tuple[float, float] | None = None) -> Plot:
        """Draws the results, as `sweep plot` does. A notebook displays the picture. `size` is in inches.

        >>> result.plot("parameters", where="dropout < 0.3").save("parameters.svg")
        """
        given = {"by": by, "where": where, "goal": goal, "axes": axes and ",".join(axes),
                 "size": size and f"{size[0]}x{size[1]}"}
        options = [f"--{name}={value}" for name, value in given.items() if value is not None] + ["--log"] * log

        def draw_into(path: engine.PathLike) -> str:
            return engine.output_of("plot", f"--output={path}", *self._address, *options, "--", kind)

        return Plot(draw_into("-"), draw_into)

    def doctor(self) -> Diagnosis:
        """Returns what slowed down and why, as the JSON of `sweep doctor`. It displays as that command's text.

        >>> result.doctor()["findings"]
        []
        """
        return Diagnosis(engine.json_of("doctor", *self._address), lambda: engine.output_of("doctor", *self._address))

    def replicate(self, n: int = 3, seeds: int = 5) -> dict[str, Any]:
        """Runs the `n` leaders on new seeds, as `sweep replicate` does, and returns that command's JSON.

        >>> [row["runs"] for row in result.replicate(n=2, seeds=2)["rows"]]
        [2, 2]
        """
        arguments = ["replicate", "--format=json", f"-n{n}", f"--seeds={seeds}", *self._address]
        return dict(json.loads(engine.output_of(*arguments, allows_failed_trials=True)))

    def _headline(self) -> str:
        counts = ", ".join(f"{count:,} {state}" for state, count in self._counts.items() if count)
        order = f" {'Highest' if self.goal == 'maximize' else 'Lowest'} {self.metric} first." if self._leaders else ""
        if self.front:
            goals = (f"{'highest' if each['goal'] == 'maximize' else 'lowest'} {each['name']}"
                     for each in self._objectives)
            order = f" The Pareto front, for the {' against '.join(goals)}."
        infeasible = f" ({self._infeasible:,} infeasible)" if self._infeasible else ""
        return f"{counts or 'no trials'}{infeasible}.{order}"

    def _table(self) -> tuple[list[str], list[list[Any]]]:
        """The leaders; or, with nothing to rank, the first trials."""
        rows = self._leaders or [{**vars(trial), "params": params}
                                 for trial, params in zip(self.trials[:_ROWS_SHOWN], self._stored_params)]
        names = list(dict.fromkeys(name for params in self._stored_params for name in params))
        varying = [name for name in names if len({repr(params.get(name)) for params in self._stored_params}) > 1]
        columns: list[tuple[str, list[Any]]] = [("trial", [row["trial"] for row in rows])]
        if self._leaders:
            columns.append((str(self.metric), [row["objective"] for row in rows]))
            columns += [(each["name"], [row["figures"][each["name"]] for row in rows]) for each in self._objectives[1:]]
        if any(row.get("repeats", 1) > 1 for row in rows):
            columns += [(name, [row[name] for row in rows]) for name in ("spread", "repeats")]
        if any(row["state"] != "completed" for row in rows):
            columns.append(("state", [row["state"] for row in rows]))
        columns += [(name, [str(row["params"][name]) if row["params"].get(name, "") is None else row["params"].get(name)
                            for row in rows]) for name in varying or names]
        if not self._leaders:
            metrics = list(dict.fromkeys(name for row in rows for name in row["metrics"]))[:_ROWS_SHOWN]
            columns += [(name, [row["metrics"].get(name) for row in rows]) for name in metrics]
        columns.append(("epochs", [row["epochs"] for row in rows]))
        columns.append(("seconds", [row["seconds"] and round(row["seconds"], 3) for row in rows]))
        return [name for name, _ in columns], [list(row) for row in zip(*(cells for _, cells in columns))]

    def __repr__(self) -> str:
        table = [text_table(*self._table())] if self.trials else []
        notes = [*self.advice, *(f"warning: {text}" for text in self.warnings)]
        return "\n".join([f"{self.name}: {self._headline()}", *table, *notes])

    def _repr_html_(self) -> str:
        table = html_table(*self._table()) if self.trials else ""
        return (f"<div><b>{escape(self.name)}</b>: {escape(self._headline())}</div>{table}"
                + "".join(map(html_notice, self.advice + self.warnings)))


def open(db: engine.PathLike | None = None, sweep: str | None = None) -> Result:
    """Returns the results of any stored sweep, even one that is running.

    >>> import cleansweep
    >>> cleansweep.open("sweeps.db", sweep="train").best.trial
    2

    `db` defaults to $SWEEP_DB, or else sweeps.db. `sweep` defaults to the one that ran last.
    Raises FileNotFoundError if there is no such database, and LookupError if it has no such sweep.
    """
    path = engine.database_path(db).resolve(strict=True)
    names = [each["name"] for each in engine.json_of("list", f"--db={path}")]
    if not names or (sweep is not None and sweep not in names):
        raise LookupError(f"{path} has no sweep {sweep!r}; it has {names}")
    return Result(path, sweep)
