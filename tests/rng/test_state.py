"""Seeds and states, and the stream under threads, signals and forks."""

import _thread
import os
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import pyboot as pb
from tests.helpers import output_of


@pytest.fixture(autouse=True)
def seeded():
    with pb.with_seed(1):
        yield


@pytest.mark.parametrize("kind", ["Mersenne-Twister", "L'Ecuyer-CMRG"])
@pytest.mark.parametrize("convert", [np.array, list, np.float64])
def test_a_state_restores_the_draws_and_the_kinds(kind, convert):
    pb.set_seed(5, kind, "Box-Muller")
    pb.runif(3)
    state, expected = pb.get_rng_state(), pb.rnorm(5)
    pb.RNGkind("default", "default")
    pb.set_rng_state(convert(state))
    assert pb.RNGkind() == (kind, "Box-Muller", "Rejection")
    assert np.array_equal(pb.rnorm(5), expected)


def test_with_seed_leaves_no_trace_even_after_an_error():
    pb.set_seed(2, normal_kind="Box-Muller")
    expected = pb.rnorm(3)
    pb.set_seed(2)
    first = pb.rnorm()
    with pytest.raises(KeyError), pb.with_seed(9, "L'Ecuyer-CMRG", "Inversion"):
        raise KeyError(pb.rnorm())
    assert [first, *pb.rnorm(2)] == expected.tolist()


def test_choosing_the_rounding_sampler_warns():
    with pytest.warns(pb.PybootWarning, match="non-uniform 'Rounding' sampler"):
        pb.RNGversion("3.5.0")
    pb.set_seed(1)
    assert pb.RNGkind()[2] == "Rounding"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pb.set_seed("1"), "one number"),
        (lambda: pb.set_seed(np.nan), "finite"),
        (lambda: pb.set_seed(2**31), "2147483647"),
        (lambda: pb.set_seed(1, "L'Ecuyer-CMRG", "Ahrens-Dieter"), "'Inversion', 'Box-Muller'"),
        (lambda: pb.RNGkind("Wichmann-Hill"), "'Mersenne-Twister'"),
        (lambda: pb.RNGkind("Marsaglia-Multicarry"), "'Mersenne-Twister'"),
        (lambda: pb.RNGkind(sample_kind="R"), "'Rejection', 'Rounding'"),
        (lambda: pb.RNGversion("1.6.2"), "1.7.0 or later"),
        (lambda: pb.RNGversion("3"), "such as"),
        (lambda: pb.RNGversion(None), "such as"),
        (lambda: pb.set_rng_state(1), "vector"),
        (lambda: pb.with_seed(1, lambda: pb.runif(3)), "Put the code in a block"),
        (lambda: pb.set_rng_state([10403, 0.5]), "32-bit"),
        (lambda: pb.set_rng_state([10403, 624, 1]), "length 626"),
        (lambda: pb.set_rng_state([10400, 1, 2, 3]), "kind"),
        (lambda: pb.set_rng_state([10403, 625] + [1] * 624), "can reach"),
        (lambda: pb.set_rng_state([10403, -1] + [1] * 624), "can reach"),
        (lambda: pb.set_rng_state([10403, 624] + [0] * 624), "can reach"),
        (lambda: pb.set_rng_state([10407, 0, 0, 0, 1, 1, 1]), "can reach"),
        (lambda: pb.set_rng_state([10407, 1, 1, 1, 1, 1, -1]), "can reach"),
        (lambda: pb.nextRNGStream(pb.get_rng_state()), "L'Ecuyer"),
    ],
)
def test_bad_input_leaves_the_state_alone(call, message):
    before = pb.get_rng_state()
    with pytest.raises(pb.PybootError, match=message):
        call()
    assert np.array_equal(pb.get_rng_state(), before)


def test_threads_each_get_an_unbroken_run_of_the_stream():
    sizes = [1, 40_000, 7, 1, 300] * 4
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            runs = list(pool.map(pb.runif, sizes))
    finally:
        sys.setswitchinterval(interval)
    state = pb.get_rng_state()
    pb.set_seed(1)
    serial = pb.runif(sum(sizes))
    runs.sort(key=lambda run: np.argmax(serial == run[0]))
    assert np.array_equal(np.concatenate(runs), serial)
    assert np.array_equal(pb.get_rng_state(), state)


def test_a_draw_in_the_middle_of_another_leaves_its_parameters_alone(monkeypatch):
    def qbinom(*arguments, **options):  # Python code, where another thread could take over
        pb.rbinom(1, 10, 0.5)
        return real(*arguments, **options)

    real = pb.qbinom
    monkeypatch.setattr("pyboot.distributions.qbinom", qbinom)
    assert pb.rbinom(3, 4e9, 0.5) == pytest.approx(2e9, rel=1e-3)


@pytest.mark.parametrize(
    "draw",
    [
        lambda: pb.rf(10**8, 0.5, 0.5),
        lambda: pb.rgamma(10**8, [0.5, 2]),
        lambda: pb.sample(10**5, prob=np.ones(10**5)),
        lambda: pb.rmultinom(200, 1e9, np.ones(10**5)),
    ],
)
def test_a_long_draw_can_be_interrupted(draw, request):
    # A shell's background job starts with Ctrl-C ignored.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, inherited))

    def finish():
        threading.Timer(0.05, _thread.interrupt_main).start()
        finished.append(draw())

    finished = []
    with pytest.raises(KeyboardInterrupt):
        finish()
    assert not finished
    with ThreadPoolExecutor(1) as pool:
        assert 0 < pool.submit(pb.runif).result(timeout=10) < 1


def test_unseeded_processes_differ_and_load_numpy_alone():
    code = "import sys, pyboot; print(pyboot.runif(), {'pandas', 'scipy'} & set(sys.modules))"
    first, second = output_of(code), output_of(code)
    assert first[0] != second[0]
    assert first[1] == "set()"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.parametrize(
    ("before", "distinct"), [("with pb.with_seed(1): pb.runif()", 2), ("pb.set_seed(1)", 1)]
)
def test_a_fork_reseeds_only_a_stream_that_the_user_did_not_seed(before, distinct):
    code = f"import os, pyboot as pb\n{before}\nif os.fork(): os.wait()\nprint(pb.runif())"
    assert len(set(output_of(code))) == distinct
