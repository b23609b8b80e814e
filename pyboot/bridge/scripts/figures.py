"""The numbers in what a script printed, each with the precision that it was printed to."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from pyboot.bridge.scripts.likeness import plain_name
from pyboot.bridge.scripts.precision import stated_precision
from pyboot.bridge.scripts.trace import Step

_MOST_FIGURES = 2000  # of one statement
_FIGURE = re.compile(
    r"(?<![\w.])(?:(?P<bound><\s*)?(?P<number>-?(?:\d{1,3}(?:,\d{3})+(?![\d,])|\d+|(?=\.\d))"
    r"(?:\.(?P<decimals>\d*))?(?:[eE](?P<power>[-+]?\d{1,3}))?)(?P<percent> ?%)?(?!\d)"
    r"|(?P<word>NA|NaN|nan|-?[Ii]nf|TRUE|True|FALSE|False)\b)"
)
_CAPTION = re.compile(r"([^\W\d][\w.^-]*)(?: is| was| of)?[\s:=(\[\"']*$")
_WORDS = {"na": math.nan, "true": 1.0, "false": 0.0}
_NOT_RESULTS = re.compile(
    r"^ *(?:Call:|CALL :)(?:[^\n]*\S[^\n]*|\s*\n[^\n]*)(?:\n {2,}\S[^\n]*)*"  # the source of a call
    r"|^(?:data: |Statistic: |Signif\. codes|# |\[\d+ rows x |Levels: |Categories \()[^\n]*"
    r"|^t\d+\*.*index=\d+|\b(?:Length|Name|dtype): \S+|\b0x[0-9a-f]+|\x1b\[[\d;]*m"
    r"|^ *\[+\d+\]+(?= |$)(?=.|\n\[1\])|\[\d+,\]|\[,\d+\]|\b\d(?:st|rd) Qu|shape=\(.*?\)"
    r"|\([-+\d.eIinf]+, ?[-+\d.eIinf]+\]|\[[-+\d.eIinf]+, ?[-+\d.eIinf]+\)"  # the classes of cut()
    r"|\b\d{4}-\d\d-\d\d\b|\b\d+:\d\d:\d\d\b",
    re.MULTILINE,
)


@dataclass(eq=False)
class PrintedLine:
    step: Step
    text: str
    words: frozenset[str]
    figures: list[Figure] = field(default_factory=list)

    @property
    def results(self) -> list[Figure]:
        return [figure for figure in self.figures if not figure.is_label]


@dataclass(eq=False)
class Figure:
    line: PrintedLine
    text: str
    value: float
    slack: float  # half a unit in its last place
    digits: int  # significant ones
    caption: str = ""  # the word just before it
    is_percent: bool = False
    is_label: bool = False  # of a row or a section, or a bound: the other side may well lack it
    has_stated_slack: bool = False  # the code says how it was rounded

    @property
    def is_whole(self) -> bool:
        return self.text.lstrip("-").isdigit()

    def set_slack(self, stated: float) -> None:
        """Trailing zeros are often dropped, so 2 or 2.0 may stand for 2.000."""
        if not self.text.isalpha():  # as NA and TRUE are
            self.slack = min(self.slack or 0.5, stated)
        self.has_stated_slack = stated < 0.5


def printed_lines(step: Step) -> list[PrintedLine]:
    """The lines of a statement's output that hold numbers."""
    quoted = " ".join(re.findall(r"\"[^\"\n]*\"|'[^'\n]*'", step.code))
    wording = re.sub(r"\{.*?\}|%[-+\d.]*[dfgse]", " ", quoted)
    literals = {found["number"] for found in _FIGURE.finditer(wording)} - {None}
    texts = _NOT_RESULTS.sub("", step.printed).splitlines()
    lines, count, precision = [], 0, stated_precision(step) if texts else None
    for text in texts:
        words = re.findall(r"[^\W\d_]+", _FIGURE.sub(" ", text).lower())
        line = PrintedLine(
            step, " ".join(text.split()), frozenset(words) - {"np", "float", "array"}
        )
        line.figures = list(_figures(line, text, literals, in_table=len(texts) > 1))
        if precision:
            for figure in line.figures:
                figure.set_slack(precision.slack(figure.value))
        if line.figures and count < _MOST_FIGURES:
            lines.append(line)
            count += len(line.figures)
    return lines


def _figures(line: PrintedLine, text: str, literals: set[str], in_table: bool) -> Iterator[Figure]:
    matches = list(_FIGURE.finditer(text))
    is_header = in_table and [m[0] for m in matches] == text.split() == _counting(len(matches))
    for found in matches[:_MOST_FIGURES]:
        before = _CAPTION.search(text, max(0, found.start() - 40), found.start())
        caption = plain_name(before[1]) if before else ""
        if word := found["word"]:
            value = _WORDS[word.lower()] if word.lower() in _WORDS else float(word)
            yield Figure(line, word, value, 0, 0, caption)
            continue
        number = found["number"].replace(",", "")
        value = float(number)
        digits = len(re.sub(r"\D", "", number.lower().partition("e")[0]).lstrip("0"))
        slack = 0.5 * 10.0 ** min(int(found["power"] or 0) - len(found["decimals"] or ""), 300)
        if not found["decimals"] and abs(value) < 10 and not found["power"]:
            slack = 0  # a count, and no rounded figure
        elif found["power"] and not found["decimals"] and line.step.script.language == "R":
            digits = 1
        is_row_name = in_table and found.start() == 0 and number.isdigit() and len(matches) > 1
        is_level = bool(found["percent"]) and value in (2.5, 5, 25, 50, 75, 90, 95, 97.5, 99, 100)
        is_label = found["bound"] or number in literals or is_row_name or is_level or is_header
        yield Figure(
            line, number, value, slack, digits, caption, bool(found["percent"]), bool(is_label)
        )


def _counting(count: int) -> list[str]:
    """pandas' default names of columns."""
    return [str(k) for k in range(count)] if count > 1 else []
