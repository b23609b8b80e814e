"""Each port in examples/ prints the figures that its R script prints."""

import re
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"
NOT_FIGURES = re.compile(
    r"(Call:|CALL :).*?\n\s*\n"  # each language shows its own call
    r"|\[\d*,?\d*\]|^\d+(?= )|[\d.]+ ?%"  # labels of rows and columns
    r"|t\d\*.*index=\d",  # the line that names the statistic
    re.DOTALL | re.MULTILINE,
)
FIGURE = re.compile(r"(?<![\w.])-?\d+\.?\d*(?:e[-+]\d+)?")
TEN_DIGITS = 1.01e-9  # both sides print ten digits or more, so one may be rounded where one is not


def figures_by_section(printed):
    sections = [section.partition("\n") for section in printed.split("\n## ")[1:]]
    return [
        (title.split()[0], [float(x) for x in FIGURE.findall(NOT_FIGURES.sub(" ", body))])
        for title, _, body in sections
    ]


@pytest.mark.slow
@pytest.mark.parametrize(("course", "pictures"), [("likelihood", 7), ("resampling", 1)])
def test_course(r, course, pictures, tmp_path, monkeypatch, capsys):
    code = "old <- options(); x <- capture.output(source(script, TRUE)); options(old); x"
    expected = figures_by_section("\n".join(r.eval(code, script=EXAMPLES / f"{course}.R")))

    # In 4 of the likelihood course's 12,005 fits, R's simplex stops materially short, as
    # optimizers/test_optim.py shows. Here we compare R's path, so those fits stay as R has them.
    monkeypatch.setattr("pyboot.optimizers.run.is_suspect", lambda task, stop: False)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(EXAMPLES)
    with np.printoptions(), pd.option_context("display.float_format", None):
        runpy.run_path(str(EXAMPLES / f"{course}.py"))
    actual = figures_by_section(capsys.readouterr().out)

    assert [title for title, _ in actual] == [title for title, _ in expected]
    for (title, ours), (_, theirs) in zip(actual, expected, strict=True):
        assert theirs, title
        np.testing.assert_allclose(ours, theirs, rtol=TEN_DIGITS, err_msg=title)
    assert len(list(tmp_path.glob("figures/*.png"))) == pictures
