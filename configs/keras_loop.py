"""Four nested loops over units and dropout, as people write them. It knows nothing of sweeps."""

import gzip

import keras
import numpy as np

DATA = "/usr/share/datasets/fashion-mnist/train-{}-ubyte.gz"
TRAIN_ROWS = 7228
VALIDATION_ROWS = 433
EPOCHS = 10

rows = TRAIN_ROWS + VALIDATION_ROWS
with gzip.open(DATA.format("images-idx3")) as images, gzip.open(DATA.format("labels-idx1")) as labels:
    x = np.frombuffer(images.read(16 + rows * 784), np.uint8, offset=16).reshape(rows, 784) / np.float32(255)
    y = np.frombuffer(labels.read(8 + rows), np.uint8, offset=8)

for units1 in [32, 64, 128, 256, 512]:
    for units2 in [32, 64, 128, 256, 512]:
        for units3 in [32, 64, 128, 256, 512]:
            for dropout in [0.1, 0.2, 0.3, 0.4, 0.5]:
                model = keras.Sequential([keras.Input((784,))])
                for units in (units1, units2, units3):
                    model.add(keras.layers.Dense(units, activation="relu"))
                    model.add(keras.layers.Dropout(dropout))
                model.add(keras.layers.Dense(10, activation="softmax"))
                model.compile("adam", "sparse_categorical_crossentropy", metrics=["accuracy"])
                model.fit(x[:TRAIN_ROWS], y[:TRAIN_ROWS], validation_data=(x[TRAIN_ROWS:], y[TRAIN_ROWS:]),
                          epochs=EPOCHS, verbose=2)
                model.save_weights("model.weights.h5")
