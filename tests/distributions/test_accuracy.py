"""Far tails and extreme parameters, judged by mpmath. R is off at most of these places."""

import math

import numpy as np
import pytest

import pyboot as pb
from tests.distributions.exact import log_density, log_tail


@pytest.mark.parametrize(
    ("family", "arguments"),
    [
        ("gamma", (9977771.2, 1e7, 1)),
        ("gamma", (1026250.3, 1e6, 1)),
        ("gamma", (0.3, 1e-9, 1)),
        ("chisq", (1e-200, 7)),
        ("beta", (0.9992, 1e6, 25)),
        ("t", (-1e200, 1.3)),
        ("t", (30, 1e10)),
        ("f", (0.0167, 1e6, 25)),
        ("binom", (31, 1000, 1e-12)),
        ("binom", (40, 1e6, 0.001)),
        ("nbinom", (6, 1e12, 1 - 7.7e-12)),
        ("t", (1.7, 199)),
        ("beta", (0.49, 98.5, 101.5)),
        ("nbinom", (339229, 25, 0.0025)),
        ("hyper", (170, 1000, 1e6, 180)),
        ("binom", (7, 9e8, 1e-8)),
        ("binom", (20, 2e9, 1e-8)),
        ("binom", (858_972_459, 2**31 - 1, 0.4)),
        ("binom", (858_953_459, 2**31 - 1, 0.4)),
        ("beta", (0.2501, 999_999, 3e6)),
        ("beta", (0.25021, 1e6, 3e6)),
        ("beta", (0.99e-6, 1e6, 1.0109e12)),
    ],
)
def test_densities_and_tails(family, arguments):
    density = getattr(pb, "d" + family)(*arguments, log=True)
    assert density == pytest.approx(
        log_density(family, *arguments), rel=1e-9 if family == "gamma" else 1e-11
    )
    for lower in (True, False):
        tail = getattr(pb, "p" + family)(*arguments, lower_tail=lower, log_p=True)
        assert tail == pytest.approx(log_tail(family, *arguments, lower=lower), rel=1e-10, abs=0)


@pytest.mark.parametrize(
    ("family", "parameters"),
    [
        ("f", (3, 1e6)),
        ("f", (5e5, 12)),
        ("f", (1, 4)),
        ("f", (25, 1000)),
        ("t", (1.3,)),
        ("t", (200,)),
        ("t", (7,)),
        ("t", (1e6,)),
        ("beta", (1e10, 25)),
        ("beta", (0.9, 1e6)),
        ("weibull", (3.7, 2)),
    ],
)
@pytest.mark.parametrize("lower", [True, False])
def test_quantiles_are_exact_and_give_no_warning(family, parameters, lower):
    for log_p in (-0.1, -3, -14, -300):
        q = getattr(pb, "q" + family)(log_p, *parameters, lower_tail=lower, log_p=True)
        near = [q * (1 - 1e-11), min(q * (1 + 1e-11), 1 - 1e-16 if family == "beta" else math.inf)]
        ends = sorted(log_tail(family, x, *parameters, lower=lower) for x in near)
        assert ends[0] < log_p < ends[1]


def test_t_quantiles_keep_their_digits_near_the_median():
    assert pb.qt(0.5 + 2.0**-40, 5) == pytest.approx(2.0**-40 / pb.dt(0, 5), rel=1e-12, abs=0)


@pytest.mark.parametrize(
    ("family", "parameters"),
    [
        ("binom", (60, 0.37)),
        ("pois", (23.1,)),
        ("geom", (0.11,)),
        ("nbinom", (2.5, 0.13)),
        ("hyper", (900, 1100, 70)),
    ],
)
@pytest.mark.parametrize(
    ("lower", "logged"), [(True, False), (False, False), (True, True), (False, True)]
)
@pytest.mark.filterwarnings("ignore::pyboot.RDifferenceWarning")
def test_a_count_comes_back_from_its_probability(family, parameters, lower, logged):
    counts, flags = np.arange(5.0, 45), {"lower_tail": lower, "log_p": logged}
    p = getattr(pb, "p" + family)(counts, *parameters, **flags)
    clear = np.abs(p - 1) > (1e-3 if family == "hyper" else 1e-12)  # as in R
    assert np.array_equal(getattr(pb, "q" + family)(p, *parameters, **flags)[clear], counts[clear])


def test_the_far_upper_quantile_of_the_hypergeometric():
    with pytest.warns(pb.RDifferenceWarning, match="qhyper"):
        q = pb.qhyper(1e-40, 50, 1e5, 45, lower_tail=False)
    tails = [log_tail("hyper", k, 50, 1e5, 45, lower=False) for k in (q, q - 1)]
    assert tails[0] <= math.log(1e-40) < tails[1]


@pytest.mark.parametrize(("log_p", "df", "lower"), [(-460, 1.3, True), (-30, 0.5, False)])
def test_far_t_quantiles_are_exact_and_say_that_r_differs(log_p, df, lower):
    with pytest.warns(pb.RDifferenceWarning, match="qt loses digits"):
        q = pb.qt(log_p, df, lower_tail=lower, log_p=True)
    assert log_tail("t", q, df, lower=lower) == pytest.approx(log_p, rel=1e-12)


@pytest.mark.parametrize(("x", "shape", "scale"), [(1e-5, 100, 1), (0.02, 150, 3), (1e-200, 3, 2)])
def test_the_weibull_log_density_goes_on_where_r_underflows(x, shape, scale):
    exact = log_density("weibull", x, shape, scale)
    assert pb.dweibull(x, shape, scale, log=True) == pytest.approx(float(exact), rel=1e-12)


def test_weibull_log_tails_go_on_where_r_underflows():
    with pytest.warns(pb.RDifferenceWarning, match="pweibull"):
        log_p = pb.pweibull(1e-235, 3.7, log_p=True)
    assert log_p == pytest.approx(log_tail("weibull", 1e-235, 3.7, 1, lower=True), rel=1e-12)
    with pytest.warns(pb.RDifferenceWarning, match="qweibull"):
        assert pb.qweibull(log_p, 3.7, log_p=True) == pytest.approx(1e-235, rel=1e-10, abs=0)
