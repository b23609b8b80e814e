"""Ask R a question, and hold Python's answer against R's."""

from __future__ import annotations

import contextlib
import difflib
import hashlib
import io
import itertools
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pyboot import rng
from pyboot.bridge import transport
from pyboot.bridge.causes import OUT_OF_STEP
from pyboot.bridge.comparison import Comparison, Mismatch
from pyboot.bridge.evaluation import as_text, to_tree
from pyboot.bridge.tree import Tree, digest, text
from pyboot.core.checks import as_number
from pyboot.core.errors import bad_type, bad_value
from pyboot.core.result import Result
from pyboot.core.settings import options

_INPUT_ROUNDING = 1e-10  # how far the last bits of its inputs may move an answer


@dataclass(frozen=True)
class Answer:
    """R's value and, for a seeded question, the digest of the generator's state afterwards."""

    value: Tree
    state: str | None
    same_bits: bool = True  # False if R was given inputs that differ from ours in their last bits


class Question:
    """R code with its inputs. With `digits`, it asks for the print-out instead of the value."""

    def __init__(
        self, code: str, variables: Mapping[str, Any], seed: int | None, digits: int | None = None
    ) -> None:
        self.code = as_text("code", code)
        self.inputs = to_tree(variables)  # before the Python side can change them
        self.seed, self.digits = seed, digits
        self.start = None
        if seed is not None:
            with rng.with_seed(seed):
                self.start = rng.get_rng_state()

    def conditions(self) -> Tree:
        """What else R's answer depends on, the files that the code names included."""
        kinds = None if self.start is None else int(self.start[0])
        inputs = Tree("list", list(map(_by_content, self.inputs.data)), self.inputs.attributes)
        files = [text([content]) for content in map(_file_digest, self._quoted()) if content]
        return Tree("list", [inputs, to_tree([self.seed, self.digits, kinds]), *files])

    def source(self) -> str:
        """The code, and the R scripts that it or a variable names."""
        given = [x.data[0] for x in self.inputs.data if x.kind == "character" and len(x.data) == 1]
        names = [name for name in (*self._quoted(), *given) if name and name.endswith((".R", ".r"))]
        scripts = [Path(x).read_text("utf-8", "replace") for x in filter(os.path.isfile, names)]
        return "\n".join([self.code.data[0], *scripts])

    def _quoted(self) -> list[str]:
        return re.findall(r"""["']([^"'\n]+)["']""", self.code.data[0])

    def ask(self) -> Answer:
        """R's answer. Its warnings are muted, and its own stream is left as it was."""
        settings = map(to_tree, (self.digits, self.seed, self.start))
        with transport.sharing_stream(False):
            reply = transport.run("answer", self.code, self.inputs, *settings, quiet=True)
        value, state = reply.data
        return Answer(value, None if self.seed is None else digest(state.data))

    def run_python(self, value: Any) -> tuple[Any, str | None]:
        """Python's value, and the digest of the generator's state afterwards."""
        if self.seed is None:
            is_deferred = callable(value) and not isinstance(value, Result)  # an ecdf is both
            return (value() if is_deferred else value), None
        if not callable(value):
            fix = "Write lambda: ..., so that it runs after seeding."
            raise bad_type("With a seed, value", "be a function of no arguments", value, fix)
        with rng.with_seed(self.seed):
            return value(), digest(rng.get_rng_state())


def _by_content(value: Tree) -> Tree:
    """A file's name stands for its content, which is the same in every checkout."""
    is_one_text = value.kind == "character" and len(value.data) == 1
    content = _file_digest(value.data[0] or "") if is_one_text else None
    return value if content is None else text([content])


def _file_digest(name: str) -> str | None:
    if "." not in name or not os.path.isfile(name):
        return None
    return hashlib.sha256(Path(name).read_bytes().replace(b"\r\n", b"\n")).hexdigest()


def comparison_at(rtol: float, atol: float, code: str = "") -> Comparison:
    """Check a pair of tolerances."""
    relative, absolute = as_number("rtol", rtol), as_number("atol", atol)
    if not 0 <= relative < 1:  # from 1 on, a zero would match any number
        raise bad_value("rtol", "be at least 0 and below 1", rtol, "A seed goes in seed=.")
    if absolute < 0:
        raise bad_value("atol", "be at least 0", atol)
    return Comparison(relative, absolute, code)


def require_match(
    value: Any, state: str | None, answer: Answer, comparison: Comparison, source: str = "R"
) -> None:
    """Raise an AssertionError that shows the first difference."""
    __tracebackhide__ = True
    if not answer.same_bits:
        comparison = replace(comparison, rtol=max(comparison.rtol, _INPUT_ROUNDING))
    difference = next(comparison.differences(value, answer.value), None)
    if difference is None and state != answer.state:
        difference = Mismatch("the generator's state afterwards", str(state), str(answer.state))
    if difference is None:
        return
    causes = [difference.cause] * bool(difference.cause) + [OUT_OF_STEP] * (state != answer.state)
    lines = [
        f"Python and {source} differ at {difference.where}",
        f"  Python: {difference.python}",
        f"  R:      {difference.r}",
        f"  (rtol={comparison.rtol:g}, atol={comparison.atol:g})",
        *(f"Likely cause: {cause}" for cause in causes),
    ]
    raise AssertionError("\n".join(lines))


def assert_matches_r(
    value: Any,
    code: str,
    /,
    rtol: float = 1e-10,
    seed: int | None = None,
    *,
    atol: float = 0,
    **variables: Any,
) -> None:
    """Assert that a Python value equals what R code gives. R: ``stopifnot(all.equal(...))``.

    Shapes must agree. A named R list is matched with a dict or with a result's fields, leaving
    out R's workings, such as a fit's ``qr``. Names are compared wherever both sides have them, and
    NA equals NaN.

    Parameters
    ----------
    value
        The Python value, or a function of no arguments that computes it.
    code : str
        R code, run as in `eval`, with its warnings muted.
    rtol, atol : float
        Numbers may differ by ``atol + rtol * abs(r)``.
    seed : int, optional
        Both sides start from this seed, and must leave their generators in the same state.
        `value` must then be a function. Neither language's own stream moves.
    **variables
        Passed to the R code.

    Raises
    ------
    AssertionError
        Shows the first field that differs, both values, and the cause if the evidence names one.

    Examples
    --------
    >>> pb.bridge.assert_matches_r(lambda: pb.rnorm(5), "rnorm(5)", rtol=0, seed=1)
    >>> x = [2.0, 4.0, 9.0]
    >>> pb.bridge.assert_matches_r(np.var(x), "var(x)", x=x)
    Traceback (most recent call last):
    AssertionError: Python and R differ at value
      Python: 8.666666666666666
      R:      13.0
      (rtol=1e-10, atol=0)
    Likely cause: n against n - 1, with n = 3: R's var and sd divide by n - 1, and NumPy's by n.
    Use pb.var and pb.sd.
    """
    __tracebackhide__ = True
    question = Question(code, variables, seed)
    comparison = comparison_at(rtol, atol, question.source())
    answer = question.ask()
    require_match(*question.run_python(value), answer, comparison)


def python_print_out(question: Question, value: Any) -> tuple[str, str | None]:
    """What computing `value` writes, followed by its print-out; and the generator's state."""
    old_options = options(digits=question.digits)
    try:
        with contextlib.redirect_stdout(io.StringIO()) as output:
            result, state = question.run_python(value)
            if result is not None:
                print(result)
    finally:
        options(**old_options)
    return output.getvalue(), state


def require_same_print_out(printed: str, state: str | None, answer: Answer, source: str) -> None:
    """Raise an AssertionError with the lines that differ."""
    __tracebackhide__ = True
    ours = _comparable_lines(printed)
    theirs = _comparable_lines("\n".join(line.data[0] for line in answer.value.data))
    if ours != theirs:
        lines = difflib.unified_diff(theirs, ours, source, "Python", lineterm="")
        raise AssertionError("The print-outs differ:\n" + "\n".join(lines))
    if state != answer.state:
        raise AssertionError(f"The print-outs of Python and {source} agree, but {OUT_OF_STEP}")


def _comparable_lines(printed: str) -> list[str]:
    """Without trailing blanks, and without each call: it ends where its brackets close."""
    pieces = re.split(r"^(Call:|CALL :)", printed, flags=re.MULTILINE)
    for k in range(2, len(pieces), 2):
        call = pieces[k].partition("\n\n")[0]  # so that a call without brackets hides no table
        depths = itertools.accumulate((c == "(") - (c == ")") for c in call)
        ends = (at for at, depth in enumerate(depths) if depth == 0 and call[at] == ")")
        pieces[k] = pieces[k][next(ends, -1) + 1 :]
    return "\n".join(line.rstrip() for line in "".join(pieces).split("\n")).strip("\n").split("\n")
