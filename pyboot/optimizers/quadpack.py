"""The QUADPACK routines that R and SciPy share, on a function that takes R's arrays of points.

Piessens, de Doncker-Kapenga, Überhuber and Kahaner (1983), *QUADPACK*: QAGS and QAGI.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from pyboot.core.types import FloatArray

Vectorised: TypeAlias = Callable[[FloatArray], FloatArray]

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


class Integral(NamedTuple):
    """What QUADPACK reports, with R's message."""

    value: float
    error: float
    subdivisions: int
    message: str


def quadpack(
    f: Vectorised, start: float, end: float, relative: float, absolute: float, limit: int
) -> Integral:
    """Integrate to the given tolerances, on at most `limit` subintervals."""
    from scipy.integrate import quad

    integrand = _Integrand(f, min(start, end), max(start, end))
    value, error, details, *account = quad(
        integrand, start, end, full_output=1, epsabs=absolute, epsrel=relative, limit=limit
    )
    message = next((r for words, r in _FAILURES.items() if words in str(account)), "OK")
    return Integral(value, error, details["last"], message)


class _Integrand:
    """Answers SciPy's calls for single points from R's calls for whole subintervals.

    QUADPACK only ever halves an interval, and begins each half at its centre. So the centres that
    can come next are known, and each tells us the nodes that will follow it.
    """

    def __init__(self, f: Vectorised, lower: float, upper: float) -> None:
        self.f, self.lower, self.upper = f, lower, upper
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
        self.known.update(zip(x.tolist(), self.f(x).tolist(), strict=True))
