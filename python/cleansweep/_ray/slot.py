"""The Ray task that holds one trial's resources, and runs attempts for as long as there are any."""

from __future__ import annotations

import concurrent.futures
import itertools
import json
import os
import queue
import signal
import socket
import sys
import tempfile
import threading
import time
from typing import Any

import ray

from .folders import Listing, list_files, pack, unpack, within_limit, without_logs
from .node import Agent, NodeError, install_bundle, sweep_home, trial_folder
from .transfer import Change, LogTail, call, download, upload

_EXIT_EVENT = b'{"is": "exit"'


def _warning_event(text: str) -> bytes:
    return json.dumps({"is": "warning", "text": text}).encode() + b"\n"


def _hint_for(error_tail: str, runs_in_copy: bool) -> str:
    """Explains the failures that come from running on another machine."""
    if "ModuleNotFoundError" in error_tail:
        return (f"{socket.gethostname()} lacks a module; install it there for {sys.executable}, or name it in "
                "'ray.runtime_env'")
    if runs_in_copy and ("No such file" in error_tail or "FileNotFoundError" in error_tail):
        return ("only code travels to the nodes; give data by a path that they have, or add "
                "'ray: {runtime_env: {working_dir: .}}'")
    return ""


class _FolderSender:
    """Sends a trial's folder home at its end, and now and then before, in case the node dies."""

    _QUIET_SECONDS = 1
    _MAX_INTERVAL = 60

    def __init__(self, coordinator: Any, job: dict[str, Any], folder: str, limit: int) -> None:
        self._coordinator, self._job, self._folder, self._limit = coordinator, job, folder, limit
        self._sent = list_files(folder)  # as it was at the last copy
        self._current = self._sent  # the files of which home has the latest version
        self._ever_there = set(self._sent)
        self._versions = itertools.count(1)
        self.uploaded: queue.SimpleQueue[tuple[str, list[str]]] = queue.SimpleQueue()  # with what each has lost
        self.warnings: set[str] = set()

    def _send(self, listing: Listing, must_not_change: bool) -> None:
        paths, warning = within_limit(listing, self._limit)
        kept = set(paths)
        self.warnings.update(filter(None, [warning]))
        with tempfile.TemporaryFile(dir=os.path.dirname(self._folder)) as file:
            pack(self._folder, paths, file)
            if must_not_change and without_logs(list_files(self._folder)) != without_logs(listing):
                return
            name = f"{self._job['key']}.out-{next(self._versions)}"
            upload(self._coordinator, name, file)
        # An old version of a file that no longer fits must not pass for the new one.
        self._current = {path: listing[path] for path in {*kept, *self._current} & set(listing)
                         if path in kept or listing[path] == self._current[path]}
        self.uploaded.put((name, list(self._ever_there - set(self._current))))
        self._sent = listing
        self._ever_there.update(paths)

    def _try_to_send(self, listing: Listing, must_not_change: bool) -> None:
        try:
            self._send(listing, must_not_change)
        except OSError as error:
            if not must_not_change or list_files(self._folder) == listing:  # otherwise a file changed as it was read
                self.warnings.add(f"its folder could not be copied from the node: {str(error).splitlines()[-1]}")

    def send_now_and_then(self, has_ended: threading.Event) -> None:
        """It waits for a quiet moment, so as not to send a checkpoint that is half written."""
        began = time.monotonic()
        pause = 1.0
        while not has_ended.wait(pause):
            started = time.monotonic()
            listing = list_files(self._folder)
            newest = max((state.modified for state in without_logs(listing).values()), default=0)
            if time.time() - newest < self._QUIET_SECONDS:
                pause = max(0.5, 10 * (time.monotonic() - started))
                continue
            if without_logs(listing) != without_logs(self._sent) or (listing != self._sent and pause > 10):
                self._try_to_send(listing, True)
            pause = max(1.0, min(self._MAX_INTERVAL, (started - began) / 4), 10 * (time.monotonic() - started))

    def send_at_end(self) -> None:
        listing = list_files(self._folder, "." + os.path.splitext(self._job["log"])[0] + ".")
        if listing or self._ever_there:
            self._try_to_send(listing, False)


class _Attempt:
    def __init__(self, coordinator: Any, agent: Agent, job: dict[str, Any], folder: str, limit: int) -> None:
        self._coordinator, self._agent, self._job = coordinator, agent, job
        self._log = LogTail(os.path.join(folder, job["log"]))
        self._sender = _FolderSender(coordinator, job, folder, limit)
        self._warned: set[str] = set()
        self._numbers = itertools.count(1)
        self._command = ""
        self._pause = 0.25

    def _exchange(self, events: list[bytes], log: Change, end: str = "") -> None:
        command, self._pause = call(self._coordinator.exchange, self._job["key"], next(self._numbers),
                                    b"".join(events), log, end)
        if command != self._command and not end:
            self._command = command
            self._agent.send(command)

    def _report(self, events: list[bytes]) -> None:
        """A copy of the folder follows the events before it, so that no checkpoint is ahead of the stored epochs."""
        warnings = set(self._sender.warnings) - self._warned
        self._warned |= warnings
        self._exchange([*events, *map(_warning_event, warnings)], self._log.change(False))
        while not self._sender.uploaded.empty():
            call(self._coordinator.publish_folder, self._job["key"], *self._sender.uploaded.get())

    def _relay_until_exit(self) -> bytes:
        """Returns the exit event, which it has not sent."""
        events: list[bytes] = []
        due_at = time.monotonic() + self._pause / 5
        while True:
            for line in self._agent.events(max(0.0, due_at - time.monotonic())):
                if line.startswith(_EXIT_EVENT):
                    self._report(events)
                    return line
                events.append(line)
            if time.monotonic() >= due_at:
                self._report(events)
                events, due_at = [], time.monotonic() + self._pause

    def run(self) -> None:
        self._agent.send(self._job["request"])
        has_ended = threading.Event()
        with concurrent.futures.ThreadPoolExecutor(1) as background:
            sending = background.submit(self._sender.send_now_and_then, has_ended)
            try:
                exit_event = self._relay_until_exit()
            finally:
                has_ended.set()
        sending.result()
        end = json.loads(exit_event.decode(errors="replace"))
        # When a node is killed process by process, the trial may go first. That is not its own failure.
        if end.get("signal") == signal.SIGKILL and not end.get("imposed"):
            time.sleep(1)
        self._sender.send_at_end()
        if lost := self._agent.new_local_files():
            self._sender.warnings.add(
                f"it wrote {', '.join(lost[:3])} into its working folder, which does not come back from the node; "
                "write into $SWEEP_TRIAL_DIR, or add 'cwd: trial'")
        if end.get("code") and (hint := _hint_for(end["error_tail"], self._agent.runs_in_copy)):
            self._sender.warnings.add(hint)
        self._report([])
        while log := self._log.change(True):
            self._exchange([], log)
        has_succeeded = end.get("code") == 0 and not end.get("imposed") and not end.get("signalled")
        self._exchange([exit_event], None, "succeeded" if has_succeeded else "ended")


def _run_attempt(coordinator: Any, agent: Agent, job: dict[str, Any], home: str, limit: int) -> None:
    folder = os.path.join(home, job["folder"])
    with trial_folder(folder):
        if job["has_folder"]:
            with tempfile.TemporaryFile(dir=home) as file:
                download(coordinator, job["key"] + ".in", file)
                unpack(file, folder)
        _Attempt(coordinator, agent, job, folder, limit).run()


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
