"""The QUADPACK routines that R and SciPy share, on a function that takes R's arrays of points.

Piessens, de Doncker-Kapenga, Überhuber and Kahaner (1983), *QUADPACK*: QAGS and QAGI.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from pyboot.core.types import FloatArray
from pyboot.optimizers.quadpack_kernel import Sampler

Vectorised: TypeAlias = Callable[[FloatArray], FloatArray]

# Words in SciPy's account of a failure, and R's message for it.
_FAILURES = {
    "maximum number of subdivisions": "maximum number of subdivisions reached",
    "extrapolation table": "roundoff error is detected in the extrapolation table",
    "occurrence of roundoff": "roundoff error was detected",
    "Extremely bad": "extremely bad integrand behaviour",
    "probably divergent": "the integral is probably divergent",
}


class Integral(NamedTuple):
    """What QUADPACK reports, with R's message."""

    value: float
    error: float
    subdivisions: int
    message: str


def quadpack(
    f: Vectorised, start: float, end: float, relative: float, absolute: float, limit: int
) -> tuple[Integral, Sampler]:
    """Integrate to the given tolerances, on at most `limit` subintervals; keep the evaluations."""
    from scipy.integrate import quad

    sampler = Sampler(f, min(start, end), max(start, end))
    value, error, details, *account = quad(
        sampler.value_at, start, end, full_output=1, epsabs=absolute, epsrel=relative, limit=limit
    )
    message = "OK"
    if account:
        message = next((r for words, r in _FAILURES.items() if words in str(account)), message)
    return Integral(value, error, details["last"], message), sampler
