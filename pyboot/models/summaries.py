"""What the summaries and print-outs of models share."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from pyboot.core.lazy import pd
from pyboot.core.named_array import NamedArray
from pyboot.core.printing import (
    format_coefficients,
    format_number,
    format_numbers,
    format_text_matrix,
    format_vector,
    model_digits,
    round_decimals,
    signif,
    zapsmall,
)
from pyboot.core.result import Result
from pyboot.core.types import FloatArray
from pyboot.formula.frame import ModelFrame
from pyboot.models.tables import labelled


class QRSummary(Result):
    """The summary of a fit whose pivoted QR may have set aliased columns aside: lm's or glm's."""

    fit: Any
    shows_correlation: bool = False

    @property
    def aliased(self) -> NamedArray:
        """Which coefficients could not be estimated."""
        return NamedArray(np.isnan(self.fit.coefficients), self.fit.design.names)

    @property
    def df(self) -> tuple[int, int, int]:
        """The rank, the residual degrees of freedom and the number of coefficients."""
        return self.fit.rank, self.fit.df_residual, len(self.fit.design.names)

    @property
    def cov_unscaled(self) -> pd.DataFrame:
        """The inverse of X'WX; for a glm, W holds the working weights."""
        return labelled(self.fit.qr.unscaled_covariance(), self._names, self._names)

    @property
    def correlation(self) -> pd.DataFrame:
        """The correlations of the estimates."""
        return labelled(correlations(self.fit.qr.unscaled_covariance()), self._names, self._names)

    @property
    def _names(self) -> list[str]:
        return [self.fit.design.names[k] for k in self.fit.qr.kept]

    def _coefficient_text(self, table: FloatArray, columns: Sequence[str]) -> str:
        names = self.fit.design.names
        if not names:
            return "No Coefficients"
        lost = len(names) - self.fit.rank
        note = f" ({lost} not defined because of singularities)" if lost else ""
        return f"Coefficients:{note}\n{format_coefficients(table, names, columns, model_digits())}"

    def _correlation_lines(self) -> list[str]:
        if not self.shows_correlation or self.fit.rank < 2:
            return []
        rounded = round_decimals(self.correlation.to_numpy(), 2)
        return correlation_lines(format_numbers(rounded, model_digits(), nsmall=2), self._names)


def correlations(covariance: FloatArray) -> FloatArray:
    """A covariance matrix scaled to a unit diagonal."""
    spread = np.sqrt(covariance.diagonal())
    return np.asarray(covariance / np.outer(spread, spread))


def format_residuals(frame: ModelFrame, residuals: FloatArray, df: float, zap: bool) -> str:
    """The quartiles of the residuals or, with few degrees of freedom, all of them."""
    digits = model_digits()
    if df <= 5:
        return format_vector(residuals, frame.row_names(), digits)
    quartiles = np.quantile(residuals, [0, 0.25, 0.5, 0.75, 1])
    shown = zapsmall(quartiles, digits + 1) if zap else quartiles
    return format_vector(shown, ["Min", "1Q", "Median", "3Q", "Max"], digits)


def scale_lines(frame: ModelFrame, sigma: float, df: float) -> list[str]:
    """The residual standard error, and how many rows were dropped."""
    shown = "NaN" if math.isnan(sigma) else format_number(signif(sigma, model_digits()))
    lines = [f"Residual standard error: {shown} on {format_number(df)} degrees of freedom"]
    return lines + missing_lines(frame)


def missing_lines(frame: ModelFrame) -> list[str]:
    """R's note on the rows dropped for a missing value, if there are any."""
    count = frame.n_missing
    plural = "s" if count > 1 else ""
    return [f"  ({count} observation{plural} deleted due to missingness)"] if count else []


def correlation_lines(cells: list[str], names: Sequence[str]) -> list[str]:
    """The lower triangle of a square matrix of formatted correlations."""
    size = len(names)
    rows = [[cells[i * size + j] * (j < i) for j in range(size - 1)] for i in range(1, size)]
    return ["", "Correlation of Coefficients:", format_text_matrix(rows, names[1:], names[:-1])]
