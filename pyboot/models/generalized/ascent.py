"""A search that only climbs, from starts of its own, for when R's path fails or is in doubt.

Newton's method with a line search, and with eigenvalues kept positive (Nocedal and Wright 2006,
sections 3.1 and 3.4). Where the link can leave the family's range, a fading barrier lets it reach
a maximum on the boundary too (section 19.6).
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from pyboot.core.scipy_routines import special
from pyboot.core.types import FloatArray
from pyboot.models.generalized.problem import (
    GlmProblem,
    inverse_factor,
    row_blocks,
    solve,
    weighted_triangle,
)

_MOST_STEPS = 200
_MOST_HALVINGS = 60
_BARRIERS = (1e-2, 1e-4, 1e-6, 1e-8, 1e-10)  # these and the gains are in units of the dispersion
_FINAL_GAIN = 1e-11
_GAIN_LOST_IN_ROUNDING = 1e-4
_LEAST_CURVATURE = 1e-6  # of the expected one
_ON_BOUNDARY = 1e-5


class Shape(NamedTuple):
    """The deviance, infinite outside the range. For each row, the log-likelihood's slope, and its
    curvature as observed and as expected."""

    deviance: float
    score: FloatArray
    observed: FloatArray
    expected: FloatArray


class AscentEnd(NamedTuple):
    """Where the search ended. Its `deviance` is computed without R's margins on the means."""

    coefficients: FloatArray
    eta: FloatArray
    deviance: float
    iterations: int
    converged: bool
    boundary: bool


def maximise(problem: GlmProblem, hints: Sequence[FloatArray] = ()) -> AscentEnd | None:
    """The highest point reached from our starts and from `hints`; None if no point is valid."""
    if problem.x.shape[1] == 0:
        deviance = _deviance(problem, np.zeros(0))
        summit = AscentEnd(np.zeros(0), problem.offset, deviance, 0, True, False)
        return summit if math.isfinite(deviance) else None
    starts = _own_starts(problem)
    starts += [hint for hint in hints if math.isfinite(_deviance(problem, hint))]
    summits = []
    for start in sorted(starts, key=lambda start: _deviance(problem, start)):
        summits.append(_climb(problem, start))
        if summits[-1].converged and problem.family.has_one_maximum:
            return summits[-1]
    return min(summits, key=lambda summit: summit.deviance, default=None)


def _deviance(problem: GlmProblem, coefficients: FloatArray) -> float:
    return shape_at(problem, problem.offset + problem.x.dot(coefficients)).deviance


def _own_starts(problem: GlmProblem) -> list[FloatArray]:
    """Starting coefficients whose means the family admits.

    The two candidates are least-squares fits on the scale of the link: to a constant mean, and to
    the response moved halfway towards that mean.
    """
    (y, prior, _), typical = problem.response, problem.typical_mean()
    starts = []
    for means in (np.full(len(y), typical), (np.maximum(y, 0) + typical) / 2):
        target = problem.family.curves.predictor(means) - problem.offset
        starts.append(solve(weighted_triangle(problem.x, prior, target)))
    valid = [start for start in starts if math.isfinite(_deviance(problem, start))]
    return valid or _start_inside_range(problem)


def _start_inside_range(problem: GlmProblem) -> list[FloatArray]:
    """By a linear programme, coefficients that keep every row well inside the range, if any do."""
    from scipy.optimize import linprog

    distance, units = typical_distance(problem), np.abs(problem.x).max(axis=0)
    if not 0 < distance < math.inf:
        return []
    ends = zip(problem.family.predictor_limits, (-1, 1), strict=True)
    sides = [(end, outward) for end, outward in ends if math.isfinite(end)]
    rows = np.vstack([outward * problem.x / units for _, outward in sides])
    room = np.concatenate([outward * (end - problem.offset) / distance for end, outward in sides])
    counts = np.tile(problem.response.weights > 0, len(sides))
    result = linprog(
        np.append(np.zeros(len(units)), -1),  # the last variable is the margin
        np.column_stack([rows, np.ones(len(rows))])[counts],
        room[counts],
        bounds=[(None, None)] * len(units) + [(0, 1)],
    )
    if not result.success:
        return []
    start = result.x[:-1] * distance / units
    return [start] if math.isfinite(_deviance(problem, start)) else []


def _climb(problem: GlmProblem, coefficients: FloatArray) -> AscentEnd:
    ends = [end for end in problem.family.predictor_limits if math.isfinite(end)]
    iterations = 0
    for barrier in _BARRIERS if ends else (0.0,):
        coefficients, steps, converged = _newton(problem, coefficients, barrier)
        iterations += steps
    eta = problem.offset + problem.x.dot(coefficients)
    gaps = [np.abs(eta - end) for end in ends]
    # A mean near the end of its range is on the boundary only if the response is at that end; a
    # tiny response may simply have a tiny mean.
    y, prior, _ = problem.response
    own = np.where(prior > 0, problem.family.curves.predictor(y), np.nan)
    boundary = any(
        ((gap < _ON_BOUNDARY * typical_distance(problem)) & (own == end)).any()
        for gap, end in zip(gaps, ends, strict=True)
    )
    deviance = shape_at(problem, eta).deviance
    return AscentEnd(coefficients, eta, deviance, iterations, converged, boundary)


def _newton(
    problem: GlmProblem, coefficients: FloatArray, barrier: float
) -> tuple[FloatArray, int, bool]:
    """The coefficients at the top, the number of steps, and whether the top was reached."""
    eta = problem.offset + problem.x.dot(coefficients)
    barrier *= problem.deviance_unit(problem.at(eta))
    here, least_curvature = shape_at(problem, eta, barrier), 1.0
    for steps in range(1, _MOST_STEPS + 1):
        unit = problem.deviance_unit(problem.at(eta))
        step, gain = _direction(problem, eta, here, least_curvature)
        if not math.isfinite(gain):
            break
        if gain < (negligible := _FINAL_GAIN * unit + 1e-15 * abs(here.deviance)):
            # One more step gives the last digits. Along a flat direction it can go far astray, so
            # it is taken only if the deviance stays low.
            last = shape_at(problem, problem.offset + problem.x.dot(coefficients + step), barrier)
            is_safe = last.deviance < here.deviance + 100 * negligible
            return coefficients + step if is_safe else coefficients, steps, True
        length, there = _line_search(problem, coefficients, step, here, barrier, gain > unit)
        if length == 0:
            return coefficients, steps, gain < _GAIN_LOST_IN_ROUNDING * unit + 1e-12 * here.deviance
        coefficients, here = coefficients + length * step, there
        eta = problem.offset + problem.x.dot(coefficients)
        least_curvature *= 0.1 if length >= 1 else 10
        least_curvature = min(max(least_curvature, _LEAST_CURVATURE), 1)
    return coefficients, steps, False


def _direction(
    problem: GlmProblem, eta: FloatArray, here: Shape, least_curvature: float
) -> tuple[FloatArray, float]:
    """Newton's step, and the fall in deviance that it promises."""
    x, weights = problem.x, here.expected
    if problem.family.has_log_scale:
        # A row whose mean is very far from its response has a slope but almost no curvature. A
        # floor on its weight keeps it from asking for a huge step.
        weights = np.maximum(weights, np.abs(here.score) / (4 + np.abs(eta)))
        weights = np.maximum(weights, 1e-20 * weights.max() * (problem.response.weights > 0))
    basis = inverse_factor(weighted_triangle(x, weights, eta))
    curvature, score = np.zeros(basis.shape), np.zeros(len(basis))
    for rows in row_blocks(x):
        block = x[rows] @ basis
        curvature += (block.T * here.observed[rows]) @ block
        score += here.score[rows] @ block
    if not np.isfinite(curvature).all():
        return score, math.nan
    values, vectors = np.linalg.eigh(curvature)
    step = vectors @ (score @ vectors / np.maximum(np.abs(values), least_curvature))
    return basis @ step, float(score @ step)


def _line_search(
    problem: GlmProblem,
    origin: FloatArray,
    step: FloatArray,
    here: Shape,
    barrier: float,
    may_stretch: bool,
) -> tuple[float, Shape]:
    """Halve the step until the deviance falls, or double it while it does. 0 if it never does."""

    def tried(length: float) -> Shape:
        return shape_at(problem, problem.offset + problem.x.dot(origin + length * step), barrier)

    for halvings in range(_MOST_HALVINGS):
        length = 0.5**halvings
        if (there := tried(length)).deviance < here.deviance:
            break
    else:
        return 0.0, here
    factor = 2.0 if may_stretch and length == 1 else 0.5
    while (other := tried(length * factor)).deviance < there.deviance and length < 16:
        length, there = length * factor, other
    return length, there


def shape_at(problem: GlmProblem, eta: FloatArray, barrier: float = 0.0) -> Shape:
    """The deviance and its derivatives, without R's margins on the means.

    Those margins make the deviance flat far out, where a search would take it for a minimum.
    `barrier` is the strength of a penalty on nearing the ends of the predictor's range.
    """
    prior, family = problem.response.weights, problem.family
    has_tails = family.law.is_of_shares and family.curves.log_tails is not None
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
