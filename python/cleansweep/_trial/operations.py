"""Runs the framework's own profiler for `sweep profile --ops`. app/operation_profiles.cpp is the other side.

Only `sweep` can tell where an epoch ends. So after each line or record, the process asks it which profile to
record now, and waits for the answer: a line with the profile's name and a limit in seconds, or an empty line.
"""

from __future__ import annotations

import atexit
import collections
import json
import os
import signal
import sys
import threading
import time
from typing import Any, Callable

from .._capture import records
from .profilers import Event, Profiler, choose_profiler

_FOLDER = os.environ.get("SWEEP_OPERATIONS", "")
_send_record = records.send


def totals_of(events: list[Event]) -> dict[str, dict[str, float]]:
    """Counts each operation, and adds up its time without that of the operations within it."""
    totals: dict[str, dict[str, float]] = collections.defaultdict(lambda: {"calls": 0, "seconds": 0.0})
    open_events: dict[str, list[Event]] = collections.defaultdict(list)
    for event in sorted(events, key=lambda each: (each.start, -each.duration)):
        outer = open_events[event.thread]
        while outer and outer[-1].start + outer[-1].duration < event.start + event.duration:
            outer.pop()
        if outer:
            totals[outer[-1].name]["seconds"] -= event.duration / 1e6
        totals[event.name]["calls"] += 1
        totals[event.name]["seconds"] += event.duration / 1e6
        outer.append(event)
    return totals


def trace_of(events: list[Event], name: str) -> list[dict[str, Any]]:
    """Gives each profile a process of its own in the trace. Both begin at 0, so that they line up."""
    pid = 1 if name == "normal" else 2
    start = min(event.start for event in events)
    threads = {thread: number for number, thread in enumerate(sorted({event.thread for event in events}), 1000 * pid)}
    names = [("process_name", 0, name), *(("thread_name", tid, thread) for thread, tid in threads.items())]
    return [*({"name": kind, "ph": "M", "ts": 0, "pid": pid, "tid": tid, "args": {"name": text}}
              for kind, tid, text in names),
            *({"name": event.name, "ph": "X", "ts": round(event.start - start, 3), "dur": round(event.duration, 3),
               "pid": pid, "tid": threads[event.thread]} for event in events)]


def _write(name: str, text: str) -> None:
    draft = os.path.join(_FOLDER, f"draft-{os.getpid()}")
    with open(draft, "w", encoding="utf-8") as file:
        file.write(text)
    os.replace(draft, os.path.join(_FOLDER, name))


class _Recording:
    """One profile. Past its limit, the profiler stops and only the time is measured."""

    def __init__(self, name: str, limit: float, profiler: Profiler) -> None:
        self.name = name
        self._profiler = profiler
        self._events: list[Event] = []
        self._recorded_seconds: float | None = None
        self._has_limit = limit > 0
        profiler.start()
        self._began = time.perf_counter()
        if self._has_limit:
            self._users_handler = signal.signal(signal.SIGALRM, lambda *_: self._stop())
            signal.setitimer(signal.ITIMER_REAL, limit)

    def _stop(self) -> None:
        self._recorded_seconds = time.perf_counter() - self._began
        self._events = self._profiler.stop()
        self._began = time.perf_counter() - self._recorded_seconds

    def leave_out(self, seconds: float) -> None:
        self._began += seconds

    def save(self) -> None:
        if self._has_limit:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, self._users_handler or signal.SIG_DFL)
        seconds = time.perf_counter() - self._began
        if self._recorded_seconds is None:
            self._stop()
            self._recorded_seconds = seconds
        if self._events:  # a launcher has none, and must not replace the profile of the process that trains
            _write(self.name + ".events", json.dumps(trace_of(self._events, self.name))[1:-1])
            _write(self.name + ".json", json.dumps({
                "framework": self._profiler.name, "seconds": seconds, "recorded_seconds": self._recorded_seconds,
                "operations": totals_of(self._events)}))


class _Follower:
    """Keeps this process recording the profile that `sweep` asks for."""

    def __init__(self) -> None:
        self._answers: Any = None
        self._recording: _Recording | None = None
        self._is_busy = False

    def _ask(self) -> list[str]:
        if self._answers is None:
            path = os.path.join(_FOLDER, f"answers-{os.getpid()}")
            os.mkfifo(path)
            self._answers = open(os.open(path, os.O_RDWR), encoding="utf-8")
        return str(self._answers.readline()).split() if _send_record("operations", pid=os.getpid()) else []

    def _follow(self, profiler: Profiler) -> None:
        began = time.perf_counter()
        answer = self._ask()
        if self._recording is not None:
            self._recording.leave_out(time.perf_counter() - began)
            if answer[:1] == [self._recording.name]:
                return
            self.finish()
            answer = self._ask()
        if answer:
            self._recording = _Recording(answer[0], float(answer[1]), profiler)

    def follow(self) -> None:
        profiler = choose_profiler()
        if profiler is None or self._is_busy or threading.current_thread() is not threading.main_thread():
            return
        self._is_busy = True
        try:
            self._follow(profiler)
            self._is_busy = False
        except Exception as error:  # it stays busy, so that the trial goes on without us
            _write("failure", f"{profiler.name}'s profiler failed: {type(error).__name__}: {error}")

    def finish(self) -> None:
        recording, self._recording = self._recording, None
        if recording is not None:
            recording.save()


def install() -> None:
    """Makes this process, and those that it forks, ask after each line and each record."""
    follower = _Follower()

    def start_anew() -> None:
        nonlocal follower
        follower = _Follower()

    def following_lines(stream: Any) -> Callable[[str], Any]:
        write = stream.write

        def write_and_follow(text: str) -> Any:
            count = write(text)
            if "\n" in text:
                stream.flush()
                follower.follow()
            return count

        return write_and_follow

    def send_and_follow(source: str, **fields: Any) -> bool:
        is_sent = _send_record(source, **fields)
        follower.follow()
        return is_sent

    for stream in (sys.stdout, sys.stderr):
        setattr(stream, "write", following_lines(stream))
    setattr(records, "send", send_and_follow)
    os.register_at_fork(after_in_child=start_anew)
    atexit.register(lambda: follower.finish())
