# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: infer_types=True, annotation_typing=False
"""What the r functions share: recycling, degenerate and invalid parameters, the result's type."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import cython
from numpy import empty, float64, int64, integer, ndarray

from pyboot.core.errors import PybootWarning, warn
from pyboot.core.types import FloatArray
from pyboot.rng.arguments import Signature, as_draw_count
from pyboot.rng.runtime import allow_interrupt, quietly

if not cython.compiled:
    from math import isnan
    from math import nan as NAN

    from pyboot.rng.stream_kernel import Stream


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
        a, b, c = _as_scalar(first), _as_scalar(second), _as_scalar(third)
        if isnan(a) or isnan(b) or isnan(c):
            vectors = self.signature.as_vectors((first, second, third), n is None)
            out = self._generate_recycled(count, vectors[0], vectors[1], vectors[2])
            return out.item() if n is None else out
        if count == 1:
            return self._generate_one(n is not None, a, b, c)
        return self._generate_alike(count, a, b, c)

    def _generate_one(self, as_array: bool, first: float, second: float, third: float) -> Any:
        with self.stream.lock:
            self.use(first, second, third)
            value = self.next(self.stream)
        self.give_caveat()
        if isnan(value):
            self.signature.warn_invalid((first, second, third))
        is_integer = self.is_discrete and value < 2.0**63
        if not as_array:
            return int(value) if is_integer else float(value)
        out = empty(1, int64) if is_integer else empty(1)
        out[0] = int(value) if is_integer else value
        return out

    def _generate_alike(self, n: int, first: float, second: float, third: float) -> Any:
        out = empty(n)
        values, stream, peak = out, self.stream, 0.0
        with stream.lock:
            for i in range(n):
                if i & 0x3FFF == 0:
                    if i:
                        allow_interrupt()
                    self.use(first, second, third)  # again, as a signal handler may have drawn
                values[i] = value = self.next(stream)
                peak = _peak(peak, value)
        return self._finish(out, peak, (first, second, third))

    def _generate_recycled(
        self, n: int, first: FloatArray, second: FloatArray, third: FloatArray
    ) -> Any:
        out = empty(n)
        values, stream, peak = out, self.stream, 0.0
        i = j = k = 0
        culprits = (NAN, NAN, NAN)
        with stream.lock:
            for place in range(n):
                if place & 0x3FFF == 0x3FFF:
                    allow_interrupt()
                self.use(first[i], second[j], third[k])
                values[place] = value = self.next(stream)
                if isnan(value) and not isnan(peak):
                    culprits = (first[i], second[j], third[k])
                peak = _peak(peak, value)
                i = i + 1 if i + 1 < len(first) else 0
                j = j + 1 if j + 1 < len(second) else 0
                k = k + 1 if k + 1 < len(third) else 0
        return self._finish(out, peak, culprits)

    def _finish(self, out: FloatArray, peak: float, parameters: tuple[float, ...]) -> Any:
        self.give_caveat()
        if isnan(peak):
            self.signature.warn_invalid(parameters)
        return out.astype(int64) if self.is_discrete and peak < 2.0**63 else out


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
