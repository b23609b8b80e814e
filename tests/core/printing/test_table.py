import pickle

import pandas as pd
import pytest

import pyboot as pb
from pyboot.core.printing.labelled import LabelledMatrix
from pyboot.core.printing.table import AnovaTable


@pytest.fixture
def table():
    values = [[1, 20.5, 0.01], [8, 3.25, float("nan")]]
    return AnovaTable(values, ["<b>", "Residuals"], ["Df", "Sum Sq", "Pr(>F)"], "Response: <y>")


def test_prints_as_r_does_after_pickling(table):
    assert str(table).splitlines()[:3] == [
        "Response: <y>",
        "          Df Sum Sq Pr(>F)",
        "<b>        1  20.50   0.01 **",
    ]
    assert str(pickle.loads(pickle.dumps(table))) == str(table)


def test_derived_tables_are_plain(table):
    for derived in (table.iloc[:1], table[["Df"]], table * 2, table.T):
        assert type(derived) is LabelledMatrix


def test_a_changed_table_loses_its_heading(table):
    table["note"] = "text"
    assert str(table) == str(pd.DataFrame(table))


def test_tidy_uses_brooms_names(table):
    assert list(pb.tidy(table).columns) == ["term", "df", "sumsq", "p.value"]


def test_html_escapes_labels(table):
    assert "<b>" not in table._repr_html_()
    assert "Response: &lt;y&gt;" in table._repr_html_()


def test_html_has_rs_digits_and_the_print_out():
    page = AnovaTable([[1, 1 / 3]], ["a$b$"], ["Df", "Sum Sq"])._repr_html_()
    assert all(
        words in page for words in ("<td>0.3333333</td>", "Full print-out", "mathjax_ignore")
    )
