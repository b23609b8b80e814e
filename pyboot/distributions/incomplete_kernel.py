# cython: cdivision=True, boundscheck=False, wraparound=False
"""The regularised incomplete gamma and beta functions, on either side and either scale.

SciPy serves the body. Far out, where it underflows or (for large shapes) loses digits, a tail is
the logarithm of a saddle-point density times a continued fraction, which converges fast there.
"""

import functools
from typing import Any

import cython

if not cython.compiled:
    from pyboot.distributions.family_kernel import certainty, complement
    from pyboot.distributions.libm import exp, expm1, fabs, isinf, log, log1p, sqrt
    from pyboot.distributions.saddle_kernel import log_beta_power, log_gamma_power


@functools.cache
def scipy_special() -> Any:
    """SciPy's scalar special functions, loaded on first use: densities do not need them."""
    from scipy.special import cython_special

    return cython_special


def gamma_tail(x: float, shape: float, lower: cython.bint, logged: cython.bint) -> float:
    """P(X <= x) or P(X > x) for a gamma variable of unit scale."""
    if x <= 0 or isinf(x) or shape == 0 or isinf(shape):
        return certainty((x > shape) == lower, logged)
    margin: float = 4 * sqrt(shape)
    above: cython.bint = x - shape > margin + 4
    if above or shape - x > margin or (x < 1e-10 and shape > 0.5):
        divisor: float = (
            _legendre_fraction(x, shape) if above else _beta_fraction(shape, x, 0, 1, shape - x)
        )
        return _from_log_tail(log_gamma_power(shape, x) - log(divisor), above != lower, logged)
    special = scipy_special()
    p: float = (special.gammainc if lower else special.gammaincc)(shape, x)
    if logged and p > 0.5:
        return log1p(-(special.gammaincc if lower else special.gammainc)(shape, x))
    return log(p) if logged else min(p, 1.0)


def beta_tail(
    x: float, y: float, a: float, b: float, lower: cython.bint, logged: cython.bint
) -> float:
    """P(X <= x) or P(X > x) for a beta variable; y = 1 - x is given, as it may be more exact."""
    if x > y:
        x, y, a, b, lower = y, x, b, a, not lower
    if x <= 0 or isinf(a) or isinf(b):
        return certainty((x > 0 and isinf(b)) == lower, logged)
    shortfall: float = a - (a + b) * x
    margin: float = 8 * sqrt(a / (a + b) * b)
    divisor: float
    if shortfall > margin + 4 or (a >= 0.5 and (a + b) * x < a / 1000):
        divisor = _beta_fraction(a, b * x, x, y, shortfall)
        return _from_log_tail(log_beta_power(a, b, x, y) - log(divisor), lower, logged)
    if -shortfall > margin + 4:
        divisor = _beta_fraction(b, a * y, y, x, -shortfall)
        return _from_log_tail(log_beta_power(a, b, x, y) - log(divisor), not lower, logged)
    if b > 1e30 * (a + 1):  # SciPy gives NaN for such shapes; the limit is exact here
        return gamma_tail(b * x, a, lower, logged)
    p: float = _beta_body(x, y, a, b, lower)
    if logged and p > 0.5:
        return log1p(-_beta_body(x, y, a, b, not lower))
    return log(p) if logged else p


def _beta_body(x: float, y: float, a: float, b: float, lower: cython.bint) -> float:
    """betaincc takes four times as long, so it is kept for where the rounding of y would show."""
    if lower:
        return float(scipy_special().betainc(a, b, x))
    if x > 0.001 and a + b < 1000:
        return float(scipy_special().betainc(b, a, y))
    return float(scipy_special().betaincc(a, b, x))


def _from_log_tail(log_tail: float, wanted: cython.bint, logged: cython.bint) -> float:
    """The tail whose logarithm is known if that is the `wanted` one, else the other."""
    if logged:
        return log_tail if wanted else complement(log_tail, True)
    return exp(log_tail) if wanted else -expm1(log_tail)


def _legendre_fraction(x: float, shape: float) -> float:
    """x^shape exp(-x) / gamma(shape), over the upper tail; evaluated by Lentz's method."""
    value: float = x - shape + 1
    forward: float = value
    backward: float = 0
    n: cython.int
    for n in range(1, 1000):
        denominator: float = x - shape + 1 + 2 * n
        backward = 1 / (denominator + n * ((shape - n) * backward))
        forward = denominator + n * ((shape - n) / forward)
        value *= forward * backward
        if not fabs(forward * backward - 1) > 3e-16:
            break
    return value


def _beta_fraction(a: float, bx: float, x: float, y: float, shortfall: float) -> float:
    """x^a y^b / B(a, b), over the lower tail (DiDonato and Morris 1992, equation 40).

    `shortfall` is a - (a + b) x. With x = 0 and bx finite, this is the limit for the gamma.
    """
    value: float = a / (a + 1) * (shortfall + 1)
    forward: float = value
    backward: float = 0
    n: cython.int
    for n in range(1, 1000):
        share: float = n * ((bx - n * x) / (a + (2 * n - 1)))
        weight: float = (a + (n - 1)) / (a + (2 * n - 1)) * ((a + (n - 1)) * x + bx)
        denominator: float = n + share + (a + n) / (a + (2 * n + 1)) * (shortfall + 1 + n * (1 + y))
        backward = 1 / (denominator + share * (weight * backward))
        forward = denominator + share * (weight / forward)
        value *= forward * backward
        if not fabs(forward * backward - 1) > 3e-16:
            break
    return value
