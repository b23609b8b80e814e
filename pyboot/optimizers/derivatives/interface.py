"""``grad``, ``jacobian`` and ``hessian``."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from pyboot.core.checks import as_choice
from pyboot.core.errors import PybootValueError, bad_value, describe, warn
from pyboot.core.types import FloatArray
from pyboot.optimizers.derivatives.differences import first_derivatives, second_derivatives
from pyboot.optimizers.derivatives.problem import Differentiand, read_rule, read_side

_SETTINGS = {
    "Richardson": ("eps", "d", "zero_tol", "r", "v", "show_details"),
    "simple": ("eps",),
    "complex": (),
}
_FIRST_SHARE, _SECOND_SHARE = 1e-4, 0.1
_AT_AN_EDGE = "If x is at the edge of the function's domain,"


@np.errstate(all="ignore")
def grad(
    func: Callable[..., Any],
    x: Any,
    method: str = "Richardson",
    side: Any = None,
    method_args: Mapping[str, Any] | None = None,
    **kwargs: Any,
) -> Any:
    """The gradient of a function, by differences. R: ``numDeriv::grad``.

    The figures are R's. If its steps leave one in doubt, or are longer than 25, `func` is called
    again with others. If R's is then over 0.1% off, you get the right one with an
    `RDifferenceWarning`.

    Parameters
    ----------
    func : callable
        Returns one number; or one for each element of `x`, as ``np.sin`` does.
    x : float, array_like or dict
    method : {"Richardson", "simple", "complex"}
        "simple" is one forward difference, unchecked. "complex" is exact, but only for an analytic
        function that takes complex numbers.
    side : sequence of 1, -1 or None, optional
        For each element of `x`, the only direction in which to step.
    method_args : dict, optional
        The first step is ``d=1e-4`` times `x`, plus ``eps=1e-4`` where `x` is below
        ``zero_tol=1.8e-5``. There are ``r=4`` steps, each ``v=2`` times shorter. Steps that you
        set are used unchecked. ``show_details`` prints the difference quotients.
    **kwargs
        Passed to `func`.

    Returns
    -------
    array, or float if `x` is one number

    Examples
    --------
    >>> pb.grad(lambda p: p[0] ** 2 * p[1], [3, 2]).round(6)
    array([12.,  9.])
    """
    f = Differentiand(func, x, kwargs)
    if len(f.centre) not in (1, len(f.x)):
        rule = f"return one number, or one for each of the {len(f.x)} in x"
        raise bad_value("func", rule, f.centre, "For several, use jacobian.")
    elementwise = len(f.centre) == len(f.x)
    slopes = _first(f, method, side, method_args, elementwise).ravel()
    if np.count_nonzero(np.isnan(slopes)):
        raise PybootValueError(
            f"func is missing or infinite at or beside x = {describe(f.x)}, for element "
            f"{np.isnan(slopes).argmax()}. {_AT_AN_EDGE} give side=."
        )
    return float(slopes[0]) if f.is_scalar else slopes


@np.errstate(all="ignore")
def jacobian(
    func: Callable[..., Any],
    x: Any,
    method: str = "Richardson",
    side: Any = None,
    method_args: Mapping[str, Any] | None = None,
    **kwargs: Any,
) -> FloatArray:
    """The derivatives of a function that returns a vector. R: ``numDeriv::jacobian``.

    Parameters
    ----------
    func, x, method, side, method_args, **kwargs
        As for `grad`, whose check of R's steps applies too.

    Returns
    -------
    array
        A row for each value of `func`, and a column for each element of `x`.

    Examples
    --------
    >>> pb.jacobian(lambda p: [p[0] * p[1], p[0] + 1], [3, 2]).round(6)
    array([[2., 3.],
           [1., 0.]])
    """
    slopes = _first(Differentiand(func, x, kwargs), method, side, method_args, elementwise=False)
    return _with_warning_of_gaps(slopes, "give side=.")


@np.errstate(all="ignore")
def hessian(
    func: Callable[..., Any],
    x: Any,
    method: str = "Richardson",
    method_args: Mapping[str, Any] | None = None,
    **kwargs: Any,
) -> FloatArray:
    """The matrix of second derivatives, by differences. R: ``numDeriv::hessian``.

    Parameters
    ----------
    func : callable
        Returns one number.
    x, method_args, **kwargs
        As for `grad`, whose check of R's steps applies too. Here ``d=0.1``, and ``v`` is 2.
    method : {"Richardson", "complex"}

    Examples
    --------
    >>> pb.hessian(lambda p: p[0] ** 2 * p[1] ** 2, [3, 2]).round(6)
    array([[ 8., 24.],
           [24., 18.]])
    """
    is_complex = as_choice("method", method, ("Richardson", "complex")) == "complex"
    rule = read_rule(method_args, _SECOND_SHARE, _SETTINGS["Richardson"])
    f = Differentiand(func, x, kwargs)
    if len(f.centre) != 1:
        raise bad_value("func", "return one number", f.centre, "For a likelihood, sum the terms.")
    if is_complex:
        central = np.zeros(len(f.x))
        matrix = first_derivatives(f, rule, central, of=lambda at: _complex_jacobian(f, at)[0])
    elif rule.v != 2 or rule.show_details:
        raise bad_value("method_args", "leave v and show_details alone for hessian", method_args)
    else:
        matrix = second_derivatives(f, rule)
    return _with_warning_of_gaps(matrix, "there is no Hessian.")


def _first(
    f: Differentiand, method: str, side: Any, settings: Any, elementwise: bool
) -> FloatArray:
    method = as_choice("method", method, tuple(_SETTINGS))
    rule, sides = read_rule(settings, _FIRST_SHARE, _SETTINGS[method]), read_side(side, len(f.x))
    if method == "Richardson":
        return first_derivatives(f, rule, sides, elementwise=elementwise)
    if method == "complex":
        if sides.any():
            raise bad_value("side", 'be left out with method="complex"', side)
        return f.complex_slope(f.x, 1.0) if elementwise else _complex_jacobian(f, f.x)
    steps = np.where(sides < 0, -rule.eps, rule.eps)
    if elementwise:
        return np.asarray((f(f.x + steps) - f.centre) / steps)
    rises = np.column_stack([f(f.x + move) - f.centre for move in np.diag(steps)])
    return np.asarray(rises / steps)


def _complex_jacobian(f: Differentiand, point: FloatArray) -> FloatArray:
    return np.column_stack([f.complex_slope(point, axis) for axis in np.eye(len(point))])


def _with_warning_of_gaps(matrix: FloatArray, advice: str) -> FloatArray:
    if gaps := np.count_nonzero(np.isnan(matrix)):
        warn(
            f"{gaps} of {matrix.size} derivatives are NaN: func is missing or infinite at or "
            f"beside x. {_AT_AN_EDGE} {advice}"
        )
    return matrix
