"""Instruments in a panel model, ``y ~ x | z``: two-stage least squares on the transformed data."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from pyboot.core.errors import PybootValueError, bad_value
from pyboot.core.types import FloatArray
from pyboot.formula.design import design_matrix
from pyboot.formula.frame import ModelFrame
from pyboot.formula.parser import parse_formula
from pyboot.formula.rewrite import explicit_formula, updated_formula
from pyboot.formula.syntax import Chain, Formula
from pyboot.formula.terms import Terms, as_formula, parse_terms
from pyboot.models.least_squares import decompose
from pyboot.models.panel.estimation import PanelEstimate, vanishes
from pyboot.models.panel.transforms import Transform

_NO_CORRELATION = 1e-7  # the threshold that lm has for an aliased column


def split_formula(formula: object) -> tuple[str, str | None]:
    """The formula up to its bar, and the text after it, if it has one."""
    text = as_formula(formula)
    tree = parse_formula(text)
    if not (isinstance(tree.right, Chain) and tree.right.rest[0][0] == "|"):
        return text, None
    if len(tree.right.rest) > 1:
        raise bad_value("formula", "have at most one |", text, "List all instruments after it.")
    return Formula(tree.left, tree.right.first).text, tree.right.rest[0][1].text


def joined_formula(regression: str, instruments: str | None) -> str:
    """The whole formula, from the two parts that `split_formula` gives."""
    return regression if instruments is None else f"{regression} | {instruments}"


def instrument_terms(regression: Terms, instruments: str) -> Terms:
    """The terms of the instruments, in whose text a dot stands for the regressors."""
    return parse_terms(updated_formula(regression, f"~ {instruments}"))


def covering_formula(
    regression: str, instruments: str, columns: Iterable[str]
) -> tuple[Terms, str]:
    """The regression's terms, and a formula whose frame also has the instruments' variables."""
    terms = parse_terms(regression, tuple(columns))
    others = parse_formula(instrument_terms(terms, instruments).formula).right.text
    return terms, f"{explicit_formula(terms)} + ({others})"


def instrumented(
    ordinary: PanelEstimate, frame: ModelFrame, instruments: str, transform: Transform
) -> PanelEstimate:
    """Estimate again the columns that least squares could, by linearmodels.

    The result's `x` is the regressors' projection on the instruments, as a sandwich needs it.
    """
    from linearmodels.iv import IV2SLS

    basis = _instrument_basis(frame, instruments, transform)
    regressors, y = decompose(ordinary.x, tol=0), ordinary.y
    # Orthonormal columns keep the digits that linearmodels' normal equations would lose.
    directions = regressors.q()
    correlations = np.linalg.svd(basis.T @ directions, compute_uv=False)
    if (found := np.sum(correlations > _NO_CORRELATION)) < regressors.rank:
        raise PybootValueError(
            f"There are too few instruments: after the {transform.model} transformation, "
            f"{instruments!r} accounts for {found} of the {regressors.rank} coefficients. List the "
            'exogenous regressors too, as in "y ~ x + w | z + w" or "y ~ x + w | . - x + z".'
        )
    rotated = IV2SLS.estimate_parameters(directions, y[:, None], basis, kappa=1)
    coefficients = regressors.solve_triangle(rotated[:, 0])
    projected = basis @ (basis.T @ ordinary.x)
    return ordinary._replace(
        coefficients=coefficients,
        unscaled_covariance=decompose(projected, tol=0).unscaled_covariance(),
        x=projected,
        residuals=y - ordinary.x @ coefficients,
    )


def _instrument_basis(frame: ModelFrame, instruments: str, transform: Transform) -> FloatArray:
    given = design_matrix(replace(frame, terms=instrument_terms(frame.terms, instruments))).values
    transformed = transform(given)
    return decompose(transformed[:, ~vanishes(transformed, given)]).q()
