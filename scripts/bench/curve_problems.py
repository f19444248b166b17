"""Problems in which a point of the unit cube gives a learning curve: recorded ones, and smooth ones of our own."""

import csv
import gzip
import math
import random
import statistics
from pathlib import Path
from typing import Any, Callable, NamedTuple, Sequence

EPOCHS = 50

Vector = Sequence[float]


class CurveProblem(NamedTuple):
    name: str
    dimensions: int
    curve: Callable[[Vector], list[float]]
    best: float
    median: float

    def regret(self, loss: float) -> float:
        """0 for the best run, and 1 for the median one."""
        return (loss - self.best) / (self.median - self.best)


def least(curve: Sequence[float]) -> float:
    return min((loss for loss in curve if not math.isnan(loss)), default=math.inf)


def recorded(path: Path) -> CurveProblem:
    """Reads a CSV of settings, then `epoch1` and so on. A point gets the curve of the nearest row, by logarithms."""
    import numpy

    with gzip.open(path, "rt") as file:
        header, *rows = csv.reader(file)
    count = header.index("epoch1")
    table: Any = numpy.array(rows, dtype=float)
    is_beta = numpy.array([name.startswith("beta") for name in header[:count]])
    logs = numpy.log(numpy.where(is_beta, (1 - table[:, :count]).clip(1e-5), table[:, :count]))
    points = (logs - logs.min(0)) / (logs.max(0) - logs.min(0))
    curves = table[:, count:].tolist()
    losses = list(map(least, curves))
    return CurveProblem(path.name.split(".")[0].removeprefix("curves-"), count,
                        lambda x: list(curves[((points - x) ** 2).sum(1).argmin()]), min(losses),
                        statistics.median(losses))


def bowl(x: Vector) -> float:
    return sum((value - 0.25 - 0.13 * i) ** 2 / (1 + 0.5 * i) for i, value in enumerate(x))


def power_law(x: Vector, epoch: int) -> float:
    """The best start is not the best end."""
    return 0.3 + bowl(x) + (1 + x[1]) * math.pow(epoch, -0.5 - 0.3 * x[2])


def slow_starter(x: Vector, epoch: int) -> float:
    """A low learning rate starts badly, and ends best."""
    rate = math.pow(10, 3 * x[0] - 3)
    return 0.2 + bowl([0.25, *x[1:]]) + 0.6 * math.sqrt(rate) + 2 * math.exp(-1.5 * rate * epoch)


def plateau(x: Vector, epoch: int) -> float:
    """Nearly everywhere, the loss stays at chance."""
    quality = math.exp(-14 * bowl(x))
    learned = 1 - math.exp(-(epoch * (0.03 + 0.15 * quality)) ** 2)
    return 2.3 - 2 * quality * learned + 0.002 * math.sin(900 * x[0] + 700 * x[1] + 37 * epoch)


def overfitting(x: Vector, epoch: int) -> float:
    """A larger model learns sooner and overfits sooner, unless it is regularised. The values are noisy."""
    size, decay = x[0], x[1]
    floor = 0.4 + 0.5 * (1 - size) ** 2 + 0.4 * decay ** 2 + bowl([0.25, 0.38, *x[2:]])
    noise = random.Random(repr((x, epoch))).gauss(0, 0.003)
    return floor + math.exp(-epoch * (0.08 + 0.3 * size)) + 0.015 * epoch * size * (1 - decay) ** 2 + noise


def divergence(x: Vector, epoch: int) -> float:
    """The best learning rate is just below one that diverges, and diverging trials look best at first."""
    rate = math.pow(10, 3 * x[0] - 2 + 0.5 * x[1])
    if rate > 1 and epoch > 12 / rate:
        return math.nan
    return 0.3 + bowl([0.25, *x[1:]]) + 2 / math.sqrt(1 + rate * epoch)


def smooth(formula: Callable[[Vector, int], float], dimensions: int) -> CurveProblem:
    """Finds the best and the median by sampling and hill climbing."""
    def curve(x: Vector) -> list[float]:
        return [formula(list(x), epoch) for epoch in range(1, EPOCHS + 1)]

    draw = random.Random(0)
    sampled = sorted((least(curve(x)), x) for x in ([draw.random() for _ in range(dimensions)] for _ in range(500)))
    best = sampled[0]
    for _ in range(1500):
        step = 0.2 * 100 ** -draw.random()
        x = [min(max(draw.gauss(value, step), 0), 1) for value in best[1]]
        best = min(best, (least(curve(x)), x))
    return CurveProblem(formula.__name__, dimensions, curve, best[0], sampled[len(sampled) // 2][0])


def smooth_problems() -> list[CurveProblem]:
    return [smooth(power_law, 5), smooth(slow_starter, 4), smooth(plateau, 6), smooth(overfitting, 5),
            smooth(divergence, 4)]
