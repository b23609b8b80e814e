"""Which regressors a panel model can estimate, and their estimates, by linearmodels."""

from __future__ import annotations

import functools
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
_SAFE_SINGULAR_VALUE = 1e-5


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


@np.errstate(all="ignore")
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
    given = design.values[:, columns] if is_one_way else x
    if not _is_well_conditioned(x, given):
        coefficients = qr.solve_triangle(_solve(qr.q(), y))  # an orthonormal basis always passes
    elif is_one_way:
        coefficients = _solve(given, response, transform.index.groups(transform.effect).codes)
    else:
        coefficients = _solve(x, y)
    aliased = {design.names[k]: k not in columns for k in candidates}
    residuals = y - x @ coefficients
    return Estimate(columns, coefficients, qr.unscaled_covariance(), x, y, residuals, aliased)


def _is_well_conditioned(transformed: FloatArray, given: FloatArray) -> bool:
    """linearmodels refuses some nearly collinear columns that R still estimates."""
    relative = transformed / np.abs(given).max(axis=0) / np.sqrt(len(given))
    return bool(np.linalg.svd(relative, compute_uv=False).min() > _SAFE_SINGULAR_VALUE)


def _solve(x: FloatArray, y: FloatArray, groups: IntArray | None = None) -> Any:
    """Least squares, absorbing a fixed effect for each of any `groups`.

    `AbsorbingLS` takes less than half the time of `PanelOLS`, and accepts repeated index pairs.
    It checks tables faster than arrays.
    """
    from linearmodels.iv import AbsorbingLS

    units = np.abs(x).max(axis=0)
    absorb = None if groups is None else _effects_to_absorb(groups.tobytes(), groups.dtype)
    model = AbsorbingLS(pd.DataFrame(y), pd.DataFrame(x / units, copy=False), absorb=absorb)
    return model.fit(cov_type="unadjusted").params.to_numpy() / units


@functools.lru_cache(maxsize=1)
def _effects_to_absorb(codes: bytes, dtype: np.dtype[Any]) -> Any:
    """A quarter of a small fit's time, and the same for every resample of a balanced panel."""
    from linearmodels.iv import Interaction

    return Interaction(pd.DataFrame(np.frombuffer(codes, dtype)))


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
