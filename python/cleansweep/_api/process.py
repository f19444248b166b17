"""Runs `sweep run`, shows its events, and passes interruptions on to it."""

from __future__ import annotations

import contextlib
import json
import os
import selectors
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from typing import IO, Any, Callable, Iterator

from . import engine
from .displays import Display

_REDRAW_SECONDS = 0.25
_TRIAL_FAILED = 1  # exit statuses
_SIGNAL_BASE = 128


def _environment() -> dict[str, str]:
    variables = dict(os.environ)
    # Scripts run with this Python. A kernel's environment is often not the one that is activated.
    folder = os.path.dirname(sys.executable)
    if os.path.dirname(shutil.which("python3") or "") != folder:
        variables["PATH"] = folder + os.pathsep + variables.get("PATH", os.defpath)
    if variables.get("MPLBACKEND", "").startswith("module://"):  # a kernel's own
        variables["MPLBACKEND"] = "agg"
    return variables


@contextlib.contextmanager
def _on_interrupt(callback: Callable[[], None]) -> Iterator[None]:
    """Calls back in place of raising KeyboardInterrupt, which could come in the middle of anything."""
    if threading.current_thread() is not threading.main_thread() or \
            signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    signal.signal(signal.SIGINT, lambda number, frame: callback())
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)


def _event_batches(stream: IO[bytes]) -> Iterator[list[dict[str, Any]]]:
    """Yields the events as they arrive, and an empty list now and then while none does."""
    unfinished = b""
    with selectors.DefaultSelector() as selector:
        selector.register(stream, selectors.EVENT_READ)
        while True:
            lines: list[bytes] = []
            if selector.select(_REDRAW_SECONDS):
                chunk = os.read(stream.fileno(), 1 << 20)
                if not chunk:
                    return
                *lines, unfinished = (unfinished + chunk).split(b"\n")
            yield [json.loads(line.decode(errors="replace")) for line in lines]


def run_engine(arguments: list[str], display: Display) -> str:
    """Returns the sweep's name once it has ended. Raises SweepError, or KeyboardInterrupt after stopping it."""
    # On a terminal it stays in our process group, so that Ctrl-C and Ctrl-Z reach it as they do `sweep run`.
    # Elsewhere it gets its own, since Jupyter kills the kernel's whole group and trials would get no grace.
    shares_terminal = display.shows_engine_output and os.isatty(2)
    command = [engine.program(), "run", "--events=-", f"--parent={os.getpid()}", *arguments]
    interrupts = 0

    def interrupt() -> None:
        nonlocal interrupts
        interrupts += 1
        # A second SIGINT would kill the trials, and the terminal has probably sent the first.
        process.send_signal(signal.SIGTERM if shares_terminal else signal.SIGINT)

    with tempfile.TemporaryFile() as messages:
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, env=_environment(),
                              stderr=None if display.shows_engine_output else messages,
                              start_new_session=not shares_terminal) as process:
            assert process.stdout is not None
            try:
                with _on_interrupt(interrupt):
                    for events in _event_batches(process.stdout):
                        display.update(events)
                    process.wait()
            finally:
                process.terminate()  # if an exception of someone else's ended the loop
                display.close()
        if interrupts or process.returncode == _SIGNAL_BASE + signal.SIGINT and shares_terminal:
            raise KeyboardInterrupt("the trials have stopped. Run this again to continue; cleansweep.open() gives the "
                                    "results so far")
        # Another signal, as from `sweep stop`, leaves results like any others.
        if display.progress.sweep and (0 <= process.returncode <= _TRIAL_FAILED or process.returncode > _SIGNAL_BASE):
            return display.progress.sweep
        messages.seek(max(0, messages.tell() - 2000))
        raise engine.error_for(process.returncode, display.progress.error or messages.read().decode(errors="replace"))
