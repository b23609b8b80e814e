import pickle

import numpy as np
import pandas as pd
import pytest

import pyboot as pb

MOTORS = pb.data("mtcars")


@pytest.fixture(scope="module")
def fit():
    return pb.lm("mpg ~ wt + hp", MOTORS)


def test_by_default_it_is_the_table_of_the_summary(fit):
    np.testing.assert_allclose(pb.coeftest(fit), pb.summary(fit).coefficients, rtol=1e-12)
    np.testing.assert_allclose(pb.confint(pb.coeftest(fit)), pb.confint(fit), rtol=1e-12)


def test_a_covariance_is_matched_by_name_and_an_array_by_position(fit):
    robust, expected = pb.vcovHC(fit), pb.coeftest(fit, pb.vcovHC)
    for given in (robust.iloc[::-1, ::-1], robust.to_numpy(), pd.DataFrame(robust.to_numpy())):
        assert pb.coeftest(fit, given).equals(expected)
    assert list(pb.coeftest(fit, robust.iloc[1:, 1:]).index) == ["wt", "hp"]


def test_the_table_pickles_and_tidies(fit):
    table = pickle.loads(pickle.dumps(pb.coeftest(fit)))
    pd.testing.assert_frame_equal(pb.tidy(table, conf_int=True), pb.tidy(fit, conf_int=True))


def test_rows_of_weight_zero_do_not_count():
    weighted = pb.lm("mpg ~ wt", MOTORS, weights="am")
    with pytest.warns(pb.RDifferenceWarning, match="weight zero"):
        robust = pb.vcovHC(weighted, "HC1")
    np.testing.assert_allclose(
        robust, pb.vcovHC(pb.lm("mpg ~ wt", MOTORS, subset="am == 1"), "HC1")
    )


def test_a_row_that_fits_itself_is_pointed_out():
    with pytest.warns(pb.PybootWarning, match=r"\[29, 30\]"):
        pb.vcovHC(pb.lm("mpg ~ factor(carb)", MOTORS))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda fit: pb.coeftest(1), "coef"),
        (lambda fit: pb.coeftest(pb.summary(fit)), "one vector of coefficients"),
        (lambda fit: pb.coeftest(fit, "HC1"), "square matrix"),
        (lambda fit: pb.coeftest(fit, np.eye(2)), "each of the 3 coefficients"),
        (lambda fit: pb.coeftest(fit, pb.vcov(pb.lm("mpg ~ 0 + am", MOTORS))), "named alike"),
        (lambda fit: pb.coeftest(fit, type="HC1"), "be a function"),
        (lambda fit: pb.coeftest(fit, df=np.nan), "df must"),
        (lambda fit: pb.vcovHC([1, 2]), "vcovHC"),
        (lambda fit: pb.vcovHC(fit, "HC9"), "type must be one of"),
        (lambda fit: pb.vcovHC(fit, omega=[1, 2]), "each of 32 rows"),
        (lambda fit: pb.vcovHC(fit, "HC0", np.ones(32)), "not both"),
    ],
)
def test_bad_input(fit, call, message):
    with pytest.raises(pb.PybootError, match=message):
        call(fit)
