"""BCa where R's is off: unequal strata, and replicates that tie with the estimate."""

import warnings

import numpy as np
import pytest
from scipy import stats

import pyboot as pb


def two_samples(sizes, stype="i", R=999):
    pb.set_seed(4)
    groups = np.repeat([0, 1], sizes)
    x = np.concatenate([pb.rexp(sizes[0]) ** 2, pb.rexp(sizes[1])])

    def difference(d, resample):
        w = np.bincount(resample, minlength=len(d)) if stype == "i" else resample
        first, second = (np.average(d[groups == k], weights=w[groups == k]) for k in (0, 1))
        return first - second

    return pb.boot(x, difference, R, stype=stype, strata=groups), x[groups == 0], x[groups == 1]


def ends(b, **options):
    interval = pb.boot_ci(b, type="bca", **options).bca
    return np.array([interval.lower, interval.upper])


@pytest.mark.parametrize(("stype", "R"), [("i", 999), ("f", 999), ("w", 999), ("i", 199)])
@pytest.mark.filterwarnings("ignore:extreme order", "ignore:With stype")
def test_unequal_strata_get_the_acceleration_of_a_difference_of_means(stype, R):
    b, x, y = two_samples([15, 200], stype, R)
    slopes = np.concatenate([(x - x.mean()) / len(x), (y.mean() - y) / len(y)])
    in_r = ends(b, L=pb.empinf(b), conf=0.9)
    with pytest.warns(pb.RDifferenceWarning, match=rf"strata.*{in_r[0]:.7g}, {in_r[1]:.7g}"):
        found = ends(b, conf=0.9)
    np.testing.assert_allclose(found, ends(b, L=slopes, conf=0.9))


def test_unequal_strata_agree_with_scipy():
    b, x, y = two_samples([15, 200], R=1999)
    with pytest.warns(pb.RDifferenceWarning):
        found = ends(b, conf=0.8)
    replicates = type("Run", (), {"bootstrap_distribution": b.t[:, 0]})
    theirs = stats.bootstrap(
        (x, y),
        lambda x, y, axis: x.mean(axis) - y.mean(axis),
        n_resamples=0,
        confidence_level=0.8,
        bootstrap_result=replicates,
    ).confidence_interval
    ranks = np.searchsorted(np.sort(b.t[:, 0]), [found, theirs])
    assert np.ptp(ranks, axis=0).max() <= 1  # SciPy's quantile is another, by up to one rank


def test_nearly_equal_strata_keep_rs_limits():
    b = two_samples([40, 45])[0]
    np.testing.assert_array_equal(ends(b), ends(b, L=pb.empinf(b)))


@pytest.mark.parametrize("unit", [1e-7, 0.1, 1 / 3, 1e5 / 7])
@pytest.mark.parametrize("origin", [0, -1, 100])
def test_ties_but_for_rounding_count_as_in_exact_arithmetic(unit, origin):
    counts, runs = np.array([0, 0, 1, 1, 1, 1, 2, 2, 0, 3, 1, 0.0]) + origin, []
    for scale in (1, unit):  # sums of whole numbers are exact
        pb.set_seed(2)
        runs.append(pb.boot(counts * scale, lambda d, i: sum(d[i].tolist(), np.float64(0)), 999))
    with warnings.catch_warnings(action="ignore", category=pb.RDifferenceWarning):
        exact, rounded = ends(runs[0]), ends(runs[1]) / unit
    assert np.abs(rounded - exact).max() <= 0.05 * np.ptp(exact)


def test_the_warning_of_ties_has_the_limits_that_rounding_gives():
    pb.set_seed(2)
    b = pb.boot(np.array([0, 0, 1, 1, 1, 1, 2, 2, 0, 3, 1, 0.0]), pb.mean, 999)
    t, L = b.t[:, 0], pb.empinf(b)
    with pytest.warns(pb.RDifferenceWarning, match=r"but for rounding.*limits are \("):
        found = ends(b, t0=1.0, t=t - 2e-16 * (t == 1), L=L)
    np.testing.assert_allclose(found, ends(b))


@pytest.mark.parametrize("method", ["perc", "bca", "basic", "norm"])
def test_tidy_gives_the_intervals_beside_a_constant_statistic(method):
    pb.set_seed(1)
    b = pb.boot(pb.rnorm(30), lambda d, i: [len(i), d[i].mean(), 0], 499)
    with pytest.warns(pb.PybootWarning, match="No interval for t[13]"):
        limits = pb.tidy(b, conf_int=True, conf_method=method)[["conf.low", "conf.high"]]
    assert limits.iloc[[0, 2]].isna().all(axis=None)
    np.testing.assert_array_equal(limits.iloc[[1]], pb.confint(b, 1, type=method))
