"""A fitted autoregression, and its print-out."""

from __future__ import annotations

from typing import Any

import numpy as np

from pyboot.core import printing
from pyboot.core.call import Call
from pyboot.core.generics import tidy
from pyboot.core.lazy import pd
from pyboot.core.named_array import NamedArray
from pyboot.core.result import Result
from pyboot.core.types import FloatArray


class Autoregression(Result):
    """What `ar` returns; its fields are described there."""

    order: int
    ar: FloatArray
    var_pred: Any
    x_mean: Any
    aic: NamedArray
    n_used: int
    n_obs: int
    order_max: int
    partialacf: FloatArray
    resid: FloatArray
    asy_var_coef: FloatArray | None
    series: str
    snames: list[str] | None
    call: Call
    method: str = "Yule-Walker"
    frequency: float = 1.0

    def __str__(self) -> str:
        digits = printing.model_digits()
        body = self._one_series(digits) if self.snames is None else self._several_series(digits)
        return f"\nCall:\n{self.call}\n\n{body}"

    def _one_series(self, digits: int) -> str:
        variance = printing.format_number(self.var_pred, digits)
        ending = f"\nOrder selected {self.order}  sigma^2 estimated as  {variance}"
        if self.order == 0:
            return ending
        cells = printing.format_numbers(printing.round_decimals(self.ar, digits))
        table = printing.format_text_vector(cells, range(1, self.order + 1), gap=2)
        return f"Coefficients:\n{table}\n{ending}"

    def _several_series(self, digits: int) -> str:
        def table(matrix: FloatArray) -> str:
            return printing.format_matrix(matrix, self.snames, self.snames, digits)

        lags = "".join(f", , {lag}\n\n{table(a)}\n\n" for lag, a in enumerate(self.ar, 1))
        return f"$ar\n{lags}\n$var.pred\n{table(self.var_pred)}\n"


@tidy.register(Autoregression)
def _tidy_autoregression(x: Autoregression) -> pd.DataFrame:
    if x.snames is None:
        errors = np.empty(0) if x.asy_var_coef is None else np.sqrt(x.asy_var_coef.diagonal())
        terms = [f"ar{lag}" for lag in range(1, x.order + 1)]
        return pd.DataFrame({"term": terms, "estimate": x.ar, "std.error": errors})
    rows = [
        (x.snames[response], f"ar{lag + 1}.{x.snames[predictor]}", estimate)
        for (lag, response, predictor), estimate in np.ndenumerate(x.ar)
    ]
    return pd.DataFrame(rows, columns=["response", "term", "estimate"])
