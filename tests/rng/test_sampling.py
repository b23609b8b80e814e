"""sample and sample_int: populations and bad input."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pyboot as pb

LETTERS = ["a", "b", "c", "d", "e"]


@pytest.mark.parametrize(
    "population",
    [
        LETTERS,
        tuple(LETTERS),
        "abcde",
        np.array(LETTERS),
        dict.fromkeys(LETTERS).keys(),
        pd.Series(LETTERS, index=[4, 4, 0, 1, 9]),
        pd.Series(LETTERS, dtype="category"),
        pd.Index(LETTERS),
        pl.Series(LETTERS),
        pl.Series(LETTERS, dtype=pl.Categorical),
        range(10, 0, -2),
        [1, "a", None, 2.5, (1, 2)],
        [(1, 2), (3, 4), (5, 6), (7, 8), (9, 0)],
        [2**63 + 1, -1, 2**70, 0, 5],
        [2**63 + 1, -1, 3, 0, 5],
        pd.Series([2**62 + 1, 2, 3, 4, 5], dtype="Int64"),
        pd.Series(pd.date_range("2020-01-01", periods=5, tz="UTC")),
    ],
    ids=lambda value: type(value).__name__,
)
def test_any_sequence_is_a_population(population):
    with pb.with_seed(1):
        positions = pb.sample(range(5), 20, replace=True)
    with pb.with_seed(1):
        drawn = pb.sample(population, 20, replace=True)
    members = list(population)
    assert list(map(str, drawn)) == [str(members[k]) for k in positions]


def test_only_a_bare_number_means_one_to_n():
    for population in ([40], np.array([40]), pd.Series([40]), range(40, 41)):
        assert pb.sample(population).tolist() == [40]
    for number in (4, 4.0, np.int32(4), np.array(4)):
        assert sorted(pb.sample(number)) == [1, 2, 3, 4]


def test_a_shuffled_series_stays_shuffled_in_its_frame():
    frame = pd.DataFrame({"x": range(30)})
    with pb.with_seed(1):
        frame["y"] = pb.sample(frame["x"])
    assert not frame["y"].equals(frame["x"])


def test_a_categorical_keeps_its_levels():
    factor = pd.Categorical(["lo", "hi"], categories=["lo", "mid", "hi"], ordered=True)
    assert pb.sample(pd.Series(factor), 1).dtype == factor.dtype


def test_names_follow_their_values():
    drawn = pb.sample(pb.NamedArray([0, 1, 2, 3, 4], LETTERS))
    assert drawn.names == [LETTERS[k] for k in drawn]


def test_arguments_are_left_alone():
    population, prob = np.arange(4.0), np.array([4.0, 1, 3, 2])
    pb.sample(population, prob=prob)
    assert (population.tolist(), prob.tolist()) == ([0, 1, 2, 3], [4, 1, 3, 2])


def test_empty_samples():
    assert [len(pb.sample(x, 0)) for x in ([], range(0), np.empty(0), 5)] == [0] * 4


def test_rounding_never_draws_a_member_of_weight_zero():
    with pb.with_seed(1), pytest.warns(pb.RDifferenceWarning, match="weight 0"):
        assert pb.sample(4, 3, prob=[0, 1e-300, 0.1, 1]).tolist() == [4, 3, 2]


@pytest.mark.filterwarnings("ignore::pyboot.RDifferenceWarning")
@given(st.lists(st.sampled_from([0, 1e-300, 1e-20, 0.1, 1, 7]), min_size=1).filter(any))
def test_without_replacement_each_weighted_member_comes_once(prob):
    wanted = np.flatnonzero(prob)
    with pb.with_seed(1):
        assert sorted(pb.sample(range(len(prob)), len(wanted), prob=prob)) == wanted.tolist()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pb.sample(3, 4), "Use replace=True"),
        (lambda: pb.sample([], 1, replace=True), "empty"),
        (lambda: pb.sample(0), "x must lie between 1"),
        (lambda: pb.sample(2.5), "whole number"),
        (lambda: pb.sample(np.nan), "finite"),
        (lambda: pb.sample(None), "sequence"),
        (lambda: pb.sample({1, 2}), "sorted"),
        (lambda: pb.sample(pd.DataFrame({"a": [1]})), "iloc"),
        (lambda: pb.sample(range(10**30), 1), "stay within"),
        (lambda: pb.sample(10**14), "memory"),
        (lambda: pb.sample(5, 10**14, replace=True), "memory"),
        (lambda: pb.sample(5, -1), "size must"),
        (lambda: pb.sample(5, [1, 2]), "size must"),
        (lambda: pb.sample(5, replace="FALSE"), "True or False"),
        (lambda: pb.sample(3, prob=[1, 1]), "each of the 3"),
        (lambda: pb.sample(2, prob=[1, 0]), "positive weights"),
        (lambda: pb.sample(2, prob=[0, 0]), "prob must hold"),
        (lambda: pb.sample(2, prob=[1, -1]), "prob must hold"),
        (lambda: pb.sample(2, prob=[1, np.nan]), "prob must hold"),
        (lambda: pb.sample(2, prob=[1, np.inf]), "prob must hold"),
        (lambda: pb.sample(2, prob=[1e308, 1e308]), "prob must hold"),
        (lambda: pb.sample(2, prob=["a", "b"]), "prob must hold"),
        (lambda: pb.sample_int(1e16, 1), "n must lie between"),
        (lambda: pb.sample_int([1, 2]), "one number"),
        (lambda: pb.sample_int(10, 6, useHash=True), "half"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(pb.PybootError, match=message):
        call()
