"""PyTorch's and TensorFlow's profilers, behind one interface."""

from __future__ import annotations

import glob
import importlib
import os
import re
import sys
import tempfile
from typing import Any, NamedTuple

# The parts of TensorFlow's names that tell one instance of an operation from another, as in "dense/MatMul:MatMul",
# "__inference_step_39" and "Iterator::Repeat[7]".
_TENSORFLOW_INSTANCE = re.compile(r"^[^:]*:(?=\w+$)|_\d+$|\[\d+\]")


class Event(NamedTuple):
    """One run of an operation. Times are in microseconds."""

    name: str
    thread: str
    start: float
    duration: float


class Profiler:
    name = ""

    def start(self) -> None:
        raise NotImplementedError

    def stop(self) -> list[Event]:
        raise NotImplementedError


class TorchProfiler(Profiler):
    name = "PyTorch"

    def start(self) -> None:
        profiler = importlib.import_module("torch.profiler")
        on_gpu = [profiler.ProfilerActivity.CUDA] if sys.modules["torch"].cuda.is_initialized() else []
        self._profile = profiler.profile(activities=[profiler.ProfilerActivity.CPU, *on_gpu])
        self._profile.start()

    def stop(self) -> list[Event]:
        self._profile.stop()
        return [Event(each.name, f"{each.device_type.name} {each.thread}", each.time_range.start,
                      each.time_range.elapsed_us()) for each in self._profile.events()]


class TensorFlowProfiler(Profiler):
    name = "TensorFlow"

    def start(self) -> None:
        self._profiler = importlib.import_module("tensorflow.python.profiler.profiler_v2")
        self._folder = tempfile.mkdtemp(dir=os.environ["SWEEP_OPERATIONS"])
        # A lower level leaves out the operations that have proved quick.
        self._profiler.start(self._folder, self._profiler.ProfilerOptions(host_tracer_level=3))

    @staticmethod
    def _empty_space() -> Any:
        try:
            return importlib.import_module("tensorflow.tsl.profiler.protobuf.xplane_pb2").XSpace()
        except ImportError:  # before version 2.11
            return importlib.import_module("tensorflow.core.profiler.protobuf.xplane_pb2").XSpace()

    def stop(self) -> list[Event]:
        self._profiler.stop()
        space = self._empty_space()
        for path in glob.glob(os.path.join(glob.escape(self._folder), "**", "*.xplane.pb"), recursive=True):
            with open(path, "rb") as file:
                space.MergeFromString(file.read())
        events = []
        for plane in space.planes:
            names = {key: _TENSORFLOW_INSTANCE.sub("", each.name) for key, each in plane.event_metadata.items()}
            for line in plane.lines:
                events += [Event(names[each.metadata_id], f"{plane.name} {line.name} {line.id}",
                                 line.timestamp_ns / 1e3 + each.offset_ps / 1e6, each.duration_ps / 1e6)
                           for each in line.events if each.duration_ps > 0]
        return events


def _is_imported(name: str) -> bool:
    module = sys.modules.get(name)
    return module is not None and not getattr(module.__spec__, "_initializing", False)


def choose_profiler() -> Profiler | None:
    """Returns None if this process does not train with either. PyTorch's scripts import TensorFlow for its logs."""
    backend = getattr(getattr(sys.modules.get("keras"), "backend", None), "backend", str)()
    # Making an optimiser imports `_dynamo`.
    if _is_imported("torch") and (backend != "tensorflow" or "torch._dynamo" in sys.modules):
        return TorchProfiler() if sys.modules["torch"].utils.data.get_worker_info() is None else None
    return TensorFlowProfiler() if _is_imported("tensorflow") else None
