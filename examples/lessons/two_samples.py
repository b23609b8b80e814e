"""A stratified bootstrap: do the last two series of measurements of gravity agree?"""

import numpy as np

import pyboot as pb

gravity = pb.data("gravity")
last_two = gravity[gravity["series"].cat.codes >= 6]  # the codes count from 0
last_two = last_two.assign(series=last_two["series"].cat.remove_unused_categories())
print("Sizes:", *last_two["series"].value_counts().sort_index())


# The difference of the means, and its variance for the studentized interval.
def mean_gap(d, i):
    groups = [g for _, g in d.iloc[i].groupby("series")["g"]]
    means = [pb.mean(g) for g in groups]
    variances = [pb.var(g) / len(g) for g in groups]
    return [means[1] - means[0], pb.sum(variances)]


# With strata, every resample keeps the size of each series.
pb.set_seed(7)
b = pb.boot(last_two, mean_gap, R=999, strata=last_two["series"])
print(b)

ci = pb.boot_ci(b, conf=[0.90, 0.95], type=["norm", "stud", "perc", "bca"])
print(ci)
width = ci.bca.upper[1] - ci.bca.lower[1]
print(f"Width of the 95% BCa interval: {width:.7g}")

z = (b.t[:, 0] - b.t0[0]) / np.sqrt(b.t[:, 1])
p_value = pb.mean(abs(z) >= abs(b.t0[0]) / np.sqrt(b.t0[1]))
print(f"Bootstrap-t p-value: {p_value:.7g}")
