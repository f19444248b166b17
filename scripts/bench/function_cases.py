"""One measurement of functions.py, printed as JSON. Imports are not timed, since a notebook has done them already."""

import importlib
import json
import sys
import time
from typing import Any

TRIALS = 625
MODELS = 60

cleansweep: Any = importlib.import_module("cleansweep")


def timed_sweep(function: Any, trials: int, **settings: Any) -> tuple[float, Any]:
    began = time.perf_counter()
    result = cleansweep.run(function, {"x": range(trials)}, metric="loss", **settings)
    seconds = time.perf_counter() - began
    if [trial.state for trial in result.trials] != ["completed"] * trials:
        raise SystemExit("not every trial completed")
    return seconds, result


def trivial(jobs: int) -> float:
    return timed_sweep(lambda x: (x - 2) ** 2, TRIALS, jobs=jobs)[0]


def optuna(jobs: int, is_random: bool = False) -> float:
    import optuna

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    sampler = optuna.samplers.RandomSampler() if is_random else None
    began = time.perf_counter()
    study = optuna.create_study(storage="sqlite:///optuna.db", sampler=sampler)
    study.optimize(lambda trial: (trial.suggest_int("x", 0, TRIALS) - 2) ** 2, n_trials=TRIALS, n_jobs=jobs)
    return time.perf_counter() - began


def optuna_random(jobs: int) -> float:
    """Its cheapest sampler. The default one, TPE, reads every earlier trial for each new one."""
    return optuna(jobs, is_random=True)


def array(gigabytes: int) -> dict[str, float]:
    import numpy

    data = numpy.random.default_rng(0).random(gigabytes * 250_000_000 // 2 + 100)
    seconds, result = timed_sweep(lambda x: data[x] + data[-x], 100)
    each = result.query("""SELECT (julianday(max(started_at)) - julianday(min(started_at))) * 86400 / 99 AS seconds
                           FROM attempts""")[0]["seconds"]
    return {"trial": each, "first": seconds - 100 * each}


def keras(jobs: int) -> dict[str, Any]:
    """With no jobs, it is the loop."""
    import numpy
    from keras_model import peak_megabytes, train_with_keras

    random = numpy.random.default_rng(0)
    features, labels = random.random((7661, 64), dtype=numpy.float32), random.integers(10, size=7661)

    def train(x: int) -> dict[str, float]:
        train_with_keras(features, labels, 2)
        return {"megabytes": peak_megabytes()}

    if jobs:
        seconds, result = timed_sweep(train, MODELS, jobs=jobs)
        return {"seconds": seconds, "megabytes": [trial.metrics["megabytes"] for trial in result.trials]}
    began = time.perf_counter()
    megabytes = [train(x)["megabytes"] for x in range(MODELS)]
    return {"seconds": time.perf_counter() - began, "megabytes": megabytes}


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](int(sys.argv[2]))))
