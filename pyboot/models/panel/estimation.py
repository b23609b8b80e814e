"""Which regressors a panel model can estimate, and their estimates, by linearmodels."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pyboot.core.errors import PybootValueError, warn
from pyboot.core.types import BoolArray, FloatArray, IntArray
from pyboot.formula.design import DesignMatrix
from pyboot.models.least_squares import QR, decompose
from pyboot.models.panel.transforms import Transform
from pyboot.stored import keep_former_names

_INTERCEPT = "(Intercept)"
_ROUNDING = 1e-12  # what is left of a column after removing its means, relative to its size
# For columns of length 1. Above it, the normal equations lose no more than about three digits.
_SAFE_SINGULAR_VALUE = 0.05


class PanelEstimate(NamedTuple):
    """Least squares on transformed data: `x`, `y` and `residuals` carry the root of any weights."""

    columns: IntArray
    coefficients: FloatArray
    unscaled_covariance: FloatArray
    x: FloatArray
    y: FloatArray
    residuals: FloatArray
    aliased: dict[str, bool]


def vanishes(transformed: FloatArray, original: FloatArray) -> BoolArray:
    """Which columns a transformation has reduced to rounding error."""
    return np.asarray(np.abs(transformed).max(axis=0) <= _ROUNDING * np.abs(original).max(axis=0))


@np.errstate(all="ignore")
def estimate(
    design: DesignMatrix, response: FloatArray, weights: FloatArray | None, transform: Transform
) -> PanelEstimate:
    """Fit the columns that the transformation leaves estimable, and name the others.

    linearmodels removes one-way effects itself. For two-way effects, and for the other models, it
    gets the transformed data.
    """
    if len(transform.absorbed) == 1:
        demeaned = _demeaned(np.column_stack([design.values, response]), transform)
        x, y = demeaned[:, :-1], demeaned[:, -1]
    else:
        x, y = transform.of_design(design), transform(response)
    varies = ~vanishes(x - x[0], design.values)
    if _INTERCEPT in design.names:
        varies[0] = not transform.has_fixed_effects
    elif not transform.has_fixed_effects:
        varies[_own_intercept(x, varies, design.values)] = True
    if weights is not None:
        x, y = x * np.sqrt(weights)[:, None], y * np.sqrt(weights)
    candidates = np.flatnonzero(varies)
    qr = decompose(x[:, candidates])
    columns = candidates[qr.kept]
    _report_dropped(design.names, candidates, columns, transform)

    x = x[:, columns]
    coefficients = _coefficients(x, y, qr)
    aliased = {design.names[k]: k not in columns for k in candidates}
    residuals = y - x @ coefficients
    return PanelEstimate(columns, coefficients, qr.unscaled_covariance(), x, y, residuals, aliased)


def _own_intercept(x: FloatArray, varies: BoolArray, original: FloatArray) -> IntArray:
    """The column that serves as intercept in a formula without one, or no column.

    It is the first constant column that is not zero, unless the others already span a constant.
    """
    first = np.flatnonzero(~varies & ~vanishes(x, original))[:1]
    if len(first) and varies.sum() not in decompose(np.hstack([x[:, varies], x[:, first]])).kept:
        return first[:0]
    return first


def _demeaned(values: FloatArray, transform: Transform) -> FloatArray:
    """Each column less its weighted mean in each group, as `PanelOLS` absorbs one-way effects."""
    from linearmodels.panel.data import PanelData

    groups, rows = transform.groups, np.arange(len(values))
    # Row numbers stand in for the periods, since linearmodels refuses a repeated pair.
    levels = [pd.RangeIndex(len(groups)), pd.RangeIndex(len(rows))]
    index = pd.MultiIndex(levels, [groups.codes, rows], verify_integrity=False)

    def as_panel_data(columns: FloatArray) -> Any:
        table = pd.DataFrame(columns, index, copy=False)
        return PanelData(table, convert_dummies=False, copy=False)

    data, weights = as_panel_data(values), transform.weights
    if weights is None:
        return np.array(data.demean("entity", return_panel=False))
    scaled = data.demean("entity", as_panel_data(weights), return_panel=False)
    return np.asarray(scaled / np.sqrt(weights)[:, None])


def _coefficients(x: FloatArray, y: FloatArray, qr: QR) -> FloatArray:
    """Least squares by linearmodels: its k-class estimator with kappa 0 and no instruments.

    A whole `fit` of any of its models takes as long as R's ``plm``, mostly for figures that are
    not needed here. The estimator solves normal equations, so nearly collinear columns are
    replaced by their orthonormal basis.
    """
    from linearmodels.iv import IV2SLS

    def solve(columns: FloatArray) -> FloatArray:
        solved = IV2SLS.estimate_parameters(columns, y[:, None], columns[:, :0], kappa=0)
        return np.asarray(solved[:, 0])

    lengths = np.hypot.reduce(qr.r, axis=0, initial=0)
    if np.linalg.svdvals(qr.r / lengths).min() > _SAFE_SINGULAR_VALUE:
        return np.asarray(solve(x / lengths) / lengths)
    return qr.solve_triangle(solve(qr.q()))


def _report_dropped(
    names: Sequence[str], candidates: IntArray, kept: IntArray, transform: Transform
) -> None:
    why_constant = f"constant after the {transform.model} transformation"
    if transform.has_fixed_effects:
        why_constant = f"absorbed by the {transform.effect} effects"
    reasons = {
        why_constant: [n for k, n in enumerate(names) if k not in candidates and n != _INTERCEPT],
        "collinear with earlier regressors": [names[k] for k in candidates if k not in kept],
    }
    dropped = "; ".join(f"{', '.join(which)} ({why})" for why, which in reasons.items() if which)
    if len(kept) == 0:
        cause = f"it drops {dropped}" if dropped else "the formula has no regressors"
        raise PybootValueError(f'plm has nothing to estimate: {cause}. Try model="pooling".')
    if dropped:
        warn(f"plm drops {dropped}.")


keep_former_names(__name__)
