"""Fashion-MNIST's training set (Xiao, Rasul and Vollgraf), from Debian's package."""

import gzip
from pathlib import Path
from typing import Any

import numpy as np
from common import install

FOLDER = Path("/usr/share/datasets/fashion-mnist")


def load_fashion_mnist() -> tuple[Any, Any]:
    def read(name: str, header: int) -> Any:
        return np.frombuffer(gzip.decompress((FOLDER / name).read_bytes()), np.uint8, offset=header)

    install("dataset-fashion-mnist")
    return read("train-images-idx3-ubyte.gz", 16).reshape(-1, 784), read("train-labels-idx1-ubyte.gz", 8)
