"""fitdistr reaches the true maximum, whatever the units of the data."""

import warnings

import numpy as np
import pytest

import pyboot as pb

POWERS = {"shape": 0, "df": 0, "sdlog": 0, "rate": -1}
SCALE_FAMILIES = {
    "normal": lambda n: pb.rnorm(n, 5, 2),
    "exponential": lambda n: pb.rexp(n),
    "gamma": lambda n: pb.rgamma(n, 2.5),
    "weibull": lambda n: pb.rweibull(n, 2, 1.5),
    "cauchy": lambda n: pb.rcauchy(n, 3),
    "logistic": lambda n: pb.rlogis(n, 10),
    "t": lambda n: 2 + pb.rt(n, 3),
}


def fit_quietly(*args, **kwargs):
    with warnings.catch_warnings(action="ignore", category=pb.RDifferenceWarning):
        return pb.fitdistr(*args, **kwargs)


@pytest.fixture(autouse=True)
def seeded():
    pb.set_seed(11)


@pytest.mark.parametrize("name", SCALE_FAMILIES)
@pytest.mark.parametrize("exponent", range(-6, 7))
def test_estimates_and_errors_scale_with_the_data(name, exponent):
    x, unit = SCALE_FAMILIES[name](120), 10.0**exponent
    plain, scaled = fit_quietly(x, name), fit_quietly(x * unit, name)
    factors = unit ** np.array([POWERS.get(parameter, 1) for parameter in plain.estimate.names])
    assert scaled.loglik + len(x) * np.log(unit) == pytest.approx(plain.loglik, abs=0.01)
    # A loss of 0.01 in log-likelihood is a distance of sqrt(0.02) standard errors.
    assert np.all(abs(scaled.estimate / factors - plain.estimate) < 0.15 * plain.sd)
    np.testing.assert_allclose(scaled.sd / factors, plain.sd, rtol=0.053)


@pytest.mark.parametrize("unit", [1e-6, 1e6])
def test_lognormal_shifts_with_the_scale(unit):
    x = pb.rlnorm(50)
    plain, scaled = pb.fitdistr(x, "lognormal"), pb.fitdistr(x * unit, "lognormal")
    np.testing.assert_allclose(scaled.estimate - [np.log(unit), 0], plain.estimate)
    np.testing.assert_allclose(scaled.sd, plain.sd)


@pytest.mark.slow
@pytest.mark.parametrize("size", [1e-1, 1e1, 1e3, 1e6])
def test_shapes_of_any_size_have_their_exact_errors(size):
    from scipy.special import digamma, polygamma

    x = pb.rchisq(200, size)
    fit = fit_quietly(x, "chi-squared", {"df": 1})
    half = fit.estimate["df"] / 2
    assert fit.sd["df"] == pytest.approx(2 / np.sqrt(200 * polygamma(1, half)), rel=0.05)
    assert abs(np.sum(np.log(x / 2) - digamma(half)) / 2) * fit.sd["df"] < 0.15

    y = pb.rbeta(200, 2, size + 1)
    fit = fit_quietly(y, "beta", {"shape1": 1, "shape2": 1})
    shapes = np.array(fit.estimate)
    information = 200 * (np.diag(polygamma(1, shapes)) - polygamma(1, shapes.sum()))
    score = np.array([np.log(y).sum(), np.log1p(-y).sum()]) - 200 * (
        digamma(shapes) - digamma(shapes.sum())
    )
    np.testing.assert_allclose(fit.sd, np.sqrt(np.diag(np.linalg.inv(information))), rtol=0.05)
    assert score @ np.linalg.solve(information, score) / 2 < 0.011


@pytest.mark.parametrize("centre", [30, 4e3, 1e4, 1e6])
def test_gamma_far_from_zero(centre):
    fit = fit_quietly(pb.rnorm(100, centre), "gamma")
    np.testing.assert_allclose(fit.sd / fit.estimate, np.sqrt(2 / 100), rtol=0.05)


@pytest.mark.parametrize("mu", [0.3, 1e2, 1e4, 1e6])
def test_negative_binomial_of_any_mean(mu):
    x = pb.rnbinom(300, size=0.8, mu=mu)
    fit = fit_quietly(x, "negative binomial")
    error = np.sqrt((x.mean() + x.mean() ** 2 / fit.estimate["size"]) / 300)
    assert fit.estimate["mu"] == pytest.approx(x.mean(), abs=0.15 * error)
    assert fit.sd["mu"] == pytest.approx(error, rel=0.05)


@pytest.mark.parametrize("unit", [1e-6, 1e-2, 1e3, 1e6])
def test_users_density_from_a_start_in_the_wrong_units(unit):
    x = pb.rnorm(80, 5, 2) * unit
    exact = pb.fitdistr(x, "normal")
    fit = fit_quietly(x, lambda x, a, b, log: pb.dnorm(x, a, b, log), {"a": 0, "b": 1})
    assert fit.loglik == pytest.approx(exact.loglik, abs=0.01)
    np.testing.assert_allclose(fit.sd, exact.sd, rtol=0.05)


def test_only_the_errors_are_corrected_when_the_estimates_are_right():
    x = pb.rlogis(100, 0, 0.005)
    with pytest.warns(
        pb.RDifferenceWarning, match=r"R's standard errors, \[location=.*are over 5%"
    ):
        pb.fitdistr(x, "logistic")


def test_warning_gives_rs_figures():
    with pytest.warns(pb.RDifferenceWarning, match=r"R stops .* short .* at \[location=1"):
        pb.fitdistr(pb.rlogis(200, 1.5e6, 1e4), "logistic")


def test_supremum_at_infinite_size_gives_rs_figures():
    with pytest.warns(pb.PybootWarning, match=r"size = Inf.*Poisson"):
        fit = pb.fitdistr(pb.rbinom(30, 10, 0.1), "negative binomial")
    assert not fit.converged
    assert 100 <= fit.estimate["size"] < 1e4


def test_supremum_at_infinite_df_is_an_error_where_r_fails():
    with pytest.raises(pb.PybootError, match=r"df = Inf.*normal"):
        pb.fitdistr(pb.runif(100) * 1e-5, "t")


def test_bound_on_df_makes_the_maximum_finite():
    fit = fit_quietly(pb.runif(100), "t", lower={"s": 0.01, "df": 1}, upper={"df": 30})
    assert fit.estimate["df"] == 30


def test_maximum_within_bounds_where_r_fails():
    x = pb.rgamma(100, 3, 1e-4)
    with pytest.warns(pb.RDifferenceWarning):
        fit = pb.fitdistr(x, "gamma", upper=[2, np.inf])
    np.testing.assert_allclose(fit.estimate, [2, 2 / x.mean()], rtol=1e-3)


def test_kink_keeps_rs_figures_and_says_so():
    x = pb.rexp(101) - pb.rexp(101)
    with pytest.warns(pb.PybootWarning, match="not smooth"):
        fit = pb.fitdistr(x, lambda x, m, b: np.exp(-abs(x - m) / b) / (2 * b), {"m": 0, "b": 1})
    assert fit.estimate["m"] == pytest.approx(np.median(x), abs=0.02)


@pytest.mark.parametrize(
    ("x", "name", "fixed", "expected"),
    [
        ([1, 2, 6], "normal", {"mean": 0}, np.sqrt(41 / 3)),
        ([1, 2, 6], "normal", {"sd": 5}, 3),
        ([1, 2, 6], "gamma", {"shape": 2}, 2 / 3),
        ([1, 2, 6], "exponential", {"lower": 1}, 1),
    ],
)
def test_fixed_parameters_and_bounds_that_r_ignores_or_fails_on(x, name, fixed, expected):
    with pytest.warns(pb.RDifferenceWarning, match="R (ignores|fails)"):
        assert pb.fitdistr(x, name, **fixed).estimate[0] == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize(
    ("name", "draw"),
    [
        ("beta", lambda: pb.rbeta(99, 2, 3)),
        ("f", lambda: pb.rf(99, 4, 6)),
        ("chi-squared", lambda: pb.rchisq(99, 3)),
    ],
)
def test_start_is_supplied_where_r_needs_one(name, draw):
    x = draw()
    with pytest.warns(pb.RDifferenceWarning, match="needs start"):
        fit = pb.fitdistr(x, name)
    started = pb.fitdistr(x, name, dict.fromkeys(fit.estimate.names, 3))
    assert fit.loglik == pytest.approx(started.loglik, abs=1e-3)


@pytest.mark.parametrize(
    ("x", "density", "start"),
    [
        ([0, 0, 0, 0, 0, 0, 1, 2, -3], "cauchy", None),
        ([1.2, 0.3, 2.2, 4.0], lambda x, a, b: pb.dnorm(x, a), {"a": 0, "b": 1}),
        ([1.2, 0.3, 2.2, 4.0], lambda x, b: pb.dunif(x, 0, b), {"b": 4.0}),
    ],
)
def test_no_proper_maximum_is_an_error(x, density, start):
    with pytest.raises(pb.PybootError, match=r"no single smooth maximum|not finite"):
        pb.fitdistr(x, density, start)


@pytest.mark.parametrize("name", ["gamma", "weibull", "logistic"])
def test_a_fit_beyond_doubt_is_what_the_full_check_gives(name, monkeypatch):
    pb.set_seed(4)
    x = pb.rgamma(60, 3, 2)
    with monkeypatch.context() as patch:
        patch.delattr("pyboot.models.fitting.request.MaximumCheck")
        quick = pb.fitdistr(x, name)
    monkeypatch.setattr("pyboot.models.fitting.request.Request._is_peak", lambda *_: False)
    checked = pb.fitdistr(x, name)
    np.testing.assert_equal((quick.estimate, quick.sd), (checked.estimate, checked.sd))
