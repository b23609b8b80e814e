"""Lags over periods that are coded as a year and a part of it."""

import numpy as np
import pandas as pd
import pytest

import pyboot as pb

FORMULA = "inv ~ lag(value, 1:2) + lead(capital) + diff(capital)"
D = pb.data("Grunfeld").drop([3, 47])
STEP = D["year"] - 1935
MONTH_ENDS = pd.period_range("2003-01", periods=20, freq="M").strftime("%Y%m%d").astype(int)
CODES = {
    "quarters": 20011 + STEP // 4 * 10 + STEP % 4,
    "quarters after a point": 2001.1 + STEP // 4 + STEP % 4 / 10,
    "halves": 20011 + STEP // 2 * 10 + STEP % 2,
    "months": 200101 + STEP // 12 * 100 + STEP % 12,
    "every third month": 200103 + STEP // 4 * 100 + STEP % 4 * 3,
    "dates": pd.Series(MONTH_ENDS[STEP], D.index),
}


@pytest.mark.parametrize("kind", CODES)
@pytest.mark.parametrize("model", ["within", "pooling"])
def test_codes_give_the_fit_of_consecutive_numbers(kind, model):
    with pytest.warns(pb.RDifferenceWarning, match="a year and a part"):
        fit = pb.plm(FORMULA, D.assign(year=CODES[kind]), model=model)
    np.testing.assert_array_equal(pb.coef(fit), pb.coef(pb.plm(FORMULA, D, model=model)))


def test_a_quarter_that_no_row_has_is_still_a_gap():
    with pytest.warns(pb.RDifferenceWarning):
        fit = pb.plm(FORMULA, D.assign(year=CODES["quarters"])[STEP != 9])
    np.testing.assert_array_equal(pb.coef(fit), pb.coef(pb.plm(FORMULA, D[STEP != 9])))


@pytest.mark.parametrize(("first", "step"), [(1900, 5), (20011, 10), (20001, 1), (200101, 100)])
def test_other_numbers_are_subtracted_from_as_in_r(first, step):
    fit = pb.plm(f"inv ~ lag(value, {step})", D.assign(year=first + step * STEP))
    assert pb.coef(fit)[0] == pb.coef(pb.plm("inv ~ lag(value)", D))[0]
