"""The checks that only a notebook needs."""

from __future__ import annotations

import ast
import os
import re
import subprocess
import sys
from typing import Any, Iterator

from .._trial.inject import injected_names
from .._trial.magics import Magic
from .._trial.notebook import Notebook
from .._trial.notebook_run import missing_ipython_message
from .._trial.sites import find_sites, mentions_itself
from .._trial.syntax import dotted_name, is_main_guard
from .finding import ADVICE, CANNOT_RUN, LIKELY_WASTE, Finding
from .overrides import stores
from .script import Script

# What these set is not a variable of the notebook.
OUTSIDE_PYTHON = ("!", "bash", "sh", "script", "sx", "system", "env", "set_env", "html", "markdown")


def _is_true_in_trials(condition: str, sweep: dict[str, Any]) -> bool:
    """Asks the trials' own Python, since this one sees no installed package. False if that cannot be told."""
    if not sweep["interpreter"]:
        return False
    try:
        command = [sweep["interpreter"], "-c", f"import importlib.util, sys; sys.exit(42 if {condition} else 0)"]
        return subprocess.run(command, cwd=sweep["workdir"], capture_output=True, timeout=60).returncode == 42
    except (OSError, subprocess.TimeoutExpired):
        return False


def syntax_finding(error: SyntaxError, sweep: dict[str, Any]) -> Finding:
    """Words an error that `Notebook` raised."""
    cell = int(str(error.filename).rpartition(" ")[2])
    is_certain = _is_true_in_trials(f"sys.version_info[:2] <= {sys.version_info[:2]}", sweep)
    advice = "fix it, or tag the cell skip-execution" if is_certain else (
        "if the trials' Python is newer and accepts it, their parameters have still not been checked")
    return Finding(error.lineno or 1, f"{error.msg}; {advice}", CANNOT_RUN if is_certain else ADVICE, cell=cell)


def _magics(notebook: Notebook) -> list[Magic]:
    """Returns the magics, at their lines in the notebook's tree."""
    return [magic._replace(line=cell.offset + magic.line)
            for cell in notebook.cells for magic in cell.translation.magics]


def _unconditional(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    for statement in body:
        if isinstance(statement, (ast.For, ast.With)) or is_main_guard(statement):
            yield from _unconditional(getattr(statement, "body"))
        elif not hasattr(statement, "body"):
            yield statement


def _own_sweeps(notebook: Notebook) -> Iterator[int]:
    """Yields the lines that are sure to start a sweep."""
    names = {"cleansweep.run"}
    for node in ast.walk(notebook.tree):
        if isinstance(node, ast.Import):
            names.update(f"{each.asname}.run" for each in node.names if each.name == "cleansweep")
        elif isinstance(node, ast.ImportFrom) and node.module == "cleansweep":
            names.update(each.asname or "run" for each in node.names if each.name == "run")
    magics = {magic.line for magic in _magics(notebook) if magic.name == "sweep" or (
        magic.name == "!" and re.match(r"sweep\s+(run|resume|check|rerun)\b", magic.arguments))}
    for statement in _unconditional(notebook.tree.body):
        if statement.lineno in magics or any(
                isinstance(node, ast.Call) and dotted_name(node.func) in names for node in ast.walk(statement)):
            yield statement.lineno


def _code_run_by(magic: Magic, notebook: Notebook) -> str:
    """Returns the text of what a magic runs among the notebook's variables."""
    if magic.name in OUTSIDE_PYTHON or magic.name == "time":
        return ""
    if magic.name == "store":
        return "".join(f"{name} = stored\n" for name in magic.arguments.split()) if "-r" in magic.arguments else ""
    if magic.name != "run":
        return f"{magic.arguments}\n{magic.body}"
    for word in magic.arguments.split():
        for ending in ("", ".py"):
            path = os.path.join(os.path.dirname(notebook.path), word.strip("'\"") + ending)
            if path.endswith((".py", ".ipynb")) and os.path.isfile(path):
                try:
                    return "".join(f"{site.name} = set\n" for site in Script(path).sites if "." not in site.name)
                except (SyntaxError, OSError, ValueError, KeyError):  # running it says so
                    return ""
    return ""


def _overwrites(script: Script, notebook: Notebook, name: str) -> Iterator[Finding]:
    """Finds what replaces the injected value, beyond what overrides.py finds in any script."""
    reached = {site.expression for site in script.sites if site.name == name}
    if not reached:
        return
    first = min(node.lineno for node in reached)
    message = f"this sets '{name}' again, so from here on the trial's value is lost; remove it, unless you intend that"
    fixed = {site.expression for site in find_sites(script.tree, script.signatures) if site.name == name}
    # These set the variable, or the whole dictionary or object that holds it.
    others = {site.expression for scope, site, _ in stores(script.tree)
              if not scope and f"{name}.".startswith(f"{site.name}.") and not mentions_itself(site)
              and reached.isdisjoint(ast.walk(site.expression))}
    for node in sorted((fixed | others) - reached, key=lambda node: node.lineno):
        if node.lineno > first:
            yield Finding(node.lineno, message, LIKELY_WASTE if node in fixed else ADVICE)
    for statement in _unconditional(script.tree.body):
        if isinstance(statement, ast.ImportFrom) and statement.lineno > first:
            starred = [module for module in script.with_local_modules()[1:] if statement.names[0].name == "*"
                       and module.module_name(script) == statement.module]
            if any((each.asname or each.name) == name for each in statement.names) or any(
                    site.name == name for module in starred for site in module.sites):
                yield Finding(statement.lineno, message, LIKELY_WASTE)
    for magic in _magics(notebook):
        sets_name = rf"(?m)(^|;)\s*{re.escape(name)}\s*=(?!=)" if "." not in name else (
            rf"\b{re.escape(name.rpartition('.')[2])}['\"\]]*\s*=(?!=)")
        if (magic.line > first or magic.name == "writefile") and re.search(sets_name, _code_run_by(magic, notebook)):
            yield Finding(magic.line, f"injection does not reach into %{magic.name}, which sets '{name}' again; "
                                      "move that code to a plain cell or a module", LIKELY_WASTE)


def _unread(script: Script, notebook: Notebook, name: str) -> Iterator[Finding]:
    """Finds a variable that is only set, as when the later cells spell it differently."""
    sites = [site for site in script.sites if site.name == name]
    code = "\n".join(cell.source for cell in notebook.cells)
    may_be_read_unseen = re.search(r"\b(globals|locals|vars|eval)\(|%run +-i|import __main__|__main__ import", code)
    if sites and "." not in name and not may_be_read_unseen:
        if len(re.findall(rf"\b{re.escape(name)}\b", code)) <= len(sites):
            yield Finding(sites[0].expression.lineno, f"no cell reads '{name}', so its values change nothing; use it, "
                                                      "or drop the parameter", LIKELY_WASTE)


def check_notebook(script: Script, notebook: Notebook, sweep: dict[str, Any]) -> Iterator[Finding]:
    for line in _own_sweeps(notebook):
        yield Finding(line, "this starts a sweep, and every trial would start it again; tag this cell, and those that "
                            "use its result, skip-execution", CANNOT_RUN)
    cell = notebook.first_cell_for_ipython()
    if cell is not None and _is_true_in_trials("not importlib.util.find_spec('IPython')", sweep):
        message = missing_ipython_message(cell._replace(name="this cell"), sweep["interpreter"])
        yield Finding(cell.offset + 1, message, CANNOT_RUN)
    for magic in [magic for magic in _magics(notebook) if magic.installs_packages][:1]:
        yield Finding(magic.line, "trials skip the lines that install packages; install those before the sweep")
    for name in injected_names(script.tree, sweep["leaves"], sweep["parameters"]):
        yield from _overwrites(script, notebook, name)
        if name in sweep["varying"] and name not in sweep["used_elsewhere"]:
            yield from _unread(script, notebook, name)


def in_cells(notebook: Notebook, findings: list[Finding]) -> list[Finding]:
    """Gives the findings about the notebook their cells. A line keeps only its gravest about each name."""
    placed: dict[tuple[Any, ...], Finding] = {}
    for each in sorted(findings, key=lambda each: -each.severity):
        if each.file in (None, notebook.path):
            cell = notebook.cell_at(each.line)
            each = each._replace(cell=cell.number, line=each.line - cell.offset,
                                 message=each.message.replace("the script", "the notebook"))
        name = re.search("'.*?'", each.message)
        placed.setdefault((each.cell or each.file, each.line, name[0] if name else each.message), each)
    return list(placed.values())
