"""Everyday loops, each the literal port of its R code."""

import itertools

import numpy as np

import pyboot as pb
from benchmarks.workload import Workload

MEAN_TARGET = 2.5  # for the geometric mean of all the ratios
_NUMBERS = itertools.count()

R_SETUP = """
data("Auto", package = "ISLR"); data("law", package = "bootstrap")
X <- cbind(1, mtcars$wt)
logit_loss <- function(b, y) -sum(dbinom(y, 1, plogis(X %*% b), log = TRUE))
normal_loss <- function(p, x) -sum(dnorm(x, p[1], p[2], log = TRUE))
gamma_loss <- function(p, x) -sum(dgamma(x, p[1], p[2], log = TRUE))
rate_loss <- function(rate, x) -sum(dexp(x, rate, log = TRUE))
resampled <- function(d) d[sample(nrow(d), replace = TRUE), ]
noisy <- function(d, column, sd) { d[[column]] <- d[[column]] + rnorm(nrow(d), 0, sd); d }
ratio <- function(d, i) mean(d$x[i]) / mean(d$u[i])
"""

auto, cars, city, grunfeld, law, mtcars, plants = map(
    pb.data, ["Auto", "cars", "city", "Grunfeld", "law", "mtcars", "PlantGrowth"]
)
aml = pb.data("aml").to_numpy(float)
weight = mtcars["wt"].to_numpy()
X = np.column_stack([np.ones(32), weight])
speed, dist = cars["speed"].to_numpy(float), cars["dist"].to_numpy(float)


def logit_loss(b, y):
    return -pb.sum(pb.dbinom(y, 1, pb.plogis(X @ b), log=True))


def normal_loss(p, x):
    return -pb.sum(pb.dnorm(x, p[0], p[1], log=True))


def gamma_loss(p, x):
    return -pb.sum(pb.dgamma(x, p[0], p[1], log=True))


def rate_loss(rate, x):
    return -pb.sum(pb.dexp(x, rate, log=True))


def resampled(d):
    return d.iloc[pb.sample(len(d), replace=True) - 1]


def ratio(d, i):
    return pb.mean(d["x"][i]) / pb.mean(d["u"][i])


def normal_mle():
    x = pb.rnorm(60, 5, 2)
    return pb.mle(lambda mu=4.5, sigma=2.5: normal_loss((mu, sigma), x)).min


def held_out_error():
    train = pb.sample(392, 196) - 1
    fit = pb.lm("mpg ~ poly(horsepower, 2)", auto.iloc[train])
    return pb.mean((auto["mpg"].to_numpy() - np.asarray(pb.predict(fit, auto))) ** 2)


def nested_test():
    d = resampled(mtcars)
    return pb.anova(pb.lm("mpg ~ wt", d), pb.lm("mpg ~ wt + hp", d))["F"].iloc[1]


def t_limit():
    x = pb.rnorm(20)
    return pb.mean(x) + pb.qt(0.975, 19) * pb.sd(x) / 20**0.5


def loop(name, times, r, once, target=1, rtol=1e-10):
    """`times` turns, which take R about a tenth of a second, of code that gives one number."""
    turn = f"turn_{next(_NUMBERS)}"  # defined once, so that R's compiler is not timed
    in_r, ours = f"replicate({times}, {turn}())", lambda: pb.replicate(times, once)
    return Workload(name, in_r, ours, target, rtol=rtol, r_setup=f"{turn} <- function() {r}")


# fmt: off
LIKELIHOOD = [
    loop("`integrate(dnorm, -Inf, 1)`", 3000,
         "integrate(dnorm, -Inf, 1)$value", lambda: pb.integrate(pb.dnorm, -np.inf, 1).value),
    loop("BFGS with a Hessian on `dbinom`, n = 32", 100,
         "optim(c(0, 0), logit_loss, y = rbinom(32, 1, 0.4), method = 'BFGS', hessian = TRUE)"
         "$value",
         lambda: pb.optim([0, 0], logit_loss, y=pb.rbinom(32, 1, 0.4), method="BFGS",
                          hessian=True).value, 1.5),
    loop("Nelder-Mead on `dnorm`, n = 60", 200,
         "optim(c(4, 3), normal_loss, x = rnorm(60, 5, 2))$value",
         lambda: pb.optim([4, 3], normal_loss, x=pb.rnorm(60, 5, 2)).value, 2),
    loop("L-BFGS-B on `dgamma`, n = 60", 100,
         "optim(c(1, 1), gamma_loss, x = rgamma(60, 3, 2), method = 'L-BFGS-B', lower = 0.01)"
         "$value",
         lambda: pb.optim([1, 1], gamma_loss, x=pb.rgamma(60, 3, 2), method="L-BFGS-B",
                          lower=0.01).value, 2),
    loop("`optimize` on `dexp`, n = 60", 1000,
         "optimize(rate_loss, c(0.01, 10), x = rexp(60, 2))$minimum",
         lambda: pb.optimize(rate_loss, [0.01, 10], x=pb.rexp(60, 2)).minimum, 2),
    loop("`uniroot` on `pgamma`", 1000,
         "{ p <- runif(1); uniroot(function(q) pgamma(q, 3) - p, c(0, 50))$root }",
         lambda: pb.uniroot(lambda q, p=pb.runif(1)[0]: pb.pgamma(q, 3) - p,  # noqa: B008
                            [0, 50]).root),
    loop('`fitdistr(x, "gamma")`, n = 60', 60,
         "fitdistr(rgamma(60, 3, 2), 'gamma')$loglik",
         lambda: pb.fitdistr(pb.rgamma(60, 3, 2), "gamma").loglik, 2),
    loop("`mle` of a normal sample, n = 60", 50,
         "{ x <- rnorm(60, 5, 2);"
         " stats4::mle(function(mu = 4.5, sigma = 2.5) normal_loss(c(mu, sigma), x))@min }",
         normal_mle),
    loop("`nls` of a saturation curve", 60,
         "{ d <- list(x = cars$speed, y = 200 * cars$speed / (10 + cars$speed) + rnorm(50));"
         " deviance(nls(y ~ a * x / (b + x), d, list(a = 150, b = 8))) }",
         lambda: pb.deviance(pb.nls("y ~ a * x / (b + x)",
                                    {"x": speed, "y": 200 * speed / (10 + speed) + pb.rnorm(50)},
                                    {"a": 150, "b": 8}))),
    loop("`hessian` of a normal likelihood", 150,
         "numDeriv::hessian(function(p, y) normal_loss(p, y), c(5, 2), y = rnorm(60, 5, 2))[1, 1]",
         lambda: pb.hessian(lambda p, y: normal_loss(p, y), [5, 2], y=pb.rnorm(60, 5, 2))[0, 0],
         rtol=1e-6),  # differences of differences
]

TESTS = [
    loop("`ks_test(x, pnorm)`, n = 50", 500,
         "ks.test(rnorm(50), pnorm)$p.value",
         lambda: pb.ks_test(pb.rnorm(50), pb.pnorm).p_value, 2),
    loop("`chisq_test` of 2 by 2", 1000,
         "chisq.test(matrix(rpois(4, 30), 2))$p.value",
         lambda: pb.chisq_test(pb.rpois(4, 30).reshape(2, 2).T).p_value, 2),
    loop("`fisher_test` of 2 by 2", 100,
         "fisher.test(matrix(rpois(4, 10), 2))$p.value",
         lambda: pb.fisher_test(pb.rpois(4, 10).reshape(2, 2).T).p_value),
    loop("`t_test` of two samples", 1000,
         "t.test(rnorm(20), rnorm(20))$p.value",
         lambda: pb.t_test(pb.rnorm(20), pb.rnorm(20)).p_value),
    loop("`wilcox_test` of two samples", 200,
         "wilcox.test(rnorm(20), rnorm(20))$p.value",
         lambda: pb.wilcox_test(pb.rnorm(20), pb.rnorm(20)).p_value),
    loop("`shapiro_test`, n = 50", 1000,
         "shapiro.test(rexp(50))$p.value", lambda: pb.shapiro_test(pb.rexp(50)).p_value),
    loop("`cor_test`, n = 30", 1000,
         "cor.test(rnorm(30), rnorm(30))$p.value",
         lambda: pb.cor_test(pb.rnorm(30), pb.rnorm(30)).p_value),
    loop("`prop_test` of one count", 1000,
         "prop.test(rbinom(1, 50, 0.4), 50)$p.value",
         lambda: pb.prop_test(pb.rbinom(1, 50, 0.4), 50).p_value),
    loop("A confidence limit with `qt`", 4000,
         "{ x <- rnorm(20); mean(x) + qt(0.975, 19) * sd(x) / sqrt(20) }", t_limit, 2),
]

MODELS = [
    loop("`lm` of a resampled frame", 150,
         "coef(lm(mpg ~ wt + hp, resampled(mtcars)))[[2]]",
         lambda: pb.coef(pb.lm("mpg ~ wt + hp", resampled(mtcars)))[1]),
    loop("`summary` of `lm` on simulated vectors", 150,
         "summary(lm(y ~ x, list(x = rnorm(30), y = rnorm(30))))$r.squared",
         lambda: pb.summary(pb.lm("y ~ x", {"x": pb.rnorm(30), "y": pb.rnorm(30)})).r_squared),
    loop("Logistic `glm`, n = 32", 80,
         "{ y <- rbinom(32, 1, 0.4); deviance(glm(y ~ x, binomial, list(x = mtcars$wt, y = y))) }",
         lambda: pb.deviance(pb.glm("y ~ x", "binomial", {"x": weight, "y": pb.rbinom(32, 1, 0.4)})
                             ), 2.5),
    loop("`predict` with `poly`", 60,
         "mean((Auto$mpg - predict(lm(mpg ~ poly(horsepower, 2), Auto[sample(392, 196), ]),"
         " Auto))^2)", held_out_error, 2),
    loop("`anova` of two fits", 50,
         "{ d <- resampled(mtcars); anova(lm(mpg ~ wt, d), lm(mpg ~ wt + hp, d))$F[2] }",
         nested_test, 2),
    loop("`aov` of shuffled groups", 80,
         "{ d <- list(y = sample(PlantGrowth$weight), g = PlantGrowth$group);"
         " summary(aov(y ~ g, d))[[1]]$F[1] }",
         lambda: pb.summary(pb.aov("y ~ g", {"y": pb.sample(plants["weight"].to_numpy()),
                                             "g": plants["group"]}))["F value"].iloc[0]),
    loop("`plm` of a panel with new noise", 20,
         "coef(within_fit(noisy(Grunfeld, 'inv', 10)))[[1]]",
         lambda: pb.coef(pb.plm("inv ~ value + capital",
                                grunfeld.assign(inv=grunfeld["inv"] + pb.rnorm(200, 0, 10)),
                                index=["firm", "year"], model="within"))[0]),
    loop("`rlm` of a resampled frame", 60,
         "coef(rlm(dist ~ speed, resampled(cars), maxit = 50))[[2]]",
         lambda: pb.coef(pb.rlm("dist ~ speed", resampled(cars), maxit=50))[1]),
    loop("`loess` with new noise", 100,
         "fitted(loess(y ~ x, list(x = cars$speed, y = cars$dist + rnorm(50))))[[9]]",
         lambda: pb.fitted(pb.loess("y ~ x", {"x": speed, "y": dist + pb.rnorm(50)}))[8]),
    loop("`smooth_spline`, n = 50", 100,
         "smooth.spline(cars$speed, cars$dist + rnorm(50), spar = 0.7)$y[9]",
         lambda: pb.smooth_spline(speed, dist + pb.rnorm(50), spar=0.7).y[8]),
    loop("`ar` of a simulated series", 100,
         "ar(arima.sim(list(ar = 0.5), 100), FALSE, 1)$ar",
         lambda: pb.ar(pb.arima_sim({"ar": 0.5}, 100), False, 1).ar[0]),
]

RESAMPLING = [
    loop("`cor` of a resampled frame", 1000,
         "cor(resampled(law))[1, 2]", lambda: pb.cor(resampled(law)).iloc[0, 1]),
    loop("`median` of `sample`", 3000,
         "median(sample(cars$dist, replace = TRUE))",
         lambda: pb.median(pb.sample(dist, replace=True))),
    loop("`quantile` of `rexp`, rounded", 1000,
         "round(quantile(rexp(100), 0.9)[[1]], 2)",
         lambda: pb.round(pb.quantile(pb.rexp(100), 0.9), 2)),
    loop("A permutation test of two means", 4000,
         "{ s <- sample(cars$dist); mean(s[1:25]) - mean(s[26:50]) }",
         lambda: pb.mean((s := pb.sample(dist))[:25]) - pb.mean(s[25:])),
    loop("`density`, n = 100", 150,
         "max(density(rnorm(100))$y)", lambda: pb.density(pb.rnorm(100)).y.max()),
    loop("`boot` of a ratio of means, on a dict", 8,
         "boot(city, ratio, 999)$t[999]",
         lambda: pb.boot({"u": city["u"], "x": city["x"]}, ratio, 999).t[-1, 0], 2),
    loop("`boot` and BCa limits of a mean, n = 30", 8,
         "{ x <- rexp(30); boot.ci(boot(x, function(d, i) mean(d[i]), 999), type = 'bca')$bca[4] }",
         lambda: pb.boot_ci(pb.boot(pb.rexp(30), lambda d, i: pb.mean(d[i]), 999),
                            type="bca").bca.lower),
    loop("`tsboot` of a mean, in blocks", 5,
         "tsboot(cars$dist, mean, 499, l = 5, sim = 'fixed')$t[499]",
         lambda: pb.tsboot(dist, pb.mean, 499, l=5, sim="fixed").t[-1, 0]),
    loop("`censboot` of a rate", 10,
         "censboot(as.matrix(aml), function(d) sum(d[, 2]) / sum(d[, 1]), 999)$t[999]",
         lambda: pb.censboot(aml, lambda d: pb.sum(d[:, 1]) / pb.sum(d[:, 0]), 999).t[-1, 0]),
    loop("`jackknife` of a variance, n = 50", 100,
         "bootstrap::jackknife(rnorm(50), var)$jack.se",
         lambda: pb.jackknife(pb.rnorm(50), pb.var).jack_se),
]

# Their time goes to pandas' own indexing, so they have no target and stay out of the mean.
IN_PANDAS = [
    loop("`boot` of a ratio of means, on a DataFrame", 3,
         "boot(city, ratio, 999)$t[999]",
         lambda: pb.boot(city, lambda d, i: pb.mean(d["x"].iloc[i]) / pb.mean(d["u"].iloc[i]),
                         999).t[-1, 0], None),
    loop("A shuffle of a categorical column", 1000,
         "mean(PlantGrowth$weight[sample(PlantGrowth$group) == 'ctrl'])",
         lambda: pb.mean(plants["weight"][np.asarray(pb.sample(plants["group"]) == "ctrl")]), None),
    loop("`groupby` of a resampled frame", 300,
         "with(resampled(PlantGrowth), tapply(weight, group, mean))[[1]]",
         lambda: resampled(plants).groupby("group", observed=False)["weight"].mean().iloc[0], None),
]
# fmt: on

LOOPS = LIKELIHOOD + TESTS + MODELS + RESAMPLING
