"""Problems with two objectives to minimise: standard test functions, and a table of recorded training runs."""

import csv
import gzip
import math
from pathlib import Path
from typing import Any, Callable, Iterable, NamedTuple

from problems import Vector, branin

Losses = tuple[float, float]


class FrontProblem(NamedTuple):
    name: str
    parameters: dict[str, Any]
    losses: Callable[[dict[str, Any]], Losses | None]  # None if the trial fails
    reference: Losses  # results that are worse in either objective add nothing
    best_volume: float

    def missed(self, results: Iterable[Losses]) -> float:
        """The share of the best hypervolume that these results miss."""
        return 1 - hypervolume(results, self.reference) / self.best_volume


def hypervolume(results: Iterable[Losses], reference: Losses) -> float:
    volume, ceiling = 0.0, reference[1]
    for first, second in sorted(results):
        if first < reference[0] and second < ceiling:
            volume += (reference[0] - first) * (ceiling - second)
            ceiling = second
    return volume


def branin_currin(x: Vector) -> Losses:
    a = x[0]
    currin = (2300 * a ** 3 + 1900 * a ** 2 + 2092 * a + 60) / (100 * a ** 3 + 500 * a ** 2 + 4 * a + 20)
    return branin([15 * a - 5, 15 * x[1]]), currin * (1 - math.exp(-0.5 / x[1]) if x[1] else 1)


def zdt1(x: Vector) -> Losses:
    distance = 1 + 9 * sum(x[1:]) / len(x[1:])
    return x[0], distance * (1 - math.sqrt(x[0] / distance))


def zdt3(x: Vector) -> Losses:
    return x[0], zdt1(x)[1] - x[0] * math.sin(10 * math.pi * x[0])


def dtlz2(x: Vector) -> Losses:
    radius = 1 + sum((v - 0.5) ** 2 for v in x[1:])
    return radius * math.cos(x[0] * math.pi / 2), radius * math.sin(x[0] * math.pi / 2)


def fonseca_fleming(x: Vector) -> Losses:
    first, second = (1 - math.exp(-sum((4 * v - 2 + side / math.sqrt(len(x))) ** 2 for v in x)) for side in (-1, 1))
    return first, second


def function(formula: Callable[[Vector], Losses], dimensions: int, reference: Losses,
             best_volume: float) -> FrontProblem:
    parameters = {f"x{i}": {"min": 0.0, "max": 1.0} for i in range(dimensions)}
    return FrontProblem(f"{formula.__name__}, {dimensions} dimensions", parameters,
                        lambda point: formula([point[name] for name in parameters]), reference, best_volume)


def with_known_front(formula: Callable[[Vector], Losses], best_at: Callable[[float], Vector]) -> FrontProblem:
    """`best_at` maps 0 to 1 onto a line that holds all the best points."""
    front = (formula(best_at(i / 20_000)) for i in range(20_001))
    return function(formula, len(best_at(0)), (1.1, 1.1), hypervolume(front, (1.1, 1.1)))


def functions() -> list[FrontProblem]:
    """The best volume of Branin-Currin is that of a grid with 6,000 steps a side."""
    return [function(branin_currin, 2, (18, 6), 59.365), with_known_front(zdt1, lambda t: [t, 0, 0, 0]),
            with_known_front(zdt3, lambda t: [t, 0, 0]), with_known_front(dtlz2, lambda t: [t] + [0.5] * 5),
            with_known_front(fonseca_fleming, lambda t: [t] * 3)]


def table(path: Path) -> FrontProblem:
    """Reads a CSV whose last columns are a score to maximise and a cost. Points that it lacks fail."""
    with gzip.open(path, "rt") as file:
        (*names, _, _), *rows = csv.reader(file)
    losses = {tuple(map(float, row[:-2])): (-float(row[-2]), float(row[-1])) for row in rows}
    worst = (max(each[0] for each in losses.values()), max(each[1] for each in losses.values()))
    return FrontProblem(path.name.split(".")[0],
                        {name: sorted({point[i] for point in losses}) for i, name in enumerate(names)},
                        lambda point: losses.get(tuple(point[name] for name in names)), worst,
                        hypervolume(losses.values(), worst))
