"""The driver's side of its pipes to `sweep`. exec/ray/driver_link.h lists the messages."""

from __future__ import annotations

import contextlib
import json
import os
import queue
import sys
import threading
import traceback
from typing import Any, Callable, NoReturn


class Link:
    def __init__(self) -> None:
        self._output = open(os.dup(1), "wb")
        os.dup2(2, 1)  # whatever Ray prints goes to the log
        self._lock = threading.Lock()
        self._commands: queue.SimpleQueue[list[Any]] = queue.SimpleQueue()
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self) -> None:
        """Reads at all times, so that `sweep` never waits to write. Without `sweep`, there is nothing more to do."""
        for line in open(0, encoding="utf-8", errors="surrogateescape"):
            self._commands.put(json.loads(line))
        os._exit(0)

    def add_command(self, command: list[Any]) -> None:
        self._commands.put(command)

    def command(self) -> list[Any]:
        return self._commands.get()

    def commands(self) -> list[list[Any]]:
        """Waits for one, and returns those that have come."""
        commands = [self._commands.get()]
        with contextlib.suppress(queue.Empty):
            while len(commands) < 1000:
                commands.append(self._commands.get_nowait())
        return commands

    def _write(self, data: bytes) -> None:
        with self._lock:
            self._output.write(data)
            self._output.flush()

    def send(self, message: list[Any]) -> None:
        self._write(json.dumps(message).encode() + b"\n")

    def send_events(self, key: str, lines: list[bytes]) -> None:
        if lines:
            self._write(b"".join(key.encode() + b" " + line + b"\n" for line in lines))

    def end(self, reason: str, is_final: bool = False) -> NoReturn:
        """Unless it is final, `sweep` may start another driver."""
        with contextlib.suppress(OSError):
            self.send(["failed", reason, is_final])
        os._exit(1)

    def run_or_end(self, work: Callable[..., None], *arguments: Any) -> None:
        try:
            work(*arguments)
        except Exception as error:
            traceback.print_exc()
            sys.stderr.flush()
            lines = str(error).strip().split("\n")
            # Another driver would meet the same full disk or forbidden file.
            is_final = isinstance(error, OSError) and not isinstance(error, (ConnectionError, TimeoutError))
            self.end(f"{lines[0]} {lines[-1]}" if len(lines) > 1 else lines[0] or type(error).__name__, is_final)

    def run_in_thread(self, work: Callable[..., None], *arguments: Any) -> None:
        threading.Thread(target=self.run_or_end, args=(work, *arguments), daemon=True).start()
