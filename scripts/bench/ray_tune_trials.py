"""The peer of ray_overhead.py: trivial trials under Ray Tune, each in a fresh actor."""

import sys
from typing import Any

import ray
from ray import tune


def trial(_: dict[str, Any]) -> None:
    for epoch in range(1, 11):
        tune.report({"epoch": epoch, "loss": 0.5})


def main() -> None:
    ray.init("auto", log_to_driver=False)
    results = tune.Tuner(trial, param_space={"x": tune.grid_search(list(range(int(sys.argv[1]))))},
                         tune_config=tune.TuneConfig(reuse_actors=False, max_concurrent_trials=int(sys.argv[2])),
                         run_config=tune.RunConfig(storage_path=sys.argv[3], verbose=0)).fit()
    if results.num_errors or results.num_terminated != int(sys.argv[1]):
        raise SystemExit("not every trial finished")


if __name__ == "__main__":
    main()
