"""Random samples and permutations."""

from __future__ import annotations

import numbers
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from pyboot.core.checks import as_count, as_flag, require_memory
from pyboot.core.coerce import is_categorical, is_frame
from pyboot.core.errors import bad_type, bad_value
from pyboot.core.named_array import NamedArray
from pyboot.core.types import FloatArray, IntArray
from pyboot.rng.arguments import as_size
from pyboot.rng.sampler_kernel import as_flat_copy
from pyboot.rng.sampling_kernel import fill_distinct, fill_shuffled, fill_weighted, normalise
from pyboot.rng.state import STREAM
from pyboot.rng.stream_kernel import Stream

_LARGEST_POPULATION = 4_500_000_000_000_000  # R's limit
_ONE = np.array(1)
_NUMBERS = (int, float, np.number)
_PLAIN_KINDS = ({int}, {float}, {str})


def sample(x: Any, size: float | None = None, replace: bool = False, prob: Any = None) -> Any:
    """Draw a sample from a population, or shuffle it. R: ``sample``.

    Parameters
    ----------
    x : int or sequence
        A bare number means the values 1 to `x`. A sequence is always the population, even if it
        holds one number; ``range(n)`` gives positions.
    size : int, optional
        The size of the population by default. A fraction is cut off.
    replace : bool, default False
    prob : array_like, optional
        One weight for each member, by position. They need not sum to 1.

    Returns
    -------
    array
        A `NamedArray` or dict keeps its names, and a categorical its levels. A Series gives its
        values without its index, which pandas would use to undo the shuffle.

    Examples
    --------
    >>> pb.set_seed(1)
    >>> pb.sample(5)
    array([1, 4, 3, 5, 2])
    >>> pb.sample(["H", "T"], 4, replace=True, prob=[0.7, 0.3])
    array(['T', 'T', 'H', 'H'], dtype='<U1')
    """
    if type(x) is np.ndarray and x.ndim == 1:
        return x[_draw(len(x), size, replace, prob)]
    if isinstance(x, _NUMBERS) or (type(x) is np.ndarray and x.ndim == 0):
        return _from_one(_draw(as_count("x", x, 1, _LARGEST_POPULATION), size, replace, prob))
    if isinstance(x, range):
        if max(abs(x.start), abs(x.stop), abs(x.step)) > _LARGEST_POPULATION // 2:
            raise bad_value("x", f"stay within {_LARGEST_POPULATION // 2:.3g} of zero", x)
        positions = _draw(len(x), size, replace, prob)
        return positions if x.start == 0 and x.step == 1 else x.start + x.step * positions
    population = _as_population(x)
    return population[_draw(len(population), size, replace, prob)]


def sample_int(
    n: int,
    size: float | None = None,
    replace: bool = False,
    prob: Any = None,
    useHash: bool | None = None,
) -> IntArray:
    """Draw a sample from the values 1 to `n`. R: ``sample.int``.

    Parameters
    ----------
    n : int
        At most 4.5e15.
    size, replace, prob
        As in `sample`.
    useHash : bool, optional
        Draw again on each repeat, rather than keep a pool of all `n` values. It changes the draws.
        By default it is used above n = 1e7, for unweighted samples of at most half the values.

    Examples
    --------
    >>> pb.set_seed(1)
    >>> pb.sample_int(10, 4, replace=True)
    array([9, 4, 7, 1])
    """
    n = as_count("n", n, 0, _LARGEST_POPULATION)
    use_hash = None if useHash is None else as_flag("useHash", useHash)
    return _from_one(_draw(n, size, replace, prob, use_hash))


def _from_one(positions: IntArray) -> IntArray:
    # In place only where that saves memory worth saving: on short arrays it is twice as slow.
    values: IntArray = np.add(positions, _ONE, positions if len(positions) > 1000 else None)
    return values


def _draw(n: int, size: Any, replace: Any, prob: Any, use_hash: bool | None = None) -> IntArray:
    size = n if size is None else as_size("size", size)
    return sample_positions(n, size, as_flag("replace", replace), prob, STREAM, use_hash)


def sample_positions(
    n: int,
    size: int,
    replace: bool = False,
    prob: Any = None,
    stream: Stream = STREAM,
    use_hash: bool | None = None,
) -> IntArray:
    """The draws of R's ``sample.int``, counted from 0."""
    if size > n and not (replace and n):
        fix = "Use replace=True." if n else "The population is empty."
        raise bad_value("size", f"be at most the size of the population, {n}", size, fix)
    if use_hash is not False:
        suits_hash = not replace and prob is None and size <= n / 2
        if use_hash and not suits_hash:
            rule = "be False with replace, with prob, or for more than half the population"
            raise bad_value("useHash", rule, use_hash)
        use_hash = use_hash or (suits_hash and n > 10**7)
    if size > 10**6 or n > 10**7:
        scratch = 4 * size if use_hash else 0 if replace or size < 2 else n
        require_memory(f"A sample of {size:,} from {n:,}", 8.0 * (size + scratch))
    out = np.empty(size, np.int64)
    if prob is not None:
        shares, positive = as_probabilities(prob, n)
        if not replace and size > positive:
            rule = f"be at most the number of positive weights in prob, {positive}"
            raise bad_value("size", rule, size, "Use replace=True.")
        fill_weighted(stream, shares, replace, out)
    elif replace or size < 2:
        stream.fill_indices(out, n)
    elif use_hash:
        fill_distinct(stream, n, out)
    else:
        fill_shuffled(stream, n, out)
    return out


def as_probabilities(prob: Any, n: int | None = None) -> tuple[FloatArray, int]:
    """A fresh vector of `n` weights that sum to 1, and how many of them are positive."""
    shares = as_flat_copy("prob", prob)
    if n is not None and len(shares) != n:
        raise bad_value("prob", f"have one weight for each of the {n} members", prob)
    positive = normalise(shares)
    if not positive:
        rule = "hold weights of at least 0, none missing, with a positive and finite sum"
        raise bad_value("prob", rule, prob)
    return shares, positive


def _as_population(x: Any) -> Any:
    """Something that an array of positions can index."""
    if isinstance(x, (list, tuple)):
        return _as_members(x)
    if isinstance(x, NamedArray):
        return x
    if isinstance(x, Mapping):
        return NamedArray(_as_members(list(x.values())), x)
    if isinstance(x, set | frozenset):
        raise bad_type("x", "have an order", x, "Use sorted(x).")
    if is_frame(x):
        fix = "For rows use x.iloc[sample(range(len(x)))]; for values, select one column."
        raise bad_type("x", "be a vector", x, fix)
    if is_categorical(x):
        return getattr(x, "array", x)
    if hasattr(x, "__array__") and not isinstance(x, str):
        return np.ravel(np.asanyarray(x), "F")
    if isinstance(x, Iterable):
        return _as_members(list(x))
    raise bad_type("x", "be a whole number or a sequence", x)


def _as_members(items: list[Any] | tuple[Any, ...]) -> np.ndarray[Any, Any]:
    """An array of the items. Unless all are numbers or all are text, NumPy would alter some."""
    kinds = set(map(type, items))
    if (
        kinds in _PLAIN_KINDS
        or kinds <= {str, np.str_}
        or all(issubclass(kind, numbers.Real | np.bool_) for kind in kinds)
    ):
        members = np.array(items)
        if kinds != {int} or members.dtype.kind != "f":  # huge integers would be rounded
            return members
    return np.fromiter(items, dtype=object, count=len(items))
