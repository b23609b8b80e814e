"""Skipping the refit must change nothing."""

import numpy as np
import pandas as pd
import pytest

import pyboot as pb
from pyboot.resampling.refit import covariance, shortcut

pytestmark = pytest.mark.filterwarnings("ignore::pyboot.PybootWarning")


def awkward():
    """A rare level, a point of high leverage, and a column that is nearly another."""
    with pb.with_seed(1):
        x, noise, y = pb.rnorm(72).reshape(3, 24)
    return pd.DataFrame(
        {
            "firm": np.repeat(np.arange(6), 4),
            "year": np.tile(np.arange(4), 6),
            "y": y,
            "x": x,
            "twin": x + 1.6e-7 * noise,
            "far": np.append(noise[1:], 1e5),
            "rare": ["b"] + ["a", "c"] * 11 + ["a"],
            "once": np.arange(24) == 5,
        }
    )


def panel(formula, rows=slice(None), **options):
    return pb.plm(formula, awkward().iloc[rows], **options)


# The last figure is the tolerance: two right answers differ by the condition number times 1e-16.
FITS = {
    "plain": (lambda: pb.lm("y ~ x", awkward(), weights="1 + year"), 1e-11),
    "rare level": (lambda: pb.lm("y ~ rare + x", awkward()), 1e-11),
    "leverage": (lambda: pb.lm("y ~ x + far", awkward()), 1e-10),
    "nearly aliased": (lambda: pb.lm("y ~ x + twin", awkward()), 1e-6),
    "polynomial": (lambda: pb.lm("y ~ I(x + 99) + I((x + 99)^2)", awkward()), 1e-9),
    "within": (lambda: panel("y ~ x + far"), 1e-9),
    "within, weighted": (lambda: panel("y ~ x", weights="exp(x)"), 1e-10),
    "within, rare": (lambda: panel("y ~ x + once"), 1e-10),
    "two ways, unbalanced": (lambda: panel("y ~ x", slice(2, None), effect="twoways"), 1e-10),
    "pooling": (lambda: panel("y ~ x + once", model="pooling"), 1e-10),
}


def assert_close(found, expected, tolerance):
    found, expected = np.asarray(found), np.asarray(expected)
    size = np.nanmax(np.abs(expected), axis=0, initial=0)
    assert np.array_equal(np.isnan(found), np.isnan(expected))
    assert not (np.abs(found - expected) > tolerance * size).any()


def both_ways(fit, **options):
    """Any f but coef itself makes Boot refit in full."""
    for f in (pb.coef, lambda refit: pb.coef(refit)):
        pb.set_seed(2)
        yield pb.Boot(fit, f, **options)


@pytest.mark.parametrize("cluster", [None, "firm", "year"])
@pytest.mark.parametrize("name", FITS)
def test_boot(name, cluster):
    fit, tolerance = FITS[name]
    quick, full = both_ways(fit(), R=10, cluster=cluster)
    assert hasattr(quick.statistic, "on_block")
    assert_close(quick.t, full.t, tolerance)
    assert_close(pb.empinf(quick, type="jack"), pb.empinf(full, type="jack"), 30 * tolerance)


@pytest.mark.parametrize("name", ["rare level", "nearly aliased", "within, rare"])
def test_these_cases_do_lose_rank(name):
    pb.set_seed(2)
    assert 0 < np.isnan(pb.Boot(FITS[name][0](), R=10, cluster="firm").t[:, 0]).sum() < 10


@pytest.mark.parametrize("name", ["plain", "leverage", "polynomial"])
def test_residual_boot(name):
    fit, tolerance = FITS[name]
    quick, full = both_ways(fit(), R=20, method="residual")
    assert_close(quick.t, full.t, tolerance)


@pytest.mark.parametrize("method", ["case", "residual"])
def test_longley(method):
    quick, full = both_ways(pb.lm("Employed ~ .", pb.data("longley")), R=200, method=method)
    assert_close(quick.t, full.t, 1e-10)


@pytest.mark.parametrize("type", ["xy", "jackknife", "fractional"])
@pytest.mark.parametrize("name", FITS)
def test_vcov_bs(name, type, monkeypatch):
    if (name, type) == ("two ways, unbalanced", "fractional"):
        pytest.skip("In long groups the shortcut keeps the effects, as R does; a refit does not.")
    fit, tolerance = FITS[name][0](), FITS[name][1]
    pb.set_seed(3)
    quick = pb.vcovBS(fit, "firm", 10, type)
    monkeypatch.setattr(covariance, "shortcut_for", lambda *_, **__: None)
    pb.set_seed(3)
    assert_close(quick, pb.vcovBS(fit, "firm", 10, type), 10 * tolerance)


@pytest.mark.parametrize("cluster", [None, "year"])
def test_wide_problems_are_done_in_parts(cluster, monkeypatch):
    monkeypatch.setattr(shortcut, "_MOST_CELLS", 20)
    quick, full = both_ways(FITS["plain"][0](), R=9, cluster=cluster)
    assert_close(quick.t, full.t, 1e-11)
    assert_close(pb.empinf(quick, type="jack"), pb.empinf(full, type="jack"), 1e-10)
