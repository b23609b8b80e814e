"""A fit that says it converged is at the optimum; a healthy one makes R's calls and no more."""

import math

import numpy as np
import pytest
from scipy import optimize

import pyboot as pb
from pyboot.optimizers.run import prepare
from tests.optimizers import likelihoods
from tests.optimizers.likelihoods import MODELS, watched

METHODS = ["Nelder-Mead", "BFGS", "CG", "L-BFGS-B"]


def normal_loss(p, x):
    return -pb.sum(pb.dnorm(x, p[0], p[1], log=True))


def incomes():
    pb.set_seed(1)
    return pb.rnorm(200, 5e4, 2e4)


def rosenbrock(p):
    return 100 * (p[1] - p[0] ** 2) ** 2 + (1 - p[0]) ** 2


def rosenbrock_slope(p):
    return [-400 * p[0] * (p[1] - p[0] ** 2) - 2 * (1 - p[0]), 200 * (p[1] - p[0] ** 2)]


def assert_as_in_r(start, fn, gr=None, method="BFGS", lower=None, upper=None, hessian=False):
    """The same calls of fn, and the same result, as R's path alone."""
    ours, rs = [], []
    run = prepare(start, lambda p: rs.append(1) or fn(p), gr, method, lower, upper, None, True, {})
    par, _ = run.minimise()
    matrix = run.judged_hessian(par.tolist())[0] if hessian else None
    options = {"method": method, "lower": lower, "upper": upper, "hessian": hessian}
    fit = pb.optim(start, lambda p: ours.append(1) or fn(p), gr, **options)
    np.testing.assert_equal((fit.par, fit.hessian, len(ours)), (par, matrix, len(rs)))


@pytest.mark.filterwarnings("ignore:NaNs produced")
def test_simplex_from_a_far_start():
    x = incomes()
    with pytest.warns(pb.RDifferenceWarning, match=r"par = \[4444\.\d+, .*convergence 0"):
        fit = pb.optim([0, 1], normal_loss, x=x)
    assert fit.convergence == 0
    np.testing.assert_allclose(fit.par, [x.mean(), x.std()], rtol=1e-6)


def test_differences_that_are_too_long_for_a_slope():
    pb.set_seed(1)
    x = pb.runif(200, 0, 5000)
    y = pb.rbinom(200, 1, pb.plogis(-2 + x / 1000))

    def loss(b):
        return np.sum(np.logaddexp(0, b[0] + b[1] * x) - y * (b[0] + b[1] * x))

    with pytest.warns(pb.RDifferenceWarning, match="0.00167"):
        fit = pb.optim([0, 0], loss, method="BFGS")
    assert fit.par[1] == pytest.approx(0.001241, abs=5e-7)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("unit", [1e-6, 1e-2, 1e3, 1e6])
def test_likelihoods_in_any_units(model, unit):
    case, converged = model(np.random.default_rng(12), unit), 0
    for method, gr in [*((name, None) for name in METHODS), ("BFGS", case.gr)]:
        lower = case.lower if method == "L-BFGS-B" else None
        for start in case.starts:
            try:
                fit, _ = watched(pb.optim, start, case.fn, gr, method=method, lower=lower)
            except pb.PybootError:  # as in R, a gradient's step left the domain
                continue
            converged += fit.convergence == 0
            assert fit.convergence != 0 or fit.value - case.fn(case.best) <= 0.01
    assert converged


@pytest.mark.parametrize("method", ["Nelder-Mead", "BFGS", "L-BFGS-B"])
@pytest.mark.parametrize("unit", [1e-6, 1e-3, 1e6])
def test_sums_of_squares_in_any_units(method, unit):
    rng = np.random.default_rng(3)
    x = rng.uniform(0, 10, 40)
    y = (2 + 3 * x + rng.normal(size=40)) * unit
    fit, _ = watched(pb.optim, [1, 1], lambda p: np.sum((y - p[0] - p[1] * x) ** 2), method=method)
    np.testing.assert_allclose(fit.par, np.polyfit(x, y, 1)[::-1], rtol=0.02)


@pytest.mark.parametrize("method", ["Nelder-Mead", "BFGS"])
def test_many_mean_likelihoods_follow_the_same_rule(method):
    def loglik(p, x):
        return -np.log(p[..., 1]) - np.mean(((x - p[..., :1]) / p[..., 1:]) ** 2, axis=-1) / 2

    rows = np.random.default_rng(1).normal(2.5, 1, (4, 50)) * [[1], [2e2], [2e4], [1e6]]
    options = {"method": method, "control": {"fnscale": -1, "maxit": 2000}, "hessian": True}
    many, departures = watched(pb.optim_many, [0, 1], loglik, rows, **options)
    assert departures
    right, converged = np.column_stack([rows.mean(axis=1), rows.std(axis=1)]), many.convergence == 0
    assert converged.sum() >= 3
    np.testing.assert_allclose(many.par[converged], right[converged], rtol=0.01)
    for par, x in zip(many.par, rows, strict=True):
        np.testing.assert_array_equal(watched(pb.optim, [0, 1], loglik, x=x, **options)[0].par, par)


@pytest.mark.parametrize("seed", range(4))
def test_absolute_errors_reach_the_linear_programmes_minimum(seed):
    rng = np.random.default_rng(seed)
    X = np.column_stack([np.ones(20), rng.normal(size=(20, 3)) * [1, 10, 100]])
    y = X @ rng.normal(size=4) + rng.normal(size=20)
    lowest = -optimize.linprog(-y, A_eq=X.T, b_eq=np.zeros(4), bounds=(-1, 1)).fun
    fit, _ = watched(pb.optim, np.zeros(4), lambda b: abs(y - X @ b).sum(), method="L-BFGS-B")
    assert fit.value - lowest <= 0.02


def test_many_parameters_in_mixed_units():
    units = np.repeat([1e-3, 1, 1e3, 1e6], 10)
    fit, departures = watched(
        pb.optim,
        np.zeros(40),
        lambda p: 100 + np.sum((p / units - 1) ** 2) + (np.mean(p / units) - 1) ** 2,
        method="L-BFGS-B",
    )
    assert departures
    np.testing.assert_allclose(fit.par, units, rtol=1e-3)


def test_the_search_stays_in_its_basin_and_its_box():
    def wells(p):
        assert p[1] <= 3e6
        return 50 + 20 * (np.cos(p[0] / 1e6) - p[0] / 1e7 + (p[1] / 1e6 - 5) ** 2)

    with pytest.warns(pb.RDifferenceWarning):
        fit = pb.optim([2e6, 0], wells, method="L-BFGS-B", upper=[math.inf, 3e6])
    np.testing.assert_allclose(fit.par, [1e6 * (math.pi + math.asin(0.1)), 3e6], rtol=1e-5)


@pytest.mark.parametrize("control", [{"maxit": 20}, {"reltol": 1e-4}, {"abstol": 1e4}])
def test_a_stop_that_the_user_asked_for_stays(control):
    fit, departures = watched(pb.optim, [0, 1], normal_loss, x=incomes(), control=control)
    assert fit.par[0] < 1e4
    assert not departures


def test_probes_leave_the_stream_where_r_does_and_survive_errors():
    x = incomes()

    def loss(p):
        pb.runif()
        if p[1] > 0 and p[0] > 50711:
            raise RuntimeError
        return normal_loss(p, x)

    fit, departures = watched(pb.optim, [0, 1], loss)
    after = pb.runif()
    incomes()
    watched(prepare([0, 1], loss, None, "Nelder-Mead", None, None, None, False, {}).minimise)
    assert (len(departures), pb.runif()) == (1, after)
    assert fit.par[0] == pytest.approx(x.mean(), rel=1e-4)


def test_noise_and_an_optimum_at_infinity_are_not_chased():
    pb.set_seed(2)
    x = np.array([-2.0, -1, 1, 2])
    for fn in (
        lambda p: rosenbrock(p) + pb.runif() / 10,
        lambda b: np.logaddexp(0, -np.sign(x) * (b[0] + b[1] * x)).sum(),
    ):
        for method in METHODS:
            assert not watched(pb.optim, [0, 0], fn, method=method)[1]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("model", [likelihoods.normal, likelihoods.logistic, likelihoods.linear])
def test_healthy_fits_make_rs_calls(method, model):
    for seed in range(5):
        case = model(np.random.default_rng(seed), 1)
        lower = case.lower if method == "L-BFGS-B" else None
        assert_as_in_r(case.starts[-1], case.fn, None, method, lower, hessian=True)


@pytest.mark.parametrize(
    ("method", "gr"),
    [
        ("Nelder-Mead", None),
        ("BFGS", None),
        ("BFGS", rosenbrock_slope),
        ("L-BFGS-B", rosenbrock_slope),
    ],
)
def test_rosenbrock_makes_rs_calls(method, gr):
    assert_as_in_r([-1.2, 1], rosenbrock, gr, method, hessian=True)


def test_a_chain_of_25_in_a_box_makes_rs_calls():
    def chain(p):
        return (p[0] - 1) ** 2 + 4 * np.sum((p[1:] - p[:-1] ** 2) ** 2)

    assert_as_in_r([3.0] * 25, chain, None, "L-BFGS-B", 2, 4)


@pytest.mark.parametrize(
    ("method", "centre"), [*((name, 2) for name in METHODS), ("Nelder-Mead", 0), ("BFGS", 0)]
)
def test_bowls_make_rs_calls(method, centre):
    assert_as_in_r([5, 1], lambda p: np.sum((p - centre) ** 2), None, method, hessian=True)


def errors(hessian):
    return np.sqrt(np.linalg.inv(hessian).diagonal())


@pytest.mark.parametrize("sd", [1e-6, 1e-3, 0.003, 0.01, 1e6])
def test_standard_errors_in_any_units(sd):
    pb.set_seed(1)
    x = pb.rnorm(250, sd, sd)
    best, right = [x.mean(), x.std()], x.std() / np.sqrt([250, 500])
    fit, _ = watched(pb.optim, best, normal_loss, x=x, hessian=True)
    np.testing.assert_allclose(errors(fit.hessian), right, rtol=0.05)
    np.testing.assert_allclose(
        errors(watched(pb.optimHess, best, normal_loss, x=x)[0]), right, 0.05
    )


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("unit", [1e-6, 1e-2, 1, 1e2, 1e4])
@pytest.mark.parametrize("has_gr", [False, True])
def test_hessians_against_differences_of_the_exact_gradient(model, unit, has_gr):
    case = model(np.random.default_rng(5), unit)
    steps = np.diag(1e-7 * abs(case.best))
    right = [
        np.subtract(case.gr(case.best + h), case.gr(case.best - h)) / (2 * h.sum()) for h in steps
    ]
    ours, _ = watched(pb.optimHess, case.best, case.fn, case.gr if has_gr else None)
    np.testing.assert_allclose(errors(ours), errors(right), rtol=0.05)


@pytest.mark.parametrize("sqrt", [np.sqrt, math.sqrt])
def test_hessian_with_the_optimum_on_a_bound(sqrt):
    def loss(p):
        return 10 + (p[0] - 1) ** 2 + 2 * (p[1] + 1) ** 2 + p[0] * p[1] + 0 * sqrt(p[1])

    with pytest.warns(pb.RDifferenceWarning, match="stay inside.$"):
        fit = pb.optim([0, 1], loss, method="L-BFGS-B", lower=[-5, 0], hessian=True)
    np.testing.assert_allclose(fit.par, [1, 0], atol=1e-6)
    np.testing.assert_allclose(fit.hessian, [[2, 1], [1, 4]], rtol=1e-5)


def test_parscale_does_not_hide_a_hessian_step_that_is_too_long():
    """R's step between gradients is ``ndeps`` in the user's units, whatever ``parscale`` is."""
    pb.set_seed(2)
    x = pb.rnorm(200, 0.002, 0.0015)
    control = {"parscale": [1e-3, 1e-3]}
    with pytest.warns(pb.RDifferenceWarning, match="R's Hessian"):
        hessian = pb.optimHess([x.mean(), x.std()], normal_loss, x=x, control=control)
    errors = np.sqrt(np.linalg.inv(hessian).diagonal())
    np.testing.assert_allclose(errors, x.std() / np.sqrt([200, 400]), rtol=1e-3)


def test_hessian_of_a_likelihood_that_is_zero_on_its_bound():
    def loss(p):
        return -pb.dbinom(0, 20, p[0], log=True)

    fit, _ = watched(pb.optim, 0.5, loss, method="L-BFGS-B", lower=0, upper=0.99, hessian=True)
    assert (fit.par[0], fit.hessian[0, 0]) == (0, pytest.approx(20, rel=0.01))


@pytest.mark.parametrize(("hits", "trials"), [(20, 5000), (2, 5_000_000), (3000, 10**7)])
@pytest.mark.parametrize("log", [False, True])
def test_binomial_likelihood_on_the_unit_interval(hits, trials, log):
    def likelihood(p):
        return pb.dbinom(hits, trials, p, log=log)

    options = {"method": "Brent", "lower": 0, "upper": 1, "control": {"fnscale": -1}}
    found = watched(pb.optimize, likelihood, (0, 1), maximum=True)[0].maximum
    (by_optim,) = watched(pb.optim, 0.5, likelihood, **options)[0].par
    assert [found, by_optim] == pytest.approx([hits / trials] * 2, rel=0.01)


def test_plateau_warns_with_rs_figure_but_a_constant_does_not():
    with pytest.warns(pb.RDifferenceWarning, match="x = 0.99993"):
        pb.optimize(lambda p: pb.dbinom(20, 5000, p), (0, 1), maximum=True)
    assert pb.optimize(lambda p: 1, (0, 1)).minimum == pytest.approx(0.99993, abs=1e-5)


@pytest.mark.parametrize(("mean", "sd"), [(170, 7), (-1e6, 1e4), (1e6, 100), (0, 1e-6), (5, 0.01)])
@pytest.mark.parametrize("limit", [math.inf, 1e8])
def test_normal_density_anywhere_on_the_line(mean, sd, limit):
    with pytest.warns(pb.RDifferenceWarning, match="R gives"):
        found = pb.integrate(pb.dnorm, -limit, limit, mean=mean, sd=sd)
    assert found.value == pytest.approx(1, rel=1e-8)


@pytest.mark.parametrize(
    ("f", "lower", "upper", "value"),
    [
        (lambda x: pb.dnorm(x) + pb.dnorm(x, 170, 7), -math.inf, math.inf, 2),
        (lambda x: x * pb.dnorm(x, 170, 7), math.inf, 0, -170),
        (lambda x: pb.dnorm(x, 2), -2e3, 2e3, 1),
        (lambda x: pb.dunif(x, 100, 101), 0, math.inf, 1),
        (lambda p: p**20 * (1 - p) ** 4980, 0, 1, 1 / (5001 * math.comb(5000, 20))),
    ],
)
def test_missed_mass_of_other_shapes(f, lower, upper, value):
    assert watched(pb.integrate, f, lower, upper)[0].value == pytest.approx(value, rel=1e-6, abs=0)


@pytest.mark.parametrize(
    ("f", "lower", "upper", "value"),
    [
        (
            lambda x: pb.dt(x, 1.897),
            -3.0296,
            32.7775,
            pb.pt(32.7775, 1.897) - pb.pt(-3.0296, 1.897),
        ),
        (lambda x: pb.dgamma(x, 2.713, 0.19081), 0, math.inf, 1),
        (lambda x: pb.dbeta(x, 1.0279846997890845, 54.10667913613531), 0, 1, 1),
    ],
)
def test_quadrature_rules_that_agree_by_chance(f, lower, upper, value):
    with pytest.warns(pb.RDifferenceWarning, match="R gives"):
        found = pb.integrate(lambda x: 1e-9 * f(x), lower, upper)
    assert found.value == pytest.approx(1e-9 * value, rel=1e-8, abs=0)


@pytest.mark.parametrize(("low", "high"), [(1.25, 3.75), (3.31, 5.46), (4.99, 7.37)])
def test_the_second_look_cuts_at_jumps(low, high):
    found = watched(pb.integrate, lambda x: pb.dunif(x, low, high), 0, 10)[0]
    assert found.value == pytest.approx(1, rel=1e-9)


def test_a_tail_that_begins_far_out():
    found = watched(pb.integrate, lambda x: x**-2.0, 1e30, math.inf)[0]
    assert found.value == pytest.approx(1e-30, rel=1e-6, abs=0)


@pytest.mark.parametrize("f", [lambda x: x * x * np.sin(5 * x), lambda x: np.sign(x) + 2])
def test_an_odd_function_takes_one_call(f):
    calls = []
    pb.integrate(lambda x: calls.append(1) or f(x), -np.pi, np.pi)
    assert len(calls) == 1


def test_an_error_names_the_points_that_f_was_given():
    def shifts_and_fails(x):
        x -= 5
        raise KeyError

    with pytest.raises(KeyError, match=r"x = \[0.5, "):
        pb.integrate(shifts_and_fails, 0, 1)


def test_brent_refuses_an_interval_without_width():
    with pytest.raises(pb.PybootError, match="below upper"):
        pb.optim([1], lambda p: p[0] ** 2, method="Brent", lower=1, upper=1)


@pytest.mark.parametrize("f", [lambda x: x**-0.9, np.log, np.sqrt, lambda x: abs(x - 0.3)])
def test_singularities_and_kinks_make_rs_calls(f):
    calls = []
    found = pb.integrate(lambda x: calls.append(1) or f(x), 0, 1)
    assert len(calls) == 2 * found.subdivisions - 1


@pytest.mark.parametrize(
    "f", [pb.dnorm, pb.dcauchy, lambda x: x * pb.dnorm(x), lambda x: x * x * pb.dnorm(x)]
)
@pytest.mark.parametrize(("lower", "upper"), [(-1, 1), (0, 200), (0, math.inf), (-math.inf, 2)])
def test_healthy_integrals_make_rs_calls(f, lower, upper):
    calls = []
    found = pb.integrate(lambda x: calls.append(1) or f(x), lower, upper)
    assert len(calls) == 2 * found.subdivisions - 1


def test_a_valley_that_leads_to_infinity_is_not_called_an_optimum():
    def valley(p):
        return 100 + 50 / np.log(2 + abs(p[0]) / 1e7) + (p[1] - 1) ** 2

    with pytest.warns(pb.RDifferenceWarning, match="may have no optimum"):
        assert pb.optim([1.0, 0.0], valley, method="BFGS").convergence == 1
