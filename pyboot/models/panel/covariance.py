"""``vcovHC`` for a panel model (Arellano 1987; Millo 2017, Journal of Statistical Software 82)."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from pyboot.core.checks import as_choice
from pyboot.core.errors import PybootValueError, bad_value
from pyboot.models.inference.sandwich import leverage_inflation, vcovHC, warn_of_full_leverage
from pyboot.models.least_squares import decompose
from pyboot.models.panel.fit import PanelFit
from pyboot.models.tables import labelled

if TYPE_CHECKING:
    import pandas as pd


@vcovHC.register(PanelFit)
@np.errstate(all="ignore")
def _vcov_hc(
    x: PanelFit, /, method: str = "arellano", type: str = "HC0", cluster: str = "group"
) -> pd.DataFrame:
    if isinstance(method, str) and method.startswith(("HC", "sss")):
        raise bad_value("method", "come before type for plm", method, f"Write type={method!r}.")
    method = as_choice("method", method, ("arellano", "white1", "white2"))
    kind = as_choice("type", type, ("HC0", "sss", "HC1", "HC2", "HC3", "HC4"))
    cluster = as_choice("cluster", cluster, ("group", "time"))
    if x.args.model == "between":
        raise PybootValueError("vcovHC is not defined for a between model.")
    rows: Any = x.transform.adjacent_rows[0] if x.args.model == "fd" else slice(None)
    index = x.index.take(rows) if x.args.model == "fd" else x.index
    clusters, regressors = index.groups(cluster), x.estimate.x
    influence = regressors @ x.estimate.unscaled_covariance

    n, rank = regressors.shape
    if kind == "sss":
        units = len(clusters) if method == "arellano" else n
        inflation = np.divide(units * (n - 1), (units - 1) * (n - rank))
    else:
        leverages = np.sum(influence * regressors, axis=1)
        if leverages.max() > 0.99:  # the products above lose the digits that tell it from 1
            leverages = decompose(regressors, tol=0).leverages()
        inflation = leverage_inflation(kind, leverages)
        if np.isnan(inflation).any():
            warn_of_full_leverage(kind, leverages, inflation, x.frame.rows[rows])
    errors = x.residuals * np.sqrt(inflation)
    if method == "white2":
        errors = np.sqrt(clusters.means(errors**2))[clusters.codes]
    scores = influence * errors[:, None]
    if method == "arellano":
        scores = clusters.sums(scores)
    table = labelled(scores.T @ scores, x.names, x.names)
    table.attrs["cluster"] = cluster  # `summary` takes its degrees of freedom from this
    return table
