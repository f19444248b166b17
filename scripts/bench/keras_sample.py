"""The baseline for model_loop.py: trains a model for each point of a JSON list, in one process."""

import json
import sys
import time

import keras
import numpy as np
from fashion import load_fashion_mnist

images, labels = load_fashion_mnist()
split = np.load("weights.npz")  # written by sweep-worker, so that both use the same rows
training, held_out = ((images[split[rows]].astype(np.float32) / 255, labels[split[rows]])
                      for rows in ("train_rows", "validation_rows"))
accuracies = []
began = time.perf_counter()
for *widths, dropout in json.loads(sys.argv[1]):
    model = keras.Sequential([keras.Input(images.shape[1:])])
    for units in widths:
        model.add(keras.layers.Dense(units, activation="relu"))
        model.add(keras.layers.Dropout(dropout))
    model.add(keras.layers.Dense(10, activation="softmax"))
    model.compile("adam", "sparse_categorical_crossentropy", metrics=["accuracy"])
    history = model.fit(*training, validation_data=held_out, batch_size=32, epochs=10, verbose=0)
    accuracies.append(history.history["val_accuracy"][-1])
print(json.dumps({"seconds": time.perf_counter() - began, "accuracy": np.mean(accuracies)}))
