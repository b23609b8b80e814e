"""coeftest and vcovHC for lm and glm, against lmtest and sandwich."""

import numpy as np
import pytest

import pyboot as pb

TYPES = ["const", "HC", "HC0", "HC1", "HC2", "HC3", "HC4", "HC4m", "HC5"]
FITS = {
    "lm(Ozone ~ Wind + factor(Month), d)": lambda d: pb.lm("Ozone ~ Wind + factor(Month)", d),
    "lm(Ozone ~ Wind + I(2 * Wind) + Temp, d, weights = Day)": lambda d: pb.lm(
        "Ozone ~ Wind + I(2 * Wind) + Temp", d, weights="Day"
    ),
    "glm(Ozone ~ Wind + Solar.R, poisson, d)": lambda d: pb.glm(
        "Ozone ~ Wind + Solar.R", "poisson", d
    ),
    "glm(Ozone ~ Temp, Gamma('log'), d, Day)": lambda d: pb.glm(
        "Ozone ~ Temp", pb.Gamma("log"), d, "Day"
    ),
    "glm(Ozone > 40 ~ Wind + I(-Wind), binomial, d)": lambda d: pb.glm(
        "Ozone > 40 ~ Wind + I(-Wind)", "binomial", d
    ),
}


@pytest.fixture(params=FITS)
def case(request):
    return FITS[request.param](pb.data("airquality")), f"d <- airquality; f <- {request.param}; "


def test_each_type_of_covariance(r, case):
    fit, code = case
    ours = [pb.vcovHC(fit, type) for type in TYPES]
    ours += [pb.vcovHC(fit, sandwich=False), pb.vcovHC(fit, omega=lambda e, h, df: e**2 * h / df)]
    code += """v <- sandwich::vcovHC
        c(sapply(types, function(type) v(f, type)), v(f, sandwich = FALSE),
          v(f, omega = function(e, h, df) e^2 * h / df))"""
    r.assert_matches(np.ravel(ours), code, types=TYPES, rtol=1e-6 if "glm" in code else 1e-10)


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        ({}, ""),
        ({"df": 0}, ", df = 0"),
        ({"df": 12.5}, ", df = 12.5"),
        ({"vcov": pb.vcovHC, "type": "HC1"}, ', sandwich::vcovHC, type = "HC1"'),
    ],
)
def test_coeftest_prints(r, case, arguments, text):
    fit, code = case
    r.assert_prints(pb.coeftest(fit, **arguments), code + f"lmtest::coeftest(f{text})")


def test_intervals_of_a_coeftest(r, case):
    fit, code = case
    code += "confint(lmtest::coeftest(f, sandwich::vcovHC), level = 0.8)"
    r.assert_matches(pb.confint(pb.coeftest(fit, pb.vcovHC), level=0.8), code)


def test_the_course_example(r):
    d = pb.data("Journals")[["subs", "price", "citations"]]
    fit = pb.lm("log(subs) ~ log(price / citations)", d)
    code = "lmtest::coeftest(lm(log(subs) ~ log(price / citations), d))"
    r.assert_prints(pb.coeftest(fit), code, d=d, digits=10)


def test_other_kinds_of_fit(r):
    d = pb.data("cars")
    code = "lmtest::coeftest(MASS::rlm(dist ~ speed, cars))"
    r.assert_prints(pb.coeftest(pb.rlm("dist ~ speed", d)), code)
    code = 'lmtest::coeftest(MASS::fitdistr(cars$dist, "lognormal"))'
    r.assert_prints(pb.coeftest(pb.fitdistr(d["dist"], "lognormal")), code)
