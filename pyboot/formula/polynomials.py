"""Orthogonal polynomials, by the three-term recurrence (Kennedy and Gentle, 1980, 10.2.1)."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from pyboot.core.checks import as_count, as_flag, require_memory
from pyboot.core.coerce import as_floats, as_vector
from pyboot.core.errors import PybootValueError, bad_type, bad_value
from pyboot.core.types import FloatArray
from pyboot.stored import made_by

MAX_DEGREE = 100
MAX_COLUMNS = 5_000

Recurrence: TypeAlias = dict[str, FloatArray]


class Basis(np.ndarray[Any, np.dtype[np.float64]]):
    """A matrix with attributes. It prints as a plain array, and what is computed from it is one."""

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else np.asarray(array)

    def __repr__(self) -> str:
        return repr(np.asarray(self))


class Polynomials(Basis):
    """The matrix that `poly` returns, with the `coefs` that evaluate it at other points."""

    coefs: Recurrence | list[Recurrence] | None = None
    names: tuple[str, ...] | None = None

    def __reduce__(self) -> Any:
        return made_by(_polynomials, np.array(self), self.coefs, self.names)


def _polynomials(values: FloatArray, coefs: Any, names: tuple[str, ...] | None) -> Polynomials:
    result = values.view(Polynomials)
    result.coefs, result.names = coefs, names
    return result


def poly(
    x: Any,
    *others: Any,
    degree: int | None = None,
    coefs: Any = None,
    raw: bool = False,
    simple: bool = False,
) -> FloatArray:
    """Orthogonal polynomials of degree 1 to `degree` over a set of points. R: ``stats::poly``.

    Parameters
    ----------
    x : array_like
        The points; or a matrix with one column for each variable.
    *others
        The degree, as in ``poly(x, 2)``; or more variables, as in ``poly(x, z, degree=2)``.
    degree : int, default 1
        At most 100, and less than the number of distinct points.
    coefs : dict, optional
        The ``.coefs`` of an earlier result, to evaluate the same polynomials at new points.
    raw : bool, default False
        Give the plain powers instead.
    simple : bool, default False
        Give a plain array, without ``.coefs``.

    Returns
    -------
    numpy.ndarray
        One row for each point and one column for each polynomial.

    Examples
    --------
    >>> basis = pb.poly([1, 2, 4], 2)
    >>> basis.round(3)
    array([[-0.617,  0.535],
           [-0.154, -0.802],
           [ 0.772,  0.267]])
    >>> pb.poly([3], 2, coefs=basis.coefs).round(3)
    array([[ 0.309, -0.891]])
    """
    if len(others) == 1 and degree is None and as_floats("degree", others[0]).size == 1:
        degree, others = others[0], ()
    degree = as_count("degree", 1 if degree is None else degree, 1, MAX_DEGREE)
    columns = _as_columns(x, others)
    require_memory("The polynomials", 8.0 * len(columns[0]) * len(columns) * degree)
    with np.errstate(all="ignore"):
        if as_flag("raw", raw):
            if coefs is not None:
                raise bad_value("coefs", "be left out with raw=True", coefs)
            bases = [column[:, None] ** np.arange(degree + 1) for column in columns]
        else:
            coefs = _recurrences(columns, degree, coefs)
            bases = [_evaluate(*pair, degree) for pair in zip(columns, coefs, strict=True)]
            coefs = coefs[0] if len(columns) == 1 else coefs
        values, names = _products(bases, degree)
    return values if as_flag("simple", simple) else _polynomials(values, coefs, names)


def _as_columns(x: Any, others: Sequence[Any]) -> list[FloatArray]:
    first = as_floats("x", x)
    columns = list(first.T) if first.ndim == 2 and first.shape[1] else [as_vector("x", first)]
    columns += [as_vector("x", other) for other in others]
    if len({len(column) for column in columns}) > 1:
        raise bad_value("The variables of poly", "have equal lengths", list(map(len, columns)))
    if len(columns) > MAX_DEGREE:
        raise bad_value("poly", f"have at most {MAX_DEGREE} variables", len(columns))
    return columns


def _recurrences(columns: list[FloatArray], degree: int, given: Any) -> list[Recurrence]:
    if given is None:
        return [_fit(column, degree) for column in columns]
    listed = given if isinstance(given, list) else [given]
    is_valid = all(isinstance(one, Mapping) and {"alpha", "norm2"} <= set(one) for one in listed)
    if not is_valid or len(listed) != len(columns):
        raise bad_type("coefs", "be the .coefs of an earlier result of poly", given)
    checked = [{key: as_vector(key, one[key]) for key in ("alpha", "norm2")} for one in listed]
    if any(len(one["alpha"]) < degree or len(one["norm2"]) < degree + 2 for one in checked):
        raise bad_value("degree", "not exceed the degree of coefs", degree)
    return checked


def _fit(x: FloatArray, degree: int) -> Recurrence:
    """The centres and squared lengths that make the polynomials orthogonal over `x`."""
    if not np.isfinite(x).all():
        raise PybootValueError(
            "poly cannot take missing or infinite values: drop those rows first."
        )
    # The first few points nearly always settle it, which spares a sort.
    if degree >= len(set(x[: 4 * degree].tolist())) and degree >= (distinct := len(np.unique(x))):
        raise bad_value("degree", f"be less than the {distinct} distinct points", degree)
    centre = x.sum() / len(x)
    centred = x - centre
    basis = np.ones((degree + 1, len(x)))
    alpha, norm2 = np.empty(degree), np.full(degree + 2, float(len(x)))
    norm2[0] = 1
    for k in range(degree):
        following = centred * basis[k]
        alpha[k] = following.dot(basis[k]) / norm2[k + 1] + centre
        lower, squares = basis[: k + 1], norm2[1 : k + 2]
        for _ in range(2):  # a second pass removes what rounding left of the lower degrees
            following -= (lower.dot(following) / squares).dot(lower)
        basis[k + 1], norm2[k + 2] = following, following.dot(following)
    if not all(0 < square < math.inf for square in norm2.tolist()):
        raise bad_value("degree", "be low enough for the powers of x to fit a double", degree)
    return {"alpha": alpha, "norm2": norm2}


def _evaluate(x: FloatArray, recurrence: Recurrence, degree: int) -> FloatArray:
    """A column of ones, then each polynomial scaled to length 1 over the original points."""
    alpha, norm2 = recurrence["alpha"], recurrence["norm2"]
    basis = np.ones((degree + 1, len(x)))  # by row, so that each polynomial is contiguous
    basis[1] = x - alpha[0]
    for k in range(1, degree):
        basis[k + 1] = (x - alpha[k]) * basis[k] - norm2[k + 1] / norm2[k] * basis[k - 1]
    basis[1:] /= np.sqrt(norm2[2 : degree + 2, None])
    return basis.T


def _products(bases: list[FloatArray], degree: int) -> tuple[FloatArray, tuple[str, ...]]:
    """Every product of one polynomial in each variable, of total degree 1 to `degree`."""
    if len(bases) == 1:
        return bases[0][:, 1:].copy(), tuple(map(str, range(1, degree + 1)))
    columns: list[FloatArray] = []
    names = []
    for powers in _powers(len(bases), degree):
        if len(columns) > MAX_COLUMNS:
            raise bad_value("degree", f"give at most {MAX_COLUMNS:,} columns", degree)
        columns.append(np.prod([b[:, k] for b, k in zip(bases, powers, strict=True)], axis=0))
        names.append(".".join(map(str, powers)))
    return np.column_stack(columns[1:]), tuple(names[1:])


def _powers(variables: int, degree: int) -> Iterator[tuple[int, ...]]:
    if variables == 0:
        yield ()
        return
    for last in range(degree + 1):
        for earlier in _powers(variables - 1, degree - last):
            yield (*earlier, last)
