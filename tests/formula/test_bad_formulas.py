"""Whatever the text, a formula gives a model matrix or one of our errors, and never runs code."""

import pathlib
import random
import string

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pyboot as pb
from pyboot.formula.functions import FUNCTIONS
from pyboot.formula.parser import parse_formula
from tests.formula.helpers import table

ENV = {"X": np.arange(12.0).reshape(6, 2) ** 2, "i": [5, 4, 3, 2, 1, 0], "short": [1, 2, 3]}
ALPHABET = "+".join(string.ascii_lowercase)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        (None, "formula must be text"),
        ("", "it ends where a term should follow"),
        ("y + x", "needs a tilde"),
        ("~ x", "must have a response"),
        ("y ~ x ~ k", "'~' is out of place"),
        ("y ~ log(x", "never closed"),
        ("y ~ `x", "never closed"),
        ("y ~ two words", "backquotes"),
        ("y ~ I(x = 1, x = 2)", "given twice"),
        ("y ~ (x = 1)", "write =="),
        ("y ~ I(x<-1)", "write < -"),
        ("y ~ I(1 < x < 3)", "do not chain"),
        ("y ~ 2 * x", r"inside I\(\)"),
        ("y ~ x^0.5", r"I\(x\^0.5\)"),
        ("y ~ flagg", "'flagg'.*Did you mean 'flag'.*env="),
        ("price ~ x", "price must hold numbers, got text such as '1,5'.*decimal"),
        ("y ~ log(price)", r"In log\(price\).*'1,5'"),
        ("y ~ I(f + 1)", "f must hold numbers, got a factor"),
        ("y ~ day", "day holds dates"),
        ("y ~ log(k - 1)", r"log\(k - 1\) must be finite, got -inf at position 1"),
        ("1 / (x - 3) ~ k", r"1/\(x - 3\) must be finite, got inf at position 2"),
        ("y ~ x + offset(log(k - 1))", "offset must be finite"),
        ("y ~ I(x * 1e305)", "must be smaller than 1e300"),
        ("y ~ short", "y has 6 and short has 3"),
        ("y ~ I(x + short)", "x has 6 and short has 3"),
        ("y ~ I(x * NA)", r"no rows to use.*I\(x \* NA\)"),
        ("y ~ factor(x > 0)", "at least 2 levels"),
        ("y ~ poly(gaps, 2)", r"In poly\(gaps, 2\).*missing"),
        ("y ~ poly(k, 3)", "less than the 3 distinct points"),
        ("y ~ relevel(factor(g), 'z')", "ref must be a level"),
        ("y ~ log(x, bass = 2)", "Its arguments here are x, base"),
        ("y ~ d$x", r"\$ is not supported. Write x and pass data=d"),
        ("y ~ d['x']", "write x and pass data=d"),
        ("y ~ X[,2]", r"R's X\[, 2\] is X\[:, 1\]"),
        ("y ~ X[, k]", r"X\[:, k\] with k = k - 1"),
        ("y ~ X[:, 2]", "between 0 and 1"),
        ("y ~ X[:, -1]", "brackets take a variable"),
        ("y ~ X[i, ]", "brackets take a variable"),
        ("y ~ x[:, 0]", "x is a vector"),
        ("y ~ x[1:6]", r"x\[1:6\] is x\[0:6\]"),
        ("y ~ x[:3]", "brackets take a variable"),
        ("y ~ x[-1]", r"np.delete\(x, 0\)"),
        ("y ~ x[1]", r"R's x\[1\] is x\[0\]"),
        ("y ~ short[k]", "Positions count from 0"),
        ("y ~ x[y]", "whole numbers"),
        ("y ~ np.log(x)", "cannot call np.log.*Did you mean 'log'"),
        ("y ~ C(g)", r"write factor\(\)"),
        ("y ~ print(x)", "cannot call print"),
        ("y ~ __import__('os')", "cannot call __import__"),
        ("y ~ x.__class__", "neither a column"),
        ("y ~ np", "np must be a column, a vector or a matrix"),
        pytest.param("y ~ " + "x + " * 20_000 + "x", "at most 50,000 characters", id="long"),
        pytest.param("y ~ " + "(" * 9999 + "x" + ")" * 9999, "more than 50 levels", id="deep"),
        pytest.param("y ~ " + "-" * 9999 + "x", "more than 50 levels", id="signs"),
        pytest.param("y ~ x" + "[i]" * 9999, "more than 50 levels", id="brackets"),
        pytest.param("y ~ I(" + "x^" * 9999 + "x)", "more than 50 levels", id="powers"),
        (f"Y ~ ({ALPHABET})^26", "5,000 terms"),
        ("Y ~ " + ALPHABET.replace("+", "*"), "5,000 terms"),
        ("y ~ " + ":".join(f"factor(x + {k})" for k in range(9)), "at most 20,000 columns"),
        ("y ~ I(1:1e12)", "A range must have at most"),
        ("y ~ poly(x, 1e9, raw = TRUE)", "degree must lie between 1 and 100"),
        ("y ~ poly(x, x, x, x, x, x, degree = 99, raw = TRUE)", "at most 5,000 columns"),
    ],
)
def test_the_error_names_the_cause(formula, message):
    with pytest.raises(pb.PybootError, match=message):
        pb.lm(formula, table(), env=ENV)


def test_a_syntax_error_points_at_the_spot():
    with pytest.raises(pb.PybootError) as caught:
        pb.lm("y ~ x + * k", table())
    assert str(caught.value).splitlines()[1:] == ["    y ~ x + * k", "            ^"]


def test_long_sums_and_high_powers_are_within_the_limits():
    columns = {f"x{k}": [1.0, k] for k in range(3000)}
    assert pb.model_matrix("~ " + " + ".join(columns), columns).shape == (2, 3001)
    assert pb.model_matrix("~ (x1 + x2 + x3)^1e9", columns).shape == (2, 8)


def test_column_names_are_only_text():
    odd = {"a`b": [1, 2], "x + 1": [3, 5], "print('hi')": [0, 1], "TRUE": [2, 2]}
    fit = pb.update(pb.lm("y ~ .", {"y": [1, 2], **odd}), weights=[1, 2])
    assert fit.design.names[1:5] == (r"`a\`b`", "`x + 1`", "`print('hi')`", "`TRUE`")
    assert fit.x[:, 1:].T.tolist() == list(odd.values())


def fits_or_refuses(formula, data):
    try:
        fit = pb.lm(formula, data, env=ENV)
        text = parse_formula(formula).text
        assert parse_formula(text).text == text
        assert np.isfinite(fit.x).all()
        pb.predict(fit, data.iloc[:2])
    except pb.PybootError:
        pass


@pytest.mark.filterwarnings("ignore::pyboot.PybootWarning", "error::RuntimeWarning")
@settings(max_examples=300)
@given(st.text() | st.text("xyg019.eL ()[]`'\"\\+-*/^:~,=<>!&|%$\n"))
def test_any_text(text):
    fits_or_refuses("y ~ " + text, table())


ATOMS = [*table(), *ENV, *"0 1 2 -1 0.5 1e308 Inf NA NULL TRUE T 'a' . x[i] X[:,0] 1:3".split()]  # noqa: SIM905
OPERATORS = "+ - * / ^ : %in% %% %/% < == != & |".split()  # noqa: SIM905
KEYWORDS = "x levels labels exclude ref degree raw center scale breaks na.rm sep coefs".split()  # noqa: SIM905


def random_expression(draw, depth):
    roll = draw.random()
    if depth == 0 or roll < 0.25:
        return draw.choice(ATOMS)
    parts = [random_expression(draw, depth - 1) for _ in range(3)]
    if roll < 0.45:
        return f"({parts[0]} {draw.choice(OPERATORS)} {parts[1]})"
    if roll < 0.5:
        return draw.choice(["-{}", "!{}", "{}[i]", "{}[flag]", "{}[:, 1]"]).format(parts[0])
    if draw.random() < 0.4:
        parts[1] = f"{draw.choice(KEYWORDS)} = {parts[1]}"
    name = draw.choice([*FUNCTIONS, "I", "I", "fitted", "poly", "cut", "factor"])
    return f"{name}({', '.join(parts[: draw.choice([0, 1, 1, 1, 1, 2, 2, 3])])})"


@pytest.mark.filterwarnings("ignore::pyboot.PybootWarning", "error::RuntimeWarning")
def test_any_expression():
    draw, data = random.Random(1), table()
    for _ in range(2000):
        left = "y" if draw.random() < 0.8 else random_expression(draw, 1)
        fits_or_refuses(f"{left} ~ {random_expression(draw, draw.randint(1, 3))}", data)


def test_the_manual_lists_every_function():
    manual = (pathlib.Path(__file__).parents[2] / "docs" / "formulas.md").read_text("utf-8")
    assert [name for name in FUNCTIONS if f"`{name}`" not in manual] == []
