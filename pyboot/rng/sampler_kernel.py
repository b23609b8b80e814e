# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: infer_types=True, annotation_typing=False
"""What the r functions share: recycling, degenerate and invalid parameters, the result's type."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import cython
from numpy import dtype, empty, float64, integer, ndarray

from pyboot.core.errors import PybootWarning, warn
from pyboot.core.types import FloatArray
from pyboot.rng.arguments import Signature, as_draw_count
from pyboot.rng.runtime import quietly

if not cython.compiled:
    from math import isnan
    from math import nan as NAN

    from pyboot.rng.stream_kernel import Stream

    PAUSE_EVERY = 16384  # draws; compiled, a constant of the .pxd file

_INTEGER = dtype("int64")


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
        count: int = cython.declare(cython.Py_ssize_t, 1)
        if n is not None:
            count = n if type(n) is int and 0 <= n <= 1000000 else as_draw_count(n)
        # Compiled code keeps the interpreter's own lock until it pauses, so a short draw is safe
        # without the stream's, which would be a third of its cost.
        if cython.compiled and count < PAUSE_EVERY and not self.stream.pauses:
            return self._generate(count, n is not None, first, second, third)
        with self.stream.lock:
            return self._generate(count, n is not None, first, second, third)

    def _generate(self, n: int, as_array: bool, first: Any, second: Any, third: Any) -> Any:
        a, b, c = _as_scalar(first), _as_scalar(second), _as_scalar(third)
        if isnan(a) or isnan(b) or isnan(c):
            vectors = (
                self.signature.as_vector(0, first, as_array) if isnan(a) else None,
                self.signature.as_vector(1, second, as_array) if isnan(b) else None,
                self.signature.as_vector(2, third, as_array) if isnan(c) else None,
            )
            with self.stream.lock:  # the conversions ran Python code, so a long draw may have begun
                out = self._generate_recycled(n, a, b, c, vectors)
            return out if as_array else out.item()
        if n == 1:
            return self._generate_one(as_array, a, b, c)
        return self._generate_alike(n, a, b, c)

    def _generate_one(self, as_array: bool, a: float, b: float, c: float) -> Any:
        self.use(a, b, c)
        value = self.next(self.stream)
        self.give_caveat()
        if isnan(value):
            self.signature.warn_invalid((a, b, c))
        is_integer = self.is_discrete and value < 2.0**63
        number = int(value) if is_integer else float(value)
        if not as_array:
            return number
        out = empty(1, _INTEGER) if is_integer else empty(1)
        out[0] = number
        return out

    def _generate_alike(self, n: int, a: float, b: float, c: float) -> Any:
        out = empty(n)
        values, stream, peak = out, self.stream, 0.0
        for block in range((n + PAUSE_EVERY - 1) // PAUSE_EVERY):
            start = block * PAUSE_EVERY
            if start:
                stream.pause()
            self.use(a, b, c)  # each time, as a signal handler may have drawn
            for place in range(start, min(n, start + PAUSE_EVERY)):
                values[place] = value = self.next(stream)
                peak = _peak(peak, value)
        return self._finish(out, peak, (a, b, c))

    def _generate_recycled(
        self, n: int, a: float, b: float, c: float, vectors: tuple[Any, ...]
    ) -> Any:
        """Each of the three `vectors` that is not None takes the place of its scalar."""
        out = empty(n)
        values, stream, peak, culprits = out, self.stream, 0.0, (a, b, c)
        first, second, third = vectors
        i = j = k = 0
        for place in range(n):
            if place % PAUSE_EVERY == PAUSE_EVERY - 1:
                stream.pause()
            if first is not None:
                a, i = first[i], _following(i, first.shape[0])
            if second is not None:
                b, j = second[j], _following(j, second.shape[0])
            if third is not None:
                c, k = third[k], _following(k, third.shape[0])
            self.use(a, b, c)
            values[place] = value = self.next(stream)
            if isnan(value) and not isnan(peak):
                culprits = (a, b, c)
            peak = _peak(peak, value)
        return self._finish(out, peak, culprits)

    def _finish(self, out: FloatArray, peak: float, parameters: tuple[float, ...]) -> Any:
        self.give_caveat()
        if isnan(peak):
            self.signature.warn_invalid(parameters)
        return out.astype(_INTEGER) if self.is_discrete and peak < 2.0**63 else out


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


def _peak(peak: float, value: float) -> float:
    """The larger of the two, or NaN if either is."""
    return value if value > peak or isnan(value) else peak


def _following(position: int, length: int) -> int:
    return position + 1 if position + 1 < length else 0
