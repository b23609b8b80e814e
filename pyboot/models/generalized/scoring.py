"""One fit: take R's path, check where it ends, and go on to the maximum if that is far short."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from pyboot.core.errors import PybootValueError, RDifferenceWarning, listed, warn
from pyboot.core.materiality import LOG_LIKELIHOOD_SHORTFALL, STANDARD_ERROR_GAP
from pyboot.core.types import BoolArray, FloatArray
from pyboot.models.generalized.ascent import maximise, shape_at
from pyboot.models.generalized.links import EPS
from pyboot.models.generalized.path import GlmControl, Stop, follow_r, has_settled, is_stationary
from pyboot.models.generalized.problem import (
    GlmProblem,
    independent_columns,
    inverse_factor,
    solve,
    weighted_triangle,
)
from pyboot.models.generalized.separation import unbounded_sides

_DEFAULTS = GlmControl()
_DIRECT_PATH = 10  # iterations
_RUNAWAY_STEP = 0.5  # in the logarithm of a mean


class ScoringResult(NamedTuple):
    """The fields of a `GeneralizedFit` that scoring gives. `weights` are those of its last step.

    `unbounded` is None without separation; see `unbounded_sides`.
    """

    coefficients: FloatArray
    linear_predictors: FloatArray
    fitted_values: FloatArray
    weights: FloatArray
    deviance: float
    rank: int
    iter: int
    converged: bool
    boundary: bool
    unbounded: BoolArray | None
    is_as_in_r: bool


@np.errstate(all="ignore")
def fit_problem(
    problem: GlmProblem,
    control: GlmControl,
    eta_start: FloatArray | None = None,
    start: FloatArray | None = None,
) -> ScoringResult:
    """Fit the columns, giving NaN to those that earlier ones explain. R: ``glm.fit``."""
    columns = problem.x.shape[1]
    theirs = follow_r(problem, control, eta_start, start)
    if theirs is None:
        stop = _at_maximum(problem, control)
        if stop is None:
            raise _no_valid_point(problem)
        sides = unbounded_sides(stop.problem, stop.point)
    else:
        has_start = eta_start is not None or start is not None
        stop, sides = _checked(problem, control, theirs, has_start)

    _warn_of_trouble(stop, control, is_separated=sides is not None)
    coefficients, unbounded = np.full(columns, np.nan), None
    coefficients[stop.kept] = stop.coefficients
    if sides is not None:
        unbounded = np.zeros((columns, 2), dtype=bool)
        unbounded[stop.kept] = sides
    eta, mu, deviance, _, _ = stop.point
    ending = stop.iterations, stop.converged, stop.boundary, unbounded, stop is theirs
    return ScoringResult(
        coefficients, eta, mu, stop.before.weights, deviance, len(stop.kept), *ending
    )


def _checked(
    problem: GlmProblem, control: GlmControl, stop: Stop, has_start: bool
) -> tuple[Stop, BoolArray | None]:
    """R's stop or, if that is materially wrong, the maximum; and any separation."""
    is_settled = has_settled(stop)
    sides = None if is_settled else unbounded_sides(stop.problem, stop.point)
    if not stop.converged and control.stops_early(converged=False):
        return stop, sides
    if sides is not None and _is_all_but_perfect(stop):
        return stop, sides
    is_explained = is_settled or (sides is not None and problem.family.is_always_in_range)
    if is_explained and is_stationary(stop) and not _may_be_astray(problem, stop, has_start):
        return stop, sides

    best = _at_maximum(problem, control, stop)
    if best is None:
        return stop, sides
    if is_settled or len(best.kept) != len(stop.kept):
        sides = unbounded_sides(best.problem, best.point)
    fault = _fault(stop, best, control, is_separated=sides is not None)
    if not fault:
        return stop, sides if len(best.kept) == len(stop.kept) else None
    warn(
        f"glm: R stops {fault}, with the coefficients ({listed(stop.coefficients)}) and a deviance "
        f"of {stop.point.deviance:.7g}. We went on towards the maximum of the likelihood.",
        RDifferenceWarning,
    )
    return best, sides


def _is_all_but_perfect(stop: Stop) -> bool:
    """Under complete separation the deviance tends to 0, and there is nothing left to gain."""
    problem = stop.problem
    is_small = stop.point.deviance < 2 * LOG_LIKELIHOOD_SHORTFALL * problem.count_unit()
    return is_small and bool(np.isin(problem.response.y, problem.family.means_at_infinity).all())


def _may_be_astray(problem: GlmProblem, stop: Stop, has_start: bool) -> bool:
    """Whether R's steps may have reached only a local maximum, or wrongly lost a column.

    A column can look aliased only because a poor start gave its rows tiny weights.
    """
    if has_start and stop.problem is not problem:
        return True
    if problem.family.has_one_maximum:
        return False
    y, prior, _ = problem.response
    constant = prior.dot(
        problem.family.law.unit_deviance(y, np.full(len(y), problem.typical_mean()))
    )
    return has_start or stop.iterations > _DIRECT_PATH or stop.point.deviance > constant


def _at_maximum(problem: GlmProblem, control: GlmControl, near: Stop | None = None) -> Stop | None:
    y, prior, _ = problem.response
    triangle = weighted_triangle(problem.x, prior, np.zeros(len(y)))
    kept = independent_columns(triangle, max(control.rank_tolerance, _DEFAULTS.rank_tolerance))
    problem = problem.with_columns(kept)
    # R's stop can lie far out or on the boundary, which makes it a poor start. It is tried only
    # where the likelihood may have several maxima.
    hints = []
    if near and np.array_equal(near.kept, kept) and not problem.family.has_one_maximum:
        hints.append(near.coefficients)
    summit = maximise(problem, hints)
    if summit is None:
        return None
    point = problem.at(summit.eta)
    if not (math.isfinite(point.deviance) and np.isfinite(point.weights).all()):
        return None
    triangle = weighted_triangle(problem.x, point.weights, point.residuals)
    converged = summit.converged
    if (
        len(kept)
        and problem.family.has_log_scale
        and y.min() <= 0
        and problem.family.law.mean_limits[0] < 0
    ):
        # Responses that are not positive can draw a mean towards 0 for ever.
        converged &= bool(np.abs(problem.x.dot(solve(triangle))).max() < _RUNAWAY_STEP)
    ending = summit.iterations, converged, summit.boundary
    return Stop(problem, kept, summit.coefficients, point, point, triangle, *ending)


def _fault(stop: Stop, best: Stop, control: GlmControl, is_separated: bool) -> str:
    """What is materially wrong with R's stop, if anything."""
    reached, least = (shape_at(each.problem, each.point.eta).deviance for each in (stop, best))
    if not math.isfinite(reached) and not stop.problem.family.has_log_scale:
        reached = stop.point.deviance
    # A shortfall counts only if it exceeds rounding error, and whatever a looser epsilon of the
    # user allows.
    is_loosened = control.stops_early(converged=True)
    allowed = 10 * control.epsilon * (least + 0.1) if is_loosened else 1e-12 * least
    material = 2 * LOG_LIKELIHOOD_SHORTFALL * best.problem.deviance_unit(best.point)
    # Under complete separation every stop is arbitrary. R already reports that it has not
    # converged, so its figures stay.
    is_under_way = not stop.converged and reached < stop.before.deviance
    if is_separated and is_under_way and least < material:
        return ""
    if reached - least > max(material, allowed):
        return "short of the maximum"
    is_regular = best.converged and not (is_separated or best.boundary or stop.boundary)
    if is_regular and not is_loosened and len(stop.kept) == len(best.kept):
        theirs, ours = _standard_errors(stop), _standard_errors(best)
        if least - reached < material and (abs(theirs / ours - 1) > STANDARD_ERROR_GAP).any():
            return f"before its standard errors, ({listed(theirs)}), have settled"
    return ""


def _standard_errors(stop: Stop) -> FloatArray:
    problem, dispersion = stop.problem, 1.0
    if problem.family.law.has_dispersion:
        df = np.count_nonzero(problem.response.weights) - len(stop.kept)
        pearson = stop.before.weights.dot(stop.point.residuals**2)
        is_exact = df == 0 or pearson / df < problem.deviance_unit(stop.point) / 2
        dispersion = math.nan if is_exact else pearson / df
    return np.asarray(np.linalg.norm(inverse_factor(stop.triangle), axis=1) * np.sqrt(dispersion))


def _no_valid_point(problem: GlmProblem) -> PybootValueError:
    return PybootValueError(
        f"glm found no coefficients whose means the {problem.family.family} family with the "
        f"{problem.family.link} link admits, and whose deviance and weights do not overflow. "
        "Add an intercept, use another link, or rescale the response."
    )


def _warn_of_trouble(stop: Stop, control: GlmControl, is_separated: bool) -> None:
    if stop.was_truncated:
        warn("glm: step size truncated, to keep the means in the family's range.")
    if not stop.converged:
        fix = " Some estimates may be infinite."
        if stop.iterations == control.maxit:
            fix = f' Allow more with control={{"maxit": {4 * control.maxit}}}.'
        fix = "" if is_separated else fix
        warn(f"glm: algorithm did not converge in {stop.iterations} iterations.{fix}")
    if stop.boundary:
        warn("glm: algorithm stopped at boundary value.")
    mu, law = stop.point.mu, stop.problem.family.law
    if law.has_dispersion:
        return
    if law.is_of_shares and (mu.min() < 10 * EPS or mu.max() > 1 - 10 * EPS):
        warn("glm: fitted probabilities numerically 0 or 1 occurred.")
    if law.is_of_counts and mu.min() < 10 * EPS:
        warn("glm: fitted rates numerically 0 occurred.")
