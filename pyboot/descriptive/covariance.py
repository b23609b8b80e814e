"""Covariances and correlations, with R's bits and R's treatment of missing values."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from pyboot.core.checks import as_choice, as_dotted_choice, require_memory
from pyboot.core.coerce import is_instance
from pyboot.core.errors import PybootValueError, bad_value, warn
from pyboot.core.labels import labelled_matrix, text_index
from pyboot.core.named_array import named_if_any
from pyboot.core.types import FloatArray
from pyboot.descriptive.axes import (
    as_axis,
    as_numbers,
    as_rows,
    axis_labels,
    paired_along,
    reduced_labels,
)
from pyboot.descriptive.sorting_kernel import average_ranks, concordance
from pyboot.descriptive.sums_kernel import (
    all_covariances,
    pair_moments,
    row_covariances,
    square_roots,
    unrefined_moments,
)

_USES = ("everything", "all.obs", "complete.obs", "na.or.complete", "pairwise.complete.obs")
_METHODS = ("pearson", "kendall", "spearman")
_FLAT = "A standard deviation is zero, so its correlations are NaN."


def cov(
    x: Any,
    y: Any = None,
    use: str = "everything",
    method: str = "pearson",
    *,
    axis: int | None = None,
) -> Any:
    """The covariance of two vectors, or of the columns of matrices. R: ``cov``.

    The divisor is n - 1. Parameters and result are those of `cor`.

    Examples
    --------
    >>> pb.cov([1, 2, 3], [2, 4, 9])
    3.5
    >>> pb.cov(pb.data("cars")).round(2)
            speed    dist
    speed   27.96  109.95
    dist   109.95  664.06
    """
    return _associate(x, y, use, method, axis, standardise=False)


def cor(
    x: Any,
    y: Any = None,
    use: str = "everything",
    method: str = "pearson",
    *,
    axis: int | None = None,
) -> Any:
    """The correlation of two vectors, or of the columns of matrices. R: ``cor``.

    Parameters
    ----------
    x : vector, matrix or DataFrame
        Columns are variables, unlike in ``np.corrcoef``.
    y : vector, matrix or DataFrame, optional
        By default `x`, which must then be a matrix.
    use : str, default "everything"
        What a missing value does: "everything" gives NaN; "all.obs" is an error; "complete.obs"
        and "na.or.complete" drop its row, and give an error or NaN if no row is left;
        "pairwise.complete.obs" drops it for each pair of variables in turn.
    method : {"pearson", "kendall", "spearman"}
    axis : int, optional
        Pair `x` with `y` along this axis: ``cor(x[i], y[i], axis=1)`` is one correlation for each
        row of a block of resamples. Without `y`, ``axis=1`` makes the rows the variables.

    Returns
    -------
    float for two vectors; otherwise a matrix, which is a DataFrame if `x` or `y` is one

    Examples
    --------
    >>> cars = pb.data("cars")
    >>> round(pb.cor(cars["speed"], cars["dist"]), 7)
    0.8068949
    >>> pb.cor(cars, method="kendall").round(3)
           speed   dist
    speed  1.000  0.669
    dist   0.669  1.000
    """
    return _associate(x, y, use, method, axis, standardise=True)


def _associate(x: Any, y: Any, use: Any, method: Any, axis: Any, standardise: bool) -> Any:
    use = as_dotted_choice("use", use, _USES)
    method = as_choice("method", method, _METHODS)
    left, right = as_numbers("x", x), None if y is None else as_numbers("y", y)
    is_plain = axis is None and use == "everything" and method != "kendall"
    if (
        is_plain
        and right is not None
        and left.ndim == right.ndim == 1
        and len(left) == len(right) > 1
    ):
        # The usual call inside a statistic takes a short cut.
        pair = (left, right) if method == "pearson" else map(average_ranks, (left, right))
        covariance, x_sd, y_sd = pair_moments(*pair)
        if not standardise:
            return covariance
        if 0 < x_sd * y_sd < math.inf:
            return max(-1.0, min(covariance / (x_sd * y_sd), 1.0))
    with np.errstate(all="ignore"):
        return _in_general(_Measure(method, use, standardise), x, y, left, right, axis)


def _in_general(
    measure: _Measure, x: Any, y: Any, left: FloatArray, right: FloatArray | None, axis: Any
) -> Any:
    """`left` and `right` are the numbers of `x` and `y`, which supply the labels."""
    if right is None:
        if left.ndim != 2:
            raise bad_value("x", "be a matrix or DataFrame when y is not given", x)
        kept_axis = 1 if axis is None else 1 - as_axis(axis, 2)
        matrix = measure.between(left.T if kept_axis else left, None)
        labels = _labels(x, kept_axis)
        return matrix if labels is None else labelled_matrix(matrix, labels, labels.view())
    if axis is not None:
        left, right = paired_along(axis, left, right, "y")
        position = as_axis(axis, left.ndim)
        rows, shape = as_rows(left, position)
        result = measure.row_by_row(rows, as_rows(right, position)[0]).reshape(shape)
        return named_if_any(result, reduced_labels(x, axis)) if shape else float(result)
    x_rows, y_rows = _variables("x", left), _variables("y", right)
    if x_rows.shape[1] != y_rows.shape[1]:
        raise bad_value("y", f"have as many observations as x, {x_rows.shape[1]}", right)
    matrix = measure.between(x_rows, y_rows)
    if left.ndim < 2 and right.ndim < 2:
        return float(matrix[0, 0])
    rows, columns = _labels(x, 1), _labels(y, 1)
    return matrix if rows is None and columns is None else labelled_matrix(matrix, rows, columns)


def _variables(name: str, values: FloatArray) -> FloatArray:
    if values.ndim > 2:
        raise bad_value(name, "be a vector or a matrix", values)
    return values.T if values.ndim == 2 else values.reshape(1, -1)


def _labels(x: Any, axis: int) -> Any:
    """A table's labels as a new pandas index of text; None if it has none."""
    if axis == 1 and is_instance(x, "pandas", "DataFrame"):
        header = x.columns
        if header.name is None and header.inferred_type == "string":
            return header.view()  # reading the names out takes longer than the correlations
    names = axis_labels(x, axis)
    return None if names is None else text_index(names)


class _Measure(NamedTuple):
    """One kind of covariance or correlation. Its methods take each variable as a row."""

    method: str
    use: str
    standardise: bool

    def between(self, x: FloatArray, y: FloatArray | None) -> FloatArray:
        """The matrix for every row of `x` with every row of `y`, or of `x` itself."""
        is_square, y = y is None, x if y is None else y
        require_memory("The matrix of all pairs of columns", 8.0 * len(x) * len(y))
        if self.use == "pairwise.complete.obs":
            return np.array([[self._pairwise(a, b) for b in y] for a in x]).reshape(len(x), len(y))
        if self.use != "everything":
            x, y = self._complete(x, y)
        if x.shape[1] < 2:
            return np.full((len(x), len(y)), np.nan)
        x = self._scores(x)
        y = x if is_square else self._scores(y)
        matrix: FloatArray
        if self.method == "kendall":
            matrix = np.array([[concordance(a, b) for b in y] for a in x]).reshape(len(x), len(y))
        else:
            matrix = all_covariances(x, y)
        if not self.standardise:
            return matrix
        if not is_square:
            return _correlations(matrix, self._sds(x)[:, None] * self._sds(y))
        sds = np.sqrt(matrix.diagonal())
        matrix = _correlations(matrix, sds[:, None] * sds)
        matrix.flat[:: len(x) + 1] = 1
        return matrix

    def row_by_row(self, x: FloatArray, y: FloatArray) -> FloatArray:
        """The measure of each row of `x` with the same row of `y`."""
        if self.use != "everything" or x.shape[1] < 2:
            return np.array(
                [self.between(a[None], b[None])[0, 0] for a, b in zip(x, y, strict=True)]
            )
        x, y = self._scores(x), self._scores(y)
        result = self._covariances(x, y)
        return _correlations(result, self._sds(x) * self._sds(y)) if self.standardise else result

    def _complete(self, x: FloatArray, y: FloatArray) -> tuple[FloatArray, FloatArray]:
        complete = ~(np.isnan(x).any(axis=0) | np.isnan(y).any(axis=0))
        if self.use == "all.obs" and not complete.all():
            raise PybootValueError(
                "use='all.obs' allows no missing values. To drop them, give use='complete.obs'."
            )
        if self.use != "na.or.complete" and not complete.any():
            raise PybootValueError(
                "No observation is complete. For NaN instead, give use='na.or.complete'."
            )
        return x[:, complete], y[:, complete]

    def _scores(self, rows: FloatArray) -> FloatArray:
        if self.method == "pearson":
            return np.ascontiguousarray(rows)
        return np.array([average_ranks(row) for row in rows]).reshape(rows.shape)

    def _covariances(self, x: FloatArray, y: FloatArray) -> FloatArray:
        if self.method == "kendall":
            return np.array([concordance(a, b) for a, b in zip(x, y, strict=True)])
        covariances: FloatArray = row_covariances(x, y)
        return covariances

    def _sds(self, rows: FloatArray) -> FloatArray:
        """R takes the root in long double."""
        if self.method == "kendall":
            return np.asarray(square_roots(self._covariances(rows, rows)))
        sds: FloatArray = row_covariances(rows, rows, root=True)
        return sds

    def _pairwise(self, x: FloatArray, y: FloatArray) -> float:
        if self.method != "pearson":
            return float(self._replace(use="na.or.complete").between(x[None], y[None])[0, 0])
        complete = ~(np.isnan(x) | np.isnan(y))
        if np.count_nonzero(complete) < 2:
            return np.nan
        # Here R keeps unrefined means, and all that follows, in long double.
        covariance, correlation, is_flat = unrefined_moments(x[complete], y[complete])
        if not self.standardise:
            return float(covariance)
        if is_flat:
            warn(_FLAT)
            return np.nan
        return float(np.clip(correlation, -1, 1))


def _correlations(covariances: FloatArray, scales: FloatArray) -> FloatArray:
    result: FloatArray = np.maximum(np.minimum(covariances / scales, 1), -1)
    if np.count_nonzero(scales) < scales.size:
        warn(_FLAT)
        result[scales == 0] = np.nan
    return result
