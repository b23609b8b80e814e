"""One result of each kind, and what a user may go on to do with it after opening it again.

To archive the current release, from the root of the checkout:

    python -c "import runpy; runpy.run_path('tests/stored/cases.py', run_name='__main__')"

That keeps this computer's paths out of the stored lambdas. Never replace an old archive.
"""

import lzma
import pickle
import sys
import warnings

import numpy as np
import pandas as pd

import pyboot as pb

LINKS = {
    pb.binomial: ["logit", "probit", "cauchit", "cloglog"],
    pb.quasibinomial: ["logit"],
    pb.poisson: ["log", "sqrt"],
    pb.quasipoisson: ["log"],
    pb.gaussian: ["identity", "log", "inverse"],
    pb.Gamma: ["inverse"],
    pb.inverse_gaussian: ["1/mu^2", "log"],
}


def runs(x, cars):
    def ratio(d, i):
        return {"ratio": pb.mean(d["mpg"].to_numpy()[i]) / pb.mean(d["wt"].to_numpy()[i])}

    def weighted(d, w):
        return pb.sum(d * w) / pb.sum(w)

    halves, tilt = np.arange(30) % 2, np.linspace(1, 2, 30)
    plain = pb.boot(x, pb.mean, 99)
    return {
        "plain": plain,
        "few": pb.boot(x, pb.median, 25),
        "frame": pb.boot(cars, ratio, 99),
        "series": pb.boot(cars["mpg"], lambda d, i: pb.mean(d.iloc[i]), 25),
        "extra arguments": pb.boot(x, lambda d, i, by: pb.mean(d[i]) * by[0], 25, by=tilt[:2]),
        "vectorized": pb.boot(x, lambda d, i: d[i].mean(axis=-1), 99, vectorized=True),
        "strata": pb.boot(x, pb.mean, 99, strata=halves),
        "frequencies": pb.boot(x, weighted, 25, stype="f"),
        "weights": pb.boot(x, weighted, 25, stype="w"),
        "balanced": pb.boot(x, pb.mean, 99, sim="balanced"),
        "antithetic": pb.boot(x, pb.mean, 98, sim="antithetic"),
        "permutation": pb.boot(x, lambda d, i: pb.cor(d, d[i]), 25, sim="permutation"),
        "importance": pb.boot(x, pb.mean, 99, weights=tilt),
        "balanced importance": pb.boot(x, pb.mean, 99, sim="balanced", weights=tilt),
        "simple": pb.boot(x, pb.mean, 99, simple=True),
        "simple and long": pb.boot(np.tile(x, 21), pb.mean, 5, simple=True),
        "simple importance": pb.boot(x, pb.mean, 25, simple=True, weights=tilt),
        "predictions": pb.boot(x, lambda d, i, j: pb.mean(d[i]) - d[j[0]], 25, m=1),
        "cluster vector": pb.boot(x, pb.mean, 99, cluster=np.arange(30) // 3),
        "cluster column": pb.boot(cars, ratio, 5, cluster="carb"),
        "parametric": pb.boot(
            x, pb.mean, 99, "parametric", ran_gen=lambda d, mle: pb.rexp(len(d), mle), mle=0.5
        ),
        "joined": pb.boot_concat(plain, pb.boot(x, pb.mean, 50)),
        "tilted": pb.tilt_boot(x, weighted, [49, 25, 25], stype="w"),
        "censored cases": pb.censboot(np.column_stack([x, x > pb.median(x)]), pb.mean, 25),
        "fixed blocks": pb.tsboot(x, pb.mean, 25, l=3, sim="fixed"),
        "geometric blocks": pb.tsboot(x, pb.mean, 25, l=3, sim="geom"),
        "scrambled": pb.tsboot(x, pb.median, 25, sim="scramble", norm=False),
        "model series": pb.tsboot(x, pb.mean, 25, ran_gen=lambda d, n, args: pb.rnorm(n)),
    }


def fits(x, cars):
    columns = {"x": x, "y": pb.rpois(30, x + 3) + 1, "z": np.arange(30) % 3 == 0}
    firms = pb.data("Grunfeld").query("year < 1943")
    panel = {"formula": "inv ~ value + capital", "data": firms, "index": ["firm", "year"]}
    terms = "log(mpg) ~ poly(wt, 2) + factor(cyl) * scale(hp) + I(-(disp - mean(disp))^2)"
    models = {
        "lm": pb.lm("y ~ x", columns),
        "lm of terms": pb.lm(terms, cars, weights="carb"),
        "lm of a lambda": pb.lm("mpg ~ half(wt)", cars, env={"half": lambda v: v / 2}),
        "lm of a subset": pb.lm("mpg ~ wt + offset(hp / 100)", cars, subset="gear > 3"),
        "lm of indexing": pb.lm("y[i] ~ X[:, 0]", columns, env={"i": x.argsort(), "X": x[:, None]}),
        "lm of two responses": pb.lm("cbind(mpg, hp) ~ wt", cars),
        "glm of a frame": pb.glm("am ~ wt", "binomial", cars),
        "plm with lags": pb.plm("inv ~ lag(value)", pb.pdata_frame(firms, ["firm", "year"])),
        "plm instruments": pb.plm(**panel | {"formula": "inv ~ value | capital"}),
        "plm twoways": pb.plm(**panel, effect="twoways"),
        "fitdistr": pb.fitdistr(x, "gamma"),
        "fitdistr closed": pb.fitdistr(x, "exponential"),
        "fitdistr t": pb.fitdistr(x, "t", df=5),
        "fitdistr lambda": pb.fitdistr(x, lambda x, rate: pb.dexp(x, rate), {"rate": 0.5}),
        "mle": pb.mle(lambda a=0: -pb.sum(pb.dexp(x, np.exp(a), log=True)), nobs=30),
        "mle2": pb.mle2("y ~ dpois(exp(a))", {"a": 1}, data=columns, parameters=["a ~ x"]),
        "nls": pb.nls("mpg ~ a * wt^b", cars, {"a": 40, "b": -0.7}),
    }
    for model in ("within", "pooling", "random", "between", "fd"):
        models[f"plm {model}"] = pb.plm(**panel, model=model)
    for psi in ("huber", "bisquare", "hampel"):
        models[f"rlm {psi}"] = pb.rlm("y ~ x", columns, psi=f"psi.{psi}")
    for family, links in LINKS.items():
        response = "z" if "binomial" in family.__name__ else "y"
        for link in links:
            name = f"glm {family.__name__} {link.replace('/', ' over ')}"
            models[name] = pb.glm(f"{response} ~ x", family(link), columns)
    return models


def model_runs(fit):
    return {
        "Boot lm": pb.Boot(fit["lm"], R=99),
        "Boot lm few": pb.Boot(fit["lm"], R=25),
        "Boot lm lambda": pb.Boot(fit["lm"], lambda m: pb.summary(m).r_squared, R=25),
        "Boot lm residual": pb.Boot(fit["lm"], R=25, method="residual"),
        "Boot lm cluster": pb.Boot(fit["lm of a lambda"], R=5, cluster="carb"),
        "Boot rlm residual": pb.Boot(fit["rlm huber"], R=25, method="residual"),
        "Boot glm": pb.Boot(fit["glm poisson log"], R=25, start=True),
        "Boot plm": pb.Boot(fit["plm within"], R=99, cluster="firm"),
        "Boot plm few": pb.Boot(fit["plm within"], R=9, cluster="firm"),
        "Boot plm random": pb.Boot(fit["plm random"], R=9, cluster="firm"),
        "Boot plm twoways": pb.Boot(fit["plm twoways"], R=9, cluster="firm"),
        "Boot mle2": pb.Boot(fit["mle2"], R=5, method="parametric"),
        "Boot nls": pb.Boot(fit["nls"], R=25),
        "Boot fitdistr": pb.Boot(fit["fitdistr closed"], R=25),
        "Boot fitdistr cases": pb.Boot(fit["fitdistr closed"], R=25, method="case"),
    }


def others(x, cars, run, fit):
    def bowl(p):
        return (p[..., 0] - 3) ** 2 + p[..., 1] ** 2 + 1

    linear, tilted = fit["lm"], run["tilted"]
    summarised = ["lm", "lm of two responses", "glm poisson log", "rlm huber", "plm random"]
    summarised += ["mle", "mle2", "nls"]
    return {f"summary of {name}": pb.summary(fit[name]) for name in summarised} | {
        "named": pb.coef(linear),
        "logLik": pb.logLik(linear),
        "anova": pb.anova(linear),
        "profile": pb.profile(fit["nls"]),
        "coeftest": pb.coeftest(linear),
        "waldtest": pb.waldtest(linear),
        "linearHypothesis": pb.linearHypothesis(linear, "x = 1"),
        "bgtest": pb.bgtest(linear),
        "plmtest": pb.plmtest(fit["plm within"]),
        "boottest": pb.boottest(fit["plm within"], "value"),
        "prediction": pb.predict(linear, {"x": [1.0]}, se_fit=True),
        "glm prediction": pb.predict(fit["glm poisson log"], {"x": [1.0]}, se_fit=True),
        "family": pb.binomial("probit"),
        "poly": pb.poly(x, 2),
        "fixef": pb.fixef(fit["plm within"]),
        "summary of fixef": pb.summary(pb.fixef(fit["plm within"])),
        "cv_glm": pb.cv_glm(cars, fit["glm of a frame"], K=4),
        "ar": pb.ar(x),
        "boot_ci": pb.boot_ci(run["plain"], 0.8),
        "confint": pb.confint(pb.Boot(linear, R=99), level=0.8),
        "summary of a run": pb.summary(run["plain"]),
        "envelope": pb.envelope(mat=pb.rnorm(300).reshape(100, 3), level=0.8),
        "jack_after_boot": pb.jack_after_boot(run["plain"], plot_it=False),
        "exp_tilt": pb.exp_tilt(x - pb.mean(x), theta=0.1),
        "imp_moments": pb.imp_moments(tilted),
        "imp_prob": pb.imp_prob(tilted, t0=2.0),
        "imp_quantile": pb.imp_quantile(tilted, alpha=0.25),
        "optim": pb.optim([1.0, 2.0], bowl, method="BFGS", hessian=True),
        "optim_many": pb.optim_many([1.0, 2.0], lambda p, d: bowl(p) + d[:, 0], np.eye(2)),
        "minimum": pb.optimize(lambda p: (p - 1) ** 2, [0, 3]),
        "maximum": pb.optimize(lambda p: -((p - 1) ** 2), [0, 3], maximum=True),
        "uniroot": pb.uniroot(lambda p: p * p - 2, [0, 3]),
        "integrate": pb.integrate(pb.dnorm, -1, 1),
        "t_test": pb.t_test(x),
        "chisq_test": pb.chisq_test([[20, 30], [40, 10]]),
        "density": pb.density(x, n=8),
        "ecdf": pb.ecdf(x),
        "acf": pb.acf(x, plot=False),
        "qqnorm": pb.qqnorm(x, plot_it=False),
        "summary of a vector": pb.summary(x),
        "summary of a frame": pb.summary(cars[["mpg", "wt"]]),
    }


def statistics(x, cars):
    surface, spline = pb.loess("mpg ~ wt + hp", cars), pb.smooth_spline(x)
    experiment = pb.aov("mpg ~ factor(cyl)", cars)
    return {
        "loess": surface,
        "loess summary": pb.summary(surface),
        "loess prediction": pb.predict(surface, se=True),
        "lowess": pb.lowess(x),
        "smooth_spline": spline,
        "spline data": spline.data,
        "spline coefficients": spline.fit,
        "ns": pb.ns(x, 3),
        "lm with splines": pb.lm("mpg ~ ns(wt, 2) + bs(hp, 4)", cars),
        "aov": experiment,
        "aov summary": pb.summary(experiment),
        "TukeyHSD": pb.TukeyHSD(experiment),
        "lm_fit": pb.lm_fit(cars[["wt", "hp"]], cars["mpg"]),
        "prop_test": pb.prop_test([15, 25], [50, 50]),
    }


def results():
    """Every result by name."""
    pb.set_seed(1)
    x, cars = pb.rgamma(30, 2), pb.data("mtcars")
    with warnings.catch_warnings(action="ignore"):
        run, fit = runs(x, cars), fits(x, cars)
        rest = model_runs(fit) | others(x, cars, run, fit) | assessments(x) | statistics(x, cars)
        return run | fit | rest | {"split": pb.bootstraps(cars, 1)["splits"][0]}


def assessments(x):
    cars = pb.data("cars")
    line = pb.lm("dist ~ speed", cars)
    return {
        "deltaMethod": pb.deltaMethod(line, "1 / speed"),
        "boxcox": pb.boxcox(line, plotit=False),
        "gofstat": pb.gofstat(pb.fitdistr(cars["dist"], "normal"), R=9),
        "glm_diag": pb.glm_diag(pb.glm("dist ~ speed", "poisson", cars)),
        "jackknife": pb.jackknife(x, pb.mean),
        "bootstrap": pb.bootstrap(x, 9, pb.mean),
    }


def _predictions(result):
    new = {"x": [1.0], "value": [500.0], "capital": [90.0]}
    return pb.predict(result, pb.data("mtcars")[:2] if "wt" in result.formula else new)


USES = {
    "tidy": lambda result: pb.tidy(result).select_dtypes("number"),
    "replicates": lambda result: result.t,
    "resamples": lambda result: pb.boot_array(result, indices=True)[-2:, :20],
    "BCa": lambda result: pb.tidy(pb.boot_ci(result, 0.6, "bca")).select_dtypes("number"),
    "jackknife": lambda result: pb.empinf(result, type="jack")[:20],
    "quantile": lambda result: pb.imp_quantile(result, alpha=0.25).rat,
    "analysis": pb.analysis,
    "vcov": pb.vcov,
    "residuals": lambda result: pb.residuals(result)[:20],
    "predictions": _predictions,
    "update": lambda result: pb.coef(pb.update(result)),
    "Boot": lambda result: pb.Boot(result, R=2).t,
}


def figures(use, result):
    pb.set_seed(2)
    with warnings.catch_warnings(action="ignore"):
        return np.asarray(USES[use](result), dtype=float).ravel().tolist()


def printed(result):
    with warnings.catch_warnings(action="ignore"):
        return str(result)


def _entry(result):
    """Pickled as new and after use, which fills its caches, with the figures that it gave."""
    as_new, given = pickle.dumps(result), {}
    for use in USES:
        try:
            given[use] = figures(use, result)
        except (pb.PybootError, AttributeError, TypeError):
            continue  # not for this kind of result
    return {"print": printed(result), "figures": given, "pickles": [as_new, pickle.dumps(result)]}


if __name__ == "__main__":
    public = [getattr(pb, name) for name in pb.__all__]
    archive = {
        "python": sys.version_info[:2],
        "pandas": pd.__version__,
        "public": {each.__name__: each.__module__ for each in public},
        "results": {name: _entry(result) for name, result in results().items()},
    }
    with lzma.open(f"tests/stored/{pb.__version__}.xz", "xb") as file:
        pickle.dump(archive, file)
