"""rsample's resamples and intervals."""

import numpy as np
import pandas as pd
import pytest

import pyboot as pb

# Too few resamples and too small strata are warned of, in R too.
pytestmark = pytest.mark.filterwarnings("ignore::pyboot.PybootWarning")

RSAMPLE = "suppressMessages(library(rsample)); "
MTCARS = pb.data("mtcars")


def quietly(code):
    return f"{RSAMPLE}suppressWarnings({{{code}}})"


def shuffled(*values):
    with pb.with_seed(4):
        return pb.sample(np.concatenate(values))


def classes(**counts):
    labels = np.array([None if name == "NA" else name for name in counts], object)
    return shuffled(labels.repeat(list(counts.values())))


STRATA = {
    "text": (classes(b=5, B=6, a=7), {}),
    "rare and missing": (classes(c=10, b=12, a=15, z=3, NA=4, A=1), {}),
    "just common enough": (classes(c=10, b=12, a=14, z=4), {}),
    "common but for the missing": (classes(b=10, a=11, z=3, NA=20), {}),
    "one common class": (classes(b=30, z=2), {}),
    "all rare": (np.resize(list("abcdefghijkl"), 24), {}),
    "all rare, some missing": (classes(a=2, b=2, NA=30), {}),
    "pool": (classes(c=10, b=12, a=15, z=3), {"pool": 0.26}),
    "no pooling": (classes(c=30, b=1, a=2), {"pool": 0}),
    "factor": (pd.Categorical(classes(a=9, b=8, c=1, NA=2), ["z", "c", "b", "a"]), {}),
    "logical": (shuffled(np.arange(20) < 7), {}),
    "five numbers": (shuffled(np.resize([10.0, 2, 33, -4, 5], 100), [np.nan]), {}),
    "five numbers, one rare": (shuffled(np.resize([10.0, 2, 33, -4], 60), [7, 7]), {}),
    "six numbers": (shuffled(np.resize(np.arange(6), 120)), {}),
    "quartiles": (shuffled(np.arange(101) / 7), {}),
    "quartiles, some missing": (shuffled(np.arange(70.0), np.full(12, np.nan)), {}),
    "fewer bins": (shuffled(np.arange(79.0)), {}),
    "no bins": (shuffled(np.arange(37.0), [np.nan, np.nan]), {}),
    "twelve bins": (shuffled(np.arange(301) / 10), {"breaks": 12}),
    "tied quantiles": (shuffled(np.zeros(70), np.arange(30), [np.nan] * 3), {}),
    "an empty bin": (shuffled(np.repeat([0, 1, 2, 3, 4, 5, np.nan], [20, 40, 5, 5, 5, 5, 9])), {}),
    "one bin": (shuffled(np.zeros(90), np.arange(10), [np.nan] * 3), {}),
}


@pytest.mark.parametrize("name", STRATA)
def test_strata(r, name):
    values, options = STRATA[name]
    d = pd.DataFrame({"s": values})

    def draw():
        return np.concatenate([s.in_id + 1 for s in pb.bootstraps(d, 3, "s", **options)["splits"]])

    given = "".join(f", {option} = {value}" for option, value in options.items())
    code = f"unlist(lapply(bootstraps(d, 3, s{given})$splits, function(x) x$in_id))"
    r.assert_matches(draw, quietly(code), rtol=0, seed=len(name), d=d)


@pytest.mark.parametrize(("name", "times"), [("mtcars", 2), ("warpbreaks", 10)])
def test_splits(r, name, times):
    def draw():
        resamples = pb.bootstraps(pb.data(name), times, apparent=True)
        first, *_, last = resamples["splits"]
        parts = {"id": list(resamples["id"]), "analysis": pb.analysis(first)}
        return parts | {"assessment": pb.assessment(first), "apparent": pb.assessment(last)}

    code = """b <- bootstraps(get(name), times, apparent = TRUE)
    list(id = b$id, analysis = analysis(b$splits[[1]]), assessment = assessment(b$splits[[1]]),
         apparent = assessment(b$splits[[times + 1]]))"""
    r.assert_matches(draw, quietly(code), rtol=0, seed=13, name=name, times=times)


def regression(split):
    return pb.tidy(pb.lm("mpg ~ disp + hp", pb.analysis(split)))


def awkward(split, shift=0):
    """Unsorted terms, ties with the estimate, a missing estimate, and a term that may be absent."""
    d = pb.analysis(split)
    x = d["mpg"].to_numpy() + shift
    rare = pb.mean(x) if (d["carb"] == 8).any() else np.nan
    table = {
        "term": ["m", "B", "a", "_"],
        "estimate": [rare, pb.median(x), pb.sd(x), x[x > 20].mean()],
    }
    table = pd.DataFrame(table | {"std.error": pb.sd(x) / np.arange(2, 6)})
    return table if (d["carb"] == 6).any() else table[:3]


def by_gearbox(split):
    parts = pb.analysis(split).groupby("am")
    fits = [pb.tidy(pb.lm("mpg ~ wt", part)).assign(**{".am": am}) for am, part in parts]
    return pd.concat(fits[::-1])


def noisy(split):
    return {
        "term": "m",
        "estimate": pb.mean(pb.analysis(split)["mpg"]) + pb.runif(),
        "std.error": 1,
    }


STATISTICS = {
    regression: "broom::tidy(lm(mpg ~ disp + hp, analysis(split)))",
    awkward: """{
      d <- analysis(split); x <- d$mpg
      rare <- if (any(d$carb == 8)) mean(x) else NA
      table <- data.frame(term = c("m", "B", "a", "_"), std.error = sd(x) / 2:5,
                          estimate = c(rare, median(x), sd(x), mean(x[x > 20])))
      if (any(d$carb == 6)) table else table[1:3, ]
    }""",
    by_gearbox: """do.call(rbind, lapply(1:0, function(k)
      cbind(broom::tidy(lm(mpg ~ wt, subset(analysis(split), am == k))), .am = k)))""",
    noisy: """data.frame(term = "m", estimate = mean(analysis(split)$mpg) + runif(1),
                         std.error = 1)""",
}


@pytest.mark.parametrize(
    ("statistic", "seed", "times", "alpha"),
    [
        pytest.param(regression, 52156, 500, 0.05, marks=pytest.mark.slow, id="help page"),
        pytest.param(awkward, 2, 80, 0.2, id="awkward"),
        pytest.param(by_gearbox, 3, 30, 0.1, id="dotted column"),
        pytest.param(noisy, 4, 30, 0.1, id="random statistic"),
    ],
)
def test_intervals(r, statistic, seed, times, alpha):
    def intervals():
        b = pb.bootstraps(MTCARS, times, apparent=True)
        b["results"] = b["splits"].map(statistic)
        return {
            "pctl": pb.int_pctl(b, "results", alpha),
            "t": pb.int_t(b, "results", alpha),
            "bca": pb.int_bca(b, "results", alpha, statistic),
        }

    code = f"""f <- function(split, ...) {STATISTICS[statistic]}
    b <- bootstraps(mtcars, times, apparent = TRUE)
    b$results <- lapply(b$splits, f)
    list(pctl = int_pctl(b, results, alpha), t = int_t(b, results, alpha),
         bca = int_bca(b, results, alpha, f))"""
    r.assert_matches(intervals, quietly(code), seed=seed, times=times, alpha=alpha)
