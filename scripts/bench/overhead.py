#!/usr/bin/env python3
"""What isolation and recording cost: 625 trivial trials of ten epochs, two at a time, beside xargs -P2."""

import argparse
import sqlite3
import statistics
import tempfile
from contextlib import closing
from pathlib import Path

from common import SWEEP, seconds_of

TRIALS = 625
SCRIPT = """#!/bin/sh
for epoch in 1 2 3 4 5 6 7 8 9 10; do echo "@sweep {\\"epoch\\": $epoch, \\"loss\\": 0.5}"; done
"""


def one_round(folder: Path) -> tuple[float, float]:
    (folder / "trial.sh").write_text(SCRIPT)
    (folder / "trial.sh").chmod(0o755)
    (folder / "s.yaml").write_text(f"program: trial.sh\nparameters: {{x: {{min: 1, max: {TRIALS}}}}}\n")
    flags = "".join(f"--x={x + 1}\n" for x in range(TRIALS))
    peer = seconds_of(["xargs", "-P2", "-n1", "./trial.sh"], folder, flags)
    ours = seconds_of([SWEEP, "run", "s.yaml", "-j2", "--db", "sweeps.db"], folder)
    with closing(sqlite3.connect(folder / "sweeps.db")) as database:
        (epochs,) = database.execute("SELECT count(*) FROM metrics").fetchone()
    if epochs != 10 * TRIALS:
        raise SystemExit(f"only {epochs} epochs were stored")
    return peer, ours


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=9)
    count = parser.parse_args().rounds
    # Nothing is deleted until the end, since the file system would still be busy with it in the next round.
    with tempfile.TemporaryDirectory() as scratch:
        rounds = [one_round(Path(tempfile.mkdtemp(dir=scratch))) for _ in range(count)]
    ratios = sorted(ours / peer for peer, ours in rounds)
    print(f"xargs -P2  {statistics.median(peer for peer, _ in rounds):.2f} s")
    print(f"sweep -j2  {statistics.median(ours for _, ours in rounds):.2f} s")
    print(f"ratio      {statistics.median(ratios):.2f} (from {ratios[0]:.2f} to {ratios[-1]:.2f})")


if __name__ == "__main__":
    main()
