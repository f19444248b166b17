import json

import cleansweep
import keras
import numpy as np

style = "bar"

keras.utils.set_random_seed(cleansweep.seed())
x = np.random.rand(400, 8).astype("float32")
y = (x.sum(axis=1) > 4).astype("float32")
model = keras.Sequential([keras.Input((8,)), keras.layers.Dense(16, "relu"), keras.layers.Dropout(0.2),
                          keras.layers.Dense(1, "sigmoid")])
model.compile("adam", "binary_crossentropy", metrics=["accuracy"])
model.summary()
verbose = {"bar": 1, "lines": 2, "callback": 0}[style]
callbacks = [keras.callbacks.ModelCheckpoint("m.keras", save_best_only=True, verbose=1)]
callbacks += [cleansweep.keras_callback()] if style == "callback" else []

history = {}
for epochs in (3, 1):
    fit = model.fit(x, y, validation_split=0.25, epochs=epochs, verbose=verbose, callbacks=callbacks)
    for name, values in fit.history.items():
        history.setdefault(name, []).extend(values)
    model.evaluate(x[:300], y[:300], verbose=verbose)
model.predict(x, verbose=verbose)
json.dump(history, open("history.json", "w"))
