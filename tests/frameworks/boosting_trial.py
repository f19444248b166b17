import json

import numpy as np

library = "xgboost"

x = np.random.default_rng(0).random((300, 4))
y = x.sum(axis=1)
record = {}
if library == "xgboost":
    import xgboost

    train, valid = xgboost.DMatrix(x[:200], y[:200]), xgboost.DMatrix(x[200:], y[200:])
    xgboost.train({}, train, 5, evals=[(train, "train"), (valid, "valid")], evals_result=record)
else:
    import lightgbm

    train, valid = lightgbm.Dataset(x[:200], y[:200]), lightgbm.Dataset(x[200:], y[200:])
    callbacks = [lightgbm.log_evaluation(), lightgbm.record_evaluation(record), lightgbm.early_stopping(9)]
    lightgbm.train({"objective": "regression"}, train, 5, valid_sets=[train, valid], callbacks=callbacks)
history = {f"{data}-{name}": values for data, metrics in record.items() for name, values in metrics.items()}
json.dump(history, open("history.json", "w"))
