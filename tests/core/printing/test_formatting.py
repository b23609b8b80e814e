import numpy as np
import pytest

import pyboot as pb
from pyboot.core import printing


@pytest.mark.parametrize(
    ("values", "text"),
    [
        ([100000.0], "[1] 1e+05"),
        ([100000], "[1] 100000"),
        ([True, False], "[1]  TRUE FALSE"),
        ([1.5, np.nan, -np.inf], "[1]  1.5   NA -Inf"),
        ([-0.0], "[1] 0"),
        ([], "numeric(0)"),
    ],
)
def test_each_kind_of_value(values, text):
    assert printing.format_vector(values) == text


def test_digits_follow_the_option():
    old = pb.options(digits=3)
    try:
        assert printing.format_number(np.pi) == "3.14"
    finally:
        pb.options(**old)


def test_long_vectors_wrap_and_number_their_lines():
    lines = printing.format_vector(np.arange(100)).splitlines()
    assert max(map(len, lines)) <= 80
    assert lines[1].startswith(" [26] 25")


def test_wide_characters_take_two_columns():
    assert printing.format_vector([1, 2], ["身長", "é"]) == "身長    é\n   1    2"


def test_a_failed_standard_error_is_nan_and_an_aliased_row_is_na():
    table = [[1, np.nan, np.nan, np.nan], [np.nan] * 4]
    text = printing.format_coefficients(table, "ab", ["Estimate", "SE", "t value", "Pr(>|t|)"])
    assert [line.split()[-1] for line in text.splitlines()[1:]] == ["NaN", "NA"]
