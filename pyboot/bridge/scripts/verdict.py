"""Weigh the three kinds of evidence, and trace each difference back to where it began.

Two values that are unequal prove little: the port may hold R's result in another form, or use the
name for something else. So a pair of variables is a difference only if it is plainly meant as one
result and nothing computed from it agrees with R. Lesser pairs are suspects, and are reported only
when they lead to a difference.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from pyboot.bridge.scripts.causes import END_LEFT_OUT, SORTED_UNIQUE, explain
from pyboot.bridge.scripts.excuses import Excuses
from pyboot.bridge.scripts.findings import Finding, Parting, Side
from pyboot.bridge.scripts.likeness import Alignment, plain_name
from pyboot.bridge.scripts.printed import PrintedMatch
from pyboot.bridge.scripts.streams import StreamMatch
from pyboot.bridge.scripts.trace import Part, Step, Trace, Variable
from pyboot.bridge.scripts.uses import Uses, is_placeholder
from pyboot.bridge.scripts.variables import (
    VariableMatch,
    are_reordered,
    is_loose_column,
    same_name,
    side_of,
)

_UNREPEATABLE = re.compile(
    r"\b(Sys\.(time|Date|getpid)|system\.time|proc\.time|microbenchmark|sessionInfo|detectCores"
    r"|packageVersion|object\.size|toc|date)\("
)
_MOST_NAMES = 4  # that are listed for one statement
_MOST_CANDIDATES = 40  # of the port's parts that are weighed against one of R's


@dataclass(frozen=True)
class Tally:
    """How much agrees."""

    draws: int
    all_draws_counted: bool
    variables: int
    printed: int


def _could_pair(r: Part, port: Part) -> bool:
    """Under another name a part must have R's size, or lack only the end of a range."""
    return r.size == port.size or r.size == port.size + 1 > 3 or same_name(r, port)


class Verdict:
    """The `differences` between two traces, and apart from them the `documented` ones."""

    def __init__(self, r: Trace, port: Trace) -> None:
        self.r, self.port = r, port
        timings = (x for x in r.steps if _UNREPEATABLE.search(x.code) and not x.moves)
        self.unrepeatable = r.steps_after(x for x in timings if not x.defines_function)
        self.variables = variables = VariableMatch(r, port)
        self.printed = PrintedMatch(r, port, variables, self.unrepeatable)
        pairs = {(a.step, b.step) for a, b in variables.pairs if a.is_telling}
        pairs |= self.printed.telling_pairs
        self.agreeing = {step for pair in pairs for step in pair}
        self.streams = StreamMatch(r, port, self.agreeing.__contains__)
        self.alignment = Alignment([*pairs, *self.streams.pairs], variables.r_names())
        self.printed.claim_the_rest(self.alignment)
        self.versions = [Counter(plain_name(x.name) for x in t.variables()) for t in (r, port)]
        self.uses = Uses(self.printed, self.agreeing)
        self.differences: list[Finding] = []
        self.documented: list[Finding] = []
        self._sift(self._findings())

    def _findings(self) -> list[Finding]:
        """Every difference, the earliest first."""
        conflicts = list(self._conflicts())
        of_values = [self._origin(x) for x in (*conflicts, *self.printed.findings(self.alignment))]
        of_streams = []
        for parting in self.streams.partings:
            effects = self.port.steps_after(parting.later)
            unaffected = [x for x in of_values if x.port.step not in effects]
            if not parting.is_harmless or len(unaffected) < len(of_values):
                of_streams.append(self._origin(parting))
                of_values = unaffected
        for finding in (*of_values, *of_streams):
            hidden = self.streams.hidden_cause(finding.r.step, finding.port.step)
            finding.cause = finding.cause or hidden
        return sorted([*of_streams, *of_values], key=lambda x: x.port.step.number)

    def _sift(self, findings: list[Finding]) -> None:
        """Set apart what follows from an RDifferenceWarning, and keep one for each statement."""
        excuses = Excuses(self.port, self.variables, self.streams.partings)
        for finding in findings:
            reason = excuses.reason(explain(finding, self.variables))
            finding.cause = reason or finding.cause
            kept = self.documented if reason else self.differences
            if all(other.port.step is not finding.port.step for other in kept):
                kept.append(finding)

    def _open_parts(self, variables: Iterable[Variable]) -> list[Part]:
        parts = (part for variable in variables for part in self.variables.open_parts(variable))
        return [x for x in parts if x.step not in self.unrepeatable and not is_placeholder(x)]

    def _kinship(self, r: Part, port: Part) -> float:
        """How likely two unequal parts are meant as the same result. From 1 up it is certain."""
        is_named = same_name(r, port)
        is_field = plain_name(r.path) == plain_name(port.path)
        if (r.path and port.path and not is_field) or not _could_pair(r, port):
            return 0
        distance = self.alignment.distance(r.step, port.step)
        likeness = self.alignment.likeness(r.step, port.step)
        is_only = all(count[plain_name(r.variable.name)] == 1 for count in self.versions)
        if is_named and (is_only or distance <= 1 or likeness >= 0.7):
            is_plain = is_field and (distance <= 1 or likeness >= 0.3)
            return (1 if is_plain else 0.5) + likeness / 3 + 0.1 * (distance == 0)
        if distance > 2 or r.is_text != port.is_text:
            return 0
        if is_loose_column(r, port) and r.size == port.size:
            return 0.95
        both_draw = bool(r.step.moves and port.step.moves)
        is_long = r.size == port.size >= 5
        if r.size == port.size and distance == 0 and not r.is_whole:
            needed = 0.2 if r.path and is_field else 0.6 if is_long else 0.8
            if likeness >= needed and r not in self.variables.found and not self.printed.shows(r):
                return 1 + likeness / 10
        return min(0.99, 0.7 * likeness + 0.2 * is_long + 0.2 * both_draw + 0.1 * (distance == 0))

    def _paired(
        self, theirs: list[Part], ours: list[Part], least: float
    ) -> list[tuple[float, Part, Part]]:
        """The likeliest counterparts, one to one."""
        scored = []
        for r in theirs:
            fitting = [x for x in ours if _could_pair(r, x)]
            fitting.sort(
                key=lambda x: (not same_name(r, x), self.alignment.distance(r.step, x.step))
            )
            scored += [(self._kinship(r, port), r, port) for port in fitting[:_MOST_CANDIDATES]]
        used: set[Part] = set()
        pairs = []
        for kinship, r, port in sorted(scored, key=lambda entry: -round(entry[0], 1)):
            if kinship >= least and not {r, port} & used:
                used |= {r, port}
                if not self.variables.are_equal(r, port):
                    pairs.append((kinship, r, port))
        return pairs

    def _conflicts(self) -> Iterator[Finding]:
        theirs, ours = (self._open_parts(trace.variables()) for trace in (self.r, self.port))
        for kinship, r, port in self._paired(theirs, ours, 0.35):
            if r.step.error or port.step.error:
                continue
            if kinship >= 0.5:  # so that what is made from renamed variables reads alike
                names = plain_name(port.variable.name), plain_name(r.variable.name)
                self.alignment.r_names.setdefault(*names)
            finding = self.variables.finding(r, port)
            if self._is_conflict(finding, r, port, is_plain=kinship >= 1):
                yield finding

    def _is_conflict(self, finding: Finding, r: Part, port: Part, is_plain: bool) -> bool:
        """Whether to report two unequal parts. `is_plain`: they are surely meant as one result."""
        if is_plain and self.uses.show_another_selection(r, port):
            return True
        if is_plain and r.size == port.size + 1 and self._cause(finding) == END_LEFT_OUT:
            return True  # the results of a range that is too short agree as far as they go
        is_plain = is_plain and not self.variables.may_be_a_matter_of_form(r, port)
        if self.uses.vindicate(port):
            # Printed numbers agree in any order, so they cannot vouch for an order.
            if r.is_telling and not r.is_whole and are_reordered(r, port):
                return self._cause(finding) == SORTED_UNIQUE
            # A known mistake counts even if it does not last, as in an optimiser's start.
            return is_plain and bool(self._cause(finding))
        if is_plain:
            return True
        is_found = {r, port} <= self.variables.found and len(r.extents) < 2
        return not is_found and self._shows_a_mistake(finding)

    def _cause(self, finding: Finding) -> str:
        return explain(finding, self.variables).cause

    def _shows_a_mistake(self, finding: Finding) -> bool:
        return explain(finding, self.variables).cause_line in finding.port.step.lines

    def _origin(self, finding: Finding) -> Finding:
        """The earliest pair of suspects that both sides were computed from."""
        theirs, ours = (
            self._open_parts(self.variables.unsettled_inputs(side.step))
            for side in (finding.r, finding.port)
        )
        for side, parts in ((finding.r, theirs), (finding.port, ours)):
            if side.part and side.part not in parts:
                parts.append(side.part)  # one statement may stand for two on the other side
        # Where the statement itself shows a mistake, a guess at an earlier one is no help.
        is_explained = not isinstance(finding, Parting) and self._shows_a_mistake(finding)
        suspects = [
            (r, port)
            for _, r, port in self._paired(theirs, ours, 1 if is_explained else 0.3)
            if not (r in self.variables.found and port in self.variables.found and r.is_whole)
            or r.size > 3
            if self._is_suspect(r, port, finding)
        ]
        if suspects:
            first = min(suspects, key=lambda pair: (pair[1].step.number, pair[0].step.number))
            finding = self.variables.finding(*first)
        if unawares := self._changed_unawares(finding) or self._undone(finding, theirs):
            return unawares
        if not isinstance(finding, Parting) and not self._shows_a_mistake(finding):
            sides = finding.r, finding.port
            finding.r, finding.port = (self._where_computed(x, finding.precision) for x in sides)
        return finding

    def _is_suspect(self, r: Part, port: Part, of: Finding) -> bool:
        """A pair that differs only in form is suspect if the code or its later use is wrong."""
        if not self.variables.may_be_a_matter_of_form(r, port):
            return True
        if self._shows_a_mistake(self.variables.finding(r, port)):
            return True
        is_computed = bool(r.step.inputs) and r.is_text == port.is_text
        is_computed |= are_reordered(r, port)
        return is_computed and not isinstance(of, Parting) and not self.uses.vindicate(port)

    def _changed_unawares(self, finding: Finding) -> Finding | None:
        """A variable that changed with another, while R's kept its value."""
        upstream = finding.port.step.upstream(
            lambda x: bool(x.shares_with) or not self.variables.is_settled(x)
        )
        for changed in (x for x in upstream if x.shares_with):
            earlier = [
                (r, port)
                for r, port in self.variables.pairs
                if port.variable.name == changed.name and port.step.number < changed.step.number
            ]
            for r, port in reversed(earlier):
                for part in changed.own_parts:
                    if part.path == port.path and not self.variables.are_equal(r, part):
                        return self.variables.finding(r, part)
        return None

    def _undone(self, finding: Finding, theirs: list[Part]) -> Finding | None:
        """A column that pandas put back in its old order, so that it equals R's earlier one."""
        aligned = (x for x in finding.port.step.upstream() if x.step.aligned_at)
        for port in (part for variable in aligned for part in variable.own_parts):
            for r in theirs:
                is_twin = same_name(r, port) and r.field_name == port.field_name
                if is_twin and are_reordered(r, port) and not self.variables.are_equal(r, port):
                    return self.variables.finding(r, port)
        return None

    def _where_computed(self, side: Side, precision: float) -> Side:
        """Go from a statement that only prints or gathers a value to the one that made it."""
        wrong = side.values[side.first : side.first + 1]
        if not len(wrong) or wrong[0] == np.round(wrong[0]):
            return side
        for part in self._open_parts(side.step.inputs):
            places = np.flatnonzero(np.isclose(part.values, wrong[0], precision, 0))
            is_small = part.size <= (side.part.size if side.part else 8)
            if len(places) and is_small and part not in self.variables.found:
                made = side_of(part, places)
                side = replace(side, step=made.step, line=made.line, shows=made.shows)
                return self._where_computed(side, precision)
        return side

    def tally(self, before: Step | None = None) -> Tally:
        """What agrees in R's statements before this one."""
        end = before.number if before else len(self.r.steps)
        variables = sum(
            any(not part.is_blank for part in variable.own_parts)
            and step not in self.unrepeatable
            and not any(map(is_placeholder, variable.own_parts))
            and not self._lacking(variable)
            for step in self.r.steps[:end]
            for variable in step.variables
        )
        figures = (x for x in self.printed.theirs if x.line.step.number < end and not x.is_label)
        printed = sum(x in self.printed.matched or self.printed.is_held(x) for x in figures)
        return Tally(*self.streams.count(end), variables, printed)

    def has_results(self) -> bool:
        """False if all that agrees is settings such as ``n <- 10``, and R computed more."""
        agreeing = self.variables.found.intersection(self.variables.r_parts)
        is_computed = any(part.is_telling or part.step.inputs for part in agreeing)
        return is_computed or not any(self.without_counterpart())

    def _lacking(self, variable: Variable) -> list[Part]:
        parts = [x for x in self._open_parts([variable]) if x not in self.variables.found]
        return [x for x in parts if not self.variables.is_held_one_by_one(x)]

    def without_counterpart(self) -> Iterator[tuple[Step, str]]:
        """R's results that were found nowhere in the port."""
        reported = {x.r.step for x in (*self.differences, *self.documented)}
        for step in (step for step in self.r.steps if step not in reported):
            names = []
            for variable in step.variables:
                lacking = [x.label for x in self._lacking(variable) if not self.printed.shows(x)]
                names += [variable.name] if len(lacking) == len(variable.own_parts) > 0 else lacking
            if len(names) > _MOST_NAMES:
                names[_MOST_NAMES - 1 :] = [f"{len(names) - _MOST_NAMES + 1} others"]
            left_over = self.printed.left_over(self.printed.r_lines.get(step, []))
            if count := sum(not self.printed.is_held(figure) for figure in left_over):
                names.append(f"{count} printed number{'s' * (count > 1)}")
            if step in self.streams.left_out:
                names.append("its draws")
            if names:
                yield step, ", ".join(names)
