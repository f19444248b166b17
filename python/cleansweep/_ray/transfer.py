"""Moves files to and from the coordinator, in pieces, so that no process holds a whole one in memory."""

from __future__ import annotations

import os
import time
from typing import IO, Any, Optional, Tuple

import ray

CHUNK_BYTES = 8 << 20
Change = Optional[Tuple[int, bytes]]  # the bytes that a file has from an offset to its end


def call(method: Any, *arguments: Any) -> Any:
    """Calls the coordinator, again and again while it cannot be reached. Its methods are safe to repeat."""
    while True:
        try:
            # With `ray.get`, a task would lend its CPUs to other tasks while it waits.
            return method.remote(*arguments).future().result()
        except ray.exceptions.ActorUnavailableError:
            time.sleep(1)


def upload(coordinator: Any, name: str, file: IO[bytes]) -> None:
    offset = file.seek(0)
    while data := file.read(CHUNK_BYTES):
        call(coordinator.write, name, offset, data)
        offset += len(data)


def download(coordinator: Any, name: str, file: IO[bytes]) -> bool:
    """Returns False if the coordinator no longer has it."""
    while (data := call(coordinator.read, name, file.tell())) is not None:
        file.write(data)
        if len(data) < CHUNK_BYTES:
            file.seek(0)
            return True
    return False


def read_at(path: str, offset: int, size: int) -> bytes:
    """A missing file counts as empty."""
    try:
        with open(path, "rb") as file:
            file.seek(offset)
            return file.read(size)
    except FileNotFoundError:
        return b""


def write_at(path: str, offset: int, data: bytes) -> None:
    """The file ends after the data. It is changed in place, since `sweep logs -f` may have it open."""
    with open(os.open(path, os.O_WRONLY | os.O_CREAT, 0o666), "wb") as file:
        file.seek(offset)
        file.write(data)
        file.truncate()


class LogTail:
    """Follows a log. That only grows until it reaches its limit, and then has its middle cut out again and again."""

    _COMPARED_BYTES = 4096
    _SECONDS_BETWEEN_COPIES = 10

    def __init__(self, path: str) -> None:
        self._path = path
        self._size = 0
        self._last_bytes = b""
        self._next_copy_at = 0.0

    def change(self, is_final: bool) -> Change:
        if read_at(self._path, self._size - len(self._last_bytes), len(self._last_bytes)) != self._last_bytes:
            if not is_final and time.monotonic() < self._next_copy_at:
                return None
            self._next_copy_at = time.monotonic() + self._SECONDS_BETWEEN_COPIES
            self._size, self._last_bytes = 0, b""
        offset, data = self._size, read_at(self._path, self._size, CHUNK_BYTES)
        self._size += len(data)
        self._last_bytes = (self._last_bytes + data[-self._COMPARED_BYTES:])[-self._COMPARED_BYTES:]
        return (offset, data) if data else None
