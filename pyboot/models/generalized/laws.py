"""What each family assumes of the response (McCullagh and Nelder 1989, table 2.1)."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

import pyboot  # its generators load on first use, so a fit does not wait for them
from pyboot.core.errors import warn
from pyboot.core.scipy_routines import special
from pyboot.core.types import FloatArray

_SHAPE_TOLERANCE = sys.float_info.epsilon**0.25
_SHAPE_ITERATIONS = 10


class Response(NamedTuple):
    """The values to fit, their prior weights and, for two columns of counts, the row totals."""

    y: FloatArray
    weights: FloatArray
    trials: FloatArray | None = None


class Law(NamedTuple):
    """A distribution of the exponential family.

    `log_likelihood` takes the response, the means and the deviance, and maximises over the
    dispersion where there is one. `mean_limits` are open. Under the `concave_links`, the
    log-likelihood is concave in the coefficients (Wedderburn 1976). `draw` takes a count, the
    means, the prior weights, the deviance and its degrees of freedom.
    """

    variance: Callable[[FloatArray], Any]
    variance_slope: Callable[[FloatArray], Any]
    unit_deviance: Callable[[FloatArray, FloatArray], Any]
    log_likelihood: Callable[[Response, FloatArray, float], Any]
    concave_links: tuple[str, ...]
    mean_limits: tuple[float, float] = (-math.inf, math.inf)
    has_dispersion: bool = True
    is_of_shares: bool = False  # successes out of trials
    is_of_counts: bool = False
    has_normal_errors: bool = False  # so that the deviance alone gives the likelihood
    draw: Callable[[int, FloatArray, FloatArray, float, int], Any] | None = None
    # The dispersion for `glm_diag`, given the fit's own and Pearson's at the final means.
    diagnostic_dispersion: Callable[[float, float], float] = lambda own, final: 1.0


def _gaussian_likelihood(response: Response, mu: FloatArray, deviance: float) -> Any:
    n = len(mu)
    return (np.log(response.weights).sum() - n * (np.log(2 * math.pi * deviance / n) + 1)) / 2


def _binomial_likelihood(response: Response, mu: FloatArray, deviance: float) -> Any:
    y, weights, trials = response
    if trials is None or trials.max() <= 1:
        trials = weights
    size, successes = np.round(trials), np.round(trials * y)
    failures = size - successes
    ways = (
        special.gammaln(size + 1) - special.gammaln(successes + 1) - special.gammaln(failures + 1)
    )
    log_density = ways + special.xlogy(successes, mu) + special.xlog1py(failures, -mu)
    return np.where(trials > 0, weights / trials, 0) @ log_density


def _poisson_likelihood(response: Response, mu: FloatArray, deviance: float) -> Any:
    y = response.y
    log_density = special.xlogy(y, mu) - mu - special.gammaln(y + 1)
    return response.weights @ np.where(is_whole(y, 1e-7), log_density, -math.inf)


def _gamma_likelihood(response: Response, mu: FloatArray, deviance: float) -> Any:
    y, weights, _ = response
    shape = weights.sum() / deviance
    scaled = shape * y / mu
    return weights @ (shape * np.log(scaled) - scaled - np.log(y) - special.gammaln(shape))


def _inverse_gaussian_likelihood(response: Response, mu: FloatArray, deviance: float) -> Any:
    y, weights, _ = response
    total = weights.sum()
    return -(total * (1 + np.log(2 * math.pi * deviance / total)) + 3 * weights @ np.log(y)) / 2


def _no_likelihood(response: Response, mu: FloatArray, deviance: float) -> float:
    return math.nan


def _poisson_draw(count: int, mu: FloatArray, weights: FloatArray, *_: Any) -> Any:
    if (weights != 1).any():
        warn("simulate is ignoring the prior weights of this Poisson fit.")
    return pyboot.rpois(count, mu)


def _gamma_draw(count: int, mu: FloatArray, weights: FloatArray, deviance: float, df: int) -> Any:
    """The shape is by Newton's method, from McCullagh and Nelder's (1989, 8.3.6) approximation."""
    mean_deviance = deviance / df
    shape = (6 + 2 * mean_deviance) / (mean_deviance * (6 + mean_deviance))
    for _ in range(_SHAPE_ITERATIONS):
        shapes = weights * shape
        score = weights @ (np.log(shapes) - special.digamma(shapes)) - deviance / 2
        step = score / (weights @ (weights * special.polygamma(1, shapes) - 1 / shape))
        shape += step
        if abs(step) <= _SHAPE_TOLERANCE:
            break
    return pyboot.rgamma(count, shape * weights, shape * weights / mu)


def is_whole(values: FloatArray, tolerance: float) -> Any:
    """Which values lie within `tolerance` of a whole number."""
    return np.abs(values - np.round(values)) <= tolerance


_BINOMIAL = Law(
    lambda mu: mu * (1 - mu),
    lambda mu: 1 - 2 * mu,
    lambda y, mu: 2 * (special.xlogy(y, y / mu) + special.xlogy(1 - y, (1 - y) / (1 - mu))),
    _binomial_likelihood,
    ("logit", "probit", "cloglog", "log", "identity"),
    (0, 1),
    has_dispersion=False,
    is_of_shares=True,
    draw=lambda count, mu, trials, *_: pyboot.rbinom(count, trials, mu),
)
_POISSON = Law(
    np.copy,
    np.ones_like,
    lambda y, mu: 2 * (special.xlogy(y, y / mu) - (y - mu)),
    _poisson_likelihood,
    ("log", "identity", "sqrt"),
    (0, math.inf),
    has_dispersion=False,
    is_of_counts=True,
    draw=_poisson_draw,
)
_QUASI: dict[str, Any] = {"log_likelihood": _no_likelihood, "has_dispersion": True, "draw": None}
LAWS = {
    "gaussian": Law(
        np.ones_like,
        np.zeros_like,
        lambda y, mu: (y - mu) ** 2,
        _gaussian_likelihood,
        ("identity",),
        has_normal_errors=True,
        draw=lambda count, mu, weights, rss, df: pyboot.rnorm(
            count, mu, np.sqrt(rss / df / weights)
        ),
        diagnostic_dispersion=lambda own, final: own,
    ),
    "binomial": _BINOMIAL,
    "poisson": _POISSON,
    "Gamma": Law(
        np.square,
        lambda mu: 2 * mu,
        lambda y, mu: -2 * (np.log(y / mu) - (y - mu) / mu),
        _gamma_likelihood,
        ("inverse", "log"),
        (0, math.inf),
        draw=_gamma_draw,
        diagnostic_dispersion=lambda own, final: final,
    ),
    "inverse.gaussian": Law(
        lambda mu: mu**3,
        lambda mu: 3 * mu**2,
        lambda y, mu: (y - mu) ** 2 / (y * mu**2),
        _inverse_gaussian_likelihood,
        ("1/mu^2", "inverse"),
        (0, math.inf),
    ),
    "quasibinomial": _BINOMIAL._replace(**_QUASI),
    "quasipoisson": _POISSON._replace(**_QUASI),
}
