"""Intervals from the profile likelihood (Venables and Ripley 2002, section 8.4), and ``tidy``.

The signed root of the deviance is traced on a grid and interpolated, as in R. Solving for the
limits exactly would differ from R's in the fourth or fifth digit. Under separation, or where a
refit along the grid fails or stops short, they are solved for, and replace any of R's far off.
"""

from __future__ import annotations

import functools
import math
from typing import Any

import numpy as np

from pyboot.core.checks import as_choice, as_flag, as_level
from pyboot.core.errors import PybootValueError, RDifferenceWarning, bad_value, warn
from pyboot.core.generics import confint, tidy
from pyboot.core.lazy import pd
from pyboot.core.materiality import INTERVAL_SHIFT
from pyboot.core.printing import round_decimals
from pyboot.core.types import FloatArray
from pyboot.descriptive.brent_kernel import find_root
from pyboot.descriptive.interpolation import spline_crossings
from pyboot.distributions import qnorm, qt
from pyboot.models.generalized.ascent import AscentEnd, maximise
from pyboot.models.generalized.deviance_analysis import score_statistic
from pyboot.models.generalized.fit import GeneralizedFit
from pyboot.models.generalized.path import follow_r, is_stationary
from pyboot.models.generalized.problem import GlmProblem
from pyboot.models.generalized.summaries import summarise
from pyboot.models.intervals import chosen_positions, exponentiated, tidy_estimates, with_limits
from pyboot.models.tables import labelled

_MOST_DOUBLINGS = 60
_RULED_OUT = 1e6  # the signed root where no valid fit exists
_STEPS_TO_TARGET = 5
_MOST_STEPS = 9
_DEVIANCE_NOISE = 1e-3


class TermProfile:
    """Tests of the values of one coefficient, by the likelihood ratio or `by_score`."""

    def __init__(self, fit: GeneralizedFit, column: int, error: float, by_score: bool) -> None:
        self.fit, self.column, self.error, self.by_score = fit, column, error, by_score
        self.estimate, self.dispersion = float(fit.coefficients[column]), fit.dispersion
        self.is_estimated = ~np.isnan(np.asarray(fit.coefficients))
        self.others = self.is_estimated & (np.arange(len(self.is_estimated)) != column)

    def held_at(self, value: float) -> GlmProblem:
        """The model of the other coefficients."""
        return self.fit.subproblem(self.others, value * self.fit.x[:, self.column])

    def statistic(self, eta: FloatArray, weights: FloatArray, rise_in_deviance: float) -> float:
        """The chi-squared statistic against a fit of `held_at`."""
        if self.by_score:
            rise_in_deviance = score_statistic(self.fit, eta, weights, self.fit.x, centre=False)
        return rise_in_deviance / self.dispersion

    def limits(self, cutoff: float) -> FloatArray:
        """Where the statistic's root reaches `cutoff`; infinite on a side where it never does."""
        fit = self.fit
        # Under separation the coefficients of the fit may be as large as 1e15, so the search does
        # not start from them.
        hints = [np.asarray(fit.coefficients)[self.is_estimated]] if fit.unbounded is None else []
        top = maximise(fit.subproblem(self.is_estimated), hints)
        if top is None:
            return np.full(2, np.nan)
        is_open = (False, False) if fit.unbounded is None else fit.unbounded[self.column]
        sides = zip((-1, 1), is_open, strict=True)
        return np.array(
            [side * math.inf if x else self._limit(top, side, cutoff) for side, x in sides]
        )

    def _limit(self, top: AscentEnd, side: int, cutoff: float) -> float:
        position = np.count_nonzero(self.is_estimated[: self.column])
        inside = float(top.coefficients[position])
        known = {inside: np.delete(top.coefficients, position)}

        @functools.cache
        def excess(value: float) -> float:
            problem, nearest = self.held_at(value), min(known, key=lambda x: abs(x - value))
            # Under separation the other coefficients move in proportion to this one.
            hints = [known[nearest], known[nearest] * value / nearest]
            held = maximise(problem, hints if problem.family.is_always_in_range else [])
            if held is None:
                return _RULED_OUT
            known[value], weights = held.coefficients, problem.at(held.eta).weights
            statistic = self.statistic(held.eta, weights, held.deviance - top.deviance)
            return math.sqrt(max(statistic, 0)) - cutoff

        stride = self.error
        if self.fit.family.has_log_scale:  # the standard error is huge under separation
            stride = min(stride, max(1 / np.abs(self.fit.x[:, self.column]).max(), abs(inside) / 4))
        for _ in range(_MOST_DOUBLINGS):
            outside = inside + side * stride
            if excess(outside) >= 0:
                if excess(inside) >= 0:
                    return inside
                ends = inside, outside, excess(inside), excess(outside)
                tolerance = 1e-12 * stride + 1e-9 * min(abs(inside), abs(outside))
                return float(find_root(excess, *ends, tolerance).root)
            inside, stride = outside, 2 * stride
        return side * math.inf


@confint.register(GeneralizedFit)
@np.errstate(all="ignore")
def _confint(
    object: GeneralizedFit,
    /,
    parm: Any = None,
    level: float = 0.95,
    trace: bool = False,
    test: str = "LRT",
) -> pd.DataFrame:
    if as_flag("trace", trace):
        raise bad_value("trace", "be False", trace, "To see each step, fit with trace=True.")
    level, names = as_level("level", level), object.design.names
    by_score = as_choice("test", test, ("LRT", "Rao")) == "Rao"
    chosen, errors = chosen_positions(names, parm), summarise(object).table()[:, 1]
    tails = np.array([(1 - level) / 2, 1 - (1 - level) / 2])
    limits, faults = np.full((len(chosen), 2), np.nan), []
    for row, column in enumerate(chosen):
        if errors[column] > 0:
            profile = TermProfile(object, column, errors[column], by_score)
            theirs, is_sound = _as_in_r(profile, level, qnorm(tails))
            limits[row] = theirs if is_sound else profile.limits(qnorm(tails[1]))
            if not object.is_as_in_r:  # then R has no limits of this fit to keep, or to report
                continue
            limits[row] = theirs if is_sound else _corrected(theirs, limits[row], profile.estimate)
            if not np.array_equal(limits[row], theirs, equal_nan=True):
                faults.append(f"({theirs[0]:.7g}, {theirs[1]:.7g}) for {names[column]}")
    if faults:
        warn(
            f"confint: R's grid misses the limits, and gives {', '.join(faults)}, where nan is NA "
            "or an error. We solved for them.",
            RDifferenceWarning,
        )
    percents = [f"{percent:g} %" for percent in round_decimals(100 * tails, 1)]
    return labelled(limits, [names[k] for k in chosen], percents)


@tidy.register(GeneralizedFit)
def _tidy(
    x: GeneralizedFit,
    /,
    conf_int: bool = False,
    conf_level: float = 0.95,
    exponentiate: bool = False,
) -> pd.DataFrame:
    table = tidy_estimates(x.design.names, summarise(x).table())
    return exponentiated(with_limits(table, x, conf_int, conf_level), exponentiate)


def _as_in_r(profile: TermProfile, level: float, cutoffs: FloatArray) -> tuple[FloatArray, bool]:
    """R's limits, and whether nothing casts doubt on them."""
    fit = profile.fit
    df = fit.frame.n - len(fit.coefficients) if fit.family.law.has_dispersion else math.inf
    target = qt((1 - level) / 8, max(df, 1), lower_tail=False)
    points, is_sound = [(profile.estimate, 0.0)], fit.unbounded is None
    for side in (-1, 1):
        eta = fit.linear_predictors
        for step in range(1, _MOST_STEPS + 1):
            value = profile.estimate + side * step * target / _STEPS_TO_TARGET * profile.error
            held = follow_r(profile.held_at(value), fit.settings.control, eta)
            if held is None:
                return np.full(2, np.nan), False
            eta, is_sound = held.point.eta, is_sound and is_stationary(held)
            statistic = profile.statistic(
                eta, held.before.weights, held.point.deviance - fit.deviance
            )
            if statistic < -_DEVIANCE_NOISE:
                _require_convergence(fit)
                return np.full(2, np.nan), False
            root = math.sqrt(max(statistic, 0))
            points.append((value, side * root))
            if root >= target:
                break
    values, roots = np.array(sorted(points)).T
    if not (np.isfinite(roots).all() and np.diff(values).all()):
        return np.full(2, np.nan), False
    limits = spline_crossings(values, roots, cutoffs)
    # A grid that leaps far past its target has too few points where the limits lie.
    is_fine = np.abs(roots).max() < 2 * target
    return limits, bool(is_sound and is_fine and not np.isnan(limits).any())


def _require_convergence(fit: GeneralizedFit) -> None:
    if fit.unbounded is None and fit.settings.control.stops_early(fit.converged):
        raise PybootValueError(
            "Profiling found a better solution, so the original fit had not converged. "
            "Refit with the default epsilon and maxit."
        )


def _corrected(theirs: FloatArray, exact: FloatArray, estimate: float) -> FloatArray:
    """The exact limits, but R's where those are near them and the interval is finite."""
    width = exact[1] - exact[0]
    # One very far limit must not excuse a gross error in the other.
    allowed = np.minimum(INTERVAL_SHIFT * width, np.abs(exact - estimate) / 2)
    is_near = math.isfinite(width) & (np.abs(theirs - exact) <= allowed)
    return np.where(is_near, theirs, exact)
