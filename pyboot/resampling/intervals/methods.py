"""The five bootstrap intervals, on plain numbers.

Davison and Hinkley (1997), *Bootstrap Methods and their Application*, sections 5.2 and 5.3.
Replicates arrive without NaN. Each method gives a row of two limits for each level. R's BCa
interval has two faults, which `corrected_bca_limits` mends where they matter.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from pyboot.core.errors import RDifferenceWarning, warn
from pyboot.core.materiality import INTERVAL_SHIFT
from pyboot.core.types import BoolArray, FloatArray, IntArray
from pyboot.descriptive import sums_kernel
from pyboot.distributions import pnorm, qnorm
from pyboot.resampling.groups import stratum_sizes
from pyboot.resampling.result import UndefinedError

# Replicates this near to the estimate, as a share of their spread, tie with it. The share leaves
# room for the convergence error of an iterative fit.
_TIE = 1e-7
_TIE_IN_LAST_BITS, _WIDEST_TIE = 16, 1e-4  # for an estimate that is huge beside that spread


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


def corrected_bca_limits(
    t0: float, t: FloatArray, influence: FloatArray, strata: IntArray | None, conf: FloatArray
) -> Limits:
    """R's limits or, at a level where they are materially off, the right ones with a warning.

    With `strata`, a unit's influence counts in inverse proportion to the size of its stratum
    (Davison and Hinkley 1997, section 5.3).
    """
    settled, weighted, faults = _with_exact_ties(t0, t), influence, []
    if tied := np.count_nonzero(settled != t):
        faults.append(f"{tied} replicates equal the estimate but for rounding, and count as ties.")
    if strata is not None and np.ptp(sizes := stratum_sizes(strata)):
        weighted = influence / sizes
        faults.append("The acceleration allows for the unequal sizes of the strata.")

    def limits(replicates: FloatArray, values: FloatArray) -> Limits:
        bias = median_bias(t0, replicates)
        return bca_limits(t, bias, acceleration(values), conf)

    right = limits(settled, weighted)
    if not faults:
        return right
    try:
        in_r = limits(t, influence)
    except UndefinedError:
        return right
    is_off = _is_material(in_r.values, right.values)
    if not is_off.any():
        return in_r
    shown = ", ".join(f"({lower:.7g}, {upper:.7g})" for lower, upper in in_r.values[is_off])
    warn(f"{' '.join(faults)} By R's rule, the BCa limits are {shown}.", RDifferenceWarning)
    assert right.ranks is not None
    assert in_r.ranks is not None
    return right._replace(
        values=np.where(is_off[:, None], right.values, in_r.values),
        ranks=np.where(is_off[:, None], right.ranks, in_r.ranks),
    )


def _with_exact_ties(t0: float, t: FloatArray) -> FloatArray:
    """The replicates, with `t0` for those that only rounding has put below it."""
    if not np.isfinite(t0):
        return t
    distances = np.abs(t[np.isfinite(t)] - t0)
    if len(distances) == 0:
        return t
    rank = len(distances) * 99 // 100  # past the ties, and short of the wildest replicates
    spread = np.partition(distances, rank)[rank]
    last_bits = min(_TIE_IN_LAST_BITS * np.spacing(abs(t0)), _WIDEST_TIE * spread)
    return np.where((t < t0) & (t >= t0 - max(_TIE * spread, last_bits)), t0, t)


@np.errstate(invalid="ignore")
def _is_material(in_r: FloatArray, right: FloatArray) -> BoolArray:
    """For each level, whether a limit moves by more than the threshold's share of the width."""
    shifts = np.where(in_r == right, 0, np.abs(in_r - right)).max(axis=1)
    return np.asarray(np.isinf(shifts) | (shifts > INTERVAL_SHIFT * (right[:, 1] - right[:, 0])))
