# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: infer_types=True, annotation_typing=False
# mypy: no-warn-return-any
"""The binomial and multinomial distributions.

Kachitvichyanukul and Schmeiser (1988), Binomial random variate generation, Communications of the
ACM 31, 216-222: inversion for means below 30, and algorithm BTPE for the rest. Counts are doubles.
"""

from __future__ import annotations

from typing import Any

import cython

from pyboot.core.errors import PybootWarning
from pyboot.core.types import FloatArray

if not cython.compiled:
    from math import isfinite
    from math import nan as NAN

    from numpy import longdouble, trunc

    from pyboot.distributions.libm import floor, log, sqrt
    from pyboot.rng.sampler_kernel import Sampler
    from pyboot.rng.stream_kernel import Stream

_TOO_WIDE = (
    "These binomial draws are R's, whose generator overflows and puts too many in the far tails "
    "when size * prob * (1 - prob) is around 1e8 or more. Add up draws of smaller sizes instead."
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
                self.mass_at_zero = _integer_power(self.q, cython.cast(cython.int, size))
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
        if distance > 46340:  # R's square wraps at 32 bits; leaving it would shift all later draws
            is_wrong = level > normal
            normal += floor(distance * distance / 2.0**32 + 0.5) * 2.0**32 / (2 * self.variance)
            if is_wrong and level < normal - margin:
                self.caveat = _TOO_WIDE, PybootWarning
        if level < normal - margin:
            return True
        return level <= normal + margin and level <= self._log_relative_mass(count)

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


def _integer_power(base: float, exponent: int) -> float:
    """By repeated squaring, which rounds as R does here and ``pow`` does not."""
    power = 1.0
    while exponent:
        if exponent & 1:
            power *= base
        base *= base
        exponent >>= 1
    return power


def _upper_quantile(u: float, size: float, prob: float) -> float:
    from pyboot.distributions import qbinom

    return float(qbinom(u, size, prob, lower_tail=False))


def fill_multinomial(stream: Stream, size: float, prob: FloatArray, out: Any) -> None:
    """Deal `size` trials into each row of `out`. `prob` sums to 1 and serves as scratch space."""
    _condition_on_earlier_cells(prob)
    binomial, last = Binomial(), len(prob) - 1
    with stream.lock:
        for row in range(out.shape[0]):
            if row & 0xFF == 0xFF:
                stream.pause()
            left = size
            for cell in range(last):
                binomial.use(left, prob[cell], 0)
                count = binomial.next(stream)
                out[row, cell] = cython.cast(cython.longlong, count)
                left -= count
            out[row, last] = cython.cast(cython.longlong, left)
    binomial.give_caveat()


def _condition_on_earlier_cells(prob: FloatArray) -> None:
    """Give each cell its share of what the cells before it leave, in extended precision as in R."""
    left = 0.0 if cython.compiled else longdouble(0)
    for cell in range(len(prob)):
        left += prob[cell]
    for cell in range(len(prob)):
        share = prob[cell]
        if share > 0:
            prob[cell] = share / left if left > share else 1.0
        left -= share
