"""Checks that `inject: globals` would set every parameter."""

from __future__ import annotations

import ast
import os
from typing import Any, Iterator

from .._trial.inject import find_targets, injected_names
from .._trial.sites import argument_sites, assignment_sites, mentions_itself
from .._trial.syntax import mentions_names
from .finding import ADVICE, CANNOT_RUN, INVALID, Finding, did_you_mean
from .script import Script


def fixed_targets(script: Script) -> Iterator[ast.Name]:
    """Yields each name that is set by a loop or to a constant, anywhere in the script."""
    for node in ast.walk(script.tree):
        targets = [node.target] if isinstance(node, ast.For) else []
        if isinstance(node, ast.Assign) and not mentions_names(node.value):
            targets = node.targets
        for part in (part for target in targets for part in ast.walk(target)):
            if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store):
                yield part


def known_names(script: Script) -> list[str]:
    """Returns the names that could be injected."""
    return [site.name if module is script else f"{module.module_name(script)}.{site.name}"
            for module in script.with_local_modules() for site in module.sites]


def unmatched(script: Script, name: str, sweep: dict[str, Any]) -> Finding:
    known = known_names(script)
    if "." in name:
        members = [each for each in dict.fromkeys(known) if each.startswith(name.rpartition(".")[0] + ".")]
        hint = did_you_mean(name, known) or (f"; there are {', '.join(members[:10])}" if members else
                                             "; name a setting of a class, dictionary, function or local module")
        return Finding(1, f"'{name}' is not set in the script or beside it, so it cannot be injected{hint}", INVALID)
    hint = did_you_mean(name, known) or f"; add a line such as {name} = ... outside any function"
    return Finding(1, f"'{name}' is not set at the top level, so injecting it changes nothing{hint}",
                   CANNOT_RUN if name in sweep["varying"] else ADVICE)


def overridden(module: Script, names: set[str]) -> Iterator[Finding]:
    """Finds the places, out of injection's reach, that set these names again."""
    reached = {site.target for site in module.sites} | {site.expression for site in module.sites}
    lines = [(target.lineno, target.id) for target in fixed_targets(module)
             if target.id in names and target not in reached]
    # A class or a function has names of its own, but for these the same word is most likely the same setting.
    lines += [(site.target.lineno, site.target.id) for site in module.sites
              if isinstance(site.target, ast.Name) and "." in site.name and site.target.id in names
              and site.name not in names and (site.is_loop or not mentions_names(site.expression))]
    lines += [(site.expression.lineno, site.name)
              for site in [*assignment_sites(module.tree), *argument_sites(module.tree)]
              if "." in site.name and site.name in names and mentions_names(site.expression)
              and site.expression not in reached and site.target not in reached - {None}
              and (site.is_argument or not mentions_itself(site))]
    for line, name in sorted(set(lines)):
        yield Finding(line, f"injection does not reach this '{name}', so here the script's own value wins; "
                            "remove it, unless you intend that", file=module.path)


def check_injection(script: Script, sweep: dict[str, Any]) -> Iterator[Finding]:
    """Finds parameters that match nothing, or that the code sets again."""
    parameters = injected_names(script.tree, sweep["leaves"], sweep["parameters"])
    modules = {os.path.realpath(module.path): module for module in script.with_local_modules()}
    matched = set(sweep["used_elsewhere"])
    findings: list[Finding] = []
    for path, names in find_targets(script.path, script.tree, parameters).items():
        module = modules.get(path) or Script(path)
        own = {site.name for site in module.sites} & set(names)
        matched.update(names[name] for name in own)
        findings += overridden(module, own)
    yield from (unmatched(script, name, sweep) for name in parameters if name not in matched)
    yield from findings
