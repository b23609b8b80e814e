"""gofstat against fitdistrplus, and its p-values against a loop in R."""

import numpy as np
import pytest

import pyboot as pb

# fitdist's optimiser stops elsewhere than fitdistr's, so it is handed fitdistr's estimates.
SETUP = """as_fitdist <- function(x, name, stem) {
        m <- suppressWarnings(MASS::fitdistr(x, name))
        f <- suppressWarnings(fitdistrplus::fitdist(as.numeric(x), stem))
        f[c("estimate", "aic", "bic")] <- list(m$estimate, AIC(m), BIC(m))
        f
    }
    """
STEMS = {
    "normal": "norm", "lognormal": "lnorm", "gamma": "gamma", "weibull": "weibull",
    "exponential": "exp", "logistic": "logis", "cauchy": "cauchy", "poisson": "pois",
    "negative binomial": "nbinom", "geometric": "geom",
}  # fmt: skip
CONTINUOUS, DISCRETE = list(STEMS)[:7], list(STEMS)[7:]


def both(x, names, text="", **arguments):
    fits = ", ".join(f"as_fitdist(x, '{name}', '{STEMS[name]}')" for name in names)
    fits = f"list({fits})" if len(names) > 1 else fits
    code = f"{SETUP}g <- fitdistrplus::gofstat({fits}{text}); "
    return pb.gofstat([pb.fitdistr(x, name) for name in names], **arguments), code


@pytest.mark.parametrize(("seed", "n"), [(1, 12), (2, 35), (3, 150)])
def test_continuous_fits(r, seed, n):
    pb.set_seed(seed)
    x = pb.rweibull(n, 2, 3).round(2)
    ours, code = both(x, CONTINUOUS)
    fields = ["ks", "cvm", "ad", "aic", "bic", "chisq", "chisqdf", "chisqpvalue", "chisqbreaks"]
    figures = {field: getattr(ours, field) for field in fields}
    r.assert_matches(figures, code + "unclass(g)[fields]", x=x, fields=fields, rtol=1e-6)
    verdicts = list(r.eval(code + "unname(c(g$kstest, g$cvmtest, g$adtest))", x=x))
    assert [*ours.kstest, *ours.cvmtest, *ours.adtest] == verdicts
    r.assert_prints(ours, code + "g", x=x)
    r.assert_matches(ours.chisqtable, code + "g$chisqtable", x=x, rtol=1e-6)


@pytest.mark.parametrize("names", [DISCRETE, ["poisson"], ["geometric"]], ids=str)
@pytest.mark.parametrize("n", [9, 60, 400])
def test_discrete_fits(r, names, n):
    pb.set_seed(n)
    x = pb.rnbinom(n, 2, mu=3)
    ours, code = both(x, names)
    r.assert_prints(ours, code + "g", x=x)


@pytest.mark.parametrize(
    ("text", "arguments"),
    [
        (", chisqbreaks = c(10, 20.5, 40, 60)", {"chisqbreaks": [10, 20.5, 40, 60]}),
        (", meancount = 9, fitnames = c('a', 'b')", {"meancount": 9, "fitnames": ["a", "b"]}),
        (", meancount = 2.5", {"meancount": 2.5}),
    ],
)
def test_cells(r, text, arguments):
    x = pb.data("cars")["dist"].to_numpy()
    names, text = ["normal", "exponential"], text + ", discrete = TRUE"
    ours, code = both(x, names, text, discrete=True, **arguments)
    r.assert_prints(ours, code + "g", x=x)


def test_p_values_are_those_of_a_loop(r):
    def ours():
        g = pb.gofstat(pb.fitdistr(pb.rgamma(30, 3), "lognormal"), R=49)
        return np.concatenate([g.kspvalue, g.cvmpvalue, g.adpvalue, g.chisqbootpvalue])

    code = """x <- rgamma(30, 3); m <- MASS::fitdistr(x, "lognormal")$estimate
        s <- function(x) unlist(fitdistrplus::gofstat(fitdistrplus::fitdist(x, "lnorm"))[
          c("ks", "cvm", "ad", "chisq")])
        unname((1 + rowSums(replicate(49, s(rlnorm(30, m[1], m[2]))) >= s(x))) / 50)"""
    r.assert_matches(ours, code, seed=5)
