"""Our mean, median, sd and var as statistics, though they take no indices."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from pyboot.core.coerce import as_floats
from pyboot.core.errors import bad_value
from pyboot.core.types import FloatArray
from pyboot.descriptive import moments, rowwise
from pyboot.descriptive.axes import is_logical
from pyboot.resampling.data import take_rows

_OF_ROWS = {
    "mean": rowwise.row_means,
    "median": rowwise.row_medians,
    "sd": rowwise.row_sds,
    "var": rowwise.row_variances,
}


def summary_name(statistic: object) -> str | None:
    """Which of our four summaries this is, if any."""
    return next((name for name in _OF_ROWS if statistic is getattr(moments, name)), None)


@dataclass(frozen=True)
class SummaryStatistic:
    """A summary with the usual signature of a statistic."""

    summary: Callable[..., Any]
    stype: str

    def __post_init__(self) -> None:
        if self.stype == "w":
            fix = "For a mean with weights use pb.weighted_mean."
            raise bad_value("stype", f"be 'i' or 'f' for pb.{self.summary.__name__}", "w", fix)

    def __call__(self, data: Any, resample: Any, /, **kwargs: Any) -> Any:
        if type(data) is dict:
            fix = f'Write lambda d, i: pb.{self.summary.__name__}(d["x"][i]) for one column.'
            raise bad_value("statistic", "say which column of a dict it means", self.summary, fix)
        if self.stype == "f":
            resample = np.repeat(np.arange(len(resample)), resample.astype(np.int64))
        return self.summary(take_rows(data, resample), **kwargs)


def summarise_resamples(name: str, vector: Any, indices: Any) -> FloatArray:
    """The summary of each row of ``vector[indices]``, with no call of Python for each."""
    is_plain = name == "mean" and is_logical(vector)
    of_rows = rowwise.row_plain_means if is_plain else _OF_ROWS[name]
    return rowwise.of_resamples(of_rows, as_floats("data", vector), indices)
