"""R's answers in a JSON file, and the fixture that records, checks and replays them."""

from __future__ import annotations

import functools
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from pyboot.bridge import assertions, sketch
from pyboot.bridge.assertions import Answer, Question
from pyboot.bridge.comparison import Comparison
from pyboot.bridge.decoding import decode
from pyboot.bridge.evaluation import info
from pyboot.bridge.scripts.comparing import File, compare_for_test
from pyboot.bridge.scripts.report import ScriptComparison
from pyboot.bridge.tree import (
    NA_INTEGER,
    Tree,
    digest,
    fingerprint,
    from_json,
    integers,
    is_data,
    text,
    to_json,
)
from pyboot.core.errors import PybootTypeError, PybootValueError

FORMAT_VERSION = 1
_LONGEST_KEPT = 100  # numbers that must match exactly are kept as a digest beyond this length
_DRIFT = Comparison(rtol=1e-6, atol=1e-12)  # between builds of R, where a test names no tolerance
_RECORD_AGAIN = "Where R is installed, run: pytest --r-record"


def read_answers(path: Path) -> dict[str, Any]:
    """The recorded answers, by test and position in it."""
    if not path.exists():
        return {}
    try:
        stored = json.loads(path.read_bytes())
        version, answers = stored["format"], dict(stored["answers"])
    except (ValueError, KeyError, TypeError) as error:
        message = f"{path} is not a recording ({error!r}). Restore or delete it. {_RECORD_AGAIN}"
        raise PybootValueError(message) from None
    if version != FORMAT_VERSION:
        raise PybootValueError(
            f"{path} has format {version!r}, and this pyboot reads format {FORMAT_VERSION}. "
            "Upgrade pyboot."
        )
    return answers


def write_answers(path: Path, new: Mapping[str, Any], r_version: str) -> None:
    """Add answers to the file, one to a line so that a diff shows which ones changed."""
    answers = sorted({**read_answers(path), **new}.items())
    lines = (f"{json.dumps(k)}: {json.dumps(x, separators=(',', ':'))}" for k, x in answers)
    header = f'{{"format": {FORMAT_VERSION}, "R": {json.dumps(r_version)}, "answers": {{\n'
    path.parent.mkdir(exist_ok=True)
    draft = path.with_suffix(".part")
    draft.write_text(header + ",\n".join(lines) + "\n}}\n", encoding="utf-8", newline="\n")
    draft.replace(path)


@functools.cache
def r_version() -> str:
    """The version that new recordings carry."""
    return str(info()["R"])


@dataclass
class Recorder:
    """The fixture ``r``: one test's questions to R.

    With R (`live`), each answer is checked against Python and against its recording; a new one is
    recorded. Without R, the recording stands in.
    """

    test: str
    recorded: Mapping[str, Any]
    live: bool
    overwrite: bool = False
    may_add: bool = True
    asked: int = 0
    replayed: int = 0
    new: dict[str, Any] = field(default_factory=dict)

    def assert_matches(
        self,
        value: Any,
        code: str,
        /,
        rtol: float = 1e-10,
        seed: int | None = None,
        *,
        atol: float = 0,
        **variables: Any,
    ) -> None:
        """As `pyboot.bridge.assert_matches_r`."""
        __tracebackhide__ = True
        question = Question(code, variables, seed)
        comparison = assertions.comparison_at(rtol, atol, question.source())
        answers = self._answers(question, exact=rtol == atol == 0)
        ours, state = question.run_python(value)
        for source, answer in answers.items():
            assertions.require_match(ours, state, answer, comparison, source)

    def assert_prints(
        self, value: Any, code: str, /, digits: int = 7, seed: int | None = None, **variables: Any
    ) -> None:
        """Assert that `value` prints as R's does, but for the call and for trailing blanks."""
        __tracebackhide__ = True
        question = Question(code, variables, seed, digits)
        answers = self._answers(question)
        printed, state = assertions.python_print_out(question, value)
        for source, answer in answers.items():
            assertions.require_same_print_out(printed, state, answer, source)

    def eval(self, code: str, /, seed: int | None = None, **variables: Any) -> Any:
        """As `pyboot.bridge.eval`, with R's warnings muted."""
        __tracebackhide__ = True
        first, *recordings = self._answers(Question(code, variables, seed)).values()
        for recording in recordings:
            source = f"its recording ({_RECORD_AGAIN}; 'Python' is live R here)"
            assertions.require_match(decode(first.value), first.state, recording, _DRIFT, source)
        return decode(first.value)

    def assert_scripts_match(
        self, r_script: File, port: File, *, seed: int = 1, timeout: float | None = None
    ) -> ScriptComparison:
        """Assert that `pyboot.bridge.compare` finds no difference. R's side is kept beside it."""
        __tracebackhide__ = True
        mode = {"live": self.live, "overwrite": self.overwrite, "may_add": self.may_add}
        try:
            result = compare_for_test(r_script, port, seed=seed, timeout=timeout, **mode)
        except PybootValueError as error:
            raise AssertionError(str(error)) from None
        self.replayed += not self.live
        if not result:
            raise AssertionError(result.report)
        return result

    def _answers(self, question: Question, exact: bool = False) -> dict[str, Answer]:
        """R's live answer and its recording, as far as each exists."""
        __tracebackhide__ = True
        if not is_data(question.inputs):
            raise PybootTypeError(
                "A recording cannot tell whether a function or an R object has changed, so its "
                "inputs must be data. Write the function in the R code."
            )
        self.asked += 1
        key = f"{self.test} #{self.asked}"
        inputs = question.conditions()
        asked = {"code": question.code.data[0], "inputs": fingerprint(inputs), "exact": exact}
        stored = None if self.overwrite else self.recorded.get(key)
        answers = {}
        if stored is None and not (self.live and self.may_add):
            stored = self._under_another_id(asked, inputs)
            if stored is None:
                raise AssertionError(f"R's answer for {key} is not recorded. {_RECORD_AGAIN}")
        if stored is not None and (change := _change(stored, asked, inputs)):
            raise AssertionError(f"The recording of {key} is stale: {change}. {_RECORD_AGAIN}")
        if self.live:
            live = answers["R"] = question.ask()
            if stored is None:
                kept = _digested(live.value) if exact else live.value
                answer = {"state": live.state, "value": to_json(kept)}
                self.new[key] = {**asked, "sketch": sketch.sketch(inputs), **answer}
        else:
            self.replayed += 1
        if stored is not None:
            same_bits = stored["inputs"] == asked["inputs"]
            value = from_json(stored["value"])
            answers["R's recording"] = Answer(value, stored["state"], same_bits)
        return answers

    def _under_another_id(self, asked: Mapping[str, Any], inputs: Tree) -> Any:
        """Look for this question in the test's other cases, whose names vary with pytest."""
        prefix, suffix = self.test.partition("[")[0] + "[", f"] #{self.asked}"
        cases = (x for k, x in self.recorded.items() if k.startswith(prefix) and k.endswith(suffix))
        return next((case for case in cases if _change(case, asked, inputs) is None), None)


def _change(stored: Mapping[str, Any], asked: Mapping[str, Any], inputs: Tree) -> str | None:
    """How the question differs from the recorded one, by more than the last bits of its inputs."""
    if stored["code"] != asked["code"]:
        return "the R code changed"
    if stored["inputs"] != asked["inputs"]:
        if "sketch" not in stored:
            return "the inputs changed, if only in a last bit, which a new recording would allow"
        if not sketch.fits(inputs, stored["sketch"]):
            return "the inputs changed"
    return None if stored["exact"] == asked["exact"] else "the tolerance changed"


def _digested(tree: Tree) -> Tree:
    if tree.kind == "list":
        return Tree("list", [_digested(item) for item in tree.data], tree.attributes)
    is_number = tree.kind in ("double", "integer", "logical") and "class" not in tree.attributes
    if not is_number or len(tree.data) <= _LONGEST_KEPT:
        return tree
    numbers = tree.data
    if tree.kind != "double":
        numbers = np.where(numbers == NA_INTEGER, np.nan, numbers)
    summary = text([sketch.sketch(Tree("double", numbers))])
    attributes = {"dim": integers(len(numbers)), **tree.attributes, "sketch": summary}
    return Tree("digest", digest(numbers), attributes)
