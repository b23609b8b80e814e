"""mle and mle2 take R's steps and profile on R's grids. Iterative figures agree to 1e-5."""

import numpy as np
import pandas as pd
import pytest

import pyboot as pb

X, Y = np.arange(11), np.array([26, 17, 13, 12, 20, 5, 9, 8, 5, 4, 8])
COUNTS = pd.DataFrame({"x": X, "y": Y, "g": pd.Categorical(list("abababababa"))})
SETUP = """
suppressMessages(library(bbmle)); x <- 0:10; y <- c(26, 17, 13, 12, 20, 5, 9, 8, 5, 4, 8)
d <- data.frame(x, y, g = factor(rep(c("a", "b"), length = 11)))
constant <- function(lambda) -sum(dpois(y, lambda, log = TRUE))
decay <- function(ymax = 15, xhalf = 6) -sum(dpois(y, ymax / (1 + x / xhalf), log = TRUE))
in_logs <- function(lymax = log(15), lxhalf = log(6)) decay(exp(lymax), exp(lxhalf))
normal <- function(par = c(10, 5)) -sum(dnorm(y, par[1], par[2], log = TRUE))
"""
FIGURES = """
list(coef = f@fullcoef, vcov = f@vcov, figures = c(logLik(f), AIC(f)),
     limits = unname(matrix({invisible(capture.output(ci <- confint(f))); ci}, ncol = 2)))"""


def constant(lambda_):
    return -pb.sum(pb.dpois(Y, lambda_, log=True))


def decay(ymax=15, xhalf=6):
    return -pb.sum(pb.dpois(Y, ymax / (1 + X / xhalf), log=True))


def in_logs(lymax=np.log(15), lxhalf=np.log(6)):  # noqa: B008
    return decay(np.exp(lymax), np.exp(lxhalf))


def normal(par=(10, 5)):
    return -pb.sum(pb.dnorm(Y, par[0], par[1], log=True))


def of_counts(formula, start, **arguments):
    return pb.mle2(formula, start, data=COUNTS, **arguments)


DECAY = "y ~ dpois(lambda = ymax / (1 + x / xhalf))"
LOG_DECAY = "y ~ dpois(lambda = exp(a) / (1 + x / exp(h)))"
EXAMPLES = {
    "mle(constant, list(lambda = 5), nobs = 11L)": lambda: pb.mle(constant, {"lambda": 5}, nobs=11),
    "mle(decay)": lambda: pb.mle(decay),
    "mle(decay, fixed = list(xhalf = 6))": lambda: pb.mle(decay, fixed={"xhalf": 6}),
    "mle(decay, lower = c(0.001, 0.001))": lambda: pb.mle(decay, lower=[0.001, 0.001]),
    "mle(decay, method = 'Nelder-Mead')": lambda: pb.mle(decay, method="Nelder-Mead"),
    "mle(in_logs)": lambda: pb.mle(in_logs),
    "mle(decay, fixed = list(xhalf = 3))": lambda: pb.update(pb.mle(decay), fixed={"xhalf": 3}),
    "mle2(decay)": lambda: pb.mle2(decay),
    "mle2(decay, fixed = list(xhalf = 6))": lambda: pb.mle2(decay, fixed={"xhalf": 6}),
    "mle2(decay, method = 'L-BFGS-B', lower = c(ymax = 0.001, xhalf = 0.001))": lambda: pb.mle2(
        decay, lower={"ymax": 0.001, "xhalf": 0.001}
    ),
    "mle2(decay, control = list(parscale = c(ymax = 10, xhalf = 2)))": lambda: pb.mle2(
        decay, control={"parscale": [10, 2]}
    ),
    "mle2(in_logs, list(lxhalf = 1, lymax = 3))": lambda: pb.mle2(
        in_logs, {"lxhalf": 1, "lymax": 3}
    ),
    "mle2(y ~ dpois(lambda = ymean), list(ymean = 10), data = d)": lambda: of_counts(
        "y ~ dpois(lambda = ymean)", {"ymean": 10}
    ),
    f"mle2({DECAY}, list(ymax = 15, xhalf = 6), data = d)": lambda: of_counts(
        DECAY, {"ymax": 15, "xhalf": 6}
    ),
    f"mle2({LOG_DECAY}, list(a = 3, h = 1), data = d, parameters = list(a ~ g))": lambda: of_counts(
        LOG_DECAY, {"a": 3, "h": 1}, parameters=["a ~ g"]
    ),
    f"mle2({LOG_DECAY}, list(a=3, h=1), data=d, parameters=list(a ~ g - 1, h ~ 1))": lambda: (
        of_counts(LOG_DECAY, {"a": 3, "h": 1}, parameters=["a ~ g - 1", "h ~ 1"])
    ),
}


def figures(fit):
    return {
        "coef": pb.coef(fit),
        "vcov": pb.vcov(fit),
        "figures": [pb.logLik(fit), pb.AIC(fit)],
        "limits": pb.confint(fit).to_numpy(),
    }


@pytest.mark.parametrize("call", EXAMPLES)
def test_example(r, call):
    r.assert_matches(figures(EXAMPLES[call]()), f"{SETUP}f <- {call}{FIGURES}", rtol=1e-5)


@pytest.mark.parametrize("function", ["mle", "mle2"])
def test_print_outs_and_profiles(r, function):
    fit, code = getattr(pb, function)(decay), f"{SETUP}f <- {function}(decay)\n"
    r.assert_prints(fit, code + "f")
    r.assert_prints(pb.summary(fit), code + "summary(f)")
    r.assert_matches(fit.details["counts"], code + "f@details$counts")
    profile = pb.profile(fit, alpha=0.05)
    r.assert_matches(
        {name: profile[name].to_numpy() for name in profile},
        code + "lapply(profile(f, alpha = 0.05)@profile, function(p) unname(as.matrix(p)))",
        rtol=1e-5,
    )


def test_brent(r):
    fit = pb.mle(constant, 5, method="Brent", lower=1, upper=20)
    code = (
        "f <- mle(constant, 5, method = 'Brent', lower = 1, upper = 20); unname(c(f@coef, f@vcov))"
    )
    r.assert_matches([*fit.coef, fit.vcov.iloc[0, 0]], SETUP + code, rtol=1e-5)


def test_a_point_of_rs_profile_is_wrong(r):
    with pytest.warns(pb.RDifferenceWarning, match="has -5.4687.* for -3.8375"):
        lowest = pb.profile(pb.mle2(in_logs), "lymax")["lymax"].iloc[0]
    r.assert_matches(-5.468723, SETUP + "profile(mle2(in_logs))@profile$lymax$z[1]", rtol=1e-5)
    best = pb.optimize(lambda h: in_logs(lowest["lymax"], h), [0, 5], tol=1e-8).objective
    assert lowest["z"] ** 2 == pytest.approx(2 * (best - pb.mle2(in_logs).min))


def test_vector_parameters(r):
    ours = [pb.coef(pb.mle(normal)), pb.coef(pb.mle(normal, fixed={"par": [np.nan, 4]}))]
    code = "list(coef(mle(normal)), coef(mle(normal, fixed = list(par = c(NA, 4)))))"
    r.assert_matches(ours, SETUP + code, rtol=1e-5)


def test_methods_of_a_formula(r):
    small = of_counts("y ~ dpois(lambda = ymean)", {"ymean": 10})
    fit = of_counts(LOG_DECAY, {"a": 3, "h": 1}, parameters=["a ~ g"])
    code = f"""{SETUP}small <- mle2(y ~ dpois(lambda = ymean), list(ymean = 10), data = d)
    fit <- mle2({LOG_DECAY}, list(a = 3, h = 1), data = d, parameters = list(a ~ g))
    """
    r.assert_prints(pb.anova(small, fit), code + "anova(small, fit)")
    ours = {
        "predict": pb.predict(fit),
        "new": pb.predict(fit, COUNTS.iloc[[3, 0]]),
        "median": pb.predict(fit, location="median"),
        "residuals": pb.residuals(fit),
        "bic": pb.BIC(fit),
        "quad": pb.confint(fit, method="quad"),
        "tidy": pb.tidy(fit, conf_int=True),
    }
    theirs = """list(
      predict = c(predict(fit)), new = c(predict(fit, d[c(4, 1), ])),
      median = c(predict(fit, location = "median")), residuals = c(residuals(fit)), bic = BIC(fit),
      quad = confint(fit, method = "quad"), tidy = as.data.frame(broom::tidy(fit, conf.int = TRUE))
    )"""
    r.assert_matches(ours, code + theirs, rtol=1e-5)
    r.assert_matches(lambda: pb.simulate(fit, 3).to_numpy(), code + "simulate(fit, 3)", seed=2)


# The density, the start, and how to draw a response from x.
MODELS = {
    "dpois(exp(a + b * x))": ({"a": 0, "b": 0}, lambda x: pb.rpois(60, np.exp(1 + x))),
    "dnorm(a + b * x, exp(s))": ({"a": 1, "b": 1, "s": 0}, lambda x: pb.rnorm(60, 1 + x)),
    "dbinom(5, plogis(a + b * x))": ({"a": 0, "b": 0}, lambda x: pb.rbinom(60, 5, x)),
    "dgamma(shape = k, scale = s)": ({"k": 2, "s": 1}, lambda x: pb.rgamma(60, 3)),
    "dnbinom(mu = exp(a), size = exp(k))": ({"a": 1, "k": 0}, lambda x: pb.rnbinom(60, 1, mu=4)),
}


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("density", MODELS)
def test_seeded_fits(r, density, seed):
    start, draw = MODELS[density]
    pb.set_seed(seed)
    d = pd.DataFrame({"x": pb.runif(60)}).assign(y=lambda d: draw(d["x"].to_numpy()))
    fit = pb.mle2(f"y ~ {density}", start, data=d)
    code = f"suppressMessages(library(bbmle)); f <- mle2(y ~ {density}, as.list(start), data = d)"
    r.assert_matches(figures(fit), code + FIGURES, rtol=1e-5, atol=1e-9, d=d, start=start)


def test_boot_by_cases(r):
    fit = of_counts(LOG_DECAY, {"a": 3, "h": 1})
    code = f"""{SETUP}f <- mle2({LOG_DECAY}, list(a = 3, h = 1), data = d)
    refit <- function(d, i) coef(mle2({LOG_DECAY}, as.list(coef(f)), data = d[i, ]))
    boot::boot(d, refit, 8)$t"""
    r.assert_matches(lambda: np.asarray(pb.Boot(fit, R=8).t), code, rtol=1e-5, seed=1)


def test_a_start_beyond_a_bound_is_moved_to_it(r):
    formula = "y ~ dpois(lambda = exp(a + b * x))"
    with pytest.warns(pb.PybootWarning, match="start of a, 0, is moved"):
        fit = of_counts(formula, {"a": 0, "b": 2}, lower={"a": 2, "b": -0.2})
    code = f"""{SETUP}f <- mle2({formula}, list(a = 0, b = 2), "L-BFGS-B", data = d,
      lower = c(a = 2, b = -0.2))
    unname(c(coef(f), confint(f, "a", quietly = TRUE)))"""
    r.assert_matches([*pb.coef(fit), *pb.confint(fit, "a", quietly=True).iloc[0]], code, rtol=1e-5)


def test_a_vector_with_names_labels_its_coefficients(r):
    def line(b=pd.Series({"(Intercept)": 20.0, "x": -1.0}), sigma=4):  # noqa: B008
        return -pb.sum(pb.dnorm(Y, b[0] + b[1] * X, sigma, log=True))

    code = """line <- function(b = c("(Intercept)" = 20, x = -1), sigma = 4)
      -sum(dnorm(y, b[1] + b[2] * x, sigma, log = TRUE))
    mle(line, lower = list(sigma = 0.01))@vcov[, 3]"""
    ours = pb.vcov(pb.mle(line, lower={"sigma": 0.01}))["sigma"]
    assert list(ours.index) == ["b.(Intercept)", "b.x", "sigma"]
    r.assert_matches(ours, SETUP + code, rtol=1e-5, atol=1e-7)


@pytest.mark.parametrize("step", [0.55, 1.1])
@pytest.mark.parametrize("function", ["mle", "mle2"])
def test_a_steep_profile_beside_a_bound(r, function, step):
    """Its points include tenths of a step, half steps and, for mle2, the bound."""
    pb.set_seed(3)
    z = pb.rgamma(4, 2)
    fit = getattr(pb, function)(lambda a=2, b=1: -pb.sum(pb.dgamma(z, a, b, log=True)), lower=0.01)
    profile = pb.profile(fit, del_=step)
    code = f"""{SETUP}f <- {function}(function(a = 2, b = 1) -sum(dgamma(z, a, b, log = TRUE)),
      method = "L-BFGS-B", lower = c(a = 0.01, b = 0.01))
    lapply(profile(f, del = {step})@profile, function(p) unname(as.matrix(p)))"""
    r.assert_matches({name: profile[name].to_numpy() for name in profile}, code, rtol=1e-5, z=z)


@pytest.mark.parametrize("seed", [3, 15])
def test_limits_where_the_spline_of_mle2_would_swing(r, seed):
    pb.set_seed(seed)
    z = pb.rgamma(4, 2)
    fit = pb.mle2(lambda a=2, b=1: -pb.sum(pb.dgamma(z, a, b, log=True)), lower=0.01)
    code = f"""{SETUP}confint(mle2(function(a = 2, b = 1) -sum(dgamma(z, a, b, log = TRUE)),
      method = "L-BFGS-B", lower = c(a = 0.01, b = 0.01)))"""
    r.assert_matches(pb.confint(fit), code, rtol=1e-5, z=z)
