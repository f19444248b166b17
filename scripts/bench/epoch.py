#!/usr/bin/env python3
"""Times an epoch of sweep-worker and of PyTorch on one core: 7,228 rows, 64 inputs, three layers, batch 32, Adam."""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
from pathlib import Path

from common import HERE, WORKER, frameworks_python, median_and_range

ROWS, HELD_OUT, INPUTS, CLASSES, EPOCHS = 7228, 433, 64, 10, 10


def train(command: list[str]) -> tuple[float, float]:
    """Returns the median epoch's seconds, and the last epoch's validation accuracy."""
    output = subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL)
    epochs = [json.loads(line.removeprefix("@sweep")) for line in output.splitlines()]
    return statistics.median(epoch["seconds"] for epoch in epochs), epochs[-1]["val_accuracy"]


def peak_flops(folder: Path) -> float:
    subprocess.run(["g++", "-O2", "-march=native", "-ffp-contract=fast", HERE / "peak.cpp", "-o", folder / "peak"],
                   check=True)
    return float(subprocess.check_output([folder / "peak"]))


def dense_flops(units: int) -> int:
    """The operations in an epoch if no zeros were skipped. The first layer computes no gradient for its input."""
    weights = INPUTS * units + 2 * units * units + units * CLASSES
    return 2 * (ROWS * (3 * weights - INPUTS * units) + HELD_OUT * weights)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--dropout", default="0.2", help="sweep-worker skips the zeros that dropout makes")
    parser.add_argument("--fused", action="store_true", help="give PyTorch its fused Adam, which is not its default")
    options = parser.parse_args()
    python = frameworks_python()
    os.environ["OMP_NUM_THREADS"] = "1"
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SWEEP_TRIAL_DIR"] = os.environ["SWEEP_CACHE_DIR"] = scratch
        table = f"{scratch}/table.csv"
        subprocess.run([python, HERE / "torch_epochs.py", table, f"--make={ROWS + HELD_OUT}"], check=True)
        peak = peak_flops(Path(scratch))
        print(f"the core's peak: {peak / 1e9:.0f} GFLOP/s; dropout {options.dropout}")
        for units in (32, 128, 512):
            ours, theirs = [], []
            for seed in range(options.rounds):
                flags = [f"--units={units}", f"--dropout={options.dropout}", f"--epochs={EPOCHS}", f"--seed={seed}"]
                ours.append(train([WORKER, f"--data={table}", "--target=label", "--task=classification", "--layers=3",
                                   f"--train_size={ROWS}", f"--validation_size={HELD_OUT}", "--save_weights", *flags]))
                theirs.append(train([python, str(HERE / "torch_epochs.py"), table,
                                     f"--split={scratch}/weights.npz", f"--fused={options.fused:d}", *flags]))
            seconds, torch_seconds = (statistics.median(run[0] for run in runs) for runs in (ours, theirs))
            accuracy, torch_accuracy = (statistics.mean(run[1] for run in runs) for runs in (ours, theirs))
            print(f"{units:3} units: {1000 * seconds:.1f} ms against {1000 * torch_seconds:.0f}, "
                  f"{median_and_range([b[0] / a[0] for a, b in zip(ours, theirs)])} times faster; "
                  f"accuracy {accuracy:.3f} against {torch_accuracy:.3f}; "
                  f"{dense_flops(units) / seconds / peak:.0%} of the peak, counting skipped zeros as done")


if __name__ == "__main__":
    main()
