"""Regression splines: B-splines, and natural cubic splines.

Hastie (1992), chapter 7 of Statistical Models in S.
"""

from __future__ import annotations

import functools
import math
from typing import Any

import numpy as np

from pyboot.core.checks import as_count, as_flag, require_memory
from pyboot.core.coerce import as_vector
from pyboot.core.errors import bad_value, warn, warn_unused
from pyboot.core.types import FloatArray
from pyboot.descriptive import quantile
from pyboot.formula.polynomials import Basis
from pyboot.stored import made_by

_MOST_KNOTS = 2_000


class SplineBasis(Basis):
    """The matrix that `bs` or `ns` returns, with what evaluates it at other points."""

    knots: FloatArray | None = None
    Boundary_knots: FloatArray | None = None
    degree: int = 3
    intercept: bool = False
    is_natural: bool = False

    def __reduce__(self) -> Any:
        return made_by(_basis, np.array(self), vars(self))

    def at(self, x: Any) -> FloatArray:
        """The same splines at other points."""
        make = ns if self.is_natural else functools.partial(bs, degree=self.degree)
        return make(
            x, knots=self.knots, intercept=self.intercept, Boundary_knots=self.Boundary_knots
        )


def _basis(values: FloatArray, attributes: dict[str, Any]) -> SplineBasis:
    basis = values.view(SplineBasis)
    vars(basis).update(attributes)
    return basis


def bs(
    x: Any,
    df: int | None = None,
    knots: Any = None,
    degree: int = 3,
    intercept: bool = False,
    Boundary_knots: Any = None,
    warn_outside: bool = True,
) -> SplineBasis:
    """A basis of B-splines, also for use in a formula. R: ``splines::bs``.

    Parameters
    ----------
    x : array_like
        A missing value gives a row of NaN.
    df : int, optional
        The number of columns. The knots then lie at quantiles of `x`.
    knots : array_like, optional
        The inner knots, instead of `df`. With neither, the splines are polynomials.
    degree : int, default 3
    intercept : bool, default False
        Keep the first spline, so that each row sums to 1.
    Boundary_knots : pair of floats, optional
        The range of `x` by default. Beyond them the outer polynomials go on.
    warn_outside : bool, default True

    Returns
    -------
    numpy.ndarray
        With ``.knots`` and ``.Boundary_knots``. ``predict(basis, newx)`` keeps them, and so does
        `predict` of a fit whose formula has ``bs()``.

    Examples
    --------
    >>> pb.bs([0, 1, 2, 4], knots=[2], degree=1)
    array([[0. , 0. ],
           [0.5, 0. ],
           [1. , 0. ],
           [0. , 1. ]])
    """
    degree, intercept = as_count("degree", degree, 1, 50), as_flag("intercept", intercept)
    points, inner, ends = _place_knots(x, df, knots, Boundary_knots, degree + intercept)
    if as_flag("warn_outside", warn_outside) and ((points < ends[0]) | (points > ends[1])).any():
        warn("some 'x' values beyond boundary knots may cause ill-conditioned bases")
    scaled, sequence = _on_unit_interval(points, inner, ends, degree)
    chosen = _columns(inner, ends, degree, intercept)
    attributes = {"knots": inner, "Boundary_knots": ends, "degree": degree, "intercept": intercept}
    return _basis(spline_values(sequence, chosen, scaled), attributes)


def ns(
    x: Any,
    df: int | None = None,
    knots: Any = None,
    intercept: bool = False,
    Boundary_knots: Any = None,
) -> SplineBasis:
    """A basis of natural cubic splines, also for use in a formula. R: ``splines::ns``.

    Parameters
    ----------
    x, df, knots, intercept
        As in `bs`.
    Boundary_knots : pair of floats, optional
        The range of `x` by default. Beyond them the splines are straight lines.

    Returns
    -------
    numpy.ndarray
        As from `bs`.

    Examples
    --------
    >>> fit = pb.lm("dist ~ ns(speed, df=3)", pb.data("cars"))
    >>> pb.predict(fit, {"speed": [10, 30]}).round(1)
    array([ 23.7, 125.1])
    """
    intercept = as_flag("intercept", intercept)
    points, inner, ends = _place_knots(x, df, knots, Boundary_knots, 1 + intercept)
    scaled, sequence = _on_unit_interval(points, inner, ends, 3)
    chosen = _columns(inner, ends, 3, intercept)
    curvatures = spline_values(sequence, chosen, np.array([0.0, 1.0]), 2)
    values = natural_values(sequence, chosen @ _null_space(curvatures), scaled)
    attributes = {"knots": inner, "Boundary_knots": ends, "intercept": intercept}
    return _basis(values, attributes | {"is_natural": True})


def spline_values(
    knots: FloatArray, coefficients: FloatArray, x: FloatArray, deriv: int = 0
) -> FloatArray:
    """At each x, the sum of B-splines that each column of `coefficients` gives."""
    from scipy.interpolate import BSpline

    degree = len(knots) - len(coefficients) - 1
    spline = BSpline.construct_fast(knots, np.ascontiguousarray(coefficients), degree)
    values: FloatArray = spline(x, deriv)
    return values


def natural_values(
    knots: FloatArray, coefficients: FloatArray, x: FloatArray, deriv: int = 0
) -> FloatArray:
    """`spline_values` on [0, 1], continued as straight lines."""
    nearest = np.minimum(np.maximum(x, 0), 1)
    values, beyond = spline_values(knots, coefficients, nearest, deriv), x - nearest
    if deriv == 0 and beyond.any():
        values += beyond[:, None] * spline_values(knots, coefficients, nearest, 1)
    elif deriv > 1:
        values[np.abs(beyond) > 0] = 0
    return values


def _null_space(rows: FloatArray) -> FloatArray:
    """What is orthogonal to two rows, by Householder's reflections with the signs that R takes."""
    rotation = np.eye(rows.shape[1])
    for k in range(2):
        normal = rows[k] @ rotation[:, k:]
        length = math.sqrt(normal @ normal)
        normal[0] += -length if normal[0] < 0 else length
        rotation[:, k:] -= (rotation[:, k:] @ normal)[:, None] * (normal * 2 / (normal @ normal))
    return rotation[:, 2:]


def _place_knots(
    x: Any, df: Any, knots: Any, boundary: Any, fewest: int
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """The points, inner knots and boundary knots. Without inner ones there are `fewest` columns."""
    points = as_vector("x", x)
    present = points[~np.isnan(points)]
    if not np.abs(present).max(initial=0) < 1e300 or (boundary is None and not len(present)):
        raise bad_value("x", "hold finite numbers", x)
    if boundary is None:
        ends = np.array([present.min(), present.max()])
    else:
        ends = np.sort(as_vector("Boundary_knots", boundary))
    if len(ends) != 2 or not -1e300 < ends[0] < ends[1] < 1e300:
        name = "The range of x" if boundary is None else "Boundary_knots"
        raise bad_value(name, "be two different finite numbers", ends)
    if knots is None and df is not None:
        count = as_count("df", df, 0, _MOST_KNOTS) - fewest
        if count < 0:
            warn(f"'df' was too small; have used {fewest}")
        inner = _at_quantiles(present[(present >= ends[0]) & (present <= ends[1])], count, ends)
    else:
        inner = np.sort(as_vector("knots", () if knots is None else knots))
        is_other = df is not None and as_count("df", df) != len(inner) + fewest
        warn_unused("with knots", df=is_other)
    if len(inner) > _MOST_KNOTS or not np.isfinite(inner).all():
        raise bad_value("knots", f"be at most {_MOST_KNOTS:,} finite numbers", inner)
    if not ((inner > ends[0]) & (inner < ends[1])).all():
        warn(
            "Knots on or beyond the boundary knots have no effect, and each adds a redundant "
            "column. In a bootstrap, set Boundary_knots to the range of the whole data."
        )
    require_memory("The splines", 16.0 * len(points) * (len(inner) + fewest))
    return points, inner, ends


def _at_quantiles(x: FloatArray, count: int, ends: FloatArray) -> FloatArray:
    """Evenly spaced quantiles. Those at an end move an eighth of the way to the next."""
    if count <= 0:
        return np.empty(0)
    shares = np.arange(1, count + 1) * (1 / (count + 1))
    knots = np.array(quantile(x, shares, names=False), ndmin=1)
    if knots[0] == ends[0] or knots[-1] == ends[1]:
        warn("shoving 'interior' knots matching boundary knots to inside")
        for end in ends:
            others = knots[knots != end]
            if len(others):
                knots[knots == end] += (others[np.abs(others - end).argmin()] - end) / 8
    return knots


def _columns(inner: FloatArray, ends: FloatArray, degree: int, intercept: bool) -> FloatArray:
    """Which B-spline each column holds. A knot that is not inside gives a column of zeros."""
    size = len(inner) + degree + 1
    below, above = np.count_nonzero(inner <= ends[0]), np.count_nonzero(inner >= ends[1])
    return np.eye(size)[below : size - above, 1 - intercept :]


def _on_unit_interval(
    x: FloatArray, inner: FloatArray, ends: FloatArray, degree: int
) -> tuple[FloatArray, FloatArray]:
    """The points and the whole sequence of knots, with the boundary knots at 0 and 1."""
    start, width = ends[0], ends[1] - ends[0]
    inside = (inner[(inner > start) & (inner < ends[1])] - start) / width
    return (x - start) / width, np.concatenate([[0.0] * (degree + 1), inside, [1.0] * (degree + 1)])
