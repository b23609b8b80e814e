"""nls takes R's steps, so it stops where R stops. Iterative figures agree to 1e-5."""

import numpy as np
import pandas as pd
import pytest

import pyboot as pb

DATA = """
dnase <- subset(DNase, Run == 1); treated <- subset(Puromycin, state == "treated")
pine <- subset(Loblolly, Seed == "329"); chick <- subset(ChickWeight, Chick == 1)
muscle <- MASS::muscle; puromycin <- Puromycin
weighted_mm <- function(resp, conc, Vm, K) {
  pred <- Vm * conc / (K + conc)
  (resp - pred) / sqrt(pred)
}
"""
FIGURES = """list(
  table = coef(summary(f))[, 1:3], vcov = vcov(f), rows = as.vector(fitted(f) + residuals(f)),
  figures = c(deviance(f), logLik(f), AIC(f), BIC(f), nobs(f), df.residual(f))
)"""
LOGISTIC = "density ~ Asym / (1 + exp((xmid - log(conc)) / scal))"
MICHAELIS = "rate ~ Vm * conc / (K + conc)"
START = {"Vm": 200, "K": 0.05}

# The formula, the data, the start, and further arguments for Python and for R.
EXAMPLES = {
    "SSlogis": ("density ~ SSlogis(log(conc), Asym, xmid, scal)", "dnase", None, {}, ""),
    "SSlogis of growth": ("weight ~ SSlogis(Time, Asym, xmid, scal)", "chick", None, {}, ""),
    "SSmicmen": ("rate ~ SSmicmen(conc, Vm, K)", "treated", None, {}, ""),
    "SSmicmen on a subset": (
        "rate ~ SSmicmen(conc, Vm, K)",
        "puromycin",
        None,
        {"subset": "state == 'untreated'"},
        "subset = state == 'untreated'",
    ),
    "SSmicmen with a start": ("rate ~ SSmicmen(conc, Vm, K)", "treated", START, {}, ""),
    "SSasymp": ("height ~ SSasymp(age, Asym, resp0, lrc)", "pine", None, {}, ""),
    "SSasympOrig": ("rate ~ SSasympOrig(conc, A, lrc)", "treated", None, {}, ""),
    "logistic": (LOGISTIC, "dnase", {"Asym": 3, "xmid": 0, "scal": 1}, {}, ""),
    "port": (
        LOGISTIC,
        "dnase",
        {"Asym": 3, "xmid": 0, "scal": 1},
        {"algorithm": "port"},
        "algorithm = 'port'",
    ),
    "bounded": (
        MICHAELIS,
        "treated",
        START,
        {"algorithm": "port", "upper": [205, 1]},
        "algorithm = 'port', upper = c(205, 1)",
    ),
    "plinear": (
        "density ~ 1 / (1 + exp((xmid - log(conc)) / scal))",
        "dnase",
        {"xmid": 0, "scal": 1},
        {"algorithm": "plinear"},
        "algorithm = 'plinear'",
    ),
    "plinear columns": (
        "Length ~ cbind(1, exp(-Conc / th))",
        "muscle",
        {"th": 1},
        {"algorithm": "plinear"},
        "algorithm = 'plinear'",
    ),
    "by factor": (
        "rate ~ Vm[state] * conc / (K + conc)",
        "puromycin",
        {"Vm": [200, 160], "K": 0.05},
        {},
        "",
    ),
    "indicator": (
        "rate ~ (Vm + more * (state == 'treated')) * conc / (K + conc)",
        "puromycin",
        {"Vm": 160, "more": 40, "K": 0.05},
        {},
        "",
    ),
    "weights": (MICHAELIS, "treated", START, {"weights": "1 / rate"}, "weights = 1 / rate"),
    "central": (
        MICHAELIS,
        "treated",
        START,
        {"control": {"nDcentral": True, "tol": 1e-7}},
        "control = list(nDcentral = TRUE, tol = 1e-7)",
    ),
    "one side": ("~ weighted_mm(rate, conc, Vm, K)", "treated", {"Vm": 200, "K": 0.1}, {}, ""),
}


def weighted_mm(resp, conc, Vm, K):
    pred = Vm * conc / (K + conc)
    return (resp - pred) / np.sqrt(pred)


def table(name):
    source, column, value = {
        "dnase": ("DNase", "Run", "1"),
        "treated": ("Puromycin", "state", "treated"),
        "pine": ("Loblolly", "Seed", "329"),
        "chick": ("ChickWeight", "Chick", "1"),
    }.get(name, ("Puromycin" if name == "puromycin" else name, None, None))
    d = pb.data(source)
    return d if column is None else d[d[column].astype(str) == value]


def example(name):
    formula, data, start, arguments, r_arguments = EXAMPLES[name]
    fit = pb.nls(formula, table(data), start, env={"weighted_mm": weighted_mm}, **arguments)
    values = (f"{key} = c({str(x).strip('[]')})" for key, x in (start or {}).items())
    parts = [formula, data, start and f"list({', '.join(values)})", r_arguments]
    return fit, f"{DATA}f <- nls({', '.join(filter(None, parts))})\n"


def figures(fit):
    return {
        "table": pb.coef(pb.summary(fit)).iloc[:, :3],
        "vcov": pb.vcov(fit),
        "rows": pb.fitted(fit) + pb.residuals(fit),
        "figures": [
            f(fit) for f in (pb.deviance, pb.logLik, pb.AIC, pb.BIC, pb.nobs, pb.df_residual)
        ],
    }


@pytest.mark.parametrize("name", EXAMPLES)
def test_example(r, name):
    fit, code = example(name)
    r.assert_matches(figures(fit), code + FIGURES, rtol=1e-5, atol=1e-12)


@pytest.mark.parametrize(
    "name", ["SSlogis", "SSmicmen", "SSasymp", "SSasympOrig", "logistic", "weights", "by factor"]
)
def test_profile_limits(r, name):
    fit, code = example(name)
    r.assert_matches(pb.confint(fit), code + "suppressMessages(confint(f))", rtol=1e-5)
    r.assert_matches(
        pb.confint(fit, level=0.8), code + "suppressMessages(confint(f, level = 0.8))", rtol=1e-5
    )
    profile = pb.profile(fit, alphamax=0.05)
    r.assert_matches(
        {name: profile[name].to_numpy() for name in profile},
        code + "lapply(profile(f, alphamax = 0.05), function(p) unname(as.matrix(p)))",
        rtol=1e-5,
    )


def test_print_outs(r):
    """The last tolerance is made of rounding errors, so a loose one stands in for the default."""
    treated, control = table("treated"), {"tol": 1e-2}
    fit = pb.nls(MICHAELIS, treated, START, control, weights="conc")
    small = pb.nls("rate ~ Vm * conc / (0.05 + conc)", treated, {"Vm": 200}, weights="conc")
    code = f"""{DATA}
    f <- nls({MICHAELIS}, treated, list(Vm = 200, K = 0.05), list(tol = 1e-2), weights = conc)
    small <- nls(rate ~ Vm * conc / (0.05 + conc), treated, list(Vm = 200), weights = conc)
    """
    r.assert_prints(fit, code + "f")
    r.assert_prints(pb.summary(fit, correlation=True), code + "summary(f, correlation = TRUE)")
    r.assert_prints(pb.anova(small, fit), code + "anova(small, f)")
    r.assert_prints(pb.anova(fit, small), code + "anova(f, small)")
    ours = {
        "new": pb.predict(fit, {"conc": [0.1, 2]}),
        "pearson": pb.residuals(fit, type="pearson"),
        "tidy": pb.tidy(fit),
        "glance": pb.glance(fit),
    }
    theirs = """list(
      new = predict(f, list(conc = c(0.1, 2))), pearson = c(residuals(f, type = "pearson")),
      tidy = as.data.frame(broom::tidy(f)), glance = as.data.frame(broom::glance(f))
    )"""
    r.assert_matches(ours, code + theirs, rtol=1e-5, atol=1e-7)  # the noise in finTol


def test_a_formula_of_one_side_and_its_steps_print_as_in_r(r, capsys):
    treated, formula = table("treated"), "~ rate - Vm * conc / (K + conc)"
    fit = pb.nls(formula, treated, {"Vm": 20, "K": 0.05}, {"tol": 1e-2, "printEval": True})
    call = f"nls({formula}, treated, list(Vm = 20, K = 0.05), list(tol = 1e-2, printEval = TRUE))"
    r.assert_prints(capsys.readouterr().out + str(fit), DATA + call)


def test_an_early_stop_is_rs(r):
    treated = table("treated")
    with pytest.warns(pb.PybootWarning, match="did not converge"):
        fit = pb.nls(MICHAELIS, treated, START, {"maxiter": 2, "warnOnly": True})
    code = (
        f"nls({MICHAELIS}, treated, list(Vm = 200, K = 0.05), list(maxiter = 2, warnOnly = TRUE))"
    )
    r.assert_matches(pb.coef(fit), f"{DATA}coef({code})", rtol=1e-7)


def test_scale_offset(r):
    d = pd.DataFrame({"x": np.arange(1.0, 11)}).assign(y=lambda d: 2 * d["x"] + 3)
    fit = pb.nls("y ~ a + b * x", d, {"a": 0.12345, "b": 0.54321}, {"scaleOffset": 1})
    code = "nls(y ~ a + b * x, d, list(a = 0.12345, b = 0.54321), list(scaleOffset = 1))"
    r.assert_matches(
        [*pb.coef(fit), fit.iterations],
        f"f <- {code}; unname(c(coef(f), f$convInfo$finIter))",
        rtol=1e-7,
        d=d,
    )


CURVES = {
    "SSmicmen(x, Vm, K)": lambda x: pb.SSmicmen(x, 10, 1),
    "SSlogis(x, Asym, xmid, scal)": lambda x: pb.SSlogis(x, 10, 2.5, 0.5),
    "SSasymp(x, Asym, R0, lrc)": lambda x: pb.SSasymp(x, 3, 10, 0),
}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("curve", CURVES)
def test_seeded_fits(r, curve, seed):
    pb.set_seed(seed)
    x = pb.runif(25, 0, 5).round(1) + 0.1
    d = pd.DataFrame({"x": x, "y": CURVES[curve](x) + pb.rnorm(25, 0, 0.4)})
    fit = pb.nls(f"y ~ {curve}", d)
    ours = {
        "start": pb.getInitial(f"y ~ {curve}", d),
        "coef": pb.coef(fit),
        "limits": pb.confint(fit),
    }
    code = f"""f <- nls(y ~ {curve}, d)
    limits <- suppressMessages(confint(f))
    list(start = getInitial(y ~ {curve}, d), coef = coef(f), limits = limits)"""
    r.assert_matches(ours, code, rtol=1e-5, d=d)


@pytest.mark.parametrize("method", ["case", "residual"])
@pytest.mark.parametrize("name", ["SSmicmen with a start", "weights"])
def test_boot(r, name, method):
    fit, code = example(name)
    boot = f"""library(car); assign("treated", treated, globalenv())
    t <- unname(Boot(f, R = 30, method = "{method}")$t); rm(treated, envir = globalenv()); t"""
    r.assert_matches(
        lambda: np.asarray(pb.Boot(fit, R=30, method=method).t), code + boot, rtol=1e-5, seed=3
    )


@pytest.mark.parametrize(
    ("name", "tol"),
    [("SSlogis of growth", 1e-9)]
    + [(name, 0.05) for name in ("SSlogis of growth", "SSmicmen", "SSasymp", "SSasympOrig")],
)
@pytest.mark.filterwarnings("error")
def test_a_self_start_heeds_tol(r, name, tol):
    formula, data = EXAMPLES[name][:2]
    fit = pb.nls(formula, table(data), control={"tol": tol, "warnOnly": True})
    code = f"nls({formula}, {data}, control = list(tol = {tol}, warnOnly = TRUE))"
    r.assert_matches(pb.coef(fit), f"{DATA} coef(suppressWarnings({code}))", 1e-6)


@pytest.mark.parametrize("chick", ["2", "5", "9", "11", "12", "14", "17"])
@pytest.mark.filterwarnings("error")
def test_a_tight_tol_is_reached_whatever_the_rounding(r, chick):
    d, formula = pb.data("ChickWeight"), EXAMPLES["SSlogis of growth"][0]
    fit = pb.nls(formula, d[d["Chick"].astype(str) == chick], control={"tol": 1e-9})
    code = f"nls({formula}, subset(ChickWeight, Chick == {chick}), control = control)"
    code = f"control <- list(tol = 1e-9, warnOnly = TRUE); coef(suppressWarnings({code}))"
    r.assert_matches(pb.coef(fit), code, 1e-6)
