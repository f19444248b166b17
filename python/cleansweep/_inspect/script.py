"""Facts about a training script, taken from its syntax tree."""

from __future__ import annotations

import ast
import os
import re
from typing import TYPE_CHECKING, Any, Iterator, NamedTuple

from .._trial.inject import imported_signatures
from .._trial.sites import find_sites
from .._trial.syntax import called_name, dotted_name, is_literal, literal

if TYPE_CHECKING:
    from .._trial.notebook import Notebook

# Modules that are slow to import, and so are worth preloading.
HEAVY_MODULES = ["tensorflow", "keras", "torch", "torchvision", "lightning", "pytorch_lightning", "jax",
                 "transformers", "sklearn", "xgboost", "lightgbm", "pandas"]
# Signs that a script reads its command line with something other than argparse.
OTHER_ARGUMENT_READERS = re.compile(
    r"\bargv\b|\b(click|fire|typer|tyro|hydra|absl|docopt|getopt|optparse|sacred|jsonargparse|simple_parsing|"
    r"configargparse|HfArgumentParser|LightningCLI|from_cli|FLAGS)\b")
# Functions that write a file, whose name is one of their string arguments.
WRITERS = {"save", "save_weights", "save_model", "save_pretrained", "savefig", "savez", "savetxt", "to_csv",
           "to_json", "to_pickle", "dump", "export", "ModelCheckpoint", "CSVLogger"}
FILE_KEYWORDS = {"filepath", "filename", "path", "mode"}
MAX_LOCAL_MODULES = 200


class Option(NamedTuple):
    """An argparse option. `settings` maps each keyword of its add_argument call to the value's syntax tree."""

    flags: list[str]
    settings: dict[str | None, ast.expr]
    line: int

    def setting(self, keyword: str) -> Any:
        """Returns the keyword's literal value, or for `type` the type's name. Returns None if it is not known."""
        node = self.settings.get(keyword)
        return node.id if isinstance(node, ast.Name) and keyword == "type" else literal(node)


class Script:
    """A parsed script or notebook. The constructor raises OSError or SyntaxError if it cannot be read or parsed."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.notebook: Notebook | None = None
        if path.endswith(".ipynb"):
            from .._trial import notebook  # every run compiles what it imports, so scripts do without

            self.notebook = notebook.Notebook(path)
            self.tree = self.notebook.tree
        else:
            with open(path, "rb") as file:
                self.tree = ast.parse(file.read(), path)
        self.calls = [node for node in ast.walk(self.tree) if isinstance(node, ast.Call)]
        self.calls.sort(key=lambda call: (call.lineno, call.col_offset))
        self.signatures = imported_signatures(self.tree, path)
        sites = find_sites(self.tree, self.signatures)
        self.sites = self.notebook.sites_to_inject(sites) if self.notebook else list(sites)
        self._modules: list[Script] = []

    def imports_any(self, *packages: str) -> bool:
        return any(name.split(".")[0] in packages for name in self.imports())

    def calls_to(self, *names: str) -> list[ast.Call]:
        """Returns the calls whose function's dotted name is, or ends in, one of these."""
        return [call for call in self.calls
                if f".{dotted_name(call.func) or called_name(call)}".endswith(tuple(f".{name}" for name in names))]

    def definition(self, node: ast.AST | None) -> ast.FunctionDef | ast.ClassDef | None:
        """Returns the function or class that an expression names, if this script or a local module defines it."""
        name = dotted_name(node).rpartition(".")[2]
        return next((each for module in self.with_local_modules() for each in module.tree.body
                     if isinstance(each, (ast.FunctionDef, ast.ClassDef)) and each.name == name), None)

    def module_name(self, script: Script) -> str:
        """Returns the name by which the script imports this module."""
        stem = os.path.relpath(self.path, os.path.dirname(script.path) or ".")[:-len(".py")]
        return re.sub(r"\.__init__$", "", stem.replace(os.sep, "."))

    def imports(self) -> list[str]:
        """Returns every dotted name that may be an imported module."""
        names = []
        for node in ast.walk(self.tree):
            if isinstance(node, ast.Import):
                names += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom) and node.module:
                names += [node.module] + [f"{node.module}.{alias.name}" for alias in node.names]
        return names

    def heavy_imports(self) -> list[str]:
        """Returns the imported packages that are worth preloading."""
        packages = {name.split(".")[0] for name in self.imports()}
        for_magics = ["IPython"] if self.notebook and self.notebook.first_cell_for_ipython() else []
        return [module for module in HEAVY_MODULES if module in packages] + for_magics

    def with_local_modules(self) -> list[Script]:
        """Returns this script, then the modules that it imports from its folder. Options often live in those."""
        if self._modules:
            return self._modules
        found = {self.path: self}
        unread = [self]
        while unread and len(found) < MAX_LOCAL_MODULES:
            for name in unread.pop().imports():
                stem = os.path.join(os.path.dirname(self.path), *name.split("."))
                for path in (stem + ".py", os.path.join(stem, "__init__.py")):
                    if path not in found and os.path.isfile(path):
                        found[path] = Script(path)
                        unread.append(found[path])
        self._modules = list(found.values())
        return self._modules

    def mentions(self, pattern: str | re.Pattern[str]) -> bool:
        """Whether the pattern matches the dump of the syntax tree, which has names and strings but no comments."""
        return re.search(pattern, ast.dump(self.tree)) is not None

    def options(self) -> list[Option]:
        """Returns the options of all add_argument calls, in the file's order."""
        return [Option(list(map(literal, call.args)), {each.arg: each.value for each in call.keywords}, call.lineno)
                for call in self.calls if called_name(call) == "add_argument"]

    def constants(self) -> dict[str, Any]:
        """Returns the first literal value of each name that can be injected."""
        found: dict[str, Any] = {}
        for site in self.sites:
            if not site.is_loop and is_literal(site.expression):
                found.setdefault(site.name, literal(site.expression))
        return found

    def fixed_outputs(self, varying: list[str]) -> Iterator[tuple[str, int]]:
        """Yields each file that every trial would write, with its line. Names in `varying` differ by trial."""
        constants = {name: value for name, value in self.constants().items() if name not in varying}
        for call in self.calls:
            arguments = call.args + [each.value for each in call.keywords if each.arg in FILE_KEYWORDS]
            values = [constants.get(each.id) if isinstance(each, ast.Name) else literal(each) for each in arguments]
            texts = [value for value in values if isinstance(value, str)]
            if called_name(call) == "open":
                writes = len(values) > 1 and isinstance(values[0], str) and str(values[1]).startswith(("w", "x"))
            else:
                writes = called_name(call) in WRITERS and bool(texts)
            if writes and not texts[0].startswith("/dev/"):
                yield texts[0], call.lineno
            elif called_name(call) == "run_cell_magic" and values[:1] == ["writefile"] and len(texts) > 1:
                yield from ((word, call.lineno) for word in texts[1].split()[-1:] if not re.search("[{$]", word))
