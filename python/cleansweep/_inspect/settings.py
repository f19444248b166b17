"""A script's settings, as each way of reading them describes them to draft.py."""

from __future__ import annotations

import ast
import math
from dataclasses import dataclass, field
from typing import Any, Iterator

from .._trial.syntax import called_name, defaults_of, dotted_name, keyword_argument, literal
from .script import Script

MAX_VALUES = 50  # a longer list is probably data
MAX_DEPTH = 8


@dataclass
class Setting:
    name: str
    default: Any = None
    choices: Any = None  # the values that it accepts, if they are listed
    is_required: bool = False
    note: str = ""  # if set, the setting is drafted as a comment with this text
    is_swept: bool = False  # the script itself loops over `choices`
    is_needed: bool = False  # it is drafted even if its name is not that of a usual parameter


@dataclass
class Style:
    """One way in which a script takes its settings."""

    settings: list[Setting]
    keys: list[str] = field(default_factory=list)  # the lines of the sweep file that it needs
    drafts_all: bool = False  # otherwise only the usual parameters are drafted


def is_scalar(value: Any) -> bool:
    """Whether the value is a string, an integer, a boolean or a finite float."""
    return isinstance(value, (int, str)) or (isinstance(value, float) and math.isfinite(value))


def is_setting(value: Any) -> bool:
    """Whether the value could be a parameter: a scalar, or a short list of such values."""
    if isinstance(value, (list, tuple)):
        return 0 < len(value) <= MAX_VALUES and all(map(is_setting, value))
    return is_scalar(value)


def command_key(words: str) -> str:
    """Returns the line for a command that has these words after the script."""
    return "command: ${interpreter} ${program} " + words


def leaves_of(tree: Any, prefix: str = "", depth: int = 0) -> Iterator[tuple[str, Any]]:
    """Yields the values in nested dictionaries, by their dotted names."""
    for key, value in tree.items() if isinstance(tree, dict) and depth < MAX_DEPTH else []:
        if isinstance(value, dict) and value:
            yield from leaves_of(value, f"{prefix}{key}.", depth + 1)
        else:
            yield f"{prefix}{key}", value


def _declared(definition: ast.FunctionDef | ast.ClassDef) -> list[tuple[str, ast.expr | None, ast.expr | None]]:
    """Returns the name, annotation and default of each argument or field."""
    if isinstance(definition, ast.FunctionDef):
        return [(each.arg, each.annotation, default) for each, default in defaults_of(definition) if each.arg != "self"]
    for each in definition.body:
        if isinstance(each, ast.FunctionDef) and each.name == "__init__":
            return _declared(each)
    return [(dotted_name(each.target), each.annotation, each.value)
            for each in definition.body if isinstance(each, ast.AnnAssign)]


def settings_of(script: Script, definition: ast.FunctionDef | ast.ClassDef | None, prefix: str = "") -> list[Setting]:
    """Returns the arguments of a function or class, or a dataclass's fields. Nested dataclasses get dotted names."""
    if definition is None or prefix.count(".") >= MAX_DEPTH:
        return []
    settings = []
    for base in getattr(definition, "bases", []):
        inherited = script.definition(base)
        if inherited is not None and inherited.name != definition.name:
            settings += settings_of(script, inherited, prefix)
    for name, annotation, default in _declared(definition):
        nested = script.definition(annotation)
        if isinstance(nested, ast.ClassDef) and _declared(nested):
            settings += settings_of(script, nested, f"{prefix}{name}.")
            continue
        is_required = default is None
        if called_name(default) == "field":
            is_required = not any(keyword_argument(default, each) for each in ("default", "default_factory"))
            default = keyword_argument(default, "default")
        settings.append(Setting(prefix + name, literal(default), is_required=is_required))
    return list({each.name: each for each in settings}.values())
