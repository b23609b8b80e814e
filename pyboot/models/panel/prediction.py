"""``predict`` for a panel model."""

from __future__ import annotations

from typing import Any

import numpy as np

from pyboot.core.checks import as_flag
from pyboot.core.errors import PybootValueError, RDifferenceWarning, warn
from pyboot.core.types import FloatArray
from pyboot.formula.design import design_matrix
from pyboot.formula.scope import Table
from pyboot.models.generics import predict
from pyboot.models.panel.data import as_panel, is_panel
from pyboot.models.panel.effects import row_effects
from pyboot.models.panel.fit import PanelFit
from pyboot.models.panel.index import PanelIndex
from pyboot.models.panel.lags import Lags


@predict.register(PanelFit)
def _predict(object: PanelFit, /, newdata: Any = None, na_fill: bool | None = None) -> FloatArray:
    """A within model adds each row's fixed effect if `newdata` is a `pdata_frame`.

    Otherwise, and with `na_fill` also for a new individual, it adds the mean effect.
    """
    na_fill = not is_panel(newdata) if na_fill is None else as_flag("na_fill", na_fill)
    if newdata is None:
        return _for_fitted_rows(object)
    table, panel = newdata, None
    if set(object.panel.names) <= set(Table("newdata", newdata).names()):
        table, panel = as_panel("newdata", newdata, object.panel.names)
    functions = (
        dict.fromkeys(Lags.NAMES, _needs_index) if panel is None else Lags(panel).functions()
    )
    x = design_matrix(object.frame.for_new_data(table, functions)).values
    values: FloatArray = x[:, object.estimate.columns] @ object.estimate.coefficients
    if object.args.model != "within":
        return values
    fill = row_effects(object).mean() if na_fill else np.nan
    if panel is None or not is_panel(newdata):
        warn(
            "newdata is not a pdata_frame, so its rows do not get their own fixed effects. "
            "For those, pass pb.pdata_frame(newdata, index=...)."
        )
        return values + float(fill)
    known = dict(zip(_keys(object.index, object.args.effect), row_effects(object), strict=True))
    effects = [known.get(key, fill) for key in _keys(panel, object.args.effect)]
    return values + np.array(effects, dtype=np.float64)


def _for_fitted_rows(fit: PanelFit) -> FloatArray:
    if fit.args.model in ("between", "fd"):
        return fit.estimate.y - fit.residuals
    if fit.args.model != "within":
        return fit.linear_part()
    if fit.frame.weights is not None:
        warn("R subtracts weighted residuals from the response, and we do not.", RDifferenceWarning)
    return fit.linear_part() + row_effects(fit)


def _keys(index: PanelIndex, effect: str) -> list[tuple[str, ...]]:
    """What identifies the fixed effect of each row."""
    factors = {"individual": [index.individual], "time": [index.period]}
    chosen = factors.get(effect, [index.individual, index.period])
    return list(zip(*(factor.labels() for factor in chosen), strict=True))


def _needs_index(*args: Any, **kwargs: Any) -> Any:
    raise PybootValueError("To take lags or differences, newdata must have the index columns.")
