"""Maximum likelihood and the parametric bootstrap: likelihood.R, line by line.

The analyses are those of "Fundamentos de Estadística con Remuestreo" (ITAM). Each section draws
from one unbroken random stream, so the order of the calls matters.
"""

import numpy as np
import pandas as pd
from display import panels, save, show, use_digits

import pyboot as pb

use_digits(10)


def normal_loglik(theta, x):
    return -(np.log(theta[1]) + 0.5 * pb.mean(((x - theta[0]) / theta[1]) ** 2))


def fit_normal(x):
    return pb.optim([0, 0.5], normal_loglik, x=x, control={"fnscale": -1, "maxit": 1000})


def refit_normal(times, n, theta):
    return pb.replicate(times, lambda: fit_normal(pb.rnorm(n, theta[0], theta[1])).par).T


def draw_normal_qq(reps):
    for name, values, ax in zip(["mean", "sd"], reps.T, panels(2), strict=True):
        pb.qqnorm(values, ax=ax)
        pb.qqline(values, ax=ax)
        ax.set_title(f"Replicates of the {name}")


# A. Normal model, n = 150.
pb.set_seed(41852)
x = pb.rnorm(150, mean=1, sd=2)
fit = fit_normal(x)
show("A1 optim result", fit)
once = pb.rnorm(150, fit.par[0], fit.par[1])
show("A2 one simulated sample", once[:6])
show("A3 its estimate", fit_normal(once).par)
reps = refit_normal(5000, 150, fit.par)
show("A4 first replicates", reps[:5])
show("A5 bootstrap standard errors", pb.sd(reps, axis=0))
show("A6 fitdistr", pb.fitdistr(x, "normal"))
pb.set_seed(1)
b = pb.boot(
    x,
    lambda d: fit_normal(d).par,
    R=999,
    sim="parametric",
    ran_gen=lambda d, mle: pb.rnorm(len(d), mle[0], mle[1]),
    mle=fit.par,
)
show("A7 the same through boot()", b)
draw_normal_qq(reps)
save("A-qq")

# B. Normal model, n = 6: the replicates of the sd are no longer normal.
pb.set_seed(4182)
fit = fit_normal(pb.rnorm(6, mean=1, sd=2))
show("B1 estimate", fit.par)
reps = refit_normal(5000, 6, fit.par)
show("B2 first replicates", reps[:5])
show("B3 percentile intervals", pb.quantile(reps, [0.025, 0.975], axis=0))
show("B4 correlation of the two estimates", pb.cor(reps[:, 0], reps[:, 1]))
draw_normal_qq(reps)
save("B-qq")
pb.pairs(reps, labels=["mean", "sd"])
save("B-pairs")

# C. A wrong and a right model for skewed data.
pb.set_seed(32)
x = pb.rgamma(150, 0.4, 1)
exponential_fit = pb.fitdistr(x, "exponential")
show("C1 exponential", exponential_fit)
gamma_fit = pb.fitdistr(x, "gamma")
show("C2 gamma", gamma_fit)
shape, rate = gamma_fit.estimate
show("C3 largest Q-Q abscissae", pb.qgamma(pb.ppoints(150), shape, rate)[-3:])
left, right = panels(2)
pb.qqplot(x, pb.qexp, dparams=exponential_fit.estimate, ax=left).set_title("Exponential")
pb.qqplot(x, pb.qgamma, dparams=gamma_fit.estimate, ax=right).set_title("Gamma")
save("C-qq")

# D. Restaurant bill per person, lognormal by meal.
tips = pb.data("tips")
for meal, ax in zip(tips["time"].cat.categories, panels(2), strict=True):
    bills = tips[tips["time"] == meal]
    per_person = bills["total_bill"] / bills["size"]
    fit = pb.fitdistr(per_person, "lognormal")
    show(f"D {meal}", fit)
    pb.qqplot(per_person, pb.qlnorm, dparams=fit.estimate, ax=ax).set_title(meal)
save("D-qq")


# E. Ten-question exams, a share of them guessed: a binomial mixture on the logit scale.
# It is badly identified at a success rate of 0.29 and well identified at 0.75.
def expit(z):
    return np.exp(z) / (1 + np.exp(z))


def logit(p):
    return np.log(p / (1 - p))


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


def refit_mixture():
    fit = fit_mixture(draw_scores(200, theta))
    return [fit.par, fit.convergence]


for success in [0.29, 0.75]:
    pb.set_seed(12)
    theta = fit_mixture(draw_scores(200, logit(np.array([0.3, success])))).par
    scales = pd.DataFrame({"logit": theta, "probability": expit(theta)}, ["guessed", "success"])
    show(f"E1 estimate at {success}", scales.T)
    pb.set_seed(8934)
    reps = pb.replicate(500, refit_mixture).T
    show("E2 first replicates and their convergence codes", reps[:6])
    show("E3 correlation on the probability scale", pb.cor(expit(reps[:, 0]), expit(reps[:, 1])))
    pb.pairs(expit(reps[:, :2]), labels=["share guessed", "success rate"])
    save(f"E-pairs-{success}")
