"""``bptest``: Breusch and Pagan (1979), and the studentized form of Koenker (1981)."""

from __future__ import annotations

from typing import Any

import numpy as np

from pyboot.core.checks import as_flag
from pyboot.core.errors import PybootValueError, RDifferenceWarning, warn, warn_unused
from pyboot.core.types import FloatArray
from pyboot.formula.design import design_matrix
from pyboot.models.least_squares import decompose, least_squares, solve_weighted
from pyboot.models.specification.inputs import regression_to_test, side_frame, standard_residuals
from pyboot.models.specification.result import SpecificationTest, chi_squared_fields


def bptest(
    formula: Any,
    varformula: str | None = None,
    studentize: bool = True,
    data: Any = None,
    weights: Any = None,
) -> SpecificationTest:
    """Test whether the errors' variance moves with some variables. R: ``lmtest::bptest``.

    Parameters
    ----------
    formula : a fit from `lm`, a within or pooled fit from `plm`, or a formula for `lm`
        The fit's own residuals are tested: with its weights, offset and fixed effects.
    varformula : str, optional
        The variables, as in ``"~ x + I(x^2)"`` or ``"~ fitted(fit)"``; by default the regressors.
    studentize : bool, default True
        False assumes normal errors.
    data : DataFrame or dict, optional
        For either formula; by default the fit's.
    weights : array_like or str, optional
        With a formula, as in `lm`.

    Examples
    --------
    >>> fit = pb.lm("dist ~ speed", data=pb.data("cars"))
    >>> round(pb.bptest(fit).p_value, 5)
    0.07297
    """
    fit, name = regression_to_test("bptest", formula, data, weights)
    studentize, z = as_flag("studentize", studentize), fit.x
    if varformula is not None:
        side, places = side_frame("varformula", varformula, data, fit.frame)
        z = design_matrix(side).values
        if len(places) < fit.frame.n:
            fit = fit.refit(fit.frame.take(places))
    elif not isinstance(formula, str):
        warn_unused("with a fit and no varformula", data=data)
    squares = standard_residuals(fit) ** 2
    excess = squares / squares.mean() - 1
    explained, df = _explained_squares(np.column_stack([np.ones(len(z)), z]), excess)
    if df == 0 or not (excess @ excess > 1e-20 * len(z) and df < len(z) - 1):
        raise PybootValueError(
            "bptest needs a variable that is not constant, fewer variables than rows, and "
            "residuals that differ in size. Choose the variables with varformula."
        )
    statistic = explained / (np.mean(excess**2) if studentize else 2)
    in_r = _statistic_in_r(fit, z, studentize)
    if not np.isclose(statistic, in_r, rtol=1e-6, atol=1e-9) or decompose(z).rank != df + 1:
        warn(
            "The squares of the fit's own residuals, with any weights, offset and fixed effects, "
            f"are regressed on the variables and a constant. R gives BP = {in_r:.5g}.",
            RDifferenceWarning,
        )
    return SpecificationTest(
        method="studentized " * studentize + "Breusch-Pagan test",
        data_name=name,
        statistic_name="BP",
        **chi_squared_fields(statistic, df),
    )


def _explained_squares(z: FloatArray, values: FloatArray) -> tuple[float, int]:
    """The sum of squared fitted values, and the rank beyond a constant."""
    solution = least_squares(z, values)
    return float(np.sum(solution.effects[: solution.qr.rank] ** 2)), solution.qr.rank - 1


def _statistic_in_r(fit: Any, z: FloatArray, studentize: bool) -> float:
    """R's statistic, which ignores any offset or effects and depends on the weights' unit."""
    weights = fit.frame.row_weights()
    roots = np.sqrt(weights)
    squares = (solve_weighted(fit.x, fit.y, weights).residuals / roots) ** 2
    excess = squares / np.mean(weights * squares) - 1
    explained = _explained_squares(z * roots[:, None], excess * roots)[0]
    return float(explained / (np.mean(excess**2) if studentize else 2))
