"""What a script goes on to do with a variable, and whether that excuses a difference in it."""

from __future__ import annotations

import re

import numpy as np

from pyboot.bridge.scripts.figures import PrintedFigure
from pyboot.bridge.scripts.printed import PrintedMatch
from pyboot.bridge.scripts.trace import Part, Step, Variable


def is_placeholder(part: Part) -> bool:
    """Whether it is an array of one repeated value, which a later statement fills in."""
    if part.path or part.size <= 5 or not part.variable.next_version:
        return False
    return len(np.unique(part.values[1:])) == 1


def _steps_using(part: Part) -> list[Step]:
    """The steps that use a part or what was made from it, but not just other columns."""
    variable = part.variable
    columns = {x.field_name for x in variable.own_parts if x.path.startswith("['")}

    def picks_others(step: Step) -> bool:
        picked = re.findall(rf"{re.escape(variable.name)}\[[\"'](.+?)[\"']\]", step.code)
        return bool(columns.intersection(picked)) and part.field_name not in step.code

    steps = [step for step in variable.readers if not picks_others(step)]
    for step in steps:
        if step is not variable.step:
            steps += {reader for x in step.variables for reader in x.readers}.difference(steps)
    return steps


class Uses:
    def __init__(self, printed: PrintedMatch, agreeing: set[Step]) -> None:
        """`agreeing` has the steps with a result that would hardly agree by chance."""
        self.printed, self.agreeing = printed, agreeing
        self.is_settled = printed.variables.is_settled
        self._vindicated: dict[Part, bool] = {}

    def vindicate(self, part: Part) -> bool:
        """Whether something that the port computes from it agrees with R.

        One short figure, such as a p-value, cannot vouch for a long vector of measurements.
        """
        if part not in self._vindicated:
            is_long = part.size > 5 and not part.is_whole
            self._vindicated[part] = self._is_filled_in(part.variable) or any(
                self._wholly_agrees(step, part.variable) and (step in self.agreeing or not is_long)
                for step in _steps_using(part)
            )
        return self._vindicated[part]

    def show_another_selection(self, r: Part, port: Part) -> bool:
        """Whether two vectors differ in length, and figures printed from them differ too."""
        are_vectors = len(r.extents) == len(port.extents) == 1 and r.is_text == port.is_text
        if not are_vectors or r.size == port.size or r.variable.next_version:
            return False
        is_unmatched = any(not self.printed.is_held(x) for x in self._left_over(r))
        return is_unmatched and bool(self._left_over(port))

    def _left_over(self, part: Part) -> list[PrintedFigure]:
        lines = self.printed.r_lines | self.printed.port_lines
        return self.printed.left_over(
            [x for step in _steps_using(part) for x in lines.get(step, [])]
        )

    def _is_filled_in(self, variable: Variable) -> bool:
        later = variable.next_version
        return later is not None and self.is_settled(later)

    def _wholly_agrees(self, step: Step, but_for: Variable) -> bool:
        lines = self.printed.port_lines[step]
        if any(line.results for line in lines):
            left_over = self.printed.left_over(lines)
            is_accounted_for = all(self.printed.is_held(x) or x.is_whole for x in left_over)
            return not left_over or (step in self.agreeing and is_accounted_for)
        return any(
            x is not but_for and self.is_settled(x) and any(p.is_telling for p in x.parts)
            for x in step.variables
        )
