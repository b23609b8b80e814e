# cython: cdivision=True, boundscheck=False, wraparound=False
"""The gamma and beta families, and the chi-squared, t and F that derive from them."""

from typing import ClassVar

import cython

from pyboot.distributions.incomplete_kernel import scipy_special

if not cython.compiled:
    from pyboot.distributions.continuous_kernel import normal_density, normal_quantile, normal_tail
    from pyboot.distributions.family_kernel import (
        LOG_HALF,
        TAIL,
        Family,
        certainty,
        complement,
        from_log,
        log_lower_probability,
        lower_probability,
    )
    from pyboot.distributions.incomplete_kernel import beta_tail, gamma_tail
    from pyboot.distributions.libm import INFINITY, exp, fabs, isinf, isnan, log, log1p, sqrt
    from pyboot.distributions.saddle_kernel import (
        LOG_SQRT_2PI,
        binomial_constants,
        binomial_term,
        deviance,
        log_beta,
        log_beta_power,
        log_gamma_power,
        poisson_constants,
        poisson_term,
        stirling_error,
    )


class Gamma(Family):
    parameters: ClassVar[tuple[str, ...]] = ("shape", "scale")
    rule = "shape must not be negative, and rate or scale must be positive"
    has_fixed_ends = True

    def begin(self) -> None:
        Family.begin(self)
        self.count = -1.0  # no shape gives this, so the first one sets `constants`

    def accept(self, shape: float, scale: float, _: float) -> cython.bint:
        self.lowest, self.shape, self.scale = 0, shape, scale
        if not (shape >= 0 and scale > 0):
            return False
        if self.task != TAIL:
            count: float = shape if shape < 1 else shape - 1  # the density is a Poisson mass at it
            if count != self.count:  # in a regression only the scale varies
                self.count, self.constants = count, poisson_constants(count)
            self.log_scale = self.parameter_log(scale)
        return True

    def density(self, x: float, logged: cython.bint) -> float:
        if x < 0 or self.shape == 0 or (x == 0 and self.shape < 1):
            return self.point_mass(x, logged)
        term: float = poisson_term(self.count, x / self.scale, self.constants, logged)
        if self.shape >= 1:
            return term - self.log_scale if logged else term / self.scale
        if not logged:
            return term * self.shape / x
        ratio: float = self.shape / x
        return term + (log(ratio) if 0 < ratio < INFINITY else log(self.shape) - log(x))

    def tail(self, x: float, lower: cython.bint, logged: cython.bint) -> float:
        return gamma_tail(x / self.scale, self.shape, lower, logged)

    def quantile(self, p: float, lower: cython.bint, logged: cython.bint) -> float:
        if self.shape == 0:
            return 0.0
        if isinf(self.shape) or isinf(self.scale):
            return INFINITY
        guess: float = scipy_special().gammaincinv(self.shape, lower_probability(p, lower, logged))
        return _solve(self, p, lower, logged, guess * self.scale)


class GammaByRate(Gamma):
    parameters = ("shape", "rate")

    def accept(self, shape: float, rate: float, _: float) -> cython.bint:
        return Gamma.accept(self, shape, 1 / rate, 0)


class ChiSquared(Gamma):
    parameters = ("df",)
    rule = "df must not be negative"

    def accept(self, df: float, __: float, _: float) -> cython.bint:
        return Gamma.accept(self, df / 2, 2, 0)


class Beta(Family):
    parameters = ("shape1", "shape2")
    rule = "shape1 and shape2 must not be negative"

    def accept(self, a: float, b: float, _: float) -> cython.bint:
        self.lowest, self.highest, self.a, self.b = 0, 1, a, b
        # In a limiting case all the mass lies at `atom`; with two zero shapes, half is at 1.
        if a == 0 or isinf(b):
            self.atom = 0.5 if isinf(a) else 0.0
        else:
            self.atom = 1 if b == 0 or isinf(a) else -1
        if self.task != TAIL and self.atom < 0 and a > 0 and b > 0:
            if a <= 2 or b <= 2:
                self.log_factor = -log_beta(a, b)
            else:
                self.log_factor = log(a + b - 1)
                self.constants = binomial_constants(a - 1, a + b - 2)
        return a >= 0 and b >= 0

    def density(self, x: float, logged: cython.bint) -> float:
        a: float = self.a
        b: float = self.b
        if self.atom >= 0:
            return INFINITY if x == self.atom or (x == 1 and b == 0) else certainty(False, logged)
        if x < 0 or x > 1 or (x == 0 and a > 1) or (x == 1 and b > 1):
            return certainty(False, logged)
        if x == 0 or x == 1:
            edge: float = INFINITY if (a if x == 0 else b) < 1 else (b if x == 0 else a)
            return log(edge) if logged else edge
        if a <= 2 or b <= 2:
            return from_log((a - 1) * log(x) + (b - 1) * log1p(-x) + self.log_factor, logged)
        log_mass: float = binomial_term(a - 1, a + b - 2, x, 1 - x, self.constants, True)
        return from_log(self.log_factor + log_mass, logged)

    def tail(self, x: float, lower: cython.bint, logged: cython.bint) -> float:
        if self.a == 0 and self.b == 0:
            return from_log(LOG_HALF, logged)
        if self.atom >= 0:
            return certainty((x >= self.atom) == lower, logged)
        return beta_tail(x, 1 - x, self.a, self.b, lower, logged)

    def quantile(self, p: float, lower: cython.bint, logged: cython.bint) -> float:
        below: float = lower_probability(p, lower, logged)
        if self.a == 0 and self.b == 0:
            return 0.5 if below == 0.5 else (1.0 if below > 0.5 else 0.0)
        if self.atom >= 0:
            return self.atom
        return _solve(self, p, lower, logged, scipy_special().betaincinv(self.a, self.b, below))


class Student(Family):
    parameters = ("df",)
    rule = "df must be positive"
    has_fixed_ends = True

    def accept(self, df: float, _: float, __: float) -> cython.bint:
        self.df = df
        if self.task != TAIL and 0 < df < INFINITY:  # the peak, relative to the normal's
            self.log_peak = (
                -deviance(df / 2, (df + 1) / 2)
                + stirling_error((df + 1) / 2)
                - stirling_error(df / 2)
            )
        return df > 0

    def density(self, x: float, logged: cython.bint) -> float:
        df: float = self.df
        if isinf(df) or isinf(x):
            return normal_density(x, 1, logged)
        ratio: float = x * x / df
        log_root: float  # log(sqrt(1 + ratio))
        decay: float  # df times that
        if ratio > 0.2:
            log_root = log(fabs(x)) - log(df) / 2 if ratio > 2.0**52 else log(1 + ratio) / 2
            decay = df * log_root
        else:
            log_root = log1p(ratio) / 2
            decay = x * x / 2 - deviance(df / 2, (df + x * x) / 2)
        if logged:
            return self.log_peak - decay - (LOG_SQRT_2PI + log_root)
        return exp(self.log_peak - decay) * normal_density(0, 1, False) * exp(-log_root)

    def tail(self, x: float, lower: cython.bint, logged: cython.bint) -> float:
        df: float = self.df
        if isinf(df):
            return normal_tail(x, lower, logged)
        outside: float  # P(|T| > |x|)
        odds: float = x * (x / df)
        if odds > 1e100:
            outside = from_log(
                -df * (log(fabs(x)) - log(df) / 2) - log_beta(df / 2, 0.5) - log(df / 2), logged
            )
        else:
            outside = beta_tail(odds / (1 + odds), 1 / (1 + odds), 0.5, df / 2, False, logged)
        outside = outside + LOG_HALF if logged else outside / 2
        return outside if (x < 0) == lower else complement(outside, logged)

    def quantile(self, p: float, lower: cython.bint, logged: cython.bint) -> float:
        if self.df > 1e20:
            return normal_quantile(p, lower, logged)
        given: float = lower_probability(p, True, logged)
        sign: float = 1 if (given >= 0.5) == lower else -1
        if given == 0.5:
            return 0.0
        if fabs(given - 0.5) < 0.01 and self.df >= 0.1:  # the tails are too blunt near the centre
            share: float = scipy_special().betaincinv(0.5, self.df / 2, fabs(2 * given - 1))
            return sign * sqrt(self.df * share / (1 - share))
        guess: float = _expand_normal(fabs(normal_quantile(p, lower, logged)), self.df)
        x: float = _solve(self, p, given > 0.5, logged, guess)
        if self.loses_digits_in_r(sign * x):
            self.departure = "R's qt loses digits this far out in a heavy tail"
        return sign * x

    def loses_digits_in_r(self, x: float) -> cython.bint:
        """Whether R's qt is inexact at the quantile x.

        R does not refine a quantile whose density underflows. Below 1 degree of freedom it works
        from the lower tail, in which a small upper tail is lost.
        """
        if self.df >= 8 or self.df == 1 or self.df == 2 or isinf(x):
            return False
        if self.df < 1:
            return self.tail(x, x < 0, False) < (2e-7 / self.df if x > 0 else 1e-315)
        return self.density(x, False) == 0


class Fisher(Family):
    parameters = ("df1", "df2")
    rule = "df1 and df2 must be positive"

    def accept(self, df1: float, df2: float, _: float) -> cython.bint:
        self.lowest, self.a, self.b = 0, df1 / 2, df2 / 2
        shift: float = 1 if self.a >= 1 else 0
        self.successes, self.trials = self.a - shift, self.a + self.b - shift
        if self.task != TAIL:
            self.constants = binomial_constants(self.successes, self.trials)
        return df1 > 0 and df2 > 0

    def density(self, x: float, logged: cython.bint) -> float:
        a: float = self.a
        b: float = self.b
        if x == 0 and a <= 1:
            return INFINITY if a < 1 else certainty(True, logged)
        if x <= 0 or isinf(x) or (isinf(a) and isinf(b)):
            return INFINITY if x == 1 else certainty(False, logged)
        share: float = 1 / (2 * b + x * (2 * a))
        p: float = x * (2 * a) * share
        q: float = 2 * b * share
        if p > 1e-290 and q > 1e-290 and 1e-100 < a < 1e9 and b < 1e9:
            # As a binomial mass (Loader 2000), which has R's bits.
            factor: float = a * q if a >= 1 else 4 * a * a * q / (4 * p * (a + b))
            mass: float = binomial_term(self.successes, self.trials, p, q, self.constants, logged)
            return log(factor) + mass if logged else factor * mass
        log_power: float  # of x times the density
        if isinf(b):
            log_power = log_gamma_power(a, a * x)
        elif isinf(a):
            log_power = log_gamma_power(b, b / x)
        else:
            log_power = log_beta_power(a, b, x / (x + b / a), b / a / (x + b / a))
        return from_log(log_power - log(x), logged)

    def tail(self, x: float, lower: cython.bint, logged: cython.bint) -> float:
        if isinf(self.a) and isinf(self.b):
            return from_log(LOG_HALF, logged) if x == 1 else certainty((x > 1) == lower, logged)
        if isinf(self.b):
            return gamma_tail(self.a * x, self.a, lower, logged)
        if isinf(self.a):
            return gamma_tail(self.b / x, self.b, not lower, logged)
        ratio: float = self.b / self.a
        return beta_tail(x / (x + ratio), ratio / (x + ratio), self.a, self.b, lower, logged)

    def quantile(self, p: float, lower: cython.bint, logged: cython.bint) -> float:
        if isinf(self.a) and isinf(self.b):
            return 1.0
        guess: float = scipy_special().fdtri(
            2 * self.a, 2 * self.b, lower_probability(p, lower, logged)
        )
        return _solve(self, p, lower, logged, guess)


def _expand_normal(z: float, df: float) -> float:
    """Roughly the t quantile, from the normal's (Abramowitz and Stegun 26.7.5)."""
    s: float = z * z
    first: float = (s + 1) / 4
    second: float = ((5 * s + 16) * s + 3) / 96
    third: float = (((3 * s + 19) * s + 17) * s - 15) / 384
    return z * (1 + (first + (second + third / df) / df) / df)


def _solve(family: Family, p: float, lower: cython.bint, logged: cython.bint, x: float) -> float:
    """A positive quantile, from the guess x.

    Newton's method on the logarithms of x and of the smaller tail, with a bracket that is halved
    whenever a step would leave it or fails to shrink.
    """
    is_lower: cython.bint = lower_probability(p, lower, logged) <= 0.5
    target: float = log_lower_probability(p, lower == is_lower, logged)
    low: float = 5e-324
    high: float = min(family.highest, 1.7976931348623157e308)
    if not low < x < high:
        x = 0.5
    previous_step: float = INFINITY
    for _ in range(200):
        log_tail: float = family.tail(x, is_lower, True)
        excess: float = log_tail - target if is_lower else target - log_tail
        if isnan(excess):
            return excess
        low, high = (low, x) if excess > 0 else (x, high)
        step: float = -excess * exp(log_tail - family.density(x, True) - log(x))
        x *= exp(step)
        if fabs(step) < 1e-8 and fabs(excess) < -1e-7 * target:
            return min(x, family.highest)
        if not (low < x < high and fabs(step) < fabs(previous_step) / 2):
            step = (log(high) - log(low)) / 2
            x = sqrt(low) * sqrt(high) if high > 2 * low else low + (high - low) / 2
            if not low < x < high:
                break
        previous_step = step
    if low == 5e-324:
        return 0.0
    return INFINITY if high == 1.7976931348623157e308 else high
