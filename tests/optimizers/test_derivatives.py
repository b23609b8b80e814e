"""Numerical derivatives against closed forms, in any units."""

import math
import warnings

import numpy as np
import pytest

import pyboot as pb

Z = pb.qnorm((np.arange(40) + 0.3) / 40)


@pytest.mark.parametrize("unit", [1e-9, 1e-5, 1, 1e8])
@pytest.mark.parametrize("origin", [0, 3e-5, 1, 1e6])
def test_a_normal_likelihood_in_any_units(unit, origin):
    x, at = unit * (origin + Z), [unit * origin, unit * 1.2]
    z = (x - at[0]) / at[1]

    def minus_loglik(p):
        return -np.sum(pb.dnorm(x, *p, log=True))

    with warnings.catch_warnings(action="ignore", category=pb.RDifferenceWarning):
        slopes, matrix = pb.grad(minus_loglik, at), pb.hessian(minus_loglik, at)
    np.testing.assert_allclose(slopes * at[1], [-z.sum(), 40 - z @ z], rtol=1e-3)
    exact = [[40, 2 * z.sum()], [2 * z.sum(), 3 * z @ z - 40]]
    np.testing.assert_allclose(matrix * at[1] ** 2, exact, atol=0.04)


@pytest.mark.parametrize(
    ("derive", "func", "x", "exact"),
    [
        (pb.grad, np.log, 1e-6, 1e6),
        (pb.grad, math.log, 1e-6, 1e6),
        (pb.grad, np.log, [1e-7, 2, 1e9], [1e7, 0.5, 1e-9]),
        (pb.grad, lambda x: np.exp(-((x - 1e9) ** 2)), 1e9 + 0.5, -math.exp(-0.25)),
        (pb.grad, lambda x: 1e13 + x, 0.001, 1),
        (pb.grad, np.sin, 1e6, math.cos(1e6)),
        (pb.jacobian, lambda p: [1 / p[0], p[0] * p[1]], [2e-6, 3], [[-2.5e11, 0], [3, 2e-6]]),
        (pb.hessian, lambda p: np.log(1 - p), 0.95, [[-400]]),
        (pb.hessian, lambda p: 1e4 + p**2, 2e-5, [[2]]),
        (pb.hessian, lambda p: np.log(1 - p.sum()), [0.47, 0.47], np.full((2, 2), -1 / 0.06**2)),
    ],
)
def test_steps_that_do_not_suit_are_replaced(derive, func, x, exact):
    with pytest.warns(pb.RDifferenceWarning, match="R's steps do not suit"):
        np.testing.assert_allclose(derive(func, x), exact, rtol=1e-5)


def test_steps_that_the_user_sets_are_kept():
    assert pb.grad(np.sin, 1e6, method_args={"d": 1e-3}) != pytest.approx(math.cos(1e6), abs=0.1)


@pytest.mark.parametrize(("derive", "calls"), [(pb.grad, 17), (pb.jacobian, 17), (pb.hessian, 26)])
def test_an_optimum_needs_no_more_calls_than_rs(derive, calls):
    seen = []
    derive(lambda p: seen.append(p) or 70 + np.sum((p - [1, 2]) ** 2), [1, 2])
    assert len(seen) == calls


def test_a_search_leaves_the_stream_where_r_would():
    pb.set_seed(1)
    with warnings.catch_warnings(action="ignore"):
        pb.grad(lambda x: x + pb.runif(1)[0], 1)
    following = pb.runif(1)[0]
    pb.set_seed(1)
    assert following == pb.runif(10)[-1]


def test_names_and_extra_arguments_reach_the_function():
    slopes = pb.grad(lambda p, k: k * p["a"] * p["b"], {"a": 2, "b": 5}, k=3)
    np.testing.assert_allclose(slopes, [15, 6])


def test_a_function_that_changes_its_argument_does_no_harm():
    def spoiling(p):
        p *= 2
        return p.sum()

    np.testing.assert_allclose(pb.grad(spoiling, [1, 2]), [2, 2])


def test_the_edge_of_a_domain():
    def half(x):
        return x * x + x if x >= 0 else np.nan

    with pytest.raises(pb.PybootError, match="side="):
        pb.grad(half, 0)
    assert pb.grad(half, 0, side=1) == pytest.approx(1, rel=1e-4)
    with pytest.warns(pb.PybootWarning, match="are NaN"):
        assert np.isnan(pb.hessian(half, 0)).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pb.grad(lambda p: [1, 2, 3], [1, 2]), "use jacobian"),
        (lambda: pb.hessian(np.sin, [1, 2]), "sum the terms"),
        (lambda: pb.grad(abs, 1, "complex"), "complex numbers"),
        (lambda: pb.grad(np.sin, 1, method_args={"esp": 1}), "'eps'"),
        (lambda: pb.grad(np.sin, [1, 2], side=[1]), "each of the 2"),
        (lambda: pb.grad(np.sin, np.nan), "finite"),
    ],
)
def test_mistakes(call, message):
    with pytest.raises(pb.PybootError, match=message):
        call()
