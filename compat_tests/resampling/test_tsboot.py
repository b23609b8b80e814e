"""tsboot against R: the same replicates, and the same state afterwards."""

import numpy as np
import pytest

import pyboot as pb

LYNX = np.asarray(pb.data("lynx"), dtype=float) / 1000
BEAVER = pb.data("beaver")[["temp", "activ"]].astype(float)
LAGGED = "function(y) c(mean(y), sum(y[-1] * y[-length(y)]), length(y))"


def lagged(y):
    return pb.mean(y), pb.sum(y[1:] * y[:-1]), len(y)


def noisy(y, n_sim, args):
    return y[:n_sim] + pb.rnorm(n_sim, 0, args["sd"])


NOISY = (
    "ran.gen = function(y, n.sim, a) y[1:n.sim] + rnorm(n.sim, 0, a$sd), ran.args = list(sd = 2)"
)
WITH_NOISE = {"ran_gen": noisy, "ran_args": {"sd": 2.0}}

CASES = {
    "sim = 'fixed', l = 20": {"sim": "fixed", "l": 20},
    "sim = 'fixed', l = 19, endcorr = FALSE": {"sim": "fixed", "l": 19, "endcorr": False},
    "sim = 'fixed', l = 1": {"sim": "fixed", "l": 1},
    "sim = 'fixed', l = 114": {"sim": "fixed", "l": 114},
    "sim = 'fixed', l = 7, n.sim = 200": {"sim": "fixed", "l": 7, "n_sim": 200},
    "sim = 'fixed', l = 30, n.sim = 12": {"sim": "fixed", "l": 30, "n_sim": 12},
    "sim = 'geom', l = 20": {"sim": "geom", "l": 20},
    "sim = 'geom', l = 1": {"sim": "geom", "l": 1},
    "sim = 'geom', l = 4.5, n.sim = 50": {"sim": "geom", "l": 4.5, "n_sim": 50},
    "sim = 'geom', l = 9, orig.t = FALSE": {"sim": "geom", "l": 9, "orig_t": False},
    f"sim = 'fixed', l = 10, {NOISY}": {"sim": "fixed", "l": 10, **WITH_NOISE},
    f"sim = 'geom', l = 10, {NOISY}": {"sim": "geom", "l": 10, **WITH_NOISE},
    f"n.sim = 60, {NOISY}": {"n_sim": 60, **WITH_NOISE},
    "sim = 'scramble', norm = FALSE": {"sim": "scramble", "norm": False},
}
IDS = [case.replace(NOISY, "ran.gen") for case in CASES]


@pytest.mark.parametrize("case", CASES, ids=IDS)
def test_replicates(r, case):
    r.assert_matches(
        lambda: pb.tsboot(LYNX, lagged, 8, **CASES[case]),
        f"boot::tsboot(y, {LAGGED}, 8, {case})",
        rtol=0,
        seed=7,
        y=LYNX,
    )


@pytest.mark.parametrize("case", CASES, ids=IDS)
def test_print_out(r, case):
    r.assert_prints(
        lambda: pb.tsboot(LYNX, lambda y: lagged(y)[1], 12, **CASES[case]),
        f"boot::tsboot(y, function(y) sum(y[-1] * y[-length(y)]), 12, {case})",
        digits=5,
        seed=7,
        y=LYNX,
    )


@pytest.mark.parametrize("n", [113, 114])
def test_scramble(r, n):
    r.assert_matches(
        lambda: pb.tsboot(LYNX[:n], lambda y: y[:3], 6, sim="scramble"),
        "boot::tsboot(y, function(y) y[1:3], 6, sim = 'scramble')",
        seed=2,
        y=LYNX[:n],
    )


@pytest.mark.parametrize("sim", ["fixed", "geom"])
@pytest.mark.parametrize("as_frame", [True, False])
def test_several_series_and_a_statistic_that_draws(r, sim, as_frame):
    def statistic(d, scale):
        return pb.sum(np.prod(np.asarray(d), axis=1)) + scale * pb.runif()

    series = BEAVER if as_frame else BEAVER.to_numpy()
    r.assert_matches(
        lambda: pb.tsboot(series, statistic, 8, 6, sim, scale=3.0),
        "statistic <- function(d, scale) sum(d[, 1] * d[, 2]) + scale * runif(1)\n"
        f"boot::tsboot(y, statistic, 8, 6, '{sim}', scale = 3)",
        rtol=0,
        seed=7,
        y=series,
    )


@pytest.mark.parametrize("sim", ["fixed", "geom"])
def test_boot_array(r, sim):
    def ours():
        b = pb.tsboot(LYNX[:30], pb.mean, 5, 4, sim)
        return {"rows": pb.boot_array(b) + 1, "counts": pb.boot_array(b, indices=False)}

    r.assert_matches(
        ours,
        f"b <- boot::tsboot(y, mean, 5, 4, '{sim}')\n"
        "list(rows = boot::boot.array(b), counts = boot::boot.array(b, FALSE))",
        seed=7,
        y=LYNX[:30],
    )
