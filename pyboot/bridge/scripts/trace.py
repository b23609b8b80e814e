"""What a script did, statement by statement, and how its results flow from one to the next."""

from __future__ import annotations

import functools
import math
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pyboot.bridge.scripts.sources import Script
from pyboot.core.types import FloatArray

Record = dict[str, Any]  # a run in plain JSON: "start", "steps" and R's "version"
_ROUNDING = re.compile(r"round|signif|format|printf|digits|prettyNum|%[-\d.]*[dfge]|\{.*:.*\}")
_LOOP = re.compile(r"\s*(for|while)\b")
_STEP_FIELDS = "printed error error_line draws_elsewhere aligned_at warning warning_count warned"
_VARIABLE_FIELDS = "is_function shares_with is_stored_as_integers"
_COMMENT = re.compile(r"""("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')|#.*""")


@dataclass(eq=False)
class Part:
    """One array of a variable, read by column. Of a long one, `values` holds a sample."""

    variable: Variable
    path: str
    shape: tuple[int, ...]
    values: FloatArray
    sums: FloatArray | None
    is_text: bool = False
    view: str = ""  # not empty if it repeats values of another part: "transpose", "column", "row"

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def step(self) -> Step:
        return self.variable.step

    @property
    def label(self) -> str:
        return self.variable.name + self.path

    @property
    def extents(self) -> tuple[int, ...]:
        """Its shape, in which n by 1 is the same as n."""
        return tuple(length for length in self.shape if length != 1)

    @functools.cached_property
    def is_whole(self) -> bool:
        return bool(np.all((self.values == np.round(self.values)) | np.isnan(self.values)))

    @functools.cached_property
    def is_blank(self) -> bool:
        """Whether it is only room for later results, as from ``numeric(n)``."""
        is_unset = self.sums is None or self.sums[3] == 0
        is_zero = self.size > 1 and is_unset and not np.nan_to_num(self.values).any()
        return is_zero and not self.variable.is_stored_as_integers

    @property
    def field_name(self) -> str:
        """Its last name: that of the column, say, or else of the variable."""
        return str(re.findall(r"[^$@\[\]'\"]+", self.label)[-1])

    @functools.cached_property
    def is_telling(self) -> bool:
        """Whether another array would hardly be equal to it by chance."""
        if self.size > 3:
            return len(np.unique(self.values)) > 1
        return any(math.isfinite(x) and float(f"{x:.3g}") != x for x in self.values.tolist())


@dataclass(eq=False)
class Variable:
    """A name's value from one statement on, until a later one changes it."""

    name: str
    step: Step
    is_function: bool = False
    shares_with: str = ""  # it changed because this other variable did
    is_stored_as_integers: bool = False  # it is an integer array that the statement wrote into
    parts: list[Part] = field(default_factory=list)
    readers: list[Step] = field(default_factory=list)
    next_version: Variable | None = None  # what a later statement makes of it, under its name

    @property
    def own_parts(self) -> list[Part]:
        return [part for part in self.parts if not part.view]


@dataclass(eq=False)
class Move:
    """The stream goes from one state to another."""

    step: Step
    line: int
    start: tuple[int, ...]
    end: tuple[int, ...]
    kinds: int  # the first element of .Random.seed
    is_seed: bool
    is_located: bool  # False for all that a statement drew after the watcher stopped following it
    call: str
    count: int


@dataclass(eq=False)
class Step:
    """One top-level statement."""

    script: Script
    number: int
    first: int
    last: int
    printed: str = ""
    error: str = ""
    error_line: int = 0
    warning: str = ""  # its first RDifferenceWarning
    warning_count: int = 0
    warned: list[str] = field(default_factory=list)  # the variables that those may have changed
    draws_elsewhere: bool = False  # from NumPy's generators, or Python's
    aligned_at: int = 0  # the line where pandas reordered values by their labels
    moves: list[Move] = field(default_factory=list)
    variables: list[Variable] = field(default_factory=list)
    inputs: list[Variable] = field(default_factory=list)

    @functools.cached_property
    def lines(self) -> dict[int, str]:
        """Its own lines, then those of the script's functions that it calls, without comments."""
        steps = [self, *(used.step for used in self.inputs if used.is_function)]
        return {
            line: _COMMENT.sub(lambda found: found[1] or "", text)
            for step in steps
            for line, text in enumerate(self.script.lines[step.first - 1 : step.last], step.first)
        }

    @functools.cached_property
    def code(self) -> str:
        return "\n".join(self.lines.values())

    @functools.cached_property
    def own_code(self) -> str:
        return "\n".join(x for line, x in self.lines.items() if self.first <= line <= self.last)

    @property
    def defines_function(self) -> bool:
        return any(variable.is_function for variable in self.variables)

    @property
    def is_loop(self) -> bool:
        return bool(_LOOP.match(self.code))

    @functools.cached_property
    def is_rounded(self) -> bool:
        """Whether it, or a step that made one of its inputs, rounds or formats numbers."""
        short = (x for x in self.upstream() if all(part.size <= 20 for part in x.parts))
        steps = [self, *(used.step for used in (*self.inputs, *short))]
        return any(_ROUNDING.search(step.code) for step in steps)

    def line_with(self, pattern: str) -> int:
        """The first of its `lines` that matches, or 0."""
        return next((line for line, text in self.lines.items() if re.search(pattern, text)), 0)

    def upstream(self, through: Callable[[Variable], bool] = lambda _: True) -> list[Variable]:
        """The variables that it was computed from, as far back as each passes `through`."""
        found: dict[Variable, None] = {}
        steps = [self]
        for step in steps:
            for used in step.inputs:
                if used not in found and not used.is_function and through(used):
                    found[used] = None
                    steps.append(used.step)
        return list(found)


@dataclass
class Trace:
    script: Script
    start: tuple[int, ...]
    steps: list[Step]

    @property
    def failure(self) -> Step | None:
        return next((step for step in self.steps if step.error), None)

    def variables(self) -> Iterator[Variable]:
        return (variable for step in self.steps for variable in step.variables)

    def steps_after(self, sources: Iterable[Step]) -> set[Step]:
        """These steps, and those that use what they have computed."""
        reached = set(sources)
        for step in self.steps:
            if any(x.step in reached and not x.is_function for x in step.inputs):
                reached.add(step)
        return reached


def build_trace(script: Script, record: Record) -> Trace:
    """Link the steps of a run to each other and to the script's lines."""
    trace = Trace(script, tuple(record["start"][1:]), [])
    state = trace.start
    current: dict[str, Variable] = {}
    for number, fields in enumerate(record["steps"]):
        first, last = map(int, fields["begin"])
        step = Step(script, number, first, last, **_present(fields, _STEP_FIELDS))
        reads = fields.get("reads", [])
        used = [*reads, *fields.get("written_into", [])]
        step.inputs = [current[name] for name in dict.fromkeys(used) if name in current]
        for variable in step.inputs:
            if variable.name in reads:
                variable.readers.append(step)
        for entry in fields.get("variables", []):
            variable = _variable(step, entry)
            if variable.name in reads and step.is_loop:
                variable.readers.append(step)
            if current.get(variable.name) in step.inputs:
                current[variable.name].next_version = variable
            step.variables.append(variable)
            current[variable.name] = variable
        for entry in fields.get("moves", []):
            step.moves.append(_move(step, state, entry))
            state = step.moves[-1].end
        trace.steps.append(step)
    return trace


def _variable(step: Step, entry: Record) -> Variable:
    variable = Variable(str(entry["name"]), step, **_present(entry, _VARIABLE_FIELDS))
    for part in entry["parts"]:
        shape, values = tuple(map(int, part["shape"])), np.array(part["values"], dtype=float)
        sums = np.array(part["sums"], dtype=float) if "sums" in part else None
        marks = _present(part, "is_text view")
        variable.parts.append(Part(variable, str(part["path"]), shape, values, sums, **marks))
    return variable


def _present(entry: Record, names: str) -> Record:
    """Those of these optional fields that the watcher wrote."""
    return {name: entry[name] for name in names.split() if name in entry}


def _move(step: Step, start: tuple[int, ...], entry: Record) -> Move:
    kinds, *end = (int(word) if word == word else -(2**31) for word in entry["state"])
    call = entry.get("call", "")
    first, last = entry.get("lines", (0, -1))
    line = _line_of_call(step, call, range(first, last + 1)) if call else first
    # A fresh seed shows in the state, whose words then follow from each other by this rule.
    is_seed = entry.get("is_seed") or (end[0] == 624 and (69069 * end[1] + 1 - end[2]) % 2**32 == 0)
    count = int(entry.get("count", 0))
    is_located, line = bool(line), line or step.first
    return Move(step, line, start, tuple(end), kinds, is_seed, is_located, call, count)


def _line_of_call(step: Step, call: str, likely: Iterable[int]) -> int:
    """R names only the statement around a call, so look for the call's text."""
    lines = {line: step.lines[line] for line in likely if line in step.lines}
    for wanted in (call.replace(" ", ""), call.partition("(")[0] + "("):
        for line, text in (*lines.items(), *step.lines.items()):
            if wanted in text.replace(" ", ""):
                return line
    return 0
