"""The trial of sampling.py: a dense network on Fashion-MNIST, in Keras's `fit` or in a loop over a DataLoader."""

import json
import math
import os
import random
import signal
import sys
import time
from pathlib import Path
from typing import Any

from fashion import load_fashion_mnist

ROWS = 16_000
UNITS = 128
BATCH = 32
WARM_UP_EPOCHS = 4


class Pairs:
    """Times the epochs, and suspends `sweep` for a random one of each two."""

    def __init__(self, count: int) -> None:
        self._is_suspended = [False] * WARM_UP_EPOCHS
        for _ in range(count):
            self._is_suspended += random.sample([False, True], 2)
        self._times: list[float] = []
        self._began = 0.0
        self.epochs = len(self._is_suspended)

    def begin_epoch(self) -> None:
        is_suspended = self._is_suspended[len(self._times)]
        # `sweep` stores the last epoch meanwhile, which it would also do without sampling.
        time.sleep(0.01)
        if is_suspended:
            os.kill(int(os.environ["SWEEP_PID"]), signal.SIGSTOP)
        self._began = time.perf_counter()

    def end_epoch(self) -> None:
        self._times.append(time.perf_counter() - self._began)
        os.kill(int(os.environ["SWEEP_PID"]), signal.SIGCONT)

    def added_shares(self) -> list[float]:
        return [math.log(self._times[i] / self._times[i + 1]) * (-1 if self._is_suspended[i] else 1)
                for i in range(WARM_UP_EPOCHS, self.epochs, 2)]


def train_with_keras(images: Any, labels: Any, pairs: Pairs) -> None:
    import keras
    model = keras.Sequential([keras.Input((784,)), keras.layers.Dense(UNITS, "relu"), keras.layers.Dropout(0.2),
                              keras.layers.Dense(10, "softmax")])
    model.compile("adam", "sparse_categorical_crossentropy", metrics=["accuracy"])
    # Only the batches are timed, because TensorFlow ends some epochs with a pause as long as the epoch itself.
    timing = keras.callbacks.LambdaCallback(
        on_train_batch_begin=lambda batch, logs: pairs.begin_epoch() if batch == 0 else None,
        on_train_batch_end=lambda batch, logs: pairs.end_epoch() if batch == ROWS // BATCH - 1 else None)
    model.fit(images, labels, batch_size=BATCH, epochs=pairs.epochs, callbacks=[timing], verbose=2)


def train_with_torch(images: Any, labels: Any, pairs: Pairs) -> None:
    import torch
    torch.set_flush_denormal(True)
    model = torch.nn.Sequential(torch.nn.Linear(784, UNITS), torch.nn.ReLU(), torch.nn.Dropout(0.2),
                                torch.nn.Linear(UNITS, 10))
    optimizer = torch.optim.Adam(model.parameters())
    rows = torch.utils.data.TensorDataset(torch.tensor(images), torch.tensor(labels).long())
    for epoch in range(1, pairs.epochs + 1):
        pairs.begin_epoch()
        for inputs, targets in torch.utils.data.DataLoader(rows, BATCH, shuffle=True):
            loss = torch.nn.functional.cross_entropy(model(inputs), targets)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
        pairs.end_epoch()
        print(f"epoch {epoch} loss {loss.item():.4f}")


def main() -> None:
    images, labels = load_fashion_mnist()
    train = {"keras": train_with_keras, "torch": train_with_torch}[sys.argv[1]]
    pairs = Pairs(int(sys.argv[2]))
    train(images[:ROWS].astype("float32") / 255, labels[:ROWS], pairs)
    Path("added.json").write_text(json.dumps(pairs.added_shares()))


if __name__ == "__main__":
    main()
