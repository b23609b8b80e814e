"""The smoothers against their definitions, in awkward units, and on data that they must refuse."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.interpolate import make_smoothing_spline

import pyboot as pb

with pb.with_seed(1):
    X = np.sort(pb.sample(np.arange(512.0), 40)) / 64  # whose shifted values are exact
    Z, W = pb.rnorm(40), pb.runif(40, 0.5, 2)
    Y = np.round((np.sin(X) + pb.rnorm(40, sd=0.2)) * 1024) / 1024
DATA = {"x": X, "z": Z, "y": Y, "w": W}
SMOOTHERS = {
    "lowess": lambda x, y: pb.lowess(x, y, f=0.4).y,
    "loess": lambda x, y: pb.loess("y ~ x", {"x": x, "y": y}).fitted,
    "robust loess": lambda x, y: pb.loess("y ~ x", {"x": x, "y": y}, family="symmetric").fitted,
    "smooth_spline": lambda x, y: pb.smooth_spline(x, y).y,
}


@pytest.mark.parametrize("smooth", SMOOTHERS.values(), ids=SMOOTHERS)
def test_units_and_origins_do_not_matter(smooth):
    plain = smooth(X, Y)
    assert_allclose(smooth(X * 1e-170, Y * 1e140) / 1e140, plain, atol=1e-7)
    assert_allclose(smooth(X * 1e140, Y * 1e-170) / 1e-170, plain, atol=1e-7)
    assert_allclose(smooth(X + 1.7e9, Y + 1e8) - 1e8, plain, atol=1e-5)


def test_lowess_is_that_of_statsmodels():
    from statsmodels.nonparametric.smoothers_lowess import lowess

    assert_allclose(pb.lowess(X, Y, 0.5, delta=0).y, lowess(Y, X, 0.5)[:, 1], atol=1e-7)


def test_loess_is_a_weighted_polynomial_at_each_point():
    fit = pb.loess("y ~ x", DATA, "w", span=0.5, surface="direct")
    for k in 0, 17, 39:
        distances = abs(X - X[k])
        tricube = np.clip(1 - (distances / np.sort(distances)[19]) ** 3, 0, 1) ** 3
        expected = np.polyfit(X - X[k], Y, 2, w=np.sqrt(W * tricube))[-1]
        assert_allclose([fit.fitted[k], pb.predict(fit, X[k])[0]], expected)


@pytest.mark.parametrize("surface", ["direct", "interpolate"])
def test_loess_reproduces_a_quadratic_in_two_badly_scaled_predictors(surface):
    d = {"x": X * 1e9, "z": Z * 1e-9, "y": 1 + 3 * Z - X**2}
    fit = pb.loess("y ~ x + z", d, surface=surface)
    assert_allclose(pb.predict(fit, {"x": [3e9], "z": [0.5e-9]}), 1 + 1.5 - 9)


@pytest.mark.parametrize("surface", ["direct", "interpolate"])
def test_the_scale_of_weights_leaves_standard_errors_alone(surface):
    plain, heavy = (pb.loess("y ~ x", DATA, w, surface=surface) for w in (None, np.full(40, 1e6)))
    assert_allclose(pb.predict(heavy, se=True).se_fit, pb.predict(plain, se=True).se_fit)


def test_a_stored_loess_predicts_the_same():
    fit = pb.loess("y ~ x + z", DATA, family="symmetric")
    assert_allclose(pb.predict(pickle.loads(pickle.dumps(fit)), DATA), fit.fitted)


def test_loess_warns_of_tied_neighbourhoods_and_goes_on():
    cars = pb.data("mtcars")
    with pytest.warns(pb.PybootWarning, match="too small or too tied"):
        fit = pb.loess("mpg ~ gear", cars)
    assert_allclose(fit.fitted, cars.groupby("gear")["mpg"].transform("mean"))


def test_smooth_spline_is_that_of_scipy():
    fit = pb.smooth_spline(X, Y, W, lambda_=1e-4)
    spline = make_smoothing_spline(X, Y, W / W.mean(), lam=1e-4 * np.ptp(X) ** 3)
    assert_allclose(fit.y, spline(X), atol=1e-3)  # R's penalty has 0.333 for a third


def test_leave_one_out_is_what_refitting_gives():
    def error(k):
        w = np.where(np.arange(40) == k, 0, 1)
        return Y[k] - pb.smooth_spline(X, Y, w, lambda_=1e-4).y[k]

    fit = pb.smooth_spline(X, Y, lambda_=1e-4, cv=True)
    assert_allclose(fit.cv_crit, np.mean([error(k) ** 2 for k in range(40)]))


def test_repeated_points_count_as_weights():
    twice = pb.smooth_spline(np.append(X, X[:9]), np.append(Y, Y[:9]), spar=0.6)
    assert_allclose(twice.y, pb.smooth_spline(X, Y, 1 + (np.arange(40) < 9), spar=0.6).y)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pb.lowess([1, 2, np.nan], [1, 2, 3]), "missing"),
        (lambda: pb.lowess(pd.Series(X), pd.Series(Y)[::-1]), "order of the rows"),
        (lambda: pb.smooth_spline([1, 1, 2, 3], [1, 2, 3, 4]), "4 distinct"),
        (lambda: pb.smooth_spline(X, Y, df=4, spar=1), "singly"),
        (lambda: pb.smooth_spline(X, Y, df=41), "at most the 40"),
        (lambda: pb.loess("y ~ x", DATA, span=2), "at most 1"),
        (lambda: pb.loess("y ~ x", DATA, span=0.05), "more of the 40 rows"),
        (lambda: pb.loess("y ~ x", DATA, spam=0.5), "A setting of loess"),
        (lambda: pb.loess("y ~ factor(x > 3)", DATA), "hold numbers"),
        (lambda: pb.loess("y ~ I(0 * x)", DATA), "must vary"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(pb.PybootError, match=message):
        call()


def test_update_of_loess_keeps_the_rest_of_the_call():
    fit = pb.loess("y ~ x", DATA, "w", "z < 1", degree=1, family="symmetric", iterations=2)
    updated = pb.update(fit, ". ~ . + z", enp_target=5)
    expected = pb.loess(
        "y ~ x + z", DATA, "w", "z < 1", enp_target=5, degree=1, family="symmetric", iterations=2
    )
    assert_allclose(pb.predict(updated, DATA), pb.predict(expected, DATA))
    assert pb.glance(updated)["enp"][0] == expected.enp
    with pytest.raises(pb.PybootError, match="same rows"):
        pb.anova(fit, pb.update(fit, subset=None))
