"""A regressor far from zero is judged by the same fit with its origin moved."""

import numpy as np
import pandas as pd
import pytest

import pyboot as pb

STEPS = np.arange(60.0)
DATA = pd.DataFrame(
    {"s": STEPS, "y": STEPS / 2 + np.sin(STEPS), "z": np.cos(STEPS), "g": ["a", "b"] * 30}
)


@pytest.mark.parametrize("origin", [1.7e9, -1.7e9, 1.7e12])
@pytest.mark.parametrize(
    ("terms", "weights"),
    [("", None), ("z +", "s + 1"), ("0 + g +", None), ("z + I(2 * z) +", None)],
)
def test_consecutive_unix_times_have_a_slope(origin, terms, weights):
    d = DATA.assign(t=STEPS + origin)
    with pytest.warns(pb.RDifferenceWarning, match="R gives NA for t,"):
        fit = pb.lm(f"y ~ {terms} t", d, weights=weights)
    moved = pb.lm(f"y ~ {terms} s", d, weights=weights)
    # Only an unweighted fit with an intercept is centred exactly; the others lose digits.
    rtol = 1e-15 * abs(origin) if weights or "0" in terms else 1e-9
    ours, right = (pb.coef(pb.summary(each)).to_numpy()[-1, :2] for each in (fit, moved))
    np.testing.assert_allclose(ours, right, rtol=rtol)
    np.testing.assert_allclose(pb.predict(fit, d), pb.fitted(moved), atol=1e-14 * abs(origin))
    assert fit.df_residual == moved.df_residual


def test_refits_keep_the_slope():
    with pytest.warns(pb.RDifferenceWarning):
        fit = pb.lm("y ~ z + t", DATA.assign(t=STEPS + 1.7e9))
    moved, runs = pb.lm("y ~ z + s", DATA), []
    for each in (fit, moved):
        pb.set_seed(1)
        runs.append(pb.Boot(each, R=20).t[:, 2])
    np.testing.assert_allclose(*runs, rtol=1e-7)
    np.testing.assert_allclose(pb.drop1(fit), pb.drop1(moved), rtol=1e-6)


def test_a_column_that_stays_aliased_has_its_cause_named():
    with pytest.warns(pb.PybootWarning, match="far from zero, subtract"):
        fit = pb.lm("y ~ g * t", DATA.assign(t=STEPS + 1.7e9))
    assert np.isnan(pb.coef(fit)["gb:t"])


def test_a_column_that_is_constant_but_for_rounding_stays_aliased():
    assert np.isnan(pb.coef(pb.lm("y ~ t", DATA.assign(t=[0.3, 0.1 + 0.2] * 30)))["t"])


SHARES = DATA["z"].abs() / 7


@pytest.mark.parametrize(
    "column",
    [
        (DATA["z"] + 273.15).astype("float32"),  # the same temperature, in kelvin
        SHARES.round(9) + (1 - SHARES).round(8),
        STEPS + 1.7e14,
    ],
    ids=["rounded copy", "sum of shares", "too far"],
)
def test_what_may_be_rounding_error_gets_no_slope(column):
    with pytest.warns(pb.PybootWarning, match="The coefficient of t is NaN, as in R"):
        fit = pb.lm("y ~ z + t", DATA.assign(t=column))
    np.testing.assert_allclose(pb.coef(fit), [*pb.coef(pb.lm("y ~ z", DATA)), np.nan])
