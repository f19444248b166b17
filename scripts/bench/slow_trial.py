#!/usr/bin/env python3
"""A trial that does real work in each epoch, and is slowed by a real --fault from epoch --onset on."""

import argparse
import hashlib
import json
import os
import threading
import time
from pathlib import Path

BLOCK = bytes(1 << 16)


def compute(blocks: float) -> None:
    digest = hashlib.md5()
    for _ in range(int(blocks)):
        digest.update(BLOCK)


def blocks_in(seconds: float) -> float:
    began = time.process_time()
    compute(200)
    return 200 * seconds / (time.process_time() - began)


def compute_among_spinners(blocks: float, threads: int) -> None:
    """Imitates an OpenMP team that is too large for the machine, whose finished threads spin at the barrier."""
    done = threading.Event()

    def spin() -> None:
        while not done.is_set():
            hashlib.md5(BLOCK * 16)

    team = [threading.Thread(target=spin) for _ in range(threads)]
    for thread in team:
        thread.start()
    compute(blocks)
    done.set()
    for thread in team:
        thread.join()


def use_disk(path: Path, seconds: float, reads: bool) -> None:
    chunk = os.urandom(1 << 20)
    until = time.monotonic() + seconds
    with open(path, "a+b", buffering=0) as file:
        while time.monotonic() < until:
            if reads and file.seek(0, os.SEEK_END) > 0:
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
                file.seek(0)
                while file.read(1 << 20):
                    pass
            else:
                file.truncate(0)
                for _ in range(16):
                    file.write(chunk)
                os.fsync(file.fileno())


def augment(blocks: float) -> None:
    for _ in range(int(blocks)):
        hashlib.md5(BLOCK)


def remember(leaked: list[bytes], blocks: float) -> None:
    leaked += [os.urandom(len(BLOCK)) for _ in range(int(blocks / 4))]
    for block in leaked * 4:
        hashlib.md5(block)


def fetch(seconds: float) -> None:
    time.sleep(seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fault", default="none")
    parser.add_argument("--onset", type=int, default=5)
    parser.add_argument("--severity", type=float, default=3, help="about how many times slower it gets")
    parser.add_argument("--length", type=float, default=0.2, help="the seconds that a healthy epoch takes")
    parser.add_argument("--epochs", type=int, default=12)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    folder = Path(os.environ["SWEEP_TRIAL_DIR"])
    blocks = blocks_in(args.length)
    extra = args.severity - 1
    leaked: list[bytes] = []

    for epoch in range(1, args.epochs + 1):
        fault = args.fault if epoch >= args.onset else "none"
        if fault == "hog":
            Path("hog wanted").touch()
        if fault == "threads":
            compute_among_spinners(blocks, int(args.severity * len(os.sched_getaffinity(0))))
        else:
            compute(blocks * (3 if epoch == 1 else 1))
        if fault == "leak":
            remember(leaked, blocks * extra / (args.epochs - args.onset + 1))
        elif fault == "work":
            augment(blocks * extra)
        elif fault == "growing_work":
            augment(blocks * extra * (epoch - args.onset + 1) / (args.epochs - args.onset + 1))
        elif fault == "sleep":
            fetch(args.length * extra)
        elif fault in ("write", "read"):
            use_disk(folder / "data", args.length * extra, fault == "read")
        elif fault == "checkpoints" and epoch % 4 == 0:
            use_disk(folder / "data", args.length * extra, False)
        print("@sweep", json.dumps({"epoch": epoch, "loss": 1 / epoch}), flush=True)


if __name__ == "__main__":
    main()
