import numpy as np
import pandas as pd

import pyboot as pb

pb.set_seed(3)
n = 12
B = 10**2
warm_up = pb.runif(3)
y = 1 + pb.rexp(n)
spread = pb.sd(y)
print(f"Spread: {spread:.5f}")

M = pb.rnorm(n * 3).reshape(n, 3, order="F")
centres = pb.colMeans(M)
print(centres)

pick = pb.sample(range(n), 4)
kept = np.delete(y, pick)
picked = y[pick]
print("kept", pb.mean(kept))
print("picked", pb.mean(picked))

firms = np.array([30, 10, 30, 20, 50, 10, 40])
ids = pd.unique(firms)
chosen = pb.sample(ids, 3)
print(chosen)

arm = np.tile([1, 2], 6)
print("First arm:", pb.mean(y[arm == 1]))
grid = np.linspace(0, 1, 5)
area = pb.sum(np.exp(grid))
print(area)

capped = y.copy()
capped[0] = 0
print("Totals:", pb.sum(y), pb.sum(capped))

weights = np.array([1.0, 2, 3])
weights[1] = 0.5
print("Weighted:", pb.sum(weights * centres))

medians = np.empty(B)
for b in range(B):
    noise = pb.rnorm(n, sd=0.1)
    i = pb.sample(range(n), replace=True)
    medians[b] = pb.median(y[i] + noise)
print(f"SE: {pb.sd(medians):.4f} largest at {np.argmax(medians)}")
