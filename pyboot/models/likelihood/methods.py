"""The generics of a maximum likelihood fit."""

from __future__ import annotations

import contextlib
from dataclasses import replace
from typing import Any

import numpy as np

from pyboot.core.call import capture_call
from pyboot.core.checks import as_choice, as_count, as_flag, require_memory
from pyboot.core.coerce import as_vector
from pyboot.core.errors import PybootValueError, RDifferenceWarning, bad_value, warn
from pyboot.core.generics import coef, glance, nobs, one_row, summary, tidy, vcov
from pyboot.core.lazy import pd
from pyboot.core.likelihood import AIC, BIC, LogLik, logLik
from pyboot.core.materiality import LOG_LIKELIHOOD_SHORTFALL
from pyboot.core.named_array import NamedArray
from pyboot.core.types import FloatArray
from pyboot.distributions import pchisq
from pyboot.models.generics import (
    anova,
    deviance,
    df_residual,
    fitted,
    predict,
    residuals,
    simulate,
    update,
)
from pyboot.models.intervals import tidy_estimates, with_limits
from pyboot.models.likelihood import interface
from pyboot.models.likelihood.formulas import FormulaLikelihood
from pyboot.models.likelihood.moments import drawn, location_of
from pyboot.models.likelihood.result import LikelihoodFit, LikelihoodSummary
from pyboot.models.parametric.layout import by_name
from pyboot.models.parametric.variables import changed_arguments, updated_equation
from pyboot.models.terms_tests import anova_table, require_same_kind
from pyboot.rng import with_seed

coef.register(LikelihoodSummary, lambda object: object.coef)
vcov.register(LikelihoodFit, lambda object: object.vcov)
summary.register(LikelihoodFit, lambda object: LikelihoodSummary(fit=object))
deviance.register(LikelihoodFit, lambda object: 2 * object.min)
df_residual.register(LikelihoodFit, lambda object: nobs(object) - len(object.free_names))
logLik.register(LikelihoodFit, lambda object: LogLik(-object.min, len(object.coef), object.nobs))
fitted.register(LikelihoodFit, lambda object: predict(object))
tidy.register(LikelihoodSummary, lambda x: tidy(x.fit))


@coef.register(LikelihoodFit)
def _coef(object: LikelihoodFit, /, exclude_fixed: bool = False) -> NamedArray:
    return object.coef if as_flag("exclude_fixed", exclude_fixed) else object.fullcoef.copy()


@nobs.register(LikelihoodFit)
def _nobs(object: LikelihoodFit, /) -> int:
    if object.nobs is None:
        raise PybootValueError("A function does not show its number of observations. Give nobs=.")
    return object.nobs


@tidy.register(LikelihoodFit)
def _tidy(x: LikelihoodFit, /, conf_int: bool = False, conf_level: float = 0.95) -> pd.DataFrame:
    table = tidy_estimates(x.free_names, LikelihoodSummary(fit=x).tests())
    return with_limits(table, x, conf_int, conf_level)


@glance.register(LikelihoodFit)
def _glance(x: LikelihoodFit, /) -> pd.DataFrame:
    bic, n = (np.nan, np.nan) if x.nobs is None else (BIC(x), x.nobs)
    criteria = {"logLik": -x.min, "AIC": AIC(x), "BIC": bic, "deviance": 2 * x.min}
    return one_row({**criteria, "df.residual": n - len(x.free_names), "nobs": n})


@update.register(LikelihoodFit)
def _update(object: LikelihoodFit, /, formula: str | None = None, **changes: Any) -> LikelihoodFit:
    arguments = changed_arguments(object.arguments | object.likelihood.for_update(), changes)
    if formula is not None:
        arguments["minuslogl"] = updated_equation(formula_of(object, "update").formula, formula)
    fit: LikelihoodFit = getattr(interface, object.settings.dialect.function)(**arguments)
    return replace(fit, call=capture_call("update", object=object, formula=formula, **changes))


@anova.register(LikelihoodFit)
def _anova(object: LikelihoodFit, /, *others: Any) -> pd.DataFrame:
    """Likelihood-ratio tests of each fit against the one before it."""
    fits, call = [object, *others], capture_call("anova")
    require_same_kind(fits, LikelihoodFit, "mle or mle2")
    if len(sizes := {fit.nobs for fit in fits} - {None}) > 1:
        raise PybootValueError(f"The fits must use the same rows, but they have {sizes} of them.")
    counts, deviances = np.array([(len(fit.free_names), 2 * fit.min) for fit in fits]).T
    added, gain = np.diff(counts, prepend=np.nan), -np.diff(deviances, prepend=np.nan)
    df, statistic = abs(added), abs(gain)
    is_worse = gain * np.sign(added) < -2 * LOG_LIKELIHOOD_SHORTFALL
    if is_worse.any() or (added == 0).any():
        warn(
            "A model has no more parameters than its neighbour, or has more and fits worse, so the "
            "two are not nested and have no test. R gives a p-value. Compare them by AIC.",
            RDifferenceWarning,
        )
    p = pchisq(statistic, np.where(is_worse | (added == 0), np.nan, df), lower_tail=False)
    models = [fit.likelihood.description(fit.free_names) for fit in fits]
    names = [call.argument(f"fit{k + 1}", k) for k in range(len(fits))]
    lines = [f"Model {k + 1}: {names[k]}, {model}" for k, model in enumerate(models)]
    columns = {"Tot Df": counts, "Deviance": deviances, "Chisq": statistic, "Df": df}
    heading = "\n".join(["Likelihood Ratio Tests", *lines])
    return anova_table(columns | {"Pr(>Chisq)": p}, range(1, len(fits) + 1), heading, models)


def formula_of(fit: LikelihoodFit, generic: str) -> FormulaLikelihood:
    """The formula of a fit, which alone shows its response and its rows."""
    if not isinstance(fit.likelihood, FormulaLikelihood):
        raise PybootValueError(
            f'{generic} needs a fit from a formula, as in mle2("y ~ dpois(mu)", ...): a function '
            "does not show its data."
        )
    return fit.likelihood


def _coefficients(fit: LikelihoodFit, newparams: Any) -> FloatArray:
    par, layout = np.array(fit.fullcoef), fit.likelihood.layout
    if newparams is None:
        return par
    if (named := by_name(newparams)) is not None:
        given = layout.spread("newparams", named, np.nan)
        return np.where(np.isnan(given), par, given)
    if len(values := as_vector("newparams", newparams)) != len(par):
        raise bad_value("newparams", f"have a value for each of {list(layout.names)}", newparams)
    return values


@predict.register(LikelihoodFit)
def _predict(
    object: LikelihoodFit, /, newdata: Any = None, location: str = "mean", newparams: Any = None
) -> FloatArray:
    model = formula_of(object, "predict")
    return location_of(model, _coefficients(object, newparams), location, newdata)


@residuals.register(LikelihoodFit)
@np.errstate(all="ignore")
def _residuals(
    object: LikelihoodFit, /, type: str = "pearson", location: str = "mean"
) -> FloatArray:
    raw = formula_of(object, "residuals").y - _predict(object, location=location)
    if as_choice("type", type, ("pearson", "response")) == "response":
        return raw
    return raw / _predict(object, location="sd")


@simulate.register(LikelihoodFit)
def _simulate(
    object: LikelihoodFit,
    /,
    nsim: int = 1,
    seed: int | None = None,
    newdata: Any = None,
    newparams: Any = None,
) -> pd.DataFrame:
    model, nsim = formula_of(object, "simulate"), as_count("nsim", nsim, 1)
    require_memory("The simulations", 64.0 * model.n * nsim)
    with contextlib.nullcontext() if seed is None else with_seed(seed):
        values = drawn(model, _coefficients(object, newparams), nsim, newdata)
    rows = model.variables.frame.row_labels() if newdata is None else None
    return pd.DataFrame(values, rows, [f"sim_{k}" for k in range(1, nsim + 1)])
