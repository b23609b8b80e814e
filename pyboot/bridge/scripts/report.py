"""The outcome of a comparison, and its wording."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable
from dataclasses import dataclass

from pyboot.bridge.scripts.causes import explain_failure
from pyboot.bridge.scripts.findings import Finding, Side
from pyboot.bridge.scripts.trace import Step
from pyboot.bridge.scripts.verdict import Tally, Verdict

AGREE, DIFFER, UNKNOWN = 0, 1, 2
_WIDTH, _WIDEST_CODE, _MOST_LISTED, _MOST_LATER = 100, 60, 10, 3


@dataclass(frozen=True)
class Difference:
    """One place where the scripts differ. Places read as ``lab.R:12``; `cause` may be empty."""

    r_place: str
    python_place: str
    r_shows: str
    python_shows: str
    cause: str
    cause_place: str  # the line of the port that shows the cause


@dataclass(frozen=True, repr=False)
class ScriptComparison:
    """What `compare` found. It prints as the report, and is true only if the scripts agree.

    Attributes
    ----------
    status : int
        0 if they agree, 1 if they differ, 2 if it could not tell.
    differences : tuple of Difference
        The earliest first.
    documented : tuple of Difference
        Those that an `RDifferenceWarning` explains. They do not count against the port.
    unmatched : tuple of str
        R's results that found no counterpart.
    draws, variables, printed : int
        How many agree, up to the first difference.
    """

    status: int
    report: str
    differences: tuple[Difference, ...] = ()
    documented: tuple[Difference, ...] = ()
    unmatched: tuple[str, ...] = ()
    draws: int = 0
    variables: int = 0
    printed: int = 0

    def __bool__(self) -> bool:
        return self.status == AGREE

    def __repr__(self) -> str:
        return self.report


def write_report(verdict: Verdict, footnote: str) -> ScriptComparison:
    first = verdict.differences[0] if verdict.differences else None
    tally = verdict.tally(first.r.step if first else None)
    failures = [step for step in (verdict.r.failure, verdict.port.failure) if step]
    unmatched = [(_place(step), names) for step, names in verdict.without_counterpart()]
    is_empty = not (tally.draws or tally.printed or (tally.variables and verdict.has_results()))
    status = DIFFER if first else UNKNOWN if failures or is_empty else AGREE

    failed = [line for step in failures for line in failure_lines(step)]
    if cause := explain_failure(verdict.port.failure, verdict.variables):
        failed += _advice(verdict.port.steps[0], *cause)
    if first:
        lines = [*_finding(first), f"Before that, {_amounts(tally)}."]
        later = [_row(finding.port)[:2] for finding in verdict.differences[1:][:_MOST_LATER]]
        if later:
            lines += ["", "Later differences, which may follow from it:", *_table(later)]
        lines += ["", *failed] if failed else []
    elif failed:
        lines = [*failed, f"In what ran, {_amounts(tally)}."]
    elif is_empty:
        lines = ["Nothing could be compared: no draw or result of R's has a counterpart."]
    else:
        lines = [f"No difference found: {_amounts(tally)}."]
    for finding in verdict.documented[:_MOST_LATER]:
        lines += ["", *_finding(finding, "A documented difference from R (RDifferenceWarning):")]
    if others := [_place(finding.port.step) for finding in verdict.documented[_MOST_LATER:]]:
        lines += ["", f"So are {len(others)} more, from {others[0]} on."]
    if unmatched and not first and not verdict.port.failure:
        lines += ["", "These results of R's have no counterpart, so they were not checked:"]
        lines += _table(unmatched[:_MOST_LISTED])
        lines += [f"  and {len(unmatched) - _MOST_LISTED} more"] * (len(unmatched) > _MOST_LISTED)
    return ScriptComparison(
        status=status,
        report="\n".join([*lines, *(["", footnote] if footnote else [])]),
        differences=tuple(map(_difference, verdict.differences)),
        documented=tuple(map(_difference, verdict.documented)),
        unmatched=tuple(f"{place}: {names}" for place, names in unmatched),
        draws=tally.draws,
        variables=tally.variables,
        printed=tally.printed,
    )


def failure_lines(step: Step) -> list[str]:
    quoted = _table([_row(Side(step, step.error_line or step.first))])
    message = textwrap.indent(step.error[:1000], "  ")
    return [f"The {step.script.language} script stops here:", *quoted, message]


def _difference(finding: Finding) -> Difference:
    r, port = _row(finding.r), _row(finding.port)
    culprit = finding.port.step.script.place(finding.cause_line or finding.port.line)
    return Difference(r[0], port[0], finding.r.shows, finding.port.shows, finding.cause, culprit)


def _place(step: Step) -> str:
    return step.script.place(step.first)


def _finding(finding: Finding, headline: str = "") -> list[str]:
    rows = _table([_row(finding.r), _row(finding.port)])
    line = finding.cause_line if finding.cause_line != finding.port.line else 0
    return [headline or finding.headline, *rows, *_advice(finding.port.step, line, finding.cause)]


def _advice(step: Step, line: int, cause: str) -> list[str]:
    where = ["The likely cause:", *_table([_row(Side(step, line))])] if line else []
    return [*where, *textwrap.wrap(cause, _WIDTH)]


def _row(side: Side) -> tuple[str, ...]:
    script = side.step.script
    code = "".join(script.lines[side.line - 1 : side.line]).strip()
    return script.place(side.line), _shortened(code, _WIDEST_CODE), _shortened(side.shows, _WIDTH)


def _shortened(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 3] + "..."


def _table(rows: Iterable[tuple[str, ...]]) -> list[str]:
    rows = list(rows)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [("  " + "  ".join(map(str.ljust, row, widths))).rstrip() for row in rows]


def _amounts(tally: Tally) -> str:
    counts = {"draw": tally.draws, "variable": tally.variables, "printed number": tally.printed}
    draws, variables, printed = (f"{n:,} {noun}{'s' * (n != 1)}" for noun, n in counts.items())
    return f"{'at least ' * (not tally.all_draws_counted)}{draws}, {variables} and {printed} agree"
