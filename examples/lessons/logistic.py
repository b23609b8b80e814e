"""Logistic regression by maximum likelihood, with optim and then with glm."""

import numpy as np
import pandas as pd

import pyboot as pb

pb.set_seed(11)
n = 200
X = np.column_stack([np.ones(n), pb.rnorm(2 * n).reshape(n, 2, order="F")])
y = pb.rbinom(n, 1, pb.plogis(X @ [-0.5, 1, 2]))


def minus_loglik(beta, X, y):
    return -pb.sum(pb.dbinom(y, 1, pb.plogis(X @ beta), log=True))


def gradient(beta, X, y):
    return -X.T @ (y - pb.plogis(X @ beta))


start = {"b0": 0, "b1": 0, "b2": 0}
fit = pb.optim(start, minus_loglik, gradient, X=X, y=y, method="BFGS", hessian=True)
print(fit.counts)
print(f"Log-likelihood: {-fit.value:.7g}")

# The inverse of the observed information estimates the covariance.
se = np.sqrt(np.diag(np.linalg.inv(fit.hessian)))
z = fit.par / se
wald = pd.DataFrame({"estimate": fit.par, "se": se, "z": z}, index=fit.par.names)
print(wald.round(4))

# A likelihood-ratio test of b1 = 0.
smaller = pb.optim([0, 0], minus_loglik, gradient, X=np.delete(X, 1, axis=1), y=y, method="BFGS")
ratio = 2 * (smaller.value - fit.value)
p_value = pb.pchisq(ratio, df=1, lower_tail=False)
print(f"Likelihood ratio: {ratio:.7g} p-value: {p_value:.7g}")

d = pd.DataFrame({"y": y, "x1": X[:, 1], "x2": X[:, 2]})
print(pb.coef(pb.glm("y ~ x1 + x2", family="binomial", data=d)))
