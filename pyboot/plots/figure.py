"""A figure that a notebook shows once."""

from __future__ import annotations

from typing import Any

from matplotlib import pyplot
from matplotlib.figure import Figure


class ShownOnce(Figure):
    """It closes when a notebook shows it as a cell's value, or it would be shown twice."""

    def _repr_mimebundle_(self, **_: Any) -> None:
        pyplot.close(self)


def new_figure(width: float, height: float) -> Figure:
    """A pyplot figure of this size in inches."""
    return pyplot.figure(figsize=(width, height), layout="constrained", FigureClass=ShownOnce)
