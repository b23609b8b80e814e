"""The block bootstrap: one year's catch of lynx resembles the last, so resample runs of years."""

import math

import numpy as np

import pyboot as pb

y = np.log10(pb.data("lynx"))
n = len(y)
print("Order chosen by AIC:", pb.ar(y).order)


def mean_and_lag1(x):
    return [pb.mean(x), pb.acf(x, lag_max=1, plot=False).acf[1]]


# Moving blocks by hand. Blocks of one year are the ordinary bootstrap.
def moving_blocks(x, length):
    starts = pb.sample(range(n - length + 1), math.ceil(n / length), replace=True)
    return np.concatenate([x[start : start + length] for start in starts])[:n]


pb.set_seed(1821)
for length in [1, 5, 20]:
    draws = np.array([mean_and_lag1(moving_blocks(y, length)) for _ in range(300)])
    se, lag1 = pb.sd(draws[:, 0]), pb.mean(draws[:, 1])
    print(f"Length {length} se of the mean: {se:.7g} mean lag 1: {lag1:.7g}")

# The same with tsboot, and then with blocks of random length.
fixed = pb.tsboot(y, mean_and_lag1, R=499, l=20, sim="fixed")
print(fixed)
stationary = pb.tsboot(y, mean_and_lag1, R=499, l=20, sim="geom")
print(pb.boot_ci(stationary, index=1, type=["basic", "perc"]))
