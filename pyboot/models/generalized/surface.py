"""The deviance and its derivatives in the linear predictor, without R's margins on the means.

Those margins make the deviance flat far out, where a search would take it for a minimum.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from pyboot.core.scipy_routines import special
from pyboot.core.types import FloatArray
from pyboot.models.generalized.problem import GlmProblem


class Shape(NamedTuple):
    """The deviance, infinite outside the range. For each row, the log-likelihood's slope, and its
    curvature as observed and as expected."""

    deviance: float
    score: FloatArray
    observed: FloatArray
    expected: FloatArray


def shape_at(problem: GlmProblem, eta: FloatArray, barrier: float = 0.0) -> Shape:
    """`barrier` is the strength of a penalty on nearing the ends of the predictor's range."""
    prior, family = problem.response.weights, problem.family
    has_tails = family.law.mean_limits == (0, 1) and family.curves.log_tails is not None
    parts = _of_shares(problem, eta) if has_tails else _of_means(problem, eta)
    deviances, score, observed, expected = (np.where(prior > 0, prior * x, 0) for x in parts)
    deviance = float(deviances.sum())
    for end, inward in zip(family.predictor_limits, (1, -1), strict=True):
        if math.isfinite(end):
            counts = prior > 0  # a row of weight 0 may leave the range
            near = inward * (eta[counts] - end)
            if not near.min() > 0:
                deviance = math.inf
            elif barrier:
                # A plain logarithm would reward running away from the end without limit.
                far = near + typical_distance(problem)
                curvature = barrier * (1 / near**2 - 1 / far**2)
                deviance += 2 * barrier * float(np.log(far / near).sum())
                score[counts] += inward * barrier * (1 / near - 1 / far)
                observed[counts] += curvature
                expected[counts] += curvature
    is_finite = math.isfinite(deviance + observed.sum() + expected.sum())
    return Shape(deviance if is_finite else math.inf, score, observed, expected)


def typical_distance(problem: GlmProblem) -> float:
    """How far a typical linear predictor lies from the nearer end of its range."""
    eta = problem.family.curves.predictor(np.array([problem.typical_mean()]))[0]
    return float(min(abs(eta - end) for end in problem.family.predictor_limits))


def _of_means(problem: GlmProblem, eta: FloatArray) -> tuple[Any, ...]:
    law, curves, y = problem.family.law, problem.family.curves, problem.response.y
    mu, slope = curves.exact(eta) if curves.exact else (curves.mean(eta), curves.slope(eta))
    ratio = slope / law.variance(mu)
    score, expected = (y - mu) * ratio, slope * ratio
    observed = expected - score * (curves.bend(eta) - ratio * law.variance_slope(mu))
    return law.unit_deviance(y, mu), score, observed, expected


def _of_shares(problem: GlmProblem, eta: FloatArray) -> tuple[Any, ...]:
    """The binomial case, in logarithms, since a probability near 1 has lost its complement."""
    curves, y = problem.family.curves, problem.response.y
    assert curves.log_tails is not None
    log_success, log_failure, log_slope = curves.log_tails(eta)
    up, down, bend = (
        np.exp(log_slope - log_success),
        np.exp(log_slope - log_failure),
        curves.bend(eta),
    )
    saturated = special.xlogy(y, y) + special.xlogy(1 - y, 1 - y)
    deviances = 2 * (saturated - y * log_success - (1 - y) * log_failure)
    observed = y * up * (up - bend) + (1 - y) * down * (down + bend)
    return deviances, y * up - (1 - y) * down, observed, up * down
