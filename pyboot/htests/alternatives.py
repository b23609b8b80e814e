"""P-values and critical values under each of R's three alternatives."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from pyboot.core.checks import as_choice, as_flag
from pyboot.core.types import FloatArray


def as_alternative(value: Any) -> str:
    """ "two.sided", "less" or "greater"; Python's spellings of the first are welcome."""
    spelled = value.replace("-", ".").replace("_", ".") if isinstance(value, str) else value
    return as_choice("alternative", spelled, ("two.sided", "less", "greater"))


def wants_exact(exact: Any, default: bool) -> bool:
    """The `exact` argument, where None leaves the choice to the test."""
    return default if exact is None else as_flag("exact", exact)


def sided_p_value(alternative: str, below: float, above: float) -> float:
    """The p-value, from the chances of a statistic as low and as high as the one seen."""
    if alternative == "two.sided":
        return min(2 * min(below, above), 1.0)
    return below if alternative == "less" else above


def symmetric_p_value(alternative: str, statistic: float, cdf: Callable[[float], float]) -> float:
    """The p-value of a statistic whose distribution is symmetric about 0."""
    return sided_p_value(alternative, cdf(statistic), cdf(-statistic))


def tail_area(alternative: str, conf_level: float) -> float:
    """The probability beyond each finite end of an interval."""
    return (1 - conf_level) / 2 if alternative == "two.sided" else 1 - conf_level


def sided_interval(
    alternative: str, lower: float, upper: float, ends: tuple[float, float] = (-math.inf, math.inf)
) -> FloatArray:
    """An interval within `ends`, left open on the side that the alternative points to."""
    lower = ends[0] if alternative == "less" else max(lower, ends[0])
    upper = ends[1] if alternative == "greater" else min(upper, ends[1])
    return np.array([lower, upper], np.float64)


def quotient(top: float, bottom: float) -> float:
    """A division that, as in R, is infinite or NaN where the divisor is 0."""
    return top / bottom if bottom else top * math.inf
