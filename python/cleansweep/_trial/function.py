"""Loads a function that `cleansweep.run` saved, calls it with the trial's parameters, and reports what it returns.

Sweeps are resumed by later releases, so what `main` reads and the names that pickles refer to must keep working.
"""

from __future__ import annotations

import builtins
import json
import linecache
import mmap
import os
import pickle
import sys
import traceback
from typing import Any, BinaryIO

from .._reporting import params
from . import notes
from .returned import ResultReporter

PICKLE_FILE = "function.pickle"


def _map_arrays(path: str, spans: list[tuple[int, int]]) -> list[memoryview]:
    """Maps the file privately: pages are shared between trials until one writes to them."""
    if not spans:
        return []
    with open(path, "rb") as file:
        whole = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
    return [whole[start:start + size] for start, size in spans]


def rebuild_tensor(raw: Any, dtype: Any, shape: tuple[int, ...], device: Any) -> Any:
    """Makes a PyTorch tensor from a NumPy array of its bytes. On the CPU, nothing is copied."""
    return __import__("torch").from_numpy(raw).view(dtype).reshape(shape).to(device)


def rebuild_cache(function: Any, maxsize: int | None, typed: bool) -> Any:
    """Wraps the function in an empty `lru_cache`."""
    return __import__("functools").lru_cache(maxsize, typed)(function)


def original_values(values: dict[str, Any], originals: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Puts back the values that JSON cannot hold, such as tuples and classes."""
    restored = {}
    for name, value in values.items():
        if prefix + name in originals:
            known = originals[prefix + name]
            # A value from `sweep add` or `start_with` may be none of the known ones.
            is_tuple = isinstance(value, list) and all(type(original) is tuple for _, original in known)
            value = next((original for stored, original in known if stored == value),
                         tuple(value) if is_tuple else value)
        elif isinstance(value, dict):
            value = original_values(value, originals, f"{prefix}{name}.")
        restored[name] = value
    return restored


def _with_cell_names(text: str, labels: dict[str, str]) -> str:
    for path, label in labels.items():
        text = text.replace(f'File "{path}"', label)
    return text


def _print_traceback(error: BaseException, sources: dict[str, Any]) -> None:
    """Prints it without our own frames, and with cells' names in place of their temporary files'."""
    lines_kept = 10  # the engine shows only the end of a failed trial's output
    frames = error.__traceback__
    while frames is not None and frames.tb_frame.f_globals.get("__package__") == __package__:
        frames = frames.tb_next
    text = "".join(traceback.format_exception(type(error), error, frames))
    own = [frame for frame in traceback.extract_tb(frames) if frame.filename in sources]
    if own and f'"{own[-1].filename}", line {own[-1].lineno}' not in "\n".join(text.splitlines()[-lines_kept:]):
        summary = traceback.format_exception_only(type(error), error)[0].strip().splitlines()[0]
        text += f"\nIn short:\n{traceback.format_list(own[-1:])[0]}{summary}\n"
    sys.stderr.write(_with_cell_names(text, {path: label for path, (label, _) in sources.items() if label}))


def _load(file: BinaryIO, header: dict[str, Any], main_globals: dict[str, Any]) -> dict[str, Any]:
    for path, (cell_name, lines) in header["sources"].items():
        if cell_name:
            notes.note_cell(path, cell_name)
        linecache.cache[path] = (0, None, lines, path)  # with no time, it is never read from the disk
    arrays = _map_arrays(os.path.join(os.path.dirname(os.path.dirname(file.name)), header["arrays"]), header["spans"])
    saved: dict[str, Any] = pickle.load(file, buffers=arrays)
    saved["namespace"].__globals__.update(saved["variables"])
    # So that the trial can pickle the classes of cells, as `torch.save(model)` and data loaders do.
    main_globals.update(saved["definitions"])
    for definition in saved["definitions"].values():
        definition.__module__ = "__main__"  # cloudpickle 2 loses it for an abstract class
    vars(builtins).setdefault("display", print)  # IPython's
    return saved


def _call(saved: dict[str, Any], fingerprint: str) -> None:
    # Through the notes, the engine warns of a sweep whose trials ran several versions.
    notes.note_file(os.path.join(os.environ.get("SWEEP_WORKDIR", ""), "The function or its data"), fingerprint.encode())
    reporter = ResultReporter()
    reporter.report(saved["function"](**original_values(params(), saved["originals"])))


def main(main_globals: dict[str, Any]) -> None:
    """Runs the function that is saved beside the script. A child that multiprocessing spawns only loads it."""
    folder = os.path.dirname(os.path.abspath(main_globals["__file__"]))
    del sys.argv[1:]  # the parameters, which a function that calls `parse_args()` would not expect
    is_trial = main_globals["__name__"] == "__main__"
    with open(os.path.join(folder, PICKLE_FILE), "rb") as file:
        header = json.loads(file.readline())
        version = "{}.{}".format(*sys.version_info)
        if header.get("python", version) != version:  # its bytecode would crash
            raise SystemExit(f"The function was saved by Python {header['python']}, but trials run {version}.")
        try:
            saved = _load(file, header, main_globals)
            if is_trial:
                _call(saved, os.path.basename(folder))
        except Exception as error:
            _print_traceback(error, header["sources"])
            raise SystemExit(1) from None
