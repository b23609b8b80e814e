"""The generics for a result of statsmodels.

Estimates, covariances and tests are the result's own. Counts of parameters follow R, so that `AIC`
compares such a result with one of ours.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from statsmodels.base.model import Results
from statsmodels.base.wrapper import ResultsWrapper
from statsmodels.duration.hazard_regression import PHReg
from statsmodels.genmod import families
from statsmodels.genmod.generalized_estimating_equations import GEE
from statsmodels.genmod.generalized_linear_model import GLM
from statsmodels.regression.linear_model import GLS, WLS
from statsmodels.regression.quantile_regression import QuantReg

from pyboot.core.generics import coef, glance, no_method, nobs, one_row, tidy, vcov
from pyboot.core.likelihood import AIC, BIC, LogLik, logLik
from pyboot.core.named_array import NamedArray
from pyboot.models.foreign.statsmodels_cases import cases_of, parameter_names, unwrapped
from pyboot.models.generics import df_residual
from pyboot.models.inference.coefficient_tests import coeftest
from pyboot.models.inference.conventions import default_df, default_test, response_of
from pyboot.models.intervals import exponentiated
from pyboot.models.refittable import refittable
from pyboot.models.tables import labelled

_Method = TypeVar("_Method", bound=Callable[..., Any])
_WITH_DISPERSION = (families.Gaussian, families.Gamma, families.InverseGaussian)


def _method_of(generic: Any) -> Callable[[_Method], _Method]:
    def register(method: _Method) -> _Method:
        generic.register(Results, method)
        generic.register(ResultsWrapper, method)
        return method

    return register


_method_of(refittable)(cases_of)
_method_of(response_of)(lambda fit: fit.model.endog)


def _own(generic: str, fit: Any, figure: Callable[[Any], Any]) -> Any:
    """Read a figure, or raise our error if the result lacks it, as a penalised fit does vcov."""
    try:
        return figure(unwrapped(fit))
    except (AttributeError, NotImplementedError, ValueError) as error:
        raise no_method(generic, fit) from error


@_method_of(coef)
def _coef(fit: Any, /) -> NamedArray:
    values = np.array(_own("coef", fit, lambda own: own.params), dtype=np.float64)
    return NamedArray(values.ravel(order="F"), parameter_names(fit))


@_method_of(vcov)
def _vcov(fit: Any, /) -> pd.DataFrame:
    names = parameter_names(fit)
    return labelled(_own("vcov", fit, lambda own: own.cov_params()), names, names)


@_method_of(nobs)
def _nobs(fit: Any, /) -> int:
    if isinstance(fit.model, PHReg):  # as in R, a Cox model counts its events
        return int(np.count_nonzero(fit.model.status))
    return int(_own("nobs", fit, lambda own: own.nobs))


@_method_of(df_residual)
def _df_residual(fit: Any, /) -> float:
    df = float(_own("df_residual", fit, lambda own: own.df_resid))
    return int(df) if df.is_integer() else df


@_method_of(default_df)
def _default_df(fit: Any, /) -> float:
    if not getattr(fit, "use_t", False):
        return math.inf
    return float(getattr(fit, "df_resid_inference", fit.df_resid))


@_method_of(default_test)
def _default_test(fit: Any, /) -> str:
    return "F" if default_df(fit) == getattr(fit, "df_resid", None) else "Chisq"


@_method_of(logLik)
def _log_likelihood(fit: Any, /) -> LogLik:
    own, model, n = unwrapped(fit), fit.model, nobs(fit)
    if isinstance(model, QuantReg):  # that of asymmetric Laplace errors (Koenker and Machado 1999)
        loss = np.mean(own.resid * (own.q - (own.resid < 0)))
        return LogLik(n * (math.log(own.q * (1 - own.q) / loss) - 1), len(own.params), n)
    if isinstance(model, GEE):  # estimating equations have none
        return LogLik(math.nan, len(own.params), n)
    value = _own("logLik", fit, lambda own: own.llf)
    if isinstance(model, WLS | GLS):
        return LogLik(value, int(model.rank) + 1, n)
    if type(model) is GLM:
        rank = int(own.df_model) + 1
        if isinstance(model.family, _WITH_DISPERSION):
            return LogLik(model.loglike(own.params, own.deviance / model.wnobs), rank + 1, n)
        return LogLik(value if own.scale == 1 else math.nan, rank, n)  # a quasi-likelihood
    # The criterion counts any parameters that are not among the coefficients.
    criterion = getattr(own, "aic", math.nan)
    count = criterion / 2 + value if math.isfinite(criterion) else 0
    return LogLik(value, max(round(count), np.size(own.params)), n)


@_method_of(tidy)
def _tidy(
    x: Any, /, conf_int: bool = False, conf_level: float = 0.95, exponentiate: bool = False
) -> pd.DataFrame:
    return exponentiated(tidy(coeftest(x), conf_int, conf_level), exponentiate)


@_method_of(glance)
def _glance(x: Any, /) -> pd.DataFrame:
    likelihood, first, deviance = logLik(x), {}, {}
    if isinstance(x.model, WLS | GLS):
        first = {
            "r.squared": x.rsquared,
            "adj.r.squared": x.rsquared_adj,
            "sigma": math.sqrt(x.scale),
            "statistic": float(x.fvalue),
            "p.value": float(x.f_pvalue),
            "df": x.df_model,
        }
        deviance = {"deviance": x.ssr}
    elif type(x.model) is GLM:
        first = {"null.deviance": x.null_deviance, "df.null": x.df_resid + x.df_model}
        deviance = {"deviance": x.deviance}
    criteria = {"logLik": float(likelihood), "AIC": AIC(likelihood), "BIC": BIC(likelihood)}
    return one_row(first | criteria | deviance | {"df.residual": df_residual(x), "nobs": nobs(x)})
