"""Data as users hold it gives the result of clean data, or an error that names the column."""

import decimal
import math
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest

import pyboot as pb

NUMBERS = [1, None, 3, 4]
TEXT = ["b", None, "A", "a"]
FLAGS = [True, None, False, True]


def coded(values):
    table = pb.model_matrix("~ 0 + v", {"v": values})
    return list(table.columns), table.to_numpy().tolist()


@pytest.mark.parametrize(
    "values",
    [
        NUMBERS,
        tuple(NUMBERS),
        np.array(NUMBERS, dtype=np.float32),
        np.ma.masked_equal([1, 2, 3, 4], 2),
        np.array(NUMBERS, dtype=float)[:, None],
        [decimal.Decimal(1), pd.NA, 3, 4.0],
        pd.Series(NUMBERS, index=list("zzab"), dtype="Int64"),
        pd.Series(NUMBERS, dtype="Float64"),
        pd.Series(NUMBERS, dtype=object),
        pl.Series(NUMBERS),
    ],
)
def test_numbers(values):
    assert coded(values) == (["v"], [[1], [3], [4]])


@pytest.mark.parametrize(
    "values",
    [
        TEXT,
        ["b", np.nan, "A", "a"],
        pd.Series(TEXT),
        pd.Series(TEXT, dtype="string"),
        pd.Categorical(TEXT, ["a", "A", "b"]),
        pl.Series(TEXT),
        pl.Series(TEXT, dtype=pl.Categorical),
        pl.Series(TEXT, dtype=pl.Enum(["a", "A", "b"])),
    ],
)
@pytest.mark.filterwarnings("ignore:v has levels that differ only in case")
def test_text_sorts_as_in_an_english_locale(values):
    assert coded(values) == (["va", "vA", "vb"], [[0, 0, 1], [0, 1, 0], [1, 0, 0]])


@pytest.mark.parametrize("values", [FLAGS, pd.Series(FLAGS, dtype="boolean"), pl.Series(FLAGS)])
def test_logical_values(values):
    assert coded(values) == (["vFALSE", "vTRUE"], [[0, 1], [1, 0], [0, 1]])


def test_every_kind_of_table():
    columns = {"y": [1.0, 3, 2, 5], "x": np.array([100, 200, 250, 255], dtype=np.uint8)}
    frame = pd.DataFrame(columns, index=[7, 7, 3, 1])
    expected = pb.coef(pb.lm("y ~ I(x^2)", {"y": columns["y"], "x": [100.0, 200, 250, 255]}))
    for data in columns, frame, pl.DataFrame(columns), frame.to_records(index=False):
        assert pb.coef(pb.lm("y ~ I(x^2)", data)).tolist() == expected.tolist()
    numbered = frame.set_axis([0, 1], axis=1)
    assert pb.coef(pb.lm("`0` ~ .", numbered)).names == ["(Intercept)", "`1`"]


def test_dates_can_be_factors():
    days = pd.to_datetime(["2021-01-02", "2020-12-31", None])
    table = pb.model_matrix("~ 0 + factor(day)", pd.DataFrame({"day": days}))
    assert list(table.columns) == ["factor(day)2020-12-31", "factor(day)2021-01-02"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (np.ones((3, 2)), "data must be a DataFrame or a dict"),
        ("cars.csv", "data must be a DataFrame or a dict"),
        ({"v": []}, "no rows"),
        ({"v": [1, "2,5"]}, "v mixes text"),
        ({"v": [1j, 2]}, "v must hold real numbers"),
        ({"v": [[1], [2, 3]]}, "v must have rows of equal length"),
        ({"v": [{}, {}]}, "v must hold one number or one text"),
        ({"v": [10**400, 1]}, "v must hold numbers that fit"),
        ({"v": np.ones((2, 2, 2))}, "v must be a vector or a matrix"),
        ({"v": pd.to_timedelta([1, 2])}, "v must hold real numbers"),
        (pd.DataFrame([[1, 2]], columns=["v", "v"]), "more than one column named 'v'"),
    ],
)
def test_bad_data(data, message):
    with pytest.raises(pb.PybootError, match=message):
        pb.model_matrix("~ v", data)


def test_warnings_point_at_the_callers_line():
    data = {"y": [1, 2, 4, 3], "x": [-1, 1, 2, 4]}
    for formula, message in [("y ~ sqrt(x)", r"NaNs produced in sqrt"), ("y ~ y + x", "dropped")]:
        with pytest.warns(pb.PybootWarning, match=message) as caught:
            pb.lm(formula, data)
        assert caught[0].filename == __file__


def test_many_ordered_levels_keep_exact_contrasts():
    with pytest.warns(pb.RDifferenceWarning, match="30 ordered levels"):
        highest = pb.model_matrix("~ ordered(x)", {"x": range(30)}).iloc[:, -1]
    exact = np.array([(-1) ** (29 - k) * float(math.comb(29, k)) for k in range(30)])
    np.testing.assert_allclose(highest, exact / np.linalg.norm(exact), atol=1e-13)


def test_xlev_sets_the_levels():
    table = pb.model_matrix("~ g", {"g": ["b"]}, xlev={"g": ["c", "b", "a"]})
    assert table.to_dict("list") == {"(Intercept)": [1], "gb": [1], "ga": [0]}


def test_poly_is_orthonormal_and_pickles():
    basis = pb.poly(np.arange(30.0) ** 2, 8)
    np.testing.assert_allclose(basis.T @ basis, np.eye(8), atol=1e-12)
    assert pickle.loads(pickle.dumps(basis)).coefs["alpha"][0] == basis.coefs["alpha"][0]


@pytest.mark.parametrize(
    ("args", "kwargs"),
    [
        (([],), {}),
        ((None,), {}),
        ((["a", "b"],), {}),
        (([1, np.inf, 2],), {}),
        (([1e200, 0, -1e200], 2), {}),
        (([1, 2, 3], 0), {}),
        (([1, 2, 3], [1, 2]), {}),
        (([1, 2, 3], 2), {"coefs": 1}),
        (([1, 2, 3], 2), {"coefs": pb.poly([1, 2], 1).coefs}),
    ],
)
def test_bad_poly(args, kwargs):
    with pytest.raises(pb.PybootError):
        pb.poly(*args, **kwargs)
