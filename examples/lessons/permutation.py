"""A permutation test: does orange juice make guinea pigs' teeth grow more than ascorbic acid?"""

import numpy as np

import pyboot as pb

teeth = pb.data("ToothGrowth")
length = teeth["len"].to_numpy()
supp = teeth["supp"].to_numpy()
print(teeth.groupby("supp")["len"].agg(pb.mean))


def mean_gap(labels):
    return pb.mean(length[labels == "OJ"]) - pb.mean(length[labels == "VC"])


observed = mean_gap(supp)
print(f"Observed difference: {observed:.7g}")

# If the supplement does not matter, any shuffle of the labels is as likely as the real one.
pb.set_seed(2024)
B = 1999
shuffled = pb.replicate(B, lambda: mean_gap(pb.sample(supp)))
p_value = (1 + pb.sum(abs(shuffled) >= abs(observed))) / (B + 1)
print(pb.quantile(shuffled, [0.025, 0.975]))
print(f"Permutation p-value: {p_value:.7g}")

# The doses differ a lot, so shuffling within each dose gives a sharper test.
within_dose = np.zeros(B)
for b in range(B):
    labels = supp.copy()
    for dose in teeth["dose"].unique():
        rows = np.flatnonzero(teeth["dose"] == dose)
        labels[rows] = pb.sample(supp[rows])
    within_dose[b] = mean_gap(labels)
p_within = (1 + pb.sum(abs(within_dose) >= abs(observed))) / (B + 1)
print(f"Within doses: {p_within:.7g}")

print(pb.t_test("len ~ supp", data=teeth))
