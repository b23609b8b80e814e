"""Trial calls, which ask what the value of a user's function depends on.

A user's function is called as often as R calls it. So a trial runs on a copy of the function, in
silence, and is made only with clusters, which R lacks, or on a concrete suspicion.
"""

from __future__ import annotations

import contextlib
import copy
import io
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from types import CellType, FunctionType
from typing import Any, TypeAlias

import numpy as np

from pyboot.core.coerce import flatten, is_frame
from pyboot.core.errors import PybootError, PybootValueError, listed, unwarned
from pyboot.core.result import Result
from pyboot.core.types import FloatArray
from pyboot.resampling.statistic.reach import Generators, Reach
from pyboot.rng.state import STREAM

# Calls the copy of a function, with the copies of its extra arguments.
TrialCall: TypeAlias = Callable[[Any, dict[str, Any]], Any]

ROUNDING = 1e-9  # relative; what summing in another order can change
SEARCH = 1e-3  # relative; what an optimiser's other path can change


def trial(
    call: TrialCall, function: Any, arguments: Mapping[str, Any], replacing: Any = None
) -> FloatArray | None:
    """The numbers that a call gives; None if it fails. Every random generator is put back.

    `replacing` has, by their ids, other objects to stand in for some that the function reaches.
    """
    with (
        Generators(function, arguments).put_back(),
        unwarned(),
        warnings.catch_warnings(action="ignore"),
        contextlib.redirect_stdout(io.StringIO()),
        contextlib.suppress(Exception),
    ):
        return _numbers_in(call(*_detached(function, arguments, replacing or {})))
    return None


def _detached(
    function: Any, arguments: Mapping[str, Any], replacing: dict[int, Any]
) -> tuple[Any, dict[str, Any]]:
    """Copies of a function and its arguments that share no counter, log or buffer with them."""
    reach = Reach(function, arguments)
    # What deepcopy is to put in the place of each object. Results never change.
    copies = {id(each): each for each in reach.values.values() if isinstance(each, Result)}
    copies.update((key, copy.copy(each)) for key, each in replacing.items())
    # deepcopy leaves functions as they are, so we make empty ones first and then fill them.
    spaces = {id(each.__globals__): dict(each.__globals__) for each in reach.functions}
    twins = []
    for each in reach.functions:
        cells = tuple(CellType() for _ in each.__closure__ or ())
        twins.append(FunctionType(each.__code__, spaces[id(each.__globals__)], closure=cells))

    memo: dict[int, Any] = copies | dict(zip(map(id, reach.functions), twins, strict=True))

    def copied(value: Any) -> Any:
        try:
            return copy.deepcopy(value, memo)
        except Exception:  # such as a module, a lock or an open file
            return value

    for each, twin in zip(reach.functions, twins, strict=True):
        twin.__defaults__, twin.__kwdefaults__ = map(
            copied, (each.__defaults__, each.__kwdefaults__)
        )
        vars(twin).update(vars(each))
        twin.__globals__.update((k, copied(value)) for k, value in reach.globals_of(each).items())
        for cell, twin_cell in zip(each.__closure__ or (), twin.__closure__ or (), strict=True):
            with contextlib.suppress(ValueError):  # not assigned yet
                twin_cell.cell_contents = copied(cell.cell_contents)
    twin = copied(function) if reach.functions else function
    return twin, {name: copied(value) for name, value in arguments.items()}


def _numbers_in(value: Any) -> FloatArray:
    """A statistic's value or a data set as one vector. Text counts by its hash."""
    if is_frame(value):
        value = {name: value[name] for name in value.columns}
    if isinstance(value, Mapping):
        return np.concatenate([_numbers_in(part) for part in value.values()] or [np.empty(0)])
    try:
        return flatten("value", value)[0]
    except PybootError:
        return np.array([hash(str(cell)) for cell in np.asarray(value, dtype=object).flat], float)


def agree(left: FloatArray | None, right: FloatArray | None, tolerance: float = ROUNDING) -> bool:
    """Whether two trials succeeded with the same numbers."""
    if left is None or right is None or left.shape != right.shape:
        return False
    # A value that should be 0 is noise of the size of the others' last digits.
    noise = 1e-13 * np.abs(left[np.isfinite(left)]).max(initial=0.0)
    return bool(np.allclose(left, right, rtol=tolerance, atol=noise, equal_nan=True))


@dataclass(frozen=True, eq=False)
class RecordedEstimate:
    """What a statistic gave on the original data, kept to check that it still does.

    A closure reads its variables at each call, so after a loop it may give something else.
    """

    values: FloatArray
    seed: Any  # the state of the stream before, if the statistic drew from it
    replicates: Any = None  # the first few; a change that is tiny beside their spread is allowed

    def confirm(
        self, values: FloatArray, call: TrialCall, function: Any, arguments: Mapping[str, Any]
    ) -> None:
        """Refuse a statistic that now gives other `values`, unless chance explains them."""

        def from_seed(function: Any, arguments: dict[str, Any]) -> Any:
            generators = Generators(function, arguments)
            seeds = generators.seeds()
            if self.seed is not None:
                STREAM.load(self.seed)
            again = call(function, arguments)
            return again if generators.seeds() == seeds else []  # NumPy's draws cannot be repeated

        if self._matches(values):
            return
        now = trial(from_seed, function, arguments)
        if now is None or not len(now) or self._matches(now):
            return
        if agree(now, trial(from_seed, function, arguments)):
            raise PybootValueError(
                "The statistic has changed since the bootstrap ran: on the original data it gave "
                f"{listed(self.values)}, and now it gives {listed(now)}. A variable that it "
                "reads, such as that of a loop, has another value. Pass that variable as an "
                "extra argument, as in boot(data, lambda d, i, col: ..., R, col=col)."
            )

    def _matches(self, values: FloatArray) -> bool:
        if values.shape != self.values.shape:
            return False
        gaps = np.abs(self.replicates - np.nan_to_num(self.values, posinf=0, neginf=0))
        spread = gaps.max(axis=0, initial=0.0, where=np.isfinite(gaps))
        return bool(np.isclose(values, self.values, 1e-13, 1e-4 * spread, equal_nan=True).all())
