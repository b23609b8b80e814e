"""Seeds, kinds and states against R, and random sequences of calls in both languages.

PYBOOT_DIFFERENTIAL_RUNS=2000 runs that many more sequences, against live R.
"""

import os
import random

import numpy as np
import pytest

import pyboot as pb
from compat_tests.rng.helpers import r_call
from tests.rng.helpers import CASES

pytestmark = pytest.mark.filterwarnings("ignore:NAs produced", "ignore:non-uniform")

KINDS = ["Mersenne-Twister", "L'Ecuyer-CMRG"]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", [0, 1, -1, 2071, 12.9, -12.9, 2**31 - 1, -(2**31) + 1])
def test_seeding(r, seed, kind):
    def draw():
        pb.set_seed(seed, kind)
        return pb.runif(700)

    r.assert_matches(draw, f"{r_call('set_seed', seed, kind)}; runif(700)", rtol=0, seed=1)


@pytest.mark.parametrize("version", ["1.7.0", "3.5.0", "3.5", "3.6.0", "3.10.1", "4.5.3"])
def test_versions(r, version):
    def draw():
        pb.RNGversion(version)
        return pb.sample(20)

    r.assert_matches(draw, f"{r_call('RNGversion', version)}; sample(20)", rtol=0, seed=3)


@pytest.mark.parametrize("jump", ["nextRNGStream", "nextRNGSubStream"])
def test_jumps(r, jump):
    def draw():
        pb.set_seed(77, "L'Ecuyer-CMRG")
        for _ in range(5):
            pb.set_rng_state(getattr(pb, jump)(pb.get_rng_state()))
        return pb.rnorm(5)

    code = f"""set.seed(77, "L'Ecuyer-CMRG")
        for (k in 1:5) assign(".Random.seed", parallel::{jump}(.Random.seed), globalenv())
        rnorm(5)"""
    r.assert_matches(draw, code, rtol=0, seed=1)


def test_a_zero_word_is_not_a_zero_draw(r):
    def draw():
        state = pb.get_rng_state()
        state[1], state[3] = 1, 0
        pb.set_rng_state(state)
        return pb.runif(2)

    code = """assign(".Random.seed", replace(.Random.seed, c(2, 4), 1:0), globalenv()); runif(2)"""
    r.assert_matches(draw, code, rtol=0, seed=1)


# The words that temper to 0, 1, 2^30, 2^31 and 2^32 - 1.
@pytest.mark.parametrize("word", [0, 270681289, 1275170866, -2146426364, 316513203])
def test_exponential_draws_from_extreme_uniforms(r, word):
    def draw():
        state = pb.get_rng_state()
        state[1], state[3] = 1, word
        pb.set_rng_state(state)
        return pb.rexp(2)

    code = """state <- replace(.Random.seed, c(2, 4), as.integer(c(1, word)))
        assign(".Random.seed", state, globalenv())
        rexp(2)"""
    r.assert_matches(draw, code, rtol=0, seed=1, word=word)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("normal_kind", ["Inversion", "Box-Muller"])
@pytest.mark.parametrize("sample_kind", ["Rejection", "Rounding"])
def test_a_state_from_r_continues_here(r, kind, normal_kind, sample_kind):
    start = f"{r_call('set_seed', 5, kind, normal_kind, sample_kind)}; rnorm(4)"
    state = r.eval(
        f'{start}; state <- .Random.seed; RNGkind("default", "default", "default"); state'
    )

    def draw():
        pb.set_rng_state(state)
        return np.concatenate([pb.rnorm(3), pb.sample(9)])

    r.assert_matches(draw, f"{start}; c(rnorm(3), sample(9))", rtol=0, seed=1)


class Choices:
    """Choices that rest on ``random.random`` and arithmetic alone, so are the same everywhere."""

    def __init__(self, seed):
        self.unit = random.Random(seed).random

    def pick(self, options):
        return options[int(self.unit() * len(options))]

    def positive(self):
        return self.unit() * self.pick([0.1, 1, 3, 15, 100, 10_000])

    def count(self):
        return int(self.positive())


def random_parameters(choose):
    white, black = choose.count(), choose.count()
    one, two = [choose.positive()], [choose.positive(), choose.positive()]
    options = [(name, one) for name in ("rexp", "rchisq", "rt", "rpois")]
    options += [(name, two) for name in ("rnorm", "rgamma", "rbeta", "rf", "rweibull", "rlogis")]
    options += [(name, two) for name in ("runif", "rlnorm", "rcauchy")]
    options += [
        ("rgeom", [choose.unit()]),
        ("rbinom", [white, choose.unit()]),
        ("rnbinom", [*one, choose.unit()]),
        ("rhyper", [white, black, int(choose.unit() * (white + black + 1))]),
        ("rmultinom", [white, one + two]),
    ]
    return choose.pick(options)


def random_call(choose):
    """A function's name, its positional arguments and its keywords."""
    size, luck = choose.pick([0, 1, 1, 2, 7, 150, 700]), choose.unit()
    if luck < 0.05:
        kinds = {
            "kind": choose.pick(KINDS),
            "normal_kind": choose.pick(["Inversion", "Box-Muller"]),
            "sample_kind": choose.pick(["Rejection", "Rounding"]),
        }
        chosen = {name: kind for name, kind in kinds.items() if choose.unit() < 0.5}
        return *choose.pick([("RNGkind", []), ("set_seed", [choose.count()])]), chosen
    if luck < 0.25:
        n, replace = choose.pick([1, 5, 64, 250, 40_000, 10**8, 10**12]), choose.unit() < 0.5
        is_weighted = n < 300 and choose.unit() < 0.5
        weights = {"prob": [1 + choose.count() % 9 for _ in range(n)]} if is_weighted else {}
        return "sample_int", [n, size if replace else min(size, n), replace], weights
    if luck < 0.45:
        function, parameters = choose.pick(CASES)
        return function, [], {"nn" if function == "rhyper" else "n": size, **parameters}
    function, parameters = random_parameters(choose)
    return function, [size, *parameters], {}


def random_program(seed):
    """The same hundred calls as a Python function and as R code; each returns all its draws."""
    choose = Choices(seed)
    calls = [random_call(choose) for _ in range(100)]

    def run():
        results = [getattr(pb, name)(*positional, **named) for name, positional, named in calls]
        return np.concatenate([x.ravel("F") for x in results if isinstance(x, np.ndarray)])

    lines = ",\n".join(r_call(name, *positional, **named) for name, positional, named in calls)
    return run, f"unlist(Filter(is.numeric, list({lines})))"


@pytest.mark.parametrize("seed", range(25))
def test_random_sequences_of_calls(r, seed):
    r.assert_matches(*random_program(seed), rtol=0, seed=seed)


@pytest.mark.requires_r
def test_more_random_sequences_live():
    from pyboot import bridge

    for seed in range(25, 25 + int(os.environ.get("PYBOOT_DIFFERENTIAL_RUNS", "10"))):
        run, code = random_program(seed)
        with pb.with_seed(seed, "default", "default", "default"):
            ours = np.concatenate([run(), pb.get_rng_state()])
        theirs = bridge.eval(f"""suppressWarnings({{
            set.seed({seed}, "default", "default", "default")
            draws <- c({code}, replace(as.double(.Random.seed), is.na(.Random.seed), -2^31))
            RNGkind("default", "default", "default")
            draws
        }})""")
        np.testing.assert_array_equal(ours, theirs, err_msg=f"sequence {seed}")
