"""Optional helpers for scripts that run under cleansweep. Outside a sweep, a script that uses them still runs."""

from __future__ import annotations

import contextlib
import importlib
import json
import os
import sqlite3
import sys
import time
from pathlib import Path
from typing import Any, Mapping

__all__ = ["params", "seed", "trial_dir", "report", "keras_callback", "lightning_callback", "results", "epochs"]


def params(**defaults: Any) -> dict[str, Any]:
    """The trial's parameters, on top of the defaults given here."""
    return {**defaults, **json.loads(os.environ.get("SWEEP_PARAMS", "{}"))}


def seed(default: int = 0) -> int:
    """The trial's seed."""
    return int(os.environ.get("SWEEP_SEED", default))


def trial_dir() -> Path:
    """The trial's own folder, which lasts between attempts. Outside a sweep, the current one."""
    return Path(os.environ.get("SWEEP_TRIAL_DIR", "."))


def _number(value: Any) -> Any:
    """For json: a NumPy or framework scalar. Anything else is not a metric."""
    try:
        return float(value.item() if hasattr(value, "item") else value)
    except (TypeError, ValueError, RuntimeError):
        return None


def report(values: Mapping[str, Any] | None = None, /, **metrics: Any) -> None:
    """Reports an epoch: `report(epoch=3, loss=0.41)`, or `report({"val/acc": 0.87})`."""
    # One write, so that lines from several processes do not mix.
    sys.stdout.write("@sweep " + json.dumps({**(values or {}), **metrics}, default=_number) + "\n")
    sys.stdout.flush()


class _EpochTimer:
    """Splits an epoch's time into training, validation and the rest."""

    last_epoch = 0  # of the whole process, so that a second fit counts on

    def __init__(self) -> None:
        self.epoch = 0
        self.seconds: dict[str, float] = {}
        self.phase = "other"
        self.since = 0.0

    def begin(self, epoch_from_zero: int) -> None:
        self.epoch = max(epoch_from_zero + 1, _EpochTimer.last_epoch + 1)
        self.seconds = {"train": 0.0, "val": 0.0, "other": 0.0}
        self.phase, self.since = "other", time.perf_counter()

    def enter(self, phase: str) -> None:
        now = time.perf_counter()
        if self.seconds:
            self.seconds[self.phase] += now - self.since
        self.phase, self.since = phase, now

    def end(self, metrics: Mapping[str, Any]) -> None:
        self.enter("other")
        if self.seconds:
            phases = {f"{phase}_seconds": seconds for phase, seconds in self.seconds.items()}
            report({**metrics, **phases, "epoch": self.epoch, "seconds": sum(self.seconds.values())})
            _EpochTimer.last_epoch = self.epoch
        self.seconds = {}


def keras_callback() -> Any:
    """A callback for `model.fit`, with exact figures and times. Put it last, so that it sees the others' work."""
    module = next((name for name in ("tf_keras", "keras") if name in sys.modules), "keras")
    timer = _EpochTimer()
    base: Any = importlib.import_module(module).callbacks.Callback

    class Reporter(base):  # type: ignore[misc]
        def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
            timer.begin(epoch)
            timer.enter("train")

        def on_test_begin(self, logs: Any = None) -> None:
            timer.enter("val")

        def on_test_end(self, logs: Any = None) -> None:
            timer.enter("other")

        def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
            timer.end(logs or {})

    return Reporter()


def lightning_callback() -> Any:
    """A callback for Lightning's Trainer. It reports all that the module logs."""
    uses_old_name = "pytorch_lightning" in sys.modules and "lightning" not in sys.modules
    module = "pytorch_lightning" if uses_old_name else "lightning.pytorch"
    timer = _EpochTimer()
    base: Any = importlib.import_module(module).Callback

    class Reporter(base):  # type: ignore[misc]
        def on_train_epoch_start(self, trainer: Any, model: Any) -> None:
            self.send(trainer)
            timer.begin(trainer.current_epoch)
            timer.enter("train")

        def on_validation_start(self, trainer: Any, model: Any) -> None:
            timer.enter("val")

        def on_validation_end(self, trainer: Any, model: Any) -> None:
            timer.enter("other" if trainer.is_last_batch else "train")

        def on_train_epoch_end(self, trainer: Any, model: Any) -> None:
            timer.enter("other")

        def on_train_end(self, trainer: Any, model: Any) -> None:
            self.send(trainer)

        def on_save_checkpoint(self, trainer: Any, model: Any, checkpoint: Any) -> None:
            if timer.phase == "other" and trainer.is_global_zero and timer.seconds:
                report({**trainer.callback_metrics, "epoch": timer.epoch})  # or a kill would leave a gap

        # Not at on_train_epoch_end: the module's own hook, which often logs, runs after it.
        def send(self, trainer: Any) -> None:
            if trainer.is_global_zero:
                timer.end(trainer.callback_metrics)

    return Reporter()


def _query(db: str | os.PathLike[str] | None, sweep: str | None, *statements: str) -> list[list[dict[str, Any]]]:
    path = Path(db or os.environ.get("SWEEP_DB") or "sweeps.db").resolve(strict=True)
    with contextlib.closing(sqlite3.connect(path, timeout=60)) as connection:
        connection.row_factory = sqlite3.Row
        connection.execute("BEGIN")  # one moment's data, even while the sweep runs
        names = [row[0] for row in connection.execute("SELECT sweep FROM sweeps ORDER BY last_run")]
        if not names or (sweep is not None and sweep not in names):
            raise LookupError(f"{path} has no sweep {sweep!r}; it has {names}")
        return [[dict(row) for row in connection.execute(each, (sweep or names[-1],))] for each in statements]


def _value(metric: dict[str, Any]) -> float:
    return float("nan") if metric["value"] is None else float(metric["value"])


def results(db: str | os.PathLike[str] | None = None, sweep: str | None = None) -> list[dict[str, Any]]:
    """A row for each trial, with "params.X" and the last "metrics.X": `pandas.DataFrame(results())`."""
    trials, metrics = _query(db, sweep, "SELECT * FROM trials WHERE sweep = ? ORDER BY trial",
                             "SELECT trial, name, value, max(epoch) FROM metrics WHERE sweep = ? GROUP BY trial, name")
    rows = {trial["trial"]: trial for trial in trials}
    for row in trials:
        row["current"] = bool(row["current"])
        row.update({f"params.{name}": value for name, value in json.loads(row.pop("params")).items()})
    for metric in metrics:
        rows[metric["trial"]][f"metrics.{metric['name']}"] = _value(metric)
    return trials


def epochs(db: str | os.PathLike[str] | None = None, sweep: str | None = None) -> list[dict[str, Any]]:
    """A row for each epoch of each trial, with "metrics.X"."""
    found, metrics = _query(db, sweep, "SELECT * FROM epochs WHERE sweep = ? ORDER BY trial, epoch",
                            "SELECT trial, epoch, name, value FROM metrics WHERE sweep = ?")
    rows = {(row["trial"], row["epoch"]): row for row in found}
    for metric in metrics:
        rows[metric["trial"], metric["epoch"]][f"metrics.{metric['name']}"] = _value(metric)
    return found
