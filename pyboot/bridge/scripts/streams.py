"""Follow both runs along the random stream, to the draw where they part.

A state of the stream is a place on it. The two sides need not stop at the same places, since one
call in R may be a loop in Python, but from each seed they must end at the same one.
"""

from __future__ import annotations

import difflib
import itertools
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from pyboot.bridge.scripts.counting import places_on_stream
from pyboot.bridge.scripts.findings import Parting, Side
from pyboot.bridge.scripts.likeness import code_likeness
from pyboot.bridge.scripts.trace import Move, Step, Trace

_GENERATOR = re.compile(
    r"\b(sample|r(?:beta|binom|cauchy|chisq|exp|f|gamma|geom|hyper|lnorm|logis|multinom|nbinom"
    r"|norm|pois|t|unif|weibull))(?:[._]int)?\("
)
_OTHER_STREAMS = (
    r"\b(?:np|numpy)\.random\.(?!seed|default_rng|RandomState)\w+\(|default_rng\(.*\)\.|\.rvs\("
    r"|(?<![\w.])random\.(?!seed)\w+\(|\brng\.\w+\(|(?<!\bpb)(?<!pyboot)\.sample\("
)
_OTHER_SEEDS = r"\brandom\.seed\(|\bdefault_rng\(\w"
_DROPPED = "Port every draw, even one whose value is never used."
_EXTRA = "R makes no such draw, and it shifts every later number. Remove it, or move it to the end."
_REORDERED = (
    "The draws come in another order. Follow R's, which evaluates an argument only when it is "
    "first needed."
)
_SEEDS = "Set the same seed at the same place on both sides."


@dataclass
class Run:
    """The draws from one seed."""

    seed: Move | None
    start: tuple[int, ...]
    moves: list[Move] = field(default_factory=list)

    @property
    def span(self) -> tuple[tuple[int, ...], ...]:
        return self.start, self.moves[-1].end


def _runs(trace: Trace) -> list[Run]:
    runs = [Run(None, trace.start)]
    for step in trace.steps:
        is_seeding = any(move.is_seed for move in step.moves)
        if step.moves and not is_seeding and step.moves[-1].end == step.moves[0].start:
            continue  # it has put the stream back
        for move in step.moves:
            if move.is_seed:
                runs.append(Run(move, move.end))
            else:
                runs[-1].moves.append(move)
    return [run for run in runs if run.moves]


class StreamMatch:
    def __init__(self, r: Trace, port: Trace, agrees: Callable[[Step], bool]) -> None:
        """`agrees` says whether a statement's results are known to have their counterparts."""
        self.r, self.port, self.agrees = r, port, agrees
        self.r_runs, self.port_runs = _runs(r), _runs(port)
        self.in_step: list[tuple[Run, list[Move]]] = []  # R's draws that the port makes too
        self.pairs: list[tuple[Step, Step]] = []
        self.left_out: list[Step] = []  # R's statements that draw only for a picture
        self.partings = [parting for parting in self._compare_runs() if parting]

    def _compare_runs(self) -> Iterator[Parting | None]:
        spans = [run.span for run in self.r_runs], [run.span for run in self.port_runs]
        matcher = difflib.SequenceMatcher(None, *spans, autojunk=False)
        for tag, a, b, c, d in matcher.get_opcodes():
            theirs, ours = self.r_runs[a:b], self.port_runs[c:d]
            if tag == "equal":
                for their, our in zip(theirs, ours, strict=True):
                    self.pairs.append((their.moves[-1].step, our.moves[-1].step))
                    yield self._swapped(their.moves, our.moves)
            self.in_step += [(run, run.moves) for run in theirs if run.span in spans[1]]
            theirs = [run for run in theirs if run.span not in spans[1]]
            ours = [run for run in ours if run.span not in spans[0]]
            previous = self.port_runs[c - 1].moves[-1].step.number if c else 0
            while theirs:
                their = theirs.pop(0)
                starts = [run.start for run in ours]
                if their.start in starts:
                    *extra, our = ours[: starts.index(their.start) + 1]
                    del ours[: len(extra) + 1]
                    yield self._walk(their, our, theirs[:1], ours[:1], previous)
                    previous = our.moves[-1].step.number
                elif ours and all(run.start != starts[0] for run in theirs):
                    yield self._other_seed(their, ours.pop(0))
                else:
                    yield self._not_drawn(their.moves, previous)

    def _swapped(self, theirs: list[Move], ours: list[Move]) -> Parting | None:
        """Find draws made in another order, which leave the stream in the same state as R's."""
        starts = {move.start: k for k, move in enumerate(theirs)}
        for j, our in enumerate(ours):
            i = starts.get(our.start)
            if i is None or self.agrees(our.step):
                continue
            kinds = set(_generators(theirs[i])), set(_generators(our))
            if all(kinds) and not kinds[0] & kinds[1]:
                if _slip(theirs[i:], ours[j:]) != _REORDERED:
                    return None
                sides = _side(theirs[i]), _side(our, "draws otherwise")
                later = [x.step for x in ours[j:]]
                return Parting(*sides, _REORDERED, later=later, is_harmless=True)
        return None

    def _walk(
        self, their: Run, our: Run, r_next: list[Run], port_next: list[Run], previous: int
    ) -> Parting | None:
        """Go along two runs from one seed, which end in different places."""
        theirs, ours = their.moves, our.moves
        places = {move.end: k for k, move in enumerate(ours)}
        i = j = 0
        while i < len(theirs) and j < len(ours) and not self._is_misfit(theirs[i:], ours[j:]):
            meetings = ((k, places.get(theirs[k].end, -1)) for k in range(i, len(theirs)))
            sound = (
                (k, m)
                for k, m in meetings
                if m >= j and (k == i or m == j or self.agrees(theirs[k].step))
            )
            if (meeting := next(sound, None)) is None:
                break
            self.pairs.append((theirs[meeting[0]].step, ours[meeting[1]].step))
            i, j = meeting[0] + 1, meeting[1] + 1
        self.in_step.append((their, theirs[:i]))
        later = [move.step for move in ours[j:]]
        previous = ours[j - 1].step.number if j else previous
        if i == len(theirs):
            if seed := _own_seed(r_next, port_next):
                sides = _side(seed, "sets the seed"), _side(ours[j], "draws on without it")
                return Parting(*sides, _SEEDS, later=later)
            sides = _side(theirs[-1], "is the last draw from this seed"), _side(ours[j], "draws on")
            is_own = ours[j].step.number > previous
            return Parting(*sides, _EXTRA * is_own, later=later, is_harmless=True)
        if j == len(ours):
            if seed := _own_seed(port_next, r_next):
                return Parting(_side(theirs[i], "draws on"), _side(seed, "sets the seed"), _SEEDS)
            is_cut_short = i and theirs[i].step is theirs[i - 1].step and not self.port.failure
            if is_cut_short and not self._elsewhere(previous, None):
                return Parting(_side(theirs[i], "draws on"), _side(ours[-1], "has stopped drawing"))
            return self._not_drawn(theirs[i:], previous)
        if i and j and _is_repeat(*theirs[i - 1 : i + 1]) and _ends_loop(*ours[j - 1 : j + 1]):
            loop = ours[j - 1].step
            sides = _side(theirs[i], "draws on"), Side(loop, loop.first, "has stopped drawing")
            return Parting(*sides, later=[loop, *later])
        return replace(self._parting(theirs[i:], ours[j:], previous), later=later)

    def _is_misfit(self, theirs: list[Move], ours: list[Move]) -> bool:
        """Whether the next draws do not correspond, even if they end in the same place."""
        names = [{x.name for x in side[0].step.variables} for side in (theirs, ours)]
        if self.agrees(theirs[0].step) and self.agrees(ours[0].step) and names[0] & names[1]:
            return False
        kinds = _generators(theirs[0]), _generators(ours[0])
        if not theirs[0].is_located and any(move.end == theirs[0].end for move in ours):
            return False  # a function such as boot has drawn, and no line of R's compares with it
        are_unlike = all(kinds) and not set(kinds[0]) & set(kinds[1])
        return (are_unlike and not self.agrees(theirs[0].step)) or bool(_slip(theirs, ours))

    def _parting(self, theirs: list[Move], ours: list[Move], previous: int) -> Parting:
        their, our = theirs[0], ours[0]
        # Far into a loop the lines are no longer followed, so a cause would be a guess.
        is_lost = any(not x.is_located and x is not x.step.moves[0] for x in (their, our))
        is_same_loop = self.pairs[-1:] == [(their.step, our.step)]
        slip = "" if is_lost and is_same_loop else _slip(theirs, ours)
        if their.kinds != our.kinds:
            return Parting(_side(their), _side(our), _other_kinds(their, our))
        if slip != _EXTRA and (elsewhere := self._elsewhere(previous, our.step)):
            return _from_elsewhere(their, elsewhere)
        if slip == _DROPPED:
            return Parting(_side(their), _side(our, "follows without them"), slip)
        if slip == _EXTRA:
            return Parting(_side(their, "comes next"), _side(our, "draws first"), slip)
        if not slip and not (their.is_located and our.is_located):  # too far into a loop to follow
            r = Side(their.step, their.step.first, "draws")
            return Parting(r, Side(our.step, our.step.first, "draws otherwise"))
        return Parting(_side(their), _side(our, "draws otherwise"), slip)

    def _elsewhere(self, first: int, last: Step | None) -> Step | None:
        """The first of these steps of the port that draws from another generator."""
        for step in self.port.steps[first : last.number + 1 if last else None]:
            is_seeding = re.search(r"seed\(|default_rng\([^()]*\)$|import ", step.own_code)
            is_written = step.line_with(_OTHER_STREAMS) and not step.defines_function
            if is_written or (step.draws_elsewhere and not is_seeding):
                return step
        return None

    def _other_seed(self, their: Run, our: Run) -> Parting:
        r, port = (
            _side(run.seed, "sets the seed") if run.seed else _side(run.moves[0], "draws unseeded")
            for run in (their, our)
        )
        finding = Parting(r, port, _SEEDS, later=[move.step for move in our.moves])
        seeding = (x for x in self.port.steps if x.line_with(_OTHER_SEEDS) and not our.seed)
        if their.seed and (step := next(seeding, None)):
            finding.port = Side(step, step.line_with(_OTHER_SEEDS), "seeds another stream")
            finding.cause = "That seed does not reach pyboot's stream. Write pb.set_seed."
        elif their.moves[0].kinds != our.moves[0].kinds:
            finding.cause = _other_kinds(their.moves[0], our.moves[0])
        return finding

    def _not_drawn(self, theirs: list[Move], previous: int) -> Parting | None:
        """R draws, and the port has nothing in its place."""
        steps = list(dict.fromkeys(move.step for move in theirs))
        results = [x.parts for step in steps for x in step.variables]
        if not any(results) and not any(re.search(r"\d", step.printed) for step in steps):
            self.left_out += steps
            return None
        if elsewhere := self._elsewhere(previous, None):
            return _from_elsewhere(theirs[0], elsewhere)
        if self.port.failure:
            return None
        follows = self.port.steps[previous + 1 :] or self.port.steps[-1:]
        port = max(follows, key=lambda x: code_likeness(steps[0].own_code, x.own_code, {}))
        return Parting(_side(theirs[0]), Side(port, port.first, "makes no such draw"), _DROPPED)

    def count(self, before: int) -> tuple[int, bool]:
        """The draws in step in R's statements before this one, and whether all were counted."""
        total, is_complete = 0, True
        for run, moves in self.in_step:
            moves = [move for move in moves if move.step.number < before]
            places = places_on_stream(run.start, moves) if not all(x.count for x in moves) else {}
            for move in moves:
                is_placed = move.start in places and move.end in places
                is_complete &= bool(move.count) or is_placed
                distance = abs(places[move.end] - places[move.start]) if is_placed else 1
                total += move.count or distance
        return total, is_complete

    def hidden_cause(self, r: Step, port: Step) -> str:
        """Why two statements drew other values, though the streams end alike."""
        theirs, ours = ([x for x in step.moves if not x.is_seed] for step in (r, port))
        if not theirs or not ours:
            return ""
        if theirs[0].kinds != ours[0].kinds and "sample" in _generators(theirs[0]):
            return _other_kinds(theirs[0], ours[0])
        their_kinds, our_kinds = (
            [name for move in moves for name in _generators(move)] for moves in (theirs, ours)
        )
        if self.partings or not our_kinds or not set(our_kinds) <= set(their_kinds):
            return ""
        is_nested = re.search(r"\br\w+\([^()]*\br\w+\(", _text(ours[0]))
        if theirs[0].start == ours[0].start:
            return _REORDERED * (their_kinds[0] != our_kinds[0] and not is_nested)
        return _REORDERED * (their_kinds == our_kinds)


def _own_seed(following: list[Run], others: list[Run]) -> Move | None:
    """The seed that one side sets next, unless the other side sets it too."""
    is_own = following and all(following[0].start != run.start for run in others)
    return following[0].seed if is_own else None


def _is_repeat(move: Move, following: Move) -> bool:
    """Whether one line draws twice running, as in a loop."""
    return following.is_located and (move.step, move.line) == (following.step, following.line)


def _ends_loop(move: Move, following: Move) -> bool:
    return following.step is not move.step and len(move.step.moves) > 1


def _generators(move: Move) -> list[str]:
    return _GENERATOR.findall(move.call or _text(move)) if move.is_located else []


def _text(move: Move) -> str:
    return move.step.lines.get(move.line, "") if move.is_located else move.step.own_code


def _slip(theirs: list[Move], ours: list[Move]) -> str:
    """Name a dropped, extra or swapped draw, if the next lines read more alike without it."""
    r_sites, port_sites = _sites(theirs), _sites(ours)

    def likeness(i: int, j: int) -> float:
        if i >= len(r_sites) or j >= len(port_sites):
            return 0
        their, our = r_sites[i], port_sites[j]
        is_same_kind = bool(set(_generators(their)) & set(_generators(our)))
        code = their.call if r_sites[1:] and _text(their) == _text(r_sites[1 - min(i, 1)]) else ""
        return code_likeness(code or _text(their), _text(our), {}) + 0.3 * is_same_kind

    needed = max(likeness(0, 0) + 0.15, 0.45)
    dropped = max(likeness(1, 0), likeness(2, 0) - 0.1)
    extra = max(likeness(0, 1), likeness(0, 2) - 0.1)
    kinds = [[_generators(site) for site in sites[:2]] for sites in (r_sites, port_sites)]
    is_crossed = kinds[0] == kinds[1][::-1] != kinds[1] and all(kinds[0])
    if is_crossed and len(r_sites) == len(port_sites):
        return _REORDERED
    if max(dropped, extra) < needed:
        return ""
    if min(likeness(1, 0), likeness(0, 1)) >= needed:
        in_loop = sum(x.line == r_sites[0].line and x.call == r_sites[0].call for x in theirs) > 1
        if not in_loop or len(r_sites) == len(port_sites):
            return _REORDERED
    return _DROPPED if dropped > extra else _EXTRA


def _sites(moves: list[Move]) -> list[Move]:
    """The first move of each of the next few places in the code that draw."""
    sites: dict[tuple[int, int, str], Move] = {}
    for move in itertools.islice(moves, 400):
        if move.is_located or not any(site[0] == move.step.number for site in sites):
            sites.setdefault((move.step.number, move.line, move.call), move)
    return list(sites.values())[:4]


def _side(move: Move, shows: str = "") -> Side:
    drawn = f"{move.count:,} draw{'s' * (move.count > 1)}" if move.count else "draws"
    earlier = move.step.moves[: move.step.moves.index(move)]
    turn = 1 + sum((x.line, x.call) == (move.line, move.call) for x in earlier if not x.is_seed)
    notes = [f"turn {turn}"] * (turn > 1 and move.is_located)
    if not move.step.first <= move.line <= move.step.last:
        notes.append(f"called from {move.step.script.place(move.step.first)}")
    remark = f" ({', '.join(notes)})" if notes else ""
    return Side(move.step, move.line, (shows or drawn) + remark)


def _from_elsewhere(their: Move, port: Step) -> Parting:
    line = port.line_with(_OTHER_STREAMS) or port.first
    cause = (
        "np.random, random, SciPy's rvs and pandas' sample are other streams, which pb.set_seed "
        "does not reach. Draw with pb.rnorm, pb.sample and the like."
    )
    return Parting(_side(their), Side(port, line, "draws from another stream"), cause)


def _other_kinds(their: Move, our: Move) -> str:
    if their.kinds // 10000 == our.kinds // 10000:
        return "The two use different generators. Call pb.RNGkind as the R script calls RNGkind."
    if their.kinds // 10000:
        return "The port samples as R did before 3.6, and R does not. Remove that setting."
    return 'The R script samples as R did before 3.6. Call pb.RNGversion("3.5.0") before the seed.'
