"""Finds the constants and loops that `inject: globals` can override."""

from __future__ import annotations

import ast
import re
from typing import Any

from .._trial.sites import argument_sites
from .._trial.syntax import called_name, is_literal, literal, mentions_names
from .ranges import is_usual_parameter
from .script import Script
from .settings import MAX_VALUES, Setting, Style, is_setting

# Names of counters and results, which should not become parameters.
NOT_A_SETTING = re.compile(
    r"^_|^[a-z]$|best|count|total|correct|running|history|results|^(epoch|step|fold|batch|idx)$", re.I)
KEY = "inject: globals  # overrides the script's own values as it runs; the file is not touched"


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


def _loops(script: Script) -> list[Setting]:
    constants = script.constants()
    loops = {site.name: loop_values(site.expression, constants) for site in script.sites
             if site.loop is not None and is_training_loop(site.loop)}
    return [Setting(name, choices=values, is_swept=True) for name, values in loops.items()
            if isinstance(values, (list, tuple)) and is_setting(values)
            and name.rpartition(".")[2] not in ("phase", "split", "mode")]


def _constants(module: Script, script: Script) -> list[Setting]:
    """Returns a module's constants, apart from defaults that its callers always override."""
    prefix = "" if module is script else module.module_name(script) + "."
    looped_over = {getattr(site.expression, "id", "") for site in module.sites if site.is_loop}
    counters = {getattr(node.target, "id", "") for node in ast.walk(module.tree)
                if isinstance(node, ast.AugAssign) and isinstance(node.op, ast.Add)}
    arguments = [site for each in script.with_local_modules() for site in argument_sites(each.tree)]
    overridden = {site.name.split(".", site.name.count(".") - 1)[-1] for site in arguments
                  if mentions_names(site.expression)}
    defined = {getattr(node, "name", "") for node in module.tree.body}
    has_unknown_arguments = {called_name(call) for each in script.with_local_modules() for call in each.calls
                             if any(keyword.arg is None for keyword in call.keywords)}
    settings: dict[str, Setting] = {}
    used: set[ast.expr] = set()
    # A constant in a call beats the default that it overrides, and one in a library's call is the last resort.
    own_calls = [site for site in module.sites if site.is_argument and site.name.partition(".")[0] in defined]
    for site in [*own_calls, *module.sites]:
        owner, _, word = site.name.rpartition(".")
        if site.is_loop or site.expression in used or not is_literal(site.expression) or NOT_A_SETTING.search(word):
            continue
        if word in looped_over | counters or site.name in overridden or owner in has_unknown_arguments:
            continue
        is_plain = not owner and module is script
        if is_setting(literal(site.expression)) and (is_plain or is_usual_parameter(word)):
            used.add(site.expression)
            settings.setdefault(site.name, Setting(prefix + site.name, literal(site.expression), is_needed=is_plain))
    return list(settings.values())


def from_constants(script: Script) -> Style:
    loops = _loops(script)
    constants = [each for module in script.with_local_modules() for each in _constants(module, script)]
    return Style(loops + [each for each in constants if each.name not in {loop.name for loop in loops}], [KEY])
