"""Matplotlib's backend in a trial of a notebook. As in Jupyter, `show()` returns at once, and closes the figures."""

from __future__ import annotations

from typing import Any

from matplotlib.backends.backend_agg import FigureCanvasAgg

FigureCanvas = FigureCanvasAgg


def show(*args: Any, **kwargs: Any) -> None:
    import matplotlib.pyplot

    matplotlib.pyplot.close("all")
