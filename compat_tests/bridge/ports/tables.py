import numpy as np
import pandas as pd

import pyboot as pb

pb.set_seed(10)
df = pd.DataFrame({"id": np.repeat([7, 2, 9, 4], 5), "count": pb.rpois(20, 4), "x": pb.runif(20)})
df.loc[[2, 10], "x"] = np.nan
df = df.assign(dens=df["count"] / 2**2, xc=df["x"] - df["x"].mean())
print(pb.mean(df["x"]))
top = df.dropna().sort_values("x").head()
print(top)
who = pd.unique(df["id"])
chosen = pb.sample(who, 2)
total = df.loc[df["id"].isin(chosen), "count"].sum()
print(f"total = {total} of {df['count'].sum()}")
w = np.array([1.0, 1, 2, 4])
w2 = w.copy()
w2[0] = 0.5
print(pb.weighted_mean(who, w) - pb.weighted_mean(who, w2))
perm = df.copy()
perm["count"] = df["count"].to_numpy()[pb.sample(range(20))]
print(pb.cor(perm["count"], df["count"]))
