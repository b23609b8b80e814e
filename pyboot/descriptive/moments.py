"""Sums, means, variances and medians, with R's bits.

`sum` and `mean` first try the commonest call, a plain vector and no options, since they sit
inside objectives that run millions of times.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy import ndarray

from pyboot.core.checks import as_flag, as_number
from pyboot.core.errors import bad_type, bad_value
from pyboot.core.named_array import named_if_any
from pyboot.core.types import FloatArray
from pyboot.descriptive import rowwise, sums_kernel
from pyboot.descriptive.axes import (
    DOUBLE,
    all_values,
    along,
    as_numbers,
    is_logical,
    paired_along,
    reduced_labels,
    unwrapped,
)
from pyboot.descriptive.covariance import cov

_INTEGER = np.dtype(np.int64)
_NO_TRIM = 0  # tested by identity, which is quick and safe whatever was passed


def sum(x: Any = (), *more: Any, na_rm: bool = False, axis: int | None = None) -> Any:
    """Add up all the values, in extended precision. R: ``sum``.

    Parameters
    ----------
    x, *more : array_like
        As in R, further positional arguments are more values to add, not an axis.
    na_rm : bool, default False
        Drop missing values. Otherwise one of them makes the result NaN.
    axis : int, optional
        Sum a single array along this axis.

    Returns
    -------
    float, or an array with `axis`

    Examples
    --------
    >>> pb.sum([0.1] * 10)
    1.0
    >>> pb.sum([[1, 2], [3, np.nan]], axis=0, na_rm=True)
    array([4., 2.])
    """
    if axis is not None:
        if more:
            raise bad_value("axis", "be None when several arrays are summed", axis)
        return along(axis, rowwise.row_sums, x, na_rm)
    if type(x) is ndarray and x.ndim == 1 and na_rm is False and not more:
        if x.dtype is DOUBLE or x.dtype is _INTEGER:
            return sums_kernel.total(x)
        if x.dtype.kind == "b":
            return float(np.count_nonzero(x))
    result = sums_kernel.total(all_values(as_numbers("x", x), na_rm))
    for part in more:
        result += sum(part, na_rm=na_rm)
    return result


def mean(x: Any, trim: float = 0, na_rm: bool = False, *, axis: int | None = None) -> Any:
    """The arithmetic mean, or a trimmed one. R: ``mean``.

    It can be given to `boot` as the statistic. Unlike ``np.mean`` it has R's last bit, which
    matters wherever replicates are compared with the estimate. Integers are averaged as the
    doubles of ``c(1, 2, 3)`` are, whatever their dtype.

    Parameters
    ----------
    x : array_like
    trim : float, default 0
        The share of values to drop at each end. From 0.5 on, the result is the median.
    na_rm : bool, default False
        Drop missing values. Otherwise one of them makes the result NaN.
    axis : int, optional
        Average along this axis: ``axis=0`` is R's ``apply(x, 2, mean)``.

    Returns
    -------
    float, or an array with `axis`

    Examples
    --------
    >>> pb.mean([1, 2, 3, 4, 100]), pb.mean([1, 2, 3, 4, 100], trim=0.2)
    (22.0, 3.0)
    >>> pb.mean(pb.data("cars"), axis=0)
    speed  dist
    15.40 42.98
    """
    if trim is _NO_TRIM and axis is None:
        plain = x if type(x) is ndarray else unwrapped(x)
        is_vector = type(plain) is ndarray and plain.ndim == 1
        if is_vector and na_rm is False and (plain.dtype is DOUBLE or plain.dtype is _INTEGER):
            return sums_kernel.mean(plain)
        values = all_values(x, na_rm)
        if is_logical(plain):
            return float(rowwise.row_plain_means(values[None])[0])
        return sums_kernel.mean(values)
    share = _as_trim(trim)
    if share >= 0.5:
        return median(x, na_rm, axis=axis)
    average = rowwise.row_plain_means if is_logical(x) else rowwise.row_means

    def of_rows(rows: FloatArray) -> FloatArray:
        return average(rowwise.trimmed_rows(rows, share) if share > 0 else rows)

    return along(axis, of_rows, x, na_rm)


def _as_trim(trim: Any) -> float:
    if isinstance(trim, bool | np.bool_):
        raise bad_type("trim", "be a share from 0 to 0.5", trim, "To drop NaNs, use na_rm=True.")
    return as_number("trim", trim)


def median(x: Any, na_rm: bool = False, *, axis: int | None = None) -> Any:
    """The middle value, or the mean of the middle two. R: ``median``.

    It can be given to `boot` as the statistic.

    Parameters
    ----------
    x : array_like
    na_rm : bool, default False
        Drop missing values. Otherwise one of them makes the result NaN.
    axis : int, optional

    Returns
    -------
    float, or an array with `axis`

    Examples
    --------
    >>> pb.median(pb.data("airquality")["Ozone"], na_rm=True)
    31.5
    """
    if axis is not None:
        return along(axis, rowwise.row_medians, x, na_rm)
    ordered = all_values(x, na_rm).copy()
    ordered.sort()
    half, is_odd = divmod(len(ordered), 2)
    if len(ordered) == 0 or math.isnan(ordered[-1]):
        return math.nan
    return float(ordered[half]) if is_odd else sums_kernel.mean(ordered[half - 1 : half + 1])


def var(
    x: Any, y: Any = None, na_rm: bool = False, use: str | None = None, *, axis: int | None = None
) -> Any:
    """The variance, with divisor n - 1; for a matrix, its columns' covariances. R: ``var``.

    It can be given to `boot` as the statistic.

    Parameters
    ----------
    x : array_like
    y : array_like, optional
        Gives the covariance of `x` and `y`.
    na_rm : bool, default False
        Drop incomplete observations.
    use : str, optional
        As in `cov`; it replaces `na_rm`.
    axis : int, optional
        Variances along this axis: ``axis=0`` is R's ``apply(x, 2, var)``.

    Returns
    -------
    float, array or DataFrame

    Examples
    --------
    >>> pb.var([1, 2, 3, 6])
    4.666666666666667
    >>> pb.var([[1, 2], [3, 6]], axis=0)
    array([2., 8.])
    """
    if y is None and use is None:
        if axis is not None:
            return along(axis, rowwise.row_variances, x, na_rm)
        values = as_numbers("x", x)
        if values.ndim < 2:
            return _variance(all_values(values, na_rm))
    if use is None:
        use = "na.or.complete" if as_flag("na_rm", na_rm) else "everything"
    elif as_flag("na_rm", na_rm) and use in ("everything", "all.obs"):
        raise bad_value("use", "drop missing values when na_rm=True", use, "Give only one of them.")
    return cov(x, x if y is None and np.ndim(x) < 2 else y, use, axis=axis)


def sd(x: Any, na_rm: bool = False, *, axis: int | None = None) -> Any:
    """The standard deviation, with divisor n - 1. R: ``sd``.

    It can be given to `boot` as the statistic.

    Parameters
    ----------
    x : array_like
    na_rm : bool, default False
        Drop missing values. Otherwise one of them makes the result NaN.
    axis : int, optional
        ``axis=0`` is R's ``apply(x, 2, sd)``.

    Returns
    -------
    float, or an array with `axis`

    Examples
    --------
    >>> pb.sd([2, 4, 6])
    2.0
    """
    if axis is not None:
        return along(axis, rowwise.row_sds, x, na_rm)
    return math.sqrt(_variance(all_values(x, na_rm)))


def _variance(values: FloatArray) -> float:
    return sums_kernel.variance(values) if len(values) > 1 else math.nan


@np.errstate(all="ignore")
def weighted_mean(x: Any, w: Any = None, *, na_rm: bool = False, axis: int | None = None) -> Any:
    """The mean of `x` with weights `w`. R: ``weighted.mean``.

    Parameters
    ----------
    x : array_like
    w : array_like, optional
        One weight for each value. With `axis`, `x` or `w` may be a vector along that axis.
    na_rm : bool, default False
        Drop the missing values of `x` with their weights. A missing weight still gives NaN.
    axis : int, optional

    Returns
    -------
    float, or an array with `axis`

    Examples
    --------
    >>> pb.weighted_mean([1, 2, 10], [2, 1, 1])
    3.5
    """
    if axis is None:
        values = all_values(x)
        weights = np.ones_like(values) if w is None else all_values(w, name="w")
        if len(weights) != len(values):
            raise bad_value("w", f"have one weight for each of {len(values)} values", w)
        top, bottom = sums_kernel.total(values * weights), sums_kernel.total(weights)
        if na_rm is False and math.isfinite(top) and bottom:  # no value needs leaving out
            return top / bottom
    else:
        values = as_numbers("x", x)
        weights = np.ones_like(values) if w is None else as_numbers("w", w)
        values, weights = paired_along(axis, values, weights, "w")
    if as_flag("na_rm", na_rm):
        weights = np.where(np.isnan(values), 0.0, weights)
    terms = np.where(weights == 0, 0.0, values * weights)
    result = np.divide(sum(terms, axis=axis), sum(weights, axis=axis))
    return named_if_any(result, reduced_labels(x, axis)) if result.ndim else float(result)
