"""The tables that tests of coefficients return."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from pyboot.core.errors import PybootValueError
from pyboot.core.generics import coef, confint, nobs, tidy
from pyboot.core.likelihood import LogLik, logLik
from pyboot.core.named_array import NamedArray
from pyboot.core.printing import format_coefficients
from pyboot.core.printing.table import AnovaTable, CoefficientTable, PrintedTable, tidy_table
from pyboot.models.generics import df_residual
from pyboot.models.intervals import wald_intervals, with_limits


class CoefficientTests(CoefficientTable):
    """A coefficient table that knows the degrees of freedom of its tests, `df`.

    `nobs` and `logLik` are those of the fit, if it has them.
    """

    _metadata: ClassVar[list[str]] = [*CoefficientTable._metadata, "df", "nobs", "logLik"]
    nobs: int | None = None
    logLik: LogLik | None = None


def _of_the_fit(name: str, table: CoefficientTests, /) -> Any:
    if (figure := getattr(table, name)) is None:
        raise PybootValueError(f"The fit that this table is from has no {name}.")
    return figure


coef.register(CoefficientTests, lambda object: NamedArray(object["Estimate"], list(object.index)))
df_residual.register(CoefficientTests, lambda object: object.df)
nobs.register(CoefficientTests, lambda object: _of_the_fit("nobs", object))
logLik.register(CoefficientTests, lambda object: _of_the_fit("logLik", object))


@confint.register(CoefficientTests)
def _confint(object: CoefficientTests, /, parm: Any = None, level: float = 0.95) -> pd.DataFrame:
    estimates, errors = object["Estimate"].to_numpy(), object["Std. Error"].to_numpy()
    return wald_intervals(list(object.index), estimates, errors, object.df, parm, level)


@tidy.register(CoefficientTests)
def _tidy(x: CoefficientTests, /, conf_int: bool = False, conf_level: float = 0.95) -> pd.DataFrame:
    return with_limits(tidy_table(x), x, conf_int, conf_level)


class ComparisonTable(AnovaTable):
    """A row for each model, with its test against the one before."""

    @classmethod
    def of_columns(cls, columns: dict[str, Any], heading: str, terms: Iterable[str]) -> Self:
        """The table with its rows numbered from 1."""
        values = np.column_stack(list(columns.values()))
        return cls(values, range(1, len(values) + 1), columns, heading, terms)


class HypothesisTable(ComparisonTable):
    """The restrictions `terms` = `rhs`, whose estimates miss by `value`, with covariance `vcov`."""

    _metadata: ClassVar[list[str]] = [*ComparisonTable._metadata, "rhs", "value", "vcov"]


@tidy.register(ComparisonTable)
def _tidy_comparison(x: ComparisonTable, /) -> pd.DataFrame:
    return tidy.dispatch(AnovaTable)(x).rename(columns={"#Df": "X.Df"})


@tidy.register(HypothesisTable)
def _tidy_hypothesis(x: HypothesisTable, /) -> pd.DataFrame:
    """A row for each restriction, each with the figures of the joint test."""
    joint = tidy_table(x).iloc[-1]
    table = {"term": list(x.terms or ()), "null.value": x.rhs, "estimate": np.asarray(x.value)}
    table["std.error"] = np.sqrt(np.diag(x.vcov))
    order = ["statistic", "p.value", "df.residual", "rss", "df", "sumsq"]
    return pd.DataFrame(table | {name: joint[name] for name in order if name in joint})


class DeltaTable(PrintedTable):
    """An estimate, its standard error and limits, and perhaps a test. R: class ``deltaMethod``."""

    def _format(self) -> str:
        return format_coefficients(self.to_numpy(), self.index, self.columns)


@tidy.register(DeltaTable)
def _tidy_delta(x: DeltaTable, /) -> pd.DataFrame:
    limits = (name for name in x.columns if str(name).endswith("%"))
    names = dict(zip(limits, ["conf.low", "conf.high"], strict=False))
    return tidy_table(x).rename(columns=names | {"SE": "std.error", "Hypothesis": "null.value"})
