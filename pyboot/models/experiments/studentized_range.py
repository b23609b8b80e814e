"""The range of k normal means over an independent estimate of their standard error.

Both integrals of its distribution have smooth integrands that vanish at either end, where the
trapezoidal rule is exact to rounding. SciPy's adaptive quadrature takes a hundred times as long.
"""

from __future__ import annotations

import functools
import math

import numpy as np
from scipy.special import ndtr

from pyboot.core.types import FloatArray
from pyboot.descriptive.brent_kernel import find_root

# Odeh and Evans (1974), AS 70. R's constants differ in part, which only moves the start.
_START_TOP = (-0.453642210148e-4, -0.204231210125, -0.342242088547, -1.0, 0.322232421088)
_START_BOTTOM = (0.38560700634e-2, 0.103537752850, 0.531103462366, 0.588581570495, 0.099348462606)


def upper_tail(q: float, means: int, df: float) -> float:
    """The chance of a studentized range above `q`, to about 1e-12. R: ``ptukey``."""
    if not 0 < q < math.inf:
        return math.nan if math.isnan(q) else float(q <= 0)
    scales, scale_weights, highest, below, highest_weights = _grids(means, df)
    with np.errstate(divide="ignore"):
        outside = np.minimum(ndtr(highest - q * scales[:, None]) / below, 1)
        some_outside = -np.expm1((means - 1) * np.log1p(-outside))
    return min(float(scale_weights @ some_outside @ highest_weights), 1.0)


@functools.lru_cache(maxsize=32)
def _grids(means: int, df: float) -> tuple[FloatArray, ...]:
    """Points and weights for the estimated scale, and for the highest of the means."""
    fineness = 1 / math.log(means + 5)
    spread = math.sqrt(0.5 / df)  # of the logarithm of the scale
    logs = np.arange(-32 / df - 8 * spread, 9 * spread, min(0.2 * fineness, 0.5 * spread))
    density = np.exp(df * (logs - np.expm1(2 * logs) / 2))
    highest = np.arange(-6, 9, 0.6 * fineness)
    below = ndtr(highest)
    weights = np.exp(-(highest**2) / 2) * below ** (means - 1)
    used, likely = weights > 1e-16 * weights.max(), density > 1e-15
    scales = np.exp(logs[likely]), density[likely] / density.sum()
    return *scales, highest[used], below[used], weights[used] / weights.sum()


@functools.lru_cache(maxsize=256)
def critical_range(level: float, means: int, df: float) -> float:
    """The quantile at `level`. R: ``qtukey``.

    Its last printed digits are those of the secant search of Copenhaver and Holland (1988), Journal
    of Statistical Computation and Simulation 30, 1-15, which stops at a step of 1e-4.
    """

    def excess(q: float) -> float:
        return 1 - upper_tail(q, means, df) - level

    old = _first_guess(level, means, df)
    f_old = excess(old)
    new = old - 1 if f_old > 0 and old > 1 else old + 1
    for _ in range(50):
        f_new = excess(new)
        if f_new == f_old:
            break
        old, f_old, new = new, f_new, max(new - f_new * (new - old) / (f_new - f_old), 0)
        if abs(new - old) < 1e-4 and abs(excess(new)) < 1e-6:
            return new
    return find_root(excess, 0, 1e9, -level, 1 - level, 1e-10).root


def _first_guess(level: float, means: int, df: float) -> float:
    """Lund and Lund (1983), algorithm AS 190."""
    y = math.sqrt(-2 * math.log(0.5 - level / 2))
    t = y + float(np.polyval(_START_TOP, y) / np.polyval(_START_BOTTOM, y))
    if df >= 120:
        return t * ((0.8832 - 0.2368 * t) * math.log(means - 1) + 1.4142)
    t += (t + t**3) / df / 4
    return t * ((0.8832 - 0.2368 * t + (1.208 * t - 1.214) / df) * math.log(means - 1) + 1.4142)
