"""Which regressors a panel model can estimate, and their estimates, by linearmodels."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pyboot.core.errors import PybootValueError, warn
from pyboot.core.types import BoolArray, FloatArray, IntArray
from pyboot.formula.design import DesignMatrix
from pyboot.models.least_squares import QR, decompose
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


def transformed_design(design: DesignMatrix, transform: Transform) -> FloatArray:
    """The transformed model matrix. In first differences the intercept stays, as a trend."""
    x = transform(design.values)
    if transform.model == "fd" and _INTERCEPT in design.names:
        x[:, 0] = 1
    return x


@np.errstate(all="ignore")
def estimate(
    design: DesignMatrix, response: FloatArray, weights: FloatArray | None, transform: Transform
) -> Estimate:
    """Fit the columns that the transformation leaves estimable, and name the others.

    linearmodels absorbs one-way effects itself. It would only iterate towards two-way effects, and
    it refuses columns that R drops or still estimates, so then it gets the transformed data.
    """
    if transform.model == "within" and not transform.is_two_way:
        absorbed = _absorbed_estimate(design, response, weights, transform)
        if absorbed is not None:
            return absorbed
    x, y = transformed_design(design, transform), transform(response)
    varies = ~vanishes(x - x[0], design.values)
    if _INTERCEPT in design.names:
        varies[0] = transform.model != "within"
    elif transform.model != "within":
        varies[_own_intercept(x, varies, design.values)] = True
    if weights is not None:
        x, y = x * np.sqrt(weights)[:, None], y * np.sqrt(weights)
    candidates = np.flatnonzero(varies)
    qr = decompose(x[:, candidates])
    columns = candidates[qr.kept]
    _report_dropped(design.names, candidates, columns, transform)

    x = x[:, columns]
    units = np.abs(x).max(axis=0)
    if _is_well_conditioned(qr, units):
        coefficients = _fit(x / units, y).params.to_numpy() / units
    else:  # an orthonormal basis always passes
        coefficients = qr.solve_triangle(_fit(qr.q(), y).params.to_numpy())
    aliased = {design.names[k]: k not in columns for k in candidates}
    residuals = y - x @ coefficients
    return Estimate(columns, coefficients, qr.unscaled_covariance(), x, y, residuals, aliased)


def _own_intercept(x: FloatArray, varies: BoolArray, original: FloatArray) -> IntArray:
    """The first constant column that is not zero, unless the others already add up to one."""
    first = np.flatnonzero(~varies & ~vanishes(x, original))[:1]
    if len(first) and varies.sum() not in decompose(np.hstack([x[:, varies], x[:, first]])).kept:
        return first[:0]
    return first


def _absorbed_estimate(
    design: DesignMatrix, response: FloatArray, weights: FloatArray | None, transform: Transform
) -> Estimate | None:
    """The one-way within fit of linearmodels, or None unless every slope is well determined."""
    from linearmodels.panel.utility import AbsorbingEffectError

    columns = np.arange(int(_INTERCEPT in design.names), len(design.names))
    given = design.values[:, columns]
    units = np.abs(given).max(axis=0)
    # Centred columns cannot add up to a constant, which linearmodels would keep as an intercept.
    centred = given - given.mean(axis=0)
    if len(columns) == 0 or vanishes(centred, given).any():
        return None
    codes = transform.index.groups(transform.effect).codes
    absorb = _effects_to_absorb(codes.tobytes(), codes.dtype)
    try:
        fit = _fit(centred / units, response, absorb, weights)
    except (AbsorbingEffectError, ValueError):
        return None
    scale = 1 if weights is None else np.sqrt(weights.mean())  # its weights have a mean of 1
    x = fit.model.absorbed_exog.to_numpy() * (units * scale)
    y = fit.model.absorbed_dependent.to_numpy()[:, 0] * scale
    qr = decompose(x)
    if qr.rank < len(columns) or not _is_well_conditioned(qr, units * scale):
        return None
    slopes, aliased = fit.params.to_numpy() / units, {design.names[k]: False for k in columns}
    return Estimate(columns, slopes, qr.unscaled_covariance(), x, y, y - x @ slopes, aliased)


def _is_well_conditioned(qr: QR, units: FloatArray) -> bool:
    """Whether the columns are far from collinear, given the `units` in which they were rounded."""
    relative = qr.r / units / np.sqrt(len(qr.compact))
    return bool(np.linalg.svd(relative, compute_uv=False).min() > _SAFE_SINGULAR_VALUE)


def _fit(
    x: FloatArray, y: FloatArray, absorb: Any = None, weights: FloatArray | None = None
) -> Any:
    """`AbsorbingLS` takes less than half the time of `PanelOLS`, and accepts repeated index pairs.

    It checks tables faster than arrays. Its cache would keep the columns of every resample.
    """
    from linearmodels.iv import AbsorbingLS

    tables = pd.DataFrame(y), pd.DataFrame(x, copy=False)
    model = AbsorbingLS(*tables, absorb=absorb, weights=weights)
    return model.fit(cov_type="unadjusted", use_cache=False)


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
