"""Objectives written twice, in Python and in R, so that both return the same bits.

Most are from Moré, Garbow and Hillstrom (1981), Testing unconstrained optimization software.
"""

import math
from typing import Any, NamedTuple

import numpy as np

import pyboot as pb

exp = np.vectorize(lambda x: math.inf if x > 709.78 else math.exp(x), otypes=[float])
log = np.vectorize(lambda x: math.log(x) if x > 0 else np.log(x), otypes=[float])


class Problem(NamedTuple):
    start: list
    fn: Any
    r_body: str
    lower: Any
    upper: Any
    gr: Any = None
    r_gradient: str = "NULL"

    def call(self, arguments, with_gradient=False):
        gradient = f"function(p) {self.r_gradient}" if with_gradient else "NULL"
        return f"optim(start, function(p) {{{self.r_body}}}, {gradient}, {arguments})"


def sq(x):
    return x * x


def r_vector(values):
    return f"c({', '.join(str(float(value)) for value in values)})"


def rosenbrock(start):
    return Problem(
        start,
        lambda p: pb.sum(100 * sq(p[1:] - sq(p[:-1])) + sq(1 - p[:-1])),
        "n <- length(p); sum(100 * (p[-1] - p[-n]^2)^2 + (1 - p[-n])^2)",
        -2.0,
        0.8,
        lambda p: (
            np.append(-400 * p[:-1] * (p[1:] - sq(p[:-1])) - 2 * (1 - p[:-1]), 0)
            + np.append(0, 200 * (p[1:] - sq(p[:-1])))
        ),
        "{a <- head(p, -1); d <- p[-1] - a^2; c(-400 * a * d - 2 * (1 - a), 0) + c(0, 200 * d)}",
    )


def ellipsoid(n):
    k = np.arange(1.0, n + 1)
    return Problem(
        [0.5] * n,
        lambda p: pb.sum(k * sq(p - k / 4)) + 1,
        "k <- seq_along(p); sum(k * (p - k / 4)^2) + 1",
        0.4,
        1.6,
        lambda p: 2 * k * (p - k / 4),
        "2 * seq_along(p) * (p - seq_along(p) / 4)",
    )


def trid(n):
    return Problem(
        [0.0] * n,
        lambda p: pb.sum(sq(p - 1)) - pb.sum(p[1:] * p[:-1]),
        "sum((p - 1)^2) - sum(p[-1] * p[-length(p)])",
        -math.inf,
        n + 0.5,
    )


def styblinski_tang(n):
    return Problem(
        [-1 + k / 8 for k in range(n)],
        lambda p: pb.sum(sq(sq(p)) - 16 * sq(p) + 5 * p) / 2,
        "sum((p^2)^2 - 16 * p^2 + 5 * p) / 2",
        -2.5,
        math.inf,
    )


def written_once(start, text, lower, upper):
    """An objective of a, b, c, d whose text is both Python and R, given `sq`."""
    scope = {"sq": sq, "sqrt": np.sqrt, "exp": exp, "log": log, "sum": pb.sum} | DATA
    scope |= {name: getattr(pb, name) for name in ("dnorm", "dgamma", "dpois", "dbinom", "dcauchy")}
    names = "abcd"[: len(start)]
    function = eval(f"lambda {', '.join(names)}: {text.replace('TRUE', 'True')}", scope)
    bindings = [f"{name} <- p[[{k}]]" for k, name in enumerate(names, 1)]
    bindings += [f"{name} <- {r_vector(v)}" for name, v in DATA.items() if name in text]
    body = "; ".join(["sq <- function(z) z * z", *bindings, text])
    return Problem(start, lambda p: function(*p), body, lower, upper)


DATA = {
    "X": np.array([0.5, 1.25, 1.5, 2, 2.75, 3, 3.5, 4.25, 5, 6.5]),
    "Y": np.array([1.0, 0, 2, 1, 4, 3, 5, 4, 8, 9]),
}
FORMULAS = {
    "parabola": ([0.0], "sq(a - 2.5) + 1", 0.0, 2.0),
    "quartic": ([3.0], "sq(sq(a)) - 3 * a", 1.0, 4.0),
    "beale": (
        [1.0, 1.0],
        "sq(1.5 - a + a * b) + sq(2.25 - a + a * b * b) + sq(2.625 - a + a * b * b * b)",
        0.0,
        2.0,
    ),
    "booth": ([0.0, 0.0], "sq(a + 2 * b - 7) + sq(2 * a + b - 5)", -1.0, 2.0),
    "himmelblau": ([0.0, 0.0], "sq(a * a + b - 11) + sq(a + b * b - 7)", -1.0, 2.5),
    "matyas": ([3.0, -1.0], "0.26 * (a * a + b * b) - 0.48 * a * b", [1.0, -3.0], 5.0),
    "camel": (
        [0.5, 0.5],
        "(4 - 2.1 * a * a + sq(a * a) / 3) * a * a + a * b + (4 * b * b - 4) * b * b",
        0.0,
        1.0,
    ),
    "freudenstein-roth": (
        [0.5, -2.0],
        "sq(a - 13 + ((5 - b) * b - 2) * b) + sq(a - 29 + ((b + 1) * b - 14) * b)",
        -5.0,
        8.0,
    ),
    "powell": (
        [3.0, -1.0, 0.0, 1.0],
        "sq(a + 10 * b) + 5 * sq(c - d) + sq(sq(b - 2 * c)) + 10 * sq(sq(a - d))",
        [0.5, -2.0, -2.0, -2.0],
        4.0,
    ),
    "wood": (
        [-3.0, -1.0, -3.0, -1.0],
        "100 * sq(b - a * a) + sq(1 - a) + 90 * sq(d - c * c) + sq(1 - c)"
        " + 10 * sq(b + d - 2) + sq(b - d) / 10",
        -4.0,
        0.5,
    ),
    "nan outside a disc": ([0.5, 0.25], "a + b - 3 * sqrt(4 - a * a - b * b)", -0.5, 1.0),
    "nan below zero": ([4.0, 3.0], "a - 2 * sqrt(a) + 3 * b - sqrt(b)", 0.1, 9.0),
    "least squares": ([0.0, 0.0], "sum(sq(Y - a - b * X))", 0.0, math.inf),
    "normal": ([1.0, 1.0], "-sum(dnorm(X, a, b, log=TRUE))", [-9.0, 2.0], math.inf),
    "gamma": ([1.0, 1.0], "-sum(dgamma(X, a, b, log=TRUE))", 0.1, 2.0),
    "cauchy": ([2.0, 1.0], "-sum(dcauchy(X, a, b, log=TRUE))", [3.0, 0.1], 9.0),
    "poisson regression": ([0.0, 0.0], "sum(exp(a + b * X) - Y * (a + b * X))", -1.0, 0.3),
    "logistic regression": (
        [0.0, 0.0],
        "sum(10 * log(1 + exp(a + b * X)) - Y * (a + b * X))",
        -2.0,
        2.0,
    ),
    "normal regression": (
        [0.0, 1.0, 2.0],
        "10 * log(c) + sum(sq((Y - a - b * X) / c)) / 2",
        [0.0, 0.0, 0.1],
        math.inf,
    ),
}
PROBLEMS = {
    "rosenbrock 2": rosenbrock([-1.2, 1.0]),
    "rosenbrock 5": rosenbrock([0.0] * 5),
    "rosenbrock 10": rosenbrock([-1.2, 1.0] * 5),
    **{f"ellipsoid {n}": ellipsoid(n) for n in (1, 3, 8, 20)},
    **{f"trid {n}": trid(n) for n in (4, 6, 12)},
    **{f"styblinski-tang {n}": styblinski_tang(n) for n in (2, 7, 15)},
    **{name: written_once(*parts) for name, parts in FORMULAS.items()},
}
