"""Trains one small Keras model --times times in this process, and prints a JSON line after each."""

import argparse
import json
import time
from typing import Any

import keras
import numpy as np
import tensorflow as tf

UNITS = 64
BATCH = 32


def train_with_keras(x: Any, y: Any, epochs: int) -> None:
    model = keras.Sequential([keras.Input(x.shape[1:])])
    for _ in range(3):
        model.add(keras.layers.Dense(UNITS, activation="relu"))
        model.add(keras.layers.Dropout(0.2))
    model.add(keras.layers.Dense(10, activation="softmax"))
    model.compile("adam", "sparse_categorical_crossentropy", metrics=["accuracy"])
    model.fit(x, y, validation_split=0.06, batch_size=BATCH, epochs=epochs, verbose=0)


def train_in_graph_mode(x: Any, y: Any, epochs: int) -> None:
    """Trains in the style of TensorFlow 1, where every model is added to the one default graph."""
    v1 = tf.compat.v1
    layer = inputs = v1.placeholder(tf.float32, (None, x.shape[1]))
    labels = v1.placeholder(tf.int64, (None,))
    for units in (UNITS, UNITS, UNITS, 10):
        kernel = v1.Variable(v1.glorot_uniform_initializer()((layer.shape[1], units)))
        logits = layer @ kernel + v1.Variable(tf.zeros(units))
        layer = tf.nn.dropout(tf.nn.relu(logits), 0.2)
    step = v1.train.AdamOptimizer().minimize(v1.losses.sparse_softmax_cross_entropy(labels, logits))
    with v1.Session() as session:
        session.run(v1.global_variables_initializer())
        for start in list(range(0, len(x), BATCH)) * epochs:
            session.run(step, {inputs: x[start:start + BATCH], labels: y[start:start + BATCH]})


def peak_megabytes() -> float:
    with open("/proc/self/status") as status:
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) * 1024 / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--times", type=int, default=1)
    parser.add_argument("--style", choices=["keras", "clear_session", "graph", "nothing"], default="keras")
    parser.add_argument("--epochs", type=int, default=2)
    parser.add_argument("--number", help="ignored; it only gives each trial different parameters")
    options = parser.parse_args()
    if options.style == "nothing":
        return
    if options.style == "graph":
        tf.compat.v1.disable_eager_execution()
    random = np.random.default_rng(0)
    x, y = random.random((7661, 64), dtype=np.float32), random.integers(10, size=7661)
    for _ in range(options.times):
        began = time.perf_counter()
        (train_in_graph_mode if options.style == "graph" else train_with_keras)(x, y, options.epochs)
        if options.style == "clear_session":
            keras.backend.clear_session()
        print(json.dumps({"seconds": time.perf_counter() - began, "megabytes": peak_megabytes()}), flush=True)


if __name__ == "__main__":
    main()
