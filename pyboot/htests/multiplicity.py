"""P-values adjusted for multiple comparisons (Wright 1992, Biometrics 48, 1005-1013)."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from pyboot.core.checks import as_choice, as_count
from pyboot.core.coerce import as_floats, names_of
from pyboot.core.errors import bad_value
from pyboot.core.named_array import named_if_any
from pyboot.core.types import FloatArray

_MOST_FOR_HOMMEL = 50_000  # its work is quadratic


def _step_up(values: FloatArray) -> FloatArray:
    return np.minimum.accumulate(values[::-1])[::-1]


def _false_discoveries(p: FloatArray, n: int) -> FloatArray:
    return _step_up(n / np.arange(1, len(p) + 1) * p)


def _under_any_dependence(p: FloatArray, n: int) -> FloatArray:
    from scipy.special import digamma

    harmonic = float(digamma(n + 1.0)) + np.euler_gamma
    return harmonic * _false_discoveries(p, n)


def _hommel(p: FloatArray, n: int) -> FloatArray:
    from statsmodels.stats.multitest import multipletests

    if n > _MOST_FOR_HOMMEL:
        raise bad_value("n", f"be at most {_MOST_FOR_HOMMEL:,} for hommel", n, 'Use "hochberg".')
    padded = np.append(p, np.ones(n - len(p)))
    return np.asarray(multipletests(padded, method="hommel", is_sorted=True)[1][: len(p)])


# Each takes the p-values in increasing order, and the number of comparisons.
_METHODS: dict[str, Callable[[FloatArray, int], FloatArray]] = {
    "holm": lambda p, n: np.maximum.accumulate((n - np.arange(len(p))) * p),
    "hochberg": lambda p, n: _step_up((n - np.arange(len(p))) * p),
    "hommel": _hommel,
    "bonferroni": lambda p, n: n * p,
    "BH": _false_discoveries,
    "BY": _under_any_dependence,
    "fdr": _false_discoveries,
    "none": lambda p, n: p,
}


def p_adjust(p: Any, method: str = "holm", n: int | None = None) -> Any:
    """Adjust p-values for multiple comparisons. R: ``stats::p.adjust``.

    Parameters
    ----------
    p : array_like
        Missing values stay missing, and do not count as comparisons. Names are kept.
    method : {"holm", "hochberg", "hommel", "bonferroni", "BH", "BY", "fdr", "none"}
    n : int, optional
        The number of comparisons, if `p` holds only the smallest of their p-values.

    Examples
    --------
    >>> pb.p_adjust([0.01, 0.04, 0.03], "BH")
    array([0.03, 0.04, 0.04])
    """
    adjust = _METHODS[as_choice("method", method, list(_METHODS))]
    values = as_floats("p", p).flatten(order="F")
    order = values.argsort()[: len(values) - np.count_nonzero(np.isnan(values))]
    count = len(order) if n is None else as_count("n", n, len(order))
    if len(order):
        if values[order[0]] < 0 or values[order[-1]] > 1:
            raise bad_value("p", "lie between 0 and 1", p)
        values[order] = np.minimum(adjust(values[order], count), 1)
    if isinstance(p, float | int):
        return float(values[0])
    return named_if_any(values, names_of(p))
