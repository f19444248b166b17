#!/usr/bin/env python3
"""Measures how close each method gets to the best point in 50 and 100 trials, against Optuna's TPE and GP samplers."""

import argparse
import functools
import json
import multiprocessing
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import peers
import problems
from common import SWEEP, use_optuna_python
from replay import Point, run_sweep

BUDGETS = (50, 100)
STEADY_TRIAL = """
while [ "$SWEEP_TRIAL" = 0 ] && [ ! -e last ]; do sleep 0.05; echo '@sweep {"value": 0}'; done
[ "$SWEEP_TRIAL" != 300 ] || touch last
echo "@sweep {\\"value\\": ${1#*=}}"
"""


@functools.cache
def all_problems(tables: Path | None) -> list[problems.Problem]:
    paths = sorted(tables.glob("*.csv.gz")) if tables else []
    has_one_value = (path for path in paths if "curves" not in path.name and "two-goals" not in path.name)
    return [*map(problems.table, has_one_value), *problems.functions()]


def search(problem: problems.Problem, method: str, seed: int, trials: int) -> list[tuple[float, float]]:
    """Runs a search. Returns each trial's regret and the time at which it was evaluated."""
    history = []

    def evaluate(point: Point) -> float:
        history.append((problem.regret(point), time.perf_counter()))
        return history[-1][0]

    if method in peers.NAMES:
        study = peers.make_study(method, seed)
        study.optimize(lambda trial: evaluate(peers.optuna_point(trial, problem.parameters)), n_trials=trials)
    else:
        run_sweep({"method": method, "metric": "value", "seed": seed, "run_cap": trials,
                   "parameters": problem.parameters}, lambda point: [evaluate(point)])
    return history


def regrets(tables: Path | None, keep: Path | None, index: int, method: str, seed: int) -> list[float]:
    problem = all_problems(tables)[index]
    history = peers.kept(keep, method, f"{problem.name} {seed}", lambda: search(problem, method, seed, max(BUDGETS)))
    return [min(regret for regret, _ in history[:budget]) for budget in BUDGETS]


def compare_regret(tables: Path | None, keep: Path | None, methods: list[str], seeds: range) -> None:
    columns = [(method, budget) for budget in range(len(BUDGETS)) for method in methods]
    print(f"{'mean regret':36}", *(f"{f'{method} {BUDGETS[budget]}':>13}" for method, budget in columns))
    ratios: dict[str, list[list[float]]] = {"tables": [], "functions": []}
    with multiprocessing.Pool() as pool:
        for index, problem in enumerate(all_problems(tables)):
            runs = {method: pool.starmap(regrets, [(tables, keep, index, method, seed) for seed in seeds], 1)
                    for method in methods}
            mean = {(method, budget): max(problem.min_regret, statistics.mean(run[budget] for run in runs[method]))
                    for method, budget in columns}
            print(f"{problem.name:36}", *(f"{mean[column]:13.3g}" for column in columns), flush=True)
            ratios["functions" if "dimensions" in problem.name else "tables"].append(
                [mean[method, budget] / mean[methods[0], budget] for method, budget in columns])
    print(f"\ngeometric mean of the ratio to {methods[0]}")
    for name, rows in {**ratios, "all": ratios["tables"] + ratios["functions"]}.items():
        if rows:
            print(f"{name:36}", *(f"{statistics.geometric_mean(column):13.2f}" for column in zip(*rows)))


def compare_timing_error(methods: list[str]) -> None:
    print("Epochs of 50 ms in one trial, timed by the orchestrator while it chooses 300 others")
    for method in methods:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "trial.sh").write_text(STEADY_TRIAL)
            Path(folder, "s.yaml").write_text(json.dumps(
                {"command": "sh trial.sh ${args}", "method": method, "metric": "value", "run_cap": 301, "jobs": 2,
                 "parameters": problems.functions()[-1].parameters}))
            subprocess.run([SWEEP, "run", "s.yaml"], cwd=folder, capture_output=True, check=True)
            times = sorted(map(float, subprocess.check_output(
                [SWEEP, "query", "SELECT seconds * 1e3 FROM epochs WHERE trial = 0 AND epoch > 1", "--format", "csv"],
                cwd=folder, text=True).splitlines()[1:]))
        print(f"{method:8} median {statistics.median(times):.1f} ms, from {times[0]:.1f} to {times[-1]:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=Path, help="a folder of tables, as NAME.csv.gz")
    parser.add_argument("--methods", nargs="+", default=["optuna", "optuna-gp", "random", "tpe", "bayes"])
    parser.add_argument("--seeds", type=int, nargs=2, default=[0, 20], metavar=("FIRST", "END"))
    parser.add_argument("--keep", type=Path, help="a folder that keeps Optuna's results for the next time")
    parser.add_argument("--speed", action="store_true",
                        help="instead, show whether choosing points disturbs epoch times")
    args = parser.parse_args()
    use_optuna_python()
    if args.speed:
        compare_timing_error([method for method in args.methods if method not in peers.NAMES])
    else:
        compare_regret(args.tables, args.keep, args.methods, range(*args.seeds))


if __name__ == "__main__":
    main()
