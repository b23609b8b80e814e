"""Densities and tails to many digits, by mpmath, to judge where R itself is off."""

import mpmath as mp


def _series(ratio):
    """1 + r(0) + r(0) r(1) + ..., for positive ratios."""
    total, term, k = 1, 1, 0
    while term > total * mp.mpf(10) ** -50:
        term *= ratio(k)
        total, k = total + term, k + 1
    return total


def _gamma_tails(a, x):
    if x < a + 1:
        lower = mp.exp(a * mp.log(x) - x - mp.loggamma(a + 1)) * _series(lambda k: x / (a + k + 1))
        return lower, 1 - lower
    upper = mp.gammainc(a, x, regularized=True)
    return 1 - upper, upper


def _beta_tails(a, b, x, y):
    if x > (a + 1) / (a + b + 2):
        return _beta_tails(b, a, y, x)[::-1]
    fraction, terms = 0, 100
    while True:  # Abramowitz and Stegun 26.5.8, from the far end, until more terms change nothing
        previous, fraction = fraction, 1
        for m in range(terms, 0, -1):
            fraction = 1 + m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m)) / fraction
            fraction = (
                1
                - (a + m - 1) * (a + b + m - 1) * x / ((a + 2 * m - 2) * (a + 2 * m - 1)) / fraction
            )
        if abs(previous / fraction - 1) < 1e-25:
            lower = x**a * y**b / (a * mp.beta(a, b) * fraction)
            return lower, 1 - lower
        terms *= 3


def _hyper_mass(x, m, n, k):
    return mp.binomial(m, x) * mp.binomial(n, k - x) / mp.binomial(m + n, k)


def _hyper_tails(x, m, n, k):
    sides = range(int(x) + 1), range(int(x) + 1, int(k) + 1)
    return [mp.fsum(_hyper_mass(j, m, n, k) for j in side) for side in sides]


def _t_tails(x, df):
    outer = _beta_tails(df / 2, 0.5, df / (df + x * x), x * x / (df + x * x))[0] / 2
    return (outer, 1 - outer) if x < 0 else (1 - outer, outer)


TAILS = {
    "gamma": lambda x, shape, rate: _gamma_tails(shape, x * rate),
    "chisq": lambda x, df: _gamma_tails(df / 2, x / 2),
    "beta": lambda x, a, b: _beta_tails(a, b, x, 1 - x),
    "t": _t_tails,
    "f": lambda x, m, n: _beta_tails(m / 2, n / 2, m * x / (m * x + n), n / (m * x + n)),
    "weibull": lambda x, a, s: (-mp.expm1(-((x / s) ** a)), mp.exp(-((x / s) ** a))),
    "binom": lambda x, n, p: _beta_tails(n - x, x + 1, 1 - p, p),
    "pois": lambda x, mean: _gamma_tails(x + 1, mean)[::-1],
    "nbinom": lambda x, size, p: _beta_tails(size, x + 1, p, 1 - p),
    "hyper": _hyper_tails,
}
DENSITIES = {
    "gamma": lambda x, a, r: (x * r) ** a * mp.exp(-x * r) / mp.gamma(a) / x,
    "chisq": lambda x, df: DENSITIES["gamma"](x, df / 2, mp.mpf(0.5)),
    "beta": lambda x, a, b: x ** (a - 1) * (1 - x) ** (b - 1) / mp.beta(a, b),
    "t": lambda x, df: (1 + x * x / df) ** (-(df + 1) / 2) / mp.sqrt(df) / mp.beta(df / 2, 0.5),
    "f": lambda x, m, n: (
        (m * x) ** (m / 2) * n ** (n / 2) / (m * x + n) ** ((m + n) / 2) / x / mp.beta(m / 2, n / 2)
    ),
    "weibull": lambda x, a, s: a / s * (x / s) ** (a - 1) * mp.exp(-((x / s) ** a)),
    "binom": lambda x, n, p: mp.binomial(n, x) * p**x * (1 - p) ** (n - x),
    "pois": lambda x, mean: mean**x * mp.exp(-mean) / mp.factorial(x),
    "nbinom": lambda x, size, p: mp.binomial(x + size - 1, x) * p**size * (1 - p) ** x,
    "hyper": _hyper_mass,
}


@mp.workdps(60)
def log_density(family, *arguments):
    return float(mp.log(DENSITIES[family](*map(mp.mpf, arguments))))


@mp.workdps(60)
def log_tail(family, *arguments, lower):
    wanted, other = TAILS[family](*map(mp.mpf, arguments))[:: 1 if lower else -1]
    return float(mp.log(wanted) if wanted < other else mp.log1p(-other))
