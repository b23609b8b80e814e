import numpy as np
import pandas as pd

import pyboot as pb

pb.set_seed(3)
bill = np.round(pb.rlnorm(60, 3, 0.4), 2)
size = pb.sample(np.arange(1, 6), 60, True)
day = pb.sample(["Thu", "Fri", "Sat"], 60, True)
tips = pd.DataFrame({"bill": bill, "size": size, "day": day})
tips["tip"] = np.round(0.15 * bill + pb.rnorm(60, 0, 0.5), 2)
tips["rate"] = tips["tip"] / tips["bill"]
sat = tips[(tips["day"] == "Sat") & (tips["size"] >= 2)]
print(len(sat))
print(tips.groupby("day")["rate"].mean())
B = 200
out = np.zeros(B)
for b in range(B):
    s = sat.iloc[pb.sample(range(len(sat)), replace=True)]
    out[b] = pb.sum(s["tip"]) / pb.sum(s["bill"])
print("ratio se:", pb.sd(out))
folds = pb.sample(np.resize(np.arange(5), 60))
mse = []
for k in range(5):
    test = tips[folds == k]
    f = pb.lm("tip ~ bill", tips[folds != k])
    mse.append(pb.mean((test["tip"].to_numpy() - pb.predict(f, test)) ** 2))
print(pb.mean(mse))
z = (bill - pb.mean(bill)) / pb.sd(bill)
print(z.min(), z.max())
