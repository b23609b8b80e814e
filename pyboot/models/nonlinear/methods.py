"""The generics of a nonlinear regression."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from pyboot.core.checks import as_choice, as_flag
from pyboot.core.errors import PybootValueError, RDifferenceWarning, warn
from pyboot.core.generics import coef, glance, nobs, one_row, summary, tidy, vcov
from pyboot.core.lazy import pd
from pyboot.core.likelihood import AIC, BIC, LogLik, logLik
from pyboot.core.types import FloatArray
from pyboot.distributions import pf
from pyboot.models.generics import (
    anova,
    deviance,
    df_residual,
    fitted,
    predict,
    residuals,
    sigma,
    update,
)
from pyboot.models.intervals import tidy_estimates, with_limits
from pyboot.models.linear.methods import at_normal_maximum
from pyboot.models.nonlinear.interface import nls
from pyboot.models.nonlinear.result import NonlinearFit, NonlinearSummary
from pyboot.models.parametric.variables import changed_arguments, updated_equation
from pyboot.models.tables import labelled
from pyboot.models.terms_tests import anova_table, numbered_models, require_same_kind

coef.register(NonlinearFit, lambda object: object.coefficients.copy())
nobs.register(NonlinearFit, lambda object: object.n)
deviance.register(NonlinearFit, lambda object: object.rss)
df_residual.register(NonlinearFit, lambda object: object.df_residual)
sigma.register(NonlinearFit, lambda object: object.sigma)
fitted.register(NonlinearFit, lambda object: object.frame.pad(object.fitted_values))
vcov.register(NonlinearSummary, lambda object: vcov(object.fit))
tidy.register(NonlinearSummary, lambda x: tidy(x.fit))


@vcov.register(NonlinearFit)
def _vcov(object: NonlinearFit, /) -> pd.DataFrame:
    names = object.curve.layout.names
    return labelled(object.sigma**2 * object.unscaled_covariance, names, names)


@summary.register(NonlinearFit)
def _summary(object: NonlinearFit, /, correlation: bool = False) -> NonlinearSummary:
    return NonlinearSummary(fit=object, shows_correlation=as_flag("correlation", correlation))


@tidy.register(NonlinearFit)
def _tidy(x: NonlinearFit, /, conf_int: bool = False, conf_level: float = 0.95) -> pd.DataFrame:
    table = tidy_estimates(x.curve.layout.names, _summary(x).table())
    return with_limits(table, x, conf_int, conf_level)


@glance.register(NonlinearFit)
def _glance(x: NonlinearFit, /) -> pd.DataFrame:
    search = {"sigma": x.sigma, "isConv": x.converged, "finTol": x.tolerance}
    criteria = {"logLik": float(logLik(x)), "AIC": AIC(x), "BIC": BIC(x), "deviance": x.rss}
    return one_row({**search, **criteria, "df.residual": x.df_residual, "nobs": x.n})


@residuals.register(NonlinearFit)
def _residuals(object: NonlinearFit, /, type: str = "response") -> FloatArray:
    if as_choice("type", type, ("response", "pearson")) == "pearson":
        return object.frame.pad(_summary(object).residuals / object.sigma)
    return object.frame.pad(object.curve.y - object.fitted_values)


@logLik.register(NonlinearFit)
def _log_likelihood(object: NonlinearFit, /) -> LogLik:
    value = at_normal_maximum(object.rss, object.n, object.curve.weights)
    return LogLik(value, len(object.coefficients) + 1, object.n)


@predict.register(NonlinearFit)
@np.errstate(all="ignore")
def _predict(object: NonlinearFit, /, newdata: Any = None) -> FloatArray:
    if newdata is None:
        return fitted(object)
    curve, par = object.curve, np.asarray(object.coefficients)
    values = curve.on_new_data(par, newdata)
    summaries = ", ".join(curve.compiler.memory.learned)
    if summaries and not np.allclose(
        values, curve.on_new_data(par, newdata, as_in_r=True), 1e-10, 0, equal_nan=True
    ):
        warn(f"R computes {summaries} anew from newdata. We use the fit's.", RDifferenceWarning)
    return values


@update.register(NonlinearFit)
def _update(object: NonlinearFit, /, formula: str | None = None, **changes: Any) -> NonlinearFit:
    curve = object.curve
    arguments = changed_arguments(
        object.arguments | {"env": curve.variables.env_for_update()}, changes
    )
    fit = nls(updated_equation(curve.formula, formula), **arguments)
    return fit if "data" in changes else replace(fit, data_name=object.data_name)


@anova.register(NonlinearFit)
@np.errstate(all="ignore")
def _anova(object: NonlinearFit, /, *others: Any) -> pd.DataFrame:
    """Each fit is tested against the one before it, on the variance of the larger of the two."""
    fits = [object, *others]
    require_same_kind(fits, NonlinearFit, "nls")
    for other in others:
        for part in ("y", "root_weights"):
            ours, theirs = (np.sort(getattr(x.curve, part)) for x in (object, other))
            if ours.shape != theirs.shape or not np.allclose(ours, theirs, 1e-10, 0):
                raise PybootValueError(
                    f"The fits must have the same response, rows and weights, but those of "
                    f"{object.formula} and {other.formula} differ."
                )
    df, rss = np.array([(fit.df_residual, fit.rss) for fit in fits]).T
    spent, gain = 0.0 - np.diff(df, prepend=np.nan), 0.0 - np.diff(rss, prepend=np.nan)
    larger = np.arange(len(fits)) - (spent < 0)
    f = np.where(spent == 0, np.nan, gain / spent / (rss / df)[larger])
    p = pf(f, np.where(spent == 0, np.nan, abs(spent)), df[larger], lower_tail=False)
    columns = {"Res.Df": df, "Res.Sum Sq": rss, "Df": spent, "Sum Sq": gain, "F value": f}
    formulas = [fit.formula for fit in fits]
    heading = "\n".join(["Analysis of Variance Table\n", *numbered_models(formulas)])
    return anova_table(columns | {"Pr(>F)": p}, range(1, len(fits) + 1), heading, formulas)
