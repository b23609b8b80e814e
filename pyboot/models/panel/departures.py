"""Where a panel model is not the one that R's plm fits, and what R gives there."""

from __future__ import annotations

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
    if not (reasons := _reasons(transform, given.n - len(transform.index))):
        return
    coefficients, squares, df = _fit_as_in_r(transform, panel.sorted_frame(given), panel)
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
    if frame.terms.intercept or transform.model == "within":
        return
    design = design_matrix(frame)
    x = transform(design.values)[:, estimate.columns]
    for k in estimate.columns[vanishes(x - x[0], design.values[:, estimate.columns])]:
        warn(
            f"{design.names[k]} is constant in this {transform.model} model, and serves as its "
            "intercept. R drops it, and fits through the origin.",
            RDifferenceWarning,
        )


def _reasons(transform: Transform, weightless_rows: int) -> list[str]:
    """A sentence for each way in which the model is not R's."""
    index, reasons = transform.index, []
    if weightless_rows:
        reasons.append(f"The {weightless_rows} rows of weight 0 are left out; R counts them.")
    if transform.weights is not None:
        reasons.append(
            "The fixed effects are fitted with the weights, as in lm with dummies; R removes "
            "unweighted means."
        )
    if transform.is_two_way and not index.is_connected:
        reasons.append(
            f"The panel falls into {index.cohorts[0].max() + 1} sets of individuals with no period "
            "in common, and R charges too many degrees of freedom for their effects."
        )
    if transform.model == "fd":
        later, earlier = transform.adjacent_rows
        if len(later) < len(index) - len(index.individuals) or (later - earlier != 1).any():
            reasons.append(
                f"Only adjacent periods are differenced, which leaves {len(later)} rows. R "
                "differences in the order of the labels, and across gaps."
            )
    return reasons


def _fit_as_in_r(
    own: Transform, frame: ModelFrame, panel: PanelIndex
) -> tuple[FloatArray, float, int]:
    """R's coefficients, residual sum of squares and residual degrees of freedom."""
    index, model, effect = panel.take(frame.rows), own.model, own.effect
    columns = np.column_stack([design_matrix(frame).values, frame.numeric_response()])
    effects = 0
    if model == "fd":
        table = np.diff(columns, axis=0)[np.diff(index.individual.codes) == 0]
        if frame.terms.intercept:
            table[:, 0] = 1
    else:
        table = Transform(index, model, effect)(columns)
    if model == "within":
        effects = len(index.groups(effect)) + (len(index.periods) - 1) * (effect == "twoways")
    x = table[:, :-1][:, ~vanishes(table, columns)[:-1]]
    solution = solve_weighted(x, table[:, -1], frame.weights)
    rank = solution.qr.rank
    squares = float(np.sum(solution.effects[rank:] ** 2))
    return solution.coefficients[solution.qr.kept], squares, len(table) - rank - effects
