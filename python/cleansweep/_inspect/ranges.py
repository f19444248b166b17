"""Knows the usual hyperparameters by their names, and suggests values for them."""

from __future__ import annotations

import re
from typing import Any, Callable, NamedTuple


class Kind(NamedTuple):
    pattern: str
    usual_value: Any  # for a script that has no default
    values_around: Callable[[Any], list[Any]]


def _times(*factors: float) -> Callable[[Any], list[Any]]:
    return lambda value: [float(f"{value * each:.3g}") for each in factors if type(value) is float and value > 0]


def _halved_and_doubled(value: Any) -> list[Any]:
    return [value // 2, value, value * 2] if type(value) is int and value >= 4 else []


def _among(*usual: float) -> Callable[[Any], list[Any]]:
    """The script's own value takes the place of the nearest usual one."""

    def values(value: Any) -> list[Any]:
        if type(value) is not float or not 0 <= value < 1:
            return []
        return sorted([value, *sorted(usual, key=lambda each: abs(each - float(value)))[1:]])

    return values


# The most worth sweeping come first.
KINDS = [
    Kind(r"((base|max|init|initial)_)?(lr|learning_?rate)|eta", 0.001, _times(0.3, 1, 3)),
    Kind(r"\w*drop(out)?(_?(rate|prob|p))?|p_drop\w*", 0.1, _among(0.1, 0.3, 0.5)),
    Kind(r"(n_|num_)?(hidden|units|width)(_?(size|dim|units))?\d?|fc_layer_size", 64, _halved_and_doubled),
    Kind(r"(\w*train_)?batch(_?size)?|bs", 32, _halved_and_doubled),
    Kind(r"weight_?decay|wd|l2|alpha", 0.0001, lambda value: _times(0.1, 1, 10)(value) or _among(0, 1e-4, 1e-2)(value)),
    Kind(r"momentum", 0.9, _among(0.5, 0.9, 0.99)),
    Kind(r"max_depth|num_leaves|n_estimators", 8, _halved_and_doubled),
    Kind(r"(n_?|num_|max_|num_train_|total_)?epochs", 10, lambda value: []),
    Kind(r"(max|total|num|train)_(steps|iters|timesteps)", 1000, lambda value: []),
    Kind(r"(n_|num_)?layers|depth", 2, lambda value: []),
    Kind(r"optimizer|optim|activation|gamma|warmup\w*|label_smoothing|seed", None, lambda value: []),
]


def kind_of(name: str) -> Kind | None:
    """Recognises a dotted name by its last part."""
    word = name.rpartition(".")[2].lower().replace("-", "_")
    return next((kind for kind in KINDS if re.fullmatch(kind.pattern, word)), None)


def is_usual_parameter(name: str) -> bool:
    return kind_of(name) is not None


def values_around(name: str, value: Any) -> list[Any]:
    """Suggests values around the script's own. Returns [] if the setting is not one to sweep."""
    kind = kind_of(name)
    return kind.values_around(value) if kind else []
