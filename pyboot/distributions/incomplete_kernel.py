# cython: cdivision=True, boundscheck=False, wraparound=False
"""The regularised incomplete gamma and beta functions, on either side and either scale.

SciPy serves the body. Far out, where it underflows or (for large shapes) loses digits, a tail is
the logarithm of a saddle-point density times a continued fraction, which converges fast there.
It serves everywhere for a beta with small shapes, so most t and F tests need not load SciPy, and
for one with large shapes, where SciPy can lose half of its digits or more.
"""

import functools
from math import erfc, pi
from typing import Any

import cython

if not cython.compiled:
    from pyboot.distributions.family_kernel import certainty, complement, from_log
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
        log_tail: float = log_gamma_power(shape, x) - log(divisor)
        if above != lower:
            return from_log(log_tail, logged)
        return complement(log_tail, True) if logged else -expm1(log_tail)
    special = scipy_special()
    p: float = (special.gammainc if lower else special.gammaincc)(shape, x)
    if p > 0.9:  # the last digits come from the smaller tail
        other: float = (special.gammaincc if lower else special.gammainc)(shape, x)
        return log1p(-other) if logged else 1 - other
    return log(p) if logged else p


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
    if min(a, b) >= 1e6:
        z: float = -shortfall / sqrt(a / (a + b) * b / (1 + 1 / (a + b)))
        if fabs(z) < 1:  # the fraction would take thousands of steps
            near: float = _beta_near_mean(z, a, b) if lower else _beta_near_mean(-z, b, a)
            return log(near) if logged else near
    is_all_fraction: cython.bint = min(a, b) >= 0.5 and (
        a + b <= 200 or (a + b > 1e4 and b <= 1e30 * (a + 1))
    )
    if (
        shortfall > margin + 4
        or (a >= 0.5 and (a + b) * x < a / 1000)
        or (is_all_fraction and shortfall + 1 > 2 * x)
    ):
        return _beta_by_fraction(x, y, a, b, shortfall, lower, logged)
    if is_all_fraction or -shortfall > margin + 4:
        return _beta_by_fraction(y, x, b, a, -shortfall, not lower, logged)
    if b > 1e30 * (a + 1):  # SciPy gives NaN for such shapes; the limit is exact here
        return gamma_tail(b * x, a, lower, logged)
    p: float = _beta_body(x, y, a, b, lower)
    if p > 0.9:
        other: float = _beta_body(x, y, a, b, not lower)
        return log1p(-other) if logged else complement(other, False)
    return log(p) if logged else p


def _beta_body(x: float, y: float, a: float, b: float, lower: cython.bint) -> float:
    """SciPy's tail. Its betaincc is four times slower, so it serves only where y is too coarse."""
    if lower:
        return float(scipy_special().betainc(a, b, x))
    if x > 0.001 and a + b < 1000:
        return float(scipy_special().betainc(b, a, y))
    return float(scipy_special().betaincc(a, b, x))


def _beta_near_mean(z: float, a: float, b: float) -> float:
    """The lower tail at z standard deviations, by Edgeworth's series to the fifth cumulant.

    The error is of the order of 1 / min(a, b)^2.
    """
    n: float = a + b
    # Each standardised moment follows from the two before it.
    lean: float = (b - a) / n * sqrt(n + 1) * sqrt(n / a * (n / b))
    third: float = 2 * lean / (n + 2)
    fourth: float = (lean * third + n + 1) / (n + 3) * 3
    fifth: float = (lean * fourth + (n + 1) * third) / (n + 4) * 4
    kurtosis: float = fourth - 3
    s: float = z * z
    correction: float = (
        third / 6 * (s - 1)
        + kurtosis / 24 * z * (s - 3)
        + third * third / 72 * z * ((s - 10) * s + 15)
        + (fifth - 10 * third) / 120 * ((s - 6) * s + 3)
        + third * kurtosis / 144 * (((s - 15) * s + 45) * s - 15)
        + third * third * third / 1296 * ((((s - 28) * s + 210) * s - 420) * s + 105)
    )
    return erfc(-z / sqrt(2)) / 2 - exp(-s / 2) / sqrt(2 * pi) * correction


def _beta_by_fraction(
    x: float,
    y: float,
    a: float,
    b: float,
    shortfall: float,
    lower: cython.bint,
    logged: cython.bint,
) -> float:
    """Either tail, where x is low enough for the lower one's fraction to converge fast."""
    log_tail: float = log_beta_power(a, b, x, y) - log(_beta_fraction(a, b * x, x, y, shortfall))
    below: float = from_log(log_tail, logged)
    return below if lower else complement(below, logged)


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
    for n in range(1, 5000):
        share: float = n * ((bx - n * x) / (a + (2 * n - 1)))
        weight: float = (a + (n - 1)) / (a + (2 * n - 1)) * ((a + (n - 1)) * x + bx)
        denominator: float = n + share + (a + n) / (a + (2 * n + 1)) * (shortfall + 1 + n * (1 + y))
        backward = 1 / (denominator + share * (weight * backward))
        forward = denominator + share * (weight / forward)
        value *= forward * backward
        if not fabs(forward * backward - 1) > 3e-16:
            break
    return value
