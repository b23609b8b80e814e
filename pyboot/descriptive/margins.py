"""Sums and means of the rows and columns of a matrix."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from pyboot.core.checks import as_count
from pyboot.core.errors import bad_value
from pyboot.core.named_array import named_if_any
from pyboot.core.types import FloatArray
from pyboot.descriptive.axes import as_numbers, axis_labels, of_rows_present
from pyboot.descriptive.rowwise import row_plain_means, row_sums


def colSums(x: Any, na_rm: bool = False, dims: int = 1) -> Any:
    """The sum of each column, named if a DataFrame's columns are. R: ``colSums``.

    Parameters
    ----------
    x : matrix, array or DataFrame
    na_rm : bool, default False
        Drop missing values.
    dims : int, default 1
        How many leading axes count as rows.

    Examples
    --------
    >>> pb.colSums([[1, 2], [3, 6]])
    array([4., 8.])
    """
    return _margin(row_sums, x, na_rm, dims, kept_axis=1)


def rowSums(x: Any, na_rm: bool = False, dims: int = 1) -> Any:
    """The sum of each row, named if a DataFrame's rows are. R: ``rowSums``.

    Parameters
    ----------
    x : matrix, array or DataFrame
    na_rm : bool, default False
        Drop missing values.
    dims : int, default 1
        How many leading axes count as rows.

    Examples
    --------
    >>> pb.rowSums([[1, 2], [3, 6]])
    array([3., 9.])
    """
    return _margin(row_sums, x, na_rm, dims, kept_axis=0)


def colMeans(x: Any, na_rm: bool = False, dims: int = 1) -> Any:
    """The mean of each column, named if a DataFrame's columns are. R: ``colMeans``.

    Parameters
    ----------
    x : matrix, array or DataFrame
    na_rm : bool, default False
        Drop missing values.
    dims : int, default 1
        How many leading axes count as rows.

    Examples
    --------
    >>> pb.colMeans([[1, 2], [3, 6]])
    array([2., 4.])
    """
    return _margin(row_plain_means, x, na_rm, dims, kept_axis=1)


def rowMeans(x: Any, na_rm: bool = False, dims: int = 1) -> Any:
    """The mean of each row, named if a DataFrame's rows are. R: ``rowMeans``.

    Parameters
    ----------
    x : matrix, array or DataFrame
    na_rm : bool, default False
        Drop missing values.
    dims : int, default 1
        How many leading axes count as rows.

    Examples
    --------
    >>> pb.rowMeans([[1, 2], [3, 6]])
    array([1.5, 4.5])
    """
    return _margin(row_plain_means, x, na_rm, dims, kept_axis=0)


def _margin(
    of_rows: Callable[[FloatArray], FloatArray], x: Any, na_rm: Any, dims: Any, kept_axis: int
) -> Any:
    values = as_numbers("x", x)
    if values.ndim < 2:
        raise bad_value("x", "have rows and columns", x, "For a vector, use sum or mean.")
    split = as_count("dims", dims, 1, values.ndim - 1)
    if values.ndim > 2:
        shapes = values.shape[:split], values.shape[split:]
        matrix = values.reshape([math.prod(shape) for shape in shapes], order="F")
        return _margin(of_rows, matrix, na_rm, 1, kept_axis).reshape(shapes[kept_axis], order="F")
    result = of_rows_present(of_rows, values.T if kept_axis else values, na_rm)
    return named_if_any(result, axis_labels(x, kept_axis))
