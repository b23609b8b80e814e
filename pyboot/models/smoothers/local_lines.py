"""``lowess``: Cleveland (1979), JASA 74, 829-836."""

from __future__ import annotations

from typing import Any

import numpy as np

from pyboot.core.checks import as_count, as_number, as_positive
from pyboot.core.errors import bad_value
from pyboot.core.types import FloatArray
from pyboot.models.smoothers.loops_kernel import bisquare_weights, fit_local_lines
from pyboot.models.smoothers.points import SmoothCurve, binary_unit, read_points


def lowess(
    x: Any, y: Any = None, f: float = 2 / 3, iter: int = 3, delta: float | None = None
) -> SmoothCurve:
    """Smooth a scatter plot by robust local lines. R: ``stats::lowess``.

    Parameters
    ----------
    x, y : array_like
        The points. Without `y`, `x` is a table of two columns, or a series.
    f : float, default 2/3
        The share of the points that each line is fitted to.
    iter : int, default 3
        How often to fit again with less weight on outliers.
    delta : float, optional
        Points this close to a fitted one are interpolated; a hundredth of the range by default.

    Returns
    -------
    SmoothCurve
        With ``.x`` in increasing order, and the smooth ``.y``.

    Examples
    --------
    >>> pb.lowess(pb.data("cars")).y[:4].round(3)
    array([ 4.965,  4.965, 13.124, 13.124])
    """
    x, y = read_points(x, y)
    share, rounds = min(as_positive("f", f), 1), as_count("iter", iter, 0, 10_000)
    order = x.argsort(kind="stable")
    x, y = x[order], y[order]
    reach = 0.01 * (x[-1] - x[0]) if delta is None else as_number("delta", delta)
    if reach < 0:
        raise bad_value("delta", "be at least 0", delta)
    neighbours = min(max(2, int(share * len(x) + 1e-7)), len(x))
    unit = binary_unit(x)
    scaled, robustness, fitted = x / unit, np.ones(len(x)), np.empty(len(x))
    for remaining in range(rounds, -1, -1):
        fit_local_lines(scaled, y, robustness, neighbours, reach / unit, fitted)
        if not remaining:
            break
        misses = np.abs(y - fitted)
        cutoff = 6 * middle(misses)
        if cutoff <= 1e-7 * misses.sum() / len(x):  # most points lie on the curve
            break
        bisquare_weights(misses, cutoff, robustness)
    return SmoothCurve(x=x, y=fitted)


def middle(values: FloatArray) -> float:
    """The median of finite values, at a fraction of the cost of NumPy's."""
    ordered = np.sort(values)
    return float(ordered[(len(values) - 1) // 2] + ordered[len(values) // 2]) / 2
