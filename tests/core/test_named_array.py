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


def test_dict_and_double_star_take_the_values_by_name():
    x = pb.NamedArray([2.0, 0.5], ["shape", "rate"])
    assert dict(x) == {**x} == {"shape": 2.0, "rate": 0.5}
    assert pb.dgamma(1, **x) == pb.dgamma(1, 2, 0.5)
    assert ("rate" in x, "scale" in x, 0.5 in x) == (True, False, True)
    with pytest.raises(pb.PybootError, match="all differ"):
        dict(pb.NamedArray([1, 2], ["a", "a"]))


@pytest.mark.parametrize(
    "use",
    [
        lambda x, d: pd.Series(x),
        lambda x, d: pd.Series(x, index=["b", "a"]),
        lambda x, d: pd.DataFrame(x),
        lambda x, d: pd.DataFrame([x, x]),
        lambda x, d: pd.DataFrame({"x": x}, index=d.index),
        lambda x, d: d.assign(z=x),
        lambda x, d: (d.insert(0, "z", x), d)[1],
        lambda x, d: (d.loc.__setitem__(7, x), d)[1],
        lambda x, d: (d.loc.__setitem__(9, x), d)[1],
        lambda x, d: (d.iloc.__setitem__((slice(None), 0), x), d)[1],
        lambda x, d: d.apply(lambda column: x),
        lambda x, d: d.apply(lambda row: x, axis=1, result_type="expand"),
        lambda x, d: d.agg(lambda column: x),
        lambda x, d: d.groupby([0, 0])["a"].transform(lambda part: x),
        lambda x, d: d.groupby([0, 1])["a"].apply(lambda part: x).explode(),
        lambda x, d: d - x,
        lambda x, d: d.isin(x),
        lambda x, d: d["a"].replace(x, 0.0),
    ],
)
def test_pandas_takes_it_for_an_array_and_not_a_mapping(use):
    def table():
        return pd.DataFrame({"b": [3.0, 4], "a": [0.5, 6]}, index=[7, 3])

    named = use(pb.NamedArray([2.0, 0.5], ["a", "b"]), table())
    assert named.equals(use(np.array([2.0, 0.5]), table()))
