"""Finds the places where a module gives its settings their values."""

from __future__ import annotations

import ast
from typing import Dict, Iterator, List, NamedTuple

from .syntax import (called_name, defaults_of, dotted_name, is_dataclass, is_main_guard, keyword_argument, literal,
                     mentions_names)

# A dataclass refuses a list or a dictionary as a plain default.
AS_FIELD = "__import__('dataclasses').field(default_factory=lambda: {})"

# The positional arguments of functions and classes, by the names that a module calls them.
Signatures = Dict[str, List[str]]


class Site(NamedTuple):
    """An expression that gives a setting its value. The name is dotted within a class, function or dictionary."""

    name: str
    expression: ast.expr
    target: ast.expr | None = None  # what it is assigned to
    loop: ast.For | None = None  # set if the expression is what a `for` runs over
    template: str = "{}"  # the code for a list or a dictionary in its place
    is_argument: bool = False  # of a call, where it overrides a default

    @property
    def is_loop(self) -> bool:
        return self.loop is not None


def _members(name: str, value: ast.expr) -> Iterator[Site]:
    """Yields the entries of `{"lr": 1}`, `dict(lr=1)`, `Config(lr=1)` and `EasyDict({"lr": 1})`."""
    entries = []
    if isinstance(value, ast.Dict):
        entries = [(literal(key), member) for key, member in zip(value.keys, value.values)]
    elif isinstance(value, ast.Call):
        entries = [(keyword.arg, keyword.value) for keyword in value.keywords]
        if len(value.args) == 1 and isinstance(value.args[0], ast.Dict):
            yield from _members(name, value.args[0])
    for key, member in entries:
        if isinstance(key, str):
            yield Site(f"{name}.{key}", member)
            yield from _members(f"{name}.{key}", member)


def _is_field(node: ast.ClassDef, site: Site) -> bool:
    return is_dataclass(node) and any(
        isinstance(each, ast.AnnAssign) and each.target is site.target and "ClassVar" not in ast.dump(each.annotation)
        for each in node.body)


def _dataclass_field(site: Site) -> Site:
    """Narrows the site of a dataclass's field to the default within `field(...)`."""
    if called_name(site.expression) != "field":
        return site._replace(template=AS_FIELD)
    factory = keyword_argument(site.expression, "default_factory")
    if isinstance(factory, ast.Lambda):
        return site._replace(expression=factory.body)
    default = keyword_argument(site.expression, "default")
    return site._replace(expression=default) if default is not None else site._replace(template=AS_FIELD)


def _bindings(target: ast.expr, value: ast.expr) -> Iterator[Site]:
    """Yields the sites of an assignment, pairing up both sides of `a, b = 1, 2`."""
    if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple) and len(target.elts) == len(value.elts):
        for inner_target, inner_value in zip(target.elts, value.elts):
            yield from _bindings(inner_target, inner_value)
    elif dotted_name(target):
        yield Site(dotted_name(target), value, target)


def _loop_sites(loop: ast.For, target: ast.expr, values: ast.expr) -> Iterator[Site]:
    """Yields the sites of a loop's header, looking through `enumerate` and `itertools.product`."""
    arguments = getattr(values, "args", [])
    if isinstance(target, ast.Name):
        yield Site(target.id, values, target, loop)
    elif isinstance(target, ast.Tuple) and called_name(values) == "enumerate" and arguments:
        yield from _loop_sites(loop, target.elts[-1], arguments[0])
    elif isinstance(target, ast.Tuple) and called_name(values) == "product" and len(arguments) == len(target.elts):
        for inner_target, inner_values in zip(target.elts, arguments):
            yield from _loop_sites(loop, inner_target, inner_values)


def _class_sites(node: ast.ClassDef) -> Iterator[Site]:
    """The arguments of `__init__`, and the constants that it gives to `self`, count as the class's own."""
    for site in _block_sites(node.body):
        if site.name.startswith(("__init__.self.", "__post_init__.self.")):
            if not mentions_names(site.expression):
                yield site._replace(name=site.name.partition(".self.")[2])
        elif site.name.startswith("__init__."):
            yield site._replace(name=site.name[len("__init__."):])
        else:
            yield _dataclass_field(site) if _is_field(node, site) else site


def _block_sites(body: list[ast.stmt]) -> Iterator[Site]:
    for statement in body:
        inner: list[Site] = []
        if isinstance(statement, ast.Assign) and len(statement.targets) == 1:
            yield from _bindings(statement.targets[0], statement.value)
        elif isinstance(statement, ast.AnnAssign) and statement.value is not None:
            yield from _bindings(statement.target, statement.value)
        elif isinstance(statement, ast.For):
            yield from _loop_sites(statement, statement.target, statement.iter)
            yield from _block_sites(statement.body)
        elif isinstance(statement, ast.With) or (isinstance(statement, ast.If) and is_main_guard(statement)):
            yield from _block_sites(statement.body)
        elif isinstance(statement, ast.ClassDef):
            inner = list(_class_sites(statement))
        elif isinstance(statement, ast.FunctionDef):
            inner = [Site(argument.arg, default) for argument, default in defaults_of(statement) if default is not None]
            given = {argument.arg for argument, _ in defaults_of(statement)}
            inner += [site for site in _block_sites(statement.body)
                      if site.name not in given or not mentions_names(site.expression)]
        yield from (site._replace(name=f"{getattr(statement, 'name')}.{site.name}") for site in inner)


def positional_names(node: ast.stmt) -> list[str]:
    """Returns the names that a call's positional arguments go to, if the node defines a function or a class."""
    if isinstance(node, ast.FunctionDef):
        return [argument.arg for argument in node.args.posonlyargs + node.args.args]
    if not isinstance(node, ast.ClassDef):
        return []
    for each in node.body:
        if getattr(each, "name", "") == "__init__":
            return positional_names(each)[1:]
    fields = [dotted_name(each.target) for each in node.body if isinstance(each, ast.AnnAssign)]
    return fields if is_dataclass(node) and not node.bases else []


def argument_sites(tree: ast.Module, imported: Signatures) -> Iterator[Site]:
    """Yields every argument of every call, named as in `train.lr`. It may be any expression."""
    signatures = {**imported, **{getattr(node, "name", ""): positional_names(node) for node in tree.body}}
    for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call) and dotted_name(node.func)):
        callee = dotted_name(call.func)
        arguments = [(keyword.arg, keyword.value) for keyword in call.keywords if keyword.arg]
        if not any(isinstance(each, ast.Starred) for each in call.args):
            arguments += zip(signatures.get(callee, []), call.args)
        if callee.endswith(".update"):  # of a dictionary
            yield from (site._replace(is_argument=True) for site in _members(callee[:-len(".update")], call))
        yield from (Site(f"{callee}.{name}", value, is_argument=True) for name, value in arguments)


def assignment_sites(tree: ast.Module) -> Iterator[Site]:
    """Yields every loop, assignment and default that injection can reach, in order."""
    return _block_sites(tree.body)


def mentions_itself(site: Site) -> bool:
    """Whether the new value is made of the old one, as in `cfg.lr = cfg.lr * 2`."""
    own = site.name.rpartition(".")[2]
    return any(dotted_name(part).rpartition(".")[2] == own for part in ast.walk(site.expression))


def instances_in(tree: ast.Module) -> dict[str, str]:
    """Returns the class of each variable that is set as in `cfg = Config()` or `cfg = CFG`."""
    pairs = [(dotted_name(node.targets[0]), dotted_name(getattr(node.value, "func", node.value)))
             for node in ast.walk(tree) if isinstance(node, ast.Assign)]
    return {variable: kind for variable, kind in pairs if variable and kind.rpartition(".")[2][:1].isupper()}


def _own_sites(tree: ast.Module, imported: Signatures) -> Iterator[Site]:
    seen: set[str] = set()
    for site in assignment_sites(tree):
        is_first = site.name not in seen and (isinstance(site.target, ast.Name) or not mentions_itself(site))
        if is_first or site.is_loop or not mentions_names(site.expression):
            for each in [site] if site.is_loop else [site, *_members(site.name, site.expression)]:
                seen.add(each.name)
                yield each
    yield from (site for site in argument_sites(tree, imported) if not mentions_names(site.expression))


def find_sites(tree: ast.Module, imported: Signatures | None = None) -> Iterator[Site]:
    """Yields the sites to override: loops, each name's first value, and the constants that it is given later.

    A later `lr = lr * 2` is left out, because it must still double the injected value.
    """
    instances = instances_in(tree)
    for site in _own_sites(tree, imported or {}):
        yield site
        # `cfg.lr = 0.1` within a function also sets `cfg.lr` of the module, and `Config.lr` if that is its class.
        written = site.name if site.is_argument else dotted_name(site.target)
        variable, dot, rest = written.partition(".")
        if dot and variable != "self" and not mentions_names(site.expression):
            names = [written, f"{instances[variable]}.{rest}"] if variable in instances else [written]
            yield from (site._replace(name=name) for name in names if name != site.name)
