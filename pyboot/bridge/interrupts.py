"""Make Ctrl-C stop R.

While R runs, Python sees the signal only inside one of rpy2's callbacks or finalizers, which would
swallow a KeyboardInterrupt. So the signal is noted, R is stopped when it next polls for events, and
the exception is raised once R has returned.
"""

from __future__ import annotations

import contextlib
import signal
import threading
from collections.abc import Iterator
from typing import Any


class _Deferral:
    """A signal handler that only takes note."""

    pressed = False
    told_r = False

    def __call__(self, *_: object) -> None:
        self.pressed, self.told_r = True, False

    def poll(self) -> None:
        if self.pressed and not self.told_r:
            self.told_r = True
            raise KeyboardInterrupt  # rpy2 turns this into R's interrupt


def _current_handler() -> Any:
    is_main = threading.current_thread() is threading.main_thread()
    return signal.getsignal(signal.SIGINT) if is_main else None


@contextlib.contextmanager
def _handled_by(handler: Any) -> Iterator[None]:
    before = signal.signal(signal.SIGINT, handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)


@contextlib.contextmanager
def deferred() -> Iterator[None]:
    """Raise KeyboardInterrupt only at the block's end. A program's own handler is left alone."""
    if _current_handler() is not signal.default_int_handler:
        yield
        return
    deferral = _Deferral()
    try:
        with _handled_by(deferral):
            yield
    finally:
        if deferral.pressed:
            raise KeyboardInterrupt from None


def immediate() -> contextlib.AbstractContextManager[None]:
    """Undo `deferred` for a Python function that R calls."""
    is_deferred = isinstance(_current_handler(), _Deferral)
    return _handled_by(signal.default_int_handler) if is_deferred else contextlib.nullcontext()


@contextlib.contextmanager
def stopping_r(allowed: bool = True) -> Iterator[None]:
    """Say whether R may be stopped. It crashes if that happens while rpy2 converts a value."""
    from rpy2.rinterface_lib import callbacks

    handler, before = _current_handler(), callbacks.processevents
    if isinstance(handler, _Deferral):
        callbacks.processevents = handler.poll if allowed else lambda: None
    try:
        yield
    finally:
        callbacks.processevents = before
