"""The actor that keeps a run's attempts on the cluster, so that they outlive `sweep`.

It asks Ray for a slot for each attempt, gives attempts to the slots that come up, and holds what they send until
`sweep` has stored it. A later release may find it there, so the methods that the driver calls must not change.
"""

from __future__ import annotations

import asyncio
import collections
import contextlib
import itertools
import os
import shutil
import tempfile
import time
from typing import Any

import ray

from .slot import run_slot
from .transfer import CHUNK_BYTES, Change, LogTail, read_at, write_at

_IDLE_SLOT_SECONDS = 5  # long enough for the next point to be chosen, so that the slot stays warm
_ABANDONED_SECONDS = 60
_MAX_FAILED_STARTS = 20
_NODE_DIED = "its node has died, or has been cut off"
_CALLS_PER_SECOND = 500  # from all the slots together


class _Attempt:
    def __init__(self, job: dict[str, Any], stem: str) -> None:
        self.job = job
        self.stem = stem  # of its files
        self.slot: int | None = None
        self.command = ""
        self.last_number = 0
        self.events_size = 0
        self.folder: tuple[str, list[str]] | None = None  # its latest copy, and the files removed since its start
        self.end: tuple[str, str] | None = None  # a reason and a detail, both empty if its exit event came
        self.has_succeeded = False
        self.rewind()

    def rewind(self) -> None:
        self._events_sent = 0
        self._log = LogTail(self.stem + ".log")
        self._folder_sent: object = None

    def update(self) -> dict[str, Any]:
        """What the driver has not had yet. `has_more` says whether that was all."""
        size = min(CHUNK_BYTES, self.events_size - self._events_sent)
        events = read_at(self.stem + ".events", self._events_sent, size) if size else b""
        self._events_sent += len(events)
        log = self._log.change(self.end is not None)
        has_more = self._events_sent < self.events_size or (log is not None and len(log[1]) == CHUNK_BYTES)
        folder = None if self.folder == self._folder_sent else self.folder
        self._folder_sent = self.folder
        return {"key": self.job["key"], "events": events, "log": log, "folder": folder, "has_more": has_more,
                "end": None if has_more else self.end}


class Coordinator:
    def __init__(self, settings: dict[str, Any]) -> None:
        self._settings = settings
        self._spool = tempfile.mkdtemp(prefix="cleansweep-spool-")
        self._attempts: dict[str, _Attempt] = {}
        self._queue: collections.OrderedDict[str, _Attempt] = collections.OrderedDict()
        self._running: dict[int, _Attempt] = {}  # by slot
        self._pending_slots: dict[int, Any] = {}  # Ray has not started them yet
        self._slots: dict[int, Any] = {}  # those, and the started ones that may still get attempts
        self._followers: dict[int, asyncio.Future[None]] = {}  # each waits for a slot's task to end
        self._node_of: dict[int, str] = {}
        self._slot_ids = itertools.count()
        self._idle_slots: dict[asyncio.Future[None], None] = {}
        self._changed: dict[str, None] = {}
        self._has_news = asyncio.Event()
        self._session = 0
        self._last_batch = 0
        self._polled_at = time.monotonic()
        self._fault = ""
        self._failed_starts = 0
        self._is_closing = False
        self._background = asyncio.gather(self._keep_house(), self._watch_nodes())

    # For the driver.

    async def attach(self) -> tuple[int, dict[str, bool]]:
        """Starts the updates again from the beginning. Returns a session, and whether each attempt succeeded."""
        self._session += 1
        self._last_batch = 0
        for key, attempt in self._attempts.items():
            attempt.rewind()
            self._note_change(key)
        return self._session, {key: attempt.has_succeeded for key, attempt in self._attempts.items()}

    async def command(self, session: int, number: int, batch: list[list[Any]]) -> None:
        if session != self._session or number <= self._last_batch:
            return
        self._last_batch = number
        for verb, argument in batch:
            if verb == "start":
                self._start(argument)
            elif verb == "close":  # no more will be started, so it can go once all are released
                self._is_closing = True
            elif verb == "release" and argument in self._attempts:
                self._release(argument)
            elif argument in self._attempts:
                self._stop(self._attempts[argument], verb)
        self._ask_for_slots()
        if self._is_closing and not self._queue:
            self._wake_idle_slots(len(self._idle_slots))

    async def poll(self, session: int) -> tuple[list[dict[str, Any]], str] | None:
        """Waits a moment for updates. Returns them, and why no trial can run; or None for an outdated session."""
        with contextlib.suppress(asyncio.TimeoutError):
            await asyncio.wait_for(self._has_news.wait(), 2)
        if session != self._session:
            return None
        self._polled_at = time.monotonic()
        updates: list[dict[str, Any]] = []
        size = 0
        while self._changed and size < CHUNK_BYTES and len(updates) < 1000:
            key = next(iter(self._changed))
            del self._changed[key]
            updates.append(update := self._attempts[key].update())
            size += len(update["events"]) + len(update["log"][1] if update["log"] else b"")
            if update["has_more"]:
                self._changed[key] = None
        if not self._changed:
            self._has_news.clear()
        return updates, self._fault

    # For both sides.

    async def write(self, name: str, offset: int, data: bytes) -> None:
        write_at(os.path.join(self._spool, name), offset, data)

    async def read(self, name: str, offset: int) -> bytes | None:
        path = os.path.join(self._spool, name)
        return read_at(path, offset, CHUNK_BYTES) if os.path.exists(path) else None

    # For the slots.

    async def announce(self, slot: int, node: str) -> None:
        self._pending_slots.pop(slot, None)
        if slot in self._followers:
            self._node_of[slot] = node

    async def take(self, slot: int) -> dict[str, Any] | None:
        """Waits a moment for an attempt. None tells the slot to end."""
        deadline = time.monotonic() + _IDLE_SLOT_SECONDS
        while not self._queue and not self._is_closing and slot not in self._running and time.monotonic() < deadline:
            woken: asyncio.Future[None] = asyncio.Future()
            self._idle_slots[woken] = None
            await asyncio.wait([woken], timeout=deadline - time.monotonic())
            self._idle_slots.pop(woken, None)
        if slot in self._slots and slot not in self._running and self._queue:
            self._running[slot] = self._queue.popitem(last=False)[1]
            self._running[slot].slot = slot
        if slot in self._running:
            return self._running[slot].job
        self._slots.pop(slot, None)
        return None

    async def exchange(self, key: str, number: int, events: bytes, log: Change, end: str) -> tuple[str, float]:
        """Takes what an attempt has to tell. In its last call, `end` is "succeeded" or "ended".

        Returns "", "stop" or "kill", and the time until the next call.
        """
        attempt = self._attempts.get(key)
        pause = max(0.25, len(self._running) / _CALLS_PER_SECOND)
        if attempt is None or attempt.end:
            return "kill", pause
        self._failed_starts = 0
        if number > attempt.last_number:
            if events:
                write_at(attempt.stem + ".events", attempt.events_size, events)
            if log:
                write_at(attempt.stem + ".log", *log)
            attempt.last_number = number
            attempt.events_size += len(events)
            if events or log:
                self._note_change(key)
            if end:
                attempt.has_succeeded = end == "succeeded"
                self._finish(attempt, "", "")
        return attempt.command, pause

    async def publish_folder(self, key: str, name: str, removed: list[str]) -> None:
        attempt = self._attempts.get(key)
        outdated: str | None = name
        if attempt and not attempt.end:
            outdated = attempt.folder[0] if attempt.folder and attempt.folder[0] != name else None
            attempt.folder = name, removed
            self._note_change(key)
        if outdated:
            with contextlib.suppress(FileNotFoundError):
                os.unlink(os.path.join(self._spool, outdated))

    def _note_change(self, key: str) -> None:
        self._changed[key] = None
        self._has_news.set()

    def _start(self, job: dict[str, Any]) -> None:
        self._attempts[job["key"]] = self._queue[job["key"]] = _Attempt(job, os.path.join(self._spool, job["key"]))
        self._wake_idle_slots(1)

    def _wake_idle_slots(self, count: int) -> None:
        for woken in list(itertools.islice(self._idle_slots, count)):
            del self._idle_slots[woken]
            woken.set_result(None)

    def _stop(self, attempt: _Attempt, command: str) -> None:
        if attempt.command != "kill":
            attempt.command = command
        if self._queue.pop(attempt.job["key"], None):
            self._finish(attempt, "stopped", "")

    def _finish(self, attempt: _Attempt, reason: str, detail: str) -> None:
        attempt.end = reason, detail
        if attempt.slot is not None:
            del self._running[attempt.slot]
        self._note_change(attempt.job["key"])

    def _release(self, key: str) -> None:
        """If it is still running, its slot is told to kill it at the next exchange."""
        attempt = self._attempts.pop(key)
        if self._queue.pop(key, None) is None and not attempt.end:
            self._finish(attempt, "stopped", "")
        self._changed.pop(key, None)
        names = [key + ".events", key + ".log", key + ".in", *(attempt.folder or [])[:1]]
        for name in names:
            with contextlib.suppress(FileNotFoundError):
                os.unlink(os.path.join(self._spool, name))

    def _ask_for_slots(self) -> None:
        while len(self._slots) < len(self._queue) + len(self._running) and not self._fault:
            slot = next(self._slot_ids)
            self._slots[slot] = self._pending_slots[slot] = self.launch_slot(slot)
            self._followers[slot] = asyncio.ensure_future(self._follow_slot(slot, self._slots[slot]))

    def launch_slot(self, slot: int) -> Any:
        """Returns what to await for the slot's end. With `max_calls`, its worker process ends too."""
        if slot == 0:
            self._task = ray.remote(max_calls=1, max_retries=0, **self._settings["request"])(run_slot)
        return self._task.remote(ray.get_runtime_context().current_actor, slot, self._settings)

    async def _follow_slot(self, slot: int, result: Any) -> None:
        reason, detail = "lost", ""
        try:
            self._fault = await result or self._fault
        except ray.exceptions.RuntimeEnvSetupError as error:
            self._fault = f"Ray could not set up 'ray.runtime_env': {error}"
        except ray.exceptions.OutOfMemoryError:
            reason, detail = "memory", "Ray killed it, because its node was running out of memory"
        except ray.exceptions.RayTaskError as error:
            detail = str(error.cause)
            if not isinstance(error.cause, (ChildProcessError, ray.exceptions.RayError)):
                self._fault = f"a task failed on its node: {error}"
        except (ray.exceptions.NodeDiedError, asyncio.CancelledError):
            reason, detail = "node_failure", _NODE_DIED
        except ray.exceptions.RayError as error:
            reason, detail = "node_failure", "Ray says: " + str(error).split("\n")[0].split(". ")[0]
        if detail and detail != _NODE_DIED and slot in self._slots and slot not in self._running:
            self._failed_starts += 1
            if self._failed_starts == _MAX_FAILED_STARTS:
                self._fault = f"{_MAX_FAILED_STARTS} of Ray's tasks in a row ended before their trials began: {detail}"
        for table in (self._slots, self._pending_slots, self._followers, self._node_of):
            table.pop(slot, None)
        if slot in self._running:
            self._finish(self._running[slot], reason, detail)
        if self._fault:
            self._has_news.set()

    async def _watch_nodes(self) -> None:
        """Ray takes a node that is cut off for dead, but fails its tasks only when their connections time out."""
        while True:
            await asyncio.sleep(2)
            with contextlib.suppress(ray.exceptions.RayError):
                nodes = await asyncio.get_running_loop().run_in_executor(None, ray.nodes)
                dead = {node["NodeID"] for node in nodes if not node["Alive"]}
                for slot in (slot for slot, node in self._node_of.items() if node in dead):
                    self._followers[slot].cancel()

    async def _keep_house(self) -> None:
        while self._attempts or not (self._is_closing or time.monotonic() > self._polled_at + _ABANDONED_SECONDS):
            self._ask_for_slots()
            self._cancel_spare_slots()
            await asyncio.sleep(0.25)
        self._is_closing = True
        self._cancel_spare_slots()
        self._wake_idle_slots(len(self._idle_slots))
        if self._followers:  # the slots remove their files
            await asyncio.wait(self._followers.values(), timeout=10)
        shutil.rmtree(self._spool, ignore_errors=True)
        ray.kill(ray.get_runtime_context().current_actor)

    def _cancel_spare_slots(self) -> None:
        """So that an autoscaler starts no node for them."""
        while self._pending_slots and len(self._slots) > len(self._queue) + len(self._running):
            slot, task = self._pending_slots.popitem()
            del self._slots[slot]
            ray.cancel(task)
