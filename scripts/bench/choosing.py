#!/usr/bin/env python3
"""Measures the time from one trial to the next with 1,000 stored, against Optuna's samplers on the same trials."""

import math
import statistics
import time
from typing import Any

import peers
from common import use_optuna_python
from replay import Point, run_sweep

STORED = 1000
TIMED = 30
PARAMETERS = {f"x{i}": {"min": 0.0, "max": 1.0} for i in range(10)}


def losses(point: Point, objectives: int) -> list[float]:
    """DTLZ2, whose front is part of a sphere, and holds most of the trials in four dimensions."""
    x = list(point.values())
    rest = 1 + sum((v - 0.5) ** 2 for v in x[objectives - 1:])
    sides = []
    for v in x[:objectives - 1]:
        sides.append(rest * math.sin(v * math.pi / 2))
        rest *= math.cos(v * math.pi / 2)
    return [*sides, rest]


def time_ours(method: str, objectives: int, settings: dict[str, Any]) -> tuple[list[float], list[Point]]:
    """Returns the times, which include starting a process and committing, and the points."""
    names = [f"loss{i}" for i in range(objectives)]
    points, moments = [], []

    def evaluate(point: Point) -> list[Point]:
        points.append(point)
        moments.append(time.perf_counter())
        fails = settings and point["x9"] > 0.8
        return [{} if fails else {**dict(zip(names, losses(point, objectives))), "cost": point["x8"] + point["x7"]}]

    run_sweep({"method": method, "metric": names, "run_cap": STORED + TIMED, "parameters": PARAMETERS,
               "max_failures": 0, **settings}, evaluate)
    return [b - a for a, b in zip(moments[STORED:], moments[STORED + 1:])], points[:STORED]


def time_peer(peer: str, objectives: int, points: list[Point]) -> list[float]:
    import optuna
    study = peers.make_study(peer, 0, objectives)
    ranges = {name: optuna.distributions.FloatDistribution(0, 1) for name in PARAMETERS}
    study.add_trials(optuna.trial.create_trial(params=point, distributions=ranges, values=losses(point, objectives))
                     for point in points)
    times = []
    for _ in range(3):
        began = time.perf_counter()
        study.optimize(lambda trial: losses(peers.optuna_point(trial, PARAMETERS), objectives), n_trials=1)
        times.append(time.perf_counter() - began)
    return times


def main() -> None:
    use_optuna_python()
    limits = {"constraints": ["cost <= 0.9", "x6 * cost < 0.4"]}
    cases: dict[int, dict[str, Any]] = {1: {}, 2: {}, 4: limits}
    for objectives, settings in cases.items():
        print(f"{objectives} objectives{', two constraints and failures' if settings else ''}: median and longest, ms")
        times = {}
        for method in ("tpe", "bayes"):
            times[method], points = time_ours(method, objectives, settings)
        for peer in ("optuna", "optuna-gp") if objectives == 1 else ("optuna",):
            times[peer] = time_peer(peer, objectives, points)
        for name, each in times.items():
            ratio = statistics.median(each) / statistics.median(times["optuna"])
            print(f"  {name:10} {statistics.median(each) * 1e3:9.1f} {max(each) * 1e3:9.1f}  {ratio:7.2f} of optuna",
                  flush=True)


if __name__ == "__main__":
    main()
