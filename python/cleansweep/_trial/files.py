"""Makes a trial read its own copies of files: the snapshot's, and that of `config_file`.

Paths stay as they are, so `__file__` and relative paths lead to the user's data. Like notes.py, it imports little.
"""

import builtins
import io
import os
import sys

from . import notes

_SNAPSHOT = os.environ.get("SWEEP_SNAPSHOT", "")
_FROZEN_FOLDER = os.path.join(os.environ.get("SWEEP_SNAPSHOT_ORIGINAL", ""), "")
_CONFIG = os.environ.get("SWEEP_CONFIG_ORIGINAL", "")
_WORKDIR = os.environ.get("SWEEP_WORKDIR", "")
_SCRIPT_FOLDER = os.environ.get("SWEEP_SCRIPT_FOLDER", _WORKDIR)
# The standard library, and this package, may lie within `workdir` too.
_FOREIGN_FOLDERS = (os.path.join(os.path.dirname(os.__file__), ""),
                    os.path.join(os.path.abspath(os.path.join(__file__, *[".."] * 5)), ""))

_open = io.open
_written: "set[str]" = set()  # the trial reads back what it wrote, not the snapshot's copy


def frozen(path: str) -> str:
    """Returns the path of the snapshot's copy, or `path` itself if there is none."""
    if not _SNAPSHOT:
        return path
    for full in (os.path.abspath(path), os.path.realpath(path)):
        copy = os.path.join(_SNAPSHOT, full[len(_FROZEN_FOLDER):])
        if full.startswith(_FROZEN_FOLDER) and full not in _written and os.path.isfile(copy):
            return copy
    return path


def read(path: str) -> bytes:
    """Reads a file of code, from the snapshot if that has it."""
    with _open(frozen(path), "rb") as file:
        return file.read()


def note_if_local(path: str) -> None:
    """Notes the file's hash, if it is the user's own code."""
    if "site-packages" in path or "dist-packages" in path or path.startswith(_FOREIGN_FOLDERS):
        return
    full = os.path.abspath(path)
    if _WORKDIR and full.startswith((os.path.join(_WORKDIR, ""), os.path.join(_SCRIPT_FOLDER, ""))):
        try:
            notes.note_file(full, read(full))
        except OSError:
            pass  # its loader says so


def _is_config(path: str) -> bool:
    if not _CONFIG or os.path.basename(path) != os.path.basename(_CONFIG):
        return False
    # Under `cwd: trial`, a relative path still means the one from `workdir`.
    return os.path.realpath(_CONFIG) in (os.path.realpath(path), os.path.realpath(os.path.join(_WORKDIR, path)))


def _redirect(path: str, mode: str) -> str:
    config_copy = os.environ.get("SWEEP_CONFIG_FILE") if _is_config(path) else None
    if config_copy:
        notes.note_delivery(f"its copy of {os.path.basename(_CONFIG)}, when it opened the original")
        return config_copy
    if not set(mode) & set("wax+"):
        return frozen(path)
    _written.update((os.path.abspath(path), os.path.realpath(path)))
    return path


class _Open:
    """Stands in for `open`. It is no function, since a class that keeps `open` would turn that into a method."""

    __name__ = __qualname__ = "open"
    __wrapped__ = _open

    def __call__(self, file: object, mode: object = "r", *args: object, **kwargs: object) -> object:
        if isinstance(file, (str, bytes, os.PathLike)) and isinstance(mode, str):
            path = os.fsdecode(file)
            redirected = _redirect(path, mode)
            file = file if redirected == path else redirected
        return _open(file, mode, *args, **kwargs)  # type: ignore[call-overload]

    def __reduce__(self) -> str:
        return "open"


def install() -> None:
    """Redirects `open`, if the sweep has a snapshot or a `config_file`."""
    if (_SNAPSHOT or _CONFIG) and io.open is _open:
        replacement = _Open()
        setattr(replacement, "__module__", "builtins")
        for module, name in ((builtins, "open"), (io, "open"), (sys.modules.get("tokenize"), "_builtin_open")):
            if module is not None:
                setattr(module, name, replacement)
