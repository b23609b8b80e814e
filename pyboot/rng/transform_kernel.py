# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: infer_types=True, annotation_typing=False
"""Distributions drawn by transforming one uniform, normal or exponential draw."""

from __future__ import annotations

import cython

if not cython.compiled:
    from math import isfinite, isnan, tan
    from math import nan as NAN
    from math import pi as M_PI

    from pyboot.distributions.libm import exp, log, pow
    from pyboot.rng.sampler_kernel import Sampler
    from pyboot.rng.stream_kernel import Stream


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
