"""Three models, each from its data to a profile plot and a bootstrap interval."""

import numpy as np
import pandas as pd

import pyboot as pb

# A censored regression: a response below zero is recorded as zero.
pb.set_seed(21)
x = pb.rnorm(100)
spending = pd.DataFrame({"x": x, "y": np.maximum(0, 0.5 + x + pb.rnorm(100))})


def dcensored(x, mean, sd, log=False):
    value = np.where(x > 0, pb.dnorm(x, mean, sd, log=True), pb.pnorm(0, mean, sd, log_p=True))
    return value if log else np.exp(value)


censored = pb.mle2(
    "y ~ dcensored(a + b * x, exp(log_sd))",
    {"a": 0, "b": 0, "log_sd": 0},
    data=spending,
    env={"dcensored": dcensored},
)
print(pb.summary(censored))
pb.plot(pb.profile(censored))
censored_profile = pb.confint(censored)
print(censored_profile.round(4))

censored_boot = pb.confint(pb.Boot(censored, R=199), type="perc")
print(censored_boot.round(4))


# A zero-inflated Poisson: some sites have no fish at all.
def dzip(x, lambda_, p, log=False):
    value = p * (x == 0) + (1 - p) * pb.dpois(x, lambda_)
    return np.log(value) if log else value


def rzip(n, lambda_, p):
    return pb.rbinom(n, 1, 1 - p) * pb.rpois(n, lambda_)


catches = pd.DataFrame({"y": rzip(120, 3, 0.3)})
inflated = pb.mle2(
    "y ~ dzip(exp(log_mean), plogis(logit_p))",
    {"log_mean": 1, "logit_p": 0},
    data=catches,
    env={"dzip": dzip, "rzip": rzip},  # a parametric bootstrap draws from rzip
)
print(pb.summary(inflated))
pb.plot(pb.profile(inflated))
inflated_profile = pb.confint(inflated)
print(inflated_profile.round(4))

inflated_boot = pb.confint(pb.Boot(inflated, R=199, method="parametric"), type="perc")
print(inflated_boot.round(4))

# A Michaelis-Menten curve, which finds its own start.
treated = pb.data("Puromycin").query("state == 'treated'")
kinetics = pb.nls("rate ~ SSmicmen(conc, Vm, K)", treated)
print(pb.coef(kinetics).round(4))
pb.plot(pb.profile(kinetics))
kinetics_profile = pb.confint(kinetics)
print(kinetics_profile.round(4))

kinetics_boot = pb.confint(pb.Boot(kinetics, R=199), type="perc")
print(kinetics_boot.round(3))
