"""Finds the YAML, JSON or TOML file from which a script takes its settings."""

from __future__ import annotations

import ast
import functools
import glob
import importlib
import json
import os
import re
import shlex
import site
from typing import Any, Iterator

from .._trial.syntax import dotted_name
from .finding import Finding
from .script import Script
from .settings import Setting, Style, command_key, leaves_of

ENDINGS = (".yaml", ".yml", ".json", ".toml")
LOADERS = ("safe_load", "yaml.load", "json.load", "tomllib.load")
MAX_BYTES = 1 << 20
OPTION_FOR_CONFIG = re.compile(r"^(c|cfg|conf|config|params|hparams|settings)([_-]?(file|path))?$")


class Unreadable(Exception):
    """The message says why, and is shown to the user."""


def _library(*names: str) -> Any:
    site.main()  # Python was started without it, since it is slow
    for name in names:
        try:
            return importlib.import_module(name)
        except ImportError:
            continue
    raise Unreadable(f"this Python has no {names[0]} module; activate the script's environment first")


def _parse_yaml(content: bytes) -> Any:
    yaml = _library("yaml")

    class Loader(yaml.SafeLoader):  # type: ignore[name-defined,misc]
        """Skips values with tags, which only the script's own loader knows."""

    Loader.add_multi_constructor("", lambda *_: None)
    return yaml.load(content, Loader)


@functools.lru_cache(maxsize=None)
def load(path: str) -> Any:
    """Parses a file with the script's own libraries. Raises Unreadable."""
    try:
        with open(path, "rb") as file:
            content = file.read(MAX_BYTES)
        if path.lower().endswith(".toml"):
            return _library("tomllib", "tomli", "toml").loads(content.decode("utf-8-sig"))
        return json.loads(content) if path.lower().endswith(".json") else _parse_yaml(content)
    except Exception as error:
        raise Unreadable(f"{os.path.relpath(path)} cannot be read: {' '.join(str(error).split())}") from None


def settings_in(tree: Any) -> list[Setting]:
    """Returns a parsed file's settings. PyYAML takes 1e-3 for a text, and so it is converted here."""
    return [Setting(name, float(value) if isinstance(value, str) and re.fullmatch(r"[\d.]+e[-+]?\d+", value) else value)
            for name, value in leaves_of(tree) if not (isinstance(value, str) and re.search(r"\$\{|^\?\?\?$", value))]


def named_files(script: Script) -> list[str]:
    """Returns the existing files whose names are in the code, apart from those that it writes."""
    written = {path for path, _ in script.fixed_outputs([])}
    paths = []
    for module in script.with_local_modules():
        texts = [node.value for node in ast.walk(module.tree) if isinstance(node, ast.Constant)
                 and isinstance(node.value, str) and len(node.value) < 300 and "\0" not in node.value]
        beside = os.path.dirname(module.path)
        # The name may be joined to a folder, as in Path(__file__).parent / "configs" / "base.yaml".
        folders = ["", beside, *(os.path.join(beside, each) for each in texts if re.fullmatch(r"conf\w*|cfgs?", each))]
        for name in (each for each in texts if each.lower().endswith(ENDINGS) and each not in written):
            paths += [os.path.relpath(path) for path in (os.path.join(folder, name) for folder in folders)
                      if os.path.isfile(path) and os.path.getsize(path) <= MAX_BYTES][:1]
    return list(dict.fromkeys(paths))


def _likely_files(script: Script) -> list[str]:
    """Returns the files that a required --config option could mean, the likeliest first."""
    folders = {"", glob.escape(os.path.dirname(script.path))}
    paths = {os.path.relpath(path) for folder in folders for pattern in ("*", "conf*/*", "cfg*/*")
             for path in glob.glob(os.path.join(folder, pattern)) if path.lower().endswith(ENDINGS)}
    paths -= {"sweep.yaml", "pyproject.toml", "environment.yml", "environment.yaml", "package.json"}
    return sorted(paths, key=lambda path: (not re.search("config|default|base|train", os.path.basename(path)), path))


def overrides_options(script: Script) -> bool:
    """Whether the script copies values onto its parsed options, as from a file that beats them."""
    owners = {dotted_name(call.args[0]) for call in script.calls_to("setattr") if call.args}
    updates = [ast.dump(call.func) for call in script.calls_to("update")]
    return bool(owners & {"args", "opt", "opts"}) or any(re.search("id='vars'|'__dict__'", each) for each in updates)


def from_config_files(script: Script, options: Style | None) -> list[Style]:
    """Returns a style for each file that the script may read. `options` are those of its command line."""
    settings = options.settings if options else []
    option = next((each for each in settings if OPTION_FOR_CONFIG.match(each.name) and each.default is None), None)
    named = named_files(script)
    words = options.keys[0][len(command_key("")):].replace("${args}", "") if options and options.keys else ""
    if option is not None and (option.is_required or not named):
        words += "${config_file}" if option.note else f"--{option.name} ${{config_file}}"
        named = _likely_files(script)[:5]
    elif not named and script.mentions(r"\bargv\b") and script.calls_to(*LOADERS):
        words, named = "${config_file}", _likely_files(script)[:5]
    still_required = [Setting(each.name, is_required=True, note="the script needs this; give it in a 'command'")
                      for each in settings if each.is_required and each is not option]
    styles = []
    # Of files that the script merges, the last one wins. Among those that it could be given, the first is likeliest.
    for path in named if "${config_file}" in words else reversed(named):
        written = path if shlex.quote(path) == path else json.dumps(path)
        keys = [f"config_file: {written}  # each trial gets its own copy; this file is not touched"]
        if len(named) > 1:
            keys.append(f"# The script may also read {', '.join(json.dumps(each) for each in named if each != path)}.")
        styles.append(Style(settings_in(load(path)) + still_required, keys + ([command_key(words)] if words else [])))
    return styles


def check_other_files(script: Script, sweep: dict[str, Any]) -> Iterator[Finding]:
    """Finds the parameters that a file of the script's sets too, apart from `config_file`."""
    own = os.path.realpath(sweep["config_file"]) if sweep["config_file"] else None
    for path in (path for path in named_files(script) if os.path.realpath(path) != own):
        try:
            tree = load(path)
        except Unreadable:
            continue
        names = {name.replace("-", "_") for name, _ in leaves_of(tree)}
        both = [name for name in sweep["varying"] if name.replace("-", "_") in names]
        if both:
            yield Finding(1, f"{path} sets '{both[0]}' too; if the script lets that value win, sweep it there with "
                             f"'config_file: {path}'", parameter=both[0])
