"""Each port in examples/lessons prints its R script's figures, and makes the same draws."""

import re
import runpy
from pathlib import Path

import pytest

LESSONS = Path(__file__).parents[1] / "examples" / "lessons"
NOT_FIGURES = re.compile(
    r"(Call:|CALL :).*?\n\s*\n"  # each language shows its own call
    r"|Statistic: [^\n]*",  # the line that names the statistic
    re.DOTALL,
)
FIGURE = re.compile(r"(?<![\w.])-?\d+\.?\d*(?:e[-+]\d+)?")
RUN = "printed <- capture.output(suppressMessages(source(script, TRUE)))"

# The variables that are also compared unrounded.
VARIABLES = {
    "blocks": ["fixed", "stationary"],
    "cross_validation": ["holdout", "errors", "one_out", "eight_folds", "rate"],
    "logistic": ["y", "wald", "ratio", "p_value"],
    "panel": ["slopes", "p_value"],
    "permutation": ["shuffled", "within_dose"],
    "profiles": ["censored_profile", "inflated_profile", "kinetics_profile"],
    "sampling_rows": ["means", "gaps", "held_out"],
    "tidy_intervals": ["percentile", "student", "bca", "errors"],
    "two_samples": ["b", "width"],
    "wild": ["coefs", "limits", "t_star"],
}


def figures(printed):
    """The numbers in a print-out, to R's seven digits; NumPy and pandas show more."""
    return [f"{float(x):.7g}" for x in FIGURE.findall(NOT_FIGURES.sub(" ", printed))]


@pytest.mark.slow
@pytest.mark.parametrize("script", sorted(LESSONS.glob("*.R")), ids=lambda script: script.stem)
def test_lesson(r, script, capsys):
    names = VARIABLES[script.stem]

    def run_port():
        scope = runpy.run_path(str(script.with_suffix(".py")))
        return {name: scope[name] for name in names}

    # Each lesson sets its own seed; giving one here has the generators compared afterwards.
    r.assert_matches(run_port, f"{RUN}; mget(names)", seed=1, script=script, names=names)
    printed = capsys.readouterr().out

    expected = r.eval(f"{RUN}; printed", script=script)
    assert figures(printed) == figures("\n".join(expected))
