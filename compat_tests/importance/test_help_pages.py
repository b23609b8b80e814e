"""The analyses of the gravity data that the help pages of the boot package share."""

import numpy as np
import pytest

import pyboot as pb

GRAVITY = pb.data("gravity").query("series in ['7', '8']")
SERIES = GRAVITY["series"]
SETUP = """library(boot); d <- gravity[as.integer(gravity$series) >= 7, ]
f <- function(d, w, centre = 0) {
  moments <- sapply(c("7", "8"), function(s) {
    g <- d$g[d$series == s]; p <- w[d$series == s] / sum(w[d$series == s])
    c(sum(g * p), (sum(g * g * p) - sum(g * p)^2) / 13)
  })
  difference <- moments[[1, 2]] - moments[[1, 1]]
  c(difference, sum(moments[2, ]), (difference - centre) / sqrt(sum(moments[2, ])))
}
t0 <- f(d, rep(1, 26))
"""


def studentized(d, w, centre=0):
    g = d["g"].to_numpy().reshape(2, 13)
    p = w.reshape(2, 13) / pb.sum(w.reshape(2, 13), axis=1)[:, None]
    means = pb.sum(g * p, axis=1)
    variance = pb.sum((pb.sum(g * g * p, axis=1) - means**2) / 13)
    return means[1] - means[0], variance, (means[1] - means[0] - centre) / np.sqrt(variance)


T0 = studentized(GRAVITY, np.ones(26))


def run(R, **options):
    return pb.boot(GRAVITY, studentized, R, stype="w", strata=SERIES, centre=T0[0], **options)


def test_a_tail_probability_by_exponential_tilting(r):
    def estimates():
        L = pb.empinf(data=GRAVITY, statistic=studentized, strata=SERIES, index=2, centre=T0[0])
        b = run(199, weights=pb.exp_tilt(L, T0[2], strata=SERIES).p)
        w = pb.imp_weights(b)
        return {
            "moments": pb.imp_moments(b, w=w, index=2),
            "tail": pb.imp_prob(b, w=w, index=2, t0=T0[2]),
        }

    r.assert_matches(
        estimates,
        SETUP
        + """L <- empinf(data = d, statistic = f, strata = d$series, index = 3, centre = t0[1])
        p <- exp.tilt(L, t0[3], strata = d$series)$p
        b <- boot(d, f, 199, stype = "w", strata = d$series, weights = p, centre = t0[1])
        list(moments = imp.moments(b, index = 3), tail = imp.prob(b, index = 3, t0 = t0[3]))""",
        seed=1,
    )


def test_a_tail_probability_by_smoothing(r):
    def estimates():
        b = run(499, weights=pb.smooth_f(T0[2], run(499), index=2))
        return pb.imp_prob(b, t0=-T0[2], t=-b.t[:, 2])

    r.assert_matches(
        estimates,
        SETUP
        + """b <- boot(d, f, 499, stype = "w", strata = d$series, centre = t0[1])
        p <- smooth.f(t0[3], b, index = 3)
        b <- boot(d, f, 499, stype = "w", strata = d$series, centre = t0[1], weights = p)
        imp.prob(b, t0 = -t0[3], t = -b$t[, 3])""",
        seed=2,
    )


@pytest.mark.parametrize("sim", ["ordinary", "balanced"])
def test_a_tilted_run_of_the_third_statistic(r, sim):
    r.assert_matches(
        lambda: pb.tilt_boot(
            GRAVITY, studentized, [249, 75, 75], sim, "w", SERIES, index=2, centre=T0[0]
        ),
        SETUP
        + """b <- tilt.boot(d, f, c(249, 75, 75), sim, "w", d$series, index = 3, centre = t0[1])
        list(t = b$t, theta = unname(b$theta), weights = b$weights)""",
        seed=3,
        sim=sim,
    )


def test_influence_on_replicates_of_the_user(r):
    def influence():
        b = run(499)
        return pb.empinf(b, t=(b.t[:, 0] - b.t0[0]) / np.sqrt(b.t[:, 1]))

    r.assert_matches(
        influence,
        SETUP
        + """b <- boot(d, f, 499, stype = "w", strata = d$series, centre = t0[1])
        as.vector(empinf(b, t = (b$t[, 1] - b$t0[1]) / sqrt(b$t[, 2])))""",
        seed=4,
    )
