"""Finds the constants and loops that `inject: globals` can override."""

from __future__ import annotations

import ast
import re
from typing import Any

from .._trial.sites import Site
from .._trial.syntax import called_name, dotted_name, is_literal, literal
from .check_injection import definition_among, sites_by_parameter
from .overrides import find_overrides
from .ranges import is_usual_parameter, values_around
from .script import Script
from .settings import MAX_VALUES, Setting, Style, is_setting

# Names of counters and results, which should not become parameters.
NOT_A_SETTING = re.compile(
    r"^_|^[a-z]$|best|count|total|correct|running|history|results|^(epoch|step|fold|batch|idx)$", re.I)
MAX_SETTINGS = 60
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


def _is_library_setting(module: Script, site: Site, sites: list[Site]) -> bool:
    """Whether an argument of a library's function is worth sweeping: every call must give it, as one constant."""
    callee, _, word = site.name.rpartition(".")
    calls = [call for call in module.calls if dotted_name(call.func) == callee]
    # A layer's `units` may well be the number of classes.
    return len(calls) == len(sites) and word not in ("units", "width") and (
        bool(values_around(word, literal(site.expression))) or word.endswith("epochs"))


def _value_in_effect(script: Script, name: str) -> tuple[Any, list[Site]]:
    """Returns the constant that the setting ends up with, and its sites. It is None if there is no single one."""
    places = sites_by_parameter(script, [name])[name]
    if not places:
        return None, []
    home, first = definition_among(places)
    sites = [site for _, site in places]
    later = [site for site in sites if site is not first and "." in name] or sites
    values = {repr(literal(site.expression)) for site in (sites if first.is_argument else later)}
    is_overridden = any(not each.is_conditional for each in find_overrides(script, first.name, sites, home))
    if len(values) > 1 or (is_overridden and "." in first.name) or any(site.is_loop for site in sites):
        return None, []
    if first.is_argument and not _is_library_setting(home, first, sites):
        return None, []
    return literal(later[-1].expression), sites


def _constants(script: Script) -> list[Setting]:
    """Returns the settings that have one value. Drafting one as it is must not change what the script does."""
    settings = []
    used: set[ast.expr] = set()
    for module in script.with_local_modules():
        prefix = "" if module is script else module.module_name(script) + "."
        looped_over = {getattr(site.expression, "id", "") for site in module.sites if site.is_loop}
        counters = {getattr(node.target, "id", "") for node in ast.walk(module.tree)
                    if isinstance(node, ast.AugAssign) and isinstance(node.op, ast.Add)}
        for name in dict.fromkeys(site.name for site in module.sites if is_literal(site.expression)):
            word = name.rpartition(".")[2]
            is_plain = word == prefix + name
            is_wanted = is_plain or is_usual_parameter(word)
            if not is_wanted or NOT_A_SETTING.search(word) or word in looped_over | counters:
                continue
            value, sites = _value_in_effect(script, prefix + name)
            if is_setting(value) and not used & {site.expression for site in sites}:
                used.update(site.expression for site in sites)
                settings.append(Setting(prefix + name, value, is_needed=is_plain))
            if len(settings) == MAX_SETTINGS:
                return settings
    return settings


def from_parameters_cell(script: Script) -> Style | None:
    """Returns the settings of a notebook's cell that is tagged `parameters`."""
    sites = [site for site in script.sites if script.notebook and script.notebook.is_in_parameters_cell(site)]
    values = {site.name: literal(site.expression) for site in sites if not site.is_loop and not site.is_argument}
    settings = [Setting(name, value) for name, value in values.items() if is_setting(value)]
    return Style(settings[:MAX_SETTINGS], drafts_all=True) if settings else None


def from_constants(script: Script) -> Style:
    return Style(_loops(script) + _constants(script), [] if script.notebook else [KEY])
