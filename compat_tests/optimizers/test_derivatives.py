"""grad, jacobian and hessian against numDeriv."""

import numpy as np
import pytest

import pyboot as pb

SETUP = """library(numDeriv)
    f <- function(x) sum(seq_along(x) * (exp(x) - x)) / length(x)
    g <- function(x) seq_along(x) * (exp(x) - 1) / length(x)
    wave <- function(x) sin(10 * x) - exp(-x)
    """


def f(x):
    return np.sum(np.arange(1, len(x) + 1) * (np.exp(x) - x)) / len(x)


def g(x):
    return np.arange(1, len(x) + 1) * (np.exp(x) - 1) / len(x)


def wave(x):
    return np.sin(10 * x) - np.exp(-x)


def both(x):
    return np.concatenate([np.sin(x), np.cos(x)])


def left_only(x):
    return np.sin(x).sum() if x[0] <= 0 else np.nan


TURN = np.arange(11) * 2 * np.pi / 10
CASES = {
    "grad(sin, pi)": lambda: pb.grad(np.sin, np.pi),
    "grad(sin, 0:10 * 2 * pi / 10)": lambda: pb.grad(np.sin, TURN),
    "grad(function(x) sum(sin(x)), 0:10 * 2 * pi / 10)": lambda: pb.grad(
        lambda x: np.sin(x).sum(), TURN
    ),
    "grad(wave, 2.04)": lambda: pb.grad(wave, 2.04),
    "grad(wave, 1:10, 'complex')": lambda: pb.grad(wave, range(1, 11), "complex"),
    "grad(wave, 1:3, 'simple', c(1, -1, NA))": lambda: pb.grad(
        wave, [1, 2, 3], "simple", [1, -1, None]
    ),
    "grad(f, rnorm(100))": lambda: pb.grad(f, pb.rnorm(100)),
    "grad(f, rnorm(9), 'complex')": lambda: pb.grad(f, pb.rnorm(9), "complex"),
    "grad(f, rnorm(3), side = c(1, NA, -1))": lambda: pb.grad(f, pb.rnorm(3), side=[1, None, -1]),
    "grad(function(x) if (x[1] <= 0) sum(sin(x)) else NA, c(0, 0), side = c(-1, 1))": lambda: (
        pb.grad(left_only, [0, 0], side=[-1, 1])
    ),
    "grad(exp, 1, method.args = list(v = 3, d = 0.5, r = 2))": lambda: pb.grad(
        np.exp, 1, method_args={"v": 3, "d": 0.5, "r": 2}
    ),
    "jacobian(function(x) c(sin(x), cos(x)), 0:1 * 2 * pi)": lambda: pb.jacobian(both, TURN[::10]),
    "jacobian(g, rnorm(5))": lambda: pb.jacobian(g, pb.rnorm(5)),
    "jacobian(g, rnorm(5), 'complex')": lambda: pb.jacobian(g, pb.rnorm(5), "complex"),
    "jacobian(g, rnorm(5), 'simple')": lambda: pb.jacobian(g, pb.rnorm(5), "simple"),
    "hessian(f, rnorm(5))": lambda: pb.hessian(f, pb.rnorm(5)),
    "hessian(f, rnorm(5), 'complex')": lambda: pb.hessian(f, pb.rnorm(5), "complex"),
    "hessian(wave, 0.7, method.args = list(r = 6))": lambda: pb.hessian(
        wave, 0.7, method_args={"r": 6}
    ),
}


@pytest.mark.parametrize("code", CASES)
def test_help_pages(r, code):
    # A difference over a step of 1e-6 magnifies the last bit of the function a million times.
    r.assert_matches(CASES[code], SETUP + code, seed=3, rtol=1e-7, atol=1e-7)


@pytest.mark.parametrize("name", ["grad", "jacobian", "hessian"])
def test_the_points_are_rs_and_in_its_order(r, name):
    seen = []
    getattr(pb, name)(lambda x: seen.extend(x) or x[0] * x[0] * x[1] + x[1] * x[1], [1.3, -2.1])
    code = f"""seen <- NULL
        numDeriv::{name}(function(x) {{seen <<- c(seen, x); x[1]^2 * x[2] + x[2]^2}}, c(1.3, -2.1))
        seen"""
    r.assert_matches(seen, code, rtol=1e-15)


@pytest.mark.parametrize("seed", range(4))
def test_the_information_of_a_gamma_sample(r, seed):
    def ours():
        x = pb.rgamma(60, 3, 0.2)
        return pb.hessian(lambda p, x_: -pb.sum(pb.dgamma(x_, *p, log=True)), [3, 0.2], x_=x)

    code = """x <- rgamma(60, 3, 0.2)
        numDeriv::hessian(function(p) -sum(dgamma(x, p[1], p[2], log = TRUE)), c(3, 0.2))"""
    r.assert_matches(ours, code, seed=seed, rtol=1e-9)


def test_the_warning_has_rs_figure(r):
    in_r = r.eval("numDeriv::hessian(function(m) log1p((m - 1000)^2), 1000)[1]")
    with pytest.warns(pb.RDifferenceWarning, match=f"{in_r:.7g} for 2"):
        pb.hessian(lambda m: np.log1p((m - 1000) ** 2), 1000)
