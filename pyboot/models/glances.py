"""The rows of ``glance`` for the models that broom knows, and a default for any other."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable
from typing import Any

import pandas as pd

from pyboot.core.errors import PybootError
from pyboot.core.generics import glance, no_method, nobs, one_row, summary
from pyboot.core.likelihood import AIC, BIC, logLik
from pyboot.core.printing.table import AnovaTable
from pyboot.distributions import pf
from pyboot.models.autoregression.estimation import Autoregression
from pyboot.models.generalized.fit import GeneralizedFit
from pyboot.models.generics import deviance, df_residual
from pyboot.models.linear.fit import LinearFit, MultivariateFit
from pyboot.models.linear.summaries import LinearSummary
from pyboot.models.panel.fit import PanelFit
from pyboot.models.robust.fit import RobustFit
from pyboot.optimizers.result import OptimResult

_ACCESSORS: dict[str, Callable[[Any], Any]] = {
    "logLik": lambda fit: float(logLik(fit)),
    "AIC": AIC,
    "BIC": BIC,
    "deviance": deviance,
    "df.residual": df_residual,
    "nobs": nobs,
}


def common_figures(fit: Any) -> dict[str, Any]:
    """Whichever of the figures that many models share this one has."""
    figures = {}
    for name, accessor in _ACCESSORS.items():
        with contextlib.suppress(PybootError):
            figures[name] = accessor(fit)
    return figures


@glance.register(object)
def _any_model(x: Any, /) -> pd.DataFrame:
    if not (figures := common_figures(x)):
        raise no_method("glance", x)
    return one_row(figures)


def _explained(x: LinearSummary) -> dict[str, Any]:
    f, df, residual_df = (math.nan,) * 3 if x.fstatistic is None else x.fstatistic
    return {
        "r.squared": x.r_squared,
        "adj.r.squared": x.adj_r_squared,
        "sigma": x.fit.sigma,
        "statistic": f,
        "p.value": math.nan if math.isnan(f) else pf(f, df, residual_df, lower_tail=False),
        "df": df,
    }


@glance.register(LinearFit)
def _linear(x: LinearFit, /) -> pd.DataFrame:
    return one_row(_explained(LinearSummary(fit=x)) | common_figures(x))


@glance.register(LinearSummary)
def _linear_summary(x: LinearSummary, /) -> pd.DataFrame:
    return one_row(_explained(x) | {"df.residual": x.fit.df_residual, "nobs": nobs(x.fit)})


@glance.register(MultivariateFit)
def _multivariate(x: MultivariateFit, /) -> pd.DataFrame:
    return one_row({"df.residual": x.df_residual, "nobs": nobs(x)})


@glance.register(GeneralizedFit)
def _generalized(x: GeneralizedFit, /) -> pd.DataFrame:
    return one_row({"null.deviance": x.null_deviance, "df.null": x.df_null} | common_figures(x))


@glance.register(RobustFit)
def _robust(x: RobustFit, /) -> pd.DataFrame:
    figures = common_figures(x)
    del figures["df.residual"]
    return one_row({"sigma": x.s, "converged": x.converged} | figures)


@glance.register(PanelFit)
def _panel(x: PanelFit, /) -> pd.DataFrame:
    described = summary(x)
    (plain, adjusted), test = described.r_squared, described.fstatistic
    figures = {
        "r.squared": plain,
        "adj.r.squared": adjusted,
        "statistic": math.nan if test is None else test.statistic,
        "p.value": math.nan if test is None else test.p_value,
    }
    return one_row(figures | {name: _ACCESSORS[name](x) for name in list(_ACCESSORS)[3:]})


@glance.register(Autoregression)
def _autoregression(x: Autoregression, /) -> pd.DataFrame:
    spread = {"sigma": math.sqrt(x.var_pred)} if x.snames is None else {}
    return one_row({"order": x.order} | spread | {"nobs": x.n_obs})


@glance.register(OptimResult)
def _optimum(x: OptimResult, /) -> pd.DataFrame:
    counts = {"function.count": x.counts[0], "gradient.count": x.counts[1]}
    return one_row({"value": x.value} | counts | {"convergence": x.convergence})


@glance.register(AnovaTable)
def _comparison(x: AnovaTable, /) -> pd.DataFrame:
    """Of the largest of several linear models; other tables have no summary."""
    if not {"RSS", "Res.Df"} <= set(x.columns):
        return pd.DataFrame()
    return one_row({"deviance": x["RSS"].min(), "df.residual": x["Res.Df"].min()})
