"""Autocorrelations of one and of several series."""

import numpy as np
import pytest

import pyboot as pb

SERIES = {
    "lynx": pb.data("lynx"),
    "short": np.array([1.0, 4, 2]),
    "pair": pb.data("faithful").iloc[:60],
    "matrix": pb.data("iris").iloc[:40, :3].to_numpy(),
}
FIELDS = 'a <- unclass(a)[c("acf", "lag", "type", "n.used")]; if (NCOL(x) == 1) lapply(a, c) else a'


@pytest.mark.parametrize("kind", ["correlation", "covariance", "partial"])
@pytest.mark.parametrize("name", SERIES)
def test_figures_and_print_out(r, name, kind):
    x = SERIES[name]
    result, code = pb.acf(x, type=kind, plot=False), "acf(x, type = kind, plot = FALSE)"
    if kind == "partial":
        code = "pacf(x, plot = FALSE)"
    r.assert_matches(result, f"a <- {code}; {FIELDS}", atol=1e-13, x=x, kind=kind)
    r.assert_prints(result, code, x=x, kind=kind)
    r.assert_matches(
        pb.tidy(result)[["lag", "acf"]], f"broom::tidy({code})", atol=1e-13, x=x, kind=kind
    )


@pytest.mark.parametrize("demean", [True, False])
def test_missing_values_can_be_passed(r, demean):
    x = pb.data("airquality")[["Ozone", "Solar.R"]]
    for data in (x, x["Ozone"].to_numpy()):
        result = pb.acf(data, 7, plot=False, na_action="na.pass", demean=demean)
        code = f"a <- acf(x, 7, plot = FALSE, na.action = na.pass, demean = demean); {FIELDS}"
        r.assert_matches(result, code, x=data, demean=demean)
