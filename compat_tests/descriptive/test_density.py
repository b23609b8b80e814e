"""Bandwidths and kernel density estimates."""

import numpy as np
import pytest

import pyboot as pb
from compat_tests.descriptive.helpers import samples

KERNELS = [
    "gaussian",
    "epanechnikov",
    "rectangular",
    "triangular",
    "biweight",
    "cosine",
    "optcosine",
]
ERUPTIONS = pb.data("faithful")["eruptions"]
# The Fourier transform leaves rounding noise of this size where the estimate is zero.
NOISE = 1e-14


def varied_samples():
    real = [ERUPTIONS, pb.data("galaxies"), pb.data("lynx"), pb.data("amis")["speed"]]
    drawn = [x for n in (5, 30, 200, 900) for x in samples(12, n)]
    return [np.asarray(x) for x in real + drawn]


@pytest.mark.filterwarnings("ignore:The best bandwidth lies at one end")
@pytest.mark.parametrize(
    ("rule", "options", "code"),
    [
        ("nrd0", {}, ""),
        ("nrd", {}, ""),
        ("ucv", {}, ""),
        ("bcv", {}, ""),
        ("SJ", {}, ""),
        ("SJ", {"method": "dpi"}, ', method = "dpi"'),
        ("SJ", {"nb": 100}, ", nb = 100"),
        ("ucv", {"nb": 3000}, ", nb = 3000"),
    ],
)
def test_bandwidth_rules(r, rule, options, code):
    xs = varied_samples()
    ours = [getattr(pb, f"bw_{rule}")(x, **options) for x in xs]
    r.assert_matches(ours, f"unname(sapply(xs, bw.{rule}{code}))", xs=xs)


@pytest.mark.parametrize("rule", ["ucv", "bcv", "SJ"])
def test_search_limits(r, rule):
    ours = getattr(pb, f"bw_{rule}")(ERUPTIONS, lower=0.05, upper=0.5, tol=1e-4)
    r.assert_matches(ours, f"bw.{rule}(faithful$eruptions, lower = 0.05, upper = 0.5, tol = 1e-4)")


def test_rule_of_thumb_on_tied_data(r):
    xs = [np.array(x) for x in ([0.0, 0], [-3.0, -3], [1.0, 1, 1, 1, 1, 9])]
    r.assert_matches([pb.bw_nrd0(x) for x in xs], "sapply(xs, bw.nrd0)", xs=xs)


@pytest.mark.parametrize("rule", ["ucv", "bcv"])
def test_estimate_at_a_minimised_bandwidth(r, rule):
    ours = pb.density(ERUPTIONS, rule, n=30)
    r.assert_matches(ours, "density(faithful$eruptions, rule, n = 30)", rule=rule)


@pytest.mark.parametrize("kernel", KERNELS)
def test_kernels(r, kernel):
    for options, code in (({}, ""), ({"width": 1.1}, ", width = 1.1")):
        ours = pb.density(ERUPTIONS, kernel=kernel, n=40, **options)
        code = f"density(faithful$eruptions, kernel = kernel, n = 40{code})"
        r.assert_matches(ours, code, atol=NOISE, kernel=kernel)
    ours = pb.density(None, kernel=kernel, give_Rkern=True)
    r.assert_matches(ours, "density(kernel = kernel, give.Rkern = TRUE)", kernel=kernel)


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({}, ""),
        ({"bw": "SJ", "adjust": 2, "n": 600}, 'bw = "SJ", adjust = 2, n = 600'),
        ({"bw": 0.1, "from_": 2, "to": 3, "n": 30}, "bw = 0.1, from = 2, to = 3, n = 30"),
        ({"cut": 0, "ext": 1, "n": 30}, "cut = 0, ext = 1, n = 30"),
        ({"old_coords": True, "n": 30}, "old.coords = TRUE, n = 30"),
        ({"window": "tri", "width": "nrd", "n": 30}, 'window = "tri", width = "nrd", n = 30'),
    ],
)
def test_options(r, options, code):
    ours = pb.density(ERUPTIONS, **options)
    r.assert_matches(ours, f"density(faithful$eruptions, {code})", atol=NOISE)


def test_weights_and_values_that_are_not_finite(r):
    x, w = np.array([1, 2, np.nan, 4, np.inf, 4.5]), np.array([1, 2, 3, 4, 5, 1]) / 16
    ours = pb.density(x, n=30, na_rm=True)
    r.assert_matches(ours, "density(x, n = 30, na.rm = TRUE)", atol=NOISE, x=x)
    ours = pb.density(x[:4], 0.5, weights=w[:4] * 1.6, n=30, na_rm=True)
    code = "density(x[1:4], 0.5, weights = w[1:4] * 1.6, n = 30, na.rm = TRUE)"
    r.assert_matches(ours, code, atol=NOISE, x=x, w=w)


def test_r_discounts_weighted_infinite_values_twice(r):
    x, w = np.array([1, 2, 4, np.inf]), np.full(4, 0.25)
    with pytest.warns(pb.RDifferenceWarning, match="twice"):
        ours = pb.density(x, 1, weights=w, n=30).y
    r.assert_matches(ours, "density(x, 1, n = 30)$y", x=x)
    r.assert_matches(ours * 0.75, "density(x, 1, weights = w, n = 30)$y", x=x, w=w)


@pytest.mark.parametrize("digits", [4, 7, 10])
def test_print_out(r, digits):
    galaxies = pb.data("galaxies")
    r.assert_prints(pb.density(galaxies), "density(galaxies)", digits, galaxies=galaxies)
