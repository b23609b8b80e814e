"""Sample quantiles, and the spreads built on them."""

from __future__ import annotations

import functools
import sys
from typing import Any

import numpy as np

from pyboot.core.checks import as_count, as_flag, as_number
from pyboot.core.coerce import as_floats, is_frame
from pyboot.core.errors import PybootValueError, bad_value
from pyboot.core.labels import labelled_matrix
from pyboot.core.named_array import named_if_any
from pyboot.core.printing import format_numbers
from pyboot.core.types import FloatArray, IntArray
from pyboot.descriptive.axes import (
    all_values,
    along,
    as_axis,
    as_numbers,
    as_rows,
    of_rows_present,
    reduced_labels,
)
from pyboot.descriptive.rowwise import row_medians

_EPSILON = sys.float_info.epsilon
_QUARTILES = np.array([0.25, 0.75])

# For the continuous types, the k-th of n values is the quantile at (k - a) / (n + 1 - a - b).
_PLOTTING_CONSTANTS = {
    4: (0, 1),
    5: (1 / 2, 1 / 2),
    6: (0, 0),
    8: (1 / 3, 1 / 3),
    9: (3 / 8, 3 / 8),
}


def quantile(
    x: Any,
    probs: Any = (0, 0.25, 0.5, 0.75, 1),
    na_rm: bool = False,
    names: bool = True,
    type: int = 7,
    digits: int = 7,
    fuzz: float | None = None,
    *,
    axis: int | None = None,
) -> Any:
    """Sample quantiles of any of the nine types. R: ``quantile``.

    Parameters
    ----------
    x : array_like
    probs : float or sequence of float
        Probabilities from 0 to 1; by default the extremes and the quartiles.
    na_rm : bool, default False
        Drop missing values. Otherwise, as in R, they are an error.
    names : bool, default True
        Name the quantiles "2.5%" and so on.
    type : int, default 7
        The definition, from 1 to 9, as numbered by Hyndman and Fan.
    digits : int, default 7
        Significant digits in the names.
    fuzz : float, optional
        A position within this relative distance of a whole number counts as whole. By default 4
        machine epsilons, and 0 for type 7.
    axis : int, optional
        ``axis=0`` is R's ``apply(x, 2, quantile, probs)``: one row for each probability.

    Returns
    -------
    NamedArray, or a float if `probs` is one number
        With `axis`, an array, which is labelled if `x` is a DataFrame.

    References
    ----------
    Hyndman and Fan (1996). Sample quantiles in statistical packages. The American Statistician
    50, 361-365.

    Examples
    --------
    >>> pb.quantile(pb.data("cars")["dist"], [0.025, 0.5, 0.975])
      2.5%    50%  97.5%
     5.350 36.000 92.775
    >>> pb.quantile([1, 2, 3, 10], 0.75, type=6)
    8.25
    """
    given = as_floats("probs", probs)
    levels = _as_probabilities(given)
    if fuzz is not None and not 0 <= (fuzz := as_number("fuzz", fuzz)) < 1:
        raise bad_value("fuzz", "be at least 0 and below 1", fuzz)
    of_rows = functools.partial(
        row_quantiles, probs=levels, kind=as_count("type", type, 1, 9), fuzz=fuzz
    )
    digits = as_count("digits", digits, 1, 22)
    is_named = as_flag("names", names) and given.ndim > 0
    labels = _percent_labels(levels.tobytes(), digits) if is_named else None
    if axis is None:
        result = of_rows(all_values(x, na_rm)[None])[0]
    else:
        values = as_numbers("x", x)
        rows, shape = as_rows(values, as_axis(axis, values.ndim))
        result = of_rows_present(of_rows, rows, na_rm).T.reshape(len(levels), *shape)
    if result.ndim == 1:
        return named_if_any(result, labels) if given.ndim else float(result[0])
    if given.ndim == 0:
        return named_if_any(result[0], reduced_labels(x, axis))
    if not is_frame(x):
        return result
    return labelled_matrix(result, labels and list(labels), reduced_labels(x, axis))


def _as_probabilities(given: FloatArray) -> FloatArray:
    probs = given.ravel(order="F")
    outside = abs(probs - 0.5) > 0.5 + 100 * _EPSILON
    if outside.any():
        first = float(probs[outside][0])
        fix = f"For the {first:g}% quantile use {first / 100:g}." if 1 < first <= 100 else ""
        raise bad_value("probs", "lie between 0 and 1", first, fix)
    return np.minimum(np.maximum(probs, 0.0), 1.0)


@functools.lru_cache(maxsize=16)
def _percent_labels(probs: bytes, digits: int) -> tuple[str, ...]:
    percents = 100 * np.frombuffer(probs)
    if len(percents) < 100:
        texts = [_percent_text(percent, digits) for percent in percents]
    else:  # R gives long lists a common number of decimals
        texts = [text.strip() for text in format_numbers(percents, digits)]
    return tuple("" if np.isnan(p) else f"{text}%" for p, text in zip(percents, texts, strict=True))


def _percent_text(percent: float, digits: int) -> str:
    """Round to `digits` significant digits, but keep the units unless that rounding gives 100."""
    text = f"{percent:.{digits}g}"
    if text == "1e+02":
        return "100"
    if percent >= 10 and digits == 1:
        return f"{percent:.0f}"
    if percent < 1:
        return np.format_float_positional(percent, digits, unique=False, fractional=False, trim="-")
    return text


@np.errstate(all="ignore")
def row_quantiles(
    rows: FloatArray, probs: FloatArray, kind: int = 7, fuzz: float | None = None
) -> FloatArray:
    """The quantiles of each row of a matrix, one column for each probability."""
    n = rows.shape[1]
    if n == 0:
        return np.full((len(rows), len(probs)), np.nan)
    ordered = np.sort(rows, axis=1)
    if np.isnan(ordered[:, -1]).any():
        raise PybootValueError("x must have no missing values. To drop them, use na_rm=True.")
    if fuzz is None:
        fuzz = 0 if kind == 7 else 4 * _EPSILON
    lower, upper, weight = _neighbours(n, probs.tobytes(), kind, fuzz)
    below, above = ordered.take(lower, axis=1), ordered.take(upper, axis=1)
    is_exact = (below == above) & ~np.isnan(weight)
    return np.where(is_exact, below, (1 - weight) * below + weight * above)


@functools.lru_cache(maxsize=16)  # a bootstrap asks the same of every resample
def _neighbours(
    n: int, probs: bytes, kind: int, fuzz: float
) -> tuple[IntArray, IntArray, FloatArray]:
    """The two sorted values that each quantile mixes, by position, and the upper one's weight."""
    rank, weight = _positions(n, np.frombuffer(probs), kind, fuzz)
    neighbours = np.nan_to_num([rank - (weight < 1), rank - (weight <= 0)])
    lower, upper = np.clip(neighbours, 0, n - 1).astype(np.int64)
    return lower, upper, np.where(np.isnan(rank), np.nan, weight)


def _positions(n: int, probs: FloatArray, kind: int, fuzz: float) -> tuple[FloatArray, FloatArray]:
    """The rank of the value at or below each quantile, and the weight of the next value."""
    if kind == 7:
        position = 1 + (n - 1) * probs
    elif kind <= 3:
        position = n * probs - (0.5 if kind == 3 else 0)
    else:
        a, b = _PLOTTING_CONSTANTS[kind]
        position = a + probs * (n + 1 - a - b)
    rank = np.floor(position * (1 + fuzz))
    excess = position - rank
    if kind == 1:
        return rank, np.where(excess > 0, 1.0, 0.0)
    if kind == 2:
        return rank, np.where(excess > 0, 1.0, 0.5)
    if kind == 3:  # at a tie, the even rank
        return rank, np.where((excess != 0) | (rank % 2 == 1), 1.0, 0.0)
    return rank, excess if kind == 7 else np.where(excess < fuzz, 0.0, excess)


def IQR(x: Any, na_rm: bool = False, type: int = 7, *, axis: int | None = None) -> Any:
    """The distance between the quartiles. R: ``IQR``.

    Parameters
    ----------
    x, na_rm, type, axis
        As in `quantile`.

    Examples
    --------
    >>> pb.IQR(pb.data("cars")["dist"])
    30.0
    """
    kind = as_count("type", type, 1, 9)

    @np.errstate(all="ignore")
    def of_rows(rows: FloatArray) -> FloatArray:
        quartiles = row_quantiles(rows, _QUARTILES, kind)
        return quartiles[:, 1] - quartiles[:, 0]

    return along(axis, of_rows, x, na_rm)


def mad(
    x: Any,
    center: float | None = None,
    constant: float = 1.4826,
    na_rm: bool = False,
    low: bool = False,
    high: bool = False,
    *,
    axis: int | None = None,
) -> Any:
    """The median absolute deviation, scaled to estimate a normal sd. R: ``mad``.

    Parameters
    ----------
    x : array_like
    center : float, optional
        By default the median.
    constant : float, default 1.4826
    na_rm : bool, default False
    low, high : bool, default False
        For an even count, take the lower or the higher of the middle deviations, not their mean.
    axis : int, optional

    Examples
    --------
    >>> pb.mad([1, 2, 4, 8, 100], constant=1)
    3.0
    """
    centre = None if center is None else as_number("center", center, finite=False)
    scale = as_number("constant", constant, finite=False)
    low, high = as_flag("low", low), as_flag("high", high)
    if low and high:
        raise bad_value("high", "be False when low is True", high)

    @np.errstate(all="ignore")
    def of_rows(rows: FloatArray) -> FloatArray:
        deviations = abs(rows - (row_medians(rows)[:, None] if centre is None else centre))
        if (low or high) and rows.shape[1] % 2 == 0:
            # One more value at the bottom or the top makes the wanted one the middle.
            deviations = np.insert(deviations, 0, 0 if low else np.inf, axis=1)
        return scale * row_medians(deviations if rows.size else rows)

    return along(axis, of_rows, x, na_rm)
