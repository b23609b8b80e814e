"""The distributions that `fitdistr` knows by name.

Their parameters and starting values are those of Venables and Ripley (2002), *Modern Applied
Statistics with S*, and its package MASS.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pyboot import distributions
from pyboot.core.checks import suggestion
from pyboot.core.errors import PybootValueError, bad_value
from pyboot.core.types import BoolArray, FloatArray
from pyboot.descriptive import IQR, mean, median, sd, var
from pyboot.distributions import libm

Values = dict[str, float]


@dataclass(frozen=True)
class Support:
    """The values that data may take."""

    rule: str
    holds: Callable[[FloatArray], BoolArray]


_POSITIVE = Support("be positive", lambda x: x > 0)
_NOT_NEGATIVE = Support("not be negative", lambda x: x >= 0)
_UNIT = Support("lie strictly between 0 and 1", lambda x: (x > 0) & (x < 1))
_COUNTS = Support("be counts", lambda x: (x >= 0) & (abs(x - x.round()) <= 1e-9 * (1 + x)))


@dataclass(frozen=True)
class NamedDistribution:
    """A named distribution.

    `guess` gives starting values, for `alternatives` to a parameter too. Where the family has
    `standard_errors`, the guess is the exact maximum. `limits` names the model that remains when a
    parameter is infinite.
    """

    name: str
    density: Callable[..., Any]
    parameters: tuple[str, ...]
    guess: Callable[[FloatArray], Values]
    support: Support | None = None
    standard_errors: Callable[[Values, int], list[float]] | None = None
    r_needs_start: bool = False
    alternatives: Mapping[str, str] = field(default_factory=dict)
    limits: Mapping[str, str] = field(default_factory=dict)

    def check(self, x: FloatArray) -> None:
        """Refuse data that the distribution cannot have given."""
        if self.support is None or (inside := self.support.holds(x)).all():
            return
        first = int(inside.argmin())
        fix = (
            "The likelihood is zero or infinite there; model zeros apart." if x[first] == 0 else ""
        )
        raise PybootValueError(
            f"x must {self.support.rule} for the {self.name} distribution, got "
            f"{'a zero' if x[first] == 0 else x[first]} at position {first} "
            f"({np.sum(~inside)} such of {len(x)}). {fix}".rstrip()
        )


def shifted_t(x: FloatArray, m: float, s: float, df: float, log: bool = False) -> Any:
    """The density of m + s * t."""
    if not s > 0:
        return np.full(np.shape(x), np.nan)
    log_density = distributions.dt((x - m) / s, df, log=True) - math.log(s)
    return log_density if log else np.exp(log_density)


def _moments(x: FloatArray) -> tuple[Any, Any]:
    """The mean and variance as NumPy scalars, which can be divided by zero."""
    return np.float64(mean(x)), np.float64(var(x))


def _normal(x: FloatArray, centre: str = "mean", spread: str = "sd") -> Values:
    return {centre: mean(x), spread: math.sqrt((len(x) - 1) / len(x)) * sd(x)}


def _normal_errors(estimate: Values, n: int) -> list[float]:
    _, spread = estimate.values()
    return [spread / math.sqrt(n), spread / math.sqrt(2 * n)]


def _gamma(x: FloatArray) -> Values:
    m, v = _moments(x)
    return {"shape": m * m / v, "rate": m / v, "scale": v / m}


def _weibull(x: FloatArray) -> Values:
    # With AVX-512, NumPy's log and exp miss R's last bit, and so its path and standard errors.
    m, v = _moments(np.array([math.log(value) for value in x.tolist()]))
    shape = 1.2 / np.sqrt(v)
    return {"shape": shape, "scale": libm.exp(m + 0.572 / shape)}


def _negative_binomial(x: FloatArray) -> Values:
    m, v = _moments(x)
    size = m * m / (v - m) if v > m else 100.0
    return {"size": size, "mu": m, "prob": size / (size + m)}


def _location_scale(x: FloatArray) -> Values:
    return {"location": median(x), "scale": IQR(x) / 2}


def _beta(x: FloatArray) -> Values:
    m, v = _moments(x)
    total = max(m * (1 - m) / v - 1, 0.1)
    return {"shape1": m * total, "shape2": (1 - m) * total}


_LOGNORMAL = NamedDistribution(
    "lognormal",
    distributions.dlnorm,
    ("meanlog", "sdlog"),
    lambda x: _normal(np.log(x), "meanlog", "sdlog"),
    _POSITIVE,
    _normal_errors,
)
_FAMILIES = (
    NamedDistribution("normal", distributions.dnorm, ("mean", "sd"), _normal, None, _normal_errors),
    _LOGNORMAL,
    NamedDistribution(
        "exponential",
        distributions.dexp,
        ("rate",),
        lambda x: {"rate": np.divide(1, mean(x))},
        _NOT_NEGATIVE,
        lambda fit, n: [fit["rate"] / math.sqrt(n)],
    ),
    NamedDistribution(
        "poisson",
        distributions.dpois,
        ("lambda",),
        lambda x: {"lambda": mean(x)},
        _COUNTS,
        lambda fit, n: [math.sqrt(fit["lambda"] / n)],
    ),
    NamedDistribution(
        "geometric",
        distributions.dgeom,
        ("prob",),
        lambda x: {"prob": 1 / (1 + mean(x))},
        _COUNTS,
        lambda fit, n: [fit["prob"] * math.sqrt((1 - fit["prob"]) / n)],
    ),
    NamedDistribution(
        "gamma",
        distributions.dgamma,
        ("shape", "rate"),
        _gamma,
        _POSITIVE,
        alternatives={"scale": "rate"},
    ),
    NamedDistribution("weibull", distributions.dweibull, ("shape", "scale"), _weibull, _POSITIVE),
    NamedDistribution(
        "negative binomial",
        distributions.dnbinom,
        ("size", "mu"),
        _negative_binomial,
        _COUNTS,
        alternatives={"prob": "mu"},
        limits={"size": "Poisson"},
    ),
    NamedDistribution("cauchy", distributions.dcauchy, ("location", "scale"), _location_scale),
    NamedDistribution("logistic", distributions.dlogis, ("location", "scale"), _location_scale),
    NamedDistribution(
        "t",
        shifted_t,
        ("m", "s", "df"),
        lambda x: {"m": median(x), "s": IQR(x) / 2, "df": 10.0},
        limits={"df": "normal"},
    ),
    NamedDistribution(
        "beta", distributions.dbeta, ("shape1", "shape2"), _beta, _UNIT, r_needs_start=True
    ),
    NamedDistribution(
        "chi-squared",
        distributions.dchisq,
        ("df",),
        lambda x: {"df": mean(x)},
        _POSITIVE,
        r_needs_start=True,
    ),
    NamedDistribution(
        "f",
        distributions.df,
        ("df1", "df2"),
        lambda x: {"df1": 5.0, "df2": 5.0},
        _POSITIVE,
        r_needs_start=True,
        limits={"df1": "scaled inverse chi-squared", "df2": "scaled chi-squared"},
    ),
)
_BY_NAME = {family.name: family for family in _FAMILIES} | {"log-normal": _LOGNORMAL}


def family_named(name: str) -> NamedDistribution:
    """The family that the user asked for, in any case of letters."""
    if name.lower() not in _BY_NAME:
        rule = f"be a density or one of {', '.join(map(repr, sorted(_BY_NAME)))}"
        raise bad_value("densfun", rule, name, suggestion(name, _BY_NAME))
    return _BY_NAME[name.lower()]


def family_of(density: Callable[..., Any]) -> NamedDistribution | None:
    """The family whose density this is, if any."""
    return next((family for family in _FAMILIES if family.density is density), None)
