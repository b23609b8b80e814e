"""A short summary of data that survives a change in their last bits, and no larger one.

Two computers round ``exp`` and ``log`` differently, so what a test computes on one has another hash
on the other. Hashing rounded numbers would only move the problem to those next to a boundary. So
the doubles are summarised by a few sums with random weights, whose gaps measure the distance
between two vectors (Achlioptas 2003, "Database-friendly random projections"). All else is hashed.

Recordings hold sketches, so the way to compute one can never change.
"""

from __future__ import annotations

import hashlib
import math
from typing import Any

import numpy as np

from pyboot.bridge.tree import Tree, fingerprint, integers
from pyboot.core.types import FloatArray

_SUMS = 6
# Weights are about 2^6 in size, so this passes some 2^10 units in the last place of every number.
_GAP_PER_ROOT_N = 2**18


def sketch(tree: Tree) -> str:
    """The hash of all but the doubles, then their weighted sums, in hexadecimal."""
    vectors: list[FloatArray] = []
    form = fingerprint(_without_doubles(tree, vectors))
    return " ".join([form, *(f"{total:x}" for total in _weighted_sums(vectors))])


def fits(tree: Tree, recorded: str) -> bool:
    """Whether `tree` has the `recorded` sketch, but for the last bits of its doubles."""
    vectors: list[FloatArray] = []
    form, *sums = recorded.split()
    if fingerprint(_without_doubles(tree, vectors)) != form:
        return False
    allowed = _GAP_PER_ROOT_N * math.sqrt(sum(map(len, vectors)))
    pairs = zip(_weighted_sums(vectors), sums, strict=True)
    gaps = ((ours - int(theirs, 16)) % 2**64 for ours, theirs in pairs)
    return all(min(gap, 2**64 - gap) <= allowed for gap in gaps)


def _without_doubles(tree: Tree, vectors: list[FloatArray]) -> Tree:
    """Move the finite doubles to `vectors`, and leave a note of where the others were."""
    attributes = {k: _without_doubles(x, vectors) for k, x in sorted(tree.attributes.items())}
    if tree.kind == "list":
        return Tree("list", [_without_doubles(item, vectors) for item in tree.data], attributes)
    if tree.kind != "double" or "class" in attributes or _are_long_integers(tree.data):
        return Tree(tree.kind, tree.data, attributes)
    values = tree.data
    vectors.append(values[np.isfinite(values)])
    # NA and NaN are one here: the sign of 0/0, which tells them apart, depends on the processor.
    kinds = np.select([np.isnan(values), values == np.inf, values == -np.inf], [1, 2, 3])
    return Tree("list", [integers(kinds)], {**attributes, "doubles": integers(1)})


def _are_long_integers(values: FloatArray) -> bool:
    """Identifiers and counts past 2^31 travel as doubles, and their last digit matters."""
    sizes = np.abs(values[np.isfinite(values)])
    return bool(2**31 <= sizes.max(initial=0) <= 2**53 and np.all(sizes == np.floor(sizes)))


def _weighted_sums(vectors: list[FloatArray]) -> list[int]:
    """Modulo 2^64, so that they are exact, and the same in any order of addition."""
    if not any(map(len, vectors)):
        return []
    steps = np.concatenate([_steps_from_zero(vector) for vector in vectors if len(vector)])
    sums = []
    for k in range(_SUMS):
        noise = np.frombuffer(hashlib.shake_128(bytes([k])).digest(len(steps)), np.int8)
        weights = (noise | 1).astype(np.int64)  # odd, so that none is 0
        sums.append(int(weights.view(np.uint64) @ steps.view(np.uint64)))
    return sums


def _steps_from_zero(values: FloatArray) -> Any:
    """How many doubles lie between 0 and each value, so that a step is a unit in the last place.

    Among values of both signs, one near 0 is a difference of larger ones and has their rounding
    error. There the steps are no finer than those of a typical value.
    """
    sizes = np.abs(values) / 2  # so that the sum below is finite
    median = np.sort(sizes)[(len(sizes) - 1) // 2]
    typical = np.abs(min(median, values.max(initial=0) / 2, -values.min(initial=0) / 2))
    steps = (sizes + typical).view(np.int64) - typical.view(np.int64)
    return np.where(values < 0, -steps, steps)
