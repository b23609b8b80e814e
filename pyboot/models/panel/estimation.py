"""Which regressors a panel model can estimate, and their estimates, by linearmodels."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pyboot.core.errors import PybootValueError, warn
from pyboot.core.types import BoolArray, FloatArray, IntArray
from pyboot.formula.design import Design
from pyboot.models.least_squares import decompose
from pyboot.models.panel.transforms import Transform

_INTERCEPT = "(Intercept)"
_ROUNDING = 1e-12  # what is left of a column after removing its means, relative to its size
_SAFE_TO_ABSORB = 1e-4  # linearmodels refuses a column that keeps too little of its size


class Estimate(NamedTuple):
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


def transformed_design(design: Design, transform: Transform) -> FloatArray:
    """The transformed model matrix. In first differences the intercept stays, as a trend."""
    x = transform(design.values)
    if transform.model == "fd" and _INTERCEPT in design.names:
        x[:, 0] = 1
    return x


def estimate(
    design: Design, response: FloatArray, weights: FloatArray | None, transform: Transform
) -> Estimate:
    """Fit the columns that the transformation leaves estimable, and name the others."""
    x, y = transformed_design(design, transform), transform(response)
    varies = ~vanishes(x - x[0], design.values)
    if _INTERCEPT in design.names:
        varies[0] = transform.model != "within"
    if weights is not None:
        x, y = x * np.sqrt(weights)[:, None], y * np.sqrt(weights)
    candidates = np.flatnonzero(varies)
    qr = decompose(x[:, candidates])
    columns = candidates[qr.kept]
    _report_dropped(design.names, candidates, columns, transform)

    x = x[:, columns]
    is_one_way = transform.model == "within" and transform.effect != "twoways" and weights is None
    if is_one_way and _is_well_conditioned(x, design.values[:, columns]):
        groups = transform.index.groups(transform.effect).codes
        coefficients = _solve(design.values[:, columns], response, groups)
    else:
        coefficients = _solve(x, y)
    aliased = {design.names[k]: k not in columns for k in candidates}
    residuals = y - x @ coefficients
    return Estimate(columns, coefficients, qr.unscaled_covariance(), x, y, residuals, aliased)


def _is_well_conditioned(demeaned: FloatArray, original: FloatArray) -> bool:
    relative = demeaned / np.linalg.norm(original, axis=0)
    return bool(np.linalg.svd(relative, compute_uv=False).min() > _SAFE_TO_ABSORB)


def _solve(x: FloatArray, y: FloatArray, groups: IntArray | None = None) -> Any:
    """Least squares, absorbing a fixed effect for each of any `groups`.

    `AbsorbingLS` takes a third of the time of `PanelOLS`, and accepts repeated index pairs.
    """
    from linearmodels.iv import AbsorbingLS

    units = np.linalg.norm(x, axis=0)
    absorb = None if groups is None else pd.DataFrame({"group": pd.Categorical(groups)})
    with np.errstate(all="ignore"):
        result = AbsorbingLS(y, x / units, absorb=absorb).fit(cov_type="unadjusted")
    return result.params.to_numpy() / units


def _report_dropped(
    names: Sequence[str], candidates: IntArray, kept: IntArray, transform: Transform
) -> None:
    why_constant = f"constant after the {transform.model} transformation"
    if transform.model == "within":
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
