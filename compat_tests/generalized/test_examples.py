"""The models of R's help pages keep R's figures, with no warning of a difference."""

import numpy as np
import pytest

import pyboot as pb

CLOTTING = """data.frame(u = c(5, 10, 15, 20, 30, 40, 60, 80, 100),
    lot1 = c(118, 58, 42, 35, 27, 25, 21, 19, 18), lot2 = c(69, 35, 26, 21, 18, 16, 13, 12, 12))"""
TRIAL = """data.frame(counts = c(18, 17, 15, 20, 10, 20, 25, 13, 12),
    outcome = gl(3, 1, 9), treatment = gl(3, 3))"""
BUDWORM = """data.frame(ldose = rep(0:5, 2), sex = gl(2, 6, labels = c("M", "F")),
    dead = c(1, 4, 9, 13, 18, 20, 0, 2, 6, 10, 12, 16))"""

# The data as R code, the formula, the family and its link.
EXAMPLES = {
    "trial": (TRIAL, "counts ~ outcome + treatment", "poisson", "log"),
    "trial, quasi": (TRIAL, "counts ~ outcome + treatment", "quasipoisson", "log"),
    "anorexia": (
        "MASS::anorexia",
        "Postwt ~ Prewt + Treat + offset(Prewt)",
        "gaussian",
        "identity",
    ),
    "first lot": (CLOTTING, "lot1 ~ log(u)", "Gamma", "inverse"),
    "second lot": (CLOTTING, "lot2 ~ log(u) + log(u^2)", "Gamma", "inverse"),
    "budworm": (BUDWORM, "cbind(dead, 20 - dead) ~ sex * ldose", "binomial", "logit"),
    "infert": ("infert[4:6]", "case ~ spontaneous + induced", "binomial", "logit"),
    "menarche": ("MASS::menarche", "cbind(Menarche, Total - Menarche) ~ Age", "binomial", "probit"),
    "mammals": ("MASS::mammals", "log(brain) ~ log(body)", "gaussian", "identity"),
    "nodal": ("boot::nodal", "r ~ stage + xray + acid", "binomial", "logit"),
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_help_page_models(r, name):
    data, formula, family, link = EXAMPLES[name]
    fit = pb.glm(formula, getattr(pb, family)(link), r.eval(data))
    ours = [*fit.coefficients, fit.iter, *pb.confint(fit).to_numpy().T.ravel()]
    code = f"""f <- glm({formula}, {family}("{link}"), {data})
        unname(c(coef(f), f$iter, suppressMessages(confint(f))))"""
    r.assert_matches(np.array(ours), code, rtol=1e-6, atol=1e-9)
