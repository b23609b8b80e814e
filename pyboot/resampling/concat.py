"""Join the replicates of several runs."""

from __future__ import annotations

import dataclasses
from typing import Any

import numpy as np

from pyboot.core.coerce import is_categorical, is_pandas, is_polars
from pyboot.core.errors import PybootTypeError, PybootValueError, bad_type, warn
from pyboot.resampling.result import BootResult
from pyboot.resampling.schemes.base import Resamples

_MUST_AGREE = ("kind", "sim", "stype", "data", "strata", "cluster", "names")
_MUST_AGREE_IN_SERIES = ("l", "endcorr", "n_sim", "norm")


def boot_concat(*results: BootResult) -> BootResult:
    """Join runs of one bootstrap into a single result. R: ``c(b1, b2)``.

    The runs must share their data and their kind of simulation. The result remembers the resamples
    of all of them, so `boot_array` and BCa intervals stay right. If any run had `weights`, ``R``
    becomes a vector with one row of ``weights`` for each element.

    Parameters
    ----------
    *results : results of `boot` or `tsboot`

    Examples
    --------
    >>> x = [3.1, 1.4, 1.5, 9.2, 6.5]
    >>> pb.boot_concat(pb.boot(x, pb.mean, R=500), pb.boot(x, pb.mean, R=499)).R
    999
    """
    if not results:
        raise PybootTypeError("boot_concat needs at least one result of boot or tsboot.")
    for result in results:
        if not isinstance(result, BootResult):
            fix = "For a list write boot_concat(*results)." if isinstance(result, list) else ""
            raise bad_type("Each argument", "be a result of boot or tsboot", result, fix)
        _check_alike(results[0], result)
    first = results[0]
    if len(results) == 1:
        return first
    joined: dict[str, Any] = {"t": np.vstack([result.t for result in results])}
    joined["R"] = len(joined["t"])
    if any(result.weighted for result in results):
        joined["R"] = np.hstack([result.R for result in results])
        joined["weights"] = np.vstack([np.asarray(result.weights) for result in results])
        joined["weighted"] = True
    if first.pred_i is not None:
        joined["pred_i"] = np.vstack([np.asarray(result.pred_i) for result in results])
    if first.resamples is not None:
        joined["resamples"] = _joined_resamples(results)
    return dataclasses.replace(first, **joined)


def _joined_resamples(results: tuple[BootResult, ...]) -> Resamples:
    parts = [result.resamples for result in results if result.resamples is not None]
    # R redraws from the first seed. That goes right only for one run of weights after another.
    is_redrawn = all(result.weighted for result in results[1:])
    unlike_r = parts[0].unlike_r if is_redrawn else "After joining results"
    return dataclasses.replace(
        parts[0], runs=sum((each.runs for each in parts), ()), unlike_r=unlike_r
    )


def _check_alike(first: BootResult, other: BootResult) -> None:
    names = _MUST_AGREE + _MUST_AGREE_IN_SERIES
    differing = [name for name in names if not _same(getattr(first, name), getattr(other, name))]
    if first.t.shape[1] != other.t.shape[1]:
        differing.append("number of statistics")
    if np.asarray(first.pred_i).shape[1:] != np.asarray(other.pred_i).shape[1:]:
        differing.append("m")
    if differing:
        raise PybootValueError(
            f"Only runs of one bootstrap can be joined, but these differ in their {differing[0]}."
        )
    if not _same(first.t0, other.t0):
        warn(
            "These runs have different estimates t0, and the first is kept. Unless the statistic "
            "draws random numbers, they are runs of different statistics."
        )


def _same(left: Any, right: Any) -> bool:
    if is_pandas(left) or is_polars(left) or is_categorical(left):
        return type(left) is type(right) and bool(left.equals(right))
    if isinstance(left, np.ndarray) and isinstance(right, np.ndarray):
        are_floats = left.dtype.kind == right.dtype.kind == "f"
        return np.array_equal(np.asarray(left), np.asarray(right), equal_nan=are_floats)
    if left is None or isinstance(left, str | int | float):
        return not hasattr(right, "shape") and bool(left == right)
    if isinstance(left, list | tuple) and isinstance(right, list | tuple):
        return len(left) == len(right) and all(map(_same, left, right))
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(_same(left[key], right[key]) for key in left)
    return type(left) is type(right)  # a parametric bootstrap's data can be any object
