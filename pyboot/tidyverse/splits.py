"""The bootstrap resamples of rsample: a table of splits into analysis and assessment rows."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pyboot.core.checks import as_count, as_flag, as_number, require_memory
from pyboot.core.coerce import is_polars
from pyboot.core.errors import bad_type, bad_value, warn, warn_unused
from pyboot.core.types import IntArray
from pyboot.rng.sampling import sample_positions
from pyboot.stored import made_by
from pyboot.tidyverse import frames
from pyboot.tidyverse.strata import stratum_codes

APPARENT = "Apparent"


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
        codes = stratum_codes(frames.column("strata", strata, frame), breaks, pool)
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
