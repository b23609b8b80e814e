"""Fisher scoring (Nelder and Wedderburn 1972), with R's start, steps and stopping rule."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from pyboot.core.checks import as_count, as_flag, as_positive
from pyboot.core.printing import format_numbers
from pyboot.core.scipy_routines import blas
from pyboot.core.types import FloatArray, IntArray
from pyboot.models.fit import named_settings
from pyboot.models.generalized.links import EPS
from pyboot.models.generalized.problem import (
    GlmProblem,
    Point,
    independent_columns,
    solve,
    weighted_triangle,
)
from pyboot.models.generalized.response import starting_means

_NEGLIGIBLE_GAIN = 1e-4  # in deviance: far below a material one, since it is only predicted
_SETTLED_WEIGHTS = 0.02
_SETTLED_RESIDUALS = 0.1


class GlmControl(NamedTuple):
    """R: ``glm.control``."""

    epsilon: float = 1e-8
    maxit: int = 25
    trace: bool = False

    @property
    def rank_tolerance(self) -> float:
        """A column is aliased once the earlier ones explain all but this share of its norm."""
        return min(1e-7, self.epsilon / 1000)

    def stops_early(self, converged: bool) -> bool:
        """Did the user ask for this stop, by a looser tolerance or by fewer steps?"""
        return self.epsilon > GlmControl().epsilon if converged else self.maxit < GlmControl().maxit


def as_control(control: Any, **shorthand: Any) -> GlmControl:
    """Check a dict of settings, and fill in the defaults. `shorthand` that is not None wins."""
    entries = named_settings("control", control, GlmControl._fields)
    given = GlmControl(**entries | {name: x for name, x in shorthand.items() if x is not None})
    epsilon = as_positive("epsilon", given.epsilon)
    return GlmControl(epsilon, as_count("maxit", given.maxit, 1), as_flag("trace", given.trace))


class Stop(NamedTuple):
    """Where scoring ended, at `point`. Its last step left from `before`, and solved `triangle`.

    `problem` and `coefficients` have only the `kept` columns.
    """

    problem: GlmProblem
    kept: IntArray
    coefficients: FloatArray
    point: Point
    before: Point
    triangle: FloatArray
    iterations: int
    converged: bool
    boundary: bool = False
    was_truncated: bool = False


def follow_r(
    problem: GlmProblem,
    control: GlmControl,
    eta_start: FloatArray | None = None,
    start: FloatArray | None = None,
) -> Stop | None:
    """Where R's ``glm.fit`` ends, or None where it fails."""
    if problem.x.shape[1] == 0:
        return _without_columns(problem)
    if eta_start is None and start is not None:
        eta_start = problem.offset + problem.x.dot(start)
    elif eta_start is None:
        eta_start = problem.family.curves.predictor(
            starting_means(problem.response, problem.family)
        )
    point = problem.at(eta_start)
    if not problem.admits(point):
        return None
    triangle = _step_from(point, problem)
    if not np.isfinite(triangle).all():
        return None
    kept = independent_columns(triangle, control.rank_tolerance)
    if len(kept) == 0:
        return _without_columns(problem)
    if len(kept) < problem.x.shape[1]:
        problem = problem.with_columns(kept)
        triangle = _step_from(point, problem)

    coefficients = None if start is None else start[kept]
    was_truncated = False
    for iteration in range(1, control.maxit + 1):
        if iteration > 1:
            triangle = _step_from(point, problem)
        before, previous, coefficients = point, coefficients, solve(triangle)
        point = problem.at(problem.offset + problem.x.dot(coefficients))
        if control.trace:
            print(f"Deviance = {_shown(point)} Iterations - {iteration}")
        is_truncated = not problem.admits(point)
        if is_truncated:
            shortened = _halve_into_range(problem, control, previous, coefficients)
            if shortened is None:
                return None
            (coefficients, point), was_truncated = shortened, True
        change = abs(point.deviance - before.deviance)
        if converged := change < control.epsilon * (abs(point.deviance) + 0.1):
            break
    assert coefficients is not None
    ending = iteration, converged, is_truncated, was_truncated
    return Stop(problem, kept, coefficients, point, before, triangle, *ending)


def _without_columns(problem: GlmProblem) -> Stop | None:
    """The fit of a model with no coefficients, only an offset; None if its means are not valid."""
    point, none = problem.at(problem.offset.copy()), np.arange(0)
    if not problem.admits(point):
        return None
    return Stop(problem.with_columns(none), none, np.zeros(0), point, point, np.eye(1), 0, True)


def _step_from(point: Point, problem: GlmProblem) -> FloatArray:
    return weighted_triangle(problem.x, point.weights, point.eta - problem.offset + point.residuals)


def _halve_into_range(
    problem: GlmProblem, control: GlmControl, inside: FloatArray | None, outside: FloatArray
) -> tuple[FloatArray, Point] | None:
    """The longest admissible step out of a half, a quarter and so on."""
    if inside is None:
        return None
    for _ in range(control.maxit):
        outside = (outside + inside) / 2
        point = problem.at(problem.offset + problem.x.dot(outside))
        if problem.admits(point):
            if control.trace:
                print(f"Step halved: new deviance = {_shown(point)}")
            return outside, point
    return None


def _shown(point: Point) -> str:
    return format_numbers([point.deviance], na="NaN")[0]


def is_stationary(stop: Stop) -> bool:
    """Would one more step gain next to nothing? Unlike R's rule, this is free of units."""
    problem, point, count = stop.problem, stop.point, len(stop.kept)
    if count == 0:
        return True
    if stop.boundary or not stop.converged:
        return False
    score = (point.weights * point.residuals).dot(problem.x)
    standardised = blas.dtrsv(stop.triangle[:count, :count], score, trans=1)
    gain = standardised.dot(standardised)
    return bool(gain < _NEGLIGIBLE_GAIN * problem.deviance_unit(point)) and not _hides_misfit(stop)


def _hides_misfit(stop: Stop) -> bool:
    """Whether R has clipped a mean to its margin, although the response is not at that edge.

    The score that R computes is then not the true one, so a small score proves nothing.
    """
    mu, y = stop.point.mu, stop.problem.response.y
    for edge in stop.problem.family.law.mean_limits:
        if math.isfinite(edge):
            is_held = np.abs(mu - edge) < 10 * EPS
            if is_held.any() and (y[is_held] != edge).any():
                return True
    return False


def has_settled(stop: Stop) -> bool:
    """Did the last step leave the weights, and so the standard errors, nearly as they were?

    Nor may it have taken a row much of the way to a response on the edge of the range. The step's
    weighted residuals are orthogonal to the columns, so if they all keep their sign on such rows,
    no direction separates the data (Stiemke's lemma).
    """
    before, point, (y, prior, _) = stop.before, stop.point, stop.problem.response
    low, high = stop.problem.family.law.mean_limits
    has_moved = np.abs(point.eta - before.eta) > _SETTLED_RESIDUALS * np.abs(before.residuals)
    if stop.boundary or (has_moved & ((y == low) | (y == high)) & (prior > 0)).any():
        return False
    return not (np.abs(point.weights - before.weights) > _SETTLED_WEIGHTS * point.weights).any()
