"""``summary`` and ``vcov`` of a generalized linear model."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from pyboot.core.checks import as_flag
from pyboot.core.generics import summary, tidy, vcov
from pyboot.core.lazy import pd
from pyboot.core.printing import format_number, format_numbers, model_digits
from pyboot.core.types import FloatArray
from pyboot.models.generalized.fit import GeneralizedFit
from pyboot.models.generalized.methods import as_dispersion, typed_residuals
from pyboot.models.intervals import wald_columns, wald_table
from pyboot.models.summaries import QRSummary, correlation_flag, missing_lines, with_fields_of_fit
from pyboot.models.tables import labelled, with_aliased


@with_fields_of_fit(
    "call", "family", "deviance", "aic", "df_residual", "null_deviance", "df_null", "iter"
)
class GeneralizedSummary(QRSummary):
    """R's ``summary.glm``. The tests have `test_df` degrees of freedom; Inf makes them z tests."""

    fit: GeneralizedFit
    dispersion: float
    test_df: float

    @property
    def _columns(self) -> list[str]:
        return wald_columns(self.test_df)

    @property
    def deviance_resid(self) -> Any:
        """The deviance residuals."""
        return typed_residuals(self.fit)

    @property
    def cov_scaled(self) -> Any:
        """The covariance of the estimates that are not aliased."""
        return labelled(self._covariance(), self._names, self._names)

    def _covariance(self) -> FloatArray:
        covariance = self.dispersion * self.fit.qr.unscaled_covariance()
        infinite = np.flatnonzero(np.isinf(np.asarray(self.fit.coefficients)[self.fit.qr.kept]))
        covariance[infinite, infinite] = math.inf  # in a fit `at_infinity`
        return covariance

    def full_covariance(self) -> FloatArray:
        """The covariance of all the coefficients, NaN where one is aliased."""
        return with_aliased(self._covariance(), self.fit.qr.kept, len(self.fit.coefficients))

    def table(self) -> FloatArray:
        return wald_table(self.fit.coefficients, self.full_covariance().diagonal(), self.test_df)

    def __str__(self) -> str:
        fit, digits = self.fit, model_digits()
        deviances = format_numbers([fit.null_deviance, fit.deviance], max(5, digits + 1))
        dfs = format_numbers([fit.df_null, fit.df_residual])
        dispersion = format_numbers([self.dispersion], na="NaN")[0]
        lines = [
            f"\nCall:\n{fit.call}\n",
            self._coefficient_text(),
            f"\n(Dispersion parameter for {fit.family.family} family taken to be {dispersion})\n",
            f"    Null deviance: {deviances[0]}  on {dfs[0]}  degrees of freedom",
            f"Residual deviance: {deviances[1]}  on {dfs[1]}  degrees of freedom",
            *missing_lines(fit.frame),
            f"AIC: {format_number(fit.aic, digits + 1)}\n",
            f"Number of Fisher Scoring iterations: {fit.iter}",
        ]
        return "\n".join([*lines, *self._correlation_lines(), *fit.separation_lines(), ""])


@summary.register(GeneralizedFit)
def summarise(
    object: GeneralizedFit,
    /,
    dispersion: float | None = None,
    correlation: bool = False,
    symbolic_cor: bool = False,
) -> GeneralizedSummary:
    """With a `dispersion` that is given rather than estimated, the tests are z tests."""
    is_estimated = dispersion is None and object.family.law.has_dispersion
    return GeneralizedSummary(
        fit=object,
        dispersion=as_dispersion(object, dispersion),
        test_df=object.df_residual if is_estimated else math.inf,
        shows_correlation=correlation_flag(correlation, symbolic_cor),
    )


@vcov.register(GeneralizedSummary)
def _vcov_of_summary(object: GeneralizedSummary, /, complete: bool = True) -> pd.DataFrame:
    if not as_flag("complete", complete):
        return object.cov_scaled
    return labelled(object.full_covariance(), object.fit.design.names, object.fit.design.names)


@vcov.register(GeneralizedFit)
def _vcov(object: GeneralizedFit, /, complete: bool = True, dispersion: Any = None) -> pd.DataFrame:
    return vcov(summarise(object, dispersion), complete)


@tidy.register(GeneralizedSummary)
def _tidy_summary(x: GeneralizedSummary, /) -> pd.DataFrame:
    from pyboot.core.printing.table import tidy_table

    return tidy_table(x.coefficients)
