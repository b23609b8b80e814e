# mypy: allow-untyped-decorators
"""The inner loops that answer searches: one at a time, or many in step."""

from typing import Any

import cython
import numpy as np

from pyboot.core.named_array import with_names
from pyboot.optimizers.search import GradientRequest, SearchError, overflow


def answer(
    search: Any, fn: Any, gradient: Any, names: Any, parscale: list[float], fnscale: cython.double
) -> Any:
    """Run one search to its end on the `UserFunction` `fn`, and return what it returns.

    This spells out ``fn.number``, whose Python frames would cost as much as a small objective.
    """
    function = fn.function
    copiers: list[Any] = fn.copiers
    extras: dict[str, Any] = fn.extras.copy()
    par = np.empty(len(parscale))
    cells: cython.double[::1] = par
    send, copy_par = search.send, par.copy
    value: cython.double
    reply = None
    while True:
        try:
            point = send(reply)
        except StopIteration as end:
            return end.value
        if type(point) is GradientRequest:
            reply = gradient(point)
            continue
        _unscale(point, parscale, cells)
        for key, copy in copiers:
            extras[key] = copy()
        try:
            reply = function(
                copy_par() if names is None else with_names(copy_par(), names), **extras
            )
        except Exception as error:
            fn.annotate(error, _named(par, names))
            raise
        value = reply if isinstance(reply, float) else fn.as_number(reply, _named(par, names))
        reply = value / fnscale


@cython.cfunc
def _named(par: Any, names: Any) -> Any:
    return par if names is None else with_names(par, names)


@cython.cfunc
def _unscale(point: list[float], parscale: list[float], par: cython.double[::1]) -> None:
    """Write a search's point into `par`, in the user's units."""
    axis: cython.Py_ssize_t
    coordinate: cython.double
    scale: cython.double
    for axis in range(len(point)):
        coordinate, scale = point[axis], parscale[axis]
        if coordinate - coordinate != 0:
            raise overflow(point)
        par[axis] = coordinate * scale


def resume(searches: list[Any], rows: list[int], replies: list[Any], queues: Any) -> None:
    """Send each row's search its reply, and file what it asks for next in `queues`."""
    k: cython.Py_ssize_t
    value_rows: list[int] = queues.values.rows
    value_points: list[float] = queues.values.coordinates
    for k in range(len(rows)):
        row = rows[k]
        try:
            point = searches[row].send(replies[k])
        except StopIteration as end:
            queues.ends[row] = end.value
            searches[row] = None
            continue
        except SearchError as error:
            raise error.in_row(row) from None
        if type(point) is GradientRequest:
            queues.gradients.rows.append(row)
            queues.gradients.coordinates.extend(point)
        else:
            value_rows.append(row)
            value_points.extend(point)
