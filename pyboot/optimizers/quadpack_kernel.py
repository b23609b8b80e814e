# cython: boundscheck=False, wraparound=False, cdivision=True, binding=False
# mypy: allow-untyped-decorators
"""The QUADPACK routines that R and SciPy share, on a function that takes R's arrays of points.

Piessens, de Doncker-Kapenga, Überhuber and Kahaner (1983), *QUADPACK*: QAGS and QAGI.
"""

import functools
import math
from typing import Any, NamedTuple

import cython
import numpy as np

from pyboot.core.errors import PybootValueError
from pyboot.core.materiality import INTEGRAL_GAP
from pyboot.core.scipy_routines import quadpack

if cython.compiled:
    from cython.cimports.cpython.pycapsule import PyCapsule_New, PyCapsule_SetContext
    from cython.cimports.pyboot.core.buffers import doubles_of, integers_of
    from cython.cimports.pyboot.distributions.libm import fabs, isfinite
else:
    from pyboot.core.buffers import doubles_of, integers_of
    from pyboot.distributions.libm import fabs, isfinite

STEEP = 100.0  # a ratio of neighbouring values that no resolved function shows around a peak
_ERROR_OVERSTATED = 50.0  # QUADPACK reports an error of 5% when its rules differ by under 0.1%
_HIDDEN_MARGIN = 10.0  # the mass behind a cliff is only a guess
_NULL_RULES = 2.0  # their sizes are added up
_empty: Any = cython.declare(object, np.empty)
_ARRAY: Any = cython.declare(object, np.ndarray)
_DOUBLE: Any = cython.declare(object, np.dtype(np.float64))
# R's message for each of QUADPACK's status codes.
_MESSAGES = (
    "OK",
    "maximum number of subdivisions reached",
    "roundoff error was detected",
    "extremely bad integrand behaviour",
    "roundoff error is detected in the extrapolation table",
    "the integral is probably divergent",
    "the input is invalid",
)


class Integral(NamedTuple):
    """What QUADPACK reports. Its `status` is 0 for success."""

    value: float
    error: float
    subdivisions: int
    status: int = 0

    @property
    def message(self) -> str:
        return _MESSAGES[self.status]

    @property
    def has_sound_error(self) -> bool:
        """Whether it succeeded, or only rounding kept it from the accuracy asked for."""
        return self.status in (0, 2, 4)


def _kronrod_rule(*positive_nodes: float) -> Any:
    """Three rows: the nodes on [-1, 1] in the order in which R passes them, and two null rules.

    A null rule gives 0 for every polynomial up to some degree. These two have the highest degrees.
    The first is the difference between QUADPACK's two rules, on which its error estimate rests.
    That can vanish by chance, but hardly together with the second (Berntsen and Espelid, 1991,
    "Error estimation in automatic quadrature routines", ACM TOMS 17).
    """
    nodes = np.array([0.0] + [sign * node for node in positive_nodes for sign in (-1, 1)])
    even = 1 / (nodes[:, None] - nodes + np.eye(len(nodes))).prod(axis=1)
    return np.array([nodes, *(2 * rule / abs(rule).sum() for rule in (even, even * nodes))])


_RULE_21 = _kronrod_rule(
    *(0.973906528517171720, 0.865063366688984511, 0.679409568299024406, 0.433395394129247191),
    *(0.148874338981631211, 0.995657163025808081, 0.930157491355708226, 0.780817726586416897),
    *(0.562757134668604683, 0.294392862701460198),
)
_RULE_15 = _kronrod_rule(
    *(0.991455371120812639, 0.949107912342758525, 0.864864423359769073, 0.741531185599394440),
    *(0.586087235467691130, 0.405845151377397167, 0.207784955007898468),
)


@cython.final
@cython.cclass
class Integrand:
    """A `UserFunction` that answers SciPy's calls for single points, and keeps every evaluation.

    R calls f once for all the nodes of a subinterval. QUADPACK only ever halves an interval, and
    begins each half at its centre. So the centres that can come next are known, and each tells us
    the nodes that will follow it.
    """

    f: Any
    lower: cython.double
    upper: cython.double
    has_lower: cython.bint
    has_upper: cython.bint
    rule: cython.p_double
    nodes: cython.Py_ssize_t
    # By its centre, each half that may come next: its ends, and half of its parent's null rules.
    halves: dict[float, tuple[float, float, float]]
    failure: Any  # what f raised, which cannot pass through QUADPACK's C
    pieces: Any  # the integral over each subinterval
    table: Any  # a row for each point, with the value there
    cells: cython.p_double
    room: cython.Py_ssize_t
    count: cython.Py_ssize_t
    first: cython.Py_ssize_t  # the latest interval's first row
    unasked: cython.Py_ssize_t  # how many of that interval's points QUADPACK has yet to ask for

    def __init__(self, f: Any, lower: float, upper: float) -> None:
        self.f, self.lower, self.upper, self.failure = f, lower, upper, None
        self.has_lower, self.has_upper = isfinite(lower), isfinite(upper)
        self.halves, self.first, self.count, self.unasked, self.room = {}, 0, 0, 0, 512
        self.table = _empty((self.room, 2))
        self.cells = doubles_of(self.table)
        if self.has_lower and self.has_upper:
            self.rule, self.nodes = doubles_of(_RULE_21), 21
            self.expect(lower, upper, 0.0)
        else:
            self.rule, self.nodes = doubles_of(_RULE_15), 15
            self.expect(0.0, 1.0, 0.0)

    def integral(self, relative: float, absolute: float, limit: int) -> Integral:
        """Integrate to the given tolerances, on at most `limit` subintervals."""
        callback = _as_callback(self)
        settings = ((), True, absolute, relative, limit)  # no extra arguments, and all the details
        if self.has_lower and self.has_upper:
            found = quadpack._qagse(callback, self.lower, self.upper, *settings)
        else:
            open_side: cython.int = 1 if self.has_lower else -1 if self.has_upper else 2
            found = quadpack._qagie(callback, self.to_x(1), open_side, *settings)
        if self.failure is not None:
            raise self.failure
        value, error, details, status = found
        self.pieces = details["rlist"][: details["last"]]
        return Integral(value, error, len(self.pieces), status)

    @cython.cfunc
    def value_at(self, x: cython.double) -> cython.double:
        """The value of f at a point that QUADPACK asks for."""
        k: cython.Py_ssize_t
        if self.unasked <= 0 and x in self.halves:
            left, right, _ = self.halves.pop(x)
            self.evaluate_interval(left, right)
        self.unasked -= 1
        for k in range(self.first, self.count):
            if self.cells[2 * k] == x:
                return self.cells[2 * k + 1]
        self.evaluate(np.array([x]), 1)  # a build of SciPy that rounds its nodes differently
        return self.cells[2 * self.count - 1]

    def seen(self) -> Any:
        """The points so far, and the size of f at each."""
        return self.table[: self.count, 0], abs(self.table[: self.count, 1])

    def may_be_wrong(self, value: float, error: float) -> bool:
        """Whether the evaluations cast doubt on the integral's `value` and `error`."""
        mass, hidden = self.mass_and_hidden_mass()
        material: float = INTEGRAL_GAP * max(mass, fabs(value))
        if not (error < _ERROR_OVERSTATED * material and _HIDDEN_MARGIN * hidden <= material):
            return True
        unresolved: float = 0.0
        share: float
        for _, _, share in self.halves.values():
            unresolved += share
        if not unresolved > _NULL_RULES * material:
            return False
        # No rule resolves a singularity, but then the value is an extrapolation, not a plain sum.
        return bool(fabs(self.pieces.sum() - value) <= 1e-9 * material)

    @cython.cfunc
    def mass_and_hidden_mass(self) -> tuple[cython.double, cython.double]:
        """Roughly the integral of |f|, and the most that a cliff between two points might hide."""
        n: cython.Py_ssize_t = self.count
        ordering = self.table[:n, 0].argsort().astype(np.int64, copy=False)
        order: cython.p_longlong = integers_of(ordering)
        steep: float = STEEP
        mass: float = 0.0
        hidden: float = 0.0
        k: cython.Py_ssize_t
        for k in range(n):
            here: float = self.size(order, k)
            before: float = self.size(order, k - 1)
            after: float = self.size(order, k + 1)
            rises: cython.bint = here > steep * max(before, self.size(order, k - 2))
            falls: cython.bint = here > steep * max(after, self.size(order, k + 2))
            if rises and falls and here > 1e-300:
                return 0.0, math.inf  # a lone point on the flank of a peak, however faint
            if k > 0:
                mass += min(before, here) * self.gap_before(order, k)
                if rises and 2 * here > after:
                    hidden = max(hidden, here * self.gap_before(order, k))
            if k + 1 < n and falls and 2 * here > before:
                hidden = max(hidden, here * self.gap_before(order, k + 1))
        return mass, hidden

    @cython.cfunc
    @cython.exceptval(check=False)
    def size(self, order: cython.p_longlong, k: cython.Py_ssize_t) -> cython.double:
        """|f| at the k-th point from the left; 0 beyond the ends."""
        return fabs(self.cells[2 * order[k] + 1]) if 0 <= k < self.count else 0.0

    @cython.cfunc
    @cython.exceptval(check=False)
    def gap_before(self, order: cython.p_longlong, k: cython.Py_ssize_t) -> cython.double:
        return self.cells[2 * order[k]] - self.cells[2 * order[k - 1]]

    @cython.cfunc
    def expect(self, left: float, right: float, unresolved: float) -> None:
        self.halves[self.to_x(0.5 * (left + right))] = left, right, unresolved

    @cython.cfunc
    @cython.exceptval(check=False)
    def to_x(self, t: float) -> cython.double:
        """An infinite range is integrated over t in (0, 1]."""
        if self.has_upper:
            return t if self.has_lower else self.upper - (1 - t) / t
        return (self.lower if self.has_lower else 0.0) + (1 - t) / t

    @cython.cfunc
    def evaluate_interval(self, left: float, right: float) -> None:
        centre: float = 0.5 * (left + right)
        radius: float = 0.5 * (right - left)
        n: cython.Py_ssize_t = self.nodes
        k: cython.Py_ssize_t
        self.first = self.count
        side: cython.int
        for side in range(1 if self.has_lower or self.has_upper else 2):  # the line is folded at 0
            points = _empty(n)
            x: cython.p_double = doubles_of(points)
            for k in range(n):
                x[k] = (-1 if side else 1) * self.to_x(centre + radius * self.rule[k])
            self.evaluate(points, n)
        self.unasked = self.count - self.first
        unresolved: float = self.null_rules(centre, radius)
        self.expect(left, centre, unresolved / 2)
        self.expect(centre, right, unresolved / 2)

    @cython.cfunc
    def null_rules(self, centre: float, radius: float) -> cython.double:
        """The joint size of both null rules on the latest interval."""
        even: float = 0.0
        odd: float = 0.0
        row: cython.Py_ssize_t
        for row in range(self.count - self.first):
            k: cython.Py_ssize_t = row % self.nodes
            value: float = self.cells[2 * (self.first + row) + 1]
            if not (self.has_lower and self.has_upper):
                t: float = centre + radius * self.rule[k]
                value = value / t / t
            even += self.rule[self.nodes + k] * value
            odd += self.rule[2 * self.nodes + k] * value
        if fabs(even) <= 1e-12 * fabs(odd):  # f is odd about the centre, where the rule is exact
            return 0.0
        return radius * (fabs(even) + fabs(odd))

    @cython.cfunc
    def evaluate(self, points: Any, n: cython.Py_ssize_t) -> None:
        """Add `n` points and their values to the table."""
        if self.count + n > self.room:
            larger = _empty((2 * self.room, 2))
            larger[: self.room] = self.table
            self.table, self.cells, self.room = larger, doubles_of(larger), 2 * self.room
        k: cython.Py_ssize_t
        x: cython.p_double = doubles_of(points)
        for k in range(n):  # before f has the chance to change them
            self.cells[2 * (self.count + k)] = x[k]
        values = self.call(points, n)
        y: cython.p_double = doubles_of(values)
        for k in range(n):
            if not isfinite(y[k]):
                raise PybootValueError(
                    f"non-finite function value: f({self.table[self.count, 0]:g}) = {values[k]:g}. "
                    "Set the limits so that f is finite between them."
                )
            self.cells[2 * self.count + 1] = y[k]
            self.count += 1

    @cython.cfunc
    def call(self, points: Any, n: cython.Py_ssize_t) -> Any:
        """Call f for `n` values. The overhead of ``f.vector`` would equal the cost of a small f."""
        if self.f.extras:
            values = self.f(points)
        else:
            try:
                values = self.f.function(points)
            except Exception as error:
                self.f.annotate(error, self.newest_points(n))
                raise
        if type(values) is not _ARRAY or values.dtype is not _DOUBLE:
            values = self.f.as_numbers(values, self.newest_points(n))
        if values.size != n:
            raise PybootValueError(
                f"f must return {n} numbers, one for each x, got {values.size} at "
                f"{self.f.where(self.newest_points(n))}. If f takes one number at a time, or is "
                "constant, wrap it in np.vectorize."
            )
        return values.ravel()

    def newest_points(self, n: int) -> Any:
        """The points of the call under way, for a message: f may have changed its own array."""
        return self.table[self.count : self.count + n, 0]


@cython.cfunc
def _as_callback(integrand: Integrand) -> Any:
    """Compiled, SciPy gets a C function. A Python call for each point would cost as much as f."""
    if cython.compiled:
        capsule = PyCapsule_New(
            cython.cast(cython.p_void, _answer), b"double (double, void *)", cython.NULL
        )
        PyCapsule_SetContext(capsule, cython.cast(cython.p_void, integrand))
        return _low_level_callable()(capsule)
    else:  # so that Cython leaves this line out
        return integrand.value_at


@cython.cfunc
@cython.exceptval(check=False)
def _answer(x: cython.double, context: cython.p_void) -> cython.double:
    """After a failure every value is 0, on which QUADPACK soon stops."""
    integrand: Integrand = cython.cast(Integrand, context)
    if integrand.failure is None:
        try:
            return integrand.value_at(x)
        except BaseException as error:
            integrand.failure = error
    return 0.0


@functools.cache
def _low_level_callable() -> Any:
    from scipy import LowLevelCallable

    return LowLevelCallable
