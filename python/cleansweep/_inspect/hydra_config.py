"""Works out a Hydra script's settings from its files, without running it."""

from __future__ import annotations

import ast
import copy
import glob
import os
import re
from typing import Any, Iterator

from .._trial.syntax import keyword_argument, literal
from . import config_files
from .finding import ADVICE, CANNOT_RUN, Finding, did_you_mean
from .script import Script
from .settings import MAX_DEPTH, Setting, Style, leaves_of, settings_of


def main_decorator(script: Script) -> ast.Call | None:
    return next(iter(script.calls_to("hydra.main")), None)


class Composer:
    """Follows the defaults lists from the primary file, as Hydra does in the usual cases."""

    def __init__(self, script: Script, decorator: ast.Call, reads_all_options: bool = False) -> None:
        folder, name = [*map(literal, decorator.args), None, None][:2]
        folder = literal(keyword_argument(decorator, "config_path"), folder)
        self.name = re.sub(r"\.ya?ml$", "", str(literal(keyword_argument(decorator, "config_name"), name)))
        self.folder = os.path.join(os.path.dirname(script.path), folder or "")
        self.reads_all_options = reads_all_options
        self.values: dict[str, Any] = {}
        self.groups: dict[str, Setting] = {}
        self.is_exact = not any(module.mentions("ConfigStore") for module in script.with_local_modules())
        self._read(self.name, "", 0)

    def is_in_every_option(self, name: str) -> bool:
        """Whether the key would still be there after another option was chosen for its group."""
        for path, group in self.groups.items():
            package = path.replace("/", ".") + "."
            trees = [config_files.load(os.path.join(self.folder, path, f"{option}.yaml"))
                     for option in group.choices if name.startswith(package)]
            has_it = [name in dict(leaves_of(tree, package)) for tree in trees if "defaults" not in (tree or {})]
            if any(has_it) and not all(has_it):
                return False
        return True

    def _read(self, path: str, package: str, depth: int) -> None:
        file = os.path.join(self.folder, re.sub(r"\.ya?ml$", "", path) + ".yaml")
        if not os.path.isfile(file) or depth > MAX_DEPTH:
            self.is_exact = False
            return
        with open(file, "rb") as text:
            directive = re.search(rb"^#\s*@package\s+([\w.]+)", text.read(1000), re.MULTILINE)
        if directive and directive[1] != b"_group_":
            package = directive[1].decode().replace("_global_", "").strip(".")
        tree = copy.copy(config_files.load(file)) or {}
        entries = tree.pop("defaults", None) or [] if isinstance(tree, dict) else []
        for entry in entries if "_self_" in entries else [*entries, "_self_"]:
            if entry == "_self_":
                self.values.update(leaves_of(tree, f"{package}." if package else ""))
            elif isinstance(entry, dict):
                for group, option in entry.items():
                    self._read_group(str(group), option, os.path.dirname(path), package, depth)
            else:
                self.is_exact &= not re.search("[/@]", str(entry))
                self._read(os.path.join(os.path.dirname(path), str(entry)), package, depth + 1)

    def _read_group(self, group: str, option: Any, folder: str, package: str, depth: int) -> None:
        group = group.split()[-1]  # after "override" or "optional"
        if group.lstrip("/").startswith("hydra"):
            return
        self.is_exact &= not re.search("^/|@", group) and not isinstance(option, list)
        path = os.path.join(folder, group).lstrip("/")
        pattern = os.path.join(glob.escape(os.path.join(self.folder, path)), "*.yaml")
        options = sorted(os.path.basename(each)[:-len(".yaml")] for each in glob.glob(pattern))
        is_required = option == "???"
        self.groups[path] = Setting(path, None if is_required else option, options, is_required,
                                    is_needed=len(options) > 1 and isinstance(option, str))
        inner = ".".join(filter(None, [package, *group.split("/")]))
        self.is_exact &= bool(options)
        for each in options if self.reads_all_options else [option] if option in options else []:
            self._read(os.path.join(path, each), inner, depth + 1)


def from_hydra(script: Script) -> Style | None:
    decorator = main_decorator(script)
    if decorator is None:
        return None
    composer = Composer(script, decorator)
    stored = [each for call in script.calls_to("store") if literal(keyword_argument(call, "name")) == composer.name
              for each in settings_of(script, script.definition(keyword_argument(call, "node")))]
    written = config_files.settings_in({name: value for name, value in composer.values.items()
                                        if not name.startswith("hydra.") and composer.is_in_every_option(name)})
    missing = [Setting(name, is_required=True) for name, value in composer.values.items() if value == "???"]
    return Style(list({each.name: each for each in [*composer.groups.values(), *stored, *written, *missing]}.values()))


def check_names(script: Script, sweep: dict[str, Any]) -> Iterator[Finding]:
    """Finds parameters that are no key of the configuration, under any choice of its groups."""
    decorator = main_decorator(script)
    if decorator is None or not sweep["overrides"]:
        return
    try:
        composer = Composer(script, decorator, reads_all_options=True)
    except config_files.Unreadable:
        return
    known = [*composer.values, *composer.groups]
    # An override may itself bring in keys, as +experiment=large does.
    is_exact = composer.is_exact and not any(re.match(r"[+~]|hydra\.searchpath", name) for name in sweep["leaves"])
    for name in sweep["leaves"] if is_exact else []:
        is_known = any(f"{key}.".startswith(f"{name}.") for key in known) or any(
            name.startswith(f"{key}.") for key in composer.values)
        if is_known or re.search("^hydra|@", name):
            continue
        hint = did_you_mean(name, known)
        if sweep["overrides"] != "args_override_hydra":
            yield Finding(decorator.lineno, f"the configuration has no key '{name}'"
                          + (hint or f"; to add it, name the parameter '+{name}'"), CANNOT_RUN, parameter=name)
        elif hint:
            yield Finding(decorator.lineno, f"'{name}' would be added to the configuration as a new key{hint}", ADVICE,
                          parameter=name)
