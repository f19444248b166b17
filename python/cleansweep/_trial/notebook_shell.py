"""The IPython shell that runs a notebook's magics and shell lines."""

from __future__ import annotations

import importlib
import os
import re
import shutil
import subprocess
import sys
import types
from typing import Any

from .._capture import records
from . import files

# By name, so that the types here do not depend on whether IPython is installed.
InteractiveShell: Any = importlib.import_module("IPython").InteractiveShell
# A command of this kind is the experiment itself. Others, such as `mkdir`, often fail harmlessly.
RUNS_PYTHON = re.compile(r"\s*(\w+=\S*\s+)*(\S*/)?(python[\d.]*|torchrun|accelerate|deepspeed)\s")


class TrialShell(InteractiveShell):  # type: ignore[misc]
    """Raises the errors that IPython would only print."""

    error: BaseException | None = None  # kept, since IPython catches some of them again

    def showtraceback(self, exc_tuple: Any = None, *args: Any, **kwargs: Any) -> None:
        self.error = self.error or (exc_tuple or sys.exc_info())[1]
        if self.error is not None:
            raise self.error

    def showsyntaxerror(self, *args: Any, **kwargs: Any) -> None:
        self.showtraceback()

    def show_usage_error(self, exc: BaseException) -> None:
        self.showtraceback((type(exc), exc, None))

    def system(self, cmd: str) -> None:
        """Unlike IPython's, this needs no terminal, so the command writes straight to the trial's output."""
        command = self.var_expand(cmd, depth=1)
        arguments = [shutil.which("bash") or "/bin/sh", "-c", command]
        if sys.stdout is sys.__stdout__:
            status = subprocess.call(arguments)
        else:  # under %%capture
            done = subprocess.run(arguments, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace")
            sys.stdout.write(done.stdout)
            status = done.returncode
        self.user_ns["_exit_code"] = status
        if status != 0 and RUNS_PYTHON.match(command):
            raise subprocess.CalledProcessError(status, command)
        if status != 0:
            records.warn("notebook", f"`!{cmd[:200]}` exited with status {status}, and the notebook went on")

    def safe_execfile(self, fname: str, *args: Any, **kwargs: Any) -> None:
        files.note_if_local(os.path.abspath(os.path.expanduser(fname)))
        super().safe_execfile(fname, *args, **kwargs)

    def ask_exit(self) -> None:
        raise SystemExit(0)

    def enable_gui(self, gui: Any = None) -> None:
        """There are no windows."""

    def init_virtualenv(self) -> None:
        """IPython would add the packages of an active environment that is not the trial's."""


def start_shell(main: types.ModuleType) -> Any:
    """Returns a shell whose variables are those of the module."""
    config = importlib.import_module("traitlets.config").Config()
    config.HistoryManager.enabled = False  # all trials would share one database
    shell = TrialShell.instance(config=config, user_module=main, user_ns=vars(main))
    shell.extension_manager.load_extension("storemagic")
    shell.builtin_trap.activate()
    return shell
