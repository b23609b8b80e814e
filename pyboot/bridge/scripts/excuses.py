"""Which differences follow from an `RDifferenceWarning`, and so do not count against the port."""

from __future__ import annotations

import re

from pyboot.bridge.scripts.findings import Finding, Parting
from pyboot.bridge.scripts.trace import Step, Trace, Variable
from pyboot.bridge.scripts.variables import VariableMatch, is_close
from pyboot.bridge.scripts.watchers.values import KEPT

_REPEATS = re.compile(r"\b(for|while|replicate)\b")


class Excuses:
    """A warning covers what the line that gave it computes, and all that is made from that."""

    def __init__(self, port: Trace, variables: VariableMatch, partings: list[Parting]) -> None:
        self.variables = variables
        self.inherited: dict[Step, str] = {}
        out_of_step = {x.port.step: x.later for x in partings if not x.cause}
        for step in port.steps:
            reasons = (self._of_variable(used) for used in step.inputs if self._may_differ(used))
            if reason := next(filter(None, reasons), ""):
                self.inherited[step] = reason
            if reason := self._of_step(step):
                self.inherited |= {x: reason for x in out_of_step.get(step, []) if x is not step}

    def reason(self, finding: Finding) -> str:
        """The warning that explains a difference, if any does."""
        step, part = finding.port.step, finding.port.part
        if finding.cause_line or (isinstance(finding, Parting) and finding.cause):
            return ""
        if part is None or step in self.inherited:
            return self._of_step(step)
        return "" if self._outnumbers_the_warnings(finding) else self._of_variable(part.variable)

    def _of_step(self, step: Step) -> str:
        return step.warning or self.inherited.get(step, "")

    def _of_variable(self, variable: Variable) -> str:
        step = variable.step
        return step.warning if variable.name in step.warned else self.inherited.get(step, "")

    def _may_differ(self, variable: Variable) -> bool:
        """A fit or a long array holds more than is compared, so it may only seem to agree."""
        is_partly_seen = any(x.path.startswith(".") or x.size > KEPT for x in variable.parts)
        is_warned = variable.name in variable.step.warned
        return (is_warned and is_partly_seen) or not self.variables.is_settled(variable)

    def _outnumbers_the_warnings(self, finding: Finding) -> bool:
        """Warnings in a few turns of a loop do not explain a difference in nearly all."""
        r, port = finding.r.part, finding.port.part
        if r is None or port is None or r.size != port.size:
            return False
        count = port.step.warning_count
        is_repeated = _REPEATS.search(port.step.own_code) or count > 1
        if not is_repeated or any(count % turns == 0 for turns in port.extents):
            return False
        close = is_close(r.values, port.values, self.variables.tolerance[r.step])
        return 2 * count < max(port.shape) and bool(close.mean() < 0.1)
