"""A test case with a temporary project folder. It runs the `sweep` program that $SWEEP names."""

import json
import os
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

SCRIPT_START = """#!/bin/bash
for flag; do declare "${flag#--}" 2>/dev/null; done
report() { echo "@sweep {\\"epoch\\": $1, \\"loss\\": $2${3:+, $3}}"; }
await() { while [ ! -e "$1" ]; do sleep 0.02; done; }
"""


def eventually(condition):
    """Polls for up to a minute, and returns the condition's last result."""
    deadline = time.monotonic() + 60
    while not (result := condition()) and time.monotonic() < deadline:
        time.sleep(0.02)
    return result


def web_tool(name):
    """The path of a program that `scripts/frameworks web` installs, or None."""
    return os.environ.get("CLEANSWEEP_WEB_TOOLS") and os.path.join(os.environ["CLEANSWEEP_WEB_TOOLS"], "bin", name)


class Project(unittest.TestCase):
    user = None  # who runs `sweep`, if not we

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write_sweep(self, script, **settings):
        """Writes s.yaml and its Bash script, in which each parameter is a variable."""
        (self.folder / "s.yaml").write_text(json.dumps({"program": "trial.sh", "metric": "loss", **settings}))
        (self.folder / "trial.sh").write_text(SCRIPT_START + script + "\n")
        (self.folder / "trial.sh").chmod(0o755)

    def start(self, *arguments):
        process = subprocess.Popen([os.environ["SWEEP"], *arguments, "--db", "sweeps.db"], cwd=self.folder, text=True,
                                   user=self.user, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def sweep(self, *arguments, status=0):
        process = self.start(*arguments)
        out, err = process.communicate()
        self.assertEqual(process.returncode, status, err)
        return out + err

    def start_run(self):
        run = self.start("run", "s.yaml")
        self.assertTrue(eventually((self.folder / "sweeps.db.d/s/0").exists))
        return run

    def serve(self, *options, port=0):
        self.server = self.start("serve", "--port", str(port), *options)
        return self.server.stdout.readline().strip()
