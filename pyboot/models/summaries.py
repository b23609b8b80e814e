"""What the summaries and print-outs of models share."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import Any, TypeVar

import numpy as np

from pyboot.core.checks import as_flag
from pyboot.core.errors import bad_value
from pyboot.core.generics import coef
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
from pyboot.core.types import FloatArray, IntArray
from pyboot.formula.frame import ModelFrame
from pyboot.models.intervals import wald_columns
from pyboot.models.tables import labelled

_Summary = TypeVar("_Summary", bound=type)


def with_fields_of_fit(*names: str) -> Callable[[_Summary], _Summary]:
    """A class decorator: as in R, the summary repeats these fields of its `fit`."""

    def add_fields(summary: _Summary) -> _Summary:
        for name in names:
            setattr(summary, name, property(attrgetter(f"fit.{name}"), doc=f"The fit's {name}."))
        return summary

    return add_fields


class CoefficientSummary(Result):
    """The summary of a regression: a `table` of the coefficients, under its `_columns`."""

    fit: Any
    shows_correlation: bool = False

    def table(self) -> FloatArray:
        """A row for each coefficient, of NaN for an aliased one."""
        raise NotImplementedError

    @property
    def coefficients(self) -> pd.DataFrame:
        """The estimates, their standard errors and their tests, without any aliased rows."""
        return labelled(self.table()[self._kept], self._names, self._columns)

    @property
    def cov_unscaled(self) -> pd.DataFrame:
        """The inverse of X'WX, where X holds the derivatives of the fitted values."""
        return labelled(self._unscaled, self._names, self._names)

    @property
    def correlation(self) -> pd.DataFrame:
        """The correlations of the estimates."""
        spread = np.sqrt(self._unscaled.diagonal())
        return labelled(self._unscaled / np.outer(spread, spread), self._names, self._names)

    @property
    def _unscaled(self) -> Any:
        return self.fit.qr.unscaled_covariance()

    @property
    def _columns(self) -> Sequence[str]:
        return wald_columns(self.fit.df_residual)

    @property
    def _kept(self) -> IntArray:
        return np.flatnonzero(~np.isnan(self.fit.coefficients))

    @property
    def _names(self) -> list[str]:
        names = self.fit.coefficients.names
        return [names[k] for k in self._kept]

    def _correlation_lines(self, title: str = "Coefficients") -> list[str]:
        """The lower triangle of the correlations, if they were asked for."""
        names, size = self._names, len(self._kept)
        if not self.shows_correlation or size < 2:
            return []
        cells = self._correlation_cells(self.correlation.to_numpy())
        rows = [[cells[i * size + j] * (j < i) for j in range(size - 1)] for i in range(1, size)]
        return ["", f"Correlation of {title}:", format_text_matrix(rows, names[1:], names[:-1])]

    def _correlation_cells(self, values: FloatArray) -> list[str]:
        return format_numbers(round_decimals(values, 2), model_digits(), nsmall=2)


coef.register(CoefficientSummary, lambda object: object.coefficients)


class QRSummary(CoefficientSummary):
    """The summary of a fit whose pivoted QR may have set aliased columns aside: lm's or glm's."""

    @property
    def aliased(self) -> NamedArray:
        """Which coefficients could not be estimated."""
        return NamedArray(np.isnan(self.fit.coefficients), self.fit.design.names)

    @property
    def df(self) -> tuple[int, int, int]:
        """The rank, the residual degrees of freedom and the number of coefficients."""
        return self.fit.rank, self.fit.df_residual, len(self.fit.design.names)

    @property
    def _kept(self) -> Any:
        return self.fit.qr.kept

    def _coefficient_text(self) -> str:
        names = self.fit.design.names
        if not names:
            return "No Coefficients"
        lost = len(names) - self.fit.rank
        note = f" ({lost} not defined because of singularities)" if lost else ""
        text = format_coefficients(self.table(), names, self._columns, model_digits())
        return f"Coefficients:{note}\n{text}"


def correlation_flag(correlation: Any, symbolic_cor: Any) -> bool:
    """Whether a summary is to print the correlations, which R can also show as symbols."""
    if as_flag("symbolic_cor", symbolic_cor):
        fix = "Use correlation=True for the numbers."
        raise bad_value("symbolic_cor", "be False", symbolic_cor, fix)
    return as_flag("correlation", correlation)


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
