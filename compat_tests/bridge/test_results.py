"""A whole result against R's whole object."""

import numpy as np
import pytest

import pyboot as pb
from pyboot import bridge

pytestmark = pytest.mark.requires_r

CARS = pb.data("mtcars").assign(maker=np.repeat(np.arange(8), 4), year=np.tile(np.arange(4), 8))
CARS.loc[CARS.index[3], "qsec"] = np.nan
PLM = "plm::plm(mpg ~ wt, d, index = c('maker', 'year'), model = '{}')"


def plm(data, model):
    return pb.plm("mpg ~ wt", data=data, index=["maker", "year"], model=model)


FITS = {
    "lm(mpg ~ wt, d)": lambda d: pb.lm("mpg ~ wt", data=d),
    "lm(mpg ~ qsec + factor(cyl), d, weights = hp)": lambda d: pb.lm(
        "mpg ~ qsec + factor(cyl)", data=d, weights="hp"
    ),
    "lm(cbind(mpg, hp) ~ wt, d)": lambda d: pb.lm("cbind(mpg, hp) ~ wt", data=d),
    "glm(am ~ wt, binomial, d)": lambda d: pb.glm("am ~ wt", family="binomial", data=d),
    "glm(carb ~ wt + factor(am), poisson, d)": lambda d: pb.glm(
        "carb ~ wt + factor(am)", family="poisson", data=d
    ),
    "MASS::rlm(mpg ~ wt, d)": lambda d: pb.rlm("mpg ~ wt", data=d),
    PLM.format("within"): lambda d: plm(d, "within"),
    PLM.format("random"): lambda d: plm(d, "random"),
    PLM.format("pooling"): lambda d: plm(d, "pooling"),
}
OTHERS = {
    "ar(d$wt)": lambda d: pb.ar(d["wt"]),
    "acf(d$wt, plot = FALSE)": lambda d: pb.acf(d["wt"], plot=False),
    "boot::cv.glm(d, glm(mpg ~ wt, data = d))": lambda d: pb.cv_glm(d, pb.glm("mpg ~ wt", data=d)),
    **{f"summary({code})": lambda d, fit=fit: pb.summary(fit(d)) for code, fit in FITS.items()},
}


@pytest.mark.parametrize("code", [*FITS, *OTHERS])
def test_a_right_result_matches_and_one_of_other_data_does_not(code):
    compute = {**FITS, **OTHERS}[code]
    bridge.assert_matches_r(lambda: compute(CARS), code, 1e-6, seed=1, atol=1e-10, d=CARS)
    other = CARS.assign(wt=CARS["wt"] ** 1.1, qsec=CARS["qsec"] ** 1.1)
    with pytest.raises(AssertionError, match="differ"):
        bridge.assert_matches_r(lambda: compute(other), code, 1e-6, seed=1, atol=1e-10, d=CARS)


def test_a_fit_matches_at_the_default_tolerance():
    bridge.assert_matches_r(pb.lm("dist ~ speed", data=pb.data("cars")), "lm(dist ~ speed, cars)")


def test_a_result_of_another_kind_does_not_match():
    with pytest.raises(AssertionError, match="no such field"):
        bridge.assert_matches_r(
            lambda: pb.boot(CARS["wt"].to_numpy(), pb.mean, 99),
            "boot::boot.ci(boot::boot(d$wt, function(x, i) mean(x[i]), 99), type = 'perc')",
            seed=1,
            d=CARS,
        )
