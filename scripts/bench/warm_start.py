#!/usr/bin/env python3
"""Trains one Keras model many times: in a loop, and as a sweep with cold and with warm starts."""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from common import SWEEP, frameworks_python

MODEL = str(Path(__file__).resolve().with_name("keras_model.py"))


class Series(NamedTuple):
    total: float
    seconds: list[float]
    megabytes: list[float]


def timed(command: list[str]) -> tuple[float, str]:
    began = time.perf_counter()
    result = subprocess.run(command, text=True, capture_output=True)
    if result.returncode != 0 or "start cold" in result.stderr:
        raise SystemExit(result.stderr)
    return time.perf_counter() - began, result.stdout


def run_loop(style: str, models: int, epochs: int) -> Series:
    total, output = timed(["python3", MODEL, f"--style={style}", f"--times={models}", f"--epochs={epochs}"])
    rows = [json.loads(line) for line in output.splitlines()]
    return Series(total, [row["seconds"] for row in rows], [row["megabytes"] for row in rows])


def run_as_sweep(style: str, models: int, epochs: int, is_warm: bool) -> Series:
    with tempfile.TemporaryDirectory() as folder:
        parameters = {"style": style, "epochs": epochs, "number": {"min": 1, "max": models}}
        preload = ["tensorflow", "keras"] if is_warm else []
        Path(folder, "s.yaml").write_text(json.dumps({"program": MODEL, "preload": preload, "parameters": parameters}))
        database = ["--db", f"{folder}/sweeps.db"]
        total, _ = timed([SWEEP, "run", f"{folder}/s.yaml", *database])
        query = "SELECT seconds, peak_rss_bytes FROM attempts ORDER BY trial"
        rows = json.loads(timed([SWEEP, "query", query, "--format", "json", *database])[1])
    return Series(total, [row["seconds"] for row in rows], [row["peak_rss_bytes"] / 1e6 for row in rows])


def show(name: str, series: Series, baseline: Series) -> None:
    def first_and_last(values: list[float]) -> tuple[float, float]:
        return statistics.median(values[:5]), statistics.median(values[-5:])

    print("{:22} {:6.0f} s {:6.2f} x   {:5.2f} -> {:5.2f} s   {:5.0f} -> {:5.0f} MB".format(
        name, series.total, series.total / baseline.total,
        *first_and_last(series.seconds), *first_and_last(series.megabytes)), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=int, default=60)
    parser.add_argument("--epochs", type=int, default=2)
    options = parser.parse_args()
    size = (options.models, options.epochs)
    os.environ["PATH"] = f"{Path(frameworks_python()).parent}:{os.environ['PATH']}"

    print("                         total  / loop   a model, first five -> last five (medians)")
    loop = run_loop("keras", *size)
    show("loop", loop, loop)
    show("loop, clear_session()", run_loop("clear_session", *size), loop)
    show("sweep, warm", run_as_sweep("keras", *size, is_warm=True), loop)
    show("sweep, cold", run_as_sweep("keras", *size, is_warm=False), loop)
    graph_loop = run_loop("graph", *size)
    show("graph-mode loop", graph_loop, graph_loop)
    show("graph-mode sweep, warm", run_as_sweep("graph", *size, is_warm=True), graph_loop)
    empty = run_as_sweep("nothing", *size, is_warm=True)
    print(f"a warm trial that does nothing, from fork to exit: {1000 * statistics.median(empty.seconds):.0f} ms")


if __name__ == "__main__":
    main()
