import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest

import pyboot as pb

LYNX = pb.data("lynx")


@pytest.mark.parametrize(
    "x", [LYNX.tolist(), pd.Series(LYNX, range(1821, 1935), "Int64"), pl.DataFrame({"n": LYNX})]
)
def test_data_as_users_hold_it(x):
    np.testing.assert_array_equal(pb.ar(x).resid, pb.ar(LYNX).resid)


def test_residuals_follow_from_the_coefficients():
    fit = pb.ar(LYNX, aic=False, order_max=2)
    centred = LYNX - fit.x_mean
    expected = centred[2:] - fit.ar[0] * centred[1:-1] - fit.ar[1] * centred[:-2]
    np.testing.assert_allclose(fit.resid, [np.nan, np.nan, *expected])


@pytest.mark.parametrize(("x", "rows"), [(LYNX, 8), ([1, 3, 2, 2, 5, 1], 0), (pb.data("cars"), 4)])
def test_the_result_pickles_and_tidies(x, rows):
    fit = pb.ar(x, order_max=8 if rows == 8 else 1)
    assert str(pickle.loads(pickle.dumps(fit))) == str(fit)
    assert len(pb.tidy(fit)) == rows


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        ([5, 5, 5], {}, "constant"),
        (np.column_stack([LYNX, 2 * LYNX]), {}, "follows exactly"),
        ([1], {}, "at least 2 observations"),
        ([1, np.nan, 2], {}, "na.pass"),
        ([1, np.inf, 2], {}, "infinite"),
        ([[1, 2], [np.nan, 1], [3, 3]], {"na_action": "na.pass"}, "same times"),
        (LYNX * 1e200, {}, "too large"),
        (LYNX, {"order_max": 114}, "between 1 and 113"),
        (LYNX, {"method": "burg"}, "the only one"),
        (LYNX, {"series": 1}, "series must be text"),
    ],
)
def test_bad_input(x, options, message):
    with pytest.raises(pb.PybootError, match=message):
        pb.ar(x, **options)


def test_the_call_and_the_series_are_shown_as_written():
    fit = pb.ar(LYNX[:50], order_max=2)
    assert (str(fit.call), fit.series) == ("pb.ar(LYNX[:50], order_max=2)", "LYNX[:50]")
