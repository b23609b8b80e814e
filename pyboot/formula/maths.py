"""R's functions that a formula applies to each number on its own."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from pyboot.core.checks import as_count, as_flag
from pyboot.core.printing import round_decimals, signif
from pyboot.core.scipy_routines import special
from pyboot.distributions import dnorm, plogis, pnorm, qlogis, qnorm
from pyboot.formula.operators import as_operand, elementwise
from pyboot.formula.variables import Variable

_TRIGONOMETRIC = ("sin", "cos", "tan", "sinh", "cosh", "tanh")

UFUNCS: dict[str, np.ufunc] = {
    **{name: getattr(np, name) for name in ("abs", "sign", "sqrt", "floor", "trunc", "exp")},
    **{name: getattr(np, name) for name in ("expm1", "log", "log2", "log10", "log1p")},
    **{name: getattr(np, name) for name in _TRIGONOMETRIC},
    **{f"a{name}": getattr(np, f"arc{name}") for name in _TRIGONOMETRIC},
    "ceiling": np.ceil,
}


def _of_one(function: Callable[..., Any]) -> Callable[..., Variable]:
    return lambda x: function(x) if type(x) is np.ndarray else elementwise(function, as_operand(x))


def _of_two(function: Callable[..., Any], a: Any, b: Any) -> Variable:
    return elementwise(function, as_operand(a), as_operand(b))


def _log(x: Any, base: Any = None) -> Variable:
    if base is None:
        return _of_one(np.log)(x)
    if isinstance(base, int | float) and base in (2, 10):
        return _of_one(np.log2 if base == 2 else np.log10)(x)
    return _of_two(lambda a, b: np.log(a) / np.log(b), x, base)


def _rounding(function: Callable[..., Any], default: int) -> Callable[..., Variable]:
    def rounded(x: Any, digits: Any = default) -> Variable:
        places = as_count("digits", digits, -308, 308)
        return elementwise(lambda values: function(values, places), as_operand(x))

    return rounded


def _parallel(strict: np.ufunc, skipping: np.ufunc) -> Callable[..., Variable]:
    def extreme(first: Any, *others: Any, na_rm: Any = False) -> Variable:
        pick = skipping if as_flag("na.rm", na_rm) else strict
        operands = map(as_operand, (first, *others))
        return elementwise(lambda *columns: functools.reduce(pick, columns), *operands)

    return extreme


def _distribution(function: Callable[..., Any]) -> Callable[..., Variable]:
    @functools.wraps(function)
    def evaluate(*args: Any, **kwargs: Any) -> Variable:
        given = inspect.signature(function).bind(*args, **kwargs).arguments
        flags = {name: given.pop(name) for name in ("log", "lower_tail", "log_p") if name in given}
        return elementwise(
            lambda *columns: function(**dict(zip(given, columns, strict=True)), **flags),
            *map(as_operand, given.values()),
        )

    return evaluate


# Where one of these turns a number into NaN, the evaluator warns, as R does.
UNARY: dict[str, Callable[..., Variable]] = {
    **{name: _of_one(function) for name, function in UFUNCS.items()},
    "log": _log,
    "logb": _log,
    "gamma": _of_one(lambda x: special.gamma(x)),
    "lgamma": _of_one(lambda x: special.gammaln(x)),
    "digamma": _of_one(lambda x: special.digamma(x)),
    "factorial": _of_one(lambda x: special.gamma(x + 1)),
    "lfactorial": _of_one(lambda x: special.gammaln(x + 1)),
}

MATHS: dict[str, Callable[..., Variable]] = {
    **UNARY,
    **{f.__name__: _distribution(f) for f in (dnorm, pnorm, qnorm, plogis, qlogis)},
    "atan2": lambda y, x: _of_two(np.arctan2, y, x),
    "round": _rounding(round_decimals, 0),
    "signif": _rounding(signif, 6),
    "pmin": _parallel(np.minimum, np.fmin),
    "pmax": _parallel(np.maximum, np.fmax),
}
