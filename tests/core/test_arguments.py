import numpy as np
import pandas as pd
import polars as pl
import pytest

import pyboot as pb
from pyboot.core import checks
from pyboot.core.coerce import as_vector, flatten


@pytest.mark.parametrize(
    "held",
    [
        [1, None, 3],
        (1, np.nan, 3),
        [1, pd.NA, 3],
        {"a": 1, "b": None, "c": 3},
        np.ma.array([1, 2, 3], mask=[0, 1, 0]),
        np.array([[1], [np.nan], [3]], dtype=np.float32),
        pd.Series([1, None, 3], dtype="Int64", index=[7, 7, 0]),
        pd.DataFrame({"x": pd.array([1, None, 3], dtype="Float64")}),
        pl.Series([1, None, 3]),
    ],
)
def test_numbers_however_they_are_held(held):
    np.testing.assert_array_equal(as_vector("x", held), [1, np.nan, 3])


@pytest.mark.parametrize(
    ("check", "value", "message"),
    [
        (as_vector, [1, "1,5"], "x must hold numbers, got '1,5'"),
        (as_vector, pd.Categorical([1, 2]), "not a factor's levels"),
        (as_vector, np.eye(3), "x must be a vector"),
        (as_vector, [[1], [1, 2]], "equal length"),
        (as_vector, range(10**15), "GB"),
        (checks.as_count, 2.5, "whole number"),
        (checks.as_count, -1, "at least 0"),
        (checks.as_count, 10**400, "fit a double"),
        (checks.as_flag, "FALSE", "True or False"),
        (checks.as_level, 95, "between 0 and 1, got 95. For a 95% interval use x=0.95"),
        (checks.as_number, "1", "one number"),
    ],
)
def test_messages(check, value, message):
    with pytest.raises(pb.PybootError, match=message) as caught:
        check("x", value)
    assert isinstance(caught.value, ValueError | TypeError)


def test_flatten_names_as_c_does():
    values, names = flatten("x", [{"a": [1, 2], "b": {"x": 3}}, np.array([[4, 6], [5, 7]])])
    assert list(values) == [1, 2, 3, 4, 5, 6, 7]
    assert names == ["a1", "a2", "b.x", "", "", "", ""]
