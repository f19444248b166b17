"""Runs real sweeps whose trials ask this process for their results, so that a trial takes a millisecond."""

import json
import os
import select
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Callable, Sequence

from common import SWEEP, query_number

Point = dict[str, Any]

TRIAL = """#!/bin/sh
printf '%s\\n' "$SWEEP_PARAMS" > request
read -r lines < reply
printf "$lines"
"""


def run_sweep(sweep: dict[str, Any], curve_of: Callable[[Point], Sequence[float | Point]], query: str = "SELECT 1",
              max_epochs: int | None = None) -> Any:
    """Each trial reports curve_of(point) as the metric `value`, one number an epoch, or else a map of metrics.

    Returns the query's rows. With `max_epochs`, the sweep is stopped once it has stored that many.
    """
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "trial.sh").write_text(TRIAL)
        (folder / "trial.sh").chmod(0o755)
        (folder / "s.yaml").write_text(json.dumps({"program": "trial.sh", **sweep}))
        for name in ("request", "reply"):
            os.mkfifo(folder / name)
        request, reply = (os.open(folder / name, os.O_RDWR) for name in ("request", "reply"))
        with open(folder / "log", "w") as log:
            run = subprocess.Popen([SWEEP, "run", "s.yaml"], cwd=folder, stdout=log, stderr=log)
        try:
            while run.poll() is None:
                if select.select([request], [], [], 0.02)[0]:
                    if max_epochs and query_number(folder, "SELECT count(*) FROM metrics") >= max_epochs:
                        break
                    curve = curve_of(json.loads(os.read(request, 1 << 16)))
                    epochs = (each if isinstance(each, dict) else {"value": each} for each in curve)
                    lines = (json.dumps({"epoch": epoch, **metrics}) for epoch, metrics in enumerate(epochs, 1))
                    os.write(reply, "".join(f"@sweep {line}\\n" for line in lines).encode() + b"\n")
        finally:
            is_stopped = run.poll() is None
            run.terminate()
            run.wait()
            os.close(request)
            os.close(reply)
        if run.returncode not in ((0, 1) if sweep.get("max_failures") == 0 else (0,)) and not is_stopped:
            raise SystemExit((folder / "log").read_text()[-2000:])
        return json.loads(subprocess.check_output([SWEEP, "query", query, "--format", "json"], cwd=folder))
