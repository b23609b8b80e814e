"""Results of statsmodels give what R gives for the same model."""

import numpy as np
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

import pyboot as pb
from pyboot.core.generics import glance

AIR = pb.data("airquality")
MODELS = {
    "lm(Ozone ~ Wind + Temp, d, weights = Day)": lambda: smf.wls(
        "Ozone ~ Wind + Temp", AIR, weights=AIR.Day
    ).fit(),
    "glm(Ozone ~ Wind + offset(log(Temp)), poisson, d)": lambda: smf.glm(
        "Ozone ~ Wind", AIR, family=sm.families.Poisson(), exposure=AIR.Temp
    ).fit(),
}


@pytest.mark.parametrize("model", MODELS)
def test_glance(r, model):
    row = glance(MODELS[model]())
    r.assert_matches(
        {"names": list(row.columns), "values": row.to_numpy(float)[0]},
        f"g <- broom::glance({model}); list(names = names(g), values = unname(unlist(g)))",
        rtol=1e-7,
        d=AIR,
    )


def test_clustered_covariance(r):
    d = AIR.dropna()
    r.assert_matches(
        lambda: pb.vcovBS(smf.ols("Ozone ~ Wind", d).fit(), "Month", R=20).to_numpy(),
        "unname(sandwich::vcovBS(lm(Ozone ~ Wind, d), d$Month, R = 20))",
        seed=3,
        d=d,
    )


def test_likelihoods_of_quantile_and_cox_regression(r):
    d = AIR.dropna()
    fits = (
        smf.quantreg("Ozone ~ Wind", d).fit(q=0.3),
        smf.phreg("Ozone ~ Wind", d, status=d.Day > 9, ties="efron").fit(),
    )
    r.assert_matches(
        np.array([pb.AIC(fits[0]), pb.AIC(fits[1]), pb.BIC(fits[1])]),
        """cox <- survival::coxph(survival::Surv(Ozone, Day > 9) ~ Wind, d)
        c(AIC(logLik(quantreg::rq(Ozone ~ Wind, 0.3, d))), AIC(cox), BIC(cox))""",
        rtol=1e-7,
        d=d,
    )
