"""Simulated annealing with a logarithmic cooling schedule.

Belisle (1992), Convergence theorems for a class of simulated annealing algorithms on R^d,
*Journal of Applied Probability* 29, 885-895.
"""

from __future__ import annotations

import math
from collections.abc import Callable

from pyboot.optimizers.control import Control
from pyboot.optimizers.search import CONVERGED, NOT_FINITE, Asking, Outcome, Point, Search
from pyboot.rng.state import STREAM

_E_MINUS_ONE = 1.7182818


def anneal(start: Point, control: Control, propose: Callable[[Point], Point] | None) -> Search:
    """Walk for ``maxit`` evaluations and return the best point met.

    Candidates come from `propose` or, without it, are normal steps that shrink as the walk cools.
    """
    before = STREAM.fingerprint()
    value = _comparable((yield start))
    fn_draws = STREAM.fingerprint() != before
    ask = _Rewinding().ask if fn_draws and propose is None else _ask
    point, best, lowest = start, start, value
    if control.trace:
        print(f"sann objective function values\ninitial       value {value:f}")
    for stage, first in enumerate(range(1, control.maxit, control.tmax), 1):
        temperature = control.temp / math.log(first + _E_MINUS_ONE)
        spread = 1.0 / control.temp * temperature
        end = min(first + control.tmax, control.maxit)
        for _ in range(first, end):
            candidate = propose(point) if propose else [x + spread * STREAM.normal() for x in point]
            offered = _comparable((yield from ask(candidate)))
            if offered <= value or STREAM.uniform() < math.exp((value - offered) / temperature):
                point, value = candidate, offered
                if value <= lowest:
                    best, lowest = point, value
        if control.trace and stage % control.REPORT == 0:
            print(f"iter {end - 1:8d} value {lowest:f}")
    if control.trace:
        print(f"final         value {lowest:f}\nsann stopped after {control.maxit - 1} iterations")
    return Outcome(best, lowest, control.maxit, math.nan, CONVERGED)


def _comparable(value: float) -> float:
    return value if math.isfinite(value) else NOT_FINITE


def _ask(point: Point) -> Asking[float]:
    value: float = yield point
    return value


class _Rewinding:
    """In R, an objective that draws resumes the stream where it left it, ignoring the walk."""

    def __init__(self) -> None:
        self._stream = STREAM.copy()

    def ask(self, point: Point) -> Asking[float]:
        STREAM.restore(self._stream)
        value: float = yield point
        self._stream = STREAM.copy()
        return value
