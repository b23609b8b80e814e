# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: infer_types=True, annotation_typing=False
# mypy: no-warn-return-any
"""The continuous distributions, and the recursion that turns their draws into a time series.

Ahrens and Dieter (1974), Computer methods for sampling from gamma, beta, Poisson and binomial
distributions, Computing 12, 223-246: algorithm GS, for gamma shapes below 1.
Ahrens and Dieter (1982), Generating gamma variates by a modified rejection technique,
Communications of the ACM 25, 47-54: algorithm GD, for the rest.
Cheng (1978), Generating beta variates with nonintegral shape parameters, Communications of the ACM
21, 317-322: algorithms BB and BC.
"""

from __future__ import annotations

import cython

from pyboot.core.types import FloatArray

if not cython.compiled:
    import sys
    from math import inf as INFINITY
    from math import isfinite, isinf, isnan, tan
    from math import nan as NAN
    from math import pi as M_PI

    from pyboot.core.buffers import doubles_of
    from pyboot.distributions.libm import exp, expm1, log, pow, sqrt
    from pyboot.rng.sampler_kernel import Sampler
    from pyboot.rng.stream_kernel import Stream

    DBL_MAX = sys.float_info.max

LOG_4, ONE_PLUS_LOG_5 = 1.3862944, 2.609438  # to Cheng's digits


class Uniform(Sampler):
    def prepare(self, low: float, high: float, _: float) -> bool:
        if not (isfinite(low) and isfinite(high) and low <= high):
            return self.always(NAN)
        if low == high:
            return self.always(low)
        self.low, self.width = low, high - low
        return True

    def draw(self, stream: Stream) -> float:
        return self.low + self.width * stream.next_uniform()


class Exponential(Sampler):
    def prepare(self, rate: float, _: float, __: float) -> bool:
        self.scale = 1 / rate
        if isfinite(self.scale) and self.scale > 0:
            return True
        return self.always(0.0 if self.scale == 0 else NAN)

    def draw(self, stream: Stream) -> float:
        return self.scale * stream.next_exponential()


class Weibull(Sampler):
    def prepare(self, shape: float, scale: float, _: float) -> bool:
        if not (isfinite(shape) and isfinite(scale) and shape > 0 and scale > 0):
            return self.always(0.0 if scale == 0 else NAN)
        self.power, self.scale = 1 / shape, scale
        return True

    def draw(self, stream: Stream) -> float:
        return self.scale * pow(-log(stream.next_uniform()), self.power)


class LocationScale(Sampler):
    def prepare(self, location: float, scale: float, _: float) -> bool:
        if isnan(location) or not isfinite(scale) or scale < 0:
            return self.always(NAN)
        if scale == 0 or not isfinite(location):
            return self.always(location)
        self.location, self.scale = location, scale
        return True


class Normal(LocationScale):
    def draw(self, stream: Stream) -> float:
        return self.location + self.scale * stream.next_normal()


class Lognormal(LocationScale):
    def prepare(self, location: float, scale: float, _: float) -> bool:
        return LocationScale.prepare(self, location, scale, 0) or self.always(exp(self.constant))

    def draw(self, stream: Stream) -> float:
        return exp(self.location + self.scale * stream.next_normal())


class Cauchy(LocationScale):
    def draw(self, stream: Stream) -> float:
        return self.location + self.scale * tan(M_PI * stream.next_uniform())


class Logistic(LocationScale):
    def prepare(self, location: float, scale: float, _: float) -> bool:
        # R takes a negative scale here, which gives the same distribution mirrored.
        is_random = LocationScale.prepare(self, location, abs(scale), 0)
        self.scale = scale
        return is_random

    def draw(self, stream: Stream) -> float:
        u = stream.next_uniform()
        return self.location + self.scale * log(u / (1 - u))


class Gamma(Sampler):
    def prepare(self, shape: float, scale: float, _: float, /) -> bool:
        if isnan(shape) or isnan(scale):
            return self.always(NAN)
        if shape <= 0 or scale <= 0:
            return self.always(0.0 if shape == 0 or scale == 0 else NAN)
        if not (isfinite(shape) and isfinite(scale)):
            return self.always(INFINITY)
        self.shape, self.scale = shape, scale
        if shape >= 1:
            self.centre = sqrt(shape - 0.5)
            self.squeeze = 5.656854 - self.centre * 12
            self._prepare_hat()
        return True

    def _prepare_hat(self) -> None:
        """GD's log quotient at zero, and the Laplace hat for its last step."""
        r, centre, square = 1 / self.shape, self.centre, self.shape - 0.5
        series = ((2.424e-4 * r + 2.4511e-4) * r - 7.388e-5) * r + 0.00144121
        self.quotient_at_zero = (((series * r + 0.00801191) * r + 0.02083148) * r + 0.04166669) * r
        if self.shape <= 3.686:
            self.hat_centre, self.hat_scale = 0.463 + centre + 0.178 * square, 1.235
            self.hat_height = 0.195 / centre - 0.079 + 0.16 * centre
        elif self.shape <= 13.022:
            self.hat_centre, self.hat_scale = 1.654 + 0.0076 * square, 1.68 / centre + 0.275
            self.hat_height = 0.062 / centre + 0.024
        else:
            self.hat_centre, self.hat_scale = 1.77, 0.75
            self.hat_height = 0.1515 / centre

    def draw(self, stream: Stream) -> float:
        if self.shape < 1:
            return self.scale * self._draw_small(stream)
        # The square root of a gamma variate is nearly normal.
        t = stream.next_normal()
        root = self.centre + 0.5 * t
        if t >= 0 or self._accepts(t, stream.next_uniform()):
            return self.scale * (root * root)
        root = self.centre + 0.5 * self._draw_under_hat(stream)
        return self.scale * root * root

    def _accepts(self, t: float, u: float) -> bool:
        if self.squeeze * u <= t * t * t:
            return True
        return self.centre + 0.5 * t > 0 and log(1 - u) <= self._log_quotient(t)

    def _log_quotient(self, t: float) -> float:
        """The log of the target density over the normal one, at t."""
        v = t / (self.centre + self.centre)
        if abs(v) > 0.25:
            polynomial = self.quotient_at_zero - self.centre * t + 0.25 * t * t
            return polynomial + 2 * (self.shape - 0.5) * log(1 + v)
        series = ((0.1233795 * v - 0.1367177) * v + 0.1423657) * v - 0.1662921
        series = ((series * v + 0.2000062) * v - 0.250003) * v + 0.3333333
        return self.quotient_at_zero + 0.5 * t * t * series * v

    def _draw_under_hat(self, stream: Stream) -> float:
        """Draw from the part of the target density that lies above the normal one."""
        while True:
            e = stream.next_exponential()
            u = 2 * stream.next_uniform() - 1
            t = self.hat_centre + self.hat_scale * (-e if u < 0 else e)
            quotient = self._log_quotient(t) if t >= -0.71874483771719 else 0.0
            if quotient > 0:
                excess = expm1(quotient) if quotient <= 0.5 else exp(quotient) - 1
                if self.hat_height * abs(u) <= excess * exp(e - 0.5 * t * t):
                    return t

    def _draw_small(self, stream: Stream) -> float:
        """Reject from a power density below 1 and an exponential one above."""
        area = 1 + 0.36787944117144233 * self.shape
        while True:
            p = area * stream.next_uniform()
            if p >= 1:
                x = -log((area - p) / self.shape)
                threshold = (1 - self.shape) * log(x)
            else:
                x = exp(log(p) / self.shape)
                threshold = x
            if stream.next_exponential() >= threshold:
                return x


class GammaByRate(Gamma):
    def prepare(self, shape: float, rate: float, _: float) -> bool:
        return Gamma.prepare(self, shape, 1 / rate, 0)


class ChiSquared(Gamma):
    def prepare(self, df: float, _: float, __: float) -> bool:
        return Gamma.prepare(self, df / 2, 2, 0) if isfinite(df) and df >= 0 else self.always(NAN)


class MeanSquare(Sampler):
    """A chi-squared variate over its degrees of freedom, which may be infinite."""

    def __init__(self) -> None:
        Sampler.__init__(self)
        self.chi_squared = ChiSquared()

    def prepare(self, df: float, _: float, __: float) -> bool:
        self.chi_squared.use(df, 0, 0)
        return isfinite(df) or self.always(1.0)

    def draw(self, stream: Stream) -> float:
        return self.chi_squared.next(stream) / self.first


class StudentT(Sampler):
    def __init__(self) -> None:
        Sampler.__init__(self)
        self.variance = MeanSquare()

    def prepare(self, df: float, _: float, __: float) -> bool:
        self.variance.use(df, 0, 0)
        return df > 0 or self.always(NAN)

    def draw(self, stream: Stream) -> float:
        z = stream.next_normal()
        return z / sqrt(self.variance.next(stream))


class FisherF(Sampler):
    def __init__(self) -> None:
        Sampler.__init__(self)
        self.numerator, self.denominator = MeanSquare(), MeanSquare()

    def prepare(self, df1: float, df2: float, _: float) -> bool:
        self.numerator.use(df1, 0, 0)
        self.denominator.use(df2, 0, 0)
        return (df1 > 0 and df2 > 0) or self.always(NAN)

    def draw(self, stream: Stream) -> float:
        numerator = self.numerator.next(stream)
        return numerator / self.denominator.next(stream)


class Beta(Sampler):
    """Both algorithms propose the odds of the variate from a log-logistic distribution."""

    def prepare(self, shape1: float, shape2: float, _: float) -> bool:
        if not (shape1 >= 0 and shape2 >= 0):
            return self.always(NAN)
        self.smaller, self.larger = min(shape1, shape2), max(shape1, shape2)
        self.total = shape1 + shape2
        if self.larger == 0:
            return True
        if isinf(self.smaller):
            return self.always(0.5)
        if self.smaller == 0 or isinf(self.larger):
            return self.always(1.0 if shape1 > shape2 else 0.0)
        if self.smaller > 1:
            self.spread = sqrt((self.total - 2) / (2 * self.smaller * self.larger - self.total))
            self.slope = self.smaller + 1 / self.spread
        else:
            self.spread = 1 / self.smaller
            gap = 1 + self.larger - self.smaller
            self.lower_cut = gap * (0.0138889 + 0.0416667 * self.smaller)
            self.lower_cut /= self.larger * self.spread - 0.777778
            self.upper_cut = 0.25 + (0.5 + 0.25 / gap) * self.smaller
        return True

    def draw(self, stream: Stream) -> float:
        if self.larger == 0:  # the limit is a fair coin
            return 0.0 if stream.next_uniform() < 0.5 else 1.0
        first_is_smaller = self.first == self.smaller
        if self.smaller > 1:
            weight = self._weight_of_small(stream)
            return (weight if first_is_smaller else self.larger) / (self.larger + weight)
        weight = self._weight_of_large(stream)
        return (self.smaller if first_is_smaller else weight) / (self.smaller + weight)

    def _weight_of_small(self, stream: Stream) -> float:
        """Algorithm BB, for shapes that both exceed 1."""
        while True:
            u1 = stream.next_uniform()
            z = u1 * u1 * stream.next_uniform()
            logit = self.spread * log(u1 / (1 - u1))
            weight = min(self.smaller * exp(logit), DBL_MAX)
            linear = self.slope * logit - LOG_4
            squeeze = self.smaller + linear - weight
            if squeeze + ONE_PLUS_LOG_5 >= 5 * z:
                return weight
            level = log(z)
            if squeeze > level:
                return weight
            if not linear + self.total * log(self.total / (self.larger + weight)) < level:
                return weight

    def _weight_of_large(self, stream: Stream) -> float:
        """Algorithm BC, for the other shapes."""
        while True:
            u1 = stream.next_uniform()
            u2 = stream.next_uniform()
            if u1 < 0.5:
                z = u1 * (u1 * u2)
                if 0.25 * u2 + z - u1 * u2 >= self.lower_cut:
                    continue
            else:
                z = u1 * u1 * u2
                if z > 0.25 and z >= self.upper_cut:
                    continue
            logit = self.spread * log(u1 / (1 - u1))
            weight = min(self.larger * exp(logit), DBL_MAX)
            if u1 >= 0.5 and z <= 0.25:
                return weight
            if self.total * (log(self.total / (self.smaller + weight)) + logit) - LOG_4 >= log(z):
                return weight


def autoregress(innovations: FloatArray, ar: FloatArray) -> FloatArray:
    """The autoregression that starts from zeros, summed in R's order, unlike SciPy's filter."""
    series, ar = innovations.copy(), ar.copy()
    values, weights, order = doubles_of(series), doubles_of(ar), len(ar)
    for t in range(len(series)):
        total = values[t]
        for lag in range(min(order, t)):
            total += values[t - 1 - lag] * weights[lag]
        values[t] = total
    return series
