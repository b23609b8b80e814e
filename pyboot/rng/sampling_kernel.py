# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: infer_types=True, annotation_typing=False
# mypy: no-warn-return-any
"""Drawing positions without replacement or with weights, and multinomial counts.

Walker (1977), An efficient method for generating discrete random variables with general
distributions, ACM Transactions on Mathematical Software 3, 253-256.
Williams (1964), Algorithm 232: Heapsort, Communications of the ACM 7, 347-348.
"""

from __future__ import annotations

from typing import Any

import cython
from numpy import dtype, empty, longdouble, ndarray, zeros

from pyboot.core.errors import RDifferenceWarning, warn
from pyboot.core.extended import IN_SOFTWARE
from pyboot.core.types import FloatArray, IntArray

if not cython.compiled:
    from pyboot.core.buffers import doubles_of, integers_of
    from pyboot.core.extended import add, divide, is_positive, narrow, subtract, widen
    from pyboot.rng.discrete_kernel import Binomial
    from pyboot.rng.stream_kernel import ROUNDING, Stream, bits_for

_INTEGER, _DOUBLE = dtype("int64"), dtype("float64")


def fill_shuffled(stream: Stream, n: int, out: IntArray) -> None:
    """Draw from a pool of the positions below `n`; the last in the pool fills each gap."""
    positions = _positions_below(n)
    pool, drawn, bits = integers_of(positions), integers_of(out), bits_for(n)
    with stream.lock:
        for i in range(len(out)):
            if i & 0xFFFF == 0xFFFF:
                stream.pause()
            if n & (n - 1) == 0:
                bits = bits_for(n)
            chosen = stream.next_index(n, bits)
            n -= 1
            drawn[i] = pool[chosen]
            pool[chosen] = pool[n]


def fill_permutations(stream: Stream, out: IntArray) -> None:
    """Shuffle the positions along each row of a matrix, with the draws of `fill_shuffled`."""
    rows, n = out.shape
    positions = empty(n, _INTEGER)
    pool, drawn, done = integers_of(positions), integers_of(out), 0
    with stream.lock:
        for _ in range(rows):
            for i in range(n):
                pool[i] = i
            bits = bits_for(n)
            for left in range(n, 0, -1):
                if done & 0xFFFF == 0xFFFF:
                    stream.pause()
                if left & (left - 1) == 0:
                    bits = bits_for(left)
                chosen = stream.next_index(left, bits)
                drawn[done] = pool[chosen]
                pool[chosen] = pool[left - 1]
                done += 1


def fill_distinct(stream: Stream, n: int, out: IntArray) -> None:
    """Draw positions below `n`, again whenever one repeats. Memory grows with `out` alone."""
    slots = cython.cast(cython.Py_ssize_t, 1) << bits_for(2 * len(out))
    table = zeros(slots, _INTEGER)  # a hash table of positions, counted from 1
    seen, drawn, bits = integers_of(table), integers_of(out), bits_for(n)
    with stream.lock:
        for i in range(len(out)):
            if i & 0xFFFF == 0xFFFF:
                stream.pause()
            while True:
                chosen = stream.next_index(n, bits)
                slot = (chosen ^ (chosen >> 17)) & (slots - 1)
                while seen[slot] != 0 and seen[slot] != chosen + 1:
                    slot = (slot + 1) & (slots - 1)
                if seen[slot] == 0:
                    break
            seen[slot] = chosen + 1
            drawn[i] = chosen


def _positions_below(n: int) -> IntArray:
    """As ``arange`` would, in less time on short vectors."""
    out = empty(n, _INTEGER)
    positions = integers_of(out)
    for i in range(n):
        positions[i] = i
    return out


def normalise(weights: FloatArray) -> int:
    """Scale weights in place to sum to 1. Count the positive ones; 0 if any is invalid."""
    prob, total, positive = doubles_of(weights), 0.0, 0
    for i in range(len(weights)):
        total += float(prob[i])
        positive += prob[i] > 0
        if not (prob[i] >= 0 and total <= 1.7976931348623157e308):
            return 0
    for i in range(len(weights) if positive else 0):
        prob[i] /= total
    return positive


def fill_weighted(stream: Stream, shares: FloatArray, replace: bool, out: IntArray) -> None:
    """Draw positions with probabilities `shares`, which serve as scratch space."""
    prob, n, likely = doubles_of(shares), len(shares), 0
    for i in range(n):
        likely += n * prob[i] > 0.1
    positions = _positions_below(n)
    items = integers_of(positions)
    with stream.lock:
        if replace and likely > 200:
            _fill_by_alias(stream, prob, items, n, out)
            return
        _sort_descending(stream, prob, items, n)
        if replace:
            _fill_by_search(stream, prob, items, n, out)
        else:
            _fill_by_removal(stream, prob, items, n, out)


def _sort_descending(stream: Stream, prob: FloatArray, items: IntArray, n: int) -> None:
    """Heapsort. No other sort will do: the order that it leaves among ties shows in the draws."""
    for root in range(n // 2 - 1, -1, -1):
        _sift(prob, items, root, n)
    for end in range(n - 1, 0, -1):
        if end & 0xFFFF == 0:
            stream.pause()
        prob[0], prob[end] = prob[end], prob[0]
        items[0], items[end] = items[end], items[0]
        _sift(prob, items, 0, end)


def _sift(prob: FloatArray, items: IntArray, root: int, end: int) -> None:
    """Sink the root of a heap that has its least weight on top."""
    weight, item = prob[root], items[root]
    child = 2 * root + 1
    while child < end:
        if child + 1 < end and prob[child] > prob[child + 1]:
            child += 1
        if weight <= prob[child]:
            break
        prob[root], items[root] = prob[child], items[child]
        root, child = child, 2 * child + 1
    prob[root], items[root] = weight, item


def _fill_by_search(
    stream: Stream, prob: FloatArray, items: IntArray, n: int, out: IntArray
) -> None:
    drawn = integers_of(out)
    for k in range(n - 1):
        prob[k + 1] += prob[k]
    for i in range(len(out)):
        if i & 0xFFFF == 0xFFFF:
            stream.pause()
        u = stream.next_uniform()
        low, candidates = 0, n
        while candidates > 1:
            half = candidates >> 1
            low += half * (u > prob[low + half - 1])
            candidates -= half
        drawn[i] = items[low]


def _fill_by_removal(
    stream: Stream, prob: FloatArray, items: IntArray, n: int, out: IntArray
) -> None:
    """Heavy items come first, so the search is short; the items before a chosen one close up."""
    drawn, remaining, has_overshot = integers_of(out), 1.0, False
    for first in range(len(out)):
        if first & 0x3F == 0x3F:
            stream.pause()
        target = remaining * stream.next_uniform()
        chosen, mass = first, prob[first]
        while chosen < n - 1 and target > mass:
            chosen += 1
            mass += prob[chosen]
        while prob[chosen] == 0:  # rounding carried the search past every positive weight
            chosen -= 1
            has_overshot = True
        drawn[first] = items[chosen]
        remaining -= prob[chosen]
        for k in range(chosen, first, -1):
            prob[k], items[k] = prob[k - 1], items[k - 1]
    if has_overshot:
        warn("R would draw a member of weight 0 here, through rounding.", RDifferenceWarning)


def _fill_by_alias(
    stream: Stream, prob: FloatArray, alias: IntArray, n: int, out: IntArray
) -> None:
    """Walker's method: n equal bins, each shared between its own item and one alias."""
    bins = empty(n, _INTEGER)  # underfull ones from the front, the others from the back
    queue, underfull, donor = integers_of(bins), 0, n
    for k in range(n):
        prob[k] *= n
        if prob[k] < 1:
            queue[underfull] = k
            underfull += 1
        else:
            donor -= 1
            queue[donor] = k
    for k in range(n - 1 if underfull else 0):
        if donor == n:
            break
        alias[queue[k]] = queue[donor]
        prob[queue[donor]] += prob[queue[k]] - 1
        donor += prob[queue[donor]] < 1
    drawn, bits = integers_of(out), bits_for(n)
    for i in range(len(out)):
        if i & 0xFFFF == 0xFFFF:
            stream.pause()
        if stream.sample_kind == ROUNDING:  # one uniform picks both the bin and its side
            point = stream.next_uniform() * n
            k = cython.cast(cython.Py_ssize_t, point)
            drawn[i] = k if point < prob[k] + k else alias[k]
        else:
            k = stream.next_index(n, bits)
            drawn[i] = k if stream.next_uniform() < prob[k] else alias[k]


def few_multinomials(stream: Stream, n: Any, size: Any, prob: Any) -> Any:
    """`rmultinom` in a loop, where its checks outlast the draw. None unless all is in order."""
    if type(n) is not int or type(size) is not int or not (0 < n < 100 and 0 <= size < 2**31):
        return None
    if type(prob) is not ndarray or prob.dtype is not _DOUBLE or prob.ndim != 1:
        return None
    shares = prob.copy()
    return multinomial_counts(stream, n, size, shares).T if normalise(shares) else None


def multinomial_counts(stream: Stream, n: int, size: float, shares: FloatArray) -> IntArray:
    """Deal `size` trials into each of `n` rows. `shares` sum to 1 and serve as scratch space."""
    prob, cells = doubles_of(shares), len(shares)
    if IN_SOFTWARE:
        _condition_in_software(prob, cells)
    else:
        _condition_on_earlier_cells(prob, cells)
    out = empty((n, cells), _INTEGER)
    counts, binomial, done = integers_of(out), Binomial(), 0
    with stream.lock:
        for row in range(n):
            left = size
            for cell in range(cells - 1):
                done += 1
                if done & 0xFFFF == 0:
                    stream.pause()
                binomial.use(left, prob[cell], 0)
                count = binomial.next(stream)
                counts[row * cells + cell] = cython.cast(cython.longlong, count)
                left -= count
            counts[row * cells + cells - 1] = cython.cast(cython.longlong, left)
    binomial.give_caveat()
    return out


def _condition_on_earlier_cells(prob: FloatArray, cells: int) -> None:
    """Give each cell its share of what the cells before it leave, in extended precision as in R."""
    left = 0.0 if cython.compiled else longdouble(0)
    for cell in range(cells):
        left += prob[cell]
    for cell in range(cells):
        share = prob[cell]
        if share > 0:
            prob[cell] = share / left if left > share else 1.0
        left -= share


def _condition_in_software(prob: FloatArray, cells: int) -> None:
    """The same, where the processor lacks R's long double."""
    left = widen(0)
    for cell in range(cells):
        left = add(left, widen(prob[cell]))
    for cell in range(cells):
        share = widen(prob[cell])
        rest = subtract(left, share)
        if is_positive(share):
            prob[cell] = narrow(divide(share, left)) if is_positive(rest) else 1.0
        left = rest
