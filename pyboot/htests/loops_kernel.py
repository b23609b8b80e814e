# cython: cdivision=True, boundscheck=False, wraparound=False
"""The loops of the tests that NumPy cannot vectorise, or not cheaply enough for a bootstrap."""

from typing import Any

import cython
import numpy as np

if not cython.compiled:
    from math import exp

    from pyboot.rng.stream_kernel import Stream


def rank_sums(values: Any, codes: Any, groups: int) -> tuple[Any, float, bool]:
    """The sum of mean ranks in each group, and the sum of t^3 - t over ties of size t.

    The flag says that some values differ by so little that they may agree to 15 digits.
    """
    order: cython.Py_ssize_t[::1] = values.argsort()
    x: cython.double[::1] = values.copy()  # which is writable and contiguous
    group: cython.longlong[::1] = codes.copy()
    result = np.zeros(groups)
    sums: cython.double[::1] = result
    cubes: float = 0
    is_close: cython.bint = False
    start: cython.Py_ssize_t = 0
    stop: cython.Py_ssize_t
    k: cython.Py_ssize_t
    for stop in range(1, len(order) + 1):
        tied: float = float(x[order[start]])
        if stop < len(order):
            following: float = float(x[order[stop]])
            if following == tied:
                continue
            is_close = is_close or following - tied < 1e-13 * abs(tied)
        for k in range(start, stop):
            sums[group[order[k]]] += (start + stop + 1) / 2.0
        size: float = stop - start
        cubes += size * size * size - size
        start = stop
    return result, cubes, is_close


def random_tables(row_totals: Any, column_totals: Any, count: int, stream: Stream) -> Any:
    """Tables under independence, cell by cell along the rows (Patefield 1981, AS 159).

    The caller holds the lock of the stream.
    """
    result = np.zeros((count, len(row_totals), len(column_totals)))
    result[:, -1, :] = column_totals  # the last row holds what each column has left
    tables: cython.double[:, :, ::1] = result
    rows: cython.double[::1] = np.array(row_totals, dtype=np.float64)
    everything: float = float(np.sum(row_totals))
    log_factorials: cython.double[::1] = _log_factorials(everything)
    last_row: cython.Py_ssize_t = len(row_totals) - 1
    last_column: cython.Py_ssize_t = len(column_totals) - 1
    t: cython.Py_ssize_t
    i: cython.Py_ssize_t
    j: cython.Py_ssize_t
    for t in range(count):
        if t % 4096 == 4095:
            stream.pause()
        unplaced: float = everything
        for i in range(last_row):
            wanted: float = rows[i]
            pool: float = unplaced
            unplaced -= wanted
            for j in range(last_column + 1):
                if pool == 0:
                    break
                left: float = tables[t, last_row, j]
                cell: float = wanted
                if j < last_column:
                    cell = _draw_cell(wanted, left, pool, log_factorials, stream)
                tables[t, i, j] = cell
                tables[t, last_row, j] -= cell
                wanted -= cell
                pool -= left
    return result


def _log_factorials(n: float) -> Any:
    """Summed one by one as R sums them: in a large table, their rounding shows in the draws."""
    table = np.arange(n + 1)
    table[0] = 1
    return np.log(table, out=table).cumsum(out=table)


def _log_choose(n: float, k: float, log_factorials: cython.double[::1]) -> float:
    whole: cython.Py_ssize_t = cython.cast(cython.Py_ssize_t, n)
    part: cython.Py_ssize_t = cython.cast(cython.Py_ssize_t, k)
    result: float = log_factorials[whole] - log_factorials[part] - log_factorials[whole - part]
    return result


def _draw_cell(
    row: float,
    column: float,
    total: float,
    log_factorials: cython.double[::1],
    stream: Stream,
) -> float:
    """A hypergeometric count by inversion, searching alternately up and down from the mean."""
    target: float = stream.next_uniform()
    opposite: float = total - row - column  # the diagonally opposite cell, less this one
    start: float = cython.cast(cython.longlong, row * (column / total) + 0.5)
    at_start: float = exp(
        _log_choose(column, start, log_factorials)
        + _log_choose(total - column, row - start, log_factorials)
        - _log_choose(total, row, log_factorials)
    )
    while at_start < target:
        high: float = start
        low: float = start
        at_high: float = at_start
        at_low: float = at_start
        covered: float = at_start
        while at_high > 0 or at_low > 0:
            at_high *= (row - high) * (column - high) / ((high + 1) * (opposite + high + 1))
            high += 1
            covered += at_high
            if covered >= target:
                return high
            at_low *= low * (opposite + low) / ((row - low + 1) * (column - low + 1))
            low -= 1
            covered += at_low
            if covered >= target:
                return low
        target = covered * stream.next_uniform()  # rounding left the masses short of the target
    return start


def smirnov_tail(
    m: cython.longlong,
    n: cython.longlong,
    gap: cython.longlong,
    tie_ends: Any,
    two_sided: cython.bint,
) -> float:
    """The chance that m n (F - G) reaches `gap` at the end of a tie (Schroeer and Trenkler 1995).

    The pooled sample is dealt out in order; `alive[i]` is the chance that i values have gone to
    the first sample without the gap being reached.
    """
    alive: cython.double[::1] = np.zeros(m + 1)
    is_end: cython.uchar[::1] = np.array(tie_ends, dtype=np.uint8)
    alive[0] = 1
    reached: float = 0
    dealt: cython.longlong
    i: cython.longlong
    for dealt in range(1, m + n + 1):
        for i in range(min(dealt, m), max(dealt - n, 0) - 1, -1):
            j: cython.longlong = dealt - i
            chance: float = alive[i] * (n - j + 1) + (alive[i - 1] * (m - i + 1) if i else 0.0)
            alive[i] = chance / (m + n - dealt + 1)
            lead: cython.longlong = i * n - j * m
            if is_end[dealt - 1] and (lead >= gap or (two_sided and -lead >= gap)):
                reached += alive[i]
                alive[i] = 0
    return float(reached)
