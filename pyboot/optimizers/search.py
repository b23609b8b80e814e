"""What every method has in common.

A method is a generator, a *search*. It yields a point and is sent the objective's value there, or
yields a `GradientRequest` and is sent the gradient. It never calls the objective, so one driver can
run a single search and another can advance thousands together. Searches always minimise, and see
points and values already divided by ``parscale`` and ``fnscale``. A search may reuse a
point's list once it has been answered.
"""

from __future__ import annotations

import operator
from collections.abc import Generator
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from pyboot.core.types import FloatArray

T = TypeVar("T")
Point: TypeAlias = list[float]
Bounds: TypeAlias = tuple[Point, Point]
Forecast: TypeAlias = tuple[float, Point]  # the gain that may be left, and the optimum's place
Asking: TypeAlias = Generator[Point, Any, T]

# R's convergence codes.
CONVERGED = 0
ITERATION_LIMIT = 1
DEGENERATE_SIMPLEX = 10
LINE_SEARCH_FAILED = 52

# What the methods that only compare values put in place of NaN and infinities.
NOT_FINITE = 1e35


class GradientRequest(list[float]):
    """A point at which the user's gradient is wanted, not the objective."""


class Outcome(NamedTuple):
    """Where a search ended. A count is NaN where R reports NA."""

    point: Point
    value: float
    evaluations: float
    gradients: float
    code: int
    message: str | None = None
    forecasts: tuple[Forecast, ...] = ()  # empty if the user's own limits ended the search
    restarted: bool = False  # fn tied on Nelder-Mead's first simplex, but not on a smaller one
    flat: bool = False  # fn tied on both of those


Search: TypeAlias = Asking[Outcome]


class SearchError(Exception):
    """A search cannot go on. Its driver reports `what` at `point`, in the user's units."""

    def __init__(self, what: str, point: Point, fix: str) -> None:
        self.what, self.point, self.fix = what, point, fix

    def in_row(self, row: int) -> SearchError:
        """The same error, naming one of many problems."""
        return SearchError(f"{self.what} for row {row}", self.point, self.fix)


def limits_of(bounds: Bounds | None, n: int) -> tuple[FloatArray, FloatArray]:
    """The lower and the upper bounds of n parameters as arrays, infinite if there are none."""
    lower, upper = np.array(bounds or ([-np.inf] * n, [np.inf] * n))
    return lower, upper


def is_within(point: Point, bounds: Bounds) -> bool:
    """Whether a point lies on or between the bounds."""
    return all(map(operator.le, bounds[0], point)) and all(map(operator.le, point, bounds[1]))


def bad_start(value: float, start: Point) -> SearchError:
    """The error for an objective that is not finite where the search begins."""
    kind = "NaN" if value != value else "infinite"
    fix = "Start where it is finite, and check the data for missing values."
    return SearchError(f"fn is {kind} at the start", start, fix)


def overflow(point: Point) -> SearchError:
    """The error for a search that has run off to infinity."""
    fix = "fn may have no minimum; to maximise it, use control={'fnscale': -1}."
    return SearchError("The search overflowed", point, fix)
