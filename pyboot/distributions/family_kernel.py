# cython: cdivision=True, boundscheck=False, wraparound=False
"""What all families of distributions share: the loop over arguments, edge cases and warnings."""

from typing import Any, ClassVar

import cython
import numpy as np

from pyboot.core.checks import as_flag
from pyboot.core.coerce import as_floats
from pyboot.core.errors import RDifferenceWarning, warn
from pyboot.core.named_array import NamedArray, named_if_any
from pyboot.distributions.broadcasting import broadcast

if not cython.compiled:
    from pyboot.core.buffers import doubles_of
    from pyboot.distributions.libm import INFINITY, NAN, exp, expm1, isnan, log, log1p

LOG_HALF = -0.693147180559945309417232121458
DENSITY, TAIL, QUANTILE = 0, 1, 2
_ARRAY, _empty = np.ndarray, np.empty
_DOUBLE, _INTEGER = np.dtype(np.float64), np.dtype(np.int64)
_SMALL = 10_000  # values; too few to need a check of memory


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

    A subclass names its `parameters`, states their `rule`, and overrides the four methods below.
    They work on single numbers and never see NaN.
    """

    parameters: ClassVar[tuple[str, ...]]
    rule: ClassVar[str]
    # For some families R gives the quantiles at 0 and 1 before it looks at the parameters.
    has_fixed_ends = False

    def __init__(self) -> None:
        self.task = DENSITY
        self.lower, self.logged = True, False
        self.lowest = -INFINITY
        self.highest = INFINITY
        self.discrete = False
        self.made_nan = False
        self.fractional: Any = None  # an x that should have been a count
        self.departure: Any = None  # why R's figure differs from one of ours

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

    def d(self, arguments: tuple[Any, ...], logged: Any) -> Any:
        """Densities; `arguments` holds x and then the parameters."""
        return self._apply(DENSITY, arguments, True, _flag("log", logged))

    def p(self, arguments: tuple[Any, ...], lower: Any, logged: Any) -> Any:
        """Probabilities; `arguments` holds q and then the parameters."""
        return self._apply(TAIL, arguments, _flag("lower_tail", lower), _flag("log_p", logged))

    def q(self, arguments: tuple[Any, ...], lower: Any, logged: Any) -> Any:
        """Quantiles; `arguments` holds p and then the parameters."""
        return self._apply(QUANTILE, arguments, _flag("lower_tail", lower), _flag("log_p", logged))

    def _apply(
        self, task: cython.int, arguments: tuple[Any, ...], lower: cython.bint, logged: cython.bint
    ) -> Any:
        self.task, self.lower, self.logged = task, lower, logged
        operands: list[Any] = [0.0, 0.0, 0.0, 0.0]
        varying: cython.bint = False
        k: cython.Py_ssize_t
        for k in range(len(arguments)):
            value = arguments[k]
            is_number = isinstance(value, float) or (type(value) is int and abs(value) < 2**53)
            if not (is_number and cython.compiled):
                if type(value) is _ARRAY and value.dtype is _INTEGER:  # counts, in a likelihood
                    value = value.astype(_DOUBLE)
                elif type(value) is not _ARRAY or value.dtype is not _DOUBLE:
                    value = as_floats(self.parameters[k - 1] if k else "xqp"[task], value)
                if value.ndim == 0:
                    value = value[()]
                elif k > 0:
                    varying = True
            operands[k] = value
        if cython.compiled:
            result = self._loop_over_all(operands) if varying else self._loop(operands)
        else:
            with np.errstate(all="ignore"):  # NumPy's scalars then behave as C's doubles do
                result = self._loop_over_all(operands) if varying else self._loop(operands)
        self._give_warnings()
        for value in arguments:
            if type(value) is NamedArray and value.shape == result.shape:
                return named_if_any(result, value.names)
        return result

    def _give_warnings(self) -> None:
        if self.made_nan:
            also = ", and p must be a probability" if self.task == QUANTILE else ""
            warn(f"NaNs produced: {self.rule}{also}.")
        if self.fractional is not None:
            warn(f"non-integer x = {self.fractional:f} has probability 0.")
        if self.departure is not None:
            warn(f"{self.departure}, so R gives another figure here.", RDifferenceWarning)

    def _loop(self, operands: list[Any]) -> Any:
        """The usual case, in which each parameter is one number."""
        first: float = operands[1]
        second: float = operands[2]
        third: float = operands[3]
        valid: cython.bint = self.accept(first, second, third)
        x: float
        if isinstance(operands[0], float) or type(operands[0]) is int:
            x = operands[0]
            return float(self._at(x) if valid else self._refuse(x, first, second, third))
        result = operands[0].copy()
        values: cython.p_double = doubles_of(result)
        # Counts repeat, so each small one is worked out only once.
        memorable: cython.bint = self.discrete and self.task != QUANTILE
        memory: cython.double[128] = [NAN] * 128
        i: cython.Py_ssize_t
        n: cython.Py_ssize_t = result.size
        for i in range(n):
            x = values[i]
            if not valid:
                values[i] = self._refuse(x, first, second, third)
            elif memorable and 0 <= x < 128 and x == cython.cast(cython.int, x):
                count: cython.int = cython.cast(cython.int, x)
                if isnan(memory[count]):
                    memory[count] = self._at(x)
                values[i] = memory[count]
            else:
                values[i] = self._at(x)
        return result

    def _loop_over_all(self, operands: list[Any]) -> Any:
        shape = _common_shape(operands)
        if shape is None:
            table = broadcast(operands, "xqp"[self.task], self.parameters)
            shape = table.shape[1:]
        else:
            table = _stacked(operands, shape)
        result = _empty(shape)
        out: cython.p_double = doubles_of(result)
        cells: cython.p_double = doubles_of(table)
        n: cython.Py_ssize_t = result.size
        i: cython.Py_ssize_t
        for i in range(n):
            if self.accept(cells[n + i], cells[2 * n + i], cells[3 * n + i]):
                out[i] = self._at(cells[i])
            else:
                out[i] = self._refuse(cells[i], cells[n + i], cells[2 * n + i], cells[3 * n + i])
        return result

    def _at(self, x: float) -> float:
        lower: cython.bint = self.lower
        logged: cython.bint = self.logged
        if isnan(x):
            return x
        result: float
        if self.task == DENSITY:
            result = self.density(x, logged)
        elif self.task == TAIL:
            if x < self.lowest or x >= self.highest or x == -INFINITY:
                return certainty((x >= self.highest) == lower, logged)
            result = self.tail(x, lower, logged)
        elif not certainty(False, logged) <= x <= certainty(True, logged):
            result = NAN
        elif x == certainty(not lower, logged):
            return self.lowest
        elif x == certainty(lower, logged) or self.lowest == self.highest:
            return self.highest
        else:
            result = self.quantile(x, lower, logged)
        if isnan(result):
            self.made_nan = True
        return result

    def _refuse(self, x: float, first: float, second: float, third: float) -> float:
        """The answer for invalid parameters: NaN, with a warning unless NaN went in."""
        if isnan(x) or isnan(first) or isnan(second) or isnan(third):
            return NAN
        is_end: cython.bint = x == certainty(False, self.logged) or x == certainty(
            True, self.logged
        )
        if self.task == QUANTILE and is_end and self.has_fixed_ends:
            return self._at(x)
        self.made_nan = True
        return NAN


def _common_shape(operands: list[Any]) -> Any:
    """The shape of the arrays, if they are small and need no broadcasting; otherwise None."""
    shape: Any = None
    for operand in operands:
        if type(operand) is _ARRAY:
            if operand.size > _SMALL or (shape is not None and operand.shape != shape):
                return None
            shape = operand.shape
    return shape


def _stacked(operands: list[Any], shape: Any) -> Any:
    """What `broadcast` gives for numbers and arrays of one shape, in a fifth of the time."""
    table = _empty((4, *shape))
    cells: cython.p_double = doubles_of(table)
    n: cython.Py_ssize_t = table.size // 4
    i: cython.Py_ssize_t
    k: cython.Py_ssize_t
    for k in range(4):
        if type(operands[k]) is _ARRAY:
            flat = operands[k].ravel()
            values: cython.p_double = doubles_of(flat)
            for i in range(n):
                cells[k * n + i] = values[i]
        else:
            number: float = operands[k]
            for i in range(n):
                cells[k * n + i] = number
    return table


def _flag(name: str, value: Any) -> cython.bint:
    return value if value is True or value is False else as_flag(name, value)
