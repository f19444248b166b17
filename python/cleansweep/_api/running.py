"""`cleansweep.run`."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any, Callable, Literal, Mapping, Sequence, Union

from .._sending.errors import CannotSend
from .._sending.saving import Work, write_whole_file
from .._trial.returned import UNNAMED_METRIC
from . import engine
from .displays import Display, choose_display
from .function_sweep import FunctionSweep, work_for_function
from .naming import check_name, sweep_folder, version_warnings
from .process import run_engine
from .result import Result
from .settings import Parameters, check_keys, plain, to_yaml

_SWEEP_FILE_ENDINGS = (".yaml", ".yml", ".json")
Metric = Union[str, Mapping[str, Any]]
Goal = Literal["minimize", "maximize"]


def run(target: Callable[..., Any] | engine.PathLike, parameters: Mapping[str, Any] | None = None, *,
        metric: Metric | Sequence[Metric] | None = None, goal: Goal | Sequence[Goal] | None = None,
        name: str | None = None, jobs: int | None = None, db: engine.PathLike | None = None,
        retry_failed: bool = False, retry_pruned: bool = False, accept_changes: bool = False, take_over: bool = False,
        **settings: Any) -> Result:
    """Runs a sweep, with a fresh process for each trial, and returns its results. Calling it again continues.

    >>> import cleansweep
    >>> def train(units, dropout):
    ...     return {"val_accuracy": units / 100 - dropout}
    >>> result = cleansweep.run(train, {"units": [32, 64], "dropout": [0.1, 0.2]},
    ...                         metric="val_accuracy", goal="maximize", jobs=2)
    >>> result.best.params
    {'units': 64, 'dropout': 0.1}

    Args:
        target: A function, or the path of a script, a notebook or a sweep file. A function gets the parameters as
            keywords. It returns a number, a dict of metrics or a Keras History, or calls `cleansweep.report`.
        parameters: For each name, a list of values, a constant, or a dict as in a sweep file.
        metric: What to rank the trials by: a name, or a dict as in a sweep file. A list gives several objectives.
        goal: Whether the lowest or the highest value of the metric is best. For several, a list.
        name: The sweep's name in the database. It defaults to the function's or the file's.
        jobs: How many trials run at once.
        db: The database. It defaults to $SWEEP_DB, or else sweeps.db.
        retry_failed, retry_pruned, accept_changes, take_over: As the flags of `sweep run`.
        **settings: Any other key of a sweep file, such as `method="bayes", run_cap=50`.

    Raises:
        TypeError, ValueError: The call is wrong, or the function uses something that cannot be sent. Nothing ran.
        SweepError: The disk, a lock, the database or the cluster stopped the sweep. A failed trial raises nothing.
        KeyboardInterrupt: After the trials have stopped. `cleansweep.open()` gives the results so far.
    """
    try:
        _refuse_within_trial()
        if callable(target) and metric is None and (goal or settings.get("method") in ("bayes", "tpe")):
            metric = UNNAMED_METRIC
        settings.update({key: value for key, value in (("name", name), ("jobs", jobs)) if value is not None})
        check_keys(settings)
        objective = _objective(metric, goal)
        switches = {"--retry-failed": retry_failed, "--retry-pruned": retry_pruned, "--accept-changes": accept_changes,
                    "--take-over": take_over}
        call = _Call(engine.database_path(db), [flag for flag, is_on in switches.items() if is_on], choose_display())
        return call.run(target, Parameters({} if parameters is None else parameters),
                        {key: plain(value, key) for key, value in settings.items()}, objective)
    except (KeyboardInterrupt, engine.SweepError, CannotSend) as error:
        raise error.with_traceback(None)  # the message says it all, and our own frames would bury it


def _refuse_within_trial() -> None:
    if "SWEEP_TRIAL" not in os.environ:
        return
    is_notebook = os.environ.get("SWEEP_INJECTED_SCRIPT", "").endswith(".ipynb")
    remedy = ("Tag that cell skip-execution" if is_notebook else
              'In a file that trials run or import, put the call under `if __name__ == "__main__":`')
    raise engine.SweepError(f"cleansweep.run was called inside a trial, which would start sweeps without end. {remedy}")


def _objective(metric: Any, goal: Any) -> dict[str, Any] | list[dict[str, Any]]:
    """Returns the sweep file's `metric`."""
    if not isinstance(metric, (list, tuple)):
        return {**_metric_keys(metric), **({"goal": goal} if goal else {})}
    goals = [None] * len(metric) if goal is None else goal
    if isinstance(goals, str) or len(goals) != len(metric):
        raise TypeError("with several metrics, `goal` is a list with one for each, as in ['maximize', 'minimize']")
    return [{**_metric_keys(each), **({"goal": own} if own else {})} for each, own in zip(metric, goals)]


def _metric_keys(metric: Metric | None) -> dict[str, Any]:
    if metric is None or isinstance(metric, Mapping):
        return dict(plain(metric or {}, "metric"))
    if not isinstance(metric, str):
        raise TypeError(f"`metric` is a name such as 'val_loss', not a {type(metric).__name__}")
    return {"name": metric}


def _workdir(settings: Mapping[str, Any]) -> Path:
    return Path(settings.get("workdir") or ".").expanduser().resolve()


class _Call:
    """One call of `run`."""

    def __init__(self, database: Path, flags: list[str], display: Display) -> None:
        self._database = database
        self._flags = flags
        self._display = display
        self._originals: dict[str, Any] = {}

    def run(self, target: Any, space: Parameters, settings: dict[str, Any], objective: Any) -> Result:
        for name in space.pairs if settings.get("method", "grid") != "grid" else []:
            self._display.warn(f"`{name}` takes only those two values. For a range, write {{'min': ..., 'max': ...}}.")
        is_path = isinstance(target, (str, os.PathLike))
        if is_path and os.fspath(target).endswith(_SWEEP_FILE_ENDINGS):
            return self._run_sweep_file(Path(target), space, settings, objective)
        if not space.definitions:
            raise TypeError("run() needs `parameters`, such as {'units': [32, 64]}")
        settings = {**settings, "parameters": space.definitions, "metric": objective or None}
        if is_path:
            return self._run_program(os.fspath(target), settings)
        if not callable(target) and not isinstance(target, Work):
            raise TypeError(f"run() takes a function or a path, not a {type(target).__name__}; pass the function "
                            "itself, as in run(train, ...), without calling it")
        work = target if isinstance(target, Work) else work_for_function(target, list(space.definitions))
        return self._run_function(work, space, settings)

    def _run(self, file: Path, *arguments: str, display: Display | None = None) -> Result:
        is_default = self._database == engine.database_path(None)  # so that the engine's advice is short
        options = [*dict.fromkeys(self._flags), *arguments, *([] if is_default else [f"--db={self._database}"])]
        name = run_engine([*options, "--", str(file)], display or self._display)
        return Result(self._database, name, self._originals)

    def _write_sweep_file(self, settings: dict[str, Any]) -> Path:
        check_name(settings["name"])
        folder = sweep_folder(self._database, settings["name"])
        folder.mkdir(parents=True, exist_ok=True)
        workdir = _workdir(settings)
        stored = os.path.relpath(workdir, folder) if workdir in folder.parents else str(workdir)
        keys = {key: value for key, value in {**settings, "workdir": stored}.items() if value is not None}
        write_whole_file(folder / "generated.yaml", [to_yaml(keys, indent=2).encode(), b"\n"])
        return folder / "generated.yaml"

    def _run_sweep_file(self, file: Path, space: Parameters, settings: dict[str, Any], objective: Any) -> Result:
        metric = {"metric": objective} if isinstance(objective, list) else {
            f"metric.{key}": value for key, value in objective.items()}
        overrides = {**settings, **metric,
                     **{f"parameters.{key}": value for key, value in space.definitions.items()}}
        if overrides.get("workdir"):
            overrides["workdir"] = str(_workdir(overrides))
        return self._run(file.expanduser(), *(f"--set={key}={to_yaml(value)}" for key, value in overrides.items()))

    def _run_program(self, path: str, settings: dict[str, Any]) -> Result:
        settings = {"name": Path(path).stem, "program": os.path.expanduser(path), **settings}
        return self._run(self._write_sweep_file(settings))

    def _run_function(self, work: Work, space: Parameters, settings: dict[str, Any]) -> Result:
        sweep = FunctionSweep(work, space, settings, self._database, _workdir(settings),
                              "--accept-changes" in self._flags)
        for notice in sweep.notices:
            self._display.warn(notice)
        if sweep.choice.has_changed:
            self._flags += ["--accept-changes", "--retry-failed"]
        elif sweep.only_ranking_changes():
            self._flags.append("--accept-changes")
        self._originals = space.originals
        try:
            result = self._run_saved_function(sweep.settings)
        finally:
            warnings = sweep.inputs.after_run()
        for warning in warnings + version_warnings(self._database, result.name):
            self._display.warn(warning)
        return result

    def _run_saved_function(self, settings: dict[str, Any]) -> Result:
        """With no metric named, a function that returns a number is ranked by it. Only its trials show that."""
        lowest_first = {"name": UNNAMED_METRIC, "goal": "minimize"}
        if settings["metric"] is None and self._stored_metric(settings["name"]) == UNNAMED_METRIC:
            settings = {**settings, "metric": lowest_first}
        result = self._run(self._write_sweep_file(settings))
        if result.metric is None and any(UNNAMED_METRIC in trial.metrics for trial in result.trials):
            self._display.warn("The lowest returned value counts as best. If the highest is, pass goal='maximize'.")
            return self._run(self._write_sweep_file({**settings, "metric": lowest_first}), display=Display())
        return result

    def _stored_metric(self, name: str) -> str | None:
        sweeps = engine.json_of("list", f"--db={self._database}") if self._database.exists() else []
        return next((sweep["metric"] for sweep in sweeps if sweep["name"] == name), None)
