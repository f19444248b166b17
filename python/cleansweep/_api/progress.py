"""The state of a run, as its events tell it."""

from __future__ import annotations

import re
import time
from typing import Any, Mapping

from .engine import in_python_terms
from .formatting import format_duration, format_value

_MAX_MESSAGES = 20
_MAX_FAILURES = 3
# Warnings about the keys that `run` itself writes into a function's sweep file. It has its own words for a change.
_OUR_OWN_DOING = re.compile(r"/call\.py|^'env' was .*PYTHONPATH")


class Progress:
    """Give it every event of `run --events`."""

    def __init__(self) -> None:
        self.sweep = ""
        self.error = ""
        self.total: int | None = None
        self.finished = 0
        self.running: dict[int, dict[str, Any]] = {}
        self.warnings: list[str] = []
        self.failures: list[tuple[str, str]] = []  # a headline and the error output, for the first few kinds
        self.has_ended = False
        self._start: Mapping[str, Any] = {}
        self._counts: Mapping[str, Any] = {}
        self._best: Mapping[str, Any] = {}
        self._began = time.monotonic()

    def add(self, event: Mapping[str, Any]) -> None:
        kind = event["event"]
        if "finished" in event:
            self._counts, self.total, self.finished = event, event["total"], event["finished"]
        if kind == "start":
            self._start, self.sweep = event, event["sweep"]
        elif kind == "best":
            self._best = event
        elif kind == "error":
            self.error = event["text"]
        elif kind == "warning" and len(self.warnings) < _MAX_MESSAGES and not _OUR_OWN_DOING.search(event["text"]):
            self.warnings.append(in_python_terms(event["text"]))
        elif kind == "trial_start":
            self.running[event["trial"]] = {"params": event["params"], "began": time.monotonic(), "objective": None,
                                            "stage": "queued" if event["queued"] else "started"}
        elif kind == "trial_end":
            self._add_end(event, self.running.pop(event["trial"], {}).get("params", {}))
        elif kind == "placed" and event["trial"] in self.running:
            self.running[event["trial"]].update(stage="started", began=time.monotonic())
        elif kind in ("epoch", "step") and event["trial"] in self.running:
            trial = self.running[event["trial"]]
            if kind == "epoch" or not trial["stage"].startswith("epoch"):
                trial.update(stage=f"{kind} {event[kind]}", objective=event["objective"])

    def _add_end(self, event: Mapping[str, Any], params: Mapping[str, Any]) -> None:
        is_new = all(output != event["error_tail"] for _, output in self.failures)
        if event["state"] == "failed" and is_new and len(self.failures) < _MAX_FAILURES:
            headline = f"Trial {event['trial']} failed{self._bracketed(params)}: {in_python_terms(event['detail'])}"
            if event.get("error") not in (None, event["detail"]):
                headline += f": {event['error']}"
            self.failures.append((headline, event["error_tail"]))

    def _settings(self, params: Mapping[str, Any]) -> str:
        varying = {name.split(".")[0] for name in self._start["varying"]} | set(self._start["varying"])
        return ", ".join(f"{name}={format_value(value)}" for name, value in params.items() if name in varying)

    def _bracketed(self, params: Mapping[str, Any]) -> str:
        return f" ({self._settings(params)})" if self._settings(params) else ""

    def _score(self, objective: float | None) -> str:
        return "" if objective is None else f"{self._start['metric']} {format_value(objective)}"

    def summary(self) -> str:
        """Returns a line such as "12/40 trials, 1 failed, 3m 5s so far, about 7m left"."""
        parts = [f"{self.finished:,}{f'/{self.total:,}' if self.total is not None else ''} trials"]
        parts += [f"{self._counts[state]:,} {state}" for state in ("pruned", "failed") if self._counts.get(state)]
        elapsed = format_duration(time.monotonic() - self._began)
        if not self.has_ended:
            parts.append(f"{elapsed} so far")
            if self._counts.get("seconds_left") is not None:
                parts.append(f"about {format_duration(self._counts['seconds_left'])} left")
        elif self._counts is self._start and self.finished == self.total:
            parts.append("all from earlier runs")
        else:
            parts.append(f"{'finished' if self.finished == self.total else 'stopped'} after {elapsed}")
        return ", ".join(parts)

    def best_line(self) -> str:
        if not self._best:
            return ""
        best = self._best
        return f"best: trial {best['trial']}, {self._score(best['objective'])}{self._bracketed(best['params'])}"

    def running_rows(self) -> list[list[str]]:
        return [[f"trial {number}", trial["stage"], format_duration(time.monotonic() - trial["began"]),
                 self._score(trial["objective"]), self._settings(trial["params"])]
                for number, trial in self.running.items()]
