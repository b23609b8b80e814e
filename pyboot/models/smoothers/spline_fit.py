"""``smooth_spline``: pooling tied points, placing knots, and choosing the smoothness."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from pyboot.core.alignment import require_same_order
from pyboot.core.call import capture_call
from pyboot.core.checks import as_count, as_flag, as_number, as_positive
from pyboot.core.coerce import as_vector, is_pandas
from pyboot.core.errors import PybootValueError, bad_value, warn, warn_unused
from pyboot.core.types import FloatArray, IntArray
from pyboot.descriptive import IQR
from pyboot.descriptive.brent_kernel import brent_steps, drive
from pyboot.models.fit import named_settings
from pyboot.models.smoothers.points import binary_unit, read_points
from pyboot.models.smoothers.spline_problem import Smooth, SplineProblem
from pyboot.models.smoothers.spline_result import SmoothSpline, SplineCoefficients, SplineData

_SEARCH = {"low": -1.5, "high": 1.5, "tol": 1e-4, "eps": 2e-8}
# From this many distinct points on, the number of knots grows geometrically between these.
_POINTS, _LOG_KNOTS = (50, 200, 800, 3200), tuple(map(math.log2, (50, 100, 140, 200)))


class _Pooled(NamedTuple):
    """Each distinct x, its mean y and total weight; and the sum of squares about those means."""

    x: FloatArray
    y: FloatArray
    w: FloatArray
    groups: IntArray
    within: float


def smooth_spline(
    x: Any,
    y: Any = None,
    w: Any = None,
    df: float | None = None,
    spar: float | None = None,
    lambda_: float | None = None,
    cv: bool | None = False,
    all_knots: Any = False,
    nknots: int | Callable[[int], int] | None = None,
    keep_data: bool = True,
    df_offset: float = 0,
    penalty: float = 1,
    control_spar: Mapping[str, float] | None = None,
    tol: float | None = None,
) -> SmoothSpline:
    """Fit a cubic smoothing spline. R: ``stats::smooth.spline``.

    Parameters
    ----------
    x, y : array_like
        The points. Without `y`, `x` is a table of two columns, or a series.
    w : array_like, optional
    df, spar, lambda_ : float, optional
        At most one: the trace of the smoother, R's scale-free smoothness (mostly from 0 to 1), or
        the weight of the penalty. By default cross-validation chooses.
    cv : bool or None, default False
        Leave one out, instead of generalised cross-validation. None, R's NA, gives no score.
    all_knots : bool or array_like, default False
        Put a knot at every distinct x; or the knots themselves, increasing from 0 to 1.
    nknots : int or function, optional
        By default every x below 50 points, and about 200 from 3,200 points on.
    keep_data : bool
        The data are always kept.
    df_offset, penalty : float
        Generalised cross-validation charges ``df_offset + penalty * df``.
    control_spar : dict, optional
        "low" and "high" bound the search for `spar`; "tol" and "eps" set its precision.
    tol : float, optional
        Values of x are pooled in bins of this width; ``1e-6 * IQR(x)`` by default.

    Returns
    -------
    SmoothSpline
        With ``.x``, ``.y``, ``.df``, ``.spar``, ``.lambda_``, ``.lev`` and ``.cv_crit``.
        ``predict(fit, x, deriv=0)`` gives a curve with ``.x`` and ``.y``.

    Examples
    --------
    >>> fit = pb.smooth_spline(pb.data("cars"))
    >>> round(fit.df, 3), pb.predict(fit, [10, 20]).y.round(2)
    (2.635, array([21.95, 60.67]))
    """
    call = capture_call("smooth_spline", x=x, y=y, w=w, df=df, spar=spar, lambda_=lambda_)
    require_same_order("w", w, x.index if is_pandas(x) else None, "x")
    x, y = read_points(x, y)
    data = SplineData(x=x.copy(), y=y.copy(), w=_weights(w, len(x)))
    as_flag("keep_data", keep_data)
    cv = None if cv is None else as_flag("cv", cv)
    charge = as_number("df_offset", df_offset), as_number("penalty", penalty)
    given = [k for k, v in (("df", df), ("spar", spar), ("lambda_", lambda_)) if v is not None]
    if len(given) > 1 or (cv is None and not given):
        raise bad_value("df, spar and lambda_", "be given singly, and one with cv=None", given)
    width = _bin_width(x, tol)
    unit = binary_unit(y)
    pooled = _pool(x, y / unit, data.w, width)
    if cv and len(pooled.x) < len(x):
        warn("cross-validation with non-unique 'x' values seems doubtful")

    extent = float(pooled.x[-1] - pooled.x[0])
    scaled = (pooled.x - pooled.x[0]) / extent
    knots = _knots(scaled, all_knots, nknots)
    with np.errstate(all="ignore"):
        problem = SplineProblem(scaled, pooled.y, pooled.w, knots)
        criterion = _criterion(pooled, df, cv, charge)
        spar, smooth, trials = _choose(problem, criterion, spar, lambda_, control_spar)
        heights, trace = (pooled.y - smooth.residuals) * unit, float(smooth.leverages.sum())
        score = _score(data, pooled.groups, heights, smooth.leverages, cv, charge)
        crit = (min(trials) if trials else criterion(smooth)) * (unit * unit if df is None else 1)
    if df is not None and abs(trace - df) > 0.05 * df:
        warn(f"df={df} is out of reach, so the fit has {trace:.4g}. See nknots and control_spar.")
    return SmoothSpline(
        call=call,
        x=pooled.x,
        y=heights,
        w=pooled.w,
        yin=pooled.y * unit,
        lev=smooth.leverages,
        data=data,
        groups=pooled.groups,
        tol=width,
        no_weights=w is None,
        n=len(x),
        cv=cv,
        cv_crit=score,
        pen_crit=float(pooled.w @ smooth.residuals**2) * unit * unit,
        crit=crit,
        df=trace,
        spar=spar,
        ratio=problem.ratio,
        lambda_=smooth.lambda_,
        iterations=len(trials),
        fit=SplineCoefficients(
            knot=knots,
            nk=len(knots) - 4,
            min=float(pooled.x[0]),
            range=extent,
            coef=smooth.coefficients * unit,
        ),
    )


def _weights(w: Any, n: int) -> FloatArray:
    if w is None:
        return np.ones(n)
    weights = as_vector("w", w)
    if len(weights) != n or not (weights.min() >= 0 and 0 < weights.max() < 1e150):
        raise bad_value("w", f"hold {n} finite weights, none negative and not all 0", w)
    scaled: FloatArray = weights * np.count_nonzero(weights) / weights.sum()
    return scaled


def _bin_width(x: FloatArray, tol: Any) -> float:
    if tol is not None:
        return as_positive("tol", tol)
    return 1e-6 * float(IQR(x) or np.ptp(x) or 1)


def _pool(x: FloatArray, y: FloatArray, w: FloatArray, width: float) -> _Pooled:
    bins = np.rint((x - x.sum() / len(x)) / width)
    order = bins.argsort(kind="stable")  # np.unique would take a tenth of a small fit's time
    ordered = bins[order]
    firsts = order[np.append(True, ordered[1:] != ordered[:-1])]
    groups = bins[firsts].searchsorted(bins)
    totals = np.bincount(groups, w).astype(np.float64, copy=False)
    if len(firsts) < 4 or np.count_nonzero(totals) < 2:
        raise PybootValueError(
            "x must have at least 4 distinct values, 2 of them with a weight, got "
            f"{len(firsts)} and {np.count_nonzero(totals)}."
        )
    means = np.bincount(groups, w * y) / np.where(totals > 0, totals, 1)
    return _Pooled(x[firsts], means, totals, groups, float(w @ (y - means[groups]) ** 2))


def _knots(x: FloatArray, all_knots: Any, nknots: Any) -> FloatArray:
    """The knots on [0, 1], the outer ones four times."""
    if isinstance(all_knots, list | tuple) or np.ndim(all_knots):
        inner = as_vector("all_knots", all_knots)
        if not (len(inner) > 1 and inner[0] == 0 and inner[-1] == 1 and np.diff(inner).min() > 0):
            raise bad_value("all_knots", "increase from 0 to 1", all_knots)
    elif as_flag("all_knots", all_knots):
        inner = x
    else:
        rule = _usual_knots if nknots is None else nknots
        count = as_count("nknots", rule(len(x)) if callable(rule) else rule, 2, len(x))
        inner = x if count == len(x) else x[np.linspace(1, len(x), count).astype(np.int64) - 1]
        nknots = None
    warn_unused("with all_knots", nknots=nknots)
    return np.concatenate([[0.0] * 3, inner, [1.0] * 3])


def _usual_knots(n: int) -> int:
    if n < _POINTS[0]:
        return n
    if n >= _POINTS[-1]:
        return int(200 + (n - _POINTS[-1]) ** 0.2)
    return int(2 ** np.interp(n, _POINTS, _LOG_KNOTS))


def _criterion(
    pooled: _Pooled, df: Any, cv: bool | None, charge: tuple[float, float]
) -> Callable[[Smooth], float]:
    """What the search for `spar` minimises."""
    w, n = pooled.w, pooled.w.sum()

    def generalised(smooth: Smooth) -> float:
        room = 1 - (charge[0] + charge[1] * smooth.leverages.sum()) / n
        return float((pooled.within + w @ smooth.residuals**2) / n / room**2)

    def leave_one_out(smooth: Smooth) -> float:
        errors = smooth.residuals / (1 - smooth.leverages)
        return float((pooled.within + w @ errors**2) / len(w))

    if df is None:
        return leave_one_out if cv else generalised
    target = as_number("df", df)
    if not 1 < target <= len(w):
        raise bad_value("df", f"be above 1, and at most the {len(w)} distinct values of x", df)
    return lambda smooth: float(3 + (target - smooth.leverages.sum()) ** 2)


def _choose(
    problem: SplineProblem,
    criterion: Callable[[Smooth], float],
    spar: Any,
    lambda_: Any,
    control: Any,
) -> tuple[float, Smooth, list[float]]:
    """`spar`, the fit, and each trial's criterion. As in R, the fit is the last trial's."""

    def fit_at(spar: float) -> Smooth:
        return problem.solve(float(problem.ratio * np.float64(256) ** (3 * spar - 1)))

    if spar is not None or lambda_ is not None:
        warn_unused("with spar or lambda_", control_spar=control)
        if spar is None:
            return math.nan, problem.solve(as_positive("lambda_", lambda_)), []
        return as_number("spar", spar), fit_at(as_number("spar", spar)), []
    low, high, tol, eps = _search_settings(control)
    last: Smooth | None = None
    trials: list[float] = []

    def trial(point: list[float]) -> float:
        nonlocal last
        last = fit_at(point[0])
        trials.append(criterion(last))
        return trials[-1]

    best = drive(brent_steps(low, high, tol, {}, resolution=eps), trial)
    assert last is not None
    return best, last, trials


def _score(
    data: SplineData,
    groups: IntArray,
    heights: FloatArray,
    leverages: FloatArray,
    cv: bool | None,
    charge: tuple[float, float],
) -> float:
    """The cross-validation score of the points as they were given, ties apart."""
    if cv is None:
        return math.nan
    if cv:
        totals = np.bincount(groups, data.w)
        room = 1 - (leverages / np.where(totals > 0, totals, 1))[groups] * data.w
    else:
        room = 1 - (charge[0] + charge[1] * leverages.sum()) / len(groups)
    return float(data.w @ ((data.y - heights[groups]) / room) ** 2 / data.w.sum())


def _search_settings(control: Any) -> tuple[float, float, float, float]:
    settings = _SEARCH | named_settings("control_spar", control, list(_SEARCH))
    low, high, tol, eps = (as_number(name, value) for name, value in settings.items())
    if not (low < high and tol > 0 and eps >= 1e-15):
        raise bad_value("control_spar", "have low < high, tol > 0 and eps >= 1e-15", control)
    return low, high, tol, eps
