"""Hooks for the libraries that a script logs to: W&B, TensorBoard and MLflow."""

from __future__ import annotations

import collections
import functools
import itertools
import os
import re
import sys
import threading
import weakref
from typing import Any, Callable, Mapping

from . import records
from .wrapping import Arguments, forwarding, wrap

_PHASE = re.compile(r"(?<![a-z])(train|training|val|valid|validation|eval|test)(?![a-z])")
_FOLD = re.compile(r"fold[ _-]?\d+", re.IGNORECASE)


def _send(source: str, call: str, logged: Mapping[Any, Any], step: Any, run: str | None = None) -> None:
    values = records.numbers_in(logged)
    epoch = values.pop("epoch", None)
    if forwarding.during is not None:  # the framework's own hook has sent the epoch
        epoch = None
    records.send_values(source, call, values, step, epoch, forwarding.during, run)


def _without_login(function: Callable[..., Any], error_type: Any, fall_back: Callable[..., Any]) -> Callable[..., Any]:
    """Wraps a function of W&B so that `fall_back` is called in its place, if it fails for want of a login."""

    @functools.wraps(function)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        try:
            return function(*args, **kwargs)
        except error_type as error:
            if not re.search(r"no api key|api_key not configured", str(error), re.IGNORECASE):
                raise
        records.warn("wandb", "W&B has no login, so its runs are kept offline; `wandb sync` uploads them")
        return fall_back(*args, **kwargs)

    return wrapper


def hook_wandb(wandb: Any) -> None:
    """Captures `log` and the assignments to `summary`, and goes offline if there is no login."""

    def before_log(call: Arguments) -> None:
        call["own_step"] = call["self"].step

    def after_log(call: Arguments) -> None:
        data = dict(call["data"])
        step = records.to_number(data.pop("step", None))
        step = next(each for each in (call.get("step"), step, call["own_step"]) if each is not None)
        _send("wandb", "wandb.log", data, step, call["self"].id)

    def after_disabled_init(call: Arguments) -> None:
        """A disabled run has a `log` of its own, and counts no steps."""
        run, steps = call["result"], itertools.count()
        if "log" in vars(run):
            wrap("wandb", run, "log", after=lambda log: after_log({**log, "self": run, "own_step": next(steps)}))
            wandb.log = run.log

    def after_summary(call: Arguments) -> None:
        values = records.numbers_in({".".join(item.key): item.value for item in call["summary_record"].update})
        values.pop("epoch", None)
        records.send_values("wandb", "wandb.summary", values, during=forwarding.during)

    run = wandb.sdk.wandb_run.Run
    wrap("wandb", run, "log", before_log, after_log)
    wrap("wandb", wandb, "init", after=after_disabled_init)
    init, usage_error = wandb.init, wandb.errors.UsageError
    wandb.init = _without_login(init, usage_error, lambda *args, **kwargs: init(*args, **{**kwargs, "mode": "offline"}))
    wandb.login = _without_login(wandb.login, usage_error, lambda *args, **kwargs: False)
    for function in (wandb.init, wandb.login):  # pickle looks a function up in the module that defined it
        setattr(sys.modules[function.__module__], function.__name__, function)
    wrap("wandb", run, "_summary_update_callback", after=after_summary)


class _Scalars:
    """Sends TensorBoard's scalars."""

    def __init__(self) -> None:
        self._calls: collections.Counter[str] = collections.Counter()
        self._first_phases: dict[str, str] = {}

    def send(self, call: str, folder: Any, values: Mapping[str, Any], step: Any) -> None:
        named = {self._name(tag, str(folder)): value for tag, value in values.items()}
        key = next(iter(named), "")
        # TensorBoard puts every call without a step at step 0, where only the last would be kept.
        folds = _FOLD.findall(str(folder))
        _send("tensorboard", call, named, self._calls[key] if step is None else step, folds[-1] if folds else None)
        self._calls[key] += 1

    def _name(self, tag: str, folder: str) -> str:
        """Keeps apart one tag that is written to two folders, such as train/ and test/."""
        found = _PHASE.search(os.path.basename(folder.rstrip("/")).lower())
        phase = found.group(1) if found else ""
        if self._first_phases.setdefault(tag, phase) == phase:
            return tag
        name = f"{phase or 'other'}/{tag}"
        records.warn("tensorboard", f"two writers log '{tag}'. The first keeps that name, and the other's is '{name}'; "
                     "check 'metric'", about=tag)
        return name


_scalars = _Scalars()


def hook_summary_writer(module: Any) -> None:
    """Captures the scalars of PyTorch's writer, or of tensorboardX's."""

    def folder_of(writer: Any) -> Any:
        return getattr(writer, "log_dir", None) or writer.logdir

    def after_scalar(call: Arguments) -> None:
        values = {call["tag"]: call["scalar_value"]}
        _scalars.send("add_scalar", folder_of(call["self"]), values, call.get("global_step"))

    def after_scalars(call: Arguments) -> None:
        values = {f"{call['main_tag']}/{tag}": value for tag, value in call["tag_scalar_dict"].items()}
        _scalars.send("add_scalars", folder_of(call["self"]), values, call.get("global_step"))

    wrap("tensorboard", module.SummaryWriter, "add_scalar", after=after_scalar)
    wrap("tensorboard", module.SummaryWriter, "add_scalars", after=after_scalars)


_tf_folders: weakref.WeakKeyDictionary[Any, Any] = weakref.WeakKeyDictionary()


def hook_tf_writers(module: Any) -> None:
    """Notes each TensorFlow writer's folder, which the writer does not keep."""

    def after_create(call: Arguments) -> None:
        _tf_folders[call["result"]] = call["logdir"]

    wrap("tensorboard", module, "create_file_writer_v2", after=after_create)


def hook_tf_summary(module: Any) -> None:
    """Captures `tf.summary.scalar`, which TensorBoard implements."""

    def after_scalar(call: Arguments) -> None:
        tf = sys.modules["tensorflow"]
        tag = "/".join(filter(None, (tf.get_current_name_scope(), call["name"])))
        if not tf.executing_eagerly():
            records.warn("tensorboard", f"'{tag}' is logged inside a tf.function, where it cannot be captured; name "
                         "the folder of its events in 'metric_files'", about=tag)
        elif call["result"]:  # it was written
            writer = sys.modules["tensorflow.python.ops.summary_ops_v2"]._summary_state.writer
            step = tf.summary.experimental.get_step() if call.get("step") is None else call["step"]
            _scalars.send("tf.summary.scalar", _tf_folders.get(writer, ""), {tag: call["data"]},
                          step() if callable(step) else step)

    wrap("tensorboard", module, "scalar", after=after_scalar)


def hook_mlflow(mlflow: Any) -> None:
    """Captures the client's two methods, which the module's functions and autologging all call."""
    next_steps: dict[tuple[str, str], int] = {}
    caller = threading.local()  # its `has_step` is known only within the module's functions

    def send(call: str, run: str, metrics: list[tuple[str, Any, Any]]) -> None:
        by_step: dict[Any, dict[str, Any]] = {}
        for name, value, step in metrics:
            if name.startswith("system/"):
                continue
            if not step and not getattr(caller, "has_step", False):  # MLflow puts a call without one at step 0
                step = next_steps.get((run, name), 0)
            next_steps[run, name] = step + 1
            by_step.setdefault(step, {})[name] = float(value) if isinstance(value, str) else value
        for step, values in by_step.items():
            _send("mlflow", call, values, step, run)

    def before_function(call: Arguments) -> None:
        caller.has_step = call.get("step") is not None

    def after_function(call: Arguments) -> None:
        caller.has_step = False

    def after_metric(call: Arguments) -> None:
        send("mlflow.log_metric", call["run_id"], [(call["key"], call["value"], call.get("step"))])

    def after_batch(call: Arguments) -> None:
        metrics = [(each.key, each.value, each.step) for each in call.get("metrics") or ()]
        send("mlflow.log_metrics", call["run_id"], metrics)

    wrap("mlflow", mlflow.tracking.MlflowClient, "log_metric", after=after_metric)
    wrap("mlflow", mlflow.tracking.MlflowClient, "log_batch", after=after_batch)
    for name in ("log_metric", "log_metrics"):
        wrap("mlflow", mlflow.tracking.fluent, name, before_function, after_function)
        setattr(mlflow, name, getattr(mlflow.tracking.fluent, name))
