"""Wraps a library's functions so that a hook sees their calls, and cannot break them."""

from __future__ import annotations

import functools
import inspect
import threading
from typing import Any, Callable, Dict

from . import records

Arguments = Dict[str, Any]
Hook = Callable[[Arguments], None]


class _Forwarding(threading.local):
    """Set while a framework passes its figures on to its loggers. See `during` in records.py."""

    during: str | None = None


forwarding = _Forwarding()


def wrap(library: str, owner: Any, name: str, before: Hook | None = None, after: Hook | None = None) -> None:
    """Makes `owner.name` call the hooks with its arguments, by name. `after` also gets "result".

    `before` may set `forwarding.during`, which then holds until the call ends.
    """
    original = getattr(owner, name)
    positional = [each.name for each in inspect.signature(original).parameters.values()]

    def run(hook: Hook | None, arguments: Arguments) -> None:
        try:
            if hook is not None:
                hook(arguments)
        except Exception as error:
            records.warn_of_failure(library, error)

    @functools.wraps(original)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        arguments = {**dict(zip(positional, args)), **kwargs}
        during = forwarding.during
        run(before, arguments)
        try:
            arguments["result"] = result = original(*args, **kwargs)
        finally:
            forwarding.during = during
        run(after, arguments)
        return result

    setattr(wrapper, "autograph_info__", None)  # TensorFlow then leaves it out of its graphs
    setattr(owner, name, wrapper)
