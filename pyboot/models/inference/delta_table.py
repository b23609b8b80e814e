"""The table that ``deltaMethod`` returns."""

from __future__ import annotations

import pandas as pd

from pyboot.core.generics import tidy
from pyboot.core.printing import format_coefficients
from pyboot.core.printing.table import PrintedTable, tidy_table


class DeltaTable(PrintedTable):
    """An estimate, its standard error and limits, and perhaps a test. R: class ``deltaMethod``."""

    def _format(self) -> str:
        return format_coefficients(self.to_numpy(), self.index, self.columns)


@tidy.register(DeltaTable)
def _tidy(x: DeltaTable, /) -> pd.DataFrame:
    limits = (name for name in x.columns if str(name).endswith("%"))
    names = dict(zip(limits, ["conf.low", "conf.high"], strict=False))
    return tidy_table(x).rename(columns=names | {"SE": "std.error", "Hypothesis": "null.value"})
