"""Sends records to `sweep`. They go into the pipe of the trial's standard output, and its guardian takes them out.

A record is a JSON object with a `source`, the library's name, and one of these:
- `values`, with `call`, and perhaps `step`, `epoch` and the library's `run`. `during` is "epoch" for values that
  belong to the epoch under way, and "after_training" for those that follow it.
- `event`: "epoch" when a framework begins one, "start_over" before a fit that counts its epochs anew, and "end".
- `warning`. With `about`, it is shown only if that is the sweep's metric.
- `pid`, from the source "operations": see _trial/operations.py.
"""

from __future__ import annotations

import json
import math
import numbers
import os
import sys
from typing import Any, Iterator, Mapping

TAG = b"\x1e@sweep-capture "
MAX_RECORD_BYTES = 4096  # a pipe keeps a write of this size whole
MAX_NAME_LENGTH = 300  # `sweep` warns of any name over 200 bytes
MAX_DEPTH = 8

_pipe = -1
_warnings: set[str] = set()
_failures: dict[str, str] = {}  # the warning for each library


def _is_pipe(file: int | str, inode: int) -> bool:
    try:
        return os.stat(file).st_ino == inode
    except OSError:
        return False


def _find_pipe() -> int | None:
    """Returns a descriptor of the guardian's pipe. It is checked each time, because the script may close it."""
    global _pipe
    inode, _, path = os.environ.get("SWEEP_CAPTURE_PIPE", "").partition(":")
    if not path:
        return None
    # Standard output itself may lead elsewhere, as under `| tee`.
    if not _is_pipe(_pipe, int(inode)) and _is_pipe(path, int(inode)):
        _pipe = os.open(path, os.O_WRONLY | os.O_NONBLOCK | os.O_NOCTTY)
        os.set_blocking(_pipe, True)
    return next((file for file in (_pipe, 1) if _is_pipe(file, int(inode))), None)


def _is_rank_zero() -> bool:
    distributed = sys.modules.get("torch.distributed")
    if distributed is not None and getattr(distributed, "is_initialized", bool)():
        return bool(distributed.get_rank() == 0)
    # RANK alone may be a setting, such as that of a LoRA.
    if os.environ.get("WORLD_SIZE", "1") != "1":
        return all(os.environ.get(name, "0") == "0" for name in ("RANK", "LOCAL_RANK", "NODE_RANK"))
    return os.environ.get("OMPI_COMM_WORLD_RANK", "0") == "0"


def send(source: str, **fields: Any) -> bool:
    """Sends one record, or several if its values do not fit in one, and returns whether it did.

    Fields that are None are left out.
    """
    line = TAG + json.dumps({"source": source, **{k: v for k, v in fields.items() if v is not None}}).encode() + b"\n"
    if len(line) > MAX_RECORD_BYTES:
        values = list(fields.get("values", {}).items())
        halves = (values[:len(values) // 2], values[len(values) // 2:]) if len(values) > 1 else ()
        return any([send(source, **{**fields, "values": dict(half)}) for half in halves])
    try:
        pipe = _find_pipe() if _is_rank_zero() else None
        return pipe is not None and os.write(pipe, line) > 0
    except OSError:  # the guardian is gone, and the trial is about to be killed
        return False


def warn(source: str, message: str, about: str | None = None) -> None:
    """Sends a warning, unless this process has sent it before."""
    if message in _warnings:
        return
    _warnings.add(message)
    send(source, warning=message, about=about)


def warn_of_failure(library: str, error: Exception) -> None:
    """Says, once for each library, that its hook does not work."""
    message = (f"cannot capture the figures of this version of {library} ({type(error).__name__}: {str(error)[:200]}); "
               "its output is still read, and 'metric_files' can read its files")
    warn(library, _failures.setdefault(library, message))


def warn_again() -> None:
    """Repeats the warnings of failure in a warm trial, whose template had no pipe to send them to."""
    for library, message in _failures.items():
        send(library, warning=message)


def to_number(value: Any) -> float | None:
    """Converts a number, or an array or tensor that holds one. Returns None for anything else."""
    try:
        if isinstance(value, numbers.Real):
            return float(value)
        if any(size != 1 for size in value.shape):
            return None
        item = value.item() if hasattr(value, "item") else value.numpy().item()
        return float(item) if isinstance(item, numbers.Real) else None
    except Exception:
        return None


def _flatten(values: Mapping[Any, Any], prefix: str, depth: int) -> Iterator[tuple[str, float]]:
    for key, value in values.items():
        if isinstance(value, Mapping):
            yield from _flatten(value, f"{prefix}{key}.", depth + 1) if depth < MAX_DEPTH else ()
            continue
        number = to_number(value)
        if number is not None:
            yield f"{prefix}{key}"[:MAX_NAME_LENGTH], number


def numbers_in(values: Mapping[Any, Any]) -> dict[str, float]:
    """Returns the numbers in a mapping. {"val": {"acc": 1}} gives "val.acc"."""
    return dict(_flatten(values, "", 0))


def _describe_call(call: str) -> str:
    """Adds the innermost place in the user's own code, if this thread has one."""
    frame: Any = sys._getframe()
    while frame is not None:
        file = frame.f_code.co_filename
        is_ours = frame.f_globals.get("__name__", "").startswith("__cleansweep__")
        if not (is_ours or "-packages" in file or file.startswith(("<", os.path.dirname(os.__file__)))):
            return f"{call}, called at {os.path.basename(file)[:100]}:{frame.f_lineno}"
        frame = frame.f_back
    return call


def send_values(source: str, call: str, values: dict[str, float], step: Any = None, epoch: Any = None,
                during: str | None = None, run: str | None = None) -> None:
    """Sends figures. `call` names the library's function for the user."""
    step, epoch = (each if each is not None and math.isfinite(each) else None for each in map(to_number, (step, epoch)))
    if values or epoch is not None:
        exact = {name: value if math.isfinite(value) else repr(value) for name, value in values.items()}
        send(source, call=_describe_call(call), values=exact, step=step, epoch=epoch, during=during, run=run)
