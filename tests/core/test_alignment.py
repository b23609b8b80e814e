"""A pandas vector is refused just where its labels and its positions name different rows."""

import numpy as np
import pandas as pd
import pytest

import pyboot as pb
from pyboot.core.alignment import require_same_order

PAIRS = pd.MultiIndex.from_product([["a", "b"], [1, 2]])
DAYS = pd.date_range("2020-01-01", periods=3)


def check(labels, index):
    require_same_order("w", pd.Series(0, index=labels), pd.Series(0, index=index).index)


@pytest.mark.parametrize(
    ("labels", "index"),
    [
        ([0, 2, 1], range(3)),
        (range(3), [2, 1, 0]),
        (list("abc"), list("acb")),
        ([1, 1, 2], [1, 2, 1]),
        (range(3), [2, 2, 0]),  # the table was resampled, and the vector was not
        ([np.nan, 1, 2], [1, np.nan, 2]),
        (PAIRS[::-1], PAIRS),
        (DAYS[::-1], DAYS),
        (pd.CategoricalIndex(list("abc")), list("cba")),
    ],
)
def test_other_orders_are_refused(labels, index):
    with pytest.raises(pb.PybootError, match=r"w must be in the order.*reindex.*to_numpy"):
        check(labels, index)


@pytest.mark.parametrize(
    ("labels", "index"),
    [
        ([2, 2, 0], [2, 2, 0]),
        (range(3), list("abc")),
        (range(3), [0, 2, 5]),  # a fresh Series beside a filtered table
        ([2, 2, 0], range(3)),  # resampled residuals beside the original table
        ([0, 1, 2], [1, 2, 3]),  # a lag
        ([1, 0], range(3)),
        (range(4), PAIRS),
        (range(3), DAYS),
        (pd.Index([1, 0], dtype="Int64"), [1.0, 0.0]),
    ],
)
def test_position_is_the_only_reading(labels, index):
    assert check(labels, index) is None


def test_the_message_shows_the_first_difference():
    with pytest.raises(pb.PybootError, match="position 1 its index has 'b' where data has 'c'"):
        check(list("abc"), list("acb"))
