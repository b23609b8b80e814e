import numpy as np
import pandas as pd

import pyboot as pb


def t_value(n, shift):
    x = pb.rnorm(n, shift)
    return pb.mean(x) / pb.sd(x) * np.sqrt(n)


def simulate(shift):
    return pb.replicate(20, lambda: t_value(8, shift))


pb.set_seed(6)
shifts = np.linspace(0, 1, 5)
t = np.array([simulate(s) for s in shifts]).T
print(pd.DataFrame({"shift": shifts, "power": (np.abs(t) > 2).mean(axis=0)}))
waits = pb.rexp(4)
noise = pb.rnorm(3) * pb.runif(3)
v = np.array([0.1, 0.2, 0.3, 0.7, 0.6])
below = sum(pb.mean(pb.sample(v)) < pb.mean(v) for _ in range(50))
print(below)
