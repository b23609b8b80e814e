import numpy as np
import pytest

import pyboot as pb
from compat_tests.intervals.cases import CASES, CONTRAST, gravity_contrast
from pyboot.resampling.influence.after_boot import jack_after_boot_figures

# Influence values are centred, so some lie near 0; and the infinitesimal jackknife divides the
# statistic's rounding error by its step of 0.001 / n. Hence a tolerance on the scale of the values.
NEAR_ZERO = 1e-9


@pytest.mark.parametrize("type", [None, "jack", "pos", "reg"])
@pytest.mark.parametrize("name", CASES)
def test_empinf_of_a_result(r, name, type):
    case = CASES[name]
    r.assert_matches(
        lambda: pb.empinf(case.run(150), type=type),
        case.code(150) + f"as.vector(empinf(b, type = {repr(type) if type else 'NULL'}))",
        atol=NEAR_ZERO,
        seed=7,
    )


@pytest.mark.parametrize("type", ["inf", "jack", "pos"])
def test_empinf_of_stratified_data(r, type):
    r.assert_matches(
        pb.empinf(data=pb.data("gravity"), statistic=gravity_contrast, type=type, strata="series"),
        f"library(boot); empinf(data = gravity, statistic = {CONTRAST}, type = type, "
        "strata = gravity$series)",
        atol=NEAR_ZERO,
        type=type,
    )


@pytest.mark.parametrize("R", [200, 201, 230, 900])
def test_regression_is_as_accurate_as_r_when_barely_determined(r, R):
    pb.set_seed(11)
    x = pb.rlnorm(200)
    r.assert_matches(
        lambda: pb.empinf(pb.boot(x, pb.sd, R)),
        "library(boot); as.vector(empinf(boot(x, function(d, i) sd(d[i]), R)))",
        # At R = n the system is square and nearly singular, and R loses digits as we do.
        atol=1e-9 if R == 200 else 1e-11,
        seed=R,
        x=x,
        R=R,
    )


def test_a_statistic_that_draws_is_called_as_often_as_in_r(r):
    r.assert_matches(
        lambda: pb.empinf(
            data=[1, 5, 9, 2], statistic=lambda d, i: pb.sum(d[i]) + pb.runif(), stype="i"
        ),
        "boot::empinf(data = c(1, 5, 9, 2), statistic = function(d, i) sum(d[i]) + runif(1), "
        'stype = "i")',
        seed=1,
    )


@pytest.mark.parametrize("name", CASES)
def test_linear_approximation(r, name):
    case = CASES[name]

    def figures():
        b = case.run(120)
        L = pb.empinf(b, type="jack")
        squared = pb.linear_approx(b, t0=b.t0[0] ** 2, t=b.t[:, 0] ** 2)
        cumulants = [pb.var_linear(L, b.strata), pb.k3_linear(L, b.strata)]
        return np.hstack([pb.linear_approx(b, L)[:20], squared[:20], cumulants])

    r.assert_matches(
        figures,
        case.code(120)
        + """L <- empinf(b, type = "jack")
        c(linear.approx(b, L)[1:20], linear.approx(b, t0 = b$t0[1]^2, t = b$t[, 1]^2)[1:20],
          var.linear(L, b$strata), k3.linear(L, b$strata))""",
        seed=2,
    )


@pytest.mark.parametrize(("useJ", "stinf"), [(True, True), (True, False), (False, True)])
@pytest.mark.parametrize("name", ["mean", "strata"])
def test_jack_after_boot_draws_what_r_draws(r, name, useJ, stinf):
    case = CASES[name]

    def figures():
        shown = jack_after_boot_figures(case.run(), useJ=useJ, stinf=stinf, alpha=[0.1, 0.75])
        order = np.argsort(shown.influence)
        return np.hstack([shown.influence[order], *shown.quantiles[:, order], shown.overall])

    r.assert_matches(
        figures,
        case.code()
        + """seen <- NULL; draw <- jack.after.boot
        environment(draw) <- list2env(parent = asNamespace("boot"), list(
          plot = function(x, ...) seen <<- x, lines = function(x, y, ...) seen <<- c(seen, y),
          abline = function(h, ...) seen <<- c(seen, h), text = function(...) NULL))
        draw(b, useJ = useJ, stinf = stinf, alpha = c(0.1, 0.75)); unname(seen)""",
        atol=NEAR_ZERO,
        seed=3,
        useJ=useJ,
        stinf=stinf,
    )


def test_small_functions(r):
    cd4 = pb.data("cd4")
    a, b, w = cd4["baseline"], cd4["oneyear"], np.arange(20.0)
    r.assert_matches(
        [pb.corr(cd4), pb.corr(cd4, w), pb.cum3(a), pb.cum3(a, b), pb.cum3(a, b, w, False)],
        "library(boot); a <- cd4$baseline; b <- cd4$oneyear; "
        "c(corr(cd4), corr(cd4, w), cum3(a), cum3(a, b), cum3(a, b, w, FALSE))",
        w=w,
    )
    r.assert_matches(pb.logit([0, 1e-9, 0.3, 1]), "boot::logit(c(0, 1e-9, 0.3, 1))")
    r.assert_matches(pb.inv_logit([-800, -3, 40]), "boot::inv.logit(c(-800, -3, 40))")


def test_corr_has_the_bits_of_r(r):
    r.assert_matches(
        lambda: pb.boot(pb.data("bigcity"), pb.corr, 50, stype="w").t,
        'library(boot); boot(bigcity, corr, 50, stype = "w")$t',
        rtol=0,
        seed=1,
    )


def test_the_iterative_regression(r, monkeypatch):
    monkeypatch.setattr("pyboot.resampling.influence.regression._BREAK_EVEN", 0)
    r.assert_matches(
        lambda: pb.empinf(CASES["strata"].run()),
        CASES["strata"].code() + "as.vector(empinf(b))",
        seed=1,
    )
