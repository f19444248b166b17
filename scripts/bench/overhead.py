#!/usr/bin/env python3
"""Times 625 trivial trials of ten epochs, two at a time, with sweep and with other ways to run them."""

import argparse
import statistics
import tempfile
from pathlib import Path

from common import (HERE, SWEEP, frameworks_python, install, median_and_range, query_number, time_command,
                    write_trivial_sweep)

TRIALS = 625
FLAGS = "".join(f"--x={x + 1}\n" for x in range(TRIALS))


def run_round(folder: Path, commands: dict[str, list[str]]) -> dict[str, float]:
    write_trivial_sweep(folder, TRIALS)
    times = {name: time_command(command, folder, FLAGS) for name, command in commands.items()}
    if query_number(folder, "SELECT count(*) FROM metrics") != 10 * TRIALS:
        raise SystemExit("not every epoch was stored")
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--all", action="store_true", help="add GNU parallel, and Optuna on SQLite")
    options = parser.parse_args()
    commands = {"xargs": ["xargs", "-P2", "-n1", "./trial.sh"], "sweep": [SWEEP, "run", "s.yaml", "-j2"]}
    if options.all:
        install("parallel")
        commands["parallel"] = ["parallel", "-j2", "./trial.sh"]
        commands["Optuna"] = [frameworks_python("optuna"), str(HERE / "optuna_trials.py")]
    # Nothing is deleted until the end, since the file system would still be busy with it in the next round.
    with tempfile.TemporaryDirectory() as scratch:
        rounds = [run_round(Path(tempfile.mkdtemp(dir=scratch)), commands) for _ in range(options.rounds)]
    for name in commands:
        print(f"{name:9} {statistics.median(each[name] for each in rounds):6.2f} s  "
              f"{median_and_range([each[name] / each['xargs'] for each in rounds])} times xargs")


if __name__ == "__main__":
    main()
