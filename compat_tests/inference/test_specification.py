"""The specification tests, against lmtest and plm."""

import itertools

import numpy as np
import pytest

import pyboot as pb
from compat_tests.inference.panels import LIBRARIES, r_data, ragged_panel

FORMULA = "y ~ x + u + size"
pytestmark = pytest.mark.filterwarnings("ignore:plm drops", "ignore:Hausman's statistic is neg")


def check(r, tests, setup="NULL", formula="", **variables):
    """Compare the print-outs of several tests, given by their calls in R, and all their digits."""
    code = f"{LIBRARIES}{setup}; tests <- list({', '.join(tests)}); "
    code = code.replace("(f,", f"({formula},") if formula else code
    # Far in the tail, a p-value magnifies the statistic's last digits; its logarithm does not.
    figures = [x for test in tests.values() for x in (test.statistic, 1 - np.log(test.p_value))]
    in_r = "c(sapply(tests, function(x) unname(c(x$statistic, 1 - log(x$p.value)))))"
    r.assert_matches(np.array(figures), code + in_r, **variables)
    printed = r.eval(code + "capture.output(for (test in tests) print(test))", **variables)
    assert "\n".join(map(str, tests.values())).splitlines() == list(printed)[:-1]


def test_the_help_pages_of_bptest_and_bgtest(r):
    pb.set_seed(1)
    x = np.tile([-1.0, 1], 50)
    y1, y2 = 1 + x + pb.rnorm(100, sd=np.tile([1, 2], 50)), 1 + x + pb.rnorm(100)
    tests = {
        "bptest(y1 ~ x)": pb.bptest("y1 ~ x"),
        "bptest(y2 ~ x)": pb.bptest("y2 ~ x"),
        "bgtest(y1 ~ x)": pb.bgtest("y1 ~ x"),
        "bgtest(y2 ~ x, order = 4)": pb.bgtest("y2 ~ x", order=4),
    }
    check(r, tests, x=x, y1=y1, y2=y2)
    for kind in ("Chisq", "F"):
        code = LIBRARIES + "coeftest(bgtest(y2 ~ x, 4, type = kind))"
        r.assert_prints(pb.coeftest(pb.bgtest("y2 ~ x", 4, type=kind)), code, x=x, y2=y2, kind=kind)


def test_residuals_with_missing_values(r):
    d = ragged_panel(3)
    f, whole = pb.lm("y ~ x + u + kind", d), d.dropna().reset_index(drop=True)
    g, pooled = pb.lm("y ~ x + u", whole), pb.plm("y ~ x + u", d, model="pooling")
    tests = {
        "bptest(f)": pb.bptest(f),
        "bptest(pooled)": pb.bptest(pooled),
        "bptest(f, studentize = FALSE)": pb.bptest(f, studentize=False),
        "bptest(f, ~ z + I(z^2), data = d)": pb.bptest(f, "~ z + I(z^2)"),
        "bptest(y ~ z, ~ x + kind, data = d[!is.na(d$x), ])": pb.bptest(
            "y ~ z", "~ x + kind", data=d
        ),
        "bptest(g, ~ fitted(g) + I(fitted(g)^2))": pb.bptest(g, "~ fitted(g) + I(fitted(g)^2)"),
        "bgtest(y ~ z + I(2 * z), 2, type = 'F', data = d)": pb.bgtest(
            "y ~ z + I(2 * z)", 2, type="F", data=d
        ),
        "bgtest(f, 3)": pb.bgtest(f, 3),
        "bgtest(f, 3, type = 'F', fill = NA)": pb.bgtest(f, 3, type="F", fill=None),
        "bgtest(f, 2, fill = NA)": pb.bgtest(f, 2, fill=np.nan),
        "bgtest(f, 2, fill = 1)": pb.bgtest(f, 2, fill=1),
        "bgtest(g, 2, ~ z, data = whole)": pb.bgtest(g, 2, "~ z"),
        "bgtest(g, 2, whole$year)": pb.bgtest(g, 2, whole["year"]),
    }
    setup = """f <- lm(y ~ x + u + kind, d); g <- lm(y ~ x + u, whole)
        pooled <- plm(y ~ x + u, d, model = "pooling")"""
    check(r, tests, setup, d=d, whole=whole)


@pytest.mark.parametrize(
    ("test", "fit", "arguments"),
    [
        ("bptest", "lm(y ~ x + u, d, weights = w)", {"weights": "w"}),
        ("bgtest", "lm(y ~ x + u, d, weights = w)", {"weights": "w"}),
        ("bptest", "lm(y ~ x + u, d, offset = z)", {"offset": "z"}),
        ("bptest", "lm(y ~ x + u - 1, d)", {"formula": "y ~ x + u - 1"}),
        ("bptest", "plm(y ~ x + u, d)", {}),
        (
            "pbgtest",
            "plm(y ~ x + u, d, weights = w, model = 'pooling')",
            {"weights": "w", "model": "pooling"},
        ),
    ],
)
def test_a_departure_quotes_r(r, test, fit, arguments):
    d = ragged_panel(4).sort_values(["firm", "year"]).reset_index(drop=True)
    in_r = r.eval(f"{LIBRARIES}unname({test}({fit})$statistic)", d=d)
    ours = getattr(pb, fit.partition("(")[0])(**{"formula": "y ~ x + u", "data": d} | arguments)
    with pytest.warns(pb.RDifferenceWarning, match=f"{in_r:.5g}"):
        getattr(pb, test)(ours)


@pytest.mark.parametrize("seed", [5, 6])
def test_a_ragged_panel(r, seed):
    d = ragged_panel(seed)
    models = {
        name: pb.plm(FORMULA, d, model=name) for name in ("within", "random", "pooling", "between")
    }
    models |= {name: pb.plm(FORMULA, d, effect=name) for name in ("time", "twoways")}
    setup = """
        for (x in c("within", "random", "pooling", "between")) assign(x, plm(f, d, model = x))
        for (x in c("time", "twoways")) assign(x, plm(f, d, effect = x))"""
    tests = {}
    for x, z in [
        ("within", "pooling"),
        ("time", "pooling"),
        ("twoways", "pooling"),
        ("twoways", "time"),
    ]:
        tests[f"pFtest({x}, {z})"] = pb.pFtest(models[x], models[z])
    for x, z in [
        ("within", "random"),
        ("random", "within"),
        ("between", "random"),
        ("pooling", "random"),
    ]:
        tests[f"phtest({x}, {z})"] = pb.phtest(models[x], models[z])
    for effect, kind in itertools.product(["individual", "time", "twoways"], ["honda", "bp", "kw"]):
        tests[f"plmtest(within, '{effect}', '{kind}')"] = pb.plmtest(models["within"], effect, kind)
    for name in ("within", "random", "pooling", "twoways"):
        tests[f"pbgtest({name})"] = pb.pbgtest(models[name])
        tests[f"pbgtest({name}, 2, 'F')"] = pb.pbgtest(models[name], 2, "F")
    tests |= {
        "plmtest(pooling, 'twoways', 'ghm')": pb.plmtest(models["pooling"], "twoways", "ghm"),
        "phtest(f, d, random.method = 'walhus')": pb.phtest(FORMULA, d, random_method="walhus"),
    }
    check(r, tests, setup, FORMULA, d=d)


def test_the_regression_based_hausman_test_on_a_ragged_panel(r):
    d, formula = ragged_panel(5), "y ~ x + u"
    tests = {
        "phtest(y ~ x + u, d, method = 'aux')": pb.phtest(formula, d, method="aux"),
        "phtest(y ~ x + u, d, method = 'aux', vcov = vcovHC)": pb.phtest(
            formula, d, method="aux", vcov=pb.vcovHC
        ),
    }
    check(r, tests, d=d)
    d["y"] += 100
    in_r = r.eval(LIBRARIES + "unname(phtest(y ~ x + u, d, method = 'aux')$statistic)", d=d)
    with pytest.warns(pb.RDifferenceWarning, match=f"{in_r:.5g}"):
        ours = pb.phtest(formula, d, method="aux")
    code = """random <- plm(y ~ x + u, d, model = "random"); X <- model.matrix(random)
        added <- model.matrix(plm(y ~ x + u, d)); y <- as.numeric(pmodel.response(random))
        2 * anova(lm(y ~ X - 1), lm(y ~ X + added - 1))$F[2]"""
    r.assert_matches(ours.statistic, LIBRARIES + code, d=d)


def test_first_differences_and_weights(r):
    d = ragged_panel(7, gaps=False).sort_values(["firm", "year"]).reset_index(drop=True)
    d["w"] = d["firm"] / 4
    fd, within = pb.plm("y ~ x + u", d, model="fd"), pb.plm("y ~ x + u", d, weights="w")
    pooled = pb.update(within, model="pooling")
    tests = {
        "pbgtest(plm(y ~ x + I(-x), d), 2, 'F')": pb.pbgtest(pb.plm("y ~ x + I(-x)", d), 2, "F"),
        "pbgtest(fd)": pb.pbgtest(fd),
        "phtest(fd, within)": pb.phtest(fd, within),
        "pFtest(within, pooled)": pb.pFtest(within, pooled),
        "plmtest(pooled)": pb.plmtest(pooled),
    }
    setup = """fd <- plm(y ~ x + u, d, model = "fd"); within <- plm(y ~ x + u, d, weights = w)
        pooled <- update(within, model = "pooling")"""
    check(r, tests, setup, d=d)


def test_the_help_pages_on_grunfeld(r):
    d, f = pb.data("Grunfeld"), "inv ~ value + capital"
    pooled, random = (pb.plm(f, d, model=model) for model in ("pooling", "random"))
    tests = {
        "plmtest(pooled)": pb.plmtest(pooled),
        "plmtest(pooled, effect = 'time')": pb.plmtest(pooled, effect="time"),
        "plmtest(f, d[-200, ])": pb.plmtest(f, d[:-1]),
        "pFtest(f, data = d, effect = 'twoways')": pb.pFtest(f, data=d, effect="twoways"),
        "pFtest(plm(f, d), pooled)": pb.pFtest(pb.plm(f, d), pooled),
        "pbgtest(random)": pb.pbgtest(random),
        "pbgtest(random, order = 4)": pb.pbgtest(random, order=4),
        "pbgtest(f, data = d)": pb.pbgtest(f, data=d),
        "pbgtest(f, data = d, model = 'random', type = 'F')": pb.pbgtest(
            f, data=d, model="random", type="F"
        ),
    }
    for kind in ("bp", "ghm", "kw"):
        ours = pb.plmtest(f, data=d, type=kind, effect="twoways")
        tests[f"plmtest(f, data = d, type = '{kind}', effect = 'twoways')"] = ours
    setup = "pooled <- plm(f, d, model = 'pooling'); random <- plm(f, d, model = 'random')"
    check(r, tests, setup, f, d=d)
    code = f"{LIBRARIES}as.data.frame(broom::tidy(pFtest({f}, d)))"
    r.assert_matches(pb.tidy(pb.pFtest(f, d)), code, d=d)


def test_the_help_page_of_phtest(r):
    f = "lgaspcar ~ lincomep + lrpmg + lcarpcap"
    d = r_data(
        r, "Gasoline", "plm", ["country", "year", "lgaspcar", "lincomep", "lrpmg", "lcarpcap"]
    )

    def white(x):
        return pb.vcovHC(x, method="white2", type="HC3")

    tests = {
        "phtest(f, data = d)": pb.phtest(f, data=d),
        "phtest(f, data = d, effect = 'time')": pb.phtest(f, data=d, effect="time"),
        "phtest(f, data = d, method = 'aux')": pb.phtest(f, data=d, method="aux"),
        "phtest(f, data = d, method = 'aux', vcov = white)": pb.phtest(
            f, data=d, method="aux", vcov=white
        ),
    }
    setup = "white <- function(x) vcovHC(x, method = 'white2', type = 'HC3')"
    check(r, tests, setup, f, d=d)
