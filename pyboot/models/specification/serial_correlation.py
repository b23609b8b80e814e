"""``bgtest`` and ``pbgtest``: the test of Breusch (1978) and Godfrey (1978)."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from pyboot.core.alignment import require_same_order
from pyboot.core.checks import as_choice, as_count, as_number, require_memory
from pyboot.core.errors import RDifferenceWarning, bad_type, bad_value, warn, warn_unused
from pyboot.core.named_array import NamedArray
from pyboot.core.types import FloatArray, IntArray
from pyboot.formula.factors import as_factor
from pyboot.formula.frame import ModelFrame
from pyboot.formula.variables import Factor, Matrix, as_variable, missing_rows, take_rows
from pyboot.models.least_squares import least_squares
from pyboot.models.panel.fit import PanelFit
from pyboot.models.panel.transforms import Pooling
from pyboot.models.specification.inputs import (
    panel_to_test,
    refuse_instruments,
    regression_to_test,
    side_frame,
    standard_residuals,
)
from pyboot.models.specification.result import SerialTest, chi_squared_fields, f_fields
from pyboot.models.tables import labelled, with_aliased

_TYPES = ("Chisq", "F")


def bgtest(
    formula: Any,
    order: int = 1,
    order_by: Any = None,
    type: str = "Chisq",
    data: Any = None,
    fill: float | None = 0,
) -> SerialTest:
    """Test for serial correlation in a regression's errors. R: ``lmtest::bgtest``.

    Parameters
    ----------
    formula : a fit from `lm`, or a formula for it
        The fit's own residuals are tested: with its weights and offset.
    order : int, default 1
        The number of lags.
    order_by : array_like or str, optional
        The time of each row, or a formula such as ``"~ year"``; by default the rows are in order.
    type : {"Chisq", "F"}
    data : DataFrame or dict, optional
        For either formula; by default the fit's.
    fill : float or None, default 0
        The residual before the first row. None or NaN leaves out the rows that would need it.

    Returns
    -------
    test
        `coeftest` of it shows the regression of the residuals on their lags.

    Examples
    --------
    >>> round(pb.bgtest("dist ~ speed", order=2, data=pb.data("cars")).statistic, 3)
    2.785
    """
    if isinstance(formula, PanelFit) and not isinstance(formula.transform, Pooling):
        fix = "R would test the pooled fit instead. Use pbgtest."
        raise bad_type("formula", "not be a panel model with effects", formula, fix)
    fit, name = regression_to_test("bgtest", formula, data)
    if not isinstance(formula, str) and not isinstance(order_by, str):
        warn_unused("with a fit, unless order_by is a formula", data=data)
    order, kind = as_count("order", order, 1), as_choice("type", type, _TYPES)
    fill = math.nan if fill is None else as_number("fill", fill, finite=False)
    if math.isinf(fill):
        raise bad_value("fill", "be finite or missing", fill)
    rows, frame = _in_order(order_by, data, fit.frame), fit.frame
    x = (fit.x * np.sqrt(frame.row_weights())[:, None])[rows]
    fields = _lag_test(x, fit.design.names, standard_residuals(fit)[rows], order, kind, fill)
    if frame.weights is not None or frame.offset is not None:
        plain = least_squares(fit.x, fit.y).residuals[rows]
        in_r = _lag_test(fit.x[rows], fit.design.names, plain, order, kind, fill)["statistic"]
        _warn_if_other(fields["statistic"], in_r)
    method = f"Breusch-Godfrey test for serial correlation of order up to {order}"
    return SerialTest(method=method, data_name=name, statistic_name="LM test", **fields)


def pbgtest(
    x: Any,
    order: int | None = None,
    type: str = "Chisq",
    data: Any = None,
    model: str | None = None,
    **kwargs: Any,
) -> SerialTest:
    """Test for serial correlation in a panel's idiosyncratic errors. R: ``plm::pbgtest``.

    This is `bgtest` on the transformed rows, one individual after another. Removing fixed effects
    itself correlates the residuals, so a within model needs many periods.

    Parameters
    ----------
    x : a fit from `plm`, or a formula for it
    order : int, optional
        The number of lags; by default the shortest individual's number of periods.
    type : {"Chisq", "F"}
    data, **kwargs
        With a formula, as in `plm`.
    model : {"pooling", "random", "within"}
        With a formula.

    Examples
    --------
    >>> fit = pb.plm("inv ~ value + capital", pb.data("Grunfeld"))
    >>> round(pb.pbgtest(fit).statistic, 3)
    65.063
    """
    if model is not None and not isinstance(x, str):
        raise bad_value("model", "be left out with a fit", model)
    model = as_choice(
        "model", "pooling" if model is None else model, ("pooling", "random", "within")
    )
    fit, kind = panel_to_test(x, data, model, kwargs), as_choice("type", type, _TYPES)
    refuse_instruments("pbgtest", fit)
    if not fit.transform.keeps_periods:
        raise bad_value("For pbgtest(), the model", "have a residual for each period", "between")
    order = int(fit.index.individuals.sizes.min()) if order is None else as_count("order", order, 1)
    index = fit.index.take(fit.transform.rows)
    rows = np.lexsort((index.period_places(), index.individual.codes))
    aliased = [name for name, is_aliased in fit.estimate.aliased.items() if is_aliased]
    regressors = np.pad(fit.estimate.x[rows], [(0, 0), (0, len(aliased))])
    fields = _lag_test(
        regressors, fit.names + aliased, standard_residuals(fit)[rows], order, kind, 0
    )
    if fit.frame.weights is not None:
        unweighted = fit.transform.weighted(None)
        regressors = unweighted(fit.x[:, fit.estimate.columns])[rows]
        plain = least_squares(regressors, unweighted(fit.y)[rows]).residuals
        in_r = _lag_test(regressors, fit.names, plain, order, kind, 0)["statistic"]
        _warn_if_other(fields["statistic"], in_r)
    return SerialTest(
        method="Breusch-Godfrey/Wooldridge test for serial correlation in panel models",
        data_name=fit.formula,
        statistic_name="chisq" if kind == "Chisq" else "F",
        alternative="serial correlation in idiosyncratic errors",
        **fields,
    )


def _lag_test(
    x: FloatArray, names: Sequence[str], residuals: FloatArray, order: int, kind: str, fill: float
) -> dict[str, Any]:
    """Regress the residuals on the regressors and on their own lags; give the test's fields."""
    first = order if math.isnan(fill) else 0
    n = len(residuals) - first
    if n <= x.shape[1] + order:
        raise bad_value(
            "order", f"leave more rows than the {x.shape[1]} regressors and lags", order
        )
    require_memory("The lags", 24.0 * n * order, "Lower order.")
    padded = np.append(np.full(order, fill), residuals)
    lags = np.column_stack([padded[order - lag : -lag] for lag in range(1, order + 1)])
    solution = least_squares(np.column_stack([x, lags])[first:], residuals[first:])
    qr, df = solution.qr, n - solution.qr.rank
    explained, left = (np.sum(part**2) for part in np.split(solution.effects, [qr.rank]))
    if kind == "Chisq":
        fields = chi_squared_fields(n * explained / (explained + left), order)
    else:
        df2 = n - qr.columns  # as in R, aliased columns count
        fields = f_fields(explained / order / (left / df2), order, df2)
    names = [*names, *(f"lag(resid)_{lag}" for lag in range(1, order + 1))]
    covariance = with_aliased(left / df * qr.unscaled_covariance(), qr.kept, len(names))
    return fields | {
        "coefficients": NamedArray(solution.coefficients, names),
        "vcov": labelled(covariance, names, names),
    }


def _warn_if_other(statistic: float, in_r: float) -> None:
    if not math.isclose(statistic, in_r, rel_tol=1e-6):
        warn(
            "The fit's own residuals are tested. R fits again without weights or offset, and "
            f"its statistic is {in_r:.5g}.",
            RDifferenceWarning,
        )


def _in_order(order_by: Any, data: Any, frame: ModelFrame) -> IntArray:
    """The positions that sort the fit's rows in time."""
    if order_by is None:
        return np.arange(frame.n)
    if isinstance(order_by, str):
        formula = order_by if "~" in order_by else f"~ {order_by}"
        variables = list(side_frame("order_by", formula, data, frame)[0].variables.values())
        if len(variables) != 1:
            raise bad_value("order_by", "have one variable", order_by)
        times = variables[0]
    else:
        require_same_order("order_by", order_by, frame.source.index)
        times = as_variable("order_by", order_by)
        times = take_rows(times, frame.rows) if len(times) == frame.n_data else times
    if isinstance(times, Matrix) or len(times) != frame.n or missing_rows(times).any():
        raise bad_value("order_by", f"have a value for each of the fit's {frame.n} rows", order_by)
    return np.argsort(as_factor(times).codes if isinstance(times, Factor) else times, kind="stable")
