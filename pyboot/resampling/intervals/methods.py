"""The five bootstrap intervals, on plain numbers.

Davison and Hinkley (1997), *Bootstrap Methods and their Application*, sections 5.2 and 5.3.
Replicates arrive without NaN. Each method gives a row of two limits for each level.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from pyboot.core.types import FloatArray
from pyboot.descriptive import sums_kernel
from pyboot.distributions import pnorm, qnorm
from pyboot.resampling.result import UndefinedError


class Limits(NamedTuple):
    """Limits and, if they are order statistics, their ranks among so many replicates."""

    values: FloatArray
    ranks: FloatArray | None = None
    among: int = 0


def normal_limits(centre: float, variance: float, conf: FloatArray) -> Limits:
    """The centre, less and plus a normal quantile times the standard error."""
    margin = np.sqrt(variance) * qnorm((1 + conf) / 2)
    return Limits(np.column_stack([centre - margin, centre + margin]))


def bias_and_variance(t0: float, t: FloatArray) -> tuple[float, float]:
    """The bootstrap estimates that the normal interval uses."""
    if not np.isfinite(t).all():
        raise UndefinedError("Some replicates are infinite, so they have no mean or variance.")
    return sums_kernel.mean(t) - t0, sums_kernel.variance(t)


def percentile_limits(t: FloatArray, conf: FloatArray) -> Limits:
    """The quantiles of the replicates."""
    return order_statistics(t, _tails(conf))


def pivot_limits(t0: float, standard_error: float, pivots: FloatArray, conf: FloatArray) -> Limits:
    """The studentized interval: the upper quantile of the pivot gives the lower limit."""
    quantiles = order_statistics(pivots, _tails(-conf))
    return quantiles._replace(values=t0 - standard_error * quantiles.values)


def basic_limits(t0: float, t: FloatArray, conf: FloatArray) -> Limits:
    """The quantiles of the replicates, reflected in the original value."""
    quantiles = order_statistics(t, _tails(-conf))
    return quantiles._replace(values=2 * t0 - quantiles.values)


def median_bias(t0: float, t: FloatArray) -> float:
    """BCa's first constant: the normal score of the share of replicates below the original."""
    below = np.count_nonzero(t < t0)
    if below in (0, len(t)):
        raise UndefinedError(
            f"{'All' if below else 'None'} of the {len(t)} replicates lie below the original "
            "value, so the bias correction is infinite. Either R is too small, or the statistic "
            "sits at the edge of its range."
        )
    return float(qnorm(below / len(t)))


def acceleration(influence: FloatArray) -> float:
    """BCa's second constant: a sixth of the skewness of the linear approximation."""
    largest = np.abs(influence).max()
    if not np.isfinite(largest):
        raise UndefinedError(
            "The statistic is missing or infinite when some observation is left out, so the "
            "acceleration is unknown. Raise R to the number of rows or more, or give L=."
        )
    if largest == 0:
        raise UndefinedError(
            "Every influence value is 0, as the jackknife finds for a median of tied values, so "
            "the acceleration is unknown. Raise R to the number of rows or more, or give L=."
        )
    scaled = influence / largest
    return float(np.sum(scaled**3) / (6 * np.sum(scaled**2) ** 1.5))


def bca_limits(t: FloatArray, bias: float, speed: float, conf: FloatArray) -> Limits:
    """Quantiles at levels adjusted for median `bias` and acceleration (Efron, 1987)."""
    scores = bias + qnorm(_tails(conf))
    if (speed * scores >= 1).any():
        raise UndefinedError("The bias and skewness are too large to adjust for at this level.")
    return order_statistics(t, pnorm(bias + scores / (1 - speed * scores)))


def order_statistics(t: FloatArray, probabilities: FloatArray) -> Limits:
    """The values of rank (R + 1) p, interpolated on the normal scale (equation 5.8)."""
    ordered, count = np.sort(t), len(t)
    ranks = (count + 1) * probabilities
    whole = np.floor(ranks).astype(np.int64)
    values = ordered[np.clip(whole, 1, count) - 1]

    between = (whole != ranks) & (whole >= 1) & (whole < count)
    if between.any():
        rank = whole[between]
        left, right = qnorm(rank / (count + 1)), qnorm((rank + 1) / (count + 1))
        fraction = (qnorm(probabilities[between]) - left) / (right - left)
        values[between] = _interpolate(ordered[rank - 1], ordered[rank], fraction)
    return Limits(values, ranks, count)


def _interpolate(low: FloatArray, high: FloatArray, fraction: FloatArray) -> FloatArray:
    with np.errstate(all="ignore"):
        inside = low + fraction * (high - low)
    # A rank that is whole but for rounding must not pick up an infinite neighbour.
    takes_low = (np.isinf(low) & (fraction < 1 - 1e-9)) | (fraction < 1e-9)
    return np.where(np.isinf(low) | np.isinf(high), np.where(takes_low, low, high), inside)


def _tails(conf: FloatArray) -> FloatArray:
    return np.column_stack([(1 - conf) / 2, (1 + conf) / 2])
