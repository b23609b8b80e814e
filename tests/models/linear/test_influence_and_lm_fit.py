"""Deletion diagnostics against deleting each row, and lm_fit on badly scaled columns."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pyboot as pb

CARS = pb.data("cars")[:20]


@pytest.mark.parametrize("outlier", [0, 1e11])
def test_diagnostics_are_those_of_refitting(outlier):
    d = CARS.assign(speed=CARS["speed"] * 1e-9, dist=CARS["dist"] + outlier * (CARS.index == 7))
    fit = pb.lm("dist ~ speed", d)
    for k in 0, 7, 19:
        without = pb.lm("dist ~ speed", d.drop(index=k))
        shift = pb.predict(without, d) - pb.fitted(fit)
        assert_allclose(pb.cooks_distance(fit)[k], shift @ shift / 2 / pb.sigma(fit) ** 2)
        spread = pb.sigma(without) * np.sqrt(1 - pb.hat(d["speed"])[k])
        assert_allclose(pb.rstudent(fit)[k], pb.residuals(fit)[k] / spread, rtol=1e-5)


def test_hat_far_from_zero():
    x = CARS["speed"].to_numpy(dtype=float)
    centred = x - x.mean()
    assert_allclose(pb.hat(x + 1e12), 1 / 20 + centred**2 / (centred @ centred))


def test_lm_fit_recovers_exact_coefficients():
    t = np.arange(9.0)
    fit = pb.lm_fit(np.column_stack([t**0, t * 1e100, t**2 * 1e-100]), 2 + 3 * t - t**2)
    assert_allclose(pb.coefficients(fit), [2, 3e-100, -1e100])
    with pytest.warns(pb.RDifferenceWarning, match="R gives NA for x2"):
        assert_allclose(pb.lm_fit(np.column_stack([t**0, t + 1.7e9]), 3 * t).coefficients[1], 3)
