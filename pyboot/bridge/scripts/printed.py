"""Match the numbers that R printed with those that the port printed, whatever the layout."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from pyboot.bridge.scripts.figures import PrintedFigure, PrintedLine, printed_lines
from pyboot.bridge.scripts.findings import Finding, Side
from pyboot.bridge.scripts.likeness import Alignment, overlap
from pyboot.bridge.scripts.trace import Part, Step, Trace
from pyboot.bridge.scripts.variables import EXACT, NOISE, VariableMatch, gives_positions, holds

_HEADLINE = "The printed numbers differ here:"
_TELLING_DIGITS = 4  # two numbers with this many digits hardly ever agree by chance
_COUNTS_STEPS = re.compile(r"counts|gradient|iter|eval", re.IGNORECASE)


class PrintedMatch:
    """Pair R's figures with equal ones of the port. Two that are left over may be a difference."""

    def __init__(self, r: Trace, port: Trace, variables: VariableMatch, skip: set[Step]) -> None:
        self.variables = variables
        self.r_lines = {step: printed_lines(step) for step in r.steps if step not in skip}
        self.port_lines = {step: printed_lines(step) for step in port.steps}
        self.theirs = [x for lines in self.r_lines.values() for x in _figures(lines)]
        self.ours = [x for lines in self.port_lines.values() for x in _figures(lines)]
        self.values = np.array([x.value for x in self.ours])
        self.slacks = np.array([x.slack for x in self.ours])
        self.is_percent = np.array([x.is_percent for x in self.ours], dtype=bool)
        self.is_free = np.ones(len(self.ours), dtype=bool)
        self.by_value = np.argsort(self.values)
        self.ordered = self.values[self.by_value]
        self.matched: set[PrintedFigure] = set()
        self.repeated: set[PrintedFigure] = set()  # R prints them more often than the port
        self.shared: Counter[tuple[Step, Step]] = Counter()
        self.telling_pairs: set[tuple[Step, Step]] = set()
        self._claim_telling_figures()

    def _claim_telling_figures(self) -> None:
        last = -1
        for figure in self.theirs:
            if figure.digits < _TELLING_DIGITS or figure.is_whole:
                continue
            reach = 5e-4 * abs(figure.value) + figure.slack
            low, high = np.searchsorted(self.ordered, [figure.value - reach, figure.value + reach])
            near = np.sort(self.by_value[low:high])
            hits = [
                k for k in self._agreeing(figure, near) if self.ours[k].digits >= _TELLING_DIGITS
            ]
            if hits:
                last = min(hits, key=lambda k: (not self.is_free[k], k < last))
                if self.is_free[last]:
                    self.telling_pairs.add((figure.line.step, self.ours[last].line.step))
                    self._claim(figure, last)
                else:
                    self.repeated.add(figure)

    def _agreeing(self, figure: PrintedFigure, among: np.ndarray, shift: int = 0) -> list[int]:
        tolerance = self.variables.tolerance[figure.line.step]
        is_other_unit = self.is_percent[among] != figure.is_percent
        scale = np.where(is_other_unit, 100 if figure.is_percent else 0.01, 1)
        allowance = 0.99 if tolerance == EXACT else 1.01
        agrees = np.zeros(len(among), dtype=bool)
        for factor in (1, scale) if is_other_unit.any() else (1,):
            values, slacks = self.values[among] * factor + shift, self.slacks[among] * factor
            # Both are rounded, so they may lie a little further apart than the coarser allows.
            finer = np.minimum(slacks, figure.slack)
            slack = np.maximum(slacks, figure.slack) + allowance * finer
            with np.errstate(invalid="ignore"):
                agrees |= abs(values - figure.value) <= slack + tolerance * abs(figure.value)
            agrees &= np.isfinite(figure.value)
            agrees |= (values == figure.value) | (np.isnan(values) & np.isnan(figure.value))
            agrees |= (abs(values) < NOISE) & (abs(figure.value) < NOISE)
        return list(among[agrees].tolist())

    def _claim(self, figure: PrintedFigure, k: int) -> None:
        self.matched |= {figure, self.ours[k]}
        self.is_free[k] = False
        self.shared[figure.line.step, self.ours[k].line.step] += not figure.is_label

    def claim_the_rest(self, alignment: Alignment) -> None:
        """Short figures agree by chance, so each is sought only where it belongs."""
        places = defaultdict(list)
        for k, figure in enumerate(self.ours):
            places[figure.line.step].append(k)
        # Statements with a known counterpart go first, so that no neighbour takes their figures.
        paired = {r for r, _ in self.telling_pairs}
        for r, lines in sorted(self.r_lines.items(), key=lambda entry: entry[0] not in paired):
            if all(figure in self.matched for figure in _figures(lines)):
                continue
            fits = {port: self._fit(alignment, r, port) for port in places}
            ranked = sorted((port for port in fits if fits[port] > 0), key=lambda x: -fits[x])
            among = np.array([k for port in ranked for k in places[port]][:5000], dtype=int)
            shifts = (0, 1) if gives_positions(r) else (0,)
            for figure in sorted(_figures(lines), key=lambda x: (x.is_label, -x.digits)):
                for shift in shifts[: 1 + figure.is_whole]:
                    hits = [] if figure in self.matched else self._agreeing(figure, among, shift)
                    self._claim_best(figure, hits[:50], fits)

    def _claim_best(self, figure: PrintedFigure, hits: list[int], fits: dict[Step, float]) -> None:
        def merit(k: int) -> float:
            ours = self.ours[k]
            same_role = ours.is_label == figure.is_label
            return fits[ours.line.step] + overlap(figure.line.words, ours.line.words) + same_role

        may_be_a_result = not figure.is_label or figure.digits > 1
        free = [k for k in hits if self.is_free[k] and (may_be_a_result or self.ours[k].is_label)]
        if free:
            self._claim(figure, max(free, key=merit))

    def _fit(self, alignment: Alignment, r: Step, port: Step) -> float:
        """Above 0 if `port` may be what prints the results of `r`."""
        distance, likeness = alignment.distance(r, port), alignment.likeness(r, port)
        if self.shared[r, port] or distance <= 1 or likeness >= 0.4:
            return 0.1 + likeness + 0.5 * bool(self.shared[r, port]) + 0.3 * (distance == 0)
        return 0

    def left_over(self, lines: list[PrintedLine]) -> list[PrintedFigure]:
        return [x for x in _figures(lines) if x not in self.matched and not x.is_label]

    def is_held(self, figure: PrintedFigure) -> bool:
        """Whether the other script has this figure in a variable."""
        step, variables = figure.line.step, self.variables
        is_r = step in self.r_lines
        pool = variables.port_numbers if is_r else variables.r_numbers
        slack = np.array([figure.slack + variables.tolerance.get(step, EXACT) * abs(figure.value)])
        slack, value = np.nan_to_num(slack, posinf=0), np.array([figure.value])
        is_long = figure.digits >= _TELLING_DIGITS - 1
        if figure in self.repeated or (is_long and holds(pool, value, slack)[0]):
            return True
        own = (part for used in step.inputs for part in used.parts if part in variables.found)
        is_bare = re.fullmatch(r"\s*(print\(|head\()*[\w.$]+(, *\d+)?\)*\s*", step.own_code)
        return any(
            (part.size <= 4 or figure.digits >= _TELLING_DIGITS or is_bare)
            and np.isclose(part.values, figure.value, 0, slack[0], equal_nan=True).any()
            for part in own
        )

    def shows(self, part: Part) -> bool:
        """Whether the port prints the values of one of R's variables."""
        if part.size > 20 or not part.is_telling:
            return False
        return all(
            (abs(self.values - value) <= np.minimum(self.slacks, 0.005 * abs(value))).any()
            for value in part.values[np.isfinite(part.values)]
        )

    def findings(self, alignment: Alignment) -> Iterator[Finding]:
        rivals = {port: left for port, x in self.port_lines.items() if (left := self.left_over(x))}
        candidates = []
        for r, lines in self.r_lines.items():
            theirs = [x for x in self.left_over(lines) if not self._counts_steps(x)]
            for port, ours in rivals.items() if theirs else ():
                if evidence := self._rivalry(alignment, theirs, ours):
                    weight, pair = evidence
                    candidates.append((weight + self._fit(alignment, r, port), pair))
        used: set[Step] = set()
        for _, (their, our) in sorted(candidates, key=lambda candidate: -round(candidate[0], 2)):
            steps = {their.line.step, our.line.step}
            if not steps & used:
                used |= steps
                precision = max(their.slack, our.slack) / (abs(their.value) or 1)
                yield Finding(_side(their), _side(our), precision=2 * precision, headline=_HEADLINE)

    def _counts_steps(self, figure: PrintedFigure) -> bool:
        """An optimiser's counts are no result, and need not be R's."""
        step = figure.line.step
        is_iterative = self.variables.tolerance[step] > EXACT
        return is_iterative and figure.is_whole and bool(_COUNTS_STEPS.search(step.printed))

    def _rivalry(
        self, alignment: Alignment, theirs: list[PrintedFigure], ours: list[PrintedFigure]
    ) -> tuple[float, tuple[PrintedFigure, PrintedFigure]] | None:
        """Two figures left over that stand for the same result, and the weight of the evidence."""
        r, port = theirs[0].line.step, ours[0].line.step
        likeness, is_near = alignment.likeness(r, port), alignment.distance(r, port) == 0
        shared = self.shared[r, port]
        if pair := self._under_one_label(theirs, ours, is_near or shared > 0 or likeness >= 0.5):
            return 1, pair
        r_count, port_count = len(_results(self.r_lines[r])), len(_results(self.port_lines[port]))
        is_twin = likeness >= (0.3 if is_near else 0.6) or 2 * shared >= len(theirs)
        if is_twin and r_count == port_count and len(theirs) == len(ours):
            pairs = [pair for pair in zip(theirs, ours, strict=True) if self._conflict(*pair)]
            if pairs and (likeness >= 0.5 or not pairs[0][0].is_whole):
                return 0.5, pairs[0]
        if not (is_twin or is_near):
            return None
        # The layouts differ, so only figures that nothing on the other side accounts for count.
        theirs, ours = (
            [x for x in side[:100] if x.digits > 1 and not x.is_whole and not self.is_held(x)]
            for side in (theirs, ours)
        )
        if not theirs or not ours:
            return None
        captioned = {x.caption: x for x in reversed(ours) if x.caption}
        for their in theirs:
            if their.caption in captioned and self._conflict(their, captioned[their.caption]):
                return 0.5, (their, captioned[their.caption])
        closest = min(ours, key=lambda x: abs(x.value - theirs[0].value))
        is_alike = abs(closest.value - theirs[0].value) < 0.2 * abs(theirs[0].value)
        is_even = len(theirs) == len(ours)
        if (is_twin and (is_even or is_alike)) or (is_even and is_alike and likeness > 0):
            pair = theirs[0], closest
            return (0, pair) if self._conflict(*pair) else None
        return None

    def _under_one_label(
        self, theirs: list[PrintedFigure], ours: list[PrintedFigure], is_related: bool
    ) -> tuple[PrintedFigure, PrintedFigure] | None:
        """Two unequal figures in lines with the same words."""
        port_lines = list(dict.fromkeys(figure.line for figure in ours))[:60]
        for line in list(dict.fromkeys(figure.line for figure in theirs))[:60]:
            for other in port_lines:
                needed = 0.7 if is_related else 0.99 if len(line.words) > 1 else 2
                if overlap(line.words, other.words) < needed:
                    continue
                left, other_left = self.left_over([line]), self.left_over([other])
                if len(line.results) == len(other.results) and len(left) == len(other_left):
                    for pair in zip(left, other_left, strict=True):
                        if pair[0] in theirs and self._conflict(*pair):
                            return pair
        return None

    def _is_a_label(self, their: PrintedFigure, our: PrintedFigure) -> bool:
        """Whether a whole number is a position, or a code in a table whose measurements agree."""
        step = their.line.step
        if their.value == our.value + 1 and gives_positions(step):
            return True
        lines = self.r_lines[step]
        measured = [x for x in _results(lines) if not x.is_whole]
        is_table = len(lines) > 1 and not re.search(r"\b(cat|message)\(", step.code)
        return is_table and bool(measured) and all(x in self.matched for x in measured)

    def _conflict(self, their: PrintedFigure, our: PrintedFigure) -> bool:
        """False if the two are one result in two forms, or each side prints both."""
        r_values, port_values = (
            {x.value for x in _figures(lines)}
            for lines in (self.r_lines[their.line.step], self.port_lines[our.line.step])
        )
        if their.value in port_values and our.value in r_values:
            return False
        if their.is_whole and our.is_whole and self._is_a_label(their, our):
            return False
        gap, unit = abs(their.value - our.value), 2 * max(their.slack, our.slack)
        if gap <= unit / 2 or abs(their.value * 100 - our.value) <= 100 * their.slack + our.slack:
            return False
        if gap <= 1.01 * unit and not their.is_whole and self.is_held(their) and self.is_held(our):
            return False  # a half, rounded for display in two ways
        is_rounded = re.search(r"round|signif|\.0f", their.line.step.code + our.line.step.code)
        may_be_rounded = is_rounded and not (their if their.is_whole else our).has_stated_slack
        return not (may_be_rounded and gap <= 0.5 and their.is_whole != our.is_whole)


def _figures(lines: list[PrintedLine]) -> list[PrintedFigure]:
    return [figure for line in lines for figure in line.figures]


def _results(lines: list[PrintedLine]) -> list[PrintedFigure]:
    return [figure for line in lines for figure in line.results]


def _side(figure: PrintedFigure) -> Side:
    step, text = figure.line.step, figure.line.text
    own = [line for line in step.lines if step.first <= line <= step.last]
    printing = [line for line in own if re.search(r"\b(cat|print|message)\(", step.lines[line])]

    def shared_words(line: int) -> int:
        return len(figure.line.words & set(re.findall(r"[^\W\d_]+", step.lines[line].lower())))

    line = max(printing, key=shared_words, default=step.first)
    shown = text if len(figure.line.figures) == 1 else f"{figure.text}, in: {text}"
    return Side(step, line, f"prints {shown}", np.array([figure.value]))
