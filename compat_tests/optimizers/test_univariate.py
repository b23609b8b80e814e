"""optimize, uniroot and integrate against R."""

import math

import numpy as np
import pytest

import pyboot as pb

INF = math.inf
CURVES = {
    "x * x - 2": lambda x: x * x - 2,
    "x * x * x - x - 5": lambda x: x * x * x - x - 5,
    "sqrt(abs(x)) - 1.2": lambda x: np.sqrt(abs(x)) - 1.2,
    "1 / (1 + x * x) - 0.3": lambda x: 1 / (1 + x * x) - 0.3,
    "abs(x - 0.3) - 1.5": lambda x: abs(x - 0.3) - 1.5,
    "sin(2 * x) + 0.9 - x / 2": lambda x: math.sin(2 * x) + 0.9 - x / 2,
    "floor(x) - 1.5": lambda x: math.floor(x) - 1.5,
}


@pytest.mark.parametrize("text", CURVES)
@pytest.mark.parametrize("interval", [(-1.0, 3.0), (40.0, 0.25)])
@pytest.mark.parametrize("options", [{}, {"maximum": True}, {"tol": 1e-12}])
def test_optimize(r, text, interval, options):
    code = f"do.call(optimize, c(list(function(x) {text}, interval), options))"
    ours = pb.optimize(CURVES[text], interval, **options)
    r.assert_matches(ours, code, rtol=0, interval=list(interval), options=options)


@pytest.mark.parametrize(("text", "value"), [("NaN", math.nan), ("Inf", INF), ("-Inf", -INF)])
def test_optimize_where_f_is_not_finite(r, text, value):
    with pytest.warns(pb.PybootWarning, match="replaced by"):
        ours = pb.optimize(lambda x: value if x > 3 else (x - 2) * (x - 2), (-1, 6))
    code = f"optimize(function(x) if (x > 3) {text} else (x - 2)^2, c(-1, 6))"
    r.assert_matches(ours, code, rtol=0)


@pytest.mark.parametrize("text", CURVES)
@pytest.mark.parametrize(
    ("interval", "options"),
    [
        ([0.0, 4.0], {}),
        ([0.5, 90.0], {"tol": 1e-13}),
        ([0.0, 4.0], {"extendInt": "yes"}),
        ([0.25, 0.5], {"extendInt": "yes"}),
    ],
)
def test_uniroot(r, text, interval, options):
    code = f"do.call(uniroot, c(list(function(x) {text}, interval), options))"
    ours = pb.uniroot(CURVES[text], interval, **options)
    r.assert_matches(ours, code, rtol=0, interval=interval, options=options)


@pytest.mark.parametrize("trace", [1, 2])
@pytest.mark.parametrize(("extend", "sign"), [("yes", 1), ("upX", 1), ("downX", -1)])
@pytest.mark.parametrize("interval", [[0.0, 1.0], [7.0, 9.0]])
def test_uniroot_trace_and_print(r, capsys, trace, extend, sign, interval):
    print(pb.uniroot(lambda x: sign * (x * x * x - 20), interval, extendInt=extend, trace=trace))
    code = "capture.output(uniroot(function(x) s * (x * x * x - 20), i, extendInt=e, trace=t))"
    lines = [line.rstrip() for line in capsys.readouterr().out.splitlines()]
    r.assert_matches(lines, f"trimws({code}, 'right')", s=sign, i=interval, e=extend, t=trace)


def test_uniroot_out_of_iterations(r):
    with pytest.warns(pb.PybootWarning, match="did not converge"):
        ours = pb.uniroot(lambda x: x * x * x - 2, (0, 2), maxiter=2)
    r.assert_matches(ours, "uniroot(function(x) x * x * x - 2, c(0, 2), maxiter=2)", rtol=0)


def test_optimize_prints(r):
    ours = pb.optimize(lambda x: x * (1 - x * x), (0, 1), maximum=True)
    r.assert_prints(ours, "optimize(function(x) x * (1 - x * x), c(0, 1), maximum=TRUE)")


INTEGRALS = [
    ("dnorm(x)", pb.dnorm, -1.96, 1.96),
    ("dnorm(x)", pb.dnorm, -INF, INF),
    ("dnorm(x)", pb.dnorm, -INF, 0.3),
    ("dnorm(x)", pb.dnorm, 2.0, -1.0),
    ("dnorm(x)", pb.dnorm, 0.0, 2000.0),
    ("x * dgamma(x, 2.5)", lambda x: x * pb.dgamma(x, 2.5), 0.0, INF),
    ("1 / ((x + 1) * sqrt(x))", lambda x: 1 / ((x + 1) * np.sqrt(x)), 0.0, INF),
    ("1 / sqrt(x)", lambda x: 1 / np.sqrt(x), 0.0, 1.0),
    ("abs(x - 0.3)", lambda x: abs(x - 0.3), -1.0, 1.0),
    ("as.numeric(x > 0.37)", lambda x: x > 0.37, 0.0, 1.0),
    ("x * x", lambda x: x * x, 0.0, 3.0),
    ("1 / x", lambda x: 1 / x, 0.0, 1.0),
    ("1 / (x + 1)", lambda x: 1 / (x + 1), 0.0, INF),
    ("x", lambda x: x, 0.0, INF),
    ("1 / (x * x)", lambda x: 1 / (x * x), 0.0, 1.0),
]


@pytest.mark.parametrize(("text", "f", "lower", "upper"), INTEGRALS)
@pytest.mark.parametrize("options", [{}, {"rel.tol": 1e-10}, {"subdivisions": 3}])
def test_integrate(r, text, f, lower, upper, options):
    keywords = {name.replace(".", "_"): value for name, value in options.items()}
    ours = pb.integrate(f, lower, upper, stop_on_error=False, **keywords)
    code = f"do.call(integrate, c(list(function(x) {text}, a, b, stop.on.error=FALSE), options))"
    variables = {"a": lower, "b": upper, "options": options}
    # An error estimate near 1e-14 is itself rounding noise.
    r.assert_matches(ours, code + "[1:4]", atol=1e-13, **variables)
    r.assert_prints(ours, code, **variables)


@pytest.mark.parametrize("limits", [[0.0, 2.0], [1.0, INF], [-INF, INF]])
def test_integrand_gets_rs_points(r, limits):
    seen = []
    pb.integrate(lambda x: seen.append(x) or 1 / (1 + x * x), *limits)
    code = """seen <- NULL
              integrate(function(x) { seen <<- c(seen, x); 1 / (1 + x * x) }, ends[1], ends[2])
              seen"""
    r.assert_matches(np.concatenate(seen), code, rtol=1e-14, ends=limits)


def test_integral_whose_mass_r_misses(r):
    with pytest.warns(pb.RDifferenceWarning) as caught:
        assert pb.integrate(pb.dnorm, -INF, INF, mean=170, sd=7).value == pytest.approx(1)
    quoted = float(str(caught[0].message).split()[2].rstrip(","))
    r.assert_matches(quoted, "signif(integrate(dnorm, -Inf, Inf, mean=170, sd=7)$value, 7)")


def test_x_may_be_an_extra_argument(r):
    ours = pb.optimize(pb.dbinom, [0.5, 1, 0], x=3, size=10, maximum=True)
    r.assert_matches(ours, "optimize(dbinom, c(0.5, 1, 0), x=3, size=10, maximum=TRUE)")
    ours = pb.uniroot(lambda x, mu: pb.sum(x - mu), (0, 9), x=np.array([1.0, 4.0]))
    r.assert_matches(ours, "uniroot(function(x, mu) sum(x - mu), c(0, 9), x=c(1, 4))", rtol=0)
    r.assert_matches(pb.integrate(pb.dpois, 0, 5, x=2).value, "integrate(dpois, 0, 5, x=2)$value")
