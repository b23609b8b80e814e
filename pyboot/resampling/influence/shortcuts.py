"""The jackknife of our own summaries, found without n evaluations."""

from __future__ import annotations

import contextlib
import inspect
import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from pyboot.core.coerce import as_floats
from pyboot.core.types import FloatArray, IntArray
from pyboot.descriptive import moments, quantiles
from pyboot.resampling.influence.auxiliary import corr, first_two_columns

_FEWEST_VALUES = 100  # below this, n evaluations cost little
_FEWEST_WEIGHTS = 1000  # below this, a derivative is found as in R, with R's rounding error
_ROUNDING = 1e-12  # relative


def without_each(summary: Any, data: Any, args: Any, kwargs: dict[str, Any]) -> FloatArray | None:
    """A row for each value: ``summary(others, *args, **kwargs)``. None if there is no shortcut."""
    rule = next((rule for known, rule in _RULES.items() if known is summary), None)
    if rule is None or len(getattr(data, "shape", ())) != 1 or len(data) < _FEWEST_VALUES:
        return None

    def with_options(x: Any) -> Any:
        return summary(x, *args, **kwargs)

    whole, values = with_options(data), as_floats("data", data)  # the call checks the options
    # Python cannot bind every call that R's matching allows, and an exact sum may overflow a float.
    with contextlib.suppress(TypeError, OverflowError):
        call = inspect.signature(summary).bind(values, *args, **kwargs)
        call.apply_defaults()
        options = call.arguments
        kept = ~np.isnan(values) if options["na_rm"] else np.full(len(values), True)
        is_plain = all(options.get(name) is None for name in ("axis", "use", "w", "y"))
        is_plain = is_plain and not options.get("more")
        if is_plain and kept.sum() >= _FEWEST_VALUES and np.isfinite(values[kept]).all():
            table = np.tile(np.asarray(whole), (len(values), 1))
            found = rule(values[kept], with_options, options)
            table[kept] = np.reshape(found, (kept.sum(), -1))
            return table if _bears_out(table, values, with_options) else None
    return None


def _bears_out(table: FloatArray, values: FloatArray, summary: Any) -> bool:
    """Whether three rows of `table` are what the summary itself gives without those values.

    They are not if it loses digits, as R's variance does far from 0. Exact figures would then be
    compared with an inexact one for the whole sample, and their differences would be biased.
    """
    rows = [0, len(values) // 2, len(values) - 1]
    direct = np.reshape([summary(np.delete(values, row)) for row in rows], (3, -1))
    slack = _ROUNDING * np.median(np.abs(table[:, 0]))
    return np.allclose(table[rows], direct, _ROUNDING, np.nan_to_num(slack), equal_nan=True)


# R adds in extended precision, so its sums are nearly always the exact ones, rounded once. We take
# each value out of an exact sum, in Python's integers, where no digits can cancel.


def _as_integers(values: FloatArray) -> tuple[Any, int]:
    """Integers of any size, and the power of 2 by which to divide them to get `values`."""
    fractions, exponents = np.frexp(values)
    lowest = min(int(exponents.min()), 0)
    digits = np.ldexp(fractions, 53).astype(np.int64).astype(object)
    return digits << (exponents - lowest).astype(object), 2 ** (53 - lowest)


def _sums(values: FloatArray, summary: Any, options: dict[str, Any]) -> Any:
    x, unit = _as_integers(values)
    return (x.sum() - x) / unit


def _means(values: FloatArray, summary: Any, options: dict[str, Any]) -> Any:
    """Trimmed means too: deleting a trimmed value acts as deleting the nearest one that is kept."""
    n, trim = len(values), max(float(options.get("trim", 0)), 0)
    if trim >= 0.5:
        return _quantiles(values, summary, options)
    cut = math.floor((n - 1) * trim)
    order, (x, unit) = np.argsort(values), _as_integers(values)
    middle = x[order[cut : n - cut]]
    return (middle.sum() - np.clip(x, middle[0], middle[-1])) / (unit * (len(middle) - 1))


def _variances(values: FloatArray, summary: Any, options: dict[str, Any]) -> FloatArray:
    (x, unit), m = _as_integers(values), len(values) - 1
    squares = x * x
    scaled = m * (squares.sum() - squares) - (x.sum() - x) ** 2
    return np.array(scaled / (unit**2 * m * (m - 1)), dtype=np.float64)


# A quantile depends only on whether the deleted value lies below, above or next to it. So one
# evaluation serves each class of values that lie alike.


def _rank_classes(values: FloatArray, probs: Any) -> list[IntArray]:
    """Group the positions by rank: each one near a quantile alone, and each run between those."""
    n = len(values)
    near = np.add.outer(np.nan_to_num(as_floats("probs", probs)) * n, np.arange(-3, 4))
    return np.split(np.argsort(values), np.unique(near.clip(1, n - 1).astype(np.int64)))


def _once_per_class(values: FloatArray, summary: Any, classes: Any) -> FloatArray:
    table = np.empty((len(values), np.size(summary(values))))
    for alike in filter(len, classes):
        table[alike] = summary(np.delete(values, alike[0]))
    return table


def _quantiles(values: FloatArray, summary: Any, options: dict[str, Any]) -> FloatArray:
    return _once_per_class(values, summary, _rank_classes(values, options.get("probs", 0.5)))


def _mads(values: FloatArray, summary: Any, options: dict[str, Any]) -> FloatArray:
    def classes() -> Iterator[IntArray]:
        for alike in _rank_classes(values, 0.5):
            centre = options["center"]
            if centre is None:
                centre = moments.median(np.delete(values, alike[0]))
            for as_far in _rank_classes(np.abs(values - centre), 0.5):
                yield np.intersect1d(alike, as_far, assume_unique=True)

    return _once_per_class(values, summary, classes())


_RULES: dict[Any, Callable[[FloatArray, Any, dict[str, Any]], Any]] = {
    moments.sum: _sums,
    moments.mean: _means,
    moments.weighted_mean: _means,
    moments.var: _variances,
    moments.sd: lambda *arguments: np.sqrt(_variances(*arguments)),
    moments.median: _quantiles,
    quantiles.quantile: _quantiles,
    quantiles.IQR: lambda values, iqr, _: _quantiles(values, iqr, {"probs": (0.25, 0.75)}),
    quantiles.mad: _mads,
}


@np.errstate(all="ignore")
def weight_slopes(summary: Any, data: Any, strata: IntArray, step: float) -> FloatArray | None:
    """How `weighted_mean` or `corr` changes, over `step`, as that weight moves to each unit.

    Both are functions of weighted means, and those move linearly. None if there is no shortcut.
    """
    if len(strata) < _FEWEST_WEIGHTS:
        return None
    if summary is corr:
        pair = first_two_columns(data)
        x, y = ((pair - pair.mean(axis=0)) / pair.std(axis=0)).T
        terms = [x, y, x * x, y * y, x * y]
    elif summary is moments.weighted_mean and len(getattr(data, "shape", ())) == 1:
        values = as_floats("data", data)
        terms = [values - values.mean()]
    else:
        return None
    by_stratum = np.array([np.bincount(strata, term) for term in terms]) / np.bincount(strata)
    means = by_stratum.mean(axis=1, keepdims=True)
    slopes = (terms - by_stratum[:, strata]) / by_stratum.shape[1]
    if summary is corr:
        slopes = (_correlation(*(means + step * slopes)) - _correlation(*means)) / step
    return slopes.ravel() if np.isfinite(slopes).all() else None


def _correlation(x: Any, y: Any, xx: Any, yy: Any, xy: Any) -> Any:
    return (xy - x * y) / np.sqrt((xx - x * x) * (yy - y * y))
