# cython: boundscheck=False, wraparound=False
# mypy: allow-untyped-decorators
"""The inner loops that answer searches: one on its own, or many in step."""

from sys import getrefcount
from types import FunctionType
from typing import Any

import cython
import numpy as np

from pyboot.core.named_array import with_names
from pyboot.optimizers.search import GradientRequest, SearchError, overflow

if cython.compiled:
    from cython.cimports.libc.string import memcpy
    from cython.cimports.pyboot.core.buffers import doubles_of, integers_of
else:
    from pyboot.core.buffers import doubles_of, integers_of

_CELLS_IN_SHEET = 256
_ARRAY = np.ndarray
_SCALAR = np.float64  # overflows and divides by zero as R's numbers do, where Python's raise


def answer(
    search: Any, fn: Any, gradient: Any, names: Any, parscale: list[float], fnscale: cython.double
) -> Any:
    """Run one search to its end on the `UserFunction` `fn`, and return what it returns.

    If `parscale` is empty, the search has one coordinate, which `fn` takes as a number.
    """
    objective: _Objective = _Objective(fn, names, parscale)
    send = search.send
    reply = None
    while True:
        try:
            point = send(reply)
        except StopIteration as end:
            return end.value
        reply = gradient(point) if type(point) is GradientRequest else objective.at(point) / fnscale


@cython.final
@cython.cclass
class _Objective:
    """A compiled ``fn.number``, whose own overhead is half the cost of a small objective."""

    fn: Any
    function: Any
    names: Any
    parscale: list[float]
    keys: Any  # None when the extra arguments can go by position, which is quicker
    arguments: list[Any]  # the parameters, then the extra arguments
    copiers: list[Any]
    refills: list[Any]
    rows: Any  # those of a sheet, which has a fresh one for the parameters of each call
    cells: cython.p_double
    used: cython.Py_ssize_t
    height: cython.Py_ssize_t

    def __init__(self, fn: Any, names: Any, parscale: list[float]) -> None:
        self.fn, self.function, self.names, self.parscale = fn, fn.function, names, parscale
        keys = tuple(fn.extras)
        self.keys = None if _follow_first_argument(keys, fn.function) else keys
        self.arguments = [None, *fn.extras.values()]
        self.copiers, self.refills = [], []
        for key, copy in fn.copiers:
            position, value = keys.index(key) + 1, fn.extras[key]
            is_numeric = type(value) is _ARRAY and value.dtype.kind in "biuf"
            if cython.compiled and is_numeric and value.flags.c_contiguous:
                self.refills.append(_Refill(position, value))
            else:
                self.copiers.append((position, copy))
        self.used = self.height = 0

    @cython.cfunc
    def at(self, point: list[float]) -> cython.double:
        refill: _Refill
        arguments = self.arguments
        arguments[0] = self.parameters(point)
        for position, copy in self.copiers:
            arguments[position] = copy()
        for refill in self.refills:
            refill.renew(arguments)
        try:
            if self.keys is None:
                value = self.function(*arguments)
            else:
                extras = {key: arguments[k + 1] for k, key in enumerate(self.keys)}
                value = self.function(arguments[0], **extras)
        except Exception as error:
            self.fn.annotate(error, self.parameters(point))
            raise
        if isinstance(value, float):
            return float(value)  # uncompiled, a NumPy scalar would spread through the search
        return self.fn.as_number(value, self.parameters(point))

    @cython.cfunc
    def parameters(self, point: list[float]) -> Any:
        """A search's point in the user's units, as an array that no other call gets."""
        if not self.parscale:
            return _SCALAR(point[0])
        if self.used == self.height:
            self.used, self.height = 0, _CELLS_IN_SHEET // len(point) + 1
            sheet = np.empty((self.height, len(point)))
            self.cells, self.rows = doubles_of(sheet), iter(sheet)
        _write(self.cells, self.used, point, self.parscale)
        self.used += 1
        par = next(self.rows)
        return par if self.names is None else with_names(par, self.names)


@cython.final
@cython.cclass
class _Refill:
    """Gives each call its own copy of an array, reusing the last call's memory if that is free.

    With a plain copy, a fit of 150 normal values takes 7% longer, and a trivial objective 20%.
    """

    position: cython.Py_ssize_t  # among the arguments
    original: Any
    spare: Any
    new_view: Any
    references: Any  # to `spare`, while no view of it exists
    source: cython.p_double
    target: cython.p_double
    nbytes: cython.Py_ssize_t

    def __init__(self, position: int, original: Any) -> None:
        self.position, self.original = position, original
        self.source, self.nbytes = doubles_of(original), original.nbytes

    @cython.cfunc
    def renew(self, arguments: list[Any]) -> None:
        arguments[self.position] = None
        if self.spare is not None and getrefcount(self.spare) == self.references:
            memcpy(self.target, self.source, self.nbytes)
        else:  # the first call, or the function has kept the array or a part of it
            self.spare = self.original.copy()
            self.target, self.new_view = doubles_of(self.spare), self.spare.view
            self.references = getrefcount(self.spare)
        # The function gets a view, so that a change of its shape or flags ends with the call.
        arguments[self.position] = self.new_view()


@cython.cfunc
def _write(
    cells: cython.p_double, row: cython.Py_ssize_t, point: list[float], parscale: list[float]
) -> None:
    """Put a search's point in a row of a matrix, in the user's units."""
    axis: cython.Py_ssize_t
    coordinate: cython.double
    scale: cython.double
    for axis in range(len(point)):
        coordinate, scale = point[axis], parscale[axis]
        if coordinate - coordinate != 0:
            raise overflow(point)
        cells[row * len(point) + axis] = coordinate * scale


@cython.cfunc
def _follow_first_argument(keys: Any, function: Any) -> cython.bint:
    """Whether passing these keywords by position, after one argument, means the same."""
    if type(function) is not FunctionType:
        return not keys
    code = function.__code__
    return bool(code.co_varnames[1 : code.co_argcount][: len(keys)] == keys)


@cython.final
@cython.cclass
class Queue:
    """The rows that wait for an answer, and their points in the user's units."""

    parscale: list[float]
    rows: cython.p_longlong
    pars: cython.p_double
    arrays: tuple[Any, Any]  # which own those two
    length: cython.Py_ssize_t

    def __init__(self, capacity: int, parscale: list[float]) -> None:
        self.parscale, self.length = parscale, 0
        self.arrays = np.empty(capacity, np.longlong), np.empty((capacity, len(parscale)))
        self.rows, self.pars = integers_of(self.arrays[0]), doubles_of(self.arrays[1])

    def __len__(self) -> int:
        return int(self.length)

    def take(self) -> Any:
        """Empty the queue, returning its rows and points as arrays."""
        length, self.length = self.length, 0
        return [array[:length].copy() for array in self.arrays]

    @cython.cfunc
    def add(self, row: cython.Py_ssize_t, point: list[float]) -> None:
        _write(self.pars, self.length, point, self.parscale)
        self.rows[self.length] = row
        self.length += 1


def resume(
    senders: list[Any],
    rows: Any,
    replies: list[Any],
    values: Queue,
    gradients: Queue,
    ends: list[Any],
) -> None:
    """Send each row's search its reply. Queue what it asks for next, or keep what it returns."""
    k: cython.Py_ssize_t
    row: cython.Py_ssize_t
    numbers: cython.p_longlong = integers_of(rows)
    for k in range(len(replies)):
        row = numbers[k]
        try:
            point = senders[row](replies[k])
            if type(point) is GradientRequest:
                gradients.add(row, list(point))
            else:
                values.add(row, point)
        except StopIteration as end:
            ends[row], senders[row] = end.value, None
        except SearchError as error:
            raise error.in_row(row) from None
