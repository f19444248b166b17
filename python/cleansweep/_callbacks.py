"""Callbacks that report every epoch of a framework's training loop."""

from __future__ import annotations

import importlib
import sys
import time
from typing import Any, Mapping

from ._reporting import report


class _EpochTimer:
    """Splits an epoch's time into training, validation and the rest, and reports the epoch when it ends."""

    last_epoch = 0  # shared by all timers, so that a second fit continues the count

    def __init__(self) -> None:
        self.epoch = 0
        self.seconds: dict[str, float] = {}
        self.phase = "other"
        self.phase_start = 0.0

    def begin(self, epoch_from_zero: int) -> None:
        self.epoch = max(epoch_from_zero + 1, _EpochTimer.last_epoch + 1)
        self.seconds = {"train": 0.0, "val": 0.0, "other": 0.0}
        self.phase, self.phase_start = "other", time.perf_counter()

    def enter(self, phase: str) -> None:
        now = time.perf_counter()
        if self.seconds:
            self.seconds[self.phase] += now - self.phase_start
        self.phase, self.phase_start = phase, now

    def end(self, metrics: Mapping[str, Any]) -> None:
        self.enter("other")
        if self.seconds:
            phases = {f"{phase}_seconds": seconds for phase, seconds in self.seconds.items()}
            report({**metrics, **phases, "epoch": self.epoch, "seconds": sum(self.seconds.values())})
            _EpochTimer.last_epoch = self.epoch
        self.seconds = {}


def keras_callback() -> Any:
    """Returns a Keras callback that reports each epoch's exact metrics and times.

    Put it last in the list, so that it sees what the other callbacks log and the time that they take:

        model.fit(x, y, epochs=10, callbacks=[checkpoint, cleansweep.keras_callback()])
    """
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
    """Returns a Lightning callback that reports each epoch's times, and all that the module logs, from rank 0.

        trainer = lightning.Trainer(max_epochs=10, callbacks=[cleansweep.lightning_callback()])
    """
    uses_old_name = "pytorch_lightning" in sys.modules and "lightning" not in sys.modules
    module = "pytorch_lightning" if uses_old_name else "lightning.pytorch"
    timer = _EpochTimer()
    base: Any = importlib.import_module(module).Callback

    class Reporter(base):  # type: ignore[misc]
        def on_train_epoch_start(self, trainer: Any, model: Any) -> None:
            self.report_epoch(trainer)
            timer.begin(trainer.current_epoch)
            timer.enter("train")

        def on_validation_start(self, trainer: Any, model: Any) -> None:
            timer.enter("val")

        def on_validation_end(self, trainer: Any, model: Any) -> None:
            timer.enter("other" if trainer.is_last_batch else "train")

        def on_train_epoch_end(self, trainer: Any, model: Any) -> None:
            timer.enter("other")

        def on_train_end(self, trainer: Any, model: Any) -> None:
            self.report_epoch(trainer)

        def on_save_checkpoint(self, trainer: Any, model: Any, checkpoint: Any) -> None:
            if timer.phase == "other" and trainer.is_global_zero and timer.seconds:
                # Report before saving: a trial that is killed and resumes from here would never report this epoch.
                report({**trainer.callback_metrics, "epoch": timer.epoch})

        # Not called from on_train_epoch_end, because the module's own hook runs after ours and often logs.
        def report_epoch(self, trainer: Any) -> None:
            if trainer.is_global_zero:
                timer.end(trainer.callback_metrics)

    return Reporter()
