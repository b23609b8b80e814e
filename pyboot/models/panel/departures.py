"""Where a panel model is not the one that R's plm fits, and what R gives there."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from pyboot.core.errors import RDifferenceWarning, listed, warn
from pyboot.core.types import FloatArray
from pyboot.formula.design import design_matrix
from pyboot.formula.frame import ModelFrame
from pyboot.models.least_squares import solve_weighted
from pyboot.models.panel.estimation import PanelEstimate, vanishes
from pyboot.models.panel.index import PanelIndex
from pyboot.models.panel.transforms import Transform

_SAME_FIGURES = 1e-6  # the relative gap within which a fit still counts as R's


def warn_of_departures(
    transform: Transform,
    estimate: PanelEstimate,
    given: ModelFrame,
    panel: PanelIndex,
    is_instrumented: bool,
) -> None:
    """Warn, with R's figures, if R would fit another model and get other figures.

    `given` is the fit's frame with any rows of weight zero, which R counts.
    """
    _warn_of_own_intercept(transform, estimate, given)
    reasons = transform.differences_from_r()
    if weightless := given.n - len(transform.index):
        reasons.insert(0, f"The {weightless} rows of weight 0 are left out; R counts them.")
    if not reasons:
        return
    frame = panel.sorted_frame(given)
    on_all_rows = replace(transform, index=panel.take(frame.rows))
    coefficients, squares, df = _fit_as_in_r(on_all_rows, frame)
    if is_instrumented:  # then R differs only in its degrees of freedom
        coefficients, squares = estimate.coefficients, float(np.sum(estimate.residuals**2))
    own_df = len(estimate.y) - len(estimate.columns) - transform.effect_count()
    own = np.append(estimate.coefficients, [np.sum(estimate.residuals**2), own_df])
    in_r = [*coefficients, squares, df]
    if len(own) != len(in_r) or not np.allclose(in_r, own, rtol=_SAME_FIGURES, atol=0):
        warn(
            f"{' '.join(reasons)} R's coefficients are {listed(coefficients)}, on {df} residual "
            "degrees of freedom.",
            RDifferenceWarning,
        )


def _warn_of_own_intercept(
    transform: Transform, estimate: PanelEstimate, frame: ModelFrame
) -> None:
    if frame.terms.intercept or transform.has_fixed_effects:
        return
    design = design_matrix(frame)
    x = transform(design.values)[:, estimate.columns]
    for k in estimate.columns[vanishes(x - x[0], design.values[:, estimate.columns])]:
        warn(
            f"{design.names[k]} is constant in this {transform.model} model, and serves as its "
            "intercept. R drops it, and fits through the origin.",
            RDifferenceWarning,
        )


def _fit_as_in_r(transform: Transform, frame: ModelFrame) -> tuple[FloatArray, float, int]:
    """R's coefficients, residual sum of squares and residual degrees of freedom."""
    columns = np.column_stack([design_matrix(frame).values, frame.numeric_response()])
    table, effects = transform.as_in_r(columns, frame.terms.intercept)
    x = table[:, :-1][:, ~vanishes(table, columns)[:-1]]
    solution = solve_weighted(x, table[:, -1], frame.weights)
    rank = solution.qr.rank
    squares = float(np.sum(solution.effects[rank:] ** 2))
    return solution.coefficients[solution.qr.kept], squares, len(table) - rank - effects
