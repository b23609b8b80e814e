"""The intervals of rsample, from a column of tidy tables.

The methods are those of Davison and Hinkley (1997), chapter 5. Unlike `boot_ci`, they take type 7
quantiles, and BCa takes its acceleration from the jackknife and counts ties as below the estimate.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from pyboot.core.checks import as_function, as_number
from pyboot.core.coerce import as_floats, is_frame, is_polars
from pyboot.core.errors import PybootValueError, WarningsOnce, bad_type, bad_value, warn
from pyboot.core.types import FloatArray
from pyboot.descriptive import mean, quantile
from pyboot.distributions import pnorm, qnorm
from pyboot.rng import get_rng_state, set_rng_state
from pyboot.rng.sampling import sample_positions
from pyboot.tidyverse import frames
from pyboot.tidyverse.splits import APPARENT, Split, as_split

_STANDARD_ERRORS = ("std.error", "std_error", "robust.se")
_TIDY = 'Return tidy(fit), or a dict such as {"term": "mean", "estimate": 1.5}.'


def int_pctl(data: pd.DataFrame, statistics: str, alpha: float = 0.05) -> pd.DataFrame:
    """Percentile intervals from the resamples of `bootstraps`. R: ``rsample::int_pctl``.

    Parameters
    ----------
    data : DataFrame
        The result of `bootstraps`, with the column `statistics` added.
    statistics : str
        A column that holds, for each split, a DataFrame or dict with ``term`` and ``estimate``.
        Columns whose names start with a dot divide the terms further.
    alpha : float, default 0.05
        One minus the confidence level.

    Returns
    -------
    DataFrame
        ``term``, ``.lower``, ``.estimate``, ``.upper``, ``.alpha`` and ``.method``, sorted by term.
        The estimate is the mean of the replicates. Missing ones are left out.

    Examples
    --------
    >>> def centre(split):
    ...     return {"term": "mean", "estimate": pb.mean(pb.analysis(split)["dist"])}
    >>> pb.set_seed(1)
    >>> resamples = pb.bootstraps(pb.data("cars"), times=1000)
    >>> resamples["results"] = resamples["splits"].map(centre)
    >>> pb.int_pctl(resamples, "results")
       term   .lower  .estimate  .upper  .alpha     .method
    0  mean  35.9195   42.84686  50.222    0.05  percentile
    """
    tails = _tails(alpha)
    terms = _EstimatesByTerm(data, statistics, recommended=1000)
    limits = [_quantiles(t, tails) for t in terms.replicates("estimate")]
    return terms.table(limits, alpha, "percentile")


def int_t(data: pd.DataFrame, statistics: str, alpha: float = 0.05) -> pd.DataFrame:
    """Studentized intervals from the resamples of `bootstraps`. R: ``rsample::int_t``.

    The arguments and the result are those of `int_pctl`. The resamples need ``apparent=True``, and
    each table needs a column ``std.error``.

    Examples
    --------
    >>> def centre(split):
    ...     x = pb.analysis(split)["dist"]
    ...     return {"term": "mean", "estimate": pb.mean(x), "std.error": pb.sd(x) / 50**0.5}
    >>> pb.set_seed(1)
    >>> resamples = pb.bootstraps(pb.data("cars"), times=500, apparent=True)
    >>> resamples["results"] = resamples["splits"].map(centre)
    >>> pb.int_t(resamples, "results")
       term     .lower  .estimate     .upper  .alpha    .method
    0  mean  35.708304   42.71628  51.694522    0.05  student-t
    """
    tails = _tails(alpha)
    terms = _EstimatesByTerm(data, statistics, recommended=500)
    present = [name for name in _STANDARD_ERRORS if name in terms.stacked]
    if len(present) != 1:
        raise bad_value("statistics", "hold tables with one column 'std.error'", statistics)
    originals = zip(terms.originals("estimate"), terms.originals(present[0]), strict=True)
    replicates = zip(terms.replicates("estimate"), terms.replicates(present[0]), strict=True)
    with np.errstate(all="ignore"):
        limits = [
            np.sort(t0 - _quantiles((t - t0) / se, tails) * se0)
            for (t0, se0), (t, se) in zip(originals, replicates, strict=True)
        ]
    return terms.table(limits, alpha, "student-t", "Its standard errors are missing or 0.")


def int_bca(
    data: pd.DataFrame,
    statistics: str,
    alpha: float = 0.05,
    fn: Callable[..., Any] | None = None,
    **kwargs: Any,
) -> pd.DataFrame:
    """BCa intervals from the resamples of `bootstraps`. R: ``rsample::int_bca``.

    As in R, it leaves the rows out in a random order, which moves the random stream.

    Parameters
    ----------
    data, statistics, alpha
        As in `int_pctl`. The resamples need ``apparent=True``.
    fn : callable
        R's ``.fn``, also spelled ``_fn``: the function that made `statistics` from a split.
    **kwargs
        Passed to `fn`.

    Returns
    -------
    DataFrame
        As from `int_pctl`, but with the terms in their own order.

    Examples
    --------
    >>> def centre(split):
    ...     return {"term": "mean", "estimate": pb.mean(pb.analysis(split)["dist"])}
    >>> pb.set_seed(1)
    >>> resamples = pb.bootstraps(pb.data("cars"), times=1000, apparent=True)
    >>> resamples["results"] = resamples["splits"].map(centre)
    >>> pb.int_bca(resamples, "results", fn=centre)
       term     .lower  .estimate     .upper  .alpha .method
    0  mean  36.583835   42.84686  51.616282    0.05     BCa
    """
    z = qnorm(_tails(alpha))
    statistic = as_function("fn", kwargs.pop("_fn", None) if fn is None else fn)
    terms = _EstimatesByTerm(data, statistics, recommended=1000, sort=False)
    originals = terms.originals("estimate")
    frame = as_split("Each of splits", frames.column("data", "splits", data).iloc[0]).data
    jackknife = terms.matched(_leave_one_out(frame, lambda split: statistic(split, **kwargs)))
    limits = [
        _quantiles(t, _bca_levels(t, t0, left_out, z))
        for t, t0, left_out in zip(terms.replicates("estimate"), originals, jackknife, strict=True)
    ]
    cause = (
        "It needs replicates on both sides of the estimate, and estimates with one row left out "
        "that vary and are never missing. Use int_pctl."
    )
    return terms.table(limits, alpha, "BCa", cause)


def _leave_one_out(frame: Any, statistic: Callable[[Split], Any]) -> pd.DataFrame:
    rows = np.arange(len(frame))
    order = np.argsort(sample_positions(len(rows), len(rows)))
    with WarningsOnce():
        statistic(Split(frame, np.delete(rows, order[0])))  # R tries the function first
        state = get_rng_state()
        tables = [statistic(Split(frame, np.delete(rows, row))) for row in order]
    set_rng_state(state)  # as in R, draws within the jackknife do not move the stream
    return _stack("fn", tables)[0]


def _bca_levels(t: FloatArray, t0: float, left_out: FloatArray, z: FloatArray) -> FloatArray:
    """The levels of the quantiles that correct for bias and skewness: Efron (1987)."""
    bias = qnorm(mean(t[~np.isnan(t)] <= t0))
    influence = mean(left_out) - left_out
    with np.errstate(all="ignore"):
        influence /= np.abs(influence).max(initial=0)  # or its cubes might overflow
        acceleration = np.sum(influence**3) / (6 * np.sum(influence**2) ** 1.5)
        levels: FloatArray = pnorm(bias + (bias + z) / (1 - acceleration * (bias + z)))
    return levels


def _tails(alpha: Any) -> FloatArray:
    share = as_number("alpha", alpha)
    if not 0 < share < 1:
        raise bad_value("alpha", "lie between 0 and 1", alpha, "For 95% intervals use alpha=0.05.")
    return np.array([share / 2, 1 - share / 2])


def _quantiles(values: FloatArray, levels: FloatArray) -> FloatArray:
    if np.isnan(levels).any():
        return np.full(2, np.nan)
    return np.sort(quantile(values, levels, na_rm=True, names=False))


def _stack(name: str, tables: list[Any]) -> tuple[pd.DataFrame, list[int]]:
    """The tidy tables under one another, and the length of each."""
    parts = [_as_table(name, table) for table in tables]
    return pd.concat(parts, ignore_index=True), [len(part) for part in parts]


def _as_table(name: str, table: Any) -> pd.DataFrame:
    if is_polars(table) and is_frame(table):
        table = table.to_dict(as_series=False)
    if not isinstance(table, pd.DataFrame | Mapping) or not {"term", "estimate"} <= set(table):
        raise bad_type(name, "give tables with the columns 'term' and 'estimate'", table, _TIDY)
    if isinstance(table, pd.DataFrame):
        return table
    try:
        is_one_row = all(np.ndim(values) == 0 for values in table.values())
        return pd.DataFrame(dict(table), index=[0] if is_one_row else None)
    except ValueError:
        raise bad_value(name, "give columns of equal length", table) from None


class _EstimatesByTerm:
    """The statistics of all resamples, gathered term by term."""

    def __init__(self, data: Any, statistics: Any, recommended: int, sort: bool = True) -> None:
        if not isinstance(data, pd.DataFrame) or "id" not in data or not len(data):
            raise bad_type("data", "be the result of bootstraps, with a column added", data)
        tables = frames.column("statistics", statistics, data).tolist()
        self.stacked, lengths = _stack("statistics", tables)
        self._is_original = np.repeat((data["id"] == APPARENT).to_numpy(bool), lengths)
        self._keys = ["term", *(name for name in self.stacked if str(name).startswith("."))]
        grouped = self.stacked.groupby(self._keys, sort=sort, dropna=False, observed=True)
        self._rows = frames.members(grouped.ngroup().to_numpy())
        self._labels = self.stacked[self._keys].take([rows[0] for rows in self._rows])
        self._names = [" ".join(map(str, key)) for key in self._labels.to_numpy()]

        counts = [int(np.count_nonzero(~np.isnan(t))) for t in self.replicates("estimate")]
        if 0 in counts:
            name = self._names[counts.index(0)]
            raise PybootValueError(
                f"statistics must have an estimate of {name!r} in some resample."
            )
        if few := [name for name, n in zip(self._names, counts, strict=True) if n < recommended]:
            warn(
                f"This interval needs {recommended} resamples with an estimate to be reliable, and "
                f"there are fewer for {', '.join(map(repr, few))}. Raise times in bootstraps."
            )

    def replicates(self, column: str) -> list[FloatArray]:
        """For each term, the column's values in the resamples."""
        values = as_floats(column, self.stacked[column])
        return [values[rows[~self._is_original[rows]]] for rows in self._rows]

    def originals(self, column: str) -> list[float]:
        """For each term, the column's value in the data itself."""
        if not self._is_original.any():
            raise PybootValueError(
                "data must hold the apparent resample for this interval. "
                "Use bootstraps(..., apparent=True)."
            )
        values = as_floats(column, self.stacked[column])
        found = [values[rows[self._is_original[rows]]] for rows in self._rows]
        for name, own in zip(self._names, found, strict=True):
            if len(own) != 1:
                raise PybootValueError(
                    f"statistics must have one row for {name!r} in the apparent resample, "
                    f"got {len(own)}."
                )
        return [own[0] for own in found]

    def matched(self, other: pd.DataFrame) -> list[FloatArray]:
        """For each term, its estimates in another stack of tables."""
        found = []
        if set(self._keys) <= set(other):
            both = pd.concat([self._labels, other[self._keys]], ignore_index=True)
            grouped = both.groupby(self._keys, sort=False, dropna=False, observed=True)
            codes = grouped.ngroup().to_numpy()[len(self._labels) :]
            estimates = as_floats("estimate", other["estimate"])
            found = [estimates[codes == code] for code in range(len(self._labels))]
        if not found or not all(map(len, found)):
            raise PybootValueError(
                "fn must give the terms that statistics has. Pass the function that made them."
            )
        return found

    def table(
        self, limits: list[FloatArray], alpha: float, method: str, cause: str = ""
    ) -> pd.DataFrame:
        """The result. `cause` says why this method may find no limits."""
        lower, upper = np.reshape(limits, (-1, 2)).T
        for name in np.array(self._names)[np.isnan(lower) | np.isnan(upper)]:
            warn(f"There is no {method} interval for {str(name)!r}. {cause}".rstrip())
        centres = [mean(t, na_rm=True) for t in self.replicates("estimate")]
        figures = {".lower": lower, ".estimate": centres, ".upper": upper}
        settings = {".alpha": as_number("alpha", alpha), ".method": method}
        return self._labels.reset_index(drop=True).assign(**figures, **settings)
