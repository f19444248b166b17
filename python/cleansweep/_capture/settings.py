"""Hooks for the libraries from which a script takes its settings. They do not depend on `capture`."""

from __future__ import annotations

import copy
import functools
import json
import os
import sys
from typing import Any

from .._trial import files, notes
from .wrapping import Arguments, wrap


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
    original = wandb.init

    # Unlike the other hooks, this one may raise: a trial that trains its defaults would be ranked wrongly.
    @functools.wraps(original)
    def init(*args: Any, **kwargs: Any) -> Any:
        run = original(*args, **kwargs)
        parameters = json.loads(os.environ.get("SWEEP_PARAMS", "{}"))
        if parameters:
            lock = getattr(run.config, "merge_locked", None) or run.config.update_locked  # in older releases
            lock(_with_nested_copies(parameters, run.config), user="sweep", _allow_val_change=True)
            notes.note_delivery("its values, in wandb.config")
        return run

    wandb.init = init
    setattr(sys.modules[init.__module__], "init", init)  # pickle looks it up there


def hook_hydra_files(module: Any) -> None:
    """Notes the hashes of the files that Hydra composes, as it does those of modules."""

    def after_load(call: Arguments) -> None:
        source = call["self"]
        files.note_if_local(os.path.realpath(os.path.join(source.path, source._normalize_file_name(call["config_path"]))))

    wrap("hydra", module.FileConfigSource, "load_config", after=after_load)
