"""``lag``, ``lead`` and ``diff`` in a panel's formula. None of them crosses individuals."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from pyboot.core.checks import as_choice, as_count
from pyboot.core.coerce import as_vector
from pyboot.core.errors import RDifferenceWarning, bad_value, warn
from pyboot.core.types import IntArray
from pyboot.formula.variables import Factor, Matrix, Variable, as_numbers, as_variable
from pyboot.models.panel.index import PanelIndex


class Lags:
    """The functions of time for one panel, whose rows need not be sorted."""

    NAMES = ("lag", "lead", "diff")

    def __init__(self, panel: PanelIndex) -> None:
        self._panel = panel

    def functions(self) -> dict[str, Callable[..., Variable]]:
        """The functions under their names in a formula."""
        return {name: getattr(self, name) for name in self.NAMES}

    def lag(self, x: Any, k: Any = 1, shift: Any = "time") -> Variable:
        """The value `k` periods earlier; a column for each of several `k`."""
        return self._each("k", k, lambda steps: self._shifted(x, steps, shift))

    def lead(self, x: Any, k: Any = 1, shift: Any = "time") -> Variable:
        """The value `k` periods later."""
        return self._each("k", k, lambda steps: self._shifted(x, -steps, shift))

    def diff(self, x: Any, lag: Any = 1, shift: Any = "time") -> Variable:
        """The change over `lag` periods."""
        values = as_numbers("x", as_variable("x", x))

        def change(steps: int) -> Variable:
            return values - as_numbers("x", self._shifted(values, as_count("lag", steps), shift))

        return self._each("lag", lag, change)

    def _each(self, name: str, value: Any, column: Callable[[int], Variable]) -> Variable:
        counts = [as_count(name, count, -(2**31), 2**31) for count in as_vector(name, value)]
        if not 0 < len(counts) <= len(self._panel):
            raise bad_value(name, "hold at least one number, and no more than the rows", value)
        if len(counts) == 1:
            return column(counts[0])
        columns = [as_numbers("x", column(count)) for count in counts]
        return Matrix(np.column_stack(columns), tuple(map(str, counts)))

    def _shifted(self, x: Any, steps: int, shift: Any) -> Variable:
        panel, variable = self._panel, as_variable("x", x)
        if isinstance(variable, Matrix) or len(variable) != len(panel):
            raise bad_value("x", f"be a vector with a value for each of {len(panel)} rows", x)
        panel.refuse_repeats("A lag")
        rows = self._earlier_rows(steps, as_choice("shift", shift, ("time", "row")))
        if isinstance(variable, Factor):
            codes = np.where(rows < 0, -1, variable.codes[rows])
            return Factor(codes, variable.levels, variable.kind)
        return np.where(rows < 0, np.nan, variable[rows])

    def _earlier_rows(self, steps: int, shift: str) -> IntArray:
        panel, times = self._panel, self._panel.lag_times()
        if shift == "row":
            ranks = np.argsort(np.lexsort((times, panel.individual.codes)))
            return panel.rows_before(steps, ranks.astype(np.float64))
        in_r = panel.rows_before(steps, times)
        if (coded := panel.coded_times()) is None:
            return in_r
        rows = panel.rows_before(steps, coded)
        if not np.array_equal(rows, in_r):
            warn(
                f"Periods such as {panel.period.levels[0]} are read as a year and a part of it, "
                f"and a lag counts those parts: {np.sum(rows >= 0)} rows have one. R subtracts "
                f"from the code, and finds {np.sum(in_r >= 0)}.",
                RDifferenceWarning,
            )
        return rows
