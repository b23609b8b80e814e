"""``deltaMethod``: the variance of g(b) is about g'(b)' V g'(b)."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from pyboot.core import generics
from pyboot.core.checks import as_flag, as_level, as_number, suggestion
from pyboot.core.coerce import as_vector, is_instance, names_of
from pyboot.core.errors import PybootError, PybootValueError, bad_type, bad_value, warn
from pyboot.core.lazy import pd
from pyboot.core.types import FloatArray
from pyboot.distributions import pnorm, qnorm
from pyboot.formula.differentiation import Differential, differentiate
from pyboot.formula.parser import parse_expression
from pyboot.formula.scope import Scope, Table
from pyboot.formula.syntax import quote_name
from pyboot.models.inference.wald import covariance_for, either_spelling, given_covariance
from pyboot.models.intervals import percent_labels
from pyboot.models.tables import with_aliased

_ROUNDING = 1e-10  # a variance this far below zero, beside its terms, is zero


def deltaMethod(
    object: Any,
    g_: str,
    vcov_: Any = None,
    func: str | None = None,
    constants: Any = None,
    level: float = 0.95,
    rhs: float | None = None,
    singular_ok: bool = False,
    *,
    parameterNames: Sequence[str] | None = None,
    envir: Mapping[str, Any] | None = None,
    vcov: Any = None,
) -> pd.DataFrame:
    """A function of the estimates, with its standard error. R: ``car::deltaMethod``.

    Parameters
    ----------
    object : a fit that has `coef` and `vcov`, or named estimates
    g_ : str
        An expression in R's syntax, such as ``"exp(a) / b^2"``. It is differentiated exactly. The
        intercept is ``Intercept`` or ``(Intercept)``; a name such as ``x:z`` needs backquotes.
        Other names are single numbers from `constants`, `envir` or the caller's variables.
    vcov_, vcov : matrix or function, optional
        The covariance of the estimates, or a function of the fit that gives it, such as `vcovHC`.
        A DataFrame is matched by name. Named estimates need it.
    func : str, optional
        The label of the row.
    constants, envir : dict, optional
    level : float, default 0.95
    rhs : float, optional
        Add a z test that the function has this value.
    singular_ok : bool, default False
        Allow aliased coefficients, if `g_` does not use them.
    parameterNames : sequence of str, optional
        Other names for the coefficients, in their order.

    Returns
    -------
    DataFrame
        One row, with "Estimate", "SE" and the limits. It prints as in R, and works with `tidy`.

    Examples
    --------
    >>> fit = pb.lm("dist ~ speed", data=pb.data("cars"))
    >>> pb.deltaMethod(fit, "-Intercept / speed")
                     Estimate     SE  2.5 % 97.5 %
    -Intercept/speed   4.4703 1.2805 1.9606   6.98
    """
    from pyboot.models.inference.table import DeltaTable

    if not isinstance(g_, str):
        raise bad_type("g_", "be an expression as text", g_, 'Write it as "a / b".')
    if func is not None and not isinstance(func, str):
        raise bad_type("func", "be text to label the row", func)
    vcov = either_spelling(vcov_, vcov)
    level = as_level("level", level)
    g_ = re.sub(r"\.\(Intercept\)", ".Intercept", g_)  # as in mle2's mu.(Intercept)
    estimates, names, covariance = _read_estimates(object, vcov, parameterNames)
    aliased = [name for name, value in zip(names, estimates, strict=True) if np.isnan(value)]
    if not as_flag("singular_ok", singular_ok) and aliased:
        raise PybootValueError(
            f"The coefficients {aliased} are aliased or missing, which may change what the others "
            "mean. Drop them from the model, or give singular_ok=True."
        )

    value, gradient = _evaluate(g_, dict(zip(names, estimates, strict=True)), constants, envir)
    error = _standard_error(gradient, names, covariance)
    if not np.isfinite([value, error]).all():
        warn(f"{g_}, its derivative or the covariance is not finite at the estimates.")
    elif gradient and not any(gradient.values()):
        warn(f"{g_} is flat at the estimates, so the delta method's standard error of 0 is void.")

    with np.errstate(all="ignore"):
        margin = error * qnorm((1 - level) / 2, lower_tail=False)
        row = [value, error, value - margin, value + margin]
        columns = ["Estimate", "SE", *percent_labels(level)]
        if rhs is not None:
            null = as_number("rhs", rhs)
            z = (value - null) / error
            row += [null, z, 2 * pnorm(-abs(z))]
            columns += ["Hypothesis", "z value", "Pr(>|z|)"]
    return DeltaTable([row], [_label(g_) if func is None else func], columns)


def _read_estimates(object: Any, vcov: Any, renamed: Any) -> tuple[FloatArray, list[str], Any]:
    """The estimates, their names, and their covariance, with NaN where `vcov` has no entry."""
    is_vector = isinstance(object, Mapping | np.ndarray | list | tuple)
    is_vector = is_vector or is_instance(object, "pandas", "Series")
    if is_vector and vcov is None:
        raise bad_type("vcov_", "be given with a vector of estimates", vcov)
    named = object if is_vector else generics.coef(object)
    if not is_vector and np.ndim(named) != 1:
        raise bad_type("object", "be a fit with one vector of coefficients", object)
    estimates, own = as_vector("object", named), names_of(named)
    names = own if renamed is None else _as_names(renamed, len(estimates))
    if names is None or len(names) != len(estimates) or len(set(names)) < len(names):
        fix = "Give a dict, or parameterNames=."
        raise bad_value("object", "have a name of its own for each estimate", object, fix)

    matrix = given_covariance(object, vcov)
    if isinstance(matrix, float | int) or (len(names) == 1 and np.shape(matrix) == (1,)):
        matrix = np.reshape(matrix, (1, 1))
    labels = list(matrix.columns) if is_instance(matrix, "pandas", "DataFrame") else []
    is_by_new_names = own is None or (set(labels) <= set(names) and not set(labels) <= set(own))
    covered, entries = covariance_for(names if is_by_new_names else own or names, matrix)
    if not np.allclose(
        entries, entries.T, 1e-4, 1e-8 * abs(np.nan_to_num(entries)).max(initial=0), True
    ):
        raise bad_value("vcov_", "be symmetric", matrix)
    covariance = with_aliased(entries, np.array(covered), len(names))
    if vcov is None:  # a fit's own covariance leaves out the parameters that it held fixed
        is_fixed = ~np.isin(np.arange(len(names)), covered) & ~np.isnan(estimates)
        covariance = np.where(is_fixed | is_fixed[:, None], 0.0, covariance)
    return estimates, names, covariance


def _as_names(names: Any, count: int) -> list[str]:
    given = list(names) if np.iterable(names) and not isinstance(names, str) else [names]
    if (
        not all(isinstance(name, str) for name in given)
        or not len(set(given)) == len(given) == count
    ):
        raise bad_value("parameterNames", f"be {count} different names", names)
    return [str(name) for name in given]


def _evaluate(text: str, estimates: dict[str, Any], constants: Any, envir: Any) -> Differential:
    known = {} if constants is None else _as_constants(constants, estimates)
    if envir is not None and not isinstance(envir, Mapping):
        raise bad_type("envir", "be a dict of numbers", envir)
    scope = Scope(Table("constants", None), {**(envir or {}), **known})

    def look_up(name: str) -> Differential:
        if name not in estimates and name.replace("Intercept", "(Intercept)") in estimates:
            name = name.replace("Intercept", "(Intercept)")
        if name not in estimates:
            return Differential(np.float64(_outside_number(name, scope, list(estimates))), {})
        if np.isnan(estimates[name]):
            raise PybootValueError(f"g_ uses {name!r}, which is aliased and has no estimate.")
        return Differential(estimates[name], {name: 1.0})

    result = differentiate(parse_expression(text), look_up)
    if not result.gradient:
        raise bad_value("g_", f"use one of the coefficients {list(estimates)}", text)
    return result


def _as_constants(constants: Any, estimates: dict[str, Any]) -> dict[str, float]:
    names, values = names_of(constants), as_vector("constants", constants)
    if len(values) != len(names or ()):
        raise bad_type("constants", "be a dict of single numbers", constants)
    for name in estimates.keys() & set(names or ()):
        raise PybootValueError(f"{name!r} is both a coefficient and in constants. Rename one.")
    return dict(zip(names or (), values.tolist(), strict=True))


def _outside_number(name: str, scope: Scope, coefficients: list[str]) -> float:
    try:
        return as_number(name, scope.value(name))
    except PybootError:
        spelt = ", ".join(map(quote_name, coefficients))
        raise PybootValueError(
            f"g_ uses {name!r}, which is neither a coefficient ({spelt}) nor one finite number in "
            f"constants or among the caller's variables. {suggestion(name, coefficients)}".rstrip()
        ) from None


@np.errstate(all="ignore")
def _standard_error(gradient: dict[str, float], names: list[str], covariance: FloatArray) -> Any:
    used, slopes = [names.index(name) for name in gradient], np.array(list(gradient.values()))
    block = covariance[np.ix_(used, used)]
    size = abs(slopes).max() or 1.0  # so that a steep function's variance does not overflow
    slopes = slopes / size
    variance = slopes @ block @ slopes
    if variance < -_ROUNDING * (abs(slopes) @ abs(block) @ abs(slopes)):
        raise PybootValueError("vcov_ must be a covariance matrix, but gives a negative variance.")
    return size * math.sqrt(max(variance, 0.0))


def _label(text: str) -> str:
    return re.sub(r"(?<![\w.`])\(Intercept\)", "Intercept", parse_expression(text).text)
