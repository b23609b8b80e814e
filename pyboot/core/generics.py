"""R's generic functions that several layers serve. Each result's module registers its methods."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any

from pyboot.core.errors import PybootTypeError, bad_type

if TYPE_CHECKING:
    import pandas as pd

    from pyboot.core.named_array import NamedArray


def no_method(generic: str, value: Any) -> PybootTypeError:
    """The error for a generic that is given something it has no method for."""
    return bad_type(f"The first argument of {generic}()", f"be a result that has {generic}", value)


@functools.singledispatch
def summary(object: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Summarise a fitted model or a vector. R: ``summary``.

    Examples
    --------
    >>> pb.summary([1, 2, 3, 10])
       Min. 1st Qu.  Median    Mean 3rd Qu.    Max.
       1.00    1.75    2.50    4.00    4.75   10.00
    >>> round(pb.summary(pb.lm("dist ~ speed", data=pb.data("cars"))).r_squared, 4)
    0.6511
    """
    raise no_method("summary", object)


@functools.singledispatch
def coef(object: Any, /, *args: Any, **kwargs: Any) -> NamedArray:
    """The estimated coefficients of a fit. R: ``coef``.

    Examples
    --------
    >>> pb.coef(pb.lm("dist ~ speed", data=pb.data("cars")))
    (Intercept)       speed
     -17.579095    3.932409
    """
    raise no_method("coef", object)


@functools.singledispatch
def vcov(object: Any, /, *args: Any, **kwargs: Any) -> pd.DataFrame:
    """The estimated covariance matrix of the coefficients. R: ``vcov``.

    Examples
    --------
    >>> pb.vcov(pb.lm("dist ~ speed", data=pb.data("cars"))).round(3)
                 (Intercept)  speed
    (Intercept)       45.677 -2.659
    speed             -2.659  0.173
    """
    raise no_method("vcov", object)


@functools.singledispatch
def confint(object: Any, /, *args: Any, **kwargs: Any) -> pd.DataFrame:
    """Confidence intervals for every coefficient or statistic. R: ``confint``.

    Parameters
    ----------
    object : a fitted model, or a `fitdistr` or `boot` result
    parm : names or positions, optional
    level : float, default 0.95
    type : str, default "bca"
        For a `boot` result only, as in car.

    Examples
    --------
    >>> pb.confint(pb.lm("dist ~ speed", data=pb.data("cars"))).round(2)
                 2.5 %  97.5 %
    (Intercept) -31.17   -3.99
    speed         3.10    4.77
    """
    raise no_method("confint", object)


@functools.singledispatch
def tidy(x: Any, /, *args: Any, **kwargs: Any) -> pd.DataFrame:
    """Any result as a DataFrame, with broom's column names. R: ``broom::tidy``.

    Examples
    --------
    >>> list(pb.tidy(pb.lm("dist ~ speed", data=pb.data("cars"))).columns)
    ['term', 'estimate', 'std.error', 'statistic', 'p.value']
    """
    raise no_method("tidy", x)


@functools.singledispatch
def nobs(object: Any, /) -> int:
    """The number of observations that a fit used. R: ``nobs``.

    Examples
    --------
    >>> pb.nobs(pb.lm("Ozone ~ Wind", data=pb.data("airquality")))
    116
    """
    raise no_method("nobs", object)
