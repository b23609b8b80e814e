"""Covariances and correlations have R's bits, for each method and rule on missing values."""

import numpy as np
import pytest

import pyboot as pb
from compat_tests.descriptive.helpers import samples, with_gaps

METHODS = ["pearson", "kendall", "spearman"]
USES = ["everything", "complete.obs", "na.or.complete", "pairwise.complete.obs"]


@pytest.mark.parametrize("use", USES)
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("name", ["cor", "cov"])
def test_matrices(r, name, method, use):
    x = samples(12, 40).T
    x[:, 0], x[:, 1:4] = np.round(x[:, 0] / x[:, 0].std()), with_gaps(x[:, 1:4])
    measure = getattr(pb, name)
    if name == "cov" and method != "pearson" and use.startswith("pairwise"):
        # R refuses this combination; each entry must be the measure of its complete pairs.
        code = 'cov(x[, 2], x[, 3], "complete.obs", method)'
        r.assert_matches(measure(x, use=use, method=method)[1, 2], code, x=x, method=method)
        return
    shared = {"rtol": 0, "x": x, "use": use, "method": method}
    r.assert_matches(measure(x, None, use, method), f"{name}(x, NULL, use, method)", **shared)
    ours = measure(x[:, 2:], x[:, :9], use, method)
    r.assert_matches(ours, f"{name}(x[, 3:12], x[, 1:9], use, method)", **shared)
    r.assert_matches(measure(x[:, 0], x, use, method), f"{name}(x[, 1], x, use, method)", **shared)


@pytest.mark.parametrize("n", [3, 30, 300])
@pytest.mark.parametrize("method", METHODS)
def test_vectors_and_blocks(r, method, n):
    x, y = samples(70, n), samples(70, n, seed=6)
    y[:, 0] = y[:, 1]
    ours = [pb.cor(a, b, method=method) for a, b in zip(x, y, strict=True)]
    code = "sapply(1:70, function(k) cor(x[k, ], y[k, ], method = method))"
    r.assert_matches(ours, code, rtol=0, x=x, y=y, method=method)
    np.testing.assert_array_equal(pb.cor(x, y, method=method, axis=1), ours)


def test_data_frames_keep_their_labels(r):
    air = pb.data("airquality")
    r.assert_matches(pb.cor(air, use="pair"), 'cor(airquality, use = "pair")', rtol=0)
    r.assert_matches(pb.var(air, na_rm=True), "var(airquality, na.rm = TRUE)", rtol=0)
    ours = pb.var(air["Ozone"], air["Wind"], use="complete")
    r.assert_matches(ours, 'var(airquality$Ozone, airquality$Wind, use = "complete")', rtol=0)


@pytest.mark.filterwarnings("ignore:A standard deviation is zero")
@pytest.mark.parametrize("use", ["everything", "na.or.complete", "pairwise.complete.obs"])
@pytest.mark.parametrize("method", METHODS)
def test_degenerate_columns(r, method, use):
    x = np.array([[1, 2, 4, 3], [5, 5, 5, 5], [1, np.nan, np.nan, np.nan], [1, np.inf, 2, 0]]).T
    for data in (x, x[:, [0, 1, 3]], x[:1]):
        ours = pb.cor(data, use=use, method=method)
        r.assert_matches(ours, "cor(x, NULL, use, method)", rtol=0, x=data, use=use, method=method)
