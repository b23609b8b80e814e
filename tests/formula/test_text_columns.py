"""A CSV as people save it, read by pandas, gives the clean fit or a message with the cause."""

import io
import re

import numpy as np
import pandas as pd
import pytest

import pyboot as pb

CARS = pb.data("mtcars").reset_index(drop=True)
WEIGHTS = CARS["wt"].tolist()


def with_cell(values, cell):
    return [cell, *map(str, values[1:])]


@pytest.mark.parametrize(
    ("cells", "shown", "cure"),
    [
        ([f"{x}".replace(".", ",") for x in WEIGHTS], "1,513", "decimal="),
        (["0,5", "1", "2", "2"] * 8, "0,5", "decimal="),
        ([f"{x * 1000:,.0f}" for x in WEIGHTS], "1,513", "thousands="),
        ([f"{x * 1000:,.0f}".replace(",", "\u202f") for x in WEIGHTS], "1\u202f513", "thousands="),
        ([f"{x} t" for x in WEIGHTS], "1.513 t", "Remove the unit"),
        ([f"{x:g}kg" for x in CARS["gear"]], "3kg", "Remove the unit"),
        ([f"${x}" for x in WEIGHTS], "$1.513", "Remove the unit"),
        ([f"{x:g}%" for x in CARS["hp"]], "105%", "Remove the unit"),
        (with_cell(WEIGHTS, "−2.6"), "−2.6", "minus sign"),
        (with_cell(WEIGHTS, "(2.6)"), "(2.6)", "minus sign"),
        (with_cell(WEIGHTS, "2.6-"), "2.6-", "minus sign"),
        (with_cell(WEIGHTS, "２.６"), "２.６", "plain digits"),
        (with_cell(WEIGHTS, "about 3"), "about 3", "Correct that cell"),
        (with_cell(CARS["hp"].astype(int).tolist(), "<50"), "<50", "Correct that cell"),
        (with_cell(WEIGHTS, "."), ".", "na_values="),
        (with_cell(CARS["cyl"].astype(int).tolist(), "."), ".", "na_values="),
        (with_cell(CARS["cyl"].tolist(), "n/a"), "n/a", "na_values="),
        (with_cell(CARS["am"].tolist(), "#DIV/0!"), "#DIV/0!", "na_values="),
        (list(map(str, WEIGHTS)), "1.513", "to_numeric"),
    ],
)
def test_numbers_held_as_text_are_refused(cells, shown, cure):
    d, message = CARS.assign(x=cells), rf"{re.escape(repr(shown))}.*{cure}"
    for formula in "mpg ~ x", "mpg ~ hp:x", "x ~ hp", "mpg ~ log(x)":
        with pytest.raises(pb.PybootError, match=message):
            pb.lm(formula, d)
    assert pb.model_matrix("~ factor(x)", d).shape[1] == len(set(cells))
    assert pb.model_matrix("~ x", d.astype({"x": "category"})).shape[1] == len(set(cells))


def test_the_offending_cell_may_lie_in_a_row_that_is_dropped():
    d = CARS.assign(x=["-", *["4", "6"] * 15, "8"], wt=[np.nan, *WEIGHTS[1:]])
    for formula in "mpg ~ wt + x", "x ~ wt":
        with pytest.raises(pb.PybootError, match="such as '-'"):
            pb.lm(formula, d)


def test_every_model_refuses_them():
    d = pb.data("Grunfeld").assign(x=lambda d: d["value"].astype(str) + " $")
    for fit in pb.lm, pb.glm, pb.rlm, pb.plm, pb.model_matrix:
        with pytest.raises(pb.PybootError, match=r"x seems to hold numbers.*factor\(x\)"):
            fit("inv ~ x", data=d)


@pytest.mark.parametrize(
    "levels",
    [
        ["4", "6", "8"],
        ["0.5", "1.0", "2.0"],
        ["0", "1", "2", "3+"],
        ["2", "4", "more"],
        ["1st", "2nd", "3rd"],
        ["1a", "1b", "2a"],
        ["1980s", "1990s"],
        ["18-24", "25-34", "65+"],
        ["1 low", "2 medium", "3 high"],
        ["control", "placebo", "5 mg", "10 mg"],
        ["2020-01-01", "01.02.2020", "12:30"],
        [str(year) for year in range(1990, 2020)],
        [f"S{k}" for k in range(30)],
    ],
)
def test_labels_stay_factors(levels):
    assert pb.model_matrix("~ g", {"g": levels * 2}).shape[1] == len(levels)


def test_the_groups_of_a_test_and_text_made_by_the_formula_are_labels():
    d = CARS.assign(dose=np.where(CARS["am"], "5 mg", "10 mg"))
    assert pb.t_test("mpg ~ dose", d).p_value == pb.t_test("mpg ~ am", d).p_value
    assert pb.model_matrix("~ as.character(wt)", d).shape[1] == 29


@pytest.mark.parametrize(
    "twin",
    ["ZÜRICH", " Zürich", "Zürich\xa0", "Zu\u0308rich", "Ｚürich", "Zürich.", "Zürich\u200b"],
)
def test_one_label_in_two_spellings_is_named(twin):
    d = CARS.assign(g=[twin, *["Zürich"] * 15, *["Bern"] * 16])
    for call in (
        lambda: pb.lm("mpg ~ g", d),
        lambda: pb.glm("mpg ~ factor(g)", data=d),
        lambda: pb.lm("mpg ~ g", d.astype({"g": "category"})),
        lambda: pb.kruskal_test("mpg ~ g", d),
        lambda: pb.lm("mpg ~ wt", d, subset="g == 'Zürich'"),
        lambda: pb.lm("mpg ~ I(g %in% 'Zürich')", d),
    ):
        with pytest.warns(pb.PybootWarning, match="differ only in case.*'Zürich'") as caught:
            call()
        assert len(caught) == 1
    assert pb.nobs(pb.lm("mpg ~ wt", d, subset="g == 'Bern'")) == 16


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("mpg;wt\n21;2.6\n", "sep=';'"),
        ("mpg\twt\n21\t2.6\n", r"sep='\\t'"),
        ("Cars,,\nmpg,wt,hp\n21,2.6,110\n", "'Cars'.*skiprows="),
        ("mpg,wt\n21,\n,\n", "missing value in wt"),
    ],
)
def test_a_file_read_with_the_wrong_settings(text, message):
    with pytest.raises(pb.PybootError, match=message):
        pb.lm("mpg ~ wt", pd.read_csv(io.StringIO(text)))


@pytest.mark.parametrize("ordered", [False, True])
def test_an_arrow_dictionary_keeps_its_order(ordered):
    arrow = pytest.importorskip("pyarrow")
    size = pd.Categorical(["S", "L", None, "M"] * 8, ["S", "M", "L"], ordered=ordered)
    d = CARS.assign(size=size)
    table = arrow.Table.from_pandas(d)
    held = arrow.concat_tables([table[:9], table[9:]]).to_pandas(types_mapper=pd.ArrowDtype)
    for data in held, {"mpg": d["mpg"], "size": table["size"]}:
        assert str(pb.coef(pb.lm("mpg ~ size", data))) == str(pb.coef(pb.lm("mpg ~ size", d)))


@pytest.mark.parametrize("form", ["{} sq ft", "Rs. {}", '="{}"', "{}*", "<{}", "{} ± 0.2"])
def test_distinct_numbers_in_any_dress_are_refused(form):
    with pytest.raises(pb.PybootError, match=r"seems to hold numbers.*str\.extract"):
        pb.lm("mpg ~ x", CARS.assign(x=list(map(form.format, WEIGHTS))))


@pytest.mark.parametrize(
    "cells", [["36 months", "60 months"] * 16, [f"P{k % 25}" for k in range(32)]]
)
def test_two_amounts_and_identifiers_are_labels(cells):
    assert len(pb.coef(pb.lm("mpg ~ x", CARS.assign(x=cells)))) == len(set(cells))
