"""How to pickle the objects that cloudpickle would get wrong, or would copy into every trial."""

from __future__ import annotations

import functools
import sys
from typing import Any

from .._trial import function as in_trial
from .._trial.cell import start_shell

MIN_MAPPED_BYTES = 1 << 16
_CACHE_TYPE = type(functools.lru_cache(maxsize=None)(len))


def loaded_class(module: str, name: str) -> Any:
    """Returns a library's class for `isinstance`, without importing the library."""
    return getattr(sys.modules.get(module), name, ())


def is_importable(value: Any) -> bool:
    """Whether a trial finds this function or class by importing its module."""
    name = getattr(value, "__module__", None)
    found: Any = sys.modules.get(name) if isinstance(name, str) and name != "__main__" else None
    for part in getattr(value, "__qualname__", "").split("."):
        found = getattr(found, part, None)
    return found is value


def tensor_bytes(tensor: Any) -> Any:
    """Returns the bytes of a dense PyTorch tensor as a NumPy array, which shares them if it can."""
    torch = sys.modules["torch"]
    return tensor.detach().cpu().resolve_conj().contiguous().reshape(-1).view(torch.uint8).numpy()


def is_dense(tensor: Any) -> bool:
    return bool(tensor.layout == sys.modules["torch"].strided and not (tensor.is_quantized or tensor.is_meta))


def _reduce_array(array: Any) -> Any:
    """NumPy gives its data out of band only for a plain, contiguous array that holds no dates."""
    numpy = sys.modules["numpy"]
    if array.nbytes < MIN_MAPPED_BYTES or array.dtype.hasobject or type(array) not in (numpy.ndarray, numpy.memmap):
        return NotImplemented
    if array.dtype.kind in "mM":
        return numpy.ndarray.view, (array.view("i8"), array.dtype)
    if type(array) is numpy.ndarray and array.flags.forc:
        return NotImplemented
    return numpy.ascontiguousarray(array).__reduce_ex__(5)


def _global_generator_of(function: Any) -> Any:
    """`from random import uniform` gives a method, whose pickle would hold a copy of the generator's state."""
    if type(function).__name__ not in ("method", "builtin_function_or_method"):
        return None
    name = function.__name__
    modules = (sys.modules.get(each) for each in ("random", "numpy.random"))
    return next((each for each in modules if each and getattr(each, name, None) is function), None)


def reduce(value: Any) -> Any:
    """Returns what `__reduce__` would, or NotImplemented for an object that needs no special care."""
    if isinstance(value, loaded_class("numpy", "ndarray")):
        return _reduce_array(value)
    if type(value) is loaded_class("torch", "Tensor") and "numpy" in sys.modules and is_dense(value):
        if value.requires_grad or value.numel() * value.element_size() < MIN_MAPPED_BYTES:
            return NotImplemented
        return in_trial.rebuild_tensor, (tensor_bytes(value), value.dtype, tuple(value.shape), value.device)
    if callable(value) and (module := _global_generator_of(value)):
        return getattr, (module, value.__name__)
    if isinstance(value, _CACHE_TYPE) and not is_importable(value):
        # Python 3.8 does not tell.
        is_typed = hasattr(value, "cache_parameters") and getattr(value, "cache_parameters")()["typed"]
        return in_trial.rebuild_cache, (value.__wrapped__, value.cache_info().maxsize, is_typed)
    if isinstance(value, loaded_class("IPython.core.interactiveshell", "InteractiveShell")):
        return start_shell, ()  # for the magics and shell lines within a function
    return NotImplemented
