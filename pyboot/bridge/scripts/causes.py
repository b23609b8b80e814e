"""The mistakes of the porting guide. Each is named only where the code and the values show it."""

from __future__ import annotations

import ast
import functools
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from pyboot.bridge.scripts.findings import Finding, Parting, Side
from pyboot.bridge.scripts.trace import Step
from pyboot.bridge.scripts.variables import VariableMatch, are_reordered

# Each rule yields a line of the port with its advice. Line 0 means that no line shows it.
Causes = Iterator[tuple[int, str]]
END_LEFT_OUT = "Python's ranges leave out their end. Use np.linspace, or go one further."
SORTED_UNIQUE = "np.unique sorts, and R's unique keeps the order of appearance. Use pd.unique."


@dataclass
class Evidence:
    """A difference, and the statements since the last values that agreed."""

    finding: Finding
    variables: VariableMatch

    def _since_agreement(self, step: Step) -> list[Step]:
        return [step, *(used.step for used in self.variables.unsettled_inputs(step))]

    @functools.cached_property
    def r_code(self) -> str:
        return "\n".join(step.code for step in self._since_agreement(self.finding.r.step))

    @functools.cached_property
    def port_steps(self) -> list[Step]:
        return self._since_agreement(self.finding.port.step)

    @functools.cached_property
    def nodes(self) -> list[ast.expr]:
        lines = {line for step in self.port_steps for line in step.lines}
        nodes = _expressions(self.finding.port.step.script.code)
        return [node for node in nodes if node.lineno in lines]

    def r_has(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.r_code))

    def port_line(self, pattern: str) -> int:
        return next((line for step in self.port_steps if (line := step.line_with(pattern))), 0)

    def calls(self, *names: str, without: str = "") -> Iterator[tuple[int, str]]:
        """The line and text of each call of a function or method that lacks a keyword."""
        for node in self.nodes:
            if isinstance(node, ast.Call) and all(k.arg != without for k in node.keywords):
                name = ast.unparse(node.func)
                if name.rpartition(".")[2] in names and not re.fullmatch(r"(pb|pyboot)\.\w+", name):
                    yield node.lineno, ast.unparse(node)

    @property
    def values(self) -> tuple[np.ndarray, np.ndarray]:
        return self.finding.r.values, self.finding.port.values

    @property
    def is_reordered(self) -> bool:
        r, port = self.finding.r.part, self.finding.port.part
        return r is not None and port is not None and are_reordered(r, port)


@functools.lru_cache(maxsize=1)
def _expressions(code: str) -> list[ast.expr]:
    nodes = [node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.expr)]
    return sorted(nodes, key=lambda node: node.lineno)


def _exclusive_or(evidence: Evidence) -> Causes:
    for node in evidence.nodes:
        is_caret = isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitXor)
        if is_caret and evidence.r_has(r"\^|\de\d"):
            yield node.lineno, "In Python, ^ is exclusive or. Write ** for a power."


def _divisor(evidence: Evidence) -> Causes:
    if not evidence.r_has(r"\b(sd|var|scale)\b"):
        return
    for line, call in evidence.calls("std", "var", "nanstd", "nanvar", without="ddof"):
        # pandas' methods of the same names divide by n - 1, so there the values must show it.
        if call.startswith(("np.", "numpy.")) or _is_off_by_a_divisor(evidence):
            yield line, "NumPy's std and var divide by n, and R's by n - 1. Use pb.sd or pb.var."


def _is_off_by_a_divisor(evidence: Evidence) -> bool:
    theirs, ours = evidence.values
    if len(theirs) != len(ours):
        return False
    parts = [part for step in evidence.port_steps for used in step.inputs for part in used.parts]
    sizes = {n for part in parts for n in (*part.shape, *part.values[: part.size == 1]) if n > 1}
    sizes |= {n - 1 for n in sizes if n > 2}  # as after diff, or with one left out
    factors = [((n - 1) / n) ** power for n in sizes for power in (1, 0.5, -0.5, -1)]
    slack = max(evidence.finding.precision, 1e-7)
    return any(np.isclose(ours, theirs * k, slack, 0)[theirs != 0].any() for k in factors)


def _filled_by_row(evidence: Evidence) -> Causes:
    if evidence.r_has(r"\b(matrix|array|dim)\(") and not evidence.r_has(r"byrow\s*=\s*T"):
        is_matrix = evidence.finding.port.part and len(evidence.finding.port.part.extents) > 1
        for line, call in evidence.calls("reshape", without="order"):
            is_turned = evidence.port_line(r"reshape\(.*\)\.T\b") or re.search(r"\b1\)+$", call)
            is_plausible = evidence.is_reordered or not is_matrix
            if is_plausible and not is_turned and not _has_sides_swapped(evidence, call):
                yield line, 'R fills a matrix by column, and reshape by row. Add order="F".'


def _has_sides_swapped(evidence: Evidence, call: str) -> bool:
    """reshape(k, n) is the transpose of matrix(x, n, k), and no mistake."""
    sides = re.search(r"reshape\(+(-?\w+), (-?\w+)\)+$", call)
    if sides is None or sides[1] == sides[2]:
        return False
    rows, columns = sides.groups()
    return evidence.r_has(rf"nrow\s*=\s*{columns}\b|ncol\s*=\s*{rows}\b|,\s*{columns},\s*{rows}\)")


def _values_as_positions(evidence: Evidence) -> Causes:
    """The port indexes by sample(n) or sample(len(x)), without subtracting 1."""
    scalars = {
        used.name
        for step in evidence.port_steps
        for used in (*step.upstream(), *step.variables)
        if [part.size for part in used.parts] == [1]
    }
    count = "|".join([r"\d+", r"len\([^()]*\)", r"\w+\.shape\[0\]", *map(re.escape, scalars)])
    call = rf"\bsample(?:_int)?\((?:{count})(?:,(?:[^()]|\([^()]*\))*)?\)(?!\s*-\s*1)"
    advice = "sample(n) gives the values 1 to n. For positions, write pb.sample(range(n), ...)."
    yield evidence.port_line(rf"[\w\])]\[(?:pb\.)?{call}"), advice
    for step in evidence.port_steps:
        for source in (step, *(used.step for used in step.inputs)):
            for line, text in source.lines.items():
                if assigned := re.match(rf"\s*(\w+)\s*=\s*(?:pb\.)?{call}", text):
                    as_index = rf"([\w\])]\[|subset=|delete\(.*, ){assigned[1]}\s*[\],)]"
                    if step.error.startswith("IndexError") or step.line_with(as_index):
                        yield line, advice


def _sorted_unique(evidence: Evidence) -> Causes:
    if evidence.r_has(r"(?<!sort\()\bunique\("):
        yield evidence.port_line(r"np\.unique\("), SORTED_UNIQUE


def _negative_index(evidence: Evidence) -> Causes:
    line = evidence.port_line(r"[\w\])]\[(?::, *)?-[^\]:]+(, *:)?\]")
    is_ported = evidence.port_line(r"delete\(|drop\(|\[1:\]")
    if not is_ported and evidence.r_has(r"\[\s*,?\s*-\s*[\w(].*\]"):
        yield line, "x[-i] counts from the end. For all but these, write np.delete(x, i)."


def _index_from_one(evidence: Evidence) -> Causes:
    pattern = r"\bindex\s*=\s*(?:c\(|\[|\()?(\d+)"
    for number in re.findall(pattern, evidence.r_code):
        line = evidence.port_line(pattern.replace(r"(\d+)", rf"{number}\b"))
        yield line, f"index= counts from 0: R's {number} is {int(number) - 1}. Or give a name."


def _aligned_by_label(evidence: Evidence) -> Causes:
    advice = "pandas aligns by label, which puts values back in their old order. Use .to_numpy()."
    yield from ((step.aligned_at, advice) for step in evidence.port_steps)


def _attribute_for_column(evidence: Evidence) -> Causes:
    for name in ("size", "count", "index", "shape", "values", "ndim"):
        tables = {
            used.name
            for step in evidence.port_steps
            for used in step.inputs
            if any(part.path == f"[{name!r}]" for part in used.parts)
        }
        owners = "|".join([*tables, "d", "df", "data"])  # or a function's argument
        line = evidence.port_line(rf"\b({owners})\.{name}\b(?![(\[])")
        if tables and line and evidence.r_has(rf"\b{name}\b"):
            yield line, f'.{name} is an attribute of every DataFrame. Write d["{name}"].'


def _repeat_for_tile(evidence: Evidence) -> Causes:
    reps = re.findall(r"\brep\((?:[^()]|\([^()]*\))*\)", evidence.r_code)
    is_plain = evidence.finding.r.part is None or evidence.is_reordered
    has_each = ["each" in call for call in reps]
    wrong = "tile" if all(has_each) else "repeat" if not any(has_each) else ""
    if reps and wrong and is_plain and (line := evidence.port_line(rf"np\.{wrong}\(")):
        yield line, "np.repeat is R's rep(each = ), and np.tile is its rep(times = )."


def _end_left_out(evidence: Evidence) -> Causes:
    r_ranges = set(re.findall(r"\b(\w+):([\w.]+)", evidence.r_code))
    seq_call = r"\bseq\((?:from ?= ?)?([-\w.]+), ?(?:to ?= ?)?([\w.]+)"
    r_ranges.update(re.findall(seq_call, evidence.r_code))
    theirs, ours = evidence.values
    is_shorter = len(theirs) == len(ours) + 1 > 2 and np.allclose(theirs[:-1], ours)
    for line, call in evidence.calls("arange", "range"):
        ends = re.search(r"\(([-\w.]+), ([\w.]+)[,)]", call)
        is_copied = ends and ends.groups() in r_ranges
        if ends and ends[1].isdigit() and (str(int(ends[1]) + 1), ends[2]) in r_ranges:
            is_copied = False  # positions, counted from 0
        if is_shorter or is_copied:
            yield line, END_LEFT_OUT


def _rounding_of_halves(evidence: Evidence) -> Causes:
    theirs, ours = evidence.values
    line = evidence.port_line(r"\bround\(")
    if line and evidence.r_has(r"\bround\(") and len(theirs) == len(ours):
        gaps = np.abs(theirs - ours)[theirs != ours]
        decimals = re.findall(r",\s*(?:digits\s*=\s*)?(\d)\)", evidence.r_code)
        is_last_digit = len(gaps) and any(np.allclose(gaps, 10.0 ** -int(k)) for k in decimals)
        inputs = [used for used in evidence.finding.port.step.inputs if used.parts]
        is_last_step = all(
            evidence.variables.is_settled(used) or not used.step.inputs for used in inputs
        )
        if is_last_step and is_last_digit:
            yield line, "R, NumPy and Python round halves by different rules. Use pb.round."


def _shared_values(evidence: Evidence) -> Causes:
    for step in evidence.port_steps:
        for variable in step.variables:
            if variable.shares_with:
                names = f"{variable.name} and {variable.shares_with}"
                yield step.first, f"R copies, but {names} share their values. Assign a .copy()."


def _integer_array(evidence: Evidence) -> Causes:
    theirs, ours = evidence.values
    line = evidence.port_line(r"\w\[.*\]\s*=(?!=)")
    if not line or len(theirs) != len(ours) or np.array_equal(theirs, ours):
        return
    first = np.flatnonzero(theirs != ours)[0]  # later values may be made from the cut ones
    part = evidence.finding.port.part
    if part and part.variable.is_stored_as_integers and np.trunc(theirs[first]) == ours[first]:
        yield line, "An integer array cuts off what is stored in it. Make it with dtype=float."


def _skipped_missing(evidence: Evidence) -> Causes:
    theirs, ours = evidence.values
    if len(theirs) == len(ours) and (np.isnan(theirs) & ~np.isnan(ours)).any():
        for line, _ in evidence.calls("mean", "sum", "std", "var", "median", "min", "max"):
            yield line, "pandas skips missing values, where R gives NA. Use pb.mean and the like."


def _reading_files(evidence: Evidence) -> Causes:
    for line, call in evidence.calls("read_csv"):
        if evidence.r_has(r"read[._]csv2") and "decimal" not in call:
            yield line, 'read.csv2 is read_csv with sep=";", decimal=",".'
        part = evidence.finding.port.part
        theirs, ours = evidence.values
        if part and part.is_text and np.isnan(ours).sum() > np.isnan(theirs).sum():
            fix = 'keep_default_na=False, na_values=["NA", ""]'
            yield line, f"pandas reads None, N/A and null as missing. Add {fix}."


def _loop_for_boot(evidence: Evidence) -> Causes:
    r_boots, boot_line = evidence.r_has(r"\bboot\("), evidence.port_line(r"\bboot\(")
    advice = "boot draws all its resamples at once, by column, so a loop of sample gives others."
    if r_boots and not boot_line and (line := evidence.port_line(r"\bsample(_int)?\(")):
        yield line, f"{advice} Use pb.boot."
    if boot_line and not r_boots and evidence.r_has(r"\bsample(\.int)?\("):
        yield boot_line, f"{advice} Port the loop as a loop."


def _other_multivariate_normal(evidence: Evidence) -> Causes:
    for theirs, ours in (("mvrnorm", "rmvnorm"), ("rmvnorm", "mvrnorm")):
        line = evidence.port_line(rf"\b{ours}\(")
        if line and evidence.r_has(rf"\b{theirs}\(") and not evidence.r_has(rf"\b{ours}\("):
            advice = "MASS's mvrnorm and mvtnorm's rmvnorm turn the same draws into other values."
            yield line, f"{advice} Port the one that R calls, {theirs}."


def _last_bit_of_a_mean(evidence: Evidence) -> Causes:
    """The port counts replicates against an estimate, and they differ from R's in the last bit."""
    step = evidence.finding.port.step
    if not evidence.port_line(r"[\w)\]] *[<>=]=? *[\w(].*\)|boot_ci\("):
        return
    advice = (
        "NumPy's mean and sum round otherwise than R's, which breaks ties between replicates and "
        "the estimate. Use pb.mean and pb.sum."
    )
    upstream = step.upstream()
    for r, port in evidence.variables.pairs:
        if port.variable in upstream and not np.array_equal(r.values, port.values, equal_nan=True):
            line = port.step.line_with(r"\bnp\.(mean|sum|average)\b|(?<!\bpb)\.(mean|sum)\(\)")
            if line and not r.is_whole and r.size > 20 and len(np.unique(r.values)) < len(r.values):
                yield line, advice


# The first rule that applies wins, so those with the strongest evidence come first.
_OF_VALUES: tuple[Callable[[Evidence], Causes], ...] = (
    _integer_array,
    _skipped_missing,
    _shared_values,
    _exclusive_or,
    _other_multivariate_normal,
    _loop_for_boot,
    _reading_files,
    _index_from_one,
    _attribute_for_column,
    _values_as_positions,
    _negative_index,
    _divisor,
    _filled_by_row,
    _aligned_by_label,
    _sorted_unique,
    _repeat_for_tile,
    _end_left_out,
    _rounding_of_halves,
    _last_bit_of_a_mean,
)
_OF_STREAMS = (
    _exclusive_or,
    _other_multivariate_normal,
    _loop_for_boot,
    _sorted_unique,
    _end_left_out,
)


def explain(finding: Finding, variables: VariableMatch) -> Finding:
    """Add the cause, if one is known."""
    if not finding.cause:
        evidence = Evidence(finding, variables)
        rules = _OF_STREAMS if isinstance(finding, Parting) else _OF_VALUES
        with np.errstate(all="ignore"):
            found = (cause for rule in rules for cause in rule(evidence) if cause[0])
            finding.cause_line, finding.cause = next(found, (0, ""))
    return finding


def explain_failure(step: Step | None, variables: VariableMatch) -> tuple[int, str] | None:
    """Why the port stopped. Indexing by sample(n) raises an error once it happens to draw n."""
    if step is None or not step.inputs or not step.error.startswith("IndexError"):
        return None
    side = Side(step, step.first)
    causes = _values_as_positions(Evidence(Finding(side, side), variables))
    return next((cause for cause in causes if cause[0]), None)
