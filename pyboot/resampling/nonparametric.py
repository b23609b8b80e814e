"""The steps of a bootstrap that resamples the data, in R's order."""

from __future__ import annotations

import dataclasses
from typing import Any

import numpy as np

from pyboot.core.errors import bad_value
from pyboot.core.named_array import named_if_any
from pyboot.core.types import BoolArray, FloatArray, IntArray
from pyboot.resampling.execution.replicates import Replicates
from pyboot.resampling.execution.run import Plan, on_original_data, run
from pyboot.resampling.groups import as_labels, column_or_vector, members
from pyboot.resampling.result import BootResult
from pyboot.resampling.schemes.design import Design, as_influence, as_weights
from pyboot.resampling.schemes.record import Resamples
from pyboot.resampling.statistic.changes import Estimate
from pyboot.resampling.statistic.copies import count_rows_of, snapshot
from pyboot.resampling.statistic.evaluator import Evaluator
from pyboot.resampling.statistic.layout import Layout
from pyboot.resampling.statistic.mistakes import warn_of_odd_replicates
from pyboot.rng.state import STREAM


def nonparametric_run(
    evaluator: Evaluator,
    counts: list[int],
    options: dict[str, Any],
    plan: Plan,
    fields: dict[str, Any],
) -> BootResult:
    """Draw the indices, compute the estimate, then the replicates. `fields` go into the result."""
    replicates = Replicates(sum(counts))
    design = _design(evaluator, fields["sim"], counts, options)
    with STREAM.lock:  # another thread's draws would put the record out of step
        source, record, predicted = design.begin()
    seed = STREAM.state()
    with on_original_data(evaluator.data):
        t0, names = evaluator.on_original()
        evaluator = dataclasses.replace(evaluator, layout=replicates.adopt(Layout.of(t0, names)))
    seed_of_t0 = None if np.array_equal(STREAM.state(), seed) else seed
    design.warn_where_r_errs(evaluator.stype)
    fields = fields | _descriptive_fields(evaluator, design, options.get("strata"))
    unlike_r = "After simple=TRUE" if "simple" in options and evaluator.clusters is None else None

    def assemble(done: Replicates) -> BootResult:
        t = done.finished_rows()
        estimate = Estimate(t0.copy(), seed_of_t0, t[:32].copy())
        return BootResult(
            t0=named_if_any(t0, names),
            t=t,
            evaluator=dataclasses.replace(evaluator, estimate=estimate),
            R=_finished_counts(counts, done.finished),
            pred_i=None if predicted is None else predicted[done.finished],
            resamples=Resamples(design.units, design.units, ((record, done.finished),), unlike_r),
            **fields,
        )

    result = run(evaluator, source, replicates, plan, assemble)
    warn_of_odd_replicates(result.t, result.sim, result.data)
    return result


def _design(evaluator: Evaluator, sim: str, counts: list[int], options: dict[str, Any]) -> Design:
    groups = members(evaluator.strata)
    predictions = options.get("m", [0])
    if len(predictions) not in (1, len(groups)):
        raise bad_value("m", f"be one count, or one for each of {len(groups)} strata", predictions)
    weights = options.get("weights")
    return Design(
        sim=sim,
        groups=groups,
        counts=counts,
        weights=None if weights is None else as_weights(weights, len(counts), groups),
        influence=_influence(evaluator, options.get("L")) if sim == "antithetic" else None,
        predictions=predictions,
        one_by_one="simple" in options or "cluster" in options,
    )


def _influence(evaluator: Evaluator, L: Any) -> FloatArray:
    if L is None:
        from pyboot.resampling.influence.values import default_influence

        with on_original_data(evaluator.data):
            L = default_influence(evaluator)
    return as_influence(L, evaluator.units)


def _descriptive_fields(evaluator: Evaluator, design: Design, strata: Any) -> dict[str, Any]:
    data, clusters = evaluator.data, evaluator.clusters
    n = count_rows_of(data)
    labels = np.ones(n)
    if strata is not None:
        labels = as_labels("strata", column_or_vector("strata", strata, data), n)
    codes = evaluator.strata if clusters is None else evaluator.strata[clusters.codes]
    equal_weights = (
        1 / np.bincount(codes)[codes] if design.sim in ("ordinary", "balanced") else None
    )
    return {
        "data": data if isinstance(data, np.ndarray) else snapshot(data),
        "stype": evaluator.stype,
        "strata": labels,
        "stratified": strata is not None,
        "cluster": None if clusters is None else clusters.labels,
        "weights": equal_weights if design.weights is None else design.weights,
        "weighted": design.weights is not None,
        "L": design.influence,
    }


def _finished_counts(counts: list[int], finished: BoolArray) -> int | IntArray:
    if len(counts) == 1:
        return int(finished.sum())
    return np.array([part.sum() for part in np.split(finished, np.cumsum(counts)[:-1])])
