"""Profile intervals where the refits along the profile are in trouble."""

import numpy as np
import pytest

import pyboot as pb

pytestmark = pytest.mark.filterwarnings("ignore:glm")
MOTORS = pb.data("mtcars")


@pytest.mark.parametrize("family", ["binomial", "poisson"])
def test_finite_coefficients_of_a_separated_fit_keep_rs_limits(r, family):
    fit = pb.glm("vs ~ factor(cyl)", family, MOTORS)
    with pytest.warns(pb.RDifferenceWarning, match=r"for factor\(cyl\)8"):
        ours = pb.confint(fit)
    code = "suppressMessages(confint(glm(vs ~ factor(cyl), family, mtcars), 1:2))"
    r.assert_matches(ours.iloc[:2], code, family=family, rtol=1e-6)
    assert ours.iloc[2, 0] == -np.inf


@pytest.mark.parametrize("level", [0.95, 0.975, 0.999])
def test_score_intervals_of_an_intercept_under_rs_labels(r, level):
    ours = pb.confint(pb.glm("carb ~ wt", "poisson", MOTORS), None, level, False, "Rao")
    code = 'suppressMessages(confint(glm(carb ~ wt, poisson, mtcars), , level, FALSE, "Rao"))'
    r.assert_matches(ours, code, level=level, rtol=1e-6)
