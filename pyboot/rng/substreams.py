"""Streams that do not overlap, by jumping ahead in L'Ecuyer's generator.

L'Ecuyer, Simard, Chen and Kelton (2002), An object-oriented random-number package with many long
streams and substreams, Operations Research 50, 1073-1075.
"""

from __future__ import annotations

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyboot.core.errors import bad_value
from pyboot.rng.state import LECUYER, LECUYER_MODULI, as_state, reseed_from_draw
from pyboot.rng.stream_kernel import Stream

# The last row of each component's transition matrix; the other rows shift the state along.
_RECURRENCES = ((-810728, 1403580, 0), (-1370589, 0, 527612))
_STREAM_DOUBLINGS, _SUBSTREAM_DOUBLINGS = 127, 76


def nextRNGStream(seed: Any) -> NDArray[np.int32]:
    """The L'Ecuyer state 2^127 draws further on. R: ``parallel::nextRNGStream``.

    Parameters
    ----------
    seed : array_like of int
        A state of the kind "L'Ecuyer-CMRG", from `get_rng_state`.

    Examples
    --------
    >>> with pb.with_seed(1, kind="L'Ecuyer-CMRG"):
    ...     pb.nextRNGStream(pb.get_rng_state())[:3]
    array([     10407,    4246464, -231956060], dtype=int32)
    """
    return _jump(_as_lecuyer_state(seed), _STREAM_DOUBLINGS)


def nextRNGSubStream(seed: Any) -> NDArray[np.int32]:
    """The L'Ecuyer state 2^76 draws further on. R: ``parallel::nextRNGSubStream``.

    Parameters
    ----------
    seed : array_like of int
        A state of the kind "L'Ecuyer-CMRG", from `get_rng_state`.

    Examples
    --------
    >>> with pb.with_seed(1, kind="L'Ecuyer-CMRG"):
    ...     pb.set_rng_state(pb.nextRNGSubStream(pb.get_rng_state()))
    ...     pb.runif(2)
    array([0.91583144, 0.1484848 ])
    """
    return _jump(_as_lecuyer_state(seed), _SUBSTREAM_DOUBLINGS)


def independent_states(state: NDArray[np.int32], count: int) -> NDArray[np.int32]:
    """The states of `count` successive L'Ecuyer streams, seeded by a draw from `state`."""
    stream = Stream()
    stream.load(state)
    # Even from L'Ecuyer's own generator: jumps from two nearby states would give two runs the same
    # streams, a few draws apart.
    reseed_from_draw(stream, LECUYER)
    start = stream.state()
    states = np.empty((count, 7), np.int32)
    for row in range(count):
        states[row] = start = _jump(start, _STREAM_DOUBLINGS)
    return states


def _as_lecuyer_state(seed: Any) -> NDArray[np.int32]:
    state = as_state("seed", seed)
    if state[0] % 100 != LECUYER:
        fix = 'Call set_seed(..., kind="L\'Ecuyer-CMRG") before get_rng_state().'
        raise bad_value("seed", "be a state of L'Ecuyer's generator", seed, fix)
    return state


def _jump(state: NDArray[np.int32], doublings: int) -> NDArray[np.int32]:
    words = state.view(np.uint32).astype(object)  # Python's integers, whose products cannot wrap
    for component, half in enumerate((slice(1, 4), slice(4, 7))):
        words[half] = _transition(component, doublings) @ words[half] % LECUYER_MODULI[component]
    return words.astype(np.uint32).view(np.int32)


@functools.cache
def _transition(component: int, doublings: int) -> NDArray[Any]:
    """The matrix that advances one component by 2 ** doublings draws."""
    matrix = np.array([(0, 1, 0), (0, 0, 1), _RECURRENCES[component]], dtype=object)
    for _ in range(doublings):
        matrix = matrix @ matrix % LECUYER_MODULI[component]
    return matrix
