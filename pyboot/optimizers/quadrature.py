"""`integrate`, on the QUADPACK routines that R and SciPy share.

Piessens, de Doncker-Kapenga, Überhuber and Kahaner (1983), *QUADPACK*: QAGS and QAGI.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from pyboot.core.call import Call, capture_call
from pyboot.core.checks import as_count, as_flag, as_number
from pyboot.core.errors import PybootValueError, RDifferenceWarning, WarningsOnce, bad_value, warn
from pyboot.core.generics import tidy
from pyboot.core.printing import format_number
from pyboot.core.result import Result
from pyboot.core.types import FloatArray
from pyboot.optimizers.objective import UserFunction

if TYPE_CHECKING:
    import pandas as pd

_EPSILON = sys.float_info.epsilon
# Words in SciPy's account of a failure, and R's message for it.
_FAILURES = {
    "maximum number of subdivisions": "maximum number of subdivisions reached",
    "extrapolation table": "roundoff error is detected in the extrapolation table",
    "occurrence of roundoff": "roundoff error was detected",
    "Extremely bad": "extremely bad integrand behaviour",
    "probably divergent": "the integral is probably divergent",
}


def _symmetric(*nodes: float) -> FloatArray:
    return np.array([0.0] + [sign * node for node in nodes for sign in (-1, 1)])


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
    import pandas as pd

    row = [x.value, x.abs_error, x.subdivisions, x.message]
    return pd.DataFrame([row], columns=["value", "abs.error", "subdivisions", "message"])


def integrate(
    f: Callable[..., Any],
    lower: float,
    upper: float,
    *,
    subdivisions: int = 100,
    rel_tol: float = _EPSILON**0.25,
    abs_tol: float | None = None,
    stop_on_error: bool = True,
    **kwargs: Any,
) -> IntegrateResult:
    """The integral of `f` over a finite or infinite interval. R: ``integrate``.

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
    from scipy.integrate import quad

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

    integrand = _Integrand(function, min(start, end), max(start, end))
    with WarningsOnce(), np.errstate(all="ignore"):
        value, error, details, *account = quad(
            integrand, start, end, full_output=1, epsabs=absolute, epsrel=relative, limit=limit
        )
    message = next((r for words, r in _FAILURES.items() if words in str(account)), "OK")
    if message != "OK" and stop_on_error:
        raise PybootValueError(
            f"integrate failed: {message}. If the integral exists, split the interval at "
            "singularities, or raise subdivisions or rel_tol."
        )
    return IntegrateResult(
        value=value, abs_error=error, subdivisions=details["last"], message=message, call=call
    )


def _read_limit(name: str, value: Any) -> float:
    limit = as_number(name, value, finite=False)
    if math.isnan(limit):
        raise bad_value(name, "not be missing", value)
    return limit


class _Integrand:
    """Answers SciPy's calls for single points from R's calls for whole subintervals.

    QUADPACK only ever halves an interval, and begins each half at its centre. So the centres that
    can come next are known, and each tells us the nodes that will follow it.
    """

    def __init__(self, function: UserFunction, lower: float, upper: float) -> None:
        self.function, self.lower, self.upper = function, lower, upper
        self.is_finite = math.isfinite(lower) and math.isfinite(upper)
        self.is_whole_line = math.isinf(lower) and math.isinf(upper)
        self.known: dict[float, float] = {}
        self.by_centre: dict[float, tuple[float, float]] = {}
        self._expect(*((lower, upper) if self.is_finite else (0.0, 1.0)))

    def __call__(self, x: float) -> float:
        if x in self.by_centre:
            self._evaluate_interval(*self.by_centre.pop(x))
        if x not in self.known:  # a build of SciPy that rounds its nodes differently
            self._evaluate(np.array([x]))
        return self.known[x]

    def _expect(self, left: float, right: float) -> None:
        self.by_centre[self._to_x(0.5 * (left + right))] = left, right

    def _to_x(self, t: Any) -> Any:
        """An infinite range is integrated over t in (0, 1]."""
        if self.is_finite:
            return t
        if math.isfinite(self.upper):
            return self.upper - (1 - t) / t
        return (0.0 if self.is_whole_line else self.lower) + (1 - t) / t

    def _evaluate_interval(self, left: float, right: float) -> None:
        centre, nodes = 0.5 * (left + right), _NODES_21 if self.is_finite else _NODES_15
        x = self._to_x(centre + 0.5 * (right - left) * nodes)
        self.known.clear()
        self._evaluate(x)
        if self.is_whole_line:
            self._evaluate(-x)
        self._expect(left, centre)
        self._expect(centre, right)

    def _evaluate(self, x: FloatArray) -> None:
        fix = "If f takes one number at a time, or is constant, wrap it in np.vectorize."
        values = self.function.vector(x, "x", fix)
        if not np.isfinite(values).all():
            first = np.isfinite(values).argmin()
            raise PybootValueError(
                f"non-finite function value: f({x[first]:g}) = {values[first]:g}. "
                "Set the limits so that f is finite between them."
            )
        self.known.update(zip(x.tolist(), values.tolist(), strict=True))
