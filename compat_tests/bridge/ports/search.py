import numpy as np

import pyboot as pb

pb.set_seed(17)
x = pb.rweibull(40, 1.5, 10)


def nll(p):
    return -pb.sum(pb.dweibull(x, np.exp(p[0]), np.exp(p[1]), log=True))


init = np.log([pb.mean(x) / pb.sd(x), pb.mean(x)])
fit = pb.optim(init, nll)
shape, scale = np.exp(fit.par)
print(f"shape {shape:.3f} scale {scale:.3f}")
res = pb.boot(
    x,
    lambda d: pb.median(d),
    R=300,
    sim="parametric",
    ran_gen=lambda d, m: pb.rweibull(len(d), *m),
    mle=(shape, scale),
)
print(pb.boot_ci(res, type="basic"))
th = np.ones(600)
for i in range(1, 600):
    th[i] = 0.5 * th[i - 1] + pb.rnorm()
print(pb.mean(th[100:]), pb.var(th[100:]))
grid = np.arange(1, 21)
surv = np.array([pb.mean(x > t) for t in grid])
print(surv[-3:])
X = pb.rnorm(24).reshape(6, 4, order="F")
print(X.mean(axis=0).round(3))
