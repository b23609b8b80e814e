"""``summary`` of a panel model."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from pyboot.core.call import capture_call
from pyboot.core.errors import bad_value
from pyboot.core.generics import coef, summary, tidy
from pyboot.core.named_array import NamedArray
from pyboot.core.printing import (
    format_coefficients,
    format_numbers,
    format_pvalues,
    format_vector,
    model_digits,
    signif,
)
from pyboot.core.printing.table import tidy_table
from pyboot.core.result import Result
from pyboot.core.types import FloatArray
from pyboot.models.generics import fitted
from pyboot.models.inference.wald import covariance_for, joint_test, wald_statistic
from pyboot.models.intervals import wald_columns, wald_table
from pyboot.models.panel.components import METHODS, format_spread
from pyboot.models.panel.fit import PanelFit
from pyboot.models.summaries import with_fields_of_fit
from pyboot.models.tables import labelled

_EFFECT_TITLES = {
    "individual": "Oneway (individual) effect",
    "time": "Oneway (time) effect",
    "twoways": "Twoways effects",
}


class WaldTest(NamedTuple):
    """The test that every slope is zero: F with two degrees of freedom, or chi-squared with one."""

    statistic: float
    parameter: NamedArray
    p_value: float


@with_fields_of_fit("call", "residuals", "df_residual", "aliased", "ercomp", "formula", "args")
class PanelSummary(Result):
    """R's ``summary.plm``. `vcov_name` is the user's text for a covariance that was supplied."""

    fit: PanelFit
    covariance: FloatArray
    vcov_name: str | None
    denominator_df: int

    @property
    def coefficients(self) -> Any:
        """Estimates, standard errors, statistics and p-values; z or t tests."""
        df = math.inf if self._is_asymptotic else self.fit.df_residual
        table = wald_table(self.fit.coefficients, self.covariance.diagonal(), df)
        return labelled(table, self.fit.names, wald_columns(df, "-"))

    @property
    def df(self) -> tuple[int, int, int]:
        """The coefficients, the residual degrees of freedom, and the regressors that vary."""
        return len(self.fit.names), self.fit.df_residual, len(self.fit.aliased)

    @property
    @np.errstate(all="ignore")
    def r_squared(self) -> NamedArray:
        """The squared correlation of transformed response and fit, "rsq", and "adjrsq"."""
        fit, plain = self.fit, 0.0
        if fit.transform.weights is not None:
            plain = 1 - np.divide(fit.rss, self._total_squares)
        elif self._slopes:
            plain = np.corrcoef(fit.transform(fit.y), fitted(fit))[0, 1] ** 2
        adjusted = 1 - np.divide((1 - plain) * (len(fit.residuals) - 1), fit.df_residual)
        return NamedArray([plain, adjusted], ["rsq", "adjrsq"])

    @property
    def fstatistic(self) -> WaldTest | None:
        """The joint test of the slopes; None if there are none."""
        slopes, df = self._slopes, len(self._slopes)
        if not slopes:
            return None
        chi_squared = wald_statistic(
            self.fit.estimate.coefficients[slopes], self.covariance[np.ix_(slopes, slopes)]
        )
        kind, dfs = "F", NamedArray([df, self.denominator_df], ["df1", "df2"])
        if self._is_asymptotic:
            kind, dfs = "Chisq", NamedArray([df], ["df"])
        statistic, p_value = joint_test(chi_squared, df, self.denominator_df, kind).values()
        return WaldTest(statistic, dfs, p_value)

    @property
    def _is_asymptotic(self) -> bool:
        return self.fit.transform.has_random_effects or self.fit.args.instruments is not None

    @property
    def _total_squares(self) -> float:
        """The sum of squares of the transformed response, weighted if the transformation is."""
        if self.fit.transform.weights is not None:
            return float(self.fit.estimate.y @ self.fit.estimate.y)
        response = self.fit.transform(self.fit.y)
        return float(response.var() * len(response))

    @property
    def _slopes(self) -> list[int]:
        return [k for k, name in enumerate(self.fit.names) if name != "(Intercept)"]

    def __str__(self) -> str:
        fit, digits, table = self.fit, model_digits(2), self.coefficients
        lines = [*_title_lines(fit), ""]
        if self.vcov_name is not None:
            lines += [
                f"Note: Coefficient variance-covariance matrix supplied: {self.vcov_name}",
                "",
            ]
        lines += ["Call:", str(fit.call), "", *_panel_lines(fit), ""]
        if fit.ercomp is not None:
            lines += ["Effects:", str(fit.ercomp), ""]
        aliased = fit.aliased.sum()
        note = f" ({aliased} dropped because of singularities)" if aliased else ""
        lines += ["Residuals:", _residual_text(fit, digits), "", f"Coefficients:{note}"]
        lines += [format_coefficients(table, table.index, table.columns, digits), ""]
        return "\n".join(lines + self._overall_lines(digits))

    def _overall_lines(self, digits: int) -> list[str]:
        test = self.fstatistic
        plain, adjusted = self.r_squared
        lines = [
            f"Total Sum of Squares:    {_rounded(self._total_squares, digits)}",
            f"Residual Sum of Squares: {_rounded(self.fit.rss, digits)}",
            f"R-Squared:      {_rounded(plain, digits)}",
            f"Adj. R-Squared: {_rounded(adjusted, digits)}",
        ]
        if test is not None:
            name = "F-statistic" if len(test.parameter) == 2 else "Chisq"
            dfs, p_value = " and ".join(map(str, test.parameter)), test.p_value
            lines.append(
                f"{name}: {_rounded(test.statistic, 6)} on {dfs} DF, "
                f"p-value: {format_pvalues(p_value, digits)[0]}"
            )
        return lines


@summary.register(PanelFit)
def _summary(object: PanelFit, /, vcov: Any = None) -> PanelSummary:
    df, name = object.df_residual, None
    matrix = vcov(object) if callable(vcov) else vcov
    if matrix is not None:
        name = capture_call("summary").argument("vcov", 1)
        if name == "vcov":  # the source is out of reach
            name = getattr(vcov, "__name__", name)
        cluster = getattr(matrix, "attrs", {}).get("cluster")
        if cluster is not None:
            df = len(object.index.groups(cluster)) - 1 or df
    covariance = supplied_covariance(object, matrix)
    return PanelSummary(fit=object, covariance=covariance, vcov_name=name, denominator_df=df)


coef.register(PanelSummary, lambda object: object.coefficients)
tidy.register(PanelSummary, lambda x: tidy_table(x.coefficients))


def supplied_covariance(fit: PanelFit, matrix: Any) -> FloatArray:
    """A copy of the user's covariance, in the order of the coefficients; the fit's for None."""
    if matrix is None:
        return fit.covariance()
    covered, covariance = covariance_for(fit.names, matrix)
    if len(covered) < len(fit.names):
        raise bad_value("vcov", f"cover all of {fit.names}", matrix)
    return covariance.copy()


def _title_lines(fit: PanelFit) -> list[str]:
    lines = [fit.transform.title.format(_EFFECT_TITLES[fit.args.effect])]
    if fit.ercomp is not None:
        lines.append(f"   ({METHODS[fit.ercomp.method]}'s transformation)")
    if fit.args.instruments is not None:
        lines.append("Instrumental variable estimation")
        if not fit.transform.has_fixed_effects:
            lines.append("   (Balestra-Varadharajan-Krishnakumar's transformation)")
    return lines


def _panel_lines(fit: PanelFit) -> list[str]:
    index = fit.index
    kind, periods = "Balanced", str(len(index.periods))
    if not index.is_balanced():
        sizes = index.individuals.sizes
        kind, periods = "Unbalanced", f"{sizes.min()}-{sizes.max()}"
    lines = [f"{kind} Panel: n = {len(index.individuals)}, T = {periods}, N = {len(index)}"]
    if fit.transform.combines_rows:
        lines.append(f"Observations used in estimation: {len(fit.residuals)}")
    return lines


def _residual_text(fit: PanelFit, digits: int) -> str:
    """The quartiles, with the mean unless it is zero; or with few degrees of freedom, every one."""
    if fit.df_residual <= 0:
        return f"ALL {len(fit.names)} residuals are 0: no residual degrees of freedom!"
    if fit.df_residual <= 5:
        return format_vector(fit.residuals, fit.residual_names(), digits)
    if abs(fit.residuals.mean()) >= 1e-10:
        return format_spread(fit.residuals, max(3, digits - 3))
    quartiles = np.quantile(fit.residuals, [0, 0.25, 0.5, 0.75, 1])
    return format_vector(quartiles, ["Min.", "1st Qu.", "Median", "3rd Qu.", "Max."], digits)


def _rounded(x: float, digits: int) -> str:
    return format_numbers([signif(x, digits)], 15, na="NaN")[0]
