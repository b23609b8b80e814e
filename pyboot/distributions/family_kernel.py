# cython: cdivision=True, boundscheck=False, wraparound=False
"""What all families of distributions share: the loop over arguments, edge cases and warnings."""

from typing import Any, ClassVar

import cython
import numpy as np

from pyboot.core.checks import as_flag
from pyboot.core.coerce import as_floats
from pyboot.core.errors import warn
from pyboot.core.named_array import NamedArray, named_if_any
from pyboot.distributions.broadcasting import broadcast

if not cython.compiled:
    from pyboot.distributions.libm import INFINITY, NAN, exp, expm1, isnan, log, log1p

LOG_HALF = -0.693147180559945309417232121458
_DENSITY = cython.declare(cython.int, 0)
_TAIL = cython.declare(cython.int, 1)
_QUANTILE = cython.declare(cython.int, 2)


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

    def __init__(self) -> None:
        self.lowest = -INFINITY
        self.highest = INFINITY
        self.discrete = False
        self.made_nan = False
        self.fractional: Any = None  # an x that should have been a count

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
        return self._apply(_DENSITY, arguments, True, _flag("log", logged))

    def p(self, arguments: tuple[Any, ...], lower: Any, logged: Any) -> Any:
        """Probabilities; `arguments` holds q and then the parameters."""
        return self._apply(_TAIL, arguments, _flag("lower_tail", lower), _flag("log_p", logged))

    def q(self, arguments: tuple[Any, ...], lower: Any, logged: Any) -> Any:
        """Quantiles; `arguments` holds p and then the parameters."""
        return self._apply(_QUANTILE, arguments, _flag("lower_tail", lower), _flag("log_p", logged))

    def _apply(
        self, task: cython.int, arguments: tuple[Any, ...], lower: cython.bint, logged: cython.bint
    ) -> Any:
        operands: list[Any] = [0.0, 0.0, 0.0, 0.0]
        scalar: cython.bint = cython.compiled
        k: cython.Py_ssize_t
        for k in range(len(arguments)):
            value = arguments[k]
            if not (isinstance(value, float) or (type(value) is int and -1e18 < value < 1e18)):
                value = as_floats(self.parameters[k - 1] if k else "xqp"[task], value)
                scalar = False
            operands[k] = value
        result: Any
        if scalar:
            x: float = operands[0]
            if self.accept(operands[1], operands[2], operands[3]):
                result = self._at(task, x, lower, logged)
            else:
                result = self._refuse(x, operands[1], operands[2], operands[3])
        elif cython.compiled:
            result = self._apply_to_arrays(task, operands, lower, logged)
        else:
            with np.errstate(all="ignore"):  # NumPy's scalars then behave as C's doubles do
                result = self._apply_to_arrays(task, operands, lower, logged)
        if self.made_nan:
            also = ", and p must be a probability" if task == _QUANTILE else ""
            warn(f"NaNs produced: {self.rule}{also}.")
        if self.fractional is not None:
            warn(f"non-integer x = {self.fractional:f} has probability 0.")
        for value in arguments:
            if type(value) is NamedArray and value.shape == result.shape:
                return named_if_any(result, value.names)
        return result

    def _apply_to_arrays(
        self, task: cython.int, operands: list[Any], lower: cython.bint, logged: cython.bint
    ) -> Any:
        result, columns = broadcast(operands, "xqp"[task], self.parameters)
        out: cython.double[::1] = result.ravel()
        x: cython.const[cython.double][::1] = columns[0]
        first: cython.const[cython.double][::1] = columns[1]
        second: cython.const[cython.double][::1] = columns[2]
        third: cython.const[cython.double][::1] = columns[3]
        fixed: cython.bint = len(first) == 1 and len(second) == 1 and len(third) == 1
        # Counts repeat, so under fixed parameters each small one is worked out only once.
        memorable: cython.bint = fixed and self.discrete and task != _QUANTILE
        memory: cython.double[128] = [NAN] * 128
        valid: cython.bint = False
        i: cython.Py_ssize_t
        for i in range(len(out)):
            value: float = x[i if len(x) > 1 else 0]
            a: float = first[i if len(first) > 1 else 0]
            b: float = second[i if len(second) > 1 else 0]
            c: float = third[i if len(third) > 1 else 0]
            if i == 0 or not fixed:
                valid = self.accept(a, b, c)
            if not valid:
                out[i] = self._refuse(value, a, b, c)
            elif memorable and 0 <= value < 128 and value == cython.cast(cython.int, value):
                count: cython.int = cython.cast(cython.int, value)
                if isnan(memory[count]):
                    memory[count] = self._at(task, value, lower, logged)
                out[i] = memory[count]
            else:
                out[i] = self._at(task, value, lower, logged)
        return result if result.ndim else float(result)

    def _at(self, task: cython.int, x: float, lower: cython.bint, logged: cython.bint) -> float:
        if isnan(x):
            return x
        result: float
        if task == _DENSITY:
            result = self.density(x, logged)
        elif task == _TAIL:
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
        """NaN, which is worth a warning unless NaN went in."""
        if not (isnan(x) or isnan(first) or isnan(second) or isnan(third)):
            self.made_nan = True
        return NAN


@cython.cfunc
def _flag(name: str, value: Any) -> cython.bint:
    return value if value is True or value is False else as_flag(name, value)
