"""Infinite estimates: which they are, their limits, and how the bootstrap counts them."""

import numpy as np
import pytest
from scipy import optimize, special

import pyboot as pb
from tests.models.generalized.sweep import sides_by_simplex

pytestmark = pytest.mark.filterwarnings("ignore::pyboot.PybootWarning")
MOTORS = pb.data("mtcars")
TABLE = {"x": [1] * 40 + [0] * 10, "y": [1] * 8 + [0] * 32 + [1] * 10}
CUTOFF = pb.qchisq(0.95, 1)


def test_the_warning_and_the_print_outs_name_each_term():
    named = r"\(Intercept\) is \+Inf, x is -Inf"
    with pytest.warns(pb.PybootWarning, match=named):
        fit = pb.glm("y ~ x", "binomial", TABLE)
    assert fit.coefficients[1] == pytest.approx(-19.95, abs=0.01)
    assert all(named.replace("\\", "") in str(result) for result in (fit, pb.summary(fit)))


def test_limits_of_a_table_with_an_empty_cell():
    with pytest.warns(pb.RDifferenceWarning, match="138.1"):
        limits = pb.confint(pb.glm("y ~ x", "binomial", TABLE), "x")
    np.testing.assert_allclose(limits, [[-np.inf, -2.814423]], rtol=1e-6)


def test_limits_of_a_rate_without_events():
    fit = pb.glm("y ~ 1", "poisson", {"y": [0] * 7})
    for test, most in (("LRT", CUTOFF / 14), ("Rao", CUTOFF / 7)):
        np.testing.assert_allclose(pb.confint(fit, test=test), [[-np.inf, np.log(most)]], rtol=1e-7)


@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
def test_limits_under_complete_separation(unit):
    x, y = MOTORS["mpg"].to_numpy(), (MOTORS["mpg"] > 20).to_numpy()
    lower, upper = pb.confint(pb.glm("y ~ x", "binomial", {"x": x * unit, "y": y})).iloc[1] * unit
    held = optimize.minimize_scalar(
        lambda cut: -2 * special.log_expit((2 * y - 1) * lower * (x - cut)).sum(), (19, 21)
    )
    assert (held.fun, upper) == (pytest.approx(CUTOFF), np.inf)


@pytest.mark.parametrize("seed", [5, 11, 29])
def test_the_deviance_at_a_limit_has_risen_by_the_cutoff(seed):
    rows = np.random.default_rng(seed).integers(0, 32, 32)
    fit = pb.glm("am ~ factor(gear) + qsec", pb.binomial("probit"), MOTORS.iloc[rows])
    signed = fit.x * (2 * fit.y - 1)[:, None]
    column = np.flatnonzero(fit.unbounded.sum(axis=1) == 1)[-1]
    (limit,) = filter(np.isfinite, pb.confint(fit, column).iloc[0])
    others, offset = np.linalg.qr(np.delete(signed, column, 1))[0], limit * signed[:, column]
    held = optimize.minimize(
        lambda b: -2 * special.log_ndtr(others @ b + offset).sum(), -others.T @ offset, tol=1e-9
    )
    assert held.fun - fit.deviance == pytest.approx(CUTOFF, abs=1e-3)


def test_a_quasi_family_stops_where_the_binomial_does():
    data = {"x": [0, 0, 1, 1], "y": [0, 0, 1, 1]}
    plain, quasi = (pb.glm("y ~ x", family, data) for family in ("binomial", "quasibinomial"))
    np.testing.assert_array_equal(quasi.coefficients, plain.coefficients)
    assert quasi.unbounded.any()


def test_the_slightest_overlap_is_no_separation():
    x = np.array([-3, -2, -1, 1e-6, 0, 1, 2, 3])
    assert pb.glm("y ~ x", "binomial", {"x": x, "y": [0] * 4 + [1] * 4}).unbounded is None


def test_aliased_columns_and_rows_of_weight_zero_play_no_part():
    data = {"x": [*TABLE["x"], 0], "y": [*TABLE["y"], 0]}
    fit = pb.glm("y ~ x + I(2 * x)", "binomial", data, [1] * 50 + [0])
    assert fit.unbounded.tolist() == [[False, True], [True, False], [False, False]]


@pytest.mark.parametrize("seed", range(40))
def test_the_infinite_terms_are_those_that_the_simplex_method_finds(seed):
    rng = np.random.default_rng(seed)
    n = rng.integers(12, 30)
    x = np.column_stack([np.ones(n), rng.normal(size=n), np.arange(n) % 3, np.arange(n) < 3])
    eta = x @ rng.normal(0, 2, 4)
    if seed % 4:
        family = pb.binomial(["logit", "probit", "cloglog"][seed % 3])
        y = rng.binomial(1, special.expit(eta))
        signs = 2 * y - 1
    else:
        family, y = pb.poisson(), rng.poisson(np.exp(np.minimum(eta - 1, 3)))
        signs = np.where(y == 0, -1, 0)
    data = dict(zip("abc", (x[:, 1:] * 10.0 ** rng.integers(-6, 7, 3)).T, strict=True))
    sides = pb.glm("y ~ a + b + c", family, data | {"y": y}).unbounded
    np.testing.assert_array_equal(False if sides is None else sides, sides_by_simplex(x, signs))


@pytest.fixture(scope="module")
def sparse():
    """One failure at x = 0: a resample without it is separated."""
    return pb.glm("y ~ x", "binomial", TABLE | {"y": [*TABLE["y"][:-1], 0]})


def test_boot_counts_a_coefficient_as_infinite(sparse):
    pb.set_seed(1)
    with pytest.warns(pb.RDifferenceWarning, match="count as such"):
        result = pb.Boot(sparse, R=60)
    lacks_failure = pb.boot_array(result)[:, -1] == 0
    np.testing.assert_array_equal(result.t[:, 1] == -np.inf, lacks_failure)
    assert pb.confint(result, type="perc").iloc[1, 0] == -np.inf


def test_boot_of_separated_data_gives_one_warning():
    fit = pb.glm("y ~ x", "binomial", TABLE)
    pb.set_seed(1)
    with pytest.warns(pb.RDifferenceWarning, match="count as such") as caught:
        result = pb.Boot(fit, R=40)
    assert len(caught) == 1
    assert (np.append(result.t[:, 1], result.t0[1]) == -np.inf).all()


def test_a_function_of_infinite_coefficients_has_its_limit(sparse):
    pb.set_seed(1)
    result = pb.Boot(sparse, lambda fit: [np.exp(pb.coef(fit)[1]), pb.coef(fit).sum()], R=30)
    counts = pb.boot_array(result)
    np.testing.assert_array_equal(result.t[:, 0] == 0, counts[:, -1] == 0)
    log_odds = np.log(counts[:, :8].sum(axis=1) / counts[:, 8:40].sum(axis=1))
    np.testing.assert_allclose(result.t[:, 1], log_odds, atol=1e-6)


def test_a_second_call_of_f_does_not_move_the_stream(sparse):
    def draws(f):
        pb.set_seed(1)
        return pb.Boot(sparse, lambda fit: [pb.runif(1)[0], f(fit)], R=30).t[:, 0]

    np.testing.assert_array_equal(draws(lambda fit: pb.coef(fit).sum()), draws(pb.deviance))


@pytest.mark.parametrize("kind", ["xy", "jackknife"])
def test_an_infinite_coefficient_has_an_infinite_variance(sparse, kind):
    pb.set_seed(1)
    fit = pb.update(sparse, ". ~ 0 + factor(x)")
    covariance = pb.vcovBS(fit, R=30 if kind == "xy" else None, type=kind, fix=True).to_numpy()
    assert covariance[0, 0] == np.inf
    assert np.isnan(covariance[0, 1])
    assert 0 < covariance[1, 1] < 1
