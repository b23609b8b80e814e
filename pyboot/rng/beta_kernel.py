# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: infer_types=True, annotation_typing=False
"""The beta distribution.

Cheng (1978), Generating beta variates with nonintegral shape parameters, Communications of the ACM
21, 317-322. Both algorithms propose the odds of the variate from a log-logistic distribution.
"""

from __future__ import annotations

import cython

if not cython.compiled:
    import sys
    from math import isinf
    from math import nan as NAN

    from pyboot.distributions.libm import exp, log, sqrt
    from pyboot.rng.sampler_kernel import Sampler
    from pyboot.rng.stream_kernel import Stream

    DBL_MAX = sys.float_info.max

LOG_4, ONE_PLUS_LOG_5 = 1.3862944, 2.609438  # to the paper's digits


class Beta(Sampler):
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
