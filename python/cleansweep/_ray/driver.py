"""Carries `sweep`'s commands to the coordinators, and brings back their events, logs and folders."""

from __future__ import annotations

import concurrent.futures
import os
import tempfile
import threading
import time
import uuid
from typing import Any, Callable

import ray

from . import coordinator, folders, node, slot, transfer
from .bundle import landmark_of, pack_bundle
from .cluster import ClusterError, explain_request, note_address, refuse_other_cluster
from .link import Link
from .transfer import call, download, upload, write_at


class _Attempt:
    def __init__(self, job: dict[str, Any], remote: _Remote) -> None:
        self.job = job
        self.remote = remote
        self.lines_to_skip = job.get("received", 0)  # `sweep` had these from a driver before us
        self.partial_line = b""
        self.held_commands: list[list[Any]] | None = None  # a list while its folder is on the way out
        self.transfer: concurrent.futures.Future[None] | None = None  # the last one


class _Remote:
    """One coordinator, with the commands that are yet to be sent to it."""

    def __init__(self, actor: Any) -> None:
        self.actor = actor
        self.session, self.found = call(actor.attach)
        self.unreleased = len(self.found)
        self.is_closing = False
        self.has_ended = threading.Event()
        self.batch: list[list[Any]] = []
        self._batches = 0

    def flush(self) -> None:
        if self.batch:
            self._batches += 1
            batch, self.batch = self.batch, []
            try:
                call(self.actor.command, self.session, self._batches, batch)
            except ray.exceptions.RayActorError:
                if not self.is_done():
                    raise

    def is_done(self) -> bool:
        return self.is_closing and self.unreleased == 0


class Driver:
    """The main thread sends the commands. Each coordinator has a thread that polls it. Folders travel on others."""

    def __init__(self, settings: dict[str, Any], link: Link) -> None:
        self._settings: dict[str, Any] = {**settings, "run": uuid.uuid4().hex[:8],
                                          "landmark": landmark_of(settings)}
        self._link = link
        self._attempts: dict[str, _Attempt] = {}
        self._own: _Remote | None = None
        self._remotes: list[_Remote] = []
        self._transfers = concurrent.futures.ThreadPoolExecutor(8)
        for module in (coordinator, folders, node, slot, transfer):  # nodes have no copy to import
            ray.cloudpickle.register_pickle_by_value(module)

    def find_earlier_runs(self) -> None:
        for name in ray.util.list_named_actors():
            if name.startswith(self._settings["name"] + "-"):
                try:
                    self._remotes.append(_Remote(ray.get_actor(name)))
                except (ValueError, ray.exceptions.RayActorError):  # it has just ended
                    pass
        if self._settings["has_detached_attempts"] and not self._remotes:
            refuse_other_cluster(self._settings)

    def serve(self) -> None:
        """Returns after "close"."""
        while True:
            for verb, argument in self._link.commands():
                if verb == "close":
                    return self._close()
                if verb == "start":
                    self._start(argument)
                elif verb == "sent":
                    self._on_sent(argument)
                elif verb == "follow":
                    self._follow(argument)
                else:
                    self._pass_on(verb, argument)
            for remote in self._remotes:
                remote.flush()

    def _path(self, job: dict[str, Any], *names: str) -> str:
        return os.path.join(self._settings["folder"], job["folder"], *names)

    def _follow(self, jobs: list[dict[str, Any]]) -> None:
        """Takes over these attempts from earlier runs, and ends any other that they have left."""
        for job in jobs:
            remote = next((each for each in self._remotes if job["key"] in each.found), None)
            if remote is None:
                self._link.send(["ended", job["key"], "lost", "the Ray cluster no longer has it"])
                continue
            os.makedirs(self._path(job), exist_ok=True)
            self._attempts[job["key"]] = _Attempt(job, remote)
            if remote.found.pop(job["key"]):
                self._link.send(["finished", job["key"]])
        for remote in self._remotes:
            remote.batch += [*(["release", key] for key in remote.found), ["close", None]]
            remote.unreleased -= len(remote.found)
            remote.is_closing = True
            self._link.run_in_thread(self._poll, remote)

    def _create_coordinator(self) -> _Remote:
        self._link.run_in_thread(self._explain_request)
        head = "node:__internal_head__"  # any other node may be taken away
        actor = ray.remote(coordinator.Coordinator).options(
            name=f"{self._settings['name']}-{self._settings['run']}", lifetime="detached", num_cpus=0,
            max_concurrency=1_000_000, resources={head: 0.001} if head in ray.cluster_resources() else {},
        ).remote(self._settings)
        try:
            remote = _Remote(actor)
        except ray.exceptions.RuntimeEnvSetupError as error:
            raise ClusterError(f"Ray could not set up 'ray.runtime_env' on its head: {error}") from None
        self._remotes.append(remote)
        self._link.run_in_thread(self._poll, remote)
        with tempfile.TemporaryFile(dir=self._settings["scratch"]) as file:
            pack_bundle(self._settings, file)
            upload(actor, "bundle", file)
        note_address(self._settings)
        self._link.send(["accepted"])
        return remote

    def _explain_request(self) -> None:
        last = ""
        while True:
            if (text := explain_request(self._settings)) and text != last:
                self._link.send(["notice", text])
            last = text
            time.sleep(10)

    def _start(self, job: dict[str, Any]) -> None:
        self._own = self._own or self._create_coordinator()
        attempt = self._attempts[job["key"]] = _Attempt(job, self._own)
        self._own.unreleased += 1
        os.makedirs(self._path(job), exist_ok=True)
        listing = folders.list_files(self._path(job))
        job["has_folder"] = bool(listing)
        if listing:
            attempt.held_commands = []
            self._transfer(attempt, lambda: self._send_folder(attempt, listing))
        self._queue_command(attempt, ["start", job])

    def _send_folder(self, attempt: _Attempt, listing: folders.Listing) -> None:
        paths, warning = folders.within_limit(listing, self._settings["folder_limit"])
        if warning:
            self._link.send(["warning", attempt.job["key"], warning])
        with tempfile.TemporaryFile(dir=self._settings["scratch"]) as file:
            folders.pack(self._path(attempt.job), paths, file)
            upload(attempt.remote.actor, attempt.job["key"] + ".in", file)
        self._link.add_command(["sent", attempt])

    def _on_sent(self, attempt: _Attempt) -> None:
        attempt.remote.batch += attempt.held_commands or []
        attempt.held_commands = None

    @staticmethod
    def _queue_command(attempt: _Attempt, command: list[Any]) -> None:
        (attempt.remote.batch if attempt.held_commands is None else attempt.held_commands).append(command)

    def _pass_on(self, verb: str, key: str) -> None:
        if attempt := self._attempts.get(key):
            self._queue_command(attempt, [verb, key])
            if verb == "release":
                attempt.remote.unreleased -= 1
                del self._attempts[key]

    def _transfer(self, attempt: _Attempt, work: Callable[[], None]) -> None:
        """Does the work on another thread, after the attempt's earlier transfers."""
        earlier = attempt.transfer

        def work_in_order() -> None:
            if earlier:
                earlier.result()
            self._link.run_or_end(work)

        attempt.transfer = self._transfers.submit(work_in_order)

    def _fetch_folder(self, attempt: _Attempt, name: str, removed: list[str]) -> None:
        with tempfile.TemporaryFile(dir=self._settings["scratch"]) as file:
            if download(attempt.remote.actor, name, file):  # otherwise a newer copy is on its way
                folders.merge(file, self._path(attempt.job), removed, self._settings["scratch"])

    def _on_update(self, attempt: _Attempt, update: dict[str, Any]) -> None:
        key = attempt.job["key"]
        log = self._path(attempt.job, attempt.job["log"])
        if update["log"] or (update["end"] == ("", "") and not os.path.exists(log)):
            write_at(log, *(update["log"] or (0, b"")))
        if update["folder"]:
            self._transfer(attempt, lambda: self._fetch_folder(attempt, *update["folder"]))
        *lines, attempt.partial_line = (attempt.partial_line + update["events"]).split(b"\n")
        skipped = min(attempt.lines_to_skip, len(lines))
        attempt.lines_to_skip -= skipped
        self._link.send_events(key, lines[skipped:])
        # The attempt is over only once its folder is here.
        if update["end"] and attempt.transfer:
            self._transfer(attempt, lambda: self._link.send(["ended", key, *update["end"]]))
        elif update["end"]:
            self._link.send(["ended", key, *update["end"]])

    def _poll(self, remote: _Remote) -> None:
        reported = ""
        while True:
            try:
                # Not `call`: a reply that is lost cannot be had again, so a new driver must start from the beginning.
                reply = ray.get(remote.actor.poll.remote(remote.session), timeout=60)
            except ray.exceptions.RayActorError as error:
                if not remote.is_done():
                    raise ConnectionError("the sweep's actor on the head has died, or cannot be reached") from error
                return remote.has_ended.set()
            if reply is None:
                self._link.end("another run has taken this sweep over", is_final=True)
            updates, fault = reply
            if fault != reported:
                self._link.send(["fault", reported := fault])
            for update in updates:
                if attempt := self._attempts.get(update["key"]):
                    self._on_update(attempt, update)

    def _close(self) -> None:
        for remote in self._remotes:
            remote.is_closing = True
            remote.batch += [*(["release", key] for key, each in self._attempts.items() if each.remote is remote),
                             ["close", None]]
            remote.unreleased = 0
            remote.flush()
        for remote in self._remotes:
            remote.has_ended.wait(15)
