# cython: cdivision=True, boundscheck=False, wraparound=False
"""Poisson and binomial terms for real arguments, on which most other densities are built.

Loader (2000), "Fast and accurate computation of binomial probabilities". The gamma function and its
relatives are rounded as R rounds them: SciPy's last bits would send BFGS along another path.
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
        lgamma,
        log,
        log1p,
        logb,
        pow,
        sqrt,
    )

LOG_SQRT_2PI = 0.918938533204672741780329736406
_EULER = 0.5772156649015328606065120900824024
_TWO_PI = 6.283185307179586476925286766559
_TINY = 2.2250738585072014e-308
# Four pieces for each of 129 logarithms, worked out on first use.
_log_pieces = cython.declare(cython.double[516], [0.0] * 516)

# fmt: off
# Chebyshev series of gamma(1 + y) - 15/16 on [0, 1] (Fullerton 1977, FNLIB).
_GAMMA_SERIES = cython.declare(cython.double[22], [
    0.00857119559098933, 0.004415381324841007, 0.05685043681599363, -0.00421983539641856,
    0.0013268081812124603, -0.00018930245297988805, 3.606925327441245e-05, -6.056761904460864e-06,
    1.0558295463022833e-06, -1.811967365542384e-07, 3.117724964715322e-08, -5.354219639019687e-09,
    9.193275519859589e-10, -1.5779412802883398e-10, 2.7079806229349544e-11, -4.64681865382573e-12,
    7.97335019200742e-13, -1.368078209830916e-13, 2.3473194865638007e-14, -4.027432614949067e-15,
    6.910051747372101e-16, -1.185584500221993e-16,
])
# (zeta(k) - 1) / k for k = 2, 3, ...
_ZETA_SERIES = cython.declare(cython.double[30], [
    0.3224670334241132, 0.0673523010531981, 0.020580808427784546, 0.007385551028673986,
    0.0028905103307415234, 0.001192753911703261, 0.0005096695247430425, 0.00022315475845357939,
    9.945751278180853e-05, 4.492623673813314e-05, 2.050721277567069e-05, 9.439488275268397e-06,
    4.374866789907488e-06, 2.039215753801366e-06, 9.55141213040742e-07, 4.492469198764566e-07,
    2.1207184805554665e-07, 1.0043224823968099e-07, 4.7698101693639804e-08, 2.2711094608943164e-08,
    1.0838659214896955e-08, 5.183475041970047e-09, 2.4836745438024785e-09, 1.1921401405860912e-09,
    5.731367241678862e-10, 2.7595228851242334e-10, 1.330476437424449e-10, 6.4229645638381e-11,
    3.1044247747322276e-11, 1.5021384080754142e-11,
])
# The error of Stirling's formula at 1/2, 1, 3/2, ..., 15.
_ERROR_AT_HALVES = cython.declare(cython.double[30], [
    0.15342640972002736, 0.08106146679532726, 0.05481412105191765, 0.0413406959554093,
    0.03316287351993629, 0.02767792568499834, 0.023746163656297496, 0.020790672103765093,
    0.018488450532673187, 0.016644691189821193, 0.015134973221917378, 0.013876128823070748,
    0.012810465242920227, 0.01189670994589177, 0.011104559758206917, 0.010411265261972096,
    0.009799416126158804, 0.009255462182712733, 0.008768700134139386, 0.00833056343336287,
    0.00793411456431402, 0.007573675487951841, 0.007244554301320383, 0.00694284010720953,
    0.006665247032707682, 0.006408994188004207, 0.006171712263039458, 0.0059513701127588475,
    0.0057462165130101155, 0.005554733551962801,
])
# |B(2k)| / (2k (2k - 1)), and the argument above which the first k of them are enough.
_STIRLING_SERIES = cython.declare(cython.double[17], [
    1.0 / 12, 1.0 / 360, 1.0 / 1260, 1.0 / 1680, 1.0 / 1188, 691.0 / 360360, 1.0 / 156,
    3617.0 / 122400, 43867.0 / 244188, 174611.0 / 125400, 77683.0 / 5796, 236364091.0 / 1506960,
    657931.0 / 300, 3392780147.0 / 93960, 1723168255201.0 / 2492028, 7709321041217.0 / 505920,
    151628697551.0 / 396,
])
_ENOUGH_ABOVE = cython.declare(cython.double[17], [
    15.7e6, 6180, 205, 86, 27, 23.5, 12.8, 12.3, 8.9, 8.9, 7.3, 7.3, 6.6, 6.6, 6.1, 6.1, 0,
])
# fmt: on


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


def poisson_mass(x: float, mean: float, logged: cython.bint) -> float:
    """mean^x exp(-mean) / x!."""
    return poisson_term(x, mean, poisson_constants(x) if x > 0 else (0.0, 0.0), logged)


def poisson_constants(x: float) -> tuple[cython.double, cython.double]:
    """The parts of log(x!) that a Poisson mass needs: Stirling's error, and log(2 pi x) / 2."""
    return stirling_error(x), 0.5 * log(_TWO_PI * x)


def poisson_term(
    x: float, mean: float, constants: tuple[cython.double, cython.double], logged: cython.bint
) -> float:
    """`poisson_mass` for a caller that keeps the `poisson_constants` of x while the mean varies."""
    error: float = constants[0]
    spread: float = constants[1]
    whole: float
    fraction: float
    if not (mean < INFINITY and x < INFINITY):  # NaN too, which must not reach the table
        whole = INFINITY
    elif x <= mean * _TINY:
        whole = mean
    elif mean <= x * 1e-300 or x > 1e300:
        whole = deviance(x, mean) + error + LOG_SQRT_2PI + log(x) / 2
    else:
        if _log_pieces[0] == 0:
            _tabulate_logarithms()
        whole, fraction = _split_deviance(x, mean)
        fraction += error
        if logged:
            return -fraction - whole - spread
        return exp(-fraction) * exp(-whole) / sqrt(_TWO_PI * x)
    return -whole if logged else exp(-whole)


def binomial_mass(x: float, n: float, p: float, q: float, logged: cython.bint) -> float:
    """The chance of x successes in n trials; q = 1 - p is given, as it may be the more exact."""
    return binomial_term(x, n, p, q, binomial_constants(x, n), logged)


def binomial_constants(x: float, n: float) -> tuple[cython.double, cython.double]:
    """The parts of a binomial mass that are free of p: Stirling's errors, and `binomial_spread`."""
    if not 0 < x < n < INFINITY:
        return 0.0, 0.0
    return stirling_error(n) - stirling_error(x) - stirling_error(n - x), binomial_spread(x, n)


def binomial_spread(x: float, n: float) -> float:
    """log(2 pi x (1 - x / n)) / 2."""
    return 0.5 * (2 * LOG_SQRT_2PI + log(x) + log1p(-x / n))


def binomial_term(
    x: float,
    n: float,
    p: float,
    q: float,
    constants: tuple[cython.double, cython.double],
    logged: cython.bint,
) -> float:
    """`binomial_mass` for a caller that keeps the `binomial_constants` while p varies."""
    if x == 0:
        return _power(q, p, n, logged)
    if x == n:
        return _power(p, q, n, logged)
    if x < 0 or x > n or p == 0 or q == 0 or isinf(n):
        return -INFINITY if logged else 0.0
    exponent: float = constants[0] - deviance(x, n * p) - deviance(n - x, n * q) - constants[1]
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


def integer_power(base: float, exponent: cython.int) -> float:
    """A power by repeated squaring, which rounds as R does and ``pow`` does not."""
    power: float = 1.0
    while exponent:
        if exponent & 1:
            power *= base
        base, exponent = base * base, exponent >> 1
    return power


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
    shift: float = ldexp(1.0, -exponent)
    row: cython.int = cython.cast(cython.int, (mean / x * shift - 0.5) * 256 + 0.5)
    factor: float = _numerator(row) * shift / 1024
    total: tuple[cython.double, cython.double] = (0.0, 0.0)
    total = _add_split(total, -x * _log1p_minus_x((mean * factor - x) / x))
    if factor == 1:
        return total
    k: cython.int
    for k in range(4):
        total = _add_split(total, x * _log_pieces[4 * row + k])
        total = _add_split(total, -x * _log_pieces[k] * exponent)
    return _add_split(_add_split(total, mean), -mean * factor)


def _add_split(
    total: tuple[cython.double, cython.double], term: float
) -> tuple[cython.double, cython.double]:
    if fabs(term) < 0.25:  # most terms, and rounding is the dearest step
        return total[0], total[1] + term
    whole: float = floor(term + 0.5)
    return total[0] + whole, total[1] + (term - whole)


def _numerator(row: cython.int) -> float:
    """1024 times a short factor that brings the mantissas of this `row` of the table close to 1."""
    nearest: cython.int = cython.cast(cython.int, 1024 / (0.5 + row / 256.0) + 0.5)
    return float(nearest)


def _tabulate_logarithms() -> None:
    """Split each factor's logarithm into four pieces, short enough to be multiplied exactly."""
    import decimal

    context = decimal.Context(prec=45)
    for row in range(128, -1, -1):  # row 0 comes last, as it tells callers that the table is ready
        rest = context.ln(decimal.Decimal.from_float(_numerator(row) / 1024))
        for k in range(4):
            mantissa, exponent = math.frexp(rest)
            piece = math.ldexp(round(mantissa * 2**23), exponent - 23)
            _log_pieces[4 * row + k] = piece
            rest = context.subtract(rest, decimal.Decimal.from_float(piece))


def stirling_error(n: float) -> float:
    """log(n!) less Stirling's approximation of it (Loader 2000; cut-offs by Maechler 2024)."""
    if 0 < n <= 15 and 2 * n == floor(2 * n):
        tabulated: float = _ERROR_AT_HALVES[cython.cast(cython.int, 2 * n) - 1]
        return tabulated
    if n > 5.25:
        return _stirling_series(n)
    if n >= 1:
        return lgamma(n) + n * (1 - log(n)) + (log(n) - 2 * LOG_SQRT_2PI) / 2
    return _log_gamma1p(n) - (n + 0.5) * log(n) + n - LOG_SQRT_2PI


def _log_gamma(x: float) -> float:
    """The logarithm of the gamma function."""
    if x < 1e-306:
        return -log(x)
    if x <= 10:
        return log(_gamma(x))
    return LOG_SQRT_2PI + (x - 0.5) * log(x) - x + _stirling_series(x)


def log_beta(a: float, b: float) -> float:
    """The logarithm of the beta function, with the large terms cancelled beforehand."""
    small: float = min(a, b)
    large: float = max(a, b)
    total: float = a + b
    if large < 10:
        if small < 1e-306:
            return _log_gamma(small) + _log_gamma(large) - _log_gamma(total)
        return log(_gamma(small) * (_gamma(large) / _gamma(total)))
    error: float = _stirling_series(large) - _stirling_series(total)
    shrinkage: float = (large - 0.5) * log1p(-small / total)
    return _log_gamma(small) + error + small - small * log(total) + shrinkage


def _log1p_minus_x(x: float) -> float:
    """log(1 + x) - x for |x| < 1/2, from the series of 2 artanh(x / (2 + x))."""
    r: float = x / (2 + x)
    y: float = r * r
    if fabs(x) < 0.01:
        return r * ((((2.0 / 9 * y + 2.0 / 7) * y + 2.0 / 5) * y + 2.0 / 3) * y - x)
    return r * (2 * y * _artanh_remainder(y) - x)


def _artanh_remainder(y: float) -> float:
    """1/3 + y/5 + y^2/7 + ... by Gauss's continued fraction, two convergents at a time."""
    even_top: float = 5
    even_bottom: float = 3 * (5 - 3 * y)
    odd_top: float = 7 * 5 - 4 * y
    odd_bottom: float = 7 * even_bottom - 3 * (4 * y)
    k: float = 2
    while fabs(odd_top * even_bottom - even_top * odd_bottom) > fabs(
        1e-14 * even_bottom * odd_bottom
    ):
        weight: float = (2 * k + 1) * (2 * k + 1) * y
        even_top = (4 * k + 1) * odd_top - weight * even_top
        even_bottom = (4 * k + 1) * odd_bottom - weight * even_bottom
        weight = 4 * k * k * y
        odd_top = (4 * k + 3) * even_top - weight * odd_top
        odd_bottom = (4 * k + 3) * even_bottom - weight * odd_bottom
        k += 1
    return odd_top / odd_bottom


def _stirling_series(n: float) -> float:
    last: cython.int = 0
    while n <= _ENOUGH_ABOVE[last]:
        last += 1
    total: float = _STIRLING_SERIES[last]
    k: cython.int
    for k in range(last - 1, -1, -1):
        total = _STIRLING_SERIES[k] - total / (n * n)
    return total / n


def _gamma(x: float) -> float:
    """The gamma function below 20."""
    if x > 10 and x != floor(x):
        return exp((x - 0.5) * log(x) - x + LOG_SQRT_2PI + _stirling_series(x))
    fraction: float = x - floor(x)
    twice_argument: float = 2 * (2 * fraction - 1)
    newest: float = 0
    previous: float = 0
    oldest: float = 0
    k: cython.int
    for k in range(21, -1, -1):  # Clenshaw's recurrence
        oldest, previous = previous, newest
        newest = twice_argument * previous - oldest + _GAMMA_SERIES[k]
    value: float = (newest - oldest) / 2 + 0.9375
    if x < 1:
        return value / x
    for k in range(1, cython.cast(cython.int, x)):
        value *= fraction + k
    return value


def _log_gamma1p(a: float) -> float:
    """log(gamma(1 + a)) for a below 1 (Abramowitz and Stegun 6.1.33)."""
    if a >= 0.5:
        return log(_gamma(a + 1))
    total: float = 0
    k: cython.int
    for k in range(29, -1, -1):
        total = _ZETA_SERIES[k] - a * total
    return (a * total - _EULER) * a - _log1p_minus_x(a)
