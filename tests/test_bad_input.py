"""Every public function, with each argument in turn replaced by each bad value.

A call must answer, printably, or raise one of our errors. Each area's own tests check the answers
and the messages.
"""

import functools
import inspect
import traceback
import warnings

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import pyboot as pb

BAD_VALUES = {
    "None": lambda: None,
    "text": lambda: "text",
    "object": object,
    "dict": lambda: {"a": "b"},
    "ragged": lambda: [[1.0], [1.0, 2.0]],
    "complex": lambda: np.array([1j, 2j]),
    "cube": lambda: np.ones((2, 2, 2)),
    "empty": lambda: [],
    "empty frame": pd.DataFrame,
    "zero": lambda: 0,
    "negative": lambda: -1,
    "NaN": lambda: np.nan,
    "NaNs": lambda: np.full(len(X), np.nan),
    "infinite": lambda: np.inf,
    "one infinite": lambda: np.append(X[1:], np.inf),
    "huge count": lambda: 10**15,
    "huge integer": lambda: 10**400,
    "huge values": lambda: X * 1e307,
}

X = np.array([2.1, 0.4, 3.3, 1.7, 5.2, 2.8, 0.9, 4.4])
Y = X[::-1] ** 2
TABLE = np.column_stack([X, Y])
FRAME = pd.DataFrame({"x": X, "y": Y, "g": np.repeat([1, 2], 4), "t": np.tile([1, 2, 3, 4], 2)})
PARAMETERS = {
    "beta": {"shape1": 2, "shape2": 3}, "binom": {"size": 5, "prob": 0.3}, "cauchy": {},
    "chisq": {"df": 3}, "exp": {}, "f": {"df1": 3, "df2": 4}, "gamma": {"shape": 2},
    "geom": {"prob": 0.3}, "hyper": {"m": 5, "n": 6, "k": 4}, "lnorm": {}, "logis": {},
    "nbinom": {"size": 3, "prob": 0.4}, "norm": {}, "pois": {"lambda_": 2}, "t": {"df": 3},
    "unif": {}, "weibull": {"shape": 2},
}  # fmt: skip


def by_index(d, i):
    return np.sum(np.asarray(d)[i])


def by_weight(d, w):
    return np.sum(d * w) / np.sum(w)


def bowl(p):
    return np.sum((p - 1) ** 2, axis=-1)


def parabola(a):
    return np.sum((a - 2) ** 2)


def tidy_mean(split):
    x = pb.analysis(split)["x"]
    return {"term": "mean", "estimate": pb.mean(x), "std.error": pb.sd(x)}


@functools.cache
def valid_calls():
    """For each function, its first arguments; then keywords, those of its methods included."""
    pb.set_seed(1)
    b = pb.boot(X, by_index, 49)
    weighted = pb.boot(X, by_index, 49, weights=X)
    fit = pb.lm("y ~ x", FRAME)
    panel = pb.plm("y ~ x", FRAME, index=["g", "t"])
    pb.set_seed(1, "L'Ecuyer-CMRG")
    substream = pb.get_rng_state()
    pb.set_seed(1, "default")
    with warnings.catch_warnings(action="ignore"):
        resamples = pb.bootstraps(FRAME, 9, apparent=True)
    resamples["means"] = resamples["splits"].map(tidy_mean)
    groups = {
        "analysis assessment": ([resamples["splits"][0]], {}),
        "int_pctl int_t": ([resamples, "means"], {}),
        "int_bca": ([resamples, "means", 0.5, tidy_mean], {}),
        "boot_pval": ([b, "perc", 20], {}),
        "bootstrap": ([X, 30, pb.mean], {}),
        "jackknife": ([X, pb.mean], {}),
        "boxcox": ([fit], {"plotit": False}),
        "deltaMethod": ([fit, "1 / x"], {}),
        "glance": ([fit], {}),
        "glm_diag": ([pb.glm("y ~ x", "gaussian", FRAME)], {}),
        "gofstat": ([pb.fitdistr(X, "normal")], {"R": 3}),
        "grad hessian jacobian": ([bowl, [0.5, 2.0]], {}),
        "bootstraps": ([FRAME, 3, "g"], {}),
        "slice_sample": ([FRAME], {}),
        "rep_sample_n sample_frac sample_n": ([FRAME, 1], {}),
        "fivenum hat round signif": ([X], {}),
        "bs ns": ([X, 4], {}),
        "lowess smooth_spline": ([X, Y], {}),
        "coefficients cooks_distance rstudent sigma": ([fit], {}),
        "binom_test prop_test": ([3, 9], {}),
        "aov": (["y ~ factor(g)", FRAME], {}),
        "TukeyHSD": ([pb.aov("y ~ factor(g)", FRAME)], {}),
        "cov2cor": ([pb.cov(TABLE)], {}),
        "fisher_test": ([[[3, 1], [2, 5]]], {}),
        "lm_fit": ([TABLE, X], {}),
        "loess": (["y ~ x", FRAME], {"surface": "direct"}),
        "loess_control": ([], {}),
        "p_adjust": ([X / 10], {}),
        "dmvnorm": ([TABLE], {}),
        "rmvnorm": ([3, [0, 1]], {}),
        "IQR acf ar bw_SJ bw_bcv bw_nrd bw_nrd0 bw_ucv cum3 density ecdf inv_logit k3_linear mad "
        "mean median pacf poly qqline qqnorm quantile sample sd shapiro_test sum summary var "
        "var_linear": ([X], {}),
        "cor cov cor_test ks_test qqplot t_test var_test weighted_mean wilcox_test": ([X, Y], {}),
        "colMeans colSums rowMeans rowSums corr chisq_test pairs": ([TABLE], {}),
        "boot_array boot_ci boot_concat empinf jack_after_boot linear_approx norm_ci": ([b], {}),
        "imp_moments imp_prob imp_quantile imp_weights": ([weighted], {}),
        "AIC BIC anova coef coeftest deviance df_residual fitted hatvalues logLik model_matrix "
        "nobs vcov": ([fit], {}),
        "resid residuals": ([fit], {"type": "response"}),
        "Boot vcovBS": ([fit], {"R": 9}),
        "lm rlm": (["y ~ x", FRAME], {}),
        "fixef": ([panel], {}),
        "ranef": ([pb.plm("inv ~ value", pb.data("Grunfeld"), model="random")], {}),
        "Gamma binomial gaussian inverse_gaussian poisson quasibinomial quasipoisson RNGkind "
        "get_rng_state options session_info": ([], {}),
        "optim optimHess": ([[0.0, 0.0], bowl], {}),
        "optimize optimise": ([np.cos, [1, 4]], {}),
        "set_seed with_seed ppoints sample_int": ([5], {}),
        "nextRNGStream nextRNGSubStream": ([substream], {}),
        "NamedArray": ([[1, 2], ["a", "b"]], {}),
        "RNGversion": (["4.5.0"], {}),
        "abc_ci": ([X, by_weight], {}),
        "arima_sim": ([{"ar": 0.5}, 9], {}),
        "boot": ([X, by_index, 9], {}),
        "confint": ([fit], {"parm": "x", "level": 0.9}),
        "cv_glm": ([FRAME, fit], {}),
        "data": (["cars"], {}),
        "dmultinom": ([[1, 2]], {"prob": [0.5, 0.5]}),
        "drop1": ([fit], {"scope": ["x"], "test": "F", "k": 2}),
        "envelope": ([], {"mat": pb.rnorm(199 * 3).reshape(199, 3)}),
        "exp_tilt": ([X - X.mean()], {"theta": 0.1}),
        "fitdistr": ([X, "gamma"], {}),
        "mle": ([parabola, {"a": 1}], {}),
        "mle2": (["y ~ dnorm(a, 9)", {"a": 9}], {"data": FRAME}),
        "nls": (["y ~ a * x^b", FRAME, {"a": 9, "b": 0.1}], {}),
        "nls_control": ([], {}),
        "getInitial": (["rate ~ SSmicmen(conc, Vm, K)", pb.data("Puromycin")], {}),
        "SSasymp SSlogis": ([X, 1, 2, 3], {}),
        "SSasympOrig": ([X, 1, 2], {}),
        "SSmicmen": ([X, 1, 2], {}),
        "profile": ([pb.mle(parabola, {"a": 1})], {"which": "a", "alpha": 0.1, "std_err": 1}),
        "freq_array": ([[[0, 1], [1, 1]]], {}),
        "glm": (["y ~ x", "gaussian", FRAME], {}),
        "integrate": ([np.cos, 0, 1], {}),
        "kruskal_test": ([X, FRAME["g"]], {}),
        "logit": ([0.3], {}),
        "mvrnorm": ([3, [0, 0], np.eye(2)], {}),
        "optim_many": ([[0.0, 0.0], lambda p, rows: bowl(p), TABLE[:2]], {}),
        "pdata_frame": ([FRAME, ["g", "t"]], {}),
        "plm": (["y ~ x", FRAME], {"index": ["g", "t"]}),
        "plot": ([b], {"index": 0, "nclass": 5, "t0": 20, "qdist": "norm"}),
        "predict": ([fit], {"newdata": FRAME, "interval": "confidence", "level": 0.9}),
        "replicate": ([3, pb.runif], {}),
        "resample_clusters": ([FRAME, "g"], {}),
        "rmultinom": ([2, 3, [0.5, 0.5]], {}),
        "rstandard": ([fit], {"type": "sd.1"}),
        "set_rng_state": ([pb.get_rng_state()], {}),
        "simulate": ([fit], {"nsim": 2, "seed": 1}),
        "smooth_f": ([20, b], {}),
        "tidy": ([b], {"conf_int": True, "conf_level": 0.8}),
        "tilt_boot": ([X, by_index, [29, 9, 9]], {}),
        "censboot": (
            [{"t": [1.0, 2, 4, 7], "s": [1, 0, 1, 1]}, lambda d: d["t"].sum(), 9],
            {"sim": "cond"},
        ),
        "tsboot": ([X, pb.mean, 9, 2, "fixed"], {}),
        "uniroot": ([np.cos, [1, 2]], {}),
        "update": ([fit, ". ~ . + t"], {"data": FRAME}),
        "vcovHC": ([fit], {"type": "HC1"}),
        "bgtest bptest coefci": ([fit], {}),
        "lrtest waldtest linearHypothesis": ([fit, "x"], {}),
        "vcovCL": ([fit, "t"], {}),
        "boottest": ([fit, "x", 19, "t"], {}),
        "vcovSCC": ([panel], {}),
        "pbgtest": ([panel, 1], {}),
        "plmtest": ([panel], {"effect": "time", "type": "bp"}),
        "pFtest": ([panel, pb.update(panel, model="pooling")], {}),
        "phtest": (
            ["inv ~ value", pb.data("Grunfeld")],
            {"model": ("within", "random"), "method": "aux", "vcov": None},
        ),
    }
    calls = {name: call for names, call in groups.items() for name in names.split()}
    for family, parameters in PARAMETERS.items():
        for prefix, first in {"r": 3, "d": 1, "p": 1, "q": 0.5}.items():
            calls[prefix + family] = ([first], parameters)
    return calls


def spoiled_calls(name):
    args, kwargs = valid_calls()[name]
    parameters = list(inspect.signature(getattr(pb, name)).parameters.values())[len(args) :]
    named = [p.name for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]
    for label, make in BAD_VALUES.items():
        for k in range(len(args)):
            yield f"argument {k} = {label}", [*args[:k], make(), *args[k + 1 :]], kwargs
        for key in dict.fromkeys([*named, *kwargs]):
            yield f"{key} = {label}", args, {**kwargs, key: make()}


def call(name, args, kwargs):
    with pb.with_seed(1), warnings.catch_warnings(action="ignore"):
        old_options = pb.options()
        try:
            result = getattr(pb, name)(*args, **kwargs)
            if name == "with_seed":
                with result:
                    pass
            return str(result)
        finally:
            pb.options(**old_options)
            plt.close("all")


def came_from_the_users_function(error):
    """The user's function's exceptions pass through as they are."""
    own = {by_index.__code__, by_weight.__code__, bowl.__code__, parabola.__code__}
    return any(frame.f_code in own for frame, _ in traceback.walk_tb(error.__traceback__))


ERRORS_AND_WARNINGS = {"PybootError", "PybootWarning", "RDifferenceWarning"}


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(set(pb.__all__) - ERRORS_AND_WARNINGS))
def test_only_our_own_errors_come_out(name):
    call(name, *valid_calls()[name])
    leaks = []
    for label, args, kwargs in spoiled_calls(name):
        try:
            call(name, args, kwargs)
        except pb.PybootError:
            pass
        except Exception as error:
            if not came_from_the_users_function(error):
                leaks.append(f"{label}: {error!r}")
    assert leaks == []
