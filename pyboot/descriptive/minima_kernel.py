# cython: cdivision=True
# mypy: allow-untyped-decorators
"""The steps to the minimum of a function on an interval, by golden sections and parabolas.

Brent (1973), *Algorithms for Minimization without Derivatives*, chapter 5.
"""

import math
import sys
from typing import Any

import cython

from pyboot.core.errors import warn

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
    """The search as a generator, which yields ``[x]`` and is sent the value there.

    It notes each value in `seen`, and begins at `first` if that is given. Points closer than
    `resolution` times their size are not told apart.
    """
    best: float
    second: float
    third: float
    f_best: float
    f_second: float
    f_third: float
    step: float
    earlier_step: float
    above: float
    below: float
    limit: float
    best = second = third = low + _GOLDEN * (high - low) if first is None else first
    f_best = f_second = f_third = seen[best] = finite_stand_in((yield [best]))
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
