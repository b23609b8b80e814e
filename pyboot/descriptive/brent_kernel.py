# cython: cdivision=True, infer_types=True
# mypy: allow-untyped-decorators
"""Brent's minimiser and root finder, with R's steps. They sit this low as bandwidths need them.

Brent (1973), *Algorithms for Minimization without Derivatives*, chapters 4 and 5.
"""

import math
import sys
from collections.abc import Callable, Generator
from typing import Any, NamedTuple, TypeVar

import cython

from pyboot.core.errors import warn

T = TypeVar("T")
_EPSILON = cython.declare(cython.double, sys.float_info.epsilon)
_GOLDEN = cython.declare(cython.double, (3.0 - math.sqrt(5.0)) * 0.5)
_RESOLUTION = cython.declare(cython.double, math.sqrt(sys.float_info.epsilon))
_TINY = cython.declare(cython.double, sys.float_info.min)


@cython.ccall
def finite_stand_in(value: float) -> float:
    """The value or, with R's warning, the largest double in place of one that is not finite."""
    if value - value == 0:
        return value
    if value < 0:
        warn("-Inf replaced by maximally negative value")
        return -sys.float_info.max
    warn(f"{'NA/NaN' if math.isnan(value) else 'Inf'} replaced by maximum positive value")
    return sys.float_info.max


def brent_steps(
    low: float,
    high: float,
    tol: float,
    seen: dict[float, float],
    first: Any = None,
    resolution: float = _RESOLUTION,
) -> Any:
    """The search for a minimum, as a generator that yields ``[x]`` and is sent the value there.

    It notes each value in `seen`, and begins at `first` if that is given. Points closer than
    `resolution` times their size are not told apart.
    """
    best: float = low + _GOLDEN * (high - low) if first is None else first
    f_best: float = finite_stand_in((yield [best]))
    second = third = best
    f_second = f_third = seen[best] = f_best
    step = earlier_step = 0.0
    while True:
        middle: float = (low + high) * 0.5
        least: float = resolution * abs(best) + max(tol / 3, _TINY)
        if not abs(best - middle) > 2 * least - (high - low) * 0.5:
            return best

        above = below = limit = 0.0
        if abs(earlier_step) > least:
            above, below = _parabola(
                best - second, f_best - f_second, best - third, f_best - f_third
            )
            limit, earlier_step = earlier_step, step
        if (
            abs(above) >= abs(below * 0.5 * limit)
            or above <= below * (low - best)
            or above >= below * (high - best)
        ):
            earlier_step = (high if best < middle else low) - best
            step = _GOLDEN * earlier_step
        else:
            step = above / below if below else math.nan  # as when huge values overflow
            if min(best + step - low, high - (best + step)) < 2 * least:
                step = least if best < middle else -least

        trial: float = best + (step if abs(step) >= least else least if step > 0 else -least)
        f_trial: float = finite_stand_in((yield [trial]))
        seen[trial] = f_trial
        if f_trial <= f_best:
            low, high = (low, best) if trial < best else (best, high)
            best, second, third = trial, best, second
            f_best, f_second, f_third = f_trial, f_best, f_second
            continue
        low, high = (trial, high) if trial < best else (low, trial)
        if f_trial <= f_second or second == best:
            second, f_second, third, f_third = trial, f_trial, second, f_second
        elif f_trial <= f_third or third in (best, second):
            third, f_third = trial, f_trial


@cython.cfunc
def _parabola(
    run_1: float, rise_1: float, run_2: float, rise_2: float
) -> tuple[cython.double, cython.double]:
    """The step to the vertex of a parabola through three points, over a positive denominator."""
    first, second = run_1 * rise_2, run_2 * rise_1
    above, below = run_2 * second - run_1 * first, (second - first) * 2
    return (-above, below) if below > 0 else (above, -below)


def drive(steps: Generator[list[float], Any, T], f: Callable[[list[float]], float]) -> T:
    """Send a generator the value of `f` at each point that it yields; return what it returns."""
    value = None
    while True:
        try:
            point = steps.send(value)
        except StopIteration as end:
            result: T = end.value
            return result
        value = f(point)


class Root(NamedTuple):
    """Where the search ended, and the width of the last interval that held the root."""

    root: float
    iterations: int
    precision: float
    converged: bool


def find_root(
    f: Callable[[float], float],
    lower: float,
    upper: float,
    f_lower: float,
    f_upper: float,
    tol: float,
    max_iterations: cython.longlong = 1000,
) -> Root:
    """Narrow an interval at whose ends `f` has the given values, of opposite signs."""
    if f_lower == 0 or f_upper == 0:
        return Root(lower if f_lower == 0 else upper, 0, 0.0, True)
    best, previous, opposite = upper, lower, lower
    f_best, f_previous, f_opposite = f_upper, f_lower, f_lower
    for iteration in range(max_iterations + 1):
        last_step = best - previous
        if abs(f_opposite) < abs(f_best):
            previous, best, opposite = best, opposite, best
            f_previous, f_best, f_opposite = f_best, f_opposite, f_best
        least_step, span = 2 * _EPSILON * abs(best) + tol / 2, opposite - best
        step = span / 2
        if abs(step) <= least_step or f_best == 0:
            return Root(best, iteration, abs(span), True)
        if abs(last_step) >= least_step and abs(f_previous) > abs(f_best):
            shrink = f_best / f_previous
            if previous == opposite:  # the secant
                top, bottom = span * shrink, 1 - shrink
            else:  # inverse quadratic interpolation
                old, new = f_previous / f_opposite, f_best / f_opposite
                top = shrink * (span * old * (old - new) - (best - previous) * (new - 1))
                bottom = (old - 1) * (new - 1) * (shrink - 1)
            top, bottom = abs(top), -bottom if top > 0 else bottom
            stays_inside = top < 0.75 * span * bottom - abs(least_step * bottom) / 2
            if stays_inside and top < abs(last_step * bottom / 2):
                step = top / bottom
        if abs(step) < least_step:
            step = least_step if step > 0 else -least_step
        previous, f_previous = best, f_best
        best, f_best = best + step, float(f(best + step))
        if f_best != 0 and (f_best > 0) == (f_opposite > 0):
            opposite, f_opposite = previous, f_previous
    return Root(best, max_iterations, abs(opposite - best), False)
