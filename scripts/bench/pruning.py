#!/usr/bin/env python3
"""Measures what early stopping saves and loses on recorded learning curves. Each corpus is a sweep in random order."""

import argparse
import csv
import gzip
import statistics
from collections import defaultdict
from pathlib import Path
from typing import Any

from replay import run_sweep

RULES: dict[str, dict[str, Any]] = {
    "auto": {"type": "auto"},
    "hyperband": {"type": "hyperband", "min_iter": 1},
    "hyperband, eta 4": {"type": "hyperband", "min_iter": 1, "eta": 4},
    "hyperband, strict": {"type": "hyperband", "min_iter": 1, "strict": True},
    "hyperband, min_iter 3": {"type": "hyperband", "min_iter": 3},
    "median": {"type": "median"},
}
QUERY = "SELECT sum(epochs) AS epochs, min(objective) AS best, sum(state = 'pruned') AS pruned FROM trials"


def evaluate_rule(curves: list[list[float]], rule: dict[str, Any], seeds: int) -> str:
    shares, losses, late_shares = [], [], []
    best, all_epochs = min(min(curve) for curve in curves), sum(map(len, curves))
    for seed in range(seeds):
        (row,) = run_sweep({"method": "random", "seed": seed, "metric": {"name": "value", "summary": "best"},
                            "early_terminate": rule, "parameters": {"model": {"min": 0, "max": len(curves) - 1}}},
                           lambda point: curves[point["model"]], QUERY)
        shares.append(row["epochs"] / all_epochs)
        late_shares.append((row["epochs"] + row["pruned"]) / all_epochs)
        losses.append(row["best"] / best - 1)
    return (f"{statistics.mean(shares):7.1%} {statistics.mean(late_shares):15.1%} {statistics.median(losses):13.2%} "
            f"{max(losses):6.2%} {sum(loss <= 0.01 for loss in losses):6} of {seeds}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("curves", type=Path, help="a .csv.gz with the columns corpus, model, step and perplexity")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--rules", nargs="+", default=list(RULES), choices=list(RULES))
    args = parser.parse_args()
    corpora: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    with gzip.open(args.curves, "rt") as file:
        for row in csv.DictReader(file):
            corpora[row["corpus"]][row["model"]].append(float(row["perplexity"]))
    print(f"{'':42} epochs  if stopped late  median loss  worst    within 1%")
    for corpus, models in corpora.items():
        for name in args.rules:
            print(f"{corpus:16} {name:24}", evaluate_rule([*models.values()], RULES[name], args.seeds), flush=True)


if __name__ == "__main__":
    main()
