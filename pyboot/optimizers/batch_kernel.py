# cython: wraparound=False, initializedcheck=False
# mypy: allow-untyped-decorators
"""The inner loop that advances many searches in step."""

from typing import Any

import cython
import numpy as np

from pyboot.optimizers.search import GradientRequest, SearchError, overflow


@cython.final
@cython.cclass
class Queue:
    """The rows that wait for an answer, and their points in the user's units."""

    parscale: list[float]
    rows: cython.longlong[::1]
    pars: cython.double[:, ::1]
    arrays: tuple[Any, Any]  # the same two, which are quicker to copy in this form
    length: cython.Py_ssize_t

    def __init__(self, capacity: int, parscale: list[float]) -> None:
        self.parscale, self.length = parscale, 0
        self.arrays = np.empty(capacity, np.longlong), np.empty((capacity, len(parscale)))
        self.rows, self.pars = self.arrays

    def __len__(self) -> int:
        return int(self.length)

    def take(self) -> Any:
        """Empty the queue, returning its rows and points as arrays."""
        length, self.length = self.length, 0
        return [array[:length].copy() for array in self.arrays]

    @cython.cfunc
    def add(self, row: cython.Py_ssize_t, point: list[float]) -> None:
        axis: cython.Py_ssize_t
        coordinate: cython.double
        scale: cython.double
        for axis in range(len(point)):
            coordinate, scale = point[axis], self.parscale[axis]
            if coordinate - coordinate != 0:
                raise overflow(point).in_row(row)
            self.pars[self.length, axis] = coordinate * scale
        self.rows[self.length] = row
        self.length += 1


def resume(
    senders: list[Any],
    rows: cython.longlong[::1],
    replies: list[Any],
    values: Queue,
    gradients: Queue,
    ends: list[Any],
) -> None:
    """Send each row's search its reply. Queue what it asks for next, or keep what it returns."""
    k: cython.Py_ssize_t
    row: cython.Py_ssize_t
    for k in range(len(replies)):
        row = rows[k]
        try:
            point = senders[row](replies[k])
        except StopIteration as end:
            ends[row], senders[row] = end.value, None
            continue
        except SearchError as error:
            raise error.in_row(row) from None
        if type(point) is GradientRequest:
            gradients.add(row, list(point))
        else:
            values.add(row, point)
