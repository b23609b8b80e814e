"""The nonparametric ABC interval: BCa's limits by numerical derivatives, with no resampling.

DiCiccio and Efron (1992), More accurate confidence intervals in exponential families,
*Biometrika* 79; Davison and Hinkley (1997), section 5.4.2.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from pyboot.core.checks import as_number, require_memory
from pyboot.core.errors import bad_value
from pyboot.core.types import FloatArray
from pyboot.distributions import qnorm
from pyboot.resampling.influence.jackknife import single_statistic
from pyboot.resampling.intervals.arguments import as_levels
from pyboot.resampling.intervals.methods import acceleration
from pyboot.resampling.result import UndefinedError
from pyboot.resampling.statistic.evaluator import Evaluator, make_evaluator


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
    step = 0.001 / evaluator.units if eps is None else as_number("eps", eps)
    if not 0 < step < 1:
        raise bad_value("eps", "be a small positive number", eps)
    weighted = _WeightedStatistic(evaluator, index, step)

    influence, bias = weighted.influence_and_bias()
    standard_error = math.hypot(*influence) / len(influence)
    # The limits lie along the least favourable direction, in which the statistic grows fastest.
    direction = influence / (len(influence) ** 2 * standard_error)
    speed = acceleration(influence)
    median_bias = speed + (weighted.curvature(direction) - bias) / standard_error

    scores = median_bias + qnorm((1 + np.outer(levels, [-1, 1])) / 2)
    distances = scores / (1 - speed * scores) ** 2
    limits = [[weighted.along(direction, distance) for distance in row] for row in distances]
    table = np.column_stack([levels, limits])
    return table[0] if len(levels) == 1 else table


class _WeightedStatistic:
    """The statistic as a function of the weights, and its derivatives at equal weights."""

    def __init__(self, evaluator: Evaluator, index: Any, step: float) -> None:
        self.strata, self.step = evaluator.strata, step
        self.equal = np.full(evaluator.units, 1 / evaluator.units)
        count = int(self.strata.max()) + 1
        require_memory(f"The table of {count:,} strata", 9.0 * count * evaluator.units)
        self.membership = (np.arange(count)[:, None] == self.strata).astype(np.float64).T
        _, self.statistic = single_statistic(evaluator, index)
        self.origin = self.statistic(self._shares(self.equal))

    def along(self, direction: FloatArray, distance: float) -> float:
        return self.statistic(self._shares(self.equal + distance * direction))

    def influence_and_bias(self) -> tuple[FloatArray, float]:
        """The slope towards each unit, and the bias that the bends in those directions imply."""
        n, step = len(self.equal), self.step
        ahead, behind = np.transpose(
            [(self._towards(unit, step), self._towards(unit, -step)) for unit in range(n)]
        )
        if not np.isfinite([*ahead, *behind, self.origin]).all():
            raise UndefinedError("The statistic is missing or infinite at or near equal weights.")
        if (ahead == behind).all():
            raise UndefinedError("The statistic does not change with its weights: no interval.")
        return (ahead - behind) / (2 * step), float(self._bend(ahead, behind).sum()) / n**2

    def curvature(self, direction: FloatArray) -> float:
        ahead, behind = self.along(direction, self.step), self.along(direction, -self.step)
        return float(self._bend(ahead, behind))

    def _bend(self, ahead: Any, behind: Any) -> Any:
        """Half the second derivative."""
        return (ahead - 2 * self.origin + behind) / (2 * self.step**2)

    def _towards(self, unit: int, step: float) -> float:
        weights = (1 - step) * self.equal
        weights[unit] += step
        return self.statistic(self._shares(weights))

    def _shares(self, weights: FloatArray) -> FloatArray:
        """The weights, scaled to sum to 1 in each stratum.

        Second differences carry the last bit of these totals into the sixth digit of the limits.
        So they come from the BLAS routine that R uses, with its operands the same way round.
        """
        from scipy.linalg.blas import dgemv

        if self.membership.shape[1] == 1:
            totals = dgemv(1.0, weights[None], self.membership[:, 0])
        else:
            totals = dgemv(1.0, self.membership, weights, trans=True)
        shares: FloatArray = weights / totals[self.strata]
        return shares
