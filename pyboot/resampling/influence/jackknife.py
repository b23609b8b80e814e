"""Influence values from re-evaluating the statistic with one unit's weight changed.

Davison and Hinkley (1997), *Bootstrap Methods and their Application*, sections 2.7.2 and 2.7.3;
for strata, section 3.2.1.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from typing import Any

import numpy as np

from pyboot.core.types import FloatArray, IntArray
from pyboot.resampling.result.selection import position_of
from pyboot.resampling.statistic.evaluator import Evaluator
from pyboot.resampling.statistic.layout import Layout

DEFAULT_STEP = 0.001


def infinitesimal_values(evaluator: Evaluator, index: Any, eps: float) -> FloatArray:
    """The derivative of the statistic as weight moves to each unit from its stratum."""
    step = eps / evaluator.units
    equal_weights = evaluator.original()

    def nudged(unit: int) -> FloatArray:
        weights = np.array(equal_weights)
        weights[evaluator.strata == evaluator.strata[unit]] *= 1 - step
        weights[unit] += step
        return weights

    return _changes(evaluator, index, nudged, "with more weight on") / step


def deletion_values(evaluator: Evaluator, index: Any) -> FloatArray:
    """The usual jackknife: leave out each unit in turn.

    A statistic may offer all the answers at once, units by values, as ``deletion_changes``.
    """
    others = stratum_sizes(evaluator.strata) - 1
    if is_plain_mean(evaluator):
        position_of(index, 1, None)
        return others * _deviations(evaluator) / max(evaluator.units - 1, 1)
    if hasattr(evaluator.statistic, "deletion_changes"):
        changes = evaluator.statistic.deletion_changes[:, index]
    else:
        changes = _changes(evaluator, index, lambda unit: _recounted(evaluator, unit, 0), "without")
    # A unit alone in its stratum is in every resample, so it has no influence.
    return others * np.where(others > 0, -changes, 0.0)


def duplication_values(evaluator: Evaluator, index: Any) -> FloatArray:
    """The positive jackknife: count each unit twice in turn."""
    changes = _changes(
        evaluator, index, lambda unit: _recounted(evaluator, unit, 2), "with two copies of"
    )
    return (stratum_sizes(evaluator.strata) + 1) * changes


def single_statistic(evaluator: Evaluator, index: Any) -> tuple[float, Callable[[Any], float]]:
    """The statistic at `index`: its value on the original data, and as a function of a resample."""
    values, names = evaluator.on_original()
    column = position_of(index, len(values), names)
    aligned = dataclasses.replace(evaluator, layout=Layout.of(values, names))
    return float(values[column]), lambda resample: float(aligned(resample)[column])


def is_plain_mean(evaluator: Evaluator) -> bool:
    """Is the statistic the mean of finite numbers? Its influence values have a closed form."""
    return evaluator.summary == "mean" and bool(np.isfinite(evaluator.values).all())


def stratum_sizes(strata: IntArray) -> FloatArray:
    """For each unit, the size of its stratum."""
    return np.bincount(strata).astype(np.float64)[strata]


def centre_within(values: FloatArray, strata: IntArray) -> FloatArray:
    """Subtract from each value the mean of its stratum."""
    return values - np.bincount(strata, weights=values)[strata] / stratum_sizes(strata)


def _deviations(evaluator: Evaluator) -> FloatArray:
    values = np.asarray(evaluator.values, dtype=np.float64)
    once = values - values.mean()
    centred: FloatArray = once - once.mean()
    return centred


def _recounted(evaluator: Evaluator, unit: int, count: int) -> Any:
    """The statistic's second argument for a sample that holds `unit` 0 or 2 times."""
    if evaluator.stype == "i":
        everyone = np.arange(evaluator.units)
        return np.append(everyone, unit) if count else np.delete(everyone, unit)
    counts = np.array(evaluator.original())
    if evaluator.stype == "f":
        counts[unit] = count
        return counts
    peers = evaluator.strata == evaluator.strata[unit]
    if peers.sum() > 1:
        counts[unit] *= count
        counts[peers] /= counts[peers].sum()
    return counts


def _changes(
    evaluator: Evaluator, index: Any, altered: Callable[[int], Any], alteration: str
) -> FloatArray:
    """How far the statistic moves under each unit's alteration."""
    original, statistic = single_statistic(evaluator, index)
    values = np.empty(evaluator.units)
    for unit in range(evaluator.units):
        try:
            values[unit] = statistic(altered(unit))
        except Exception as error:
            error.add_note(
                f"Raised while finding influence values, on the sample {alteration} unit {unit}. "
                "BCa intervals need no such calls if R is at least the number of rows, "
                "or if L= is given."
            )
            raise
    with np.errstate(invalid="ignore"):
        changes: FloatArray = values - original
    return changes
