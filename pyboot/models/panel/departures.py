"""Where a panel model is not the one that R's plm fits, and what R gives there."""

from __future__ import annotations

import numpy as np

from pyboot.core.errors import RDifferenceWarning, warn
from pyboot.core.types import FloatArray
from pyboot.formula.design import design_matrix
from pyboot.formula.frame import ModelFrame
from pyboot.models.least_squares import solve_weighted
from pyboot.models.panel.estimation import vanishes
from pyboot.models.panel.fit import PanelFit, sorted_frame
from pyboot.models.panel.transforms import Transform

_MOST_SHOWN = 6


def warn_of_departures(fit: PanelFit, given: ModelFrame) -> None:
    """`given` is the fit's frame with any rows of weight zero, which R counts."""
    index, transform, reasons = fit.index, fit.transform, []
    if given.n > fit.frame.n:
        reasons.append(f"The {given.n - fit.frame.n} rows of weight 0 are left out; R counts them.")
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
    if reasons:
        coefficients, df = _in_r(fit, sorted_frame(given, fit.panel))
        warn(
            f"{' '.join(reasons)} R's coefficients are {listed(coefficients)}, on {df} residual "
            "degrees of freedom.",
            RDifferenceWarning,
        )


def listed(values: FloatArray) -> str:
    """The first few of R's figures, for a warning."""
    shown = [f"{value:.7g}" for value in values[:_MOST_SHOWN]]
    return ", ".join(shown + ["..."] * (len(values) > _MOST_SHOWN))


def _in_r(fit: PanelFit, frame: ModelFrame) -> tuple[FloatArray, int]:
    index, model, effect = fit.panel.take(frame.rows), fit.args.model, fit.args.effect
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
    return solution.coefficients[solution.qr.kept], len(table) - solution.qr.rank - effects
