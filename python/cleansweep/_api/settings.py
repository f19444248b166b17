"""Turns the arguments of `run` into the keys of a sweep file."""

from __future__ import annotations

import collections.abc
import datetime
import difflib
import json
import math
import os
import re
from typing import Any, Mapping

from . import engine

MAX_VALUES = 200_000  # the limit of a sweep file
# Other tools' names for our keys.
_EQUIVALENTS = {"n_trials": "run_cap", "num_samples": "run_cap", "count": "run_cap", "n_jobs": "jobs",
                "direction": "goal", "mode": "goal", "sampler": "method", "pruner": "early_terminate",
                "storage": "db", "study_name": "name", "directions": "goal", "time_budget_s": "time_budget",
                "points_to_evaluate": "start_with"}


def check_keys(settings: Mapping[str, Any]) -> None:
    """Raises TypeError for a keyword that is no key of the sweep file."""
    keys = list(json.loads(engine.output_of("schema"))["properties"]) if settings else []
    for key in (key for key in settings if key not in keys):
        close = [_EQUIVALENTS[key]] if key in _EQUIVALENTS else difflib.get_close_matches(key, keys, 1, 0.75)
        hint = f"did you mean {close[0]!r}?" if close else "a value for the function goes in `parameters`"
        raise TypeError(f"run() got an unexpected keyword argument {key!r}; {hint}")


def to_yaml(value: Any, indent: int | None = None) -> str:
    """JSON is YAML, except that YAML knows no surrogate pairs, and wants some characters escaped."""
    text = json.dumps(value, ensure_ascii=False, indent=indent)
    return re.sub("[\x7f-\x9f\u2028\u2029\ufeff]", lambda match: f"\\u{ord(match[0]):04x}", text)


def _is_collection(value: Any) -> bool:
    """Whether it is a list or the like. An array of no dimensions is not."""
    is_other = isinstance(value, (str, bytes, type, Mapping)) or getattr(value, "ndim", 1) == 0
    return isinstance(value, collections.abc.Iterable) and not is_other and not callable(value)


def _items(collection: Any, name: str) -> list[Any]:
    items = [item for item, _ in zip(collection, range(MAX_VALUES + 1))]
    if len(items) > MAX_VALUES:
        raise ValueError(f"{name!r} has over {MAX_VALUES:,} values; give a range such as {{'min': 1, 'max': 9}}")
    return sorted(items, key=repr) if isinstance(collection, (set, frozenset)) else items


def plain(value: Any, name: str) -> Any:
    """Returns the value as JSON can hold it. A function or a class becomes its name."""
    if isinstance(value, Mapping):
        return {str(key): plain(each, name) for key, each in value.items()}
    if _is_collection(value):
        return [plain(each, name) for each in _items(value, name)]
    if hasattr(value, "item") and not isinstance(value, type):  # NumPy's or PyTorch's
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if value is None or isinstance(value, (bool, int, float, str)):
        return value
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, datetime.timedelta):
        return value.total_seconds()
    if callable(value) and getattr(value, "__name__", "<").isidentifier():
        return value.__name__
    raise TypeError(f"{name!r} has a value of type {type(value).__name__}, which cannot be stored. Give numbers, text, "
                    "lists, dicts, or named functions and classes. For anything else, sweep over names and look them "
                    "up in the function; data needs no parameter, since the function's variables come along")


def _needs_original(value: Any) -> bool:
    """Whether JSON would hand the function something that behaves differently."""
    if isinstance(value, dict):
        return any(type(key) is not str or _needs_original(each) for key, each in value.items())
    if isinstance(value, list):
        return any(map(_needs_original, value))
    if isinstance(value, float):
        return not math.isfinite(value)
    is_numpy_scalar = type(value).__module__ == "numpy" and getattr(value, "ndim", 1) == 0
    return not (value is None or type(value) in (bool, int, str) or is_numpy_scalar)


class Parameters:
    """`definitions` is the sweep file's `parameters`.

    `originals` has, by dotted name, each stored value that stands for another, paired with that other.
    """

    def __init__(self, parameters: Mapping[str, Any]) -> None:
        if not isinstance(parameters, Mapping):
            raise TypeError(f"`parameters` is a dict such as {{'units': [32, 64]}}, not a {type(parameters).__name__}")
        self.originals: dict[str, list[tuple[Any, Any]]] = {}
        self.texts: set[str] = set()  # among the values
        self.definitions = self._group(parameters, "")
        # Other tools take such a pair for a range.
        self.pairs = [name for name, each in parameters.items() if isinstance(each, tuple) and len(each) == 2
                      and all(type(value) in (int, float) for value in each)]

    def varies(self, name: str) -> bool:
        definition = self.definitions.get(name, {"value": None})
        return "value" not in definition and ("values" not in definition or len(definition["values"]) > 1)

    def _group(self, parameters: Mapping[str, Any], prefix: str) -> dict[str, Any]:
        return {str(name): self._definition(each, f"{prefix}{name}") for name, each in parameters.items()}

    def _definition(self, definition: Any, name: str) -> dict[str, Any]:
        if not isinstance(definition, Mapping):
            definition = {"values" if _is_collection(definition) else "value": definition}
        stored: dict[str, Any] = {}
        for key, each in definition.items():
            if key == "parameters" and isinstance(each, Mapping):
                stored[key] = self._group(each, f"{name}.")
            elif key == "values" and _is_collection(each):
                stored[key] = self._values(_items(each, name), name)
            else:
                stored[key] = self._values([each], name)[0] if key == "value" else plain(each, name)
        return stored

    def _values(self, values: list[Any], name: str) -> list[Any]:
        stored = [plain(value, name) for value in values]
        self.texts.update(each for each in stored if isinstance(each, str))
        for label, value in zip(stored, values):
            if not _needs_original(value):
                continue
            if any(label == other and original is not value and repr(original) != repr(value)
                   for other, original in zip(stored, values)):
                raise ValueError(f"two values of {name!r} would both be stored as {label!r}; give them different names")
            self.originals.setdefault(name, []).append((label, value))
        return stored
