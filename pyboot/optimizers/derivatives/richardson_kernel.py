# cython: cdivision=True, boundscheck=False, wraparound=False
# mypy: allow-untyped-decorators
"""Derivatives by Richardson's extrapolation, each with an estimate of its error.

The difference between the last two extrapolations estimates the error (Ridders, 1982, Advances in
Engineering Software 4, 75-76). It needs no further values of the function.

``ends[k, 0]`` and ``ends[k, 1]`` hold a function's values ahead of a point and behind it, at the
k-th of ever shorter `steps`, and `centre` holds those at the point. The values share each step, or
have one each. A result has four rows: the derivatives, their likely errors, the errors that would
matter, and the longest steps.
"""

import sys
from typing import Any

import cython
import numpy as np

from pyboot.core.materiality import DERIVATIVE_GAP

if cython.compiled:
    from cython.cimports.pyboot.core.buffers import doubles_of
    from cython.cimports.pyboot.distributions.libm import fabs, sqrt
else:
    from pyboot.core.buffers import doubles_of
    from pyboot.distributions.libm import fabs, sqrt

_EPSILON = cython.declare(cython.double, sys.float_info.epsilon)
_GAP = cython.declare(cython.double, DERIVATIVE_GAP)


def extrapolated(quotients: Any) -> Any:
    """The limit of a vector of central difference quotients at halving steps."""
    sequence = np.array(quotients, np.float64)
    return _extrapolate(doubles_of(sequence), len(sequence), 4)[0]


def slopes(steps: Any, ends: Any, centre: Any, side: Any) -> Any:
    """First derivatives. Where `side` is not 0, both ends of a step lie on one side of x."""
    value: _Value = _Value(steps, ends, centre)
    side = np.ascontiguousarray(side, np.float64)
    sides: cython.p_double = doubles_of(side)
    count: cython.Py_ssize_t = len(side)
    while value.advance():
        value.find_slope(sides[value.index % count] == 0)
    return value.table


def curvatures(steps: Any, ends: Any, centre: Any) -> Any:
    """Second derivatives."""
    value: _Value = _Value(steps, ends, centre)
    while value.advance():
        value.find_curvature()
    return value.table


@cython.final
@cython.cclass
class _Value:
    """Goes through the function's values one at a time, and fills a `table` with the results."""

    table: Any
    arrays: tuple[Any, Any, Any, Any]  # these own the memory behind the pointers
    steps: cython.p_double
    ends: cython.p_double
    centres: cython.p_double
    sequence: cython.p_double  # room for one term from each round
    results: cython.p_double
    rounds: cython.Py_ssize_t
    count: cython.Py_ssize_t
    steps_in_round: cython.Py_ssize_t
    index: cython.Py_ssize_t
    centre: cython.double
    height: cython.double  # the largest size of this value, which sets its rounding error

    def __init__(self, steps: Any, ends: Any, centre: Any) -> None:
        ends = np.ascontiguousarray(ends, np.float64)
        steps = np.ascontiguousarray(steps, np.float64)
        centre = np.ascontiguousarray(centre, np.float64)
        self.rounds, self.count, self.index = len(ends), len(centre), -1
        self.steps_in_round = steps.size // self.rounds
        self.table, sequence = np.empty((4, *ends.shape[2:])), np.empty(self.rounds)
        self.arrays = steps, ends, centre, sequence
        self.steps, self.ends = doubles_of(steps), doubles_of(ends)
        self.centres, self.sequence = doubles_of(centre), doubles_of(sequence)
        self.results = doubles_of(self.table)

    @cython.cfunc
    def advance(self) -> cython.bint:
        """Move to the next value, if there is one."""
        self.index += 1
        if self.index == self.count:
            return False
        self.centre = self.centres[self.index]
        self.height = fabs(self.centre)
        k: cython.Py_ssize_t
        for k in range(self.rounds):
            self.height = max(self.height, fabs(self.ahead(k)), fabs(self.behind(k)))
        return True

    @cython.cfunc
    def find_slope(self, is_central: cython.bint) -> None:
        k: cython.Py_ssize_t
        steepest: float = 0.0
        for k in range(self.rounds):
            self.sequence[k] = self.quotient(k)
            steepest = max(steepest, fabs(self.sequence[k]))
        value, error = _extrapolate(self.sequence, self.rounds, 4 if is_central else 2)
        shortest: float = self.step(self.rounds - 1)
        bend: float
        if is_central:
            # A narrow peak between the steps leaves their differences alone, but it shows in the
            # midpoints, which should tend to the value at the centre.
            for k in range(self.rounds):
                self.sequence[k] = (self.ahead(k) + self.behind(k)) / 2 - self.centre
            bend = fabs(self.sequence[0])
            error += fabs(_extrapolate(self.sequence, self.rounds, 4)[0]) / shortest
        else:
            bend = fabs(self.quotient(0) - self.quotient(1)) * self.step(0)
        # No optimum is located more closely than this, so a smaller slope is as good as zero.
        rounding: float = _EPSILON * self.height
        level: float = sqrt(50 * rounding) * sqrt(max(bend - 4 * rounding, 0.0))
        self.record(value, error + rounding / shortest, level / self.step(0) + 1e-9 * steepest)

    @cython.cfunc
    def find_curvature(self) -> None:
        k: cython.Py_ssize_t
        for k in range(self.rounds):
            difference: float = self.ahead(k) - 2 * self.centre + self.behind(k)
            self.sequence[k] = difference / (self.step(k) * self.step(k))
        value, error = _extrapolate(self.sequence, self.rounds, 4)
        shortest: float = self.step(self.rounds - 1)
        slope: float = self.quotient(self.rounds - 1)
        straight: float = sqrt(_EPSILON) * slope * (slope / self.height)  # less is as good as zero
        self.record(value, error + 4 * _EPSILON * self.height / (shortest * shortest), straight)

    @cython.cfunc
    def record(self, value: float, error: float, negligible: float) -> None:
        self.results[self.index] = value
        self.results[self.count + self.index] = error
        self.results[2 * self.count + self.index] = _GAP * fabs(value) + negligible
        self.results[3 * self.count + self.index] = self.step(0)

    @cython.cfunc
    def quotient(self, k: cython.Py_ssize_t) -> cython.double:
        return (self.ahead(k) - self.behind(k)) / (2 * self.step(k))

    @cython.cfunc
    def step(self, k: cython.Py_ssize_t) -> cython.double:
        return self.steps[k * self.steps_in_round + (self.index if self.steps_in_round > 1 else 0)]

    @cython.cfunc
    def ahead(self, k: cython.Py_ssize_t) -> cython.double:
        return self.ends[2 * k * self.count + self.index]

    @cython.cfunc
    def behind(self, k: cython.Py_ssize_t) -> cython.double:
        return self.ends[(2 * k + 1) * self.count + self.index]


@cython.cfunc
def _extrapolate(
    sequence: cython.p_double, n: cython.Py_ssize_t, gain: float
) -> tuple[cython.double, cython.double]:
    """The limit of a sequence whose leading error falls by `gain` from each term to the next.

    Also gives the change that the last round made. The sequence is overwritten.
    """
    coarser: float = sequence[0]
    weight: float = 1.0
    k: cython.Py_ssize_t
    remaining: cython.Py_ssize_t
    for remaining in range(n - 1, 0, -1):
        coarser, weight = sequence[0], weight * gain
        for k in range(remaining):
            sequence[k] = (sequence[k + 1] * weight - sequence[k]) / (weight - 1)
    return sequence[0], fabs(sequence[0] - coarser)
