"""Drafts a sweep file from a script's options, or else from its loops and constants."""

from __future__ import annotations

import ast
import json
import math
import re
from typing import Any

from .._trial.inject import called_name, literal
from .script import Script

MAX_GUESSED_AXES = 2
MAX_VALUES = 50  # a longer list is probably data
# Names of counters and results, which should not become parameters.
NOT_A_SETTING = re.compile(
    r"^_|^[a-z]$|best|count|total|correct|running|history|results|^(epoch|step|fold|batch|idx)$", re.I)


def to_yaml(value: Any) -> str:
    """Writes a value as YAML on one line. A string is quoted unless it would be read back as the same string."""
    if isinstance(value, (list, tuple)):
        return "[" + ", ".join(map(to_yaml, value)) + "]"
    is_plain = isinstance(value, str) and re.fullmatch(r"(?!(true|false|null)$)[A-Za-z_][\w./-]*", value, re.I)
    return str(value) if is_plain else json.dumps(value)


def is_scalar(value: Any) -> bool:
    """Whether the value is a string, an integer, a boolean or a finite float."""
    return isinstance(value, (int, str)) or (isinstance(value, float) and math.isfinite(value))


def is_setting(value: Any) -> bool:
    """Whether the value could be a parameter: a scalar, or a short list of such values."""
    if isinstance(value, (list, tuple)):
        return 0 < len(value) <= MAX_VALUES and all(map(is_setting, value))
    return is_scalar(value)


def values_around(name: str, value: Any) -> list[Any]:
    """Suggests values around the script's own for a learning rate, dropout or width. Returns [] for other names."""
    if isinstance(value, float) and re.fullmatch(r"lr|learning.?rate", name, re.I) and value > 0:
        return [float(f"{value * factor:.3g}") for factor in (0.3, 1, 3)]
    if isinstance(value, float) and "drop" in name.lower():
        return sorted({0.1, 0.3, 0.5, value})
    if type(value) is int and re.search("units|hidden|width", name, re.I) and value >= 8:
        return [value // 2, value, value * 2]
    return []


class Draft:
    """The `parameters` section of a drafted file. At most `guesses` constants are widened into lists."""

    def __init__(self, guesses: int) -> None:
        self.lines: list[str] = []
        self.notes: list[str] = []
        self.guesses_left = guesses

    def add_choices(self, name: str, values: Any, note: str = "") -> None:
        """Adds a parameter with exactly these values."""
        self.lines.append(f"  {to_yaml(name)}: {to_yaml(values)}" + (f"  # {note}" if note else ""))

    def add_setting(self, name: str, value: Any, choices: Any = None) -> None:
        """Adds a parameter at the script's own value, or with a guessed list around it."""
        guess = values_around(name, value) if self.guesses_left > 0 else []
        if guess:
            self.guesses_left -= 1
            self.add_choices(name, guess, f"a guess, around the script's {to_yaml(value)}")
        elif is_scalar(value):
            self.add_choices(name, value, f"or any of {to_yaml(choices)}" if is_setting(choices) else "")
        else:
            self.lines.append(f"  {to_yaml(name)}: {{value: {to_yaml(value)}}}")

    def add_note(self, name: str, note: str) -> None:
        """Adds a commented-out parameter that the user has to look at."""
        self.notes.append(f"#  {to_yaml(name)}: {note}")

    def text(self) -> str:
        """Returns the section as YAML."""
        return "\n".join(["parameters:" if self.lines else "parameters: {}", *self.lines, *self.notes]) + "\n"


def draft_from_options(script: Script) -> Draft:
    """Drafts a parameter for each argparse option."""
    draft = Draft(MAX_GUESSED_AXES)
    for option in (option for module in script.with_local_modules() for option in module.options()):
        flags = [flag for flag in option.flags if isinstance(flag, str)]
        name = next((flag[2:] for flag in flags if flag.startswith("--")), None)
        default, choices = option.setting("default"), option.setting("choices")
        if name is None:
            if flags and (not flags[0].startswith("-") or option.setting("required")):
                draft.add_note(flags[0], "the script needs this; give it in a 'command'")
        elif option.setting("action") == "store_true":
            draft.add_note(name, "[false, true]  # needs 'command: python3 ${program} ${args_no_boolean_flags}'")
        elif option.setting("type") == "bool" or "nargs" in option.settings:
            draft.add_note(name, "left out, since argparse would misread a swept value")
        elif is_scalar(default) and "action" not in option.settings:
            draft.add_setting(name, default, choices)
        elif option.setting("required") and is_setting(choices):
            draft.add_choices(name, choices)
        elif option.setting("required"):
            draft.add_note(name, "the script needs this; give it a value")
    return draft


def loop_values(node: ast.expr, constants: dict[str, Any]) -> Any:
    """Returns the values that a loop runs over, or None if they are not known."""
    if isinstance(node, ast.Name):
        return constants.get(node.id)
    if isinstance(node, ast.Call) and called_name(node) == "range" and len(node.args) == 3:
        bounds = [literal(each) for each in node.args]
        is_valid = all(type(each) is int for each in bounds) and bounds[2] != 0
        return list(range(*bounds)[:MAX_VALUES + 1]) if is_valid else None
    return literal(node)


def is_training_loop(loop: ast.For) -> bool:
    """Guesses whether the loop trains a model, from the names of the functions that it calls."""
    return any(re.search("fit|train|backward|step|run|main|experiment", called_name(node)) for node in ast.walk(loop))


def draft_from_top_level(script: Script) -> Draft:
    """Drafts a list for each training loop, and a parameter for each top-level constant."""
    constants = script.constants()
    loops = {site.name: loop_values(site.expression, constants) for site in script.sites
             if site.loop is not None and is_training_loop(site.loop)}
    loops = {name: values for name, values in loops.items()
             if isinstance(values, (list, tuple)) and is_setting(values) and name not in ("phase", "split", "mode")}
    draft = Draft(0 if loops else MAX_GUESSED_AXES)
    for name, values in loops.items():
        draft.add_choices(name, values, "each trial runs one iteration of this loop")
    looped_over = {getattr(site.expression, "id", "") for site in script.sites if site.is_loop}
    counters = {getattr(node.target, "id", "") for node in ast.walk(script.tree)
                if isinstance(node, ast.AugAssign) and isinstance(node.op, ast.Add)}
    for name, value in constants.items():
        if is_setting(value) and name not in {*loops, *looped_over, *counters} and not NOT_A_SETTING.search(name):
            draft.add_setting(name, value)
    return draft


def guess_metric(script: Script) -> str:
    """Returns the `metric` line. It is commented out unless the script calls Keras's `fit`."""
    fits = [call for call in script.calls if called_name(call) == "fit"]
    if {"keras", "tensorflow"} & set(script.heavy_imports()) and fits:
        validates = any((each.arg or "").startswith("validation_") for call in fits for each in call.keywords)
        return "metric: {name: %s, goal: minimize}" % ("val_loss" if validates else "loss")
    return "# metric: {name: val_loss, goal: minimize}"


def answer(question: dict[str, Any]) -> str:
    """Returns the part of a sweep file that follows `program`, for the script that `question` names."""
    script = Script(question["script"])
    has_options = any(module.options() for module in script.with_local_modules())
    draft = draft_from_options(script) if has_options else draft_from_top_level(script)
    text = ""
    if not has_options and draft.lines:
        text += "inject: globals  # overrides the script's own values as it runs; the file is not touched\n"
    if any(script.fixed_outputs([])):
        text += "# cwd: trial  # the script writes to a fixed name; this gives each trial a folder of its own\n"
    if script.heavy_imports():
        text += f"# preload: {to_yaml(script.heavy_imports())}  # import once, and fork each trial\n"
    text += f"\n# `sweep read LOG` shows the metrics that are found in the script's output.\n{guess_metric(script)}\n"
    return f"{text}\n{draft.text()}"
