"""The QUADPACK routines that R and SciPy share, on a function that takes R's arrays of points.

Piessens, de Doncker-Kapenga, Überhuber and Kahaner (1983), *QUADPACK*: QAGS and QAGI.
"""

from __future__ import annotations

import functools
import math
from typing import Any, NamedTuple

from pyboot.core.types import FloatArray
from pyboot.optimizers.objective import UserFunction
from pyboot.optimizers.quadpack_kernel import Integrand

# R's message for each of QUADPACK's status codes.
_MESSAGES = (
    "OK",
    "maximum number of subdivisions reached",
    "roundoff error was detected",
    "extremely bad integrand behaviour",
    "roundoff error is detected in the extrapolation table",
    "the integral is probably divergent",
    "the input is invalid",
)


class Integral(NamedTuple):
    """What QUADPACK reports. Its `status` is 0 for success."""

    value: float
    error: float
    subdivisions: int
    status: int = 0

    @property
    def message(self) -> str:
        return _MESSAGES[self.status]

    @property
    def has_sound_error(self) -> bool:
        """Whether it succeeded, or only rounding kept it from the accuracy asked for."""
        return self.status in (0, 2, 4)


def quadpack(
    f: UserFunction, lower: float, upper: float, relative: float, absolute: float, limit: int
) -> tuple[Integral, Integrand, FloatArray]:
    """Integrate upwards to the given tolerances, on at most `limit` subintervals.

    Also gives the evaluations of `f`, and the integral over each subinterval.
    """
    integrand = Integrand(f, lower, upper)
    settings = ((), True, absolute, relative, limit)  # no extra arguments, and all the details
    if upper < math.inf and lower > -math.inf:
        found = _routines()._qagse(integrand.value_at, lower, upper, *settings)
    else:
        bound, open_side = (lower, 1) if lower > -math.inf else (upper, -1)
        if math.isinf(bound):
            bound, open_side = 0.0, 2
        found = _routines()._qagie(integrand.value_at, bound, open_side, *settings)
    value, error, details, status = found
    count = details["last"]
    return Integral(value, error, count, status), integrand, details["rlist"][:count]


@functools.cache
def _routines() -> Any:
    """The extension behind ``scipy.integrate.quad``, which gives the status only as prose."""
    from scipy.integrate import _quadpack

    return _quadpack
