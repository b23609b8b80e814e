"""fivenum, cov2cor and round on extreme numbers and labelled data."""

import numpy as np
import pandas as pd
from numpy.testing import assert_allclose, assert_array_equal

import pyboot as pb
from pyboot.core.printing import round_decimals


def test_fivenum_does_not_overflow():
    assert_allclose(pb.fivenum([1e308, 1.5e308]), [1e308, 1e308, 1.25e308, 1.5e308, 1.5e308])
    assert np.isnan(pb.fivenum([1, np.nan], na_rm=False)).all()


def test_cov2cor_undoes_units():
    cars = pb.data("mtcars")[["mpg", "wt", "hp"]]
    result = pb.cov2cor(pb.cov(cars * [1e-140, 1, 1e140]))
    assert_allclose(result, cars.corr())
    assert list(result.index) == list(cars.columns)


def test_the_quick_way_to_round_is_the_careful_one():
    with pb.with_seed(1):
        x = np.round(pb.rnorm(2000), 4) * 10.0 ** pb.sample(np.arange(-4, 16), 2000, replace=True)
    for digits in range(16):
        assert_array_equal(pb.round(x, digits), round_decimals(x, digits))


def test_round_keeps_labels_text_and_integers():
    d = pd.DataFrame({"x": [0.15, 2.567], "n": [2**60 + 1, 2], "g": ["a", "b"]}, index=[7, 9])
    pd.testing.assert_frame_equal(pb.round(d, 1), d.assign(x=[0.1, 2.6]))
    assert d["x"][7] == 0.15
    assert pb.round(pb.NamedArray([1.26], ["a"]), 1)["a"] == 1.3
