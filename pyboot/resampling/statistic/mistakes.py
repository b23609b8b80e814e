"""Mistakes that porting from R produces, each with its fix."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from pyboot.core.checks import as_function, suggestion
from pyboot.core.coerce import is_instance
from pyboot.core.errors import PybootTypeError, PybootValueError, bad_type, describe, warn
from pyboot.core.types import FloatArray

_LIBRARIES = ("builtins.", "math.", "numpy.", "pyboot.descriptive.", "scipy.", "statistics.")
_RESAMPLE_PARAMETERS = {"b", "f", "i", "indices", "w", "weights"}
_OUR_KEYWORDS = "cluster mle ncpus parallel progress ran_gen sim strata stype vectorized weights"
_FEWEST_TO_CALL_CONSTANT = 10


def check_signature(
    statistic: Callable[..., Any], passed: tuple[str, ...], kwargs: Mapping[str, Any]
) -> None:
    """Refuse a statistic that cannot take the arguments `passed`, or would misread the indices."""
    try:
        signature = inspect.signature(statistic, follow_wrapped=False)
    except (TypeError, ValueError):  # some compiled functions do not tell
        signature = None
    if len(passed) > 1 and _misreads_indices(statistic):
        raise _takes_no_indices(statistic)
    if signature is None:
        return
    try:
        signature.bind(*passed, **kwargs)
    except TypeError as mismatch:
        if len(passed) == 2 and "too many positional" in str(mismatch):
            raise _takes_no_indices(statistic) from None
        call = ", ".join([*passed, *(f"{key}=..." for key in kwargs)])
        unknown = [key for key in kwargs if key not in signature.parameters]
        if unknown:
            fix = suggestion(unknown[0], [*signature.parameters, *_OUR_KEYWORDS.split()])
        else:
            fix = "Here it gets the simulated data and no indices." if len(passed) == 1 else ""
        raise PybootTypeError(
            f"statistic must accept the call statistic({call}), but {describe(statistic)}"
            f"{signature} does not: {mismatch}. {fix}".rstrip()
        ) from None


def check_generator(ran_gen: Any, passed: tuple[str, ...]) -> None:
    """Refuse a `ran_gen` that cannot take the arguments `passed`."""
    function = as_function("ran_gen", ran_gen)
    try:
        inspect.signature(function, follow_wrapped=False).bind(*passed)
    except ValueError:  # some compiled functions do not tell
        return
    except TypeError:
        raise bad_type("ran_gen", f"take the arguments ({', '.join(passed)})", ran_gen) from None


def _misreads_indices(statistic: Callable[..., Any]) -> bool:
    """Whether this is a summary whose second argument is an axis or the like."""
    function = statistic.func if isinstance(statistic, functools.partial) else statistic
    module = f"{getattr(getattr(function, '__objclass__', function), '__module__', '')}."
    is_function = inspect.isroutine(function) or isinstance(function, np.ufunc)
    is_from_library = (
        is_function and module.startswith(_LIBRARIES) and not inspect.ismethod(function)
    )
    try:
        second = set(list(inspect.signature(statistic).parameters)[1:2])
    except (TypeError, ValueError):
        return is_from_library
    return "axis" in second or (is_from_library and not second & _RESAMPLE_PARAMETERS)


def _takes_no_indices(statistic: Callable[..., Any]) -> PybootTypeError:
    name = describe(statistic)
    wrapped = name if name.isidentifier() else "f"
    return PybootTypeError(
        f"statistic must take the data and the indices of a resample, got {name}, which takes no "
        f"indices. Write lambda d, i: {wrapped}(d[i]), with d.iloc[i] for a DataFrame. pb.mean, "
        'pb.median, pb.sd and pb.var serve as they are, and with sim="parametric" the statistic '
        "gets the data alone."
    )


def add_indexing_hint(error: BaseException, data: Any) -> None:
    """Add the fix to an error that came from ``d[i]`` or ``d[i, ]`` on pandas data."""
    if not (is_instance(data, "pandas", "DataFrame") or is_instance(data, "pandas", "Series")):
        return
    step = error.__traceback__
    while step is not None:
        frame = step.tb_frame
        if frame.f_code.co_name == "__getitem__" and type(frame.f_locals.get("self")) is type(data):
            key = frame.f_locals.get("key")
            rows = key[0] if isinstance(key, tuple) and key else key
            if isinstance(rows, np.ndarray) and rows.dtype.kind == "i":
                error.add_note(
                    "In pandas, d[i] and d[i, ] do not select rows as R's d[i, ] does. "
                    'Write d.iloc[i], or d["x"].iloc[i] for one column.'
                )
            return
        step = step.tb_next


def all_equal(t: FloatArray) -> bool:
    return bool((t == t[0]).all())


def nothing_random(fix: str) -> PybootValueError:
    return PybootValueError(
        "Nothing in this simulation is random, so every replicate is the same and the standard "
        f"error would be 0. {fix}"
    )


def warn_of_odd_replicates(t: FloatArray) -> None:
    """Point out missing replicates, and replicates that do not vary at all."""
    missing = int(np.isnan(t).any(axis=1).sum())
    if missing:
        warn(
            f"{missing} of {len(t)} replicates have missing values (NaN), which bias, standard "
            "errors and intervals leave out."
        )
    elif len(t) >= _FEWEST_TO_CALL_CONSTANT and all_equal(t):
        warn(
            f"All {len(t)} replicates are equal. Unless the data are constant, the statistic "
            "ignores its resample: compute it from d[i], or d.iloc[i] for a DataFrame, not from d."
        )
