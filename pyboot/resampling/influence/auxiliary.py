"""The small functions that the boot package offers for use inside statistics."""

from __future__ import annotations

from typing import Any

import numpy as np

from pyboot.core.checks import as_flag
from pyboot.core.coerce import as_floats, as_vector
from pyboot.core.errors import bad_value
from pyboot.core.types import FloatArray
from pyboot.descriptive.sums_kernel import mean, row_totals, total
from pyboot.distributions import plogis, qlogis

_LEAST_VARIANCE_SHARE = 1e-6  # of the mean square; below it, under ten digits are left


def corr(d: Any, w: Any = None) -> float:
    """The weighted correlation of the first two columns of `d`. R: ``boot::corr``.

    Parameters
    ----------
    d : matrix or DataFrame
    w : array_like, optional
        One weight a row, equal by default; they need not sum to 1.

    Examples
    --------
    >>> round(pb.corr(pb.data("cd4")), 6)
    0.723165
    """
    pair = first_two_columns(d)
    weights = np.full(len(pair), 1 / len(pair)) if w is None else as_vector("w", w)
    if len(weights) != len(pair):
        raise bad_value("w", f"have one weight for each of the {len(pair)} rows", w)
    with np.errstate(all="ignore"):
        value, is_accurate = _from_raw_moments(pair, weights)
        if not is_accurate:
            # Measured from a row that counts, a constant column is exactly 0, and far from the
            # origin no digits cancel.
            shifted = pair - pair[weights.argmax()]
            value, _ = _from_raw_moments(shifted / np.abs(shifted).max(axis=0), weights)
    return value


def _from_raw_moments(pair: FloatArray, weights: FloatArray) -> tuple[float, bool]:
    """The textbook formula, which gives R's bits, and whether enough digits survive in it."""
    x, y = pair.T
    total, *others = row_totals(np.array([np.ones(len(x)), x, y, x * x, y * y, x * y]) * weights)
    mean_x, mean_y, xx, yy, xy = np.divide(others, total)
    var_x, var_y = xx - mean_x * mean_x, yy - mean_y * mean_y
    is_accurate = (
        min(var_x / xx, var_y / yy) > _LEAST_VARIANCE_SHARE and 1e-300 < var_x * var_y < np.inf
    )
    return float((xy - mean_x * mean_y) / np.sqrt(var_x * var_y)), bool(is_accurate)


def first_two_columns(d: Any) -> FloatArray:
    is_wide = len(getattr(d, "shape", ())) == 2 and d.shape[1] > 2
    table = as_floats("d", getattr(d, "iloc", d)[:, :2] if is_wide else d)
    if isinstance(d, dict):
        table = table.T
    if table.ndim != 2 or table.shape[1] < 2 or len(table) == 0:
        raise bad_value("d", "have two columns and some rows", d)
    return table[:, :2]


def cum3(a: Any, b: Any = None, c: Any = None, unbiased: bool = True) -> float:
    """The third cumulant of `a`, or the joint one of `a`, `b` and `c`. R: ``boot::cum3``.

    Parameters
    ----------
    a, b, c : array_like
        Of equal length; `b` and `c` are `a` by default.
    unbiased : bool, default True
        Divide by ``(n - 1) * (n - 2) / n`` rather than by ``n``.

    Examples
    --------
    >>> pb.cum3([1, 2, 3, 10])
    120.0
    """
    first = as_vector("a", a)
    n, unbiased = len(first), as_flag("unbiased", unbiased)
    fewest = 3 if unbiased else 1
    if n < fewest:
        raise bad_value("a", f"have a length of at least {fewest}", a)
    product = np.ones(n)
    with np.errstate(all="ignore"):
        for name, value in (("a", first), ("b", b), ("c", c)):
            vector = first if value is None else as_vector(name, value)
            if len(vector) != n:
                raise bad_value(name, f"be as long as a ({n})", value)
            product *= vector - mean(vector)
    return float(total(product)) * (n / ((n - 1) * (n - 2)) if unbiased else 1 / n)


def logit(p: Any) -> Any:
    """The log-odds ``log(p / (1 - p))``. R: ``boot::logit``.

    Parameters
    ----------
    p : array_like
        Probabilities.

    Examples
    --------
    >>> pb.logit([0.5, 0.75, 1]).round(4)
    array([0.    , 1.0986,    inf])
    """
    return qlogis(p)


def inv_logit(x: Any) -> Any:
    """The probability whose log-odds are `x`. R: ``boot::inv.logit``.

    Parameters
    ----------
    x : array_like
        Log-odds.

    Examples
    --------
    >>> pb.inv_logit(0)
    0.5
    """
    return plogis(x)
