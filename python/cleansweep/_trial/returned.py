"""Turns what a swept function returns into reports."""

from __future__ import annotations

import json
import math
import os
import sys
import types
from collections.abc import Mapping
from typing import Any

from .. import _reporting
from .._capture import records

UNNAMED_METRIC = "value"  # for a returned number, in a sweep without a metric
_MEASURED = ("seconds", "peak_rss_bytes")


def _objectives() -> list[str]:
    return list(json.loads(os.environ.get("SWEEP_OBJECTIVES") or "[]"))


def _reported_objectives() -> list[str]:
    return [name for name in _objectives() if name not in _MEASURED]


def sweep_metric() -> str:
    """Returns the name that a returned number gets."""
    names = _reported_objectives()
    return names[0] if names else os.environ.get("SWEEP_METRIC") or UNNAMED_METRIC


def as_number(value: Any) -> float | None:
    """Returns None unless the value is one number, of Python's or of a library's."""
    try:
        return None if isinstance(value, (str, bytes)) else float(value.item() if hasattr(value, "item") else value)
    except (TypeError, ValueError, RuntimeError):
        return None


def _curves_in(result: Any) -> Mapping[str, list[Any]] | None:
    """Recognises a Keras History or its dict. Other lists may be folds, of which the last means nothing."""
    curves = getattr(result, "history", result)
    if not isinstance(curves, Mapping) or not all(isinstance(each, list) and each for each in curves.values()):
        return None
    return curves if curves and (curves is not result or {"loss", "val_loss"} <= set(curves)) else None


def _was_captured() -> bool:
    is_imported = "keras" in sys.modules or "tf_keras" in sys.modules
    return is_imported and "keras" in os.environ.get("SWEEP_CAPTURE", "").split(",")


class ResultReporter:
    """Make it before the function runs, since it takes note of the function's own reports."""

    def __init__(self) -> None:
        self._unnumbered_reports = 0
        self._has_numbered_report = False
        self._reported: list[float] = []  # the metric's values
        _reporting.listeners.append(self._note)

    def _note(self, figures: dict[str, Any]) -> None:
        self._has_numbered_report |= "epoch" in figures or "step" in figures
        self._unnumbered_reports += 1
        value = as_number(figures.get(sweep_metric()))
        if value is not None:
            self._reported.append(value)

    def report(self, result: Any) -> None:
        """Takes a number, a dict of numbers, a Keras History, None, or a generator of those. Raises TypeError."""
        if isinstance(result, types.GeneratorType):
            try:
                while True:
                    _reporting.report(self._figures_in(next(result)))
            except StopIteration as end:
                result = end.value
        curves = _curves_in(result)
        if curves and not _was_captured():
            for index in range(max(map(len, curves.values()))):
                _reporting.report({name: curve[index] for name, curve in curves.items() if index < len(curve)},
                                  epoch=index + 1)
        elif curves:  # its epochs are stored already, but perhaps before those of a later fit
            self._report_final({name: curve[-1] for name, curve in curves.items()})
        elif result is not None:
            if not isinstance(result, Mapping):
                self._warn_if_unrelated(as_number(result))
            self._report_final(self._figures_in(result))

    def _report_final(self, figures: Mapping[str, Any]) -> None:
        """They belong to the last epoch. After reports with no number, a line with none would begin another."""
        joins_last = self._unnumbered_reports > 0 and not self._has_numbered_report
        _reporting.report({**({"epoch": self._unnumbered_reports} if joins_last else {}), **figures})

    def _warn_if_unrelated(self, number: float | None) -> None:
        metric = sweep_metric()
        if number is None or not self._reported:
            return
        if not any(math.isclose(number, each, rel_tol=1e-4) for each in self._reported):
            records.warn("function", f"the number that it returned is none of the values that it reported for "
                         f"'{metric}', but replaces the last of them; if it is another figure, return a dict that "
                         "names it", about=metric)

    @staticmethod
    def _figures_in(result: Any) -> Mapping[str, Any]:
        metric = sweep_metric()
        names = _reported_objectives()
        if len(_objectives()) > 1 and isinstance(result, (tuple, list)):
            if len(result) != len(names):
                raise TypeError(f"the function gave {len(result)} values. Return one for each of {names}, or a dict; "
                                f"{' and '.join(_MEASURED)} are measured for it")
            result = dict(zip(names, result))
        figures = result if isinstance(result, Mapping) else {metric: result}
        value = figures.get(metric)
        if value is not None and as_number(value) is None:
            kind = f"a value of type {type(value).__name__}" + (f" for '{metric}'" if figures is result else "")
            raise TypeError(f"the function gave {kind}. Return one number (for folds, their mean), a dict of numbers "
                            'such as {"val_loss": 0.4}, or a Keras History')
        return figures
