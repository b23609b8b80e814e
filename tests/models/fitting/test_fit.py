"""fitdistr's arguments and its result."""

import math
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest

import pyboot as pb

X = [1.2, 0.4, 3.1, 2.2, 0.9, 1.7, 5.0, 2.6]
COUNTS = [0, 3, 1, 2, 9, 4, 0, 1]


@pytest.mark.parametrize(
    "hold",
    [
        tuple,
        iter,
        pl.Series,
        lambda x: pd.Series(x, index=range(8, 0, -1), dtype="Float64"),
        lambda x: np.c_[x],
    ],
)
def test_data_as_users_hold_it(hold):
    assert str(pb.fitdistr(hold(X), "gamma")) == str(pb.fitdistr(X, "gamma"))


def test_result_owns_its_data_and_hands_out_copies():
    x = np.array(X)
    fit = pb.fitdistr(x, "normal")
    covariance = pb.vcov(fit)
    x[0] = pb.coef(fit)[0] = covariance.iloc[0, 0] = 99
    assert (fit.data[0], fit.estimate[0]) == (1.2, pb.mean(X))
    assert fit.vcov.iloc[0, 0] == fit.sd[0] ** 2


def test_users_lambda_pickles_refits_and_inverts():
    fit = pb.fitdistr(X, lambda x, lambda_: (x > 0) * lambda_ * np.exp(-lambda_ * x), {"lambda": 1})
    copy = pickle.loads(pickle.dumps(fit))
    assert copy.refit(X[:4]).estimate["lambda"] == pytest.approx(1 / np.mean(X[:4]), rel=1e-3)
    p = pb.ppoints(50)
    np.testing.assert_allclose(copy.quantile(p), pb.qexp(p, fit.estimate[0]), rtol=1e-3)
    assert not copy.discrete
    with pytest.raises(pb.PybootError, match="method='case'"):
        copy.simulate()


def test_users_discrete_density():
    fit = pb.fitdistr(COUNTS, lambda x, mean: pb.dpois(x, mean), {"mean": 1})
    assert fit.discrete
    np.testing.assert_array_equal(
        fit.quantile(pb.ppoints(20)), pb.qpois(pb.ppoints(20), fit.estimate[0])
    )


def test_users_density_may_assign_into_its_data():
    def careless(x, m):
        x -= m
        return pb.dnorm(x)

    careful = pb.fitdistr(X, lambda x, m: pb.dnorm(x - m), {"m": 1})
    assert str(pb.fitdistr(X, careless, {"m": 1})) == str(careful)


def test_exception_in_a_density_gives_the_parameters():
    with pytest.raises(ValueError, match=r"par = \[s=-1\].*np.log"):
        pb.fitdistr(X, lambda x, s: x * math.log(s), {"s": -1})


@pytest.mark.parametrize(
    ("x", "name", "fixed", "stem"),
    [
        (X, "weibull", {}, "weibull"),
        (X, "gamma", {"rate": 2}, "gamma"),
        (COUNTS, "poisson", {}, "pois"),
        (COUNTS, "negative binomial", {}, "nbinom"),
        (COUNTS, pb.dbinom, {"start": {"prob": 0.5}, "size": 10}, "binom"),
    ],
)
def test_fitted_distribution(x, name, fixed, stem):
    fit = pb.fitdistr(x, name, **fixed)
    names = [name.replace("lambda", "lambda_") for name in fit.estimate.names]
    values = dict(zip(names, fit.estimate, strict=True)) | fixed
    values.pop("start", None)
    d, q, r = (getattr(pb, prefix + stem) for prefix in "dqr")
    np.testing.assert_array_equal(fit.density(x), d(x, **values))
    np.testing.assert_array_equal(fit.quantile([0.1, 0.8]), q([0.1, 0.8], **values))
    with pb.with_seed(1):
        expected = r(8, **values)
    pb.set_seed(1)
    np.testing.assert_array_equal(fit.simulate(), expected)
    assert fit.discrete == (x is COUNTS)


def test_fitted_t_is_shifted_and_scaled():
    fit = pb.fitdistr(X, "t", df=4)
    m, s = fit.estimate
    assert fit.quantile(0.9) == pytest.approx(m + s * pb.qt(0.9, 4))
    assert fit.density(3) == pytest.approx(pb.dt((3 - m) / s, 4) / s)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"x": []}, "at least one"),
        ({"x": [1, np.nan, np.inf]}, "got 2 among 3"),
        ({"x": ["a"]}, "hold numbers"),
        ({"x": np.ones((3, 2))}, "be a vector"),
        ({"x": [2]}, "several values"),
        ({"x": [2, 2, 2]}, "must vary"),
        ({"x": [1, 0, 2]}, "a zero at position 1"),
        ({"x": [1, -1], "densfun": "exponential"}, "not be negative"),
        ({"x": [0, 0], "densfun": "exponential"}, "finite estimate"),
        ({"x": [1e300, -1e300], "densfun": "normal"}, "Change its units"),
        ({"densfun": "poisson"}, "be counts"),
        ({"densfun": "beta"}, "between 0 and 1"),
        ({"densfun": "gama"}, "Did you mean 'gamma'"),
        ({"densfun": 3}, "name or a density"),
        ({"densfun": pb.dgamma}, "start must be given"),
        ({"densfun": "normal", "start": {"mean": 1}}, "closed form"),
        ({"densfun": lambda x, a, b: x, "start": {"a": 1}}, "missing a required argument: 'b'"),
        ({"densfun": lambda x, a: 1, "start": {"a": 1}}, "8 numbers"),
        ({"densfun": lambda x, a: 0 * x, "start": {"a": 1}}, r"not finite at \[a=1\]"),
        ({"start": [1, 2]}, "be a dict"),
        ({"start": {"rate": 1}}, "missing a required argument: 'shape'"),
        ({"start": {"shape": np.nan}}, "start must be finite"),
        ({"start": {"shap": 1}}, "Did you mean 'shape'"),
        ({"start": {"shape": 1}, "shape": 2}, "both in start and fixed"),
        ({"df": 3}, "not a parameter"),
        ({"rate": "2"}, "one number"),
        ({"shape": 1, "rate": 1}, "Every parameter"),
        ({"method": "Newton"}, "method must be"),
        ({"control": 3}, "be a dict"),
    ],
)
def test_bad_input(arguments, words):
    with pytest.raises(pb.PybootError, match=words):
        pb.fitdistr(**{"x": X, "densfun": "gamma"} | arguments)


def test_control_is_honoured_for_a_gamma_without_start():
    pb.set_seed(3)
    x = pb.rgamma(80, 3)
    with pytest.warns(pb.RDifferenceWarning, match="R ignores control"):
        tight = pb.fitdistr(x, "gamma", control={"reltol": 1e-14})
    assert tight.loglik > pb.fitdistr(x, "gamma").loglik


@pytest.mark.slow
def test_the_profiler_loads_only_when_it_is_asked_for():
    script = """
import sys, pyboot as pb
fit = pb.fitdistr([1.2, 0.4, 3.1, 2.2, 0.9, 1.7], "gamma")
pb.confint(fit)
assert not [name for name in sys.modules if "profil" in name and name.startswith("pyboot")]
assert pb.confint(pb.profile(fit)).equals(pb.confint(fit, method="profile"))
"""
    subprocess.run([sys.executable, "-c", script], check=True)
