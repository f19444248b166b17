"""The trial of sampling.py: a dense network on Fashion-MNIST, in Keras's `fit` or in a loop over a DataLoader."""

import sys
from typing import Any

from fashion import load_fashion_mnist

ROWS = 16_000
UNITS = 128
BATCH = 32


def train_with_keras(images: Any, labels: Any, epochs: int) -> None:
    import keras
    model = keras.Sequential([keras.Input((784,)), keras.layers.Dense(UNITS, "relu"), keras.layers.Dropout(0.2),
                              keras.layers.Dense(10, "softmax")])
    model.compile("adam", "sparse_categorical_crossentropy", metrics=["accuracy"])
    model.fit(images, labels, batch_size=BATCH, epochs=epochs, verbose=2)


def train_with_torch(images: Any, labels: Any, epochs: int) -> None:
    import torch
    torch.set_flush_denormal(True)
    model = torch.nn.Sequential(torch.nn.Linear(784, UNITS), torch.nn.ReLU(), torch.nn.Dropout(0.2),
                                torch.nn.Linear(UNITS, 10))
    optimizer = torch.optim.Adam(model.parameters())
    rows = torch.utils.data.TensorDataset(torch.tensor(images), torch.tensor(labels).long())
    for epoch in range(1, epochs + 1):
        for inputs, targets in torch.utils.data.DataLoader(rows, BATCH, shuffle=True):
            loss = torch.nn.functional.cross_entropy(model(inputs), targets)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
        print(f"epoch {epoch} loss {loss.item():.4f}")


def main() -> None:
    images, labels = load_fashion_mnist()
    train = {"keras": train_with_keras, "torch": train_with_torch}[sys.argv[1]]
    train(images[:ROWS].astype("float32") / 255, labels[:ROWS], int(sys.argv[2]))


if __name__ == "__main__":
    main()
