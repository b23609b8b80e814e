"""The behaviour of rlm, without R."""

import pickle

import numpy as np
import pytest

import pyboot as pb

X = np.arange(20.0)
DATA = {"x": X, "y": 2 * X + np.sin(X) + 100 * (X == 18), "k": 1 + X % 3}


def test_an_outlier_moves_the_slope_little():
    fit = pb.rlm("y ~ x", DATA)
    assert abs(pb.coef(fit)["x"] - 2) < 0.05 < abs(pb.coef(pb.lm("y ~ x", DATA))["x"] - 2)
    assert fit.w.argmin() == 18


def test_case_weights_equal_repeated_rows():
    rows, settings = np.repeat(np.arange(20), DATA["k"].astype(int)), {"acc": 1e-12, "maxit": 99}
    weighted = pb.rlm("y ~ x", DATA, "k", wt_method="case", **settings)
    repeated = pb.rlm("y ~ x", DATA, subset=rows, **settings)
    np.testing.assert_allclose(pb.summary(weighted).coefficients, pb.summary(repeated).coefficients)


def test_refits_keep_the_settings():
    fit = pb.rlm("y ~ x", DATA, psi="bisquare", c=3)
    expected = pb.coef(pb.rlm("y ~ x", DATA, psi="bisquare", c=3, subset=range(5, 20))).tolist()
    assert pb.coef(pb.update(fit, subset=range(5, 20))).tolist() == expected
    assert pb.coef(fit.refit(fit.frame.take(np.arange(5, 20)))).tolist() == expected


def test_results_pickle_and_tidy():
    fit = pb.rlm("y ~ x", DATA)
    for result in fit, pb.summary(fit):
        assert str(pickle.loads(pickle.dumps(result))) == str(result)
        assert list(pb.tidy(result)["term"]) == ["(Intercept)", "x"]


def test_stopping_early_warns():
    with pytest.warns(pb.PybootWarning, match="failed to converge in 1 steps"):
        assert not pb.rlm("y ~ x", DATA, maxit=1).converged


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_an_exact_fit_has_scale_zero():
    fit = pb.rlm("y ~ x", {"x": [0, 1], "y": [1, 3]})
    assert (fit.s, fit.converged) == (0, True)
    assert "Residual standard error: 0" in str(pb.summary(fit))


def test_the_result_does_not_depend_on_the_units():
    huge = pb.rlm("I(y * 1e200) ~ x", DATA)
    np.testing.assert_allclose(pb.coef(huge) / 1e200, pb.coef(pb.rlm("y ~ x", DATA)))


@pytest.mark.parametrize("method", [pb.anova, pb.drop1, pb.rstandard, pb.simulate])
def test_methods_that_assume_least_squares_are_refused(method):
    with pytest.raises(pb.PybootError):
        method(pb.rlm("y ~ x", DATA))


@pytest.mark.parametrize(
    ("formula", "arguments", "message"),
    [
        ("y ~ x + I(2 * x)", {}, r"cannot fit \['I\(2 \* x\)'\]"),
        ("cbind(y, k) ~ x", {}, "single response"),
        ("y ~ 0", {}, "at least one coefficient"),
        ("y ~ x", {"method": "MM"}, "method must be one of 'M'"),
        ("y ~ x", {"init": "lts"}, "init must be one of 'ls'"),
        ("y ~ x", {"init": [1]}, "2 finite coefficients"),
        ("y ~ x", {"psi": np.sign}, "psi must be one of"),
        ("y ~ x", {"psi": "hampel", "a": 9}, "increasing order"),
        ("y ~ x", {"k": 0}, "k must be positive"),
        ("y ~ x", {"c": 2}, "psi's constants"),
        ("y ~ x", {"w": [1]}, "w must be 20 finite numbers"),
        ("y ~ x", {"maxit": 1e12}, "maxit must lie between"),
        ("y ~ x", {"psi": "bisquare", "c": 1e-9}, "weight of zero"),
    ],
)
def test_bad_input(formula, arguments, message):
    with pytest.raises(pb.PybootError, match=message):
        pb.rlm(formula, DATA, **arguments)
