import numpy as np
import pandas as pd

import pyboot as pb

pb.set_seed(12)
group = pb.sample(["treated", "control"], 40, replace=True)
time = pb.rgamma(40, 2, 0.5)
trial = pd.DataFrame({"group": group, "time": time, "log_time": np.log(time)})
print(trial.head())
by_group = trial.groupby("group")["time"].agg(n="size", m="mean", s="std")
print(by_group)
print(trial["group"].value_counts())

gaps = []
for _ in range(60):
    labels = pb.sample(group)
    gaps.append(pb.mean(time[labels == "treated"]) - pb.mean(time[labels == "control"]))
low, high = pb.quantile(gaps, [0.05, 0.95])
print(f"from {low:.3f} to {high:.3f}")


def nll(p):
    return -pb.sum(pb.dgamma(time, np.exp(p[0]), np.exp(p[1]), log=True))


fit = pb.optim([0, 0], nll, method="L-BFGS-B", hessian=True)
print(fit)
est = np.exp(fit.par)
print("shape", est[0])
print(pb.summary(pb.lm("time ~ group", trial)))
print(pb.t_test("time ~ group", trial))
