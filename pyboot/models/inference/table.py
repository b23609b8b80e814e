"""The table that ``coeftest`` returns."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar

from pyboot.core.checks import as_flag, as_level
from pyboot.core.generics import confint, tidy
from pyboot.core.printing.table import CoefficientTable, tidy_table
from pyboot.models.intervals import wald_intervals

if TYPE_CHECKING:
    import pandas as pd


class CoefficientTests(CoefficientTable):
    """A coefficient table that knows the degrees of freedom of its tests, `df`."""

    _metadata: ClassVar[list[str]] = [*CoefficientTable._metadata, "df"]


@confint.register(CoefficientTests)
def _confint(object: CoefficientTests, /, parm: Any = None, level: float = 0.95) -> pd.DataFrame:
    estimates, errors = object["Estimate"].to_numpy(), object["Std. Error"].to_numpy()
    return wald_intervals(list(object.index), estimates, errors, object.df, parm, level)


@tidy.register(CoefficientTests)
def _tidy(x: CoefficientTests, /, conf_int: bool = False, conf_level: float = 0.95) -> pd.DataFrame:
    table, level = tidy_table(x), as_level("conf_level", conf_level)
    if as_flag("conf_int", conf_int):
        table[["conf.low", "conf.high"]] = confint(x, level=level).to_numpy()
    return table
