"""What is timed: each piece of work in R and in Python, with the same result."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.optimize
import scipy.stats

import pyboot as pb
from pyboot import bridge


@dataclass(frozen=True)
class Fits:
    """The likelihood fits behind a workload: `samples` draws their data, and `fit` fits one."""

    samples: Callable[[], Any]
    fit: Callable[[Any], Any]
    loglik: Callable[[Any, Any], float]

    def check(self, ours, in_r, rtol):
        """Each row is R's, unless its fit warns that R stops short, and then it beats R's."""
        assert ours.shape == in_r.shape
        for sample, par, rs in zip(self.samples(), ours, in_r, strict=True):
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always")
                np.testing.assert_allclose(par, self.fit(sample).par, rtol=rtol)
            if any(issubclass(one.category, pb.RDifferenceWarning) for one in caught):
                assert self.loglik(par, sample) > self.loglik(rs, sample)
            else:
                np.testing.assert_allclose(par, rs, rtol=rtol)


@dataclass(frozen=True)
class Workload:
    """`target` is the speed aimed at, as a multiple of R's, or of SciPy's if `against_scipy`."""

    name: str
    r: str
    python: Callable[[], Any]
    target: float | None = None
    scipy: Callable[[], Any] | None = None
    against_scipy: bool = False
    rtol: float = 1e-10
    fits: Fits | None = None  # R's simplex stops materially short in about one fit of 4,000

    def check(self):
        """Raise unless the result is R's, from the same seed."""
        if self.fits is None:
            bridge.assert_matches_r(self.python, self.r, rtol=self.rtol, seed=1)
            return
        in_r = np.asarray(bridge.eval(f"set.seed(1); suppressWarnings({self.r})"))
        pb.set_seed(1)
        ours = np.asarray(self.python())
        pb.set_seed(1)
        self.fits.check(ours, in_r, self.rtol)


R_SETUP = """
suppressPackageStartupMessages({ library(boot); library(MASS); library(plm) })
prob <- c(0.2, 0.3, 0.5); mu <- c(10, 20); sigma <- matrix(c(2, 1, 1, 3), 2)
normal_loglik <- function(theta, x) -(log(theta[2]) + 0.5 * mean(((x - theta[1]) / theta[2])^2))
fit_normal <- function(x)
  optim(c(0, 0.5), normal_loglik, x = x, control = list(fnscale = -1, maxit = 1000))

expit <- function(z) exp(z) / (1 + exp(z))
draw_scores <- function(n, theta) {
  p <- expit(theta)
  replicate(n, if (rbinom(1, 1, 1 - p[1]) == 0) rbinom(1, 10, 0.2) else rbinom(1, 10, p[2]))
}
mixture_loglik <- function(theta, x) {
  p <- expit(theta)
  sum(log(p[1] * dbinom(x, 10, 0.2) + (1 - p[1]) * dbinom(x, 10, p[2])))
}
fit_mixture <- function(x) optim(c(0, 0), mixture_loglik, x = x, control = list(fnscale = -1))

data("Journals", package = "AER")
journals <- with(Journals, data.frame(subs, price, citeprice = price / citations))
data("Grunfeld", package = "plm")
within_fit <- function(d) plm(inv ~ value + capital, d, index = c("firm", "year"), model = "within")
redraw <- function(d, by) {
  drawn <- sample(unique(d[[by]]), replace = TRUE)
  do.call(rbind, lapply(seq_along(drawn), function(k) replace(d[d[[by]] == drawn[k], ], by, k)))
}
"""

MAXIMISE = {"fnscale": -1, "maxit": 1000}
journals = pb.data("Journals").assign(citeprice=lambda d: d["price"] / d["citations"])
journals = journals[["subs", "price", "citeprice"]]
airquality, grunfeld, mtcars = map(pb.data, ["airquality", "Grunfeld", "mtcars"])


def normal_loglik(theta, x):
    return -(np.log(theta[1]) + 0.5 * pb.mean(((x - theta[0]) / theta[1]) ** 2))


def normal_logliks(thetas, rows):
    standardised = (rows - thetas[:, :1]) / thetas[:, 1:]
    return -(np.log(thetas[:, 1]) + 0.5 * pb.mean(standardised**2, axis=1))


def fit_normal(x):
    return pb.optim([0, 0.5], normal_loglik, x=x, control=MAXIMISE)


def normal_samples():
    return pb.rnorm(5000 * 150, 1.1, 1.8).reshape(5000, 150)


def normal_fits():
    return pb.replicate(5000, lambda: fit_normal(pb.rnorm(150, 1.1, 1.8)).par).T


def normal_fits_together():
    return pb.optim_many([0, 0.5], normal_logliks, normal_samples(), control=MAXIMISE).par


def normal_fits_in_scipy():
    def loss(theta, x):
        return np.log(theta[1]) + 0.5 * np.mean(((x - theta[0]) / theta[1]) ** 2)

    samples = np.random.default_rng(1).normal(1.1, 1.8, (5000, 150))
    return [scipy.optimize.minimize(loss, [0, 0.5], (x,), "Nelder-Mead").x for x in samples]


def expit(z):
    return np.exp(z) / (1 + np.exp(z))


def draw_scores(n, theta):
    p = expit(theta)

    def one_score():
        return pb.rbinom(1, 10, 0.2) if pb.rbinom(1, 1, 1 - p[0]) == 0 else pb.rbinom(1, 10, p[1])

    return pb.replicate(n, one_score)


def mixture_loglik(theta, x):
    p = expit(theta)
    return pb.sum(np.log(p[0] * pb.dbinom(x, 10, 0.2) + (1 - p[0]) * pb.dbinom(x, 10, p[1])))


def fit_mixture(x):
    return pb.optim([0, 0], mixture_loglik, x=x, control={"fnscale": -1})


def mixture_sample():
    return draw_scores(200, np.array([-0.03, -0.75]))


def mixture_fits():
    return pb.replicate(500, lambda: fit_mixture(mixture_sample()).par).T


def demand(d):
    return pb.lm("log(subs) ~ log(citeprice)", data=d)


def rank_test(d, i):
    test = pb.kruskal_test("Ozone ~ Month", data=d.iloc[i])
    return test.statistic, test.p_value


def within_fit(d):
    return pb.plm("inv ~ value + capital", d, index=["firm", "year"], model="within")


def within_fits():
    return pb.replicate(99, lambda: pb.coef(within_fit(pb.resample_clusters(grunfeld, "firm")))).T


def poisson_fit(d, i):
    return pb.coef(pb.glm("carb ~ wt + hp", "poisson", d.iloc[i]))


def mean_interval(statistic, kind, field):
    b = pb.boot(pb.rexp(1000), statistic, R=9999)
    return getattr(pb.boot_ci(b, type=kind), field)


def mean_interval_in_scipy(method):
    sample = np.random.default_rng(1).exponential(size=1000)
    return scipy.stats.bootstrap((sample,), np.mean, n_resamples=9999, method=method, rng=1)


A4 = "t(replicate(5000, fit_normal(rnorm(150, 1.1, 1.8))$par))"
F2 = "boot(journals, function(d, i) coef(lm(log(subs) ~ log(citeprice), d[i, ])), 999)$t"
H2 = "t(replicate(99, coef(within_fit(redraw(Grunfeld, 'firm')))))"
MEAN = "{{ x <- rexp(1000); boot.ci(boot(x, function(d, i) mean(d[i]), 9999), type = '{}')${} }}"
NORMAL_FITS = Fits(normal_samples, fit_normal, normal_loglik)
MIXTURE_FITS = Fits(lambda: [mixture_sample() for _ in range(500)], fit_mixture, mixture_loglik)

ANALYSES = [
    Workload(
        "Course A4, 5,000 fits, line by line",
        A4,
        normal_fits,
        1.5,
        normal_fits_in_scipy,
        fits=NORMAL_FITS,
    ),
    Workload("Course A4 through `optim_many`", A4, normal_fits_together, 8, fits=NORMAL_FITS),
    Workload(
        "Course E2, 500 mixture fits, line by line",
        "t(replicate(500, fit_mixture(draw_scores(200, c(-0.03, -0.75)))$par))",
        mixture_fits,
        1.5,
        fits=MIXTURE_FITS,
    ),
    Workload(
        "Course F2, `lm` in `boot`, line by line",
        F2,
        lambda: pb.boot(journals, lambda d, i: pb.coef(demand(d.iloc[i])), 999).t,
        2,
    ),
    Workload("Course F2 through `Boot(fit)`", F2, lambda: pb.Boot(demand(journals)).t, 50),
    Workload(
        "Course G2, `kruskal_test` in `boot`, line by line",
        "boot(airquality, function(d, i) with(kruskal.test(Ozone ~ Month, data = d[i, ]),"
        " c(statistic, p.value)), 999)$t",
        lambda: pb.boot(airquality, rank_test, 999).t,
        2.5,
    ),
    Workload("Course H2, `plm` in a loop, line by line", H2, within_fits),
    Workload(
        'Course H2 through `Boot(fit, cluster="firm")`',
        H2,
        lambda fit=within_fit(grunfeld): pb.Boot(fit, R=99, cluster="firm").t,  # noqa: B008
        50,
    ),
    Workload(
        "Poisson `glm` in `boot`, R = 499",
        "boot(mtcars, function(d, i) coef(glm(carb ~ wt + hp, poisson, d[i, ])), 499)$t",
        lambda: pb.boot(mtcars, poisson_fit, 499).t,
        rtol=1e-6,  # an iterative fit
    ),
    Workload(
        "Mean, n = 1,000, R = 9,999, BCa, line by line",
        MEAN.format("bca", "bca"),
        lambda: mean_interval(lambda d, i: pb.mean(d[i]), "bca", "bca"),
        15,
        lambda: mean_interval_in_scipy("BCa"),
    ),
    Workload(
        "Mean, n = 1,000, R = 9,999, percentile, with `pb.mean` as the statistic",
        MEAN.format("perc", "percent"),
        lambda: mean_interval(pb.mean, "perc", "percent"),
        1.3,
        lambda: mean_interval_in_scipy("percentile"),
        against_scipy=True,
    ),
]

GENERATORS = {
    "runif": (), "rnorm": (), "rexp": (2,), "rlnorm": (0, 1), "rgamma": (2.5, 1), "rchisq": (3,),
    "rbeta": (2, 3), "rt": (5,), "rf": (3, 7), "rcauchy": (), "rlogis": (), "rweibull": (1.5,),
    "rbinom": (10, 0.3), "rpois": (20,), "rgeom": (0.2,), "rnbinom": (3, 0.4),
    "rhyper": (100, 70, 40),
}  # fmt: skip


def in_bulk(name, count, target):
    parameters = (count, *GENERATORS[name])
    code = f"{name}({', '.join(map(str, parameters))})"
    return Workload(f"`{code}`", code, lambda: getattr(pb, name)(*parameters), target, rtol=0)


def repeated(code, times, generator, *parameters, rtol=0):
    def loop():
        for _ in range(times):
            last = generator(*parameters)
        return last

    loop_in_r = f"(function() {{ for (k in 1:{times}) last <- {code}; last }})()"
    name = f"`{code}`" + f", {times:,} times" * (times > 1)
    return Workload(name, loop_in_r, loop, 1, rtol=rtol)


def one_at_a_time(name):
    parameters = (1, *GENERATORS[name])
    code = f"{name}({', '.join(map(str, parameters))})"
    return repeated(code, 100_000, getattr(pb, name), *parameters)


def vector_draws():
    prob, mu, sigma = np.array([0.2, 0.3, 0.5]), np.array([10.0, 20]), np.array([[2.0, 1], [1, 3]])
    for n, times in [(300_000, 1), (1, 30_000)]:
        yield repeated(f"rmultinom({n}, 10, prob)", times, pb.rmultinom, n, 10, prob)
        yield repeated(f"mvrnorm({n}, mu, sigma)", times, pb.mvrnorm, n, mu, sigma, rtol=1e-10)
    for n, times in [(10**6, 1), (100, 3000)]:
        code = f"arima.sim(list(ar = 0.5), {n})"
        yield repeated(code, times, pb.arima_sim, {"ar": 0.5}, n)


DRAWS = [
    in_bulk("runif", 10**7, 1.5),
    in_bulk("rnorm", 10**7, 1.5),
    Workload(
        "`sample(1000, 10000000, replace=True)`",
        "sample(1000, 1e7, TRUE)",
        lambda: pb.sample(1000, 10**7, True),
        1.5,
        rtol=0,
    ),
    *(in_bulk(name, 10**6, 1) for name in list(GENERATORS)[2:]),
    *map(one_at_a_time, GENERATORS),
    *vector_draws(),
]
