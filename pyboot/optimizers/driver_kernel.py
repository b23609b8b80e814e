# cython: boundscheck=False, wraparound=False, initializedcheck=False
# mypy: allow-untyped-decorators
"""The inner loop that answers one search."""

from types import FunctionType
from typing import Any

import cython
import numpy as np

from pyboot.core.named_array import with_names
from pyboot.optimizers.search import GradientRequest, overflow

_CELLS_IN_SHEET = 256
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
    """Does what ``fn.number`` does, whose copies and frames cost half as much as a small fn."""

    fn: Any
    function: Any
    names: Any
    parscale: list[float]
    keys: Any  # None when the extra arguments can go by position, which is quicker
    arguments: list[Any]  # the parameters, then the extra arguments
    copiers: list[Any]
    cells: cython.double[:, ::1]  # a sheet with a fresh row for the parameters of each call
    rows: Any
    used: cython.Py_ssize_t

    def __init__(self, fn: Any, names: Any, parscale: list[float]) -> None:
        self.fn, self.function, self.names, self.parscale = fn, fn.function, names, parscale
        keys = tuple(fn.extras)
        self.keys = None if _follow_first_argument(keys, fn.function) else keys
        self.arguments = [None, *fn.extras.values()]
        self.copiers = [(keys.index(key) + 1, copy) for key, copy in fn.copiers]
        if parscale:
            self.new_sheet()

    @cython.cfunc
    def at(self, point: list[float]) -> cython.double:
        arguments = self.arguments
        arguments[0] = self.parameters(point)
        for position, copy in self.copiers:
            arguments[position] = copy()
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
        axis: cython.Py_ssize_t
        coordinate: cython.double
        scale: cython.double
        if not self.parscale:
            return _SCALAR(point[0])
        if self.used == self.cells.shape[0]:
            self.new_sheet()
        for axis in range(len(point)):
            coordinate, scale = point[axis], self.parscale[axis]
            if coordinate - coordinate != 0:
                raise overflow(point)
            self.cells[self.used, axis] = coordinate * scale
        self.used += 1
        par = next(self.rows)
        return par if self.names is None else with_names(par, self.names)

    @cython.cfunc
    def new_sheet(self) -> None:
        n = len(self.parscale)
        sheet = np.empty((_CELLS_IN_SHEET // n + 1, n))
        self.cells, self.rows, self.used = sheet, iter(sheet), 0


@cython.cfunc
def _follow_first_argument(keys: Any, function: Any) -> cython.bint:
    """Whether passing these keywords by position, after one argument, means the same."""
    if type(function) is not FunctionType:
        return not keys
    code = function.__code__
    return bool(code.co_varnames[1 : code.co_argcount][: len(keys)] == keys)
