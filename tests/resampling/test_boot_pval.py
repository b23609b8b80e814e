"""boot_pval agrees with the intervals, and with exact permutation tests."""

import numpy as np
import pytest

import pyboot as pb

X = np.array([2.1, 0.4, 3.3, 1.7, 5.2, 2.8, 0.9, 4.4, 7.5, 1.2, 3.0, 2.2])
FIELDS = {"perc": "percent", "basic": "basic", "norm": "normal", "stud": "student", "bca": "bca"}


@pytest.fixture(scope="module")
def b():
    pb.set_seed(1)
    return pb.boot(X**1.01, lambda d, i: {"mean": d[i].mean(), "var": d[i].var() / 12}, 999)


@pytest.mark.parametrize("type", FIELDS)
def test_a_limit_has_the_p_value_of_its_level(b, type):
    interval = getattr(pb.boot_ci(b, 0.877, type), FIELDS[type])
    for limit, side in [(interval.lower, "greater"), (interval.upper, "less")]:
        assert pb.boot_pval(b, type, limit) == pytest.approx(0.123)
        assert pb.boot_pval(b, type, limit, alternative=side) == pytest.approx(0.0615)
    assert pb.boot_pval(b, type, interval.lower, alternative="less") == pytest.approx(0.9385)


@pytest.mark.parametrize("type", ["perc", "basic", "stud"])
@pytest.mark.parametrize("null", [-100, 100])
def test_a_far_null_gets_the_least_that_the_replicates_resolve(b, type, null):
    assert pb.boot_pval(b, type, null) == pytest.approx(2 / 1000)


def test_replicates_equal_to_the_null_keep_it_in_the_interval():
    pb.set_seed(1)
    b = pb.boot([0, 0, 0, 0, 1, 1], pb.mean, 999)
    assert pb.boot_pval(b) == pytest.approx(2 * np.sum(b.t == 0) / 1000)


def test_a_statistic_by_name(b):
    own = pb.boot_pval(b, theta_null=0.2, t0=b.t0[1], t=b.t[:, 1])
    assert pb.boot_pval(b, theta_null=0.2, index="var") == own


@pytest.mark.parametrize("unit", [1e-12, 0.1, 1e12])
def test_permutations_approach_the_exact_test(unit):
    pb.set_seed(1)
    x = unit * np.array([1, 2, 4, 3, 5, 6])
    b = pb.boot(x, lambda d, i: d[i[:3]].mean() - d[i[3:]].mean(), 3999, "permutation")
    assert pb.boot_pval(b, alternative="less") == pytest.approx(2 / 20, abs=0.015)
    assert pb.boot_pval(b) == pytest.approx(4 / 20, abs=0.02)
    with pytest.raises(pb.PybootError, match="no interval"):
        pb.boot_pval(b, "perc")


def test_a_simulation_must_say_what_it_follows():
    pb.set_seed(1)
    b = pb.boot(X, pb.mean, 999, "parametric", ran_gen=lambda d, _: pb.rnorm(12, 2, 2))
    with pytest.raises(pb.PybootError, match='type="null"'):
        pb.boot_pval(b)
    exact = pb.pnorm(X.mean(), 2, 2 / np.sqrt(12), lower_tail=False)
    assert pb.boot_pval(b, "null", alternative="greater") == pytest.approx(exact, abs=0.02)
    assert pb.boot_pval(b, "null", 2) == pytest.approx(2 * exact, abs=0.03)
    with pytest.warns(pb.PybootWarning, match="measured from 0"):
        pb.boot_pval(b, "null")
