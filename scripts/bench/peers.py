"""Optuna's samplers, as the search benchmarks run them."""

import json
import warnings
from pathlib import Path
from typing import Any, Callable

from replay import Point

NAMES = ("optuna", "optuna-gp", "optuna-nsga")  # the first is its multivariate TPE


def optuna_point(trial: Any, parameters: dict[str, Any]) -> Point:
    """Numeric choices are given as ordered indexes, with which Optuna does best."""
    def suggest(name: str, domain: Any) -> Any:
        if isinstance(domain, dict):
            return trial.suggest_float(name, domain["min"], domain["max"])
        if isinstance(domain[0], str):
            return trial.suggest_categorical(name, domain)
        return domain[trial.suggest_int(name, 0, len(domain) - 1)]
    return {name: suggest(name, domain) for name, domain in parameters.items()}


def make_study(peer: str, seed: int, objectives: int = 1, pruner: Any = None) -> Any:
    import optuna
    warnings.simplefilter("ignore")
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    if peer == "optuna-gp":
        import torch
        torch.set_num_threads(1)
    samplers: dict[str, Callable[[], Any]] = {
        "optuna": lambda: optuna.samplers.TPESampler(multivariate=True, seed=seed),
        "optuna-gp": lambda: optuna.samplers.GPSampler(seed=seed),
        # With its usual 50, a short study would be nearly all random.
        "optuna-nsga": lambda: optuna.samplers.NSGAIISampler(population_size=10, seed=seed)}
    # Its hyperband hashes the study's name.
    return optuna.create_study(sampler=samplers[peer](), pruner=pruner, study_name=str(seed),
                               directions=["minimize"] * objectives)


def kept(folder: Path | None, peer: str, run: str, compute: Callable[[], Any]) -> Any:
    """A peer's seeded run always gives the same result and may take long, so `folder` can keep it."""
    if folder is None or peer not in NAMES:
        return compute()
    import optuna
    file = folder / f"{peer} {optuna.__version__} {run}.json"
    if not file.exists():
        folder.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(compute()))
    return json.loads(file.read_text())
