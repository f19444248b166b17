"""The baseline for epoch.py: a plain PyTorch loop over tensors in memory. With --make, it writes the table instead."""

import argparse
import json
import time
from pathlib import Path

import numpy as np
import torch
from fashion import load_fashion_mnist

BATCH = 32


def make_table(file: Path, rows: int) -> None:
    """Fashion-MNIST at 8 by 8 pixels."""
    images, labels = load_fashion_mnist()
    small = images[:rows].reshape(-1, 28, 28)[:, 2:26, 2:26].reshape(-1, 8, 3, 8, 3).mean(axis=(2, 4))
    np.savetxt(file, np.column_stack([small.reshape(rows, -1), labels[:rows]]), "%g", ",", comments="",
               header=",".join([*(f"x{i}" for i in range(64)), "label"]))


def train(options: argparse.Namespace) -> None:
    split = np.load(options.split)
    cells = np.loadtxt(options.table, delimiter=",", skiprows=1)
    inputs = torch.tensor((cells[:, :-1] - split["input_offset"]) / split["input_scale"], dtype=torch.float32)
    labels = torch.tensor(cells[:, -1]).long()
    rows, held_out = (torch.tensor(split[name].astype(np.int64)) for name in ("train_rows", "validation_rows"))
    torch.manual_seed(options.seed)
    torch.set_flush_denormal(True)
    model = torch.nn.Sequential()
    for width in (inputs.shape[1], options.units, options.units):
        model.extend([torch.nn.Linear(width, options.units), torch.nn.ReLU(), torch.nn.Dropout(options.dropout)])
    model.append(torch.nn.Linear(options.units, 10))
    optimizer = torch.optim.Adam(model.parameters(), eps=1e-7, fused=bool(options.fused))
    for _ in range(options.epochs):
        began = time.perf_counter()
        model.train()
        for batch in rows[torch.randperm(len(rows))].split(BATCH):
            optimizer.zero_grad()
            torch.nn.functional.cross_entropy(model(inputs[batch]), labels[batch]).backward()
            optimizer.step()
        model.eval()
        with torch.no_grad():
            accuracy = (model(inputs[held_out]).argmax(1) == labels[held_out]).float().mean().item()
        print(json.dumps({"seconds": time.perf_counter() - began, "val_accuracy": accuracy}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    parser.add_argument("--split", help="sweep-worker's weights.npz, for the same rows and scaling")
    parser.add_argument("--dropout", type=float)
    for name in ("make", "units", "epochs", "seed", "fused"):
        parser.add_argument(f"--{name}", type=int)
    options = parser.parse_args()
    if options.make:
        make_table(options.table, options.make)
    else:
        train(options)


if __name__ == "__main__":
    main()
