"""lm and its methods, in figures and print-outs."""

import numpy as np
import pytest

import pyboot as pb
from compat_tests.formula.samples import mixed_table

WEIGHTED = {"weights": "w"}, "weights = w"
REPEATED = [0, 0, 1, 3, 4, 5, 5, 5, 8, 9, 10, 11, 13, 14, 16, 18, 19, 20, 21, 23]
MODELS = {
    "simple": ("y ~ x", {}, ""),
    "factors": ("log(y) ~ x * b + o + spare", {}, ""),
    "missing": ("gaps ~ poly(x, 2) + text", {}, ""),
    "excluded": ("y ~ gaps + a", {"na_action": "na.exclude"}, "na.action = na.exclude"),
    "collinear": ("y ~ x + I(2 * x) + z + I(x - z) + a", {}, ""),
    "empty cells": ("y ~ a:b + x", {}, ""),
    "no intercept": ("y ~ b + scale(x) - 1", {}, ""),
    "mean": ("gaps ~ 1", {}, ""),
    "weighted": ("y ~ gaps * a", *WEIGHTED),
    "zero weights": ("y ~ x + flag", {"weights": "k - 1"}, "weights = k - 1"),
    "offset": ("y ~ x + offset(z / 2)", {"offset": "w"}, "offset = w"),
    "weighted offset": ("y ~ x + b + offset(z)", *WEIGHTED),
    "condition": ("y ~ b + poly(x, 2)", {"subset": "b != 'v'"}, "subset = b != 'v'"),
    "positions": ("y ~ x + gaps", {"subset": REPEATED}, f"subset = 1 + c{tuple(REPEATED)}"),
    "few rows": ("y ~ x + z", {"subset": [0, 1, 1, 4, 6, 7]}, "subset = c(1, 2, 2, 5, 7, 8)"),
    "contrasts": ("y ~ b * x", {"contrasts": {"b": "contr.sum"}}, "contrasts=list(b='contr.sum')"),
    "logical": ("flag ~ x", {}, ""),
}
ROUNDING = 1e-12  # figures that are zero but for rounding error


class Case:
    """One model, fitted on both sides; R's is `f`."""

    def __init__(self, r, formula, arguments, r_arguments, d=None):
        self.r, self.d = r, mixed_table(24) if d is None else d
        self.fit = pb.lm(formula, self.d, **arguments)
        self.code = f"f <- lm({formula}, d{', ' * bool(r_arguments)}{r_arguments})\n"

    def matches(self, value, code, **more):
        self.r.assert_matches(value, self.code + code, atol=ROUNDING, d=self.d, **more)

    def prints(self, value, code, **more):
        self.r.assert_prints(value, self.code + code, d=self.d, **more)


@pytest.fixture(params=MODELS)
def case(request, r):
    return Case(r, *MODELS[request.param])


def test_accessors(case):
    fit = case.fit
    ours = {
        "coef": pb.coef(fit),
        "estimable": pb.coef(fit, complete=False),
        "vcov": pb.vcov(fit),
        "confint": pb.confint(fit, level=0.975),
        "fitted": pb.fitted(fit),
        "residuals": pb.resid(fit),
        "pearson": pb.residuals(fit, type="pearson"),
        "hat": pb.hatvalues(fit),
        "standard": pb.rstandard(fit),
        "predictive": pb.rstandard(fit, type="predictive"),
        "sizes": [pb.nobs(fit), pb.df_residual(fit), fit.rank, pb.deviance(fit)],
        "likelihood": [pb.logLik(fit), pb.logLik(fit, REML=True), pb.AIC(fit), pb.BIC(fit)],
    }
    code = """list(coef = coef(f), estimable = coef(f, complete = FALSE), vcov = vcov(f),
      confint = confint(f, level = 0.975), fitted = fitted(f), residuals = resid(f),
      pearson = residuals(f, "pearson"), hat = hatvalues(f), standard = rstandard(f),
      predictive = rstandard(f, type = "predictive"),
      sizes = c(nobs(f), df.residual(f), f$rank, deviance(f)),
      likelihood = c(logLik(f), logLik(f, REML = TRUE), AIC(f), BIC(f)))"""
    case.matches(ours, code)


def test_summary(case):
    fields = "coefficients sigma df r.squared adj.r.squared fstatistic cov.unscaled residuals"
    code = f"s <- summary(f); unclass(s)[intersect(names(s), c{tuple(fields.split())})]"
    case.matches(pb.summary(case.fit), code)


@pytest.mark.parametrize("digits", [7, 10])
def test_print_outs(case, digits):
    case.prints(case.fit, "f", digits=digits)
    case.prints(pb.summary(case.fit, True), "summary(f, TRUE)", digits=digits)


def test_tests_of_terms(case):
    for ours, code in [
        (pb.anova(case.fit), "anova(f)"),
        (pb.drop1(case.fit, test="F"), "drop1(f, test = 'F')"),
        (pb.drop1(case.fit, "~ .", test="Chisq", k=3), "drop1(f, ~ ., test = 'Chisq', k = 3)"),
        (pb.drop1(case.fit, scale=2, test="Chisq"), "drop1(f, scale = 2, test = 'Chisq')"),
    ]:
        case.matches(ours, f"as.matrix({code})")
        case.prints(ours, code)


def test_tidy(case):
    ours = pb.tidy(case.fit, conf_int=True).to_dict("list")
    case.matches(ours, "as.list(broom::tidy(f, conf.int = TRUE))")


@pytest.mark.filterwarnings("ignore::pyboot.PybootWarning")
def test_predict(case):
    new = mixed_table(24, seed=2).query("b != 'v'").iloc[:5].reset_index(drop=True)
    case.matches(pb.predict(case.fit), "predict(f)")
    case.matches(pb.predict(case.fit, new), "predict(f, new)", new=new)
    for interval in ["confidence", "prediction"]:
        ours = pb.predict(case.fit, new, se_fit=True, interval=interval, level=0.9)
        code = f"predict(f, new, se.fit = TRUE, interval = '{interval}', level = 0.9)"
        case.matches(ours, f"p <- {code}; rownames(p$fit) <- NULL; p", new=new)


@pytest.mark.parametrize("name", ["factors", "no intercept", "collinear", "weighted", "excluded"])
def test_terms(r, name):
    case = Case(r, *MODELS[name])
    ours = pb.predict(case.fit, type="terms", se_fit=True)
    code = "p <- predict(f, type = 'terms', se.fit = TRUE)\n"
    case.matches(ours.fit.to_numpy(), code + "p$fit")
    case.matches(ours.se_fit.to_numpy(), code + "p$se.fit")
    case.matches(pb.residuals(case.fit, "partial").to_numpy(), "residuals(f, 'partial')")
    if name != "excluded":  # where R loses the attribute
        case.matches(ours.fit.attrs["constant"], code + "attr(p$fit, 'constant')")


def test_prediction_options(r):
    case, new = Case(r, *MODELS["weighted"]), mixed_table(4, seed=3)
    for arguments, code in [
        ({"weights": "w"}, "weights = ~ w"),
        ({"weights": [1, 2, 3, 4]}, "weights = 1:4"),
        ({"pred_var": 2, "scale": 3, "df": 5}, "pred.var = 2, scale = 3, df = 5"),
    ]:
        ours = pb.predict(case.fit, new, interval="prediction", **arguments).to_numpy()
        case.matches(ours, f"predict(f, new, interval = 'prediction', {code})", new=new)
    case.prints(pb.predict(case.fit, new, True), "predict(f, new, TRUE)", new=new)


def test_predictions_that_aliasing_decides(r):
    d = mixed_table(24).assign(z=lambda d: 2 * d["x"])
    case, new = Case(r, "y ~ x + z", {}, "", d), {"x": [1, 2], "z": [2, 5]}
    ours = pb.predict(case.fit, new, rankdeficient="NA")
    case.matches(ours, "predict(f, data.frame(new), rankdeficient = 'NA')", new=new)


@pytest.mark.parametrize("test", ["F", "Chisq", "Cp", None])
def test_comparing_fits(r, test):
    case = Case(r, "y ~ x", *WEIGHTED)
    changes = [". ~ . + b", "~ . * b + z", "~ z", "~ w"]
    ours = pb.anova(case.fit, *(pb.update(case.fit, change) for change in changes), test=test)
    others = ", ".join(f"update(f, {change})" for change in changes)
    code = f"anova(f, {others}, test = {repr(test) if test else 'NULL'})"
    case.matches(ours.to_numpy(), f"as.matrix({code})")
    case.prints(ours, code)


@pytest.mark.parametrize(
    "change", ["log(.) ~ . - x + w:x", "~ .^2", ". * 2 ~ .:a", "~ . - 1", "~ 1", "z ~ . - z"]
)
def test_update(r, change):
    case = Case(r, "y ~ x * b + z + offset(k)", {}, "")
    fit = pb.update(case.fit, change, weights="w")
    code = f"g <- update(f, {change}, weights = w); list(c = coef(g), f = deparse1(formula(g)))"
    case.matches({"c": pb.coef(fit), "f": fit.formula}, code)


@pytest.mark.parametrize("name", ["factors", "weighted offset", "excluded"])
def test_simulate(r, name):
    case = Case(r, *MODELS[name])
    case.matches(lambda: pb.simulate(case.fit, 3).to_numpy(), "as.matrix(simulate(f, 3))", seed=4)
    case.matches(
        lambda: pb.simulate(case.fit, seed=9)["sim_1"], "simulate(f, seed=9)$sim_1", seed=4
    )


def test_fits_without_coefficients_or_residuals(r):
    for model in [("y ~ 0", {}, ""), ("y ~ x + z", {"subset": [0, 1]}, "subset = 1:2")]:
        case = Case(r, *model)
        case.prints(case.fit, "f")
        case.prints(pb.summary(case.fit), "summary(f)")


@pytest.mark.parametrize(
    "formula", ["cbind(y, w, z) ~ x * b", "cbind(y, v = gaps) ~ x + I(-x) + o"]
)
def test_several_responses(r, formula):
    case, new = Case(r, formula, {}, ""), mixed_table(6)
    fit = case.fit
    ours = [pb.coef(fit), pb.vcov(fit), pb.confint(fit), pb.resid(fit), pb.deviance(fit)]
    for value, function in zip(ours, ["coef", "vcov", "confint", "resid", "deviance"], strict=True):
        case.matches(value, f"{function}(f)")
    case.matches(pb.predict(fit, new), "predict(f, new)", new=new)
    case.matches(pb.tidy(fit).to_dict("list"), "as.list(broom::tidy(f))")
    case.prints(fit, "f")
    case.prints(pb.summary(fit), "summary(f)")
    for test in ["Pillai", "Wilks", "Hotelling-Lawley", "Roy"]:
        case.matches(pb.anova(fit, test=test), f"as.matrix(anova(f, test = '{test}'))")
        case.prints(pb.anova(fit, test=test), f"anova(f, test = '{test}')")


def test_aliasing_follows_rs_tolerance(r):
    d = mixed_table(24)
    for size in [1e-6, 3e-7, 1e-7, 1e-9]:
        formula = f"y ~ I(0 * x) + x + I(x + {size} * z) + w + I(1e9 * w) + I(k / 1e12)"
        r.assert_matches(
            np.isnan(pb.coef(pb.lm(formula, d))), f"is.na(coef(lm({formula}, d)))", d=d
        )


def test_longley_is_as_accurate_as_r(r):
    import mpmath

    d = pb.data("longley").reset_index(drop=True)
    fit = pb.lm("Employed ~ .", d)
    with mpmath.workdps(60):
        exact = mpmath.qr_solve(mpmath.matrix(fit.x.tolist()), mpmath.matrix(fit.y.tolist()))[0]
    exact = np.array(exact.tolist(), dtype=float).ravel()
    theirs = r.eval("unname(coef(lm(Employed ~ ., d)))", d=d)
    ours, theirs = (np.abs(np.asarray(b) / exact - 1).max() for b in (pb.coef(fit), theirs))
    assert ours <= theirs
    r.assert_matches(pb.summary(fit).coefficients, "coef(summary(lm(Employed ~ ., d)))", d=d)


def test_simulate_gives_nan_for_a_weight_of_zero(r):
    fit = pb.lm("dist ~ speed", pb.data("cars"), weights=np.arange(50) % 7)
    code = "simulate(lm(dist ~ speed, cars, weights = 0:49 %% 7))$sim_1"
    with pytest.warns(pb.PybootWarning):
        r.assert_matches(lambda: pb.simulate(fit)["sim_1"].to_numpy(), code, seed=2)


def test_headings_break_long_formulas(r):
    formula = "mpg ~ cyl + disp + hp + drat + wt + qsec + vs + am + gear + carb + I(wt^2) + wt:hp"
    small, large = (pb.lm(text, pb.data("mtcars")) for text in ("mpg ~ wt", formula))
    r.assert_prints(pb.drop1(large), f"drop1(lm({formula}, mtcars))")
    r.assert_prints(pb.anova(small, large), f"anova(lm(mpg ~ wt, mtcars), lm({formula}, mtcars))")


@pytest.mark.parametrize(
    "formula", ["mpg ~ . - hp", "mpg ~ . + wt:hp - qsec", "mpg ~ .^2", "mpg ~ qsec:wt + hp + wt"]
)
def test_a_formula_keeps_its_written_form(r, formula):
    d = pb.data("mtcars")[["mpg", "wt", "hp", "qsec"]]
    fit, f = pb.lm(formula, d), f"lm({formula}, d)"
    r.assert_prints(pb.drop1(fit), f"drop1({f})", d=d)
    r.assert_matches(pb.coef(pb.update(fit, ". ~ (.)^2")), f"coef(update({f}, . ~ (.)^2))", d=d)


def test_a_dot_is_read_again_on_other_data(r):
    cars = pb.data("mtcars")
    ours = pb.update(pb.lm("mpg ~ .", cars[["mpg", "wt"]]), data=cars)
    r.assert_matches(pb.coef(ours), "coef(update(lm(mpg ~ ., mtcars[c(1, 6)]), data = mtcars))")
