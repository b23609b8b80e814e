"""Repeating a random experiment."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from types import FunctionType
from typing import Any

import numpy as np

from pyboot.core.checks import as_flag, require_memory
from pyboot.core.coerce import flatten, is_frame
from pyboot.core.errors import PybootError, WarningsOnce, bad_type
from pyboot.core.named_array import named_if_any
from pyboot.rng.arguments import as_size

_SCALARS = (float, int, np.number, np.bool_)
_MUTABLE = (np.ndarray, list, dict)


def replicate(n: int, expr: Callable[[], Any], simplify: bool | str = "array") -> Any:
    """Call a function `n` times and collect its results. R: ``replicate``.

    Parameters
    ----------
    n : int
    expr : callable
        Takes no arguments: R's ``replicate(n, f(x))`` is ``replicate(n, lambda: f(x))``.
    simplify : {"array", True, False}, default "array"
        False gives a list. True reads each matrix by column into one column of the result.

    Returns
    -------
    array or list
        A vector if each result is one value, named if they are; k by `n` if each is k values;
        with "array", matrices gain a last axis of length `n`. Results that differ in length, or
        are neither numbers nor text, come as a list.

    Examples
    --------
    >>> pb.set_seed(1)
    >>> pb.replicate(3, lambda: pb.runif(10).max())
    array([0.94467527, 0.99190609, 0.93470523])
    >>> pb.replicate(5, lambda: pb.rnorm(2)).shape
    (2, 5)
    """
    count = as_size("n", n)
    require_memory(f"n={count:,} replicates", 40.0 * count)
    _require_no_arguments(expr)
    keep_shape = isinstance(simplify, str) and simplify == "array"
    is_simplified = keep_shape or as_flag("simplify", simplify)
    results: list[Any] = []
    with WarningsOnce():
        try:
            for _ in range(count):
                result = expr()
                # The function may go on to change, and return again, the same array or list.
                results.append(result.copy() if isinstance(result, _MUTABLE) else result)
        except Exception as error:
            error.add_note(f"In replicate {len(results) + 1} of {count}.")
            raise
    return _simplify(results, keep_shape) if is_simplified else results


def _require_no_arguments(expr: Any) -> None:
    fix = "R's replicate(n, f(x)) is replicate(n, lambda: f(x))."
    if not callable(expr):
        raise bad_type("expr", "be a function", expr, fix)
    if isinstance(expr, FunctionType) and expr.__code__.co_argcount > len(expr.__defaults__ or ()):
        raise bad_type("expr", "take no arguments", expr, fix)


def _simplify(results: list[Any], keep_shape: bool) -> Any:
    kinds = set(map(type, results))
    if all(issubclass(kind, _SCALARS) for kind in kinds) or kinds <= {str, np.str_}:
        return np.array(results)
    if kinds == {np.ndarray}:
        return _stack(results, results, keep_shape)
    parts = [_as_values(result) for result in results]
    arrays = [values for values, _ in parts if values is not None]
    if len(arrays) < len(results):
        return results
    stacked = _stack(arrays, results, keep_shape)
    if stacked is results or stacked.ndim > 1 or not any(names for _, names in parts):
        return stacked
    return named_if_any(stacked, [names[0] if names else "" for _, names in parts])


def _stack(arrays: list[np.ndarray[Any, Any]], results: list[Any], keep_shape: bool) -> Any:
    """Put the arrays side by side, or give back `results` if they do not fit together."""
    shapes = {array.shape for array in arrays}
    sizes = {math.prod(shape) for shape in shapes}
    dtypes = {array.dtype for array in arrays}
    families = {"f" if dtype.kind in "biuf" else dtype.kind for dtype in dtypes}
    if len(sizes) > 1 or sizes == {0} or len(families) > 1:
        return results
    if len(shapes) > 1 or (not keep_shape and arrays[0].ndim > 1):
        arrays = [array.ravel("F") for array in arrays]
    stacked = np.array(arrays)
    return stacked.ravel() if sizes == {1} else np.moveaxis(stacked, 0, -1)


def _as_values(result: Any) -> tuple[np.ndarray[Any, Any] | None, list[str] | None]:
    """One result as an array and its names; no array if it is neither numbers nor text."""
    if result is None or is_frame(result):
        return None, None
    try:
        plain = np.asarray(list(result.values()) if isinstance(result, Mapping) else result)
    except ValueError:  # ragged, as a number beside a vector is
        plain = np.empty(0, dtype=object)
    try:
        values, names = flatten("the result", result)
    except PybootError:
        items = np.asarray(result, dtype=object).flat if plain.dtype.kind in "OU" else ()
        is_text = plain.size and items and all(isinstance(item, str) for item in items)
        return (plain.astype(str) if is_text else None), None
    is_flat = plain.ndim < 2 or not isinstance(result, list | tuple | Mapping)
    return (plain if plain.dtype.kind in "biuf" and is_flat else values), names
