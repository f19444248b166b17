"""What a check says about a script."""

from __future__ import annotations

import difflib
from typing import Iterable, NamedTuple

from .ranges import kind_of

# `ScriptFinding::Severity` says what these mean.
ADVICE, LIKELY_WASTE, CANNOT_RUN, INVALID = range(4)


class Finding(NamedTuple):
    line: int
    message: str
    severity: int = ADVICE
    file: str | None = None  # if it is not the script
    parameter: str | None = None  # set if the mistake is in this parameter's name, and not in the script
    cell: int | None = None  # of a notebook; once it is set, `line` counts from the cell's start


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """Returns a hint that lists the closest known names, or "" if none is close. Last parts are compared too."""

    def similarity(other: str) -> float:
        pairs = [(name, other), (name.rpartition(".")[2], other.rpartition(".")[2])]
        whole, last = (difflib.SequenceMatcher(None, a.lower(), b.lower()).ratio() for a, b in pairs)
        kind = kind_of(name)
        if kind is not None and kind is kind_of(other) and kind.usual_value is not None:  # as lr and learning_rate are
            last = max(last, 0.7)
        return last + whole / 10 if last >= 0.7 else 0

    close = sorted((each for each in dict.fromkeys(known) if similarity(each)), key=similarity, reverse=True)[:4]
    return "; did you mean " + " or ".join(f"'{each}'" for each in close) + "?" if close else ""
