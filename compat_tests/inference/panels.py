"""Unbalanced panels with missing values, in no order, and the R code that each case starts with."""

import numpy as np
import pandas as pd

import pyboot as pb

# These packages refit from the global environment, so that must see the inputs while a case runs.
LIBRARIES = """case <- attach(mget(ls()), name = "case", warn.conflicts = FALSE)
on.exit(detach("case"))
for (p in c("sandwich", "lmtest", "car", "plm", "MASS"))
  list2env(mget(getNamespaceExports(p), asNamespace(p), inherits = TRUE), case)
"""


def ragged_panel(seed, firms=12, years=11, gaps=True):
    """Firms enter late; with `gaps`, they also miss years, and values in between."""
    with pb.with_seed(seed):
        firm, year = np.divmod(np.arange(firms * years), years)
        n, effect = len(firm), pb.rnorm(firms)[firm]
        z, shock = pb.rnorm(n), pb.rnorm(n)
        x = 0.5 * effect + z + 0.5 * shock + pb.rnorm(n)
        d = pd.DataFrame({"firm": firm + 1, "year": year + 2001, "x": x, "z": z})
        d["u"], d["size"], d["w"] = pb.rnorm(n), pb.rnorm(firms)[firm], pb.runif(n, 0.8, 1.25)
        d["y"] = 0.3 * x + 0.2 * d["u"] + effect + 0.4 * pb.rnorm(years)[year] + shock
        d["count"], d["kind"] = pb.rpois(n, 3), pb.sample(["a b", "c-d", "e"], n, replace=True)
        d.loc[year < firm % 4, "u"] = np.nan
        if gaps:
            d.loc[pb.sample(range(n), 5), "x"] = np.nan
            d = d.drop(pb.sample(range(n), 9))
        d = d.iloc[pb.sample(range(len(d)))].reset_index(drop=True)
    return d.round(6)  # so that the recordings' inputs are the same on every computer


def r_data(r, name, package, columns):
    """A data set of R's that pyboot does not ship."""
    code = f"data({name}, package = '{package}'); as.data.frame({name})[columns]"
    return r.eval(code, columns=columns)
