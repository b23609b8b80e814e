import numpy as np

import pyboot as pb

pb.set_seed(2)
area, spread = np.zeros(30), np.zeros(30)
for k in range(30):
    x = pb.rnorm(10)
    lo = np.inf if k == 6 else 0
    area[k] = pb.integrate(pb.dnorm, lo, 1, mean=x[0]).value
    spread[k] = pb.mad(x)
print(pb.mean(area))
print(pb.mean(spread))
