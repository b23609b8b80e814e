"""Which statement of the port stands for which of R's: by their words, and by their place."""

from __future__ import annotations

import bisect
import functools
import re
from collections.abc import Iterable, Mapping

from pyboot.bridge.scripts.trace import Step

_WORD = {
    "R": re.compile(r"[^\W\d][\w.]*|\d+(?:\.\d+)?"),
    "Python": re.compile(r"[^\W\d]\w*|\d+(?:\.\d+)?"),
}
_FORMAT = re.compile(r"\\[nt]|%[-+ \d.]*[dfgse]|:[<>,\d.]+[dfge%]?(?=\})|\bf(?=[\"'])")
_TARGET = re.compile(r"^\s*[\w.]+\s*(<-|=(?!=))")
_GRAMMAR = re.compile(
    "pb|np|pd|print|cat|c|array|asarray|sprintf|paste0?|format|round|function|lambda|def|return|in"
    "|for|range|tonumpy|iloc|loc|float|int|axis|true|false|sep|digits|message|math|data|0|1"
)
_SYNONYMS = {"std": "sd", "len": "length", "nrow": "length", "reshape": "matrix", "tile": "rep"}
_SYNONYMS |= {"repeat": "rep", "arange": "seq", "linspace": "seq", "normal": "rnorm"}
_SYNONYMS |= {"uniform": "runif", "choice": "sample", "sampleint": "sample", "readcsv2": "readcsv"}


def plain_name(name: str) -> str:
    """What ``p.value``, ``p_value`` and ``pValue`` have in common."""
    return re.sub(r"[\W_]", "", name).lower()


@functools.lru_cache(maxsize=4096)
def _words(code: str, language: str) -> frozenset[str]:
    words = (plain_name(word) for word in _WORD[language].findall(_FORMAT.sub(" ", code)))
    return frozenset(_SYNONYMS.get(word, word) for word in words if not _GRAMMAR.fullmatch(word))


def overlap(first: Iterable[str], second: Iterable[str]) -> float:
    """Dice's coefficient, from 0 to 1."""
    first, second = set(first), set(second)
    return 2 * len(first & second) / max(1, len(first) + len(second))


def code_likeness(r_code: str, port_code: str, r_names: Mapping[str, str]) -> float:
    """`r_names` has R's name for each variable that the port has renamed."""
    theirs = _words(r_code, "R")
    ours = _words(port_code, "Python")
    return overlap(theirs, (word if word in theirs else r_names.get(word, word) for word in ours))


class Alignment:
    """The longest chain, in order on both sides, of pairs of steps known to correspond."""

    def __init__(self, pairs: Iterable[tuple[Step, Step]], r_names: Mapping[str, str]) -> None:
        self.r_names = dict(r_names)
        chains: list[list[tuple[int, int]]] = []
        for pair in sorted({(r.number, port.number) for r, port in pairs}):
            length = bisect.bisect_right(chains, pair[1], key=lambda chain: chain[-1][1])
            chains[length : length + 1] = [[*(chains[length - 1] if length else []), pair]]
        self.chain = chains[-1] if chains else []

    def distance(self, r: Step, port: Step) -> int:
        """By how many statements `port` lies outside the stretch where `r` belongs."""
        before = bisect.bisect_left(self.chain, (r.number, -1))
        after = bisect.bisect_left(self.chain, (r.number + 1, -1))
        low = self.chain[before - 1][1] if before else 0
        high = self.chain[after][1] if after < len(self.chain) else port.number
        return max(low - port.number, port.number - high, 0)

    def likeness(self, r: Step, port: Step) -> float:
        """The best likeness of the statements: alone, with their functions, or without targets."""
        bare = _TARGET.sub("", r.own_code), _TARGET.sub("", port.own_code)
        readings = (r.own_code, port.own_code), (r.code, port.code), bare
        return max(code_likeness(*reading, self.r_names) for reading in readings)
