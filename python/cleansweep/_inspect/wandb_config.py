"""Finds the settings that a script reads from `wandb.config`."""

from __future__ import annotations

import ast
import os
from typing import Any, Iterator

from .._trial.syntax import called_name, dotted_name, keyword_argument, literal
from . import config_files
from .finding import ADVICE, CANNOT_RUN, LIKELY_WASTE, Finding, did_you_mean
from .script import Script
from .settings import Setting, Style, leaves_of

# The methods of `config`, and what they do to it.
WRITING = {"update", "setdefaults", "persist"}
READING = {"get", "items", "keys", "as_dict"}


def _config_nodes(module: Script) -> list[ast.Attribute]:
    """Returns each `wandb.config`, and each `config` of a run."""
    runs = {"wandb", "wandb.run"}
    for node in ast.walk(module.tree):
        if isinstance(node, ast.Assign) and called_name(node.value) == "init":
            runs.update(map(dotted_name, node.targets))
        elif isinstance(node, ast.withitem) and called_name(node.context_expr) == "init":
            runs.add(dotted_name(node.optional_vars))
    runs.update(alias.asname for node in ast.walk(module.tree) if isinstance(node, ast.Import)
                for alias in node.names if alias.name == "wandb" and alias.asname)
    return [node for node in ast.walk(module.tree) if isinstance(node, ast.Attribute) and node.attr == "config"
            and (called_name(node.value) == "init" or dotted_name(node.value) in runs - {""}
                 or dotted_name(node.value).endswith(".experiment"))]


def is_read(script: Script) -> bool:
    """Whether the code takes values from the config, and does not only log its own to it."""
    modules = script.with_local_modules()
    if not any(module.mentions("(?i)wandb") for module in modules):
        return False
    for module in modules:
        writes = {node.value for node in ast.walk(module.tree) if isinstance(node, (ast.Attribute, ast.Subscript))
                  and (isinstance(node.ctx, ast.Store) or getattr(node, "attr", "") in WRITING)}
        if any(isinstance(node.ctx, ast.Load) and node not in writes for node in _config_nodes(module)):
            return True
    return False


def _reads(script: Script) -> dict[str, Any]:
    """Returns each key that is read by name, with the default that its `get` gives."""
    keys: dict[str, Any] = {}
    for module in script.with_local_modules():
        nodes = _config_nodes(module)
        names = {dotted_name(node) for node in nodes} | {"config", "cfg"}
        names.update(dotted_name(target) for node in ast.walk(module.tree)
                     if isinstance(node, ast.Assign) and node.value in nodes for target in node.targets)
        for node in ast.walk(module.tree):
            if isinstance(node, (ast.Attribute, ast.Subscript)) and dotted_name(node.value) in names - {""}:
                keys.setdefault(dotted_name(node).rpartition(".")[2], None)
            if isinstance(node, ast.Call) and node.args and dotted_name(node.func) in {f"{each}.get" for each in names}:
                keys[str(literal(node.args[0]))] = literal(node.args[1]) if len(node.args) > 1 else None
    return {key: value for key, value in keys.items() if key and key not in WRITING | READING}


def _literal_mapping(node: ast.AST | None, script: Script) -> Any:
    """Evaluates a dictionary, or a call such as `dict(lr=0.1)`, as far as it is made of constants."""
    if isinstance(node, ast.Name):
        sites = [site for site in script.sites if site.name.rpartition(".")[2] == node.id and site.target]
        node = sites[0].expression if sites else None
    if isinstance(node, ast.Dict):
        return {literal(key): _literal_mapping(value, script) for key, value in zip(node.keys, node.values)}
    if called_name(node) in ("dict", "SimpleNamespace", "Namespace"):
        return {each.arg: _literal_mapping(each.value, script) for each in getattr(node, "keywords")}
    return literal(node)


def _defaults(script: Script) -> dict[str, Any]:
    defaults: dict[str, Any] = {}
    if os.path.isfile("config-defaults.yaml"):
        entries = config_files.load("config-defaults.yaml") or {}
        defaults.update({key: each.get("value") for key, each in entries.items() if isinstance(each, dict)})
    for module in script.with_local_modules():
        for call in module.calls_to("init", "WandbLogger"):
            given = _literal_mapping(keyword_argument(call, "config"), module)
            defaults.update(given if isinstance(given, dict) else {})
        for site in module.sites:
            if site.name.split(".")[-2:-1] == ["config"] and not isinstance(site.target, (ast.Name, type(None))):
                defaults.setdefault(site.name.rpartition(".")[2], literal(site.expression))
    return defaults


def keys_of(script: Script) -> list[str]:
    """Returns the names that the config is known to have."""
    try:
        return list(dict.fromkeys([*_reads(script), *dict(leaves_of(_defaults(script)))]))
    except config_files.Unreadable:
        return list(_reads(script))


def from_wandb(script: Script) -> Style | None:
    if not is_read(script):
        return None
    defaults = _defaults(script)
    # A script that is written for an agent has no defaults, and needs every key that it reads.
    has_unknown_defaults = any(keyword_argument(call, "config") for call in script.calls_to("init")) and not defaults
    unset = [Setting(key, default, is_required=default is None and not has_unknown_defaults)
             for key, default in _reads(script).items() if key not in defaults]
    return Style(config_files.settings_in(defaults) + unset)


def check_names(script: Script, sweep: dict[str, Any]) -> Iterator[Finding]:
    """Finds the varying parameters that the code never mentions."""
    mentioned = {word for module in script.with_local_modules() for node in ast.walk(module.tree)
                 for word in (getattr(node, "attr", None), getattr(node, "arg", None), getattr(node, "value", None),
                              getattr(node, "id", None)) if isinstance(word, str)}
    known = keys_of(script)
    unpassed = [key for key in known if key not in sweep["leaves"]]
    for name in sweep["varying"]:
        if not {name, name.rpartition(".")[2]} & {*mentioned, *known} and name not in sweep["used_elsewhere"]:
            hint = did_you_mean(name, unpassed)
            # Without a near name, the script may hand the whole config to a library.
            listed = f"; it has {', '.join(known[:10])}" if known else ""
            yield Finding(1, f"the script never reads '{name}' from wandb.config{hint or listed}",
                          CANNOT_RUN if hint else LIKELY_WASTE if known else ADVICE, parameter=name)


def check_misuse(script: Script) -> Iterator[Finding]:
    """Finds the lines that keep a trial's values out of the config."""
    for call in script.calls_to("wandb.agent"):
        yield Finding(call.lineno, "wandb.agent runs a sweep of its own in every trial; call its function directly",
                      LIKELY_WASTE)
    for node in _config_nodes(script) if is_read(script) else []:
        if isinstance(node.ctx, ast.Store):
            yield Finding(node.lineno, "this replaces wandb.config, and the trial's values with it; pass the defaults "
                                       "as wandb.init(config=...)", LIKELY_WASTE)
