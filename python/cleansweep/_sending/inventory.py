"""Walks all that a function uses, and gives each variable a digest of its value.

A pickle's bytes would not do as a digest. They hold file names, line numbers, addresses and the order of sets, which
change when a cell is run again or the kernel restarts.
"""

from __future__ import annotations

import dis
import hashlib
import marshal
import pathlib
import pickle
import sys
import types
from typing import Any, Iterable, Iterator

from . import reducers
from .errors import CannotSend
from .reducers import is_importable, loaded_class
from .stable_state import stable_state, without_caches

_SCALARS = {type(None), bool, int, float, complex, str, bytes}
# Python adds these to a class as it is used, or they say where it was written.
# A dataclass's docstring can hold an address.
_CLASS_BOOKKEEPING = {"__dict__", "__weakref__", "__slotnames__", "_abc_impl", "__firstlineno__", "__annotations__",
                      "__annotate_func__", "__annotations_cache__", "__module__", "__doc__"}
_MAX_TEXTS = 5000
_MAX_TEXT_LENGTH = 1000


def nested_code(code: types.CodeType) -> Iterator[types.CodeType]:
    """Yields the code, and that of the functions and classes within it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from nested_code(constant)


def operands(code: types.CodeType, *operations: str) -> list[str]:
    """Returns the names that these instructions take, in the code and in all that is nested in it."""
    return [step.argval for each in nested_code(code) for step in dis.get_instructions(each)
            if step.opname in operations]


def _sha256(*parts: Any) -> bytes:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part)
    return digest.digest()


class Inventory:
    """What the values given to `add` use. `namespace` holds the user's global variables."""

    def __init__(self, namespace: dict[str, Any], dispatch_table: Any) -> None:
        self.digests: dict[str, str] = {}  # by the name that the user knows
        self.variables: dict[str, Any] = {}  # those of `namespace` that are used
        self.definitions: dict[str, Any] = {}  # the functions and classes of `__main__` that are used
        self.modules: set[str] = set()  # that unpickling imports
        self.code: list[types.CodeType] = []  # that is sent by value
        self.texts: set[str] = set()  # any of them may name a file of data
        self._namespace = namespace
        self._dispatch_table = dispatch_table
        self._waiting: list[tuple[str, Any]] = []
        self._seen_globals: set[tuple[int, str]] = set()
        self._known: dict[int, tuple[Any, bytes]] = {}  # it keeps each value alive, so that no id is reused
        self._buffers: dict[tuple[int, int], tuple[Any, bytes]] = {}
        self._name = ""

    def add(self, name: str, value: Any, global_names: Iterable[str] = ()) -> None:
        """Takes in the value, these global variables, and all that they use. Raises CannotSend."""
        self._waiting.append((name, value))
        self._note_globals(self._namespace, global_names)
        while self._waiting:
            self._digest_variable(*self._waiting.pop(0))

    def ignore(self, global_names: Iterable[str]) -> None:
        """Leaves these variables out from now on."""
        self._seen_globals.update((id(self._namespace), name) for name in global_names)

    def digest_buffer(self, buffer: pickle.PickleBuffer) -> bytes:
        """Hashes an array's memory only once, although both the walk and the pickler meet it."""
        raw = buffer.raw()
        interface = getattr(raw.obj, "__array_interface__", None)
        key = (interface["data"][0] if interface else id(buffer), raw.nbytes)
        if key not in self._buffers:
            self._buffers[key] = (buffer, _sha256(raw))
        return self._buffers[key][1]

    def _digest_variable(self, name: str, value: Any) -> bytes:
        outer, self._name = self._name, name
        try:
            digest = self._digest(value)
        except RecursionError:
            raise CannotSend(name, value, "it is nested too deeply") from None
        self.digests[name] = _sha256(self.digests.get(name, "").encode(), digest).hex()  # closures can share a name
        self._name = outer
        return digest

    def _note_globals(self, namespace: dict[str, Any], names: Iterable[str]) -> None:
        for name in names:
            if name not in namespace or name.startswith("__") or (id(namespace), name) in self._seen_globals:
                continue
            self._seen_globals.add((id(namespace), name))
            if namespace is self._namespace:
                self.variables[name] = namespace[name]
            prefix = "" if namespace is self._namespace else f"{namespace.get('__name__')}."
            self._waiting.append((prefix + name, namespace[name]))

    def _note_text(self, text: str) -> None:
        if len(self.texts) < _MAX_TEXTS and len(text) < _MAX_TEXT_LENGTH:
            self.texts.add(text)

    def _digest(self, value: Any) -> bytes:
        if type(value) is str or isinstance(value, pathlib.PurePath):
            self._note_text(str(value))
        if type(value) in _SCALARS:
            return _sha256(marshal.dumps(value, 2))  # later versions of the format mark shared objects
        if id(value) not in self._known:
            self._known[id(value)] = (value, b"itself")  # until it is known, for a value that contains itself
            parts = self._parts(value)
            self._known[id(value)] = (value, _sha256(type(value).__name__.encode(), *parts))
        return self._known[id(value)][1]

    def _each(self, values: Iterable[Any]) -> list[bytes]:
        items = list(values)
        if len(items) > 100 and set(map(type, items)) <= _SCALARS:
            return [marshal.dumps(items, 2)]
        return [self._digest(item) for item in items]

    def _parts(self, value: Any) -> list[bytes]:
        if type(value) in (list, tuple):
            return self._each(value)
        if type(value) is dict:
            return self._each(value) + self._each(value.values())
        if type(value) in (set, frozenset):
            return sorted(map(self._digest, value))
        if isinstance(value, pickle.PickleBuffer):
            return [self.digest_buffer(value)]
        if isinstance(value, bytearray):
            return [_sha256(value)]
        if isinstance(value, types.CodeType):
            return self._code_parts(value)
        if isinstance(value, types.ModuleType) and sys.modules.get(value.__name__) is value:
            return self._reference(value.__name__, "")
        if isinstance(value, (types.FunctionType, type)):
            return self._definition_parts(value)
        if isinstance(value, loaded_class("IPython.core.interactiveshell", "InteractiveShell")):
            return self._reference("IPython", "shell")  # so that it is preloaded
        return self._each(stable_state(value) or self._reduced(value))

    def _reference(self, module: str, name: str) -> list[bytes]:
        self.modules.add(module)
        return [f"{module}:{name}".encode()]

    def _code_parts(self, code: types.CodeType) -> list[bytes]:
        self.code.append(code)
        return self._each([code.co_code, code.co_consts, " ".join(code.co_names), " ".join(code.co_varnames),
                           " ".join(code.co_freevars), code.co_argcount, code.co_kwonlyargcount, code.co_flags,
                           getattr(code, "co_exceptiontable", None)])

    def _definition_parts(self, value: Any) -> list[bytes]:
        if is_importable(value) or value.__module__ == "builtins" and isinstance(value, type):
            return self._reference(value.__module__, value.__qualname__)
        if getattr(sys.modules["__main__"], value.__qualname__, None) is value or \
                isinstance(value, type) and value.__module__ == "__main__":  # perhaps one that was defined again since
            self.definitions.setdefault(value.__qualname__, value)
        if isinstance(value, type):
            members = {name: member for name, member in vars(value).items() if name not in _CLASS_BOOKKEEPING}
            return self._each([value.__qualname__, value.__bases__, dict(sorted(members.items()))])
        self._note_globals(value.__globals__, operands(value.__code__, "LOAD_GLOBAL", "LOAD_NAME"))
        parts = self._each([value.__code__, value.__defaults__, value.__kwdefaults__, value.__dict__])
        for name, cell in zip(value.__code__.co_freevars, value.__closure__ or ()):
            try:
                contents = cell.cell_contents
            except ValueError:  # not assigned yet
                continue
            parts.append(self._digest(contents) if name == "__class__" else self._digest_variable(name, contents))
        return parts

    def _reduced(self, value: Any) -> list[Any]:
        try:
            reduced = reducers.reduce(value)
            if reduced is NotImplemented:
                reducer = self._dispatch_table.get(type(value))
                reduced = reducer(value) if reducer else value.__reduce_ex__(5)
        except RecursionError:
            raise
        except Exception as error:
            raise CannotSend(self._name, value, str(error)) from None
        if not isinstance(reduced, str):
            make, arguments, state, items, entries = (*reduced, None, None, None)[:5]
            return [make, arguments, without_caches(state, value), list(items or ()), list(entries or ())]
        module = getattr(value, "__module__", None) or type(value).__module__
        if module == "__main__":
            raise CannotSend(self._name, value, "it can be pickled only by its name")
        return list(self._reference(module, reduced))
