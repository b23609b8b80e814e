"""A result from the fields of one that R computed."""

from __future__ import annotations

import dataclasses
from typing import Any

import numpy as np

from pyboot.core.coerce import flatten
from pyboot.core.named_array import named_if_any
from pyboot.resampling.groups import members
from pyboot.resampling.result import BootResult
from pyboot.resampling.schemes.base import Scheme
from pyboot.resampling.schemes.blocks import block_scheme
from pyboot.resampling.schemes.design import Design, as_counts
from pyboot.resampling.schemes.record import DrawnAhead, Resamples
from pyboot.resampling.statistic.copies import count_rows_of, own
from pyboot.resampling.statistic.evaluator import make_evaluator
from pyboot.resampling.statistic.layout import Layout
from pyboot.rng.stream_kernel import Stream


def rebuild_result(**fields: Any) -> BootResult:
    """Complete these fields of `BootResult` with an evaluator, and resamples redrawn from `seed`.

    Set `weighted` and `stratified` if R's call had those arguments. As in R, the resamples are the
    true ones only if nothing else drew between the seed and them.
    """
    counts = as_counts("R", fields["R"])
    given = {
        "R": counts[0] if len(counts) == 1 else np.array(counts),
        "t": np.array(fields["t"], dtype=np.float64).reshape(sum(counts), -1),
        "t0": None if fields.get("t0") is None else named_if_any(*flatten("t0", fields["t0"])),
        "data": own("data", fields["data"]),
        "seed": np.array(fields["seed"], dtype=np.int32),
    }
    result = BootResult(**(fields | given))
    if result.sim in ("parametric", "model", "scramble"):
        return result
    n = count_rows_of(result.data)
    if result.kind == "tsboot":
        width = int(fields["n_sim"])
        scheme = block_scheme(result.sim, n, width, counts[0], fields["l"], bool(result.endcorr))
        return dataclasses.replace(result, resamples=_redrawn(result, scheme, width))
    predictions = 0 if result.pred_i is None else np.shape(result.pred_i)[1]
    evaluator = make_evaluator(
        result.data,
        result.statistic,
        result.stype or "i",
        fields.get("strata"),
        predictions=predictions,
    )
    weights = np.reshape(fields["weights"], (len(counts), n)) if result.weighted else None
    design = Design(result.sim, members(evaluator.strata), counts, weights, result.L, [0], False)
    layout = Layout(result.t.shape[1], None if result.names is None else tuple(result.names))
    return dataclasses.replace(
        result,
        evaluator=dataclasses.replace(evaluator, layout=layout),
        resamples=_redrawn(result, design.scheme(), n),
    )


def _redrawn(result: BootResult, scheme: Scheme, width: int) -> Resamples:
    start = Stream()
    start.load(np.array(result.seed))
    finished = np.ones(len(result.t), dtype=bool)
    return Resamples(count_rows_of(result.data), width, ((DrawnAhead(scheme, start), finished),))
