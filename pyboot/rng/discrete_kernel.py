# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: infer_types=True, annotation_typing=False
# mypy: no-warn-return-any
"""The binomial and Poisson distributions, and the mixtures of the Poisson. Counts are doubles.

Kachitvichyanukul and Schmeiser (1988), Binomial random variate generation, Communications of the
ACM 31, 216-222: inversion for means below 30, and algorithm BTPE for the rest.
Ahrens and Dieter (1982), Computer generation of Poisson deviates from modified normal
distributions, ACM Transactions on Mathematical Software 8, 163-179: algorithm PD.
"""

from __future__ import annotations

import math

import cython

from pyboot.core.errors import RDifferenceWarning

if not cython.compiled:
    import sys
    from math import isfinite, isinf
    from math import nan as NAN

    from numpy import trunc

    from pyboot.distributions.libm import exp, floor, log, pow, sqrt
    from pyboot.distributions.saddle_kernel import integer_power
    from pyboot.rng.continuous_kernel import Gamma
    from pyboot.rng.sampler_kernel import Sampler
    from pyboot.rng.stream_kernel import Stream

    DBL_MAX = sys.float_info.max

NORMAL_PEAK = 0.398942280401432677939946059934  # 1 / sqrt(2 pi)
FACTORIALS = [float(math.factorial(k)) for k in range(10)]

_TOO_WIDE = (
    "R's binomial generator overflows at so large a variance, and keeps draws that lie too far "
    "out: its standard deviation is up to 8% too wide. One was redrawn here, so this draw and all "
    "later ones differ from R's."
)


class Binomial(Sampler):
    def prepare(self, size: float, prob: float, _: float) -> bool:
        if not (isfinite(size) and size >= 0 and size == floor(size) and 0 <= prob <= 1):
            return self.always(NAN)
        if size == 0 or prob == 0 or prob == 1:
            return self.always(size if prob == 1 else 0.0)
        # Count the rarer outcome.
        self.size, self.p = size, min(prob, 1 - prob)
        self.q = 1 - self.p
        self.odds = self.p / self.q
        self.scaled_odds = self.odds * (size + 1)
        if size < 2147483647:
            if size * self.p < 30:
                self.mass_at_zero = integer_power(self.q, cython.cast(cython.int, size))
            else:
                self._prepare_hat()
        return True

    def _prepare_hat(self) -> None:
        """A triangle at the mode, a parallelogram on each side of it, and two exponential tails."""
        mean = self.size * self.p
        peak = mean + self.p
        self.mode = trunc(peak)
        self.variance = mean * self.q
        self.radius = trunc(2.195 * sqrt(self.variance) - 4.6 * self.q) + 0.5
        self.middle = self.mode + 0.5
        self.left, self.right = self.middle - self.radius, self.middle + self.radius
        self.height = 0.134 + 20.5 / (15.3 + self.mode)
        slope = (peak - self.left) / (peak - self.left * self.p)
        self.left_rate = slope * (1 + 0.5 * slope)
        slope = (self.right - peak) / (self.right * self.q)
        self.right_rate = slope * (1 + 0.5 * slope)
        self.body_area = self.radius * (1 + self.height + self.height)
        self.area_without_right = self.body_area + self.height / self.left_rate
        self.area = self.area_without_right + self.height / self.right_rate

    def draw(self, stream: Stream) -> float:
        if self.size >= 2147483647:
            return _upper_quantile(stream.next_uniform(), self.size, self.second)
        count = self._invert(stream) if self.size * self.p < 30 else self._reject(stream)
        return self.size - count if self.second > 0.5 else count

    def _invert(self, stream: Stream) -> float:
        while True:  # rounding can leave u unspent
            u, mass = stream.next_uniform(), self.mass_at_zero
            for count in range(112):
                if u < mass:
                    return count
                u -= mass
                mass *= self.scaled_odds / (count + 1) - self.odds

    def _reject(self, stream: Stream) -> float:
        while True:
            u = stream.next_uniform() * self.area
            v = stream.next_uniform()
            if u <= self.radius:
                return trunc(self.middle - self.radius * v + u)
            if u <= self.body_area:
                x = self.left + (u - self.radius) / self.height
                v = v * self.height + 1 - abs(self.middle - x) / self.radius
                if v > 1 or v <= 0:
                    continue
            elif u <= self.area_without_right:
                x = self.left + log(v) / self.left_rate
                v = v * (u - self.body_area) * self.left_rate
            else:
                x = self.right - log(v) / self.right_rate
                v = v * (u - self.area_without_right) * self.right_rate
            count = trunc(x)
            if 0 <= count <= self.size and self._accepts(count, v):
                return count

    def _accepts(self, count: float, v: float) -> bool:
        """Is v below the mass at `count`, relative to the mass at the mode?"""
        distance = abs(count - self.mode)
        if distance <= 20 or distance >= self.variance / 2 - 1:
            return v <= self._relative_mass(count)
        cubic = distance * (distance / 3 + 0.625) + 0.1666666666666
        margin = (distance / self.variance) * (cubic / self.variance + 0.5)
        normal = -distance * distance / (2 * self.variance)
        level = log(v)
        if level < normal - margin:
            return True
        if level <= normal + margin and level <= self._log_relative_mass(count):
            return True
        if distance > 46340:  # R's square of it wraps at 32 bits, and so passes for a smaller one
            lost = floor(distance * distance / 2.0**32 + 0.5) * 2.0**32
            if level < normal + lost / (2 * self.variance) - margin:
                self.caveat = _TOO_WIDE, RDifferenceWarning
        return False

    def _relative_mass(self, count: float) -> float:
        ratio, k = 1.0, min(count, self.mode)
        while k < max(count, self.mode):
            k += 1
            step = self.scaled_odds / k - self.odds
            ratio = ratio * step if count > self.mode else ratio / step
        return ratio

    def _log_relative_mass(self, count: float) -> float:
        """By Stirling's series for the four factorials."""
        hits, misses = count + 1, self.size - count + 1
        modal_hits, modal_misses = self.mode + 1, self.size + 1 - self.mode
        return (
            self.middle * log(modal_hits / hits)
            + (self.size - self.mode + 0.5) * log(modal_misses / misses)
            + (count - self.mode) * log(misses * self.p / (hits * self.q))
            + _stirling_remainder(modal_hits)
            + _stirling_remainder(modal_misses)
            + _stirling_remainder(hits)
            + _stirling_remainder(misses)
        )


def _stirling_remainder(x: float) -> float:
    square = x * x
    return (13860 - (462 - (132 - (99 - 140 / square) / square) / square) / square) / x / 166320


def _upper_quantile(u: float, size: float, prob: float) -> float:
    from pyboot.distributions import qbinom

    return float(qbinom(u, size, prob, lower_tail=False))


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
            self.tabulated = 1
        else:
            self.sd = sqrt(mean)
            self.always_accepted = floor(mean - 1.1484)
        return True

    def draw(self, stream: Stream) -> float:
        if self.mean < 10:
            return Poisson._invert(self, stream)  # called through the class, it is inlined
        count = floor(self.mean + self.sd * stream.next_normal())
        if count >= self.always_accepted:
            return count
        if count >= 0 and self._accepts(count, stream.next_uniform()):
            return count
        return self._draw_under_hat(stream)

    def _invert(self, stream: Stream) -> float:
        """Search the distribution function six counts at a time, which spares most branches."""
        while True:
            u = stream.next_uniform()
            at_zero = self.cumulative[0]
            if self.mean < 1.5 and u <= at_zero + at_zero * self.mean:  # no table needed
                return 0.0 + (u > at_zero)
            for start in range(0, 36, 6):
                if self.tabulated < start + 6:
                    Poisson._tabulate(self, start + 6)
                if u <= self.cumulative[start + 5]:
                    count = start
                    for step in range(5):
                        count += u > self.cumulative[start + step]
                    return count

    def _tabulate(self, end: int) -> None:
        """Extend the distribution function, which is kept only as far as draws have reached."""
        mass, total = self.last_mass, self.cumulative[self.tabulated - 1]
        for count in range(self.tabulated, end):
            mass *= self.mean / count
            total += mass
            self.cumulative[count] = total
        self.last_mass, self.tabulated = mass, end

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
