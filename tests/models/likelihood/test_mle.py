"""mle, mle2 and their profiles against answers that owe nothing to R."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

import pyboot as pb

GENERATOR = np.random.default_rng(2)
N, CUTOFF = 40, stats.chi2.ppf(0.95, 1)
X = GENERATOR.uniform(0, 5, N)
D = pd.DataFrame({"x": X, "y": GENERATOR.normal(3 + X), "k": GENERATOR.poisson(np.exp(X / 3))})
UNITS = [1e-6, *(pytest.param(x, marks=pytest.mark.slow) for x in (1e-3, 1, 1e3)), 1e6]
departs = pytest.mark.filterwarnings("ignore::pyboot.RDifferenceWarning")


def normal_truth(y):
    """The estimates, their standard errors and their profile limits."""
    mean, sd = y.mean(), y.std(ddof=0)
    half = sd * np.sqrt(np.expm1(CUTOFF / N))
    ratios = [
        optimize.brentq(lambda r: N * (2 * np.log(r) + r**-2 - 1) - CUTOFF, *ends)
        for ends in ((0.1, 1), (1, 9))
    ]
    limits = np.array([[mean - half, mean + half], sd * np.array(ratios)])
    return np.array([mean, sd]), sd / np.sqrt([N, 2 * N]), limits


def assert_right(fit, estimates, errors, limits):
    """Within the thresholds at which we leave R's figures."""
    assert fit.converged
    assert (abs(np.asarray(fit.coef) - estimates) < 0.15 * errors).all()
    np.testing.assert_allclose(fit.errors, errors, rtol=0.05)
    assert (abs(pb.confint(fit).to_numpy() - limits) < 0.05 * np.diff(limits)).all()


@departs
@pytest.mark.parametrize("unit", UNITS)
@pytest.mark.parametrize("method", ["BFGS", "Nelder-Mead"])
@pytest.mark.parametrize("function", [pb.mle, pb.mle2])
def test_a_normal_sample_in_any_units(function, method, unit):
    y = D["y"].to_numpy() * unit
    fit = function(lambda mu=0, sd=1: -pb.sum(pb.dnorm(y, mu, sd, log=True)), method=method)
    assert_right(fit, *normal_truth(y))


@departs
@pytest.mark.parametrize("unit", UNITS)
def test_a_poisson_regression_in_any_units_is_glms(unit):
    d = D.assign(x=X * unit)
    model = pb.glm("k ~ x", family="poisson", data=d)
    truth = np.array(pb.coef(model)), np.sqrt(np.diag(pb.vcov(model))), pb.confint(model).to_numpy()
    assert_right(pb.mle2("k ~ dpois(exp(a + b * x))", {"a": 0, "b": 0}, data=d), *truth)


def test_a_submodel_with_a_factor_and_an_offset_is_glms():
    d, right = D.assign(g=list("ab") * 20), "g + poly(x, 2) + offset(x / 9)"
    model = pb.glm(f"k ~ {right}", family="poisson", data=d)
    fit = pb.mle2("k ~ dpois(exp(a))", {"a": 0}, data=d, parameters=[f"a ~ {right}"])
    new = {"x": [1, 4], "g": ["b", "b"]}
    np.testing.assert_allclose(pb.predict(fit, new), pb.predict(model, new, type="response"), 1e-3)


@pytest.mark.parametrize("unit", UNITS)
def test_profile_limits_of_fitdistr(unit):
    y = D["y"].to_numpy() * unit
    fit, (_, errors, limits) = pb.fitdistr(y, "normal"), normal_truth(y)
    np.testing.assert_allclose(pb.confint(fit, method="profile"), limits, rtol=1e-6)
    np.testing.assert_allclose(pb.confint(pb.profile(fit)), limits, rtol=1e-6)
    np.testing.assert_allclose(np.diff(pb.confint(fit)).ravel(), 2 * CUTOFF**0.5 * errors)


@pytest.mark.parametrize("reason", ["subset", "missing"])
def test_rows_that_are_left_out(reason):
    rows = {"data": D, "subset": "x < 4"} if reason == "subset" else {"data": D.where(D["x"] < 4)}
    with pytest.warns(pb.RDifferenceWarning, match=reason):
        fit = pb.mle2("k ~ dpois(mu)", {"mu": 2}, **rows)
    assert pb.nobs(fit) == (X < 4).sum()
    assert fit.coef["mu"] == pytest.approx(D["k"][X < 4].mean(), rel=1e-4)


def test_glance_without_a_count_of_rows():
    row = pb.glance(pb.mle(lambda a=1: 3 + a**2)).iloc[0]
    np.testing.assert_allclose(row, [-3, 8, np.nan, 6, np.nan, np.nan])


def test_uniroot_is_exact():
    fit = pb.mle2("y ~ dnorm(mu, sd)", {"mu": 5, "sd": 2}, data=D)
    np.testing.assert_allclose(
        pb.confint(fit, method="uniroot"), normal_truth(D["y"])[2], rtol=1e-5
    )


def test_a_maximum_at_infinity():
    with pytest.warns(pb.RDifferenceWarning, match="no standard error for a"):
        fit = pb.mle2("k ~ dpois(exp(a))", {"a": 0}, data={"k": np.zeros(N)})
    with pytest.warns(pb.PybootWarning, match="lower limit of a is infinite"):
        np.testing.assert_allclose(pb.confint(fit), [[-np.inf, np.log(CUTOFF / 2 / N)]], rtol=1e-5)


def test_a_limit_at_a_bound():
    k = np.array([0, 0, 1, 0])
    fit = pb.mle(lambda lambda_=1: -pb.sum(pb.dpois(k, lambda_, log=True)), lower=0.1)
    with pytest.warns(pb.RDifferenceWarning, match="lower limit of lambda is its bound"):
        assert pb.confint(fit).iloc[0, 0] == 0.1


@departs
@pytest.mark.parametrize(
    "mean", ["a + b", pytest.param("a * b", marks=pytest.mark.slow), "a + 0 * b"]
)
def test_a_flat_direction_leaves_the_other_parameters_right(mean):
    with pytest.warns(pb.RDifferenceWarning, match="no standard error for (a, )?b"):
        fit = pb.mle2(f"y ~ dnorm({mean}, sd)", {"a": 2, "b": 3, "sd": 2}, data=D)
    assert np.isnan(fit.errors[1])
    assert fit.errors[2] == pytest.approx(normal_truth(D["y"])[1][1], rel=1e-3)
    with pytest.warns(pb.PybootWarning, match="limit of b is infinite: .* flat"):
        assert pb.confint(fit, "b", method="uniroot").iloc[0, 1] == np.inf


def test_a_saddle_is_left():
    with pytest.warns(pb.RDifferenceWarning, match="short"):
        fit = pb.mle(lambda a=0, b=0: 50 + a**2 + (b**2 - 2) ** 2)
    assert abs(fit.coef["b"]) == pytest.approx(2**0.5, rel=1e-4)


def test_a_better_mode_is_reported():
    fit = pb.mle(lambda a=1: (a**2 - 1) ** 2 + a / 2)
    with pytest.raises(pb.PybootError, match="Profiling a found a better fit"):
        pb.confint(fit)


def test_the_users_own_limit_is_kept_and_told():
    with pytest.warns(pb.PybootWarning, match="did not converge"):
        fit = pb.mle2("y ~ dnorm(mu, sd)", {"mu": 5, "sd": 2}, data=D, control={"maxit": 2})
    assert not fit.converged
    assert "did not converge" in str(fit)


@pytest.mark.parametrize(
    ("fit", "message"),
    [
        (lambda: pb.mle2("y ~ dnorm(a, s)", {"a": 1, "s": -1}, data=D), "start of s = -1"),
        (lambda: pb.mle2("y ~ dnorm(a, sigma)", {"a": 1}, data=D), "'sigma', which is neither"),
        (lambda: pb.mle2("y ~ dnorm(a, sigma = 1)", {"a": 1}, data=D), "arguments are mean, sd"),
        (lambda: pb.mle2("y ~ dnrom(a)", {"a": 1}, data=D), "Did you mean 'dnorm'"),
        (lambda: pb.mle2("0 * y ~ dnorm(a, s)", {"a": 1, "s": 1}, data=D), "as s goes to 0"),
        (lambda: pb.mle(lambda a=1: -a), "no maximum.*as a goes to Inf"),
        (lambda: pb.mle(lambda a, b=1: a * b), "'a' of minuslogl has no starting value"),
        (lambda: pb.mle(lambda a=1: a**2, {"b": 1}), "start must name only parameters"),
        (lambda: pb.mle(lambda a=1: a**2, fixed={"b": 1}), "fixed must name only parameters"),
        (lambda: pb.BIC(pb.mle(lambda a=1: a**2)), "nobs="),
        (lambda: pb.Boot(pb.mle(lambda a=1: a**2)), "needs a fit from a formula"),
    ],
)
def test_errors_name_the_cause(fit, message):
    with pytest.raises(pb.PybootError, match=message):
        fit()


def test_data_that_changed_since_the_fit_are_noticed():
    y = np.array(D["y"])
    fit = pb.mle(lambda mu=5: -pb.sum(pb.dnorm(y, mu, log=True)))
    y += 1
    with pytest.raises(pb.PybootError, match="have changed"):
        pb.confint(fit)


def test_ways_to_write_one_model():
    def by_name(mu, y, sd=2):
        return -pb.sum(pb.dnorm(y, mu, sd, log=True))

    def slope(mu, y, sd):
        return [(mu - y).sum() / sd**2, N / sd - ((y - mu) ** 2).sum() / sd**3]

    fits = [
        pb.mle2(by_name, {"mu": 5}, data=D),
        pb.mle2(by_name, {"mu": 5}, data=D, gr=slope, skip_hessian=True),
        pb.mle2(lambda p, y: by_name(p["mu"], y, p[1]), [5, 2], data=D, parnames=["mu", "sd"]),
        pb.mle2(
            "y ~ own(mu, sd)", {"mu": 5, "sd": 2}, data=D, env={"own": lambda *x: pb.dnorm(*x)}
        ),
    ]
    for fit in pickle.loads(pickle.dumps(fits)):
        assert_right(fit, *normal_truth(D["y"]))
        assert pb.coef(pb.update(fit, fixed={"mu": 5}))["mu"] == 5


def test_models_that_are_not_nested_have_no_test():
    fits = [pb.mle2(f"y ~ {d}(a, s)", {"a": 5, "s": 2}, data=D) for d in ("dnorm", "dlogis")]
    with pytest.warns(pb.RDifferenceWarning, match="not nested"):
        assert pb.anova(*fits)["Pr(>Chisq)"].isna().all()


@pytest.mark.parametrize(
    ("density", "law"),
    [
        ("dgamma(a, b)", lambda a, b: stats.gamma(a, scale=1 / b)),
        ("dweibull(a, b)", lambda a, b: stats.weibull_min(a, scale=b)),
        ("dlnorm(a, b)", lambda a, b: stats.lognorm(b, scale=np.exp(a))),
        ("dlogis(a, b)", stats.logistic),
    ],
)
def test_moments(density, law):
    fit = pb.mle2(f"y ~ {density}", {}, data=D, fixed={"a": 2, "b": 1.5})
    found = [pb.predict(fit, location=name)[0] for name in ("mean", "median", "sd")]
    np.testing.assert_allclose(found, [law(2, 1.5).mean(), law(2, 1.5).median(), law(2, 1.5).std()])


def test_a_parametric_boot_refits_the_simulations():
    fit = pb.mle2("k ~ dpois(exp(a))", {"a": 1}, data=D)
    pb.set_seed(1)
    b = pb.Boot(fit, lambda fit: [np.exp(fit.coef["a"]), fit.errors[0]], R=10, method="parametric")
    means = pb.simulate(fit, 10, seed=1).mean()
    np.testing.assert_allclose(b.t, np.column_stack([means, (N * means) ** -0.5]), rtol=1e-3)


@departs
@pytest.mark.parametrize("unit", [1, 100])
def test_separation_leaves_no_standard_errors(unit):
    d = {"x": unit * np.arange(10.0), "y": [0] * 5 + [1] * 5}
    with pytest.warns(pb.RDifferenceWarning, match="no standard error for a, b"):
        fit = pb.mle2("y ~ dbinom(1, plogis(a + b * x))", {"a": 0, "b": 0}, data=d)
    assert np.isnan(fit.errors).all()


@departs
def test_a_large_vague_estimate_keeps_its_standard_error():
    y = 1e3 * (D["y"] - D["y"].mean()) + 10
    fit = pb.mle2("y ~ dnorm(mu, 2000)", {"mu": 10}, data={"y": y})
    np.testing.assert_allclose(fit.errors, 2000 / np.sqrt(N), rtol=1e-3)


def test_the_delta_method_takes_a_fixed_parameter_as_a_constant():
    fit = pb.mle2("k ~ dpois(exp(a + b * x))", {"a": 0}, fixed={"b": 0.3}, data=D)
    row = pb.deltaMethod(fit, "a / b").iloc[0]
    np.testing.assert_allclose(row.iloc[:2], np.array([fit.coef[0], fit.errors[0]]) / 0.3)


@pytest.mark.parametrize("name", ["a.(Intercept)", "`a.(Intercept)`", "a.Intercept"])
def test_the_delta_method_finds_the_intercept_of_a_parameter(name):
    fit = pb.mle2("k ~ dpois(exp(a))", {"a": 0}, parameters=["a ~ x"], data=D)
    assert pb.deltaMethod(fit, f"2 * {name}")["SE"].iloc[0] == pytest.approx(2 * fit.errors[0])
