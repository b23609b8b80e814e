"""plm and its methods against R, on balanced, unbalanced and shuffled panels."""

import itertools
import re

import numpy as np
import pandas as pd
import pytest

import pyboot as pb

FORMULA = "inv ~ value + capital"
# Residuals and effects are differences of figures in the thousands, and may be near zero.
CLOSE = {"rtol": 1e-10, "atol": 1e-10}
MODELS = [
    *(("within", effect, None) for effect in ("individual", "time", "twoways")),
    ("pooling", "individual", None),
    ("between", "individual", None),
    ("between", "time", None),
    ("fd", "individual", None),
    *itertools.product(
        ["random"], ["individual", "time"], ["swar", "walhus", "amemiya", "nerlove"]
    ),
]


def panel(kind):
    d = pb.data("Grunfeld")
    if kind == "balanced":
        return d
    # Firms enter late or leave early, one through missing values; no firm has a gap.
    d = d[(d["year"] >= 1932 + d["firm"]) & (d["year"] < 1960 - d["firm"])].copy()
    d.loc[(d["firm"] == 2) & (d["year"] > 1951), "value"] = np.nan
    return d.iloc[np.argsort(np.arange(len(d)) * 37 % 101, kind="stable")].reset_index(drop=True)


def both(d, model="within", effect="individual", method=None, formula=FORMULA, **extra):
    """Our fit, and R code that leaves the same fit in `f`."""
    fit = pb.plm(formula, d, model=model, effect=effect, random_method=method, **extra)
    more = "".join(f", {key} = {text}" for key, text in extra.items())
    more += f', random.method = "{method}"' if method else ""
    code = f'f <- plm({formula}, d, model = "{model}", effect = "{effect}"{more}); '
    return fit, "suppressPackageStartupMessages(library(plm)); " + code


@pytest.mark.parametrize("kind", ["balanced", "unbalanced"])
@pytest.mark.parametrize(("model", "effect", "method"), MODELS)
def test_figures_and_summary(r, kind, model, effect, method):
    d = panel(kind)
    fit, code = both(d, model, effect, method)
    rows = [pb.resid(fit), pb.fitted(fit), pb.predict(fit), pb.resid(fit, model="pooling")]
    ours = {"coef": pb.coef(fit), "vcov": pb.vcov(fit), "limits": pb.confint(fit, level=0.9)}
    ours["figures"] = [
        pb.nobs(fit),
        pb.deviance(fit),
        pb.df_residual(fit),
        *pb.summary(fit).r_squared,
    ]
    ours["rows"] = np.concatenate([x[-6:] for x in [*rows, pb.model_matrix(fit)["value"]]])
    figures = """rows <- list(resid(f), fitted(f), predict(f), resid(f, model = "pooling"),
                              model.matrix(f)[, "value"])
        list(coef = coef(f), vcov = vcov(f), limits = confint(f, level = 0.9),
             figures = unname(c(nobs(f), deviance(f), df.residual(f), summary(f)$r.squared)),
             rows = c(sapply(rows, function(x) tail(as.numeric(x)))))"""
    r.assert_matches(ours, code + figures, d=d, **CLOSE)
    r.assert_prints(pb.summary(fit), code + "summary(f)", d=d)


def test_the_course_example(r):
    fit, code = both(panel("balanced"))
    r.assert_prints(pb.summary(fit), code + "summary(f)", d=panel("balanced"), digits=10)
    r.assert_prints(fit, code + "environment(f$formula) <- globalenv(); f", d=panel("balanced"))


@pytest.mark.filterwarnings("ignore:plm drops")
@pytest.mark.parametrize(
    ("formula", "model"),
    [
        ("inv ~ value + I(2 * value) + firm + capital", "within"),
        ("inv ~ value + I(2 * value) + capital", "pooling"),
        ("inv ~ value + year", "within"),
        ("inv ~ value + year - 1", "within"),
        ("inv ~ value + year", "fd"),
        ("inv ~ value + capital - 1", "fd"),
        ("inv ~ value + capital - 1", "random"),
        ("inv ~ value + I(as.numeric(firm) > 4)", "random"),
        ("log(inv) ~ lag(log(inv)) + lag(value, 0:2) + diff(capital)", "within"),
        ("diff(inv) ~ lead(value) + diff(capital, 2) + lag(capital > 200, 2)", "pooling"),
        ('inv ~ lag(value, 1, shift = "row")', "between"),
    ],
)
@pytest.mark.parametrize("kind", ["balanced", "unbalanced"])
def test_formulas(r, formula, model, kind):
    fit, code = both(panel(kind), model, formula=formula)
    r.assert_prints(pb.summary(fit), code + "summary(f)", d=panel(kind))


def test_lags_stop_at_gaps(r):
    d = panel("balanced").drop([3, 25, 26, 100])
    fit, code = both(d, formula='inv ~ lag(value) + lag(capital, 2, "row")')
    r.assert_matches(pb.coef(fit), code + "coef(f)", d=d)


@pytest.mark.parametrize(("model", "weights"), [("within", "size"), ("pooling", "capital")])
def test_weights_and_subset(r, model, weights):
    d = panel("unbalanced").assign(size=lambda d: d["firm"] / 3)
    fit, code = both(d, model, weights=weights, subset="inv > 10")
    r.assert_prints(pb.summary(fit), code + "summary(f)", d=d)


@pytest.mark.parametrize(
    ("rows", "model", "effect", "weights"),
    [
        ("inv > 0", "within", "individual", "capital"),
        ("inv > 10", "within", "twoways", "value"),
        ("inv > 0", "pooling", "individual", "pmax(inv - 10, 0)"),
        ("(firm < 6) == (year < 1945)", "within", "twoways", None),
        ("inv > 20", "fd", "individual", None),
    ],
)
def test_a_departure_quotes_rs_figures(r, rows, model, effect, weights):
    d = panel("balanced").query(rows).reset_index(drop=True)
    with pytest.warns(pb.RDifferenceWarning) as caught:
        _, code = both(d, model, effect, **({"weights": weights} if weights else {}))
    quoted = re.search(r"coefficients are (.*), on (\d+)", str(caught[0].message))
    figures = [float(text) for text in [*quoted[1].split(","), quoted[2]]]
    r.assert_matches(figures, code + "unname(c(signif(coef(f), 7), df.residual(f)))", d=d)


@pytest.mark.parametrize("model", ["within", "fd", "between"])
def test_few_degrees_of_freedom(r, model):
    d = panel("balanced").query("firm < 5 and year < 1937").reset_index(drop=True)
    fit, code = both(d, model)
    code += 'attr(f$residuals, "na.action") <- NULL; '  # which R would print, for "fd"
    r.assert_prints(pb.summary(fit), code + "summary(f)", d=d)


@pytest.mark.parametrize(("model", "effect", "method"), MODELS[:4])
def test_repeated_pairs_give_rs_numbers(r, model, effect, method):
    d = panel("balanced")
    d = pd.concat([d, d.iloc[20:30]], ignore_index=True)
    with pytest.warns(pb.PybootWarning, match="duplicate couples"):
        fit, code = both(d, model, effect)
    r.assert_prints(pb.summary(fit), code + "summary(f)", d=d, digits=10)


@pytest.mark.parametrize("kind", ["balanced", "unbalanced"])
@pytest.mark.parametrize(
    ("fitted", "effect"),
    [
        ("individual", "individual"),
        ("time", "time"),
        ("twoways", "individual"),
        ("twoways", "time"),
    ],
)
@pytest.mark.parametrize("type", ["level", "dfirst", "dmean"])
def test_fixed_effects(r, kind, fitted, effect, type):
    fit, code = both(panel(kind), effect=fitted)
    code += f'e <- fixef(f, "{effect}", "{type}"); '
    if (kind, fitted, effect) == ("unbalanced", "twoways", "individual"):
        # R misses the late entrants' effects. Firms 1 to 3 are there from the first year.
        with pytest.warns(pb.RDifferenceWarning, match="R's do not add up"):
            effects = np.asarray(pb.fixef(fit, effect, type))
        in_r = np.asarray(r.eval(code + "c(unclass(e))", d=panel(kind)))
        np.testing.assert_allclose(effects[1] - effects[0], in_r[1] - in_r[0], **CLOSE)
        assert abs((effects[-1] - effects[0]) - (in_r[-1] - in_r[0])) > 1
        return
    effects = pb.fixef(fit, effect, type)
    r.assert_matches(effects, code + "c(unclass(e))", d=panel(kind), **CLOSE)
    if fitted != "twoways":
        r.assert_prints(pb.summary(effects), code + "summary(e)", d=panel(kind))


def test_effects_of_rows_and_random_effects(r):
    d = panel("unbalanced")
    fit, code = both(d, effect="twoways")
    r.assert_prints(pb.fixef(fit, "twoways", "dmean"), code + 'fixef(f, "twoways", "dmean")', d=d)
    fit, code = both(d, "random")
    r.assert_matches(pb.ranef(fit), code + "c(ranef(f))", d=d, **CLOSE)


@pytest.mark.parametrize("model", ["within", "pooling", "random", "fd"])
@pytest.mark.parametrize("cluster", ["group", "time"])
def test_robust_covariances(r, model, cluster):
    d = panel("unbalanced")
    fit, code = both(d, model)
    methods, types = ["arellano", "white1", "white2"], ["HC0", "sss", "HC1", "HC2", "HC3", "HC4"]
    ours = [pb.vcovHC(fit, *choice, cluster) for choice in itertools.product(methods, types)]
    every = "unlist(lapply(methods, function(m) lapply(types, function(t) c(vcovHC(f, m, t, by)))))"
    r.assert_matches(np.ravel(ours), code + every, d=d, methods=methods, types=types, by=cluster)
    v = pb.vcovHC(fit, cluster=cluster)
    code += "v <- vcovHC(f, cluster = by); "
    r.assert_prints(pb.summary(fit, vcov=v), code + "summary(f, vcov = v)", d=d, by=cluster)
    r.assert_prints(pb.coeftest(fit, v), code + "lmtest::coeftest(f, v)", d=d, by=cluster)


@pytest.mark.parametrize(
    ("model", "effect"), [("within", "individual"), ("within", "twoways"), ("random", "individual")]
)
@pytest.mark.parametrize("fill", [False, True])
def test_predictions(r, model, effect, fill):
    d, new = panel("balanced").query("firm < 10"), panel("balanced").iloc[175:185]
    fit, code = both(d, model, effect)
    code += "as.numeric(predict(f, pdata.frame(new), na.fill = fill))"
    r.assert_matches(pb.predict(fit, pb.pdata_frame(new), fill), code, d=d, new=new, fill=fill)


def test_tidy_and_update(r):
    fit, code = both(panel("unbalanced"))
    ours = pb.tidy(pb.update(fit, ". ~ . - capital", model="random"), conf_int=True)
    code += 'g <- update(f, . ~ . - capital, model = "random"); as.list(broom::tidy(g, TRUE)[-1])'
    columns = {name: ours[name].to_numpy() for name in ours.columns[1:]}
    r.assert_matches(columns, code, d=panel("unbalanced"))


def test_summary_of_two_way_effects(r):
    d = panel("balanced")
    effects = pb.fixef(pb.plm(FORMULA, d, effect="twoways"))
    code = f'library(plm); summary(fixef(plm({FORMULA}, d, effect = "twoways")))'
    r.assert_prints(pb.summary(effects), code, d=d)
