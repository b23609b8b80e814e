"""bs and ns span what they should, whatever the units, and keep their knots."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pyboot as pb

X = np.arange(30.0) ** 1.5 // 1
KNOTS = np.array([20.0, 60, 100])


def cubes(knot):
    return np.maximum(X - knot, 0) ** 3


def is_spanned(columns, basis):
    y = np.column_stack(columns)
    return np.allclose(pb.lm_fit(basis, y / abs(y).max(axis=0)).residuals, 0, atol=1e-10)


def test_bs_spans_the_truncated_powers():
    basis = pb.bs(X, knots=KNOTS, intercept=True)
    assert is_spanned([X**0, X, X**2, X**3, *map(cubes, KNOTS)], basis)


def test_ns_spans_the_cubics_that_are_linear_beyond_the_boundary():
    def divided(knot):
        return (cubes(knot) - cubes(120)) / (120 - knot)

    basis = pb.ns(X, knots=KNOTS, intercept=True, Boundary_knots=[5, 120])
    assert is_spanned([X**0, X, *(divided(k) - divided(100) for k in (5, 20, 60))], basis)


@pytest.mark.parametrize("make", [pb.bs, pb.ns])
def test_units_do_not_matter(make):
    for other in X * 1e-200, X * 1e200, X + 1.7e9:
        assert_allclose(make(other, 5), make(X, 5), atol=1e-8)


@pytest.mark.parametrize("term", ["ns(speed, 4)", "bs(speed, df=5)", "ns(speed, 2):I(speed > 9)"])
def test_one_new_row_gets_the_knots_of_the_fit(term):
    cars = pb.data("cars")
    fit = pickle.loads(pickle.dumps(pb.lm(f"dist ~ {term}", cars)))
    assert_allclose(pb.predict(fit, cars[20:21]), pb.fitted(fit)[20])


def test_a_stored_basis_keeps_its_knots():
    basis = pickle.loads(pickle.dumps(pb.ns(X, 4)))
    assert_allclose(pb.predict(basis, X[:2]), basis[:2])
    with pytest.raises(pb.PybootError, match="whole result"):
        pb.predict(basis[:2], X)


@pytest.mark.parametrize("make", [pb.bs, pb.ns])
@pytest.mark.parametrize("knot", [-5, X.min(), X.max(), 500])
def test_a_knot_that_a_resample_leaves_outside_has_no_effect(make, knot):
    with pytest.warns(pb.PybootWarning, match="no effect"):
        basis = make(X, knots=[60, knot], intercept=True)
    usual = make(X, knots=[60], intercept=True)
    assert is_spanned(list(usual.T), basis)
    assert is_spanned(list(basis.T[basis.any(0)]), usual)


def test_a_function_of_another_package_is_not_taken_for_ours():
    with pytest.raises(pb.PybootError, match="only base, splines and stats"):
        pb.lm("dist ~ dplyr::lag(speed)", pb.data("cars"))
    with pytest.raises(pb.PybootError, match="for a regressor"):
        pb.lm("dist ~ stats::offset(speed)", pb.data("cars"))
