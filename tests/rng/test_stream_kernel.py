"""The stream objects that resampling uses, and the kernels' two modes."""

import hashlib
import os
import pickle
import shutil
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pytest

import pyboot as pb
from pyboot.rng import stream_kernel
from pyboot.rng.state import STREAM
from pyboot.rng.stream_kernel import fill_columns
from pyboot.rng.substreams import independent_states
from tests.rng.helpers import CASES

KINDS = [("default", "default", "default"), ("L'Ecuyer-CMRG", "Box-Muller", "Rounding")]

pytestmark = pytest.mark.filterwarnings("ignore:non-uniform")


@pytest.fixture(params=KINDS, ids=["default", "other"])
def stream(request):
    with pb.with_seed(3, *request.param):
        pb.rnorm()
        pb.runif()
        yield STREAM.copy()


@pytest.mark.parametrize("n", [1, 180, 40_000, 2**31 - 1])
def test_indices_are_those_of_sample_int(stream, n):
    narrow, skipper = stream.copy(), stream.copy()
    expected = pb.sample_int(n, 1500, replace=True) - 1
    assert [stream.indices(n, 1)[0] for _ in range(1500)] == expected.tolist()
    strided = np.empty(3000, np.int32)[::2]
    narrow.fill_indices(strided, n)
    assert np.array_equal(strided, expected)
    skipper.skip_indices(n, 1500)
    for other in (stream, narrow, skipper):
        assert np.array_equal(other.state(), pb.get_rng_state())


def test_columns_replay_a_block_of_rows_at_a_time(stream):
    expected = pb.sample(range(40_000), 5 * 700, replace=True).reshape(5, 700)
    states = stream.column_states(40_000, 700, 5)
    assert np.array_equal(stream.state(), pb.get_rng_state())
    out = np.empty((5, 700), np.int32)
    for block in (slice(0, 1), slice(1, 400), slice(400, 700)):
        fill_columns(states, out[:, block], 40_000)
    assert np.array_equal(out, expected)


def test_a_pickled_stream_continues_alone(stream):
    twin = pickle.loads(pickle.dumps(stream))
    assert [twin.normal(), twin.normal(), twin.uniform()] == [*pb.rnorm(2), pb.runif()]


def test_the_fingerprint_changes_with_every_draw(stream):
    seen = {stream.fingerprint()}
    for draw in (stream.normal, stream.uniform, lambda: stream.skip_indices(2, 624)):
        draw()
        seen.add(stream.fingerprint())
    assert len(seen) == 4


def test_independent_states_are_successive_streams(stream):
    states = independent_states(stream.state(), 3)
    assert np.array_equal(states[1:], [pb.nextRNGStream(state) for state in states[:2]])
    assert np.array_equal(stream.state(), pb.get_rng_state())


def draws_of_every_kernel():
    for name, parameters in CASES:
        yield getattr(pb, name)(150, **parameters)
    for n in (1, 7, 2**15, 40_000, 2**31, 4.5e15):
        yield pb.sample_int(n, 700, replace=True)
    yield from (pb.sample(700), pb.sample(1e8, 700), pb.sample([]), pb.rnorm(0))
    for n in (1, 30, 300):
        prob = 1 + np.arange(n) % 3
        yield from (
            pb.sample(n, prob=prob),
            pb.sample(n, 700, True, prob),
            pb.rmultinom(9, 999, prob),
        )
    yield pb.arima_sim({"ar": [0.5, -0.2]}, 50)
    yield pb.get_rng_state()


def digests():
    with warnings.catch_warnings(action="error"):
        warnings.simplefilter("ignore", pb.PybootWarning)
        for kinds in KINDS:
            with pb.with_seed(4, *kinds):
                for values in draws_of_every_kernel():
                    yield hashlib.sha256(repr(values.tolist()).encode()).hexdigest()


@pytest.mark.skipif(stream_kernel.__file__.endswith(".py"), reason="the kernels are not compiled")
def test_uncompiled_kernels_make_the_same_draws(tmp_path):
    binaries = shutil.ignore_patterns("*.so", "*.pyd", "__pycache__")
    shutil.copytree(Path(pb.__file__).parent, tmp_path / "pyboot", ignore=binaries)
    code = """from tests.rng.test_stream_kernel import *
assert stream_kernel.__file__.endswith(".py")
print(*digests())"""
    environment = {**os.environ, "PYTHONPATH": str(Path(__file__).parents[2])}
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=environment)
    assert printed.decode().split() == list(digests())
