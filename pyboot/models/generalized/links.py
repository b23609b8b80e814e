"""Link functions (McCullagh and Nelder 1989, section 2.2).

Means and slopes are kept off the edge of their range by the margins that R uses. Those margins
decide where a fit to separated data stops, and so what it prints. So does the last bit of a
mean near 1, which is most of what is left of ``1 - mean``.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from pyboot.core.scipy_routines import special
from pyboot.core.types import FloatArray
from pyboot.distributions import pcauchy

EPS = sys.float_info.epsilon
_LOGIT_LIMIT = 30
_PROBIT_LIMIT = 8.125890664701908  # the normal quantile of 1 - EPS
_CAUCHIT_LIMIT = 1 / math.tan(math.pi * EPS)
_MOST_LOG_HAZARD = 25  # beyond this, the hazard's rounding swamps its logarithm

Curve = Callable[[FloatArray], Any]


class Link(NamedTuple):
    """A link, its inverse, the slope of the inverse, and the linear predictors that it admits.

    `bend` is the derivative of the slope's logarithm. A link with margins also has a form without:
    `log_tails` gives the logarithms of the mean, its complement and the slope, or `exact` the mean
    and the slope.
    """

    predictor: Curve
    mean: Curve
    slope: Curve
    bend: Curve
    admits: Curve = np.isfinite
    log_tails: Curve | None = None
    exact: Curve | None = None


def _logit_mean(eta: FloatArray) -> Any:
    is_far = np.abs(eta) > _LOGIT_LIMIT
    if np.count_nonzero(is_far):
        eta = np.where(is_far, np.copysign(-math.log(EPS), eta), eta)
    odds = np.exp(eta)
    return odds / (1 + odds)


def _logit_slope(eta: FloatArray) -> Any:
    size = np.abs(eta)
    odds = np.exp(-size)
    return np.where(size > _LOGIT_LIMIT, EPS, odds / (1 + odds) ** 2)


def _cloglog_slope(eta: FloatArray) -> Any:
    hazard = np.exp(np.minimum(eta, 700))
    return np.maximum(hazard * np.exp(-hazard), EPS)


def _positive_exp(eta: FloatArray) -> Any:
    return np.maximum(np.exp(eta), EPS)


def _logit_tails(eta: FloatArray) -> Any:
    lower, upper = special.log_expit(eta), special.log_expit(-eta)
    return lower, upper, lower + upper


def _probit_tails(eta: FloatArray) -> Any:
    return special.log_ndtr(eta), special.log_ndtr(-eta), -(eta**2 + math.log(2 * math.pi)) / 2


def _cauchit_tails(eta: FloatArray) -> Any:
    parts = np.arctan2(1, -eta), np.arctan2(1, eta), 1 / (1 + eta**2)
    return [np.log(part / math.pi) for part in parts]


def _cloglog_tails(eta: FloatArray) -> Any:
    capped = np.minimum(eta, _MOST_LOG_HAZARD)
    hazard = np.exp(capped)
    upper = -hazard * (1 + eta - capped)  # along the tangent, so that a search finds its way back
    return np.where(eta < -40, eta, np.log(-np.expm1(-hazard))), upper, capped + upper


LINKS = {
    "logit": Link(
        special.logit,
        _logit_mean,
        _logit_slope,
        lambda eta: -np.tanh(eta / 2),
        log_tails=_logit_tails,
    ),
    "probit": Link(
        lambda mu: special.ndtri(mu),
        lambda eta: special.ndtr(np.clip(eta, -_PROBIT_LIMIT, _PROBIT_LIMIT)),
        lambda eta: np.maximum(np.exp(-(eta**2) / 2) / math.sqrt(2 * math.pi), EPS),
        np.negative,
        log_tails=_probit_tails,
    ),
    "cauchit": Link(
        lambda mu: np.tan(math.pi * (mu - 0.5)),
        lambda eta: pcauchy(np.clip(eta, -_CAUCHIT_LIMIT, _CAUCHIT_LIMIT)),
        lambda eta: np.maximum(1 / (math.pi * (1 + eta**2)), EPS),
        lambda eta: -2 * eta / (1 + eta**2),
        log_tails=_cauchit_tails,
    ),
    "cloglog": Link(
        lambda mu: np.log(-np.log1p(-mu)),
        lambda eta: np.clip(-np.expm1(-np.exp(np.minimum(eta, 700))), EPS, 1 - EPS),
        _cloglog_slope,
        lambda eta: -np.expm1(np.minimum(eta, _MOST_LOG_HAZARD)),
        log_tails=_cloglog_tails,
    ),
    "identity": Link(np.copy, np.copy, np.ones_like, np.zeros_like),
    "log": Link(
        np.log,
        _positive_exp,
        _positive_exp,
        np.ones_like,
        exact=lambda eta: [np.exp(np.maximum(eta, -700))] * 2,
    ),
    "sqrt": Link(np.sqrt, np.square, lambda eta: 2 * eta, np.reciprocal, lambda eta: eta > 0),
    "inverse": Link(
        np.reciprocal,
        np.reciprocal,
        lambda eta: -1 / eta**2,
        lambda eta: -2 / eta,
        lambda eta: eta != 0,
    ),
    "1/mu^2": Link(
        lambda mu: 1 / mu**2,
        lambda eta: 1 / np.sqrt(eta),
        lambda eta: -1 / (2 * eta**1.5),
        lambda eta: -1.5 / eta,
        lambda eta: eta > 0,
    ),
}
