"""Runs the driver for ray_scale.py, and gives the coordinator slots that only pretend to train."""

import asyncio
import importlib
import io
import json
import os
import random
import sys
import tarfile
import types
from typing import Any

EPOCHS = 10
EPOCH_SECONDS = float(os.environ["SIMULATED_EPOCH_SECONDS"])


def lines_of(*events: dict[str, Any]) -> bytes:
    return b"".join(json.dumps(event).encode() + b"\n" for event in events)


def epoch_events(epoch: int) -> bytes:
    """As large as those of a real trial."""
    sensors = dict.fromkeys(["measured_seconds", "cpu_seconds"], EPOCH_SECONDS)
    sensors.update(dict.fromkeys(
        "run_queue_seconds time_slices rss_bytes anon_bytes threads minor_faults major_faults read_bytes write_bytes "
        "cpus sibling_cpu_seconds other_cpu_seconds steal_seconds cpu_pressure_seconds".split(), 1.0))
    profile = [9, ["main", "train.py", "", "x" * 300], [[0, 1, 5, 2]], [[1000, 0]], []]
    return lines_of({"is": "epoch", "epoch": epoch, "seconds": EPOCH_SECONDS,
                     "metrics": {"loss": random.random(), "accuracy": random.random()}},
                    {"is": "usage", "first_epoch": epoch, "last_epoch": epoch, "epochs": 1,
                     "ended": epoch * EPOCH_SECONDS, "sensors": sensors, "profile": json.dumps(profile)})


def small_folder() -> bytes:
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w") as archive:
        member = tarfile.TarInfo("weights")
        member.size = 1000
        archive.addfile(member, io.BytesIO(bytes(member.size)))
    return file.getvalue()


async def pretend(coordinator: Any, slot: int) -> str:
    await coordinator.announce(slot, "simulated")
    while job := await coordinator.take(slot):
        key, log = job["key"], b"loss 0.5\n"
        await coordinator.exchange(key, 1, lines_of({"is": "launch", "pid": 1, "node": f"n{slot}"}), None, "")
        for epoch in range(1, EPOCHS + 1):
            await asyncio.sleep(EPOCH_SECONDS * random.uniform(0.9, 1.1))
            await coordinator.exchange(key, 1 + epoch, epoch_events(epoch), ((epoch - 1) * len(log), log), "")
        await coordinator.write(key + ".out-1", 0, small_folder())
        await coordinator.publish_folder(key, key + ".out-1", [])
        end = lines_of({"is": "exit", "code": 0, "seconds": EPOCHS * EPOCH_SECONDS})
        await coordinator.exchange(key, EPOCHS + 2, end, None, "succeeded")
    return ""


def main() -> None:
    package = sys.modules["__cleansweep__"] = types.ModuleType("__cleansweep__")
    package.__path__ = [os.path.join(os.path.dirname(sys.argv[1]), "..", "cleansweep")]
    coordinator = importlib.import_module("__cleansweep__._ray.coordinator").Coordinator
    coordinator.launch_slot = pretend
    coordinator._cancel_spare_slots = lambda self: None
    importlib.import_module("__cleansweep__._ray.main").main()


if __name__ == "__main__":
    main()
