# cython: cdivision=True, boundscheck=False, wraparound=False
"""Families of counts."""

import cython

from pyboot.core.errors import bad_value

if not cython.compiled:
    from pyboot.distributions.continuous_kernel import normal_quantile
    from pyboot.distributions.family_kernel import (
        DENSITY,
        QUANTILE,
        TAIL,
        Family,
        certainty,
        complement,
        from_log,
        log_lower_probability,
        lower_probability,
    )
    from pyboot.distributions.incomplete_kernel import beta_tail, gamma_tail
    from pyboot.distributions.libm import (
        INFINITY,
        ceil,
        expm1,
        fabs,
        floor,
        isfinite,
        isinf,
        log,
        log1p,
        pow,
        rint,
        sqrt,
    )
    from pyboot.distributions.saddle_kernel import (
        binomial_mass,
        binomial_spread,
        binomial_term,
        log_beta_power,
        poisson_mass,
        stirling_error,
    )

_EPSILON = 2.0**-52


class _Counts(Family):
    """A subclass gives `mass` and `cumulative` at whole numbers, and sets `mean` and `variance`."""

    def begin(self) -> None:
        Family.begin(self)
        self.lowest, self.discrete = 0, True
        self.mean = self.variance = 0.0

    def mass(self, k: float, logged: cython.bint) -> float:
        raise NotImplementedError

    def cumulative(self, k: float, lower: cython.bint, logged: cython.bint) -> float:
        raise NotImplementedError

    def density(self, x: float, logged: cython.bint) -> float:
        if not _is_whole(x):
            self.fractional = x
        elif 0 <= x < INFINITY and self.lowest <= rint(x) <= self.highest:
            return self.mass(rint(x), logged)
        return certainty(False, logged)

    def tail(self, x: float, lower: cython.bint, logged: cython.bint) -> float:
        k: float = floor(x + 1e-7)
        return certainty(lower, logged) if k >= self.highest else self.cumulative(k, lower, logged)

    def quantile(self, p: float, lower: cython.bint, logged: cython.bint) -> float:
        """The least count that reaches p, give or take the rounding errors of a probability.

        So the probability of k leads back to k, whether it came from us or from R. Those errors
        are relative to the smaller tail, and grow with its logarithm.
        """
        given: float = lower_probability(p, True, logged)
        smaller: float = min(given, -expm1(p) if logged else 1 - p)
        blur: float = _EPSILON * 64 * (2 - log(max(2 * smaller, 1e-300)))
        slack: float = blur if logged else max(8 * _EPSILON, blur * smaller / p)
        if lower != logged:
            p *= 1 - slack
        elif logged or p < 1 - 32 * _EPSILON:
            p *= 1 + slack
        return self.search(p, lower, logged)

    def search(self, p: float, lower: cython.bint, logged: cython.bint) -> float:
        """The least count past p: gallop out from the normal approximation, then bisect."""
        k: float = rint(self.mean + sqrt(self.variance) * normal_quantile(p, lower, logged))
        k = min(max(k if isfinite(k) else 0.0, self.lowest), self.highest)
        short: float = self.lowest - 1
        enough: float = self.highest
        stride: float = max(1.0, k * _EPSILON)
        while True:
            reached: float = self.tail(k, lower, logged)
            if reached >= p if lower else reached < p:
                enough, k = k, k - stride
            else:
                short, k = k, k + stride
            stride *= 2
            if not short < k < enough:
                k, stride = floor(short / 2 + enough / 2), INFINITY
                if not short < k < enough:
                    return enough + 0.0  # never -0


class Binomial(_Counts):
    parameters = ("size", "prob")
    rule = "size must be a count, and prob must lie between 0 and 1"

    def accept(self, size: float, prob: float, _: float) -> cython.bint:
        self.size, self.prob = rint(size), prob
        self.highest = self.size
        self.mean, self.variance = size * prob, size * prob * (1 - prob)
        is_count: cython.bint = _is_whole(size) or self.task == QUANTILE  # R's qbinom rounds it
        return (
            size >= 0 and is_count and 0 <= prob <= 1 and (self.task == DENSITY or isfinite(size))
        )

    def mass(self, k: float, logged: cython.bint) -> float:
        return binomial_mass(k, self.size, self.prob, 1 - self.prob, logged)

    def cumulative(self, k: float, lower: cython.bint, logged: cython.bint) -> float:
        return beta_tail(self.prob, 1 - self.prob, k + 1, self.size - k, not lower, logged)


class Poisson(_Counts):
    parameters = ("lambda_",)
    rule = "lambda_ must not be negative, nor infinite for a quantile"

    def accept(self, mean: float, _: float, __: float) -> cython.bint:
        self.mean = self.variance = mean
        self.highest = INFINITY if mean > 0 else 0
        return mean >= 0 and (self.task != QUANTILE or isfinite(mean))

    def mass(self, k: float, logged: cython.bint) -> float:
        return poisson_mass(k, self.mean, logged)

    def cumulative(self, k: float, lower: cython.bint, logged: cython.bint) -> float:
        return gamma_tail(self.mean, k + 1, not lower, logged)


class Geometric(_Counts):
    parameters = ("prob",)
    rule = "prob must be above 0 and at most 1"

    def accept(self, prob: float, _: float, __: float) -> cython.bint:
        self.prob, self.highest = prob, INFINITY if prob < 1 else 0
        return 0 < prob <= 1

    def mass(self, k: float, logged: cython.bint) -> float:
        failures: float = binomial_mass(0, k, self.prob, 1 - self.prob, logged)
        return log(self.prob) + failures if logged else self.prob * failures

    def cumulative(self, k: float, lower: cython.bint, logged: cython.bint) -> float:
        log_above: float = log1p(-self.prob) * (k + 1)
        if not lower:
            return from_log(log_above, logged)
        return complement(log_above, True) if logged else -expm1(log_above)

    def quantile(self, p: float, lower: cython.bint, logged: cython.bint) -> float:
        trials: float = log_lower_probability(p, not lower, logged) / log1p(-self.prob)
        return max(0.0, ceil(trials - 1 - 1e-12))


class NegativeBinomial(_Counts):
    parameters = ("size", "prob")
    rule = "size must not be negative, and prob must be above 0 and at most 1"

    def begin(self) -> None:
        _Counts.begin(self)
        self.stirling_size = self.size_error = INFINITY  # until the first finite size

    def accept(self, size: float, prob: float, _: float) -> cython.bint:
        self.size, self.success, self.failure = size, prob, 1 - prob
        self.highest = INFINITY if size > 0 and prob < 1 else 0
        self.mean = size * (1 - prob) / prob if prob < 1 else 0
        self.variance = self.mean / prob
        return size >= 0 and 0 < prob <= 1 and (self.task != TAIL or isfinite(size))

    def mass(self, k: float, logged: cython.bint) -> float:
        size: float = self.size
        if self.highest == 0:
            return certainty(True, logged)
        if isinf(size) or isinf(self.mean):
            return poisson_mass(k, self.mean, logged)
        if k == 0:
            return self.mass_at_zero(logged)
        if size > 1e10 * k:  # k would be lost in size + k
            return from_log(log_beta_power(size, k, self.success, self.failure) - log(k), logged)
        if size != self.stirling_size:  # in a regression only the mean varies
            self.stirling_size, self.size_error = size, stirling_error(size)
        n: float = size + k  # `binomial_constants` follow, with n - size rounded as it is there
        error: float = stirling_error(n) - self.size_error - stirling_error(n - size)
        term: float = binomial_term(
            size, n, self.success, self.failure, (error, binomial_spread(size, n)), logged
        )
        if not logged:
            return size / (size + k) * term
        return (log1p(-k / (size + k)) if k < size else log(size / (size + k))) + term

    def mass_at_zero(self, logged: cython.bint) -> float:
        return self.size * log(self.success) if logged else pow(self.success, self.size)

    def cumulative(self, k: float, lower: cython.bint, logged: cython.bint) -> float:
        if isinf(self.size) or isinf(self.mean):
            return gamma_tail(self.mean, k + 1, not lower, logged)
        return beta_tail(self.success, self.failure, self.size, k + 1, lower, logged)


class NegativeBinomialByMean(NegativeBinomial):
    parameters = ("size", "mu")
    rule = "size and mu must not be negative"

    def accept(self, size: float, mu: float, _: float) -> cython.bint:
        self.size, self.success, self.failure = size, size / (size + mu), mu / (size + mu)
        self.highest = INFINITY if size > 0 and mu > 0 else 0
        self.mean, self.variance = mu, mu + mu * mu / size
        return size >= 0 and mu >= 0

    def mass_at_zero(self, logged: cython.bint) -> float:
        log_success: float = log(self.success) if self.size < self.mean else log1p(-self.failure)
        return from_log(self.size * log_success, logged)


class Hypergeometric(_Counts):
    parameters = ("m", "n", "k")
    rule = "m, n and k must be counts, with k at most m + n"

    def accept(self, white: float, black: float, drawn: float) -> cython.bint:
        are_whole: cython.bint = _is_whole(white) and _is_whole(black) and _is_whole(drawn)
        if self.task == DENSITY and not are_whole:  # R's phyper and qhyper round them
            return False
        white, black, drawn = rint(white), rint(black), rint(drawn)
        total: float = white + black
        self.white, self.black, self.drawn = white, black, drawn
        self.lowest, self.highest = max(0.0, drawn - black), min(drawn, white)
        self.mean = drawn * (white / total)
        self.variance = self.mean * (black / total) * (1 - drawn / total)
        return white >= 0 and black >= 0 and 0 <= drawn <= total < INFINITY

    def mass(self, k: float, logged: cython.bint) -> float:
        if self.lowest == self.highest:
            return certainty(True, logged)
        total: float = self.white + self.black
        p: float = self.drawn / total
        q: float = (total - self.drawn) / total
        white: float = binomial_mass(k, self.white, p, q, logged)
        black: float = binomial_mass(self.drawn - k, self.black, p, q, logged)
        either: float = binomial_mass(self.drawn, total, p, q, logged)
        return white + black - either if logged else white * black / either

    def cumulative(self, k: float, lower: cython.bint, logged: cython.bint) -> float:
        """Add up the masses on the side away from the mean, as multiples of the nearest one."""
        if self.variance > 1e10:
            raise bad_value("m, n and k", "give a variance of at most 1e10", self.variance)
        downward: cython.bint = k + 0.5 <= self.mean
        start: float = k if downward else k + 1
        # The cells of the two-by-two table: at each step two lose a ball and two gain one.
        losing: tuple[cython.double, cython.double] = (start, self.black - self.drawn + start)
        gaining: tuple[cython.double, cython.double] = (self.white - start, self.drawn - start)
        if not downward:
            losing, gaining = gaining, losing
        term: float = 1
        others: float = 0
        step: float = 0
        while term > _EPSILON * others / 1024 and step < 1e7:
            term *= (losing[0] - step) / (gaining[0] + step + 1)
            term *= (losing[1] - step) / (gaining[1] + step + 1)
            others += term
            step += 1
        nearest: float = self.mass(start, logged)
        side: float = nearest + log1p(others) if logged else nearest * (1 + others)
        return side if downward == lower else complement(side, logged)

    def quantile(self, p: float, lower: cython.bint, logged: cython.bint) -> float:
        """R inverts the plain lower tail, with more slack; that stands unless it falls short."""
        below: float = lower_probability(p, lower, logged) * (1 - 1000 * _EPSILON)
        k: float = self.search(below, True, False)
        reached: float = self.tail(k, lower, logged)
        if (p - reached if lower else reached - p) <= 1e-9 * fabs(p):
            return k
        exact: float = _Counts.quantile(self, p, lower, logged)
        if exact != k:
            self.departure = "R's qhyper cannot resolve so small a tail"
        return exact


def _is_whole(x: float) -> cython.bint:
    return not fabs(x - rint(x)) > 1e-9 * max(1.0, fabs(x))
