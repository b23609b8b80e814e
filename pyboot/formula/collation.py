"""The order in which R sorts text in an English locale, whatever this computer's locale is.

It follows the Unicode Collation Algorithm: compare the letters first, then their accents, and only
then their case, lower before upper.
"""

from __future__ import annotations

import functools
import unicodedata

_SIGNS = "\t\n\v\f\r _-–—,;:!¡?¿.'‘’\"“”«»()[]{}§¶@*/\\&#%‰†•`´^°©®+±÷×<=>¬|~−≤≥¢$£¥€"
_ACCENTS = "\u0301\u0300\u0306\u0302\u030c\u030a\u0308\u030b\u0303\u0307\u0338\u0327\u0328\u0304"
# Letters that Unicode does not decompose, but sorts as a plain letter or pair with a mark.
_SPELLED_OUT = str.maketrans(
    {"ß": "s\u0335s", "æ": "a\u0335e", "œ": "o\u0335e", "ø": "o\u0338"}
    | {"ł": "l\u0335", "đ": "d\u0335", "ð": "d\u0336", "ħ": "h\u0335"}
)


@functools.lru_cache(maxsize=4096)
def collation_key(text: str) -> tuple[object, ...]:
    """A key for ``sorted``: punctuation, then digits, then a A b B."""
    letters, accents, cases = [], [], []
    for character in unicodedata.normalize("NFKD", text):
        for part in character.lower().translate(_SPELLED_OUT):
            if unicodedata.combining(part):
                accents.append(_ACCENTS.index(part) + 1 if part in _ACCENTS else ord(part))
            else:
                letters.append(_rank(part))
                accents.append(0)
                cases.append(character.isupper())
    return letters, accents, cases, text


def _rank(character: str) -> tuple[int, float]:
    if character in _SIGNS:
        return 0, _SIGNS.index(character)
    if character == "ı":
        return 2, ord("i") + 0.5
    return 2 if character.isalnum() else 1, ord(character)
