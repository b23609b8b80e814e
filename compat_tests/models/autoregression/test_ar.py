"""Yule-Walker autoregressions of one and of several series."""

import numpy as np
import pytest

import pyboot as pb

FIELDS = """
fields <- c("order", "ar", "var.pred", "x.mean", "aic", "n.used", "n.obs", "order.max",
            "partialacf", "resid", "method", "frequency", "asy.var.coef")
fit <- unclass(fit)[intersect(fields, names(fit))]
if (NCOL(x) == 1) fit$partialacf <- c(fit$partialacf)
fit
"""
WITH_GAPS = np.where(np.arange(114) % 17 == 5, np.nan, np.log(pb.data("lynx")).round(6))
SERIES = {
    "lynx": pb.data("lynx"),
    "wool": pb.data("wool"),
    "noise": np.array([1.0, 3, 2, 2, 5, 1, 1, 3]),
    "faithful": pb.data("faithful").iloc[:80],
    "beaver": pb.data("beaver")[["temp", "time", "activ"]],
}
OPTIONS = [
    ({}, ""),
    ({"order_max": 3}, "order.max = 3"),
    ({"aic": False, "order_max": 2, "demean": False}, "FALSE, 2, demean = FALSE"),
]


@pytest.mark.parametrize(("options", "code"), OPTIONS)
@pytest.mark.parametrize("name", SERIES)
def test_fields_and_print_out(r, name, options, code):
    x = SERIES[name]
    fit, call = pb.ar(x, **options), f"ar(x, {code})".replace(", )", ")")
    # Residuals and AICs are differences of larger numbers, so some are close to zero.
    # The beaver's series differ in scale by 1,000, which leaves its equations ill-conditioned.
    atol = 1e-9 if name == "beaver" else 1e-11
    r.assert_matches(fit, f"fit <- {call}; {FIELDS}", atol=atol, x=x)
    r.assert_prints(fit, call, x=x)


def test_missing_values_can_be_passed(r):
    fit = pb.ar(WITH_GAPS, order_max=4, na_action="na.pass")
    code = f"fit <- ar(x, order.max = 4, na.action = na.pass); {FIELDS}"
    r.assert_matches(fit, code, x=WITH_GAPS)


def test_a_series_far_from_zero(r):
    x = 1e6 + pb.data("lynx") / 2**20 / 3
    r.assert_matches(pb.ar(x).ar, "ar(x)$ar", x=x)
    r.assert_matches(pb.pacf(x, plot=False).acf, "c(pacf(x, plot = FALSE)$acf)", x=x)
