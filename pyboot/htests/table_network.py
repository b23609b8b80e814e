"""The exact p-value of an r by c table, by the network of Mehta and Patel (1983), JASA 78, 427-434.

Tables are filled in column by column. A node is what remains of the row totals, in sorted order,
and an arc is one way to fill the next column. A partial table is counted whole as soon as none of
its completions can be likelier than the observed table.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from pyboot.core.errors import PybootValueError
from pyboot.core.scipy_routines import special
from pyboot.core.types import FloatArray, IntArray

_ARCS_AT_ONCE = 200_000
_ARCS_PER_TABLE = 8  # of the limit: an arc takes time, but no memory for long


class _Tables(NamedTuple):
    """Partial tables, sorted by node and then by log-probability. Equal ones share a `mass`."""

    node: IntArray
    past: FloatArray
    mass: FloatArray


def exact_p_value(counts: IntArray, log_tie: float, limit: int) -> float:
    """The chance, given the margins, of a table at most ``exp(log_tie)`` times as likely.

    No margin may be 0. `limit` bounds the partial tables that are held at once, and the work.
    """
    counts = counts.T if counts.shape[0] > counts.shape[1] else counts
    rows, columns = np.sort(counts.sum(axis=1)), np.sort(counts.sum(axis=0))
    _require_within(rows.sum() * len(columns), limit)
    log_factorials = special.gammaln(np.arange(rows.sum() + 1.0) + 1)
    margins = log_factorials[rows].sum() + log_factorials[columns].sum() - log_factorials[-1]
    threshold = margins - log_factorials[counts].sum() + log_tie

    nodes, tables = rows[None, :], _Tables(np.zeros(1, dtype=np.int64), np.zeros(1), np.ones(1))
    p_value, work = 0.0, 0
    for stage, total in enumerate(columns[:-1]):  # the others determine the last column
        later = columns[stage + 1 :]
        keys = tables.node + 1j * tables.past  # complex numbers sort as pairs
        edges = tables.node.searchsorted(np.arange(len(nodes) + 1))
        running = _running_totals(tables.node, tables.mass)
        ceilings = _ceilings(len(rows), rows[-1], later, log_factorials) if len(later) > 1 else None
        pending, held = [], 0
        for parent, rests, log_chance in _arcs(nodes, total, log_factorials, limit):
            work += len(parent)
            _require_within(work, _ARCS_PER_TABLE * limit)
            best = log_chance if ceilings is None else log_chance + sum(ceilings[r] for r in rests)
            settled = keys.searchsorted(parent + 1j * (threshold - best), "right")
            chance = np.exp(log_chance)
            p_value += (running[settled - 1] * (settled > edges[parent])) @ chance
            if ceilings is not None:
                arc, table = _ranges(settled, edges[parent + 1], limit - held)
                held += len(arc)
                left = np.column_stack([rest[arc] for rest in rests])
                past = tables.past[table] + log_chance[arc]
                pending.append((left, past, tables.mass[table] * chance[arc]))
        if not held:
            break
        nodes, tables = _merged(*map(np.concatenate, zip(*pending, strict=True)))
    return min(float(p_value), 1.0)


def _arcs(
    nodes: IntArray, total: int, log_factorials: FloatArray, limit: int
) -> Iterator[tuple[IntArray, list[IntArray], FloatArray]]:
    """In batches, each way to fill a column: its node, what each row has left, and its chance."""
    n = nodes[0].sum()
    ways = log_factorials[n] - log_factorials[total] - log_factorials[n - total]
    most_each = (np.minimum(nodes[:, :-1], total) + 1.0).prod(axis=1).max()
    step = max(1, int(_ARCS_AT_ONCE / most_each))
    for start in range(0, len(nodes), step):
        parent = np.arange(start, min(start + step, len(nodes)))
        log_chance = log_factorials[nodes[parent]].sum(axis=1) - ways
        left, below = np.full(len(parent), total), np.full(len(parent), n)
        rests: list[IntArray] = []
        for row in nodes.T[:-1]:
            room = row[parent]
            below = below - room
            way, cell = _ranges(np.maximum(left - below, 0), np.minimum(left, room) + 1, limit)
            parent, left, below = parent[way], left[way] - cell, below[way]
            rests = [*(rest[way] for rest in rests), room[way] - cell]
            log_chance = log_chance[way] - log_factorials[cell] - log_factorials[rests[-1]]
        rests.append(below - left)
        yield parent, rests, log_chance - log_factorials[left] - log_factorials[rests[-1]]


def _ceilings(rows: int, largest: int, columns: IntArray, log_factorials: FloatArray) -> Any:
    """A figure for each row total, whose sum over the rows bounds the log-probability of a table.

    A table's chance is that of independent Poisson cells, over that of its margins; and no
    Poisson count is likelier than the whole part of its mean.
    """

    def at_mode(means: Any) -> Any:
        modes = np.floor(means).astype(np.int64)
        return special.xlogy(modes, means) - means - log_factorials[modes]

    totals, n = np.arange(min(largest, columns.sum()) + 1), columns.sum()
    cells = at_mode(totals[:, None] * columns / n).sum(axis=1)
    return cells - at_mode(totals) + (at_mode(n) - at_mode(columns).sum()) / rows


def _ranges(starts: Any, stops: Any, limit: int) -> tuple[IntArray, IntArray]:
    """Every value of several ranges, each with the number of its range."""
    lengths = stops - starts
    _require_within(lengths.sum(), limit)
    which = np.repeat(np.arange(len(lengths)), lengths)
    return which, np.arange(len(which)) + (stops - lengths.cumsum())[which]


def _merged(rests: IntArray, pasts: FloatArray, masses: FloatArray) -> tuple[IntArray, _Tables]:
    """The nodes, and the partial tables with those joined that reach one with the same chance."""
    rests.sort(axis=1)
    order = np.lexsort((pasts, *rests.T))
    rests, pasts = rests[order], pasts[order]
    is_new_node = np.append(True, (rests[1:] != rests[:-1]).any(axis=1))
    starts = np.flatnonzero(is_new_node | np.append(True, pasts[1:] - pasts[:-1] > 1e-10))
    node = is_new_node.cumsum()[starts] - 1
    return rests[is_new_node], _Tables(node, pasts[starts], np.add.reduceat(masses[order], starts))


def _running_totals(nodes: Any, masses: FloatArray) -> FloatArray:
    """Cumulative sums within each node. Differences of one long sum would lose small p-values."""
    totals, step = masses.copy(), 1
    while (same := nodes[step:] == nodes[:-step]).any():
        totals[step:] += totals[:-step] * same
        step *= 2
    return totals


def _require_within(size: int, limit: int) -> None:
    if size > limit:
        raise PybootValueError(
            "x is too large for the exact test in this workspace. Use simulate_p_value=True, or "
            "a larger workspace, such as 2e6."
        )
