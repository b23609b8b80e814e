# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: infer_types=True, annotation_typing=False
# mypy: no-warn-return-any
"""The Poisson distribution, and the geometric and negative binomial, which are mixtures of it.

Ahrens and Dieter (1982), Computer generation of Poisson deviates from modified normal
distributions, ACM Transactions on Mathematical Software 8, 163-179: algorithm PD.
"""

from __future__ import annotations

import math

import cython

if not cython.compiled:
    import sys
    from math import isfinite, isinf
    from math import nan as NAN

    from pyboot.distributions.libm import exp, floor, log, pow, sqrt
    from pyboot.rng.gamma_kernel import Gamma
    from pyboot.rng.sampler_kernel import Sampler
    from pyboot.rng.stream_kernel import Stream

    DBL_MAX = sys.float_info.max

NORMAL_PEAK = 0.398942280401432677939946059934  # 1 / sqrt(2 pi)
FACTORIALS = [float(math.factorial(k)) for k in range(10)]


class Poisson(Sampler):
    def __init__(self) -> None:
        Sampler.__init__(self)
        if not cython.compiled:
            self.cumulative = [0.0] * 36

    def prepare(self, mean: float, _: float, __: float) -> bool:
        if not (isfinite(mean) and mean > 0):
            return self.always(0.0 if mean == 0 else NAN)
        self.mean = mean
        if mean < 10:
            self.last_mass = self.cumulative[0] = exp(-mean)
            self.tabulated = 0
        else:
            self.sd = sqrt(mean)
            self.always_accepted = floor(mean - 1.1484)
        return True

    def draw(self, stream: Stream) -> float:
        if self.mean < 10:
            return self._invert(stream)
        count = floor(self.mean + self.sd * stream.next_normal())
        if count >= self.always_accepted:
            return count
        if count >= 0 and self._accepts(count, stream.next_uniform()):
            return count
        return self._draw_under_hat(stream)

    def _invert(self, stream: Stream) -> float:
        """Search the distribution function, which is tabulated only as far as draws reach."""
        while True:
            u = stream.next_uniform()
            for count in range(36):
                if count > self.tabulated:
                    self.last_mass *= self.mean / count
                    self.cumulative[count] = self.cumulative[count - 1] + self.last_mass
                    self.tabulated = count
                if u <= self.cumulative[count]:
                    return count

    def _accepts(self, count: float, u: float) -> bool:
        gap = self.mean - count
        if 6 * self.mean * self.mean * u >= gap * gap * gap:
            return True
        factor, exponent = self._mass(count)
        normal_factor, normal_exponent = self._normal_mass(count)
        return normal_factor - u * normal_factor <= factor * exp(exponent - normal_exponent)

    def _draw_under_hat(self, stream: Stream) -> float:
        """Draw from the mass that the normal lacks, by rejection from a Laplace hat."""
        while True:
            e = stream.next_exponential()
            u = 2 * stream.next_uniform() - 1
            t = 1.8 + (e if u >= 0 else -e)
            if t > -0.6744:
                count = floor(self.mean + self.sd * t)
                factor, exponent = self._mass(count)
                normal_factor, normal_exponent = self._normal_mass(count)
                excess = factor * exp(exponent + e) - normal_factor * exp(normal_exponent + e)
                if 0.1069 / self.mean * abs(u) <= excess:
                    return count

    def _mass(self, count: float) -> tuple[float, float]:
        """The Poisson probability, as factor * exp(exponent)."""
        if count < 10:
            return pow(self.mean, count) / FACTORIALS[cython.cast(cython.int, count)], -self.mean
        stirling = 1.0 / 12 / count
        stirling -= 4.8 * stirling * stirling * stirling
        gap = self.mean - count
        v = gap / count
        if abs(v) <= 0.25:
            series = ((0.125006 * v - 0.1384794) * v + 0.1421878) * v - 0.1661269
            series = (((series * v + 0.2000118) * v - 0.2500068) * v + 0.3333333) * v - 0.5
            exponent = count * v * v * series
        else:
            exponent = count * log(1 + v) - gap
        return NORMAL_PEAK / sqrt(count), exponent - stirling

    def _normal_mass(self, count: float) -> tuple[float, float]:
        """The probability that the normal proposal rounds down to `count`, in the same form."""
        b1 = 1.0 / 24 / self.mean
        b2 = 0.3 * b1 * b1
        c3 = 1.0 / 7 * b1 * b2
        c2, c1, c0 = b2 - 15 * c3, b1 - 6 * b2 + 45 * c3, 1 - b1 + 3 * b2 - 15 * c3
        z = (0.5 - (self.mean - count)) / self.sd
        square = z * z
        hermite = ((c3 * square + c2) * square + c1) * square + c0
        return NORMAL_PEAK / self.sd * hermite, -0.5 * square


class Geometric(Sampler):
    def __init__(self) -> None:
        Sampler.__init__(self)
        self.poisson = Poisson()

    def prepare(self, prob: float, _: float, __: float) -> bool:
        self.odds_against = (1 - prob) / prob
        return 0 < prob <= 1 or self.always(NAN)

    def draw(self, stream: Stream) -> float:
        self.poisson.use(stream.next_exponential() * self.odds_against, 0, 0)
        return self.poisson.next(stream)


class GammaMixture(Sampler):
    def __init__(self) -> None:
        Sampler.__init__(self)
        self.gamma, self.poisson = Gamma(), Poisson()

    def draw(self, stream: Stream) -> float:
        self.poisson.use(self.gamma.next(stream), 0, 0)
        return self.poisson.next(stream)


class NegativeBinomial(GammaMixture):
    def prepare(self, size: float, prob: float, _: float) -> bool:
        self.gamma.use(DBL_MAX / 2 if isinf(size) else size, (1 - prob) / prob, 0)
        return (size > 0 and 0 < prob <= 1) or self.always(NAN)


class NegativeBinomialByMean(GammaMixture):
    def prepare(self, size: float, mean: float, _: float) -> bool:
        shape = DBL_MAX / 2 if isinf(size) else size
        self.gamma.use(shape, mean / shape, 0)
        return (size > 0 and isfinite(mean) and mean >= 0) or self.always(NAN)
