"""The multinomial probability of one vector of counts."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from pyboot.core.checks import as_flag, as_number
from pyboot.core.coerce import as_vector
from pyboot.core.errors import bad_value
from pyboot.distributions.discrete import dpois


def dmultinom(x: Any, size: float | None = None, prob: Any = None, log: bool = False) -> float:
    """The multinomial probability mass. R: ``stats::dmultinom``.

    Parameters
    ----------
    x : array_like
        The count in each class, rounded to whole numbers.
    size : int, optional
        The total, which must be the sum of `x`.
    prob : array_like
        The weight of each class; they are scaled to sum to 1.
    log : bool
        Return the logarithm.

    Examples
    --------
    >>> round(pb.dmultinom([1, 2, 1], prob=[1, 3, 1]), 6)
    0.1728
    """
    counts, weights = np.trunc(as_vector("x", x) + 0.5), as_vector("prob", prob)
    if len(counts) != len(weights):
        raise bad_value("prob", f"have one entry for each of the {len(counts)} counts in x", prob)
    if not (np.isfinite(weights).all() and (weights >= 0).all() and weights.any()):
        raise bad_value("prob", "be finite, not negative and not all 0", prob)
    if not ((counts >= 0) & (counts <= 2**53)).all():
        raise bad_value("x", "hold counts", x)
    total = float(counts.sum())
    if size is not None and as_number("size", size) != total:
        raise bad_value("size", f"be the sum of x, {total:.0f}", size)
    weights = weights / weights.max()
    # Independent Poisson counts, given their total: unlike log factorials, these do not cancel.
    means = total * (weights / weights.sum())
    log_mass = float(dpois(counts, means, log=True).sum() - dpois(total, total, log=True))
    return log_mass if as_flag("log", log) else math.exp(log_mass)
