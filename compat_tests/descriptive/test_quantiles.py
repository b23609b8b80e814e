"""Quantiles of every type have R's bits and R's names."""

import numpy as np
import pytest

import pyboot as pb
from compat_tests.descriptive.helpers import samples

PROBS = np.concatenate([np.arange(0, 101) * 0.01, np.arange(0, 31) / 30, [1e-9, np.nan]])


@pytest.mark.parametrize("kind", range(1, 10))
def test_every_type_at_every_small_size(r, kind):
    values = samples(1, 1000)[0]
    xs = [values[:n] for n in (*range(0, 32), 49, 99, 100, 999, 1000)]
    xs += [np.round(values[:40] / values.max() * 3), np.array([-np.inf, 1, 2, np.inf, np.inf])]
    ours = np.concatenate([pb.quantile(x, PROBS, names=False, type=kind) for x in xs])
    code = "unlist(lapply(xs, quantile, p, names = FALSE, type = kind))"
    r.assert_matches(ours, code, rtol=0, xs=xs, p=PROBS, kind=kind)


@pytest.mark.parametrize("kind", [1, 6, 7])
@pytest.mark.parametrize("fuzz", [0.0, 1e-9])
def test_fuzz(r, kind, fuzz):
    x = samples(1, 100)[0]
    code = "quantile(x, p, names = FALSE, type = kind, fuzz = fuzz)"
    ours = pb.quantile(x, PROBS, names=False, type=kind, fuzz=fuzz)
    r.assert_matches(ours, code, rtol=0, x=x, p=PROBS, kind=kind, fuzz=fuzz)


@pytest.mark.parametrize("digits", [1, 2, 3, 7])
@pytest.mark.parametrize(
    "probs",
    [
        [0, 0.001, 0.025, 1 / 3, 0.5, 0.975, 0.9999, 1, 1e-7, np.nan],
        [0.0096, 0.094, 0.096, 0.09996, 0.1, 0.125, 0.15, 0.944, 0.949, 0.95, 0.9949, 0.995],
        np.arange(0, 201) / 200,
    ],
    ids=["few", "rounding up", "many"],
)
def test_names(r, probs, digits):
    ours = pb.quantile([1, 2, 3], probs, digits=digits).names
    r.assert_matches(ours, "names(quantile(1:3, p, digits = digits))", p=probs, digits=digits)


def test_print_out_and_columns(r):
    ozone = pb.data("airquality")["Ozone"]
    r.assert_prints(pb.quantile(ozone, na_rm=True), "quantile(airquality$Ozone, na.rm = TRUE)")
    ours = pb.quantile(pb.data("airquality"), [0.025, 0.975], na_rm=True, axis=0)
    r.assert_matches(ours, "apply(airquality, 2, quantile, c(0.025, 0.975), TRUE)", rtol=0)
    x = samples(5, 9)
    r.assert_matches(pb.quantile(x, axis=1), "apply(x, 1, quantile)", rtol=0, x=x)
    r.assert_matches(pb.IQR(ozone, True, 6), "IQR(airquality$Ozone, TRUE, 6)", rtol=0)
