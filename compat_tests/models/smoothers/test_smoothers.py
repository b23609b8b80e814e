"""lowess, loess and smooth_spline against R: the help pages' examples, and fresh samples."""

import re

import numpy as np
import pytest

import pyboot as pb

CARS, MTCARS = pb.data("cars"), pb.data("mtcars")
pytestmark = pytest.mark.filterwarnings("ignore::pyboot.PybootWarning")


def sample(seed, n, resampled=False):
    """A wavy surface with heavy-tailed errors; a resample of it has ties."""
    with pb.with_seed(seed):
        x, z, w = pb.runif(n, 0, 6), pb.rnorm(n, 50, 20), pb.runif(n, 0.5, 3)
        d = {"x": x, "z": z, "w": w, "y": np.sin(x) + z / 40 + pb.rt(n, 3) / 4}
        rows = pb.sample_int(n, replace=True) - 1 if resampled else np.arange(n)
    return {name: np.round(column[rows], 6) for name, column in d.items()}


def in_r(options):
    """Keywords as R's arguments, whose values are passed as variables of the same names."""
    return "".join(f", {key.rstrip('_').replace('_', '.')} = {key}" for key in options)


def assert_prints_after_call(r, result, code, **variables):
    printed = r.eval(f'paste(capture.output(print({code})), collapse = "\\n")', **variables)
    ours, theirs = (re.sub(r" +$", "", text, flags=re.M) for text in (str(result), printed))
    assert ours.partition("\n\n")[2] == theirs.partition("\n\n")[2]


@pytest.mark.parametrize("options", [{}, {"f": 0.2}, {"f": 0.05, "iter": 1}, {"f": 3, "delta": 0}])
def test_lowess(r, options):
    r.assert_matches(pb.lowess(CARS, **options), f"lowess(cars{in_r(options)})", **options)
    for d in sample(1, 7), sample(2, 60, True), sample(3, 300):
        ours = pb.lowess(d["x"], d["y"], **options).y
        r.assert_matches(ours, f"lowess(d$x, d$y{in_r(options)})$y", 1e-9, d=d, **options)


def test_lowess_of_a_series(r):
    r.assert_prints(pb.lowess([3, 1, 4, 1, 5, 9, 2]), "lowess(c(3, 1, 4, 1, 5, 9, 2))")


LOESS = [
    ("y ~ x", {}),
    ("y ~ x", {"span": 0.3, "degree": 1}),
    ("y ~ x", {"span": 1, "degree": 0}),
    ("y ~ log(x)", {"enp_target": 5}),
    ("y ~ x", {"family": "symmetric"}),
    ("y ~ x", {"family": "symmetric", "iterations": 2, "surface": "direct"}),
    ("y ~ x", {"statistics": "exact"}),
    ("y ~ x", {"trace_hat": "approximate", "cell": 0.1}),
    ("y ~ x + z", {}),
    ("y ~ x * z", {"normalize": False, "degree": 1}),
    ("y ~ x + z", {"surface": "direct"}),
    ("y ~ z + x", {"parametric": "z", "drop_square": "z", "family": "symmetric"}),
    ("y ~ x + z + w", {"span": 0.9}),
]


@pytest.mark.parametrize(("formula", "options"), LOESS)
@pytest.mark.parametrize(("seed", "resampled", "weights"), [(4, False, None), (5, True, "w")])
def test_loess(r, formula, options, seed, resampled, weights):
    if options.get("iterations"):  # with se = TRUE, R would count the weights twice
        weights = None
    d, new = sample(seed, 60, resampled), sample(9, 6)
    new["x"][0] = 7
    fit = pb.loess(formula, d, weights, **options)
    code = f"f <- loess({formula}, as.data.frame(d), {weights or ''}{in_r(options)}); "
    p = pb.predict(fit, new, se=True)
    ours = [fit.fitted, fit.enp, fit.s, fit.one_delta, fit.two_delta, fit.trace_hat, p.fit, p.df]
    code += """p <- predict(f, as.data.frame(new), se = TRUE)
        unname(c(fitted(f), f$enp, f$s, f$one.delta, f$two.delta, f$trace.hat,
                 p$fit, p$df, p$se.fit))
    """
    r.assert_matches(np.hstack([*ours, p.se_fit]), code, 1e-9, d=d, new=new, **options)


@pytest.mark.parametrize("options", [{}, {"surface": "direct"}, {"family": "symmetric"}])
def test_loess_of_cars(r, options):
    fit, code = (
        pb.loess("dist ~ speed", CARS, **options),
        f"loess(dist ~ speed, cars{in_r(options)})",
    )
    ours = pb.predict(fit, {"speed": np.arange(5, 31)}, se=True)
    r.assert_matches(ours, f"predict({code}, data.frame(speed = 5:30), se = TRUE)", **options)
    assert_prints_after_call(r, pb.summary(fit), f"summary({code})", **options)


def test_loess_with_missing_values(r):
    fit = pb.loess("Ozone ~ Wind + Temp", pb.data("airquality"), na_action="na.exclude")
    code = "loess(Ozone ~ Wind + Temp, airquality, na.action = na.exclude)"
    r.assert_matches(pb.residuals(fit), f"unname(residuals({code}))", atol=1e-10)


SPLINES = [
    {},
    {"df": 6},
    {"cv": True},
    {"spar": 0.6},
    {"lambda_": 0.001},
    {"spar": 0.4, "cv": True, "all_knots": True},
    {"nknots": 9, "penalty": 1.4, "df_offset": 1},
    {"control_spar": {"low": 0.3, "tol": 0.01}},
]


@pytest.mark.parametrize("options", SPLINES)
@pytest.mark.parametrize(("seed", "n", "resampled"), [(6, 25, False), (7, 130, True)])
def test_smooth_spline(r, options, seed, n, resampled):
    d, at = sample(seed, n, resampled), np.array([-1, 0.5, 3, 7])
    fit = pb.smooth_spline(d["x"], d["y"], d["w"] if resampled else None, **options)
    ours = [fit.spar, fit.lambda_, fit.df, fit.cv_crit, fit.pen_crit, fit.crit, fit.iterations]
    ours += [pb.predict(fit, at, deriv).y for deriv in range(3)]
    ours += [pb.residuals(fit, "pearson")[:9], pb.hatvalues(fit)[:9]]
    code = f"""
        f <- smooth.spline(d$x, d$y, {"d$w" if resampled else "NULL"}{in_r(options)})
        unname(c(f$spar, f$lambda, f$df, f$cv.crit, f$pen.crit, f$crit, f$iparms[3] %% 500,
                 sapply(0:2, function(k) predict(f, at, k)$y),
                 residuals(f, "pearson")[1:9], hatvalues(f)[1:9]))
    """
    # The parabolas of the search magnify the rounding in a criterion that is flat at its minimum.
    r.assert_matches(np.hstack(ours), code, 1e-6, atol=1e-8, d=d, at=at, **options)


@pytest.mark.parametrize("options", [{}, {"df": 10}, {"lambda_": 0.01}, {"spar": 0.5, "cv": True}])
def test_smooth_spline_of_cars(r, options):
    code = f"smooth.spline(cars$speed, cars$dist{in_r(options)})"
    assert_prints_after_call(r, pb.smooth_spline(CARS, **options), code, **options)


def test_the_number_of_knots(r):
    sizes = [4, 49, 50, 51, 125, 199, 200, 500, 799, 800, 3199, 3200, 3232, 10_000]
    ours = [pb.smooth_spline(np.arange(n) % 7, spar=0.5).fit.nk - 2 for n in sizes]
    r.assert_matches(ours, "sapply(sizes, .nknots.smspl)", sizes=np.array(sizes))


def test_anova_of_updated_loess_fits(r):
    fit = pb.loess("mpg ~ wt + hp", MTCARS, span=0.9, degree=1, parametric="hp", surface="direct")
    fits = fit, pb.update(fit, degree=2, surface="interpolate"), pb.update(fit, span=0.5)
    code = """
        f <- loess(mpg ~ wt + hp, mtcars, span = 0.9, degree = 1, parametric = "hp",
                   surface = "direct")
        g <- update(f, degree = 2, surface = "interpolate")
        unname(rbind(as.matrix(anova(f, g)), as.matrix(anova(g, update(f, span = 0.5)))[2, ]))
    """
    # The middle fit is the largest, so each pair has the denominator of the whole table.
    with pytest.warns(pb.RDifferenceWarning, match="another pair"):
        r.assert_matches(pb.anova(*fits).to_numpy(), code)


def test_glance_of_a_smoothing_spline(r):
    code = "unlist(broom::glance(smooth.spline(cars$speed, cars$dist, df = 5)), use.names = FALSE)"
    r.assert_matches(pb.glance(pb.smooth_spline(CARS, df=5)).to_numpy()[0], code, 1e-6)
