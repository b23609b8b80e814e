"""Where stats4 and bbmle differ: the columns of the summary, the print-out, the profile's grid."""

from __future__ import annotations

import math
from typing import ClassVar

import numpy as np

from pyboot.core.printing import format_coefficients, format_matrix, format_number, round_decimals
from pyboot.core.types import FloatArray
from pyboot.distributions import qchisq

TEST_COLUMNS = ("Estimate", "Std. Error", "z value", "Pr(z)")


class Stats4:
    """How ``mle`` prints and profiles."""

    function: ClassVar[str] = "mle"
    columns: ClassVar[tuple[str, ...]] = TEST_COLUMNS[:2]
    visits_bounds: ClassVar[bool] = False
    spline_must_rise: ClassVar[bool] = False

    def profile_target(self, alpha: float, size: int) -> float:
        """The signed root at which a profile ends, in a model of `size` parameters."""
        return math.sqrt(qchisq(1 - alpha, 1))

    def table_text(self, table: FloatArray, names: tuple[str, ...]) -> str:
        return format_matrix(table, names, self.columns, na="NaN")

    def closing_lines(self, minimum: float) -> list[str]:
        return []


class Bbmle(Stats4):
    """How ``mle2`` prints and profiles."""

    function, columns = "mle2", TEST_COLUMNS
    visits_bounds = spline_must_rise = True

    def profile_target(self, alpha: float, size: int) -> float:
        return math.sqrt(qchisq(1 - alpha / 2, size))

    def table_text(self, table: FloatArray, names: tuple[str, ...]) -> str:
        return format_coefficients(table, names, self.columns)

    def closing_lines(self, minimum: float) -> list[str]:
        return ["", f"Log-likelihood: {format_number(round_decimals(np.array([-minimum]), 2)[0])}"]
