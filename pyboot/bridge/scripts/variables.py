"""Match R's variables with the port's by their values. Names only choose among equal ones."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from pyboot.bridge.scripts.findings import Finding, Side
from pyboot.bridge.scripts.likeness import plain_name
from pyboot.bridge.scripts.trace import Part, Step, Trace, Variable
from pyboot.bridge.scripts.watchers.values import KEPT, PERIOD
from pyboot.core.types import FloatArray

# Relative tolerances. EXACT allows for another order of operations. The other two are a little
# wider than docs/differences.md promises, since they also cover what is computed from a fit.
EXACT, ITERATIVE, OPTIMISED = 1e-8, 1e-5, 2e-4
_ITERATES = re.compile(r"\b(glm|rlm|shapiro|tilt|abc\.ci|vcovHC)\b")
_OPTIMISES = re.compile(
    r"\b(optim\w*|nlm\w*|nls|mle2?|fitdistr?|uniroot|integrate|maxLik|constrOptim|hessian|grad)\("
)
_GIVES_POSITIONS = re.compile(
    r"\b(which|order|sample|seq|match|rank|cut|for|as\.[in])|\d:|Interval"
)
NOISE = 1e-10  # two numbers below this may both be a zero that was rounded
_FEW = 60  # the port may hold an array of up to this size in any order, or as single numbers


def tolerances(r: Trace) -> dict[Step, float]:
    """How closely a faithful port gives each statement's results."""
    found = dict.fromkeys(r.steps, EXACT)
    for pattern, tolerance in ((_ITERATES, ITERATIVE), (_OPTIMISES, OPTIMISED)):
        sources = [step for step in r.steps if pattern.search(step.code)]
        found |= dict.fromkeys(r.steps_after(sources), tolerance)
    return found


def gives_positions(step: Step) -> bool:
    """Whether R's whole numbers here may be positions, which the port counts from 0."""
    whole = step.upstream(lambda used: all(part.is_whole for part in used.parts))
    return any(_GIVES_POSITIONS.search(x.code) for x in (step, *(used.step for used in whole)))


def is_close(theirs: FloatArray, ours: FloatArray, tolerance: float) -> np.ndarray:
    """Element by element. One near zero is judged on the scale of the largest."""
    sizes = np.abs(np.nan_to_num(theirs, posinf=0, neginf=0))
    floor = sizes.max() * (0.1 if tolerance == OPTIMISED else 1e-3)
    with np.errstate(all="ignore"):
        near = np.abs(ours - theirs) <= tolerance * (sizes + floor)
    return np.asarray(near | (ours == theirs) | (np.isnan(ours) & np.isnan(theirs)))


def _sums_agree(r: Part, port: Part, tolerance: float, shift: int) -> bool:
    if r.sums is None or port.sums is None:
        return True
    cycles, rest = divmod(r.size, PERIOD)
    weight = cycles * (PERIOD + 1) / 2 + rest * (rest + 1) / 2 / PERIOD
    gaps = np.abs(port.sums[1:3] + shift * np.array([r.size, weight]) - r.sums[1:3])
    slack = (1e-11 if tolerance == EXACT else tolerance) * r.sums[3]
    return bool(r.sums[0] == port.sums[0] and not (gaps > slack).any())


def same_name(r: Part, port: Part) -> bool:
    return plain_name(r.variable.name) == plain_name(port.variable.name)


def is_loose_column(r: Part, port: Part) -> bool:
    """Whether one is a variable, and the other a column or an entry of that name."""
    is_same_field = plain_name(r.field_name) == plain_name(port.field_name)
    return is_same_field and bool(r.path) != bool(port.path)


def _is_a_turned_square(r: Part, port: Part) -> bool:
    """A square matrix that was filled by row is R's transposed, so such a match is no proof."""
    if {r.view, port.view} == {"row", "column"}:
        return any(part.extents == (r.size, r.size) for part in r.variable.own_parts)
    return port.view == "transpose" and len(set(r.extents)) == 1


class VariableMatch:
    """A part is *settled* if its counterpart is known, and *found* if its values occur at all."""

    def __init__(self, r: Trace, port: Trace) -> None:
        self.tolerance = tolerances(r)
        self.r_parts = [p for v in r.variables() for p in v.parts if not p.is_blank]
        self.port_parts = [p for v in port.variables() for p in v.parts if not p.is_blank]
        self.settled: set[Part] = set()
        self.found: set[Part] = set()
        self.pairs: list[tuple[Part, Part]] = []
        self._pair_one_to_one(list(self._equal_pairs()))
        for variable in (*r.variables(), *port.variables()):
            self._settle_by_views(variable)
        self.r_numbers, self.port_numbers = _loose(self.r_parts), _loose(self.port_parts)

    def _equal_pairs(self) -> Iterator[tuple[Part, Part]]:
        by_size = defaultdict(list)
        for part in self.port_parts:
            by_size[part.size].append(part)
        stacks = {size: np.array([p.values for p in parts]) for size, parts in by_size.items()}
        for r in self.r_parts:
            if r.size not in stacks:
                continue
            tolerance = self.tolerance[r.step]
            may_shift = r.is_whole and (r.size > 3 or gives_positions(r.step))
            for shift in (0, 1) if may_shift else (0,):
                close = is_close(r.values, stacks[r.size] + shift, tolerance).all(axis=1)
                for port in (by_size[r.size][k] for k in np.flatnonzero(close)):
                    fits = r.extents == port.extents or min(len(r.extents), len(port.extents)) < 2
                    if fits and _sums_agree(r, port, tolerance, shift):
                        yield r, port

    def _pair_one_to_one(self, equal: list[tuple[Part, Part]]) -> None:
        for r, port in sorted(equal, key=lambda pair: not same_name(*pair)):
            is_named = same_name(r, port)
            is_flat = r.extents != port.extents
            if is_flat and port.view == "transpose":
                continue
            self.found |= {r, port}
            is_doubtful = is_flat or _is_a_turned_square(r, port)
            is_free = r.view or port.view or not {r, port} & self.settled
            if (is_named and r.path + port.path == "" and is_flat) or (
                not is_doubtful and (is_named or (r.is_telling and is_free))
            ):
                self.settled |= {r, port}
                self.pairs.append((r, port))

    def _settle_by_views(self, variable: Variable) -> None:
        """A matrix has its counterpart if its transpose has one, or all its rows or columns do."""
        groups = defaultdict(list)
        for part in variable.parts:
            if part.view:
                groups[part.path, part.view].append(part)
        for (path, _), views in groups.items():
            for known in (self.settled, self.found):
                if all(view in known or view.is_blank for view in views):
                    own = variable.own_parts
                    known |= {p for p in own if p.path == path or p.path.startswith(path + "[")}

    def is_held_one_by_one(self, r: Part) -> bool:
        if r.size > _FEW or not r.is_telling or r.is_whole:
            return False
        values = r.values[np.isfinite(r.values)]
        return bool(holds(self.port_numbers, values, self.tolerance[r.step] * abs(values)).all())

    def r_names(self) -> dict[str, str]:
        """R's name for each variable of the port that has a counterpart."""
        named = ((r.variable.name, port.variable.name) for r, port in reversed(self.pairs))
        return {plain_name(ours): plain_name(theirs) for theirs, ours in named}

    def is_settled(self, variable: Variable) -> bool:
        parts = variable.own_parts
        return bool(parts) and all(part in self.settled or part.is_blank for part in parts)

    def unsettled_inputs(self, step: Step) -> list[Variable]:
        """What a step was computed from, back to the last variables that agree."""
        return step.upstream(lambda used: not self.is_settled(used))

    def open_parts(self, variable: Variable) -> list[Part]:
        return [p for p in variable.own_parts if p not in self.settled and not p.is_blank]

    def are_equal(self, r: Part, port: Part) -> bool:
        tolerance = self.tolerance[r.step]
        if r.extents != port.extents or not is_close(r.values, port.values, tolerance).all():
            return False
        return _sums_agree(r, port, tolerance, 0)

    def may_be_a_matter_of_form(self, r: Part, port: Part) -> bool:
        """Whether a faithful port might hold R's values so: reordered, rounded, in percent."""
        if r.is_text or port.is_text or sorted(r.extents) != sorted(port.extents):
            return True
        if are_reordered(r, port) or {r, port} <= self.found:
            return True
        theirs, ours = r.values, port.values
        with np.errstate(all="ignore"):
            forms = [(theirs, ours * 100), (theirs * 100, ours), (abs(theirs), abs(ours))]
            forms += [(theirs, ours + 1), (theirs + 1, ours)] * r.is_whole
            forms += [(theirs, ours.round(k)) for k in range(1, 9) if r.step.is_rounded]
            forms += [(theirs.round(k), ours) for k in range(1, 9) if port.step.is_rounded]
        is_noise = (abs(theirs) < NOISE) & (abs(ours) < NOISE)
        is_sampled_alike = r.size > KEPT and is_close(theirs, ours, EXACT).all()
        return not is_sampled_alike and any(
            (is_close(a, b, self.tolerance[r.step]) | is_noise).all() for a, b in forms
        )

    def finding(self, r: Part, port: Part) -> Finding:
        where = np.empty(0, dtype=int)
        if r.size == port.size:
            shifts = (0, 1) if r.is_whole and r.size > 3 else (0,)
            closes = (is_close(r.values, port.values + k, self.tolerance[r.step]) for k in shifts)
            where = np.flatnonzero(~max(closes, key=np.count_nonzero))
        sides = side_of(r, where), side_of(port, where)
        return Finding(*sides, precision=self.tolerance[r.step])


def are_reordered(r: Part, port: Part) -> bool:
    if r.size != port.size or r.size < 2:
        return False
    shifts = (0, 1) if r.is_whole else (0,)
    if r.sums is None or port.sums is None:
        theirs, ours = np.sort(r.values), np.sort(port.values)
        return any(is_close(theirs, ours + shift, EXACT).all() for shift in shifts)
    return any(abs(port.sums[1] + k * r.size - r.sums[1]) <= 1e-11 * r.sums[3] for k in shifts)


def _loose(parts: list[Part]) -> FloatArray:
    """All the numbers in the small parts, sorted."""
    return np.sort(np.concatenate([[np.inf], *(p.values for p in parts if p.size <= _FEW)]))


def holds(ordered: FloatArray, values: FloatArray, slack: FloatArray) -> np.ndarray:
    """For each value, whether the sorted array has one within its slack."""
    low, high = np.searchsorted(ordered, values - slack), values + slack
    return np.asarray(np.searchsorted(ordered, high, side="right") > low)


def side_of(part: Part, where: np.ndarray) -> Side:
    """Show a part from the first of the places `where` it differs."""
    step, is_r = part.step, part.step.script.language == "R"
    start = int(where[0]) if len(where) else 0
    stop = start + (3 if part.size <= KEPT else 1)
    shown = " ".join(f"{x:.10g}" if part.size == 1 else f"{x:.7g}" for x in part.values[start:stop])
    shown = shown.replace("nan", "NA") if is_r else shown
    if part.size == 1:
        shows = f"{part.label} = {shown}"
    else:
        shows = f"{part.label} ({' by '.join(map(str, part.shape))})"
        place = start if part.size <= KEPT else start * (part.size - 1) // (KEPT - 1)
        if part.is_text:
            shows += " holds labels" + (f", value {place + 1} differs" if len(where) else "")
        elif start:
            index = np.unravel_index(place, part.shape, order="F")
            shows += f" has {part.values[start]:.7g} at [{', '.join(str(k + is_r) for k in index)}]"
        else:
            shows += f" = {shown}" + " ..." * (stop < part.size)
        if part.sums is not None and not len(where) and not part.is_text:
            shows += f", with sum {part.sums[1]:.12g}"
    name = re.escape(part.variable.name)
    assignment = rf"(?<![\w.]){name}(\[.*\]|\$\w+)?\s*(<-|[-+*/]?=(?!=)|\.append)"
    if is_r and not part.variable.next_version:  # point to a loop that should have changed it
        loops = (
            x for x in part.variable.readers if x.is_loop and re.search(assignment, x.own_code)
        )
        step = next(loops, step)
    line = step.line_with(assignment)
    line = line if step.first <= line <= step.last else step.first
    return Side(step, line, shows, part.values, part, start)
