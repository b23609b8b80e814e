"""Recordings on another computer, and in a later release."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pyboot as pb
from pyboot.bridge import sketch
from pyboot.bridge.evaluation import to_tree
from pyboot.bridge.recording import Recorder, read_answers

RECORDINGS = Path(__file__).parent / "releases"
X = np.sqrt(np.arange(1.0, 151.0))  # a square root has the same bits everywhere


def ask(r, x):
    """The questions of the recordings. To add a release's, ask a live `Recorder` named "test"."""
    r.assert_matches(pb.sd(x), "sd(x)", x=x)
    r.assert_matches(pb.mean(x), "mean(x)", rtol=0, x=x)
    r.assert_matches(lambda: x * pb.runif(150), "x * runif(150)", rtol=0, seed=1, x=x)
    r.assert_prints(pb.quantile(x), "quantile(x)", x=x)
    assert r.eval("nrow(d)", d=pd.DataFrame({"x": x, "group": "a"})) == 150


def replaying(name):
    return Recorder("test", read_answers(RECORDINGS / f"{name}.json"), live=False)


def rounded_otherwise(x, seed=0):
    return x + np.spacing(x) * np.random.default_rng(seed).integers(-3, 4, x.shape)


def fits(changed, original):
    return sketch.fits(to_tree(changed), sketch.sketch(to_tree(original)))


@pytest.mark.parametrize("name", ["0.1.0", "sketched"])
def test_a_stored_recording_replays_and_catches_a_changed_input(name):
    ask(replaying(name), X)
    with pytest.raises(AssertionError, match="stale: the inputs changed"):
        ask(replaying(name), np.append(X[:-1], X[-1] * (1 + 1e-9)))


def test_inputs_may_differ_in_their_last_bits():
    ask(replaying("sketched"), rounded_otherwise(X))


def test_such_inputs_excuse_no_wrong_answer():
    r, x = replaying("sketched"), rounded_otherwise(X)
    r.asked = 2
    with pytest.raises(AssertionError, match="other numbers"):
        r.assert_matches(lambda: x * pb.runif(150) + 1e-9, "x * runif(150)", rtol=0, seed=1, x=x)


def test_equal_inputs_keep_an_exact_comparison_exact():
    r = replaying("sketched")
    r.asked = 1
    with pytest.raises(AssertionError, match="differ"):
        r.assert_matches(np.nextafter(pb.mean(X), 0), "mean(x)", rtol=0, x=X)


def test_a_case_is_found_under_the_name_that_another_pytest_gave_it():
    recorded = {"test[code0] #1": replaying("sketched").recorded["test #1"]}
    Recorder("test[sd(x)]", recorded, live=False).assert_matches(pb.sd(X), "sd(x)", x=X)
    with pytest.raises(AssertionError, match="not recorded"):
        Recorder("test[other]", recorded, live=False).assert_matches(pb.sd(X), "sd(x)", x=-X)


@pytest.mark.parametrize("n", [1, 2, 10, 1000, 100_000])
@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
def test_rounding_passes_and_one_changed_number_does_not(n, scale):
    for seed in range(3):
        random = np.random.default_rng(seed)
        x = scale * np.exp(random.normal(size=n))
        assert fits(rounded_otherwise(x, seed), x)
        changed = x.copy()
        changed[random.integers(n)] *= 1 + 1e-11 * np.sqrt(n)
        assert not fits(changed, x)


def test_differences_near_zero_have_the_rounding_of_their_terms():
    x = np.linspace(1, 3, 1001)
    assert fits(rounded_otherwise(x) - 2, x - 2)
    assert fits([-0.0, -np.nan], [0.0, np.nan])


@pytest.mark.parametrize(
    ("changed", "original"),
    [
        ([2.5, 1.5, 3.5], [1.5, 2.5, 3.5]),
        ([-1.5, -2.5], [1.5, 2.5]),
        (2 * X, X),
        ([0.5, 0.7, 2e-30], [0.5, 0.7, 1e-30]),
        ([1.5, np.nan], [np.nan, 1.5]),
        ([np.inf], [-np.inf]),
        ([1.5, 0.0], [1.5]),
        ([10**15 + 1], [10**15]),
        (X.reshape(10, 15), X.reshape(15, 10)),
        ({"a": 1.5, "b": 2.5}, {"a": 2.5, "b": 1.5}),
        ({"a": 1.5}, {"b": 1.5}),
        (pd.Timestamp("2020-01-01 00:00:00.000002"), pd.Timestamp("2020-01-01 00:00:00.000001")),
    ],
)
def test_any_other_change_is_caught(changed, original):
    assert not fits(changed, original)
