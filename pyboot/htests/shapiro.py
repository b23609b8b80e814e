"""The Shapiro-Wilk test, by the approximations of Royston (1992, 1995; AS R94)."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np

from pyboot.core.errors import PybootValueError, bad_value
from pyboot.core.types import FloatArray
from pyboot.distributions import pnorm, ppoints, qnorm
from pyboot.htests.inputs import FormulaOptions, observed, read_samples
from pyboot.htests.result import HTest

# Added to the two outermost weights, as polynomials in 1 / sqrt(n).
_END_CORRECTIONS = (
    (0, 0.221157, -0.147981, -2.07119, 4.434685, -2.706056),
    (0, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633),
)


def shapiro_test(x: Any = None, *, data: Any = None, **options: Unpack[FormulaOptions]) -> HTest:
    """The Shapiro-Wilk test of normality. R: ``stats::shapiro.test``.

    Parameters
    ----------
    x : array_like or str
        From 3 to 5,000 values, beside any missing ones; or a formula ``"y ~ 1"``.
    data, subset, na_action, env : optional
        With a formula, as in `lm`.

    Returns
    -------
    HTest
        With `statistic` and `p_value`.

    Examples
    --------
    >>> test = pb.shapiro_test(pb.data("cars")["dist"])
    >>> round(test.statistic, 4), round(test.p_value, 4)
    (0.9514, 0.0391)
    """
    samples = read_samples("shapiro_test", x, None, data, options)
    if samples.y is not None:
        raise bad_value("formula", 'have the form "y ~ 1"', samples.name)
    values = np.sort(observed("x", samples.x, 3, finite=True))
    if len(values) > 5000:
        raise bad_value("x", "have at most 5000 observations", len(values))
    if values[0] == values[-1]:
        raise PybootValueError(f"x must vary, but all its values are identical: {values[0]}.")
    scaled = (values - values[0]) / (values[-1] - values[0])
    centred, weights = scaled - scaled.mean(), _weights(len(values))
    misfit = centred - (weights @ centred) * weights
    shortfall = float(misfit @ misfit / (centred @ centred))  # 1 - W, without the cancellation
    return HTest(
        method="Shapiro-Wilk normality test",
        data_name=samples.name,
        statistic=1 - shortfall,
        statistic_name="W",
        p_value=_p_value(shortfall, len(values)),
    )


def _polynomial(coefficients: Sequence[float], x: float) -> float:
    return sum(c * x**k for k, c in enumerate(coefficients))


@functools.lru_cache(maxsize=64)
def _weights(n: int) -> FloatArray:
    """Normal scores of unit length, with the outermost corrected."""
    weights: FloatArray = qnorm(ppoints(n, 3 / 8))
    weights /= np.linalg.norm(weights)
    ends = 0 if n == 3 else 1 if n <= 5 else 2
    for k in range(ends):
        weights[-1 - k] += _polynomial(_END_CORRECTIONS[k], 1 / math.sqrt(n))
        weights[k] = -weights[-1 - k]
    inner = weights[ends : n - ends]
    inner *= math.sqrt((1 - 2 * weights[:ends] @ weights[:ends]) / (inner @ inner))
    return weights


def _p_value(shortfall: float, n: int) -> float:
    """Exact for n = 3; otherwise a transformation of 1 - W is close to normal."""
    if n == 3:
        return max(1 - 6 / math.pi * math.asin(math.sqrt(shortfall)), 0.0)
    if shortfall == 0:
        return 1.0
    y = math.log(shortfall)
    if n <= 11:
        y = -math.log(_polynomial((-2.273, 0.459), n) - y)
        mean = _polynomial((0.544, -0.39978, 0.025054, -6.714e-4), n)
        log_sd = _polynomial((1.3822, -0.77857, 0.062767, -0.0020322), n)
    else:
        mean = _polynomial((-1.5861, -0.31082, -0.083751, 0.0038915), math.log(n))
        log_sd = _polynomial((-0.4803, -0.082676, 0.0030302), math.log(n))
    return float(pnorm(y, mean, math.exp(log_sd), lower_tail=False))
