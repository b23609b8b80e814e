"""Influence values from re-evaluating the statistic with one unit's weight changed.

Davison and Hinkley (1997), *Bootstrap Methods and their Application*, sections 2.7.2 and 2.7.3;
for strata, section 3.2.1.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from typing import Any

import numpy as np

from pyboot.core.errors import bad_value
from pyboot.core.types import FloatArray
from pyboot.resampling.groups import stratum_sizes
from pyboot.resampling.influence import shortcuts
from pyboot.resampling.replicates import Layout, Plan, ReplicateTable, ReplicateTask
from pyboot.resampling.result import position_of
from pyboot.resampling.schemes.base import Draws, in_turn
from pyboot.resampling.statistic.binding import UserCall
from pyboot.resampling.statistic.evaluator import Evaluator
from pyboot.rng.state import STREAM

DEFAULT_STEP = 0.001
_MOST_KEPT = 2**24  # values; beyond this, a jackknife keeps only the statistic that was asked for


def infinitesimal_values(evaluator: Evaluator, index: Any, eps: float) -> FloatArray:
    """The derivative of the statistic as weight moves to each unit from its stratum."""
    if not evaluator.form.is_weights:
        raise bad_value("stype", 'be "w" for type="inf"', evaluator.stype, 'Use type="jack".')
    step = eps / evaluator.units
    if evaluator.clusters is None and not evaluator.kwargs:
        statistic, data = evaluator.statistic, evaluator.data
        if (slopes := shortcuts.weight_slopes(statistic, data, evaluator.strata, step)) is not None:
            position_of(index, 1, None)
            return slopes
    return _changes(evaluator, index, _Nudge(step)) / step


def deletion_values(evaluator: Evaluator, index: Any) -> FloatArray:
    """The usual jackknife: leave out each unit in turn.

    A statistic may offer all the answers at once, units by values, as ``deletion_changes``.
    """
    others = stratum_sizes(evaluator.strata) - 1
    if is_plain_mean(evaluator):
        position_of(index, 1, None)
        once = evaluator.values - evaluator.values.mean()  # a second pass removes its rounding
        return np.asarray(others * (once - once.mean()) / max(evaluator.units - 1, 1))
    if hasattr(evaluator.statistic, "deletion_changes"):
        changes = evaluator.statistic.deletion_changes[:, index]
    elif (changes := _summary_changes(evaluator)) is not None:
        position_of(index, 1, None)
    else:
        changes = _changes(evaluator, index, _Recount(0, "without"))
    # A unit alone in its stratum is in every resample, so it has no influence.
    return others * np.where(others > 0, -changes, 0.0)


def _summary_changes(evaluator: Evaluator) -> FloatArray | None:
    """How far one of our own summaries moves without each row; None if there is no shortcut."""
    if evaluator.clusters is not None or evaluator.form.is_weights:
        return None
    table = shortcuts.without_each(evaluator.statistic, evaluator.data, (), evaluator.kwargs)
    return None if table is None else table[:, 0] - evaluator.on_original()[0]


def duplication_values(evaluator: Evaluator, index: Any) -> FloatArray:
    """The positive jackknife: count each unit twice in turn."""
    changes = _changes(evaluator, index, _Recount(2, "with two copies of"))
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


@dataclasses.dataclass(frozen=True)
class _Recount:
    """Gives the statistic's second argument for a sample that holds a unit 0 or 2 times."""

    count: int
    wording: str

    def __call__(self, evaluator: Evaluator, unit: int) -> Any:
        return evaluator.form.recounted(evaluator.strata, unit, self.count)


@dataclasses.dataclass(frozen=True)
class _Nudge:
    """Gives the weights once a share `step` of its stratum's has moved to a unit."""

    step: float
    wording = "with more weight on"

    def __call__(self, evaluator: Evaluator, unit: int) -> Any:
        weights = evaluator.original()
        weights[evaluator.strata == evaluator.strata[unit]] *= 1 - self.step
        weights[unit] += self.step
        return weights


@dataclasses.dataclass(frozen=True)
class _JackknifeTask(ReplicateTask):
    """The statistic with one unit altered. Its blocks are lists of the units to alter."""

    user_call: UserCall
    evaluator: Evaluator
    alteration: _Recount | _Nudge
    columns: range  # the statistics to keep
    vectorized = False

    def call(self, unit: int) -> FloatArray:
        try:
            values = self.evaluator(self.alteration(self.evaluator, unit))
        except Exception as error:
            error.add_note(
                f"Raised while finding influence values, on the sample {self.alteration.wording} "
                f"unit {unit}. BCa intervals need no such calls if R is at least the number of "
                "rows, or if L= is given."
            )
            raise
        return values[self.columns.start : self.columns.stop]


def _changes(evaluator: Evaluator, index: Any, alteration: _Recount | _Nudge) -> FloatArray:
    """How far the statistic moves under each unit's alteration.

    The values are kept for later calls, unless the statistic draws: then it must do so as in R.
    """
    stream = STREAM.fingerprint()
    original, names = evaluator.on_original()
    column = position_of(index, len(original), names)
    keeps_all = evaluator.units * len(original) <= _MOST_KEPT
    columns = range(len(original)) if keeps_all else range(column, column + 1)
    values = evaluator.jackknives.get((alteration, columns))
    if values is None:
        aligned = dataclasses.replace(evaluator, layout=Layout.of(original, names))
        task = _JackknifeTask(evaluator.user_call, aligned, alteration, columns)
        table, plan = ReplicateTable(evaluator.units, Layout(len(columns), None)), evaluator.plan
        if STREAM.fingerprint() != stream or not plan.is_available:
            plan = Plan(plan.progress)  # the run's workers would draw other numbers, or are gone
        plan.fill(table, task, Draws(in_turn(np.arange(evaluator.units)), 1, False), "Jackknife")
        values = table.t
        if STREAM.fingerprint() == stream:
            evaluator.jackknives[alteration, columns] = values
    with np.errstate(invalid="ignore"):
        changes: FloatArray = values[:, columns.index(column)] - original[column]
    return changes
