# cython: cdivision=True, boundscheck=False, wraparound=False
"""Poisson and binomial terms for real arguments, on which most other densities are built.

Loader (2000), "Fast and accurate computation of binomial probabilities".
"""

import math

import cython

if not cython.compiled:
    from pyboot.distributions.libm import (
        INFINITY,
        exp,
        fabs,
        floor,
        isinf,
        ldexp,
        log,
        log1p,
        logb,
        pow,
        sqrt,
    )
    from pyboot.distributions.special_kernel import LOG_SQRT_2PI, log1p_minus_x, stirling_error

_TWO_PI = 6.283185307179586476925286766559
_TINY = 2.2250738585072014e-308
# Four pieces for each of 129 logarithms, worked out on first use.
_log_pieces = cython.declare(cython.double[516], [0.0] * 516)


def deviance(x: float, mean: float) -> float:
    """x log(x / mean) + mean - x, by a series where the terms would cancel."""
    return _deviance(x, mean, x - mean)


def _deviance(x: float, mean: float, excess: float) -> float:
    if not fabs(excess) < 0.1 * (x + mean) or isinf(x + mean):
        ratio: float = x / mean
        log_ratio: float = log(ratio) if 0 < ratio < INFINITY else log(x) - log(mean)
        return x * (log_ratio - 1) + mean if x > mean else x * log_ratio + mean - x
    v: float = excess / (x + mean)
    half: float = excess / 2 * v
    power: float = x * v
    k: cython.int
    for k in range(1, 20):
        power *= v * v
        if half + power / (2 * k + 1) == half:
            break
        half += power / (2 * k + 1)
    return 2 * half


def poisson_mass(x: float, mean: float, error: float, logged: cython.bint) -> float:
    """mean^x exp(-mean) / x!, given `error` = stirling_error(x), which callers often reuse."""
    whole: float
    fraction: float
    if not (mean < INFINITY and x < INFINITY):  # NaN too, which must not reach the table
        whole = INFINITY
    elif x <= mean * _TINY:
        whole = mean
    elif mean <= x * 1e-300 or x > 1e300:
        whole = deviance(x, mean) + error + LOG_SQRT_2PI + log(x) / 2
    else:
        whole, fraction = _split_deviance(x, mean)
        fraction += error
        if logged:
            return -fraction - whole - 0.5 * log(_TWO_PI * x)
        return exp(-fraction) * exp(-whole) / sqrt(_TWO_PI * x)
    return -whole if logged else exp(-whole)


def binomial_mass(x: float, n: float, p: float, q: float, logged: cython.bint) -> float:
    """The chance of x successes in n trials; q = 1 - p is given, as it may be the more exact."""
    if x == 0:
        return _power(q, p, n, logged)
    if x == n:
        return _power(p, q, n, logged)
    if x < 0 or x > n or p == 0 or q == 0 or isinf(n):
        return -INFINITY if logged else 0.0
    error: float = stirling_error(n) - stirling_error(x) - stirling_error(n - x)
    exponent: float = error - deviance(x, n * p) - deviance(n - x, n * q)
    log_failing: float = log1p(-x / n) if x < 0.9999 * n else log((n - x) / n)
    exponent -= 0.5 * (2 * LOG_SQRT_2PI + log(x) + log_failing)
    return exponent if logged else exp(exponent)


def log_gamma_power(a: float, x: float) -> float:
    """The logarithm of x^a exp(-x) / gamma(a)."""
    return -INFINITY if isinf(x) else log(a) / 2 - LOG_SQRT_2PI - stirling_error(a) - deviance(a, x)


def log_beta_power(a: float, b: float, x: float, y: float) -> float:
    """The logarithm of x^a y^b / B(a, b), where x + y = 1, however unequal a and b are."""
    n: float = a + b
    error: float = stirling_error(n) - stirling_error(a) - stirling_error(b)
    spread: float = log(min(a, b)) + log(max(a, b) / n)
    excess: float = a - n * x if x < y else n * y - b  # the larger share is the less exact
    deviances: float = _share_deviance(a, n, x, excess) + _share_deviance(b, n, y, -excess)
    return error - deviances + spread / 2 - LOG_SQRT_2PI


def _share_deviance(count: float, n: float, share: float, excess: float) -> float:
    if n * share < _TINY:
        return count * (log(count / n) - log(share) - 1)
    return _deviance(count, n * share, excess)


def _power(base: float, rest: float, n: float, logged: cython.bint) -> float:
    """base^n, from `rest` = 1 - base where that is the smaller."""
    if n == 0:
        return 0.0 if logged else 1.0
    if base < rest:
        return n * log(base) if logged else pow(base, n)
    if logged:
        return n * log1p(-rest)
    if n == 1:
        return 1 - rest
    if n == 2:
        return 1 - rest * (2 - rest)
    if n == 3:
        return 1 - rest * (3 - rest * (3 - rest))
    if n == 4:
        return 1 - rest * (4 - rest * (6 - rest * (4 - rest)))
    return pow(1 - rest, n) if 1 - (1 - rest) == rest else exp(n * log1p(-rest))


def _split_deviance(x: float, mean: float) -> tuple[cython.double, cython.double]:
    """The deviance as a whole number and a small remainder (Welinder's method, from Gnumeric).

    A short factor with a tabulated logarithm brings mean / x close to 1, where a series is exact.
    """
    if x == mean:
        return 0.0, 0.0
    exponent: cython.int = cython.cast(cython.int, logb(mean / x)) + 1
    row: cython.int = cython.cast(cython.int, (ldexp(mean / x, -exponent) - 0.5) * 256 + 0.5)
    factor: float = ldexp(_numerator(row), -exponent - 10)
    total: tuple[cython.double, cython.double] = (0.0, 0.0)
    total = _add_split(total, -x * log1p_minus_x((mean * factor - x) / x))
    if factor == 1:
        return total
    if _log_pieces[0] == 0:
        _tabulate_logarithms()
    k: cython.int
    for k in range(4):
        total = _add_split(total, x * _log_pieces[4 * row + k])
        total = _add_split(total, -x * _log_pieces[k] * exponent)
    return _add_split(_add_split(total, mean), -mean * factor)


def _add_split(
    total: tuple[cython.double, cython.double], term: float
) -> tuple[cython.double, cython.double]:
    whole: float = floor(term + 0.5)
    return total[0] + whole, total[1] + (term - whole)


def _numerator(row: cython.int) -> float:
    """Over 1024, this is nearly the reciprocal of the mantissas that belong to `row`."""
    return floor(1024 / (0.5 + row / 256.0) + 0.5)


def _tabulate_logarithms() -> None:
    """Split each factor's logarithm into four 23-bit pieces; the first row marks the job done."""
    import decimal

    context = decimal.Context(prec=45)
    for row in range(128, -1, -1):
        rest = context.ln(decimal.Decimal.from_float(_numerator(row) / 1024))
        for k in range(4):
            mantissa, exponent = math.frexp(rest)
            piece = math.ldexp(round(mantissa * 2**23), exponent - 23)
            _log_pieces[4 * row + k] = piece
            rest = context.subtract(rest, decimal.Decimal.from_float(piece))
