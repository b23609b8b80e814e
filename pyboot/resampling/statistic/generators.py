"""NumPy's and Python's random generators, from which a user's function may draw instead of ours."""

from __future__ import annotations

import hashlib
import pickle
import random
from collections.abc import Mapping
from typing import Any

import numpy as np

from pyboot.resampling.statistic.reach import Reach

_NUMPY_GLOBAL, PYTHON_GLOBAL = "<numpy.random>", "<random>"


class Generators:
    """The two global generators and those in a function's reach, by name, and their states."""

    def __init__(self, function: Any, arguments: Mapping[str, Any]) -> None:
        self._generators: dict[str, Any] = {_NUMPY_GLOBAL: np.random, PYTHON_GLOBAL: random}
        kinds = np.random.BitGenerator | np.random.RandomState | random.Random
        for name, value in Reach(function, arguments, into_libraries=True).values.items():
            if isinstance(value, np.random.Generator):
                self._generators[name] = value.bit_generator
            elif isinstance(value, kinds) and not isinstance(value, random.SystemRandom):
                self._generators[name] = value

    def states(self) -> dict[str, Any]:
        return {name: _state(each) for name, each in self._generators.items()}

    def restore(self, states: Mapping[str, Any]) -> None:
        for name, generator in self._generators.items():
            _set_state(generator, states[name])

    def seeds(self) -> dict[str, bytes]:
        """A digest of each one's state, so that the user's seed decides the workers' draws."""
        states = self.states().items()
        return {name: hashlib.sha256(pickle.dumps(state)).digest() for name, state in states}

    def reseed(self, seeds: Mapping[str, bytes], replicate: int) -> None:
        """Give each a stream that depends only on its seed, its name and the replicate."""
        for name, generator in self._generators.items():
            key = seeds.get(name, seeds[_NUMPY_GLOBAL]) + f"{name} {replicate}".encode()
            _seed(generator, hashlib.sha256(key).digest())

    def drawn_since_reseed(self, seeds: Mapping[str, bytes], replicate: int) -> set[str]:
        """The names of those that have drawn. Seeding again is quicker than reading the states."""
        now = {name: _next_draw(generator) for name, generator in self._generators.items()}
        self.reseed(seeds, replicate)
        return {name for name, each in self._generators.items() if _next_draw(each) != now[name]}

    def advance(self, names: set[str]) -> None:
        """Move these on, or the next run would start from the same seeds."""
        for name in sorted(names & self._generators.keys()):
            _next_draw(self._generators[name])


def _state(generator: Any) -> Any:
    if isinstance(generator, np.random.BitGenerator):
        return generator.__getstate__()  # unlike .state, it covers spawn()
    return generator.getstate() if hasattr(generator, "getstate") else generator.get_state(False)


def _next_draw(generator: Any) -> Any:
    if isinstance(generator, np.random.BitGenerator):
        return generator.random_raw(), getattr(generator.seed_seq, "n_children_spawned", 0)
    return generator.random()


def _set_state(generator: Any, state: Any) -> None:
    if hasattr(generator, "setstate"):  # Python's
        generator.setstate(state)
    elif hasattr(generator, "set_state"):  # NumPy's old kind
        generator.set_state(state)
    else:
        generator.__setstate__(state)


def _seed(generator: Any, digest: bytes) -> None:
    words = np.frombuffer(digest, "<u4")
    if isinstance(generator, np.random.BitGenerator):
        _set_state(generator, _state(type(generator)(words)))
    else:
        generator.seed(digest if hasattr(generator, "getstate") else words)
