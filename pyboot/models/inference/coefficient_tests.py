"""``coeftest`` and ``coefci``, which also serve ``confint`` and ``tidy`` of any other model."""

from __future__ import annotations

import contextlib
import functools
import math
from typing import Any

import numpy as np

from pyboot.core import generics
from pyboot.core.checks import as_number
from pyboot.core.errors import PybootError, bad_value, unwarned
from pyboot.core.generics import coef, confint, has_method, no_method, nobs, tidy
from pyboot.core.likelihood import logLik
from pyboot.models.inference.conventions import default_df, named_estimates
from pyboot.models.inference.wald import covariance_for, either_spelling, given_covariance
from pyboot.models.intervals import chosen_positions, wald_columns, wald_table


def coeftest(
    x: Any, vcov_: Any = None, df: float | None = None, *, vcov: Any = None, **kwargs: Any
) -> Any:
    """Test each coefficient, with any covariance matrix. R: ``lmtest::coeftest``.

    Parameters
    ----------
    x : a fit that has `coef` and `vcov`
    vcov_, vcov : matrix or function, optional
        The covariance of the coefficients, or a function of the fit that gives it, such as
        `vcovHC`. A DataFrame is matched by name, and coefficients that it lacks are left out.
    df : float, optional
        By default the residual degrees of freedom, but for `glm` infinite. Infinite or 0 gives z
        tests.
    **kwargs
        Passed to a function in `vcov_`.

    Returns
    -------
    DataFrame
        One that prints as in R, and works with `tidy`, `confint`, `coef` and `df_residual`; and
        with `nobs`, `logLik` and `AIC` if the fit does.

    Examples
    --------
    >>> fit = pb.lm("dist ~ speed", data=pb.data("cars"))
    >>> pb.coeftest(fit, vcov_=pb.vcovHC, type="HC1")
    <BLANKLINE>
    t test of coefficients:
    <BLANKLINE>
                Estimate Std. Error t value  Pr(>|t|)
    (Intercept) -17.5791     5.6562 -3.1080  0.003163 **
    speed         3.9324     0.4069  9.6643 7.654e-13 ***
    ---
    Signif. codes:  0 ‘***’ 0.001 ‘**’ 0.01 ‘*’ 0.05 ‘.’ 0.1 ‘ ’ 1
    <BLANKLINE>
    """
    from pyboot.models.inference.table import CoefficientTests

    names, estimates = named_estimates("x", coef(x))
    vcov = either_spelling(vcov_, vcov)
    if kwargs and not callable(vcov):
        raise bad_value(f"With {', '.join(kwargs)}=, vcov", "be a function to pass that to", vcov)
    vcov = given_covariance(x, functools.partial(vcov, **kwargs) if kwargs else vcov)
    covered, covariance = covariance_for(names, vcov)

    if df is not None and not as_number("df", df, finite=False) >= 0:
        raise bad_value("df", "not be negative", df)
    df = default_df(x) if df is None else as_number("df", df, finite=False)
    df = df if df > 0 else math.inf
    table = CoefficientTests(
        wald_table(estimates[covered], covariance.diagonal(), df),
        [names[k] for k in covered],
        wald_columns(df),
        f"\n{'z' if math.isinf(df) else 't'} test of coefficients:\n",
    )
    table.df = df
    table.nobs, table.logLik = _if_known(nobs, x), _if_known(logLik, x)
    return table


def _if_known(figure: Any, fit: Any) -> Any:
    with contextlib.suppress(PybootError), unwarned():
        return figure(fit) if has_method(figure, fit) else None
    return None


def coefci(
    x: Any,
    parm: Any = None,
    level: float = 0.95,
    vcov_: Any = None,
    df: float | None = None,
    *,
    vcov: Any = None,
    **kwargs: Any,
) -> Any:
    """Wald intervals for the coefficients, with any covariance matrix. R: ``lmtest::coefci``.

    Parameters
    ----------
    x : a fit that has `coef` and `vcov`
    parm : names or positions, optional
    level : float, default 0.95
    vcov_, vcov, df, **kwargs
        As in `coeftest`.

    Examples
    --------
    >>> pb.coefci(pb.lm("dist ~ speed", data=pb.data("cars")), vcov_=pb.vcovHC).round(2)
                 2.5 %  97.5 %
    (Intercept) -29.51   -5.65
    speed         3.07    4.79
    """
    tests = coeftest(x, vcov_, df, vcov=vcov, **kwargs)
    if parm is not None:  # positions count all coefficients, also those that vcov_ lacks
        names = named_estimates("x", coef(x))[0]
        parm = [names[k] for k in chosen_positions(names, parm)]
    return confint(tests, parm, level)


def _tests(generic: str, fit: Any) -> Any:
    """The `coeftest` of a model that has no method of its own for this generic."""
    if not (has_method(coef, fit) and has_method(generics.vcov, fit) and np.ndim(coef(fit)) == 1):
        raise no_method(generic, fit)
    return coeftest(fit)


@confint.register(object)
def _confint(object: Any, /, parm: Any = None, level: float = 0.95) -> Any:
    return confint(_tests("confint", object), parm, level)


@tidy.register(object)
def _tidy(x: Any, /, conf_int: bool = False, conf_level: float = 0.95) -> Any:
    return tidy(_tests("tidy", x), conf_int, conf_level)
