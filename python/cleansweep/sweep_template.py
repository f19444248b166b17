"""A slot's template: imports modules once, never trains, and forks each trial for the guardian.

Arguments: one JSON object. Standard input is a socket to the guardian, framed as in process/channel.cpp.
"""

from __future__ import annotations

import array
import atexit
import contextlib
import ctypes
import gc
import io
import json
import os
import signal
import socket
import struct
import sys
import threading
import traceback
from typing import Any, Callable, NamedTuple, NoReturn

import sweep_launch
import sweep_preload

LENGTH = struct.Struct("I")
LIBC = ctypes.CDLL(None)
PR_SET_PDEATHSIG = 1


class Request(NamedTuple):
    cwd: str
    variables: dict[str, str]
    command: list[str]
    streams: list[int]


def send(guardian: socket.socket, *words: str) -> None:
    body = b"".join(word.replace("\0", " ").encode(errors="replace") + b"\0" for word in words)
    guardian.sendall(LENGTH.pack(len(body)) + body)


def receive(guardian: socket.socket) -> Request | None:
    streams = array.array("i")
    header, rights, _, _ = guardian.recvmsg(LENGTH.size, socket.CMSG_SPACE(2 * streams.itemsize), socket.MSG_WAITALL)
    if not header:
        return None
    streams.frombytes(rights[0][2])
    body = guardian.recv(LENGTH.unpack(header)[0], socket.MSG_WAITALL)
    # As guardian::encode writes a Job.
    _, _, _, cwd, count, *rest = [os.fsdecode(word) for word in body.split(b"\0")[:-1]]
    end = 2 * int(count)
    return Request(cwd, dict(zip(rest[:end:2], rest[1:end:2])), rest[end:], list(streams))


def die_with_parent() -> None:
    LIBC.prctl(PR_SET_PDEATHSIG, int(signal.SIGKILL))


def fork_next_trial(guardian: socket.socket) -> Request | None:
    """Returns the request in the trial, and None in the template.

    A go-between forks the trial and exits, so that the trial becomes the guardian's child, as a cold one is.
    The go-between is forked ahead, while the last trial runs, and so it is the one to await the request.
    """
    pid_read, pid_write = os.pipe()
    go_read, go_write = os.pipe()
    between = sweep_preload.fork()
    if between == 0:
        die_with_parent()
        request = receive(guardian)
        if request is None:
            os._exit(0)
        trial = sweep_preload.fork()
        if trial != 0:
            os.setpgid(trial, trial)
            os.write(pid_write, str(trial).encode())
            os._exit(0)
        for end in (pid_read, pid_write, go_write):
            os.close(end)
        os.read(go_read, 1)  # ends once our parent is the guardian
        os.close(go_read)
        die_with_parent()
        return request
    os.waitpid(between, 0)
    for end in (pid_write, go_read, go_write):
        os.close(end)
    pid = os.read(pid_read, 32).decode()
    os.close(pid_read)
    if not pid:
        os._exit(0)
    send(guardian, "forked", pid)
    return None


def seed_anew() -> None:
    """As in a new process. Python does this for `random`; TensorFlow and Keras draw from that when first used."""
    numpy_random = sys.modules.get("numpy.random")
    if numpy_random is not None:
        numpy_random.seed()
    torch = sys.modules.get("torch")
    if torch is not None:
        torch.default_generator.seed()


def exit_status(request: SystemExit) -> int:
    if request.code is None or isinstance(request.code, int):
        return (request.code or 0) & 0xFF
    print(request.code, file=sys.stderr)
    return 1


def exit_quickly(status: int) -> NoReturn:
    """All that a script can see of Python's exit, without taking the preloaded modules apart, which is slow."""
    getattr(threading, "_shutdown")()
    atexit._run_exitfuncs()
    # Flushed first: freed as part of a cycle, a file may be closed before its buffer is written.
    for_each_open_file("flush")
    del sys.modules["__main__"]
    gc.collect()
    for_each_open_file("close", lambda file: type(file).__module__ != "_io")  # gzip and the like write an ending
    for_each_open_file("flush")
    LIBC.fflush(None)
    if status < 0:
        signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    os._exit(status)


def for_each_open_file(method: str, is_wanted: Callable[[Any], bool] = lambda file: True) -> None:
    base = io.IOBase.__base__
    files = [each for each in gc.get_objects() if base in type(each).__mro__ and is_wanted(each)]
    for file in files + ([sys.stdout, sys.stderr] if method == "flush" else []):
        with contextlib.suppress(Exception):
            getattr(file, method)()


def become_trial(request: Request, setup: dict[str, Any], started_with: dict[str, str]) -> NoReturn:
    nothing = os.open(os.devnull, os.O_RDONLY)
    for target, source in enumerate([nothing, *request.streams]):
        os.dup2(source, target)
        os.close(source)
    os.chdir(request.cwd)
    # What an import has set since stays, as it would after a cold start.
    os.environ.update({name: value for name, value in request.variables.items() if started_with.get(name) != value})
    seed_anew()
    status = 0
    try:
        sweep_launch.run_script(request.command[setup["script_index"]:], setup["injects"])
    except SystemExit as stop:
        status = exit_status(stop)
    except KeyboardInterrupt:
        traceback.print_exc()
        status = -signal.SIGINT
    exit_quickly(status)


def main() -> None:
    setup = json.loads(sys.argv[1])
    guardian = socket.socket(fileno=os.dup(0))
    started_with = dict(os.environ)
    sys.argv[:] = [setup["script"]]
    sweep_launch.look_beside(setup["script"])
    try:
        sweep_preload.adopt_early_settings(setup["script"], setup["modules"])
        sweep_preload.import_modules(setup["modules"], setup["per_trial"])
        sweep_preload.check_forkable()
    except (sweep_preload.Unsafe, SyntaxError, OSError) as reason:
        send(guardian, "unsafe", str(reason))
        os._exit(0)
    # The collector would otherwise write to every shared page, and so copy it.
    gc.collect()
    gc.freeze()
    send(guardian, "ready")
    request = None
    while request is None:
        request = fork_next_trial(guardian)
    guardian.close()
    become_trial(request, setup, started_with)


if __name__ == "__main__":
    main()
