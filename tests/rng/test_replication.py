"""replicate: what it collects, and how it reports trouble."""

import itertools

import numpy as np
import pandas as pd
import pytest

import pyboot as pb


@pytest.mark.parametrize(
    ("result", "shape", "kind"),
    [
        (1.5, (3,), "f"),
        (2, (3,), "i"),
        (True, (3,), "b"),
        ("H", (3,), "U"),
        ([2], (3,), "i"),
        (np.ones((1, 1)), (3,), "f"),
        ([1, 2], (2, 3), "i"),
        (["H", "T"], (2, 3), "U"),
        ({"a": 1.0, "b": [2, 3]}, (3, 3), "f"),
        ((np.ones(2), np.ones(2)), (4, 3), "f"),
        (pd.Series([1.0, 2.0], index=["a", "b"]), (2, 3), "f"),
        (np.ones((4, 2)), (4, 2, 3), "f"),
    ],
)
def test_shape_and_type(result, shape, kind):
    collected = pb.replicate(3, lambda: result)
    assert (collected.shape, collected.dtype.kind) == (shape, kind)


@pytest.mark.parametrize(
    "results",
    [
        [[1], [1, 2]],
        [None, 1],
        ["a", 1],
        [[], []],
        [{"a": 1, "b": "text"}] * 2,
        [len, max],
        [pd.DataFrame({"a": [1]})] * 2,
    ],
    ids=str,
)
def test_results_that_do_not_fit_together_stay_a_list(results):
    assert pb.replicate(2, iter(results).__next__) == results


def test_without_simplifying():
    assert pb.replicate(3, itertools.count().__next__, simplify=False) == [0, 1, 2]
    assert len(pb.replicate(0, pb.rnorm)) == 0


def test_single_values_keep_their_names():
    assert pb.replicate(2, lambda: pb.NamedArray([1.0], ["t"])).names == ["t", "t"]


def test_a_result_that_is_changed_later_is_kept_as_it_was():
    walk = np.zeros(2)
    assert pb.replicate(3, lambda: np.add(walk, 1, out=walk))[0].tolist() == [1, 2, 3]


def test_warnings_come_once_with_a_count():
    with pytest.warns(pb.PybootWarning, match=r"NAs produced.*\(5 times\)") as caught:
        pb.replicate(5, lambda: pb.rexp(2, -1))
    assert len(caught) == 1


def test_the_users_exception_names_its_replicate():
    divisors = iter([2, 1, 0])
    with pytest.raises(ZeroDivisionError) as caught:
        pb.replicate(9, lambda: 1 / next(divisors))
    assert caught.value.__notes__ == ["In replicate 3 of 9."]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((3, 1.5), "lambda: f"),
        ((3, lambda i: i), "take no arguments"),
        ((-1, list), "n must"),
        ((1e14, list), "memory"),
        ((3, list, "matrix"), "simplify"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(pb.PybootError, match=message):
        pb.replicate(*arguments)
