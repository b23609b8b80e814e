"""mvtnorm's draws and densities."""

import numpy as np
import pytest

import pyboot as pb

HELP = np.array([[4.0, 2], [2, 3]])


def covariance(p):
    """Whole numbers, so that the matrix has the same bits on every platform."""
    with pb.with_seed(p):
        x = pb.sample(9, p * (p + 3), replace=True).reshape(-1, p) - 5.0
    return x.T @ x


SIGMAS = {
    "help page": HELP,
    "one": np.array([[2.5]]),
    "tied eigenvalues": np.eye(6) + 1,
    "autoregressive": 1 / 2.0 ** abs(np.subtract.outer(range(8), range(8))),
    **{f"{p} variables": covariance(p) for p in (3, 5, 12, 40, 90)},
}


@pytest.mark.parametrize("method", ["eigen", "svd", "chol"])
@pytest.mark.parametrize("name", SIGMAS)
def test_draws(r, name, method):
    sigma = SIGMAS[name]
    mean = np.arange(len(sigma)) + 1.0
    r.assert_matches(
        lambda: pb.rmvnorm(2, mean, sigma, method),
        "mvtnorm::rmvnorm(2, mean, as.matrix(sigma), method)",
        atol=1e-11,  # sums of terms of both signs
        seed=len(sigma),
        mean=mean,
        sigma=sigma,
        method=method,
    )


CALLS = {
    "rmvnorm(3, c(a = 1, b = 2))": lambda: pb.rmvnorm(3, {"a": 1, "b": 2}),
    "rmvnorm(1, sigma = cov(cars))": lambda: pb.rmvnorm(1, sigma=pb.cov(pb.data("cars"))),
    "rmvnorm(3, sigma = s, pre0.9_9994 = TRUE)": lambda: pb.rmvnorm(3, None, HELP, "eigen", True),
    "rmvnorm(3, sigma = s, rnorm = function(n) rt(n, 3))": lambda: pb.rmvnorm(
        3, sigma=HELP, rnorm=lambda n: pb.rt(n, 3)
    ),
    "colMeans(rmvnorm(500, 1:2, s))": lambda: pb.mean(pb.rmvnorm(500, [1, 2], HELP), axis=0),
    "dmvnorm(c(0, 0))": lambda: pb.dmvnorm([0, 0]),
    "dmvnorm(c(0, 0), c(1, 1))": lambda: pb.dmvnorm([0, 0], [1, 1]),
    "dmvnorm(rmvnorm(9, 1:2, s), sigma = s)": lambda: pb.dmvnorm(
        pb.rmvnorm(9, [1, 2], HELP), sigma=HELP
    ),
    "dmvnorm(rbind(c(NA, 1), c(0, Inf), c(90, 0)), log = TRUE)": lambda: pb.dmvnorm(
        [[np.nan, 1], [0, np.inf], [90, 0]], log=True
    ),
    "dmvnorm(mtcars, colMeans(mtcars), cov(mtcars), TRUE)": lambda: pb.dmvnorm(
        cars := pb.data("mtcars"), cars.mean(), pb.cov(cars), True
    ),
}


@pytest.mark.parametrize("call", CALLS)
def test_arguments(r, call):
    r.assert_matches(CALLS[call], f"library(mvtnorm); {call}", seed=len(call), s=HELP)


@pytest.mark.parametrize("method", ["eigen", "svd", "chol"])
def test_singular_sigma(r, method):
    x = np.array([[1.0, 2, 0], [3, 1, 1]])
    r.assert_matches(
        lambda: pb.rmvnorm(3, sigma=x.T @ x, method=method),
        "suppressWarnings(mvtnorm::rmvnorm(3, sigma = crossprod(x), method = method))",
        atol=1e-6,  # the root of an eigenvalue that is 0 but for rounding
        seed=5,
        x=x,
        method=method,
    )


def test_rs_cholesky_draws_are_wrong_two_ranks_short(r):
    x = np.array([[1.0, 2, 0, -1], [3, 1, 1, 2]])
    code = "set.seed(1); suppressWarnings(cov(mvtnorm::rmvnorm(9999, , crossprod(x), 'chol')))"
    assert np.abs(r.eval(f"round({{{code}}})", x=x) - x.T @ x).max() > 20
    pb.set_seed(1)
    with pytest.warns(pb.RDifferenceWarning, match="by up to 29"):
        draws = pb.rmvnorm(9999, sigma=x.T @ x, method="chol")
    np.testing.assert_allclose(np.cov(draws.T), x.T @ x, atol=0.4)


@pytest.mark.parametrize("method", ["eigen", "svd", "chol"])
def test_indefinite_sigma(r, method):
    sigma = np.array([[1, 0.9, -0.5], [0.9, 1, 0.9], [-0.5, 0.9, 1]])
    code = "suppressWarnings(mvtnorm::rmvnorm(3, sigma = sigma, method = method))"
    with pytest.warns(pb.PybootWarning, match="positive semidefinite"):
        r.assert_matches(
            lambda: pb.rmvnorm(3, None, sigma, method), code, seed=6, sigma=sigma, method=method
        )
