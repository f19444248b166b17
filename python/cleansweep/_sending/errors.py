"""The error for a value that cannot go to another process."""

from __future__ import annotations

from typing import Any


class CannotSend(TypeError):
    """`culprit` is the variable's value, or the part of it that cannot be pickled."""

    def __init__(self, variable: str, culprit: Any, reason: str) -> None:
        kind = type(culprit).__qualname__
        if type(culprit).__module__ not in ("builtins", "__main__"):
            kind = f"{type(culprit).__module__.split('.')[0].lstrip('_')}.{kind}"
        super().__init__(
            f"`{variable}` cannot be sent to the trials, because it is or holds a {kind} ({reason.strip()[:200]}). "
            f"Each trial is a new process, so create `{variable}` inside the function or cell that is swept, "
            "from a path or from plain data.")
