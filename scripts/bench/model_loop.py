#!/usr/bin/env python3
"""Times a sweep against a Keras loop, on a fixed sample of the 625 models of configs/pycharm-loop.yaml."""

import argparse
import itertools
import json
import random
import statistics
import subprocess
import tempfile
from pathlib import Path

from common import HERE, SWEEP, WORKER, frameworks_python, median_and_range, query_number, time_command

NAMES = ["units1", "units2", "units3", "dropout"]
UNITS = [32, 64, 128, 256, 512]
GRID = list(itertools.product(UNITS, UNITS, UNITS, [0.1, 0.2, 0.3, 0.4, 0.5]))


def run_round(points: list[tuple[int, int, int, float]]) -> tuple[float, float, float, float]:
    """Returns the sweep's seconds and mean accuracy, then the loop's. Only the sweep's time includes start-up."""
    lists = [f"--set=parameters.{name}={list(values)}" for name, values in zip(NAMES, zip(*points))]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        seconds = time_command([SWEEP, "run", str(HERE.parents[1] / "configs/pycharm-loop.yaml"),
                                f"--set=zip={json.dumps([NAMES])}", *lists], folder)
        if query_number(folder, "SELECT count(*) FROM trials WHERE state = 'completed'") != len(points):
            raise SystemExit("the sweep did not run the sample")
        accuracy = query_number(folder, "SELECT avg(objective) FROM trials")
        time_command([WORKER, "--data=fashion-mnist", "--train_size=7228", "--validation_size=433", "--epochs=1",
                      "--save_weights"], folder)
        keras_command = [frameworks_python(), str(HERE / "keras_sample.py"), json.dumps(points)]
        loop = json.loads(subprocess.check_output(keras_command, cwd=folder, stderr=subprocess.DEVNULL))
    return seconds, accuracy, loop["seconds"], loop["accuracy"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--points", type=int, default=16)
    parser.add_argument("--rounds", type=int, default=2)
    options = parser.parse_args()
    points = sorted(random.Random(0).sample(GRID, options.points))
    rounds = [run_round(points) for _ in range(options.rounds)]
    ours, accuracy, theirs, keras_accuracy = (float(statistics.median(each)) for each in zip(*rounds))
    print(f"sweep  {ours / len(points):.2f} s a model, mean accuracy {accuracy:.3f}")
    print(f"Keras  {theirs / len(points):.2f} s a model, mean accuracy {keras_accuracy:.3f}")
    print(f"{median_and_range([each[2] / each[0] for each in rounds])} times faster")


if __name__ == "__main__":
    main()
