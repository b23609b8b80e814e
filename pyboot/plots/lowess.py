"""The smooth curve of the diagnostic plots: Cleveland (1979), JASA 74, 829-836.

statsmodels has one too, but a picture of an lm should not have to load that library.
"""

from __future__ import annotations

import numpy as np

from pyboot.core.types import FloatArray

_SPAN = 2 / 3


def smooth(x: FloatArray, y: FloatArray, rounds: int) -> tuple[FloatArray, FloatArray]:
    """Robust local lines, refitted `rounds` times with less weight on outliers. R: ``lowess``."""
    usable = np.flatnonzero(np.isfinite(x + y))
    order = usable[np.argsort(x[usable], kind="stable")]
    x, y = x[order], y[order]
    if len(x) < 2:
        return x, y
    anchors, robustness = _anchors(x), np.ones(len(x))
    for _ in range(rounds + 1):
        fitted = np.interp(x, x[anchors], [_local_fit(x, y, robustness, k) for k in anchors])
        misses = abs(y - fitted)
        cutoff = 6 * np.median(misses)
        if cutoff <= 1e-7 * misses.mean():
            break
        robustness = _taper(misses / cutoff, 2)
    return x, fitted


def _anchors(x: FloatArray) -> list[int]:
    """Where lines are fitted: as few points as leave gaps of at most a hundredth of the range."""
    anchors, reach = [0], 0.01 * (x[-1] - x[0])
    while (here := x[anchors[-1]]) < x[-1]:
        following, beyond = x.searchsorted([here, here + reach], side="right")
        anchors.append(int(max(following, beyond - 1)))
    return anchors


def _local_fit(x: FloatArray, y: FloatArray, robustness: FloatArray, k: int) -> float:
    distances = abs(x - x[k])
    count = max(2, int(_SPAN * len(x) + 1e-7))
    radius = np.partition(distances, count - 1)[count - 1]
    weights = robustness * (_taper(distances / radius, 3) if radius else distances == 0)
    if not weights.any():
        return float(y[k])
    weights = weights / weights.sum()
    centre = weights @ x
    spread = weights @ (x - centre) ** 2
    if np.sqrt(spread) > 0.001 * (x[-1] - x[0]) and radius:  # otherwise no slope can be told
        weights = weights * (1 + (x[k] - centre) * (x - centre) / spread)
    return float(weights @ y)


def _taper(u: FloatArray, power: int) -> FloatArray:
    """The bisquare or tricube weight, rounded to 1 and 0 within a thousandth of its ends."""
    return np.where(
        u <= 0.001, 1, np.where(u <= 0.999, (1 - np.minimum(u, 1) ** power) ** power, 0)
    )
