"""R's named vector."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from pyboot.core.checks import suggestion
from pyboot.core.errors import PybootValueError, bad_type, bad_value
from pyboot.core.lazy import pd
from pyboot.stored import made_by

# NumPy functions that are not ufuncs and still map each element to its own place.
_ELEMENTWISE_FUNCTIONS = {np.around, np.clip, np.copy, np.nan_to_num, np.round}


class UnknownNameError(PybootValueError, KeyError):
    """A named vector was asked for a name that it lacks."""

    __str__ = Exception.__str__  # KeyError's would put the message in quotes


class NamedArray(np.ndarray[Any, np.dtype[Any]]):
    """A vector whose elements have names. R: ``c(shape = 2, rate = 0.5)``.

    It computes by position, like any array. Names follow their values through indexing,
    elementwise operations, copying and pickling; everything else gives a plain array. As in R, a
    slice or a reshaped vector is a copy, and assignment changes values under their names. A shuffle
    in place by NumPy is such an assignment: use `sample`. ``dict(x)`` and ``f(**x)`` take the
    values by name.

    Parameters
    ----------
    values : array_like
        One-dimensional.
    names : sequence of str
        One for each value. Where a name repeats, indexing finds the first.

    Examples
    --------
    >>> x = pb.NamedArray([2.0, 0.5], ["shape", "rate"])
    >>> float(x["rate"]), float(x[1])
    (0.5, 0.5)
    >>> x * 2
    shape  rate
        4     1
    """

    _names: tuple[str, ...] | None = None

    def __new__(cls, values: Any, names: Iterable[Any]) -> NamedArray:
        if isinstance(values, Mapping | set | frozenset | Iterator):
            raise bad_type("values", "be a sequence or an array", values)
        if getattr(values, "mask", None) is not None and isinstance(values, np.ndarray):
            values = np.ma.filled(values.astype(float), np.nan)
        try:
            array = np.array(values, ndmin=1)
        except ValueError:
            raise bad_value("values", "be a vector", values) from None
        if array.ndim != 1:
            raise bad_value("values", "be a vector", values)
        if not isinstance(names, Iterable) or isinstance(names, set | frozenset):
            raise bad_type("names", "be a sequence of text", names)
        labels = (names,) if isinstance(names, str) else tuple(map(str, names))
        if len(labels) != len(array):
            raise bad_value("names", f"have one entry for each of {len(array)} values", labels)
        return with_names(array, labels)

    @property
    def names(self) -> list[str] | None:
        """The names; None once an in-place sort has parted them from their values."""
        return None if self._names is None else list(self._names)

    @property
    def T(self) -> Any:
        """The values, as a plain array."""
        return np.array(self)

    @property
    def keys(self) -> Callable[[], list[str]]:
        """The method that ``dict(x)`` and ``**x`` ask for the names.

        pandas is told that there is none. It takes whatever has ``keys`` for a mapping, and would
        then align ``d["y"] = x`` by label instead of assigning by position.
        """
        asker = sys._getframe(1).f_globals.get("__name__", "")
        if self._names is None or asker.partition(".")[0] == "pandas":
            raise AttributeError("keys")
        return self._distinct_names

    def _distinct_names(self) -> list[str]:
        names = list(self._names or ())
        if len(set(names)) < len(names):
            raise bad_value("The names", "all differ to make a dict", names, "Use to_pandas().")
        return names

    def __contains__(self, item: Any) -> bool:
        if isinstance(item, str) and self.dtype.kind not in "OU":
            return item in (self._names or ())
        return item in np.asarray(self)

    def to_pandas(self) -> pd.Series:
        """A Series with the names as its index."""
        return pd.Series(np.array(self), index=self.names)

    def __getitem__(self, key: Any) -> Any:
        if type(key) is int:
            return np.ndarray.__getitem__(self, key)
        key = self._positions(key)
        picked = np.asarray(self)[key]
        if self._names is None or picked.__class__ is not np.ndarray or picked.ndim != 1:
            return picked
        positions = np.arange(len(self._names))[key].tolist()
        return with_names(picked.copy(), tuple([self._names[k] for k in positions]))

    def __setitem__(self, key: Any, value: Any) -> None:
        np.asarray(self)[self._positions(key)] = value

    def __iter__(self) -> Iterator[Any]:
        return iter(np.asarray(self))

    def _positions(self, key: Any) -> Any:
        if isinstance(key, str):
            names = self._names or ()
            if key not in names:
                hint = suggestion(key, names)
                raise UnknownNameError(f"No element is named {key!r}, only {list(names)}. {hint}")
            return names.index(key)
        is_vector = isinstance(key, list) or getattr(key, "ndim", 0) == 1
        if is_vector and isinstance(next(iter(key), None), str):
            return [self._positions(k) for k in key]
        return key

    def _name(self, result: Any) -> Any:
        """Give our names to an elementwise result, unless broadcasting changed the shape."""
        if self._names is None or type(result) is not np.ndarray or result.shape != self.shape:
            return result
        return with_names(result, self._names)

    def __array_ufunc__(self, ufunc: np.ufunc, method: Any, *inputs: Any, **kwargs: Any) -> Any:
        out = kwargs.get("out")
        result = getattr(ufunc, method)(*_plain(inputs), **(_plain(kwargs) if kwargs else {}))
        is_elementwise = method == "__call__" and ufunc.signature is None
        if out is not None:
            if not is_elementwise:
                _drop_names(out[0])
            return out[0] if len(out) == 1 else out
        if not is_elementwise:
            return result
        if isinstance(result, tuple):
            return tuple(map(self._name, result))
        longest = max((x for x in inputs if isinstance(x, NamedArray)), key=np.size, default=self)
        return longest._name(result)

    def __array_function__(self, func: Any, types: Any, args: Any, kwargs: Any) -> Any:
        options = _plain(kwargs)
        if options.get("overwrite_input"):  # a median would sort us in place
            options["overwrite_input"] = False
        result = super().__array_function__(func, (np.ndarray,), _plain(args), options)
        if func not in _ELEMENTWISE_FUNCTIONS:
            _drop_names(kwargs.get("out"))
            return result
        return self._name(result) if args and args[0] is self else result

    def __reduce_ex__(self, protocol: Any) -> Any:
        if self._names is None:
            return np.array, (np.array(self),)
        return made_by(NamedArray, np.array(self), self._names)

    def __copy__(self) -> Any:
        return self.copy()

    def __deepcopy__(self, memo: Any) -> Any:
        return self.copy()

    def __repr__(self) -> str:
        from pyboot.core.printing import format_vector

        return format_vector(np.asarray(self), self.names)

    __str__ = __repr__


def with_names(array: np.ndarray[Any, Any], names: tuple[str, ...]) -> NamedArray:
    """View a vector under names, with no copy and no checks: for our own hot paths."""
    named = array.view(NamedArray)
    named._names = names
    return named


def named_if_any(array: np.ndarray[Any, Any], names: Iterable[str] | None) -> np.ndarray[Any, Any]:
    """View a vector under its names, or leave it plain if it has none."""
    return array if names is None else with_names(array, tuple(names))


def _plain(value: Any) -> Any:
    if isinstance(value, NamedArray):
        return np.asarray(value)
    if type(value) in (list, tuple):
        return type(value)(map(_plain, value))
    if type(value) is dict:
        return {key: _plain(item) for key, item in value.items()}
    return value


def _drop_names(value: Any) -> None:
    if isinstance(value, NamedArray):
        value._names = None


def _keeping_names(method: Callable[..., Any]) -> Callable[..., Any]:
    return lambda self, *args, **kwargs: self._name(method(np.asarray(self), *args, **kwargs))


def _giving_plain(method: Callable[..., Any]) -> Callable[..., Any]:
    return lambda self, *args, **kwargs: method(np.asarray(self), *args, **kwargs)


def _giving_plain_copy(method: Callable[..., Any]) -> Callable[..., Any]:
    """Sorting a view would move our values from under their names."""
    return lambda self, *args, **kwargs: method(np.array(self), *args, **kwargs)


def _moving_values(method: Callable[..., Any]) -> Callable[..., Any]:
    def in_place(self: NamedArray, *args: Any, **kwargs: Any) -> None:
        method(np.asarray(self), *args, **kwargs)
        self._names = None

    return in_place


# Left alone, these inherited methods would return a NamedArray without names, or keep stale ones.
for _wrap, _methods in (
    (_keeping_names, "astype clip copy round"),
    (_moving_values, "partition sort"),
    (_giving_plain_copy, "ravel reshape squeeze swapaxes transpose"),
    (
        _giving_plain,
        "argpartition argsort byteswap choose compress cumprod cumsum dot flatten getfield repeat "
        "searchsorted take view",
    ),
):
    for _method in _methods.split():
        setattr(NamedArray, _method, _wrap(getattr(np.ndarray, _method)))
