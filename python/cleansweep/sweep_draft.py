"""Drafts a sweep file from a script's options, or else from its loops and constants. Answers in JSON."""

from __future__ import annotations

import ast
import json
import math
import re
import sys
from typing import Any

from sweep_inject import called_name, literal
from sweep_script import Script

MOST_GUESSED_AXES = 2
NOT_A_SETTING = re.compile(
    r"^_|^[a-z]$|best|count|total|correct|running|history|results|^(epoch|step|fold|batch|idx)$", re.I)


def to_yaml(value: Any) -> str:
    if isinstance(value, (list, tuple)):
        return "[" + ", ".join(map(to_yaml, value)) + "]"
    is_plain = isinstance(value, str) and re.fullmatch(r"(?!(true|false|null)$)[A-Za-z_][\w./-]*", value, re.I)
    return str(value) if is_plain else json.dumps(value)


def is_scalar(value: Any) -> bool:
    return isinstance(value, (int, str)) or (isinstance(value, float) and math.isfinite(value))


def is_setting(value: Any) -> bool:
    if isinstance(value, (list, tuple)):
        return 0 < len(value) <= 50 and all(map(is_setting, value))
    return is_scalar(value)


def values_around(name: str, value: Any) -> list[Any]:
    """A first grid for the usual suspects."""
    if isinstance(value, float) and re.fullmatch(r"lr|learning.?rate", name, re.I) and value > 0:
        return [float(f"{value * factor:.3g}") for factor in (0.3, 1, 3)]
    if isinstance(value, float) and "drop" in name.lower():
        return sorted({0.1, 0.3, 0.5, value})
    if type(value) is int and re.search("units|hidden|width", name, re.I) and value >= 8:
        return [value // 2, value, value * 2]
    return []


class Draft:
    def __init__(self, guesses: int) -> None:
        self.lines: list[str] = []
        self.notes: list[str] = []
        self.guesses = guesses

    def add_choices(self, name: str, values: Any, note: str = "") -> None:
        self.lines.append(f"  {to_yaml(name)}: {to_yaml(values)}" + (f"  # {note}" if note else ""))

    def add_setting(self, name: str, value: Any, choices: Any = None) -> None:
        guess = values_around(name, value) if self.guesses > 0 else []
        if guess:
            self.guesses -= 1
            self.add_choices(name, guess, f"a guess, around the script's {to_yaml(value)}")
        elif is_scalar(value):
            self.add_choices(name, value, f"or any of {to_yaml(choices)}" if is_setting(choices) else "")
        else:
            self.lines.append(f"  {to_yaml(name)}: {{value: {to_yaml(value)}}}")

    def add_note(self, name: str, note: str) -> None:
        self.notes.append(f"#  {to_yaml(name)}: {note}")

    def text(self) -> str:
        return "\n".join(["parameters:" if self.lines else "parameters: {}", *self.lines, *self.notes]) + "\n"


def draft_from_options(script: Script) -> Draft:
    draft = Draft(MOST_GUESSED_AXES)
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
    if isinstance(node, ast.Name):
        return constants.get(node.id)
    if isinstance(node, ast.Call) and called_name(node) == "range" and len(node.args) == 3:
        bounds = [literal(each) for each in node.args]
        return list(range(*bounds)[:51]) if all(type(each) is int for each in bounds) and bounds[2] else None
    return literal(node)


def trains(loop: ast.For) -> bool:
    return any(re.search("fit|train|backward|step|run|main|experiment", called_name(node)) for node in ast.walk(loop))


def draft_from_top_level(script: Script) -> Draft:
    constants = script.constants()
    loops = {site.name: loop_values(site.expression, constants) for site in script.sites
             if site.loop is not None and trains(site.loop)}
    loops = {name: values for name, values in loops.items()
             if isinstance(values, (list, tuple)) and is_setting(values) and name not in ("phase", "split", "mode")}
    draft = Draft(0 if loops else MOST_GUESSED_AXES)
    for name, values in loops.items():
        draft.add_choices(name, values, "each trial runs one turn of this loop")
    walked = {getattr(site.expression, "id", "") for site in script.sites if site.is_loop}
    counters = {getattr(node.target, "id", "") for node in ast.walk(script.tree)
                if isinstance(node, ast.AugAssign) and isinstance(node.op, ast.Add)}
    for name, value in constants.items():
        if is_setting(value) and name not in {*loops, *walked, *counters} and not NOT_A_SETTING.search(name):
            draft.add_setting(name, value)
    return draft


def guess_metric(script: Script) -> str:
    fits = [call for call in script.calls if called_name(call) == "fit"]
    if {"keras", "tensorflow"} & set(script.heavy_imports()) and fits:
        validates = any((each.arg or "").startswith("validation_") for call in fits for each in call.keywords)
        return "metric: {name: %s, goal: minimize}" % ("val_loss" if validates else "loss")
    return "# metric: {name: val_loss, goal: minimize}"


def main() -> None:
    script = Script(json.loads(sys.argv[1])["script"])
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
    print(json.dumps(f"{text}\n{draft.text()}"))


if __name__ == "__main__":
    main()
