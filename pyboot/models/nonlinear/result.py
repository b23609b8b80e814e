"""The result of `nls`, and its summary."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from pyboot.core.named_array import NamedArray
from pyboot.core.printing import (
    format_coefficients,
    format_number,
    format_vector,
    model_digits,
)
from pyboot.core.result import Result
from pyboot.core.types import FloatArray
from pyboot.formula.frame import ModelFrame
from pyboot.formula.parser import parse_formula
from pyboot.models.intervals import coefficient_tests
from pyboot.models.nonlinear.curve import NlsCurve
from pyboot.models.nonlinear.fitting import NlsSettings
from pyboot.models.nonlinear.gauss_newton import NlsStop
from pyboot.models.summaries import CoefficientSummary, missing_lines, with_fields_of_fit


class NonlinearFit(Result):
    """A nonlinear regression. `arguments` are those of the call, for ``update``."""

    coefficients: NamedArray
    unscaled_covariance: FloatArray
    rss: float
    converged: bool
    iterations: int
    tolerance: float
    message: str
    curve: NlsCurve
    settings: NlsSettings
    data_name: str
    arguments: dict[str, Any]

    @property
    def formula(self) -> str:
        """The formula, as R prints it."""
        tree = parse_formula(self.curve.formula)
        return f"0 ~ {tree.right.text}" if tree.left is None else tree.text

    @property
    def frame(self) -> ModelFrame:
        return self.curve.variables.frame

    @property
    def weights(self) -> FloatArray | None:
        """The weights of the rows used, if there are any."""
        return None if self.curve.weights is None else self.curve.weights.copy()

    @property
    def n(self) -> int:
        """The number of rows with a positive weight."""
        return int(np.count_nonzero(self.curve.root_weights))

    @property
    def df_residual(self) -> int:
        """The residual degrees of freedom."""
        return self.n - len(self.coefficients)

    @property
    def sigma(self) -> float:
        """The residual standard error."""
        return math.sqrt(self.rss / self.df_residual) if self.df_residual else math.nan

    @property
    def errors(self) -> FloatArray:
        """The standard errors."""
        return self.sigma * np.sqrt(self.unscaled_covariance.diagonal())

    @property
    @np.errstate(all="ignore")
    def fitted_values(self) -> FloatArray:
        """The curve at each row used."""
        return np.array(self.curve.values(np.asarray(self.coefficients)))

    @property
    def convInfo(self) -> dict[str, Any]:
        """How the search ended, under R's names."""
        return {
            "isConv": self.converged,
            "finIter": self.iterations,
            "finTol": self.tolerance,
            "stopMessage": self.message,
        }

    def convergence_lines(self) -> list[str]:
        if self.settings.algorithm == "port":
            return ["", f'Algorithm "port", convergence message: {self.message}']
        until = "to convergence" if self.converged else "till stop"
        return [
            "",
            f"Number of iterations {until}: {self.iterations}",
            f"Achieved convergence tolerance: {format_number(self.tolerance, model_digits())}",
            *([] if self.converged else [f"Reason stopped: {self.message}"]),
        ]

    def __str__(self) -> str:
        weights, digits = self.curve.weights, model_digits()
        kind = " weighted" if weights is not None and np.ptp(weights) else ""
        lines = [
            "Nonlinear regression model",
            f"  model: {self.formula}",
            f"   data: {self.data_name}",
            format_vector(np.asarray(self.coefficients), self.coefficients.names, digits),
            f"{kind} residual sum-of-squares: {format_number(self.rss, digits)}",
        ]
        return "\n".join(lines + self.convergence_lines())


def fit_at(
    stop: NlsStop, curve: NlsCurve, settings: NlsSettings, data_name: str, arguments: dict[str, Any]
) -> NonlinearFit:
    """The result of a search."""
    residuals = curve.root_weights * curve.y - stop.values
    return NonlinearFit(
        coefficients=NamedArray(stop.par, curve.layout.names),
        unscaled_covariance=stop.tangent.unscaled_covariance(),
        rss=float(residuals @ residuals),
        converged=stop.has_converged,
        iterations=stop.iterations,
        tolerance=stop.offset,
        message=stop.message,
        curve=curve,
        settings=settings,
        data_name=data_name,
        arguments=arguments,
    )


@with_fields_of_fit("sigma")
class NonlinearSummary(CoefficientSummary):
    """The t tests of a nonlinear regression."""

    fit: NonlinearFit
    parameters = CoefficientSummary.coefficients

    def table(self) -> FloatArray:
        return coefficient_tests(self.fit.coefficients, self.fit.errors, self.fit.df_residual)

    @property
    def _unscaled(self) -> FloatArray:
        return self.fit.unscaled_covariance

    @property
    def df(self) -> tuple[int, int]:
        """The number of parameters, and the residual degrees of freedom."""
        return len(self._names), self.fit.df_residual

    @property
    def residuals(self) -> FloatArray:
        """The weighted residuals."""
        return self.fit.curve.root_weights * (self.fit.curve.y - self.fit.fitted_values)

    def __str__(self) -> str:
        fit, digits = self.fit, model_digits()
        lines = [
            f"\nFormula: {fit.formula}\n\nParameters:",
            format_coefficients(self.table(), self._names, self._columns, digits),
            f"\nResidual standard error: {format_number(fit.sigma, digits)} on "
            f"{fit.df_residual} degrees of freedom",
            *self._correlation_lines("Parameter Estimates"),
        ]
        return "\n".join([*lines, *fit.convergence_lines(), *missing_lines(fit.frame), ""])
