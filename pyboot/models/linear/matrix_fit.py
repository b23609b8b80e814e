"""``lm_fit``: least squares on a model matrix, with no formula to evaluate."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from pyboot.core.alignment import require_same_order
from pyboot.core.checks import as_choice, as_flag
from pyboot.core.coerce import as_floats, is_frame, is_pandas
from pyboot.core.errors import bad_value
from pyboot.core.generics import coef, tidy
from pyboot.core.lazy import pd
from pyboot.core.named_array import with_names
from pyboot.core.printing import format_list, format_vector
from pyboot.core.result import read_only
from pyboot.core.types import FloatArray
from pyboot.formula.design import DesignMatrix
from pyboot.formula.variables import all_usable
from pyboot.models.generics import df_residual, fitted, residuals
from pyboot.models.least_squares import least_squares
from pyboot.models.linear.aliasing import as_tolerance, with_aliased_columns
from pyboot.models.linear.fit import SolvedFit


class MatrixFit(SolvedFit):
    """What `lm_fit` returns. Residuals are computed on first use."""

    names: tuple[str, ...]
    y: FloatArray

    @property
    def coefficients(self) -> Any:
        """The estimates, NaN where a column is aliased; a matrix for several responses."""
        values = read_only(self.solution.coefficients)
        return with_names(values, self.names) if values.ndim == 1 else values

    @property
    def residuals(self) -> FloatArray:
        """The response less the fitted values."""
        return read_only(self.solution.residuals)

    @property
    def fitted_values(self) -> FloatArray:
        """The fitted values, offset included."""
        return self.y - self.solution.residuals

    def __str__(self) -> str:
        estimates: Any = self.solution.coefficients
        shown = format_vector(estimates, self.names) if estimates.ndim == 1 else estimates
        fields = {"coefficients": shown, "residuals": self.residuals, "rank": self.rank}
        return format_list(
            fields | {"fitted.values": self.fitted_values, "df.residual": self.df_residual}
        )


def lm_fit(
    x: Any,
    y: Any,
    offset: Any = None,
    method: str = "qr",
    tol: float = 1e-7,
    singular_ok: bool = True,
) -> MatrixFit:
    """Least squares on a model matrix: the quick way to refit in a loop. R: ``stats::lm.fit``.

    Parameters
    ----------
    x : matrix
        No intercept is added. The coefficients are named x1, x2 and so on, or as its columns.
    y : vector or matrix
    offset, method, tol, singular_ok
        As in `lm`.

    Returns
    -------
    MatrixFit
        With ``.coefficients``, ``.residuals``, ``.fitted_values``, ``.effects``, ``.rank`` and
        ``.df_residual``.

    Examples
    --------
    >>> pb.lm_fit([[1, 1], [1, 2], [1, 3]], [1, 3, 2]).coefficients
     x1  x2
    1.0 0.5
    """
    as_choice("method", method, ("qr",))
    tol = as_tolerance(tol)
    matrix, names = finite_matrix("x", x), None
    if type(x) is not np.ndarray and is_frame(x):
        names = tuple(map(str, x.columns))
        for name, value in (("y", y), ("offset", offset)):
            require_same_order(name, value, x.index if is_pandas(x) else None, "x")
    names = names or _numbered(matrix.shape[1])
    target = response = _by_row("y", y, len(matrix)).copy()
    if offset is not None:
        shift = _by_row("offset", offset, len(matrix))
        if shift.shape not in (response.shape, response.shape[:1]):
            raise bad_value("offset", "be a vector, or have the shape of y", offset)
        target = (response.T - shift.T).T
    solution = least_squares(matrix, target, tol)
    singular_ok = as_flag("singular_ok", singular_ok)
    if solution.qr.rank < len(names):
        design = DesignMatrix(matrix, names, tuple(range(len(names))))
        solution, _ = with_aliased_columns(design, target, None, solution, tol, singular_ok)
    return MatrixFit(solution=solution, names=names, y=response)


def finite_matrix(name: str, value: Any) -> FloatArray:
    """A matrix of finite numbers with at least one row; a vector counts as a column."""
    matrix = as_floats(name, value)
    if matrix.ndim not in (1, 2) or not matrix.size or not all_usable(matrix):
        fix = "Drop rows with missing values."
        raise bad_value(name, "be a vector or a matrix of finite numbers", value, fix)
    return matrix if matrix.ndim == 2 else matrix[:, None]


def _by_row(name: str, value: Any, rows: int) -> FloatArray:
    matrix = finite_matrix(name, value)
    if len(matrix) != rows:
        raise bad_value(name, f"have the {rows} rows of x", len(matrix))
    return matrix[:, 0] if matrix.shape[1] == 1 else matrix


@functools.lru_cache(maxsize=16)
def _numbered(columns: int) -> tuple[str, ...]:
    return tuple(f"x{k + 1}" for k in range(columns))


coef.register(MatrixFit, lambda object: object.coefficients.copy())
fitted.register(MatrixFit, lambda object: object.fitted_values)
residuals.register(MatrixFit, lambda object: object.residuals.copy())
df_residual.register(MatrixFit, lambda object: object.df_residual)


@tidy.register(MatrixFit)
def _tidy(x: MatrixFit, /) -> pd.DataFrame:
    columns = x.solution.coefficients.reshape(len(x.names), -1).T
    suffixes = [""] if len(columns) == 1 else [str(k + 1) for k in range(len(columns))]
    estimates = {f"estimate{k}": column for k, column in zip(suffixes, columns, strict=True)}
    return pd.DataFrame({"term": x.names} | estimates)
