"""boxcox, glm_diag and glance against independent answers."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
from scipy import stats

import pyboot as pb

POWERS = np.array([-1, 0, 0.001, 0.5, 2])


@pytest.fixture
def cars():
    return pb.data("cars")


@pytest.mark.parametrize("unit", [1e-100, 1, 1e100])
def test_boxcox_is_scipys_likelihood_in_any_units(cars, unit):
    curve = pb.boxcox("I(dist * unit) ~ 1", POWERS, False, data=cars)
    expected = [stats.boxcox_llf(power, cars["dist"].to_numpy(float)) for power in POWERS]
    np.testing.assert_allclose(np.diff(curve.y), np.diff(expected), rtol=1e-8)


def test_boxcox_of_a_weighted_model_is_its_likelihood(cars):
    cars["w"] = cars["speed"] - 4
    with pytest.warns(pb.RDifferenceWarning, match="weighted"):
        curve = pb.boxcox(pb.lm("dist ~ speed", cars, weights="w"), POWERS, False)
    jacobian = np.log(cars["dist"][cars["w"] > 0]).sum()
    expected = []
    for power in POWERS:
        cars["z"] = stats.boxcox(cars["dist"], power)
        expected.append(pb.logLik(pb.lm("z ~ speed", cars, weights="w")) + (power - 1) * jacobian)
    np.testing.assert_allclose(np.diff(curve.y), np.diff(expected), rtol=1e-8)


def test_the_picture_marks_the_maximum_and_the_limits(cars):
    figure, ax = plt.subplots()
    pb.boxcox("dist ~ 1", data=cars, ax=ax, xlab="power")
    _, best, limits = stats.boxcox(cars["dist"].to_numpy(float), alpha=0.05)
    marks = [line.get_xdata()[0] for line in ax.lines[2:]]
    np.testing.assert_allclose(marks, [best, *limits], atol=0.021)
    assert ax.get_xlabel() == "power"
    plt.close(figure)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("dist - 2 ~ speed", "positive"),
        ("dist ~ offset(speed)", "offset"),
        ("dist^0 ~ 1", "exactly"),
    ],
)
def test_boxcox_refuses(cars, formula, message):
    with pytest.raises(pb.PybootError, match=message):
        pb.boxcox(formula, data=cars, plotit=False)


def test_cooks_statistic_is_the_change_from_leaving_a_row_out(cars):
    fit = pb.glm("dist ~ speed", "gaussian", cars)
    moved = pb.predict(pb.lm("dist ~ speed", cars.drop(48)), cars) - pb.fitted(fit)
    assert pb.glm_diag(fit).cook[48] == pytest.approx(moved @ moved / (2 * fit.dispersion))


def test_glm_diag_keeps_its_rows_in_line(cars):
    weights = np.r_[0, np.ones(49)]
    cars["dist"] = cars["dist"].where(cars.index != 1)
    padded = pb.glm_diag(pb.glm("dist ~ speed", "Gamma", cars, weights, na_action="na.exclude"))
    plain = pb.glm_diag(pb.glm("dist ~ speed", "Gamma", cars[2:]))
    np.testing.assert_allclose(pb.tidy(padded)[2:], pb.tidy(plain), rtol=1e-6)
    assert np.isnan(padded.rp[1])


def test_glance_of_a_model_of_the_users_own():
    class Own:
        pass

    with pytest.raises(pb.PybootError, match="has glance"):
        pb.glance(Own())
    pb.logLik.register(Own, lambda _: pb.logLik(pb.fitdistr([1, 2, 6], "exponential")))
    row = pb.glance(Own()).iloc[0]
    assert list(row.index) == ["logLik", "AIC", "BIC"]
    assert row["AIC"] == pytest.approx(6 * np.log(3) + 6 + 2)


def test_glance_of_models_that_broom_lacks():
    cars = pb.data("mtcars")
    assert pb.glance(pb.lm("cbind(mpg, hp) ~ wt", cars)).iloc[0].tolist() == [30, 32]
    fit = pb.ar(cars["mpg"])
    assert pb.glance(fit).iloc[0].tolist() == [fit.order, np.sqrt(fit.var_pred), 32]
