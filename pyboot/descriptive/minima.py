"""The minimum of a function on an interval, by golden sections and parabolas.

Brent (1973), *Algorithms for Minimization without Derivatives*, chapter 5.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Generator
from typing import Any, TypeVar, cast

from pyboot.core.errors import warn

T = TypeVar("T")
_GOLDEN = (3.0 - math.sqrt(5.0)) * 0.5
_RESOLUTION = math.sqrt(sys.float_info.epsilon)


def finite_stand_in(value: float) -> float:
    """The value or, with R's warning, the largest double in place of one that is not finite."""
    if math.isfinite(value):
        return value
    if value < 0:
        warn("-Inf replaced by maximally negative value")
        return -sys.float_info.max
    warn(f"{'NA/NaN' if math.isnan(value) else 'Inf'} replaced by maximum positive value")
    return sys.float_info.max


def minimise_on_interval(f: Callable[[float], float], low: float, high: float, tol: float) -> float:
    """A local minimiser of `f` between `low` and `high`, to within about `tol`."""
    return drive(brent_steps(low, high, tol, {}), lambda point: f(point[0]))


def drive(steps: Generator[list[float], Any, T], f: Callable[[list[float]], float]) -> T:
    """Send a generator the value of `f` at each point that it yields; return what it returns."""
    value = None
    while True:
        try:
            point = steps.send(value)
        except StopIteration as end:
            return cast(T, end.value)
        value = f(point)


def brent_steps(
    low: float, high: float, tol: float, seen: dict[float, float], first: float | None = None
) -> Generator[list[float], float, float]:
    """The search as a generator, which yields ``[x]`` and is sent the value there.

    It notes each value in `seen`, and begins at `first` if that is given.
    """
    best = second = third = low + _GOLDEN * (high - low) if first is None else first
    f_best = f_second = f_third = seen[best] = finite_stand_in((yield [best]))
    step = earlier_step = 0.0
    while True:
        middle = (low + high) * 0.5
        least = _RESOLUTION * abs(best) + max(tol / 3, sys.float_info.min)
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

        trial = best + (step if abs(step) >= least else least if step > 0 else -least)
        f_trial = seen[trial] = finite_stand_in((yield [trial]))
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


def _parabola(run_1: float, rise_1: float, run_2: float, rise_2: float) -> tuple[float, float]:
    """The step to the vertex of a parabola through three points, over a positive denominator."""
    first, second = run_1 * rise_2, run_2 * rise_1
    above, below = run_2 * second - run_1 * first, (second - first) * 2
    return (-above, below) if below > 0 else (above, -below)
