"""Pickles a function, and writes it into a sweep's folder.

    function/FINGERPRINT/call.py            the script that trials run
    function/FINGERPRINT/function.pickle    a line of JSON, then the pickle
    function/FINGERPRINT/digests.json       to say later what has changed
    function/FINGERPRINT/inputs.json        see outside_inputs.py
    function/arrays-DIGEST                  the large arrays, one after another
"""

from __future__ import annotations

import contextlib
import hashlib
import io
import json
import linecache
import os
import pickle
import sys
import types
from pathlib import Path
from typing import Any, Callable, Iterable, NamedTuple

from .._trial.function import PICKLE_FILE
from . import reducers
from .errors import CannotSend
from .inventory import Inventory
from .modules import Modules, is_installed

DIGESTS_FILE = "digests.json"
_ALIGNMENT = 64  # as vector instructions like it
_SCRIPT = """\
'Written by cleansweep.run. It calls the function that is saved beside it, with the values in SWEEP_PARAMS.'
from cleansweep._trial.function import main

main(globals())
"""


class Work(NamedTuple):
    """What each trial calls."""

    name: str
    function: Callable[..., Any]
    namespace: dict[str, Any]  # the user's global variables
    identity: Any  # it changes whenever the results may; for a function, that is the function itself
    global_names: Iterable[str] = ()  # that it uses, besides those that functions in `identity` do
    replaced_names: Iterable[str] = ()  # global variables that each trial sets, so that their values here do not count
    sources: dict[str, Any] = {}  # for code that is not in `identity`, as `_source_of` gives them


def _import_cloudpickle() -> Any:
    try:
        import cloudpickle
    except ImportError:
        raise ImportError("sweeping a function needs the package cloudpickle; install it with pip or conda") from None
    return cloudpickle


def _source_of(path: str) -> tuple[str, list[str]]:
    """Returns the name of the cell that IPython keeps under this path, or "" for a real file; and the lines."""
    shell = getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()
    label = getattr(getattr(shell, "compile", None), "format_code_name", lambda path: None)(path)
    return " ".join(label or ()), linecache.getlines(path)


def write_whole_file(path: Path, chunks: Iterable[Any]) -> None:
    """Neither a trial that is starting nor a crash can leave anyone with a part of the file."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        with open(draft, "wb") as file:
            file.writelines(chunks)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def _all_digests(inventory: Inventory) -> dict[str, str]:
    return {**inventory.digests, **Modules(inventory.modules, inventory.code).digests}


def _fingerprint_of(digests: dict[str, str]) -> str:
    return hashlib.sha256(json.dumps(digests, sort_keys=True).encode()).hexdigest()[:16]


def read_digests(folder: Path) -> dict[str, str]:
    """Returns those that were saved in a version's folder, if any."""
    try:
        return dict(json.loads((folder / DIGESTS_FILE).read_bytes()))
    except (OSError, ValueError):
        return {}


class PickledWork:
    """A function in memory, ready to be written. `originals` has the parameters' values that JSON cannot hold."""

    def __init__(self, work: Work, originals: dict[str, list[tuple[Any, Any]]]) -> None:
        cloudpickle = _import_cloudpickle()
        self.inventory = inventory = Inventory(work.namespace, cloudpickle.CloudPickler.dispatch_table)
        inventory.ignore(work.replaced_names)
        inventory.add(work.name, work.identity, work.global_names)
        self.digests = _all_digests(inventory)
        self.fingerprint = _fingerprint_of(self.digests)
        # Parameters' values are no part of the fingerprint, since adding one changes no earlier result.
        for name, label, value in ((name, *pair) for name, pairs in originals.items() for pair in pairs):
            own = Inventory(work.namespace, cloudpickle.CloudPickler.dispatch_table)
            own.add(name, value)
            self.digests[f"{name}={label}"] = _fingerprint_of(_all_digests(own))
            inventory.add(name, value)
        self.modules = Modules(inventory.modules, inventory.code)
        paths = {code.co_filename for code in inventory.code}
        self._sources = {**{path: _source_of(path) for path in paths if not is_installed(path)}, **work.sources}
        self._buffers: list[pickle.PickleBuffer] = []
        # Functions that share their globals here share them in the trial, where this one gives access to them.
        anchor = types.FunctionType(compile("", "", "exec"), work.namespace)
        saved = {"namespace": anchor, "variables": inventory.variables, "function": work.function,
                 "definitions": inventory.definitions, "originals": originals}
        try:
            self._pickle = self._dump(saved)
        except Exception as error:
            for name, value in [*inventory.variables.items(), (work.name, work.function)]:
                self._check_alone(name, value)
            raise CannotSend("parameters", originals, str(error)) from error

    def _check_alone(self, name: str, value: Any) -> None:
        try:
            self._dump(value)
        except Exception as error:
            raise CannotSend(name, value, str(error)) from error

    def _is_in_band(self, buffer: pickle.PickleBuffer) -> bool:
        if buffer.raw().nbytes < reducers.MIN_MAPPED_BYTES:
            return True
        self._buffers.append(buffer)
        return False

    def _dump(self, value: Any) -> memoryview:
        class Pickler(_import_cloudpickle().CloudPickler):  # type: ignore[misc]
            def reducer_override(self, each: Any) -> Any:
                reduced = reducers.reduce(each)
                return super().reducer_override(each) if reduced is NotImplemented else reduced

        output = io.BytesIO()
        Pickler(output, protocol=5, buffer_callback=self._is_in_band).dump(value)
        return output.getbuffer()

    def _write_arrays(self, folder: Path) -> dict[str, Any]:
        """Writes the file unless this or another sweep has it. Returns its name, and where each array lies."""
        spans, chunks, end = [], [], 0
        for raw in (buffer.raw() for buffer in self._buffers):
            padding = memoryview(bytes(-end % _ALIGNMENT))
            spans.append((end + padding.nbytes, raw.nbytes))
            chunks += [padding, raw]
            end += padding.nbytes + raw.nbytes
        name = "arrays-" + hashlib.sha256(b"".join(map(self.inventory.digest_buffer, self._buffers))).hexdigest()[:32]
        for existing in folder.parent.parent.glob(f"*/{folder.name}/{name}"):
            with contextlib.suppress(OSError):  # it is our own, or the file system has no hard links
                os.link(existing, folder / name)
        if spans and not (folder / name).exists():
            write_whole_file(folder / name, chunks)
        return {"arrays": name, "spans": spans}

    def write(self, folder: Path) -> Path:
        """Writes all into a sweep's `function` folder, and returns the path of the script."""
        own = folder / self.fingerprint
        own.mkdir(parents=True, exist_ok=True)
        header = json.dumps({**self._write_arrays(folder), "sources": self._sources,
                             "python": "{}.{}".format(*sys.version_info)})
        write_whole_file(own / PICKLE_FILE, [header.encode(), b"\n", self._pickle])
        write_whole_file(own / DIGESTS_FILE, [json.dumps({**read_digests(own), **self.digests}).encode()])
        write_whole_file(own / "call.py", [_SCRIPT.encode()])
        return own / "call.py"
