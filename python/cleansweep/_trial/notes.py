"""Notes which local files a trial loads, and how its parameters reach it. hook_notes.cpp reads the notes.

Every Python process of a trial loads this module, so it imports nothing that Python has not loaded already.
"""

import os
import sys

CONFIG_FILE_READ = "its copy of config_file"  # hook_notes.cpp looks for these words

injected_names: "set[str]" = set()
local_files: "set[str]" = set()
_notes: "list[bytes]" = []  # a template keeps its own, for the trials that it forks


def _write(lines: "list[bytes]") -> None:
    path = os.environ.get("SWEEP_NOTES")
    if not path or not lines:
        return
    try:
        file = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o666)
        try:
            os.write(file, b"".join(lines))
        finally:
            os.close(file)
    except OSError:  # the notes are not worth failing a trial for
        pass


def _add(text: str) -> None:
    line = os.fsencode(text.replace("\n", " ")) + b"\n"
    if line not in _notes:
        _notes.append(line)
        _write([line])


def _sha256(content: bytes) -> str:
    try:  # hashlib would load OpenSSL, which takes milliseconds
        module = __import__("_sha2" if sys.version_info >= (3, 12) else "_sha256")
    except ImportError:
        module = __import__("hashlib")
    return str(module.sha256(content).hexdigest())


def note_file(path: str, content: bytes) -> None:
    """Notes a file of code, by its absolute path."""
    local_files.add(path)
    _add(f"file {_sha256(content)} {path}")


def note_delivery(text: str) -> None:
    """Notes, for `sweep check`, that parameters have reached the script."""
    _add(f"got {text}")


def note_cell(path: str, name: str) -> None:
    """Notes, for the profiler, the name of the notebook's cell whose code has this path."""
    _add(f"cell {path}\t{name}")


def repeat() -> None:
    """Writes the notes of a template again, in a trial that was forked from it."""
    _write(_notes)
