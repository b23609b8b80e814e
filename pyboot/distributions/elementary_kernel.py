# cython: cdivision=True, boundscheck=False, wraparound=False
"""Continuous families whose tails and quantiles are elementary functions."""

import cython

if not cython.compiled:
    from pyboot.distributions.family_kernel import (
        Family,
        certainty,
        complement,
        from_log,
        log_lower_probability,
        lower_probability,
    )
    from pyboot.distributions.libm import (
        INFINITY,
        NAN,
        atan,
        exp,
        expm1,
        fabs,
        isinf,
        isnan,
        log,
        log1p,
        pow,
        tan,
    )

_PI = 3.141592653589793238462643383280


class Uniform(Family):
    parameters = ("min", "max")
    rule = "min must not exceed max"

    def accept(self, lowest: float, highest: float, _: float) -> cython.bint:
        self.lowest, self.highest = lowest, highest
        return lowest <= highest

    def density(self, x: float, logged: cython.bint) -> float:
        width: float = self.highest - self.lowest
        if width == 0:
            return width / width  # as in R, no point mass
        if not self.lowest <= x <= self.highest:
            return certainty(False, logged)
        return -log(width) if logged else 1 / width

    def tail(self, x: float, lower: cython.bint, logged: cython.bint) -> float:
        share: float = (x - self.lowest if lower else self.highest - x) / (
            self.highest - self.lowest
        )
        return log(share) if logged else share

    def quantile(self, p: float, lower: cython.bint, logged: cython.bint) -> float:
        return self.lowest + lower_probability(p, lower, logged) * (self.highest - self.lowest)


class Exponential(Family):
    parameters = ("rate",)
    rule = "rate must be finite and not negative"

    def accept(self, rate: float, _: float, __: float) -> cython.bint:
        self.lowest, self.scale = 0, 1 / rate
        return rate >= 0

    def density(self, x: float, logged: cython.bint) -> float:
        if x < 0:
            return certainty(False, logged)
        return -x / self.scale - log(self.scale) if logged else exp(-x / self.scale) / self.scale

    def tail(self, x: float, lower: cython.bint, logged: cython.bint) -> float:
        return _from_hazard(x / self.scale if x > 0 else 0.0, lower, logged)

    def quantile(self, p: float, lower: cython.bint, logged: cython.bint) -> float:
        return -self.scale * log_lower_probability(p, not lower, logged)


class Weibull(Family):
    parameters = ("shape", "scale")
    rule = "shape and scale must be positive"

    def accept(self, shape: float, scale: float, _: float) -> cython.bint:
        self.lowest, self.shape, self.scale = 0, shape, scale
        return shape > 0 and scale > 0

    def density(self, x: float, logged: cython.bint) -> float:
        if x == 0 and self.shape < 1:
            return INFINITY
        if x < 0 or isinf(x):
            return certainty(False, logged)
        z: float = x / self.scale
        power: float = pow(z, self.shape - 1)
        if isinf(power * z):
            return certainty(False, logged)
        if not logged:
            return self.shape * power * exp(-power * z) / self.scale
        if power < 1e-300:
            return log(self.shape / self.scale) + (self.shape - 1) * log(z) - power * z
        return -power * z + log(self.shape * power / self.scale)

    def tail(self, x: float, lower: cython.bint, logged: cython.bint) -> float:
        hazard: float = pow(x / self.scale, self.shape)
        if lower and logged and hazard < 1e-300:
            return self.shape * log(x / self.scale)
        return _from_hazard(hazard, lower, logged)

    def quantile(self, p: float, lower: cython.bint, logged: cython.bint) -> float:
        if lower and logged and p < -700:
            return self.scale * exp(p / self.shape)
        return self.scale * pow(-log_lower_probability(p, not lower, logged), 1 / self.shape)


class _Shifted(Family):
    parameters = ("location", "scale")
    rule = "scale must be positive"

    def accept(self, location: float, scale: float, _: float) -> cython.bint:
        self.location, self.scale = location, scale
        return scale >= 0 and not isnan(location)

    def standardise(self, x: float) -> float:
        """As in R, a scale of 0 has quantiles and nothing else."""
        return (x - self.location) / self.scale if self.scale > 0 else NAN


class Logistic(_Shifted):
    def density(self, x: float, logged: cython.bint) -> float:
        z: float = fabs(self.standardise(x))
        odds: float = exp(-z)
        divisor: float = self.scale * (1 + odds) * (1 + odds)
        return -(z + log(divisor)) if logged else odds / divisor

    def tail(self, x: float, lower: cython.bint, logged: cython.bint) -> float:
        against: float = -self.standardise(x) if lower else self.standardise(x)
        if not logged:
            return 1 / (1 + exp(against))
        return -log1p(exp(against)) if against <= 18 else -(against + exp(-against))

    def quantile(self, p: float, lower: cython.bint, logged: cython.bint) -> float:
        z: float
        if logged:
            z = p - complement(p, True) if lower else complement(p, True) - p
        else:
            z = log(p / (1 - p) if lower else (1 - p) / p)
        return self.location + self.scale * z


class Cauchy(_Shifted):
    def density(self, x: float, logged: cython.bint) -> float:
        z: float = self.standardise(x)
        if logged and fabs(z) > 1e150:
            return -log(_PI * self.scale) - 2 * log(fabs(z))
        divisor: float = _PI * self.scale * (1 + z * z)
        return -log(divisor) if logged else 1 / divisor

    def tail(self, x: float, lower: cython.bint, logged: cython.bint) -> float:
        z: float = self.standardise(x) if lower else -self.standardise(x)
        if z > 1:
            return log1p(-atan(1 / z) / _PI) if logged else complement(atan(1 / z) / _PI, False)
        p: float = atan(-1 / z) / _PI if z < -1 else 0.5 + atan(z) / _PI
        return log(p) if logged else p

    def quantile(self, p: float, lower: cython.bint, logged: cython.bint) -> float:
        below: float = lower_probability(p, True, logged)
        z: float
        if below > 0.75:
            z = 1 / tan(_PI * (-expm1(p) if logged else 1 - p))
        elif below < 0.25:
            z = -1 / tan(_PI * below)
        else:
            z = 4 * below - 2 if fabs(below - 0.5) == 0.25 else tan(_PI * (below - 0.5))
        return self.location + self.scale * (z if lower else -z)


def _from_hazard(hazard: float, lower: cython.bint, logged: cython.bint) -> float:
    """A tail, where P(X > x) = exp(-hazard)."""
    if not lower:
        return from_log(-hazard, logged)
    return complement(-hazard, True) if logged else -expm1(-hazard)
