"""The Ray task that holds one trial's resources, and runs attempts for as long as there are any."""

from __future__ import annotations

import concurrent.futures
import contextlib
import itertools
import json
import os
import signal
import socket
import tempfile
import threading
import time
from typing import Any

import ray

from .folders import Listing, list_files, pack, unpack, within_limit, without_logs
from .node import Agent, NodeError, install_bundle, sweep_home, trial_folder
from .transfer import LogTail, call, download, upload

_EXIT_EVENT = b'{"is": "exit"'


def _warning_event(text: str) -> bytes:
    return json.dumps({"is": "warning", "text": text}).encode() + b"\n"


class _FolderSender:
    """Sends a trial's folder home at its end, and now and then before, in case the node dies."""

    _QUIET_SECONDS = 1
    _MAX_INTERVAL = 60

    def __init__(self, coordinator: Any, job: dict[str, Any], folder: str, limit: int) -> None:
        self._coordinator, self._job, self._folder, self._limit = coordinator, job, folder, limit
        self._sent = list_files(folder)
        self._ever_there = set(self._sent)
        self._versions = itertools.count(1)
        self.warnings: set[str] = set()

    def _send(self, listing: Listing, must_not_change: bool) -> None:
        paths, warning = within_limit(listing, self._limit)
        self.warnings.update(filter(None, [warning]))
        with tempfile.TemporaryFile(dir=os.path.dirname(self._folder)) as file:
            pack(self._folder, paths, file)
            if must_not_change and without_logs(list_files(self._folder)) != without_logs(listing):
                return
            name = f"{self._job['key']}.out-{next(self._versions)}"
            upload(self._coordinator, name, file)
        call(self._coordinator.publish_folder, self._job["key"], name, list(self._ever_there - set(listing)))
        self._sent = listing
        self._ever_there.update(listing)

    def send_now_and_then(self, has_ended: threading.Event) -> None:
        """It waits for a quiet moment, so that a checkpoint is never sent half written."""
        began = time.monotonic()
        pause = 1.0
        while not has_ended.wait(pause):
            started = time.monotonic()
            listing = list_files(self._folder)
            newest = max((state.modified for state in without_logs(listing).values()), default=0)
            if time.time() - newest < self._QUIET_SECONDS:
                pause = max(0.5, 10 * (time.monotonic() - started))
                continue
            if without_logs(listing) != without_logs(self._sent) or listing != self._sent and pause > 10:
                with contextlib.suppress(OSError):  # a file changed while it was read
                    self._send(listing, True)
            pause = max(1.0, min(self._MAX_INTERVAL, (started - began) / 4), 10 * (time.monotonic() - started))

    def send_at_end(self) -> None:
        listing = list_files(self._folder, "." + os.path.splitext(self._job["log"])[0] + ".")
        if listing or self._ever_there:
            self._send(listing, False)


class _Attempt:
    def __init__(self, coordinator: Any, agent: Agent, job: dict[str, Any], folder: str) -> None:
        self._coordinator, self._agent, self._job = coordinator, agent, job
        self._log = LogTail(os.path.join(folder, job["log"]))
        self._numbers = itertools.count(1)
        self._command = ""
        self._pause = 0.25

    def _exchange(self, events: list[bytes], has_ended: bool = False) -> None:
        log = self._log.change(has_ended)
        while has_ended and log:  # all of it goes before the exit
            call(self._coordinator.exchange, self._job["key"], next(self._numbers), b"", log, False)
            log = self._log.change(True)
        command, self._pause = call(self._coordinator.exchange, self._job["key"], next(self._numbers),
                                    b"".join(events), log, has_ended)
        if command != self._command and not has_ended:
            self._command = command
            self._agent.send(command)

    def _relay_until_exit(self, sender: _FolderSender) -> list[bytes]:
        """Returns the events that it has not sent. The last is the exit."""
        events: list[bytes] = []
        warned: set[str] = set()
        due_at = time.monotonic() + self._pause / 5
        while not events or not events[-1].startswith(_EXIT_EVENT):
            if time.monotonic() >= due_at:
                warnings = set(sender.warnings) - warned
                warned |= warnings
                self._exchange([*events, *map(_warning_event, warnings)])
                events, due_at = [], time.monotonic() + self._pause
            events += self._agent.events(max(0.0, due_at - time.monotonic()))
        return events

    def run(self, sender: _FolderSender) -> None:
        self._agent.send(self._job["request"])
        has_ended = threading.Event()
        with concurrent.futures.ThreadPoolExecutor(1) as background:
            sending = background.submit(sender.send_now_and_then, has_ended)
            try:
                *events, exit_event = self._relay_until_exit(sender)
            finally:
                has_ended.set()
        sending.result()
        end = json.loads(exit_event)
        # When a node is killed process by process, the trial may go first. That is not its own failure.
        if end.get("signal") == signal.SIGKILL and not end.get("imposed"):
            time.sleep(1)
        sender.warnings.clear()
        sender.send_at_end()
        warnings = list(sender.warnings)
        if lost := self._agent.new_local_files():
            warnings.append(f"it wrote {', '.join(lost[:3])} into its working folder, which does not come back from "
                            "the node; write into $SWEEP_TRIAL_DIR, or add 'cwd: trial'")
        self._exchange([*events, *map(_warning_event, warnings), exit_event], True)


def _run_attempt(coordinator: Any, agent: Agent, job: dict[str, Any], home: str, limit: int) -> None:
    folder = os.path.join(home, job["folder"])
    with trial_folder(folder):
        if job["has_folder"]:
            with tempfile.TemporaryFile(dir=home) as file:
                download(coordinator, job["key"] + ".in", file)
                unpack(file, folder)
        _Attempt(coordinator, agent, job, folder).run(_FolderSender(coordinator, job, folder, limit))


def run_slot(coordinator: Any, slot: int, settings: dict[str, Any]) -> str:
    """Returns why this node cannot run trials, or an empty text."""
    call(coordinator.announce, slot, ray.get_runtime_context().get_node_id())
    try:
        with sweep_home(settings["name"]) as home:
            agent = Agent(settings, home, install_bundle(coordinator, settings, home))
            try:
                while job := call(coordinator.take, slot):
                    _run_attempt(coordinator, agent, job, home, settings["folder_limit"])
            finally:
                agent.close()
    except ChildProcessError:
        raise
    except (NodeError, OSError) as error:
        return f"on {socket.gethostname()}: {error}"
    return ""
