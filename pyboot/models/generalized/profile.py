"""Intervals from the profile likelihood (Venables and Ripley 2002, section 8.4), and ``tidy``.

The signed root of the deviance is traced on a grid and interpolated, as in R. Solving for the
limits exactly would differ from R's in the fourth or fifth digit. Under separation the refits along
the grid can diverge, and a limit may then depend on rounding: R's own changes with the row order.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from pyboot.core.checks import as_choice, as_flag, as_level
from pyboot.core.errors import PybootValueError, WarningsOnce, bad_value
from pyboot.core.generics import confint, tidy
from pyboot.core.printing import round_decimals
from pyboot.core.types import FloatArray
from pyboot.distributions import qnorm, qt
from pyboot.models.generalized.deviance_analysis import score_statistic
from pyboot.models.generalized.fit import GeneralizedFit
from pyboot.models.generalized.summaries import summarise
from pyboot.models.intervals import chosen_positions, exponentiated, tidy_coefficients
from pyboot.models.tables import labelled

if TYPE_CHECKING:
    import pandas as pd

_STEPS_TO_TARGET = 5
_MOST_STEPS = 9
_DEVIANCE_NOISE = 1e-3


@confint.register(GeneralizedFit)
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
    limits = np.full((len(chosen), 2), np.nan)
    with WarningsOnce():
        for row, column in enumerate(chosen):
            if errors[column] > 0:
                values, roots = _profile(object, column, errors[column], level, by_score)
                limits[row] = _invert(values, roots, qnorm(tails))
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
    table = tidy_coefficients(x, summarise(x).table(), math.inf, False, conf_level)
    if as_flag("conf_int", conf_int):
        table[["conf.low", "conf.high"]] = confint(x, level=conf_level).to_numpy()
    return exponentiated(table) if as_flag("exponentiate", exponentiate) else table


def _profile(
    fit: GeneralizedFit, column: int, error: float, level: float, by_score: bool
) -> tuple[FloatArray, FloatArray]:
    """Values of one coefficient, in order, and the signed root of the test against each."""
    df = fit.frame.n - len(fit.coefficients) if fit.family.law.has_dispersion else math.inf
    target = qt((1 - level) / 8, max(df, 1), lower_tail=False)
    others = ~np.isnan(np.asarray(fit.coefficients))
    others[column] = False
    estimate = float(fit.coefficients[column])
    points = [(estimate, 0.0)]
    for side in (-1, 1):
        eta = fit.linear_predictors
        for step in range(1, _MOST_STEPS + 1):
            value = estimate + side * step * target / _STEPS_TO_TARGET * error
            held = fit.submodel(others, value * fit.x[:, column], eta)
            statistic = held.deviance - fit.deviance
            if by_score:
                statistic = score_statistic(fit, held.eta, held.weights, fit.x, centre=False)
            if statistic / fit.dispersion < -_DEVIANCE_NOISE:
                raise PybootValueError(
                    "Profiling found a better solution, so the original fit had not converged. "
                    'Look for separation, or refit with control={"maxit": 100}.'
                )
            eta, root = held.eta, math.sqrt(max(statistic / fit.dispersion, 0))
            points.append((value, side * root))
            if root >= target:
                break
    values, roots = np.array(sorted(points)).T
    return values, roots


def _invert(values: FloatArray, roots: FloatArray, cutoffs: Any) -> Any:
    """Where a spline through the profile meets the cutoffs; NaN if the profile stops short."""
    grid = np.linspace(values[0], values[-1], 3 * len(values))
    heights, ties = np.unique(_spline(values, roots)(grid), return_inverse=True)
    positions = np.bincount(ties, grid) / np.bincount(ties)
    return np.interp(cutoffs, heights, positions, left=np.nan, right=np.nan)


def _spline(x: FloatArray, y: FloatArray) -> Any:
    """The cubic spline of Forsythe, Malcolm and Moler (1977), on equally spaced knots.

    At each end, its third derivative is that of the cubic through the four nearest points.
    """
    from scipy.interpolate import make_interp_spline

    if len(x) <= 4:
        return make_interp_spline(x, y, k=len(x) - 1)
    third_derivatives = np.diff(y, 3) / (x[1] - x[0]) ** 3
    ends = [(3, third_derivatives[0])], [(3, third_derivatives[-1])]
    return make_interp_spline(x, y, k=3, bc_type=ends)
