#!/usr/bin/env python3
"""A trial that does real work in each epoch, and is slowed by a real --fault from epoch --onset on."""

import argparse
import hashlib
import json
import os
import threading
import time
from pathlib import Path
from typing import Callable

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


def growing_graph(steps: int) -> Callable[[], None]:
    """TensorFlow's best-known slowdown: an operation is made inside the loop, and so added at every step."""
    import numpy
    import tensorflow.compat.v1 as tf
    tf.disable_eager_execution()
    inputs = tf.placeholder(tf.float32, [None, 64])
    weights = tf.Variable(tf.random_normal([64, 1]))
    loss = tf.reduce_mean(tf.square(tf.matmul(inputs, weights)))
    train = tf.train.GradientDescentOptimizer(0.01).minimize(loss)
    session = tf.Session()
    session.run(tf.global_variables_initializer())
    batch = numpy.ones((32, 64))

    def epoch() -> None:
        for _ in range(steps):
            session.run(train, {inputs: batch})
            session.run(tf.assign(weights, tf.clip_by_value(weights, -1, 1) * 0.99))
    return epoch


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
    graph_epoch = growing_graph(10 + int(2 * args.severity)) if args.fault == "graph" else None

    for epoch in range(1, args.epochs + 1):
        fault = args.fault if epoch >= args.onset else "none"
        if fault == "hog":
            Path("hog wanted").touch()
        if graph_epoch:
            graph_epoch()
        elif fault == "threads":
            compute_among_spinners(blocks, int(args.severity * len(os.sched_getaffinity(0))))
        else:
            compute(blocks * (3 if epoch == 1 else 1))
        if fault == "leak":
            leaked += [os.urandom(len(BLOCK)) for _ in range(int(blocks * extra / (args.epochs - args.onset + 1) / 4))]
            for block in leaked * 4:
                hashlib.md5(block)
        elif fault == "work":
            compute(blocks * extra)
        elif fault == "growing_work":
            compute(blocks * extra * (epoch - args.onset + 1) / (args.epochs - args.onset + 1))
        elif fault == "sleep":
            time.sleep(args.length * extra)
        elif fault in ("write", "read"):
            use_disk(folder / "data", args.length * extra, fault == "read")
        elif fault == "checkpoints" and epoch % 4 == 0:
            use_disk(folder / "data", args.length * extra, False)
        print("@sweep", json.dumps({"epoch": epoch, "loss": 1 / epoch}), flush=True)


if __name__ == "__main__":
    main()
