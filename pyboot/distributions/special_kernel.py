# cython: cdivision=True, boundscheck=False, wraparound=False
"""The gamma function and its relatives, for positive arguments, rounded as R rounds them.

SciPy's versions differ in the last bits, which is enough to send BFGS along another path.
"""

import cython

if not cython.compiled:
    from pyboot.distributions.libm import exp, fabs, floor, lgamma, log, log1p

LOG_SQRT_2PI = 0.918938533204672741780329736406
_EULER = 0.5772156649015328606065120900824024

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


def log1p_minus_x(x: float) -> float:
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
    return (a * total - _EULER) * a - log1p_minus_x(a)
