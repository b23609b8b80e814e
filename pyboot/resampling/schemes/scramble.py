"""Surrogate series with the original's periodogram and random phases.

Davison and Hinkley (1997), Bootstrap Methods and Their Application, algorithm 8.1.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from pyboot.core.coerce import as_floats, is_pandas, is_polars
from pyboot.core.errors import bad_value
from pyboot.descriptive.moments import mean
from pyboot.descriptive.ranks import average_ranks
from pyboot.distributions.qnorm_kernel import standard_quantile
from pyboot.rng import runif


class Scrambler:
    """Each call draws one surrogate. Without `normal_margins` it rearranges the observed values."""

    def __init__(self, series: Any, normal_margins: bool) -> None:
        if isinstance(series, dict) or len(series.shape) > 1:
            raise bad_value("tseries", 'be a single series for sim="scramble"', series)
        values = as_floats("tseries", series)
        if not np.isfinite(values).all():
            raise bad_value("tseries", 'be finite and complete for sim="scramble"', series)
        self._series = series
        self._level = mean(values)
        self._sorted = None if normal_margins else np.sort(values)
        centred = values - self._level
        if not normal_margins:
            shares = average_ranks(centred) / (len(values) + 1)
            centred = np.array([standard_quantile(share) for share in shares])
        self._spectrum = np.fft.fft(centred)

    def __call__(self) -> Any:
        turned = self._spectrum * np.exp(1j * (runif(len(self._spectrum)) * 2 * np.pi))
        mirrored = np.concatenate([[0], turned[:0:-1].conj()])
        values = self._level + np.fft.ifft((turned + mirrored) / np.sqrt(2)).real
        if self._sorted is not None:
            values = self._sorted[average_ranks(values).astype(np.int64) - 1]
        if is_pandas(self._series):
            return type(self._series)(values, name=self._series.name)
        return type(self._series)(self._series.name, values) if is_polars(self._series) else values
