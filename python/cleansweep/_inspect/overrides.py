"""Finds the places, out of injection's reach, where the code sets a name again."""

from __future__ import annotations

import ast
from typing import Any, Iterator, NamedTuple

from .._trial.sites import Site, argument_sites, instances_in
from .._trial.syntax import called_name, dotted_name, literal, mentions_names
from .script import Script


class Override(NamedTuple):
    module: Script
    line: int
    is_conditional: bool = False


def _bound_names(target: ast.AST) -> Iterator[ast.expr]:
    for each in getattr(target, "elts", None) or [target]:
        yield from _bound_names(each) if hasattr(each, "elts") else [each]


def stores(tree: ast.AST, scope: str = "", is_conditional: bool = False) -> Iterator[tuple[str, Site, bool]]:
    """Yields each assignment and loop: the definitions around it, its site, and whether it is under an `if`."""
    for node in ast.iter_child_nodes(tree):
        if isinstance(node, (ast.Assign, ast.AnnAssign, ast.For)):
            loop = node if isinstance(node, ast.For) else None
            value: Any = node.iter if isinstance(node, ast.For) else node.value
            for target in getattr(node, "targets", None) or [getattr(node, "target")]:
                for name in _bound_names(target) if value is not None else []:
                    yield scope, Site(dotted_name(name), value, name, loop), is_conditional
        is_definition = isinstance(node, (ast.FunctionDef, ast.ClassDef))
        yield from stores(node, f"{scope}{getattr(node, 'name')}." if is_definition else scope,
                          is_conditional or isinstance(node, (ast.If, ast.Try)))


def _is_fixed(site: Site) -> bool:
    return site.is_loop or not mentions_names(site.expression)


def _last(name: str) -> str:
    return name.rpartition(".")[2]


def _other_names_of(owner: str, script: Script) -> set[str]:
    """Returns the names of a class or dictionary, of its subclasses, and of their instances."""
    names = {owner}
    for _ in range(3):  # a subclass of a subclass, and its instance
        for module in script.with_local_modules():
            kinds = [(node.name, dotted_name(base)) for node in ast.walk(module.tree)
                     if isinstance(node, ast.ClassDef) for base in node.bases]
            kinds += instances_in(module.tree).items()
            names.update([_last(name) for name, kind in kinds if _last(kind) in names])
    return names


def _sets_member(scope: str, site: Site, word: str, owners: set[str]) -> bool:
    used = {".".join(dotted_name(part).split(".")[-2:]) for part in ast.walk(site.expression)}
    if _last(site.name) != word or used & {f"{owner}.{word}" for owner in owners}:  # it is made of the injected value
        return False
    through = site.name.split(".")[-2:-1]
    if through == ["self"] or not through:
        return _is_fixed(site) and bool(owners & set(scope.split(".")))
    return through[0] in owners


def _passed_arguments(module: Script, word: str, owners: set[str]) -> Iterator[ast.expr]:
    """Yields what calls give to the argument, also by way of a dictionary and `**`."""
    yield from (site.expression for site in argument_sites(module.tree, module.signatures)
                if _last(site.name) == word and site.name.split(".")[-2] in owners)
    entries = {site.name.split(".")[-2]: site.expression for site in module.sites if site.name.endswith(f".{word}")}
    for call in (call for call in module.calls if called_name(call) in owners):
        for keyword in call.keywords:
            if keyword.arg == word:
                yield keyword.value
            elif keyword.arg is None and _last(dotted_name(keyword.value)) in entries:
                yield entries[_last(dotted_name(keyword.value))]
            elif keyword.arg is None:
                yield from (key for key in getattr(keyword.value, "keys", []) if literal(key) == word)


def find_overrides(script: Script, name: str, reached: list[Site], home: Script) -> list[Override]:
    """`reached` are the sites that get the parameter. `name` is that of one of them, in the module `home`."""
    done = {node for site in reached for node in (site.target, site.expression) if node is not None}
    owner, _, word = name.rpartition(".")
    owners = _other_names_of(_last(owner or home.module_name(script)), script)
    found = []
    for module in script.with_local_modules():
        has_plain_name = not owner and (module is home or f"{home.module_name(script)}.*" in module.imports()
                                        or f"{home.module_name(script)}.{word}" in module.imports())
        for scope, site, is_conditional in stores(module.tree):
            sets_plain_name = has_plain_name and site.name == word and _is_fixed(site)
            if site.target not in done and (sets_plain_name or _sets_member(scope, site, word, owners)):
                found.append(Override(module, getattr(site.target, "lineno"), is_conditional))
        # A library's function is named for the calls that give it a constant. Others may do as they like.
        if owner and not all(site.is_argument for site in reached):
            found += [Override(module, node.lineno)
                      for node in _passed_arguments(module, word, owners) if node not in done]
    return list(dict.fromkeys(found))
