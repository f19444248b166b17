"""Runs trial.sh once for each flag on standard input, two at a time, and stores its epochs with Optuna."""

import json
import subprocess
import sys

import optuna

FLAGS = sys.stdin.read().split()


def objective(trial: optuna.Trial) -> float:
    # Optuna's grid sampler reads every earlier trial for each new one. Random sampling keeps that out of the time.
    trial.suggest_int("x", 1, len(FLAGS))
    for line in subprocess.check_output(["./trial.sh", FLAGS[trial.number]], text=True).splitlines():
        report = json.loads(line.removeprefix("@sweep"))
        trial.report(report["loss"], report["epoch"])
    return float(report["loss"])


study = optuna.create_study(storage="sqlite:///optuna.db", sampler=optuna.samplers.RandomSampler())
study.optimize(objective, n_trials=len(FLAGS), n_jobs=2)
