"""A DataFrame that prints as R prints the table that it holds."""

from __future__ import annotations

import copy
from collections.abc import Iterable
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from pyboot.core.generics import tidy
from pyboot.core.printing.coefficients import format_anova, format_coefficients
from pyboot.core.printing.labelled import LabelledMatrix
from pyboot.core.printing.notebook import notebook_view

_BROOM_NAMES = {
    "Estimate": "estimate",
    "Std. Error": "std.error",
    "Df": "df",
    "Res.Df": "df.residual",
    "Resid. Df": "df.residual",
    "Sum Sq": "sumsq",
    "Sum of Sq": "sumsq",
    "Mean Sq": "meansq",
    "RSS": "rss",
    "Res.Sum Sq": "Res.Sum.Sq",
    "Chisq": "statistic",
    "Deviance": "deviance",
    "Resid. Dev": "residual.deviance",
    **dict.fromkeys(["t value", "t-value", "z value", "z-value", "F", "F value"], "statistic"),
    **dict.fromkeys(["Pr(>|t|)", "Pr(>|z|)", "Pr(>F)", "Pr(>Chi)", "Pr(>Chisq)"], "p.value"),
}


class PrintedTable(LabelledMatrix):
    """A table of figures under a heading.

    Whatever is computed or sliced from it is a plain matrix, and once changed in place it prints
    as one, since the heading may no longer be true.
    """

    _metadata: ClassVar[list[str]] = ["heading", "terms", "_original"]

    def __init__(
        self,
        values: Any,
        index: Iterable[object],
        columns: Iterable[str],
        heading: str = "",
        terms: Iterable[str] | None = None,
    ) -> None:
        """`heading` is the text above the table; `terms` replace the row names in `tidy`."""
        super().__init__(np.array(values, dtype=np.float64), list(index), list(columns))
        self.heading = heading
        self.terms = None if terms is None else tuple(terms)
        self._original = pd.DataFrame(self, copy=True)

    def _format(self) -> str:
        raise NotImplementedError

    def __deepcopy__(self, memo: Any = None) -> PrintedTable:
        duplicate = type(self).__new__(type(self))
        duplicate.__setstate__(copy.deepcopy(self.__getstate__(), memo))
        return duplicate

    def __repr__(self) -> str:
        if not self._original.equals(self):
            return super().__repr__()
        return f"{self.heading}\n{self._format()}" if self.heading else self._format()

    def _repr_html_(self) -> str:
        heading = self.heading if self._original.equals(self) else ""
        return notebook_view(pd.DataFrame(self), repr(self), heading=heading, index=True, na="")


class CoefficientTable(PrintedTable):
    """Estimates, standard errors, statistics and p-values. R: the class ``coeftest``."""

    def _format(self) -> str:
        return format_coefficients(self.to_numpy(), self.index, self.columns) + "\n"


class AnovaTable(PrintedTable):
    """An analysis of variance or of deviance. R: the class ``anova``."""

    def _format(self) -> str:
        return format_anova(self.to_numpy(), self.index, self.columns)


def tidy_table(x: pd.DataFrame, /) -> pd.DataFrame:
    """The row names as a column "term", and broom's names for the other columns."""
    table = pd.DataFrame(x).rename(columns=_BROOM_NAMES).reset_index(drop=True)
    table.insert(0, "term", list(x.index.map(str)))
    return table


@tidy.register(PrintedTable)
def _tidy(x: PrintedTable, /) -> pd.DataFrame:
    has_terms = x.terms is not None and x._original.index.equals(x.index)
    return tidy_table(x).assign(term=list(x.terms or ())) if has_terms else tidy_table(x)
