"""Profile intervals where the refits along the profile are in trouble."""

import numpy as np
import pytest

import pyboot as pb

pytestmark = pytest.mark.filterwarnings("ignore:glm")
MOTORS = pb.data("mtcars")

# Resamples of mtcars whose refits diverge, so that the last bits of a mean or of a solve show.
DIVERGING = {
    "cauchit": (
        "am ~ wt + hp",
        "12 19 29 30 26 19 9 21 13 22 1 24 4 31 2 30 14 12 27 16 18 0 3 22 8 13 9 30 19 20 0 31",
        [0, 1, 2],
    ),
    "cloglog": (
        "vs ~ wt + factor(cyl)",
        "26 21 14 10 30 11 31 14 4 24 2 7 11 31 17 14 4 15 4 15 13 2 4 29 17 30 5 8 28 14 8 31",
        [0, 2, 3],  # R's own limits for wt move by 2e-5 from one processor to another
    ),
}


@pytest.mark.parametrize("link", DIVERGING)
def test_diverging_refits(r, link):
    formula, rows, terms = DIVERGING[link]
    d = MOTORS.iloc[np.array(rows.split(), dtype=int)].reset_index(drop=True)
    code = f"suppressMessages(confint(glm({formula}, binomial(link), d), terms + 1))"
    ours = pb.confint(pb.glm(formula, pb.binomial(link), d), terms)
    r.assert_matches(ours, code, d=d, link=link, terms=terms, rtol=1e-6)


@pytest.mark.requires_r
def test_limits_differ_only_where_rs_own_depend_on_the_order_of_the_rows():
    from pyboot import bridge

    code = """set.seed(1); t(replicate(12, c(suppressWarnings(suppressMessages(
        confint(glm(am ~ factor(gear), binomial, mtcars[sample(32), ])))))))"""
    theirs = np.asarray(bridge.eval(code))
    ours = pb.confint(pb.glm("am ~ factor(gear)", "binomial", MOTORS)).to_numpy().T.ravel()
    is_stable = np.isclose(theirs, theirs[0], rtol=1e-6, equal_nan=True).all(axis=0)
    assert not is_stable.all()
    assert np.isfinite(ours[is_stable]).any()
    np.testing.assert_allclose(ours[is_stable], theirs[0, is_stable], rtol=1e-6)


@pytest.mark.parametrize("level", [0.95, 0.975, 0.999])
def test_score_intervals_of_an_intercept_under_rs_labels(r, level):
    ours = pb.confint(pb.glm("carb ~ wt", "poisson", MOTORS), None, level, False, "Rao")
    code = 'suppressMessages(confint(glm(carb ~ wt, poisson, mtcars), , level, FALSE, "Rao"))'
    r.assert_matches(ours, code, level=level, rtol=1e-6)
