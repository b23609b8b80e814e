"""What can be wrong with a column of text: it holds numbers, or one label in several spellings.

Both checks look only at the distinct values and are cached, since a bootstrap repeats them.
"""

from __future__ import annotations

import functools
import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from pyboot.core.errors import PybootValueError, describe, warn

# A designed factor seldom has more levels than this, or more than this share of the rows.
_FEW_LEVELS = 10
_MOSTLY_DISTINCT = 0.6

_PLAIN_NUMBER = re.compile(r"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
_WHOLE_NUMBER = re.compile(r"[-+]?[0-9]+(\.0*)?")
_WRITTEN_NUMBER = re.compile(
    r"""
    \(? [-+−–]? \s?                                       # accountants put negatives in brackets
    (?P<currency> [A-Z]{0,2}[$€£¥₹] | (USD|EUR|GBP|CHF)\s )? \s? [-+−–]?
    (?P<digits>
        \d{1,3} (?P<mark>[,.'’\s]) (\d{2,3} (?P=mark))* \d{3} ([.,]\d+)?    # 1,234.5 or 1.234,5
        | \d+ ([.,]\d+)? | [.,]\d+
    )
    ([eE][-+]?\d+)? -? \)?
    (?P<unit> \s? (?!(st|nd|rd|th)$) ([^\W\d_]|[%‰°$€£¥₹]) [\w/°%^.]{0,11} )?    # but not 2nd
    """,
    re.VERBOSE,
)
# Whatever surrounds it, as in "<12.5", "12 sq ft" or "Rs. 1,200", but not a code such as "P012".
_HAS_NUMBER = re.compile(r"\W*(kr\W+|Rs\W+)?[1-9].*|.*\d[.,]\d.*")
_MISSING_MARK = re.compile(r"[-–—.?*_]*|n[./]?a\.?|n\.?d\.?|nan|<na>|null|missing|#[a-z/0]+[!?]?")


class _Cell(NamedTuple):
    """How one distinct text reads as a number."""

    text: str
    is_plain: bool  # pandas would read it as it is
    is_whole: bool
    unit: str

    @property
    def may_be_code(self) -> bool:
        """Whether it looks like "4", "0.5" or "2b", as labels often do."""
        return self.is_plain or (self.is_whole and len(self.unit) == 1 and self.unit.isalpha())


@functools.lru_cache(maxsize=4096)
def _as_cell(text: str) -> _Cell | None:
    """None for text that is not a number in any common notation."""
    if _PLAIN_NUMBER.fullmatch(text.strip()):
        return _Cell(text, True, bool(_WHOLE_NUMBER.fullmatch(text.strip())), "")
    written = _WRITTEN_NUMBER.fullmatch(unicodedata.normalize("NFKC", text).strip())
    if written is None:
        return None
    unit = written["unit"] or written["currency"] or ""
    return _Cell(text, False, written["digits"].isdecimal(), unit)


@functools.lru_cache(maxsize=32)
def _holds_numbers(levels: tuple[str, ...], n_rows: int) -> bool:
    """Whether text is more likely a measurement that was read wrongly than a set of labels."""
    cells = [cell for cell in map(_as_cell, levels) if cell is not None]
    others = [text for text in levels if _as_cell(text) is None]
    words = [text for text in others if not _MISSING_MARK.fullmatch(text.strip().casefold())]
    with_number = sum(1 for text in levels if _HAS_NUMBER.fullmatch(text))
    if words and with_number > max(_FEW_LEVELS, _MOSTLY_DISTINCT * n_rows):
        return True
    if len(levels) == 2 and all(cell.unit for cell in cells):  # numbers would give the same fit
        return False
    if len(cells) < 2 or len(words) > max(1, len(cells) // 4):
        return False
    is_many, is_distinct = len(cells) > _FEW_LEVELS, len(cells) > _MOSTLY_DISTINCT * n_rows
    if is_many and is_distinct and not any(re.match(r"0\d", cell.text) for cell in cells):
        return True
    if (is_many or is_distinct) and not all(cell.is_whole for cell in cells):
        return True
    if len({cell.unit.strip() for cell in cells} - {""}) > 1:  # as in "1 low" and "2 high"
        return False
    if words:  # a stray cell among many numbers, but not "0", "1" and "more"
        return is_many
    return bool(others) or not all(cell.may_be_code for cell in cells)


def refuse_numbers_as_text(label: str, levels: tuple[str, ...], n_rows: int) -> None:
    """Refuse a regressor that would get a coefficient for each of its numbers."""
    if _holds_numbers(levels, n_rows):
        cell, cure = offending_cell(levels)
        raise PybootValueError(
            f"{label} seems to hold numbers, but is text, with cells such as {describe(cell)}. "
            f"{cure} If its {len(levels)} values are labels, write factor({label})."
        )


def offending_cell(levels: tuple[str, ...]) -> tuple[str, str]:
    """The value that most likely kept a column from being read as numbers, and the cure."""
    convert = "Convert the column first, as with pandas.to_numeric."
    cells = [cell for cell in map(_as_cell, levels) if cell is not None]
    others = [text for text in levels if _as_cell(text) is None]
    if len(dressed := list(filter(_HAS_NUMBER.fullmatch, others))) > _FEW_LEVELS:
        return dressed[0], "Take the numbers out with .str.extract, or count dates from an origin."
    if not cells:
        return next(iter(others), ""), convert
    if others:
        marks = f"na_values=[{describe(others[0])}]"
        return others[0], f"Correct that cell or, if it means missing, read the file with {marks}."
    written = [cell for cell in cells if not cell.is_plain]
    if not written:
        return cells[0].text, convert
    cell = next((cell for cell in written if cell.unit), written[0])
    if cell.unit:
        return cell.text, f"Remove the unit, as with .str.replace({cell.unit!r}, ''). {convert}"
    if re.search(r"\d[,'’\s]\d|^,", cell.text):
        return cell.text, (
            'Read the file with decimal="," for a decimal comma, and with thousands= for a mark '
            "between thousands."
        )
    return cell.text, f"Write it with plain digits and any minus sign as a leading '-'. {convert}"


@functools.lru_cache(maxsize=4096)
def _bare_spelling(text: str) -> str:
    """Text without what a reader overlooks: case, spacing, invisible signs and a final period."""
    spaced = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    return "".join(filter(str.isprintable, spaced)).strip().removesuffix(".")


@functools.lru_cache(maxsize=32)
def lookalikes(levels: tuple[str, ...]) -> tuple[tuple[str, ...], ...]:
    """The groups of levels that are probably one label, typed in several ways."""
    groups: dict[str, list[str]] = {}
    for level in levels:
        groups.setdefault(_bare_spelling(level), []).append(level)
    return tuple(tuple(group) for group in groups.values() if len(group) > 1)


def warn_of_lookalikes(label: str, groups: Iterable[tuple[str, ...]]) -> None:
    """Name the first few groups from `lookalikes`, if there are any."""
    shown = [" and ".join(map(_visibly, group)) for group in groups]
    if shown:
        warn(
            f"{label} has levels that differ only in case, spacing, a final period or Unicode "
            f"form: {'; '.join(shown[:5])}. They count as different, as in R. To merge them, clean "
            'the column first, as with .str.normalize("NFKC").str.strip().str.lower().'
        )


def _visibly(text: str) -> str:
    """Text in quotes, with escapes if it would print just like its usual Unicode form."""
    return repr(text) if unicodedata.is_normalized("NFC", text) else ascii(text)
