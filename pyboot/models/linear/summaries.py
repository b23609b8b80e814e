"""``summary`` of a linear fit. Each figure is computed when it is asked for."""

from __future__ import annotations

import math
from functools import cached_property

import numpy as np

from pyboot.core.errors import warn
from pyboot.core.generics import summary, tidy, vcov
from pyboot.core.lazy import pd
from pyboot.core.named_array import NamedArray
from pyboot.core.printing import (
    format_pvalues,
    model_digits,
)
from pyboot.core.types import FloatArray
from pyboot.distributions import pf
from pyboot.models.intervals import coefficient_tests
from pyboot.models.linear.fit import LinearFit
from pyboot.models.summaries import (
    QRSummary,
    correlation_flag,
    format_residuals,
    scale_lines,
    with_fields_of_fit,
)


@with_fields_of_fit("call", "weights", "sigma")
class LinearSummary(QRSummary):
    """R's ``summary.lm``."""

    fit: LinearFit

    def table(self) -> FloatArray:
        return coefficient_table(self.fit)

    @property
    def residuals(self) -> FloatArray:
        """The residuals, times the roots of any weights."""
        return self.fit.residuals * np.sqrt(self.fit.frame.row_weights())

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
        value = _ratio(self._explained / self._model_df, self.fit.sigma * self.fit.sigma)
        return NamedArray([value, self._model_df, self.df[1]], ["value", "numdf", "dendf"])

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
        lines = ["", "Call:", str(fit.call), "", "Weighted " * bool(is_weighted) + "Residuals:"]
        if fit.df_residual:
            lines += [format_residuals(fit.frame, self.residuals, fit.df_residual, zap=True)]
        else:
            lines += [f"ALL {fit.rank} residuals are 0: no residual degrees of freedom!"]
        lines += ["", self._coefficient_text(), ""]
        lines += scale_lines(fit.frame, fit.sigma, fit.df_residual)
        lines += self._overall_lines(digits)
        return "\n".join([*lines, *self._correlation_lines(), ""])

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
def _summary(
    object: LinearFit, /, correlation: bool = False, symbolic_cor: bool = False
) -> LinearSummary:
    shows_correlation = correlation_flag(correlation, symbolic_cor)
    warn_if_perfect(object)
    return LinearSummary(fit=object, shows_correlation=shows_correlation)


vcov.register(LinearSummary, lambda object, complete=True: vcov(object.fit, complete))


@tidy.register(LinearSummary)
def _tidy(x: LinearSummary, /, conf_int: bool = False, conf_level: float = 0.95) -> pd.DataFrame:
    return tidy(x.fit, conf_int, conf_level).iloc[x.fit.qr.kept].reset_index(drop=True)


@np.errstate(all="ignore")
def coefficient_table(fit: LinearFit) -> FloatArray:
    """Each coefficient's estimate, standard error, t value and p-value; NaN where aliased."""
    errors = np.full(len(fit.design.names), np.nan)
    errors[fit.qr.kept] = np.sqrt(fit.qr.unscaled_covariance().diagonal()) * fit.sigma
    return coefficient_tests(fit.solution.coefficients, errors, fit.df_residual)


def warn_if_perfect(fit: LinearFit) -> None:
    """Warn, as R does, where the residuals are nothing but rounding error."""
    explained = fit.solution.effects[: fit.rank]
    if fit.sigma < 1e-15 * math.hypot(*explained) / math.sqrt(fit.frame.n):
        warn("This is an essentially perfect fit: its standard errors and tests may be unreliable.")


def _ratio(a: float, b: float) -> float:
    """Division that gives Inf or NaN for a zero divisor, as R's does."""
    return a / b if b else a * math.inf
