"""Brent's method on an interval, for `optim` and `optimize`."""

from __future__ import annotations

import math

from pyboot.core.errors import bad_value
from pyboot.descriptive.minima import brent_steps
from pyboot.optimizers.method import Method, Task
from pyboot.optimizers.search import CONVERGED, Outcome, Search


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
        (low,), (high,) = task.bounds or ([-math.inf], [math.inf])
        if not math.isfinite(high - low):
            raise bad_value("lower and upper", "be finite for method='Brent'", (low, high))
        best = yield from brent_steps(low, high, task.control.reltol)
        value = yield [best]  # R asks for it once more
        return Outcome([best], value, math.nan, math.nan, CONVERGED)
