"""Functions of R that we lack answer with what to use, from the table that the manual shows."""

import re
from pathlib import Path

import pytest

import pyboot as pb
from pyboot.core.absent import TABLE, as_markdown


def test_an_absent_function_says_what_to_use_and_whether_the_digits_are_rs():
    with pytest.raises(AttributeError, match=r"Use `pb.optim`.*close, but not the same"):
        pb.nlm  # noqa: B018
    with pytest.raises(AttributeError, match="NegativeBinomial"):
        pb.glm_nb  # noqa: B018
    with pytest.raises(AttributeError, match="Did you mean 'boot_ci'"):
        pb.bootci  # noqa: B018


def test_no_absent_name_exists():
    names = [name for row in TABLE for name in row.names.replace(".", "_").split()]
    assert len(names) == len(set(names))
    assert set(names) & set(dir(pb)) == set()


def test_what_the_table_recommends_exists():
    assert set(re.findall(r"pb\.(\w+)", as_markdown())) - set(dir(pb)) == set()


def test_the_manual_shows_the_table():
    page = Path(__file__).parents[2] / "docs" / "r-to-python.md"
    assert as_markdown() in page.read_text("utf-8")
