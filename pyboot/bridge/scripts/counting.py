"""Count draws that were not seen one by one, by running the twister from the seed."""

from __future__ import annotations

import itertools

import numpy as np

from pyboot.bridge.scripts.trace import Move

_MOST_WORDS = 50_000_000  # a fraction of a second


def places_on_stream(seeded: tuple[int, ...], moves: list[Move]) -> dict[tuple[int, ...], int]:
    """How many uniforms after a fresh seed of the twister each state lies."""
    if moves[0].kinds % 100 != 3 or seeded[0] != 624:
        return {}
    key = itertools.accumulate(
        range(623), lambda x, _: (69069 * x + 1) % 2**32, initial=seeded[1] % 2**32
    )
    twister = np.random.MT19937()
    twister.state = {
        "bit_generator": "MT19937",
        "state": {"key": np.array(list(key), np.uint32), "pos": 624},
    }
    wanted: dict[tuple[int, int], list[tuple[int, ...]]] = {}
    for move in moves:
        wanted.setdefault((_tempered(move.end[1]), _tempered(move.end[2])), []).append(move.end)
    places, done = {seeded: 0}, 0
    while wanted and done < _MOST_WORDS:
        blocks = twister.random_raw((256, 624))
        for k, opening in enumerate(blocks[:, :2].tolist()):
            places |= {x: done + 624 * k + x[0] for x in wanted.pop(tuple(opening), [])}
        done += blocks.size
    return places


def _tempered(word: int) -> int:
    """The twister's output for a word of its state (Matsumoto and Nishimura, 1998)."""
    word %= 2**32
    word ^= word >> 11
    word ^= (word << 7) & 0x9D2C5680
    word ^= (word << 15) & 0xEFC60000
    return word ^ (word >> 18)
