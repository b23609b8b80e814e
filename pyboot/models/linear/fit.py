"""``lm`` and its result. Only the coefficients are computed at once, to keep a refit cheap."""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from pyboot.core.call import Call, capture_call
from pyboot.core.checks import as_choice, as_flag
from pyboot.core.lazy import pd
from pyboot.core.named_array import NamedArray, with_names
from pyboot.core.printing import (
    format_numbers,
    format_text_matrix,
    format_text_vector,
    model_digits,
)
from pyboot.core.result import Result, read_only
from pyboot.core.types import FloatArray
from pyboot.formula.design import design_matrix
from pyboot.formula.frame import ModelFrame, model_frame
from pyboot.formula.variables import Matrix
from pyboot.models.fit import FIT_FUNCTIONS, ModelFit
from pyboot.models.least_squares import QR, LeastSquaresSolution, solve_weighted
from pyboot.models.linear.aliasing import as_tolerance, with_aliased_columns
from pyboot.models.tables import labelled


class SolvedFit(Result):
    """What `lm` and `lm_fit` read from their `solution`, that of the weighted problem."""

    solution: LeastSquaresSolution

    @property
    def qr(self) -> QR:
        """The decomposition of the weighted model matrix, without rows of weight zero."""
        return self.solution.qr

    @property
    def rank(self) -> int:
        """The number of coefficients that are not aliased."""
        return self.qr.rank

    @property
    def df_residual(self) -> int:
        """The rows with a positive weight, less the rank."""
        return len(self.solution.effects) - self.rank

    @property
    def effects(self) -> FloatArray:
        """The weighted response, rotated by the decomposition."""
        return self.solution.effects.copy()


class LeastSquaresFit(ModelFit, SolvedFit):
    """A fit of one response or of several."""

    y: FloatArray
    tol: float
    singular_ok: bool

    @property
    def weights(self) -> FloatArray | None:
        """The weights of the rows used, if any were given."""
        return None if self.frame.weights is None else self.frame.weights.copy()

    @cached_property
    def residuals(self) -> FloatArray:
        """The response less the fitted values."""
        weights = self.frame.weights
        if weights is None:
            return read_only(self.solution.residuals)
        kept = self.qr.kept
        linear = self.design.values[:, kept] @ self.solution.coefficients[kept]
        residuals = self.frame.less_offset(self.y) - linear
        residuals[weights > 0] = (self.solution.residuals.T / np.sqrt(weights[weights > 0])).T
        return read_only(residuals)

    @cached_property
    def fitted_values(self) -> FloatArray:
        """The fitted values, offset included."""
        return read_only(self.y - self.residuals)

    def refit(self, frame: ModelFrame) -> LeastSquaresFit:
        return fit_frame(self.call, frame, self.tol, self.singular_ok)

    def refit_call(self, formula: str, **arguments: Any) -> ModelFit:
        settings: dict[str, Any] = {"tol": self.tol, "singular_ok": self.singular_ok}
        fit: ModelFit = lm(formula, **settings | arguments)
        return fit

    def __str__(self) -> str:
        body = f"Coefficients:\n{self._coefficients()}" if self.design.names else "No coefficients"
        return f"\nCall:\n{self.call}\n\n{body}\n"

    def _coefficients(self) -> str:
        raise NotImplementedError


class LinearFit(LeastSquaresFit):
    """What `lm` returns."""

    @property
    def coefficients(self) -> NamedArray:
        """The estimates; NaN where a column is aliased."""
        return with_names(read_only(self.solution.coefficients), self.design.names)

    @cached_property
    def rss(self) -> float:
        """The weighted sum of squared residuals."""
        outside = self.solution.effects[self.rank :]
        return float(np.vdot(outside, outside))  # which, unlike @, overflows without a warning

    @property
    def sigma(self) -> float:
        """The residual standard deviation."""
        return math.sqrt(self.rss / self.df_residual) if self.df_residual else np.nan

    def _coefficients(self) -> str:
        cells = format_numbers(self.solution.coefficients, model_digits())
        return format_text_vector(cells, self.design.names, gap=2)


class MultivariateFit(LeastSquaresFit):
    """What `lm` returns for a matrix of responses."""

    @property
    def response_names(self) -> tuple[str, ...]:
        """The names of the responses, "" where one has none."""
        response = self.frame.response
        assert isinstance(response, Matrix)
        return response.names or ("",) * self.y.shape[1]

    @property
    def response_labels(self) -> list[str]:
        """The names of the responses, with Y1, Y2 and so on where one has none."""
        return [name or f"Y{k}" for k, name in enumerate(self.response_names, 1)]

    @property
    def coefficients(self) -> pd.DataFrame:
        """The estimates, with a column for each response."""
        return labelled(self.solution.coefficients, self.design.names, self.response_labels)

    def _coefficients(self) -> str:
        values = self.solution.coefficients
        cells = np.reshape(format_numbers(values, model_digits()), values.shape).tolist()
        names = self.response_names if any(self.response_names) else None
        return format_text_matrix(cells, self.design.names, names, gap=2)


def lm(
    formula: str,
    data: Any = None,
    subset: Any = None,
    weights: Any = None,
    na_action: str = "na.omit",
    method: str = "qr",
    model: bool = True,
    x: bool = False,
    y: bool = False,
    qr: bool = True,
    singular_ok: bool = True,
    contrasts: Mapping[str, Any] | None = None,
    offset: Any = None,
    *,
    tol: float = 1e-7,
    env: Mapping[str, Any] | None = None,
) -> Any:
    """Fit a linear model by least squares. R: ``stats::lm``.

    Parameters
    ----------
    formula : str
        In R's syntax. Names are columns of `data`, then entries of `env`, then the caller's
        variables. ``cbind(a, b) ~ x`` fits several responses.
    data : DataFrame or dict, optional
    subset : positions, mask or str, optional
        The rows to use, counted from 0 and possibly repeated; or a condition such as ``"x > 0"``.
    weights, offset : array_like or str, optional
        One value for each row of `data`; or a column name or expression such as ``"1 / x"``.
    na_action : {"na.omit", "na.exclude", "na.fail"}
        Rows with a missing value are dropped. With "na.exclude", `residuals` and `fitted` give NaN
        for them, so that they line up with `data`.
    method : {"qr"}
    model, x, y, qr : bool
        In R, which parts to keep. Here all are kept: ``.model``, ``.x``, ``.y`` and ``.qr``.
    singular_ok : bool, default True
        A column that depends on earlier ones gets the coefficient NaN; with False it is an error.
    contrasts : dict, optional
        For a factor, "contr.treatment", "contr.SAS", "contr.sum", "contr.helmert", "contr.poly" or
        a matrix with a row for each level.
    tol : float, default 1e-7
        A column is aliased if less than this part of its length is new. At the default, one that
        only lies far from zero, as Unix times do, is estimated, with an `RDifferenceWarning`.
    env : dict, optional
        More variables, and functions that the formula may call.

    Returns
    -------
    LinearFit
        With ``.coefficients``, ``.residuals``, ``.fitted_values``, ``.rank``, ``.df_residual``,
        ``.weights``, ``.effects`` and ``.sigma``.

    See Also
    --------
    summary, coef, vcov, confint, predict, anova, drop1, update, rlm, Boot

    Examples
    --------
    >>> fit = pb.lm("log(mpg) ~ wt + factor(cyl)", data=pb.data("mtcars"))
    >>> pb.coef(fit).round(3)
     (Intercept)           wt factor(cyl)6 factor(cyl)8
           3.673       -0.176       -0.144       -0.268
    """
    as_choice("method", method, ("qr",))
    if not (model is qr is True and x is y is False):
        for name, value in (("model", model), ("x", x), ("y", y), ("qr", qr)):
            as_flag(name, value)
    tol = as_tolerance(tol)
    frame = model_frame(
        formula,
        data,
        env=env,
        subset=subset,
        weights=weights,
        offset=offset,
        na_action=na_action,
        contrasts=contrasts,
        functions=FIT_FUNCTIONS,
    )
    call = capture_call("lm", formula=formula, data=data, subset=subset, weights=weights)
    return fit_frame(call, frame, tol, as_flag("singular_ok", singular_ok))


def fit_frame(call: Call, frame: ModelFrame, tol: float, singular_ok: bool) -> LeastSquaresFit:
    """Fit the model of a frame."""
    response, design = frame.numeric_response(), design_matrix(frame)
    y = frame.less_offset(response)
    solution = solve_weighted(design.values, y, frame.weights, tol)
    if solution.qr.rank < len(design.names):
        solution, tol = with_aliased_columns(design, y, frame.weights, solution, tol, singular_ok)
    result = LinearFit if response.ndim == 1 else MultivariateFit
    return result(
        call=call,
        frame=frame,
        design=design,
        y=response,
        solution=solution,
        tol=tol,
        singular_ok=singular_ok,
    )
