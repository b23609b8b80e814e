"""What must equal R's whatever the last bit of the platform's exp and log."""

import numpy as np
import pytest

import pyboot as pb
from compat_tests.rng.helpers import r_call
from tests.rng.helpers import GRID


@pytest.mark.filterwarnings("ignore:NAs produced")
@pytest.mark.parametrize("function", GRID)
def test_each_generator_keeps_in_step(r, function):
    draw, rows = getattr(pb, function), GRID[function]
    code = f"c({', '.join(r_call(function, 300, **row) + '[300]' for row in rows)})"
    r.assert_matches(lambda: [draw(300, **row)[-1] for row in rows], code, rtol=1e-12, seed=7)


@pytest.mark.parametrize("kind", ["Mersenne-Twister", "L'Ecuyer-CMRG"])
@pytest.mark.parametrize("function", ["runif", "rexp"])
def test_draws_without_a_logarithm_have_rs_bits(r, function, kind):
    def draw():
        pb.set_seed(5, kind)
        return getattr(pb, function)(5000)

    r.assert_matches(draw, f"{r_call('set_seed', 5, kind)}; {function}(5000)", rtol=0, seed=1)


def test_rmultinom_of_a_fair_die(r):
    code = "rmultinom(200, 100, rep(1 / 6, 6))"
    r.assert_matches(lambda: pb.rmultinom(200, 100, [1 / 6] * 6), code, rtol=0, seed=1)


@pytest.mark.parametrize("n", [3, 150, 1000])
@pytest.mark.parametrize("name", ["sum", "mean", "var", "sd"])
def test_sums_have_rs_bits(r, name, n):
    def summaries():
        centred = (pb.rexp(40 * n) - 1) / 3
        rows = np.concatenate([centred, centred + 1e6]).reshape(-1, n)
        return np.array([getattr(pb, name)(row) for row in rows])

    code = f"""centred <- (rexp({40 * n}) - 1) / 3
    apply(matrix(c(centred, centred + 1e6), {n}), 2, {name})"""
    r.assert_matches(summaries, code, rtol=0, seed=n)
