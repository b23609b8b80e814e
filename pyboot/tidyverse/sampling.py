"""Random rows, as dplyr and infer draw them: one ``sample.int`` for each group in turn."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from pandas.api.typing import DataFrameGroupBy

from pyboot.core.alignment import require_same_order
from pyboot.core.checks import as_count, as_flag, as_number, require_memory
from pyboot.core.coerce import as_vector, is_polars
from pyboot.core.errors import PybootValueError, bad_value
from pyboot.core.types import FloatArray, IntArray
from pyboot.rng.arguments import as_size
from pyboot.rng.sampling import sample_positions
from pyboot.tidyverse import frames

_REPLACE = "Use replace=True."


def slice_sample(
    data: Any,
    *,
    n: float | None = None,
    prop: float | None = None,
    by: Any = None,
    weight_by: Any = None,
    replace: bool = False,
) -> Any:
    """Draw rows at random, from the whole or from each group. R: ``dplyr::slice_sample``.

    Parameters
    ----------
    data : DataFrame or groupby
        A ``groupby`` stands for ``group_by``, whatever its `sort` and `dropna`: the groups go in
        sorted order, capitals first, and missing keys are a last group.
    n : int, optional
        How many rows of each group; 1 by default. A negative number says how many to leave out.
        Without `replace`, a smaller group gives all its rows.
    prop : float, optional
        In place of `n`, a share of each group. The number to draw or to leave out is rounded down.
    by : str or list of str, optional
        Columns to group by. These groups go in order of appearance, so the draws are not those
        of a ``groupby``.
    weight_by : str, array_like or callable, optional
        A column, one weight for each row of `data`, or a function from a group's rows to theirs.
    replace : bool, default False

    Returns
    -------
    DataFrame
        Never grouped. The rows are numbered anew, but an index with a name stays. As in R, so do
        the row names of an ungrouped frame, with ``...`` and the row's number where they repeat.

    Examples
    --------
    >>> pb.set_seed(1)
    >>> pb.slice_sample(pb.data("sleep"), n=2, by="group")
       extra group ID
    0    0.0     1  9
    1   -1.2     1  4
    2    5.5     2  7
    3    1.9     2  1
    """
    replace = as_flag("replace", replace)
    if n is not None and prop is not None:
        raise bad_value("prop", "be left out when n is given", prop)
    name, given = ("n", 1 if n is None else n) if prop is None else ("prop", prop)
    amount = as_number(name, given, finite=False)
    if math.isnan(amount) or (replace and amount == math.inf):
        raise bad_value(name, "be finite", given)
    if prop is None and math.isfinite(amount) and not amount.is_integer():
        raise bad_value("n", "be a whole number", n, "For a share of the rows, use prop=.")

    def size_of(rows: IntArray) -> float:
        wanted = amount if prop is None else amount * len(rows) if len(rows) else 0
        if amount < 0:
            return math.ceil(max(len(rows) + wanted, 0))
        return wanted if replace else min(wanted, len(rows))

    return _Population("data", data, by, "weight_by", weight_by).sample(name, size_of, replace)


def sample_n(tbl: Any, size: Any, replace: bool = False, weight: Any = None) -> Any:
    """Draw a number of rows, from the whole or from each group. R: ``dplyr::sample_n``.

    Parameters
    ----------
    tbl, replace, weight
        As `data`, `replace` and `weight_by` in `slice_sample`, whose result this has too.
    size : int or callable
        The number, or a function from a group's rows to it: R's ``n()`` is ``len``.

    Examples
    --------
    >>> pb.set_seed(1)
    >>> pb.sample_n(pb.data("cars"), 2)
       speed  dist
    0    7.0  22.0
    1   20.0  32.0
    """
    population = _Population("tbl", tbl, None, "weight", weight)
    return population.sample(
        "size", lambda rows: population.evaluate(size, rows), as_flag("replace", replace)
    )


def sample_frac(tbl: Any, size: Any = 1, replace: bool = False, weight: Any = None) -> Any:
    """Draw a share of the rows, of the whole or of each group. R: ``dplyr::sample_frac``.

    Parameters
    ----------
    tbl, replace, weight
        As `data`, `replace` and `weight_by` in `slice_sample`, whose result this has too.
    size : float or callable, default 1
        The share, or a function from a group's rows to it. The number of rows is rounded to the
        nearest, where `slice_sample` rounds it down.

    Examples
    --------
    >>> len(pb.sample_frac(pb.data("mtcars"), 0.3))
    10
    """
    population = _Population("tbl", tbl, None, "weight", weight)
    replace = as_flag("replace", replace)

    def size_of(rows: IntArray) -> float:
        share = as_number("size", population.evaluate(size, rows))
        if share < 0:
            raise bad_value("size", "be at least 0", share)
        if share > 1 and not replace:
            raise bad_value("size", "be at most 1", share, _REPLACE)
        return round(share * len(rows), 0)

    return population.sample("size", size_of, replace)


def rep_sample_n(
    tbl: Any, size: int, replace: bool = False, reps: int = 1, prob: Any = None
) -> Any:
    """Draw several samples of rows, and stack them. R: ``infer::rep_sample_n``.

    Parameters
    ----------
    tbl : DataFrame
    size : int
        The number of rows in each sample.
    replace : bool, default False
    reps : int, default 1
        The number of samples.
    prob : str or array_like, optional
        A column, or one weight for each row.

    Returns
    -------
    DataFrame
        Its first column, ``replicate``, numbers the samples from 1. R's result is grouped by it;
        here, go on with ``.groupby("replicate")``.

    Examples
    --------
    >>> pb.set_seed(1)
    >>> samples = pb.rep_sample_n(pb.data("cars"), size=10, reps=3)
    >>> samples.groupby("replicate")["dist"].agg(pb.mean).tolist()
    [42.6, 44.2, 56.2]
    """
    frame = frames.without_labels(frames.ungrouped("tbl", tbl))
    size, reps = as_size("size", size), as_count("reps", reps, 1)
    replace = as_flag("replace", replace)
    if "replicate" in frame.columns:
        raise PybootValueError("tbl must have no column 'replicate'. Drop or rename that column.")
    require_memory("These samples", 8.0 * max(size, 1) * reps * (2 + frame.shape[1]))
    population = _Population("tbl", frame, None, "prob", prob)
    everything = np.arange(len(frame))
    # With replacement, the samples are the parts of one long sample.
    sizes = [size * reps] if replace else [size] * reps
    rows = [population.draw("size", everything, each, replace) for each in sizes]
    stacked, numbers = frames.take(frame, np.concatenate(rows)), np.arange(reps).repeat(size) + 1
    if is_polars(stacked):
        return stacked.with_columns(replicate=numbers).select("replicate", *frame.columns)
    stacked.insert(0, "replicate", numbers)
    return stacked


class _Population:
    """The rows to draw from, with their groups in the order of the draws, and their weights."""

    def __init__(self, name: str, data: Any, by: Any, weight_name: str, weight: Any) -> None:
        self.frame = frames.as_frame(name, data)
        labelled = self.frame
        if isinstance(data, DataFrameGroupBy):
            if by is not None:
                raise bad_value("by", f"be left out when {name} is a groupby", by)
            self.groups, labelled = frames.sorted_groups(data), data.obj
        elif by is not None:
            self.groups = frames.groups_by_appearance(data, by)
        else:
            self.groups = [np.arange(len(data))]
        self.weight_name, self.weight = weight_name, weight
        if isinstance(weight, str):
            weight = frames.column(weight_name, weight, labelled)
        if weight is not None and not callable(weight):
            self.weight = self._as_weights(weight, labelled)

    def evaluate(self, argument: Any, rows: IntArray) -> Any:
        """An argument's value for one group."""
        return argument(frames.take(self.frame, rows)) if callable(argument) else argument

    def sample(self, name: str, size_of: Callable[[IntArray], Any], replace: bool) -> Any:
        """Draw from each group in turn. `name` is the argument that gave the sizes."""
        drawn = [self.draw(name, g, as_size(name, size_of(g)), replace) for g in self.groups]
        return frames.take(self.frame, np.concatenate([np.empty(0, np.int64), *drawn]))

    def draw(self, name: str, rows: IntArray, size: int, replace: bool) -> IntArray:
        """A sample of one group's rows."""
        if size == 0:
            return rows[:0]
        if size > len(rows) and not (replace and len(rows)):
            rule = f"ask for at most the {len(rows)} rows that there are to draw from"
            raise bad_value(name, rule, size, _REPLACE if len(rows) else "")
        weights = self._weights_of(rows)
        if weights is not None and np.count_nonzero(weights) < (1 if replace else size):
            raise PybootValueError(
                f"{self.weight_name} must have enough positive weights to draw {size} of "
                f"{len(rows)} rows, got {np.count_nonzero(weights)}."
            )
        return rows[sample_positions(len(rows), size, replace, weights)]

    def _weights_of(self, rows: IntArray) -> FloatArray | None:
        if callable(self.weight):
            group = frames.take(self.frame, rows)
            return self._as_weights(self.weight(group), group)
        return None if self.weight is None else self.weight[rows]

    def _as_weights(self, given: Any, frame: Any) -> FloatArray:
        name = self.weight_name
        require_same_order(name, given, getattr(frame, "index", None))
        weights = as_vector(name, given)
        if len(weights) != len(frame):
            raise bad_value(name, f"have one weight for each of the {len(frame)} rows", given)
        if not (np.isfinite(weights) & (weights >= 0)).all():
            raise bad_value(name, "hold finite weights of at least 0, none missing", given)
        return weights
