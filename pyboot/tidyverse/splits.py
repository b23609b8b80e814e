"""The bootstrap resamples of rsample: a table of splits into analysis and assessment rows."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pyboot.core.checks import as_count, as_flag, as_number, require_memory
from pyboot.core.coerce import is_polars
from pyboot.core.errors import bad_type, bad_value, warn, warn_unused
from pyboot.core.types import FloatArray, IntArray
from pyboot.descriptive import quantile
from pyboot.formula.collation import collation_key
from pyboot.formula.factors import as_factor
from pyboot.formula.variables import as_variable
from pyboot.rng.sampling import sample_positions
from pyboot.stored import made_by
from pyboot.tidyverse import frames

APPARENT = "Apparent"
_MOST_CLASSES = 5  # numbers with no more distinct values count as classes
_ROWS_PER_BIN = 20
_UNSTRATIFIED = "so the resampling is not stratified."


@dataclass(frozen=True, eq=False, repr=False)
class Split:
    """One resample of `data`. `in_id` has the positions of its rows, from 0."""

    data: Any
    in_id: IntArray
    is_apparent: bool = False

    def __post_init__(self) -> None:
        self.in_id.setflags(write=False)

    @property
    def out_id(self) -> IntArray:
        """The positions of the rows to assess on."""
        if self.is_apparent:
            return self.in_id
        return np.flatnonzero(np.bincount(self.in_id, minlength=len(self.data)) == 0)

    def __repr__(self) -> str:
        return f"<split [{len(self.in_id)}/{len(self.out_id)}]>"

    def __reduce__(self) -> tuple[Any, ...]:
        # Not a sealed `Result`: each of thousands of splits would then store its own data.
        return made_by(Split, self.data, self.in_id, self.is_apparent)


def bootstraps(
    data: Any,
    times: int = 25,
    strata: Any = None,
    breaks: int = 4,
    pool: float = 0.1,
    apparent: bool = False,
) -> pd.DataFrame:
    """Draw bootstrap resamples of the rows of a table. R: ``rsample::bootstraps``.

    From the same seed, these are not the resamples of `boot`.

    Parameters
    ----------
    data : DataFrame
    times : int, default 25
        The number of resamples.
    strata : str, optional
        A column within whose classes to resample. A row whose value is missing joins a stratum
        at random.
    breaks : int, default 4
        Numbers with more than five distinct values are cut at quantiles into this many strata,
        or into fewer, so that there are 20 rows to each.
    pool : float, default 0.1
        The rows of a class with less than this share of the data join other strata at random.
    apparent : bool, default False
        Add a last split that is the data itself. `int_t` and `int_bca` need it.

    Returns
    -------
    DataFrame
        With the columns ``splits``, for `analysis` and `assessment`, and ``id``. A split has the
        fields `data` and `in_id`, the positions of its rows from 0.

    Examples
    --------
    >>> pb.set_seed(1)
    >>> pb.bootstraps(pb.data("mtcars"), times=2, apparent=True)
                splits          id
    0  <split [32/13]>  Bootstrap1
    1  <split [32/17]>  Bootstrap2
    2  <split [32/32]>    Apparent
    """
    frame = frames.ungrouped("data", data)
    times, apparent = as_count("times", times), as_flag("apparent", apparent)
    breaks, pool = as_count("breaks", breaks, 2), as_number("pool", pool)
    if not 0 <= pool <= 1:
        raise bad_value("pool", "lie between 0 and 1", pool)
    n = len(frame)
    if n == 0:
        raise bad_value("data", "have at least one row", data)
    require_memory("These resamples", times * (16.0 * n + 400))
    if strata is None:
        warn_unused("without strata", breaks=breaks != 4, pool=pool != 0.1)
        resamples = sample_positions(n, times * n, replace=True).reshape(times, n)
    else:
        codes = _stratum_codes(frames.column("strata", strata, frame), breaks, pool)
        resamples = np.hstack([_within(rows, times) for rows in frames.members(codes)])
    _warn_if_none_left_out(resamples)

    frame = frame.clone() if is_polars(frame) else frame.copy()
    splits = [Split(frame, rows) for rows in resamples]
    ids = [f"Bootstrap{number:0{len(str(times))}}" for number in range(1, times + 1)]
    if apparent:
        splits.append(Split(frame, np.arange(n), is_apparent=True))
        ids.append(APPARENT)
    return pd.DataFrame({"splits": splits, "id": ids})


def _within(rows: IntArray, times: int) -> IntArray:
    """One stratum's part of every resample. All are drawn before the next stratum's, and sorted."""
    drawn = sample_positions(len(rows), times * len(rows), replace=True)
    return np.sort(rows[drawn].reshape(times, len(rows)), axis=1)


def _warn_if_none_left_out(resamples: IntArray) -> None:
    is_drawn = np.zeros(resamples.shape, bool)
    np.put_along_axis(is_drawn, resamples, True, axis=1)
    if count := is_drawn.all(axis=1).sum():
        warn(f"{count} of the resamples drew every row, so their assessment sets are empty.")


def analysis(x: Split) -> Any:
    """The rows that a resample drew. R: ``rsample::analysis``, or ``as.data.frame`` of a split.

    They are numbered or named as by `slice_sample`.

    Examples
    --------
    >>> pb.set_seed(1)
    >>> split = pb.bootstraps(pb.data("cars"), times=1)["splits"][0]
    >>> pb.analysis(split).head(2)
       speed  dist
    0    7.0  22.0
    1   20.0  32.0
    """
    return frames.take(as_split("x", x).data, x.in_id)


def assessment(x: Split) -> Any:
    """The rows that a resample left out; all, for the apparent one. R: ``rsample::assessment``.

    Examples
    --------
    >>> pb.set_seed(1)
    >>> split = pb.bootstraps(pb.data("cars"), times=1)["splits"][0]
    >>> len(pb.assessment(split))
    23
    """
    return frames.take(as_split("x", x).data, x.out_id)


def as_split(name: str, value: Any) -> Split:
    """One split, as opposed to the table or the column that holds them."""
    if not isinstance(value, Split):
        fix = 'Take one from the result of bootstraps, as in resamples["splits"][0].'
        raise bad_type(name, "be one split", value, fix)
    return value


def _stratum_codes(values: Any, breaks: int, pool: float) -> IntArray:
    """Each row's stratum. Numbers are cut at quantiles; missing and rare values draw a stratum."""
    variable = as_variable("strata", values)
    factor = as_factor(variable)
    if not factor.levels:
        raise bad_value("strata", "name a column that has values", values)
    if isinstance(variable, np.ndarray) and len(factor.levels) > _MOST_CLASSES:
        codes = _bins(variable.astype(np.float64), breaks)
        candidates = np.arange(codes.max() + 1)
    else:
        # Classes go in the order of their text, even numbers and the levels of a factor.
        rank = {level: k for k, level in enumerate(sorted(factor.levels, key=collation_key))}
        codes = np.array([*map(rank.get, factor.levels), -1])[factor.codes]
        candidates = np.flatnonzero(np.bincount(codes[codes >= 0]) / len(codes) >= pool)
        if not len(candidates):
            warn(f"Each class of strata has less than pool={pool:g} of the rows, {_UNSTRATIFIED}")
            return np.zeros_like(codes)
    homeless = np.flatnonzero(~np.isin(codes, candidates))
    codes[homeless] = candidates[sample_positions(len(candidates), len(homeless), replace=True)]
    return codes


def _bins(x: FloatArray, breaks: int) -> IntArray:
    """Bins between quantiles, closed on the right; -1 for a missing value."""
    count = min(breaks, len(x) // _ROWS_PER_BIN)
    if count < 2:
        warn(f"{len(x)} rows cannot fill two bins of strata, {_UNSTRATIFIED}")
        return np.zeros(len(x), np.int64)
    if count < breaks:
        warn(f"strata is cut into {count} bins, not {breaks}, to give each {_ROWS_PER_BIN} rows.")
    edges = np.unique(quantile(x, np.arange(count + 1) / count, na_rm=True, names=False))
    return np.where(np.isnan(x), -1, np.searchsorted(edges[1:-1], x))
