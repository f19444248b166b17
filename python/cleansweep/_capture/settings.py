"""Hooks for the libraries from which a script takes its settings. They do not depend on `capture`."""

from __future__ import annotations

import copy
import functools
import json
import os
import re
import sys
from typing import Any

from .._trial import files, notes
from .wrapping import Arguments, wrap

# Libraries keep their records in these folders, and read them back.
_RESULTS = re.compile(r"(^|/)(\.\w+|checkpoints|lightning_logs|logs|mlruns|multirun|outputs?|results|runs|wandb)/")
# These libraries take every flag, or else fail.
_PARSERS = re.compile(
    r"\b(import|from) +(fire|typer|tyro|hydra|jsonargparse|simple_parsing)\b|HfArgumentParser|from_cli")


def _left_to_script(parameters: dict[str, Any], config: Any) -> set[str]:
    """Returns the parameters that the script has taken in another way, and itself puts into the config.

    It may have converted them, as from "64,32" to a list, and must then read back its own values.
    """
    code = "\n".join(files.read(path).decode(errors="replace") for path in notes.local_files if path.endswith(".py"))
    arguments = "\n".join(["", *sys.argv[1:], ""])
    sets_later = re.search(r"\bconfig\.update\(", code)

    def is_taken(name: str) -> bool:
        word = re.escape(name)
        is_passed = re.search(rf"\n[-+]*{word}[=.\n]", arguments)
        is_parsed = _PARSERS.search(code) or re.search(rf"[\"']--{word}[\"'/]|DEFINE_\w+\(\s*[\"']{word}[\"']", code)
        return bool(is_passed and is_parsed) or name in notes.injected_names or "SWEEP_CONFIG_FILE" in os.environ

    return {name for name in parameters if is_taken(name) and (name.partition(".")[0] in config or sets_later)}


def _with_nested_copies(parameters: dict[str, Any], config: Any) -> dict[str, Any]:
    """Also sets `optimizer.lr` within the script's own `optimizer`, if that is a dictionary that has `lr`."""
    values = dict(parameters)
    for name, value in parameters.items():
        first, *path = name.split(".")
        group = owner = copy.deepcopy(values.get(first, config.get(first))) if path else None
        for key in path[:-1]:
            owner = owner.get(key) if isinstance(owner, dict) else None
        if isinstance(owner, dict) and path[-1] in owner:
            owner[path[-1]] = value
            values[first] = group
    return values


def hook_wandb_config(wandb: Any) -> None:
    """Puts the trial's values into each run's `config`, and locks them, as W&B's own agent does."""
    if not hasattr(wandb, "init"):  # it is another module of that name
        return
    original = wandb.init

    # Unlike the other hooks, this one may raise: a trial that trains its defaults would be ranked wrongly.
    @functools.wraps(original)
    def init(*args: Any, **kwargs: Any) -> Any:
        run = original(*args, **kwargs)
        parameters = json.loads(os.environ.get("SWEEP_PARAMS", "{}"))
        for name in _left_to_script(parameters, run.config):
            del parameters[name]
        if parameters:
            lock = getattr(run.config, "merge_locked", None) or run.config.update_locked  # in older releases
            lock(_with_nested_copies(parameters, run.config), user="sweep", _allow_val_change=True)
            notes.note_delivery("its values, in wandb.config")
        return run

    wandb.init = init
    setattr(sys.modules[init.__module__], "init", init)  # pickle looks it up there


def hook_settings_reader(module: Any) -> None:
    """Notes the hashes of the files that PyYAML or tomllib reads, as those of modules are. Hydra uses PyYAML."""

    def before_load(call: Arguments) -> None:
        name = getattr(call.get("stream", call.get("fp")), "name", None)
        if not isinstance(name, str) or _RESULTS.search(os.path.relpath(files.original(name))):
            return
        path = files.original(name)
        if files.frozen(path) != path or not files.is_from_this_attempt(path):
            files.note_if_local(path)

    if hasattr(module, "load"):
        wrap(module.__name__, module, "load", before_load)
