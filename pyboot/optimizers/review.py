"""Checks that a search which reports convergence is at the optimum, and mends it if not.

A search forecasts what it has left to gain from the evaluations that it made anyway. Only if that
might matter is the objective called again, so a healthy fit makes exactly R's calls.
"""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

from pyboot.core.errors import RDifferenceWarning, unwarned, warn
from pyboot.core.materiality import (
    LARGE_SHARE,
    LOG_LIKELIHOOD_SHORTFALL,
    NEGLIGIBLE_SHARE,
    PARAMETER_SHIFT,
    SMALL_OBJECTIVE,
    SMALL_SHARE,
)
from pyboot.descriptive.brent_kernel import drive
from pyboot.optimizers.method import Method, Task
from pyboot.optimizers.problem import OptimProblem
from pyboot.optimizers.refinement import refine
from pyboot.optimizers.search import (
    CONVERGED,
    ITERATION_LIMIT,
    Asking,
    Outcome,
    Point,
    Search,
    T,
    is_within,
)
from pyboot.rng.state import STREAM

_MARGIN = 3.0  # how many times too small a forecast gap may be
_VANISHED = 1e-9  # an optimal value below this share of the gap is zero
_VANISHED_PARAMETER = 1e-3  # and so is an optimal parameter below this share of its error
_RESIDUE = 1e-3  # the share of a parameter whose shift may account for all of an exact fit's value


class Shortfall(NamedTuple):
    """How far a search that went from `start` to `end` is from the `optimum`.

    `value` is the objective at `end`, and `gap` what could still be gained, both in the objective's
    own units and signed for minimising.

    Nothing tells us what an objective is. A log-likelihood is judged by the gap in its value, a
    mean or a small sum of squares by the gap as a share of its value, and an exact fit by its
    parameters.
    """

    value: float
    gap: float
    start: Point
    end: Point
    optimum: Point

    def is_material(self, margin: float = 1.0) -> bool:
        """Whether it matters, or would if it were `margin` times as large."""
        size, gap = abs(self.value - self.gap), self.gap * margin
        shift = PARAMETER_SHIFT / margin**0.5  # a gap grows with the square of the distance
        is_large = gap > LOG_LIKELIHOOD_SHORTFALL
        if gap <= NEGLIGIBLE_SHARE * size:
            return False
        if size <= _VANISHED * self.gap:
            return self._shifts(shift / 10 if is_large else shift, is_exact=True)
        if is_large or size > SMALL_OBJECTIVE:
            return is_large
        if gap > LARGE_SHARE * size and 10 * self.gap < size:
            # The parameters need hardly move, unless the whole value is only the residue of an
            # exact fit: what a tiny shift of theirs would add to zero.
            shift = min(shift, _RESIDUE * (self.gap / size) ** 0.5)
        return gap > SMALL_SHARE * size and self._shifts(shift, is_exact=False)

    def _shifts(self, share: float, is_exact: bool) -> bool:
        """Whether some parameter is off by over `share` of its size."""
        for end, best in zip(self.end, self.optimum, strict=True):
            error, size = abs(end - best), abs(best)
            if is_exact and size <= _VANISHED_PARAMETER * error:
                # Zero has no size, so the error is set against the length of the whole search.
                size = 5 * max(abs(a - b) for a, b in zip(self.start, self.optimum, strict=True))
            if error > share * size:
                return True
        return False


def is_suspect(task: Task, stop: Outcome) -> bool:
    """Whether the search's own evaluations leave room for a material shortfall."""
    unit = abs(task.control.fnscale)
    for gap, optimum in stop.forecasts:
        if gap * _MARGIN < NEGLIGIBLE_SHARE * abs(stop.value):  # a shortcut for most fits
            continue
        if not gap < math.inf:
            return True
        shortfall = Shortfall(stop.value * unit, gap * unit, task.start, stop.point, optimum)
        if shortfall.is_material(_MARGIN):
            return True
    return False


@contextlib.contextmanager
def off_the_record() -> Iterator[None]:
    """Drop our warnings and restore the random stream, around calls that R would not make."""
    saved = STREAM.copy()
    try:
        with unwarned():
            yield
    finally:
        STREAM.restore(saved)


def probe(search: Asking[T], value_at: Callable[[Point], float]) -> T:
    """Answer a search that tries points that R never would, where the objective may raise."""

    def tolerant(point: Point) -> float:
        try:
            return value_at(point)
        except Exception:
            return math.inf

    with off_the_record():
        return drive(search, tolerant)


def second_opinion(method: Method, task: Task, stop: Outcome) -> Search:
    """The local optimum if `stop` is materially short of it, and otherwise `stop` itself."""
    again = yield stop.point
    # BFGS may report the value of a neighbouring point, so one mismatch proves nothing.
    is_odd = math.isfinite(again) and again != stop.value
    if is_odd and not math.isclose(again, (yield stop.point), rel_tol=1e-12):
        return stop  # fn is random, so it has no optimum to find
    start = stop._replace(value=again)
    best: Outcome = yield from method.carry_on(task, start) or refine(start, task.bounds)
    unit, gap = abs(task.control.fnscale), stop.value - best.value
    if not math.isfinite(best.value) or best.value >= again or best.point == stop.point:
        return stop
    if math.isfinite(gap) and math.isfinite(again):
        # Where the optimum lies at infinity, as under separation, no parameter is the right one.
        further = yield from _value_beyond(task, stop.point, best.point)
        optimum = stop.point if further <= best.value else best.point
        if further < best.value:
            best = best._replace(code=ITERATION_LIMIT)
        if not Shortfall(
            stop.value * unit, gap * unit, task.start, stop.point, optimum
        ).is_material():
            return stop
    message = stop.message if best.code == stop.code else None
    evaluations = stop.evaluations + best.evaluations
    return Outcome(best.point, best.value, evaluations, stop.gradients, best.code, message)


def _value_beyond(task: Task, start: Point, end: Point) -> Asking[float]:
    """The value at twice the way from `start` to `end`: Inf out of bounds, -Inf on overflow."""
    point = [2 * x - x0 for x0, x in zip(start, end, strict=True)]
    if not all(map(math.isfinite, point)):
        return -math.inf
    if task.bounds is not None and not is_within(point, task.bounds):
        return math.inf
    value: float = yield point
    return value


def report(problem: OptimProblem, task: Task, stop: Outcome, best: Outcome) -> None:
    """Warn of a departure from R, with R's figures, or else of anything odd about its search."""
    if best is stop:
        problem.advise(task.start, stop)
        return
    fnscale = task.control.fnscale
    instead = "These figures are those of the local optimum."
    if best.code != CONVERGED:
        instead = "A further search was still gaining when it gave up, so fn may have no optimum."
    warn(
        f"R's steps end at par = {problem.show(stop.point)}, with value "
        f"{stop.value * fnscale:.7g} and convergence {stop.code}, which is "
        f"{abs((stop.value - best.value) * fnscale):.3g} short. {instead}",
        RDifferenceWarning,
    )
