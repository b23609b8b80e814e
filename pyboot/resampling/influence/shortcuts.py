"""How far our own summaries move without each value, found without n evaluations."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from pyboot.core.types import FloatArray
from pyboot.descriptive.moments import median, sd, var
from pyboot.resampling.statistic.evaluator import Evaluator
from pyboot.resampling.statistic.summaries import summary_name

_FEWEST_VALUES = 100  # below this, n evaluations cost little and round as R's do


def deletion_changes(evaluator: Evaluator) -> FloatArray | None:
    """The summary without each unit, less that of all; None if there is no shortcut."""
    name, options = summary_name(evaluator.statistic), evaluator.kwargs
    is_vector = len(getattr(evaluator.data, "shape", ())) == 1 and evaluator.clusters is None
    if name is None or not is_vector or not options.keys() <= {"na_rm"}:
        return None
    values = evaluator.values
    kept = ~np.isnan(values)
    if kept.sum() < _FEWEST_VALUES or not (kept.all() or options.get("na_rm")):
        return None
    changes = np.zeros(len(values))
    with np.errstate(all="ignore"):
        changes[kept] = _CHANGES[name](values[kept])
    return changes if np.isfinite(changes).all() else None


def deviations(values: FloatArray) -> FloatArray:
    """The values less their mean; a second pass removes the rounding of the first."""
    once = values - values.mean()
    centred: FloatArray = once - once.mean()
    return centred


def _of_mean(values: FloatArray) -> FloatArray:
    return -deviations(values) / (len(values) - 1)


def _of_median(values: FloatArray) -> FloatArray:
    """It matters only whether the deleted value is below, at or above the middle."""
    order, middle = np.argsort(values), len(values) // 2
    changes, whole = np.empty(len(values)), median(values)
    for alike in np.split(order, [middle, middle + 1]):
        changes[alike] = median(np.delete(values, alike[0])) - whole
    return changes


def _of_variance(values: FloatArray) -> FloatArray:
    """A value takes n / (n - 1) times its squared deviation out of the sum of squares."""
    n = len(values)
    changes: FloatArray = (var(values) - n / (n - 1) * deviations(values) ** 2) / (n - 2)
    return changes


def _of_sd(values: FloatArray) -> FloatArray:
    variance, shifts = var(values), _of_variance(values)
    if variance == 0:
        return np.zeros(len(values))
    changes: FloatArray = shifts / (np.sqrt(variance + shifts) + np.sqrt(variance))
    for outlier in np.flatnonzero(shifts < -variance / 2):  # variance + shifts has cancelled
        changes[outlier] = sd(np.delete(values, outlier)) - sd(values)
    return changes


_CHANGES: dict[str, Callable[[FloatArray], FloatArray]] = {
    "mean": _of_mean,
    "median": _of_median,
    "sd": _of_sd,
    "var": _of_variance,
}
