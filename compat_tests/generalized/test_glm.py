"""glm and its methods against R, with missing values, collinearity, weights and separation."""

import warnings

import numpy as np
import pytest

import pyboot as pb

# Iterative fits are promised to 1e-6; following R's steps does much better.
CLOSE = {"rtol": 1e-8, "atol": 1e-10}


def motors():
    d = pb.data("mtcars")[["mpg", "cyl", "hp", "wt", "am", "vs", "gear", "carb"]]
    d = d.reset_index(drop=True).assign(
        twice=lambda d: 2 * d["wt"], w=[1.0, 2, 3, 1] * 8, w0=[1.0, 2, 0, 1] * 8
    )
    d.loc[[3, 17], "hp"] = np.nan
    return d


# Formula, family, link, and further arguments as R text.
MODELS = {
    "gaussian": ("mpg ~ wt + hp + factor(cyl)", "gaussian", "identity", {}),
    "gaussian log": ("mpg ~ wt + hp", "gaussian", "log", {"weights": "w"}),
    "gaussian inverse": ("mpg ~ wt + hp - 1", "gaussian", "inverse", {}),
    "logical": ("mpg > 19 ~ carb + gear", "binomial", "logit", {}),
    "factor": ("factor(gear) ~ hp + wt", "binomial", "probit", {"subset": "carb < 6"}),
    "aliased": ("vs ~ wt + twice + am", "binomial", "logit", {"weights": "w"}),
    "counts": ("cbind(carb, cyl) ~ wt * am", "binomial", "cloglog", {}),
    "weighted counts": ("cbind(am, vs) ~ wt + hp", "binomial", "logit", {"weights": "w"}),
    "proportion": ("I(gear / 8) ~ wt + hp", "binomial", "cauchit", {"weights": "w * 8"}),
    "poisson": ("carb ~ wt + factor(gear) + offset(log(cyl))", "poisson", "log", {}),
    "zero weights": ("carb ~ hp + am", "poisson", "sqrt", {"weights": "w0"}),
    "poisson identity": ("carb ~ hp + am", "poisson", "identity", {"offset": "wt / 10"}),
    "Gamma": ("mpg ~ poly(wt, 2) + hp", "Gamma", "inverse", {}),
    "Gamma log": ("hp ~ wt + twice + vs", "Gamma", "log", {"weights": "w"}),
    "Gamma identity": ("mpg ~ wt", "Gamma", "identity", {}),
    "inverse gaussian": ("mpg ~ wt + am", "inverse.gaussian", "1/mu^2", {}),
    "quasipoisson": ("hp ~ wt + factor(cyl)", "quasipoisson", "log", {}),
    "quasibinomial": ("I(mpg / 40) ~ wt + am", "quasibinomial", "logit", {}),
    "intercept": ("carb ~ 1", "poisson", "log", {}),
}


def both(name, formula=None):
    """Our fit, and R code that leaves the same fit in `f`."""
    own, family, link, extra = MODELS[name]
    formula, function = formula or own, getattr(pb, family.replace(".", "_"))
    fit = pb.glm(formula, function(link), motors(), **extra)
    more = "".join(f", {key} = {text}" for key, text in extra.items())
    return fit, f'f <- glm({formula}, {family}("{link}"), d{more}); '


@pytest.mark.parametrize("name", MODELS)
def test_fields_and_accessors(r, name):
    fit, code = both(name)
    fields = "coefficients deviance null.deviance aic iter df.residual df.null rank"
    ours = {key: getattr(fit, key.replace(".", "_")) for key in fields.split()}
    ours |= {"vcov": pb.vcov(fit), "n": pb.nobs(fit), "bic": pb.BIC(fit)}
    rows = [pb.residuals(fit, kind) for kind in ("deviance", "pearson", "working", "response")]
    rows += [pb.fitted(fit), fit.weights, pb.hatvalues(fit), pb.rstandard(fit)]
    ours["rows"] = np.concatenate([x[:6] for x in [*rows, pb.rstandard(fit, type="pearson")]])
    code += """
        rows <- lapply(c("deviance", "pearson", "working", "response"), resid, object = f)
        rows <- c(rows, list(fitted(f), f$weights, hatvalues(f), rstandard(f),
                             rstandard(f, type = "pearson")))
        c(f[fields], list(vcov = vcov(f), n = nobs(f), bic = BIC(f),
                          rows = c(sapply(rows, head))))"""
    r.assert_matches(ours, code, d=motors(), fields=fields.split(), **CLOSE)


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize(
    ("method", "code"),
    [
        (lambda f: f, "f"),
        (pb.summary, "summary(f)"),
        (pb.anova, "anova(f)"),
        (pb.drop1, "drop1(f)"),
    ],
    ids=["print", "summary", "anova", "drop1"],
)
def test_print_outs(r, name, method, code):
    fit, prepare = both(name)
    r.assert_prints(method(fit), prepare + code, d=motors())


@pytest.mark.filterwarnings("ignore:glm. fitted probabilities")
@pytest.mark.parametrize("name", MODELS)
def test_profile_intervals(r, name):
    fit, code = both(name)
    code += "rbind(suppressMessages(confint(f, level = 0.9)), deparse.level = 0)"
    r.assert_matches(pb.confint(fit, level=0.9), code, d=motors(), rtol=1e-6)


def test_score_intervals(r):
    fit, code = both("counts")
    code += 'suppressMessages(confint(f, 2:3, test = "Rao"))'
    r.assert_matches(pb.confint(fit, [1, 2], test="Rao"), code, d=motors(), rtol=1e-6)


@pytest.mark.filterwarnings("ignore:An F test")
@pytest.mark.parametrize("name", ["counts", "poisson", "gaussian", "Gamma log"])
@pytest.mark.parametrize("test", ["Rao", "LRT", "F", "Cp"])
def test_each_test_of_deviance(r, name, test):
    fit, code = both(name)
    r.assert_prints(pb.anova(fit, test=test), code + "anova(f, test = t)", d=motors(), t=test)
    small = pb.update(fit, ". ~ wt", subset="!is.na(hp)" if "hp" in fit.formula else None)
    compare = code + "g <- update(f, . ~ wt, data = d[rownames(f$model), ]);"
    compare += "anova(g, f, g, test = t)"
    r.assert_prints(pb.anova(small, fit, small, test=test), compare, d=motors(), t=test)
    if test != "Cp":
        dropped = pb.drop1(fit, test=test, k=3)
        r.assert_prints(dropped, code + "drop1(f, test = t, k = 3)", d=motors(), t=test)


@pytest.mark.parametrize("name", ["gaussian", "Gamma"])
def test_a_given_dispersion(r, name):
    fit, code = both(name)
    summary = pb.summary(fit, dispersion=2, correlation=True)
    r.assert_prints(summary, code + "summary(f, 2, TRUE)", d=motors(), digits=10)
    r.assert_prints(pb.anova(fit, dispersion=2), code + "anova(f, dispersion = 2)", d=motors())
    dropped = pb.drop1(fit, "hp", scale=2, test="Chisq")
    r.assert_prints(dropped, code + 'drop1(f, "hp", 2, "Chisq")', d=motors())


@pytest.mark.parametrize("name", ["aliased", "poisson", "poisson identity", "Gamma"])
@pytest.mark.parametrize("kind", ["link", "response"])
def test_predictions(r, name, kind):
    fit, code = both(name)
    ours = pb.predict(fit, motors().iloc[:5], kind, se_fit=True)
    code += "predict(f, d[1:5, ], kind, se.fit = TRUE)"
    r.assert_matches(ours, code, d=motors(), kind=kind, **CLOSE)
    r.assert_prints(ours, code, d=motors(), kind=kind)


def test_terms_and_partial_residuals(r):
    fit, code = both("poisson")
    terms = pb.predict(fit, type="terms", se_fit=True)
    ours = np.hstack([terms.fit, terms.se_fit, pb.residuals(fit, "partial")])
    code += 'p <- predict(f, type = "terms", se.fit = TRUE);'
    code += 'cbind(p$fit, p$se.fit, resid(f, "partial"))'
    r.assert_matches(ours, code, d=motors(), **CLOSE)


@pytest.mark.parametrize(
    "name", ["gaussian log", "logical", "proportion", "counts", "poisson", "Gamma log"]
)
def test_simulations(r, name):
    fit, code = both(name)
    code += "unname(do.call(cbind, as.list(simulate(f, 2))))"
    r.assert_matches(lambda: pb.simulate(fit, 2).to_numpy(), code, seed=5, d=motors(), **CLOSE)


def test_a_model_with_only_an_offset(r):
    fit = pb.glm("carb ~ 0 + offset(log(wt))", "poisson", motors())
    code = "f <- glm(carb ~ 0 + offset(log(wt)), poisson, d); "
    r.assert_prints(fit, code + "f", d=motors())
    r.assert_prints(pb.summary(fit), code + "summary(f)", d=motors())


@pytest.mark.filterwarnings("ignore:glm")
def test_resamples_many_of_them_separated(r):
    d = pb.data("mtcars")

    def refits():
        rows = (pb.sample(range(32), replace=True) for _ in range(30))
        fits = [pb.glm("am ~ wt + hp", "binomial", d.iloc[i]) for i in rows]
        return np.array([[*fit.coefficients, fit.iter] for fit in fits])

    code = """unname(t(replicate(30, {
        i <- sample(32, replace = TRUE)
        f <- glm(am ~ wt + hp, binomial, mtcars[i, ])
        c(coef(f), f$iter)})))"""
    r.assert_matches(refits, code, seed=11, rtol=1e-6)


def test_tidy(r):
    fit, code = both("aliased")
    ours = pb.tidy(fit, conf_int=True, exponentiate=True)
    code += "t <- broom::tidy(f, conf.int = TRUE, exponentiate = TRUE); as.list(t[-1])"
    columns = {name: ours[name].to_numpy() for name in ours.columns[1:]}
    r.assert_matches(columns, code, d=motors(), rtol=1e-6)


def test_rows_kept_in_place_by_na_exclude(r):
    fit = pb.glm("carb ~ hp", "poisson", motors(), na_action="na.exclude")
    ours = np.column_stack(
        [f(fit) for f in (pb.fitted, pb.resid, pb.predict, pb.hatvalues, pb.rstandard)]
    )
    code = """f <- glm(carb ~ hp, poisson, d, na.action = na.exclude)
        cbind(fitted(f), resid(f), predict(f), hatvalues(f), rstandard(f))"""
    r.assert_matches(ours, code, d=motors(), **CLOSE)


# Formula, family, our arguments, and R's.
TROUBLE = {
    "separated": ("mpg > 20 ~ mpg", pb.binomial(), {}, ""),
    "separated probit": ("mpg > 20 ~ mpg", pb.binomial("probit"), {}, ""),
    "separated cloglog": ("mpg > 20 ~ mpg", pb.binomial("cloglog"), {}, ""),
    "partly separated": ("am ~ factor(gear) + wt", pb.binomial(), {}, ""),
    "no successes in a group": ("vs ~ factor(cyl)", pb.binomial(), {}, ""),
    "no counts in a group": ("vs ~ factor(cyl)", pb.poisson(), {}, ""),
    "stopped early": ("am ~ wt", pb.binomial(), {"maxit": 2}, "maxit = 2"),
    "loose": ("am ~ wt", pb.binomial(), {"control": {"epsilon": 0.01}}, "epsilon = 0.01"),
    # Each step towards this boundary magnifies rounding error, so the paths part by step 20.
    "halved": (
        "am ~ wt",
        pb.binomial("log"),
        {"start": [-1, 0], "maxit": 12},
        "start = -1:0, maxit = 12",
    ),
    "halved counts": ("vs ~ wt", pb.poisson("identity"), {"start": [1, 0]}, "start = c(1, 0)"),
    "halved early only": ("mpg ~ wt", pb.Gamma(), {"start": [1, 0]}, "start = c(1, 0)"),
    "etastart": ("carb ~ hp", pb.poisson(), {"etastart": "log(wt)"}, "etastart = log(wt)"),
    "mustart": ("am ~ wt", pb.gaussian("log"), {"mustart": [0.5] * 32}, "mustart = 0 * wt + 0.5"),
    "fractions": ("I(mpg / 40) ~ wt", pb.binomial(), {}, ""),
    "fractional counts": ("mpg ~ wt", pb.poisson(), {}, ""),
}
WARNINGS = ["not converge", "boundary", "numerically 0", "truncated", "non-integer"]


@pytest.mark.parametrize("name", TROUBLE)
def test_troubled_fits_end_where_r_does_with_its_warnings(r, name):
    formula, family, arguments, text = TROUBLE[name]
    with warnings.catch_warnings(record=True, action="always") as caught:
        fit = pb.glm(formula, family, motors(), **arguments)
    said = " ".join(str(warning.message) for warning in caught)
    ours = {key: getattr(fit, key) for key in ("iter", "converged", "boundary", "deviance", "aic")}
    ours |= {"estimates": np.array(fit.coefficients), "said": [word in said for word in WARNINGS]}
    call = f'f <- glm({formula}, {family.family}("{family.link}"), d{text and ", " + text})'
    code = f"""said <- ""
        withCallingHandlers({call}, warning = function(w) said <<- paste(said, conditionMessage(w)))
        c(f[c("iter", "converged", "boundary", "deviance", "aic")],
          list(estimates = as.numeric(coef(f)), said = unname(sapply(words, grepl, said))))"""
    r.assert_matches(ours, code, d=motors(), words=WARNINGS, rtol=1e-6, atol=1e-12)
    as_in_r, _, note = str(pb.summary(fit)).partition("\nWARNING: separation")
    assert bool(note) == ("separated" in name or "in a group" in name)
    r.assert_prints(as_in_r, call + "; summary(f)", d=motors())
