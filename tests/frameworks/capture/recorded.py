"""Usage: recorded.py KIND FOLDER. Prints what a library recorded there, as JSON: [[name, step, value], ...]."""

import csv
import json
import sys
from pathlib import Path


def in_wandb(folder):
    from wandb.proto.wandb_internal_pb2 import Record
    from wandb.sdk.internal.datastore import DataStore

    store = DataStore()
    store.open_for_scan(str(next(folder.glob("wandb/offline-run-*/*.wandb"))))
    for data in iter(store.scan_data, None):
        history = Record.FromString(data).history
        for item in history.item:
            name, value = ".".join(item.nested_key) or item.key, json.loads(item.value_json)
            if not name.startswith("_") and not isinstance(value, str):
                yield name, history.step.num, value


def in_mlflow(folder):
    for metrics in folder.glob("mlruns/*/*/metrics"):
        for file in filter(Path.is_file, metrics.rglob("*")):
            for line in file.read_text().splitlines():
                yield str(file.relative_to(metrics)), int(line.split()[2]), float(line.split()[1])


def in_events(folder):
    from tensorboard.backend.event_processing.event_file_loader import EventFileLoader

    for file in folder.rglob("*tfevents*"):
        for event in EventFileLoader(str(file)).Load():
            for value in event.summary.value:
                if value.tensor.float_val:
                    yield value.tag, event.step, value.tensor.float_val[0]


def in_csv(folder):
    for row in csv.DictReader(next(folder.rglob("metrics.csv")).open()):
        yield from ((name, int(row["step"]), float(text)) for name, text in row.items() if text and "/" in name)


def in_trainer_state(folder):
    for row in json.loads((folder / "out/trainer_state.json").read_text())["log_history"]:
        yield from ((name, row["step"], value) for name, value in row.items() if name not in ("epoch", "step"))


print(json.dumps(list(globals()["in_" + sys.argv[1]](Path(sys.argv[2])))))
