"""Turns a cell in IPython's syntax into Python, line for line.

IPython's own translation hides the code within `%%time` and `%time` in strings, where injection cannot reach it.
It is also missing where a notebook is only checked.
"""

from __future__ import annotations

import ast
import re
import tokenize
import warnings
from typing import NamedTuple

# The body of these is ordinary code, which runs under the magic.
WRAPPERS = ("time", "capture", "prun", "timeit")
# These serve only a live session.
IGNORED = re.compile(r"(matplotlib|autoreload|aimport|autosave|pdb|xmode|tensorboard)\b|config\s+(Inline|IPCompleter|"
                     r"Completer)|(re)?load_ext\s+(autoreload|tensorboard|cleansweep)\s*(#|$)")
# Not within a longer command, nor with a variable, which may be a parameter.
INSTALLS = re.compile(r"((\{sys\.executable\}|python[\d.]*) -m )?(uv pip|pip3?|conda|mamba|micromamba)( -\S+)* "
                      r"(un)?install\b[^{$;&]*(&>.*|2>&1)?")
ESCAPED = re.compile(r"(?P<indent>\s*)(?P<target>[\w.,\[\]'\"() *]+?\s*=\s*)?"
                     r"(?P<escape>!!?|%(?=[A-Za-z_]))(?P<text>.*)")
HELP = re.compile(r"(\s*)(\?\??\s*[%\w.*]*|[%\w.*]+\?\??)\s*")
# IPython takes these for magics without the %, in a cell of one line. Some of them are valid Python too.
AUTOMAGIC = re.compile(r"(pip|conda|mamba|cd|ls|mkdir|cat|cp|mv|rm|run|env|time|load_ext|matplotlib) +[\w\"'{$]|"
                       r"(ls|pwd)$|(cd|ls) +[./~]\S*$|(ls|mkdir|rm|cp|pip) +-[a-zA-Z]")
ENVIRONMENT = re.compile(r"(\w+)\s*[= ]\s*([^{$]*)")


class Magic(NamedTuple):
    """A magic, or a shell line, whose name is "!". `body` is that of a cell magic whose body is not Python."""

    line: int
    name: str
    arguments: str
    body: str = ""

    @property
    def installs_packages(self) -> bool:
        command = self.arguments if self.name == "!" else f"{self.name} {self.arguments}"
        return not self.body and INSTALLS.fullmatch(command) is not None


class Translation(NamedTuple):
    python: str
    magics: list[Magic]
    wrappers: list[Magic]  # the outermost first
    needs_ipython: bool


def _python_for(magic: Magic, target: str, returns_output: bool) -> str:
    """Returns a statement that does what the line does. notebook_run.py provides `__timed__`."""
    if magic.installs_packages and not target or IGNORED.match(f"{magic.name} {magic.arguments}"):
        return f"{target}None"
    if magic.name == "!":
        return f"{target}get_ipython().{'getoutput' if returns_output else 'system'}({magic.arguments!r})"
    if magic.name == "time" and not re.match(r"([\w, ]+=\s*)?[!%]", magic.arguments):  # not of another magic
        is_compound = re.match(r"(for|while|if|with|try|async)\b", magic.arguments)
        return magic.arguments if is_compound else f"with __timed__(): {target}{magic.arguments or 'pass'}"
    variable = ENVIRONMENT.fullmatch(magic.arguments)
    if magic.name in ("env", "set_env") and variable and not target:
        return f"__import__('os').environ[{variable[1]!r}] = {variable[2]!r}"  # which `preload` can see
    return f"{target}get_ipython().run_line_magic({magic.name!r}, {magic.arguments!r})"


def _split_name(text: str) -> tuple[str, str]:
    name, arguments = [*text.strip().split(None, 1), "", ""][:2]
    return name, arguments


def _statement_length(lines: list[str], start: int) -> int:
    """Returns the number of lines of the statement that starts here. A `%` within it is Python's."""
    remaining = (lines[index] + "\n" for index in range(start, len(lines)))
    try:
        for token in tokenize.generate_tokens(lambda: next(remaining, "")):
            if token.type == tokenize.NEWLINE:
                return token.start[0]
    except (tokenize.TokenError, SyntaxError):  # parsing the cell says so
        pass
    return len(lines) - start


def _translate_lines(lines: list[str]) -> list[Magic]:
    """Replaces the lines that are not Python, and returns their magics."""
    magics = []
    start = 0
    while start < len(lines):
        line, end = lines[start], start + 1
        escaped, asks_for_help = ESCAPED.fullmatch(line), HELP.fullmatch(line)
        if asks_for_help:
            lines[start] = asks_for_help[1] + "pass"
        elif escaped and _is_python(f"{escaped['target'] or ''}None"):  # and not `return "lr = %f"`
            text, target = escaped["text"], escaped["target"] or ""
            while text.endswith("\\") and end < len(lines):
                text, lines[end], end = f"{text[:-1]} {lines[end]}", "", end + 1
            name, arguments = _split_name(text) if escaped["escape"] == "%" else ("!", text.strip())
            magics.append(Magic(start + 1, name, arguments))
            lines[start] = escaped["indent"] + _python_for(magics[-1], target, escaped["escape"] + target != "!")
            if name == "time":  # its statement may go on
                end = max(end, start + _statement_length(lines, start))
        elif line.strip() and not line.lstrip().startswith("#"):
            end = start + _statement_length(lines, start)
        start = end
    return magics


def _without_first_indent(lines: list[str]) -> list[str]:
    """IPython accepts a cell that is indented as a whole."""
    first = next((line for line in lines if line.strip() and not line.lstrip().startswith("#")), "")
    indent = first[:len(first) - len(first.lstrip())]
    return [line[len(indent):] if line.startswith(indent) else line for line in lines]


def _is_python(source: str) -> bool:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # the cell is parsed again
            ast.parse(source)
    except SyntaxError:
        return False
    return True


def translate(source: str) -> Translation:
    """Returns Python that has each line of the cell at the same number."""
    if "\n" not in source.strip() and AUTOMAGIC.match(source.strip()):
        if not _is_python(source) or re.match(r"(ls|pwd|cd)\b", source.strip()):
            source = source.replace(source.strip(), "%" + source.strip())
    if _is_python(source):
        return Translation(source, [], [], False)
    lines = source.split("\n")
    wrappers: list[Magic] = []
    for index, line in enumerate(lines):
        if line.lstrip().startswith("%%"):
            name, arguments = _split_name(line.lstrip()[2:])
            if name not in WRAPPERS or (name == "timeit" and "=" in arguments):  # that is its set-up
                body = "\n".join(lines[index + 1:]).rstrip("\n") + "\n"
                call = f"get_ipython().run_cell_magic({name!r}, {arguments!r}, {body!r})"
                return Translation("\n" * index + call, [Magic(index + 1, name, arguments, body)], wrappers, True)
            wrappers.append(Magic(index + 1, name, arguments))
            lines[index] = ""
        elif line.strip() and not line.lstrip().startswith("#"):
            break
    lines = _without_first_indent(lines)
    magics = _translate_lines(lines)
    needs_ipython = any(each.name != "time" for each in wrappers) or any(
        "get_ipython()" in lines[each.line - 1] for each in magics)
    return Translation("\n".join(lines), magics, wrappers, needs_ipython)
