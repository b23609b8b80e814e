import doctest
import re

import pytest

import pyboot as pb
from tests.pages import PAGES, ROOT, blocks, has


def as_case(page):
    needs_r = [pytest.mark.requires_r] * (page.name == "validating.md")
    return pytest.param(page, id=page.name, marks=needs_r)


@pytest.mark.slow
@pytest.mark.filterwarnings(
    "error::DeprecationWarning",
    "error::PendingDeprecationWarning",
    "error::FutureWarning",
    "ignore::DeprecationWarning:matplotlib|pyparsing",  # older matplotlib's own use of pyparsing
)
@pytest.mark.parametrize(
    "page", [as_case(page) for page in sorted({*has("python"), *has("pycon")})]
)
def test_every_block_runs_and_prints_what_the_page_shows(page, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scope = {"__name__": "__main__"}
    for language, code, output in blocks(page):
        if language == "python":
            exec(compile(code, page.name, "exec"), scope)
            printed = capsys.readouterr().out
            assert output is None or printed.split() == output.split()
        elif language == "pycon":
            example = doctest.DocTestParser().get_doctest(code, scope, page.name, None, 0)
            runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE)
            assert not runner.run(example, clear_globs=False).failed, capsys.readouterr().out
            scope = example.globs


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:)([\w./-]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_table_from_r_has_every_public_name():
    table = (ROOT / "docs/r-to-python.md").read_text("utf-8")
    assert set(pb.__all__) - set(re.findall(r"`(\w+)", table)) == set()
