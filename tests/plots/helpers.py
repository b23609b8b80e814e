"""Read back what a plot drew."""

import numpy as np


def drawn(ax, line=0):
    """The coordinates of one line or set of points, as R's ``list(x, y)``."""
    x, y = ax.lines[line].get_data()
    return {"x": np.asarray(x, dtype=float), "y": np.asarray(y, dtype=float)}


def bars(ax):
    """A histogram's breaks and heights."""
    lefts = [bar.get_x() for bar in ax.patches]
    breaks = [*lefts, lefts[-1] + ax.patches[-1].get_width()]
    return {"breaks": breaks, "density": [bar.get_height() for bar in ax.patches]}


def straight(ax):
    """The intercept and slope of the last straight line."""
    line = [line for line in ax.lines if hasattr(line, "get_slope")][-1]
    (x, y), slope = line.get_xy1(), line.get_slope()
    return [y - slope * x, slope]
