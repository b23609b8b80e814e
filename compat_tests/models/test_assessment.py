"""glance, boxcox and glm_diag against broom, MASS and boot."""

import matplotlib.pyplot as plt
import numpy as np
import pytest

import pyboot as pb

GLANCES = {
    "lm(Ozone ~ Wind + Temp, d, weights = Day - 1)": lambda d: pb.lm(
        "Ozone ~ Wind + Temp", d, weights="Day - 1"
    ),
    "lm(Ozone ~ 1, d)": lambda d: pb.lm("Ozone ~ 1", d),
    "lm(Ozone ~ 0 + Wind, d)": lambda d: pb.lm("Ozone ~ 0 + Wind", d),
    "summary(lm(Ozone ~ Wind, d))": lambda d: pb.summary(pb.lm("Ozone ~ Wind", d)),
    "anova(lm(Temp ~ 1, d), lm(Temp ~ Wind, d))": lambda d: pb.anova(
        pb.lm("Temp ~ 1", d), pb.lm("Temp ~ Wind", d)
    ),
    "glm(Ozone ~ Wind, poisson, d)": lambda d: pb.glm("Ozone ~ Wind", "poisson", d),
    "glm(Ozone ~ Wind, quasipoisson, d)": lambda d: pb.glm("Ozone ~ Wind", "quasipoisson", d),
    "MASS::rlm(Ozone ~ Wind, d)": lambda d: pb.rlm("Ozone ~ Wind", d),
    "plm::plm(Temp ~ Wind, d, index = c('Month', 'Day'))": lambda d: pb.plm(
        "Temp ~ Wind", d, index=["Month", "Day"]
    ),
    "plm::plm(Temp ~ Wind, d, model = 'random', index = c('Month', 'Day'))": lambda d: pb.plm(
        "Temp ~ Wind", d, model="random", index=["Month", "Day"]
    ),
    "MASS::fitdistr(d$Wind, 'lognormal')": lambda d: pb.fitdistr(d["Wind"], "lognormal"),
    "t.test(d$Wind, d$Day)": lambda d: pb.t_test(d["Wind"], d["Day"]),
    "cor.test(d$Wind, d$Day)": lambda d: pb.cor_test(d["Wind"], d["Day"]),
    "shapiro.test(d$Wind)": lambda d: pb.shapiro_test(d["Wind"]),
    "optim(c(1, 1), function(p) 1 + sum((p - 3)^2))": lambda d: pb.optim(
        [1, 1], lambda p: 1 + pb.sum((p - 3) ** 2)
    ),
}


@pytest.mark.parametrize("code", GLANCES)
def test_glance(r, code):
    ours = pb.glance(GLANCES[code](pb.data("airquality")))
    in_r = f"d <- airquality; g <- broom::glance({code}); "
    assert list(ours.columns) == list(r.eval(in_r + "names(g)"))
    figures = ours.select_dtypes(["number", "bool"]).to_numpy(float)[0]
    r.assert_matches(figures, in_r + "unname(sapply(Filter(Negate(is.character), g), as.numeric))")


TREES = "Volume ~ log(Height) + log(Girth)"
CURVES = {
    f"{TREES}, data = trees, lambda = seq(-0.25, 0.25, length.out = 10)": lambda: pb.boxcox(
        TREES, data=pb.data("trees"), lambda_=np.linspace(-0.25, 0.25, 10)
    ),
    "breaks + 1 ~ wool * tension, data = warpbreaks, plotit = FALSE": lambda: pb.boxcox(
        "breaks + 1 ~ wool * tension", data=pb.data("warpbreaks"), plotit=False
    ),
    "lm(Ozone ~ 0 + Wind, airquality), c(-1, 0.01, 0.2, 0.3, 1, 3)": lambda: pb.boxcox(
        pb.lm("Ozone ~ 0 + Wind", pb.data("airquality")), [-1, 0.01, 0.2, 0.3, 1, 3]
    ),
    "lm(y ~ x, list(y = rlnorm(40), x = runif(40)), y = TRUE)": lambda: pb.boxcox(
        pb.lm("y ~ x", {"y": pb.rlnorm(40), "x": pb.runif(40)})
    ),
}


@pytest.mark.parametrize("arguments", CURVES)
def test_boxcox(r, arguments):
    code = f"pdf(NULL); curve <- MASS::boxcox({arguments}); dev.off(); curve"
    r.assert_matches(CURVES[arguments], code, seed=8, atol=1e-14)
    plt.close("all")


def test_boxcox_prints(r):
    curve = pb.boxcox("dist ~ speed", [0, 0.5, 1], False, data=pb.data("cars"))
    r.assert_prints(curve, "MASS::boxcox(dist ~ speed, c(0, 0.5, 1), FALSE, data = cars)")


@pytest.mark.parametrize("family", ["gaussian", "Gamma", "poisson", "quasipoisson", "binomial"])
def test_glm_diag(r, family):
    formula = "cbind(y, 12) ~ x" if family == "binomial" else "y ~ x + I(2 * x)"

    def ours():
        d = {"x": pb.runif(25), "y": 1 + pb.rpois(25, 6), "w": 1 + pb.rpois(25, 1)}
        return pb.glm_diag(pb.glm(formula, family, d, weights="w"))

    code = f"""d <- data.frame(x = runif(25), y = 1 + rpois(25, 6), w = 1 + rpois(25, 1))
        lapply(boot::glm.diag(glm({formula}, {family}, d, weights = w)), unname)"""
    r.assert_matches(ours, code, seed=4, rtol=1e-8)
