"""dplyr's and infer's rows are ours, and so is the state of the generator afterwards."""

import numpy as np
import pandas as pd
import pytest

import pyboot as pb

MTCARS = pb.data("mtcars")
# Keys whose order of appearance, C order, English order and order of levels all differ.
D = pd.DataFrame(
    {
        "row": np.arange(60),
        "g": np.resize(np.array(["b", "B", "a", None, "b", "é", "_", "a", "Z"], object), 60),
        "f": pd.Categorical(np.resize(["lo", "hi", None, "hi"], 60), ["lo", "none", "hi"]),
        "k": np.resize([10.0, 2, np.nan, -1, 2, 10, 2], 60),
        "w": np.arange(60) % 7 + 0.5,
    }
)
# Attached, dplyr would mask the lag of other tests.
DPLYR = """list2env(envir = environment(), mget(envir = asNamespace("dplyr"), inherits = TRUE,
  c("all_of", "group_by", "n", "sample_frac", "sample_n", "slice_sample")))
"""
GROUPINGS = {
    "d": lambda: D,
    "group_by(d, g)": lambda: D.groupby("g"),
    "group_by(d, f)": lambda: D.groupby("f", observed=False),
    "group_by(d, k)": lambda: D.groupby("k", sort=False),
    "group_by(d, f, g, k)": lambda: D.groupby(["f", "g", "k"], observed=True),
    "group_by(d, w > 3)": lambda: D.groupby(D["w"] > 3),
}
DRAWS = {
    "slice_sample()": lambda d: pb.slice_sample(d),
    "slice_sample(n = 7)": lambda d: pb.slice_sample(d, n=7),
    "slice_sample(n = -2, replace = TRUE)": lambda d: pb.slice_sample(d, n=-2, replace=True),
    "slice_sample(n = Inf)": lambda d: pb.slice_sample(d, n=np.inf),
    "slice_sample(prop = 0.35, weight_by = w)": lambda d: pb.slice_sample(
        d, prop=0.35, weight_by="w"
    ),
    "slice_sample(prop = -0.7)": lambda d: pb.slice_sample(d, prop=-0.7),
    "slice_sample(prop = 1.5, replace = TRUE, weight_by = w - min(w) + 1)": lambda d: (
        pb.slice_sample(d, prop=1.5, replace=True, weight_by=lambda g: g["w"] - g["w"].min() + 1)
    ),
    "sample_n(1)": lambda d: pb.sample_n(d, 1),
    "sample_n(n() - 1, weight = 1 / w)": lambda d: pb.sample_n(
        d, lambda g: len(g) - 1, weight=1 / D["w"]
    ),
    "sample_n(3.9, TRUE)": lambda d: pb.sample_n(d, 3.9, True),
    "sample_frac()": pb.sample_frac,
    "sample_frac(0.5)": lambda d: pb.sample_frac(d, 0.5),
    "sample_frac(1.3, TRUE, w)": lambda d: pb.sample_frac(d, 1.3, True, "w"),
}


@pytest.mark.parametrize("grouping", GROUPINGS)
def test_draws_from_groups(r, grouping):
    data = GROUPINGS[grouping]()
    code = ", ".join(f"({grouping} |> {draw})$row" for draw in DRAWS)
    r.assert_matches(
        lambda: np.concatenate([draw(data)["row"] for draw in DRAWS.values()]),
        f"{DPLYR}c({code})",
        rtol=0,
        seed=len(grouping),
        d=D,
    )


@pytest.mark.parametrize("by", [["g"], ["f"], ["k"], ["k", "g"]], ids="".join)
def test_by_goes_in_order_of_appearance(r, by):
    code = DPLYR + "slice_sample(d, n = 3, by = all_of(by), weight_by = w)"
    r.assert_matches(
        lambda: pb.slice_sample(D, n=3, by=by, weight_by="w"), code, rtol=0, seed=8, d=D, by=by
    )


def test_rounding_of_shares(r):
    shares = np.arange(-100, 101) / 100
    code = "sapply(shares, function(p) c(nrow(slice_sample(d, prop = p)), "
    code += "nrow(sample_frac(d, abs(p)))))"
    d = pd.DataFrame({"x": range(50)})
    sizes = [[len(pb.slice_sample(d, prop=p)), len(pb.sample_frac(d, abs(p)))] for p in shares]
    r.assert_matches(np.transpose(sizes), DPLYR + code, rtol=0, d=d, shares=shares)


TINY = pd.DataFrame({"x": range(1, 6), "w": [0.1, 0.1, 0.1, 2, 2]})
HELP_PAGES = {
    "slice_sample(mtcars, n = 5)": lambda: pb.slice_sample(MTCARS, n=5),
    "slice_sample(mtcars, n = 15, replace = TRUE)": lambda: pb.slice_sample(
        MTCARS, n=15, replace=True
    ),
    "slice_sample(mtcars, prop = 1)": lambda: pb.slice_sample(MTCARS, prop=1),
    "slice_sample(mtcars, weight_by = wt, n = 5)": lambda: pb.slice_sample(
        MTCARS, weight_by="wt", n=5
    ),
    "sample_frac(sample_frac(mtcars, 1, TRUE), 0.5)": lambda: pb.sample_frac(
        pb.sample_frac(MTCARS, 1, True), 0.5
    ),
    "sample_n(group_by(mtcars, cyl), 2)": lambda: pb.sample_n(MTCARS.groupby("cyl"), 2),
    "sample_n(df, 3, weight = w)": lambda: pb.sample_n(TINY, 3, weight="w"),
    "sample_n(df, 10, replace = TRUE)": lambda: pb.sample_n(TINY, 10, replace=True),
    "slice_sample(df, n = 10)": lambda: pb.slice_sample(TINY, n=10),
    "sample_frac(df, 0.25)": lambda: pb.sample_frac(TINY, 0.25),
    "sample_frac(df, 2, replace = TRUE)": lambda: pb.sample_frac(TINY, 2, replace=True),
    "infer::rep_sample_n(mtcars, 5, reps = 3)": lambda: pb.rep_sample_n(MTCARS, 5, reps=3),
    "infer::rep_sample_n(df, 7, TRUE, 4)": lambda: pb.rep_sample_n(TINY, 7, True, 4),
    "infer::rep_sample_n(df, 2, reps = 5, prob = 5:1 / 10)": lambda: pb.rep_sample_n(
        TINY, 2, reps=5, prob=[0.5, 0.4, 0.3, 0.2, 0.1]
    ),
    "infer::rep_sample_n(df, 6, TRUE, 3, df$w)": lambda: pb.rep_sample_n(TINY, 6, True, 3, "w"),
    "infer::rep_sample_n(quakes, 3, TRUE, 4, quakes$mag)": lambda: pb.rep_sample_n(
        pb.data("quakes"), 3, True, 4, "mag"
    ),
}


@pytest.mark.parametrize("call", HELP_PAGES)
def test_help_pages(r, call):
    def draw():
        rows = HELP_PAGES[call]()
        labels = rows.index + 1 if rows.index.dtype.kind == "i" else rows.index
        return {"rows": rows, "names": list(map(str, labels))}

    code = f"{DPLYR}x <- as.data.frame({call}); list(rows = x, names = rownames(x))"
    r.assert_matches(draw, code, rtol=0, seed=len(call), df=TINY)
