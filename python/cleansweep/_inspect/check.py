"""Finds mistakes that would waste a sweep, such as a script that never reads its parameters.

The `sweep` argument of these functions describes the sweep. script_inspection.cpp lists its keys.
"""

from __future__ import annotations

import ast
import sys
from typing import Any, Iterator

from .._trial.syntax import called_name, defaults_of
from . import config_files, hydra_config, wandb_config
from .check_injection import check_injection
from .finding import ADVICE, CANNOT_RUN, LIKELY_WASTE, Finding, did_you_mean
from .script import OTHER_ARGUMENT_READERS, Script

MAX_FINDINGS = 20


def ignored_parameters_finding(script: Script, sweep: dict[str, Any]) -> Finding:
    """Words the warning for a script that reads no parameters."""
    lines = [site.expression.lineno for site in script.sites if site.name in sweep["leaves"]]
    hint = ("add 'inject: globals' to the sweep file, which overrides its constants" if lines else
            "`sweep init` drafts a file with 'inject' or 'config_file' for it; or read them with argparse")
    times = f"{sweep['trials']:,} times" if sweep["trials"] < sys.maxsize else "over and over"
    return Finding(min(lines, default=1), "the script does not seem to read its parameters, so it would train one "
                                          f"model {times}; {hint}", LIKELY_WASTE)


def check_options(modules: list[Script], sweep: dict[str, Any], is_strict: bool) -> Iterator[Finding]:
    """Finds parameters that argparse would reject or misread. The script is the first of `modules`."""
    options = [(flag, option, module is modules[0])
               for module in modules for option in module.options() for flag in option.flags]
    for call in modules[0].calls:
        given = call.args + [keyword.value for keyword in call.keywords if keyword.arg == "args"]
        if called_name(call) == "parse_args" and given and isinstance(given[0], (ast.List, ast.Constant)):
            if getattr(given[0], "value", "") is not None:
                yield Finding(call.lineno, "parse_args is given its own arguments, so it ignores the trial's; "
                                           "remove them", LIKELY_WASTE)
    if not options or not all(isinstance(flag, str) for flag, _, _ in options):
        return  # the options are defined elsewhere, or their names are computed
    for name in sweep["parameters"]:
        # argparse also accepts a prefix of an option's name.
        matches = [each for each in options if each[0] == f"--{name}"] or [
            each for each in options if each[0].startswith(f"--{name}")]
        if not matches:
            known = [flag.lstrip("-") for flag, _, _ in options]
            hint = did_you_mean(name, known) or "; add one, or drop the parameter"
            yield Finding(1, f"the script has no option --{name}{hint}",
                          ADVICE if is_strict or name not in sweep["varying"] else LIKELY_WASTE, parameter=name)
            continue
        _, option, is_in_script = matches[0]
        line = option.line if is_in_script else 1
        if option.setting("nargs") in ("+", "*") and name in sweep["lists"]:
            yield Finding(line, f"--{name} wants several words, but a list arrives as one: '[64, 32]'; "
                                "use type=json.loads")
        if sweep["flags"] == "args_no_boolean_flags":
            continue
        if option.setting("action") == "store_true":
            yield Finding(line, f"--{name} takes no value; use ${{args_no_boolean_flags}} in 'command'")
        elif option.setting("type") == "bool" and name in sweep["sometimes_false"]:
            yield Finding(line, f"with type=bool, argparse reads --{name}=False as true; make it action='store_true', "
                                "and use ${args_no_boolean_flags} in 'command'", LIKELY_WASTE)


def check_fire(script: Script, sweep: dict[str, Any]) -> Iterator[Finding]:
    """Finds the flags that Fire would reject, which it does only after the function has trained."""
    function = script.definition(next(iter(script.calls_to("Fire")[0].args), None))
    if not isinstance(function, ast.FunctionDef) or function.args.kwarg or function.decorator_list:
        return
    if any(isinstance(node, ast.Return) and node.value for node in ast.walk(function)):
        return  # Fire passes the other flags on to the result
    known = [argument.arg for argument, _ in defaults_of(function)]
    for name in (name for name in sweep["parameters"] if len(name) > 1 and name.replace("-", "_") not in known):
        yield Finding(1, f"{function.name}() has no argument '{name}'{did_you_mean(name, known)}", CANNOT_RUN,
                      parameter=name)


def reads_trial_values(module: Script) -> bool:
    """Whether it may call `cleansweep.params`, or read the variable behind that."""
    if module.notebook:  # it is long, and so often has a variable named `params`
        return module.mentions("SWEEP_PARAMS") or (module.imports_any("cleansweep") and bool(module.calls_to("params")))
    return module.mentions(r"SWEEP_PARAMS|attr='params'.*'cleansweep'|'cleansweep'.*'params'")


def check_parameters(script: Script, sweep: dict[str, Any]) -> Iterator[Finding]:
    """Checks that the parameters reach the script. Says nothing if it reads them in a way that we cannot follow."""
    modules = script.with_local_modules()
    if any(map(reads_trial_values, modules)):
        if not script.notebook:
            return
        sweep = {**sweep, "used_elsewhere": [*sweep["parameters"], *sweep["leaves"]]}  # they are injected too
    yield from wandb_config.check_misuse(script)
    reads_wandb_config = wandb_config.is_read(script)
    if sweep["injects"]:
        also_read = wandb_config.keys_of(script) if reads_wandb_config else []
        yield from check_injection(script, {**sweep, "used_elsewhere": [*sweep["used_elsewhere"], *also_read]})
    elif sweep["config_file"]:
        yield from config_files.check_other_files(script, sweep)
    elif hydra_config.main_decorator(script):
        yield from hydra_config.check_names(script, sweep)
    elif script.calls_to("Fire") and sweep["flags"]:
        yield from check_fire(script, sweep)
    elif any(module.mentions(OTHER_ARGUMENT_READERS) for module in modules):
        return
    elif any(module.mentions(r"\bparse_(known_|intermixed_)?args\b") for module in modules):
        is_strict = any(module.calls_to("parse_args") for module in modules)
        if sweep["flags"] and (is_strict or not reads_wandb_config):
            yield from check_options(modules, sweep, is_strict)
        if config_files.overrides_options(script):
            yield from config_files.check_other_files(script, sweep)
    elif reads_wandb_config:
        yield from wandb_config.check_names(script, sweep)
    elif sweep["trials"] > 1 and sweep["varying"] and not sweep["passes_variables"]:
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
            yield Finding(line, f"{sweep['jobs']} trials at once would all write {path!r}; {hint}")


def answer(sweep: dict[str, Any]) -> dict[str, Any]:
    """Returns the warnings about the sweep's script, and the modules that are worth preloading."""
    try:
        script = Script(sweep["script"])
    except SyntaxError as error:
        if not sweep["script"].endswith(".ipynb"):
            raise
        from .check_notebook import syntax_finding

        return {"findings": [syntax_finding(error, sweep)._asdict()], "heavy_imports": []}
    findings = [*check_parameters(script, sweep), *check_outputs(script, sweep)]
    if script.notebook:
        from .check_notebook import check_notebook, in_cells

        findings = in_cells(script.notebook, [*check_notebook(script, script.notebook, sweep), *findings])
    findings.sort(key=lambda each: -each.severity)
    return {"findings": [each._asdict() for each in findings[:MAX_FINDINGS]], "heavy_imports": script.heavy_imports()}
