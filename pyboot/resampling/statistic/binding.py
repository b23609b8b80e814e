"""A user's function with its extra arguments: the check of its signature, and what it is given."""

from __future__ import annotations

import dataclasses
import functools
import inspect
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from pyboot.core.arguments import (
    after_probation,
    copier,
    is_log,
    open_parameters,
    signature_of,
    snapshot,
    with_arguments,
)
from pyboot.core.checks import as_function, suggestion
from pyboot.core.coerce import is_pandas, is_polars
from pyboot.core.errors import PybootTypeError, PybootValueError, bad_value, describe
from pyboot.core.lazy import pd
from pyboot.resampling.data import is_fresh, renumbered, require_order_within
from pyboot.resampling.statistic.reach import Reach, only_selects

_FEW_CELLS = 2**13  # copying this many cells costs little more than making the DataFrame
_LIBRARIES = ("builtins.", "math.", "numpy.", "pyboot.", "scipy.", "statistics.")
_RESAMPLE_PARAMETERS = {"b", "f", "i", "indices", "w", "weights"}
_OUR_KEYWORDS = "cluster mle ncpus parallel progress ran_gen sim strata stype vectorized weights"
_PANDAS_ROWS = (
    "In pandas, d[i] and d[i, ] do not select rows as R's d[i, ] does. "
    'Write d.iloc[i], or d["x"].iloc[i] for one column.'
)
_POLARS_ROWS = "In polars, R's d[i, ] is d[i], without the comma."
_ROWS_OF_A_BLOCK = (
    "With vectorized=True, i is a matrix, and only an array can be indexed by one. "
    'Write d.to_numpy()[i], or d["x"].to_numpy()[i] for one column.'
)


@dataclass(frozen=True, eq=False)
class UserCall:
    """A user's function and its extra arguments. Call `bound`, which copies them each time."""

    role: str  # what messages call the function
    function: Callable[..., Any]
    kwargs: dict[str, Any]
    labels: Any = None  # the index that the data came with, unless it was 0..n-1
    logs: frozenset[str] = frozenset()  # the extra arguments that all calls share
    keeps_labels: bool = False

    @classmethod
    def of(cls, role: str, function: Any, kwargs: Mapping[str, Any], index: Any) -> UserCall:
        """Copy the extra arguments, which must follow the order of the data's `index`, if any."""
        for name, value in kwargs.items() if index is not None else ():
            require_order_within(name, value, index)
        labels = None if index is None or is_fresh(index) else index
        logs = frozenset(name for name, value in kwargs.items() if is_log(value))
        owned = {name: snapshot(value) for name, value in kwargs.items()}
        return cls(role, as_function(role, function), owned, labels, logs)

    def __reduce__(self) -> tuple[Any, ...]:
        return UserCall, tuple(getattr(self, field.name) for field in dataclasses.fields(self))

    @functools.cached_property
    def arguments(self) -> dict[str, Any]:
        """The extra arguments, under the index that the data will have."""
        if self.labels is None or self.keeps_labels:
            return self.kwargs
        return {name: renumbered(value, self.labels) for name, value in self.kwargs.items()}

    @functools.cached_property
    def bound(self) -> Callable[..., Any]:
        may_share = functools.partial(_may_share_cells, self.function, self.kwargs)
        function = with_arguments(self.function, self.arguments, self.logs, may_share)
        if not self.keeps_labels:
            return function

        def with_labels(data: Any, /, *others: Any, **replaced: Any) -> Any:
            if not is_pandas(data):
                return function(data, *others, **replaced)
            if len(data) != len(self.labels):
                raise self.misaligned("a table or a fitted model")
            return function(data.set_axis(self.labels), *others, **replaced)

        return with_labels

    def misaligned(self, names: str) -> PybootValueError:
        return PybootValueError(
            f"The {self.role} gets the data with a fresh index, 0..n-1, but it also uses {names}, "
            "with the old labels, and pandas would pair the wrong rows. Make that a column of the "
            "data or an extra argument, or take it in the data's order as an array, as in "
            "w.reindex(data.index).to_numpy()."
        )


def copier_for(data: Any, function: Any, kwargs: Mapping[str, Any]) -> Callable[[], Any]:
    """The cheapest way to a copy of `data` through which `function` cannot change them."""
    is_only_read = is_pandas(data) and only_selects(function, kwargs)
    if is_only_read and _copies_on_write(function, kwargs, data):
        # Even a copy without the cells takes a fifth of the time of a small statistic.
        return after_probation(data, lambda table: table)
    return copier(data, functools.partial(_may_share_cells, function, kwargs)) or (lambda: data)


def _may_share_cells(function: Any, kwargs: Mapping[str, Any], table: Any) -> bool:
    """Whether to copy a table without its cells, which saves much on a large one."""
    return table.size > _FEW_CELLS and _copies_on_write(function, kwargs, table)


def _copies_on_write(function: Any, kwargs: Mapping[str, Any], table: Any) -> bool:
    """Whether pandas' copy-on-write protects the cells of `table` from `function`.

    It is off by default before pandas 3. It never covers ``.array``, an array that is made
    writeable again, or the ``.values`` of categorical and nullable columns.
    """
    if int(pd.__version__.partition(".")[0]) < 3 and pd.options.mode.copy_on_write is not True:
        return False
    reach = Reach(function, kwargs)
    if any(word == "at" or word.startswith("overwrite_") for word in reach.words):
        return False  # ``np.add.at`` and LAPACK write even into a read-only view
    is_covered = all(
        isinstance(dtype, np.dtype) or getattr(dtype, "storage", None) == "pyarrow"
        for dtype in (table.dtypes if table.ndim == 2 else [table.dtype])
    )
    leaks = {"array", "flags", "setflags"} | (set() if is_covered else {"values", "to_numpy"})
    return bool(reach.functions) and not (reach.assigns and leaks & reach.attributes)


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
