"""The result of a test on counts, which may have no statistic, or a figure for each group."""

from __future__ import annotations

from typing import Any

import numpy as np

from pyboot.core.named_array import NamedArray
from pyboot.core.printing import format_vector
from pyboot.htests.result import HTest


class CountTest(HTest):
    """R's ``htest`` of `prop_test`, `binom_test` and `fisher_test`."""

    statistic: Any = None
    statistic_name: str = ""
    null_value: Any = None

    def _claim(self, alternative: str) -> str:
        if not isinstance(self.null_value, NamedArray):
            return super()._claim(alternative)
        values = format_vector(np.asarray(self.null_value), self.null_value.names)
        return f"{alternative}\nnull values:\n{values}"

    def _estimate_columns(self, estimates: NamedArray) -> dict[str, Any]:
        return {f"estimate{k}": value for k, value in enumerate(estimates, 1)}
