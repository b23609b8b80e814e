"""R's long double in software, and NumPy's, must have the bits of the compiled x87's."""

import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis.extra.numpy import array_shapes, arrays

from pyboot.descriptive import sums_kernel

pytestmark = pytest.mark.skipif(
    np.finfo(np.longdouble).nmant != 63, reason="no x87 long double to compare with"
)
LARGEST = sys.float_info.max
EDGES = [0.0, -0.0, 1, -1, 5e-324, -5e-324, 2.0**-1022, LARGEST, -LARGEST, 2.0**969, 2.0**960]


def bits(result):
    values = np.array(result, np.float64)
    return np.where(np.isnan(values), np.nan, values).view(np.uint64)


def all_sums(rows):
    """The bits of every function of `sums_kernel` on a matrix, by name."""
    rows.setflags(write=False)
    n = rows.shape[1]
    calls = [("row_totals", rows, 1), ("row_totals", rows, n), ("row_means", rows)]
    for row in rows:
        calls += [(name, row) for name in ("total", "mean", "running_totals", "square_roots")]
    if n > 1 and len(rows):
        few = rows[:4]
        calls += [("row_covariances", rows, rows, True), ("row_covariances", rows, rows[::-1])]
        calls += [("all_covariances", few, few), ("all_covariances", few[:2], few[::-1])]
        calls += [("residual_products", few, few[:, 0], rows[-1])]
        for row in rows:
            calls += [("variance", row)]
            calls += [(name, row, rows[0]) for name in ("pair_moments", "unrefined_moments")]
    return [(name, bits(getattr(sums_kernel, name)(*given)).tolist()) for name, *given in calls]


SERVER = """
import pickle, runpy, sys
all_sums = runpy.run_path(sys.argv[1])["all_sums"]
while (rows := pickle.load(sys.stdin.buffer)) is not None:
    pickle.dump(all_sums(rows), sys.stdout.buffer)
    sys.stdout.buffer.flush()
"""


@pytest.fixture(scope="module", params=["PYBOOT_SOFTWARE_SUMS", "PYBOOT_UNCOMPILED"])
def assert_all_same(request):
    """The arithmetic is chosen as pyboot loads, so the other one runs in a second process."""
    switched = os.environ | {request.param: "0" if os.environ.get(request.param) == "1" else "1"}
    command, pipe = [sys.executable, "-c", SERVER, __file__], subprocess.PIPE
    with subprocess.Popen(command, env=switched, stdin=pipe, stdout=pipe) as other:

        def compare(rows):
            pickle.dump(rows, other.stdin)
            other.stdin.flush()
            assert pickle.load(other.stdout) == all_sums(rows)

        yield compare
        pickle.dump(None, other.stdin)


def signs(rng, shape):
    return rng.choice([-1.0, 1.0], shape)


def cancelling(rng, shape):
    """Taking the rounded sum away again lays bare the eleven bits that a double lacks."""
    rows = rng.normal(size=shape) * 2.0 ** rng.integers(-20, 20, shape)
    rows[:, -1] = -rows[:, :-1].sum(axis=1)
    return rows


def ties(rng, shape):
    """Terms of few bits, around the last place of a leading 1 that the end takes away."""
    rows = signs(rng, shape) * rng.integers(1, 8, shape) * 2.0 ** rng.integers(-68, -61, shape)
    rows *= 1 + rng.integers(-1, 2, shape) * 2.0**-52
    rows[:, 0], rows[:, -1] = 1, -1
    return rows


KINDS = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "decimals": lambda rng, shape: rng.integers(1, 99, shape) / 10,
    "counts": lambda rng, shape: rng.integers(-3, 9, shape) * 1.0,
    "halfway means": lambda rng, shape: 2.0**52 + rng.integers(0, 9, shape),
    "far apart": lambda rng, shape: signs(rng, shape) * 2.0 ** rng.uniform(-1074, 1023, shape),
    "huge": lambda rng, shape: rng.uniform(-0.5, 1, shape) * LARGEST,
    "subnormal": lambda rng, shape: rng.normal(size=shape) * 2.0 ** rng.integers(-1074, -1018),
    "subnormal squares": lambda rng, shape: (
        rng.normal(size=shape) * 2.0 ** rng.integers(-540, -508)
    ),
    "edges": lambda rng, shape: rng.choice(EDGES, shape),
    "not finite": lambda rng, shape: rng.choice([*EDGES, np.inf, -np.inf, np.nan], shape),
    "near powers of two": lambda rng, shape: rng.choice(
        [1, -1, 2, 0.5, 2.0**-64, -(2.0**-64), -(2.0**-65), 3 * 2.0**-66, -(2.0**-80)], shape
    ),
    "centred": lambda rng, shape: np.diff(rng.normal(size=shape), append=0),
    "cancelling": cancelling,
    "ties": ties,
}


@pytest.mark.parametrize("kind", KINDS)
def test_hard_cases(assert_all_same, kind):
    rng = np.random.default_rng(1)
    for shape in [(40, 2), (40, 3), (40, 4), (20, 9), (3, 150), (1, 1100)]:
        assert_all_same(KINDS[kind](rng, shape))


@settings(max_examples=60, deadline=None)
@given(arrays(np.float64, array_shapes(min_dims=2, max_dims=2, min_side=0, max_side=6)))
def test_any_doubles(assert_all_same, rows):
    assert_all_same(rows)


USERS_SCRIPT = """
import numpy as np, pyboot as pb
from pyboot.core.extended import IN_SOFTWARE
pb.set_seed(1)
x = np.round(pb.rexp(12), 1)
table = pb.rnorm(60).reshape(20, 3)
table[3, 1] = np.nan
figures = [
    pb.rmultinom(50, 100, [1 / 6] * 6), pb.rmultinom(50, 1000, [0, *x, 0]),
    pb.boot(x, lambda d, i: pb.sum(d[i]), 50).t, pb.boot(x, lambda d, i: pb.mean(d[i]), 50).t,
    pb.cor(table, use="pairwise"), pb.cor(x, x[::-1], method="kendall"), pb.rowMeans(table),
]
print(IN_SOFTWARE, [np.asarray(each).tolist() for each in figures])
"""


@pytest.mark.slow
def test_the_switch_changes_no_digit_compiled_or_not():
    def run(software, uncompiled):
        switches = {"PYBOOT_SOFTWARE_SUMS": software, "PYBOOT_UNCOMPILED": uncompiled}
        command = [sys.executable, "-c", USERS_SCRIPT]
        return subprocess.check_output(command, env=os.environ | switches, text=True).split(" ", 1)

    in_software, figures = run("0", "0")
    assert in_software == "False"
    assert run("1", "0") == run("1", "1") == ["True", figures]
