"""`norm_ci`: the normal interval, with or without a bootstrap."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from pyboot.core.checks import as_number
from pyboot.core.coerce import as_vector
from pyboot.core.errors import PybootValueError, warn_unused
from pyboot.core.types import FloatArray
from pyboot.resampling.influence.linear import var_linear
from pyboot.resampling.intervals.arguments import (
    Scale,
    ScaleFunction,
    as_interval_source,
    as_levels,
    as_variance,
)
from pyboot.resampling.intervals.builder import usable, within_domain
from pyboot.resampling.intervals.methods import bias_and_variance, normal_limits
from pyboot.resampling.result import BootResult, UndefinedError, column_of, original_value


def norm_ci(
    boot_out: BootResult | None = None,
    conf: float | Sequence[float] = 0.95,
    index: int | str = 0,
    var_t0: float | None = None,
    t0: float | None = None,
    t: Any = None,
    L: Any = None,
    h: ScaleFunction | None = None,
    hdot: ScaleFunction | None = None,
    hinv: ScaleFunction | None = None,
) -> FloatArray:
    """The normal-approximation interval, corrected for bias. R: ``boot::norm.ci``.

    Parameters
    ----------
    boot_out : result of `boot`, optional
        Supplies `t0` and `t`. Without replicates there is no bias correction.
    conf, index, t0, t, h, hdot, hinv
        As for `boot_ci`.
    var_t0 : float, optional
        The variance of the estimate; by default that of the replicates.
    L : array_like, optional
        Influence values, which give the variance when there is no other source.

    Returns
    -------
    ndarray
        A row for each level: the level, the lower limit and the upper limit.

    Examples
    --------
    >>> pb.norm_ci(t0=10, var_t0=4).round(2)
    array([[ 0.95,  6.08, 13.92]])
    """
    levels, scale = as_levels("conf", conf), Scale(h, hdot, hinv)
    estimate, replicates = _estimate_and_replicates(boot_out, index, t0, t)
    centre = float(scale.forward(estimate))
    if not math.isfinite(centre):
        raise UndefinedError(f"The statistic is {centre} on the original data: no interval.")
    if replicates is not None or var_t0 is not None:
        warn_unused("when the variance comes from var_t0 or the replicates", L=L)
        L = None

    bias, variance = 0.0, None
    if replicates is not None:
        transformed = within_domain(scale.forward(usable(replicates)))
        bias, variance = bias_and_variance(centre, transformed)
    if var_t0 is not None or L is not None:
        scale.check_derivative()
        known = var_linear(L) if var_t0 is None else as_variance("var_t0", var_t0)
        variance = float(scale.variance(known, estimate))
    if variance is None:
        raise PybootValueError("norm_ci needs a variance: give boot_out, t, var_t0 or L.")
    limits = normal_limits(centre - bias, variance, levels)
    return np.column_stack([levels, scale.back(limits.values)])


def _estimate_and_replicates(
    boot_out: Any, index: Any, t0: Any, t: Any
) -> tuple[float, FloatArray | None]:
    replicates = None if t is None else as_vector("t", t)
    if boot_out is None:
        if t0 is None:
            raise PybootValueError("norm_ci needs boot_out, or the estimate t0.")
        warn_unused("without boot_out", index=not np.array_equal(index, 0))
        return as_number("t0", t0), replicates
    result = as_interval_source(boot_out)
    column = column_of(result, index)
    estimate = original_value(result, column) if t0 is None else as_number("t0", t0)
    return estimate, result.t[:, column] if replicates is None else replicates
