"""Carry trees into the embedded R and back, with R's conditions and the shared random stream."""

from __future__ import annotations

import atexit
import contextlib
import functools
import itertools
import sys
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pyboot import rng
from pyboot.bridge import interrupts
from pyboot.bridge.session import RError, RWarning, helpers, missing_package
from pyboot.bridge.tree import NOT_A_NUMBER, NULL, Tree, integers, named_list, text
from pyboot.core.errors import warn

_NA_REAL_BITS = np.uint64(0x7FF00000000007A2)  # the NaN whose low word is 1954


@dataclass
class _SharedWithR:
    """What the two languages share. R is single-threaded, so one thread at a time holds it."""

    lock: threading.RLock = field(default_factory=threading.RLock)
    callbacks: dict[int, Callable[[Tree], Tree]] = field(default_factory=dict)
    callback_keys: Iterator[int] = field(default_factory=itertools.count)
    callback_error: BaseException | None = None


_shared = _SharedWithR()
_shares_stream = ContextVar("shares_stream", default=False)


@dataclass(eq=False)
class Handle:
    """An object that stays in R. It pickles as R's own bytes, and is read again on first use.

    rpy2's unpickling would crash a process in which R has not started, such as a worker.
    """

    box: Any = None
    serialized: bytes = b""

    def opened(self) -> Any:
        """The R list that holds the object."""
        if self.box is None:
            read = helpers()["deserialized"]
            self.box = read(_send_elements(integers(np.frombuffer(self.serialized, np.uint8))))
        return self.box

    def __reduce__(self) -> Any:
        if self.box is None:
            return Handle, (None, self.serialized)
        with _shared.lock:
            octets = _receive_elements("integer", helpers()["serialized"](self.box))
        return Handle, (None, octets.astype(np.uint8).tobytes())


@contextlib.contextmanager
def sharing_stream(shared: bool = True) -> Iterator[None]:
    """Inside, each passage between the languages takes the generator's state along."""
    token = _shares_stream.set(shared)
    try:
        yield
    finally:
        _shares_stream.reset(token)


def run(task: str, *arguments: Tree, quiet: bool = False) -> Tree:
    """Call a function of ``helpers.R``, and raise R's conditions as Python's."""
    with _shared.lock:
        scope = helpers()
        _shared.callback_error = None
        with interrupts.deferred():
            outcome = _exchange(scope["run"], scope[task], arguments)
        failure = _failure(outcome, _shared.callback_error)
        _shared.callback_error = None
    try:
        if not quiet:
            sys.stderr.writelines(outcome["messages"].data)
            for message, count in Counter(outcome["warnings"].data).items():
                warn(message, RWarning, count)
    finally:  # a warning made an error must not hide the real one
        if failure is not None:
            raise failure
    return outcome.get("value", NULL)


def _exchange(runner: Any, task: Any, arguments: tuple[Tree, ...]) -> dict[str, Tree]:
    """Run a task in R. This is a function so that rpy2's objects are freed with Ctrl-C deferred."""
    packed = _send(Tree("list", list(arguments)))
    _stream_to_r()
    with interrupts.stopping_r():
        reply = runner(task, packed)
    _stream_from_r()
    return _receive(reply).entries()


def _failure(outcome: Mapping[str, Tree], raised: BaseException | None) -> BaseException | None:
    """The exception for what stopped R, given the last one that a callback `raised`."""
    if "interrupted" in outcome:
        return KeyboardInterrupt()
    if "package" in outcome:
        return missing_package(outcome["package"].data[0])
    if "error" not in outcome:
        return None
    message = outcome["error"].data[0]
    return raised if raised is not None and message == repr(raised) else RError(message)


def to_sexp(tree: Tree) -> Any:
    """The R object, as rpy2 holds it."""
    with _shared.lock:
        return helpers()["unpack"](_send(tree))


def from_sexp(sexp: Any) -> Tree:
    """The tree of an object that rpy2 holds."""
    with _shared.lock:
        return _receive(helpers()["pack_boxed"](_box(sexp)))


def _stream_to_r() -> None:
    if _shares_stream.get():
        helpers()["set_stream"](_send_elements(integers(rng.get_rng_state())))


def _stream_from_r() -> None:
    if _shares_stream.get():
        state = from_sexp(helpers()["get_stream"]())
        if state.kind != "NULL" and not np.array_equal(state.data, rng.get_rng_state()):
            rng.set_rng_state(state.data)


def _box(*items: Any) -> Any:
    from rpy2.rinterface import ListSexpVector

    return ListSexpVector(items)


def _send(tree: Tree) -> Any:
    if tree.kind == "callback":
        tree = Tree("function", Handle(_box(_r_function(tree.data))))
    if tree.contrasts is not None:
        tree = tree.having({"contrasts": tree.contrasts})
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
    return tree.data.opened()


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
    return Handle(vector)


def _r_function(callback: Callable[[Tree], Tree]) -> Any:
    """An R function that calls Python. The callback lives as long as R holds that function."""
    for key in helpers()["take_released"]():
        del _shared.callbacks[key]
    key = next(_shared.callback_keys)
    _shared.callbacks[key] = callback
    return helpers()["wrap_callback"](_entrance(), key)


@functools.cache  # R crashes if this object is freed
def _entrance() -> Any:
    from rpy2.rinterface import rternalize

    atexit.register(_entrance.cache_clear)  # rpy2 cannot free it once its modules are gone
    return rternalize(_enter_python)


@interrupts.stopping_r(False)
def _enter_python(key: Any, arguments: Any) -> Any:
    """Run a callback. Its exception passes through R as an error, and `run` raises it again."""
    try:
        _stream_from_r()
        given = _receive(arguments)
        with interrupts.immediate():
            value = _shared.callbacks[key[0]](given)
        return _send(named_list({"value": value}))
    except KeyboardInterrupt:
        return _send(named_list({"interrupted": integers(1)}))
    except BaseException as error:
        _shared.callback_error = error
        return _send(named_list({"error": text([repr(error)])}))
    finally:
        _stream_to_r()
