# cython: cdivision=True, boundscheck=False, wraparound=False
"""Tables under the null hypothesis, and Monte Carlo p-values with R's draws in bounded memory."""

from collections.abc import Callable
from typing import Any

import cython
import numpy as np

from pyboot.core.checks import as_count, as_flag
from pyboot.core.errors import bad_value, warn_unused
from pyboot.core.printing import format_number
from pyboot.core.types import FloatArray
from pyboot.rng.sampling import sample_positions
from pyboot.rng.state import STREAM

if not cython.compiled:
    from math import exp

    from pyboot.core.buffers import doubles_of
    from pyboot.rng.stream_kernel import Stream


_BLOCK = 10**6
_MOST_DRAWS = 2e9


def read_replicates(simulate_p_value: Any, B: Any) -> int:
    """The number of data sets to simulate, which is 0 unless the user asked for a simulation."""
    is_wanted, replicates = as_flag("simulate_p_value", simulate_p_value), as_count("B", B, 1)
    warn_unused("without simulate_p_value=True", B=replicates != 2000 and not is_wanted)
    return replicates if is_wanted else 0


def simulation_note(replicates: int) -> str:
    """What R adds to the title of a test on counts."""
    shown = format_number(float(replicates), 15)
    return f" with simulated p-value\n\t (based on {shown} replicates)"


def simulated_p_value(extremes: Callable[[int], Any], replicates: int, draws_each: int) -> float:
    """The share of extreme data sets, the observed one included.

    ``extremes(count)`` simulates that many, and marks those at least as extreme as the data.
    """
    if replicates * draws_each > _MOST_DRAWS:
        rule = f"be at most {_MOST_DRAWS // draws_each:.0f} for data of this size"
        raise bad_value("B", rule, replicates, "Or use simulate_p_value=False.")
    step = max(_BLOCK // draws_each, 1)
    blocks = (min(step, replicates - done) for done in range(0, replicates, step))
    return (1 + sum(int(extremes(count).sum()) for count in blocks)) / (replicates + 1)


def class_counts(size: int, p: FloatArray, count: int) -> FloatArray:
    """`count` rows of class frequencies, each from `size` draws of R's ``sample.int``."""
    classes = sample_positions(len(p), size * count, True, p).reshape(count, size)
    cells = (classes + len(p) * np.arange(count)[:, None]).ravel()
    return np.bincount(cells, minlength=count * len(p)).reshape(count, -1).astype(np.float64)


def independent_moments(row_totals: Any, column_totals: Any, n: float) -> tuple[Any, Any, float]:
    """The mean of each cell under independence, the variance of its residual, and the top mean.

    The totals must be contiguous arrays of doubles.
    On a small table, NumPy's eight operations for this would take a fifth of a chi-squared test.
    """
    width: cython.Py_ssize_t = len(column_totals)
    expected, variance = np.empty((len(row_totals), width)), np.empty((len(row_totals), width))
    rows, columns = doubles_of(row_totals), doubles_of(column_totals)
    means, variances = doubles_of(expected), doubles_of(variance)
    largest: float = 0.0
    cell: cython.Py_ssize_t
    for cell in range(expected.size):
        row: float = rows[cell // width]
        column: float = columns[cell % width]
        means[cell] = row * column / n
        variances[cell] = means[cell] * ((n - row) / n * ((n - column) / n))
        largest = max(largest, means[cell])
    return expected, variance, largest


def independent_tables(row_totals: Any, column_totals: Any, count: int) -> FloatArray:
    """`count` tables with these margins, as R's ``r2dtable`` draws them."""
    with STREAM.lock:
        tables: FloatArray = _random_tables(row_totals, column_totals, count, STREAM)
    return tables


def _random_tables(row_totals: Any, column_totals: Any, count: int, stream: Stream) -> Any:
    """Tables under independence, cell by cell along the rows (Patefield 1981, AS 159)."""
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
    """Tabulate log(k!) by R's running sum, whose rounding shows in the draws of a large table."""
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
