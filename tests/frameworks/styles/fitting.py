"""The training that the scripts here share. It records the values that arrived."""

import json
import os


def record(**values):
    with open(os.path.join(os.environ["SWEEP_TRIAL_DIR"], "arrived.json"), "w") as file:
        json.dump(values, file)


def fit(rate, drop, rounds):
    record(lr=rate, dropout=drop)
    weight = 1.0
    for epoch in range(1, rounds + 1):
        weight -= 2 * rate * (1 - drop) * weight
        yield epoch, weight ** 2, 1 - weight ** 2 / 2
