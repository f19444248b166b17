import keras
import mlflow
import numpy as np

from settings import args

mlflow.set_tracking_uri("file:mlruns")
mlflow.keras.autolog(log_models=False, log_datasets=False)
keras.utils.set_random_seed(0)
x = np.random.rand(32, 2)
y = x.sum(axis=1)
model = keras.Sequential([keras.Input((2,)), keras.layers.Dense(1)])
model.compile(keras.optimizers.SGD(args.lr), "mse")
model.fit(x, y, epochs=args.epochs, validation_data=(x, y), verbose=0)
model.evaluate(x, -y)
