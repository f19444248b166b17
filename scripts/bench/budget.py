#!/usr/bin/env python3
"""Measures how close each sampler and rule for early stopping gets to the best run, for a budget of epochs."""

import argparse
import functools
import math
import multiprocessing
import statistics
from pathlib import Path
from typing import Any

import peers
from common import use_optuna_python
from curve_problems import EPOCHS, CurveProblem, least, recorded, smooth_problems
from replay import run_sweep

BUDGETS = (300, 1000)
MIN_REGRET = 0.005  # a smaller mean counts as this, so that one problem cannot decide the geometric mean
OURS = ["bayes+auto", "random+auto", "bayes+hyperband", "random+hyperband"]
# The Gaussian process with the median pruner takes over an hour.
PEERS = ["optuna+halving", "optuna+hyperband", "optuna+median", "optuna-gp+halving", "optuna-gp+hyperband"]


@functools.cache
def all_problems(tables: Path | None) -> list[CurveProblem]:
    return [*map(recorded, sorted(tables.glob("curves-*.csv.gz")) if tables else []), *smooth_problems()]


def our_losses(problem: CurveProblem, method: str, rule: str, seed: int) -> list[float]:
    """Runs a real sweep. Returns the loss of each epoch that it paid for, in order."""
    parameters = {f"x{i}": {"min": 0.0, "max": 1.0} for i in range(problem.dimensions)}
    rows = run_sweep({"method": method, "seed": seed, "metric": {"name": "value", "summary": "best"}, "max_failures": 0,
                      "early_terminate": rule, "parameters": parameters},
                     lambda point: problem.curve([point[name] for name in parameters]),
                     "SELECT value FROM metrics ORDER BY trial, epoch", max_epochs=max(BUDGETS))
    return [math.nan if row["value"] is None else row["value"] for row in rows]


def optuna_losses(problem: CurveProblem, method: str, rule: str, seed: int) -> list[float]:
    import optuna

    losses: list[float] = []

    def objective(trial: Any) -> float:
        curve = problem.curve([trial.suggest_float(f"x{i}", 0, 1) for i in range(problem.dimensions)])
        for epoch, loss in enumerate(curve, 1):
            losses.append(loss)
            trial.report(loss, epoch)
            if len(losses) >= max(BUDGETS):
                trial.study.stop()
            if epoch < len(curve) and trial.should_prune():
                raise optuna.TrialPruned()
        return least(curve)

    pruners = {"halving": optuna.pruners.SuccessiveHalvingPruner(min_resource=1, reduction_factor=3),
               "hyperband": optuna.pruners.HyperbandPruner(min_resource=1, max_resource=EPOCHS),
               "median": optuna.pruners.MedianPruner()}
    peers.make_study(method, seed, pruner=pruners[rule]).optimize(objective)
    return losses


def regrets(tables: Path | None, index: int, pairing: str, seed: int) -> list[float]:
    problem = all_problems(tables)[index]
    method, rule = pairing.split("+")
    losses = (optuna_losses if method in peers.NAMES else our_losses)(problem, method, rule, seed)
    return [problem.regret(least(losses[:budget])) for budget in BUDGETS]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=Path, help="a folder of recorded curves, as curves-NAME.csv.gz")
    parser.add_argument("--pairings", nargs="+", default=OURS + PEERS, metavar="SAMPLER+RULE")
    parser.add_argument("--seeds", type=int, nargs=2, default=[0, 20], metavar=("FIRST", "END"))
    args = parser.parse_args()
    use_optuna_python()
    problems = all_problems(args.tables)
    print(f"Mean regret after {BUDGETS[0]} epochs / after {BUDGETS[1]}, with the standard error of the second")
    with multiprocessing.Pool() as pool:
        for pairing in args.pairings:
            print(f"\n{pairing}")
            means = []
            for index, problem in enumerate(problems):
                runs = pool.starmap(regrets, [(args.tables, index, pairing, seed) for seed in range(*args.seeds)])
                early, late = zip(*runs)
                means.append([max(statistics.mean(each), MIN_REGRET) for each in (early, late)])
                error = statistics.stdev(late) / math.sqrt(len(late))
                print(f"  {problem.name:32} {means[-1][0]:.3f} / {means[-1][1]:.3f} +- {error:.3f}", flush=True)
            overall = [f"{statistics.geometric_mean(each):.3f}" for each in zip(*means)]
            print(f"  {'geometric mean':32}", " / ".join(overall), flush=True)


if __name__ == "__main__":
    main()
