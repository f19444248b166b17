"""Drafts a sweep file from the way in which a script takes its settings."""

from __future__ import annotations

import json
import os
import re
from typing import Any

from . import command_lines, config_files, ranges, reports
from .constants import from_constants, from_parameters_cell
from .hydra_config import from_hydra
from .script import Script
from .settings import Setting, Style, is_scalar, is_setting
from .wandb_config import from_wandb

MAX_GUESSED_AXES = 2
MAX_UNUSUAL_SETTINGS = 12


def to_yaml(value: Any) -> str:
    """Writes a value as YAML on one line. A string is quoted unless it would be read back as the same string."""
    if isinstance(value, (list, tuple)):
        return "[" + ", ".join(map(to_yaml, value)) + "]"
    is_plain = isinstance(value, str) and re.fullmatch(r"(?!(true|false|null)$)[A-Za-z_][\w./-]*", value, re.I)
    return str(value) if is_plain else json.dumps(value)


def guessed_value(setting: Setting) -> Any:
    """Returns the script's own value, or a usual one if it requires the setting."""
    kind = ranges.kind_of(setting.name)
    return kind.usual_value if setting.is_required and kind else setting.default


def guessed_axes(settings: list[Setting]) -> dict[str, list[Any]]:
    """Returns values for the settings that are most worth sweeping, one of each kind."""
    if any(each.is_swept for each in settings):
        return {}
    by_kind: dict[int, tuple[str, list[Any]]] = {}
    for each in settings:
        values = ranges.values_around(each.name, guessed_value(each))
        kind = ranges.kind_of(each.name)
        if kind and values and not each.note and not each.choices:
            by_kind.setdefault(ranges.KINDS.index(kind), (each.name, values))
    return dict(by_kind[kind] for kind in sorted(by_kind)[:MAX_GUESSED_AXES])


def choose_style(script: Script, notes: list[str]) -> Style:
    """Returns the first style that has something to sweep; or else the first that has any setting."""
    declared = from_parameters_cell(script)
    if declared is not None:
        return declared
    readers = [] if script.notebook else command_lines.READERS  # a notebook gets no flags
    options = next(filter(None, (read(script) for read in readers)), None)
    styles: list[Style | None] = [options]
    try:
        hydra = None if script.notebook else from_hydra(script)
        if hydra is not None:
            return hydra
        files = config_files.from_config_files(script, options)
        styles = [*files, options] if config_files.overrides_options(script) else [options, from_wandb(script), *files]
    except config_files.Unreadable as error:
        notes.append(f"The script's settings could not be drafted: {error}.")
        if script.imports_any("hydra"):
            return Style([])
    # Under `inject` the script would get no flags, and so none that it requires.
    if options is None or not (options.keys or any(each.is_required for each in options.settings)):
        styles.append(from_constants(script))
    found = [style for style in styles if style is not None and style.settings]
    sweepable = [style for style in found if guessed_axes(style.settings) or any(e.is_swept for e in style.settings)]
    return next(iter(sweepable + found), Style([]))


def parameter_line(setting: Setting, axes: dict[str, list[Any]]) -> str | None:
    """Returns the setting's line under `parameters`, which may be a comment; or None to leave it out."""
    name, value = to_yaml(setting.name), guessed_value(setting)
    if setting.note:
        return f"#  {name}: {setting.note}"
    if setting.is_swept:
        return f"  {name}: {to_yaml(setting.choices)}  # each trial runs one iteration of this loop"
    if setting.is_required and is_setting(setting.choices):
        return f"  {name}: {to_yaml(setting.choices)}"
    guess = "  # a guess, since the script has no default" if setting.is_required else ""
    if setting.name in axes:
        guess = guess or f"  # a guess, around the script's {to_yaml(value)}"
        return f"  {name}: {to_yaml(axes[setting.name])}{guess}"
    if is_scalar(value):
        others = f"  # or any of {to_yaml(setting.choices)}" if is_setting(setting.choices) else ""
        return f"  {name}: {to_yaml(value)}{others or guess}"
    if is_setting(value):
        return f"  {name}: {{value: {to_yaml(value)}}}"
    return f"#  {name}: the script needs this; give it a value" if setting.is_required else None


def draft_parameters(style: Style, notes: list[str], is_notebook: bool) -> str:
    """Returns the `parameters` key, and adds to `notes` what is left for the user to do."""
    settings = [each for each in style.settings if style.drafts_all or each.is_needed or each.is_required
                or each.is_swept or ranges.is_usual_parameter(each.name)]
    settings = list({each.name: each for each in settings or style.settings[:MAX_UNUSUAL_SETTINGS]}.values())
    axes = guessed_axes(settings)
    lines = {each.name: parameter_line(each, axes) or "" for each in settings}
    drafted = [line for line in lines.values() if line.startswith(" ")]
    missing = [each.name for each in settings if each.is_required and lines[each.name].startswith("#")]
    if missing:
        notes.append(f"The script needs {', '.join(missing)}, which could not be guessed; see the file's last lines.")
    if not drafted and is_notebook:
        notes.append("No setting was found in the notebook. Give it constants such as `lr = 0.1`, and list them under "
                     "'parameters', as in 'lr: [0.1, 0.01]'.")
    elif not drafted:
        notes.append("No setting was found in the script. Give it options, or constants such as `lr = 0.1` and "
                     "'inject: globals', and list them under 'parameters', as in 'lr: [0.1, 0.01]'.")
    elif not any(re.match(r"  \S+: \[", line) for line in drafted):
        notes.append("None of the settings has a name such as lr or dropout, so all are constants. "
                     "Turn those to sweep into lists.")
    comments = [line for line in lines.values() if line.startswith("#")]
    return "\n".join(["parameters:" if drafted else "parameters: {}", *drafted, *comments]) + "\n"


def answer(question: dict[str, Any]) -> dict[str, Any]:
    """Returns the parts of a sweep file for the script that `question` names, or a `problem`."""
    notes: list[str] = []
    path = question["script"]
    if path.endswith(".ipynb"):  # its folder becomes `workdir`
        os.chdir(os.path.dirname(path) or ".")
        path = os.path.basename(path)
    try:
        script = Script(path)
        script.with_local_modules()
    except SyntaxError as error:
        file = os.path.relpath(error.filename or path)
        place = f"{file}, line {error.lineno or 1}" if ", cell " in file else f"{file}:{error.lineno or 1}"
        return {"problem": f"{place} has a syntax error ({error.msg}). Fix it, or activate the Python that the script "
                           "is written for, and then draft the file again"}
    except (OSError, ValueError) as error:
        return {"problem": f"the script cannot be read ({error})"}
    style = choose_style(script, notes)
    parameters = draft_parameters(style, notes, script.notebook is not None)
    keys = list(style.keys) if parameters.startswith("parameters:\n") else []
    if any(script.fixed_outputs([])):
        keys.append("# cwd: trial  # the script writes to a fixed name; this gives each trial a folder of its own")
    if script.heavy_imports():
        keys.append(f"# preload: {to_yaml(script.heavy_imports())}  # import once, and fork each trial")
    return {"settings": "".join(f"{key}\n" for key in keys), "parameters": parameters, "notes": notes,
            "logged_names": reports.logged_names(script), "printed_lines": reports.printed_lines(script)}
