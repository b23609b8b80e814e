"""Surrogate series with random Fourier phases.

Theiler, Eubank, Longtin, Galdrikian and Farmer (1992), Testing for nonlinearity in time series: the
method of surrogate data, Physica D 58, 77-94.
Davison and Hinkley (1997), Bootstrap Methods and Their Application, section 8.2.4.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from pyboot.core.coerce import as_floats, is_pandas, is_polars
from pyboot.core.errors import bad_value
from pyboot.core.types import FloatArray
from pyboot.descriptive.sorting_kernel import average_ranks
from pyboot.distributions.qnorm_kernel import standard_quantile
from pyboot.resampling.schemes.base import Sampling
from pyboot.resampling.schemes.series import SeriesScheme
from pyboot.rng import runif


class Scrambled(SeriesScheme):
    name = "scramble"
    takes = frozenset({"norm"})

    def check(self, series: Any) -> None:
        if isinstance(series, dict) or len(series.shape) > 1:
            raise bad_value("tseries", 'be a single series for sim="scramble"', series)
        if not np.isfinite(as_floats("tseries", series)).all():
            raise bad_value("tseries", 'be finite and complete for sim="scramble"', series)

    def simulator(self, sampling: Sampling) -> Callable[[], Any]:
        series = sampling.data
        draw = (_gaussian if self.norm else _amplitude_adjusted)(as_floats("tseries", series))
        if is_pandas(series) or is_polars(series):
            keyword = "data" if is_pandas(series) else "values"
            return lambda: type(series)(name=series.name, **{keyword: draw()})
        return draw

    def heading(self, result: Any) -> str:
        margins = "Normal" if self.norm else "Observed"
        return f"PHASE SCRAMBLED BOOTSTRAP FOR TIME SERIES\n\n{margins} margins used."


def _gaussian(values: FloatArray) -> Callable[[], FloatArray]:
    """Sums of the series' Fourier components, each shifted by a uniform phase of its own.

    The real part of such a sum has half its power, so the factor sqrt(2) restores the variance.
    """
    level = values.mean()
    components = np.sqrt(2) * np.fft.fft(values - level)
    return lambda: level + np.fft.ifft(components * np.exp(2j * np.pi * runif(len(values)))).real


def _amplitude_adjusted(values: FloatArray) -> Callable[[], FloatArray]:
    """The observed values, in the rank order of a Gaussian surrogate of their normal scores."""
    shares = average_ranks(values) / (len(values) + 1)
    surrogate = _gaussian(np.array([standard_quantile(share) for share in shares]))
    ordered = np.sort(values)
    return lambda: ordered[surrogate().argsort().argsort()]
