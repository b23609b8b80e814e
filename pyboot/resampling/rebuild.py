"""A result from the fields of one that R computed."""

from __future__ import annotations

import dataclasses
from typing import Any

import numpy as np

from pyboot.core.checks import as_counts
from pyboot.core.coerce import flatten
from pyboot.core.named_array import named_if_any
from pyboot.resampling.data import own
from pyboot.resampling.groups import members
from pyboot.resampling.replicates import Layout
from pyboot.resampling.result import BootResult
from pyboot.resampling.schemes import scheme_of
from pyboot.resampling.schemes.base import Sampling
from pyboot.resampling.statistic.evaluator import make_evaluator
from pyboot.rng.state import STREAM


def rebuild_result(sim: str, **fields: Any) -> BootResult:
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
        "scheme": scheme_of(sim, fields),
        "seed": np.array(fields["seed"], dtype=np.int32),
    }
    result = BootResult(**(fields | given))
    sampling, evaluator = Sampling(result.data, counts, result.seed), None
    if result.scheme.gives_indices:
        m = 0 if result.pred_i is None else np.shape(result.pred_i)[1]
        stype = result.stype or "i"
        evaluator = make_evaluator(
            result.data, result.statistic, stype, result.strata, predictions=m
        )
        layout = Layout(result.t.shape[1], None if result.names is None else tuple(result.names))
        evaluator = dataclasses.replace(evaluator, layout=layout)
        weights = np.reshape(fields["weights"], (len(counts), -1)) if result.weighted else None
        sampling = Sampling(
            result.data, counts, result.seed, members(evaluator.strata), weights, result.L
        )
    with STREAM.lock:
        stream = STREAM.copy()
        try:
            STREAM.load(np.array(result.seed))
            resamples = result.scheme.begin(sampling).resamples
        finally:
            STREAM.restore(stream)
    return dataclasses.replace(result, evaluator=evaluator, resamples=resamples)
