# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
# mypy: allow-untyped-decorators
"""Answers SciPy's calls for single points from R's calls for whole subintervals."""

import math
from typing import Any

import cython
import numpy as np

from pyboot.core.errors import PybootValueError


def _symmetric(*nodes: float) -> list[float]:
    return [0.0] + [sign * node for node in nodes for sign in (-1, 1)]


# The Kronrod nodes on [-1, 1], in the order in which R passes them.
_NODES_21 = _symmetric(
    *(0.973906528517171720, 0.865063366688984511, 0.679409568299024406, 0.433395394129247191),
    *(0.148874338981631211, 0.995657163025808081, 0.930157491355708226, 0.780817726586416897),
    *(0.562757134668604683, 0.294392862701460198),
)
_NODES_15 = _symmetric(
    *(0.991455371120812639, 0.949107912342758525, 0.864864423359769073, 0.741531185599394440),
    *(0.586087235467691130, 0.405845151377397167, 0.207784955007898468),
)


@cython.final
@cython.cclass
class Sampler:
    """A vectorised `f`, which must not change its argument, and every evaluation made of it.

    QUADPACK only ever halves an interval, and begins each half at its centre. So the centres that
    can come next are known, and each tells us the nodes that will follow it.
    """

    f: Any
    lower: cython.double
    upper: cython.double
    has_lower: cython.bint
    has_upper: cython.bint
    by_centre: dict[float, tuple[float, float]]
    table: Any  # the points in its first row, and their values in the second
    cells: cython.double[:, ::1]
    first: cython.Py_ssize_t  # the latest interval's first column
    count: cython.Py_ssize_t
    unasked: cython.Py_ssize_t  # how many of that interval's points QUADPACK has yet to ask for

    def __init__(self, f: Any, lower: float, upper: float) -> None:
        self.f, self.lower, self.upper = f, lower, upper
        self.has_lower, self.has_upper = math.isfinite(lower), math.isfinite(upper)
        self.by_centre, self.first, self.count, self.unasked = {}, 0, 0, 0
        self.cells = self.table = np.empty((2, 256))
        if self.has_lower and self.has_upper:
            self.expect(lower, upper)
        else:
            self.expect(0.0, 1.0)

    def value_at(self, x: cython.double, /) -> Any:
        """The value of f at a point that QUADPACK asks for."""
        k: cython.Py_ssize_t
        if self.unasked <= 0 and x in self.by_centre:
            left, right = self.by_centre.pop(x)
            self.evaluate_interval(left, right)
        self.unasked -= 1
        for k in range(self.first, self.count):
            if self.cells[0, k] == x:
                return self.cells[1, k]
        self.make_room(1)  # a build of SciPy that rounds its nodes differently
        self.cells[0, self.count] = x
        self.evaluate(1)
        return self.cells[1, self.count - 1]

    def seen(self) -> Any:
        """The points so far in order, and the size of f at each."""
        order = self.table[0, : self.count].argsort()
        return self.table[0].take(order), abs(self.table[1].take(order))

    @cython.cfunc
    def expect(self, left: cython.double, right: cython.double) -> None:
        self.by_centre[self.to_x(0.5 * (left + right))] = left, right

    @cython.cfunc
    def to_x(self, t: cython.double) -> cython.double:
        """An infinite range is integrated over t in (0, 1]."""
        if self.has_upper:
            return t if self.has_lower else self.upper - (1 - t) / t
        return (self.lower if self.has_lower else 0.0) + (1 - t) / t

    @cython.cfunc
    def evaluate_interval(self, left: cython.double, right: cython.double) -> None:
        k: cython.Py_ssize_t
        nodes: list[float] = _NODES_21 if self.has_lower and self.has_upper else _NODES_15
        n: cython.Py_ssize_t = len(nodes)
        centre: cython.double = 0.5 * (left + right)
        self.make_room(2 * n)
        self.first = self.count
        for k in range(n):
            node: cython.double = nodes[k]
            self.cells[0, self.first + k] = self.to_x(centre + 0.5 * (right - left) * node)
        self.evaluate(n)
        if not (self.has_lower or self.has_upper):  # the whole line is folded at zero
            for k in range(n):
                self.cells[0, self.count + k] = -self.cells[0, self.first + k]
            self.evaluate(n)
        self.unasked = self.count - self.first
        self.expect(left, centre)
        self.expect(centre, right)

    @cython.cfunc
    def evaluate(self, n: cython.Py_ssize_t) -> None:
        """Fill in the values at the next `n` points."""
        k: cython.Py_ssize_t
        columns = slice(self.count, self.count + n)
        self.table[1, columns] = self.f(self.table[0, columns])
        for k in range(self.count, self.count + n):
            if self.cells[1, k] - self.cells[1, k] != 0:
                x, value = float(self.cells[0, k]), float(self.cells[1, k])
                raise PybootValueError(
                    f"non-finite function value: f({x:g}) = {value:g}. "
                    "Set the limits so that f is finite between them."
                )
        self.count += n

    @cython.cfunc
    def make_room(self, n: cython.Py_ssize_t) -> None:
        if self.count + n > self.cells.shape[1]:
            self.cells = self.table = np.hstack([self.table, self.table])
