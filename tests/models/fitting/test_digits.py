"""Where fitdistr replaces R's figures, they are the root of the exact score in every digit."""

import warnings

import mpmath as mp
import numpy as np
import pytest

import pyboot as pb

LOG_DENSITIES = {
    "gamma": lambda x, a, b: a * mp.log(b) + (a - 1) * mp.log(x) - b * x - mp.loggamma(a),
    "weibull": lambda x, k, s: mp.log(k / s) + (k - 1) * mp.log(x / s) - (x / s) ** k,
    "logistic": lambda x, m, s: -mp.log(4 * s * mp.cosh((x - m) / (2 * s)) ** 2),
    "cauchy": lambda x, m, s: -mp.log(mp.pi * s * (1 + ((x - m) / s) ** 2)),
}
DRAWS = {
    "gamma": lambda: pb.rgamma(25, 3),
    "weibull": lambda: pb.rweibull(25, 2),
    "logistic": lambda: pb.rlogis(25, 5),
    "cauchy": lambda: pb.rcauchy(25, 5),
}


def newton_step_and_errors(name, x, par):
    """From derivatives in 40 digits, taken with respect to each parameter's relative change."""
    with mp.workdps(40):
        values = [mp.mpf(value) for value in x.tolist()]

        def loglik(u, v):
            return mp.fsum(LOG_DENSITIES[name](value, par[0] * u, par[1] * v) for value in values)

        d = {k: mp.diff(loglik, (1, 1), k) for k in [(1, 0), (0, 1), (2, 0), (1, 1), (0, 2)]}
        inverse = -(mp.matrix([[d[2, 0], d[1, 1]], [d[1, 1], d[0, 2]]]) ** -1)
        step = inverse * mp.matrix([d[1, 0], d[0, 1]])
        errors = [float(mp.sqrt(inverse[k, k]) * abs(par[k])) for k in (0, 1)]
        return np.array([float(step[0]), float(step[1])]), errors


def assert_every_digit(name, x, *start):
    with pytest.warns(pb.RDifferenceWarning, match="figures are those of the maximum"):
        fit = pb.fitdistr(x, name, *start)
    step, errors = newton_step_and_errors(name, x, fit.estimate.tolist())
    assert np.abs(step).max() < 1e-9
    np.testing.assert_allclose(fit.sd, errors, rtol=1e-8)  # seven digits are printed


@pytest.mark.parametrize("name", LOG_DENSITIES)
@pytest.mark.parametrize("unit", [1e-6, 1e6])
def test_from_a_start_in_the_wrong_units(name, unit):
    pb.set_seed(5)
    x = DRAWS[name]()
    with warnings.catch_warnings(action="ignore", category=pb.RDifferenceWarning):
        start = pb.fitdistr(x, name).estimate
    assert_every_digit(name, x * unit, dict(zip(start.names, start, strict=True)))


@pytest.mark.parametrize("shape", [0.5, 2, 5])
def test_gamma_data_near_1e5(shape):
    pb.set_seed(1)
    assert_every_digit("gamma", pb.rgamma(40, shape, shape / 1e5))


def test_the_free_parameter_beside_one_on_its_bound():
    pb.set_seed(1)
    x = pb.rgamma(100, 3, 1e-4)
    with pytest.warns(pb.RDifferenceWarning):
        fit = pb.fitdistr(x, "gamma", upper=[2, np.inf])
    np.testing.assert_allclose(fit.estimate, [2, 2 / x.mean()], rtol=1e-10)
