"""``waldtest`` and ``lrtest``: each of a series of nested models against the one before it."""

from __future__ import annotations

import itertools
import math
import numbers
from collections.abc import Callable
from typing import Any

import numpy as np

from pyboot.core.call import capture_call
from pyboot.core.checks import as_choice, as_function
from pyboot.core.errors import PybootValueError, RDifferenceWarning, bad_type, bad_value, warn
from pyboot.core.generics import coef, has_method, nobs
from pyboot.core.lazy import pd
from pyboot.core.likelihood import LogLik, logLik
from pyboot.core.materiality import LOG_LIKELIHOOD_SHORTFALL
from pyboot.distributions import pchisq
from pyboot.models.fit import ModelFit
from pyboot.models.generics import update
from pyboot.models.inference.conventions import (
    counted_df,
    default_test,
    model_title,
    named_estimates,
    response_of,
)
from pyboot.models.inference.wald import covariance_of, joint_test, required_wald_statistic
from pyboot.models.intervals import chosen_positions
from pyboot.models.linear.fit import lm
from pyboot.models.terms_tests import numbered_models


def waldtest(
    object: Any,
    /,
    *others: Any,
    vcov: Any = None,
    test: str | None = None,
    name: Callable[[Any], str] | None = None,
    data: Any = None,
) -> pd.DataFrame:
    """Compare nested models by Wald tests, with any covariance matrix. R: ``lmtest::waldtest``.

    Parameters
    ----------
    object : a fit that has `coef` and `vcov`, or a formula for `lm`
    *others : fits, or changes to the model before each
        A change is a formula for `update`, or the terms to drop: their labels, or their positions
        from 0. By default the model is compared with its intercept alone. Rows that the first
        model lost to missing values stay out.
    vcov : matrix or function, optional
        The covariance of the larger model's coefficients. Three or more models need a function.
    test : {"F", "Chisq"}
        By default "F" for `lm`, `glm` and `rlm`, and otherwise "Chisq".
    name : function, optional
        Gives a model's line in the heading.
    data : DataFrame or dict, optional
        With a formula as `object`.

    Examples
    --------
    >>> fit = pb.lm("mpg ~ wt + hp + qsec", data=pb.data("mtcars"))
    >>> pb.waldtest(fit, ["hp", "qsec"], vcov=pb.vcovHC)
    Wald test
    <BLANKLINE>
    Model 1: mpg ~ wt + hp + qsec
    Model 2: mpg ~ wt
      Res.Df Df      F   Pr(>F)
    1     28
    2     30 -2 8.4905 0.001312 **
    ---
    Signif. codes:  0 ‘***’ 0.001 ‘**’ 0.01 ‘*’ 0.05 ‘.’ 0.1 ‘ ’ 1
    """
    fits = _series_of_models(object, others, data, reads_all=False)
    test = as_choice("test", default_test(fits[0]) if test is None else test, ("F", "Chisq"))
    if len(fits) > 2 and not (vcov is None or callable(vcov)):
        raise bad_value("vcov", "be a function, to compare more than two models", vcov)
    steps = [_wald_step(before, after, vcov, test) for before, after in itertools.pairwise(fits)]
    columns = {"Res.Df": list(map(counted_df, fits))} | _below_a_blank_row(steps)
    return _table("waldtest", "Wald test", columns, fits, name)


def _wald_step(before: Any, after: Any, vcov: Any, test: str) -> dict[str, float]:
    """Test that the coefficients which only one of two models has are zero."""
    old, new = (_estimated(fit) for fit in (before, after))
    if not (old < new or new < old):
        raise PybootValueError(
            "waldtest needs nested models, of which one has all the other's coefficients and more. "
            f"Here only one has {sorted(old - new)}, and only the next has {sorted(new - old)}."
        )
    larger = after if old < new else before
    names, estimates = named_estimates("object", coef(larger))
    tested = np.flatnonzero(np.isin(names, list(old ^ new)))
    statistic = required_wald_statistic(
        estimates[tested], covariance_of(larger, vcov, names, tested)
    )
    return {"Df": len(new) - len(old)} | joint_test(
        statistic, len(tested), counted_df(larger), test
    )


def _estimated(fit: Any) -> set[str]:
    names, estimates = named_estimates("Each model", coef(fit))
    return set(itertools.compress(names, ~np.isnan(estimates)))


def lrtest(
    object: Any, /, *others: Any, name: Callable[[Any], str] | None = None, data: Any = None
) -> pd.DataFrame:
    """Compare nested models by likelihood-ratio tests. R: ``lmtest::lrtest``.

    Parameters
    ----------
    object : a fit that has `logLik`, or a formula for `lm`
    *others, name, data
        As in `waldtest`.

    Returns
    -------
    DataFrame
        Two models whose likelihoods show that they are not nested get no p-value.

    Examples
    --------
    >>> pb.lrtest(pb.lm("mpg ~ wt + hp + qsec", data=pb.data("mtcars")), "qsec")
    Likelihood ratio test
    <BLANKLINE>
    Model 1: mpg ~ wt + hp + qsec
    Model 2: mpg ~ wt + hp
      #Df  LogLik Df  Chisq Pr(>Chisq)
    1   5 -73.571
    2   4 -74.326 -1 1.5097     0.2192
    """
    fits = _series_of_models(object, others, data, reads_all=True)
    likelihoods = [logLik(fit) for fit in fits]
    if len(sizes := {x.nobs for x in likelihoods}) > 1 and not has_method(nobs, fits[0]):
        raise bad_value("The models", "use the same number of rows", sizes)
    columns = {"#Df": [x.df for x in likelihoods], "LogLik": list(map(float, likelihoods))}
    steps = list(itertools.starmap(_ratio_step, itertools.pairwise(likelihoods)))
    return _table(
        "lrtest", "Likelihood ratio test", columns | _below_a_blank_row(steps), fits, name
    )


def _ratio_step(before: LogLik, after: LogLik) -> dict[str, float]:
    df, gain = after.df - before.df, after - before
    statistic = 2 * abs(gain)
    p_value = float(pchisq(statistic, abs(df), lower_tail=False))
    if df * gain <= 0 and (abs(gain) > LOG_LIKELIHOOD_SHORTFALL or (df == 0 and gain != 0)):
        warn(
            "The model with the higher likelihood does not have more parameters, so the two are "
            f"not nested, or one did not converge. There is no test; R gives p = {p_value:.4g}.",
            RDifferenceWarning,
        )
        p_value = math.nan
    return {"Df": df, "Chisq": statistic, "Pr(>Chisq)": p_value}


def _series_of_models(first: Any, others: tuple[Any, ...], data: Any, reads_all: bool) -> list[Any]:
    """The fits to compare. `reads_all` if the test uses the smaller models' estimates too."""
    if isinstance(first, str):
        first = lm(first, data)
    elif data is not None:
        raise bad_value("data", "be left out unless the first argument is a formula", data)
    fits = [first]
    for other in others or ["~ 1" if _has_intercept(first) else "~ 0"]:
        is_change = isinstance(other, str | numbers.Real | list | tuple | range | np.ndarray)
        is_change = is_change and not isinstance(other, LogLik)
        fit = _on_the_rows_of(first, _changed(fits[-1], other), reads_all) if is_change else other
        _require_same_cases(first, fit)
        fits.append(fit)
    return fits


def _has_intercept(fit: Any) -> bool:
    return not isinstance(fit, ModelFit) or fit.frame.terms.intercept


def _changed(fit: Any, change: Any) -> Any:
    """The fit under a new formula, or without some terms."""
    if not has_method(update, fit):
        raise bad_type("A model to change", "have a formula", fit, "Pass each model as a fit.")
    if isinstance(change, str) and "~" in change:
        return update(fit, change)
    if not isinstance(fit, ModelFit):
        raise bad_value("A change to this model", 'be a formula, as in ". ~ . - x"', change)
    terms = fit.frame.terms
    dropped = chosen_positions(terms.labels, change, "terms")
    # Parentheses keep a variable such as "x > 0" in one piece.
    products = (":".join(f"({label})" for label in terms.terms[k]) for k in dropped)
    return update(fit, " - ".join([". ~ .", *products]))


def _on_the_rows_of(first: Any, fit: Any, warns_of_r: bool) -> Any:
    """A changed model without the rows that the first lacks."""
    if not isinstance(first, ModelFit) or not isinstance(fit, ModelFit):
        return fit
    frame = fit.frame
    is_shared = np.isin(frame.rows, first.frame.rows)
    if not is_shared.sum() == first.frame.n < frame.n:
        return fit
    if warns_of_r and not np.array_equal(np.resize(is_shared, frame.n_data)[frame.rows], is_shared):
        warn(
            "The smaller model is fitted to the rows of the first. R picks others, or fails, when "
            "both models lose rows to missing values.",
            RDifferenceWarning,
        )
    return fit.refit(frame.take(np.flatnonzero(is_shared)))


def _require_same_cases(first: Any, fit: Any) -> None:
    sizes = [nobs(each) for each in (first, fit) if has_method(nobs, each)]
    if len(set(sizes)) > 1:
        fix = "Drop the rows with missing values before fitting, or name the terms to drop."
        raise bad_value("The models", "use the same number of rows", sizes, fix)
    require_same_response(first, fit)


def require_same_response(first: Any, second: Any) -> None:
    """Refuse two fits that do not explain the same values, in whatever order."""
    responses = [response_of(fit) for fit in (first, second)]
    if any(each is None for each in responses):
        return
    old, new = (np.sort(each, axis=None) for each in responses)
    if old.shape != new.shape or not np.allclose(old, new, rtol=1e-9, atol=0):
        raise PybootValueError(
            "The models must have the same response on the same rows, but "
            f"{model_title(first, 'one')} and {model_title(second, 'another')} do not. Drop the "
            "rows with missing values before fitting."
        )


def _below_a_blank_row(steps: list[dict[str, float]]) -> dict[str, list[float]]:
    return {name: [math.nan, *(step[name] for step in steps)] for name in steps[0]}


def _table(
    function: str, heading: str, columns: dict[str, Any], fits: list[Any], name: Any
) -> pd.DataFrame:
    from pyboot.models.inference.table import ComparisonTable

    if name is None:
        call = capture_call(function)
        titles = [
            model_title(fit, call.argument(f"model {k + 1}", k)) for k, fit in enumerate(fits)
        ]
    else:
        titles = [str(as_function("name", name)(fit)) for fit in fits]
    return ComparisonTable.of_columns(
        columns, "\n".join([heading, "", *numbered_models(titles)]), titles
    )
