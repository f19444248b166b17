"""Problems to minimise: standard test functions, and tables of recorded training runs."""

import csv
import gzip
import math
from pathlib import Path
from typing import Any, Callable, NamedTuple, Sequence

Vector = Sequence[float]


class Problem(NamedTuple):
    name: str
    parameters: dict[str, Any]  # as in a sweep file: a list, or {min, max}
    regret: Callable[[dict[str, Any]], float]  # how far a point is from the best
    min_regret: float  # smaller regrets count as this, so that two methods that both find the best are equal


def branin(x: Vector) -> float:
    valley = x[1] - 5.1 / (4 * math.pi ** 2) * x[0] ** 2 + 5 / math.pi * x[0] - 6
    return valley ** 2 + 10 * (1 - 1 / (8 * math.pi)) * math.cos(x[0]) + 10


def hartmann6(x: Vector) -> float:
    depths = [1, 1.2, 3, 3.2]
    widths: list[Vector] = [[10, 3, 17, 3.5, 1.7, 8], [0.05, 10, 17, 0.1, 8, 14], [3, 3.5, 1.7, 10, 17, 8],
                            [17, 8, 0.05, 10, 0.1, 14]]
    centres = [[1312, 1696, 5569, 124, 8283, 5886], [2329, 4135, 8307, 3736, 1004, 9991],
               [2348, 1451, 3522, 2883, 3047, 6650], [4047, 8828, 8732, 5743, 1091, 381]]
    return -sum(depth * math.exp(-sum(a * (v - p / 1e4) ** 2 for a, v, p in zip(width, x, centre)))
                for depth, width, centre in zip(depths, widths, centres))


def rosenbrock(x: Vector) -> float:
    return sum(100 * (b - a * a) ** 2 + (1 - a) ** 2 for a, b in zip(x, x[1:]))


def ackley(x: Vector) -> float:
    return (20 + math.e - 20 * math.exp(-0.2 * math.sqrt(sum(v * v for v in x) / len(x)))
            - math.exp(sum(math.cos(2 * math.pi * v) for v in x) / len(x)))


def rastrigin(x: Vector) -> float:
    return sum(v * v + 10 - 10 * math.cos(2 * math.pi * v) for v in x)


def styblinski_tang(x: Vector) -> float:
    return sum(v ** 4 - 16 * v * v + 5 * v for v in x) / 2


def function(formula: Callable[[Vector], float], bounds: list[tuple[float, float]], minimum: float) -> Problem:
    parameters = {f"x{i}": {"min": float(low), "max": float(high)} for i, (low, high) in enumerate(bounds)}
    return Problem(f"{formula.__name__}, {len(bounds)} dimensions", parameters,
                   lambda point: formula([point[name] for name in parameters]) - minimum, 1e-3)


def functions() -> list[Problem]:
    """The bounds of Ackley and Rastrigin are shifted, so that trying the middle is not enough."""
    return [function(branin, [(-5, 10), (0, 15)], 0.397887), function(hartmann6, [(0, 1)] * 6, -3.32237),
            function(rosenbrock, [(-5, 10)] * 4, 0), function(ackley, [(-20, 45)] * 5, 0),
            function(rastrigin, [(-3.5, 6.7)] * 4, 0), function(styblinski_tang, [(-5, 5)] * 10, -391.6617)]


def number_or_text(text: str) -> Any:
    try:
        return float(text)
    except ValueError:
        return text


def table(path: Path) -> Problem:
    """Reads a CSV with one row a point and the value last. HPOLib's values are errors; the rest are accuracies."""
    with gzip.open(path, "rt") as file:
        (*names, _), *rows = csv.reader(file)
    sign = 1 if path.name.startswith("hpolib") else -1
    losses = {tuple(map(number_or_text, row[:-1])): sign * float(row[-1]) for row in rows}
    best, second = sorted(set(losses.values()))[:2]
    parameters = {name: sorted({point[i] for point in losses}) for i, name in enumerate(names)}
    return Problem(path.name.split(".")[0], parameters,
                   lambda point: losses[tuple(point[name] for name in names)] - best, (second - best) / 10)
