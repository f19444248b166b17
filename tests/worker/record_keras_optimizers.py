"""Records the steps that Keras's optimisers take, for nn_test.cpp to compare with the worker's.

Run it with a Python that has Keras 3:

    python tests/worker/record_keras_optimizers.py > tests/worker/keras_optimizers.txt
"""

import keras
import numpy as np
from numpy.typing import NDArray

WEIGHTS = 9
STEPS = 6
LEARNING_RATE = 0.1


def print_row(label: str, values: NDArray[np.float32]) -> None:
    # Nine digits are enough to read a float32 back exactly.
    print(label, *(f"{value:.9g}" for value in values))


def record(name: str, optimizer: keras.optimizers.Optimizer, gradient_scale: float = 1) -> None:
    random = np.random.default_rng(0)
    weights = keras.Variable(random.uniform(-1, 1, WEIGHTS).astype(np.float32))
    print_row(f"{name} 0 weights", weights.numpy())
    for step in range(1, STEPS + 1):
        gradient = (gradient_scale * random.normal(size=WEIGHTS)).astype(np.float32)
        gradient[step] = 0  # as for a unit that was dropped out
        optimizer.apply([keras.ops.convert_to_tensor(gradient)], [weights])
        print_row(f"{name} {step} gradient", gradient)
        print_row(f"{name} {step} weights", weights.numpy())


def main() -> None:
    print(f"# Written by record_keras_optimizers.py with Keras {keras.__version__} on {keras.backend.backend()}.")
    print("# Each line has a case, a step, and either that step's gradient or the weights after it.")
    record("adam", keras.optimizers.Adam(LEARNING_RATE))
    # With gradients this small, the size of epsilon and its place in the formula affect the result.
    record("adam_tiny_gradients", keras.optimizers.Adam(LEARNING_RATE), gradient_scale=1e-6)
    record("sgd", keras.optimizers.SGD(LEARNING_RATE))
    record("sgd_momentum", keras.optimizers.SGD(LEARNING_RATE, momentum=0.9))


if __name__ == "__main__":
    main()
