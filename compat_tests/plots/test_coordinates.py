"""Our pictures hold the coordinates that R's own plotting functions draw."""

import numpy as np
import pytest

import pyboot as pb
from pyboot.plots.histogram import round_breaks
from tests.plots.helpers import bars, drawn, straight

# Run one of R's plot functions with its drawing calls replaced by ones that note their data.
SPY = """
seen <- list()
note <- function(kind, value) { seen[[kind]] <<- c(seen[[kind]], list(value)); invisible(value) }
xy <- function(x, y) list(x = unname(c(x)), y = unname(c(y)))
spies <- list(
  hist = function(x, breaks = nclass, nclass, ...)
    note("hist", unclass(graphics::hist(x, breaks, plot = FALSE))[c("breaks", "density")]),
  qqplot = function(x, y, ...) note("points", stats::qqplot(x, y, plot.it = FALSE)),
  qqnorm = function(y, ...) note("points", lapply(stats::qqnorm(y, plot.it = FALSE), unname)),
  plot = function(x, y = x, ...) { graphics::plot(x, y); note("points", xy(x, y)) },
  lines = function(x, y, ...) note("lines", xy(x, y)),
  abline = function(a = NULL, b = NULL, h = NULL, v = NULL, ...)
    note("straight", unname(c(a, b, h, v)))
)
spy <- function(f, ...) {
  environment(f) <- list2env(spies, parent = environment(f))
  pdf(NULL)
  on.exit(dev.off())
  graphics::plot(0)
  f(...)
  seen
}
"""
HOURS = pb.data("aircondit7")["hours"].to_numpy()
BOOT = "set.seed(8); b <- boot::boot(x, function(d, i) c(mean(d[i]), median(d[i])), 299);"


@pytest.fixture(scope="module")
def b():
    with pb.with_seed(8):
        return pb.boot(HOURS, lambda d, i: [pb.mean(d[i]), pb.median(d[i])], 299)


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({}, "1"),
        ({"index": 1}, "2"),  # many medians tie with the estimate, which is a break
        ({"t0": 10, "nclass": 30}, "t0 = 10, nclass = 30"),
        ({"qdist": "chisq", "df": 3}, 'qdist = "chisq", df = 3'),
    ],
)
def test_replicates(r, b, options, code):
    left, right = pb.plot(b, **options).axes
    ours = [bars(left), drawn(left)["x"][0], drawn(right), straight(right)]
    code = f"{SPY}{BOOT} s <- spy(boot:::plot.boot, b, {code});"
    code += "list(s$hist[[1]], s$straight[[1]], s$points[[1]], s$straight[[2]])"
    r.assert_matches(ours, code, atol=1e-12, x=HOURS)


def test_own_replicates_with_some_missing(r, b):
    t = np.where(np.arange(299) % 10, b.t[:, 0] / 7, np.nan)
    with pytest.warns(pb.PybootWarning, match="30 of 299"):
        left, right = pb.plot(b, t=t).axes
    code = f"{SPY}{BOOT} s <- spy(boot:::plot.boot, b, t = t); c(s$hist, s$points)"
    r.assert_matches([bars(left), drawn(right)], code, atol=1e-12, x=HOURS, t=t)


def test_jack_after_boot(r, b):
    code = f"{SPY}{BOOT} s <- spy(boot::jack.after.boot, b); list(s$lines, unlist(s$straight))"
    for ax in (pb.jack_after_boot(b), pb.plot(b, jack=True).axes[2]):
        ours = [[drawn(ax, k) for k in range(7)], [drawn(ax, k)["y"][0] for k in range(7, 14)]]
        r.assert_matches(ours, code, x=HOURS)


def test_round_breaks(r):
    with pb.with_seed(9):
        ends = pb.rnorm(400).reshape(200, 2) * pb.sample([1e-3, 1.0, 30.0], 200, True)[:, None]
    ours = np.concatenate([round_breaks(pair, 3 + k % 20) for k, pair in enumerate(ends)])
    code = "unlist(lapply(1:200, function(k) pretty(ends[k, ], 3 + (k - 1) %% 20, min.n = 1)))"
    r.assert_matches(ours, code, atol=1e-15, ends=ends)


@pytest.mark.parametrize("datax", [False, True])
@pytest.mark.parametrize("n", [8, 60])
def test_qqnorm_and_qqline(r, n, datax):
    y = pb.data("airquality")["Ozone"].to_numpy()[:n]
    ax = pb.qqnorm(y, datax=datax)
    r.assert_matches(drawn(ax), "qqnorm(y, plot.it = FALSE, datax = datax)", y=y, datax=datax)
    pb.qqline(y, datax, pb.qexp, [0.1, 0.8], 6)
    code = SPY + "spy(qqline, y, datax, qexp, c(0.1, 0.8), 6)$straight[[1]]"
    r.assert_matches(straight(ax), code, y=y, datax=datax)


def test_qqplot(r):
    ozone = pb.data("airquality")["Ozone"].to_numpy()
    for x, y in ((ozone, HOURS), (HOURS, ozone), (HOURS, HOURS[::-1] / 3)):
        r.assert_matches(drawn(pb.qqplot(x, y)), "qqplot(x, y, plot.it = FALSE)", x=x, y=y)
    ours = drawn(pb.qqplot(HOURS, pb.qgamma, dparams=pb.NamedArray([0.02, 1.1], ["rate", "shape"])))
    r.assert_matches(ours, "list(x = qgamma(ppoints(24), 1.1, 0.02), y = sort(x))", x=HOURS)


@pytest.mark.parametrize("kind", ["white", "ma"])
def test_correlogram_limits(r, kind):
    ax = pb.plot(pb.acf(pb.data("lynx"), plot=False), ci=0.9, ci_type=kind)
    code = f"{SPY} s <- spy(stats:::plot.acf, acf(lynx, plot = FALSE), 0.9, ci.type = kind);"
    code += 'if (kind == "ma") s$lines[[1]]$y else rep(s$straight[[2]][1], 2)'
    r.assert_matches(drawn(ax, 2)["y"], code, kind=kind)


def air_model(**options):
    return pb.lm("Ozone ~ Wind + Temp", pb.data("airquality"), **options)


MODELS = {
    "lm(Ozone ~ Wind + Temp, airquality)": air_model,
    "lm(Ozone ~ Wind + Temp, airquality, weights = Day)": lambda: air_model(weights="Day"),
    "lm(len ~ supp * factor(dose), ToothGrowth)": lambda: pb.lm(
        "len ~ supp * factor(dose)", pb.data("ToothGrowth")
    ),
    "glm(am ~ wt, binomial, mtcars)": lambda: pb.glm("am ~ wt", "binomial", pb.data("mtcars")),
    "glm(mpg ~ wt + hp, Gamma, mtcars)": lambda: pb.glm(
        "mpg ~ wt + hp", "Gamma", pb.data("mtcars")
    ),
}


@pytest.mark.parametrize("model", MODELS)
def test_model_diagnostics(r, model):
    axes = pb.plot(MODELS[model](), which=range(1, 7)).axes
    ours = [drawn(ax) for ax in axes]
    ours[3] = ours[3]["y"][1::3]
    code = f"{SPY} s <- spy(stats:::plot.lm, {model}, 1:6)$points; s[[4]] <- s[[4]]$y;"
    # Rows that tie but for rounding may swap their theoretical quantiles.
    ours[1] = {axis: np.sort(values) for axis, values in ours[1].items()}
    rtol = 1e-6 if model.startswith("glm") else 1e-10  # an iterative fit
    r.assert_matches(ours, code + "s[[2]] <- lapply(s[[2]], sort); s", rtol=rtol, atol=1e-12)


@pytest.mark.parametrize("rounds", [0, 3])
@pytest.mark.parametrize(
    ("name", "x", "y"),
    [("cars", "speed", "dist"), ("mtcars", "am", "mpg"), ("tips", "tip", "size")],
)
def test_lowess(r, name, x, y, rounds):
    x, y = pb.data(name)[[x, y]].to_numpy(dtype=float).T
    r.assert_matches(pb.lowess(x, y, iter=rounds).y, "lowess(x, y, iter = k)$y", x=x, y=y, k=rounds)


def test_tukey_intervals(r):
    fit = pb.aov("breaks ~ wool + tension", pb.data("warpbreaks"))
    ax = pb.plot(pb.TukeyHSD(fit, "tension", conf_level=0.9))
    x, y = (np.reshape(values, (-1, 4)) for values in ax.lines[0].get_data())
    labels = [label.get_text() for label in ax.get_yticklabels()]
    ours = [x[:, 0], y[:, 0], x[:, 2], labels, ax.get_title(), ax.get_xlabel()]
    code = """
    spies <- list(
      segments = function(x0, y0, x1, ...) note("bars", lapply(list(x0, y0, x1), unname)),
      axis = function(side, at, labels = NULL, ...) if (side == 2) note("pairs", labels),
      title = function(main, xlab, ...) note("titles", list(trimws(main), xlab))
    )
    fit <- aov(breaks ~ wool + tension, warpbreaks)
    s <- spy(stats:::plot.TukeyHSD, TukeyHSD(fit, "tension", conf.level = 0.9))
    c(s$bars[[1]], s$pairs, s$titles[[1]])"""
    r.assert_matches(ours, SPY + code, 1e-7)  # R's ptukey is good to about eight decimals
    assert len(pb.plot(pb.TukeyHSD(fit), col=2).axes) == 2
