"""Reads the first line of a `%%sweep` cell."""

from __future__ import annotations

import ast
import re
from typing import Any

EXAMPLE = "%%sweep units=32,64 dropout=0.1,0.2 --metric val_accuracy --goal maximize"
_SWITCHES = {"retry_failed", "retry_pruned", "accept_changes", "take_over"}
_TEXTS = {"name", "db", "metric"}  # keys whose values stay text even if they look like numbers


def _split(text: str, separators: str) -> list[str]:
    """Splits only outside brackets and quotes."""
    parts, depth = [""], 0
    for token in re.findall(r"""'[^']*'|"[^"]*"|.""", text):
        depth += (token in "([{") - (token in ")]}")
        if depth == 0 and token in separators:
            parts.append("")
        else:
            parts[-1] += token
    if depth != 0:
        raise ValueError(f"a bracket is not closed in {text!r}")
    return [part.strip() for part in parts if part.strip()]


def _value(text: str, namespace: dict[str, Any]) -> Any:
    if text.startswith("$") and not text.startswith("${"):
        if text[1:] not in namespace:
            raise ValueError(f"the notebook has no variable {text[1:]!r}")
        return namespace[text[1:]]
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError):
        if re.search(r"[(\[]|^\{", text):
            raise ValueError(f"{text} is not a literal; assign it to a variable, and write $variable") from None
        return {"true": True, "false": False, "null": None}.get(text, text)


def _definition(text: str, namespace: dict[str, Any]) -> Any:
    values = [_value(part, namespace) for part in _split(text, ",")]
    is_whole = len(values) == 1 and not text.startswith("(")  # a list, a dict, a variable or a constant
    return values[0] if is_whole else values


def parse_line(line: str, namespace: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Returns the parameters, and the other keywords for `run`. Raises ValueError."""
    parameters: dict[str, Any] = {}
    settings: dict[str, Any] = {}
    words: list[str] = []
    for word in _split(line, " \t"):
        if word.startswith("#"):
            break
        if words and (words[-1].endswith((",", "=")) or word.startswith((",", "="))):  # as in `units = 32, 64`
            words[-1] += word
        else:
            words.append(word)
    while words:
        key, sign, text = words.pop(0).partition("=")
        if not key.startswith("-"):
            if not text:
                raise ValueError(f"{key!r} has no values; write a line such as {EXAMPLE}")
            parameters[key] = _definition(text, namespace)
            continue
        name = {"j": "jobs", "sweep": "name"}.get(key.lstrip("-"), key.lstrip("-").replace("-", "_"))
        if name in _SWITCHES and not sign:
            settings[name] = True
            continue
        if not sign and not words:
            raise ValueError(f"{key} needs a value")
        text = text if sign else words.pop(0)
        settings[name] = text if name in _TEXTS and text[:1].isalnum() else _value(text, namespace)
    if not parameters:
        raise ValueError(f"name the variables to sweep, as in {EXAMPLE}")
    return parameters, settings
