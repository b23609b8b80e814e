"""K-fold cross-validation of a model. Davison and Hinkley (1997), algorithm 6.5."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from pyboot.core.call import Call, capture_call
from pyboot.core.checks import as_function, as_number
from pyboot.core.errors import RDifferenceWarning, WarningsOnce, bad_type, bad_value, warn
from pyboot.core.generics import tidy
from pyboot.core.lazy import pd
from pyboot.core.printing import format_list
from pyboot.core.result import Result
from pyboot.core.types import FloatArray
from pyboot.formula.scope import Table
from pyboot.models.refittable import refittable
from pyboot.resampling.data import take_rows
from pyboot.rng.sampling import sample_positions
from pyboot.rng.state import STREAM


class CrossValidation(Result):
    """`delta` holds the estimate of the prediction error, raw and adjusted for its bias."""

    call: Call
    K: int
    delta: FloatArray
    seed: Any

    def __str__(self) -> str:
        return format_list({"call": str(self.call), "K": f"[1] {self.K}", "delta": self.delta})


def cv_glm(
    data: Any,
    glmfit: Any,
    cost: Callable[[FloatArray, FloatArray], float] | None = None,
    K: int | None = None,
) -> CrossValidation:
    """The cross-validated prediction error of a model. R: ``boot::cv.glm``.

    Parameters
    ----------
    data : DataFrame or dict of columns
        The data that the model was fitted to. Only the rows that it used take part.
    glmfit : result of `glm`, `lm` or `rlm`
    cost : callable, optional
        ``cost(y, yhat)``, of the responses and their predictions; by default, mean squared error.
    K : int, optional
        The number of folds; by default one for each row. As in R, it is moved to the nearest
        number that gives folds of about equal size.

    Returns
    -------
    CrossValidation
        With ``.delta``, ``.K`` and ``.seed``, the generator's state at the start.

    Examples
    --------
    >>> cars = pb.data("cars")
    >>> pb.cv_glm(cars, pb.glm("dist ~ speed", data=cars)).delta.round(2)
    array([246.41, 246.21])
    """
    call = capture_call("cv_glm", data=data, glmfit=glmfit, K=K)
    model = refittable(glmfit)
    if model is None or "cross-validation" not in model.supports:
        raise bad_type("glmfit", "be a result of glm, lm or rlm with one response", glmfit)
    loss = _squared_error if cost is None else as_function("cost", cost)
    if data is None or Table("data", data).count_rows() != model.n_data:
        raise bad_value("data", f"be the {model.n_data} rows that the model was fitted to", data)
    if model.n < model.n_data:
        warn(
            f"Only the {model.n} rows that the model used are cross-validated. R splits all "
            f"{model.n_data}, and pairs predictions with the wrong responses.",
            RDifferenceWarning,
        )
    rows, y = model.used, np.array(model.response)
    folds, seed = _fold_count(K, len(rows)), STREAM.state()
    fold_of_row = sample_positions(folds * math.ceil(len(rows) / folds), len(rows)) % folds

    def cost_of(part: Any, predictions: FloatArray) -> float:
        return as_number("The value of cost", loss(y[part].copy(), predictions[part]), finite=False)

    if isinstance(data, dict):
        data = {name: np.asarray(column) for name, column in data.items()}
    everything, used = np.arange(len(rows)), take_rows(data, rows)
    error, adjustment = 0.0, cost_of(everything, np.array(model.fitted))
    with WarningsOnce():
        for fold in np.unique(fold_of_row):
            held_out = fold_of_row == fold
            training = rows[~held_out]
            predictions = model.predictions(take_rows(data, training), training, used)
            error += held_out.mean() * cost_of(held_out, predictions)
            adjustment -= held_out.mean() * cost_of(everything, predictions)
    delta = np.array([error, error + adjustment])
    return CrossValidation(call=call, K=folds, delta=delta, seed=seed)


def _squared_error(y: FloatArray, yhat: FloatArray) -> float:
    return float(np.mean(np.square(y - yhat)))


def _fold_count(K: Any, n: int) -> int:
    wanted = n if K is None else as_number("K", K)
    if not 1 < wanted <= n:
        raise bad_value("K", f"lie between 2 and the number of rows, {n}", K)
    even = np.round(n / np.arange(1, n // 2 + 1))
    folds = int(even[np.abs(even - round(wanted)).argmin()])
    if folds != wanted:
        warn(f"K has been set to {folds}, which gives folds of about equal size.")
    return folds


@tidy.register(CrossValidation)
def _tidy(x: CrossValidation) -> pd.DataFrame:
    return pd.DataFrame({"K": [x.K], "estimate": x.delta[:1], "adjusted": x.delta[1:]})
