"""Finds mistakes that would waste a sweep, such as a script that never reads its parameters.

The `sweep` argument of these functions describes the sweep. script_inspection.cpp lists its keys.
"""

from __future__ import annotations

import ast
import difflib
import sys
from typing import Any, Iterator, Tuple

from .._trial.inject import called_name, mentions_names
from .script import OTHER_ARGUMENT_READERS, Script

Finding = Tuple[int, str]  # the script's line, and the message
MAX_FINDINGS = 20


def did_you_mean(name: str, known: list[str]) -> str:
    """Returns a hint that names the closest known name, or "" if none is close."""
    by_lowercase = {each.lower(): each for each in known}
    close = difflib.get_close_matches(name.lower(), by_lowercase, n=1, cutoff=0.7)
    return f"; did you mean '{by_lowercase[close[0]]}'?" if close else ""


def fixed_targets(script: Script) -> Iterator[ast.Name]:
    """Yields each name that is set by a loop or to a constant, anywhere in the script."""
    for node in ast.walk(script.tree):
        targets = [node.target] if isinstance(node, ast.For) else []
        if isinstance(node, ast.Assign) and not mentions_names(node.value):
            targets = node.targets
        for part in (part for target in targets for part in ast.walk(target)):
            if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store):
                yield part


def check_injection(script: Script, sweep: dict[str, Any]) -> Iterator[Finding]:
    """Finds parameters that `inject: globals` would not set, or that the script sets again out of its reach."""
    names = [site.name for site in script.sites]
    for name in sweep["parameters"]:
        if name not in names:
            hint = did_you_mean(name, names) or f"; add a line such as {name} = ... outside any function"
            yield 1, f"'{name}' is not set at the top level, so injecting it changes nothing{hint}"
    reached = {site.target for site in script.sites}
    for target in fixed_targets(script):
        if target.id in sweep["parameters"] and target.id in names and target not in reached:
            yield target.lineno, (f"injection does not reach this '{target.id}', so here the script's own value wins; "
                                  "remove it, unless you intend that")


def ignored_parameters_finding(script: Script, sweep: dict[str, Any]) -> Finding:
    """Words the warning for a script that reads no parameters."""
    lines = [site.expression.lineno for site in script.sites if site.name in sweep["parameters"]]
    hint = ("add 'inject: globals' to the sweep file, which overrides its constants" if lines else
            "read them with argparse, or make them top-level constants and add 'inject: globals'")
    times = f"{sweep['trials']:,} times" if sweep["trials"] < sys.maxsize else "over and over"
    return min(lines, default=1), (f"the script does not seem to read its parameters, so it would train one model "
                                   f"{times}; {hint}")


def check_options(modules: list[Script], sweep: dict[str, Any]) -> Iterator[Finding]:
    """Finds parameters that argparse would reject or misread. The script is the first of `modules`."""
    options = [(flag, option, module is modules[0])
               for module in modules for option in module.options() for flag in option.flags]
    for call in modules[0].calls:
        given = call.args + [keyword.value for keyword in call.keywords if keyword.arg == "args"]
        if called_name(call) == "parse_args" and given and isinstance(given[0], (ast.List, ast.Constant)):
            if getattr(given[0], "value", "") is not None:
                yield call.lineno, "parse_args is given its own arguments, so it ignores the trial's; remove them"
    if not options or not all(isinstance(flag, str) for flag, _, _ in options):
        return  # the options are defined elsewhere, or their names are computed
    for name in sweep["parameters"]:
        # argparse also accepts a prefix of an option's name.
        matches = [each for each in options if each[0] == f"--{name}"] or [
            each for each in options if each[0].startswith(f"--{name}")]
        if not matches:
            known = [flag.lstrip("-") for flag, _, _ in options]
            hint = did_you_mean(name, known) or "; add one, or drop the parameter"
            yield 1, f"the script has no option --{name}{hint}"
            continue
        _, option, is_in_script = matches[0]
        line = option.line if is_in_script else 1
        if option.setting("nargs") in ("+", "*") and name in sweep["lists"]:
            yield line, f"--{name} wants several words, but a list arrives as one: '[64, 32]'; use type=json.loads"
        if sweep["flags"] == "args_no_boolean_flags":
            continue
        if option.setting("action") == "store_true":
            yield line, f"--{name} takes no value; use ${{args_no_boolean_flags}} in 'command'"
        elif option.setting("type") == "bool" and name in sweep["sometimes_false"]:
            yield line, (f"with type=bool, argparse reads --{name}=False as true; make it action='store_true', "
                         "and use ${args_no_boolean_flags} in 'command'")


def check_parameters(script: Script, sweep: dict[str, Any]) -> Iterator[Finding]:
    """Checks that the parameters reach the script. Says nothing if it reads them in a way that we cannot follow."""
    modules = script.with_local_modules()
    if any(module.mentions(r"SWEEP_PARAMS|attr='params'.*'cleansweep'|'cleansweep'.*'params'") for module in modules):
        return
    if sweep["injects"]:
        yield from check_injection(script, sweep)
    elif any(module.mentions(OTHER_ARGUMENT_READERS) for module in modules):
        return
    elif any(module.mentions(r"\bparse_(known_|intermixed_)?args\b") for module in modules):
        if sweep["flags"]:
            yield from check_options(modules, sweep)
    elif sweep["trials"] > 1 and not sweep["passes_variables"]:
        yield ignored_parameters_finding(script, sweep)


def check_outputs(script: Script, sweep: dict[str, Any]) -> Iterator[Finding]:
    """Finds files that parallel trials would all write."""
    if sweep["jobs"] == 1 or sweep["trials"] == 1 or script.mentions("'chdir'"):
        return
    for path, line in script.fixed_outputs(sweep["parameters"] if sweep["injects"] else []):
        is_absolute = path.startswith("/")
        if is_absolute or not sweep["has_own_cwd"]:
            hint = ("write into $SWEEP_TRIAL_DIR" if is_absolute else
                    "add 'cwd: trial', which gives each a folder of its own")
            yield line, f"{sweep['jobs']} trials at once would all write {path!r}; {hint}"


def answer(sweep: dict[str, Any]) -> dict[str, Any]:
    """Returns the warnings about the sweep's script, and the modules that are worth preloading."""
    script = Script(sweep["script"])
    findings = [*check_parameters(script, sweep), *check_outputs(script, sweep)]
    return {"findings": findings[:MAX_FINDINGS], "heavy_imports": script.heavy_imports()}
