from collections import namedtuple

import numpy as np
import pandas as pd
import pytest

import pyboot as pb
from pyboot import bridge
from pyboot.bridge.recording import Recorder

pytestmark = pytest.mark.requires_r

X = np.array([2.0, 3.5, 9.0, 4.0])


@pytest.mark.parametrize(
    ("value", "code", "message"),
    [
        (
            {"a": 1, "b": {"c": [1, 3]}},
            "list(a = 1, b = list(c = 1:2))",
            r"value.b.c\[1\].*3.0.*2.0",
        ),
        ({"a": 1}, "list(a = 1, b = 2)", "value.b.*no such field"),
        ({"a": 1, "b": 2}, "list(a = 1)", "value.b.*no such field"),
        (np.arange(6).reshape(3, 2), "matrix(0:5, 2)", "transposed"),
        (np.arange(6).reshape(2, 3), "matrix(0:5, 2)", "fills a matrix by column"),
        (np.argsort(X), "order(x)", "off by one"),
        (np.arange(1, 10), "1:10", "off by one"),
        (np.std(X), "sd(x)", "n against n - 1, with n = 4"),
        (pb.NamedArray([1, 2], ["b", "a"]), "c(a = 1, b = 2)", "value.names"),
        (np.nan, "1", "nan"),
        (1e308, "Inf", "inf"),
        ("1", "1", "'1'"),
        (1, "NULL", "None"),
        (1, "sum", "cannot be compared"),
    ],
)
def test_a_failure_shows_the_first_difference_and_its_cause(value, code, message):
    with pytest.raises(AssertionError, match="(?s)" + message):
        bridge.assert_matches_r(value, code, x=X)


@pytest.mark.parametrize(
    ("value", "code"),
    [
        (0.9, "1"),
        (np.var(X), "sandwich::vcovHC(lm(x ~ 1), type = 'HC1')[1] * 4"),
        (np.var(X) / 4, "sandwich::vcovHC(lm(scale(x, scale = FALSE) ~ 1), type = 'HC1')[1]"),
        (3, "length(x)"),
        (X - 1, "x"),
        (np.argsort(X) + 2, "order(x)"),
        (np.ones(3), "x"),
    ],
)
def test_no_cause_is_named_without_evidence(value, code):
    with pytest.raises(AssertionError) as failure:
        bridge.assert_matches_r(value, code, x=X)
    assert "cause" not in str(failure.value)


def test_one_draw_too_many_is_caught_though_the_values_agree():
    with pytest.raises(AssertionError, match="streams are out of step"):
        bridge.assert_matches_r(lambda: pb.runif(3)[:2], "runif(2)", seed=1)


@pytest.mark.parametrize(
    ("value", "code"),
    [
        ({"a": 1, "z": 2}, "list(a = 1, z = 1i)"),
        ({"a": 1}, "list(a = 1, z = as.raw(1))"),
        ({"f": 3}, "list(f = sum)"),
        ({"z": 3}, "structure(list(z = 1i), class = 'fit')"),
        (pd.DataFrame({"z": [2]}), "data.frame(z = 1i)"),
        (pd.DataFrame({"call": [2]}), "data.frame(call = 1)"),
        ({"a": 1, 5: 2}, "list(a = 1)"),
        ({"a.b": 1, "a_b": 2}, "list(a.b = 1)"),
        (pb.NamedArray([1, 2], ["a", "a"]), "list(a = 2)"),
        (namedtuple("Pair", "b a")(1, 2), "list(a = 1, b = 2)"),
        (pd.Series({"matrix": 1, "b": 2}), "1"),
        (np.zeros(3), "list(size = 3)"),
        (np.zeros((0, 3)), "matrix(0, 0, 5)"),
        (pd.Categorical(["a"]), "ordered('a')"),
        ({"t0": 1, "t": 2, "R": 3, "L": 4}, "structure(list(t0=1, t=2, R=3, L=5), class = 'boot')"),
    ],
)
def test_no_difference_slips_through(value, code):
    with pytest.raises(AssertionError, match="differ"):
        bridge.assert_matches_r(value, code)


@pytest.mark.parametrize(
    ("value", "code"),
    [
        (pd.Categorical([2, 1]), "factor(2:1)"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "data.frame(a = 1, a = 2, check.names = F)"),
        ({"a": 1, 1: 2}, "list(a = 1, 2)"),
        (np.array([["1970-01-02"] * 2], "datetime64[D]"), "structure(.Date(c(1, 1)), dim = 1:2)"),
    ],
)
def test_equal_values_in_awkward_forms_match(value, code):
    bridge.assert_matches_r(value, code)


def test_a_seed_in_the_place_of_rtol_is_refused():
    with pytest.raises(pb.PybootError, match="seed="):
        bridge.assert_matches_r(pb.runif, "runif(1)", 123)


def test_equal_print_outs_hide_neither_a_draw_nor_a_table():
    r = Recorder("test", {}, live=True)
    with pytest.raises(AssertionError, match="streams are out of step"):
        r.assert_prints(lambda: "a", "runif(1); cat('a')", seed=1)
    with pytest.raises(AssertionError, match="print-outs differ"):
        r.assert_prints("Call:\nNULL\n\n1 (a)", "cat(x)", x="Call:\nNULL\n\n2 (a)")
