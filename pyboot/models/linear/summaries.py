"""``summary`` of a linear fit. Each figure is computed when it is asked for."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from pyboot.core.call import Call
from pyboot.core.checks import as_flag
from pyboot.core.errors import bad_value, warn
from pyboot.core.generics import coef, summary, tidy, vcov
from pyboot.core.named_array import NamedArray
from pyboot.core.printing import (
    format_coefficients,
    format_number,
    format_numbers,
    format_pvalues,
    format_text_matrix,
    format_vector,
    model_digits,
    round_decimals,
    signif,
    zapsmall,
)
from pyboot.core.result import Result
from pyboot.core.types import FloatArray
from pyboot.distributions import pf, pt
from pyboot.formula.frame import ModelFrame
from pyboot.models.linear.fit import LinearFit
from pyboot.models.tables import labelled

if TYPE_CHECKING:
    import pandas as pd

_COLUMNS = ("Estimate", "Std. Error", "t value", "Pr(>|t|)")


class LinearSummary(Result):
    """R's ``summary.lm``."""

    fit: LinearFit
    shows_correlation: bool = False

    @property
    def call(self) -> Call:
        """The call that made the fit."""
        return self.fit.call

    @property
    def coefficients(self) -> pd.DataFrame:
        """Estimates, standard errors, t values and p-values, without the aliased rows."""
        return labelled(coefficient_table(self.fit)[self.fit.qr.kept], self._names, _COLUMNS)

    @property
    def aliased(self) -> NamedArray:
        """Which coefficients could not be estimated."""
        return NamedArray(np.isnan(self.fit.solution.coefficients), self.fit.design.names)

    @property
    def residuals(self) -> FloatArray:
        """The residuals, times the roots of any weights."""
        weights = self.fit.frame.weights
        return self.fit.residuals * (1.0 if weights is None else np.sqrt(weights))

    @property
    def weights(self) -> FloatArray | None:
        """The weights of the fit."""
        return self.fit.weights

    @property
    def sigma(self) -> float:
        """The residual standard deviation."""
        return self.fit.sigma

    @property
    def df(self) -> tuple[int, int, int]:
        """The rank, the residual degrees of freedom and the number of coefficients."""
        return self.fit.rank, self.fit.df_residual, len(self.fit.design.names)

    @property
    def r_squared(self) -> float:
        """The share of the variation that the terms explain; about zero without an intercept."""
        return _ratio(self._explained, self._explained + self.fit.rss) if self._model_df else 0.0

    @property
    def adj_r_squared(self) -> float:
        """R squared, adjusted for the degrees of freedom."""
        df = self.fit.df_residual
        return 1 - (1 - self.r_squared) * _ratio(df + self._model_df, df) if self._model_df else 0.0

    @property
    def fstatistic(self) -> NamedArray | None:
        """The F statistic of all terms, with its degrees of freedom; None if there are none."""
        if not self._model_df:
            return None
        value = _ratio(self._explained / self._model_df, self.sigma * self.sigma)
        return NamedArray([value, self._model_df, self.df[1]], ["value", "numdf", "dendf"])

    @property
    def cov_unscaled(self) -> pd.DataFrame:
        """The inverse of X'WX."""
        return labelled(self.fit.qr.unscaled_covariance(), self._names, self._names)

    @property
    def correlation(self) -> pd.DataFrame:
        """The correlations of the estimates."""
        return labelled(correlations(self.fit.qr.unscaled_covariance()), self._names, self._names)

    @property
    def _names(self) -> list[str]:
        return [self.fit.design.names[k] for k in self.fit.qr.kept]

    @property
    def _model_df(self) -> int:
        return self.fit.rank - self.fit.frame.terms.intercept

    @cached_property
    def _explained(self) -> float:
        """The sum of squares along the columns after the intercept."""
        effects = self.fit.solution.effects[self.fit.frame.terms.intercept : self.fit.rank]
        with np.errstate(over="ignore"):
            return float(effects @ effects)

    def __str__(self) -> str:
        fit, digits = self.fit, model_digits()
        is_weighted = fit.weights is not None and np.ptp(fit.weights) > 0
        lines = ["", "Call:", str(self.call), "", "Weighted " * bool(is_weighted) + "Residuals:"]
        if fit.df_residual:
            lines += [format_residuals(fit.frame, self.residuals, fit.df_residual, zap=True)]
        else:
            lines += [f"ALL {fit.rank} residuals are 0: no residual degrees of freedom!"]
        lines += ["", *self._coefficient_lines(digits), ""]
        lines += scale_lines(fit.frame, self.sigma, fit.df_residual)
        lines += self._overall_lines(digits)
        if self.shows_correlation and fit.rank > 1:
            rounded = round_decimals(self.correlation.to_numpy(), 2)
            lines += correlation_lines(format_numbers(rounded, digits, nsmall=2), self._names)
        return "\n".join([*lines, ""])

    def _coefficient_lines(self, digits: int) -> list[str]:
        names = self.fit.design.names
        if not names:
            return ["No Coefficients"]
        lost = len(names) - self.fit.rank
        note = f" ({lost} not defined because of singularities)" if lost else ""
        table = format_coefficients(coefficient_table(self.fit), names, _COLUMNS, digits)
        return [f"Coefficients:{note}", table]

    def _overall_lines(self, digits: int) -> list[str]:
        if self.fstatistic is None:
            return []
        value, numerator, denominator = self.fstatistic
        p = math.nan if math.isnan(value) else pf(value, numerator, denominator, lower_tail=False)
        plain, adjusted, f = (
            f"{x:.{digits}g}".replace("nan", "NaN").replace("inf", "Inf").rjust(digits + 1)
            for x in (self.r_squared, self.adj_r_squared, value)
        )
        return [
            f"Multiple R-squared:  {plain},\tAdjusted R-squared:  {adjusted}",
            f"F-statistic: {f} on {numerator:.0f} and {denominator:.0f} DF,  "
            f"p-value: {format_pvalues([p], digits)[0]}",
        ]


@summary.register(LinearFit)
def _summary(object: LinearFit, /, correlation: bool = False, symbolic_cor: bool = False) -> Any:
    if as_flag("symbolic_cor", symbolic_cor):
        raise bad_value(
            "symbolic_cor", "be False", symbolic_cor, "correlation=True prints numbers."
        )
    warn_if_perfect(object)
    return LinearSummary(fit=object, shows_correlation=as_flag("correlation", correlation))


coef.register(LinearSummary, lambda object: object.coefficients)
vcov.register(LinearSummary, lambda object, complete=True: vcov(object.fit, complete))


@tidy.register(LinearSummary)
def _tidy(x: LinearSummary, /, conf_int: bool = False, conf_level: float = 0.95) -> Any:
    return tidy(x.fit, conf_int, conf_level).iloc[x.fit.qr.kept].reset_index(drop=True)


def coefficient_table(fit: LinearFit) -> FloatArray:
    """Each coefficient's estimate, standard error, t value and p-value; NaN where aliased."""
    table = np.full((len(fit.design.names), 4), np.nan)
    table[:, 0] = fit.solution.coefficients
    with np.errstate(all="ignore"):
        table[fit.qr.kept, 1] = np.sqrt(fit.qr.unscaled_covariance().diagonal()) * fit.sigma
        table[:, 2] = table[:, 0] / table[:, 1]
    if fit.df_residual:
        table[:, 3] = 2 * pt(np.abs(table[:, 2]), fit.df_residual, lower_tail=False)
    return table


def warn_if_perfect(fit: LinearFit) -> None:
    """Warn, as R does, where the residuals are nothing but rounding error."""
    explained = fit.solution.effects[: fit.rank]
    if fit.sigma < 1e-15 * math.hypot(*explained) / math.sqrt(fit.frame.n):
        warn("This is an essentially perfect fit: its standard errors and tests may be unreliable.")


def correlations(covariance: FloatArray) -> FloatArray:
    """A covariance matrix scaled to a unit diagonal."""
    spread = np.sqrt(covariance.diagonal())
    return np.asarray(covariance / np.outer(spread, spread))


def format_residuals(frame: ModelFrame, residuals: FloatArray, df: float, zap: bool) -> str:
    """The quartiles of the residuals or, with few degrees of freedom, all of them."""
    digits = model_digits()
    if df <= 5:
        return format_vector(residuals, frame.row_names(), digits)
    quartiles = np.quantile(residuals, [0, 0.25, 0.5, 0.75, 1])
    shown = zapsmall(quartiles, digits + 1) if zap else quartiles
    return format_vector(shown, ["Min", "1Q", "Median", "3Q", "Max"], digits)


def scale_lines(frame: ModelFrame, sigma: float, df: float) -> list[str]:
    """The residual standard error, and how many rows were dropped."""
    shown = "NaN" if math.isnan(sigma) else format_number(signif(sigma, model_digits()))
    lines = [f"Residual standard error: {shown} on {format_number(df)} degrees of freedom"]
    return lines + missing_lines(frame)


def missing_lines(frame: ModelFrame) -> list[str]:
    """R's note on the rows dropped for a missing value, if there are any."""
    count = frame.n_missing
    plural = "s" if count > 1 else ""
    return [f"  ({count} observation{plural} deleted due to missingness)"] if count else []


def correlation_lines(cells: list[str], names: Sequence[str]) -> list[str]:
    """The lower triangle of a square matrix of formatted correlations."""
    size = len(names)
    rows = [[cells[i * size + j] * (j < i) for j in range(size - 1)] for i in range(1, size)]
    return ["", "Correlation of Coefficients:", format_text_matrix(rows, names[1:], names[:-1])]


def _ratio(a: float, b: float) -> float:
    """Division that gives Inf or NaN for a zero divisor, as R's does."""
    return a / b if b else a * math.inf
