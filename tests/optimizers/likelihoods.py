"""Seeded likelihoods in any units, each with an optimum that is found without `optim`."""

import math
import warnings
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, special

import pyboot as pb


class Case(NamedTuple):
    """Minus a log-likelihood of `n` terms, its gradient, its minimiser, and ways to start."""

    fn: Any
    gr: Any
    best: np.ndarray
    starts: list
    lower: Any = -math.inf


def normal(rng, unit, n=100):
    x = rng.normal(rng.uniform(-3, 3), rng.uniform(0.5, 2), n) * unit

    def fn(p):
        return n * np.log(p[1]) + np.sum((x - p[0]) ** 2) / (2 * p[1] ** 2) + 0.919 * n

    def gr(p):
        return [-np.sum(x - p[0]) / p[1] ** 2, n / p[1] - np.sum((x - p[0]) ** 2) / p[1] ** 3]

    starts = [[0, 1], [1, 1], [np.median(x), unit]]
    return Case(fn, gr, np.array([x.mean(), x.std()]), starts, [-math.inf, 1e-3 * unit])


def gamma(rng, unit, n=100):
    x = rng.gamma(rng.uniform(1, 5), unit, n)
    total, logs = x.sum(), np.log(x).sum()

    def fn(p):
        if min(p) <= 0:
            return math.nan
        return n * (special.gammaln(p[0]) - p[0] * np.log(p[1])) - (p[0] - 1) * logs + p[1] * total

    def gr(p):
        return [n * (special.digamma(p[0]) - np.log(p[1])) - logs, total - n * p[0] / p[1]]

    spread = math.log(total / n) - logs / n
    shape = optimize.brentq(lambda a: math.log(a) - special.digamma(a) - spread, 0.01, 1e3)
    best = np.array([shape, shape * n / total])
    return Case(fn, gr, best, [[1, 1], [2, 1 / unit]], [1e-3, 1e-3 / unit])


def _regression(rng, unit, n, slopes, shift, cumulant, mean, variance, draw):
    """A canonical GLM. Newton's method solves it on the standardised columns."""
    Z = np.column_stack([np.ones(n), rng.normal(size=(n, slopes))])
    y = draw(mean(Z @ rng.uniform(-0.8, 0.8, slopes + 1)))
    beta = np.zeros(slopes + 1)
    for _ in range(30):
        mu = mean(Z @ beta)
        beta += np.linalg.solve(Z.T * variance(mu) @ Z, Z.T @ (y - mu))
    X = Z.copy()
    X[:, 1] = (Z[:, 1] + shift) * unit
    beta[:2] = beta[0] - beta[1] * shift, beta[1] / unit
    starts = [[0.0] * len(beta), (beta * rng.uniform(0.9, 1.1, len(beta))).tolist()]
    return Case(
        lambda b: np.sum(cumulant(X @ b) - y * (X @ b)),
        lambda b: X.T @ (mean(X @ b) - y),
        beta,
        starts,
    )


def logistic(rng, unit, n=100, slopes=1, shift=2):
    parts = lambda z: np.logaddexp(0, z), special.expit, lambda mu: mu * (1 - mu)
    return _regression(rng, unit, n, slopes, shift, *parts, lambda mu: rng.binomial(1, mu))


def logistic_of_five(rng, unit, n=100):
    return logistic(rng, unit, n, slopes=4, shift=0)


def logistic_on_years(rng, unit, n=100):
    return logistic(rng, unit, n, shift=300)


def poisson(rng, unit, n=100):
    return _regression(rng, unit, n, 2, 1, np.exp, np.exp, lambda mu: mu, rng.poisson)


def linear(rng, unit, n=100):
    """A regression with the logarithm of its standard deviation."""
    X = np.column_stack([np.ones(n), rng.uniform(0, 4, n)])
    y = (X @ [1, 0.5] + rng.normal(size=n)) * unit
    beta, (squares,), *_ = np.linalg.lstsq(X, y)

    def fn(p):
        return n * p[2] + np.sum((y - X @ p[:2]) ** 2) / 2 * np.exp(-2 * p[2]) + 0.919 * n

    def gr(p):
        residuals, precision = y - X @ p[:2], np.exp(-2 * p[2])
        return [*(-X.T @ residuals * precision), n - residuals @ residuals * precision]

    return Case(fn, gr, np.array([*beta, math.log(squares / n) / 2]), [[0, 0, 0], [1, 1, 1]])


MODELS = [normal, gamma, logistic, logistic_of_five, logistic_on_years, poisson, linear]


def watched(function, *arguments, **options):
    """The result, and the messages of the departures from R."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        result = function(*arguments, **options)
    return result, [str(w.message) for w in caught if w.category is pb.RDifferenceWarning]
