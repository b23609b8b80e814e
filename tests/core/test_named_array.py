import copy
import pickle

import numpy as np
import pandas as pd
import pytest

import pyboot as pb


@pytest.fixture
def x():
    return pb.NamedArray([3.0, 1.0, 2.0], ["c", "a", "b"])


@pytest.mark.parametrize(
    "operation",
    [
        lambda x: x[::-1],
        lambda x: x[[2, 0, 0]],
        lambda x: x[["b", "c"]],
        lambda x: x[pd.Index(["b", "c"])],
        lambda x: x[x > 1],
        lambda x: x[np.argsort(x)],
        lambda x: x + np.zeros(3),
        lambda x: np.zeros(3) + x,
        lambda x: pb.NamedArray([0.0], ["other"]) + x,
        lambda x: np.round(x, 2),
        lambda x: x.astype(int),
        lambda x: pickle.loads(pickle.dumps(x)),
        abs,
        copy.copy,
        copy.deepcopy,
        np.copy,
    ],
)
def test_names_follow_their_values(x, operation):
    result = operation(x)
    assert [x[name] for name in result.names] == list(result)


@pytest.mark.parametrize(
    "operation",
    [
        np.sort,
        np.cumsum,
        np.flip,
        np.unique,
        np.diff,
        lambda x: np.roll(x, 1),
        lambda x: x.take([2, 1, 0]),
        lambda x: x.cumsum(),
        lambda x: x.argsort(),
        lambda x: x.reshape(3, 1),
        lambda x: x[:, None],
        lambda x: x[:1] + np.zeros(3),
        lambda x: np.eye(3)[::-1] @ x,
        lambda x: np.concatenate([x, x]),
        lambda x: np.add.accumulate(x),
        lambda x: np.outer(x, x),
    ],
)
def test_anything_else_gives_a_plain_array(x, operation):
    assert type(operation(x)) is np.ndarray


def test_sorting_in_place_leaves_no_name_on_another_value(x):
    x[:].sort()
    assert x["c"] == 3
    x.sort()
    assert x.names is None


@pytest.mark.parametrize(
    "operation",
    [
        lambda x: x.ravel().sort(),
        lambda x: x.T.sort(),
        lambda x: np.median(x, overwrite_input=True),
        lambda x: np.cumsum(x, out=x),
        lambda x: np.take(x, [2, 1, 0], out=x),
        lambda x: x.__imatmul__(np.eye(3)[::-1]),
    ],
)
def test_work_in_place_leaves_no_name_on_another_value(x, operation):
    operation(x)
    assert x.names is None or list(x) == [3, 1, 2]


def test_a_masked_value_is_missing():
    assert np.isnan(pb.NamedArray(np.ma.array([1, 2], mask=[0, 1]), ["a", "b"])["b"])


def test_arithmetic_goes_by_position(x):
    assert list(x + x[::-1]) == [5, 2, 5]


def test_assignment_by_name(x):
    x["a"] = 9
    x += 1
    pd.testing.assert_series_equal(x.to_pandas(), pd.Series({"c": 4.0, "a": 10.0, "b": 3.0}))


def test_unknown_name_suggests_the_nearest():
    with pytest.raises(pb.PybootError, match="Did you mean 'rate'"):
        pb.NamedArray([1, 2], ["shape", "rate"])["Rate"]


@pytest.mark.parametrize(
    ("values", "names"),
    [
        ([1, 2], ["a"]),
        ([[1, 2]], ["a"]),
        ([1], None),
        ([1, [2]], "ab"),
        ([1, 2], {"a", "b"}),
        ({"a": 1}, ["a"]),
    ],
)
def test_bad_input(values, names):
    with pytest.raises(pb.PybootError):
        pb.NamedArray(values, names)


def test_tidy_has_brooms_columns():
    table = pb.tidy(pb.NamedArray([2.0, 0.5], ["shape", "rate"]))
    assert table.to_dict("list") == {"names": ["shape", "rate"], "x": [2.0, 0.5]}
