"""The r functions: shapes, types, recycling and bad input."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import pyboot as pb
from tests.helpers import seeded
from tests.rng.helpers import GRID

DISCRETE = {"rbinom", "rpois", "rgeom", "rnbinom", "rhyper"}


@pytest.mark.parametrize("name", GRID)
def test_shapes_and_types(name):
    draw, parameters = getattr(pb, name), GRID[name][0]
    many = seeded(draw, 5, **parameters)
    dtype, kind = (np.int64, int) if name in DISCRETE else (np.float64, float)
    for n in (0, 1, 5):
        values = seeded(draw, n, **parameters)
        assert values.dtype == dtype
        assert values.tolist() == many[:n].tolist()
    for given in (parameters, {key: [value] for key, value in parameters.items()}):
        one = seeded(draw, **given)
        assert type(one) is kind
        assert one == many[0]


@pytest.mark.parametrize(
    "mean",
    [
        (1, 2, 3),
        range(1, 4),
        np.array([1, 2, 3], dtype=np.int8),
        np.array([3.0, 0, 2, 0, 1])[::-2],
        np.broadcast_to(np.array([1.0, 2, 3]), 3),
        np.array([[1], [2], [3]]),
        pd.Series([1, 2, 3], index=[9, 0, 4], dtype="Int64"),
        pl.Series([1, 2, 3]),
        pb.NamedArray([1.0, 2, 3], ["a", "b", "c"]),
    ],
    ids=lambda value: type(value).__name__,
)
def test_parameters_as_users_hold_them(mean):
    values = seeded(pb.rnorm, 7, mean)
    assert type(values) is np.ndarray
    assert values.tolist() == seeded(pb.rnorm, 7, [1.0, 2.0, 3.0]).tolist()


@pytest.mark.parametrize(
    "one", [True, np.True_, np.int8(1), np.float32(1), np.array(1), np.ones(1)]
)
def test_numpy_scalars_are_numbers(one):
    assert seeded(pb.rnorm, np.int64(3), one, one).tolist() == seeded(pb.rnorm, 3, 1, 1).tolist()


def test_draws_in_pieces_equal_one_long_draw():
    with pb.with_seed(1):
        pieces = np.concatenate([pb.runif(n) for n in (1, 623, 16_384, 16_385, 2)])
    assert np.array_equal(pieces, seeded(pb.runif, len(pieces)))


def test_invalid_parameters_warn_once_at_the_callers_line():
    with pytest.warns(pb.PybootWarning, match="NAs produced: rnorm .* mean=0, sd=-2") as caught:
        values = pb.rnorm(6, sd=[1, -2, -3])
    assert np.isnan(values).tolist() == [False, True, True] * 2
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize("n", [None, 1, 3])
def test_counts_are_doubles_when_missing_or_huge(n):
    with pytest.warns(pb.PybootWarning, match="NAs produced"):
        assert np.isnan(pb.rbinom(n, 10, 1.5)).all()
    assert np.asarray(pb.rpois(n, 1e30)).dtype == np.float64
    assert np.asarray(pb.rpois(n, 1e12)).dtype == np.int64


def test_counts_before_a_missing_one_are_kept():
    with pytest.warns(pb.PybootWarning, match="NAs produced"):
        np.testing.assert_array_equal(pb.rbinom(3, [7, -1, 5], 1), [7, np.nan, 5])


def test_the_warning_shows_why_a_size_is_not_whole():
    with pytest.warns(pb.PybootWarning, match=r"size=3\.0000000000000004, prob=0\.5"):
        pb.rbinom(2, 0.1 * 3 * 10, 0.5)


@pytest.mark.parametrize("n", [2.0, 2.9, np.int8(2), np.array([2]), [2], range(2, 3), ["a", "b"]])
def test_counts_as_users_hold_them(n):
    assert np.array_equal(seeded(pb.rnorm, n), seeded(pb.rnorm, 2))


def test_a_list_may_join_numbers_and_single_draws():
    assert pb.rnorm(3, [np.array([1.0]), 2, True], 0).tolist() == [1, 2, 1]


def test_an_urn_that_overflows_r_gives_right_draws():
    with pytest.warns(pb.RDifferenceWarning, match="overflows"):
        values = seeded(pb.rhyper, 2000, 2e9, 2e9, 10)
    assert values.mean() == pytest.approx(5, abs=0.15)
    assert values.var() == pytest.approx(2.5, abs=0.3)


@pytest.mark.parametrize(("size", "prob"), [(5e8, 0.5), (1e9, 0.5), (2e9, 0.2), (2**31 - 2, 0.6)])
def test_binomial_draws_that_r_makes_too_wide_are_right(size, prob):
    with pytest.warns(pb.RDifferenceWarning, match="too wide"):
        values = seeded(pb.rbinom, 20_000, size, prob)
    z = (values - size * prob) / np.sqrt(size * prob * (1 - prob))
    assert z.std() == pytest.approx(1, abs=0.015)
    assert abs(z).max() < 4.8


def test_binomial_draws_below_that_variance_are_silent():
    assert seeded(pb.rbinom, 2000, 1e8, 0.5).std() == pytest.approx(5000, rel=0.05)


@pytest.mark.parametrize("name", GRID)
@pytest.mark.parametrize(
    "n", [-1, -0.5, np.nan, np.inf, "3", True, 1j, (2, 3), 1e15, 10**400, range(10**30), object()]
)
def test_bad_number_of_draws(name, n):
    with pytest.raises(pb.PybootError, match=r"^n"):
        getattr(pb, name)(n, **GRID[name][0])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pb.rnorm(3, "1"), "mean must hold numbers"),
        (lambda: pb.rnorm(3, None), "mean must be given"),
        (lambda: pb.rnorm(3, 10**400), "fit a double"),
        (lambda: pb.rnorm(3, [10**400]), "fit a double"),
        (lambda: pb.rnorm(3, [[1], [2, 3]]), "equal length"),
        (lambda: pb.rnorm(3, np.timedelta64(1, "D")), "mean must hold numbers"),
        (lambda: pb.rnorm(mean=[1, 2]), "give n=2"),
        (lambda: pb.rnorm(pd.DataFrame({"a": [1, 2, 3]})), r"give len\(n\)"),
        (lambda: pb.rnorm(-0.5), "n must be at least 0"),
        (lambda: pb.rhyper(-1, 3, 4, 2), "nn must"),
        (lambda: pb.rhyper(m=[3, 5], n=4, k=2), "give nn=2"),
        (lambda: pb.rnbinom(3, 10), "prob or mu must be given"),
        (lambda: pb.rbinom(3, 10), "prob must be given"),
        (lambda: pb.rgamma(3, 2, rate=2, scale=0.5), "left out when rate"),
        (lambda: pb.rnbinom(3, 2, prob=0.5, mu=1), "left out when prob"),
        (lambda: pb.rt(3, 2, ncp=1), "Noncentral"),
        (lambda: pb.rf(3, 2, 2, 1), "Noncentral"),
        (lambda: pb.rchisq(3, 2, 1), "Noncentral"),
        (lambda: pb.rbeta(3, 2, 2, 1), "Noncentral"),
        (lambda: pb.rmultinom(1, 5, []), "prob must hold weights"),
        (lambda: pb.rmultinom(1, 5, [1, -1]), "prob must hold weights"),
        (lambda: pb.rmultinom(1, -5, [1, 1]), "size must"),
        (lambda: pb.rmultinom(1e14, 5, [1, 1]), "memory"),
        (lambda: pb.mvrnorm(2, [0, 0], np.eye(3)), "2 by 2"),
        (lambda: pb.mvrnorm(2, [], []), "mu must"),
        (lambda: pb.mvrnorm(2, [0, 0], [[1, 2], [2, 1]]), "positive definite"),
        (lambda: pb.mvrnorm(2, [0, 0], [[1, 0], [0, np.nan]]), "finite"),
        (lambda: pb.mvrnorm(2, [0, 0], np.eye(2), empirical=True), "exceed the 2"),
        (lambda: pb.mvrnorm(1e14, [0, 0], np.eye(2)), "memory"),
        (lambda: pb.arima_sim([0.5], 10), "dict"),
        (lambda: pb.arima_sim({"AR": 0.5}, 10), "Did you mean 'ar'"),
        (lambda: pb.arima_sim({"ar": [0.5, 0.5]}, 10), "stationary"),
        (lambda: pb.arima_sim({"ar": 1 - 1e-13}, 10), "memory"),
        (lambda: pb.arima_sim({"ma": np.nan}, 10), "finite"),
        (lambda: pb.arima_sim({"ar": 0.5, "order": [2, 0, 0]}, 10), r"\(1, d, 0\)"),
        (lambda: pb.arima_sim({"ar": 0.5}, 0), "n must"),
        (lambda: pb.arima_sim({"ar": 0.5}, 10, n_start=0), "n_start must be at least 1"),
        (lambda: pb.arima_sim({"ar": 0.5}, 10, start_innov=[1]), "at least 10"),
        (lambda: pb.arima_sim({}, 1, innov=[1], start_innov=[], sd=2), "sd must be left out"),
    ],
)
def test_bad_input_is_refused_before_any_draw(call, message):
    before = pb.get_rng_state()
    with pytest.raises(pb.PybootError, match=message):
        call()
    assert np.array_equal(pb.get_rng_state(), before)


def test_rmultinom_has_one_column_a_draw():
    assert pb.rmultinom(4, 9, [1, 2, 3]).sum(axis=0).tolist() == [9] * 4
    assert pb.rmultinom(0, 9, [1, 2, 3]).shape == (3, 0)
    assert pb.rmultinom(size=9, prob={"a": 0, "b": 1})["b"] == 9


def test_empirical_mvrnorm_has_the_given_moments():
    sigma = [[2, 1], [1, 3]]
    values = pb.mvrnorm(10, [5, -5], sigma, empirical=True)
    np.testing.assert_allclose(values.mean(axis=0), [5, -5])
    np.testing.assert_allclose(np.cov(values.T), sigma)


def test_mvrnorm_warns_of_an_asymmetric_sigma():
    with pytest.warns(pb.PybootWarning, match="lower triangle"):
        pb.mvrnorm(2, [0, 0], [[1, 0.9], [0, 1]])
