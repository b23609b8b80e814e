"""A fit that says it converged is at the maximum, in any units and from any start."""

import gc
import tracemalloc

import numpy as np
import pytest
from scipy import optimize, special

import pyboot as pb
from pyboot.models.generalized.profile import _corrected
from tests.models.generalized.sweep import FAMILIES, badly_scaled, well_scaled

MOTORS = pb.data("mtcars")


def departing(*arguments, match="R stops short", **options):
    with pytest.warns(pb.RDifferenceWarning, match=match):
        fit = pb.glm(*arguments, **options)
    assert fit.converged
    return fit


def test_large_weights():
    fit = departing("y ~ 1", "binomial", {"y": [1, 0, 0, 0]}, [100] * 4, match=r"-1\.1\d*e\+15")
    assert fit.coefficients[0] == pytest.approx(np.log(1 / 3), rel=1e-10)
    assert pb.vcov(fit).iloc[0, 0] == pytest.approx(1 / 100 + 1 / 300, rel=1e-10)


@pytest.mark.parametrize("options", [{}, {"epsilon": 1e-3}, {"maxit": 100}, {"maxit": 10}])
def test_a_poor_start(options):
    fit = departing("cbind(s, f) ~ 1", "binomial", {"s": [12], "f": [4]}, start=[4], **options)
    assert fit.coefficients[0] == pytest.approx(np.log(3), rel=1e-10)


def test_a_skewed_gamma():
    pb.set_seed(3)
    x = pb.rnorm(100)
    data = {"x": x, "y": np.exp(1 + x / 2) * pb.rgamma(100, 0.2, 0.2)}
    fit = departing("y ~ x", pb.Gamma("log"), data, match="22.6237, 5.66")
    np.testing.assert_allclose(fit.coefficients, [1.040722, 0.745542], rtol=1e-6)


def test_a_response_in_small_units():
    data = {"x": np.arange(1, 9), "y": 1e-6 * np.array([2, 1, 6, 3, 14, 9, 35, 30])}
    fit = departing("y ~ x", pb.gaussian("log"), data, match="0.3059")
    assert fit.coefficients[1] == pytest.approx(0.388186, abs=1e-6)
    usual = pb.glm("y ~ x", pb.gaussian("log"), data | {"y": 1e6 * data["y"]})
    np.testing.assert_allclose(pb.confint(fit, "x"), pb.confint(usual, "x"), rtol=1e-3)


def test_an_exact_fit_is_no_departure():
    x = np.arange(1.0, 9)
    for family in (pb.gaussian("log"), pb.Gamma("log"), pb.quasipoisson()):
        fit = pb.glm("y ~ x", family, {"x": x, "y": np.exp(1 + x / 3)})
        np.testing.assert_allclose(fit.coefficients, [1, 1 / 3], rtol=1e-8)


@pytest.mark.filterwarnings("ignore:glm. fitted probabilities")
def test_an_outlier_beyond_the_margin_of_the_probit():
    x, shares = np.array([-1.0, 1, 12]), np.array([0.1, 0.9, 0])
    weights = np.array([1000, 1000, 1])
    fit = departing("y ~ x", pb.binomial("probit"), {"x": x, "y": shares}, weights)

    def misfit(b):
        eta = b[0] + b[1] * x
        return -weights @ (shares * special.log_ndtr(eta) + (1 - shares) * special.log_ndtr(-eta))

    best = optimize.minimize(misfit, [0, 1], method="Nelder-Mead", tol=1e-10).x
    np.testing.assert_allclose(fit.coefficients, best, atol=1e-6)


def test_starts_of_our_own_also_for_the_null_deviance():
    data = {"y": [1, 0, 1, 1, 0, 1, 0, 1], "x": [0, 0, 0, 0, 1, 1, 1, 1], "o": [0, 0.1] * 4}
    fit = pb.glm("y ~ x + offset(o)", pb.binomial("log"), data, start=[1, 1])
    y, o = np.array(data["y"]), np.array(data["o"])
    null = optimize.minimize_scalar(
        lambda a: -2 * np.log(np.where(y, np.exp(a + o), 1 - np.exp(a + o))).sum(),
        bounds=(-3, -0.1),
    )
    assert fit.null_deviance == pytest.approx(null.fun, rel=1e-6)
    assert fit.deviance < fit.null_deviance


def test_a_maximum_on_the_boundary():
    with pytest.warns(pb.PybootWarning) as caught:
        fit = pb.glm("vs ~ wt", pb.poisson("identity"), MOTORS)
    assert (fit.boundary, fit.converged) == (True, True)
    assert "boundary" in str(caught[-1].message)
    # The heaviest car has mean 0, and the means of a Poisson fit through a point sum to the total.
    room = MOTORS["wt"].max() - MOTORS["wt"]
    assert fit.coefficients[1] == pytest.approx(-MOTORS["vs"].sum() / room.sum(), rel=1e-7)


@pytest.mark.filterwarnings("ignore::pyboot.PybootWarning")
@pytest.mark.parametrize("start", [None, "mean"])
@pytest.mark.parametrize(
    ("family", "far"),
    [
        (pb.poisson("identity"), -50),
        (pb.poisson("sqrt"), -50),
        (pb.binomial("log"), 50),
        (pb.Gamma(), 50),
        (pb.inverse_gaussian(), 50),
    ],
    ids=repr,
)
def test_a_row_of_weight_zero_does_not_bound_the_fit(family, far, start):
    y = np.array([2, 3, 3, 6, 5, 9, 8, 12, 4]) / (40 if family.family == "binomial" else 1)
    data = {"x": np.append(np.arange(8), far), "y": y, "w": np.append(np.full(8, 40), 0)}
    start = start and [family.linkfun(y.mean()), 0]

    def figures(**options):
        fit = pb.glm("y ~ x", family, data, "w", start=start, **options)
        squares = [np.sum(pb.residuals(fit, kind) ** 2) for kind in ("deviance", "pearson")]
        return [*fit.coefficients, fit.aic, *squares, *pb.vcov(fit)["x"], *pb.confint(fit).loc["x"]]

    np.testing.assert_allclose(figures(), figures(subset=np.arange(8)), rtol=1e-3, equal_nan=False)


@pytest.mark.parametrize("name", ["etastart", "mustart"])
def test_a_start_in_another_order_is_refused(name):
    with pytest.raises(pb.PybootError, match=f"{name} must be in the order"):
        pb.glm("am ~ wt", "binomial", MOTORS, **{name: MOTORS["wt"].sort_index() / 6})


def test_a_far_limit_does_not_excuse_one_on_the_wrong_side_of_the_estimate():
    exact = np.array([0.5, 1e9])
    np.testing.assert_array_equal(_corrected(np.array([3, 3.5]), exact, 1), exact)
    np.testing.assert_array_equal(_corrected(np.array([0.51, 3.5]), exact, 1), [0.51, 1e9])


def test_a_log_mean_of_negative_responses_has_no_maximum():
    with pytest.warns(pb.PybootWarning):
        fit = pb.glm("y ~ g", pb.gaussian("log"), {"y": [1, -2, 3, 4], "g": [0, 0, 1, 1]})
    assert not fit.converged


@pytest.mark.filterwarnings("ignore::pyboot.RDifferenceWarning")
def test_weights_are_duplicated_rows_in_every_refit():
    rows = {"y": np.array([1, 0, 0, 0, 1, 0, 1, 0]), "x": np.arange(8.0), "z": np.arange(8) % 3}
    copies = {name: np.repeat(column, 200) for name, column in rows.items()}
    weighted = pb.glm("y ~ x + z", "binomial", rows, [200] * 8)
    repeated = pb.glm("y ~ x + z", "binomial", copies)
    for method in (pb.confint, lambda f: pb.anova(f)["Resid. Dev"], lambda f: pb.drop1(f).Deviance):
        np.testing.assert_allclose(method(weighted), method(repeated), rtol=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("seed", [*range(3 * len(FAMILIES)), 677])
def test_no_fit_converges_short_of_an_independent_optimum(seed):
    case = badly_scaled(seed)
    assert case.shortfall(case.fit()[0]) < 0.0101


@pytest.mark.slow
def test_well_scaled_fits_keep_rs_figures():
    assert sum(well_scaled(seed).fit()[1] for seed in range(1000)) < 10


@pytest.mark.slow
def test_a_tall_matrix_is_fitted_in_blocks_and_leaves_no_garbage():
    rng = np.random.default_rng(1)
    group = rng.integers(0, 30, 20_000)
    data = {"g": group, "y": rng.poisson(1 + group / 10)}
    fit = pb.glm("y ~ 0 + factor(g)", "poisson", data)
    means = np.bincount(group, data["y"]) / np.bincount(group)
    np.testing.assert_allclose(fit.coefficients, np.log(means), atol=1e-7)
    gc.disable()
    tracemalloc.start()
    try:
        pb.Boot(fit, R=5)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
        gc.enable()
    assert peak < 5 * fit.x.nbytes
