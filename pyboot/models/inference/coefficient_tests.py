"""``coeftest``."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from pyboot.core import generics
from pyboot.core.checks import as_number
from pyboot.core.coerce import names_of
from pyboot.core.errors import bad_type, bad_value
from pyboot.core.generics import generic
from pyboot.models.inference.wald import covariance_for, wald_columns, wald_table


@generic
def default_df(fit: Any, /) -> float:
    """The degrees of freedom that `coeftest` uses unless told; Inf gives z tests."""
    df = getattr(fit, "df_residual", None)
    return math.inf if df is None else float(df)


def coeftest(x: Any, vcov: Any = None, df: float | None = None, **kwargs: Any) -> Any:
    """Test each coefficient, with any covariance matrix. R: ``lmtest::coeftest``.

    Parameters
    ----------
    x : a fit that has `coef` and `vcov`
    vcov : matrix or function, optional
        The covariance of the coefficients, or a function of the fit that gives it, such as
        `vcovHC`. A DataFrame is matched by name, and coefficients that it lacks are left out.
    df : float, optional
        By default the residual degrees of freedom, but for `glm` infinite. Infinite or 0 gives z
        tests.
    **kwargs
        Passed to a function in `vcov`.

    Returns
    -------
    DataFrame
        One that prints as in R, and works with `tidy` and `confint`.

    Examples
    --------
    >>> fit = pb.lm("dist ~ speed", data=pb.data("cars"))
    >>> pb.coeftest(fit, vcov=pb.vcovHC, type="HC1")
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

    estimates = generics.coef(x)
    if np.ndim(estimates) != 1:
        raise bad_type("x", "be a fit with one vector of coefficients", type(x).__name__)
    if kwargs and not callable(vcov):
        raise bad_value(f"With {', '.join(kwargs)}=, vcov", "be a function to pass that to", vcov)
    if callable(vcov):
        vcov = vcov(x, **kwargs)
    elif vcov is None:
        vcov = generics.vcov(x)
    names = names_of(estimates) or [str(k) for k in range(len(estimates))]
    covered, covariance = covariance_for(names, vcov)

    if df is not None and not as_number("df", df, finite=False) >= 0:
        raise bad_value("df", "not be negative", df)
    df = default_df(x) if df is None else as_number("df", df, finite=False)
    df = df if df > 0 else math.inf
    table = CoefficientTests(
        wald_table(np.asarray(estimates)[covered], covariance.diagonal(), df),
        [names[k] for k in covered],
        wald_columns(df),
        f"\n{'z' if math.isinf(df) else 't'} test of coefficients:\n",
    )
    table.df = df
    return table
