# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: infer_types=True, annotation_typing=False
"""Drawing positions without replacement, or with weights.

Walker (1977), An efficient method for generating discrete random variables with general
distributions, ACM Transactions on Mathematical Software 3, 253-256.
Williams (1964), Algorithm 232: Heapsort, Communications of the ACM 7, 347-348.
"""

from __future__ import annotations

import cython
import numpy as np

from pyboot.core.errors import RDifferenceWarning, warn
from pyboot.core.types import FloatArray, IntArray

if not cython.compiled:
    from pyboot.rng.stream_kernel import ROUNDING, Stream, bits_for


def fill_shuffled(stream: Stream, n: int, out: IntArray) -> None:
    """Draw from a pool of the positions below `n`; the last in the pool fills each gap."""
    pool = np.arange(n, dtype=np.int64)
    bits = bits_for(n)
    with stream.lock:
        for i in range(len(out)):
            if i & 0xFFFF == 0xFFFF:
                stream.pause()
            if n & (n - 1) == 0:
                bits = bits_for(n)
            chosen = stream.next_index(n, bits)
            n -= 1
            out[i] = pool[chosen]
            pool[chosen] = pool[n]


def fill_distinct(stream: Stream, n: int, out: IntArray) -> None:
    """Draw positions below `n`, again whenever one repeats. Memory grows with `out` alone."""
    slots = 1 << bits_for(2 * len(out))
    seen = np.zeros(slots, dtype=np.int64)  # a hash table of positions, counted from 1
    bits = bits_for(n)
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
            out[i] = chosen


def normalise(weights: FloatArray) -> int:
    """Scale weights in place to sum to 1. Count the positive ones; 0 if any is invalid."""
    total, positive = 0.0, 0
    for i in range(len(weights)):
        total += float(weights[i])
        positive += weights[i] > 0
        if not (weights[i] >= 0 and total <= 1.7976931348623157e308):
            return 0
    for i in range(len(weights) if positive else 0):
        weights[i] /= total
    return positive


def fill_weighted(stream: Stream, prob: FloatArray, replace: bool, out: IntArray) -> None:
    """Draw positions with probabilities `prob`, which serves as scratch space."""
    n, likely = len(prob), 0
    for i in range(n):
        likely += n * prob[i] > 0.1
    items = np.arange(n, dtype=np.int64)
    with stream.lock:
        if replace and likely > 200:
            _fill_by_alias(stream, prob, items, out)
            return
        _sort_descending(prob, items)
        if replace:
            _fill_by_search(stream, prob, items, out)
        else:
            _fill_by_removal(stream, prob, items, out)


def _sort_descending(prob: FloatArray, items: IntArray) -> None:
    """Heapsort. No other sort will do: the order that it leaves among ties shows in the draws."""
    n = len(prob)
    for root in range(n // 2 - 1, -1, -1):
        _sift(prob, items, root, n)
    for end in range(n - 1, 0, -1):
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


def _fill_by_search(stream: Stream, prob: FloatArray, items: IntArray, out: IntArray) -> None:
    last = len(prob) - 1
    for k in range(last):
        prob[k + 1] += prob[k]
    for i in range(len(out)):
        if i & 0xFFFF == 0xFFFF:
            stream.pause()
        u = stream.next_uniform()
        low, candidates = 0, last + 1
        while candidates > 1:
            half = candidates >> 1
            low += half * (u > prob[low + half - 1])
            candidates -= half
        out[i] = items[low]


def _fill_by_removal(stream: Stream, prob: FloatArray, items: IntArray, out: IntArray) -> None:
    """Heavy items come first, so the search is short; the items before a chosen one close up."""
    remaining, last, has_overshot = 1.0, len(prob) - 1, False
    for first in range(len(out)):
        if first & 0x3F == 0x3F:
            stream.pause()
        target = remaining * stream.next_uniform()
        chosen, mass = first, prob[first]
        while chosen < last and target > mass:
            chosen += 1
            mass += prob[chosen]
        while prob[chosen] == 0:  # rounding carried the search past every positive weight
            chosen -= 1
            has_overshot = True
        out[first] = items[chosen]
        remaining -= prob[chosen]
        for k in range(chosen, first, -1):
            prob[k], items[k] = prob[k - 1], items[k - 1]
    if has_overshot:
        warn("R would draw a member of weight 0 here, through rounding.", RDifferenceWarning)


def _fill_by_alias(stream: Stream, prob: FloatArray, alias: IntArray, out: IntArray) -> None:
    """Walker's method: n equal bins, each shared between its own item and one alias."""
    n = len(prob)
    queue = np.empty(n, dtype=np.int64)  # underfull bins from the front, the others from the back
    underfull, donor = 0, n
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
    bits = bits_for(n)
    for i in range(len(out)):
        if i & 0xFFFF == 0xFFFF:
            stream.pause()
        if stream.sample_kind == ROUNDING:  # one uniform picks both the bin and its side
            point = stream.next_uniform() * n
            k = cython.cast(cython.Py_ssize_t, point)
            out[i] = k if point < prob[k] + k else alias[k]
        else:
            k = stream.next_index(n, bits)
            out[i] = k if stream.next_uniform() < prob[k] else alias[k]
