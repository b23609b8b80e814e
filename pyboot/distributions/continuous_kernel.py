# cython: cdivision=True, boundscheck=False, wraparound=False
"""Continuous families that need no incomplete gamma or beta function."""

import cython

if not cython.compiled:
    from pyboot.distributions.family_kernel import (
        DENSITY,
        QUANTILE,
        Family,
        certainty,
        complement,
        from_log,
        log_lower_probability,
        lower_probability,
    )
    from pyboot.distributions.libm import (
        INFINITY,
        atan,
        exp,
        expm1,
        fabs,
        floor,
        isinf,
        isnan,
        log,
        log1p,
        pow,
        rint,
        sqrt,
        tan,
    )
    from pyboot.distributions.qnorm_kernel import central_quantile, tail_quantile
    from pyboot.distributions.saddle_kernel import LOG_SQRT_2PI

_PI = 3.141592653589793238462643383280
_UNDERFLOW = 1e-314  # below this, a double has fewer than 10 digits
_PEAK = 0.398942280401432677939946059934


class Normal(Family):
    parameters = ("mean", "sd")
    rule = "sd must not be negative"
    has_fixed_ends = True

    def accept(self, mean: float, sd: float, _: float) -> cython.bint:
        self.mean, self.sd = mean, sd
        self.log_sd = self.parameter_log(sd) if self.logged else 0.0
        return sd >= 0 and not isnan(mean)

    def density(self, x: float, logged: cython.bint) -> float:
        if isinf(self.sd):
            return certainty(False, logged)
        if self.sd == 0:
            return INFINITY if x == self.mean else certainty(False, logged)
        z: float = (x - self.mean) / self.sd
        if logged:
            return -(LOG_SQRT_2PI + 0.5 * z * z + self.log_sd)
        return normal_density(z, self.sd, False)

    def tail(self, x: float, lower: cython.bint, logged: cython.bint) -> float:
        if self.sd == 0 or isinf(self.mean):
            return certainty((x >= self.mean) == lower, logged)
        return normal_tail((x - self.mean) / self.sd, lower, logged)

    def quantile(self, p: float, lower: cython.bint, logged: cython.bint) -> float:
        return self.mean + self.sd * normal_quantile(p, lower, logged)


class LogNormal(Normal):
    parameters = ("meanlog", "sdlog")
    rule = "sdlog must not be negative"

    def accept(self, meanlog: float, sdlog: float, _: float) -> cython.bint:
        self.lowest = 0
        return Normal.accept(self, meanlog, sdlog, 0)

    def density(self, x: float, logged: cython.bint) -> float:
        if x <= 0 or isinf(self.sd):
            return certainty(False, logged)
        if self.sd == 0:
            return Normal.density(self, log(x), logged)
        z: float = (log(x) - self.mean) / self.sd
        if logged:
            return -(LOG_SQRT_2PI + 0.5 * z * z + log(x * self.sd))
        return _PEAK * exp(-0.5 * z * z) / (x * self.sd)

    def tail(self, x: float, lower: cython.bint, logged: cython.bint) -> float:
        return Normal.tail(self, log(x), lower, logged) if x > 0 else certainty(not lower, logged)

    def quantile(self, p: float, lower: cython.bint, logged: cython.bint) -> float:
        return exp(Normal.quantile(self, p, lower, logged))


class Uniform(Family):
    parameters = ("min", "max")
    rule = "min and max must be finite, with min at most max"

    def accept(self, lowest: float, highest: float, _: float) -> cython.bint:
        self.lowest, self.highest = lowest, highest
        return lowest <= highest and (self.task == DENSITY or not (isinf(lowest) or isinf(highest)))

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
        self.log_scale = log(self.scale) if self.logged else 0.0
        return rate >= 0

    def density(self, x: float, logged: cython.bint) -> float:
        if x < 0:
            return certainty(False, logged)
        return -x / self.scale - self.log_scale if logged else exp(-x / self.scale) / self.scale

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
        if power < _UNDERFLOW and x > 0:  # R takes the logarithm of what is left, often of 0
            return (self.shape - 1) * log(z) + log(self.shape / self.scale)
        return -power * z + log(self.shape * power / self.scale)

    def tail(self, x: float, lower: cython.bint, logged: cython.bint) -> float:
        hazard: float = pow(x / self.scale, self.shape)
        if lower and logged and hazard < _UNDERFLOW and x > 0:
            self.departure = "R's pweibull underflows before it takes the logarithm"
            return self.shape * log(x / self.scale)
        return _from_hazard(hazard, lower, logged)

    def quantile(self, p: float, lower: cython.bint, logged: cython.bint) -> float:
        if lower and logged and p < log(_UNDERFLOW) and exp(p / self.shape) > 0:
            self.departure = "R's qweibull underflows as it undoes the logarithm"
            return self.scale * exp(p / self.shape)
        return self.scale * pow(-log_lower_probability(p, not lower, logged), 1 / self.shape)


class _Shifted(Family):
    parameters = ("location", "scale")
    rule = "scale must be positive"

    def accept(self, location: float, scale: float, _: float) -> cython.bint:
        self.location, self.scale = location, scale
        return (scale >= 0 if self.task == QUANTILE else scale > 0) and not isnan(location)

    def standardise(self, x: float) -> float:
        return (x - self.location) / self.scale


class Logistic(_Shifted):
    has_fixed_ends = True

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
    def accept(self, location: float, scale: float, _: float) -> cython.bint:
        self.lowest = location if scale == 0 else -INFINITY
        self.highest = location if scale == 0 else INFINITY
        return _Shifted.accept(self, location, scale, 0)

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


def normal_density(z: float, sd: float, logged: cython.bint) -> float:
    """The density at z standard deviations from the mean."""
    if logged:
        return -(LOG_SQRT_2PI + 0.5 * z * z + log(sd))
    z = fabs(z)
    if z < 5:
        return _PEAK * exp(-0.5 * z * z) / sd
    if z > 38.568:
        return 0.0
    head: float = rint(z * 65536) / 65536  # short enough for its square to be exact
    rest: float = z - head
    return _PEAK / sd * (exp(-0.5 * head * head) * exp((-0.5 * rest - head) * rest))


def normal_tail(z: float, lower: cython.bint, logged: cython.bint) -> float:
    """A tail of the standard normal, by the rational approximations of Cody (1969)."""
    if not lower:
        z = -z
    distance: float = fabs(z)
    if distance <= 0.67448975:
        return log(0.5 + _central_area(z)) if logged else 0.5 + _central_area(z)
    if distance > 1e170:
        return certainty(z > 0, logged)
    head: float = floor(distance * 16) / 16
    rest: float = (distance - head) * (distance + head)
    if logged and z < 0:
        return -head * (head / 2) - rest / 2 + log(_scaled_tail(distance))
    beyond: float = exp(-head * (head / 2)) * exp(-rest / 2) * _scaled_tail(distance)
    if z < 0:
        return beyond
    return log1p(-beyond) if logged else 1 - beyond


def _central_area(z: float) -> float:
    s: float = z * z
    top: float = (0.065682337918207449113 * s + 2.2352520354606839287) * s + 161.02823106855587881
    top = (top * s + 1067.6894854603709582) * s + 18154.981253343561249
    bottom: float = (s + 47.20258190468824187) * s + 976.09855173777669322
    bottom = (bottom * s + 10260.932208618978205) * s + 45507.789335026729956
    return z * top / bottom


def _scaled_tail(z: float) -> float:
    """P(Z > z) exp(z^2 / 2)."""
    top: float
    bottom: float
    if z <= 5.656854249492380195206754896838:
        top = (1.0765576773720192317e-8 * z + 0.39894151208813466764) * z + 8.8831497943883759412
        top = (top * z + 93.506656132177855979) * z + 597.27027639480026226
        top = (top * z + 2494.5375852903726711) * z + 6848.1904505362823326
        top = (top * z + 11602.651437647350124) * z + 9842.7148383839780218
        bottom = (z + 22.266688044328115691) * z + 235.38790178262499861
        bottom = (bottom * z + 1519.377599407554805) * z + 6485.558298266760755
        bottom = (bottom * z + 18615.571640885098091) * z + 34900.952721145977266
        bottom = (bottom * z + 38912.003286093271411) * z + 19685.429676859990727
        return top / bottom
    s: float = 1 / (z * z)
    top = (0.02307344176494017303 * s + 0.21589853405795699) * s + 0.1274011611602473639
    top = ((top * s + 0.022235277870649807) * s + 0.001421619193227893466) * s
    bottom = ((s + 1.28426009614491121) * s + 0.468238212480865118) * s + 0.0659881378689285515
    bottom = (bottom * s + 0.00378239633202758244) * s + 7.29751555083966205e-5
    return (_PEAK - s * (top + 2.9112874951168792e-5) / bottom) / z


def normal_quantile(p: float, lower: cython.bint, logged: cython.bint) -> float:
    """The standard normal quantile; past the reach of AS 241, as in Maechler (2022)."""
    offset: float = lower_probability(p, lower, logged) - 0.5
    if fabs(offset) <= 0.425:
        return central_quantile(offset)
    log_tail: float
    if logged:
        log_tail = log_lower_probability(p, lower == (offset < 0), True)
    else:
        log_tail = log(p if lower == (offset < 0) else complement(p, False))
    z: float = tail_quantile(sqrt(-log_tail)) if log_tail >= -729 else _far_quantile(log_tail)
    return z if offset > 0 else -z


def _far_quantile(log_tail: float) -> float:
    """Iterate on the asymptotic series of the tail (Abramowitz and Stegun 26.2.13)."""
    if log_tail < -1e18:
        return sqrt(-log_tail) * sqrt(2)
    s: float = -2 * log_tail
    for _ in range(5):
        series: float = (1 - (1 - (5 - 9 / (8 + s)) / (6 + s)) / (4 + s)) / (2 + s)
        s = -2 * log_tail - 2 * LOG_SQRT_2PI - log(s) + 2 * log1p(-series)
    return sqrt(s)
