"""Long formulas break where R breaks them, in every heading that shows one."""

import pytest

import pyboot as pb
from pyboot.formula.wrapping import wrapped_formula

LONG = (
    "inv ~ log(value) * log(capital) + I(value/1000 + capital/2000 + value/capital > 2) + "
    "sqrt(value) + pmin(value, capital, value - capital, 1000, capital + 100) + I(capital^2)"
)


@pytest.mark.parametrize(
    "formula",
    [
        LONG,
        "y ~ x",
        "~" + " + ".join(["`a b`:c", "d %in% e", "f%%g", "h[i]"] * 6),
        "cbind(" + ", ".join(f"successes, k{k} = -failures" for k in range(6)) + ") ~ x",
        "y ~ " + "a_long_name_of_a_column * (another_long_name - " * 9 + "x" + ")" * 9,
    ],
    ids=["model", "short", "operators", "arguments", "nested"],
)
def test_lines(r, formula):
    code = 'paste(trimws(deparse(str2lang(text)), "right"), collapse = "\\n")'
    assert wrapped_formula(formula) == r.eval(code, text=formula)


def test_headings(r):
    d = pb.data("Grunfeld")
    large, small = pb.glm(LONG, data=d), pb.glm("inv ~ 1", data=d)
    fit = f"glm({LONG}, data = d)"
    r.assert_prints(pb.anova(small, large), f"anova(glm(inv ~ 1, data = d), {fit})", d=d)
    r.assert_prints(pb.drop1(large), f"drop1({fit})", d=d)
    code = f"library(plm); plm(as.formula('{LONG}', globalenv()), d)"
    r.assert_prints(pb.plm(LONG, d), code, d=d)
