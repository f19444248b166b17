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
# The standard library, and the sweep's own folder, may lie within `workdir` too.
_FOREIGN_FOLDERS = (os.path.join(os.path.dirname(os.__file__), ""),
                    os.path.join(os.path.abspath(os.path.join(__file__, *[".."] * 5)), ""))

_open, _open_code = io.open, getattr(io, "open_code", None)
# The trial reads back what it wrote, not the snapshot's copy. Its later children inherit the list.
_written = set(os.environ.get("SWEEP_WRITTEN", "").split("\n"))


def is_from_this_attempt(path: str) -> bool:
    """Whether the file was last written after the attempt began."""
    try:
        return os.stat(path).st_mtime >= float(os.environ.get("SWEEP_STARTED_AT", "inf"))
    except OSError:
        return False


def frozen(path: str) -> str:
    """Returns the path of the snapshot's copy, or `path` itself if there is none."""
    if not _SNAPSHOT:
        return path
    for full in (os.path.abspath(path), os.path.realpath(path)):
        copy = os.path.join(_SNAPSHOT, full[len(_FROZEN_FOLDER):])
        if full.startswith(_FROZEN_FOLDER) and full not in _written and os.path.isfile(copy):
            # We do not see a shell script's writes, and it may well make a settings file for Python to read.
            may_be_generated = os.environ.get("SWEEP_HAS_WRAPPER") and not full.endswith(".py")
            return path if may_be_generated and is_from_this_attempt(full) else copy
    return path


def original(path: str) -> str:
    """The inverse of `frozen`."""
    return _FROZEN_FOLDER + path[len(_SNAPSHOT) + 1:] if _SNAPSHOT and path.startswith(_SNAPSHOT + os.sep) else path


def read(path: str) -> bytes:
    """Reads a file of code, from the snapshot if that has it."""
    with _open(frozen(path), "rb") as file:
        return file.read()


def note_if_local(path: str) -> None:
    """Notes the file's hash, unless it is installed, or is a library's generated code."""
    if "site-packages" in path or "dist-packages" in path or path.startswith(_FOREIGN_FOLDERS) or not _WORKDIR:
        return
    full = os.path.abspath(path)
    is_outside = not full.startswith(os.path.join(_WORKDIR, ""))
    if is_outside and ("/.cache/" in full or "/torchinductor" in full or is_from_this_attempt(full)):
        return
    try:
        notes.note_file(full, read(full))
    except OSError:
        pass  # its loader says so


def _config_copy(path: str) -> "str | None":
    """Returns the path of the trial's copy, if this is the path of `config_file` or of that copy."""
    if not _CONFIG or os.path.basename(path) != os.path.basename(_CONFIG):
        return None
    copy = os.environ.get("SWEEP_CONFIG_FILE", "")
    meanings = {os.path.realpath(path)}
    if os.path.realpath(".") == os.path.realpath(os.path.dirname(copy)):  # under `cwd: trial`
        meanings.add(os.path.realpath(os.path.join(_WORKDIR, path)))
    return copy if meanings & {os.path.realpath(_CONFIG), os.path.realpath(copy)} else None


def _note_write(path: str) -> None:
    if frozen(path) != path:
        _written.update((os.path.abspath(path), os.path.realpath(path)))
        os.environ["SWEEP_WRITTEN"] = "\n".join(_written)


def _redirect(path: str, mode: str) -> str:
    writes = bool(set(mode) & set("wax+"))
    config_copy = _config_copy(path)
    if config_copy and not writes:
        notes.note_delivery(notes.CONFIG_FILE_READ)
    if writes and not config_copy:
        _note_write(path)
    return config_copy or frozen(path)


class _Open:
    """Stands in for `open`. It is no function, since a class that keeps `open` would turn that into a method."""

    __name__ = __qualname__ = "open"
    __wrapped__ = _open

    def __call__(self, file: object, mode: object = "r", *args: object, **kwargs: object) -> object:
        if isinstance(file, (str, bytes, os.PathLike)) and isinstance(mode, str):
            path = os.fsdecode(file)
            redirected = _redirect(path, mode)
            if redirected != path:
                # Before Python 3.10, a `Path` passes an opener that ignores the name.
                if getattr(kwargs.get("opener"), "__self__", None) is file:
                    del kwargs["opener"]
                file = redirected
        return _open(file, mode, *args, **kwargs)  # type: ignore[call-overload]

    def __reduce__(self) -> str:
        return "open"


def _open_frozen_code(path: str) -> object:
    """For `runpy.run_path`."""
    note_if_local(path)
    return _open_code(frozen(path))  # type: ignore[misc]


class _Rename:
    """Stands in for `os.rename` or `os.replace`, with which a script may write a file."""

    def __init__(self, function: object) -> None:
        self.__wrapped__ = function

    def __call__(self, src: object, dst: "str | bytes | os.PathLike[str]", **kwargs: object) -> object:
        _note_write(os.fsdecode(dst))
        return self.__wrapped__(src, dst, **kwargs)  # type: ignore[operator]


def install() -> None:
    """Redirects `open`, if the sweep has a snapshot or a `config_file`."""
    if not (_SNAPSHOT or _CONFIG) or io.open is not _open:
        return
    replacement = _Open()
    setattr(replacement, "__module__", "builtins")
    for module, name in ((builtins, "open"), (io, "open"), (sys.modules.get("tokenize"), "_builtin_open")):
        if module is not None:
            setattr(module, name, replacement)
    if _SNAPSHOT and _open_code is not None:
        setattr(io, "open_code", _open_frozen_code)
        for name in ("rename", "replace"):
            setattr(os, name, _Rename(getattr(os, name)))
