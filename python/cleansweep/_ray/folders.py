"""Packs a trial's folder for its journey, and merges it into the folder at the other end."""

from __future__ import annotations

import contextlib
import os
import re
import shutil
import stat
import tarfile
import tempfile
from typing import IO, Dict, Iterable, NamedTuple

_OUR_FILES = re.compile(r"attempt-\d+\.log|\.attempt-\d+\..*")  # the logs, and what the engine keeps beside them
_GROWING_FILES = re.compile(r".*(\.(log|out|err|csv|tsv|jsonl|wandb)|log[^/]*\.txt|tfevents.*)")


class FileState(NamedTuple):
    size: int
    modified: float


Listing = Dict[str, FileState]  # by the path within the folder


def list_files(folder: str, kept_prefix: str | None = None) -> Listing:
    """Lists the regular files, links and empty folders. Of the engine's own files, it has those with the prefix."""
    found = {}
    for parent, folders, files in os.walk(folder):
        for name in files + folders:
            path = os.path.relpath(os.path.join(parent, name), folder)
            if _OUR_FILES.fullmatch(path) and not (kept_prefix and path.startswith(kept_prefix)):
                continue
            with contextlib.suppress(FileNotFoundError):
                status = os.lstat(os.path.join(folder, path))
                if stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode):
                    found[path] = FileState(status.st_size, status.st_mtime)
                elif stat.S_ISDIR(status.st_mode) and not os.listdir(os.path.join(folder, path)):
                    found[path] = FileState(0, 0)
    return found


def without_logs(listing: Listing) -> Listing:
    """Leaves out the files that a script appends to all the time. What remains may be a checkpoint."""
    return {path: state for path, state in listing.items() if not _GROWING_FILES.fullmatch(path)}


def within_limit(listing: Listing, limit: int) -> tuple[list[str], str]:
    """Returns the files that fit, and a warning if some do not. The newest go first, as the last checkpoint does."""
    kept: list[str] = []
    left_out: list[str] = []
    room = limit
    for path in sorted(listing, key=lambda each: -listing[each].modified):
        fits = listing[path].size <= room
        (kept if fits else left_out).append(path)
        room -= listing[path].size if fits else 0
    names = ", ".join(left_out[:3]) + (f" and {len(left_out) - 3} more" if len(left_out) > 3 else "")
    return kept, names and (f"its folder is over the limit of {limit / 2**20:,.0f} MiB, so it travels without {names}. "
                            "What is left on a node is lost; raise 'ray.folder_limit'")


def pack(folder: str, paths: Iterable[str], file: IO[bytes]) -> None:
    with tarfile.open(fileobj=file, mode="w") as archive:
        for path in paths:
            archive.add(os.path.join(folder, path), path, recursive=False)


def unpack(file: IO[bytes], folder: str) -> None:
    with tarfile.open(fileobj=file) as archive:
        # It refuses to write outside the folder. Older releases of Python lack it.
        setattr(archive, "extraction_filter", getattr(tarfile, "tar_filter", None))
        archive.extractall(folder)


def _is_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def _make_parents(folder: str, path: str) -> None:
    """Replaces any file or link on the way, so that nothing is written outside the folder."""
    for part in path.split(os.sep)[:-1]:
        folder = os.path.join(folder, part)
        if os.path.islink(folder) or os.path.isfile(folder):
            os.unlink(folder)
        os.makedirs(folder, exist_ok=True)


def merge(file: IO[bytes], folder: str, removed: Iterable[str], scratch: str) -> None:
    """Changes the folder only once all the files have been unpacked."""
    with tempfile.TemporaryDirectory(dir=scratch) as unpacked:
        unpack(file, unpacked)
        arrived = list_files(unpacked, ".attempt-")
        for path in arrived:
            source, target = os.path.join(unpacked, path), os.path.join(folder, path)
            if _is_folder(source):
                _make_parents(folder, path + os.sep)
                continue
            _make_parents(folder, path)
            if _is_folder(target):
                shutil.rmtree(target)
            os.replace(source, target)
    for path in set(removed) & set(list_files(folder)):
        (os.rmdir if _is_folder(os.path.join(folder, path)) else os.unlink)(os.path.join(folder, path))
        with contextlib.suppress(OSError):  # an empty folder could pass for a checkpoint
            while (path := os.path.dirname(path)) and path not in arrived:
                os.rmdir(os.path.join(folder, path))
