"""deltaMethod against car."""

import numpy as np
import pytest

import pyboot as pb

NAMES = ["b0", "b1", "b2", "b3"]
CASES = {
    "'wt/hp'": lambda m: pb.deltaMethod(m, "wt/hp"),
    "'b1/b2', parameterNames = paste0('b', 0:3)": lambda m: pb.deltaMethod(
        m, "b1/b2", parameterNames=NAMES
    ),
    "'wt / hp', rhs = 1": lambda m: pb.deltaMethod(m, "wt / hp", rhs=1),
    "'wt/hp', vcov = car::hccm": lambda m: pb.deltaMethod(m, "wt/hp", vcov=pb.vcovHC),
    "'1/(Intercept)', level = 0.9": lambda m: pb.deltaMethod(m, "1/(Intercept)", level=0.9),
    "'-wt/(2*`wt:hp`)+Intercept', rhs = 190": lambda m: pb.deltaMethod(
        m, "-wt/(2*`wt:hp`)+Intercept", rhs=190
    ),
    "'wt*z', constants = list(z = 3), func = 'scaled'": lambda m: pb.deltaMethod(
        m, "wt*z", constants={"z": 3}, func="scaled"
    ),
}


@pytest.mark.parametrize("arguments", CASES)
def test_the_forms_of_the_help_page(r, arguments):
    ours = CASES[arguments](pb.lm("mpg ~ wt * hp", pb.data("mtcars")))
    code = f"car::deltaMethod(lm(mpg ~ wt * hp, mtcars), {arguments})"
    r.assert_prints(ours, code)
    r.assert_matches(ours.to_numpy(), f"unname(as.matrix({code}))")


def test_every_function_that_r_differentiates(r):
    functions = """sqrt exp expm1 log log1p log2 log10 sin cos tan sinpi cospi tanpi asin acos atan
        sinh cosh tanh gamma lgamma digamma trigamma factorial dnorm pnorm"""
    texts = [f"{name}(a / b) * b^a - b^2" for name in functions.split()]
    v = np.array([[0.02, 0.01], [0.01, 0.03]])
    ours = [pb.deltaMethod({"a": 0.4, "b": 1.7}, text, v).to_numpy()[0] for text in texts]
    code = "c(sapply(texts, function(g) unlist(car::deltaMethod(c(a = 0.4, b = 1.7), g, v))))"
    r.assert_matches(np.ravel(ours), code, texts=texts, v=v)


@pytest.mark.parametrize("seed", range(3))
def test_a_median_dose(r, seed):
    def ours():
        x = pb.rnorm(80)
        fit = pb.glm("y ~ x", "binomial", {"x": x, "y": pb.rbinom(80, 1, pb.plogis(1 + x))})
        return pb.deltaMethod(fit, "-Intercept / x").to_numpy()

    code = """x <- rnorm(80); y <- rbinom(80, 1, plogis(1 + x))
        unname(as.matrix(car::deltaMethod(glm(y ~ x, binomial), "-Intercept / x")))"""
    r.assert_matches(ours, code, seed=seed, rtol=1e-6)


def test_other_models(r):
    firms, cars = pb.data("Grunfeld"), pb.data("mtcars")
    ours = [
        pb.deltaMethod(pb.plm("inv ~ value + capital", firms), "value / capital"),
        pb.deltaMethod(pb.fitdistr(cars["mpg"], "lognormal"), "exp(meanlog + sdlog^2 / 2)"),
        pb.deltaMethod(pb.rlm("mpg ~ wt + hp", cars), "wt / hp"),
        pb.deltaMethod(pb.lm("mpg ~ wt + I(2 * wt) + hp", cars), "wt / hp", singular_ok=True),
    ]
    code = """d <- function(...) unlist(car::deltaMethod(...)); loadNamespace("plm")
        unname(c(d(plm::plm(inv ~ value + capital, firms), "value / capital"),
          d(MASS::fitdistr(mtcars$mpg, "lognormal"), "exp(meanlog + sdlog^2 / 2)"),
          d(MASS::rlm(mpg ~ wt + hp, mtcars), "wt / hp"),
          d(lm(mpg ~ wt + I(2 * wt) + hp, mtcars), "wt / hp", singular.ok = TRUE)))"""
    r.assert_matches(np.ravel(ours), code, firms=firms)
