"""jackknife and bootstrap against closed forms."""

import numpy as np
import pandas as pd
import pytest

import pyboot as pb
from pyboot.resampling.influence.shortcuts import without_each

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


@pytest.mark.filterwarnings("ignore:theta returns several")
@pytest.mark.parametrize("n", [140, 141])
@pytest.mark.parametrize("shape", [np.positive, np.round, lambda x: np.append(x[1:] + 1e4, 1e12)])
@pytest.mark.parametrize(
    ("summary", "args", "options"),
    [
        *((f, (), {}) for f in (pb.sum, pb.mean, pb.var, pb.sd, pb.median, pb.IQR, pb.mad)),
        (pb.mean, (0.1,), {}),
        (pb.mean, (), {"trim": 0.5}),
        (pb.quantile, (), {}),
        (pb.quantile, (0.9,), {"type": 6}),
        (pb.quantile, ([0.01, 0.33],), {"type": 3}),
        (pb.mad, (1.0,), {"low": True}),
    ],
)
def test_our_summaries_need_no_loop(summary, args, options, shape, n):
    pb.set_seed(n)
    x = np.append(shape(pb.rexp(n)), np.nan)
    options = options | {"na_rm": True}
    assert without_each(summary, x, args, options) is not None
    quick = pb.jackknife(x, summary, *args, **options)
    looped = pb.jackknife(x, lambda x: summary(x, *args, **options))
    np.testing.assert_allclose(quick.jack_values, looped.jack_values, rtol=3e-16)
    np.testing.assert_allclose(quick.jack_se, looped.jack_se, rtol=1e-12)
    assert quick.names == looped.names


@pytest.mark.parametrize(
    ("summary", "shape"),
    [(pb.var, lambda x: x + 1e15), (pb.sum, lambda x: np.r_[1e30, x, -1e30])],
)
def test_a_summary_that_loses_digits_is_jackknifed_by_the_loop(summary, shape):
    pb.set_seed(1)
    x = shape(pb.rnorm(140))
    quick, looped = pb.jackknife(x, summary), pb.jackknife(x, lambda x: summary(x))
    np.testing.assert_array_equal(quick.jack_values, looped.jack_values)


def test_assignments_into_extra_arguments_last_for_one_call():
    def theta(x, shift, scale, log):
        shift += 1
        scale["by"] *= 2
        log.append(len(x))
        return pb.mean(x) + shift[0] + scale["by"]

    shift, log = np.zeros(1), []
    found = pb.jackknife(X, theta, shift, scale={"by": 1}, log=log).jack_values
    np.testing.assert_allclose(found, pb.jackknife(X, pb.mean).jack_values + 3)
    assert (shift[0], len(log)) == (0, len(X) + 1)


def test_extra_arguments_are_matched_by_name_first():
    def theta(scale, values, shift=0):
        return scale * pb.mean(values) + shift

    expected = 2 * pb.jackknife(X, pb.mean).jack_values + 1
    np.testing.assert_allclose(pb.jackknife(X, theta, 1, scale=2).jack_values, expected)
    assert pb.bootstrap(np.ones(4), 3, theta, scale=2).thetastar.tolist() == [2, 2, 2]
    with pytest.raises(TypeError):
        pb.jackknife(X, theta, 1, 5, scale=2)
