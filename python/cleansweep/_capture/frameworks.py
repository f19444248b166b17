"""Hooks for the libraries that run the training loop: Keras, Lightning and Hugging Face's Trainer."""

from __future__ import annotations

import sys
from typing import Any

from . import records
from .wrapping import Arguments, forwarding, wrap


class _Loop:
    """Tells `sweep` of one framework's epochs, which count from 1 here."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.latest_epoch = 0
        self.has_ended = False

    def begin_epoch(self, epoch: int) -> None:
        if self.has_ended and epoch <= self.latest_epoch:
            records.send(self.source, event="start_over")
        self.latest_epoch, self.has_ended = epoch, False
        records.send(self.source, event="epoch")

    def end(self) -> None:
        self.has_ended = True
        records.send(self.source, event="end")

    def log(self, call: str, values: dict[str, float], step: Any, epoch: Any) -> None:
        """Sends the figures, which the framework is about to pass to its loggers. Outside a fit, `epoch` is None."""
        is_test = epoch is None and self.has_ended
        records.send_values(self.source, call, values, step, epoch, "after_training" if is_test else None)
        forwarding.during = "after_training" if is_test else "epoch"


def hook_keras(keras: Any) -> None:
    """Captures what `History` records. Keras adds that callback to every fit, after the user's own."""
    loop = _Loop("keras")
    single_fits = 0

    # A script may call `fit` for one epoch thousands of times, inside epochs of its own. Those fits are steps.
    def is_single(call: Arguments) -> bool:
        return bool(call["self"].params["epochs"] == 1)

    def on_epoch_begin(call: Arguments) -> None:
        if is_single(call):
            return
        if call["epoch"] == single_fits == 1 and loop.latest_epoch == 0:  # `initial_epoch` continues that one fit
            records.send_values("keras", "Keras's History", {}, epoch=1)
        loop.begin_epoch(call["epoch"] + 1)

    def on_epoch_end(call: Arguments) -> None:
        nonlocal single_fits
        single_fits += is_single(call)
        step, epoch = (single_fits, None) if is_single(call) else (None, call["epoch"] + 1)
        records.send_values("keras", "Keras's History", records.numbers_in(call.get("logs") or {}), step, epoch)

    def on_train_end(call: Arguments) -> None:
        if not is_single(call):
            loop.end()

    history = keras.callbacks.History
    wrap("keras", history, "on_epoch_end", after=on_epoch_end)
    wrap("keras", history, "on_epoch_begin", after=on_epoch_begin)
    wrap("keras", history, "on_train_end", after=on_train_end)


def hook_lightning(lightning: Any) -> None:
    """Captures what the trainer passes to its loggers, even if it has none, and what only callbacks get."""
    loop = _Loop("lightning")
    logged_names = {"epoch", "step"}
    unlogged: dict[str, Any] = {}

    def is_captured(trainer: Any) -> bool:
        is_tuning = any(type(logger).__name__ == "DummyLogger" for logger in trainer.loggers)
        return bool(trainer.is_global_zero and not trainer.sanity_checking and not is_tuning)

    def before_log(call: Arguments) -> None:
        trainer = call["self"].trainer
        if not is_captured(trainer):
            return
        values = records.numbers_in(call["metrics"])
        logged_names.update(values)
        values.pop("epoch", None)
        step = values.pop("step", trainer.fit_loop.epoch_loop._batches_that_stepped)
        step = step if call.get("step") is None else call["step"]
        loop.log("Lightning's log", values, step, trainer.current_epoch + 1 if trainer.state.fn == "fit" else None)

    def before_epoch(call: Arguments) -> None:
        if is_captured(call["self"].trainer):
            loop.begin_epoch(call["self"].trainer.current_epoch + 1)

    def after_epoch(call: Arguments) -> None:
        trainer = call["self"].trainer
        if is_captured(trainer):
            # A value stays in `callback_metrics` through the epochs that do not validate.
            new = {name: value for name, value in trainer.callback_metrics.items()
                   if name not in logged_names and unlogged.get(name) is not value}
            unlogged.update(new)
            records.send_values("lightning", "Lightning's log", records.numbers_in(new), epoch=loop.latest_epoch)

    def after_fit(call: Arguments) -> None:
        if is_captured(call["self"].trainer):
            loop.end()

    connectors = sys.modules[lightning.__name__ + ".trainer.connectors.logger_connector.logger_connector"]
    fit_loops = sys.modules[lightning.__name__ + ".loops.fit_loop"]
    # Before version 2, the names had no underscore.
    connector = getattr(connectors, "_LoggerConnector", None) or connectors.LoggerConnector
    fit_loop = getattr(fit_loops, "_FitLoop", None) or fit_loops.FitLoop
    wrap("lightning", connector, "log_metrics", before_log)
    wrap("lightning", fit_loop, "on_run_end", after=after_fit)
    wrap("lightning", fit_loop, "on_advance_end", after=after_epoch)
    wrap("lightning", fit_loop, "on_advance_start", before_epoch)


def hook_transformers(callbacks: Any) -> None:
    """Captures what the Trainer passes to its callbacks' `on_log`, which is what `log_history` holds."""
    loop = _Loop("transformers")
    is_training = False

    def before_epoch(call: Arguments) -> None:
        nonlocal is_training
        is_training = True
        if call["state"].is_world_process_zero:
            loop.begin_epoch(int(call["state"].epoch or 0) + 1)

    def before_log(call: Arguments) -> None:
        state = call["state"]
        if state.is_world_process_zero:
            values = {name: value for name, value in records.numbers_in(call["logs"]).items() if name != "epoch"}
            loop.log("the Trainer's log", values, state.global_step, (state.epoch or 1) if is_training else None)

    def after_epoch(call: Arguments) -> None:
        if call["state"].is_world_process_zero:
            records.send_values("transformers", "the Trainer's log", {}, epoch=call["state"].epoch or 1)

    def after_training(call: Arguments) -> None:
        nonlocal is_training
        is_training = False
        if call["state"].is_world_process_zero:
            loop.end()

    handler = callbacks.CallbackHandler
    wrap("transformers", handler, "on_log", before_log)
    wrap("transformers", handler, "on_train_end", after=after_training)
    wrap("transformers", handler, "on_epoch_end", after=after_epoch)
    wrap("transformers", handler, "on_epoch_begin", before_epoch)
