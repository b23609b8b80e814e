"""Random models, and a judge of their fits that shares no code with glm."""

import warnings
from typing import NamedTuple

import numpy as np
from scipy import optimize, special

import pyboot as pb

MEANS = {
    "logit": special.expit,
    "probit": special.ndtr,
    "cloglog": lambda eta: -np.expm1(-np.exp(eta)),
    "cauchit": lambda eta: 0.5 + np.arctan(eta) / np.pi,
    "log": np.exp,
    "identity": lambda eta: eta,
    "sqrt": lambda eta: np.where(eta > 0, eta**2, np.nan),
    "inverse": lambda eta: 1 / eta,
    "1/mu^2": lambda eta: eta**-0.5,
}
LINKS = {
    "binomial": ["logit", "probit", "cloglog", "cauchit", "log"],
    "poisson": ["log", "identity", "sqrt"],
    "quasipoisson": ["log", "identity"],
    "gaussian": ["identity", "log", "inverse"],
    "Gamma": ["inverse", "log", "identity"],
    "inverse_gaussian": ["1/mu^2", "log", "inverse", "identity"],
}
FAMILIES = [(name, link) for name, links in LINKS.items() for link in links]
POWERS = {"identity": 1, "sqrt": 0.5, "inverse": -1, "1/mu^2": -2}


class Case(NamedTuple):
    name: str
    link: str
    x: np.ndarray
    y: np.ndarray
    weights: np.ndarray
    truth: np.ndarray
    start: np.ndarray | None = None

    def fit(self):
        """The fit, and whether it departed from R's figures."""
        data = {"y": self.y, "a": self.x[:, 1], "b": self.x[:, 2]}
        family = getattr(pb, self.name)(self.link)
        with warnings.catch_warnings(record=True, action="always") as caught:
            fit = pb.glm("y ~ a + b", family, data, self.weights, start=self.start)
        assert all(issubclass(each.category, pb.PybootWarning) for each in caught)
        return fit, any("R stops" in str(each.message) for each in caught)

    @np.errstate(all="ignore")
    def deviance(self, coefficients):
        y, mu = self.y, MEANS[self.link](self.x @ coefficients)
        if self.name != "gaussian" and not (mu >= 0).all():
            return np.inf
        if self.name == "binomial":
            units = 2 * (special.rel_entr(y, mu) + special.rel_entr(1 - y, 1 - mu))
        elif self.name.endswith("poisson"):
            units = 2 * special.kl_div(y, mu)
        elif self.name == "Gamma":
            units = 2 * (y / mu - 1 - np.log(y / mu))
        else:
            units = (y - mu) ** 2 / (1 if self.name == "gaussian" else y * mu**2)
        return np.nan_to_num(self.weights @ units, nan=np.inf, posinf=np.inf)

    def shortfall(self, fit):
        """In log-likelihood, below the best that Nelder-Mead finds from the truth."""
        best, scale = self.truth, np.abs(self.truth)
        size = self.deviance(best)
        for _ in range(2):
            found = optimize.minimize(
                lambda z: self.deviance(z * scale) / size,
                best / scale,
                method="Nelder-Mead",
                options={"xatol": 1e-6, "fatol": 1e-12},
            )
            best = found.x * scale
        least = self.deviance(best)
        is_fixed = self.name in ("binomial", "poisson")
        dispersion = min(1, self.weights.mean()) if is_fixed else least / (len(self.y) - 3)
        return (self.deviance(np.asarray(fit.coefficients)) - least) / dispersion / 2


def well_scaled(seed, noise=0.3):
    rng = np.random.default_rng(seed)
    name, link = FAMILIES[seed % len(FAMILIES)]
    n = rng.integers(30, 120)
    x = np.column_stack([np.ones(n), rng.uniform(-1, 1, (n, 2))])
    slopes = rng.uniform(0.1, 0.45, 2) * rng.choice([-1, 1], 2)
    truth = np.append(1.0, slopes)
    if name == "binomial":
        truth = np.append(-1.0, slopes if link == "log" else 3 * slopes)
    mu = MEANS[link](x @ truth)
    if name == "binomial":
        y = rng.binomial(1, mu)
    elif name.endswith("poisson"):
        y = rng.poisson(mu)
    elif name == "gaussian":
        y = rng.normal(mu, noise)
    elif name == "Gamma":
        y = rng.gamma(noise**-2, mu * noise**2)
    else:
        y = rng.wald(mu, noise**-2)
    return Case(name, link, x, y.astype(float), np.ones(n), truth)


def badly_scaled(seed):
    """Units and weights from 1e-6 to 1e6, more noise, and half of the time a wild start."""
    rng = np.random.default_rng([seed, 1])
    name, link, x, y, weights, truth, _ = well_scaled(seed, rng.choice([0.05, 0.3, 1.0]))
    if name not in ("binomial", "poisson"):
        unit = 10.0 ** rng.integers(-6, 7)
        y = y * unit
        truth = truth + np.log([unit, 1, 1]) if link == "log" else truth * unit ** POWERS[link]
    units = np.append(1, 10.0 ** rng.integers(-6, 7, 2))
    if rng.random() < 0.6:
        weights = rng.integers(1, 10, len(y)) * 10.0 ** rng.integers(-6, 7)
    x, truth = x * units, truth / units
    start = truth * rng.normal(1, rng.choice([1, 5, 30]), 3) if rng.random() < 0.5 else None
    return Case(name, link, x, y, weights, truth, start)


def sides_by_simplex(x, signs):
    """Whether each coefficient can fall, and rise, along a direction of separation."""
    on_edge = signs != 0

    def can_grow(axis):
        result = optimize.linprog(
            -axis,
            -(x * signs[:, None])[on_edge],
            np.zeros(on_edge.sum()),
            x[~on_edge],
            np.zeros((~on_edge).sum()),
            bounds=(-1, 1),
        )
        return -result.fun > 1e-7

    return np.array([[can_grow(-axis), can_grow(axis)] for axis in np.eye(x.shape[1])])
