"""Every method of optim against R: the same bits, except for L-BFGS-B."""

import functools
import math
import re

import numpy as np
import pytest

import pyboot as pb
from compat_tests.optimizers.problems import PROBLEMS, sq

pytestmark = pytest.mark.filterwarnings("ignore:one-dimensional:pyboot.PybootWarning")
ROSENBROCK = PROBLEMS["rosenbrock 2"]
each_problem = pytest.mark.parametrize("problem", PROBLEMS.values(), ids=list(PROBLEMS))


def check_shortfall(r, problem, control, lowest):
    """R's Nelder-Mead reports convergence short of `lowest`, and the warning has R's value."""
    with pytest.warns(pb.RDifferenceWarning, match="convergence 0") as caught:
        fit = pb.optim(problem.start, problem.fn, control=control)
    assert fit.value == pytest.approx(lowest, abs=1e-9)
    quoted = float(
        re.search(r"with value (\S+)", str(caught.pop(pb.RDifferenceWarning).message))[1]
    )
    code = f"signif({problem.call('control=as.list(control)')}$value, 7)"
    r.assert_matches(quoted, code, start=problem.start, control=control)


def check(r, problem, method, control, with_gradient=False, hessian=False):
    gr = problem.gr if with_gradient else None
    arguments = f"method='{method}', control=as.list(control), hessian={str(hessian).upper()}"
    r.assert_matches(
        lambda: pb.optim(
            problem.start, problem.fn, gr, method=method, control=control, hessian=hessian
        ),
        problem.call(arguments, with_gradient),
        rtol=0,
        seed=7,
        start=problem.start,
        control=control,
    )


def check_lbfgsb(r, problem, control, bounded=True, with_gradient=False):
    box = {"lower": problem.lower, "upper": problem.upper} if bounded else {}
    gr = problem.gr if with_gradient else None
    ours = pb.optim(problem.start, problem.fn, gr, method="L-BFGS-B", control=control, **box)
    arguments = "method='L-BFGS-B', control=as.list(control)" + "".join(f", {k}={k}" for k in box)
    code = problem.call(arguments, with_gradient)
    # Counts and messages are left out: R's own change with the processor's BLAS kernel.
    match = functools.partial(r.assert_matches, start=problem.start, control=control, **box)
    match(ours.par, f"{code}$par", rtol=1e-4, atol=1e-4)
    match(ours.value, f"{code}$value", rtol=0, atol=1e-8 * max(1, abs(ours.value)))
    match(ours.convergence, f"{code}$convergence", rtol=0)


@each_problem
@pytest.mark.parametrize(
    ("method", "control"),
    [
        ("Nelder-Mead", {}),
        ("BFGS", {}),
        ("CG", {"maxit": 40}),
        ("CG", {"maxit": 40, "type": 2}),
        ("CG", {"maxit": 40, "type": 3}),
        ("SANN", {"maxit": 300, "temp": 2.0}),
    ],
)
@pytest.mark.filterwarnings("ignore:NaNs produced", "ignore:optim converged without")
def test_same_steps(r, problem, method, control):
    # R's simplex straddles the parabola's minimum, and stalls at a saddle of Wood's function.
    lowest = 1 if problem is PROBLEMS["parabola"] else 0 if problem is PROBLEMS["wood"] else None
    if method == "Nelder-Mead" and lowest is not None:
        check_shortfall(r, problem, control, lowest)
    else:
        check(r, problem, method, control)


@each_problem
@pytest.mark.parametrize("control", [{}, {"maxit": 2}])
def test_lbfgsb_with_bounds(r, problem, control):
    check_lbfgsb(r, problem, control)


@pytest.mark.parametrize("name", [n for n in PROBLEMS if not n.startswith(("nan", "normal r"))])
def test_lbfgsb_without_bounds(r, name):
    check_lbfgsb(r, PROBLEMS[name], {}, bounded=False)


@pytest.mark.parametrize(
    "control", [{"lmm": 2}, {"factr": 1e12}, {"pgtol": 0.5}, {"parscale": [2.0, 0.1], "fnscale": 9}]
)
@pytest.mark.parametrize("with_gradient", [False, True])
def test_lbfgsb_control(r, control, with_gradient):
    check_lbfgsb(r, ROSENBROCK, control, with_gradient=with_gradient)


@pytest.mark.parametrize("name", ["rosenbrock 2", "rosenbrock 10", "ellipsoid 20"])
@pytest.mark.parametrize("method", ["BFGS", "CG"])
def test_users_gradient(r, name, method):
    n = len(PROBLEMS[name].start)
    control = {"parscale": [0.3 + k / 8 for k in range(n)], "fnscale": 3.0}
    check(r, PROBLEMS[name], method, control, with_gradient=True, hessian=n < 20)


@pytest.mark.parametrize(
    ("method", "control"),
    [
        *(
            (method, control)
            for method in ("Nelder-Mead", "BFGS", "CG")
            for control in (
                {"maxit": 1},
                {"maxit": 7},
                {"reltol": 1e-3},
                {"reltol": 0.0, "maxit": 900},
                {"abstol": 4.05},
                {"fnscale": 7.0, "parscale": [3.0, -0.3], "ndeps": [1e-5, 1e-2]},
            )
        ),
        ("Nelder-Mead", {"alpha": 1.3, "beta": 0.4, "gamma": 2.7}),
        ("SANN", {}),
        ("SANN", {"maxit": 99, "tmax": 7, "temp": 3.0, "parscale": [0.1, 0.3], "fnscale": 2.0}),
    ],
)
@pytest.mark.filterwarnings("ignore:control..abstol.. has no effect on CG")
def test_control(r, method, control):
    check(r, ROSENBROCK, method, control, hessian=True)


def test_simplex_that_collapses_on_a_slope(r):
    check_shortfall(r, ROSENBROCK, {"beta": 0.99, "maxit": 2000}, 0)


def test_r_stops_a_standard_error_short_in_the_likelihood_course(r):
    """In replicate 155 of section A, the vertices tie by chance on one contour."""
    pb.set_seed(41852)
    control = {"fnscale": -1, "maxit": 1000}

    def loglik(theta, x):
        return -(np.log(theta[1]) + 0.5 * pb.mean(((x - theta[0]) / theta[1]) ** 2))

    theta = pb.optim([0, 0.5], loglik, x=pb.rnorm(150, 1, 2), control=control).par
    x = pb.rnorm(156 * 150, *theta)[-150:]
    with pytest.warns(pb.RDifferenceWarning, match=r"par = \[1.111043, 1.663004\]"):
        fit = pb.optim([0, 0.5], loglik, x=x, control=control)
    np.testing.assert_allclose(fit.par, [x.mean(), x.std()], rtol=1e-6)
    code = """loglik <- function(p) -(log(p[2]) + 0.5 * mean(((x - p[1]) / p[2])^2))
        with(optim(c(0, 0.5), loglik, control=control), c(round(par, 6), convergence))"""
    r.assert_matches([1.111043, 1.663004, 0], code, x=x, control=control)
    assert x.mean() - 1.111043 > x.std() / math.sqrt(150)


def test_degenerate_simplex(r):
    assert pb.optim(ROSENBROCK.start, ROSENBROCK.fn, control={"beta": 1.5}).convergence == 10
    check(r, ROSENBROCK, "Nelder-Mead", {"beta": 1.5})


@pytest.mark.parametrize("abstol", [-1.0, 30.0])
@pytest.mark.filterwarnings("ignore:optim converged without")
def test_abstol_of_conjugate_gradients_in_one_dimension(r, abstol):
    check(r, PROBLEMS["quartic"], "CG", {"abstol": abstol})


@pytest.mark.parametrize("method", ["Nelder-Mead", "BFGS", "SANN"])
def test_objective_that_draws(r, method):
    noisy = ROSENBROCK._replace(
        fn=lambda p: ROSENBROCK.fn(p) + pb.runif() / 1e4,
        r_body=ROSENBROCK.r_body + " + runif(1) / 1e4",
    )
    check(r, noisy, method, {"maxit": 60})


def test_objective_that_calls_optim(r):
    def profile(p):
        inner = pb.optim([0.5, 0.5], lambda q: sq(q[0] - p[0]) + sq(q[1] * p[1] - 1) + sq(q[1]))
        return inner.value + sq(p[0] - 1) + sq(p[1] - 2)

    body = """optim(c(.5, .5), function(q) (q[1] - p[1])^2 + (q[2] * p[2] - 1)^2 + q[2]^2)$value +
              (p[1] - 1)^2 + (p[2] - 2)^2"""
    check(r, ROSENBROCK._replace(fn=profile, r_body=body), "Nelder-Mead", {"maxit": 30})


def test_annealing_with_a_proposal(r):
    def swap(tour):
        i, j = pb.sample(range(8), 2)
        tour[[i, j]] = tour[[j, i]]
        return tour

    start = [3.0, 7, 1, 8, 2, 6, 4, 5]
    r.assert_matches(
        lambda: pb.optim(
            start, lambda t: pb.sum(abs(np.diff(t))), swap, method="SANN", control={"maxit": 400}
        ),
        """swap <- function(tour) { k <- sample(8, 2); tour[k] <- tour[rev(k)]; tour }
           optim(start, function(t) sum(abs(diff(t))), swap, method="SANN",
                 control=list(maxit=400))""",
        rtol=0,
        seed=3,
        start=start,
    )


@pytest.mark.parametrize("name", ["parabola", "quartic", "ellipsoid 1"])
@pytest.mark.parametrize("control", [{}, {"fnscale": -2.0}, {"reltol": 0.01}])
@pytest.mark.parametrize("upper", [0.7, 30.0])
def test_brent(r, name, control, upper):
    problem = PROBLEMS[name]
    r.assert_matches(
        pb.optim(
            math.nan,
            problem.fn,
            method="Brent",
            lower=-4,
            upper=upper,
            control=control,
            hessian=True,
        ),
        problem.call("method='Brent', lower=-4, upper=u, control=as.list(control), hessian=TRUE"),
        rtol=0,
        start=1.0,
        u=upper,
        control=control,
    )


@pytest.mark.parametrize("name", ["wood", "rosenbrock 5", "normal regression"])
def test_optim_hess(r, name):
    problem = PROBLEMS[name]
    control = {"fnscale": -3.0, "parscale": [0.7] * len(problem.start)}
    r.assert_matches(
        pb.optimHess(problem.start, problem.fn, control=control),
        f"optimHess(start, function(p) {{{problem.r_body}}}, control=control)",
        rtol=0,
        start=problem.start,
        control=control,
    )


@pytest.mark.parametrize("name", ["rosenbrock 2", "ellipsoid 8", "nan outside a disc", "booth"])
@pytest.mark.parametrize(
    ("method", "control"),
    [
        ("Nelder-Mead", {"maxit": 90}),
        ("Nelder-Mead", {"beta": 1.5, "maxit": 40}),
        ("BFGS", {"REPORT": 2, "maxit": 20}),
        ("BFGS", {"REPORT": 1}),
        ("CG", {"maxit": 25}),
        ("CG", {"maxit": 25, "type": 3}),
        ("SANN", {"maxit": 95, "REPORT": 2}),
    ],
)
@pytest.mark.filterwarnings("ignore:optim converged without")
def test_trace(r, capsys, name, method, control):
    problem, control = PROBLEMS[name], control | {"trace": 1}

    def traced():
        pb.optim(problem.start, problem.fn, method=method, control=control)
        return capsys.readouterr().out.splitlines()

    call = problem.call(f"method='{method}', control=control")
    code = f"capture.output(invisible({call}))"
    r.assert_matches(traced, code, seed=1, start=problem.start, control=control)


@pytest.mark.parametrize("maxit", [8, 100])
def test_trace_of_lbfgsb(r, capsys, maxit):
    control = {"trace": 1, "REPORT": 4, "maxit": maxit}
    pb.optim(ROSENBROCK.start, ROSENBROCK.fn, method="L-BFGS-B", control=control)
    call = ROSENBROCK.call("method='L-BFGS-B', control=control")
    lines = capsys.readouterr().out.splitlines()
    r.assert_matches(
        lines, f"capture.output(invisible({call}))", start=ROSENBROCK.start, control=control
    )


@pytest.mark.parametrize("method", ["Nelder-Mead", "BFGS", "L-BFGS-B"])
def test_print_and_tidy(r, method):
    fit = pb.optim({"a": 0, "slope": 1}, PROBLEMS["least squares"].fn, method=method, hessian=True)
    call = PROBLEMS["least squares"].call(f"method='{method}', hessian=TRUE")
    call = f"start <- c(a=0, slope=1); fit <- {call}"
    r.assert_prints(fit, f"{call}; fit", digits=6)
    r.assert_matches(pb.tidy(fit), f"{call}; as.data.frame(broom::tidy(fit))")


@pytest.mark.parametrize("method", ["Nelder-Mead", "BFGS"])
def test_par_goes_to_the_first_argument_that_the_extras_leave_free(r, method):
    def squares(data, par):
        residuals = par[0] + par[1] * data["speed"] - data["dist"]
        return pb.sum(residuals * residuals)

    fit = pb.optim(par=[0, 1], fn=squares, data=pb.data("cars"), method=method)
    code = f"""squares <- function(data, par) with(data, sum((par[1] + par[2] * speed - dist)^2))
        optim(par=c(0, 1), fn=squares, data=cars, method='{method}')"""
    r.assert_matches(fit, code, rtol=0)


@pytest.mark.parametrize("method", ["Nelder-Mead", "BFGS"])
def test_optim_many_against_a_loop_of_optim(r, method):
    def misfit(pars, rows):
        first, second = pars.T
        return sq(first - rows[:, 0]) + 5 * sq(second * first - rows[:, 1])

    def fits():
        many = pb.optim_many([1, 1], misfit, pb.runif(24, 1, 3).reshape(12, 2), method=method)
        return np.column_stack([many.par, many.value, many.counts[:, 0]])

    code = f"""misfit <- function(p, x) (p[1] - x[1])^2 + 5 * (p[2] * p[1] - x[2])^2
        t(replicate(12, with(optim(c(1, 1), misfit, x = runif(2, 1, 3), method = '{method}'),
            c(par, value, counts[[1]]))))"""
    r.assert_matches(fits, code, rtol=0, seed=21)
