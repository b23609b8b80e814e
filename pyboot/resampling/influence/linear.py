"""The linear approximation to a statistic, and its cumulants.

Davison and Hinkley (1997), sections 2.7 and 3.2.1.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from pyboot.core.checks import as_number
from pyboot.core.errors import PybootValueError, warn_unused
from pyboot.core.types import FloatArray
from pyboot.descriptive.sums_kernel import total
from pyboot.resampling.groups import stratum_codes, stratum_sizes
from pyboot.resampling.influence.values import empinf
from pyboot.resampling.result import (
    BootResult,
    as_influence,
    as_result,
    column_of,
    evaluator_of,
    original_value,
)


def linear_approx(
    boot_out: BootResult,
    L: Any = None,
    index: int | str = 0,
    type: str | None = None,
    t0: float | None = None,
    t: Any = None,
    **kwargs: Any,
) -> FloatArray:
    """The linear approximation to each replicate. R: ``boot::linear.approx``.

    Parameters
    ----------
    boot_out : result of `boot`
    L : array_like, optional
        Influence values; by default from `empinf`, which gets `index`, `type`, `t` and `kwargs`.
    index : int or str, default 0
    type : str, optional
    t0, t : optional
        The original value and the replicates of a statistic that is not in `boot_out`.

    Examples
    --------
    >>> pb.set_seed(1)
    >>> b = pb.boot(pb.data("city"), lambda d, w: sum(d["x"] * w) / sum(d["u"] * w), 199, stype="w")
    >>> round(pb.cor(pb.linear_approx(b), b.t[:, 0]), 1)
    1.0
    """
    result = as_result(boot_out)
    evaluator = evaluator_of(result)
    if L is not None:
        warn_unused("when L is given", type=type, t=t, **dict.fromkeys(kwargs, True))
    elif t is not None and t0 is None:
        raise PybootValueError("t needs t0, the same statistic on the original data.")
    column = column_of(result, index)
    origin = original_value(result, column) if t0 is None else as_number("t0", t0)
    if L is None:
        influence = empinf(result, type=type, index=index, t=t, **kwargs)
    else:
        influence = as_influence(L, evaluator.units)
    slopes = influence / stratum_sizes(evaluator.strata)
    return origin + np.concatenate([counts @ slopes for counts in result.count_blocks()])


def var_linear(L: Any, strata: Any = None) -> float:
    """The variance of the linear approximation with influence values `L`. R: ``boot::var.linear``.

    Parameters
    ----------
    L : array_like
        Influence values, as from `empinf`.
    strata : array_like, optional
        The stratum of each value.

    Examples
    --------
    >>> pb.var_linear([-3, -1, 0, 4])
    1.625
    """
    return _power_sum(L, strata, 2)


def k3_linear(L: Any, strata: Any = None) -> float:
    """The third cumulant of the linear approximation. R: ``boot::k3.linear``.

    Parameters
    ----------
    L : array_like
        Influence values, as from `empinf`.
    strata : array_like, optional
        The stratum of each value.

    Examples
    --------
    >>> pb.k3_linear([-3, -1, 0, 4])
    0.5625
    """
    return _power_sum(L, strata, 3)


def _power_sum(L: Any, strata: Any, power: int) -> float:
    influence = as_influence(L)
    slopes = influence / stratum_sizes(stratum_codes(strata, len(influence)))
    with np.errstate(over="ignore", invalid="ignore"):
        return float(total(slopes**power))
