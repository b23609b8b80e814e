"""The two variances of a one-way random-effects model.

Each method sets two quadratic forms of some residuals, within and between the groups, equal to
their expectations. Those for unbalanced panels are from Baltagi and Chang (1994), "Incomplete
panels", Journal of Econometrics 62.
"""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from pyboot.core.errors import PybootValueError
from pyboot.core.generics import tidy
from pyboot.core.named_array import NamedArray
from pyboot.core.printing import (
    format_coefficients,
    format_number,
    format_vector,
    model_digits,
    signif,
    zapsmall,
)
from pyboot.core.result import Result
from pyboot.core.types import FloatArray
from pyboot.models.least_squares import decompose, least_squares
from pyboot.models.panel.estimation import vanishes
from pyboot.models.panel.index import Groups, PanelIndex

METHODS = {
    "swar": "Swamy-Arora",
    "walhus": "Wallace-Hussain",
    "amemiya": "Amemiya",
    "nerlove": "Nerlove",
}


class ErrorComponents(Result):
    """The variances `sigma2`, and `theta`: one number if balanced, and otherwise one a row."""

    sigma2: NamedArray
    theta: float | FloatArray
    effect: str
    method: str

    def __str__(self) -> str:
        table, digits = tidy(self).set_index("term"), model_digits()
        text = format_coefficients(table, table.index, table.columns, digits)
        if isinstance(self.theta, float):
            return f"{text}\ntheta: {format_number(signif(self.theta, digits), 15)}"
        return f"{text}\ntheta:\n{format_spread(self.theta, digits)}"


def format_spread(values: FloatArray, digits: int) -> str:
    """The quartiles and the mean, as R prints the summary of a vector."""
    figures = np.insert(np.quantile(values, [0, 0.25, 0.5, 0.75, 1]), 3, values.mean())
    names = ["Min.", "1st Qu.", "Median", "Mean", "3rd Qu.", "Max."]
    return format_vector(zapsmall(figures, digits + 4), names, digits)


@tidy.register(ErrorComponents)
def _tidy(x: ErrorComponents, /) -> pd.DataFrame:
    variances = np.array(x.sigma2)
    columns = {"var": variances, "std.dev": variances**0.5, "share": variances / variances.sum()}
    return pd.DataFrame({"term": ["idiosyncratic", x.effect], **columns})


def error_components(
    x: FloatArray, y: FloatArray, index: PanelIndex, effect: str, method: str
) -> tuple[ErrorComponents, FloatArray]:
    """Estimate the variances, a negative one as zero. Also returns each group's theta."""
    groups, balanced = index.groups(effect), index.is_balanced()
    if not 1 < len(groups) < len(y):
        raise _too_few("at least two groups, one of them with several rows")
    if method == "swar":
        has_constant = (vanishes(x - x[0], x) & (x[0] != 0)).any()
        variances = _swamy_arora(x, y, groups, lacks_intercept=balanced and not has_constant)
    elif method == "nerlove":
        variances = _nerlove(x, y, groups)
    else:
        estimator = _wallace_hussain if method == "walhus" else _amemiya
        variances = estimator(x, y, groups, balanced)
    noise, between = np.maximum(variances, 0)
    if not noise > 0:
        raise PybootValueError("A random-effects model needs residual variation within the groups.")
    theta = 1 - np.sqrt(noise / (noise + groups.sizes * between))
    components = ErrorComponents(
        sigma2=NamedArray([noise, between], ["idios", "time" if effect == "time" else "id"]),
        theta=float(theta[0]) if balanced else theta[groups.codes],
        effect=effect,
        method=method,
    )
    return components, theta


class _WithinFit:
    """The within regression, with its residuals on the scale of the data, centred."""

    def __init__(self, x: FloatArray, y: FloatArray, groups: Groups) -> None:
        demeaned = groups.demean(x)
        varying = ~vanishes(demeaned, x)
        solution = least_squares(demeaned[:, varying], groups.demean(y))
        self.qr = solution.qr
        self.x = x[:, varying][:, self.qr.kept]
        residuals = y - self.x @ solution.coefficients[self.qr.kept]
        self.forms = _quadratic_forms(residuals - residuals.mean(), groups)
        self.df = len(y) - len(groups) - self.qr.rank
        if self.df < 1:
            raise _too_few("more rows than groups and regressors together")


def _quadratic_forms(residuals: FloatArray, groups: Groups) -> tuple[float, float]:
    within = groups.demean(residuals)
    return float(within @ within), float(groups.sizes @ groups.means(residuals) ** 2)


def _swamy_arora(x: FloatArray, y: FloatArray, groups: Groups, lacks_intercept: bool) -> Any:
    within = _WithinFit(x, y, groups)
    noise = within.forms[0] / within.df
    roots, means = np.sqrt(groups.sizes), groups.means(x)
    means[:, vanishes(means, x)] = 0
    between = least_squares(means * roots[:, None], groups.means(y) * roots)
    # On a balanced panel, R charges for an intercept even where the formula has none.
    df = len(groups) - between.qr.rank - lacks_intercept
    if df < 1:
        raise _too_few('more groups than coefficients, unless random_method="walhus"')
    rows_left = groups.sizes @ (1 - between.qr.leverages()) - lacks_intercept * groups.sizes[0]
    return noise, (between.residuals @ between.residuals - df * noise) / rows_left


def _wallace_hussain(x: FloatArray, y: FloatArray, groups: Groups, balanced: bool) -> Any:
    forms = _quadratic_forms(least_squares(x, y).residuals, groups)
    if balanced:
        return _without_correction(forms, groups)
    sums = groups.sums(decompose(x).q())
    between, totals = sums.T @ (sums / groups.sizes[:, None]), sums.T @ sums
    within = np.eye(len(between)) - between
    expectations = [
        [len(y) - len(groups) - within.trace(), np.sum(within * totals)],
        [len(groups) - between.trace(), len(y) - 2 * totals.trace() + np.sum(between * totals)],
    ]
    return np.linalg.solve(expectations, forms)


def _amemiya(x: FloatArray, y: FloatArray, groups: Groups, balanced: bool) -> Any:
    within = _WithinFit(x, y, groups)
    if balanced:
        return _without_correction(within.forms, groups)
    noise = within.forms[0] / within.df
    spread = groups.means(within.x) - within.x.mean(axis=0)
    leverage = groups.sizes @ np.sum(spread @ within.qr.unscaled_covariance() * spread, axis=1)
    excess = within.forms[1] - (len(groups) - 1 + leverage) * noise
    return noise, excess / (len(y) - groups.sizes @ groups.sizes / len(y))


def _nerlove(x: FloatArray, y: FloatArray, groups: Groups) -> Any:
    within, between = _WithinFit(x, y, groups).forms
    return within / len(y), between / len(y) * len(groups) / (len(groups) - 1)


def _without_correction(forms: tuple[float, float], groups: Groups) -> Any:
    """The balanced estimators, which treat the residuals as if they were the errors."""
    noise = forms[0] / (len(groups.codes) - len(groups))
    return noise, (forms[1] / len(groups) - noise) / groups.sizes[0]


def _too_few(need: str) -> PybootValueError:
    return PybootValueError(f"The variances of a random-effects model need {need}.")
