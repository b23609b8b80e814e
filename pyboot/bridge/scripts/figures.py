"""The numbers in what a script printed, each with the precision that it was printed to."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from pyboot.bridge.scripts.likeness import plain_name
from pyboot.bridge.scripts.trace import Step

_MOST_FIGURES = 2000  # of one statement
_FIGURE = re.compile(
    r"(?<![\w.])(?:(?P<bound><\s*)?(?P<number>-?(?:\d{1,3}(?:,\d{3})+(?![\d,])|\d+|(?=\.\d))"
    r"(?:\.(?P<decimals>\d*))?(?:[eE](?P<power>[-+]?\d{1,3}))?)(?P<percent> ?%)?(?!\d)"
    r"|(?P<word>NA|NaN|nan|-?[Ii]nf|TRUE|True|FALSE|False)\b)"
)
_CAPTION = re.compile(r"([^\W\d][\w.^-]*)(?: is| was| of)?[\s:=(\[\"']*$")
_WORDS = {"na": math.nan, "true": 1.0, "false": 0.0}
_NUMPY_WORDS = {"np", "float", "array"}  # as in np.float64(0.5)
_NOT_RESULTS = re.compile(
    r"^ *(?:Call:|CALL :)(?:[^\n]*\S[^\n]*|\s*\n[^\n]*)(?:\n {2,}\S[^\n]*)*"  # the source of a call
    r"|^(?:data: |Statistic: |Signif\. codes|# |\[\d+ rows x |Levels: |Categories \()[^\n]*"
    r"|^t\d+\*.*index=\d+|\b(?:Length|Name|dtype): \S+|\b0x[0-9a-f]+|\x1b\[[\d;]*m"
    r"|^ *\[+\d+\]+(?= |$)(?=.|\n\[1\])|\[\d+,\]|\[,\d+\]|\b\d(?:st|rd) Qu|shape=\(.*?\)"
    r"|\([-+\d.eIinf]+, ?[-+\d.eIinf]+\]|\[[-+\d.eIinf]+, ?[-+\d.eIinf]+\)"  # the classes of cut()
    r"|\b\d{4}-\d\d-\d\d\b|\b\d+:\d\d:\d\d\b",
    re.MULTILINE,
)
_ARGUMENTS = r"(?:[^()]|\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))*"
# round(x, 3), x.round(3) and signif(x, 3); %.3f and %.3g; {x:.3f} and {x:.3g}
_CALL = re.compile(rf"\b(round|signif)(?=\((?:{_ARGUMENTS},)?\s*(\d+)\))")
_FORMAT = re.compile(r"(?:%|:(?=[^{}]*\}))\d*\.(\d+)([fg])")
_ANY_ROUNDING = re.compile(
    r"round|signif|format|digits|prettyNum|%[-+ \d.*]*[dfgeGE]|:(?=[^{}]*\})"
)
_OPTIONS = re.compile(r"options\(|use_digits|set_option")
_R_DIGITS, _NUMPY_DECIMALS = 7, 8


@dataclass(eq=False)
class PrintedLine:
    step: Step
    text: str
    words: frozenset[str]
    figures: list[PrintedFigure] = field(default_factory=list)

    @property
    def results(self) -> list[PrintedFigure]:
        return [figure for figure in self.figures if not figure.is_label]


@dataclass(eq=False)
class PrintedFigure:
    line: PrintedLine
    text: str
    value: float
    slack: float  # half a unit in its last place
    digits: int  # significant ones
    caption: str = ""  # the word just before it
    is_percent: bool = False
    is_label: bool = False  # a row's name, a level or a bound, which the other side may lack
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
    lines, count, precision = [], 0, _stated_precision(step) if texts else None
    for text in texts:
        words = re.findall(r"[^\W\d_]+", _FIGURE.sub(" ", text).lower())
        line = PrintedLine(step, " ".join(text.split()), frozenset(words) - _NUMPY_WORDS)
        line.figures = list(_figures(line, text, literals, in_table=len(texts) > 1))
        if precision:
            for figure in line.figures:
                figure.set_slack(precision.slack(figure.value))
        if line.figures and count < _MOST_FIGURES:
            lines.append(line)
            count += len(line.figures)
    return lines


def _figures(
    line: PrintedLine, text: str, literals: set[str], in_table: bool
) -> Iterator[PrintedFigure]:
    matches = list(_FIGURE.finditer(text))
    is_header = in_table and [m[0] for m in matches] == text.split() == _counting(len(matches))
    for found in matches[:_MOST_FIGURES]:
        before = _CAPTION.search(text, max(0, found.start() - 40), found.start())
        caption = plain_name(before[1]) if before else ""
        if word := found["word"]:
            value = _WORDS[word.lower()] if word.lower() in _WORDS else float(word)
            yield PrintedFigure(line, word, value, 0, 0, caption)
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
        is_percent = bool(found["percent"])
        is_level = is_percent and value in (2.5, 5, 25, 50, 75, 90, 95, 97.5, 99, 100)
        is_label = found["bound"] or number in literals or is_row_name or is_level or is_header
        yield PrintedFigure(line, number, value, slack, digits, caption, is_percent, bool(is_label))


def _counting(count: int) -> list[str]:
    """pandas' default names of columns."""
    return [str(k) for k in range(count)] if count > 1 else []


@dataclass
class Precision:
    """The fewest decimals, and the fewest significant digits, that any of its numbers gets."""

    decimals: float
    digits: int

    def slack(self, value: float) -> float:
        """How far the number may lie from `value`, which was printed for it."""
        if not math.isfinite(value):
            return 0
        return float(max(0.5 * 10.0**-self.decimals, 5 * 10.0**-self.digits * abs(value)))


def _stated_precision(step: Step) -> Precision | None:
    """The precision that the code gives its plain numbers; None if any rounding is unclear."""
    if not _prints_plain_numbers(step) or _OPTIONS.search(step.script.code):
        return None
    roundings = [(int(k), name == "round") for name, k in _CALL.findall(step.code)]
    roundings += [(int(k), kind == "f") for k, kind in _FORMAT.findall(step.code)]
    if step.is_rounded:
        is_understood = 0 < len(roundings) == len(_ANY_ROUNDING.findall(step.code))
        if not is_understood or any(used.step.is_rounded for used in step.inputs):
            return None
    is_array = step.script.language == "Python" and "[" in step.printed
    decimals = [k for k, is_fixed in roundings if is_fixed] + [_NUMPY_DECIMALS] * is_array
    digits = [k for k, is_fixed in roundings if not is_fixed]
    return Precision(min(decimals, default=math.inf), min([_R_DIGITS, *digits]))


def _prints_plain_numbers(step: Step) -> bool:
    """False for a table or a summary, which chooses its own digits."""
    if step.script.language == "Python":
        return step.printed.count("\n") == 1 and "print(" in step.code
    is_cat = "cat(" in step.code and not re.search(r"\bprint|summary|str\(", step.code)
    return is_cat or bool(re.fullmatch(r"\[1\] \S+\n", step.printed))
