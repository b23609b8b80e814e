"""``plm`` itself: its arguments and their checks."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from pyboot.core.call import capture_call
from pyboot.core.checks import as_choice
from pyboot.core.errors import RDifferenceWarning, bad_value, warn
from pyboot.formula.frame import ModelFrame, model_frame
from pyboot.formula.syntax import Chain
from pyboot.models.panel.components import METHODS
from pyboot.models.panel.data import as_panel
from pyboot.models.panel.departures import warn_of_departures
from pyboot.models.panel.fit import PanelFit, Settings
from pyboot.models.panel.index import PanelIndex
from pyboot.models.panel.lags import Lags
from pyboot.models.panel.transforms import EFFECTS, MODELS


def plm(
    formula: str,
    data: Any,
    subset: Any = None,
    weights: Any = None,
    na_action: str = "na.omit",
    effect: str = "individual",
    model: str = "within",
    random_method: str | None = None,
    random_models: None = None,
    random_dfcor: None = None,
    inst_method: None = None,
    restrict_matrix: None = None,
    restrict_rhs: None = None,
    index: Any = None,
    *,
    env: Mapping[str, Any] | None = None,
) -> PanelFit:
    """Fit a linear model to panel data, on linearmodels. R: ``plm::plm``.

    Parameters
    ----------
    formula : str
        In R's syntax, as in `lm`. The index columns are factors. ``lag(x, k)``, ``lead(x, k)`` and
        ``diff(x, k)`` work within each individual, and take ranges such as ``0:2``.
    data : DataFrame or dict
        In any order of rows; the fit's residuals are sorted by individual, then period.
    subset, weights, env
        As in `lm`. Weights are for "within" and "pooling" models. A weighted within fit equals `lm`
        with dummies, which R's does not. Rows of weight 0 are left out.
    na_action : {"na.omit", "na.fail"}
    effect : {"individual", "time", "twoways"}
        "twoways" is for the within model.
    model : {"within", "random", "between", "pooling", "fd"}
        "fd" takes differences between adjacent periods: those with no period of `data` between
        them. An ordered categorical can declare a period that no row has.
    random_method : {"swar", "walhus", "amemiya", "nerlove"}
        How a random model estimates its two variances; "swar" by default.
    random_models, random_dfcor, inst_method, restrict_matrix, restrict_rhs : None
        Not supported; they hold R's order of arguments.
    index : str, pair of str or int, optional
        As in `pdata_frame`. By default the index of a `pdata_frame`, or the first two columns.

    Returns
    -------
    PanelFit
        With ``.coefficients``, ``.residuals``, ``.df_residual`` and, for a random model,
        ``.ercomp``. A regressor that cannot be estimated is dropped, with a warning.

    See Also
    --------
    summary, fixef, vcovHC, coeftest, resample_clusters, Boot

    Examples
    --------
    >>> grunfeld = pb.data("Grunfeld")
    >>> pb.coef(pb.plm("inv ~ value + capital", grunfeld, index=["firm", "year"]))
        value   capital
    0.1101238 0.3100653
    """
    _refuse_unsupported(
        random_models=random_models,
        random_dfcor=random_dfcor,
        inst_method=inst_method,
        restrict_matrix=restrict_matrix,
        restrict_rhs=restrict_rhs,
    )
    args = Settings(*_as_choices(model, effect, random_method, weights is not None), index)
    table, panel = as_panel("data", data, index)
    frame = model_frame(
        formula,
        table,
        env=env,
        subset=subset,
        weights=weights,
        na_action=na_action,
        functions=Lags(panel).functions(),
    )
    _check_frame(frame, panel)
    call = capture_call("plm", formula=formula, data=data, model=model, effect=effect, index=index)
    fit = PanelFit.of_frame(call, _without_zero_weights(frame), panel, args)
    warn_of_departures(fit, frame)
    return fit


def _without_zero_weights(frame: ModelFrame) -> ModelFrame:
    if frame.weights is None or frame.weights.all():
        return frame
    if not frame.weights.any():
        raise bad_value("weights", "not all be 0", frame.weights)
    return frame.take(np.flatnonzero(frame.weights))


def _refuse_unsupported(**arguments: Any) -> None:
    for name, value in arguments.items():
        if value is not None:
            raise bad_value(name, "be left out", value, "pyboot's plm does not support it.")


def _as_choices(
    model: Any, effect: Any, random_method: Any, is_weighted: bool
) -> tuple[str, str, str]:
    model, effect = as_choice("model", model, MODELS), as_choice("effect", effect, EFFECTS)
    allowed = {"fd": EFFECTS[:1], "between": EFFECTS[:2], "random": EFFECTS[:2]}.get(model, EFFECTS)
    if effect not in allowed:
        raise bad_value("effect", f"be {' or '.join(map(repr, allowed))} for {model=}", effect)
    if is_weighted and model not in ("within", "pooling"):
        raise bad_value("With weights, model", 'be "within" or "pooling"', model)
    if random_method is not None and model != "random":
        raise bad_value("With random_method, model", 'be "random"', model)
    method = "swar" if random_method is None else random_method
    return model, effect, as_choice("random_method", method, list(METHODS))


def _check_frame(frame: ModelFrame, panel: PanelIndex) -> None:
    source, formula = frame.source, frame.terms.formula
    if source.na_action == "na.exclude":
        raise bad_value("na_action", 'be "na.omit" or "na.fail" in plm', source.na_action)
    if frame.offset is not None:
        raise bad_value("formula", "have no offset in plm", formula, "Write I(y - z) ~ x instead.")
    chains = [node for node in frame.terms.variables.values() if isinstance(node, Chain)]
    if any(chain.rest[0][0] == "|" for chain in chains):
        fix = "For instrumental variables, use linearmodels.iv."
        raise bad_value("formula", "have no instruments after a |", formula, fix)
    if frame.terms.response in panel.names:
        fix = f"The index is {list(panel.names)}; name the individual and the period in index=."
        raise bad_value("The response", "not be an index column", frame.terms.response, fix)
    if frame.n_data != len(panel):
        raise bad_value("The variables", f"have the {len(panel)} rows of data", frame.n_data)
    outside = [*source.found.in_caller.values(), *source.found.in_env.values()]
    has_vectors = any(not isinstance(x, str) for x in source.arguments.values()) or any(
        hasattr(x, "__len__") and np.shape(x)[:1] == (len(panel),) for x in outside
    )
    if has_vectors and (np.diff(panel.order()) != 1).any():
        warn(
            "data is not sorted by its index. Vectors from outside it follow its rows here, but "
            "R sorts the data alone and so pairs them with other rows.",
            RDifferenceWarning,
        )
