import math
import pickle
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest

import pyboot as pb
from pyboot.descriptive import rowwise, sums_numpy

REDUCERS = [pb.sum, pb.mean, pb.median, pb.var, pb.sd, pb.IQR, pb.mad, pb.weighted_mean]
VALUES = [2.5, None, -1.0, 7.25, 4.0, 0.1]
CLEAN = np.array(VALUES, dtype=float)
HOLDERS = {
    "list": VALUES,
    "tuple": tuple(VALUES),
    "objects": np.array(VALUES, dtype=object),
    "strided": np.repeat(CLEAN, 2)[::2],
    "big-endian": CLEAN.astype(">f8"),
    "read-only": np.frombuffer(CLEAN.tobytes()),
    "masked": np.ma.masked_invalid(CLEAN),
    "named": pb.NamedArray(CLEAN, ["a", "b", "c", "d", "e", "f"]),
    "odd index": pd.Series(CLEAN, index=[9, 9, 3, 1, 0, 2]),
    "nullable": pd.Series(VALUES, dtype="Float64"),
    "polars": pl.Series(VALUES),
}


@pytest.mark.parametrize("holder", HOLDERS)
@pytest.mark.parametrize("summarise", REDUCERS)
def test_data_as_users_hold_it(summarise, holder):
    result = summarise(HOLDERS[holder], na_rm=True)
    assert type(result) is float
    assert result == summarise(CLEAN[~np.isnan(CLEAN)])


@pytest.mark.parametrize("summarise", [*REDUCERS, pb.quantile, lambda x: pb.mean(x, 0.2)])
def test_the_data_are_left_alone(summarise):
    x = np.array([3.0, 1, 2, 9, 0])
    summarise(x)
    assert x.tolist() == [3, 1, 2, 9, 0]


@pytest.mark.parametrize("axis", [0, 1, 2, -1])
@pytest.mark.parametrize("summarise", REDUCERS)
def test_an_axis_equals_a_loop(summarise, axis):
    cube = np.sin(np.arange(60.0)).reshape(3, 4, 5)
    cube[0, 1, 2] = cube[2, :, 0] = np.nan
    looped = np.apply_along_axis(summarise, axis, cube, na_rm=True)
    np.testing.assert_array_equal(summarise(cube, axis=axis, na_rm=True), looped)


@pytest.mark.parametrize("summarise", REDUCERS)
def test_empty_axes(summarise):
    assert summarise(np.empty((0, 3)), axis=1).shape == (0,)
    expected = [0, 0, 0] if summarise is pb.sum else [np.nan] * 3
    np.testing.assert_array_equal(summarise(np.empty((0, 3)), axis=0, na_rm=True), expected)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_frames_name_their_results(frame):
    table = frame({"a": [1, 2, 6], "b": [1.0, None, 3.0]})
    assert pb.mean(table, axis=0, na_rm=True)["b"] == 2
    assert pb.colSums(table)["a"] == 9
    assert type(pb.rowMeans(table)) is np.ndarray
    assert pb.cor(table, use="complete").loc["a", "b"] == pytest.approx(1)
    assert pb.quantile(table, 0.5, na_rm=True, axis=0).names == ["a", "b"]
    assert pb.summary(table)["b"]["NA's"] == 1


def test_one_probability_gives_a_float_and_a_list_a_named_vector():
    assert type(pb.quantile([1, 2], 0.5)) is float
    assert pb.quantile([1, 2], [0.5])["50%"] == 1.5


def test_a_vector_pairs_with_every_row_of_a_block():
    x, block = np.array([1.0, 4, 2, 8]), np.cos(np.arange(12.0)).reshape(3, 4) + 2
    for function in (pb.cor, pb.cov, pb.weighted_mean):
        np.testing.assert_array_equal(function(x, block, axis=1), [function(x, y) for y in block])


def test_labelled_matrices_share_no_index():
    first = pb.cor(pb.data("cars"))
    first.index.name = "mine"
    assert first.columns.name is None
    assert pb.cor(pb.data("cars")).index.name is None


def test_the_mean_is_correctly_rounded_where_numpys_is_not():
    x = 1e6 + np.sin(np.arange(5000.0)).reshape(50, 100)
    exact = [float(sum(map(Fraction, row)) / 100) for row in x]
    assert pb.mean(x, axis=1).tolist() == exact


@pytest.mark.parametrize("kind", [np.int32, np.int64, np.uint8])
@pytest.mark.parametrize("count", [0, 1, 2, 3, 4])
def test_resample_means_equal_means_of_resamples(kind, count):
    x = np.array([0.1, -2, 3.7, 1e9, np.inf])
    indices = (np.arange(count * 4).reshape(4, count).T ** 3 % 5).astype(kind)
    means = rowwise.of_resamples(rowwise.row_means, x, indices)
    assert means.tolist() == [pb.mean(x[row]) for row in indices]


def test_a_resample_outside_the_data_is_caught():
    with pytest.raises(IndexError):
        rowwise.of_resamples(rowwise.row_means, np.ones(3), np.array([[0, 1, 3]]))


@pytest.mark.parametrize(
    "make",
    [
        lambda: pb.summary([1, 2, np.nan]),
        lambda: pb.summary([True, False]),
        lambda: pb.summary(pb.data("iris")),
        lambda: pb.density([1, 2, 4]),
        lambda: pb.ecdf([1, 2, 4]),
    ],
)
def test_results_pickle_and_tidy(make):
    result = make()
    copy = pickle.loads(pickle.dumps(result))
    assert str(copy) == str(result)
    assert len(pb.tidy(result)) > 0
    assert pb.tidy(copy).equals(pb.tidy(result))


def test_a_summary_is_an_immutable_named_vector():
    result = pb.summary([1, 2, 6])
    assert (result["Mean"], result[2], (result * 2)["Max."]) == (3, 2, 12)
    with pytest.raises(ValueError, match="read-only"):
        result[0] = 5


def test_polars_factors_are_counted():
    factor = pl.Series(["b", "a", "b"], dtype=pl.Enum(["b", "a"]))
    assert pb.summary(factor).to_pandas().to_dict() == {"b": 2, "a": 1}


def test_ecdf_keeps_shape_and_missing_values():
    np.testing.assert_array_equal(pb.ecdf([1, 2])([[0, 1], [np.nan, 5]]), [[0, 0.5], [np.nan, 1]])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: math.isnan(pb.cor([1, 1], [1, 2])), "standard deviation is zero"),
        (lambda: pb.density([1, 2], 1, weights=[1, 1]), "do not sum to 1"),
        (lambda: pb.density([1, 2], weights=[0.2, 0.8]), "chosen without the weights"),
        (lambda: pb.bw_bcv([1, 2, 3, 4]), "one end of the range"),
    ],
)
def test_warnings(call, message):
    with pytest.warns(pb.PybootWarning, match=message) as caught:
        assert call()
    assert caught[0].filename == __file__


@pytest.mark.parametrize("n", [1, 2, 3, 6, 25, 150, 599])
def test_the_one_pass_mean_has_the_bits_of_two_passes(n):
    pb.set_seed(n)
    draws = pb.rnorm(600 * n).reshape(600, n)
    whole = 2.0**52 + np.round(9 * draws)  # means that fall on a tie between two doubles
    rows = np.vstack([draws, draws**2, np.sort(np.exp(9 * draws)), draws + 1e6, whole])
    expected = np.array([sums_numpy.mean_of(row, n) for row in rows])
    assert [pb.mean(row) for row in rows] == expected.tolist()
    for part in np.split(np.arange(len(rows)), 5):
        np.testing.assert_array_equal(pb.mean(rows[part], axis=1), expected[part])
