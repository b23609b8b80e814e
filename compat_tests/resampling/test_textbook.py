"""jackknife and bootstrap against the package bootstrap."""

import pytest

import pyboot as pb


def correlation(rows, xdata):
    return pb.cor(xdata[rows, 0], xdata[rows, 1])


def pairs():
    return pb.rnorm(30).reshape(2, 15).T


def noisy(x):
    return pb.mean(x) + pb.runif(1)[0]


SETUP = """library(bootstrap); noisy <- function(x) mean(x) + runif(1)
    correlation <- function(x, xdata) cor(xdata[x, 1], xdata[x, 2])
    """
CASES = {
    "jackknife(rnorm(20), var)": lambda: pb.jackknife(pb.rnorm(20), pb.var),
    "jackknife(rnorm(9), noisy)": lambda: pb.jackknife(pb.rnorm(9), noisy),
    "jackknife(1:15, correlation, matrix(rnorm(30), 15))": lambda: pb.jackknife(
        range(15), correlation, pairs()
    ),
    "bootstrap(rnorm(20), 100, mean)": lambda: pb.bootstrap(pb.rnorm(20), 100, pb.mean),
    "bootstrap(rnorm(9), 7, noisy)": lambda: pb.bootstrap(pb.rnorm(9), 7, noisy),
    "bootstrap(rnorm(20), 100, mean, func = function(x) unname(quantile(x, 0.95)))": lambda: (
        pb.bootstrap(pb.rnorm(20), 100, pb.mean, func=lambda x: pb.quantile(x, 0.95))
    ),
    "bootstrap(rexp(11), 5, range)": lambda: pb.bootstrap(
        pb.rexp(11), 5, lambda x: (x.min(), x.max())
    ),
    "{m <- matrix(rnorm(30), 15); bootstrap(1:15, 20, correlation, m)}": lambda: pb.bootstrap(
        range(15), 20, correlation, xdata=pairs()
    ),
}


@pytest.mark.parametrize("seed", [1, 77])
@pytest.mark.parametrize("code", CASES)
def test_help_pages(r, code, seed):
    r.assert_matches(CASES[code], f"{SETUP}b <- {code}; b[names(b) != 'call']", seed=seed)


def test_print_outs(r):
    x = [1.5, 2, 7, 4]
    r.assert_prints(
        lambda: str(pb.bootstrap(x, 30, pb.mean, func=pb.sd)).partition("$call")[0],
        "bootstrap::bootstrap(x, 30, mean, func = sd)[-5]",
        seed=1,
        x=x,
    )
    ours = str(pb.jackknife(x, pb.sd)).partition("$call")[0]
    r.assert_prints(ours, "bootstrap::jackknife(x, sd)[-4]", x=x)


def test_ties_give_the_figures_of_values_that_nearly_tie(r):
    def ours():
        with pytest.warns(pb.RDifferenceWarning, match="ties"):
            return pb.bootstrap([1, 1, 2, 5, 9, 4], 200, pb.mean, func=pb.sd).jack_boot_val

    code = "bootstrap::bootstrap(c(1, 1 + 1e-13, 2, 5, 9, 4), 200, mean, func = sd)$jack.boot.val"
    r.assert_matches(ours, code, seed=1)
