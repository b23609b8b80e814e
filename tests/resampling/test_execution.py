"""Partial results, progress bars and what a run loads."""

import io
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pyboot as pb
from pyboot.resampling import replicates
from tests.helpers import output_of, seeded
from tests.resampling.helpers import X, failing_at, mean_at


@pytest.mark.parametrize("kind", [ZeroDivisionError, KeyboardInterrupt, StopIteration])
@pytest.mark.parametrize("options", [{}, {"sim": "balanced"}, {"cluster": np.arange(12) // 2}])
def test_an_exception_carries_the_finished_replicates(kind, options):
    whole, error = seeded(pb.boot, X, mean_at, 99, **options), kind()
    with pytest.raises(kind, match="replicate 61 of 99") as caught:
        seeded(pb.boot, X, failing_at(61, error), 99, **options)
    assert caught.value is error
    partial = error.partial
    assert partial.R == 60
    assert_array_equal(partial.t, whole.t[:60])
    assert_array_equal(pb.boot_array(partial), pb.boot_array(whole)[:60])
    interval = pb.boot_ci(partial, conf=0.5, type="bca").bca
    assert interval.lower < interval.upper


def test_a_partial_result_counts_each_set_of_weights():
    with pytest.raises(OSError, match="replicate 8") as caught:
        pb.boot(X, failing_at(8, OSError()), [5, 5, 5], weights=[X + 500, X + 600, X + 700])
    assert_array_equal(caught.value.partial.R, [5, 2, 0])
    assert np.isfinite(caught.value.partial.se).all()


def test_a_failure_of_ran_gen_keeps_the_finished_replicates():
    ran_gen = failing_at(4, OSError(), lambda y, n, args: pb.rnorm(n))
    with pytest.raises(OSError, match="replicate 5 of 9") as caught:
        seeded(pb.tsboot, X, pb.mean, 9, ran_gen=ran_gen)
    assert_allclose(caught.value.partial.t[:, 0], seeded(pb.rnorm, 48).reshape(4, 12).mean(axis=1))


def test_failures_before_any_replicate_is_finished():
    with pytest.raises(OSError, match="original data") as caught:
        pb.boot(X, failing_at(0, OSError()), 9)
    assert caught.value.partial is None
    with pytest.raises(OSError, match=r"replicate 1 of 9\. No replicate was finished") as caught:
        pb.boot(X, failing_at(1, OSError()), 9)
    assert caught.value.partial.t.shape == (0, 1)
    assert "All values of t1* are NA" in str(caught.value.partial)
    assert np.isnan(caught.value.partial.se).all()


@pytest.mark.parametrize(
    ("is_terminal", "delay", "choice", "shown"),
    [
        (True, 0, None, True),
        (True, 60, None, False),
        (False, 0, None, False),
        (True, 0, False, False),
        (False, 60, True, True),
    ],
)
def test_progress_bar(monkeypatch, is_terminal, delay, choice, shown):
    class Stream(io.StringIO):
        def isatty(self):
            return is_terminal

    monkeypatch.setattr(sys, "stderr", Stream())
    monkeypatch.setattr(replicates, "DELAY_SECONDS", delay)
    pb.boot(X, mean_at, 30, progress=choice)
    written = sys.stderr.getvalue()
    assert "/30" in written if shown else not written


def test_boot_on_an_array_loads_numpy_alone():
    code = "import sys, pyboot as pb; print(pb.boot([1.0, 2.0, 4.0], pb.mean, 5), *sys.modules)"
    loaded = set(output_of(code))
    assert "numpy" in loaded
    assert not {"pandas", "scipy", "joblib", "tqdm", "cloudpickle"} & loaded
