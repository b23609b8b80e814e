"""sample and replicate against R."""

import numpy as np
import pytest

import pyboot as pb
from compat_tests.rng.helpers import r_call

pytestmark = pytest.mark.filterwarnings("ignore:non-uniform")


@pytest.fixture(
    params=[
        (k, s) for k in ("Mersenne-Twister", "L'Ecuyer-CMRG") for s in ("Rejection", "Rounding")
    ],
    ids="-".join,
)
def check(request, r):
    """Compare a call of sample_int under each pair of kinds."""
    kind, sample_kind = request.param

    def compare(*arguments, **options):
        def draw():
            pb.set_seed(11, kind, sample_kind=sample_kind)
            return pb.sample_int(*arguments, **options)

        seeding = r_call("set_seed", 11, kind, sample_kind=sample_kind)
        code = f"{seeding}; {r_call('sample_int', *arguments, **options)}"
        r.assert_matches(draw, code, rtol=0, seed=1)

    return compare


@pytest.mark.parametrize(
    "n",
    [
        1,
        2,
        10,
        2**15,
        2**15 + 1,
        2**16 + 1,
        2**31 - 1,
        2**31,
        2**31 + 1,
        2**47 + 1,
        2**50 + 1,
        4.5e15,
    ],
)
def test_with_replacement(check, n):
    check(n, 10_000, True)


@pytest.mark.parametrize(
    ("n", "size"),
    [
        *[(0, 0), (1, 1), (9, 1), (10, 10), (150, 0.7 * 143), (70_000, 10_000)],
        *[(10**7, 10_000), (10**7 + 1, 10_000), (2**31 + 5, 10_000), (1e15, 10_000)],
    ],
)
def test_without_replacement(check, n, size):
    check(n, size)


@pytest.mark.parametrize(("n", "use_hash"), [(2000, True), (10**7 + 1, False)])
def test_use_hash(check, n, use_hash):
    check(n, 1000, useHash=use_hash)


WEIGHTS = {
    "one": [2],
    "few": [0.2, 0.5, 0.3],
    "equal": [1] * 37,
    "ties and zeros": [k % 4 for k in range(90)],
    "200 likely": [1 + k % 3 for k in range(200)],
    "201 likely": [1 + k % 3 for k in range(201)],
    "201 equal": [1] * 201,
    "many, few likely": [1000 if k % 9 == 0 else 1 for k in range(900)],
    "many with zeros": [k * k % 17 for k in range(1000)],
}


@pytest.mark.parametrize("name", WEIGHTS)
def test_weights(check, name):
    prob = WEIGHTS[name]
    check(len(prob), 10_000, True, prob)
    check(len(prob), int(np.count_nonzero(prob)), False, prob)
    check(len(prob), 1, False, prob)


def test_populations(r):
    r.assert_matches(lambda: pb.sample(list("abcde")), "sample(letters[1:5])", seed=1)
    r.assert_matches(lambda: pb.sample(range(-4, 20, 3)), "sample(seq(-4, 19, 3))", seed=1)
    r.assert_matches(
        lambda: pb.sample({"a": 1, "b": 5, "c": 2}), "sample(c(a=1, b=5, c=2))", seed=4
    )
    matrix = np.arange(6.0).reshape(2, 3)
    r.assert_matches(lambda: pb.sample(matrix), "sample(m)", seed=1, m=matrix)


@pytest.mark.parametrize(
    ("expr", "code"),
    [
        (pb.rnorm, "rnorm(1)"),
        (lambda: pb.rnorm(1), "rnorm(1)"),
        (lambda: pb.rnorm(3), "rnorm(3)"),
        (lambda: pb.runif() < 0.5, "runif(1) < 0.5"),
        (lambda: {"a": pb.rnorm()}, "c(a = rnorm(1))"),
        (lambda: (pb.rnorm(2), pb.rpois(1, 3), 7), "c(rnorm(2), rpois(1, 3), 7)"),
        (lambda: pb.rnorm(6).reshape(3, 2).T, "matrix(rnorm(6), 2)"),
        (lambda: pb.sample(["H", "T"], 1), 'sample(c("H", "T"), 1)'),
    ],
)
def test_replicate(r, expr, code):
    r.assert_matches(lambda: pb.replicate(4, expr), f"replicate(4, {code})", rtol=0, seed=1)


def test_replicate_flattens_matrices_on_request(r):
    r.assert_matches(
        lambda: pb.replicate(4, lambda: pb.rnorm(6).reshape(3, 2).T, simplify=True),
        "replicate(4, matrix(rnorm(6), 2), simplify = TRUE)",
        rtol=0,
        seed=1,
    )
