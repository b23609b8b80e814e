"""Confidence envelopes for a curve. Davison and Hinkley (1997), section 4.2.4."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from pyboot.core.coerce import as_floats
from pyboot.core.errors import PybootValueError, RDifferenceWarning, bad_value, warn, warn_unused
from pyboot.core.generics import tidy
from pyboot.core.lazy import pd
from pyboot.core.result import Listing
from pyboot.core.types import FloatArray, IntArray
from pyboot.descriptive.sorting_kernel import ranks_among
from pyboot.resampling.intervals.arguments import as_levels
from pyboot.resampling.result import BootResult, as_result, position_of


class Envelope(Listing):
    """Pointwise and overall bands.

    Attributes
    ----------
    point, overall : ndarray
        Two rows, the upper limit first, and a column for each point of the curve.
    k_pt, k_ov : ndarray
        The ranks of the order statistics that form each band.
    err_pt, err_ov : ndarray
        Each band's pointwise and overall error rates.
    err_nom : ndarray
        The two error rates that were asked for.
    """

    point: FloatArray
    overall: FloatArray
    k_pt: IntArray
    err_pt: FloatArray
    k_ov: IntArray
    err_ov: FloatArray
    err_nom: FloatArray


def envelope(
    boot_out: BootResult | None = None,
    mat: Any = None,
    level: float | Sequence[float] = 0.95,
    index: Sequence[int | str] | None = None,
) -> Envelope:
    """Pointwise and overall envelopes of bootstrapped curves. R: ``boot::envelope``.

    Parameters
    ----------
    boot_out : result of `boot`, optional
        Each replicate is one curve.
    mat : matrix, optional
        The curves, one a row, in place of `boot_out`.
    level : float or a pair, default 0.95
        A pair gives the pointwise and the overall level.
    index : sequence of positions or names, optional
        The points of the curve to use; all by default.

    Returns
    -------
    Envelope

    Examples
    --------
    >>> pb.set_seed(1)
    >>> band = pb.envelope(mat=np.sort(pb.rnorm(9990).reshape(999, 10)))
    >>> band.k_pt, band.overall.shape
    (array([ 25, 975]), (2, 10))
    """
    levels = as_levels("level", level)
    if len(levels) > 2:
        raise bad_value("level", "be one level, or a pointwise and an overall one", level)
    nominal = 1 - levels[[0, -1]]
    curves = _curves(boot_out, mat, index)
    count = len(curves)
    pointwise = math.floor((count + 1) * nominal[0] / 2 + 1e-10)
    if pointwise < 1:
        raise PybootValueError(
            f"Too few replicates for a {100 * levels[0]:g}% envelope: {count}. "
            f"It needs at least {math.ceil(2 / nominal[0] - 1 - 1e-9)}."
        )

    ordered = np.sort(curves, axis=0)
    # escapes[k]: the share of curves that somewhere reach the band of the k-th order statistics
    reaching = np.searchsorted(_depths(curves, ordered), np.arange(pointwise + 1), "right")
    escapes = reaching / (count + 1)
    overall = _overall_rank(escapes, nominal[1])
    return Envelope(
        point=ordered[[-pointwise, pointwise - 1]],
        overall=ordered[[-overall, overall - 1]],
        k_pt=np.array([pointwise, count + 1 - pointwise]),
        err_pt=np.array([2 * pointwise / (count + 1), escapes[pointwise]]),
        k_ov=np.array([overall, count + 1 - overall]),
        err_ov=np.array([2 * overall / (count + 1), escapes[overall]]),
        err_nom=nominal,
    )


def _curves(boot_out: Any, mat: Any, index: Any) -> FloatArray:
    if boot_out is None and mat is None:
        raise PybootValueError("envelope needs either boot_out or mat.")
    if mat is None:
        result = as_result(boot_out)
        if result.weighted:
            raise PybootValueError("Replicates drawn with weights= give no envelope.")
        curves, names = result.t, result.names
    else:
        warn_unused("when mat gives the curves", boot_out=boot_out)
        curves, names = as_floats("mat", mat), list(map(str, getattr(mat, "columns", ())))
    if curves.ndim != 2:
        raise bad_value("mat", "be a matrix with one curve a row", mat)
    if index is not None:
        wanted = index if np.iterable(index) and not isinstance(index, str) else [index]
        curves = curves[:, [position_of(each, curves.shape[1], names) for each in wanted]]
    if curves.shape[1] < 2:
        raise PybootValueError("An envelope needs a curve of two points or more; use boot_ci.")
    complete = ~np.isnan(curves).any(axis=1)
    if not complete.all():
        warn(
            f"{np.sum(~complete)} of {len(curves)} curves have missing values and are left out. "
            "R ranks a missing value as the largest.",
            RDifferenceWarning,
        )
    return np.asarray(curves[complete])


def _depths(curves: FloatArray, ordered: FloatArray) -> FloatArray:
    """How near each curve comes to either extreme, in mid-ranks; sorted."""
    depths = np.full(len(curves), np.inf)
    for values, column in zip(curves.T, ordered.T, strict=True):
        ranks = ranks_among(column, values)
        depths = np.minimum(depths, np.minimum(ranks, len(curves) + 1 - ranks))
    return np.sort(depths)


def _overall_rank(escapes: FloatArray, allowed: float) -> int:
    """The narrowest band outside the pointwise one that keeps the overall error rate."""
    if escapes[1] > allowed:
        warn(
            "unable to achieve requested overall error rate: even the widest band has "
            f"{escapes[1]:.3g}. Raise R."
        )
    if escapes[-1] < allowed:  # the pointwise band would do already; R then gives the widest
        return 1
    return max(1, int(np.count_nonzero(escapes[1:-1] <= allowed)))


@tidy.register(Envelope)
def _tidy_envelope(x: Envelope) -> pd.DataFrame:
    columns = ("point.low", "point.high", "overall.low", "overall.high")
    table = pd.DataFrame(np.vstack([x.point[::-1], x.overall[::-1]]).T, columns=columns)
    return table.rename_axis("position").reset_index()
