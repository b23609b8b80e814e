"""The session's random stream: seeding it, choosing its algorithms, saving and restoring it."""

from __future__ import annotations

import contextlib
import math
import os
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyboot.core.checks import as_choice, as_number
from pyboot.core.coerce import as_vector
from pyboot.core.errors import bad_type, bad_value, warn
from pyboot.rng.stream_kernel import Stream

# The values are the digits that stand for each kind in the first element of the state.
_KINDS = {"Mersenne-Twister": 3, "L'Ecuyer-CMRG": 7}
_NORMAL_KINDS = {"Inversion": 4, "Box-Muller": 2}
_SAMPLE_KINDS = {"Rejection": 1, "Rounding": 0}
_TABLES = {"kind": _KINDS, "normal_kind": _NORMAL_KINDS, "sample_kind": _SAMPLE_KINDS}

LECUYER = _KINDS["L'Ecuyer-CMRG"]
LECUYER_MODULI = (4294967087, 4294944443)

STREAM = Stream()


def _seed_from_system(kind: int) -> None:
    STREAM.seed(int.from_bytes(os.urandom(4)), kind)
    STREAM.is_seeded = False


def _after_fork() -> None:
    STREAM.renew_lock()
    if not STREAM.is_seeded:  # or every child would make the same "random" draws
        _seed_from_system(STREAM.kind)


_seed_from_system(STREAM.kind)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


def set_seed(
    seed: float | None,
    kind: str | None = None,
    normal_kind: str | None = None,
    sample_kind: str | None = None,
) -> None:
    """Start the random stream where R starts it. R: ``set.seed``.

    NumPy's and Python's own generators are separate, and are not affected.

    Parameters
    ----------
    seed : int or None
        At most 2147483647 either side of zero. None seeds afresh from the system.
    kind, normal_kind, sample_kind : str, optional
        As in `RNGkind`.

    Examples
    --------
    >>> pb.set_seed(1)
    >>> pb.runif(3)
    array([0.26550866, 0.3721239 , 0.57285336])
    """
    bits = None if seed is None else _as_seed(seed)
    with STREAM.lock:
        code = STREAM.kind
        if not (kind is normal_kind is sample_kind is None):
            kinds = _chosen_kinds(kind, normal_kind, sample_kind)
            code, STREAM.normal_kind, STREAM.sample_kind = kinds
        if bits is None:
            _seed_from_system(code)
        else:
            STREAM.seed(bits, code)
            STREAM.is_seeded = True
    _warn_of_rounding(sample_kind)


def _as_seed(seed: Any) -> int:
    whole = seed if type(seed) is int else math.trunc(as_number("seed", seed))
    if abs(whole) >= 2**31:
        raise bad_value("seed", "lie between -2147483647 and 2147483647, as in R", seed)
    return whole % 2**32


def _current_kinds() -> tuple[int, int, int]:
    return STREAM.kind, STREAM.normal_kind, STREAM.sample_kind


def _chosen_kinds(*choices: str | None) -> list[int]:
    codes = list(_current_kinds())
    for place, (argument, table) in enumerate(_TABLES.items()):
        if choices[place] is not None:
            name = as_choice(argument, choices[place], [*table, "default"])
            codes[place] = table.get(name, next(iter(table.values())))
    return codes


def _warn_of_rounding(sample_kind: str | None) -> None:
    if sample_kind is not None and STREAM.sample_kind == _SAMPLE_KINDS["Rounding"]:
        warn("non-uniform 'Rounding' sampler used, as in R before 3.6.0.")


def RNGkind(
    kind: str | None = None, normal_kind: str | None = None, sample_kind: str | None = None
) -> tuple[str, ...]:
    """Choose the stream's algorithms, or ask which are in use. R: ``RNGkind``.

    Parameters
    ----------
    kind : {"Mersenne-Twister", "L'Ecuyer-CMRG", "default"}, optional
        Giving it seeds the generator from one draw of the stream, as in R.
    normal_kind : {"Inversion", "Box-Muller", "default"}, optional
    sample_kind : {"Rejection", "Rounding", "default"}, optional
        R's other kinds are refused.

    Returns
    -------
    tuple of str
        The three kinds before the call, so that ``RNGkind(*old)`` restores them.

    Examples
    --------
    >>> old = pb.RNGkind("L'Ecuyer-CMRG")
    >>> pb.RNGkind(*old)
    ("L'Ecuyer-CMRG", 'Inversion', 'Rejection')
    """
    with STREAM.lock:
        previous = tuple(
            next(name for name, code in table.items() if code == current)
            for table, current in zip(_TABLES.values(), _current_kinds(), strict=True)
        )
        code, STREAM.normal_kind, STREAM.sample_kind = _chosen_kinds(kind, normal_kind, sample_kind)
        if kind is not None:
            reseed_from_draw(STREAM, code)
        elif normal_kind is not None:
            STREAM.load(STREAM.state())  # drops the spare half of a Box-Muller pair
    _warn_of_rounding(sample_kind)
    return previous


def reseed_from_draw(stream: Stream, kind: int) -> None:
    """Switch to a uniform generator as R does, seeding it from one draw of the old one."""
    stream.seed(int(stream.uniform() * (2**32 - 1)), kind)


def RNGversion(vstr: str) -> tuple[str, ...]:
    """Use the algorithms that were the defaults in a version of R. R: ``RNGversion``.

    Books from before 2019 need ``RNGversion("3.5.0")``, followed by their `set_seed`.

    Parameters
    ----------
    vstr : str
        "1.7.0" or later.

    Returns
    -------
    tuple of str
        The kinds before the call, as from `RNGkind`.

    Examples
    --------
    >>> pb.RNGversion("4.5.0")
    ('Mersenne-Twister', 'Inversion', 'Rejection')
    """
    rule = "be a version such as '3.5.0'"
    if not isinstance(vstr, str | float):
        raise bad_type("vstr", rule, vstr)
    parts = re.fullmatch(r"(\d{1,9})\.(\d{1,9})(\.\d+)*", str(vstr))
    if parts is None:
        raise bad_value("vstr", rule, vstr)
    version = int(parts[1]), int(parts[2])
    if version < (1, 7):
        raise bad_value("vstr", "be 1.7.0 or later", vstr, "Older generators are not supported.")
    return RNGkind("Mersenne-Twister", "Inversion", "Rounding" if version < (3, 6) else "Rejection")


def get_rng_state() -> NDArray[np.int32]:
    """A copy of the stream's state. R: ``.Random.seed``.

    Examples
    --------
    >>> pb.set_seed(1)
    >>> pb.get_rng_state()[:3]
    array([     10403,        624, -169270483], dtype=int32)
    """
    state: NDArray[np.int32] = STREAM.state()
    return state


def set_rng_state(state: Any) -> None:
    """Continue the stream, with its kinds, from a saved state. R: ``.Random.seed <- state``.

    Parameters
    ----------
    state : array_like of int
        From `get_rng_state`, `nextRNGStream` or R.

    Examples
    --------
    >>> saved = pb.get_rng_state()
    >>> first = pb.rnorm()
    >>> pb.set_rng_state(saved)
    >>> pb.rnorm() == first
    True
    """
    STREAM.load(as_state("state", state))
    STREAM.is_seeded = True


def as_state(name: str, value: Any) -> NDArray[np.int32]:
    """A state that a generator can run from. R's integer NA is the word 0x80000000."""
    numbers = as_vector(name, value)
    numbers = np.where(np.isnan(numbers), -(2.0**31), numbers)
    fix = "Use the result of get_rng_state(), or R's .Random.seed."
    is_word = (numbers == np.floor(numbers)) & (numbers >= -(2**31)) & (numbers < 2**31)
    if len(numbers) < 2 or not is_word.all():
        raise bad_value(name, "be a vector of 32-bit integers", value, fix)
    state = numbers.astype(np.int32)
    code = int(state[0])
    digits = code % 100, code // 100 % 100, code // 10000
    for (argument, table), digit in zip(_TABLES.items(), digits, strict=True):
        if digit not in table.values():
            rule = f"begin with a code whose {argument} is {' or '.join(table)}"
            raise bad_value(name, rule, code, fix)
    length = 7 if digits[0] == LECUYER else 626
    if len(state) != length:
        raise bad_value(name, f"have length {length} for its kind", len(state), fix)
    if not _is_reachable(state.view(np.uint32)):
        raise bad_value(name, "be a state that its generator can reach", value, fix)
    return state


def _is_reachable(words: NDArray[np.uint32]) -> bool:
    if len(words) == 7:
        halves = zip((words[1:4], words[4:]), LECUYER_MODULI, strict=True)
        return all(0 < half.max() < modulus for half, modulus in halves)
    # Only the top bit of the twister's first word feeds the words to come.
    return bool(1 <= words[1] <= 624 and (words[2] >> 31 or words[3:].any()))


def with_seed(
    seed: float | None,
    kind: str | None = None,
    normal_kind: str | None = None,
    sample_kind: str | None = None,
) -> contextlib.AbstractContextManager[None]:
    """Draw from `seed` inside a block, then put the stream back. R: ``withr::with_seed``.

    Parameters
    ----------
    seed, kind, normal_kind, sample_kind
        As in `set_seed`.

    Examples
    --------
    >>> with pb.with_seed(1):
    ...     pb.sample(5)
    array([1, 4, 3, 5, 2])
    """
    if not isinstance(kind, str | None):  # withr takes the code here
        fix = "Put the code in a block: with pb.with_seed(1): ..."
        raise bad_type("kind", "name a generator", kind, fix)
    return _seeded(seed, kind, normal_kind, sample_kind)


@contextlib.contextmanager
def _seeded(seed: float | None, *kinds: str | None) -> Iterator[None]:
    saved = STREAM.copy()
    try:
        set_seed(seed, *kinds)
        yield
    finally:
        STREAM.restore(saved)
