"""`integrate`: R's quadrature, and a second look where it may have missed the mass."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from pyboot.core.call import Call, capture_call
from pyboot.core.checks import as_count, as_flag, as_number
from pyboot.core.errors import PybootValueError, RDifferenceWarning, WarningsOnce, bad_value, warn
from pyboot.core.generics import tidy
from pyboot.core.lazy import pd
from pyboot.core.materiality import INTEGRAL_GAP
from pyboot.core.printing import format_number
from pyboot.core.result import Result
from pyboot.core.types import FloatArray
from pyboot.optimizers.objective import UserFunction
from pyboot.optimizers.peaks import integrate_around_peaks
from pyboot.optimizers.quadpack_kernel import Integrand
from pyboot.optimizers.review import off_the_record

_EPSILON = sys.float_info.epsilon
_TOLERANCE = _EPSILON**0.25


class IntegrateResult(Result):
    """An integral, with an estimate of its error."""

    value: float
    abs_error: float
    subdivisions: int
    message: str
    call: Call

    def __str__(self) -> str:
        if self.message != "OK":
            return f"failed with message ‘{self.message}’"
        return (
            f"{format_number(self.value)} with absolute error < {format_number(self.abs_error, 2)}"
        )


@tidy.register(IntegrateResult)
def _tidy_integral(x: IntegrateResult) -> pd.DataFrame:
    row = [x.value, x.abs_error, x.subdivisions, x.message]
    return pd.DataFrame([row], columns=["value", "abs.error", "subdivisions", "message"])


def integrate(
    f: Callable[..., Any],
    lower: float,
    upper: float,
    *,
    subdivisions: int = 100,
    rel_tol: float = _TOLERANCE,
    abs_tol: float | None = None,
    stop_on_error: bool = True,
    **kwargs: Any,
) -> IntegrateResult:
    """The integral of `f` over a finite or infinite interval. R: ``integrate``.

    Where R's points miss a peak, or its absolute tolerance swamps a small integral, the result is
    the right one, and an `RDifferenceWarning` has R's.

    Parameters
    ----------
    f : callable
        ``f(x, **kwargs)`` takes an array and returns one of the same length. Wrap a function of
        one number in ``np.vectorize``.
    lower, upper : float
        The limits; either may be infinite.
    subdivisions : int
        The most subintervals to use, up to a million.
    rel_tol, abs_tol : float
        The accuracy wanted. `abs_tol` defaults to `rel_tol`.
    stop_on_error : bool
        If False, a failure is reported in ``message`` instead of raised.

    Returns
    -------
    IntegrateResult
        ``value``, ``abs_error``, ``subdivisions``, ``message`` and ``call``.

    Examples
    --------
    >>> pb.integrate(pb.dnorm, -1.96, 1.96)
    0.9500042 with absolute error < 1e-11
    """
    function = UserFunction("f", f, kwargs, "x")
    start, end = _read_limit("lower", lower), _read_limit("upper", upper)
    limit = as_count("subdivisions", subdivisions, 1, 10**6)
    relative = as_number("rel_tol", rel_tol)
    absolute = relative if abs_tol is None else as_number("abs_tol", abs_tol)
    if absolute <= 0 and relative < 50 * _EPSILON:
        raise bad_value("rel_tol", "be at least 1.2e-14 unless abs_tol is positive", rel_tol)
    stop_on_error = as_flag("stop_on_error", stop_on_error)
    call = capture_call("integrate", f=f, lower=lower, upper=upper)
    if start == math.inf or end == -math.inf:
        warn("R takes an infinite lower as -Inf and an infinite upper as Inf.", RDifferenceWarning)
    if start == end:
        return IntegrateResult(value=0.0, abs_error=0.0, subdivisions=1, message="OK", call=call)

    low, high, sign = (start, end, 1.0) if start < end else (end, start, -1.0)
    with WarningsOnce(), np.errstate(all="ignore"):
        integrand = Integrand(function, low, high)
        found = integrand.integral(relative, absolute, limit)
        if not found.status and integrand.may_be_wrong(found.value, found.error):
            with off_the_record():
                better, mass = integrate_around_peaks(
                    lambda x: _or_zero(function, x), low, high, *integrand.seen()
                )
            allowed = absolute if abs_tol is not None and absolute > _TOLERANCE else 0.0
            material = max(max(INTEGRAL_GAP, relative) * mass, allowed, 10 * better.error)
            if abs(better.value - found.value) > material:
                warn(
                    f"R gives {sign * found.value:.7g}, as it evaluates f too sparsely where its "
                    "mass lies. This integral is from intervals that were split around the peaks "
                    "of f.",
                    RDifferenceWarning,
                )
                found = better
    if found.status and stop_on_error:
        raise PybootValueError(
            f"integrate failed: {found.message}. If the integral exists, split the interval at "
            "singularities, or raise subdivisions or rel_tol."
        )
    return IntegrateResult(
        value=sign * found.value,
        abs_error=found.error,
        subdivisions=found.subdivisions,
        message=found.message,
        call=call,
    )


def _read_limit(name: str, value: Any) -> float:
    limit = as_number(name, value, finite=False)
    if math.isnan(limit):
        raise bad_value(name, "not be missing", value)
    return limit


def _or_zero(function: UserFunction, x: FloatArray, splits: int = 6) -> FloatArray:
    """Evaluate f, with 0 where it overflows or raises, as it may far out where R never looks."""
    try:
        values = function.vector(x)
    except Exception:
        if splits == 0 or len(x) == 1:
            return np.zeros(len(x))
        halves = np.array_split(x, 2)
        return np.concatenate([_or_zero(function, half, splits - 1) for half in halves])
    return np.where(np.isfinite(values), values, 0.0)
