"""A Keras callback that keeps every epoch's predictions, and goes through them all each time."""
import sys

import keras
import numpy

EPOCHS, COPIES = map(int, sys.argv[1:3])

x = numpy.random.default_rng(0).normal(size=(4096, 32)).astype("float32")
y = (x[:, 0] > 0).astype("float32")


class Calibration(keras.callbacks.Callback):
    def __init__(self):
        super().__init__()
        self.seen = []

    def on_epoch_end(self, epoch, logs=None):
        self.seen += [x * self.model.get_weights()[0][:, 0] for _ in range(COPIES)]
        logs["spread"] = numpy.median(self.seen)  # slow


model = keras.Sequential([keras.Input((32,)), keras.layers.Dense(64, "relu"), keras.layers.Dense(1, "sigmoid")])
model.compile("adam", "binary_crossentropy")
model.fit(x, y, batch_size=128, epochs=EPOCHS, callbacks=[Calibration()], verbose=2)
