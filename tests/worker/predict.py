"""Prints the validation metrics of a saved ReLU network, computed from weights.npz and the CSV file alone."""

import csv
import json
import sys

import numpy as np


def predict(weights, rows):
    inputs = list(zip(weights["input_column"], weights["input_category"]))
    x = np.array([[row[name] == category if category else float(row[name]) for name, category in inputs]
                  for row in rows])
    x = (x - weights["input_offset"]) / weights["input_scale"]
    assert weights["activation"] == "relu"
    for layer in range(sum(name.startswith("kernel_") for name in weights)):
        x = (np.maximum(x, 0) if layer else x) @ weights[f"kernel_{layer}"] + weights[f"bias_{layer}"]
    return x


def metrics(weights, outputs, targets):
    if "classes" in weights:
        right = targets[:, None] == weights["classes"]
        losses = np.log(np.exp(outputs).sum(axis=1)) - outputs[right]
        accuracy = (weights["classes"][outputs.argmax(axis=1)] == targets).mean()
        return {"val_loss": losses.mean(), "val_accuracy": accuracy}
    errors = outputs[:, 0] * weights["target_scale"] + weights["target_offset"] - targets.astype(float)
    return {"val_loss": (errors ** 2).mean(), "val_mae": abs(errors).mean()}


def main(weights_path, csv_path):
    weights = dict(np.load(weights_path, allow_pickle=False))
    with open(csv_path, encoding="utf-8", newline="") as file:
        table = list(csv.DictReader(file))
    rows = [table[index] for index in weights["validation_rows"]]
    targets = np.array([row[str(weights["target"])] for row in rows])
    print(json.dumps(metrics(weights, predict(weights, rows), targets)))


if __name__ == "__main__":
    main(*sys.argv[1:])
