"""Plain values and labelled tables print as in R."""

import numpy as np
import pandas as pd
import pytest

import pyboot as pb
from pyboot.core.printing.values import format_value

CARS = pb.data("mtcars")
FIT = "lm(mpg ~ I(disp^2) + hp, mtcars)"
NAMES = [f"level{k:02}" for k in range(30)]
R_NAMES = 'sprintf("level%02d", 0:29)'


def fit():
    return pb.lm("mpg ~ I(disp^2) + hp", CARS)


TABLES = {
    f"confint({FIT})": lambda: pb.confint(fit()),
    f"exp(confint({FIT}))": lambda: np.exp(pb.confint(fit())),
    f"t(vcov({FIT}))": lambda: pb.vcov(fit()).T,
    f"coef(summary({FIT}))": lambda: pb.coef(pb.summary(fit())),
    "cor(mtcars)": lambda: pb.cor(CARS),
    "cov(mtcars$mpg, mtcars[2:4])": lambda: pb.cov(CARS["mpg"], CARS.iloc[:, 1:4]),
    'predict(lm(mpg ~ wt, mtcars), data.frame(wt = 2:3), interval = "prediction")': lambda: (
        pb.predict(pb.lm("mpg ~ wt", CARS), pd.DataFrame({"wt": [2, 3]}), interval="prediction")
    ),
}
VALUES = {
    "NULL": None,
    "1e5": 1e5,
    "c(TRUE, NA)": [True, None],
    "1:40": range(1, 41),
    "c(1.5, NA, -Inf, 1/3)": np.array([1.5, np.nan, -np.inf, 1 / 3]),
    "numeric(0)": np.array([]),
    "c(1+2i, 3.5-1i)": [1 + 2j, 3.5 - 1j],
    "c('a', NA, 'say \"b\"')": ["a", None, 'say "b"'],
    "c(a = 1, bb = 2.5)": {"a": 1, "bb": 2.5},
    "c(a = 'x', bb = 'yyyy')": pd.Series({"a": "x", "bb": "yyyy"}),
    "list(a = 1:2, `b c` = list(1, 'x'))": {"a": np.array([1, 2]), "b c": [1, "x"]},
    "matrix(1:6 / 7, 2, byrow = TRUE)": np.arange(1, 7).reshape(2, 3) / 7,
    "matrix(c('a', 'bbbbb', 'c', 'd'), 2)": np.array([["a", "c"], ["bbbbb", "d"]]),
    "array(1:8, c(2, 2, 2))": np.arange(1, 9).reshape(2, 2, 2, order="F"),
    "factor(c('b', NA, 'aa'))": pd.Categorical(["b", None, "aa"]),
    f"factor({R_NAMES})": pd.Series(NAMES, dtype="category"),
    f"ordered({R_NAMES})": pd.Categorical(NAMES, ordered=True),
    "as.Date('2020-01-31')": pd.Series(pd.to_datetime(["2020-01-31"])),
    "mtcars": CARS,
    "iris[c(3, 60, 3), ]": pb.data("iris").iloc[[2, 59, 2]],
    "head(airquality)": pb.data("airquality").head(6),
    "cars[0, ]": pb.data("cars").head(0),
    "data.frame(s = c('a', NA), b = c(TRUE, FALSE))": pd.DataFrame(
        {"s": ["a", None], "b": [True, False]}
    ),
}


def printed_by_r(r, code, digits):
    lines = f"capture.output(print({code}, digits = {digits}))"
    return r.eval(f"paste0(sub(' +$', '', {lines}), '\\n', collapse = '')")


@pytest.fixture(params=[7, 3])
def digits(request):
    before = pb.options(digits=request.param)
    yield request.param
    pb.options(**before)


@pytest.mark.parametrize("code", TABLES)
def test_a_table_prints_as_in_r(r, code, digits):
    assert f"{TABLES[code]()}\n" == printed_by_r(r, code, digits)


@pytest.mark.parametrize("code", VALUES)
def test_a_value_prints_as_in_r(r, code, digits):
    assert f"{format_value(VALUES[code])}\n" == printed_by_r(r, code, digits)
