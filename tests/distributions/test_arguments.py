"""Shapes, names, invalid parameters and bad input."""

import itertools
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest

import pyboot as pb

VALID = {
    "unif": (0, 3), "norm": (0, 1), "lnorm": (0, 1), "exp": (2,), "weibull": (2, 1),
    "logis": (0, 1), "cauchy": (0, 1), "gamma": (2, 1), "chisq": (3,), "beta": (2, 3), "t": (4,),
    "f": (3, 8), "binom": (5, 0.3), "pois": (2,), "geom": (0.3,), "nbinom": (2, 0.3),
    "hyper": (5, 6, 4),
}  # fmt: skip
every_function = pytest.mark.parametrize(
    ("function", "parameters"),
    [pytest.param(getattr(pb, k + f), VALID[f], id=k + f) for f in VALID for k in "dpq"],
)


@every_function
def test_scalars_give_floats_and_vectors_the_same_figures(function, parameters):
    x = [0.2, 0.7] if function.__name__[0] == "q" else [1, 2]
    singly = [function(value, *parameters) for value in x]
    assert [type(value) for value in singly] == [float, float]
    assert function(x, *parameters).tolist() == singly
    assert function(x, *([value] * 2 for value in parameters)).tolist() == singly
    assert function([], *parameters).shape == (0,)


@every_function
def test_invalid_parameters_give_nan_and_one_warning(function, parameters):
    x = 0.5 if function.__name__[0] == "q" else 1
    with pytest.warns(pb.PybootWarning, match="NaNs produced") as caught:
        result = function(x, *parameters[:-1], [-1, parameters[-1], -2])
    assert np.isnan(result).tolist() == [True, False, True]
    assert [warning.filename for warning in caught] == [__file__]


@every_function
def test_missing_values_pass_without_a_warning(function, parameters):
    assert np.isnan(function(np.nan, *parameters))
    for k in range(len(parameters)):
        assert np.isnan(function(1, *parameters[:k], np.nan, *parameters[k + 1 :]))


@every_function
@pytest.mark.filterwarnings("ignore::pyboot.PybootWarning", "error::RuntimeWarning")
def test_extreme_values_give_a_figure_in_range_or_nan(function, parameters):
    extremes = [0, 5e-324, 1e-300, 0.4, 3, 1e300, np.inf][: 5 if len(parameters) > 2 else 7]
    result = function(*np.array(list(itertools.product(extremes, repeat=len(parameters) + 1))).T)
    limits = {"d": (0, np.inf), "p": (0, 1), "q": (-np.inf, np.inf)}[function.__name__[0]]
    assert not ((result < limits[0]) | (result > limits[1])).any()
    assert not np.isnan(result).all()


def test_arguments_broadcast():
    grid = pb.dnorm([[0], [1]], sd=[1, 2, 3])
    assert grid.shape == (2, 3)
    assert grid[1, 2] == pb.dnorm(1, sd=3)
    assert pb.dnorm(np.zeros((2, 0)), [[1], [2]]).shape == (2, 0)


def test_a_column_pairs_with_a_vector():
    y, fitted = np.array([1.0, 2, 4]), np.array([[0.5], [2], [3]])
    paired = pb.dnorm(y, fitted.ravel())
    assert np.array_equal(pb.dnorm(y, fitted), paired)
    assert np.array_equal(pb.dnorm(fitted, y), paired[:, None])
    assert np.array_equal(pb.dnorm(y, fitted, np.ones((3, 2)))[:, 1], paired)


def test_names_are_kept():
    named = pb.NamedArray([0.1, 0.9], ["low", "high"])
    assert pb.qnorm(named).names == pb.pexp(1, named).names == ["low", "high"]
    assert type(pb.dnorm([1, 2, 3], named[:1])) is np.ndarray


def test_data_as_users_hold_it():
    expected = pb.dpois([1.0, np.nan, 3.0], 2)
    strided = np.array([1, 0, np.nan, 0, 3])[::2]
    strided.setflags(write=False)
    for x in (
        [1, None, 3],
        pd.Series([1, None, 3], [9, 9, 2], "Int64"),
        pl.Series([1, None, 3]),
        strided,
    ):
        np.testing.assert_array_equal(pb.dpois(x, np.int32(2)), expected)
    matrix = np.asfortranarray([[1.0, 2], [3, 4]])
    assert pb.dpois(matrix, 2)[1, 0] == expected[2]
    assert matrix[1, 0] == 3


def test_a_fractional_count_has_no_mass():
    with pytest.warns(pb.PybootWarning, match="non-integer x = 1.5"):
        assert pb.dbinom([1.5, 1], 2, 0.5).tolist() == [0, pytest.approx(0.5)]
    assert pb.dpois(0.1 * 3 * 10, 2) == pb.dpois(3, 2)


def test_a_probability_out_of_range_is_nan():
    with pytest.warns(pb.PybootWarning, match="p must be a probability"):
        assert np.isnan(pb.qnorm([-0.1, 95])).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pb.dnorm("1"), "x must hold numbers"),
        (lambda: pb.pnorm(1, sd=None), "sd must hold numbers"),
        (lambda: pb.qnorm(10**400), "p must hold numbers that fit"),
        (lambda: pb.dnorm(1, log="FALSE"), "log must be True or False"),
        (lambda: pb.dnorm([1, 2, 3, 4], [0, 1]), r"x of shape \(4,\), mean of shape \(2,\)"),
        (lambda: pb.dnorm(np.zeros((10**6, 1)), np.zeros((1, 10**6))), "memory"),
        (lambda: pb.dgamma(1, 2, rate=2, scale=0.5), "not both"),
        (lambda: pb.pnbinom(1, 2), "exactly one of prob and mu"),
        (lambda: pb.qnbinom(0.5, 2, 0.5, 3), "exactly one of prob and mu"),
        (lambda: pb.pt(1, 5, ncp=2), "noncentral"),
        (lambda: pb.qchisq(0.5, 5, 1), "noncentral"),
        (lambda: pb.pt(1, 5, False), "lower_tail=False"),
        (lambda: pb.phyper(5e14, 1e15, 1e15, 1e15), "variance of at most"),
        (lambda: pb.ppoints(1e15), "memory"),
        (lambda: pb.ppoints(np.nan), "n must be finite"),
        (lambda: pb.dmultinom([1, 2]), "prob must hold numbers"),
        (lambda: pb.dmultinom([1, 2], prob=[1]), "one entry for each"),
        (lambda: pb.dmultinom([1, -2], prob=[1, 1]), "x must hold counts"),
        (lambda: pb.dmultinom([1, 2], 4, [1, 1]), "size must be the sum"),
        (lambda: pb.dmultinom([1, 2], prob=[0, 0]), "not all 0"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(pb.PybootError, match=message):
        call()


def test_densities_the_normal_and_a_small_t_do_not_load_scipy():
    code = "import sys, pyboot as pb; pb.dgamma(1, 2.5); pb.qnorm(pb.pnorm(1)); pb.qt(0.9, 7)"
    code += "; print('scipy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


@pytest.mark.parametrize(
    "lay_out",
    [lambda a: a.T, lambda a: a[::-1, 1], lambda a: a[:0], lambda a: np.broadcast_to(a[0, 0], 5)],
)
def test_parameters_of_one_shape_in_any_memory_layout(lay_out):
    x, sd = (lay_out(np.arange(start, start + 12.0).reshape(3, 4)) for start in (0, 1))
    one_by_one = [pb.dnorm(a, 2, b) for a, b in zip(x.flat, sd.flat, strict=True)]
    np.testing.assert_array_equal(pb.dnorm(x, 2, sd), np.reshape(one_by_one, x.shape), strict=True)
