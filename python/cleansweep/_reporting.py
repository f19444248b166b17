"""What a trial gets from its sweep, and how it reports back."""

from __future__ import annotations

import json
import os
import sys
from pathlib import Path
from typing import Any, Callable, Mapping

listeners: list[Callable[[dict[str, Any]], None]] = []  # each gets what `report` is given


def params(**defaults: Any) -> dict[str, Any]:
    """Returns the trial's parameters, with `defaults` for those that the sweep does not set.

    Outside a sweep, it returns the defaults:

    >>> params(units=64, lr=0.001)
    {'units': 64, 'lr': 0.001}
    """
    return {**defaults, **json.loads(os.environ.get("SWEEP_PARAMS", "{}"))}


def seed(default: int = 0) -> int:
    """Returns the trial's seed, which is the same in every attempt. Outside a sweep, it returns `default`.

    >>> import random
    >>> random.seed(seed(default=42))
    """
    return int(os.environ.get("SWEEP_SEED", default))


def trial_dir() -> Path:
    """Returns the trial's own folder, which is kept between attempts. Outside a sweep, it is the current folder.

    >>> trial_dir() / "checkpoint.pt"
    PosixPath('checkpoint.pt')
    """
    return Path(os.environ.get("SWEEP_TRIAL_DIR", "."))


def report(values: Mapping[str, Any] | None = None, /, **metrics: Any) -> None:
    """Reports an epoch's metrics, by printing a `@sweep` line. It accepts NumPy's and the frameworks' scalars.

    >>> report(epoch=3, loss=0.41)
    @sweep {"epoch": 3, "loss": 0.41}
    >>> report({"val/acc": 0.87})
    @sweep {"val/acc": 0.87}
    """
    figures = {**(values or {}), **metrics}
    for listener in listeners:
        listener(figures)
    # A single write, so that lines from several processes do not mix.
    sys.stdout.write("@sweep " + json.dumps(figures, default=_to_number) + "\n")
    sys.stdout.flush()


def _to_number(value: Any) -> float | None:
    """Converts a scalar that `json` does not know. Anything else becomes null, which `sweep` skips."""
    try:
        return float(value.item() if hasattr(value, "item") else value)
    except (TypeError, ValueError, RuntimeError):
        return None
