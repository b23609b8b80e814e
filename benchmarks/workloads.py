"""The analyses of the courses in ``examples/``, and the bootstrap of a mean."""

import numpy as np
import scipy.optimize
import scipy.stats

import pyboot as pb
from benchmarks.workload import Fits, Workload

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
    return pb.rnorm(1000 * 150, 1.1, 1.8).reshape(1000, 150)


def normal_fits():
    return pb.replicate(1000, lambda: fit_normal(pb.rnorm(150, 1.1, 1.8)).par).T


def normal_fits_together():
    return pb.optim_many([0, 0.5], normal_logliks, normal_samples(), control=MAXIMISE).par


def normal_fits_in_scipy():
    def loss(theta, x):
        return np.log(theta[1]) + 0.5 * np.mean(((x - theta[0]) / theta[1]) ** 2)

    samples = np.random.default_rng(1).normal(1.1, 1.8, (1000, 150))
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
    return pb.replicate(200, lambda: fit_mixture(mixture_sample()).par).T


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


A4 = "t(replicate(1000, fit_normal(rnorm(150, 1.1, 1.8))$par))"
F2 = "boot(journals, function(d, i) coef(lm(log(subs) ~ log(citeprice), d[i, ])), 999)$t"
H2 = "t(replicate(99, coef(within_fit(redraw(Grunfeld, 'firm')))))"
MEAN = "{{ x <- rexp(1000); boot.ci(boot(x, function(d, i) mean(d[i]), 9999), type = '{}')${} }}"
NORMAL_FITS = Fits(normal_samples, fit_normal, normal_loglik)
MIXTURE_FITS = Fits(lambda: [mixture_sample() for _ in range(200)], fit_mixture, mixture_loglik)

ANALYSES = [
    Workload(
        "Course A4, 1,000 fits, line by line",
        A4,
        normal_fits,
        1.5,
        normal_fits_in_scipy,
        fits=NORMAL_FITS,
    ),
    Workload("Course A4 through `optim_many`", A4, normal_fits_together, 8, fits=NORMAL_FITS),
    Workload(
        "Course E2, 200 mixture fits, line by line",
        "t(replicate(200, fit_mixture(draw_scores(200, c(-0.03, -0.75)))$par))",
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
