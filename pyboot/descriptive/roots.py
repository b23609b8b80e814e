"""Brent's root finder with R's steps. It sits this low because a bandwidth rule needs it.

Brent (1973), Algorithms for Minimization without Derivatives, chapter 4.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from typing import NamedTuple


class Root(NamedTuple):
    """Where the search ended, and the width of the last interval that held the root."""

    root: float
    iterations: int
    precision: float
    converged: bool


class _Point(NamedTuple):
    x: float
    f: float


def find_root(
    function: Callable[[float], float],
    lower: float,
    upper: float,
    f_lower: float,
    f_upper: float,
    tol: float,
    max_iterations: int = 1000,
) -> Root:
    """Narrow an interval at whose ends `function` has the given values, of opposite signs."""
    if f_lower == 0 or f_upper == 0:
        return Root(lower if f_lower == 0 else upper, 0, 0.0, True)
    best = _Point(upper, f_upper)
    previous = opposite = _Point(lower, f_lower)
    for iteration in range(max_iterations + 1):
        last_step = best.x - previous.x
        if abs(opposite.f) < abs(best.f):
            previous, best, opposite = best, opposite, best
        least_step = 2 * sys.float_info.epsilon * abs(best.x) + tol / 2
        step = (opposite.x - best.x) / 2
        if abs(step) <= least_step or best.f == 0:
            return Root(best.x, iteration, abs(opposite.x - best.x), True)
        if abs(last_step) >= least_step and abs(previous.f) > abs(best.f):
            top, bottom = _interpolated_step(previous, best, opposite)
            stays_inside = (
                top < 0.75 * (opposite.x - best.x) * bottom - abs(least_step * bottom) / 2
            )
            if stays_inside and top < abs(last_step * bottom / 2):
                step = top / bottom
        if abs(step) < least_step:
            step = math.copysign(least_step, step) if step else -least_step
        previous, best = best, _Point(best.x + step, function(best.x + step))
        if best.f != 0 and (best.f > 0) == (opposite.f > 0):
            opposite = previous
    return Root(best.x, max_iterations, abs(opposite.x - best.x), False)


def _interpolated_step(previous: _Point, best: _Point, opposite: _Point) -> tuple[float, float]:
    """The secant or inverse quadratic step, as a fraction whose top is not negative."""
    span, shrink = opposite.x - best.x, best.f / previous.f
    if previous.x == opposite.x:
        top, bottom = span * shrink, 1 - shrink
    else:
        old, new = previous.f / opposite.f, best.f / opposite.f
        top = shrink * (span * old * (old - new) - (best.x - previous.x) * (new - 1))
        bottom = (old - 1) * (new - 1) * (shrink - 1)
    return (top, -bottom) if top > 0 else (-top, bottom)
