# cython: cdivision=True, boundscheck=False, wraparound=False
# mypy: allow-untyped-decorators
"""What all families of distributions share: the loop over arguments, edge cases and warnings."""

import math
from typing import Any, ClassVar

import cython
import numpy as np

from pyboot.core.checks import as_flag, require_memory
from pyboot.core.coerce import as_floats
from pyboot.core.errors import PybootValueError, RDifferenceWarning, warn
from pyboot.core.named_array import NamedArray, named_if_any

if not cython.compiled:
    from pyboot.core.buffers import doubles_of
    from pyboot.distributions.libm import INFINITY, NAN, exp, expm1, isnan, log, log1p

LOG_HALF = -0.693147180559945309417232121458
DENSITY, TAIL, QUANTILE = 0, 1, 2
# Compiled, these are C variables, which need no look-up by name.
_ARRAY: Any = cython.declare(object, np.ndarray)
_NAMED: Any = cython.declare(object, NamedArray)
_DOUBLE: Any = cython.declare(object, np.dtype(np.float64))
_INTEGER: Any = cython.declare(object, np.dtype(np.int64))
_contiguous: Any = cython.declare(object, np.ascontiguousarray)


def certainty(holds: cython.bint, logged: cython.bint) -> float:
    """The probability of something sure, or else of something impossible."""
    if logged:
        return 0.0 if holds else -INFINITY
    return 1.0 if holds else 0.0


def from_log(value: float, logged: cython.bint) -> float:
    """A logarithm on the scale that was asked for."""
    return value if logged else exp(value)


def complement(p: float, logged: cython.bint) -> float:
    """1 - p, with both on the log scale if `logged`."""
    if not logged:
        return 0.5 - p + 0.5
    return log(-expm1(p)) if p > LOG_HALF else log1p(-exp(p))


def lower_probability(p: float, lower: cython.bint, logged: cython.bint) -> float:
    """P(X <= x), from a probability given in any of the four forms."""
    if logged:
        return exp(p) if lower else -expm1(p)
    return p if lower else 0.5 - p + 0.5


def log_lower_probability(p: float, lower: cython.bint, logged: cython.bint) -> float:
    """log P(X <= x), from a probability given in any of the four forms."""
    if logged:
        return p if lower else complement(p, True)
    return log(p) if lower else log1p(-p)


class Family:
    """A family of distributions. An instance serves one call of `d`, `p` or `q`.

    A subclass names its `parameters`, states their `rule`, and overrides `accept`, `density`,
    `tail` and `quantile`. They work on single numbers and never see NaN.
    """

    parameters: ClassVar[tuple[str, ...]]
    rule: ClassVar[str]
    # For some families R gives the quantiles at 0 and 1 before it looks at the parameters.
    has_fixed_ends = False

    def begin(self) -> None:
        """Set the state in which a call starts. Unlike ``__init__``, this compiles to plain C."""
        self.lowest, self.highest = -INFINITY, INFINITY
        self.discrete = self.made_nan = False
        self.fractional: Any = None  # an x that should have been a count
        self.departure: Any = None  # why R's figure differs from one of ours
        self.last_logged, self.last_log = 1.0, 0.0

    def accept(self, first: float, second: float, third: float) -> cython.bint:
        """Take the parameters, set the ends of the support, and say whether they are valid."""
        return False

    def density(self, x: float, logged: cython.bint) -> float:
        """The density or mass at any x."""
        raise NotImplementedError

    def tail(self, x: float, lower: cython.bint, logged: cython.bint) -> float:
        """P(X <= x) or P(X > x), for lowest <= x < highest."""
        raise NotImplementedError

    def quantile(self, p: float, lower: cython.bint, logged: cython.bint) -> float:
        """The inverse of `tail`, for a probability strictly between 0 and 1."""
        raise NotImplementedError

    def point_mass(self, x: float, logged: cython.bint) -> float:
        """The density when the support has shrunk to a point."""
        return INFINITY if x == self.lowest else certainty(False, logged)

    def parameter_log(self, value: float) -> float:
        """The logarithm of a parameter, which often stays the same while another one varies."""
        if value != self.last_logged:
            self.last_logged, self.last_log = value, log(value)
        return self.last_log

    def d(self, arguments: tuple[Any, ...], logged: Any) -> Any:
        """Densities; `arguments` holds x and then the parameters."""
        self.task, self.lower, self.logged = DENSITY, True, _flag("log", logged)
        return _apply(self, arguments)

    def p(self, arguments: tuple[Any, ...], lower: Any, logged: Any) -> Any:
        """Probabilities; `arguments` holds q and then the parameters."""
        self.task = TAIL
        self.lower, self.logged = _flag("lower_tail", lower), _flag("log_p", logged)
        return _apply(self, arguments)

    def q(self, arguments: tuple[Any, ...], lower: Any, logged: Any) -> Any:
        """Quantiles; `arguments` holds p and then the parameters."""
        self.task = QUANTILE
        self.lower, self.logged = _flag("lower_tail", lower), _flag("log_p", logged)
        return _apply(self, arguments)


def _apply(family: Family, arguments: tuple[Any, ...]) -> Any:
    """Read the arguments, do the family's task for each x, and give the warnings."""
    family.begin()
    operands: list[Any] = [0.0, 0.0, 0.0, 0.0]  # x and three parameters, as numbers or arrays
    k: cython.Py_ssize_t
    for k in range(len(arguments)):
        operands[k] = _operand(family, k, arguments[k])
    if cython.compiled:
        result = _loop(family, operands)
    else:
        with np.errstate(all="ignore"):  # NumPy's scalars then behave as C's doubles do
            result = _loop(family, operands)
    if family.made_nan:
        also = ", and p must be a probability" if family.task == QUANTILE else ""
        warn(f"NaNs produced: {family.rule}{also}.")
    if family.fractional is not None:
        warn(f"non-integer x = {family.fractional:f} has probability 0.")
    if family.departure is not None:
        warn(f"{family.departure}, so R gives another figure here.", RDifferenceWarning)
    for value in arguments:
        if type(value) is _NAMED and value.shape == result.shape:
            return named_if_any(result, value.names)
    return result


def _operand(family: Family, position: cython.Py_ssize_t, value: Any) -> Any:
    """A number, or a C-contiguous array of doubles. That for x is a copy, to hold the results."""
    if type(value) is _ARRAY and value.ndim:
        dtype = value.dtype
        if dtype is _DOUBLE:
            return _contiguous(value) if position else value.copy()
        if dtype is _INTEGER:
            return _contiguous(value, _DOUBLE)
    elif cython.compiled and (
        isinstance(value, float) or (type(value) is int and -1e15 < value < 1e15)
    ):
        return value
    value = as_floats(family.parameters[position - 1] if position else "xqp"[family.task], value)
    return np.array(value, order="C") if value.ndim else value[()]


def _loop(family: Family, operands: list[Any]) -> Any:
    """The result for each x. Parameters that are all single numbers are accepted only once."""
    if type(operands[1]) is _ARRAY or type(operands[2]) is _ARRAY or type(operands[3]) is _ARRAY:
        return _loop_with_varying_parameters(family, operands)
    first: float = operands[1]
    second: float = operands[2]
    third: float = operands[3]
    valid: cython.bint = family.accept(first, second, third)
    result = operands[0]
    if type(result) is not _ARRAY:
        x: float = result
        return float(_at(family, x) if valid else _refuse(family, x, first, second, third))
    values: cython.p_double = doubles_of(result)
    i: cython.Py_ssize_t
    n: cython.Py_ssize_t = result.size
    if not valid:
        for i in range(n):
            values[i] = _refuse(family, values[i], first, second, third)
    elif family.discrete and family.task != QUANTILE:
        _loop_over_counts(family, values, n)
    else:
        for i in range(n):
            values[i] = _at(family, values[i])
    return result


def _loop_over_counts(family: Family, values: cython.p_double, n: cython.Py_ssize_t) -> None:
    """Replace each value by its result. Counts repeat, so a small one is worked out only once."""
    known = cython.declare(cython.double[128])
    count: cython.int
    for count in range(128):
        known[count] = NAN
    i: cython.Py_ssize_t
    for i in range(n):
        x: float = values[i]
        if 0 <= x < 128 and x == cython.cast(cython.int, x):
            count = cython.cast(cython.int, x)
            if isnan(known[count]):
                known[count] = _at(family, x)
            values[i] = known[count]
        else:
            values[i] = _at(family, x)


def _loop_with_varying_parameters(family: Family, operands: list[Any]) -> Any:
    if not _have_the_shape_of_x(operands):
        operands = _broadcast(operands, ("xqp"[family.task], *family.parameters))
    result = operands[0]
    values: cython.p_double = doubles_of(result)
    now: cython.double[3] = [0.0, 0.0, 0.0]  # the parameters of the present x
    varies: cython.bint[3] = [False, False, False]
    columns: cython.p_double[3] = [values, values, values]
    k: cython.Py_ssize_t
    for k in range(3):
        varies[k] = type(operands[k + 1]) is _ARRAY
        if varies[k]:
            columns[k] = doubles_of(operands[k + 1])
        else:
            now[k] = operands[k + 1]
    i: cython.Py_ssize_t
    n: cython.Py_ssize_t = result.size
    for i in range(n):
        for k in range(3):
            if varies[k]:
                now[k] = columns[k][i]
        if family.accept(now[0], now[1], now[2]):
            values[i] = _at(family, values[i])
        else:
            values[i] = _refuse(family, values[i], now[0], now[1], now[2])
    return result


def _broadcast(operands: list[Any], names: tuple[str, ...]) -> list[Any]:
    """Bring x and the arrays among its parameters to one shape, each as a new C-contiguous array.

    NumPy's rules apply, except that an n by 1 matrix pairs with a vector of length n. If there
    are no other shapes, the first of the two wins, as in R.
    """
    shapes = [getattr(operand, "shape", ()) for operand in operands]
    distinct = [shape for shape in dict.fromkeys(shapes) if shape]
    shape = distinct[0]
    if len(distinct) > 1:
        only_pairs = set(distinct) == {(shape[0],), (shape[0], 1)}
        paired = [(*own, 1) if len(own) == 1 and (*own, 1) in distinct else own for own in shapes]
        if only_pairs:
            paired = [own and shape for own in shapes]
        try:
            shape = np.broadcast_shapes(*paired)
        except ValueError:
            found = zip(names, shapes, strict=False)
            listed = ", ".join([f"{name} of shape {own}" for name, own in found if own])
            raise PybootValueError(
                f"The arguments must have shapes that broadcast, got {listed}. "
                "To recycle a short vector as R does, use np.resize."
            ) from None
        operands = [x.reshape(own) if own else x for x, own in zip(operands, paired, strict=True)]
    require_memory("The result", 40.0 * math.prod(shape))
    x, *parameters = operands
    spread = [np.full(shape, each) if type(each) is _ARRAY else each for each in parameters]
    return [np.full(shape, x, np.float64), *spread]


def _have_the_shape_of_x(operands: list[Any]) -> cython.bint:
    """Whether x is an array, and each parameter is a number or an array of the same shape."""
    if type(operands[0]) is not _ARRAY:
        return False
    shape = operands[0].shape
    k: cython.Py_ssize_t
    for k in range(1, 4):
        if type(operands[k]) is _ARRAY and operands[k].shape != shape:
            return False
    return True


@cython.cfunc
@cython.inline
@cython.exceptval(-1, check=True)
def _at(family: Family, x: float) -> float:
    """The result at one x, for parameters that the family has accepted."""
    if isnan(x):
        return x
    result: float
    if family.task == DENSITY:
        result = family.density(x, family.logged)
    elif family.task == TAIL:
        if x < family.lowest or x >= family.highest or x == -INFINITY:
            return certainty((x >= family.highest) == family.lower, family.logged)
        result = family.tail(x, family.lower, family.logged)
    else:
        result = _quantile_or_end(family, x, family.lower, family.logged)
    if isnan(result):
        family.made_nan = True
    return result


def _quantile_or_end(family: Family, p: float, lower: cython.bint, logged: cython.bint) -> float:
    if not certainty(False, logged) <= p <= certainty(True, logged):
        return NAN
    if p == certainty(not lower, logged):
        return family.lowest
    if p == certainty(lower, logged) or family.lowest == family.highest:
        return family.highest
    return family.quantile(p, lower, logged)


def _refuse(family: Family, x: float, first: float, second: float, third: float) -> float:
    """The answer for invalid parameters: NaN, with a warning unless NaN went in."""
    if isnan(x) or isnan(first) or isnan(second) or isnan(third):
        return NAN
    is_end: cython.bint = x == certainty(False, family.logged) or x == certainty(
        True, family.logged
    )
    if family.task == QUANTILE and is_end and family.has_fixed_ends:
        end: float = _at(family, x)
        return end
    family.made_nan = True
    return NAN


def _flag(name: str, value: Any) -> cython.bint:
    return value if value is True or value is False else as_flag(name, value)
