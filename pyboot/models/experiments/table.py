"""The summary of an `aov` fit. It has a module of its own, so that fitting needs no pandas."""

from __future__ import annotations

from typing import ClassVar

from pyboot.core.printing import format_coefficients, model_digits, zapsmall
from pyboot.core.printing.table import PrintedTable


class VarianceTable(PrintedTable):
    """R's ``summary.aov``."""

    _metadata: ClassVar[list[str]] = [*PrintedTable._metadata, "footnotes"]

    def _format(self) -> str:
        digits, values = model_digits(), self.to_numpy(copy=True)
        for column in (1, 2):
            values[:, column] = zapsmall(values[:, column], digits)
        labels = [label.ljust(len("(Intercept)")) for label in self.index]
        tests = [3] if len(self.columns) > 3 else []
        body = format_coefficients(
            values, labels, self.columns, digits, estimates=(), statistics=tests, na=""
        )
        return "\n".join([body, *self.footnotes])
