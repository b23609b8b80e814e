"""Follow the random stream through the lines of a Python script."""

from __future__ import annotations

import random
import sys
from collections.abc import Mapping
from types import FrameType
from typing import Any

import numpy as np

from pyboot.rng import state

# Following lines is slow, so it stops at these limits in each statement.
_MOST_MOVES, _MOST_EVENTS, _MOST_SEEDS = 100, 12_000, 200
# pandas calls the first from the second only when it has to put values in another order.
_ALIGNING = {"align": "_align_for_op", "reindex": "_reindex_for_setitem"}


def position() -> list[int]:
    """Enough of the state to tell it from any other."""
    return [int(word) for word in state.get_rng_state()[:5]]


def other_streams(scope: Mapping[str, Any]) -> dict[str, Any]:
    """The states of the generators that are not R's."""
    states: dict[str, Any] = {"random": hash(random.getstate())}
    if "numpy.random" in sys.modules:
        states["np.random"] = _brief(np.random.get_state(legacy=False))
        for name, value in scope.items():
            if isinstance(value, np.random.Generator):
                states[name] = _brief(value.bit_generator.state)
            elif isinstance(value, np.random.RandomState):
                states[name] = _brief(value.get_state(legacy=False))
    return states


def _brief(generator_state: Any) -> list[Any]:
    return [x[:2].tolist() if np.ndim(x) else x for x in generator_state["state"].values()]


class DrawLog:
    """The moves of the stream in one statement, each with the line that made it."""

    current: DrawLog | None = None

    def __init__(self, filename: str) -> None:
        self.filename = filename
        self.begin()

    def begin(self) -> None:
        self.moves: list[dict[str, Any]] = []
        self.aligned_at = self.line = self.seeds = 0
        self.last = state.STREAM.fingerprint()

    def follow(self, frame: FrameType) -> None:
        """Watch the lines of `frame`, and of the script's functions."""
        self.events_left, self.last_move = _MOST_EVENTS, len(self.moves) + _MOST_MOVES
        if frame.f_code.co_filename == self.filename:
            frame.f_trace, self.line = self._on_line, frame.f_lineno
        sys.settrace(self._on_call)

    def stop(self) -> None:
        sys.settrace(None)
        self.note()
        self.line = 0

    def note(self, **marks: Any) -> None:
        now = state.STREAM.fingerprint()
        if now != self.last or marks:
            self.last = now
            lines = {"lines": [self.line, self.line]} if self.line else {}
            self.moves.append({"state": position(), **lines, **marks})

    def _on_call(self, frame: FrameType, event: str, _: Any) -> Any:
        code = frame.f_code
        if code.co_filename == self.filename:
            self.note()
            return self._on_line
        if code.co_name in _ALIGNING and frame.f_back:
            if frame.f_back.f_code.co_name == _ALIGNING[code.co_name]:
                self.aligned_at = self.aligned_at or self.line
        elif code.co_name == "_find_and_load":  # an import is no part of the statement's own work
            sys.settrace(_ignore)
            return self._on_import
        self._spend()
        return None

    def _on_import(self, frame: FrameType, event: str, _: Any) -> Any:
        if event == "return":
            sys.settrace(self._on_call)
        return self._on_import

    def _on_line(self, frame: FrameType, event: str, _: Any) -> Any:
        self.note()
        at: FrameType | None = frame.f_back if event == "return" else frame
        while at and at.f_code.co_filename != self.filename:
            at = at.f_back
        self.line = at.f_lineno if at else 0
        self._spend()
        return self._on_line

    def _spend(self) -> None:
        """Count one event, and stop following lines once the statement has reached a limit."""
        self.events_left -= 1
        if self.events_left <= 0 or len(self.moves) >= self.last_move:
            sys.settrace(None)
            self.line = 0


def _ignore(frame: FrameType, event: str, _: Any) -> None:
    return None


def set_seed(*arguments: Any, **options: Any) -> None:
    """Replaces `pyboot.set_seed`, to note the state of the stream before seeding resets it."""
    log = DrawLog.current
    if log is None or log.seeds >= _MOST_SEEDS:  # a worker process has no log
        return state.set_seed(*arguments, **options)
    tracer, caller = sys.gettrace(), sys._getframe(1)
    log.stop()
    state.set_seed(*arguments, **options)
    log.seeds += 1
    log.line = caller.f_lineno if caller.f_code.co_filename == log.filename else 0
    log.note(is_seed=True)
    if log.seeds <= 3:
        log.follow(caller)
    elif tracer is None:
        log.line = 0
    else:
        sys.settrace(tracer)
