"""The wild bootstrap: stopping distances vary more at high speeds."""

import numpy as np
import pandas as pd

import pyboot as pb

cars = pb.data("cars")
fit = pb.lm("dist ~ speed", data=cars)
print(pb.coeftest(fit, vcov=pb.vcovHC(fit, type="HC3")))

# Each residual stays with its own car, and gets a random sign.
n = len(cars)
e = pb.resid(fit) / np.sqrt(1 - pb.hatvalues(fit))


def refit():
    y_star = pb.fitted(fit) + e * pb.sample([-1, 1], n, replace=True)
    return pb.coef(pb.lm("dist ~ speed", data=cars.assign(dist=y_star)))


pb.set_seed(99)
coefs = pd.DataFrame(pb.replicate(499, refit).T, columns=pb.coef(fit).names)
se = pb.sd(coefs, axis=0)
print(se)
limits = pb.quantile(coefs, probs=[0.025, 0.975], axis=0)
print(limits.round(3))


# To test for a curve, simulate from the straight line, here with Mammen's weights.
def robust_t(d):
    curved = pb.lm("dist ~ speed + I(speed^2)", data=d)
    return pb.coef(curved)[2] / np.sqrt(pb.vcovHC(curved, type="HC1").iloc[2, 2])


golden = (1 + np.sqrt(5)) / 2
chances = np.array([golden, golden - 1]) / np.sqrt(5)
t_star = np.zeros(499)
for b in range(len(t_star)):
    v = pb.sample([1 - golden, golden], n, replace=True, prob=chances)
    t_star[b] = robust_t(cars.assign(dist=pb.fitted(fit) + e * v))
p_value = pb.mean(abs(t_star) >= abs(robust_t(cars)))
print(f"t: {robust_t(cars):.7g} p-value: {p_value:.7g}")
