"""Carry trees into the embedded R and back, with R's conditions and the shared random stream."""

from __future__ import annotations

import contextlib
import functools
import itertools
import sys
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pyboot import rng
from pyboot.bridge.session import RError, RWarning, helpers, missing_package
from pyboot.bridge.tree import NOT_A_NUMBER, NULL, Tree, integers, named_list, text
from pyboot.core.errors import WarningsOnce, warn

_NA_REAL_BITS = np.uint64(0x7FF00000000007A2)  # the NaN whose low word is 1954


@dataclass
class _Link:
    """What the two languages share. R is single-threaded, so one thread at a time holds it."""

    lock: threading.RLock = field(default_factory=threading.RLock)
    shares_stream: bool = False
    callbacks: dict[int, Callable[[Tree], Tree]] = field(default_factory=dict)
    callback_keys: Iterator[int] = field(default_factory=itertools.count)
    callback_error: BaseException | None = None


_link = _Link()


@contextlib.contextmanager
def sharing_stream(shared: bool = True) -> Iterator[None]:
    """Inside, each passage between the languages takes the generator's state along."""
    with _link.lock:
        before, _link.shares_stream = _link.shares_stream, shared
        try:
            yield
        finally:
            _link.shares_stream = before


def run(task: str, *arguments: Tree, quiet: bool = False) -> Tree:
    """Call a function of ``helpers.R``, and raise R's conditions as Python's."""
    with _link.lock:
        r = helpers()
        packed = _send(Tree("list", list(arguments)))
        _link.callback_error = None
        _stream_to_r()
        outcome = _receive(r["run"](r[task], packed)).entries()
        _stream_from_r()
        callback_error, _link.callback_error = _link.callback_error, None
    with WarningsOnce():
        if not quiet:
            sys.stderr.writelines(outcome["messages"].data)
            for message in outcome["warnings"].data:
                warn(message, RWarning)
        if "interrupted" in outcome:
            raise KeyboardInterrupt
        if "package" in outcome:
            raise missing_package(outcome["package"].data[0])
        if "error" in outcome:
            message = outcome["error"].data[0]
            raise (
                callback_error
                if callback_error and message == repr(callback_error)
                else RError(message)
            )
    return outcome.get("value", NULL)


def to_sexp(tree: Tree) -> Any:
    """The R object, as rpy2 holds it."""
    with _link.lock:
        return helpers()["unpack"](_send(tree))


def from_sexp(sexp: Any) -> Tree:
    """The tree of an object that rpy2 holds."""
    with _link.lock:
        return _receive(helpers()["pack_boxed"](_box(sexp)))


def _stream_to_r() -> None:
    if _link.shares_stream:
        helpers()["set_stream"](_send_elements(integers(rng.get_rng_state())))


def _stream_from_r() -> None:
    if _link.shares_stream:
        state = from_sexp(helpers()["get_stream"]())
        if state.kind != "NULL" and not np.array_equal(state.data, rng.get_rng_state()):
            rng.set_rng_state(state.data)


def _box(*items: Any) -> Any:
    from rpy2.rinterface import ListSexpVector

    return ListSexpVector(items)


def _send(tree: Tree) -> Any:
    if tree.kind == "callback":
        tree = Tree("function", _box(_r_function(tree.data)))
    attributes = (_box(_send_elements(text([k])), _send(x)) for k, x in tree.attributes.items())
    return _box(_send_elements(text([tree.kind])), _send_elements(tree), _box(*attributes))


def _send_elements(tree: Tree) -> Any:
    from rpy2 import rinterface as r

    if tree.kind in ("character", "call"):
        return r.StrSexpVector([r.NA_Character if item is None else item for item in tree.data])
    if tree.kind == "double":
        doubles = tree.data.copy()
        doubles.view(np.uint64)[np.isnan(doubles) & ~np.signbit(doubles)] = _NA_REAL_BITS
        return r.FloatSexpVector.from_memoryview(doubles.data)
    if tree.kind in ("integer", "logical"):
        vector = r.IntSexpVector if tree.kind == "integer" else r.BoolSexpVector
        return vector.from_memoryview(np.ascontiguousarray(tree.data).data)
    if tree.kind in ("list", "NULL"):
        return _box(*map(_send, tree.data))
    return tree.data


def _receive(packed: Any) -> Tree:
    kind = packed[0][0]
    attributes = {pair[0][0]: _receive(pair[1]) for pair in packed[2]}
    return Tree(kind, _receive_elements(kind, packed[1]), attributes)


def _receive_elements(kind: str, vector: Any) -> Any:
    from rpy2.rinterface import NA_Character

    if kind == "character":
        return [None if item is NA_Character else item for item in vector]
    if kind in ("integer", "logical"):
        return np.array(vector.memoryview() if len(vector) else [], dtype=np.int32)
    if kind == "double":
        doubles = np.array(vector.memoryview() if len(vector) else [], dtype=np.float64)
        is_nan = np.isnan(doubles)
        is_missing = doubles[is_nan].view(np.uint64) % 2**32 == 1954
        doubles[is_nan] = np.where(is_missing, np.nan, NOT_A_NUMBER)
        return doubles
    if kind in ("list", "NULL"):
        return [_receive(item) for item in vector]
    return vector


def _r_function(callback: Callable[[Tree], Tree]) -> Any:
    """An R function that calls Python. The callback lives as long as R holds that function."""
    for key in helpers()["take_released"]():
        del _link.callbacks[key]
    key = next(_link.callback_keys)
    _link.callbacks[key] = callback
    return helpers()["wrap_callback"](_entrance(), key)


@functools.cache  # R crashes if this object is freed
def _entrance() -> Any:
    from rpy2.rinterface import rternalize

    return rternalize(_enter_python)


def _enter_python(key: Any, arguments: Any) -> Any:
    """Run a callback. Its exception passes through R as an error, and `run` raises it again."""
    try:
        _stream_from_r()
        return _send(named_list({"value": _link.callbacks[key[0]](_receive(arguments))}))
    except BaseException as error:
        _link.callback_error = error
        return _send(named_list({"error": text([repr(error)])}))
    finally:
        _stream_to_r()
