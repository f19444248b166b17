#!/usr/bin/env python3
"""Replays a finished grid's results, and counts the trials that each method needs to reach its best 1%."""

import argparse
import json
import statistics
import subprocess

from common import SWEEP
from replay import Point, run_sweep


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("db", help="a database whose latest sweep is a finished grid")
    parser.add_argument("--seeds", type=int, default=20)
    args = parser.parse_args()
    top = json.loads(subprocess.check_output([SWEEP, "top", "-n", "1000000", "--format", "json", "--db", args.db]))
    names = list(top[0]["params"])
    parameters = {name: sorted({row["params"][name] for row in top}) for name in names}
    scores = {tuple(row["params"][name] for name in names): row["objective"] for row in top}
    target = top[max(len(top) // 100, 1) - 1]["objective"]
    goal = "maximize" if top[0]["objective"] > top[-1]["objective"] else "minimize"

    def curve_of(point: Point) -> list[float]:
        return [scores[tuple(point[name] for name in names)]]

    print(f"{len(top)} points; the best is {top[0]['objective']}, and the best 1% reach {target}")
    for method in ("random", "tpe", "bayes"):
        counts = [run_sweep({"method": method, "seed": seed, "parameters": parameters,
                             "metric": {"name": "value", "goal": goal, "target": target}},
                            curve_of, "SELECT count(*) AS n FROM trials")[0]["n"] for seed in range(args.seeds)]
        print(f"{method:7} median {statistics.median(counts):5.1f} trials, from {min(counts)} to {max(counts)}")


if __name__ == "__main__":
    main()
