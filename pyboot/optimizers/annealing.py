"""Simulated annealing with a logarithmic cooling schedule.

Belisle (1992), Convergence theorems for a class of simulated annealing algorithms on R^d,
*Journal of Applied Probability* 29, 885-895.
"""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable

from pyboot.optimizers.arguments import OptimControl
from pyboot.optimizers.method import ITERATIVE_CONTROLS, Method, Task
from pyboot.optimizers.search import CONVERGED, NOT_FINITE, Outcome, Point, Search
from pyboot.rng.state import STREAM

_E_MINUS_ONE = 1.7182818


class Annealing(Method):
    """A random walk that accepts ever fewer uphill steps. It always runs to ``maxit``."""

    name = "SANN"
    controls = ITERATIVE_CONTROLS | {"REPORT", "tmax", "temp"}
    defaults = {"maxit": 10_000, "REPORT": 100}  # noqa: RUF012
    gr_proposes = True

    def search(self, task: Task) -> Search:
        return _anneal(task.start, task.control, task.propose)


def _anneal(
    start: Point, control: OptimControl, propose: Callable[[Point], Point] | None
) -> Search:
    """Walk for ``maxit`` evaluations and return the best point met.

    Candidates come from `propose` or, without it, are normal steps that shrink as the walk cools.
    """
    before = STREAM.fingerprint()
    value = _comparable((yield start))
    may_draw = propose is not None or STREAM.fingerprint() != before
    users_turn = _UsersDraws() if may_draw else contextlib.nullcontext()
    point, best, lowest = start, start, value
    if control.trace:
        print(f"sann objective function values\ninitial       value {value:f}")
    for stage, first in enumerate(range(1, control.maxit, control.tmax), 1):
        temperature = control.temp / math.log(first + _E_MINUS_ONE)
        spread = 1.0 / control.temp * temperature
        end = min(first + control.tmax, control.maxit)
        for _ in range(first, end):
            candidate = point if propose else [x + spread * STREAM.normal() for x in point]
            with users_turn:
                candidate = propose(point) if propose else candidate
                offered = _comparable((yield candidate))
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


class _UsersDraws:
    """As in R, a user's function that draws resumes the stream where the last such call left it.

    The walk's own draws in between do not count for it.
    """

    def __init__(self) -> None:
        self._left_at = STREAM.copy()

    def __enter__(self) -> None:
        self._walk = STREAM.copy()
        STREAM.restore(self._left_at)
        self._before = STREAM.fingerprint()

    def __exit__(self, *_: object) -> None:
        if STREAM.fingerprint() == self._before:
            STREAM.restore(self._walk)
        else:
            self._left_at = STREAM.copy()
