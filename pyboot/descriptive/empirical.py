"""The empirical distribution function."""

from __future__ import annotations

from typing import Any

import numpy as np

from pyboot.core.call import Call, capture_call
from pyboot.core.coerce import as_floats
from pyboot.core.errors import bad_value
from pyboot.core.generics import summary, tidy
from pyboot.core.lazy import pd
from pyboot.core.result import Result
from pyboot.core.settings import print_digits
from pyboot.core.types import FloatArray
from pyboot.descriptive.axes import all_values
from pyboot.descriptive.overview import VectorSummary, summarise_numbers


class Ecdf(Result):
    """A step function that rises to `y` at each of the distinct values `x`. Call it."""

    x: FloatArray
    y: FloatArray
    nobs: int
    call: Call

    def __call__(self, v: Any) -> Any:
        """The share of the sample at or below `v`: a float for a number, else an array."""
        points = as_floats("v", v)
        steps = self.x.searchsorted(points, side="right")
        shares = np.where(np.isnan(points), np.nan, np.where(steps, self.y[steps - 1], 0))
        return shares if shares.ndim else float(shares)

    def __str__(self) -> str:
        digits = max(1, print_digits() - 2)
        shown = self.x if len(self.x) <= 5 else self.x[[0, 1, 2, -2, -1]]
        cells = [f"{knot:{digits + 1}.{digits}g}".replace("inf", "Inf") for knot in shown]
        if len(self.x) > 5:
            cells.insert(3, " ...")
        return f"Empirical CDF\nCall: {self.call}\n x[1:{len(self.x)}] = {', '.join(cells)}"


def ecdf(x: Any) -> Ecdf:
    """The empirical distribution function of a sample. R: ``ecdf``.

    Parameters
    ----------
    x : array_like
        Missing values are dropped, as in R.

    Returns
    -------
    Ecdf
        A function. Its field ``x`` is R's ``knots``; `plot` draws it.

    Examples
    --------
    >>> F = pb.ecdf([1, 2, 2, 5])
    >>> F(2), F([0, 1.5, 9])
    (0.75, array([0.  , 0.25, 1.  ]))
    """
    values = all_values(x, na_rm=True)
    if len(values) == 0:
        raise bad_value("x", "have a value that is not missing", x)
    knots, counts = np.unique(values, return_counts=True)
    call = capture_call("ecdf", x=x)
    return Ecdf(x=knots, y=counts.cumsum() / len(values), nobs=len(values), call=call)


@summary.register(Ecdf)
def _summarise_ecdf(object: Ecdf) -> VectorSummary:
    heading = f"Empirical CDF:\t  {len(object.x)} unique values with summary\n"
    knots = summarise_numbers(object.x)
    return VectorSummary(knots, knots.names or (), heading=heading)


@tidy.register(Ecdf)
def _tidy_ecdf(x: Ecdf) -> pd.DataFrame:
    return pd.DataFrame({"x": x.x, "y": x.y})
