"""The nonparametric ABC interval: BCa's limits by numerical derivatives, with no resampling.

DiCiccio and Efron (1992), More accurate confidence intervals in exponential families,
*Biometrika* 79; Davison and Hinkley (1997), section 5.4.2.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from pyboot.core.checks import as_number
from pyboot.core.errors import bad_value
from pyboot.core.types import FloatArray
from pyboot.distributions import qnorm
from pyboot.resampling.influence.jackknife import single_statistic
from pyboot.resampling.influence.selection import UndefinedError
from pyboot.resampling.intervals.arguments import as_levels
from pyboot.resampling.intervals.methods import acceleration
from pyboot.resampling.statistic.evaluator import make_evaluator


def abc_ci(
    data: Any,
    statistic: Callable[..., Any],
    index: int | str = 0,
    strata: Any = None,
    conf: float | Sequence[float] = 0.95,
    eps: float | None = None,
    **kwargs: Any,
) -> FloatArray:
    """Approximate bootstrap confidence (ABC) limits. R: ``boot::abc.ci``.

    Parameters
    ----------
    data : vector, matrix or DataFrame
    statistic : callable
        ``statistic(data, w, **kwargs)``, a smooth function of weights that sum to 1 in each
        stratum. At the limits some weights may be negative.
    index : int or str, default 0
    strata : array_like or column name, optional
    conf : float or sequence of float, default 0.95
    eps : float, default ``0.001 / n``
        The step of the numerical derivatives.

    Returns
    -------
    ndarray
        The level, the lower limit and the upper limit; a row of them for each of several levels.

    Examples
    --------
    >>> pb.abc_ci(pb.data("cd4"), pb.corr).round(3)
    array([0.95 , 0.521, 0.851])
    """
    levels = as_levels("conf", conf)
    evaluator = make_evaluator(data, statistic, stype="w", strata=strata, kwargs=kwargs)
    n, codes = evaluator.units, evaluator.strata
    step = 0.001 / n if eps is None else as_number("eps", eps)
    if not 0 < step < 1:
        raise bad_value("eps", "be a small positive number", eps)

    equal = np.full(n, 1 / n)
    t0, weighted = single_statistic(evaluator, index)

    def at(weights: FloatArray) -> float:
        return weighted(weights / np.bincount(codes, weights=weights)[codes])

    # First and second derivatives in the direction of each observation.
    moved = np.array([[at(_towards(equal, j, by)) for by in (step, -step)] for j in range(n)])
    if not (np.isfinite(moved).all() and math.isfinite(t0)):
        raise UndefinedError("The statistic is missing or infinite at or near equal weights.")
    influence = (moved[:, 0] - moved[:, 1]) / (2 * step)
    second = (moved[:, 0] - 2 * t0 + moved[:, 1]) / step**2
    if not influence.any():
        raise UndefinedError("The statistic does not change with its weights: no interval.")
    standard_error = math.hypot(*influence) / n
    bias, speed = second.sum() / (2 * n * n), acceleration(influence)

    # The limits lie along the least favourable direction, in which the statistic grows fastest.
    direction = influence / (n * n * standard_error)
    bend = at(equal + step * direction) - 2 * t0 + at(equal - step * direction)
    curvature = bend / (2 * step * step * standard_error)
    tails = (1 + np.outer(levels, [-1, 1])) / 2
    scores = speed - (bias / standard_error - curvature) + qnorm(tails)
    distances = scores / (1 - speed * scores) ** 2
    limits = [[at(equal + distance * direction) for distance in row] for row in distances]
    table = np.column_stack([levels, limits])
    return table[0] if len(levels) == 1 else table


def _towards(weights: FloatArray, unit: int, step: float) -> FloatArray:
    moved = (1 - step) * weights
    moved[unit] += step
    return moved
