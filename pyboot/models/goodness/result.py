"""The result of `gofstat`, and its print-out."""

from __future__ import annotations

from typing import Any

import numpy as np

from pyboot.core.generics import tidy
from pyboot.core.labels import labelled_matrix
from pyboot.core.lazy import pd
from pyboot.core.named_array import NamedArray
from pyboot.core.printing import format_matrix, format_number, format_numbers, format_text_matrix
from pyboot.core.result import Result
from pyboot.core.types import FloatArray

_DISTANCES = ("Kolmogorov-Smirnov", "Cramer-von Mises", "Anderson-Darling")
_CRITERIA = ("Akaike's Information Criterion", "Bayesian Information Criterion")
_TIDY = (
    *("ks", "cvm", "ad", "chisq", "chisqdf", "chisqpvalue", "aic", "bic"),
    *("kspvalue", "cvmpvalue", "adpvalue", "chisqbootpvalue"),
)


class GoodnessOfFit(Result):
    """What `gofstat` returns; its fields are described there."""

    fitnames: tuple[str, ...]
    discrete: bool
    aic: NamedArray
    bic: NamedArray
    chisq: NamedArray | None = None
    chisqbreaks: FloatArray | None = None
    chisqdf: NamedArray | None = None
    chisqpvalue: NamedArray | None = None
    counts: FloatArray | None = None  # a row for each cell: observed, then expected by each fit
    ks: NamedArray | None = None
    cvm: NamedArray | None = None
    ad: NamedArray | None = None
    kstest: tuple[str, ...] | None = None
    cvmtest: tuple[str, ...] | None = None
    adtest: tuple[str, ...] | None = None
    R: int | None = None
    kspvalue: NamedArray | None = None
    cvmpvalue: NamedArray | None = None
    adpvalue: NamedArray | None = None
    chisqbootpvalue: NamedArray | None = None

    @property
    def nbfit(self) -> int:
        """The number of fits."""
        return len(self.fitnames)

    @property
    def chisqtable(self) -> pd.DataFrame | None:
        """The observed and expected counts of each cell."""
        if self.counts is None or self.chisqbreaks is None:
            return None
        ends = [format_number(float(f"{end:.4g}"), 15) for end in self.chisqbreaks]
        expected = [f"theo {name}" for name in self.fitnames] if self.nbfit > 1 else ["theocounts"]
        cells = [*(f"<= {end}" for end in ends), f"> {ends[-1]}"]
        return labelled_matrix(self.counts.copy(), cells, ["obscounts", *expected])

    def __str__(self) -> str:
        tests: list[Any] = [self.kspvalue, self.cvmpvalue, self.adpvalue]
        if self.discrete:
            parts, tests, tested = [self._chi_squared()], [self.chisqbootpvalue], ["Chi-squared"]
        else:
            rows, tested = [f"{name} statistic" for name in _DISTANCES], list(_DISTANCES)
            parts = [self._table("Goodness-of-fit statistics", [self.ks, self.cvm, self.ad], rows)]
        parts.append(self._table("Goodness-of-fit criteria", [self.aic, self.bic], _CRITERIA))
        if tests[0] is not None:
            title = f"Parametric bootstrap p-values, from {self.R} refitted samples"
            parts.append(self._table(title, tests, tested))
        return "\n\n".join(parts)

    def _table(self, title: str, rows: Any, labels: Any) -> str:
        return f"{title}\n{format_matrix(np.array(rows), labels, self.fitnames)}"

    def _chi_squared(self) -> str:
        table = self.chisqtable
        if table is None or self.chisqpvalue is None:
            return "The sample is too small to automatically define cells for Chi-squared test"
        lines = [
            f"Chi-squared statistic:  {_in_a_row(self.chisq)}",
            f"Degree of freedom of the Chi-squared distribution:  {_in_a_row(self.chisqdf)}",
        ]
        if np.isnan(self.chisqpvalue).any():
            lines.append("  The degree of freedom of the chi-squared distribution is less than 1")
            lines.append("  The number of cells is insufficient to calculate the p-value.")
        else:
            lines.append(f"Chi-squared p-value:  {_in_a_row(self.chisqpvalue)}")
            if (table.to_numpy()[:, 1:] < 5).any():
                lines.append("   the p-value may be wrong with some theoretical counts < 5")
        if self.nbfit > 1:
            body = format_matrix(table.to_numpy(), table.index, table.columns)
        else:  # R prints one fit's table with all its figures in one notation
            cells = np.reshape(format_numbers(table.to_numpy()), table.shape)
            body = format_text_matrix(cells, table.index, table.columns, right=True)
        return "\n".join([*lines, "Chi-squared table:", body])


def _in_a_row(values: Any) -> str:
    return " ".join(format_number(float(value)) for value in values)


@tidy.register(GoodnessOfFit)
def _tidy(x: GoodnessOfFit, /) -> pd.DataFrame:
    columns = {name: np.array(vars(x)[name]) for name in _TIDY if vars(x)[name] is not None}
    return pd.DataFrame({"fit": list(x.fitnames), **columns})
