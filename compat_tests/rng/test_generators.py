"""Each generator against R, to the bit, with the state that it leaves."""

import numpy as np
import pytest

import pyboot as pb
from compat_tests.rng.helpers import r_call
from pyboot import bridge
from tests.rng.helpers import CASES, GRID, label

pytestmark = pytest.mark.filterwarnings("ignore:NAs produced")


@pytest.mark.parametrize(("function", "parameters"), CASES, ids=label)
def test_every_branch(r, function, parameters):
    draw = getattr(pb, function)
    code = r_call(function, 10_000, **parameters)
    r.assert_matches(lambda: draw(10_000, **parameters), code, rtol=0, seed=2024)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("function", "parameters"),
    [
        ("rgamma", {"shape": 1}),
        ("rbinom", {"size": 500, "prob": 0.2}),
        ("rpois", {"lambda_": 10}),
        ("rhyper", {"m": 400, "n": 400, "k": 400}),
    ],
    ids=label,
)
def test_final_acceptance_steps_that_few_draws_reach(r, function, parameters):
    draw = getattr(pb, function)
    code = r_call(function, 500_000, **parameters)
    r.assert_matches(lambda: draw(500_000, **parameters), code, rtol=0, seed=3)


@pytest.mark.parametrize(("size", "prob"), [(6e8, 0.5), (1e9, 0.3), (2**31 - 2, 0.6)])
def test_binomial_draws_are_rs_until_it_keeps_one_too_far_out(r, size, prob):
    theirs = r.eval(r_call("rbinom", 1500, size, prob), seed=6)
    pb.set_seed(6)
    with pytest.warns(pb.RDifferenceWarning, match="too wide"):
        first = np.flatnonzero(pb.rbinom(1500, size, prob) != theirs)[0]
    assert abs(theirs[first] - size * prob) > 46340
    pb.set_seed(6)
    assert pb.rbinom(first, size, prob).tolist() == theirs[:first].tolist()  # with no warning


@pytest.mark.parametrize("function", GRID)
def test_one_draw_at_a_time(r, function):
    draw, rows = getattr(pb, function), GRID[function][:3]
    code = f"c(replicate(50, c({', '.join(r_call(function, 1, **row) for row in rows)})))"
    r.assert_matches(lambda: [draw(**row) for _ in range(50) for row in rows], code, rtol=0, seed=5)


@pytest.mark.parametrize(
    ("function", "parameters"),
    [
        ("rbinom", {"size": 2**31 - 1, "prob": 0.4}),
        ("rbinom", {"size": 1e12, "prob": 0.7}),
        ("rbinom", {"size": 1e15, "prob": 1e-14}),
        ("rhyper", {"m": 3e9, "n": 5e9, "k": 40}),
        ("rhyper", {"m": 700, "n": 5e9, "k": 3e9}),
    ],
    ids=label,
)
def test_counts_beyond_32_bits(r, function, parameters):
    draw = getattr(pb, function)
    code = r_call(function, 200, **parameters)
    r.assert_matches(lambda: draw(200, **parameters), code, rtol=0, seed=8)


@pytest.mark.parametrize("n", [0, 2.9, [7, 7, 7], [4], []], ids=str)
def test_number_of_draws(r, n):
    r.assert_matches(lambda: pb.runif(n), r_call("runif", n), rtol=0, seed=1)


def test_matrix_parameters_are_read_by_column(r):
    code = "rnorm(8, rbind(c(1, 20, 300), c(4, 50, 600)))"
    r.assert_matches(lambda: pb.rnorm(8, [[1, 20, 300], [4, 50, 600]]), code, rtol=0, seed=1)


@pytest.mark.parametrize("size", [0, 1, 12, 5000])
@pytest.mark.parametrize(
    "prob", [[1], [0.2, 0.3, 0.5], [0, 3, 0, 1, 0], [1, 1e-20, 1e-20], [0.1] * 30], ids=str
)
def test_rmultinom(r, size, prob):
    code = r_call("rmultinom", 500, size, prob)
    r.assert_matches(lambda: pb.rmultinom(500, size, prob), code, rtol=0, seed=3)


MVRNORM = "MASS::mvrnorm(50, mu, sigma, empirical = empirical)"
NEAR_ZERO = 1e-10  # draws near zero are differences of larger terms


def normal_case(p, empirical):
    """The draw in Python, and the variables of `MVRNORM`."""
    with pb.with_seed(p):
        root = pb.sample(9, p * (p + 2), replace=True).reshape(p, -1) - 5
    sigma, mu = (root @ root.T).astype(float), [float(k) for k in range(p)]
    variables = {"mu": mu, "sigma": sigma, "empirical": empirical}
    return lambda: pb.mvrnorm(50, mu, sigma, empirical=empirical), variables


@pytest.mark.parametrize("empirical", [False, True])
@pytest.mark.parametrize("p", [1, 2])
def test_mvrnorm(r, p, empirical):
    draw, variables = normal_case(p, empirical)
    r.assert_matches(draw, MVRNORM, atol=NEAR_ZERO, seed=4, **variables)


@pytest.mark.parametrize("empirical", [False, True])
@pytest.mark.parametrize("p", [3, 6, 12, 40])
def test_mvrnorm_along_each_principal_axis(r, p, empirical):
    """R's eigenvector signs change with the processor, so a recording must not depend on them."""
    draw, variables = normal_case(p, empirical)
    axes = np.linalg.eigh(variables["sigma"]).eigenvectors

    def scores():
        along = (draw() - variables["mu"]) @ axes
        return along * np.sign(along[0])

    code = (
        f"along <- sweep({MVRNORM}, 2, mu) %*% eigen(sigma)$vectors[, length(mu):1]\n"
        "sweep(along, 2, sign(along[1, ]), '*')"
    )
    r.assert_matches(scores, code, atol=NEAR_ZERO, seed=4, **variables)


@pytest.mark.requires_r
@pytest.mark.parametrize("empirical", [False, True])
@pytest.mark.parametrize("p", [3, 4])
def test_mvrnorm_has_the_signs_of_r_on_this_processor(p, empirical):
    draw, variables = normal_case(p, empirical)
    bridge.assert_matches_r(draw, MVRNORM, atol=NEAR_ZERO, seed=4, **variables)


@pytest.mark.parametrize(
    "sigma",
    [[[1, 0], [0, 1]], [[1, 0.5], [0.5, 1]], [[1, -0.9], [-0.9, 1]], [[4, 0], [0, 0]]],
    ids=str,
)
def test_one_mvrnorm_draw_is_a_named_vector(r, sigma):
    code = f"MASS::mvrnorm(1, c(a = 1, b = 2), matrix({r_call('c', *sigma)}, 2))"
    r.assert_matches(lambda: pb.mvrnorm(1, {"a": 1, "b": 2}, sigma), code, seed=6)


@pytest.mark.parametrize(
    ("model", "options"),
    [
        ({}, {}),
        ({"ar": 0.7}, {}),
        ({"ar": -0.999}, {"sd": 3}),
        ({"ar": [0.8897, -0.4858], "ma": [-0.2279, 0.2488]}, {"sd": 0.42}),
        ({"ar": [0.5, 0.1, -0.3, 0.0]}, {}),
        ({"ma": [0.4, 0.3, -2]}, {"n_start": 10}),
        ({"order": [1, 1, 0], "ar": 0.7}, {}),
        ({"order": [0, 2, 1], "ma": 0.2}, {"mean": 1}),
        ({"ar": 0.5}, {"n_start": 3, "start_innov": [1, 2, 3, 4]}),
        ({"ar": 0.5}, {"innov": list(range(60))}),
    ],
    ids=str,
)
def test_arima_sim(r, model, options):
    code = f"c({r_call('arima_sim', model, 50, **options)})"
    r.assert_matches(lambda: pb.arima_sim(model, 50, **options), code, rtol=0, seed=9)


def test_arima_sim_with_other_innovations(r):
    code = "c(arima.sim(list(ar = 0.5), 20, rand.gen = rt, df = 5))"
    r.assert_matches(lambda: pb.arima_sim({"ar": 0.5}, 20, pb.rt, df=5), code, rtol=0, seed=2)
    code = "c(arima.sim(list(ar = 0.5), 20, innov = rexp(20)))"
    r.assert_matches(
        lambda: pb.arima_sim({"ar": 0.5}, 20, innov=lambda: pb.rexp(20)), code, rtol=0, seed=2
    )
