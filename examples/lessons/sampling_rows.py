"""Sampling rows with dplyr: how far may the mean sales of a few stores be from those of all?"""

import pyboot as pb

stores = pb.data("Carseats")
print(f"Mean of all stores: {pb.mean(stores['Sales']):.7g}")

# Simple random samples of 30 stores.
pb.set_seed(11)
means = pb.replicate(200, lambda: pb.mean(pb.slice_sample(stores, n=30)["Sales"]))
print(f"Standard error, simple: {pb.sd(means):.7g}")

# The same share of each kind of shelf. The groups of a groupby go in sorted order.
by_shelf = stores.groupby("ShelveLoc", observed=True)
stratified = pb.replicate(200, lambda: pb.mean(pb.sample_frac(by_shelf, 0.075)["Sales"]))
print(f"Standard error, stratified: {pb.sd(stratified):.7g}")


# A bootstrap within groups. Those of `by` go in order of appearance.
def gap():
    again = pb.slice_sample(stores, prop=1, replace=True, by="US")
    in_us = again["US"] == "Yes"
    return pb.mean(again["Sales"][in_us]) - pb.mean(again["Sales"][~in_us])


gaps = pb.replicate(200, gap)
lower, upper = pb.quantile(gaps, [0.05, 0.95])
print(f"Gap between the US and abroad: {lower:.7g} {upper:.7g}")

# Stores in larger towns are more likely to be held out.
held_out = pb.sample_n(stores, 5, weight="Population")["Population"].to_numpy()
print("Populations:", *(f"{size:.7g}" for size in held_out))
