"""What a slot needs on its node: the sweep's folder there, and a running agent."""

from __future__ import annotations

import contextlib
import fcntl
import os
import platform
import queue
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from typing import Any, Iterator

from .folders import unpack
from .transfer import download


class NodeError(Exception):
    """This node cannot run the sweep's trials. The message is for the user."""


def _lock_folder(path: str) -> int:
    """Makes the folder, and takes a shared lock on it. Another slot may be removing it."""
    while True:
        with contextlib.suppress(FileNotFoundError):
            os.makedirs(path, 0o700, exist_ok=True)
            lock = os.open(path, os.O_RDONLY | os.O_NOFOLLOW)
            if os.fstat(lock).st_uid != os.getuid():
                raise NodeError(f"{path} belongs to another user; remove it")
            fcntl.flock(lock, fcntl.LOCK_SH)
            if os.fstat(lock).st_nlink > 0:
                return lock
            os.close(lock)


@contextlib.contextmanager
def sweep_home(name: str) -> Iterator[str]:
    """The sweep's slots on this node share it, and the last one removes it.

    Its path is the same on every node, because checkpoints often hold their own paths.
    """
    home = os.path.join(os.path.realpath(tempfile.gettempdir()), name)
    lock = _lock_folder(home)
    try:
        yield home
    finally:
        fcntl.flock(lock, fcntl.LOCK_UN)
        with contextlib.suppress(BlockingIOError):
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            shutil.rmtree(home, ignore_errors=True)
        os.close(lock)


@contextlib.contextmanager
def trial_folder(path: str) -> Iterator[None]:
    """Gives an attempt an empty folder. The trial's last attempt may still be cleaning up, in another slot."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path + ".lock", "wb") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        shutil.rmtree(path, ignore_errors=True)
        os.makedirs(path, exist_ok=True)
        try:
            yield
        finally:
            shutil.rmtree(path, ignore_errors=True)


def _link_missing(source: str, target: str) -> None:
    for name in os.listdir(source):
        original, link = os.path.join(source, name), os.path.join(target, name)
        if os.path.islink(link):
            os.unlink(link)
        if not os.path.exists(link):
            os.symlink(original, link)
        elif os.path.isdir(link) and os.path.isdir(original):
            _link_missing(original, link)


def install_bundle(coordinator: Any, settings: dict[str, Any], home: str) -> str:
    """Returns the folder of the unpacked bundle. Only the first slot of a node fetches it."""
    folder = os.path.join(home, settings["run"])
    with open(folder + ".tar", "a+b") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        if not os.path.isdir(folder):
            file.truncate(file.seek(0))
            download(coordinator, "bundle", file)
            draft = tempfile.mkdtemp(dir=home)
            unpack(file, draft)
            file.truncate(0)
            # Ray starts us in its copy of `working_dir`, which has the user's data.
            if settings["runtime_env"].get("working_dir"):
                os.makedirs(os.path.join(draft, "code", settings["workdir_in_code"]), exist_ok=True)
                _link_missing(os.getcwd(), os.path.join(draft, "code", settings["workdir_in_code"]))
            os.rename(draft, folder)
    return folder


class Agent:
    """The process of `sweep` that runs a slot's attempts, one after another. exec/ray/agent_main.cpp is its side."""

    def __init__(self, settings: dict[str, Any], home: str, bundle: str) -> None:
        has_project = os.path.isdir(settings["workdir"]) and os.path.exists(settings["landmark"])
        self.workdir = settings["workdir"] if has_project else os.path.normpath(
            os.path.join(bundle, "code", settings["workdir_in_code"]))
        os.makedirs(self.workdir, exist_ok=True)
        self.runs_in_copy = not has_project
        self._follows_links = bool(settings["runtime_env"].get("working_dir"))
        self._searched_at = time.time()
        self._next_search_at = 0.0
        libraries = os.environ.get("LD_LIBRARY_PATH", "")
        environment = {**os.environ,
                       "PATH": os.path.dirname(sys.executable) + os.pathsep + os.environ.get("PATH", os.defpath),
                       "LD_LIBRARY_PATH": os.pathsep.join(filter(None, [os.path.join(bundle, "lib"), libraries]))}
        program = os.path.join(bundle, "bin", "sweep")
        self._check(program, environment)
        self._errors = tempfile.TemporaryFile(dir=home)
        self._process = subprocess.Popen(
            [program, "--on-ray-node", home, bundle, settings["code_root"], self.workdir, libraries], env=environment,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._errors, start_new_session=True)
        self._lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=self._read, daemon=True).start()

    @staticmethod
    def _check(program: str, environment: dict[str, str]) -> None:
        try:
            done = subprocess.run([program, "--version"], env=environment, capture_output=True, errors="replace")
            problem = "" if done.returncode == 0 else done.stderr.strip() or f"status {done.returncode}"
        except OSError as error:
            problem = str(error)
        if problem:
            raise NodeError(f"the copy of sweep does not start there, on {platform.machine()}: {problem}. The sweep of "
                            "cleansweep's wheel runs on any x86-64 Linux, if the node's TMPDIR lets programs run")

    def _read(self) -> None:
        for line in self._process.stdout or []:
            self._lines.put(line)
        self._lines.put(b"")

    def send(self, line: str) -> None:
        assert self._process.stdin
        with contextlib.suppress(BrokenPipeError):  # `events` says why
            self._process.stdin.write(line.rstrip("\n").encode(errors="surrogateescape") + b"\n")
            self._process.stdin.flush()

    def events(self, timeout: float) -> list[bytes]:
        """Returns the lines that have come, or waits for one. Raises an exception once the agent has ended."""
        lines = []
        with contextlib.suppress(queue.Empty):
            lines.append(self._lines.get(timeout=timeout))
            while lines[-1]:
                lines.append(self._lines.get_nowait())
        if lines == [b""]:
            self._errors.seek(0)
            if self._process.wait() < 0:
                raise ChildProcessError(f"its agent on {socket.gethostname()} died of signal {-self._process.wait()}")
            raise NodeError(self._errors.read().decode(errors="replace").strip())
        if lines and not lines[-1]:
            self._lines.put(lines.pop())
        return lines

    def new_local_files(self) -> list[str]:
        """What trials have put into our copy of the working folder since the last call. It will be lost."""
        began = time.time()
        if not self.runs_in_copy or began < self._next_search_at:
            return []
        new = []
        for parent, folders, names in os.walk(self.workdir, followlinks=self._follows_links):
            folders[:] = [name for name in folders if name != "__pycache__"]
            for path in (os.path.join(parent, name) for name in names):
                with contextlib.suppress(OSError):
                    if os.lstat(path).st_mtime > self._searched_at:
                        new.append(os.path.relpath(path, self.workdir))
        self._searched_at, self._next_search_at = began, began + 20 * (time.time() - began)
        return sorted(new)

    def close(self) -> None:
        """The agent kills its trial when its input ends."""
        assert self._process.stdin
        with contextlib.suppress(BrokenPipeError):
            self._process.stdin.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(5)
