"""Number formatting against R, on seeded inputs of every size and at awkward roundings."""

import random

import numpy as np
import pytest

from pyboot.core import printing

AWKWARD = [
    99996,
    9.9996,
    0.95,
    0.15,
    2.5,
    1e5,
    1e15,
    1e-99,
    1e-100,
    1e100,
    99999.5,
    999.95,
    0,
    -1e-5,
]
DIGITS = [1, 2, 3, 4, 5, 7, 10, 15, 17, 22]
LINES = "lines <- function(x) paste(sub(' +$', '', capture.output(x)), collapse = '\\n');"


def numbers(draw, n):
    """Built from decimal text, so that every machine gets the same bits."""
    centre, spread = draw.choice([(0, 0), (-4, 1), (3, 1), (-8, 0), (0, 9), (-3, 2), (95, 6)])
    size = 10 ** draw.choice([1, 3, 9])
    values = [
        float(f"{draw.randint(-size, size) / size}e{centre + draw.randint(-spread, spread)}")
        for _ in range(n)
    ]
    if draw.random() < 0.3:
        values[draw.randrange(n)] = float(draw.choice([*AWKWARD, np.inf, -np.inf]))
    return np.array(values)


def vectors(seed, lengths=(1, 1, 1, 2, 2, 3, 3, 5, 12, 30)):
    draw = random.Random(seed)
    return {f"x{k}": numbers(draw, n) for k, n in enumerate(lengths)}


@pytest.mark.parametrize("digits", DIGITS)
def test_vectors(r, digits):
    xs = vectors(digits)
    plain = [printing.format_vector(x, digits=digits) for x in xs.values()]
    named = [printing.format_vector(x, range(1, len(x) + 1), digits) for x in xs.values()]
    padded = ["|".join(printing.format_numbers(x, digits, nsmall=2)) for x in xs.values()]
    code = """unname(c(
        sapply(xs, function(x) lines(print(x, digits = d))),
        sapply(xs, function(x) lines(print(setNames(x, seq_along(x)), digits = d))),
        sapply(xs, function(x) paste(format(x, digits = d, nsmall = 2), collapse = "|"))))"""
    assert plain + named + padded == list(r.eval(LINES + code, xs=xs, d=digits))


@pytest.mark.parametrize("digits", DIGITS)
@pytest.mark.parametrize("rows", [1, 9])
def test_matrices(r, digits, rows):
    matrix = np.column_stack(list(vectors(digits + rows, [rows] * 9).values()))
    expected = r.eval(LINES + "lines(print(m, digits = d))", m=matrix, d=digits)
    assert printing.format_matrix(matrix, digits=digits) == expected


@pytest.mark.parametrize("digits", [-2, 0, 1, 2, 5, 12])
def test_rounding_gives_the_same_bits(r, digits):
    x = np.concatenate([AWKWARD, *vectors(digits).values()])
    r.assert_matches(printing.round_decimals(x, digits), "round(x, d)", rtol=0, x=x, d=digits)
    r.assert_matches(printing.signif(x, digits), "signif(x, d)", rtol=0, x=x, d=digits)
    small = x[np.abs(x) < 500]
    r.assert_matches(printing.zapsmall(small, digits), "zapsmall(x, d)", rtol=0, x=small, d=digits)


@pytest.mark.parametrize("digits", range(1, 11))
@pytest.mark.parametrize("p", [[0.0], [0.5, 1e-20], [0.04321, 1.234567e-4, 3.21987e-9, 1e-17, 1.0]])
def test_p_values(r, p, digits):
    expected = r.eval("paste(format.pval(p, digits = d), collapse = '|')", p=p, d=digits)
    assert "|".join(printing.format_pvalues(p, digits)) == expected


@pytest.mark.parametrize("seed", range(16))
def test_tables_of_tests(r, seed):
    draw, digits, rows = random.Random(seed), 3 + seed % 6, ["a", "long name", "c"]
    p = [float(f"{draw.randint(1, 9999)}e-{draw.choice([4, 4, 5, 9, 30])}") for _ in rows]
    table = np.column_stack([*(np.clip(numbers(draw, 3), -1e9, 1e9) for _ in range(3)), p])
    table[2] = np.nan if seed % 3 == 0 else table[2]
    prepare = LINES + "m[is.na(m)] <- NA; dimnames(m) <- list(rows, columns);"

    columns = ["Estimate", "Std. Error", "t value", "Pr(>|t|)"]
    code = prepare + "lines(printCoefmat(m, digits = d))"
    expected = r.eval(code, m=table, rows=rows, columns=columns, d=digits)
    assert printing.format_coefficients(table, rows, columns, digits) == expected

    columns = ["Sum Sq", "Resid. Dev", "F", "Pr(>F)"]
    code = prepare + "lines(stats:::print.anova(as.data.frame(m), digits = d))"
    expected = r.eval(code, m=table, rows=rows, columns=columns, d=digits)
    assert printing.format_anova(table, rows, columns, digits) == expected
