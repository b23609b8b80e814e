"""The minimum of a function on an interval. Brent's steps are in `minima_kernel`."""

from __future__ import annotations

from collections.abc import Callable, Generator
from typing import Any, TypeVar

from pyboot.descriptive.minima_kernel import brent_steps

T = TypeVar("T")


def minimise_on_interval(f: Callable[[float], float], low: float, high: float, tol: float) -> float:
    """A local minimiser of `f` between `low` and `high`, to within about `tol`."""
    best: float = drive(brent_steps(low, high, tol, {}), lambda point: f(point[0]))
    return best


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
