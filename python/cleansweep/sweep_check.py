"""Warns of what would waste a sweep of a script. Takes the sweep's facts as JSON, and answers in JSON."""

from __future__ import annotations

import ast
import difflib
import json
import sys
from typing import Any, Iterator, Tuple

from sweep_inject import called_name, mentions_names
from sweep_script import OTHER_ARGUMENT_READERS, Script

Finding = Tuple[int, str]  # the script's line, and the message


def did_you_mean(name: str, known: list[str]) -> str:
    by_lowercase = {each.lower(): each for each in known}
    close = difflib.get_close_matches(name.lower(), by_lowercase, n=1, cutoff=0.7)
    return f"; did you mean '{by_lowercase[close[0]]}'?" if close else ""


def fixed_targets(script: Script) -> Iterator[ast.Name]:
    """Each name that a loop or a constant sets, anywhere in the script."""
    for node in ast.walk(script.tree):
        targets = [node.target] if isinstance(node, ast.For) else []
        if isinstance(node, ast.Assign) and not mentions_names(node.value):
            targets = node.targets
        for part in (part for target in targets for part in ast.walk(target)):
            if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store):
                yield part


def check_injection(script: Script, sweep: dict[str, Any]) -> Iterator[Finding]:
    names = [site.name for site in script.sites]
    for name in sweep["parameters"]:
        if name not in names:
            mend = did_you_mean(name, names) or f"; add a line such as {name} = ... outside any function"
            yield 1, f"'{name}' is not set at the top level, so injecting it changes nothing{mend}"
    reached = {site.target for site in script.sites}
    for target in fixed_targets(script):
        if target.id in sweep["parameters"] and target.id in names and target not in reached:
            yield target.lineno, (f"injection does not reach this '{target.id}', so here the script's own value wins; "
                                  "remove it, unless that is meant")


def ignoring(script: Script, sweep: dict[str, Any]) -> Finding:
    lines = [site.expression.lineno for site in script.sites if site.name in sweep["parameters"]]
    mend = ("add 'inject: globals' to the sweep file, which overrides its constants" if lines else
            "read them with argparse, or make them top-level constants and add 'inject: globals'")
    times = f"{sweep['trials']:,} times" if sweep["trials"] < sys.maxsize else "over and over"
    return min(lines, default=1), (f"the script does not seem to read its parameters, so it would train one model "
                                   f"{times}; {mend}")


def check_options(modules: list[Script], sweep: dict[str, Any]) -> Iterator[Finding]:
    options = [(flag, option, module is modules[0])
               for module in modules for option in module.options() for flag in option.flags]
    for call in modules[0].calls:
        given = call.args + [keyword.value for keyword in call.keywords if keyword.arg == "args"]
        if called_name(call) == "parse_args" and given and isinstance(given[0], (ast.List, ast.Constant)):
            if getattr(given[0], "value", "") is not None:
                yield call.lineno, "parse_args is given its own arguments, so it ignores the trial's; remove them"
    if not options or not all(isinstance(flag, str) for flag, _, _ in options):
        return  # they are made elsewhere, or as it runs
    for name in sweep["parameters"]:
        # argparse accepts the beginning of a name.
        matches = [each for each in options if each[0] == f"--{name}"] or [
            each for each in options if each[0].startswith(f"--{name}")]
        if not matches:
            known = [flag.lstrip("-") for flag, _, _ in options]
            mend = did_you_mean(name, known) or "; add one, or drop the parameter"
            yield 1, f"the script has no option --{name}{mend}"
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
        yield ignoring(script, sweep)


def check_outputs(script: Script, sweep: dict[str, Any]) -> Iterator[Finding]:
    if sweep["jobs"] == 1 or sweep["trials"] == 1 or script.mentions("'chdir'"):
        return
    for path, line in script.fixed_outputs(sweep["parameters"] if sweep["injects"] else []):
        is_absolute = path.startswith("/")
        if is_absolute or not sweep["has_own_cwd"]:
            mend = ("write into $SWEEP_TRIAL_DIR" if is_absolute else
                    "add 'cwd: trial', which gives each a folder of its own")
            yield line, f"{sweep['jobs']} trials at once would all write {path!r}; {mend}"


def main() -> None:
    sweep = json.loads(sys.argv[1])
    script = Script(sweep["script"])
    findings = [*check_parameters(script, sweep), *check_outputs(script, sweep)]
    print(json.dumps({"findings": findings[:20], "heavy_imports": script.heavy_imports()}))


if __name__ == "__main__":
    main()
