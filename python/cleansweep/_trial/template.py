"""A slot's template: imports modules once, never trains, and forks each trial for the guardian.

Its one argument is a JSON object, which template_request.cpp writes. Standard input is a socket to the guardian.
A message on it is a 32-bit length, followed by words that each end in a NUL byte.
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

from . import launch, notes, preload

LENGTH = struct.Struct("I")
LIBC = ctypes.CDLL(None)
PR_SET_PDEATHSIG = 1


class TrialRequest(NamedTuple):
    """The guardian's request for one trial. `streams` holds the descriptors for standard output and error."""

    cwd: str
    variables: dict[str, str]
    command: list[str]
    streams: list[int]


def send(guardian: socket.socket, *words: str) -> None:
    """Sends one message to the guardian."""
    body = b"".join(word.replace("\0", " ").encode(errors="replace") + b"\0" for word in words)
    guardian.sendall(LENGTH.pack(len(body)) + body)


def receive(guardian: socket.socket) -> TrialRequest | None:
    """Waits for the next request. Returns None when the guardian has closed the socket."""
    streams = array.array("i")
    header, ancillary, _, _ = guardian.recvmsg(LENGTH.size, socket.CMSG_SPACE(2 * streams.itemsize), socket.MSG_WAITALL)
    if not header:
        return None
    streams.frombytes(ancillary[0][2])
    body = guardian.recv(LENGTH.unpack(header)[0], socket.MSG_WAITALL)
    # The order of the words is set in guardian_protocol.cpp.
    _, _, cwd, count, *rest = [os.fsdecode(word) for word in body.split(b"\0")[:-1]]
    end = 2 * int(count)
    return TrialRequest(cwd, dict(zip(rest[:end:2], rest[1:end:2])), rest[end:], list(streams))


def die_with_parent() -> None:
    """Asks the kernel to kill this process when its parent ends."""
    LIBC.prctl(PR_SET_PDEATHSIG, int(signal.SIGKILL))


def fork_next_trial(guardian: socket.socket) -> TrialRequest | None:
    """Forks a trial when the guardian asks for one. Returns the request in the trial, and None in the template.

    An intermediate process forks the trial and exits, so that the trial becomes the guardian's child, as a cold
    one is. To save time, the intermediate process is forked while the previous trial still runs, so it is the one
    that waits for the request.
    """
    pid_read, pid_write = os.pipe()
    go_read, go_write = os.pipe()
    intermediate = preload.fork()
    if intermediate == 0:
        die_with_parent()
        request = receive(guardian)
        if request is None:
            os._exit(0)
        trial = preload.fork()
        if trial != 0:
            os.setpgid(trial, trial)
            os.write(pid_write, str(trial).encode())
            os._exit(0)
        for end in (pid_read, pid_write, go_write):
            os.close(end)
        # Wait until the guardian is our parent and knows of us. If the template dies first, the guardian starts
        # the trial cold, so this copy must not run.
        if not os.read(go_read, 1):
            os.kill(os.getpid(), signal.SIGKILL)
        os.close(go_read)
        die_with_parent()
        return request
    os.waitpid(intermediate, 0)
    os.close(pid_write)
    pid = os.read(pid_read, 32).decode()
    if not pid:
        os._exit(0)
    send(guardian, "forked", pid)
    os.write(go_write, b".")
    for end in (pid_read, go_read, go_write):
        os.close(end)
    return None


def reseed_generators() -> None:
    """Gives the global random generators new seeds, as in a new process.

    Python reseeds `random` itself after a fork. TensorFlow and Keras take their seeds from `random` on first use.
    """
    numpy_random = sys.modules.get("numpy.random")
    if numpy_random is not None:
        numpy_random.seed()
    torch = sys.modules.get("torch")
    if torch is not None:
        torch.default_generator.seed()


def exit_status(stop: SystemExit) -> int:
    """Returns the status that Python would exit with. Like Python, it prints an exit code that is not a number."""
    if stop.code is None or isinstance(stop.code, int):
        return (stop.code or 0) & 0xFF
    print(stop.code, file=sys.stderr)
    return 1


def exit_quickly(status: int) -> NoReturn:
    """Does the parts of Python's shutdown that a script can notice, but skips the slow teardown of modules.

    A negative status means dying from that signal.
    """
    getattr(threading, "_shutdown")()
    atexit._run_exitfuncs()
    # Flush before collecting: a file in a reference cycle may be closed before its buffer is written.
    for_each_open_file("flush")
    del sys.modules["__main__"]
    gc.collect()
    for_each_open_file("close", lambda file: type(file).__module__ != "_io")  # gzip and others write a trailer
    for_each_open_file("flush")
    LIBC.fflush(None)
    if status < 0:
        signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    os._exit(status)


def for_each_open_file(method: str, is_wanted: Callable[[Any], bool] = lambda file: True) -> None:
    """Calls the method on every live file object that `is_wanted` accepts, and ignores errors."""
    base = io.IOBase.__base__
    files = [each for each in gc.get_objects() if base in type(each).__mro__ and is_wanted(each)]
    for file in files + ([sys.stdout, sys.stderr] if method == "flush" else []):
        with contextlib.suppress(Exception):
            getattr(file, method)()


def become_trial(request: TrialRequest, setup: dict[str, Any], initial_environ: dict[str, str]) -> NoReturn:
    """Takes on the trial's streams, folder and environment, runs the script, and exits."""
    dev_null = os.open(os.devnull, os.O_RDONLY)
    for target, source in enumerate([dev_null, *request.streams]):
        os.dup2(source, target)
        os.close(source)
    os.chdir(request.cwd)
    # Set only what differs for this trial. Variables that an import changed stay so, as after a cold start.
    os.environ.update({name: value for name, value in request.variables.items() if initial_environ.get(name) != value})
    reseed_generators()
    notes.repeat()
    if "__cleansweep__._capture.records" in sys.modules:
        sys.modules["__cleansweep__._capture.records"].warn_again()
    status = 0
    try:
        launch.run_script(request.command[setup["script_index"]:])
    except SystemExit as stop:
        status = exit_status(stop)
    except KeyboardInterrupt:
        traceback.print_exc()
        status = -signal.SIGINT
    exit_quickly(status)


def main() -> None:
    """Preloads the modules, tells the guardian whether that worked, and then forks trials until it disconnects."""
    setup = json.loads(sys.argv[1])
    guardian = socket.socket(fileno=os.dup(0))
    initial_environ = dict(os.environ)
    sys.argv[:] = [setup["script"]]
    launch.put_script_folder_on_path(setup["script"])
    try:
        preload.apply_early_environment(setup["script"], setup["modules"])
        preload.import_modules(setup["modules"], setup["per_trial"])
        preload.check_not_imported(launch.injected_modules(setup["script"]))
        preload.check_forkable()
    except (preload.CannotPreload, SyntaxError, OSError) as reason:
        send(guardian, "unsafe", str(reason))
        os._exit(0)
    # Without this, each trial's garbage collector would write to the shared pages, and so force copies of them.
    gc.collect()
    gc.freeze()
    send(guardian, "ready")
    request = None
    while request is None:
        request = fork_next_trial(guardian)
    guardian.close()
    become_trial(request, setup, initial_environ)
