"""The arguments that the interval functions share: levels, variances and the working scale."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from pyboot.core.checks import as_function, as_level, as_number
from pyboot.core.coerce import as_floats, as_vector
from pyboot.core.errors import PybootValueError, bad_value, warn
from pyboot.core.types import FloatArray
from pyboot.resampling.result import BootResult, as_result

ScaleFunction = Callable[[Any], Any]


def as_interval_source(boot_out: Any) -> BootResult:
    """A result whose replicates estimate the sampling distribution of the statistic."""
    result = as_result(boot_out)
    if result.weighted:
        raise PybootValueError(
            "These replicates were drawn with weights=, so their spread is not that of the "
            "statistic and gives no interval. imp_quantile(b, [0.025, 0.975]) undoes the weights."
        )
    if result.scheme.why_no_intervals:
        raise PybootValueError(result.scheme.why_no_intervals)
    return result


def as_levels(name: str, value: Any) -> FloatArray:
    """One or more confidence levels."""
    levels = as_vector(name, value)
    if len(levels) == 0:
        raise bad_value(name, "hold at least one level", value)
    # A whole number is shown as the user wrote it: 95, not 95.0.
    return np.array([as_level(name, int(x) if x.is_integer() else x) for x in levels.tolist()])


def as_variance(name: str, value: Any) -> float:
    """One finite number that is not negative."""
    variance = as_number(name, value)
    if variance < 0:
        raise bad_value(name, "be a variance, at least 0", value)
    return variance


@dataclass(frozen=True)
class Scale:
    """The scale on which intervals are worked out: `h`, its derivative and the way back."""

    h: ScaleFunction | None = None
    hdot: ScaleFunction | None = None
    hinv: ScaleFunction | None = None

    def __post_init__(self) -> None:
        for name, function in vars(self).items():
            if function is not None:
                as_function(name, function)
        if self.h is None and self.hdot is not None:
            raise PybootValueError("hdot is the derivative of h, so it needs h.")

    def forward(self, values: Any) -> FloatArray:
        """Values on the working scale."""
        return _apply("h", self.h, values)

    def back(self, values: Any) -> FloatArray:
        """Limits on the scale on which they are reported."""
        return _apply("hinv", self.hinv, values)

    def variance(self, variances: Any, at: Any) -> FloatArray:
        """Variances on the working scale, by the delta method."""
        if self.hdot is None:
            return np.asarray(variances, dtype=np.float64)
        with np.errstate(all="ignore"):
            scaled: FloatArray = variances * _apply("hdot", self.hdot, at) ** 2
        return scaled

    def check_derivative(self) -> None:
        """Warn, before variances are used, if nothing carries them over to the working scale."""
        if self.h is not None and self.hdot is None:
            warn(
                "h is given without hdot, so the variances are taken to be on h's scale already. "
                "If they are not, give h's derivative: for h=np.log, hdot=lambda t: 1 / t."
            )


def _apply(name: str, function: ScaleFunction | None, values: Any) -> FloatArray:
    array = np.array(values, dtype=np.float64)
    if function is None:
        return array
    with np.errstate(all="ignore"):
        try:
            returned = function(array.reshape(-1))
        except TypeError:  # math.log and its like take one number at a time
            returned = [function(value) for value in array.reshape(-1).tolist()]
    mapped = as_floats(f"The value of {name}", returned)
    if name == "hdot" and mapped.size == 1:
        return np.full(array.shape, mapped.item())
    if mapped.size != array.size:
        raise bad_value(name, f"return one number for each of the {array.size} it gets", returned)
    return mapped.reshape(array.shape)
