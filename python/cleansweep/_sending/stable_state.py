"""What to digest of the objects whose pickles hold an address, a random id, a cache or the time of day."""

from __future__ import annotations

import sys
import typing
from typing import Any

from .reducers import is_dense, loaded_class, tensor_bytes

# By library. They hold an address, or are filled in when the object is merely read.
_UNSTABLE_ATTRIBUTES = {"sklearn": {"_stop_words_id"}, "scipy": {"_has_canonical_format", "_has_sorted_indices"},
                        "pandas": {"_cache"}}


def stable_state(value: Any) -> list[Any] | None:
    """Returns None for an object whose own pickled state will do."""
    if isinstance(value, loaded_class("torch", "Tensor")):
        return [type(value), str(value.dtype), tuple(value.shape), value.requires_grad, _tensor_contents(value)]
    if isinstance(value, loaded_class("keras", "Model")) and value.built:
        return _keras_state(value)
    return [value.__name__] if isinstance(value, typing.TypeVar) else None


def _tensor_contents(tensor: Any) -> Any:
    if tensor.is_meta:
        return None
    if tensor.is_quantized:
        return tensor.dequantize()
    if is_dense(tensor):
        return tensor_bytes(tensor) if "numpy" in sys.modules else tensor.tolist()
    sparse = tensor.to_sparse().coalesce()
    return sparse.indices(), sparse.values()


def _keras_state(model: Any) -> list[Any]:
    optimizer = getattr(model, "optimizer", None)
    compiled = None
    if optimizer is not None:
        # In Keras 2, `variables` may be a method, and there may be no `get_compile_config`.
        variables = optimizer.variables() if callable(optimizer.variables) else optimizer.variables
        settings = getattr(model, "get_compile_config", optimizer.get_config)()
        compiled = [_without_names(settings), model.loss if callable(model.loss) else None,
                    [each.numpy() for each in variables]]
    layers = [model]
    for layer in layers:
        layers += getattr(layer, "layers", [])
    return [[type(layer) for layer in layers], _without_names(model.get_config()), model.get_weights(), compiled]


def without_caches(state: Any, owner: Any) -> Any:
    """Takes the unstable attributes out of the state that an object's `__reduce__` gave."""
    unstable = _UNSTABLE_ATTRIBUTES.get(type(owner).__module__.split(".")[0])
    if unstable is None or not isinstance(state, (dict, tuple)):
        return state
    if isinstance(state, tuple):
        return tuple(without_caches(part, owner) for part in state)
    return {name: each for name, each in state.items() if name not in unstable}


def _without_names(config: Any) -> Any:
    """Keras numbers its layers and objects anew in each model that a process builds."""
    if isinstance(config, dict):
        return {key: _without_names(each) for key, each in config.items() if key not in ("name", "shared_object_id")}
    return [_without_names(each) for each in config] if isinstance(config, (list, tuple)) else config
