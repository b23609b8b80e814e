"""jackknife and bootstrap against closed forms."""

import numpy as np
import pandas as pd
import pytest

import pyboot as pb

X = np.array([2.1, 0.4, 3.3, 1.7, 5.2, 2.8, 0.9, 4.4])


def test_the_jackknife_of_a_mean_and_of_a_variance():
    with pytest.warns(pb.RDifferenceWarning, match="several"):
        both = pb.jackknife(X, lambda x: {"mean": x.mean(), "var": x.var()})
    assert both.jack_se["mean"] == pytest.approx(X.std(ddof=1) / np.sqrt(8))
    assert X.var() - both.jack_bias["var"] == pytest.approx(X.var(ddof=1))
    assert pb.tidy(both)["term"].tolist() == ["mean", "var"]


def test_the_bootstrap_of_a_mean():
    pb.set_seed(1)
    b = pb.bootstrap(X, 4000, np.mean)
    assert pb.tidy(b)["std.error"][0] == pytest.approx(X.std() / np.sqrt(8), rel=0.04)


@pytest.mark.parametrize(
    ("data", "column"),
    [
        (list(X), lambda d: d),
        (pd.Series(X, index=list("abcdefgh")), lambda d: d),
        (pd.DataFrame({"x": X, "y": 0}), lambda d: d["x"]),
        (np.column_stack([X, X]), lambda d: d[:, 0]),
        (range(8), lambda rows: X[rows]),
    ],
)
def test_any_container_gives_the_same(data, column):
    def figures(x, theta):
        pb.set_seed(2)
        return [*pb.bootstrap(x, 5, theta).thetastar, pb.jackknife(x, theta).jack_se]

    assert figures(data, lambda d: pb.sd(column(d))) == figures(X, pb.sd)


def test_missing_values_are_reported():
    with pytest.warns(pb.PybootWarning, match="missing"):
        assert np.isnan(pb.jackknife([1, 2, None], pb.mean).jack_se)


def test_too_few_resamples_for_func():
    pb.set_seed(1)
    with pytest.raises(pb.PybootError, match="absent from some resample"):
        pb.bootstrap(X, 1, pb.mean, func=pb.sd)
