"""rlm takes MASS's steps, so it stops where MASS stops."""

import pytest

import pyboot as pb
from compat_tests.formula.samples import mixed_table

MODELS = {
    "default": ("v ~ x + b", {}, ""),
    "missing": ("v ~ gaps * a", {}, ""),
    "variance weights": ("v ~ x + z", {"weights": "w"}, ", weights = w"),
    "case weights": ("v ~ x", {"weights": "k", "wt_method": "case"}, ", k, wt.method = 'case'"),
    "subset": ("v ~ poly(x, 2)", {"subset": "k > 1"}, ", subset = k > 1"),
    "tuned": (
        "v ~ x",
        {"k": 0.9, "maxit": 50, "acc": 1e-8},
        ", k=0.9, k2=1.345, maxit=50, acc=1e-8",
    ),
    "Huber's scale": ("v ~ x", {"scale_est": "Huber", "k2": 2}, ", scale.est = 'Huber', k2 = 2"),
    "bisquare": ("v ~ x + z", {"psi": "psi.bisquare"}, ", psi = psi.bisquare"),
    "Hampel": ("v ~ x + z", {"psi": "psi.hampel"}, ", psi = psi.hampel"),
    "start": ("v ~ x", {"init": [0, 1], "test_vec": "coef"}, ", init=c(0, 1), test.vec='coef'"),
    "first weights": (
        "v ~ x",
        {"w": [1, 2] * 15},
        ", weights=NULL, wt.method='inv', w=rep(1:2, 15)",
    ),
    "unconverged": ("v ~ x", {"maxit": 2}, ", maxit = 2"),
    "offset": ("v ~ x + offset(z)", {}, ""),
}


@pytest.mark.filterwarnings("ignore:rlm failed to converge")
@pytest.mark.parametrize("name", MODELS)
def test_rlm(r, name):
    formula, arguments, r_arguments = MODELS[name]
    d = mixed_table(30).assign(v=lambda d: d["x"] + 1 / (d["y"] - 2.005))
    fit, code = (
        pb.rlm(formula, d, **arguments),
        f"library(MASS); f <- rlm({formula}, d{r_arguments})\n",
    )
    fields = "coefficients", "residuals", "fitted.values", "wresid", "w", "s", "converged"
    r.assert_matches(fit, code + f"unclass(f)[c{fields}]", rtol=1e-9, d=d)
    r.assert_prints(fit, code + "f", d=d)
    r.assert_prints(pb.summary(fit, correlation=True), code + "summary(f, correlation = TRUE)", d=d)
    ours = {
        "table": pb.summary(fit, "XtWX").coefficients,
        "vcov": pb.vcov(fit),
        "confint": pb.confint(fit),
        "figures": [pb.logLik(fit), pb.deviance(fit), pb.nobs(fit)],
        "predict": pb.predict(fit, d.iloc[:2], interval="confidence").to_numpy(),
        "tidy": pb.tidy(fit).to_dict("list"),
    }
    code += """list(table = coef(summary(f, "XtWX")), vcov = vcov(f), confint = confint.default(f),
      figures = c(logLik(f), deviance(f), nobs(f)),
      predict = predict(f, d[1:2, ], interval = "confidence"), tidy = as.list(broom::tidy(f)))"""
    r.assert_matches(ours, code, rtol=1e-9, d=d)
