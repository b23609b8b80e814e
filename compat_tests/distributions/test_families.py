"""Every d, p and q function against R. Where R itself is off, tests/distributions asks mpmath."""

import itertools
import warnings

import numpy as np
import pytest

import pyboot as pb

INF = np.inf
CONTINUOUS = [
    ("unif", {"min": [-2, 0], "max": [1, 7.3]}),
    ("norm", {"mean": [0, -3.3], "sd": [1, 0.01, 77]}),
    ("lnorm", {"meanlog": [0, 5], "sdlog": [1, 0.01]}),
    ("exp", {"rate": [0.001, 1, 4.7]}),
    ("weibull", {"shape": [1, 2, 3.7], "scale": [0.02, 1500]}),
    ("logis", {"location": [0, 3.3], "scale": [0.1, 40]}),
    ("cauchy", {"location": [0, 3.3], "scale": [0.1, 40]}),
    ("gamma", {"shape": [1, 1.3, 7.9, 250.5, 1e4], "rate": [0.013]}),
    ("gamma", {"shape": [2.5, 30], "scale": [41]}),
    ("chisq", {"df": [2, 3, 11.3, 1000]}),
    ("beta", {"shape1": [1.5, 2, 60], "shape2": [45, 300]}),
    ("t", {"df": [1, 2, 2.5, 30, 1e4, INF]}),
    ("f", {"df1": [3, 7.5, 100], "df2": [4, 120]}),
]
DISCRETE = [
    ("binom", {"size": [1, 4, 57, 700], "prob": [0.013, 0.5, 0.77]}),
    ("pois", {"lambda_": [0.001, 1, 11.3, 1e4]}),
    ("geom", {"prob": [0.0013, 0.2, 0.77]}),
    ("nbinom", {"size": [0.3, 3.7, 100], "prob": [0.2, 0.77]}),
    ("nbinom", {"size": [2, 1000, INF], "mu": [0.07, 7.7]}),
    ("hyper", {"m": [50, 1000], "n": [70, 1e4], "k": [1, 10, 45]}),
]
BODY = [0.001, 0.04, 0.21, 0.495, 0.63, 0.9991]
TAILS = [1e-300, 1e-150, 1e-40, 1e-12, 1e-6]


def families(table):
    return pytest.mark.parametrize(
        ("family", "grid"), table, ids=[f"{f}-{'-'.join(g)}" for f, g in table]
    )


def crossed(values, grid):
    """Every combination of a value with the parameters, as columns."""
    first, *others = np.array(list(itertools.product(values, *grid.values())), dtype=float).T
    return first, dict(zip(grid, others, strict=True))


def check(r, name, x, parameters, rtol=1e-10, atol=1e-305, **flags):
    given = [f"{key.rstrip('_')} = v{k}" for k, key in enumerate(parameters)]
    given += [f"{key.replace('_', '.')} = {str(flag).upper()}" for key, flag in flags.items()]
    vectors = {f"v{k}": value for k, value in enumerate(parameters.values())}
    ours = getattr(pb, name)(x, **parameters, **flags)
    r.assert_matches(ours, f"{name}(x, {', '.join(given)})", rtol=rtol, atol=atol, x=x, **vectors)


def points(family, grid):
    """Places in the body and in both tails, rounded so that every machine asks R the same."""
    p, parameters = crossed([1e-300, 1e-40, 1e-6, 0.04, 0.43], grid)
    quantile = getattr(pb, "q" + family)
    with warnings.catch_warnings(action="ignore", category=pb.RDifferenceWarning):
        x = np.concatenate([quantile(p, **parameters, lower_tail=side) for side in (True, False)])
    x = np.array([float(f"{value:.7g}") for value in x])
    within = (np.abs(x) < 1e150) & ((np.abs(x) > 1e-250) | (x == 0))
    return x[within], {key: np.tile(value, 2)[within] for key, value in parameters.items()}


@families(CONTINUOUS + DISCRETE)
def test_densities(r, family, grid):
    x, parameters = points(family, grid)
    check(r, "d" + family, x, parameters)
    check(r, "d" + family, x, parameters, log=True, atol=1e-13)


@families(CONTINUOUS + DISCRETE)
@pytest.mark.parametrize("lower_tail", [True, False])
def test_probabilities(r, family, grid, lower_tail):
    x, parameters = points(family, grid)
    for log_p in (False, True):
        check(r, "p" + family, x, parameters, lower_tail=lower_tail, log_p=log_p)


@families(CONTINUOUS + DISCRETE)
@pytest.mark.parametrize("lower_tail", [True, False])
def test_quantiles(r, family, grid, lower_tail):
    # R's qf, qt and qhyper are off in the far tails.
    p, parameters = crossed(BODY if family in ("f", "t", "hyper") else BODY + TAILS, grid)
    check(r, "q" + family, p, parameters, lower_tail=lower_tail)
    log_p, parameters = crossed([-5, -0.3, -0.001], grid)
    check(r, "q" + family, log_p, parameters, lower_tail=lower_tail, log_p=True)


@pytest.mark.parametrize(
    ("family", "parameters", "lower_tail"),
    [
        ("norm", {"sd": 3}, True),
        ("lnorm", {"sdlog": 0.1}, False),
        ("exp", {"rate": 3}, False),
        ("weibull", {"shape": 1.7}, False),
        ("logis", {"scale": 2}, True),
        ("gamma", {"shape": 3.3}, False),
        ("gamma", {"shape": 5000}, True),
        ("chisq", {"df": 1}, False),
        ("beta", {"shape1": 900, "shape2": 70}, True),
        ("pois", {"lambda_": 4.5}, False),
        ("geom", {"prob": 0.3}, False),
    ],
)
def test_tails_beyond_the_smallest_double(r, family, parameters, lower_tail):
    log_p, flags = np.array([-750, -2000, -1e5]), {"lower_tail": lower_tail, "log_p": True}
    check(r, "q" + family, log_p, parameters, **flags)
    x = [float(f"{q:.7g}") for q in getattr(pb, "q" + family)(log_p, **parameters, **flags)]
    check(r, "p" + family, x, parameters, **flags)


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("dnorm", "mean sd"),
        ("dlnorm", "meanlog sdlog"),
        ("dexp", "rate"),
        ("dgamma", "shape rate"),
        ("dchisq", "df"),
        ("dlogis", "location scale"),
        ("dcauchy", "location scale"),
        ("dpois", "lambda_"),
        ("dgeom", "prob"),
        ("dbinom", "size prob"),
        ("dnbinom", "size mu"),
        ("dnbinom", "size prob"),
        ("dweibull", "shape scale"),
        ("dt", "df"),
        ("df", "df1 df2"),
    ],
)
def test_densities_of_likelihoods_have_the_same_bits(r, name, keys):
    pb.set_seed(5)
    x, *parameters = np.round(pb.runif(3 * 1500) ** 2 * 40 + 0.05, 6).reshape(3, -1)
    given = dict(zip(keys.split(), parameters, strict=False))
    if name in ("dpois", "dgeom", "dbinom", "dnbinom"):
        x = np.floor(x)
    if name == "dbinom":
        given["size"] = x + np.floor(given["size"])
    if "prob" in given:
        given["prob"] = given["prob"] / 41
    if name == "dweibull":
        given["shape"] = given["shape"] / 8
    if name != "dt":
        check(r, name, x, given, rtol=0, atol=0)
    check(r, name, x, given, rtol=0, atol=0, log=True)


@pytest.mark.parametrize(
    ("family", "parameters"),
    [
        ("norm", {"mean": 1, "sd": 0}),
        ("norm", {"sd": INF}),
        ("lnorm", {"sdlog": 0}),
        ("gamma", {"shape": 0}),
        ("gamma", {"shape": 0.5}),
        ("chisq", {"df": 2}),
        ("beta", {"shape1": 1, "shape2": 0.5}),
        ("beta", {"shape1": INF, "shape2": INF}),
        ("weibull", {"shape": 0.5}),
        ("f", {"df1": 2, "df2": INF}),
        ("f", {"df1": INF, "df2": 5}),
        ("f", {"df1": INF, "df2": INF}),
        ("binom", {"size": 0, "prob": 0.3}),
        ("binom", {"size": 2, "prob": 0}),
        ("binom", {"size": 2, "prob": 1}),
        ("pois", {"lambda_": 0}),
        ("geom", {"prob": 1}),
        ("nbinom", {"size": 0, "prob": 0.5}),
        ("nbinom", {"size": 2, "mu": 0}),
        ("hyper", {"m": 2, "n": 1, "k": 2}),
        ("hyper", {"m": 0, "n": 0, "k": 0}),
    ],
)
def test_limits_and_the_ends_of_the_support(r, family, parameters):
    x = [-INF, -1, 0, 1, 2, INF, np.nan]
    check(r, "d" + family, x, parameters)
    check(r, "p" + family, x, parameters)
    check(r, "p" + family, x, parameters, lower_tail=False, log_p=True)
    check(r, "q" + family, [0, 0.3, 0.8, 1, np.nan], parameters)


@pytest.mark.parametrize(
    ("family", "parameters", "counts"),
    [
        ("binom", "1000, 0.5", "c(3, 350, 499, 679)"),
        ("binom", "1e5, 0.1", "c(9500, 10000, 10163)"),
        ("binom", "19, 0.88", "0:19"),
        ("pois", "1700", "c(1400, 1700, 2194)"),
        ("pois", "36", "0:110"),
        ("geom", "0.31", "0:120"),
        ("nbinom", "56, 0.52", "0:200"),
        ("nbinom", "23, 0.1", "200:230"),
        ("hyper", "18, 27, 18", "0:17"),
    ],
)
@pytest.mark.parametrize("lower", [True, False])
@pytest.mark.parametrize("logged", [True, False])
def test_quantiles_at_the_probability_of_a_count(r, family, parameters, counts, lower, logged):
    given = f"{parameters}, lower.tail = {lower:d}, log.p = {logged:d}"
    arguments = [float(value) for value in parameters.split(",")]
    flags = {"lower_tail": lower, "log_p": logged}
    ours = getattr(pb, "p" + family)(r.eval(counts), *arguments, **flags)
    for p in (ours, r.eval(f"p{family}({counts}, {given})")):
        q = getattr(pb, "q" + family)(p, *arguments, **flags)
        r.assert_matches(q, f"q{family}(p{family}({counts}, {given}), {given})", rtol=0)


@pytest.mark.parametrize(
    ("name", "x", "parameters"),
    [
        ("qbinom", [0, 0.1, 0.5, 0.99, 1], {"size": 10.6, "prob": 0.6}),
        ("pbinom", [1, 2], {"size": 2.5, "prob": 0.3}),
        ("dbinom", [0, 1], {"size": INF, "prob": 0.3}),
        ("dhyper", [1, 2], {"m": 5.4, "n": 4.5, "k": 3.5}),
        ("phyper", [1, 2], {"m": 5.4, "n": 4.5, "k": 3.5}),
        ("qhyper", [0.1, 0.5], {"m": 5.4, "n": 4.5, "k": 3.5}),
        ("qnorm", [0, 0.5, 1], {"sd": -1}),
        ("qlnorm", [0, 0.5, 1], {"sdlog": -1}),
        ("qlogis", [0, 0.5, 1], {"scale": -1}),
        ("qgamma", [0, 0.5, 1], {"shape": -1}),
        ("qt", [0, 0.5, 1], {"df": 0}),
        ("qweibull", [0, 0.5, 1], {"shape": -1}),
        ("qcauchy", [0, 0.5, 1], {"location": 2, "scale": 0}),
        ("plogis", [-INF, 1], {"scale": 0}),
        ("punif", [0, 1], {"max": INF}),
        ("qpois", [0, 0.5], {"lambda_": INF}),
    ],
)
@pytest.mark.filterwarnings("ignore:NaNs produced")
def test_parameters_that_r_rounds_or_refuses(r, name, x, parameters):
    check(r, name, x, parameters)


@pytest.mark.parametrize("large", [1e7, 3e9, 7e12])
def test_densities_round_as_in_r_at_huge_parameters(r, large):
    check(r, "dbeta", [1 - 4 / large], {"shape1": large, "shape2": 3.7}, log=True)
    check(r, "dbinom", [large - 2], {"size": large, "prob": 1 - 3 / large}, log=True)
    check(r, "dnbinom", [1, 6], {"size": large, "mu": 3.3}, log=True)


@pytest.mark.parametrize("n", [1, 2.5, 10, 11, [4, 5, 9]])
def test_ppoints(r, n):
    r.assert_matches(pb.ppoints(n), "ppoints(n)", rtol=0, n=n)
    r.assert_matches(pb.ppoints(n, 0.2), "ppoints(n, 0.2)", rtol=0, n=n)


@pytest.mark.parametrize(
    ("x", "prob"),
    [
        ([1, 2, 1], [1, 3, 1]),
        ([0, 0], [1, 2]),
        ([3, 0, 9], [1, 0, 4]),
        ([3, 1], [1, 0]),
        ([300, 420, 77], [0.4, 0.5, 0.1]),
    ],
)
def test_dmultinom(r, x, prob):
    ours = [pb.dmultinom(x, prob=prob), pb.dmultinom(x, sum(x), prob, log=True)]
    r.assert_matches(ours, "c(dmultinom(x, NULL, p), dmultinom(x, sum(x), p, TRUE))", x=x, p=prob)
