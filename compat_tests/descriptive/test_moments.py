"""Sums, means, variances and medians have R's bits."""

import numpy as np
import pandas as pd
import pytest

import pyboot as pb
from compat_tests.descriptive.helpers import samples, with_gaps
from pyboot.descriptive import rowwise

SUMMARIES = ["sum", "mean", "median", "var", "sd", "mad", "IQR"]
NAN, INF, HUGE = np.nan, np.inf, np.finfo(float).max
EDGES = [
    [],
    [3.5],
    [1.0, NAN, 2.0],
    [NAN, NAN],
    [1.0, INF],
    [1.0, 2.0, INF],
    [INF, -INF],
    [1e308, 1.1e308, 1.7e308],
    [1e308, 1e308, -1e308],
    [HUGE, 1e290],
    [-HUGE, -1e290],
    [5e-324, 5e-324, 0.0],
    [0.1] * 7,
    [1e-200, 3e-200],
]


@pytest.mark.parametrize("n", [2, 7, 150, 1000])
@pytest.mark.parametrize("name", SUMMARIES)
def test_one_by_one_and_along_each_axis(r, name, n):
    x, summarise = samples(200, n), getattr(pb, name)
    ours = np.array([summarise(row) for row in x])
    r.assert_matches(ours, f"apply(x, 1, {name})", rtol=0, x=x)
    np.testing.assert_array_equal(summarise(x, axis=1), ours)
    np.testing.assert_array_equal(summarise(x.T.copy(), axis=0), ours)


@pytest.mark.parametrize("na_rm", [False, True])
@pytest.mark.parametrize("name", ["sum", "mean", "median", "var", "sd", "mad"])
def test_missing_infinite_and_extreme_values(r, name, na_rm):
    summarise, edges = getattr(pb, name), [np.array(edge) for edge in EDGES]
    ours = [summarise(edge, na_rm=na_rm) for edge in edges]
    r.assert_matches(ours, f"sapply(x, {name}, na.rm = drop)", rtol=0, x=edges, drop=na_rm)
    x = with_gaps(samples(100, 6), 0.3)
    ours = summarise(x, axis=1, na_rm=na_rm)
    r.assert_matches(ours, f"apply(x, 1, {name}, na.rm = drop)", rtol=0, x=x, drop=na_rm)


@pytest.mark.parametrize("name", ["sum", "mean", "median", "sd"])
def test_a_matrix_is_read_by_column(r, name):
    x = samples(40, 30)
    r.assert_matches(getattr(pb, name)(x), f"{name}(x)", rtol=0, x=x)


@pytest.mark.parametrize(
    "hold", [np.array, np.int32, np.float32, list, pd.Series, lambda x: pd.Series(x, dtype="Int64")]
)
def test_whole_numbers_are_averaged_as_doubles_however_they_are_held(r, hold):
    with pb.with_seed(3):
        x = pb.sample(range(-10, 11), 100 * 1000, replace=True).reshape(100, 1000)
    ours = np.array([pb.mean(hold(row.tolist())) for row in x])
    r.assert_matches(ours, "apply(x + 0, 1, mean)", rtol=0, x=x)
    np.testing.assert_array_equal(pb.mean(x, axis=1), ours)
    assert (ours != pb.rowMeans(x)).any(), "these data must tell one pass from two"


def test_bootstrap_of_a_list_of_whole_numbers(r):
    x = [(k * k) % 23 - 9 for k in range(300)]
    code = "boot::boot(x + 0, function(d, i) mean(d[i]), 400)$t"
    for statistic in (pb.mean, lambda d, i: pb.mean(d[i])):
        r.assert_matches(lambda f=statistic: pb.boot(x, f, 400).t, code, rtol=0, seed=1, x=x)


@pytest.mark.parametrize("hold", [np.array, list, pd.Series])
def test_logicals_are_averaged_in_one_pass(r, hold):
    masks = [np.arange(20011) < count for count in (0, 1, 2, 3)]
    ours = np.array([pb.mean(hold(mask)) for mask in masks])
    r.assert_matches(ours, "sapply(k, function(k) mean(1:20011 <= k))", rtol=0, k=pb.rowSums(masks))
    assert (ours != pb.mean(np.float64(masks), axis=1)).any()
    assert [pb.sum(hold(mask)) for mask in masks] == pb.rowSums(masks).tolist()


@pytest.mark.parametrize("trim", [-1, 0.001, 0.1, 0.25, 0.49, 0.5])
@pytest.mark.parametrize("n", [1, 5, 101, 400])
def test_trimmed_mean(r, trim, n):
    x = samples(300, n)
    x = np.vstack([x, np.round(x * 3) / 3, with_gaps(x[:20], 0.01)])
    ours = pb.mean(x, trim, axis=1)
    r.assert_matches(ours, "apply(x, 1, mean, trim = trim)", rtol=0, x=x, trim=trim)
    np.testing.assert_array_equal([pb.mean(row, trim) for row in x[::20]], ours[::20])


@pytest.mark.parametrize("name", ["mean", "median", "var", "sd"])
def test_summaries_of_resamples(r, name):
    x = pb.data("aircondit7")["hours"].to_numpy() / 7 - 9
    with pb.with_seed(4):
        indices = pb.sample(range(24), 24 * 2000, replace=True).reshape(24, -1).T
    of_rows = getattr(rowwise, {"var": "row_variances"}.get(name, f"row_{name}s"))
    code = f"apply(i, 1, function(k) {name}(x[k + 1]))"
    r.assert_matches(rowwise.of_resamples(of_rows, x, indices), code, rtol=0, x=x, i=indices)


@pytest.mark.parametrize("na_rm", [False, True])
@pytest.mark.parametrize("name", ["colMeans", "rowMeans", "colSums", "rowSums"])
def test_margins(r, name, na_rm):
    margin, code = getattr(pb, name), f"{name}(x, drop, dims)"
    x = with_gaps(samples(120, 90), 0.005)
    r.assert_matches(margin(x, na_rm), code, rtol=0, x=x, drop=na_rm, dims=1)
    for dims in (1, 2):
        cube = x[:6, :10].reshape(3, 4, 5)
        r.assert_matches(margin(cube, na_rm, dims), code, rtol=0, x=cube, drop=na_rm, dims=dims)
    r.assert_prints(margin(pb.data("mtcars"), na_rm), f"{name}(mtcars)")


def test_sum_of_several_arguments(r):
    a, b, c = samples(3, 50)
    r.assert_matches(pb.sum(a, b, 0.1, c), "sum(a, b, 0.1, c)", rtol=0, a=a, b=b, c=c)
    r.assert_matches(pb.sum(pb.data("longley")), "sum(longley)", rtol=0)


def test_weighted_mean(r):
    x, w = with_gaps(samples(100, 20), 0.02), abs(samples(100, 20, seed=5))
    x[0, 0], w[0, 0], w[1, 1] = INF, 0, NAN
    for na_rm in (False, True):
        ours = [pb.weighted_mean(a, b, na_rm=na_rm) for a, b in zip(x, w, strict=True)]
        code = "sapply(1:100, function(k) weighted.mean(x[k, ], w[k, ], na.rm = drop))"
        r.assert_matches(ours, code, rtol=0, x=x, w=w, drop=na_rm)
        np.testing.assert_array_equal(pb.weighted_mean(x, w, na_rm=na_rm, axis=1), ours)
    r.assert_matches(pb.weighted_mean(w[2]), "weighted.mean(x)", rtol=0, x=w[2])


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"low": True}, "low = TRUE"),
        ({"high": True}, "high = TRUE"),
        ({"center": 0.5, "constant": 1}, "center = 0.5, constant = 1"),
    ],
)
@pytest.mark.parametrize("n", [8, 9])
def test_mad_options(r, options, code, n):
    x = samples(20, n)
    r.assert_matches(pb.mad(x, axis=1, **options), f"apply(x, 1, mad, {code})", rtol=0, x=x)
