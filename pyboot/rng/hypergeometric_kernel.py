# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: infer_types=True, annotation_typing=False
# mypy: no-warn-return-any
"""The hypergeometric distribution.

Kachitvichyanukul and Schmeiser (1985), Computer generation of hypergeometric random variates,
Journal of Statistical Computation and Simulation 22, 127-145: inversion when the mode is near the
least possible count, and algorithm H2PE otherwise. Counts are doubles.
"""

from __future__ import annotations

import math

import cython

from pyboot.core.errors import RDifferenceWarning

if not cython.compiled:
    from math import isfinite
    from math import nan as NAN

    from numpy import trunc

    from pyboot.distributions.libm import exp, log, rint, sqrt
    from pyboot.rng.discrete_kernel import Binomial
    from pyboot.rng.sampler_kernel import Sampler
    from pyboot.rng.stream_kernel import Stream

LOG_FACTORIALS = [math.log(math.factorial(k)) for k in range(8)]
_OVERFLOW = "R gives one constant for every draw from this urn, since m + n overflows its integers."


class Hypergeometric(Sampler):
    """Counts the rarer colour in the smaller of the sample and the rest, then converts."""

    def __init__(self) -> None:
        Sampler.__init__(self)
        self.single_ball = Binomial()
        if not cython.compiled:
            self.known_masses = [0.0] * 64

    def prepare(self, white: float, black: float, drawn: float) -> bool:
        white, black, drawn = rint(white), rint(black), rint(drawn)
        total = white + black
        if not (isfinite(total) and white >= 0 and black >= 0 and 0 <= drawn <= total):
            return self.always(NAN)
        self.white, self.black, self.drawn = white, black, drawn
        self.is_huge = max(white, black, drawn) >= 2147483647
        if self.is_huge:
            self.single_ball.use(1, white / total, 0)
            return True
        self.rare, self.common = min(white, black), max(white, black)
        self.taken = min(drawn, total - drawn)
        self.most = min(self.rare, self.taken)
        if self.most == 0:
            return self.always(self._white_drawn(0))
        self.mode = trunc((self.taken + 1) * (self.rare + 1) / (total + 2))
        if self.mode < 10:
            self._prepare_inversion(total)
        else:
            self._prepare_hat(total)
        return True

    def _prepare_inversion(self, total: float) -> None:
        log_mass = _log_factorial(self.common) + _log_factorial(total - self.taken)
        log_mass = log_mass - _log_factorial(self.common - self.taken) - _log_factorial(total)
        self.mass_at_zero = exp(log_mass + 57.5646273248511421)  # times 1e25, against underflow

    def _prepare_hat(self, total: float) -> None:
        """A rectangle around the mode, and two exponential tails."""
        rare, taken, surplus = self.rare, self.taken, self.common - self.taken
        variance = (total - taken) * taken * rare * self.common / (total - 1) / total / total
        radius = trunc(1.5 * sqrt(variance)) + 0.5
        left, right = self.mode - radius + 0.5, self.mode + radius + 0.5
        self.left, self.right = left, right
        self.log_weight_at_mode = -self._log_relative_mass(self.mode, 0)
        self.left_rate = -log(left * (surplus + left) / (rare - left + 1) / (taken - left + 1))
        self.right_rate = -log((rare - right + 1) * (taken - right + 1) / right / (surplus + right))
        left_height = exp(self._log_relative_mass(left, self.log_weight_at_mode))
        right_height = exp(self._log_relative_mass(right - 1, self.log_weight_at_mode))
        self.body_area = radius + radius
        self.area_without_right = self.body_area + left_height / self.left_rate
        self.area = self.area_without_right + right_height / self.right_rate
        for slot in range(64):
            self.known_masses[slot] = 0

    def draw(self, stream: Stream) -> float:
        if not self.is_huge:
            count = self._invert(stream) if self.mode < 10 else self._reject(stream)
            return self._white_drawn(count)
        if self.drawn == 1:
            return self.single_ball.next(stream)
        return _upper_quantile(stream.next_uniform(), self.white, self.black, self.drawn)

    def _white_drawn(self, count: float) -> float:
        if self.taken < self.drawn or 2 * self.drawn == self.white + self.black:
            count = self.rare - count
        return self.drawn - count if self.white > self.black else count

    def _invert(self, stream: Stream) -> float:
        if self.rare + self.common > 2147483647:
            self.caveat = _OVERFLOW, RDifferenceWarning
        while True:  # rounding can leave u unspent
            u, mass, count = stream.next_uniform() * 1e25, self.mass_at_zero, 0.0
            while mass > 0 and count <= self.most:
                if u <= mass:
                    return count
                u -= mass
                mass *= (self.rare - count) * (self.taken - count)
                count += 1
                mass = mass / count / (self.common - self.taken + count)

    def _reject(self, stream: Stream) -> float:
        while True:
            u = stream.next_uniform() * self.area
            v = stream.next_uniform()
            if u < self.body_area:
                count = trunc(self.left + u)
            elif u <= self.area_without_right:
                count = trunc(self.left + log(v) / self.left_rate)
                v = v * (u - self.body_area) * self.left_rate
            else:
                count = trunc(self.right - log(v) / self.right_rate)
                v = v * (u - self.area_without_right) * self.right_rate
            if 0 <= count <= self.most and self._accepts(count, v):
                return count

    def _accepts(self, count: float, v: float) -> bool:
        """Is v below the mass at `count`, relative to the mass at the mode?"""
        if self.mode < 100 or count <= 50:
            return v <= self._recall_relative_mass(count)
        level = log(v)
        lower, upper = self._squeeze(count)
        if level > upper:
            return False
        return level < lower or level <= self._log_relative_mass(count, self.log_weight_at_mode)

    def _recall_relative_mass(self, count: float) -> float:
        """Counts near the mode come again and again, so their masses are kept."""
        if abs(count - self.mode) >= 32:
            return self._relative_mass(count)
        slot = cython.cast(cython.int, count - self.mode + 32)
        if self.known_masses[slot] == 0:
            self.known_masses[slot] = self._relative_mass(count)
        return self.known_masses[slot]

    def _relative_mass(self, count: float) -> float:
        ratio, k = 1.0, min(count, self.mode)
        while k < max(count, self.mode):
            k += 1
            rare_left, common_taken = self.rare - k + 1, self.taken - k + 1
            common_left = self.common - self.taken + k
            if count > self.mode:
                ratio = ratio * rare_left * common_taken / common_left / k
            else:
                ratio = ratio * k * common_left / rare_left / common_taken
        return ratio

    def _log_relative_mass(self, count: float, offset: float) -> float:
        """`offset`, less the log factorials of the four cells of the table."""
        return (
            offset
            - _log_factorial(count)
            - _log_factorial(self.rare - count)
            - _log_factorial(self.taken - count)
            - _log_factorial(self.common - self.taken + count)
        )

    def _squeeze(self, count: float) -> tuple[float, float]:
        """Bounds on the log relative mass, from the first terms of the series of log(1 + x)."""
        shift = count - self.mode
        rare_taken, rare_left = count + 1, self.rare - count + 1
        common_taken, common_left = self.taken - count + 1, self.common - self.taken + count + 1
        high, error = _log_series(rare_left * common_taken / (rare_taken * common_left) - 1)
        low = high - error
        a, b = _cell_term(rare_taken, -shift), _cell_term(rare_left, shift)
        c, d = _cell_term(common_taken, shift), _cell_term(common_left, -shift)
        upper = count * high - self.mode * low + 0.0034 + a[0] + b[0] + c[0] + d[0]
        remainder = a[1] + b[1] + c[1] + d[1]
        return upper - remainder + (count + self.mode) * (low - high) - 0.0078, upper


def _log_series(x: float) -> tuple[float, float]:
    """Three terms of the series of log(1 + x), and the most by which they can exceed it."""
    return x * (1 + x * (-0.5 + x / 3)), 0.25 * (x * x * x * x) / (1 + x if x < 0 else 1.0)


def _cell_term(cell: float, change: float) -> tuple[float, float]:
    series, error = _log_series(change / cell)
    at_mode = cell + change - 0.5
    return at_mode * series, at_mode * error


def _log_factorial(k: float) -> float:
    if k < 8:
        return LOG_FACTORIALS[cython.cast(cython.int, k)]
    remainder = (0.0833333333333333 - 0.00277777777777778 / (k * k)) / k
    return 0.918938533204672741780329736406 + (k + 0.5) * log(k) - k + remainder


def _upper_quantile(u: float, white: float, black: float, drawn: float) -> float:
    from pyboot.distributions import qhyper

    return float(qhyper(u, white, black, drawn, lower_tail=False))
