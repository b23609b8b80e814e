"""Formulas give R's model matrix: its values, names, order and term assignment."""

import random
import warnings

import numpy as np
import pandas as pd
import pytest

import pyboot as pb
from compat_tests.formula.samples import mixed_table
from pyboot.formula.collation import collation_key

# The table has the levels a, A, b and B on purpose, to test their order.
pytestmark = pytest.mark.filterwarnings("ignore:text has levels that differ only in case")

MATRIX = """
m <- model.matrix(as.formula(f), d)
list(names = I(as.character(colnames(m))), values = as.vector(m), assign = attr(m, "assign"))
"""

FORMULAS = r"""
y ~ x; y ~ 1; ~ x + z; y ~ x + x; y ~ x - 1; y ~ 0 + x; y ~ -1 + x + 1; y ~ x - 0; y ~ x + z - x
y ~ x - (z - 1); y ~ +x; y ~ (x); y ~ x:z; y ~ z:x + x; y ~ x * z; y ~ x * z * w; y ~ x:x
y ~ x * z - x; y ~ x * z - z:x; y ~ (x + z + w)^2; y ~ (x + z + w)^3 - x:z; y ~ (x + a)**2; y ~ x^2
y ~ (x + z):(w + k); y ~ (x + z) * (w + k); y ~ x * 1; y ~ x %in% z; y ~ x/z/w; y ~ a; y ~ b
y ~ b - 1; y ~ a + b; y ~ a + b - 1; y ~ a:b; y ~ a:b - 1; y ~ a * b; y ~ a * b - 1; y ~ a/b
y ~ a/x; y ~ a/x - 1; y ~ (a + b)/x; y ~ a/(b + x); y ~ a + b %in% a; y ~ x %in% (a + b); y ~ a:x
y ~ x + a:x; y ~ a + a:x; y ~ 0 + x + a:x; y ~ 0 + a:x + b:z; y ~ a * b * x; y ~ a:b:x + b
y ~ a * b - a; y ~ x:z + x:a; y ~ (a + b + flag)^2; y ~ o; y ~ o - 1; y ~ o * x; y ~ a:o; y ~ spare
y ~ text; y ~ text * flag; y ~ flag; y ~ flag - 1; y ~ flag:x; y ~ gaps; y ~ gaps * b
y ~ x + gaps - gaps; gaps ~ text; y ~ .; y ~ . - text - o - gaps; log(y) + x ~ .; y ~ z:x + .
y ~ my.name; y ~ `two words` * a; y ~ log(`two words`); y ~ größe + I(größe^2); `two words` ~ `x`
y ~ I(k^2); y ~ I(x+z); y ~ I(x*z/w-1); y ~ I(-x^2); y ~ I(2^-x); y ~ I(x^z^0.5); y ~ I((x - 1)^2)
y ~ I(k %% 3) + I(k %/% 3); y ~ I(-x %% 2); y ~ I(1e5 * x) + I(.00001 * z) + I(w + 1L); y ~ I(1/k)
y ~ I(x > 2); y ~ (x > 2) * z; y ~ I(x > 1 & z <= 3 | !flag); y ~ I(gaps > 2 | flag)
y ~ I(gaps > 2 & flag); y ~ I(b == 'u') + I(text != "a"); y ~ I(o >= "L"); y ~ I(text < "B")
y ~ I(k %in% c(1, 10)); y ~ I(b %in% c("t", "u")); y ~ I(k %in% 1:2); y ~ I(flag * x); y ~ !flag
y ~ I(flag == TRUE) + I(flag == F); y ~ is.na(gaps); y ~ factor(k); y ~ as.factor(k) * x
y ~ factor(k / 3); y ~ factor(k * 1e4); y ~ factor(flag); y ~ factor(spare); y ~ as.factor(spare)
y ~ factor(k, levels = c(10, 2)); y ~ factor(k, labels = c("one", "two", "ten")); y ~ ordered(k)
y ~ factor(k, labels = "k"); y ~ factor(k, labels = c("s", "s", "t")); y ~ factor(k, exclude = 2)
y ~ cut(x, c(0, 2, Inf)); y ~ cut(x, c(-Inf, 2, Inf)); y ~ atan2(x, z) + logb(w, 3)
y ~ factorial(x) + lfactorial(k); y ~ pnorm(x, sd = z, lower.tail = F) + dnorm(x, 1, log = TRUE)
y ~ factor(o, ordered = FALSE); y ~ factor(gaps > 2, exclude = NULL); y ~ droplevels(spare)
y ~ relevel(b, ref = "u"); y ~ relevel(b, 2); y ~ relevel(factor(k), "10"); y ~ interaction(a, b)
y ~ interaction(a, k, drop = TRUE, sep = "_"); y ~ cut(x, 3); y ~ cut(x, c(-Inf, 2, 3, Inf))
y ~ cut(k, c(1, 2, 10), include.lowest = TRUE); y ~ cut(k, c(1, 2, 10), right = FALSE)
y ~ cut(x, quantile(x), include.lowest = TRUE); y ~ cut(x, 2, labels = FALSE); y ~ cut(x * 1000, 3)
y ~ poly(x, 1); y ~ poly(x, 3); y ~ poly(x, deg = 2) * a; y ~ poly(x, 2, raw = TRUE)
y ~ poly(x, z, degree = 2); y ~ poly(x, 2):poly(z, 2); y ~ gaps + poly(x, 2)
y ~ poly(gaps, 2, raw = T); y ~ scale(x); y ~ scale(gaps); y ~ scale(x, scale = FALSE)
y ~ scale(x, center = FALSE); y ~ scale(x, 1, 2); y ~ scale(cbind(x, z)); y ~ I(scale(x)^2)
y ~ cbind(x, z); y ~ cbind(x, z^2); y ~ cbind(x^2, z^2):a; y ~ cbind(p = x, q = b)
cbind(y, gaps) ~ x; y ~ x + offset(z); y ~ offset(log(gaps)) + a; y ~ x + x:offset(z)
log(y) ~ log(x) + sqrt(z) + exp(w)
y ~ log(x, 2) + log(z, base = 3) + log10(w) + log2(k) + log1p(x) + expm1(z)
y ~ abs(x - 2) + sign(z - 2)
y ~ sin(2 * pi * x) + cos(x) + tan(z) + atan(w) + asin(x / 4) + acos(z / 4) + tanh(w) + asinh(x)
y ~ floor(x) + ceiling(z) + trunc(-w) + round(x) + round(z, 1) + signif(w, 1)
y ~ gamma(x) + lgamma(z); y ~ pmin(x, 2) + pmax(x, z, w) + pmax(gaps, 1, na.rm = TRUE)
y ~ ifelse(x > 2, z, 0); y ~ ifelse(gaps > 2, "big", "small"); y ~ ifelse(flag, x > 2, FALSE)
y ~ as.character(k); y ~ as.numeric(b) + as.integer(x) + as.numeric(flag)
y ~ as.numeric(as.character(factor(k)))
y ~ I(x - mean(x)) + I(z / sd(z)) + I(w - median(w)) + I(x / max(x)) + I(z / sum(z) / length(z))
y ~ I(gaps - mean(gaps, na.rm = TRUE)); y ~ rank(k) + rank(gaps) + cumsum(x)
y ~ qlogis(x / 5) + plogis(z) + qnorm(w / 5) + pnorm(x, 2, 3); y ~ as.logical(k - 1)
"""
FORMULAS = [formula.strip() for line in FORMULAS.strip().split("\n") for formula in line.split(";")]


def parts(table):
    return {
        "names": list(table.columns),
        "values": table.to_numpy().ravel(order="F"),
        "assign": table.attrs["assign"],
    }


def test_there_are_over_a_hundred_formulas():
    assert len(set(FORMULAS)) > 150


@pytest.mark.parametrize("formula", FORMULAS)
def test_formula(r, formula):
    d = mixed_table()
    r.assert_matches(parts(pb.model_matrix(formula, d)), MATRIX, atol=1e-14, f=formula, d=d)


def random_side(draw, depth):
    atoms = ["x", "z", "a", "b", "flag", "text", "ordered(k)", "log(gaps)", "poly(w, 2)", "(x > 2)"]
    if depth == 0 or draw.random() < 0.15:
        return draw.choice(atoms)
    operator = draw.choice(["+", "+", "+", "-", ":", "*", "*", "/", "%in%", "^", "constant"])
    left = random_side(draw, depth - 1)
    if operator == "^":
        return f"({left})^{draw.choice([2, 3])}"
    if operator == "constant":
        return draw.choice([f"{left} - 1", f"0 + {left}", f"{left} + 1", f"({left} - 0)"])
    text = f"{left} {operator} {random_side(draw, depth - 1)}"
    return f"({text})" if draw.random() < 0.5 else text


@pytest.mark.requires_r
@pytest.mark.parametrize("seed", range(4))
def test_generated_formulas(seed):
    draw, d = random.Random(seed), mixed_table(15, seed)
    formulas = [f"y ~ {random_side(draw, 3)}" for _ in range(100)]
    code = f"lapply(setNames(nm = unique(fs)), function(f) {{{MATRIX}}})"
    for formula, theirs in pb.bridge.eval(code, fs=formulas, d=d).items():
        ours = parts(pb.model_matrix(formula, d))
        assert ours["names"] == list(np.atleast_1d(theirs["names"])), formula
        assert ours["assign"] == list(np.atleast_1d(theirs["assign"])), formula
        np.testing.assert_allclose(ours["values"], theirs["values"], 1e-10, 1e-14, err_msg=formula)


@pytest.mark.parametrize("name", ["treatment", "SAS", "sum", "helmert", "poly"])
def test_contrasts_by_name(r, name):
    d, contrasts = mixed_table(), {"o": f"contr.{name}", "flag": f"contr.{name}"}
    code = MATRIX.replace("d)", "d, contrasts)", 1)
    ours = parts(pb.model_matrix("~ o * flag", d, contrasts))
    r.assert_matches(ours, code, atol=1e-14, f="~ o * flag", d=d, contrasts=contrasts)


@pytest.mark.parametrize("columns", [1, 2])
def test_contrasts_by_matrix(r, columns):
    d, contrasts = mixed_table(), {"b": np.array([[1.0, 0], [-2, 1], [1, -1]])[:, :columns]}
    code = MATRIX.replace("d)", "d, contrasts)", 1)
    ours = parts(pb.model_matrix("~ b", d, contrasts))
    r.assert_matches(ours, code, atol=1e-14, f="~ b", d=d, contrasts=contrasts)


def test_many_ordered_levels(r):
    d = pd.DataFrame({"k": np.arange(12)})
    ours = parts(pb.model_matrix("~ ordered(k)", d))
    r.assert_matches(ours, MATRIX, atol=1e-12, f="~ ordered(k)", d=d)


def test_nans_made_by_a_function_are_missing(r):
    d = mixed_table()
    with warnings.catch_warnings(action="ignore", category=pb.PybootWarning):
        ours = parts(pb.model_matrix("y ~ sqrt(x - 2)", d))
    r.assert_matches(ours, MATRIX, f="y ~ sqrt(x - 2)", d=d)


def test_text_sorts_as_in_an_english_locale(r):
    draw = random.Random(1)
    alphabet = "aAbBeEéÉèêëoOöøsßzZñçåäæłαΩяи019 _-,;:!?.'()[]@*/&#%+<=>|~$€"
    words = list({"".join(draw.choices(alphabet, k=draw.randint(1, 3))): 0 for _ in range(600)})
    r.assert_matches(sorted(words, key=collation_key), "sort(words)", words=words)


def test_poly_as_a_function(r):
    x, new = mixed_table(30)["x"].to_numpy() + 1000, [1000.0, 1002.5]
    basis = pb.poly(x, 5)
    r.assert_matches(np.asarray(basis), "unname(poly(x, 5)[, ])", atol=1e-11, x=x)
    r.assert_matches(basis.coefs, 'attr(poly(x, 5), "coefs")', x=x)
    ours = pb.poly(new, 5, coefs=basis.coefs, simple=True)
    r.assert_matches(ours, "unname(predict(poly(x, 5), new)[, ])", x=x, new=new)


@pytest.mark.parametrize("raw", [False, True])
def test_predict_of_poly(r, raw):
    x, new = [1.0, 2, 4, 7, 11], [0.5, 3]
    ours = pb.predict(pb.poly(x, 3, raw=raw), new)
    r.assert_matches(ours, "unname(predict(poly(x, 3, raw = raw), new)[, ])", x=x, new=new, raw=raw)
