#!/usr/bin/env python3
"""Measures how much hypervolume each method misses after 60 trials with two objectives, against Optuna's samplers."""

import argparse
import functools
import math
import multiprocessing
import statistics
from pathlib import Path

import front_problems
import peers
from common import use_optuna_python
from front_problems import FrontProblem, Losses
from replay import Point, run_sweep

TRIALS = 60


@functools.cache
def all_problems(tables: Path | None) -> list[FrontProblem]:
    paths = sorted(tables.glob("two-goals-*.csv.gz")) if tables else []
    return [*map(front_problems.table, paths), *front_problems.functions()]


def search(problem: FrontProblem, method: str, seed: int) -> float:
    results: list[Losses] = []

    def evaluate(point: Point) -> Losses:
        losses = problem.losses(point)
        results.extend([losses] if losses else [])
        return losses or (math.nan, math.nan)

    if method in peers.NAMES:
        study = peers.make_study(method, seed, objectives=2)
        study.optimize(lambda trial: evaluate(peers.optuna_point(trial, problem.parameters)), n_trials=TRIALS)
    else:
        run_sweep({"method": method, "metric": ["value", "cost"], "seed": seed, "run_cap": TRIALS, "max_failures": 0,
                   "parameters": problem.parameters}, lambda point: [dict(zip(("value", "cost"), evaluate(point)))])
    return problem.missed(results)


def missed(args: argparse.Namespace, index: int, method: str, seed: int) -> float:
    problem = all_problems(args.tables)[index]
    return float(peers.kept(args.keep, method, f"{problem.name} {seed}", lambda: search(problem, method, seed)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=Path, help="a folder of tables, as two-goals-NAME.csv.gz")
    parser.add_argument("--methods", nargs="+", default=[*peers.NAMES, "random", "tpe", "bayes"])
    parser.add_argument("--seeds", type=int, nargs=2, default=[0, 20], metavar=("FIRST", "END"))
    parser.add_argument("--keep", type=Path, help="a folder that keeps Optuna's results for the next time")
    args = parser.parse_args()
    use_optuna_python()
    print(f"{'mean % missed, and its standard error':38}", *(f"{method:>14}" for method in args.methods))
    ratios = []
    with multiprocessing.Pool() as pool:
        for index, problem in enumerate(all_problems(args.tables)):
            runs = {method: pool.starmap(missed, [(args, index, method, seed) for seed in range(*args.seeds)], 1)
                    for method in args.methods}
            means = {method: statistics.mean(each) for method, each in runs.items()}
            errors = {method: statistics.stdev(each) / math.sqrt(len(each)) for method, each in runs.items()}
            print(f"{problem.name:38}", *(f"{100 * means[m]:7.3f} ±{100 * errors[m]:5.2f}" for m in runs), flush=True)
            best_peer = min((means[method] for method in runs if method in peers.NAMES), default=1)
            ratios.append([mean / best_peer for mean in means.values()])
    print(f"{'geometric mean of ratios to best peer':38}",
          *(f"{statistics.geometric_mean(column):14.2f}" for column in zip(*ratios)))


if __name__ == "__main__":
    main()
