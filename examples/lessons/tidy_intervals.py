"""Intervals with rsample: how much heavier is a cat's heart for each kilogram of its body?"""

import numpy as np

import pyboot as pb

cats = pb.data("cats")


# A statistic takes a split, and gives a table of terms, estimates and standard errors.
def slope(split):
    row = pb.summary(pb.lm("Hwt ~ Bwt", pb.analysis(split))).coefficients.loc["Bwt"]
    return {"term": "Bwt", "estimate": row.iloc[0], "std.error": row.iloc[1]}


# Every resample keeps the number of each sex. The apparent one is the data itself.
pb.set_seed(21)
resamples = pb.bootstraps(cats, times=1000, strata="Sex", apparent=True)
resamples["slopes"] = resamples["splits"].map(slope)

percentile = pb.int_pctl(resamples, "slopes")
student = pb.int_t(resamples, "slopes")
bca = pb.int_bca(resamples, "slopes", fn=slope)
for interval in [percentile, student, bca]:
    row = interval.iloc[0]
    print(f"{row['.method']} {row['.lower']:.7g} {row['.upper']:.7g}")


# The cats that a resample left out show how well its line predicts.
def error(split):
    fit = pb.lm("Hwt ~ Bwt", pb.analysis(split))
    left_out = pb.assessment(split)
    return np.sqrt(pb.mean((left_out["Hwt"] - pb.predict(fit, left_out)) ** 2))


errors = np.array([error(split) for split in resamples["splits"][:50]])
print(f"Out-of-bag error: {pb.mean(errors):.7g}")
