"""linearHypothesis, waldtest, lrtest and coefci, against car and lmtest."""

import warnings

import numpy as np
import pytest

import pyboot as pb
from compat_tests.inference.panels import LIBRARIES, r_data, ragged_panel

FITS = {
    "lm(y ~ x + u + kind, d, weights = w)": lambda d: pb.lm("y ~ x + u + kind", d, weights="w"),
    "glm(count ~ x + u + kind, poisson, d)": lambda d: pb.glm("count ~ x + u + kind", "poisson", d),
    "plm(y ~ x + u + kind, d)": lambda d: pb.plm("y ~ x + u + kind", d),
    "plm(y ~ x + u + kind, d, model = 'random')": lambda d: pb.plm(
        "y ~ x + u + kind", d, model="random"
    ),
}


@pytest.fixture(params=FITS)
def case(request):
    d = ragged_panel(1)
    return FITS[request.param](d), f"{LIBRARIES}f <- {request.param}; ", d


def test_hypotheses_on_a_ragged_panel(r, case):
    fit, code, d = case
    text = ["2 * x - u = 0.5", "-kinde - 1 = 3x"]
    r.assert_prints(
        pb.linearHypothesis(fit, text), code + "linearHypothesis(f, h)", d=d, h=text, digits=9
    )
    for test in ("F", "Chisq"):
        ours = pb.linearHypothesis(fit, ["x", "u"], [0.2, -100.5], test, vcov_=pb.vcovHC)
        call = "linearHypothesis(f, c('x', 'u'), c(0.2, -100.5), test, vcov. = vcovHC)"
        r.assert_prints(ours, code + call, d=d, test=test)
    tidied = pb.tidy(pb.linearHypothesis(fit, text))
    r.assert_matches(
        tidied, code + "as.data.frame(broom::tidy(linearHypothesis(f, h)))", d=d, h=text, rtol=1e-8
    )


def test_wald_tests_on_a_ragged_panel(r, case):
    fit, code, d = case
    d = d.dropna().sort_values(["firm", "year"]).reset_index(drop=True)
    fit = pb.update(fit, data=d)
    r.assert_prints(pb.waldtest(fit, "kind", 0), code + "waldtest(f, 'kind', 1)", d=d, digits=9)
    for test in ("F", "Chisq"):
        ours = pb.waldtest(pb.update(fit, ". ~ x"), fit, vcov=pb.vcovHC, test=test)
        call = "waldtest(update(f, . ~ x), f, vcov = vcovHC, test = test)"
        r.assert_prints(ours, code + call, d=d, test=test)


def test_intervals_on_a_ragged_panel(r, case):
    fit, code, d = case
    r.assert_matches(pb.coefci(fit), code + "coefci(f)", d=d)
    ours = pb.coefci(fit, ["u", "x"], 0.9, pb.vcovHC, 7, type="HC1").sort_index()
    call = "coefci(f, c('u', 'x'), 0.9, vcovHC, 7, type = 'HC1')[c('u', 'x'), ]"
    r.assert_matches(ours, code + call, d=d)
    r.assert_prints(pb.coeftest(fit, vcov_=pb.vcovHC), code + "coeftest(f, vcov. = vcovHC)", d=d)


@pytest.mark.parametrize("test", [pb.waldtest, pb.lrtest])
def test_a_dropped_term_brings_no_rows_back(r, test):
    d = ragged_panel(2)
    fit, code = pb.lm("y ~ x + u + z", d), LIBRARIES + "f <- lm(y ~ x + u + z, d); "
    with warnings.catch_warnings(record=True, action="always") as caught:
        ours = test(fit, "u")
    # R's lrtest fits the smaller model to other rows, unless it is given the complete ones.
    assert [x.category for x in caught] == [pb.RDifferenceWarning] * (test is pb.lrtest)
    r.assert_prints(ours, f"{code}{test.__name__}(f, 'u')", d=d.dropna())
    r.assert_prints(test(fit), f"{code}{test.__name__}(f)", d=d)


@pytest.mark.parametrize("test", [pb.waldtest, pb.lrtest])
def test_the_help_pages_of_waldtest_and_lrtest(r, test):
    series = r_data(r, "USDistLag", "lmtest", ["consumption", "gnp"]).set_axis(
        ["con", "gnp"], axis=1
    )
    d = series.assign(con1=series["con"].shift(), gnp1=series["gnp"].shift()).dropna()
    formulas = ["con ~ gnp + con1", "con ~ gnp + gnp1", "con ~ gnp + con1 + gnp1"]
    first, second, both = (pb.lm(formula, d) for formula in formulas)
    code = LIBRARIES + "".join(f"fm{k} <- lm({x}, d); " for k, x in enumerate(formulas, 1))
    calls = {
        "fm3, fm2": (both, second),
        "fm3, 2": (both, 1),
        "fm3, 'con1'": (both, "con1"),
        "fm3, . ~ . - con1": (both, ". ~ . - con1"),
        "fm1, fm3, fm2": (first, both, second),
    }
    for text, arguments in calls.items():
        r.assert_prints(test(*arguments), f"{code}{test.__name__}({text})", d=d)
    tidied = f"{code}as.data.frame(broom::tidy({test.__name__}(fm1, fm3, fm2)))"
    r.assert_matches(pb.tidy(test(first, both, second)), tidied, d=d)


def test_the_help_page_of_coefci(r):
    d = r_data(r, "Mandible", "lmtest", ["age", "length"])
    fit = pb.lm("length ~ age", d, subset="age <= 28")
    code = LIBRARIES + "f <- lm(length ~ age, d, subset = age <= 28); "
    r.assert_matches(pb.coefci(fit), code + "coefci(f)", d=d)
    ours = pb.coefci(fit, df=np.inf, vcov=pb.vcovHC)
    r.assert_matches(ours, code + "coefci(f, df = Inf, vcov = vcovHC)", d=d)


def test_the_help_page_of_linear_hypothesis(r, capsys):
    d = r_data(r, "Davis", "carData", ["weight", "repwt"])
    fit, code = pb.lm("weight ~ repwt", d), LIBRARIES + "f <- lm(weight ~ repwt, carData::Davis); "
    both = ["(Intercept) = 0", "repwt = 1"]
    for ours in [(np.eye(2), [0, 1]), (both,), (["(Intercept)", "repwt"], [0, 1])]:
        r.assert_prints(pb.linearHypothesis(fit, *ours), code + "lht(f, diag(2), c(0, 1))")
    for kind in (True, "hc0", "hc1", "hc2", "hc4"):
        ours = pb.linearHypothesis(fit, both, white_adjust=kind)
        r.assert_prints(ours, code + "lht(f, h, white.adjust = kind)", h=both, kind=kind)

    d = r_data(r, "Duncan", "carData", ["prestige", "income", "education", "type"])
    fit = pb.lm("prestige ~ income + education", d)
    code = LIBRARIES + "f <- lm(prestige ~ income + education, carData::Duncan); "
    for text in [
        "1*income - 1*education = 0",
        "income - education",
        "1income - 1education = 0",
        "0 = 1*income - 1*education",
        "income-education=0",
        "1*income - 1*education + 1 = 1",
        "2income = 2*education",
    ]:
        r.assert_prints(pb.linearHypothesis(fit, text), code + "lht(f, h)", h=text)

    fit = pb.lm("prestige ~ type * (income + education)", d)
    code = LIBRARIES + "f <- lm(prestige ~ type * (income + education), carData::Duncan); "
    names = [name for name in pb.coef(fit).names if ":" in name]
    table = pb.linearHypothesis(fit, names, verbose=True)
    printed = r.eval(code + "capture.output(lht(f, h, verbose = TRUE))", h=names)
    assert (capsys.readouterr().out + str(table)).split() == " ".join(printed).split()
    r.assert_matches(table.vcov, code + "attr(lht(f, h), 'vcov')", h=names)


def test_other_kinds_of_fit(r):
    d, code = pb.data("mtcars"), LIBRARIES
    ours = pb.linearHypothesis(pb.rlm("mpg ~ wt + hp", d), "hp")
    r.assert_prints(ours, code + "lht(rlm(mpg ~ wt + hp, mtcars), 'hp')")
    f = pb.fitdistr(d["mpg"], "normal")
    call = "f <- fitdistr(mtcars$mpg, 'normal'); linearHypothesis(f, 'mean = 3 * sd')"
    ours = pb.linearHypothesis(f, "mean = 3 * sd")
    r.assert_prints(ours, code + call)
    ours = pb.linearHypothesis(pb.lm("mpg ~ wt + I(2 * wt) + hp", d), "hp", singular_ok=True)
    r.assert_prints(
        ours, code + "lht(lm(mpg ~ wt + I(2 * wt) + hp, mtcars), 'hp', singular.ok = TRUE)"
    )
    r.assert_prints(
        pb.lrtest(pb.glm("am ~ wt + hp", "binomial", d)),
        code + "lrtest(glm(am ~ wt + hp, binomial, mtcars))",
    )


def test_names_with_signs(r):
    formula, text = "mpg ~ log(wt / hp) + I(drat - 1) + am", ["log(wt/hp)=2*am", "I(drat - 1)"]
    ours = pb.linearHypothesis(pb.lm(formula, pb.data("mtcars")), text)
    r.assert_prints(ours, f"{LIBRARIES}lht(lm({formula}, mtcars), h)", h=text)


def test_long_formulas_and_odd_names(r):
    formula = (
        "mpg ~ wt + hp + factor(cyl) + qsec + drat + disp + factor(gear) + vs + I(wt^2) + I(hp^2)"
    )
    fit, code = pb.lm(formula, pb.data("mtcars")), f"{LIBRARIES}f <- lm({formula}, mtcars); "
    r.assert_prints(pb.lrtest(fit), code + "lrtest(f)")
    text = ["I(wt^2) = 0.123456789 * factor(cyl)8", "-2.5 wt = hp - 3"]
    r.assert_prints(pb.linearHypothesis(fit, text), code + "lht(f, h)", h=text)
