"""vcovCL and vcovSCC against sandwich and plm, and boottest against refits in R."""

import functools
import itertools

import numpy as np
import pytest

import pyboot as pb
from compat_tests.inference.panels import LIBRARIES, r_data, ragged_panel

TYPES = ["HC0", "HC1", "HC2", "HC3"]
FITS = {
    "lm(y ~ x + I(2 * x) + u + kind, d)": lambda d: pb.lm("y ~ x + I(2 * x) + u + kind", d),
    "lm(y ~ x + u, d, z > -1, w)": lambda d: pb.lm("y ~ x + u", d, "z > -1", "w"),
    "glm(count ~ x + u, poisson, d)": lambda d: pb.glm("count ~ x + u", "poisson", d),
    "glm(I(count + 1) ~ x + u, Gamma('log'), d)": lambda d: pb.glm(
        "I(count + 1) ~ x + u", pb.Gamma("log"), d
    ),
    "glm(u > 0 ~ x + z, binomial, d)": lambda d: pb.glm("u > 0 ~ x + z", "binomial", d),
}


@pytest.mark.parametrize("model", FITS)
@pytest.mark.parametrize(
    "cluster", [None, "~ firm", "~ firm + year", "~ firm + year + kind", "~ firm + count"]
)
def test_vcov_cl_on_a_ragged_panel(r, model, cluster):
    d = ragged_panel(8)
    # Terms that nearly cancel magnify R's fault in the weights of HC2 and HC3.
    types = TYPES[:2] if cluster in ("~ firm + year + kind", "~ firm + count") else TYPES
    v = functools.partial(pb.vcovCL, FITS[model](d), cluster)
    ours = [v(), v(sandwich=False), v(fix=True)]
    for options in ({}, {"cadjust": False}, {"multi0": True}):
        ours += [v(kind, **options) for kind in types]
    code = f"""{LIBRARIES}f <- {model}
        v <- function(...) vcovCL(f, {cluster or "NULL"}, ...)[2:3, 2:3]
        each <- function(...) sapply(types, function(type) v(type, ...))
        c(v(), v(sandwich = FALSE), v(fix = TRUE),
          each(), each(cadjust = FALSE), each(multi0 = TRUE))"""
    corners = np.ravel([x.iloc[1:3, 1:3] for x in ours])
    r.assert_matches(corners, code, d=d, types=types, rtol=1e-6 if "glm" in model else 1e-10)


def test_the_help_page_of_vcov_cl(r):
    d = r_data(r, "PetersenCL", "sandwich", ["firm", "year", "x", "y"])
    fit, code = (
        pb.lm("y ~ x", d),
        LIBRARIES
        + "data(PetersenCL, package = 'sandwich', envir = case); m <- lm(y ~ x, PetersenCL); ",
    )
    r.assert_matches(pb.vcovCL(fit, d["firm"]), code + "vcovCL(m, ~ firm)")
    r.assert_matches(pb.vcovCL(fit, "~ firm", "HC2"), code + "vcovCL(m, ~ firm, 'HC2')")
    r.assert_matches(pb.vcovCL(fit, d[["firm", "year"]]), code + "vcovCL(m, ~ firm + year)")


def test_levels_that_do_not_occur(r):
    d = ragged_panel(9).astype({"firm": "category"})
    code = LIBRARIES + "vcovCL(lm(y ~ x, d, as.integer(firm) <= last), ~ firm)"
    fit = pb.lm("y ~ x", d, d["firm"].astype(int) <= 10)
    r.assert_matches(pb.vcovCL(fit, "~ firm"), code, d=d, last=10)
    with pytest.warns(pb.RDifferenceWarning, match="15% smaller"):
        ours = pb.vcovCL(pb.lm("y ~ x", d, d["firm"].astype(int) <= 3), "firm")
    r.assert_matches(ours * (2 / 3) / (11 / 12), code, d=d, last=3)


@pytest.mark.parametrize("effect", ["individual", "twoways"])
def test_a_within_fit_has_the_covariance_of_dummies(r, effect):
    d = ragged_panel(10)
    dummies = "factor(firm)" + " + factor(year)" * (effect == "twoways")
    code = f"{LIBRARIES}vcovCL(lm(y ~ x + u + {dummies}, d), ~ firm + year)[2:3, 2:3]"
    r.assert_matches(pb.vcovCL(pb.plm("y ~ x + u", d, effect=effect), ["firm", "year"]), code, d=d)


@pytest.mark.parametrize("model", ["within", "pooling", "random", "fd"])
@pytest.mark.parametrize("inner", ["cluster", "white", "diagavg"])
def test_vcov_scc_on_a_ragged_panel(r, model, inner):
    d = ragged_panel(11, years=17, gaps=model != "fd")
    fit, kinds = pb.plm("y ~ x + u", d, model=model), ["sss", *TYPES, "HC4"]
    ours = [pb.vcovSCC(fit, kind, inner=inner) for kind in kinds]
    ours += [pb.vcovSCC(fit, maxlag=lag, inner=inner) for lag in (0, 4)]
    ours += [pb.vcovSCC(fit, "sss", "group", 2, inner, lambda j, maxlag: 1 / (j + maxlag))]
    code = f"""{LIBRARIES}f <- plm(y ~ x + u, d, model = model)
        v <- function(...) vcovSCC(f, ..., inner = inner)
        c(sapply(kinds, v), v(maxlag = 0), v(maxlag = 4),
          v("sss", "group", 2, wj = function(j, maxlag) 1 / (j + maxlag)))"""
    r.assert_matches(np.ravel(ours), code, d=d, model=model, inner=inner, kinds=kinds)


def test_the_default_lag_follows_the_longest_individual(r):
    d = ragged_panel(12, years=17).query("2000 + firm % 4 < year <= 2013 + firm % 4")
    r.assert_matches(
        pb.vcovSCC(pb.plm("y ~ x", d)), LIBRARIES + "vcovSCC(plm(y ~ x, d))[, , drop = FALSE]", d=d
    )


def test_the_help_page_of_vcov_scc(r):
    formula = "log(gsp) ~ log(pcap) + log(pc) + log(emp) + unemp"
    fit, vcovSCC = pb.plm(formula, pb.data("Produc"), model="pooling"), pb.vcovSCC
    code = f"{LIBRARIES}data(Produc, package = 'plm', envir = case); "
    code += f"zz <- plm({formula}, Produc, model = 'pooling'); "
    r.assert_prints(pb.summary(fit, vcov=vcovSCC), code + "summary(zz, vcov = vcovSCC)")
    ours = pb.coeftest(fit, vcov_=lambda x: vcovSCC(x, method="arellano", type="HC1", maxlag=4))
    r.assert_prints(ours, code + "coeftest(zz, vcovSCC(zz, type = 'HC1', maxlag = 4))")
    ours = pb.waldtest(fit, pb.update(fit, ". ~ . - log(emp) - unemp"), vcov=vcovSCC)
    r.assert_prints(
        ours, code + "waldtest(zz, update(zz, . ~ . - log(emp) - unemp), vcov = vcovSCC)"
    )
    ours = pb.linearHypothesis(fit, "2*log(pc)=log(emp)", vcov_=vcovSCC)
    r.assert_prints(ours, code + "lht(zz, '2*log(pc)=log(emp)', vcov. = vcovSCC)")


# The bootstrap as it is defined: fit under the null, then refit and call vcovCL for each replicate.
BY_REFITS = """
d <- na.omit(d); g <- as.integer(factor(d[[by]])); G <- max(g); d$w <- d$w^weighted
root <- sqrt(5)
v <- switch(type,
  all = t(expand.grid(rep(list(c(-1, 1)), G))),
  rademacher = sample(c(-1, 1), G * B, TRUE),
  mammen = sample(c(1 - root, 1 + root) / 2, G * B, TRUE, c(root + 1, root - 1) / (2 * root)),
  webb = sample(c(-sqrt(c(1.5, 1, 0.5)), sqrt(c(0.5, 1, 1.5))), G * B, TRUE))
v <- matrix(v, G)
t_of <- function(y, null) {
  d$y <- y; fit <- lm(paste("y ~ x +", others), d, weights = w)
  (coef(fit)[["x"]] - null) / sqrt(vcovCL(fit, g)["x", "x"])
}
test <- function(null) {
  d$rest <- d$y - null * d$x
  e <- resid(lm(paste("rest ~", others), d, weights = w))
  t_boot <- unname(apply(v, 2, function(v) t_of(d$y - e + e * v[g], null)))
  t <- t_of(d$y, null)
  list(statistic = t, p_value = mean(abs(t_boot) >= abs(t) * (1 - 1e-9)), t_boot = t_boot)
}
"""
OTHERS = {
    "lm": "u",
    "pooling": "u",
    "individual": "u + factor(firm)",
    "time": "u + factor(year)",
    "twoways": "u + factor(firm) + factor(year)",
}


def fit_of(d, model, weighted):
    weights = "w" if weighted else None
    if model == "lm":
        return pb.lm("y ~ x + u", d, weights=weights)
    arguments = {"model": model} if model == "pooling" else {"effect": model}
    return pb.plm("y ~ x + u", d, weights=weights, **arguments)


@pytest.mark.filterwarnings("ignore::pyboot.RDifferenceWarning")  # of R's plm, which is not used
@pytest.mark.parametrize(("model", "weighted"), list(itertools.product(OTHERS, [False, True])))
@pytest.mark.parametrize(
    ("by", "kind"), [("firm", "rademacher"), ("year", "webb"), ("firm", "mammen")]
)
def test_boottest_is_the_bootstrap_by_refits(r, model, weighted, by, kind):
    d = ragged_panel(13)
    fit = fit_of(d, model, weighted)

    def ours():
        test = pb.boottest(fit, "x", 29, by, r=0.4, type=kind, conf_int=False)
        return {"statistic": test.statistic, "p_value": test.p_value, "t_boot": test.t_boot}

    inputs = {
        "d": d,
        "by": by,
        "type": kind,
        "B": 29,
        "others": OTHERS[model],
        "weighted": weighted,
    }
    r.assert_matches(ours, LIBRARIES + BY_REFITS + "test(0.4)", seed=1, atol=1e-11, **inputs)


@pytest.mark.parametrize("model", ["lm", "twoways"])
def test_all_sign_patterns_and_the_limits(r, model):
    d = ragged_panel(14, firms=6)
    test = pb.boottest(fit_of(d, model, False), param="x", clustid="firm", B=64, sign_level=0.1)
    inputs = {"d": d, "by": "firm", "type": "all", "others": OTHERS[model], "weighted": False}
    ours = {"statistic": test.statistic, "p_value": test.p_value, "t_boot": test.t_boot}
    r.assert_matches(ours, LIBRARIES + BY_REFITS + "test(0)", atol=1e-11, **inputs)

    around = np.add.outer(test.conf_int, [-1e-5, 1e-5]).ravel().round(6)
    code = LIBRARIES + BY_REFITS + "sapply(around, function(null) test(null)$p_value > 0.1)"
    assert list(r.eval(code, around=around, **inputs)) == [False, True, True, False]
