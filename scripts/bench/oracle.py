"""Runs real sweeps whose trials ask this process for their results, so that a trial takes a millisecond."""

import json
import os
import select
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Callable

from common import SWEEP

Point = dict[str, Any]

TRIAL = """#!/bin/sh
printf '%s\\n' "$SWEEP_PARAMS" > question
read -r lines < answer
printf "$lines"
"""


def run_sweep(sweep: dict[str, Any], curve_of: Callable[[Point], list[float]], query: str = "SELECT 1") -> Any:
    """Each trial reports its curve as the metric `value`, one epoch for each number. Returns the query's rows."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "trial.sh").write_text(TRIAL)
        (folder / "trial.sh").chmod(0o755)
        (folder / "s.yaml").write_text(json.dumps({"program": "trial.sh", **sweep}))
        for name in ("question", "answer"):
            os.mkfifo(folder / name)
        question, answer = (os.open(folder / name, os.O_RDWR) for name in ("question", "answer"))
        with open(folder / "log", "w") as log:
            run = subprocess.Popen([SWEEP, "run", "s.yaml"], cwd=folder, stdout=log, stderr=log)
        try:
            while run.poll() is None:
                if select.select([question], [], [], 0.02)[0]:
                    curve = curve_of(json.loads(os.read(question, 1 << 16)))
                    lines = (json.dumps({"epoch": epoch, "value": value}) for epoch, value in enumerate(curve, 1))
                    os.write(answer, "".join(f"@sweep {line}\\n" for line in lines).encode() + b"\n")
        finally:
            run.terminate()
            os.close(question)
            os.close(answer)
        if run.returncode != 0:
            raise SystemExit((folder / "log").read_text()[-2000:])
        return json.loads(subprocess.check_output([SWEEP, "query", query, "--format", "json"], cwd=folder))
