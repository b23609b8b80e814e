"""Small functions of base R: ``fivenum``, ``cov2cor``, ``round`` and ``signif``."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from pyboot.core.checks import as_count, as_flag
from pyboot.core.coerce import as_floats, as_vector, is_instance, is_polars, names_of
from pyboot.core.errors import bad_value, warn
from pyboot.core.labels import labelled_matrix
from pyboot.core.named_array import named_if_any
from pyboot.core.printing import round_decimals, rounding
from pyboot.core.types import FloatArray


def fivenum(x: Any, na_rm: bool = True) -> FloatArray:
    """Tukey's minimum, lower hinge, median, upper hinge and maximum. R: ``stats::fivenum``.

    Parameters
    ----------
    x : array_like
    na_rm : bool, default True

    Examples
    --------
    >>> pb.fivenum([1, 2, 4, 8, 16, 32])
    array([ 1.,  2.,  6., 16., 32.])
    """
    ordered = np.sort(as_floats("x", x), axis=None)
    n = int(ordered.searchsorted(np.nan))
    if (not as_flag("na_rm", na_rm) and n < len(ordered)) or n == 0:
        return np.full(5, np.nan)
    hinge = (n + 3) // 2 / 2 - 1
    places = (0, hinge, (n - 1) / 2, n - 1 - hinge, n - 1)
    pairs = [(ordered.item(math.floor(k)), ordered.item(math.ceil(k))) for k in places]
    return np.array([a if a == b else a / 2 + b / 2 for a, b in pairs])


def cov2cor(V: Any) -> Any:
    """Scale a covariance matrix to a correlation matrix. R: ``stats::cov2cor``.

    Parameters
    ----------
    V : square matrix
        A DataFrame keeps its labels.

    Examples
    --------
    >>> pb.cov2cor([[4, 3], [3, 9]])
    array([[1. , 0.5],
           [0.5, 1. ]])
    """
    matrix = as_floats("V", V)
    if matrix.ndim != 2 or len(matrix) != matrix.shape[1] or not matrix.size:
        raise bad_value("V", "be a square matrix", V)
    variances = matrix.diagonal()
    if not all(0 < variance < math.inf for variance in variances.tolist()):
        warn("diag(V) had non-positive or NA entries; the non-finite result may be dubious")
    with np.errstate(all="ignore"):
        scales = np.sqrt(1 / variances)
        correlations = scales[:, None] * matrix * scales
    correlations.flat[:: len(matrix) + 1] = 1
    if is_instance(V, "pandas", "DataFrame"):
        return labelled_matrix(correlations, V.index, V.columns)
    return correlations


def round(x: Any, digits: int = 0) -> Any:
    """Round to decimal places, as R does. R: ``base::round``.

    Python's and NumPy's ``round`` each differ from R's on some numbers that end in 5.

    Parameters
    ----------
    x : a number, an array, a Series or a DataFrame
        Labels are kept, and so are a DataFrame's columns that are not numbers.
    digits : int, default 0
        Negative for tens, hundreds and so on.

    Examples
    --------
    >>> pb.round([0.15, 0.25, 0.35, 0.45, 0.65], 1)
    array([0.1, 0.2, 0.3, 0.4, 0.7])
    """
    places = as_count("digits", digits, -400, 400)
    if isinstance(x, float):
        return _rounded_number(float(x), places)
    return _with_labels(x, lambda values: _rounded(values, places), keeps_integers=places >= 0)


def signif(x: Any, digits: int = 6) -> Any:
    """Round to significant digits; `x` is as in `round`. R: ``base::signif``.

    Examples
    --------
    >>> pb.signif([1.5987, 0.0090297, 123.4], 3).tolist()
    [1.6, 0.00903, 123.0]
    """
    count = as_count("digits", digits, 1, 22)
    return _with_labels(x, lambda values: rounding.signif(values, count), keeps_integers=False)


def _with_labels(x: Any, rule: Callable[[FloatArray], Any], keeps_integers: bool) -> Any:
    """Round the numbers in `x` by `rule`, and keep its labels and its other columns."""
    if is_instance(x, "pandas", "DataFrame"):
        table = x.copy()
        for k, dtype in enumerate(x.dtypes):
            if dtype.kind in "fiu":
                table.isetitem(k, _with_labels(x.iloc[:, k], rule, keeps_integers))
        return table
    is_whole = getattr(getattr(x, "dtype", None), "kind", "") in ("i", "u") or type(x) is int
    if is_whole and keeps_integers:
        return x.copy() if hasattr(x, "copy") else x
    if is_instance(x, "pandas", "Series"):
        return type(x)(rule(as_vector("x", x)), x.index, name=x.name)
    if is_polars(x) and hasattr(x, "columns"):
        numbers = [column for column in x if column.dtype.is_numeric()]
        columns = {c.name: _with_labels(c.to_numpy(), rule, keeps_integers) for c in numbers}
        return x.with_columns(**columns)
    rounded = rule(as_floats("x", x))
    has_names = isinstance(x, Mapping | np.ndarray) and np.ndim(rounded) == 1
    return named_if_any(rounded, names_of(x)) if has_names else rounded


def _rounded_number(x: float, places: int) -> float:
    """`_rounded` for one number, without NumPy."""
    if 0 <= places <= 15 and abs(x) < 1e12:
        scaled = x * 10.0**places
        whole = math.floor(scaled + 0.5)
        if abs(scaled - whole) + abs(whole) * 1e-12 < 0.4999:
            return math.copysign(whole / 10.0**places, x)
    return float(round_decimals(x, places))


def _rounded(values: FloatArray, places: int) -> Any:
    """Plain scaling where the nearer decimal is beyond doubt, and R's careful rule elsewhere."""
    if not (0 <= places <= 15 and values.ndim):
        return round_decimals(values, places)
    with np.errstate(all="ignore"):
        scaled = values * 10.0**places
        whole = np.rint(scaled)
        is_plain = np.abs(scaled - whole) + np.abs(whole) * 1e-12 < 0.4999
    whole /= 10.0**places
    if places and not is_plain.all():
        whole[~is_plain] = round_decimals(values[~is_plain], places)
    return whole
