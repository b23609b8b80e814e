"""A small table with every kind of column that a formula can meet."""

import numpy as np
import pandas as pd

import pyboot as pb


def mixed_table(n=12, seed=1):
    with pb.with_seed(seed):
        y, x, z, w, gaps = np.round(pb.runif(5 * n, 0.5, 4), 2).reshape(5, n)

        def shuffled(values):
            return np.resize(np.array(values), n)[pb.sample(range(n))]

        return pd.DataFrame(
            {
                "y": y,
                "x": x,
                "z": z,
                "w": w,
                "k": shuffled([1, 2, 10]),
                "gaps": np.where(np.arange(n) % 5 == 2, np.nan, gaps),
                "a": pd.Categorical(shuffled(["lo", "hi"]), ["lo", "hi"]),
                "b": pd.Categorical(shuffled(["u", "t", "v"]), ["v", "t", "u"]),
                "o": pd.Categorical(shuffled(list("SMLXY")), list("SMLXY"), ordered=True),
                "spare": pd.Categorical(shuffled(["p", "r"]), ["o", "p", "q", "r"]),
                "text": shuffled(["b", "A", "a", "B"]),
                "flag": shuffled([True, False]),
                "my.name": x[::-1],
                "two words": z[::-1],
                "größe": w[::-1],
            }
        )
