"""A test case that works in a temporary folder, with the checkout's package and the `sweep` that $SWEEP names."""

import contextlib
import io
import os
import signal
import subprocess
import sys
import tempfile
import textwrap
import time
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(SOURCE / "python"))
os.environ["PYTHONPATH"] = str(SOURCE / "python")
os.environ["PATH"] = os.path.dirname(os.environ["SWEEP"]) + os.pathsep + os.environ["PATH"]
os.environ.pop("SWEEP_DB", None)
signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job would pass on ignoring it


def eventually(condition):
    """Polls for up to two minutes, and returns the condition's last result."""
    deadline = time.monotonic() + 120
    while not (result := condition()) and time.monotonic() < deadline:
        time.sleep(0.02)
    return result


def warnings_in(text):
    """Leaves out those of a slowdown, since tests that run in parallel really do slow one another down."""
    return [line for line in text.splitlines() if "warning" in line and " slower" not in line]


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def ancestors_of(pid, oldest):
    """The process and its ancestors, up to but not including `oldest`."""
    if pid == oldest:
        return []
    return [pid, *ancestors_of(int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1]), oldest)]


class Project(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="a b=")
        self.addCleanup(scratch.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        self.folder = Path(scratch.name).resolve()
        os.chdir(self.folder)
        self.shown = io.StringIO()
        stack = contextlib.ExitStack()
        self.addCleanup(stack.close)
        stack.enter_context(contextlib.redirect_stderr(self.shown))

    def write(self, name, text):
        (self.folder / name).write_text(textwrap.dedent(text))

    def start_script(self, text, **variables):
        self.write("main.py", text)
        process = subprocess.Popen([sys.executable, "main.py"], env={**os.environ, **variables}, text=True,
                                   stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def script(self, text, **variables):
        """Runs a script in a new Python, and returns its standard output and error."""
        process = self.start_script(text, **variables)
        out, err = process.communicate()
        self.assertEqual(process.returncode, 0, err)
        return out.strip(), err

    def sweep(self, *arguments):
        done = subprocess.run(["sweep", *arguments], capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout + done.stderr

    def pid_in(self, name):
        """Waits until a trial has written its pid to the file."""
        file = self.folder / name
        self.assertTrue(eventually(lambda: file.exists() and file.read_text()))
        return int(file.read_text())
