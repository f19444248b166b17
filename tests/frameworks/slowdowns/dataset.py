"""A Keras dataset, which TensorFlow calls from a thread of its own, and which gets slow from some epoch on."""
import sys
import time

import keras
import numpy

EPOCHS, ONSET, MILLISECONDS = map(int, sys.argv[1:4])


class Batches(keras.utils.PyDataset):
    epoch = 1

    def __len__(self):
        return 20

    def on_epoch_end(self):
        self.epoch += 1

    def __getitem__(self, index):
        time.sleep(MILLISECONDS / 1000 if self.epoch >= ONSET else 0.003)  # slow
        x = numpy.random.default_rng(index).random((32, 20), "float32")
        return x, x.sum(1)


model = keras.Sequential([keras.Input((20,)), keras.layers.Dense(1)])
model.compile("adam", "mse")
model.fit(Batches(), epochs=EPOCHS, verbose=2)
