# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: infer_types=True, annotation_typing=False
"""The autoregressive recursion, summed in R's order; SciPy's ``lfilter`` rounds otherwise."""

from pyboot.core.types import FloatArray


def autoregress(series: FloatArray, ar: FloatArray) -> None:
    """Turn innovations into an autoregression in place, starting from zeros."""
    for t in range(len(series)):
        total = series[t]
        for lag in range(min(len(ar), t)):
            total += series[t - 1 - lag] * ar[lag]
        series[t] = total
