# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: infer_types=True, annotation_typing=False
# mypy: no-warn-return-any
"""R's uniform generators, and the normal, exponential and index draws made from them.

Matsumoto and Nishimura (1998), Mersenne Twister, ACM TOMACS 8, 3-30.
L'Ecuyer (1999), Good parameters and implementations for combined multiple recursive random number
generators, Operations Research 47, 159-164.
Ahrens and Dieter (1972), Computer methods for sampling from the exponential and normal
distributions, Communications of the ACM 15, 873-882.

The C types are in the .pxd file. Callers of the ``next_*`` methods keep other threads out.
"""

from __future__ import annotations

import itertools
import math
import threading
from typing import Any

import cython
import numpy as np

from pyboot.core.types import IntArray
from pyboot.rng.runtime import allow_interrupt, require_known_answers

if cython.compiled:  # here and not in the .pxd file, which would pass its memoryviews on
    from cython.cimports.pyboot.distributions.qnorm_kernel import standard_quantile
else:
    from math import ceil, cos, floor, log, log2, sin, sqrt
    from math import pi as M_PI

    from pyboot.core.buffers import words_of
    from pyboot.distributions.libm import logb
    from pyboot.distributions.qnorm_kernel import standard_quantile

    M_LN2 = log(2)
    M1, M2 = 4294967087, 4294944443  # L'Ecuyer's moduli

# The digits that stand for each kind in the first element of R's .Random.seed.
TWISTER, LECUYER = 3, 7
INVERSION = 4
ROUNDING, REJECTION = 0, 1

MATRIX_ROW, TEMPER_B, TEMPER_C = 0x9908B0DF, 0x9D2C5680, 0xEFC60000
WORD_MASK = 0xFFFFFFFF

# Running sums, which round otherwise than products.
MULTIPLES_OF_LOG_2 = [0.0, *itertools.accumulate([math.log(2)] * 33)]
EXPONENTIAL_THRESHOLDS = [
    math.fsum([math.log(2) ** k / math.factorial(k) for k in range(1, terms + 1)])
    for terms in range(1, 17)
]


class Stream:
    """One random stream. Its state is R's ``.Random.seed``."""

    def __init__(self) -> None:
        self.kind, self.normal_kind, self.sample_kind = TWISTER, INVERSION, REJECTION
        self.position = 624  # the next of the twister's tempered `words`
        self.spare_normal = 0.0  # the second of a Box-Muller pair
        self.is_seeded = False  # by the user, rather than from the system
        self.renew_lock()
        if not cython.compiled:
            self.key, self.words, self.batch = [0] * 624, [0] * 624, [0] * 512

    def renew_lock(self) -> None:
        """Take a fresh lock, as a forked child must: the thread that held the old one is gone."""
        self.lock = threading.RLock()
        self.pauses = 0

    def pause(self) -> None:
        """Let Ctrl-C and other threads in, during a long draw. Theirs wait at the lock."""
        self.pauses += 1
        try:
            allow_interrupt()
        finally:
            self.pauses -= 1

    def seed(self, seed: int, kind: int) -> None:
        """Spread 32 bits over the state with a congruential generator, as ``set.seed`` does."""
        with self.lock:
            self.kind, word = kind, seed
            for _ in range(51 if kind == TWISTER else 50):
                word = (69069 * word + 1) & WORD_MASK
            for i in range(624 if kind == TWISTER else 6):
                word = (69069 * word + 1) & WORD_MASK
                while kind == LECUYER and word >= M2:
                    word = (69069 * word + 1) & WORD_MASK
                self.key[i] = word
            self.position = 624
            self.spare_normal = 0.0

    def state(self) -> Any:
        """The state as R's vector of 32-bit integers."""
        with self.lock:
            state = np.empty(626 if self.kind == TWISTER else 7, np.int32)
            self._write(words_of(state), 0)
        return state

    def load(self, state: Any) -> None:
        """Continue from a valid vector of 32-bit integers, as given by `state`."""
        state = np.ascontiguousarray(state, np.int32)
        with self.lock:
            self._read(words_of(state), 0)

    def copy(self) -> Stream:
        """An independent stream that will make the same draws."""
        twin = Stream()
        twin.restore(self)
        return twin

    def restore(self, other: Stream) -> None:
        """Continue from where `other` stands."""
        with self.lock, other.lock:
            self.kind, self.normal_kind = other.kind, other.normal_kind
            self.sample_kind = other.sample_kind
            for i in range(624):
                self.key[i], self.words[i] = other.key[i], other.words[i]
            self.position, self.spare_normal = other.position, other.spare_normal
            self.is_seeded = other.is_seeded

    def fingerprint(self) -> tuple[float, ...]:
        """A cheap digest of the state, which changes with any draw."""
        return self.position, self.key[0], self.key[2], self.key[5], self.spare_normal

    def __reduce__(self) -> tuple[Any, ...]:
        return Stream, (), (self.state().tolist(), self.spare_normal, self.is_seeded)

    def __setstate__(self, saved: tuple[list[int], float, bool]) -> None:
        self.load(saved[0])
        self.spare_normal, self.is_seeded = saved[1:]

    def _read(self, words: Any, start: int) -> None:
        code = words[start]
        self.kind, self.normal_kind, self.sample_kind = code % 100, code // 100 % 100, code // 10000
        self.spare_normal = 0.0
        if self.kind == TWISTER:
            self.position = words[start + 1]
            for i in range(624):
                self.key[i] = words[start + 2 + i]
            self._temper()
        else:
            for i in range(6):
                self.key[i] = words[start + 1 + i]

    def _write(self, words: Any, start: int) -> None:
        words[start] = self.kind + 100 * self.normal_kind + 10000 * self.sample_kind
        if self.kind == TWISTER:
            words[start + 1] = self.position
            for i in range(624):
                words[start + 2 + i] = self.key[i]
        else:
            for i in range(6):
                words[start + 1 + i] = self.key[i]

    def _twist(self) -> None:
        """Make the next 624 words. The loop is split where its indices wrap, to vectorise."""
        for i in range(227):
            self.key[i] = self.key[i + 397] ^ _mix(self.key[i], self.key[i + 1])
        for i in range(227, 623):
            self.key[i] = self.key[i - 227] ^ _mix(self.key[i], self.key[i + 1])
        self.key[623] = self.key[396] ^ _mix(self.key[623], self.key[0])
        self._temper()
        self.position = 0

    def _temper(self) -> None:
        for i in range(624):
            word = self.key[i]
            word ^= word >> 11
            word ^= (word << 7) & TEMPER_B
            word ^= (word << 15) & TEMPER_C
            self.words[i] = word ^ (word >> 18)

    def _next_word(self) -> int:
        if self.position == 624:
            self._twist()
        self.position += 1
        return self.words[self.position - 1]

    def _next_lecuyer(self) -> float:
        # Adding a multiple of the modulus keeps the dividend positive, where C and Python agree.
        first: int = self.key[1]
        first = (1403580 * first + 810728 * (M1 - self.key[0])) % M1
        second: int = self.key[5]
        second = (527612 * second + 1370589 * (M2 - self.key[3])) % M2
        self.key[0], self.key[1], self.key[2] = self.key[1], self.key[2], first
        self.key[3], self.key[4], self.key[5] = self.key[4], self.key[5], second
        return (first - second + (M1 if first <= second else 0)) * 2.328306549295727688e-10

    def next_uniform(self) -> float:
        """A uniform draw, strictly between 0 and 1."""
        if self.kind == LECUYER:
            return self._next_lecuyer()
        word = self._next_word()
        return word / 4294967296.0 if word else 0.5 * 2.328306437080797e-10

    def next_normal(self) -> float:
        """A standard normal draw."""
        if self.normal_kind == INVERSION:  # of two uniforms, since one is too coarse in the tails
            leading = cython.cast(cython.int, 134217728.0 * self.next_uniform())
            return standard_quantile((leading + self.next_uniform()) / 134217728.0)
        spare, self.spare_normal = self.spare_normal, 0.0
        if spare != 0:
            return spare
        angle = 2 * M_PI * self.next_uniform()
        radius = sqrt(-2 * log(self.next_uniform()))
        self.spare_normal = radius * sin(angle)
        return radius * cos(angle)

    def next_exponential(self) -> float:
        """A standard exponential draw, by Ahrens and Dieter's algorithm SA."""
        # Each leading zero bit adds log(2). A loop over them would mispredict once a draw.
        u = self.next_uniform()
        zeros = cython.cast(cython.int, -logb(u))
        u = u * (cython.cast(cython.longlong, 1) << zeros) - 1
        if u == 0:  # a power of two counts as the top of the range below it
            u = 1.0
        else:
            zeros -= 1
        whole = MULTIPLES_OF_LOG_2[zeros]
        if u <= M_LN2:
            return whole + u
        smallest = self.next_uniform()
        for i in range(1, 16):
            smallest = min(smallest, self.next_uniform())
            if u <= EXPONENTIAL_THRESHOLDS[i]:
                break
        return whole + smallest * M_LN2

    def _next_bits(self, bits: int) -> int:
        """Random bits, 16 from each uniform. R takes a uniform more at multiples of 16."""
        value = 0
        for _ in range((bits >> 4) + 1):
            if self.kind == TWISTER:
                chunk = self._next_word() >> 16
            else:
                chunk = cython.cast(cython.int, self._next_lecuyer() * 65536)
            value = (value << 16) | chunk
        return value ^ (value >> bits << bits)

    def next_index(self, n: int, bits: int) -> int:
        """A position below `n`, where `bits` is ``bits_for(n)``."""
        if self.sample_kind == ROUNDING:
            u = self.next_uniform()
            if n > 2147483647:
                u = (floor(33554432.0 * u) + self.next_uniform()) / 33554432.0
            index: int = cython.cast(cython.longlong, n * u)
            return min(index, n - 1)
        index = self._next_bits(bits)
        while index >= n:
            index = self._next_bits(bits)
        return index

    def _next_batch(self, n: int, bits: int, wanted: int) -> int:
        """Put between one and `wanted` positions in `batch`, and say how many.

        The usual kinds take the words in stock without a branch: a rejected candidate is written
        too, and then overwritten.
        """
        start, found = self.position, 0
        width = (bits >> 4) + 1
        tries = min(wanted, 512)
        if self.kind == TWISTER and self.sample_kind == REJECTION and width <= 2:
            tries = min(tries, (624 - start) >> (width - 1))
            mask = (cython.cast(cython.uint, 1) << bits) - 1
            for i in range(tries):
                if width == 1:
                    candidate = (self.words[start + i] >> 16) & mask
                else:
                    high, low = self.words[start + 2 * i], self.words[start + 2 * i + 1]
                    candidate = ((high >> 16 << 16) | (low >> 16)) & mask
                self.batch[found] = candidate
                found += candidate < n
            self.position += tries * width
            tries = 1
        for _ in range(tries if found == 0 else 0):
            self.batch[found] = self.next_index(n, bits)
            found += 1
        return found

    def uniform(self) -> float:
        """One draw of ``runif``."""
        with self.lock:
            return self.next_uniform()

    def normal(self) -> float:
        """One draw of ``rnorm``."""
        with self.lock:
            return self.next_normal()

    def indices(self, n: int, size: int) -> IntArray:
        """The draws of ``sample.int(n, size, replace=TRUE)``, counted from 0."""
        out = np.empty(size, np.int64)
        self.fill_indices(out, n)
        return out

    def fill_indices(self, out: Any, n: int) -> None:
        """Write those draws to a vector of 32-bit or 64-bit integers."""
        is_wide = out.itemsize == 8
        wide = cython.declare(cython.longlong[:], out if is_wide else None)
        narrow = cython.declare(cython.int[:], None if is_wide else out)
        bits, done, size = bits_for(n), 0, len(out)
        with self.lock:
            while done < size:
                found = self._next_batch(n, bits, size - done)
                for i in range(found):
                    if is_wide:
                        wide[done + i] = self.batch[i]
                    else:
                        narrow[done + i] = self.batch[i]
                done += found
                if done & 0xFFFF < found < done:
                    self.pause()

    def skip_indices(self, n: int, count: int) -> None:
        """Move past `count` of those draws."""
        bits = bits_for(n)
        with self.lock:
            while count > 0:
                found = self._next_batch(n, bits, count)
                count -= found
                if count & 0xFFFF < found:
                    self.pause()

    def column_states(self, n: int, rows: int, columns: int) -> Any:
        """Move past a matrix of those draws, filled by column; give the state at each top."""
        with self.lock:
            length = len(self.state())
            states = np.empty((columns, length), np.int32)
            words = words_of(states)
            for column in range(columns):
                self._write(words, column * length)
                self.skip_indices(n, rows)
        return states


def _mix(word: int, following: int) -> int:
    joined = (word >> 31 << 31) | (following & 0x7FFFFFFF)
    return (joined >> 1) ^ (-(joined & 1) & MATRIX_ROW)


def bits_for(n: int) -> int:
    """The number of bits that R draws for a position below `n`."""
    bits: int = cython.cast(cython.int, ceil(log2(n))) if n > 1 else 0
    return bits


def fill_columns(states: Any, out: Any, n: int) -> None:
    """Draw positions below `n` into each row of `out` from that row of `states`, which advances."""
    stream, bits, words = Stream(), bits_for(n), words_of(states)
    cells = cython.declare(cython.int[:, :], out)
    length = states.shape[1]
    for column in range(len(states)):
        stream._read(words, column * length)
        done = 0
        while done < cells.shape[1]:
            found = stream._next_batch(n, bits, cells.shape[1] - done)
            for i in range(found):
                cells[column, done + i] = stream.batch[i]
            done += found
        stream._write(words, column * length)
        stream.pause()


require_known_answers(Stream())
