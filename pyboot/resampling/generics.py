"""The generics' methods for a bootstrap result. The code for intervals loads on first use."""

from __future__ import annotations

from typing import Any

import numpy as np

from pyboot.core.checks import as_choice, as_flag, as_level
from pyboot.core.errors import WarningsOnce, warn
from pyboot.core.generics import confint, summary, tidy, vcov
from pyboot.core.lazy import pd
from pyboot.core.types import FloatArray
from pyboot.resampling.result import BootResult

_INTERVAL_FIELDS = {"perc": "percent", "bca": "bca", "basic": "basic", "norm": "normal"}
_BROOM_TITLES = {
    "original": "statistic",
    "bias": "bias",
    "std. error": "std.error",
    "mean": "estimate",
    "mean(t*)": "estimate",
}


@tidy.register(BootResult)
def _tidy(
    result: BootResult,
    conf_int: bool = False,
    conf_level: float = 0.95,
    conf_method: str = "perc",
    exponentiate: bool = False,
) -> pd.DataFrame:
    columns = {_BROOM_TITLES[k.strip()]: np.array(values) for k, values in result.table().items()}
    level = as_level("conf_level", conf_level)
    method = as_choice("conf_method", conf_method, list(_INTERVAL_FIELDS))
    if as_flag("conf_int", conf_int):
        columns["conf.low"], columns["conf.high"] = np.transpose(_limits(result, level, method))
    elif (level, method) != (0.95, "perc"):
        warn("conf_level and conf_method have no effect without conf_int=True.")
    if as_flag("exponentiate", exponentiate):
        for title in columns.keys() & {"statistic", "conf.low", "conf.high"}:
            columns[title] = np.exp(columns[title])
    return pd.DataFrame(columns if result.names is None else {"term": result.names} | columns)


def _limits(result: BootResult, level: float, method: str) -> FloatArray:
    from pyboot.resampling.intervals.tables import limits_of

    columns = range(result.t.shape[1])
    with WarningsOnce():
        return limits_of(result, columns, np.array([level]), _INTERVAL_FIELDS[method], {})


@confint.register(BootResult)
def _confint(result: BootResult, /, *args: Any, **kwargs: Any) -> pd.DataFrame:
    from pyboot.resampling.intervals.tables import confint_table

    return confint_table(result, *args, **kwargs)


@summary.register(BootResult)
def _summary(result: BootResult, /, *args: Any, **kwargs: Any) -> Any:
    from pyboot.resampling.intervals.tables import summary_table

    return summary_table(result, *args, **kwargs)


@vcov.register(BootResult)
def _vcov(result: BootResult, /, *args: Any, **kwargs: Any) -> pd.DataFrame:
    from pyboot.resampling.intervals.tables import covariance_table

    return covariance_table(result, *args, **kwargs)
