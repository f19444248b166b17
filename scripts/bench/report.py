#!/usr/bin/python3
"""Measures a large sweep's HTML report: its size, and the time to write, load and sort it."""

import argparse
import importlib
import os
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from common import HERE, SWEEP, time_command

sys.path.append(str(HERE.parents[1] / "tests" / "web"))

SCRIPT = r"""#!/bin/sh
exec awk -v rate="${1#*=}" -v units="${2#*=}" -v dropout="${3#*=}" 'BEGIN {
  srand(ENVIRON["SWEEP_TRIAL"] + 1)
  for (e = 1; e <= 100; e++) {
    loss = 0.2 + dropout / 4 + exp(-e * sqrt(rate)) + 8 / units
    printf "@sweep {\"epoch\": %d, \"seconds\": %f, ", e, units / 100 * (1 + rand() / 10)
    printf "\"loss\": %f, \"val_loss\": %f, ", loss + rand() / 50, loss + rand() / 20
    printf "\"accuracy\": %f, \"val_accuracy\": %f}\n", 1 - loss / 2 + rand() / 99, 1 - loss / 2 - rand() / 40
  }
}'
"""
SWEEP_FILE = """program: trial.sh
method: random
metric: {name: val_accuracy, goal: maximize}
parameters:
  rate: {distribution: log_uniform_values, min: 1e-4, max: 0.1}
  units: [32, 64, 128, 256, 512]
  dropout: {min: 0.0, max: 0.5}
  optimizer: [adam, sgd, rmsprop]
"""


def make_sweep(folder: Path, trials: int) -> None:
    (folder / "trial.sh").write_text(SCRIPT)
    (folder / "trial.sh").chmod(0o755)
    (folder / "s.yaml").write_text(f"{SWEEP_FILE}run_cap: {trials}\n")
    time_command([SWEEP, "run", "s.yaml", "-j2", "--db", "sweeps.db"], folder)
    # These epochs are so quick that they share sensor readings. Give each its own, as real epochs would have.
    with closing(sqlite3.connect(folder / "sweeps.db")) as database, database:
        database.executescript("""
            DELETE FROM usage_record;
            INSERT INTO usage_record (sweep_id, trial, first_epoch, last_epoch, epochs, ended, measured_seconds,
                cpu_seconds, run_queue_seconds, time_slices, rss_bytes, anon_bytes, minor_faults, major_faults,
                read_bytes, write_bytes, threads, cpus, sibling_cpu_seconds, other_cpu_seconds, steal_seconds,
                cpu_pressure_seconds, memory_pressure_seconds, io_pressure_seconds, swap_in_bytes, swap_out_bytes,
                cpu_mhz)
            SELECT sweep_id, trial, epoch, epoch, 1, epoch * seconds, seconds, seconds * (0.97 + random() % 999 / 5e4),
                0.001, 20, 3e8 + random() % 1000000, 2e8, 12, 0, 0, 0, 1, 2, seconds, 0.01, 0, 0.002, 0, 0, 0, 0, 2500
            FROM epoch_record""")


def seconds_until_usable(page: Path) -> tuple[float, float]:
    """Returns the seconds until the table is first drawn, and the seconds from a click until it is drawn sorted."""
    browser = importlib.import_module("browsers").start_chromium()  # imported late: scripts/browser installs Selenium
    after_frame = "requestAnimationFrame(() => setTimeout(arguments[0]))"
    try:
        began = time.perf_counter()
        browser.get(page.as_uri())
        while not browser.find_elements("css selector", "#table a"):
            if time.perf_counter() > began + 60:
                raise SystemExit(f"the page did not load: {browser.get_log('browser')}")
            time.sleep(0.01)
        browser.execute_async_script(after_frame)
        loaded = time.perf_counter()
        browser.execute_async_script("document.querySelector('#table button').click();" + after_frame)
        return loaded - began, time.perf_counter() - loaded
    finally:
        browser.quit()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the sweep for the next run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        if not (folder / "sweeps.db").exists():
            folder.mkdir(exist_ok=True)
            make_sweep(folder, options.trials)
        rounds = [(time_command(["sqlite3", "-csv", "sweeps.db", "SELECT * FROM metrics"], folder),
                   time_command([SWEEP, "report", "--db", "sweeps.db"], folder),
                   *seconds_until_usable(folder / "report.html")) for _ in range(options.rounds)]
        sqlite, written, usable, sorted_in = (statistics.median(column) for column in zip(*rounds))
        print(f"page       {os.path.getsize(folder / 'report.html') / 1e6:.1f} MB")
    print(f"written    {written:.2f} s, {written / sqlite:.2f} of sqlite3's {sqlite:.2f} s")
    print(f"usable     {usable:.2f} s")
    print(f"sorted in  {sorted_in:.2f} s")


if __name__ == "__main__":
    subprocess.run([HERE.parent / "browser"], check=True)
    main()
