"""Checks that `inject: globals` would set every parameter."""

from __future__ import annotations

import os
from typing import Any, Iterator

from .._trial.inject import find_targets, injected_names
from .._trial.sites import Site
from .._trial.syntax import literal
from .finding import ADVICE, CANNOT_RUN, INVALID, LIKELY_WASTE, Finding, did_you_mean
from .overrides import find_overrides
from .script import Script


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
        return Finding(1, f"'{name}' is not set in {os.path.basename(script.path)} or beside it, so it cannot be "
                          f"injected{hint}", INVALID, parameter=name)
    hint = did_you_mean(name, known) or f"; add a line such as {name} = ... outside any function"
    return Finding(1, f"'{name}' is not set at the top level, so injecting it changes nothing{hint}",
                   CANNOT_RUN if name in sweep["varying"] else ADVICE, parameter=name)


def sites_by_parameter(script: Script, parameters: list[str]) -> dict[str, list[tuple[Script, Site]]]:
    """Returns the sites that each parameter is injected at."""
    modules = {os.path.realpath(module.path): module for module in script.with_local_modules()}
    found: dict[str, list[tuple[Script, Site]]] = {name: [] for name in parameters}
    for path, names in find_targets(script.path, script.tree, parameters).items():
        module = modules.get(path) or Script(path)
        for site in (site for site in module.sites if site.name in names):
            found[names[site.name]].append((module, site))
    return found


def definition_among(places: list[tuple[Script, Site]]) -> tuple[Script, Site]:
    """Returns the site that gives the setting its first value. The others override that one."""
    return min(places, key=lambda place: (place[1].is_argument, hasattr(place[1].target, "value")))


def warn_of_places(script: Script, name: str, places: list[tuple[Script, Site]], drops_members: bool
                   ) -> Iterator[Finding]:
    home, first = definition_among(places)
    for module, line, is_conditional in find_overrides(script, first.name, [site for _, site in places], home):
        # A plain name in another scope is often another variable.
        severity = ADVICE if is_conditional or "." not in first.name else LIKELY_WASTE
        yield Finding(line, f"injection does not reach this '{name}', so here the script's own value wins; "
                            "remove it, unless you intend that", severity, module.path)
    values = {repr(literal(site.expression)): (module, site) for module, site in places if site.is_argument}
    if len(values) > 1:
        module, site = list(values.values())[-1]
        yield Finding(site.expression.lineno, f"calls give '{name}' different values ({', '.join(values)}), and all "
                      "of them get the trial's; to sweep one, give it a constant of its own", ADVICE, module.path)
    if drops_members:
        yield Finding(first.expression.lineno, f"nested parameters replace this whole '{name}'; to keep its other "
                                               f"entries, name them with dots, as in {name}.KEY", ADVICE, home.path)


def check_injection(script: Script, sweep: dict[str, Any]) -> Iterator[Finding]:
    """Finds parameters that match nothing, or that the code sets again."""
    parameters = injected_names(script.tree, sweep["leaves"], sweep["parameters"])
    for name, places in sites_by_parameter(script, parameters).items():
        members = {site.name for site in script.sites if site.name.startswith(f"{name}.")}
        drops_members = name not in sweep["leaves"] and any(
            not any(f"{leaf}.".startswith(f"{member}.") or member.startswith(f"{leaf}.") for leaf in sweep["leaves"])
            for member in members)
        if places:
            yield from warn_of_places(script, name, places, drops_members)
        elif name not in sweep["used_elsewhere"]:
            yield unmatched(script, name, sweep)
