"""Mistakes that porting from R produces, each with its fix."""

from __future__ import annotations

import functools
import inspect
import traceback
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from pyboot.core.arguments import open_parameters, signature_of
from pyboot.core.checks import suggestion
from pyboot.core.coerce import as_floats, is_pandas, is_polars
from pyboot.core.errors import PybootTypeError, PybootValueError, bad_value, describe, warn
from pyboot.core.types import FloatArray

_LIBRARIES = ("builtins.", "math.", "numpy.", "pyboot.", "scipy.", "statistics.")
_RESAMPLE_PARAMETERS = {"b", "f", "i", "indices", "w", "weights"}
_OUR_KEYWORDS = "cluster mle ncpus parallel progress ran_gen sim strata stype vectorized weights"
_FEWEST_TO_CALL_CONSTANT = 10
_ROUNDING = 1e-12
_PANDAS_ROWS = (
    "In pandas, d[i] and d[i, ] do not select rows as R's d[i, ] does. "
    'Write d.iloc[i], or d["x"].iloc[i] for one column.'
)
_POLARS_ROWS = "In polars, R's d[i, ] is d[i], without the comma."
_ROWS_OF_A_BLOCK = (
    "With vectorized=True, i is a matrix, and only an array can be indexed by one. "
    'Write d.to_numpy()[i], or d["x"].to_numpy()[i] for one column.'
)


def check_signature(
    statistic: Callable[..., Any], passed: tuple[str, ...], kwargs: Mapping[str, Any]
) -> None:
    """Refuse a statistic that cannot take the arguments `passed`, or would misread the indices."""
    signature = signature_of(statistic)
    if len(passed) > 1:
        _check_second_parameter(statistic, signature, stype=passed[1])
    if signature is None:
        return
    by_name = open_parameters(statistic, kwargs, len(passed))[: len(passed)]
    try:
        if len(by_name) == len(passed):
            signature.bind(**dict.fromkeys(by_name), **kwargs)
        else:
            signature.bind(*passed, **kwargs)
    except TypeError as mismatch:
        if len(passed) == 2 and len(by_name) < 2 and _takes_one_at_most(signature):
            raise _takes_no_indices(statistic) from None
        call = ", ".join([*passed, *(f"{key}=..." for key in kwargs)])
        unknown = [key for key in kwargs if key not in signature.parameters]
        if {"seed", "random_state", "rng"}.intersection(unknown):
            fix = "To seed the resamples, call pb.set_seed first."
        elif unknown:
            known = {*signature.parameters, *_OUR_KEYWORDS.split()} - {unknown[0]}
            fix = suggestion(unknown[0], sorted(known))
        else:
            fix = "Here it gets the simulated data and no indices." if len(passed) == 1 else ""
        raise PybootTypeError(
            f"statistic must accept the call statistic({call}), but {describe(statistic)}"
            f"({', '.join(signature.parameters)}) does not: {mismatch}. {fix}".rstrip()
        ) from None


def _check_second_parameter(statistic: Callable[..., Any], signature: Any, stype: str) -> None:
    """Refuse a ready-made function that would take the indices for an axis, weights or the like."""
    function = statistic.func if isinstance(statistic, functools.partial) else statistic
    module = f"{getattr(getattr(function, '__objclass__', function), '__module__', '')}."
    is_function = inspect.isroutine(function) or isinstance(function, np.ufunc)
    is_ready_made = is_function and module.startswith(_LIBRARIES) and not inspect.ismethod(function)
    signature = signature_of(inspect.unwrap(statistic)) if is_ready_made else signature
    second = set(list(signature.parameters)[1:2] if signature else ())
    if "axis" in second or (is_ready_made and not second & _RESAMPLE_PARAMETERS):
        raise _takes_no_indices(statistic)
    if is_ready_made and stype == "i" and second & {"w", "weights"}:
        fix = f"{describe(statistic)} would take the indices for weights."
        raise bad_value("stype", 'be "w" or "f" for this statistic', stype, fix)


def _takes_one_at_most(signature: inspect.Signature) -> bool:
    kinds = [parameter.kind for parameter in signature.parameters.values()]
    positional = sum(kind <= inspect.Parameter.POSITIONAL_OR_KEYWORD for kind in kinds)
    return positional < 2 and inspect.Parameter.VAR_POSITIONAL not in kinds


def _takes_no_indices(statistic: Callable[..., Any]) -> PybootTypeError:
    name = describe(statistic)
    wrapped = name if name.isidentifier() else "f"
    if getattr(np, name, None) is statistic:
        wrapped = f"np.{name}"
    return PybootTypeError(
        f"statistic must take the data and the indices of a resample, got {name}, which takes no "
        f"indices. Write lambda d, i: {wrapped}(d[i]), with d.iloc[i] for a DataFrame. pb.mean, "
        'pb.median, pb.sd and pb.var serve as they are, and with sim="parametric" the statistic '
        "gets the data alone."
    )


def add_indexing_hint(error: BaseException, data: Any, vectorized: bool) -> None:
    """Add the fix to an error that came from selecting rows of pandas or polars data as in R."""
    frames = traceback.walk_tb(error.__traceback__)
    if not any(frame.f_code.co_name == "__getitem__" for frame, _ in frames):
        return
    if is_polars(data) and isinstance(error, TypeError):
        error.add_note(_ROWS_OF_A_BLOCK if vectorized else _POLARS_ROWS)
    elif is_pandas(data) and not isinstance(error.__cause__, KeyError):  # of one misspelt label
        error.add_note(_ROWS_OF_A_BLOCK if vectorized else _PANDAS_ROWS)


def require_variation(t: FloatArray, t0: FloatArray | None, fix: str) -> None:
    """Refuse a simulation that left our stream alone, unless it drew from NumPy's instead."""
    can_tell = len(t) > 1 or np.array_equal(t[0], np.asarray(t0))
    if can_tell and (t == t[0]).all():
        raise nothing_random(fix)


def nothing_random(fix: str) -> PybootValueError:
    return PybootValueError(
        "Nothing in this simulation is random, so every replicate is the same and the standard "
        f"error would be 0. {fix}"
    )


def _equal_but_for_rounding(t: FloatArray, data: Any) -> bool:
    """Whether each statistic varies only as sums do when their terms come in another order."""
    first, second = t[:2, 0].tolist()
    if abs(first - second) > 1e-6 * max(abs(first), _size_of(data)):  # the usual case, and quick
        return False
    low, high = t.min(axis=0), t.max(axis=0)
    with np.errstate(invalid="ignore"):
        is_constant = (low == high) | (high - low < _ROUNDING * np.minimum(abs(low), abs(high)))
    return all(_is_noise(t[:, k], data) for k in np.flatnonzero(~is_constant))


def _is_noise(values: FloatArray, data: Any) -> bool:
    """Whether these are what is left when a vector's sum cancels: values next to 0, with ties."""
    noise = 8 * np.finfo(float).eps * _size_of(data)
    return bool(np.abs(values).max() < noise) and len(np.unique(values)) < len(values)


def _size_of(data: Any) -> float:
    """The sum of the absolute values of a vector of doubles; 0 for other data."""
    is_vector = len(getattr(data, "shape", ())) == 1 and getattr(data.dtype, "kind", None) == "f"
    return float(np.abs(as_floats("data", data)).sum()) if is_vector else 0.0


def warn_of_odd_replicates(t: FloatArray, data: Any, advice_if_constant: str) -> None:
    """Point out missing replicates, and replicates that do not vary at all."""
    missing = int(np.isnan(t).any(axis=1).sum())
    if missing:
        warn(
            f"{missing} of {len(t)} replicates have missing values (NaN), which bias, standard "
            "errors and intervals leave out."
        )
    elif len(t) >= _FEWEST_TO_CALL_CONSTANT and _equal_but_for_rounding(t, data):
        how = "" if (t == t[0]).all() else " but for rounding"
        warn(f"All {len(t)} replicates are equal{how}. {advice_if_constant}")
