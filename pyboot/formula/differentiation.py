"""The value and exact gradient of an expression, by the chain rule on its tree."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from pyboot.core.checks import suggestion
from pyboot.core.errors import PybootValueError
from pyboot.core.scipy_routines import special
from pyboot.distributions import dlogis, dnorm, plogis, pnorm, qlogis, qnorm
from pyboot.formula.syntax import Apply, Chain, Constant, Group, Name, Node, Prefix

_Function = Callable[[Any], Any]


# Each function of one argument, and its derivative.
_FUNCTIONS: dict[str, tuple[_Function, _Function]] = {
    "abs": (np.abs, lambda x: x / abs(x)),
    "sqrt": (np.sqrt, lambda x: 0.5 / np.sqrt(x)),
    "exp": (np.exp, np.exp),
    "expm1": (np.expm1, np.exp),
    "log": (np.log, lambda x: 1 / x),
    "log1p": (np.log1p, lambda x: 1 / (1 + x)),
    "log2": (np.log2, lambda x: 1 / (x * np.log(2))),
    "log10": (np.log10, lambda x: 1 / (x * np.log(10))),
    "sin": (np.sin, np.cos),
    "cos": (np.cos, lambda x: -np.sin(x)),
    "tan": (np.tan, lambda x: np.cos(x) ** -2),
    "sinpi": (lambda x: np.sin(np.pi * x), lambda x: np.pi * np.cos(np.pi * x)),
    "cospi": (lambda x: np.cos(np.pi * x), lambda x: -np.pi * np.sin(np.pi * x)),
    "tanpi": (lambda x: np.tan(np.pi * x), lambda x: np.pi * np.cos(np.pi * x) ** -2),
    "asin": (np.arcsin, lambda x: (1 - x * x) ** -0.5),
    "acos": (np.arccos, lambda x: -((1 - x * x) ** -0.5)),
    "atan": (np.arctan, lambda x: 1 / (1 + x * x)),
    "sinh": (np.sinh, np.cosh),
    "cosh": (np.cosh, np.sinh),
    "tanh": (np.tanh, lambda x: np.cosh(x) ** -2),
    "atanh": (np.arctanh, lambda x: 1 / (1 - x * x)),
    "gamma": (special.gamma, lambda x: special.gamma(x) * special.psi(x)),
    "lgamma": (special.gammaln, special.psi),
    "digamma": (special.psi, lambda x: special.polygamma(1, x)),
    "trigamma": (lambda x: special.polygamma(1, x), lambda x: special.polygamma(2, x)),
    "factorial": (
        lambda x: special.gamma(x + 1),
        lambda x: special.gamma(x + 1) * special.psi(x + 1),
    ),
    "lfactorial": (lambda x: special.gammaln(x + 1), lambda x: special.psi(x + 1)),
    "dnorm": (dnorm, lambda x: -x * dnorm(x)),
    "pnorm": (pnorm, dnorm),
    "qnorm": (qnorm, lambda p: np.reciprocal(dnorm(qnorm(p)))),
    "plogis": (plogis, dlogis),
    "qlogis": (qlogis, lambda p: 1 / (p * (1 - p))),
}

# Each operator's value, and its derivatives by the left operand and by the right.
_OPERATORS: dict[str, Callable[[Any, Any], tuple[Any, Any, Any]]] = {
    "+": lambda a, b: (a + b, 1.0, 1.0),
    "-": lambda a, b: (a - b, 1.0, -1.0),
    "*": lambda a, b: (a * b, b, a),
    "/": lambda a, b: (a / b, 1 / b, -(a / b) / b),
    "^": lambda a, b: (a**b, b * a ** (b - 1) if b else 0.0, special.xlogy(a**b, a)),
}
_BACKQUOTES = "A coefficient with such a name needs `backquotes`."


class Differential(NamedTuple):
    """A value, and its derivative by each parameter that it involves."""

    value: np.float64
    gradient: dict[str, float]


@np.errstate(all="ignore")
def differentiate(node: Node, look_up: Callable[[str], Differential]) -> Differential:
    """Evaluate an expression in which `look_up` gives the meaning of each name."""
    if isinstance(node, Name):
        return look_up(node.name)
    if isinstance(node, Constant) and isinstance(node.value, float):
        return Differential(np.float64(node.value), {})
    if isinstance(node, Group):
        return differentiate(node.inner, look_up)
    if isinstance(node, Prefix) and node.operator in _OPERATORS:
        zero = Differential(np.float64(0), {})
        return _operate(node.operator, zero, differentiate(node.operand, look_up))
    if isinstance(node, Chain) and node.rest[0][0] in _OPERATORS:
        result = differentiate(node.first, look_up)
        for operator, operand in node.rest:
            result = _operate(operator, result, differentiate(operand, look_up))
        return result
    if isinstance(node, Apply):
        return _apply(node, look_up)
    raise PybootValueError(f"{node.text} has no derivative. {_BACKQUOTES}")


def _operate(operator: str, left: Differential, right: Differential) -> Differential:
    value, by_left, by_right = _OPERATORS[operator](left.value, right.value)
    return _chained(value, (by_left, left), (by_right, right))


def _apply(node: Apply, look_up: Callable[[str], Differential]) -> Differential:
    if node.function not in _FUNCTIONS:
        hint = suggestion(node.function, _FUNCTIONS) or _BACKQUOTES
        raise PybootValueError(
            f"The derivative of {node.text} is unknown. {hint} The functions that have one are "
            f"{', '.join(_FUNCTIONS)}."
        )
    keywords = [keyword for keyword, _ in node.arguments]
    if node.function == "log" and keywords in ([None, None], [None, "base"]):
        x, base = (_apply(Apply("log", ((None, part),)), look_up) for part in node.children)
        return _operate("/", x, base)
    if keywords not in ([None], ["x"], ["q"], ["p"]):
        raise PybootValueError(
            f"{node.function}() must have one argument here, got {node.text}. Write out any "
            "location and scale, as in pnorm((x - m) / s)."
        )
    function, derivative = _FUNCTIONS[node.function]
    inner = differentiate(node.children[0], look_up)
    return _chained(function(inner.value), (derivative(inner.value), inner))


def _chained(value: Any, *operands: tuple[Any, Differential]) -> Differential:
    gradient: dict[str, float] = {}
    for slope, operand in operands:
        for name, inner in operand.gradient.items():
            gradient[name] = gradient.get(name, 0.0) + slope * inner
    return Differential(np.float64(value), gradient)
