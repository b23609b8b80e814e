"""The profile likelihood of one coefficient, and its limits by root finding."""

from __future__ import annotations

import functools
import math

import numpy as np

from pyboot.core.types import FloatArray
from pyboot.models.generalized.ascent import AscentEnd, maximise
from pyboot.models.generalized.deviance_analysis import score_statistic
from pyboot.models.generalized.fit import GeneralizedFit
from pyboot.models.generalized.problem import GlmProblem

_MOST_DOUBLINGS = 60
_RULED_OUT = 1e6  # the signed root where no valid fit exists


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
        # Under separation the fit may have stopped anywhere, even at 1e15; our own search does not.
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
        from scipy.optimize import brentq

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
                return float(
                    brentq(excess, inside, outside, xtol=1e-12 * stride, rtol=1e-9, disp=False)
                )
            inside, stride = outside, 2 * stride
        return side * math.inf
