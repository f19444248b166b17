"""Finds what a script will report: the names that it logs, and examples of the lines that it prints."""

from __future__ import annotations

import ast
import re

from .._trial.syntax import called_name, dotted_name, keyword_argument, literal
from .script import Script

LOGGERS = ("log", "log_dict", "log_metric", "log_metrics", "add_scalar", "summary.scalar", "cleansweep.report")
PRINTERS = ("print", "info", "write", "set_description", "echo")
MAX_LINES = 500


def _example_of(expression: ast.AST | None) -> str:
    """Returns a number that the expression could print as."""
    code = ast.dump(expression).lower() if expression else ""
    if dotted_name(expression) in ("phase", "split", "stage", "mode"):
        return "val"
    if re.search(r"epochs|total|'len'|steps'|iters'", code):
        return "10"
    return "1" if re.search(r"'(\w*epoch\w*|\w*step|iter\w*|\w*idx|e|ep|i|t|fold)'", code) else "0.5"


def _text_of(node: ast.AST) -> str:
    """Returns an example of what a printed expression gives."""
    if isinstance(node, ast.Constant):
        return str(node.value)
    if isinstance(node, ast.FormattedValue):
        return _text_of(node.value)
    if isinstance(node, ast.JoinedStr):
        return "".join(map(_text_of, node.values))
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mod) and isinstance(literal(node.left), str):
        return _fill(r"%[-+ #\d.]*[dfegsri]", literal(node.left), getattr(node.right, "elts", [node.right]))
    has_text = any(isinstance(getattr(part, "value", None), str) for part in ast.walk(node))
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add) and has_text:
        return _text_of(node.left) + _text_of(node.right)
    if isinstance(node, ast.Call) and called_name(node) == "format" and isinstance(node.func, ast.Attribute):
        return _fill(r"\{[^{}]*\}", _text_of(node.func.value), [*node.args, *(each.value for each in node.keywords)])
    if isinstance(node, ast.Call) and called_name(node) == "dumps" and node.args:
        return "{" + ", ".join(f'"{key}": 1' for key in _keys_of(node.args[0])) + "}"
    return _example_of(node)


def _fill(field: str, template: str, values: list[ast.expr]) -> str:
    examples = map(_example_of, values)
    return re.sub(field, lambda _: next(examples, "0.5"), template).replace("%%", "%")


def _keys_of(node: ast.AST | None) -> list[str]:
    """Returns the keys of a dictionary. Nested ones are joined with dots."""
    entries = [(each.arg, each.value) for each in getattr(node, "keywords")] if called_name(node) == "dict" else []
    if isinstance(node, ast.Dict):
        entries = [(literal(key), value) for key, value in zip(node.keys, node.values)]
    return [name for key, value in entries if isinstance(key, str)
            for name in [f"{key}.{inner}" for inner in _keys_of(value)] or [key]]


def _logged_names(module: Script) -> list[str]:
    assigned = {dotted_name(node.targets[0]): node.value
                for node in ast.walk(module.tree) if isinstance(node, ast.Assign)}
    names = []
    for call in module.calls_to(*LOGGERS):
        first = next(iter(call.args), None)
        entries = zip(getattr(first, "keys", []), getattr(first, "values", []))
        parts = [first, *(value for key, value in entries if key is None)]
        names += [key for part in parts for key in _keys_of(assigned.get(dotted_name(part) or ".", part))]
        if isinstance(literal(first), str) and len(call.args) > 1:
            names.append(literal(first))
        if called_name(call) == "report":
            names += [each.arg for each in call.keywords if each.arg]
    return names


def _keras_names(module: Script) -> list[str]:
    fits = module.calls_to("fit")
    if not fits or not module.imports_any("keras", "tensorflow", "tf_keras"):
        return []
    metrics = [each for call in module.calls_to("compile") for each in literal(keyword_argument(call, "metrics"), [])]
    validates = any((each.arg or "").startswith("validation_") for call in fits for each in call.keywords)
    return [("val_" if validates else "") + name for name in ["loss", *metrics] if isinstance(name, str)]


def _trainer_names(module: Script) -> list[str]:
    calls = module.calls_to("Trainer", "Seq2SeqTrainer", "SFTTrainer")
    if not calls or not module.imports_any("transformers", "trl"):
        return []
    if not any(keyword_argument(call, "eval_dataset") for call in calls):
        return ["loss"]
    given = keyword_argument(calls[0], "compute_metrics")
    returned = [key for node in ast.walk(module.definition(given) or given or ast.Pass())
                if isinstance(node, (ast.Return, ast.Lambda))
                for key in _keys_of(node.value if isinstance(node, ast.Return) else node.body)]
    return [f"eval_{name}" for name in ["loss", *returned]]


def logged_names(script: Script) -> list[str]:
    return [name for module in script.with_local_modules()
            for find in (_logged_names, _keras_names, _trainer_names) for name in find(module)]


def printed_lines(script: Script) -> list[str]:
    """Returns an example of each line that the code prints, in the order of the code."""
    lines = []
    for call in (call for module in script.with_local_modules() for call in module.calls_to(*PRINTERS) if call.args):
        if called_name(call) == "info" and isinstance(literal(call.args[0]), str):
            lines.append(_fill(r"%[-+ #\d.]*[dfegsri]", literal(call.args[0]), call.args[1:]))
        elif called_name(call) != "write" or re.search("tqdm|std(out|err)|bar", dotted_name(call.func)):
            lines += [] if keyword_argument(call, "file") else [" ".join(map(_text_of, call.args))]
    # Around a slash, as in "Accuracy: 5/10", numbers are whole.
    lines = [re.sub(r"0\.5/(0\.5|10)", "5/10", line) for line in lines]
    return [line.encode(errors="replace").decode() for line in lines[:MAX_LINES]]
