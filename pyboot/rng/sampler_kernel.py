# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: infer_types=True, annotation_typing=False
# mypy: no-warn-return-any
"""What the r functions share: recycling, degenerate and invalid parameters, the result's type."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import cython
from numpy import dtype, empty, float64, full, integer, ndarray

from pyboot.core.coerce import as_floats
from pyboot.core.errors import PybootWarning, bad_type, bad_value, warn
from pyboot.core.types import FloatArray, IntArray
from pyboot.rng.arguments import Signature, as_draw_count
from pyboot.rng.runtime import quietly

if not cython.compiled:
    from math import isnan
    from math import nan as NAN

    from pyboot.core.buffers import doubles_of, integers_of
    from pyboot.rng.stream_kernel import Stream

    PAUSE_EVERY = 16384  # draws; compiled, a constant of the .pxd file

_DOUBLE, _INTEGER = dtype("float64"), dtype("int64")


class Sampler:
    """One distribution. A subclass defines `prepare` and `draw`; unused parameters are zero."""

    def __init__(self) -> None:
        self.first = self.second = self.third = self.constant = NAN
        self.is_random = False
        self.caveat: tuple[str, type[PybootWarning]] | None = None  # for after the draws

    def prepare(self, first: float, second: float, third: float, /) -> bool:
        """Set up for these parameters and return True, or return ``self.always(value)``."""
        return True

    def draw(self, stream: Stream) -> float:
        """One draw with the parameters that were prepared."""
        raise NotImplementedError

    def always(self, value: float) -> bool:
        """Give `value` each time, and leave the stream alone."""
        self.constant = value
        return False

    def use(self, first: float, second: float, third: float) -> None:
        """Switch to these parameters, unless they are the current ones."""
        if first != self.first or second != self.second or third != self.third:
            if not cython.compiled:
                first, second, third = float64(first), float64(second), float64(third)
            self.first = NAN  # an interruption must not leave half a set-up looking current
            self.is_random = self.prepare(first, second, third)
            self.first, self.second, self.third = first, second, third

    def next(self, stream: Stream) -> float:
        """One value with the current parameters."""
        return self.draw(stream) if self.is_random else self.constant

    def give_caveat(self) -> None:
        """Give the warning that a draw left, if any."""
        if self.caveat is not None:
            caveat, self.caveat = self.caveat, None
            warn(*caveat)

    def bind(self, stream: Stream, signature: Signature) -> Callable[..., Any]:
        """The function of n and the parameters that draws from `stream`."""
        self.stream, self.signature, self.is_discrete = stream, signature, signature.is_discrete
        return self.generate if cython.compiled else quietly(self.generate)

    def generate(self, n: Any, first: Any, second: Any = 0.0, third: Any = 0.0) -> Any:
        """An array of `n` draws, or one number if `n` is None."""
        count: int = cython.declare(cython.Py_ssize_t, 1 if n is None else self._as_count(n))
        a, b, c = _as_scalar(first), _as_scalar(second), _as_scalar(third)
        first = self._as_vector(0, first, n) if isnan(a) else None
        second = self._as_vector(1, second, n) if isnan(b) else None
        third = self._as_vector(2, third, n) if isnan(c) else None
        # Compiled code keeps the interpreter's own lock until it pauses, so a short draw is safe
        # without the stream's, which would be a third of its cost.
        if cython.compiled and count < PAUSE_EVERY and not self.stream.pauses:
            if n is None and not (isnan(a) or isnan(b) or isnan(c)):
                return self._draw_number(a, b, c)
            out = self._draw_array(count, a, b, c, first, second, third)
        else:
            with self.stream.lock:
                out = self._draw_array(count, a, b, c, first, second, third)
        return out.item() if n is None else out

    def _as_count(self, n: Any) -> int:
        number = _as_scalar(n)
        if 0 <= number <= 1e6 and type(n) is not bool:
            return cython.cast(cython.Py_ssize_t, number)
        return as_draw_count(self.signature.count, n)

    def _as_vector(self, place: int, value: Any, n: Any) -> FloatArray:
        """One parameter as a vector to recycle. An empty one counts as missing, as in R."""
        name = self.signature.parameters[place]
        if value is None:
            raise bad_type(name, f"be given to {self.signature.function}", value)
        vector = as_flat_copy(name, value)
        if n is None and len(vector) > 1:
            count = self.signature.count
            fix = f"For one draw from each, give {count}={len(vector)}."
            raise bad_value(name, f"be one number when {count} is left out", value, fix)
        return vector if len(vector) else full(1, NAN)

    def _draw_number(self, a: float, b: float, c: float) -> Any:
        self.use(a, b, c)
        value = self.next(self.stream)
        self.give_caveat()
        if isnan(value):
            self.signature.warn_invalid((a, b, c))
        if self.is_discrete and value < 2.0**63:
            return cython.cast(cython.longlong, value)
        return value

    def _draw_array(
        self, n: int, a: float, b: float, c: float, first: Any, second: Any, third: Any
    ) -> Any:
        """Each of the vectors `first` to `third` that is not None takes the place of its scalar."""
        is_integer, stream, culprits = self.is_discrete, self.stream, None
        out: Any = empty(n, _INTEGER if is_integer else _DOUBLE)
        values, counts = doubles_of(out), integers_of(out)
        firsts = seconds = thirds = values  # unread, unless replaced here
        i = j = k = first_length = second_length = third_length = 0
        if first is not None:
            firsts, first_length = doubles_of(first), len(first)
        if second is not None:
            seconds, second_length = doubles_of(second), len(second)
        if third is not None:
            thirds, third_length = doubles_of(third), len(third)
        is_recycled = first_length + second_length + third_length > 0
        for place in range(n):
            if place & (PAUSE_EVERY - 1) == PAUSE_EVERY - 1:
                stream.pause()
            if is_recycled:
                if first_length:
                    a, i = firsts[i], _following(i, first_length)
                if second_length:
                    b, j = seconds[j], _following(j, second_length)
                if third_length:
                    c, k = thirds[k], _following(k, third_length)
            # Called through the class, these two are inlined. Even scalars are checked each time,
            # as a signal handler or another thread may have drawn with others.
            Sampler.use(self, a, b, c)
            value = Sampler.next(self, stream)
            if is_integer and value < 2.0**63:
                counts[place] = cython.cast(cython.longlong, value)
                continue
            if is_integer:
                out, is_integer = _as_doubles(out, place), False
                values = doubles_of(out)
            values[place] = value
            if isnan(value) and culprits is None:
                culprits = (a, b, c)
        self.give_caveat()
        if culprits is not None:
            self.signature.warn_invalid(culprits)
        return out


def as_flat_copy(name: str, value: Any) -> FloatArray:
    """A fresh vector of doubles. A matrix is read by column, as in R."""
    if type(value) is list:  # the general conversion would cost more than a short draw
        out = empty(len(value), _DOUBLE)
        numbers = doubles_of(out)
        for place in range(len(out)):
            numbers[place] = _as_scalar(value[place])
            if isnan(numbers[place]):
                break
        else:
            return out
    return as_floats(name, value).flatten("F")


def _as_doubles(integers: IntArray, filled: int) -> FloatArray:
    """Convert the cells filled so far. ``astype`` would let other threads draw meanwhile."""
    out = empty(len(integers), _DOUBLE)
    values, counts = doubles_of(out), integers_of(integers)
    for place in range(filled):
        values[place] = counts[place]
    return out


def _as_scalar(value: Any) -> float:
    """One plain number as a double. NaN sends anything else down the general path."""
    if isinstance(value, float):
        return value
    if type(value) is ndarray and value.size == 1:
        value = value.item() if value.dtype.kind in "fi" else None
    if isinstance(value, (float, int, integer)):
        try:
            number = float(value)
        except (OverflowError, TypeError):
            return NAN
        return number
    return NAN


def _following(position: int, length: int) -> int:
    return position + 1 if position + 1 < length else 0
