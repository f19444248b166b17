"""Finds the options of a script that has a command line. Each reader returns None for a script of another kind."""

from __future__ import annotations

import ast
import re

from .._trial.syntax import called_name, defaults_of, dotted_name, keyword_argument, literal
from .script import Script
from .settings import Setting, Style, command_key, is_scalar, settings_of

POSITIONAL = "the script needs this; give it in a 'command'"
MAIN_NAMES = re.compile("train|fit|main|run")


def from_argparse(script: Script) -> Style | None:
    settings = []
    for option in (option for module in script.with_local_modules() for option in module.options()):
        flags = [flag for flag in option.flags if isinstance(flag, str)]
        name = next((flag[2:] for flag in flags if flag.startswith("--")), None)
        is_required = bool(option.setting("required"))
        if name is None:
            if flags and (is_required or not (flags[0].startswith("-") or option.setting("nargs") in ("?", "*"))):
                settings.append(Setting(flags[0], is_required=True, note=POSITIONAL))
        elif option.setting("action") == "store_true":
            settings.append(Setting(name, note="[false, true]  # needs 'command: python3 ${program} "
                                               "${args_no_boolean_flags}'"))
        elif option.setting("type") == "bool" or "nargs" in option.settings:
            settings.append(Setting(name, is_required=is_required,
                                    note="left out, since argparse would misread a swept value"))
        elif "action" not in option.settings:
            default = option.setting("default")
            default = script.constants().get(dotted_name(option.settings.get("default")), default)
            settings.append(Setting(name, default, option.setting("choices"), is_required))
    return Style(settings, drafts_all=True) if settings else None


def _choose_command(functions: list[ast.FunctionDef]) -> ast.FunctionDef | None:
    return next((each for each in functions if MAIN_NAMES.search(each.name)), functions[0] if functions else None)


def _decorated(script: Script, decorator: str) -> list[ast.FunctionDef]:
    return [each for each in script.tree.body if isinstance(each, ast.FunctionDef)
            and any(decorator in (called_name(node), getattr(node, "attr", "")) for node in each.decorator_list)]


def _subcommand_key(function: ast.FunctionDef) -> list[str]:
    given = [literal(keyword_argument(node, "name") or next(iter(getattr(node, "args", [])), None))
             for node in function.decorator_list if called_name(node) == "command"]
    return [command_key(f"{next(filter(None, given), function.name.replace('_', '-'))} ${{args}}")]


def _without_switches(settings: list[Setting]) -> list[Setting]:
    """Leaves out the booleans, for libraries in which such an option takes no value."""
    return [each for each in settings if not isinstance(each.default, bool)]


def from_click(script: Script) -> Style | None:
    function = _choose_command(_decorated(script, "command")) if script.imports_any("click", "rich_click") else None
    if function is None:
        return None
    settings = []
    for call in (node for node in function.decorator_list if isinstance(node, ast.Call)):
        flags = [flag for flag in map(literal, call.args) if isinstance(flag, str)]
        name = next((flag[2:] for flag in flags if flag.startswith("--")), None)
        default = keyword_argument(call, "default")
        if called_name(call) == "argument" and flags and default is None:
            settings.append(Setting(flags[0], is_required=True, note=POSITIONAL))
        elif name and not any(keyword_argument(call, each) for each in ("is_flag", "multiple", "nargs", "count")):
            kind = keyword_argument(call, "type")
            choices = literal(getattr(kind, "args")[0]) if called_name(kind) == "Choice" else None
            settings.append(Setting(name, literal(default), choices, bool(literal(keyword_argument(call, "required")))))
    return Style(_without_switches(settings), _subcommand_key(function) if _decorated(script, "group") else [])


def _typer_setting(argument: ast.arg, default: ast.expr | None) -> Setting:
    candidates: list[ast.AST | None] = [default, *ast.walk(argument.annotation or ast.Pass())]
    call = next((node for node in candidates if called_name(node) in ("Option", "Argument")), None)
    arguments = getattr(call, "args", [])
    if call is default and call is not None:
        default = keyword_argument(call, "default") or next(iter(arguments), None)
    is_required = default is None or literal(default) is ...
    if called_name(call) == "Argument" or (call is None and is_required):
        return Setting(argument.arg, is_required=is_required,
                       note=POSITIONAL if is_required else "a positional argument")
    flags = [each[2:] for each in map(literal, arguments) if isinstance(each, str) and each.startswith("--")]
    return Setting(flags[0] if flags else argument.arg.lower().replace("_", "-"),
                   None if is_required else literal(default), is_required=is_required)


def from_typer(script: Script) -> Style | None:
    if not script.imports_any("typer"):
        return None
    commands = _decorated(script, "command")
    given = [script.definition(call.args[0]) for call in script.calls_to("typer.run") if call.args]
    function = _choose_command(commands) or (given[0] if given else None)
    if not isinstance(function, ast.FunctionDef):
        return None
    settings = [_typer_setting(argument, default) for argument, default in defaults_of(function)
                if "Context" not in ast.dump(argument)]
    has_subcommands = len(commands) > 1 or bool(_decorated(script, "callback"))
    return Style(_without_switches(settings), _subcommand_key(function) if has_subcommands else [])


def from_fire(script: Script) -> Style | None:
    call = next(iter(script.calls_to("Fire")), None)
    if call is None:
        return None
    component = next(iter(call.args), None)
    definition = script.definition(getattr(component, "func", component))
    if isinstance(definition, ast.FunctionDef):
        return Style(settings_of(script, definition))
    # The first word then names a method, a key or a function of the script.
    if isinstance(component, ast.Dict):
        named = [(literal(key), script.definition(value)) for key, value in zip(component.keys, component.values)]
    else:
        named = [(each.name, each) for each in (definition or script.tree).body if isinstance(each, ast.FunctionDef)]
    commands = {each: str(name) for name, each in named if isinstance(each, ast.FunctionDef) and str(name)[0] != "_"}
    function = _choose_command(list(commands))
    if function is None:
        return None
    settings = settings_of(script, function) + (settings_of(script, definition) if component is not None else [])
    return Style(settings, [command_key(f"{commands[function]} ${{args}}")])


def from_absl(script: Script) -> Style | None:
    settings = []
    for module in script.with_local_modules():
        required = {name for call in module.calls_to("mark_flag_as_required", "mark_flags_as_required")
                    for node in ast.walk(call) for name in [literal(node)] if isinstance(name, str)}
        for call in module.calls_to("DEFINE_float", "DEFINE_integer", "DEFINE_string", "DEFINE_enum"):
            name, default, choices = [*map(literal, call.args), None, None, None][:3]
            name = name or literal(keyword_argument(call, "name"))
            default = literal(keyword_argument(call, "default"), default)
            if isinstance(name, str):
                choices = choices if isinstance(choices, list) else None
                settings.append(Setting(name, default, choices, name in required))
    return Style(settings) if settings else None


def from_tyro(script: Script) -> Style | None:
    calls = [call for call in script.calls_to("tyro.cli") if call.args]
    return Style(_without_switches(settings_of(script, script.definition(calls[0].args[0])))) if calls else None


def _evaluation_flag() -> str:
    """Transformers renamed it in 4.41."""
    import importlib.metadata
    import site
    site.main()
    try:
        version = tuple(map(int, re.findall(r"\d+", importlib.metadata.version("transformers"))[:2]))
    except importlib.metadata.PackageNotFoundError:
        return "eval_strategy"
    return "eval_strategy" if version >= (4, 41) else "evaluation_strategy"


def from_hugging_face(script: Script) -> Style | None:
    calls = [call for call in script.calls_to("HfArgumentParser") if call.args]
    if not calls:
        return None
    classes = getattr(calls[0].args[0], "elts", [calls[0].args[0]])
    settings = [each for node in classes for each in settings_of(script, script.definition(node))]
    if not any(re.search(r"TrainingArguments|'(SFT|DPO|GRPO)Config'", ast.dump(script.definition(node) or node))
               for node in classes):
        return Style(settings)
    # These are the library's own defaults.
    usual = [Setting("learning_rate", 5e-5), Setting("per_device_train_batch_size", 8), Setting("num_train_epochs", 3)]
    usual += [Setting(name, True, is_needed=True) for name in ("do_train", "do_eval") if script.mentions(f"'{name}'")]
    if script.mentions("arg='eval_dataset'"):
        usual.append(Setting(_evaluation_flag(), "epoch", is_needed=True))
    usual.append(Setting("output_dir", "${trial_dir}", is_needed=True))
    own = {each.name for each in settings if not each.is_required} - {"output_dir"}
    usual = [each for each in usual if each.name not in own]
    return Style([each for each in settings if each.name not in {other.name for other in usual}] + usual)


def from_lightning_cli(script: Script) -> Style | None:
    subclasses = [each.name for each in script.tree.body if isinstance(each, ast.ClassDef)
                  and any(dotted_name(base).endswith("LightningCLI") for base in each.bases)]
    call = next(iter(script.calls_to("LightningCLI", *subclasses)), None)
    if call is None:
        return None
    settings = []
    for index, (keyword, group) in enumerate([("model_class", "model"), ("datamodule_class", "data")]):
        given = call.args[index] if index < len(call.args) else keyword_argument(call, keyword)
        definition = script.definition(given)
        settings += settings_of(script, definition, f"{group}.")
        if group == "model" and given is None:
            settings.append(Setting("model", is_required=True))
        elif group == "model" and definition and "configure_optimizers" not in ast.dump(definition):
            settings += [Setting("optimizer", "Adam", is_needed=True), Setting("optimizer.lr", 0.001)]
    defaults = literal(keyword_argument(call, "trainer_defaults"), {})
    # Lightning's own default is 1,000 epochs.
    settings.append(Setting("trainer.max_epochs", defaults.get("max_epochs", 10), is_needed=True))
    has_subcommands = literal(keyword_argument(call, "run"), True)
    return Style([each for each in settings if is_scalar(each.default) or each.is_required],
                 [command_key("fit ${args}")] if has_subcommands else [])


READERS = [from_lightning_cli, from_hugging_face, from_tyro, from_typer, from_click, from_fire, from_absl,
           from_argparse]
