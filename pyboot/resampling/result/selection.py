"""Which result, which statistic and which replicates a summary of a bootstrap is about."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from pyboot.core.coerce import as_vector
from pyboot.core.errors import PybootValueError, bad_type, bad_value, warn, warn_unused
from pyboot.core.labels import position_among
from pyboot.core.types import BoolArray, FloatArray
from pyboot.resampling.result.fields import BootResult


class UndefinedError(PybootValueError):
    """The figure that was asked for does not exist for this bootstrap; the message says why."""


def as_result(boot_out: Any) -> BootResult:
    """The `boot_out` argument, checked."""
    if not isinstance(boot_out, BootResult):
        raise bad_type("boot_out", "be the result of boot() or tsboot()", boot_out)
    return boot_out


def require_resamples(result: BootResult, what: str) -> None:
    """Refuse a result whose replicates do not come from resampling the observations singly."""
    if not result.scheme.gives_indices:
        raise UndefinedError(f"{what} cannot be found from {result.scheme.title}.")


def position_of(index: Any, count: int, names: list[str] | None, name: str = "index") -> int:
    """The position of a statistic, given as a position, a name or R's printed label."""
    if isinstance(index, np.ndarray) and index.size == 1:
        index = index.item()
    elif isinstance(index, list | tuple | range) and len(index) == 1:
        index = index[0]
    stars = ("", "*") if isinstance(index, str) else ()
    printed = {f"t{k + 1}{star}": k for star in stars for k in range(count)}
    return position_among(name, index, names or [""] * count, printed)


def column_of(result: BootResult, index: Any, name: str = "index") -> int:
    """The column of ``result.t`` that `index` means."""
    return position_of(index, result.t.shape[1], result.names, name)


def columns_of(result: BootResult, index: Any, name: str = "index") -> list[int]:
    """The columns that one index, or a sequence of them, means."""
    is_single = isinstance(index, str) or not np.iterable(index)
    columns = [column_of(result, each, name) for each in ([index] if is_single else index)]
    if not columns:
        raise bad_value(name, "select a statistic", index)
    return columns


def statistic_labels(result: BootResult) -> list[str]:
    """Each statistic's name or, where it has none, R's printed label."""
    names = result.names or [""] * result.t.shape[1]
    return [name or f"t{k}*" for k, name in enumerate(names, 1)]


def original_value(result: BootResult, column: int) -> float:
    """One statistic on the original data."""
    if result.t0 is None:
        raise UndefinedError(
            "This result has no original value of the statistic. Run tsboot with orig_t=True."
        )
    return float(result.t0[column])


def one_per_replicate(name: str, value: Any, count: int) -> FloatArray:
    """A vector that goes with the replicates."""
    vector = as_vector(name, value)
    if len(vector) != count:
        raise bad_value(name, f"have one value for each of the {count} replicates", value)
    return vector


def replicates_of(result: BootResult, index: Any, t: Any) -> FloatArray:
    """The user's own replicates `t` or, without them, those of the statistic at `index`."""
    column = column_of(result, index)
    if t is None:
        return result.t[:, column]
    warn_unused("when t gives the replicates", index=column != 0)
    return one_per_replicate("t", t, len(result.t))


def present_replicates(t: FloatArray) -> BoolArray:
    """Mark the replicates that are not NaN, and tell the user how many are."""
    present = ~np.isnan(t)
    if not present.any():
        raise UndefinedError(
            f"All {len(t)} replicates are missing (NaN). If the data have missing values, "
            "let the statistic skip them, as with na_rm=True."
        )
    if not present.all():
        warn(f"{len(t) - present.sum()} of {len(t)} replicates are missing (NaN) and left out.")
    return present


def as_influence(L: Any, units: int | None = None) -> FloatArray:
    """The user's influence values, checked."""
    values = as_vector("L", L)
    if units is not None and len(values) != units:
        raise bad_value("L", f"have one value for each of the {units} resampled units", L)
    if len(values) == 0 or not np.isfinite(values).all():
        raise bad_value("L", "hold finite influence values", L)
    return values


def as_alphas(alpha: Any, default: Sequence[float]) -> FloatArray:
    """A fresh vector of the probabilities at which quantiles of the replicates are wanted."""
    levels = np.array(as_vector("alpha", default if alpha is None else alpha))
    if len(levels) == 0 or not ((levels >= 0) & (levels <= 1)).all():
        raise bad_value("alpha", "hold probabilities between 0 and 1", alpha)
    return levels
