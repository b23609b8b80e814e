"""Recognise the usual mistakes of a port from the two arrays that they leave.

A wrong cause misleads more than none. Where other mistakes leave the same numbers, one is named
only if R's code bears it out.
"""

from __future__ import annotations

import re
from typing import Any

import numpy as np

from pyboot.core.types import FloatArray

OUT_OF_STEP = (
    "the random streams are out of step: the two sides did not make the same draws in the same "
    "order. Look for np.random, or for a draw that only one side makes."
)

_GIVES_POSITIONS = re.compile(r"(?<![\w.])(which(\.m(in|ax))?|order|match|max\.col|sample\.int)\(")
_DIVIDES_BY_N_LESS_1 = re.compile(r"(?<![\w.$])(var|sd|cov|scale)\s*[(),]")
# A covariance of coefficients has small-sample factors of its own, n / (n - 1) among them.
_HAS_OTHER_DIVISORS = re.compile(r"vcov|sandwich|hccm|NeweyWest|jack", re.IGNORECASE)


def likely_cause(python: Any, r: Any, code: str = "") -> str:
    """Name the mistake that turns the array from R's `code` into Python's, or return ""."""
    if r is None or python.dtype == object or r.dtype == object or not (python.size and r.size):
        return ""
    with np.errstate(all="ignore"):
        if python.shape == r.shape and _close(python, r):
            gap = np.nanmax(np.abs(python - r) / np.abs(r))
            return f"rounding, or an iteration that stops elsewhere: the relative gap is {gap:.1e}."
        cause = _layout(python, r) or _origin(python, r, code) or _off_by_one(python, r)
        return cause or _divisor(python, r, code)


def _close(python: FloatArray, r: FloatArray) -> bool:
    return python.shape == r.shape and np.allclose(python, r, rtol=1e-8, atol=0, equal_nan=True)


def _layout(python: FloatArray, r: FloatArray) -> str:
    if python.ndim > 1 and _close(python.T, r):
        return "transposed: Python's rows are R's columns."
    if python.size != r.size:
        return ""
    if _close(python.squeeze(), r.squeeze()):
        return "the same values in another shape."
    if _close(python.ravel(), r.ravel(order="F")):
        return 'transposed filling: R fills a matrix by column. Use reshape(..., order="F").'
    if _close(np.sort(python, axis=None), np.sort(r, axis=None)):
        return "the same values in another order."
    return ""


def _origin(python: FloatArray, r: FloatArray, code: str) -> str:
    """Blame positions from 0 only if R's code gives positions: counts can be 1 apart too."""
    could_be_positions = np.all((python >= 0) & (python == np.floor(python)))
    if could_be_positions and np.array_equal(python + 1, r) and _GIVES_POSITIONS.search(code):
        return "off by one: positions count from 0 in Python and from 1 in R."
    return ""


def _off_by_one(python: FloatArray, r: FloatArray) -> str:
    if python.shape[1:] != r.shape[1:] or len(np.unique(r)) < 3:
        return ""
    if _close(python, r[:-1]):
        is_sequence = r.ndim == 1 and np.allclose(np.diff(r), r[1] - r[0], atol=0)
        why = " R's a:b and seq include the end, and Python's range does not." * bool(is_sequence)
        return f"off by one in length: Python lacks R's last value.{why}"
    if _close(python, r[1:]):
        return "off by one in length: Python lacks R's first value."
    if _close(python[1:], r[:-1]) or _close(python[:-1], r[1:]):
        return "off by one: the values are shifted by one position."
    return ""


def _divisor(python: FloatArray, r: FloatArray, code: str) -> str:
    """A variance, or a standard deviation, divided by n on one side and by n - 1 on the other."""
    is_spread = _DIVIDES_BY_N_LESS_1.search(code) and not _HAS_OTHER_DIVISORS.search(code)
    if python.shape != r.shape or not is_spread:
        return ""
    differ = ~np.isclose(python, r, rtol=1e-9, atol=0, equal_nan=True)
    ratios = python[differ] / r[differ]
    if not ratios.size or not _close(ratios, np.full_like(ratios, ratios[0])) or ratios[0] <= 0:
        return ""
    shrinkage = min(ratios[0], 1 / ratios[0])
    for power in (1, 2):
        n = 1 / (1 - shrinkage**power)
        if 2.5 < n < 1e6 and abs(n - round(n)) < 1e-13 * n**2 + 1e-9:
            return (
                f"n against n - 1, with n = {round(n)}: R's var and sd divide by n - 1, and "
                "NumPy's by n. Use pb.var and pb.sd."
            )
    return ""
