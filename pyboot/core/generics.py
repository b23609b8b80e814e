"""R's generic functions that several layers serve. Each result's module registers its methods."""

from __future__ import annotations

import functools
import importlib
from collections.abc import Callable, Mapping
from typing import Any, TypeVar, cast

import numpy as np

from pyboot.core.errors import PybootTypeError, bad_type, describe
from pyboot.core.lazy import pd
from pyboot.core.matching import rematched
from pyboot.core.named_array import NamedArray

_T = TypeVar("_T")

# Modules that register methods, imported only when a generic meets a class that it does not know.
ADAPTERS = {  # for the classes of another library, by the name of its package
    "statsmodels": "pyboot.models.foreign.statsmodels_results",
    "linearmodels": "pyboot.models.foreign.linearmodels_panel",
}
_FOR_ANY_MODEL = dict.fromkeys(["confint", "tidy"], "pyboot.models.inference.coefficient_tests")
_FOR_ANY_MODEL["glance"] = "pyboot.models.glances"


def generic(default: Callable[..., _T]) -> functools._SingleDispatchCallable[_T]:
    """Like ``functools.singledispatch``, but each method takes its arguments as R does."""
    dispatcher = functools.singledispatch(default)
    name, first = default.__name__, default.__code__.co_varnames[0]

    @functools.wraps(dispatcher)  # which also copies register and dispatch
    def call(*args: Any, **kwargs: Any) -> _T:
        if not args and first not in kwargs:
            raise PybootTypeError(f"{name}() needs its first argument, {first}.")
        if first in kwargs:
            args = (kwargs.pop(first), *args)
        method = dispatcher.dispatch(args[0].__class__)
        if method is dispatcher.registry[object]:
            _import_methods(name, args[0].__class__)
            method = dispatcher.dispatch(args[0].__class__)
        try:
            return method(*args, **kwargs)
        except TypeError as error:
            again = rematched(method, f"{name}() of {describe(args[0])}", args, kwargs, error)
            if again is None:
                raise
        return method(*again[0], **again[1])

    return cast("functools._SingleDispatchCallable[_T]", call)


def _import_methods(name: str, cls: type) -> None:
    adapters = (ADAPTERS.get(base.__module__.partition(".")[0]) for base in cls.__mro__)
    for module in filter(None, (*adapters, _FOR_ANY_MODEL.get(name))):
        importlib.import_module(module)


def has_method(function: functools._SingleDispatchCallable[Any], value: Any) -> bool:
    """Is a method of this generic registered for the value's class?"""
    _import_methods("", type(value))
    return function.dispatch(type(value)) is not function.registry[object]


def no_method(name: str, value: Any) -> PybootTypeError:
    """The error for a generic that is given something it has no method for."""
    return bad_type(f"The first argument of {name}()", f"be a result that has {name}", value)


@generic
def summary(object: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Summarise a fitted model or a vector. R: ``summary``.

    Parameters
    ----------
    object : a fitted model, a `boot` result, a vector, a matrix or a DataFrame
    digits, quantile_type, maxsum : int, optional
        For data: the significant digits, the `type` of `quantile`, and the most levels to list.
    correlation : bool, default False
        For `lm`, `glm` and `rlm`: also print the correlations of the estimates.
    dispersion : float, optional
        For `glm`: use this dispersion instead of the fit's.
    vcov : matrix or function, optional
        For `plm`: test with this covariance.
    split : dict, optional
        For `aov`: also test parts of terms, given by the positions of their contrasts from 0, as in
        ``{"dose": {"L": 0, "rest": [1, 2]}}``. Interactions follow, unless ``expand_split=False``.

    Examples
    --------
    >>> pb.summary([1, 2, 3, 10])
       Min. 1st Qu.  Median    Mean 3rd Qu.    Max.
       1.00    1.75    2.50    4.00    4.75   10.00
    >>> round(pb.summary(pb.lm("dist ~ speed", data=pb.data("cars"))).r_squared, 4)
    0.6511
    """
    raise no_method("summary", object)


@generic
def coef(object: Any, /, *args: Any, **kwargs: Any) -> NamedArray:
    """The estimated coefficients of a fit; also called `coefficients`. R: ``coef``.

    Parameters
    ----------
    object : a fitted model or its summary, or a `fitdistr` result
    complete : bool, default True
        For a model: keep aliased coefficients, as NaN.

    Examples
    --------
    >>> pb.coef(pb.lm("dist ~ speed", data=pb.data("cars")))
    (Intercept)       speed
     -17.579095    3.932409
    """
    raise no_method("coef", object)


coefficients = coef


@generic
def vcov(object: Any, /, *args: Any, **kwargs: Any) -> pd.DataFrame:
    """The estimated covariance matrix of the coefficients. R: ``vcov``.

    Parameters
    ----------
    object : a fitted model, or a `fitdistr` or `boot` result
    complete : bool, default True
        For `lm` and `glm`: keep the rows and columns of aliased coefficients, as NaN.

    Examples
    --------
    >>> pb.vcov(pb.lm("dist ~ speed", data=pb.data("cars"))).round(3)
                 (Intercept)  speed
    (Intercept)       45.677 -2.659
    speed             -2.659  0.173
    """
    raise no_method("vcov", object)


@generic
def confint(object: Any, /, *args: Any, **kwargs: Any) -> pd.DataFrame:
    """Confidence intervals for every coefficient or statistic. R: ``confint``.

    Parameters
    ----------
    object : a fitted model, or a `fitdistr` or `boot` result
        Any other model that has `coef` and `vcov` gets Wald intervals.
    parm : names or positions, optional
    level : float, default 0.95
    type : str, default "bca"
        For a `boot` result only, as in car.
    method : str
        For `mle` and `mle2`: "spline" (the default: R's interpolation of the profile), "uniroot"
        (the profile, exactly) or "quad" (Wald). For `fitdistr`: "quad" (the default) or "profile".

    Examples
    --------
    >>> pb.confint(pb.lm("dist ~ speed", data=pb.data("cars"))).round(2)
                 2.5 %  97.5 %
    (Intercept) -31.17   -3.99
    speed         3.10    4.77
    """
    raise no_method("confint", object)


@generic
def tidy(x: Any, /, *args: Any, **kwargs: Any) -> pd.DataFrame:
    """Any result as a DataFrame, with broom's column names. R: ``broom::tidy``.

    Parameters
    ----------
    x : any result, or a `NamedArray`
    conf_int : bool, default False
        For a model or a `boot` result: add the columns ``conf.low`` and ``conf.high``.
    conf_level : float, default 0.95
    conf_method : {"perc", "bca", "basic", "norm"}
        For a `boot` result: the kind of interval.
    exponentiate : bool, default False
        For `lm`, `glm` and `boot`: give the estimates and limits as ratios.

    Examples
    --------
    >>> list(pb.tidy(pb.lm("dist ~ speed", data=pb.data("cars"))).columns)
    ['term', 'estimate', 'std.error', 'statistic', 'p.value']
    """
    raise no_method("tidy", x)


@generic
def nobs(object: Any, /) -> int:
    """The number of observations that a fit used. R: ``nobs``.

    Parameters
    ----------
    object : a fitted model, or a `fitdistr` result

    Examples
    --------
    >>> pb.nobs(pb.lm("Ozone ~ Wind", data=pb.data("airquality")))
    116
    """
    raise no_method("nobs", object)


@tidy.register(NamedArray)
def _tidy_vector(x: NamedArray, /) -> pd.DataFrame:
    names = {} if x.names is None else {"names": x.names}
    return pd.DataFrame({**names, "x": np.array(x)})


@generic
def glance(x: Any, /) -> pd.DataFrame:
    """A model or a test in one row, with broom's column names. R: ``broom::glance``.

    Parameters
    ----------
    x : a fitted model, a test, or a result of `fitdistr` or `optim`
        A model that broom does not know gives whichever it has of `logLik`, `AIC`, `BIC`,
        `deviance`, `df_residual` and `nobs`.

    Examples
    --------
    >>> pb.glance(pb.fitdistr(pb.data("cars")["dist"], "normal")).round(2)
       logLik    AIC     BIC  nobs
    0  -232.9  469.8  473.63    50
    """
    raise no_method("glance", x)


def one_row(figures: Mapping[str, Any]) -> pd.DataFrame:
    """The table that a method of `glance` returns."""
    return pd.DataFrame([figures])
