"""The two faults of R's BCa interval, and when they are large enough to mend."""

from __future__ import annotations

import numpy as np

from pyboot.core.errors import RDifferenceWarning, warn
from pyboot.core.materiality import INTERVAL_SHIFT
from pyboot.core.types import BoolArray, FloatArray, IntArray
from pyboot.resampling.groups import stratum_sizes
from pyboot.resampling.intervals import methods
from pyboot.resampling.intervals.methods import Limits
from pyboot.resampling.result import UndefinedError

# Replicates this near to the estimate, as a share of their spread, tie with it. The share leaves
# room for the convergence error of an iterative fit.
_TIE = 1e-7
_TIE_IN_LAST_BITS, _WIDEST_TIE = 16, 1e-4  # for an estimate that is huge beside that spread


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
        bias = methods.median_bias(t0, replicates)
        return methods.bca_limits(t, bias, methods.acceleration(values), conf)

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
