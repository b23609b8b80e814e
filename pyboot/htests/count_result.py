"""The result of a test on counts, which may have no statistic, or a figure for each group."""

from __future__ import annotations

from typing import Any

import numpy as np

from pyboot.core.generics import tidy
from pyboot.core.lazy import pd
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


@tidy.register(CountTest)
def _tidy(x: CountTest, /) -> pd.DataFrame:
    row: dict[str, Any] = {"estimate": x.estimate}
    if isinstance(x.estimate, NamedArray):
        row = {f"estimate{k}": value for k, value in enumerate(x.estimate, 1)}
    row |= {"statistic": x.statistic, "p.value": x.p_value, "parameter": x.parameter}
    if x.conf_int is not None:
        row["conf.low"], row["conf.high"] = x.conf_int
    row |= {"method": x.method, "alternative": x.alternative}
    return pd.DataFrame([{name: value for name, value in row.items() if value is not None}])
