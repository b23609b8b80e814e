"""Brent's method on an interval, for `optim` and `optimize`."""

from __future__ import annotations

import math
import sys
from collections.abc import Iterator

import numpy as np

from pyboot.core.errors import bad_value
from pyboot.descriptive.brent_kernel import brent_steps
from pyboot.optimizers.forecast_kernel import from_parabola, is_level, neighbours
from pyboot.optimizers.method import Method, Task
from pyboot.optimizers.search import CONVERGED, Asking, Forecast, Outcome, Search

TOLERANCE = sys.float_info.epsilon**0.25  # the default of `optimize`; looser is not checked
_HALVINGS = 10  # a plateau is scanned down to a thousandth of the interval
_POWERS = 50  # and towards each end and zero, down to 2^-50 of it


class Brent(Method):
    """Narrows the interval between the bounds, by golden sections and parabolas."""

    name = "Brent"
    controls = frozenset({"fnscale", "reltol"})
    takes_bounds = True
    takes_start = False

    def search(self, task: Task) -> Search:
        if len(task.start) > 1:
            rule = "hold one value for method='Brent'"
            raise bad_value("par", rule, len(task.start), "Choose another method.")
        low, high = _interval(task)
        seen: dict[float, float] = {}
        best = yield from brent_steps(low, high, task.control.reltol, seen)
        value = yield [best]  # R asks for it once more
        forecasts: tuple[Forecast, ...] = ()
        if len(seen) > 2 and is_level(seen):
            forecasts = ((math.inf, [best]),)
        elif task.control.reltol <= TOLERANCE:
            forecasts = (from_parabola(seen, best, low, high),)
        return Outcome([best], value, math.nan, math.nan, CONVERGED, forecasts=forecasts)

    def carry_on(self, task: Task, stop: Outcome) -> Search:
        """Find a way off a plateau, if need be, and narrow the interval as far as doubles allow."""
        low, high = _interval(task)
        (best,), level = stop.point, _comparable(stop.value)
        seen = {best: level}
        reach = max(task.control.reltol, TOLERANCE * abs(best))
        for x in (best - reach, best + reach, *_scan(low, high)):
            if low < x < high:
                seen[x] = _comparable((yield [x]))
                if not is_level(seen) and (seen[x] < level or abs(x - best) <= 2 * reach):
                    break
        best = min(seen, key=seen.__getitem__)
        left, right = neighbours(seen, best, low, high)
        best, value = yield from _narrow(left, right, best)
        is_at_a_limit = min(best - low, high - best, abs(best)) <= 1e-7 * abs(best) + 1e-14 * (
            high - low
        )
        if is_at_a_limit and abs(best - stop.point[0]) < 0.01 * (high - low):
            return stop  # R is as near to an end, or to zero, as its tolerance lets it come
        return stop._replace(point=[best], value=value)


def _interval(task: Task) -> tuple[float, float]:
    (low,), (high,) = task.bounds or ([-math.inf], [math.inf])
    if not math.isfinite(high - low):
        raise bad_value("lower and upper", "be finite for method='Brent'", (low, high))
    if low >= high:
        raise bad_value("lower", f"be below upper, {high:g}, for method='Brent'", low)
    return low, high


def _comparable(value: float) -> float:
    return value if math.isfinite(value) else sys.float_info.max


def _scan(low: float, high: float) -> Iterator[float]:
    """Points all over the interval, the likeliest to leave a plateau first."""
    width = high - low
    anchors = [(low, 1), (high, -1), *([(0.0, 1), (0.0, -1)] if low < 0 < high else [])]
    for depth in range(1, _HALVINGS + 1):
        yield from (low + width * np.arange(1, 2**depth, 2) / 2**depth).tolist()
        if depth in (4, 7):
            for power in np.arange(4, _POWERS, 1 if depth == 4 else 0.23).tolist():
                yield from (anchor + sign * width * 0.5**power for anchor, sign in anchors)


def _narrow(left: float, right: float, best: float) -> Asking[tuple[float, float]]:
    seen: dict[float, float] = {}
    best = yield from brent_steps(left, right, 1e-16 * (right - left), seen, best)
    return best, seen[best]
