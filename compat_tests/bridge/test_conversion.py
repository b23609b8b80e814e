import datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import pyboot as pb
from pyboot import bridge
from pyboot.bridge.decoding import TEXT_DTYPE

pytestmark = pytest.mark.requires_r


@pytest.mark.parametrize(
    "code",
    [
        "NULL", "1.5", "2L", "TRUE", "'é'", "NA", "NA_integer_", "NA_real_", "NA_character_", "NaN",
        "numeric()", "integer()", "logical()", "character()", "list()",
        "c(1, NA, NaN, Inf, -Inf, 5e-324)", "c(1L, NA, .Machine$integer.max)", "c(TRUE, NA, FALSE)",
        "c('NA', NA, '', '日本')", "c(a = 1, 2, a = 3)", "c(a = 1L)", "c(a = NA, b = 1L)",
        "c(a = 'x', b = 'y')", "c(a = TRUE, b = NA)",
        "matrix(1:6, 2)", "matrix(c(1L, NA), 1)", "matrix(c(TRUE, NA), 2)", "matrix(0, 0, 3)",
        "matrix(c('a', NA), 1)", "array(1:24 / 2, 2:4)", "matrix(1)",
        "matrix(1:6 / 2, 2, dimnames = list(c('a', 'b'), NULL))", "cbind(a = 1:2, b = c(NA, 3L))",
        "matrix(letters[1:4], 2, dimnames = list(c('a', 'a'), c('x', 'y')))",
        "factor(c('b', NA, 'a'), c('b', 'unused', 'a'))", "ordered('lo', c('lo', 'hi'))",
        "factor(character())", "factor(c(a = 'x', b = 'y'))",
        "as.Date('1066-10-14')", "as.Date(c('2020-02-29', NA))", "as.Date(NA)",
        "as.POSIXct(c('2021-03-28 01:30:00.25', NA), tz = 'Europe/London')",
        "as.POSIXct('2021-01-01', tz = 'UTC')", "as.POSIXct('2021-01-01 10:00', tz = 'GMT')",
        "as.difftime(c(1.5, NA), units = 'secs')",
        "list(1, 2)", "list(a = 1, b = list(c = NULL, d = 'x'))", "list(a = 1, 2, a = 3)",
        "iris", "mtcars", "airquality", "airquality[c(5, 2), ]", "iris[0, ]", "iris[, 0]",
        "data.frame()", "data.frame(a = NA, b = NA_character_, c = Sys.Date())",
        "data.frame(a = 1, a = 2, check.names = FALSE)", "quote(a + b)", "1i", "sum",
        "t.test(1:5)",
    ],
)  # fmt: skip
def test_r_to_python_and_back(code):
    back = bridge.eval(code)
    assert bridge.eval(f"identical(back, {code})", back=back), bridge.eval("deparse(x)", x=back)


@pytest.mark.parametrize(
    ("value", "code"),
    [
        ([1, None], "c(1L, NA)"),
        ([1, np.nan], "c(1, NA)"),
        ([1, "a"], "list(1L, 'a')"),
        (range(3), "0:2"),
        (2**31, "2^31"),
        (-(2**31), "-2^31"),
        (np.arange(6.0).reshape(2, 3), "rbind(c(0, 1, 2), c(3, 4, 5))"),
        (np.arange(6, dtype=np.uint8)[::-2], "c(5L, 3L, 1L)"),
        (np.float32(0.5), "0.5"),
        (pd.array([0.5, None], dtype="Float64"), "c(0.5, NA)"),
        (pd.Series({"a": 1.0}), "c(a = 1)"),
        (pd.Categorical([2, 1]), "factor(2:1)"),
        (datetime.date(2020, 1, 2), "as.Date('2020-01-02')"),
        (pd.DataFrame({"a": [1.0, 2.0]}).iloc[[1, 1]], "data.frame(a = c(2, 2))"),
        (
            pl.DataFrame({"a": [1, None], "b": ["x", None]}),
            "data.frame(a = c(1L, NA), b = c('x', NA))",
        ),
        ('"); stop("pasted', "'\"); stop(\"pasted'"),
    ],
)
def test_python_to_r(value, code):
    assert bridge.eval(f"identical(x, {code})", x=value), bridge.eval("deparse(x)", x=value)


@pytest.mark.parametrize(
    "value",
    [
        2**53 + 1, 10**400, "a\0b", {"a\0b": 1}, "\ud800", {1, 2}, object(), 1j, b"x",
        range(10**15), np.zeros(2, dtype=[("a", float)]), pd.Categorical([1, "1"]),
        [pd.Timestamp("2020", tz="UTC"), pd.Timestamp("2020")],
    ],
)  # fmt: skip
def test_what_r_cannot_hold_is_refused(value):
    with pytest.raises(pb.PybootError):
        bridge.to_r(value)


def test_what_python_cannot_hold_comes_as_near_as_it_can():
    assert bridge.eval("rawToChar(as.raw(c(97, 255)))") == "a<ff>"
    assert bridge.eval("setNames(1:2, c('a', NA))").names == ["a", "<NA>"]
    assert bridge.eval(".POSIXct(0, 'No/Where')") == pd.Timestamp(0, tz="UTC")
    assert bridge.eval("structure(factor(c('a', 'b')), dim = 1:2)").tolist() == [["a", "b"]]


def test_a_model_returns_to_r_whole_and_with_python_s_changes():
    fit = bridge.call("lm", "dist ~ speed", data=pb.data("cars"))
    assert bridge.call("predict", fit, pd.DataFrame({"speed": [0]}))[0] == fit.coefficients[0]
    fit.coefficients[0] = 7
    assert bridge.call("coef", fit)["(Intercept)"] == 7


TEXT = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=4)
MOMENTS = st.datetimes(datetime.datetime(1950, 1, 1), datetime.datetime(2050, 1, 1))


def text_column(values):
    return pd.array(values, TEXT_DTYPE) if None in values else np.array(values, str)


@st.composite
def columns(draw, rows):
    def cells(values, missing=True):
        return draw(
            st.lists(values | st.none() if missing else values, min_size=rows, max_size=rows)
        )

    def nullable(values, plain, masked):
        return pd.array(values, masked) if None in values else np.array(values, plain)

    levels = pd.Index(draw(st.lists(TEXT, min_size=1, max_size=4, unique=True)), dtype="str")
    makers = [
        lambda: np.array(cells(st.floats(), missing=False), float),
        lambda: nullable(cells(st.integers(1 - 2**31, 2**31 - 1)), np.int64, "Int64"),
        lambda: nullable(cells(st.booleans()), bool, "boolean"),
        lambda: text_column(cells(TEXT)),
        lambda: pd.Categorical(cells(st.sampled_from(list(levels))), levels, draw(st.booleans())),
        lambda: np.array(cells(st.dates()), "datetime64[s]"),
        lambda: (
            pd.array(cells(MOMENTS), "datetime64[us]").tz_localize("UTC").tz_convert("Asia/Tokyo")
        ),
    ]
    return draw(st.sampled_from(makers))()


@st.composite
def frames(draw):
    rows = draw(st.integers(0, 5))
    names = draw(st.lists(TEXT, min_size=1, max_size=5, unique=True))
    labels = [
        st.lists(x, min_size=rows, max_size=rows, unique=True) for x in (TEXT, st.integers(-9, 9))
    ]
    index = draw(st.one_of(st.none(), *labels)) or None
    return pd.DataFrame({name: draw(columns(rows)) for name in names}, index=index)


@settings(max_examples=200)
@given(frames())
def test_generated_frames_round_trip_through_r(frame):
    assume(len(frame) or "object" not in list(frame.dtypes))  # pandas 2's text has no type if empty
    pd.testing.assert_frame_equal(bridge.eval("d", d=frame), frame, check_exact=True)
    assert np.array_equal(bridge.eval("sum(is.na(d))", d=frame), frame.isna().sum().sum())
