"""``anova`` and ``drop1`` for generalized linear models."""

from __future__ import annotations

import itertools
import math
from typing import Any

import numpy as np

from pyboot.core.checks import as_choice, as_number
from pyboot.core.errors import RDifferenceWarning, warn
from pyboot.core.lazy import pd
from pyboot.core.types import FloatArray
from pyboot.distributions import pchisq
from pyboot.models.generalized.fit import GeneralizedFit
from pyboot.models.generalized.methods import as_dispersion
from pyboot.models.generics import anova, drop1
from pyboot.models.least_squares import solve_weighted
from pyboot.models.terms_tests import (
    anova_table,
    as_scale,
    comparison_table,
    deletion_table,
    droppable_terms,
    require_comparable,
    upper_f,
)

Columns = dict[str, Any]


@anova.register(GeneralizedFit)
@np.errstate(all="ignore")
def _anova(
    object: GeneralizedFit, /, *others: Any, dispersion: float | None = None, test: Any = None
) -> pd.DataFrame:
    fits = [object, *others]
    if others:
        require_comparable(fits, GeneralizedFit, "glm")
    largest = min(fits, key=lambda fit: fit.df_residual)
    if test is None:
        test = "F" if largest.family.law.has_dispersion and dispersion is None else "Chisq"
    elif test is not False:
        test = as_choice("test", test, ("Rao", "LRT", "Chisq", "F", "Cp"))
    columns = _between_fits(fits, test) if others else _between_terms(object, test)
    columns |= _tests(columns, largest, as_dispersion(largest, dispersion), test)
    title = "Analysis of Deviance Table"
    if others:
        return comparison_table(columns, fits, title)
    heading = (
        f"{title}\n\nModel: {object.family.family}, link: {object.family.link}\n\n"
        f"Response: {object.frame.terms.response}\n\nTerms added sequentially (first to last)\n\n"
    )
    return anova_table(columns, ["NULL", *object.frame.terms.labels], heading)


def score_statistic(
    fit: GeneralizedFit,
    eta: FloatArray,
    weights: FloatArray,
    larger: FloatArray,
    centre: bool = True,
) -> float:
    """Rao's statistic for a smaller model at `eta`: what `larger` explains of its residuals.

    `centre` leaves out the part of an intercept that both models estimate.
    """
    solution = solve_weighted(larger, fit.working_residuals(eta), weights)
    first = int(centre and fit.frame.terms.intercept)
    return float(np.square(solution.effects[first : solution.qr.rank]).sum())


def _between_terms(fit: GeneralizedFit, test: Any) -> Columns:
    """Add the terms one at a time."""
    assign, count = np.array(fit.design.assign), len(fit.frame.terms.labels)
    steps = [fit.submodel(assign <= term) for term in range(1, count)]
    deviances = [fit.null_deviance, *(step.deviance for step in steps), fit.deviance][: count + 1]
    ranks = [fit.frame.terms.intercept, *(step.rank for step in steps), fit.rank][: count + 1]
    columns = {
        "Df": np.diff(ranks, prepend=np.nan),
        "Deviance": np.maximum(-np.diff(deviances, prepend=np.nan), 0),
        "Resid. Df": fit.df_residual + fit.rank - np.array(ranks),
        "Resid. Dev": np.array(deviances),
    }
    if test == "Rao":
        smaller = enumerate([fit.submodel(assign == 0), *steps][:count], 1)
        scores = [
            score_statistic(fit, s.linear_predictors, s.weights, fit.x[:, assign <= k])
            for k, s in smaller
        ]
        columns["Rao"] = np.array([np.nan, *scores])
    return columns


def _between_fits(fits: list[GeneralizedFit], test: Any) -> Columns:
    dfs, deviances = np.array([(fit.df_residual, fit.deviance) for fit in fits]).T
    columns = {
        "Resid. Df": dfs,
        "Resid. Dev": deviances,
        "Df": -np.diff(dfs, prepend=np.nan),
        "Deviance": -np.diff(deviances, prepend=np.nan),
    }
    if test == "Rao":
        columns["Rao"] = np.array([np.nan, *itertools.starmap(_score, itertools.pairwise(fits))])
    return columns


def _score(first: GeneralizedFit, second: GeneralizedFit) -> float:
    """Negative, like the deviance, when the second model is the smaller."""
    smaller, larger = (first, second) if first.df_residual > second.df_residual else (second, first)
    score = score_statistic(smaller, smaller.linear_predictors, smaller.weights, larger.x)
    return -score if first.df_residual < second.df_residual else score


def _tests(columns: Columns, largest: GeneralizedFit, dispersion: float, test: Any) -> Columns:
    if test is False:
        return {}
    if test == "Cp":
        parameters = largest.frame.n - columns["Resid. Df"]
        return {"Cp": columns["Resid. Dev"] + 2 * dispersion * parameters}
    df = np.where(columns["Df"] == 0, np.nan, columns["Df"])
    per_df = columns["Rao" if test == "Rao" else "Deviance"] / df / dispersion
    per_df[per_df < 0] = np.nan
    if test != "F":
        return {"Pr(>Chi)": pchisq(per_df * np.abs(df), np.abs(df), lower_tail=False)}
    _warn_if_fixed(largest)
    denominator = largest.df_residual if largest.family.law.has_dispersion else math.inf
    return {"F": per_df, "Pr(>F)": upper_f(per_df, np.abs(df), denominator)} if denominator else {}


def _warn_if_fixed(fit: GeneralizedFit) -> None:
    if not fit.family.law.has_dispersion:
        name = fit.family.family
        warn(f'An F test does not suit the {name} family. Use test="Chisq", or "quasi{name}".')


@drop1.register(GeneralizedFit)
@np.errstate(all="ignore")
def _drop1(
    object: GeneralizedFit,
    /,
    scope: Any = None,
    scale: float = 0,
    test: str = "none",
    k: float = 2,
) -> pd.DataFrame:
    test = as_choice("test", test, ("none", "Rao", "LRT", "Chisq", "F"))
    scale, k, n = as_scale(scale), as_number("k", k), object.frame.n
    labels, assign = droppable_terms(object, scope), np.array(object.design.assign)
    reduced = [object.submodel(assign != object.frame.terms.labels.index(x) + 1) for x in labels]
    deviances = np.array([object.deviance, *(fit.deviance for fit in reduced)])
    df = np.array([np.nan, *(object.rank - fit.rank for fit in reduced)])
    dispersion = scale or object.dispersion

    misfit = deviances / dispersion
    if object.family.law.has_normal_errors and not scale:
        misfit = n * np.log(deviances / n)
    own_criterion = object.aic + (k - 2) * object.rank
    columns: Columns = {"Df": df, "Deviance": deviances}
    if not math.isnan(object.aic):
        columns["AIC"] = own_criterion + misfit - misfit[0] - k * np.nan_to_num(df)

    tested_df = np.where(df > 0, df, np.nan)
    if test == "F":
        _warn_if_fixed(object)
        f = _rise(deviances) / tested_df / (deviances[0] / object.df_residual)
        columns |= {"F value": f, "Pr(>F)": upper_f(f, df, object.df_residual)}
    elif test != "none":
        statistics, names = _rise(misfit), ("LRT", "scaled dev.")
        if test == "Rao":
            if not object.frame.terms.intercept:
                warn("R's scores assume an intercept, which this model lacks.", RDifferenceWarning)
            scores = [
                score_statistic(object, fit.linear_predictors, fit.weights, object.x)
                for fit in reduced
            ]
            statistics = np.array([np.nan, *scores]) / dispersion
            names = ("Rao score", "scaled Rao sc.")
        columns[names[dispersion != 1]] = statistics
        columns["Pr(>Chi)"] = pchisq(statistics, tested_df, lower_tail=False)
    return deletion_table(columns, object, labels, scale)


def _rise(values: FloatArray) -> FloatArray:
    """How far each value lies above the first, which itself gets NaN."""
    return np.append(np.nan, np.maximum(values[1:] - values[0], 0))
