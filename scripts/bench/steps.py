#!/usr/bin/python3
"""Measures how fast steps are stored, how commands answer with ten million of them, and what the hooks cost."""

import argparse
import statistics
import subprocess
import tempfile
from pathlib import Path

from common import HERE, SWEEP, median_and_range, query_number, time_command
from flood import run_round
from report import seconds_until_usable

LINE = r'"@sweep {\"step\": %d, \"loss\": %.5f}\n", $1, 1 / $1 + rand() / 9'
FOUR_FIGURES = r"""#!/bin/sh
seq "${2#*=}" | awk -v x="${1#*=}" '{
  loss = 1 / (x + $1) + rand() / 9
  printf "@sweep {\"step\": %d, \"loss\": %f, \"acc\": %f, \"norm\": %f, \"lr\": %g}\n",
    $1, loss, 1 - loss, rand(), 1 / $1
}'
"""


def measure_storing(scratch: Path, lines: int, rounds: int) -> None:
    subprocess.run(f"seq {lines} | awk '{{printf {LINE}}}' > lines", shell=True, cwd=scratch, check=True)
    results = [run_round(f"cat {scratch}/lines", "metric: loss\n", steps=lines) for _ in range(rounds)]
    _, ours, memory, mean, worst = zip(*results)
    sqlite = time_command(["sqlite3", "peer.db", "CREATE TABLE t (line)", ".mode ascii", r'.separator "\t" "\n"',
                           ".import lines t"], scratch)
    print(f"stored     {lines / statistics.median(ours):,.0f} lines a second in {max(memory):.0f} MB, "
          f"{median_and_range([each / sqlite for each in ours])} times as long as sqlite3 importing them unparsed; "
          f"the other's epochs are off by {statistics.median(mean):.2f} ms, at worst {max(worst):.1f}")


def measure_answers(folder: Path, trials: int, figures: int, rounds: int) -> None:
    folder.mkdir()
    (folder / "trial.sh").write_text(FOUR_FIGURES)
    (folder / "trial.sh").chmod(0o755)
    (folder / "s.yaml").write_text("program: trial.sh\nmetric: {name: loss, summary: best}\n"
                                   f"parameters: {{x: {{min: 1, max: {trials}}}, steps: {figures // trials // 4}}}\n")
    time_command([SWEEP, "run", "s.yaml", "-j2"], folder)
    stored = query_number(folder, "SELECT count(*) FROM steps")
    scan = time_command(["sqlite3", "sweeps.db", "SELECT min(value) FROM steps GROUP BY trial"], folder)
    print(f"{stored:,.0f} figures in {trials} trials, which sqlite3 scans in {scan:.2f} s:")
    for command in ("status", "top", "show 0 --plot", "report"):
        seconds = statistics.median(time_command([SWEEP, *command.split()], folder) for _ in range(rounds))
        print(f"  {command:14} {seconds:.3f} s, {seconds / scan:.3f} of the scan")
    usable = statistics.median(seconds_until_usable(folder / "report.html")[0] for _ in range(rounds))
    print(f"  the page opens in {usable:.2f} s, {usable / scan:.3f} of the scan")


def measure_hooks(folder: Path) -> None:
    folder.mkdir()
    (folder / "t.py").write_text("import sys\nsys.argv\n")
    (folder / "s.yaml").write_text("parameters: {x: {min: 1, max: 200}}\n")
    seconds = {}
    for name, option in (("off", "-u PYTHONPATH"), ("auto", "")):  # the hooks are found on PYTHONPATH
        command = f"command=env {option} /usr/bin/python3 t.py ${{args}}"
        time_command([SWEEP, "run", "s.yaml", "--sweep", name, "--set", command], folder)
        seconds[name] = query_number(folder, f"SELECT avg(seconds) FROM attempts WHERE sweep = '{name}'")
    print(f"hooks      add {1000 * (seconds['auto'] - seconds['off']):.1f} ms to an empty script, "
          f"{seconds['auto'] / seconds['off']:.2f} times its time without them")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--figures", type=int, default=10_000_000)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure_hooks(Path(scratch) / "hooks")
        measure_storing(Path(scratch), options.figures // 5, options.rounds)
        for trials in (10, 1000):
            measure_answers(Path(scratch) / str(trials), trials, options.figures, options.rounds)


if __name__ == "__main__":
    subprocess.run([HERE.parent / "browser"], check=True)
    main()
