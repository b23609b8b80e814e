"""The example notebook runs in a real kernel, and shows its results as tables and pictures."""

import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOK = Path(__file__).parents[1] / "examples" / "bootstrap.ipynb"
ADDED = {
    "label": 'pb.boot([1.0, 2, 4], lambda d, i: {"<b>x</b>": pb.mean(d[i])}, R=9)',
    "long": "pb.density([1.0, 2, 4])",
}
PROGRESS_BAR = re.compile(r" *\d+%\|.*replicates(/s)?\] *")

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def cells(tmp_path_factory):
    """The code cells after a run, by their ids."""
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    notebook.cells += [nbformat.v4.new_code_cell(code, id=name) for name, code in ADDED.items()]
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("MPLBACKEND")  # the tests' backend would keep pictures out of the notebook
        patch.setenv("IPYTHONDIR", str(tmp_path_factory.mktemp("ipython")))
        NotebookClient(notebook, timeout=600).execute()
    return {cell.id: cell for cell in notebook.cells if cell.cell_type == "code"}


def shown(cell, kind):
    return [output.data[kind] for output in cell.outputs if kind in output.get("data", {})]


def error_stream(cell):
    text = "".join(output.text for output in cell.outputs if output.get("name") == "stderr")
    return [line for line in text.splitlines() if line.strip()]


def test_it_is_stored_without_outputs():
    assert not any(cell.get("outputs") for cell in nbformat.read(NOTEBOOK, as_version=4).cells)


@pytest.mark.parametrize("name", ["boot", "boot-ci", "summary", "confint", "fitdistr", "long-run"])
def test_a_result_is_a_table(cells, name):
    (page,) = shown(cells[name], "text/html")
    assert page.count("<table") == 1


def test_a_summary_keeps_what_its_table_lacks(cells):
    assert "R-squared" in shown(cells["summary"], "text/html")[0]


def test_a_long_table_is_cut_short(cells):
    assert shown(cells["long"], "text/html")[0].count("<tr") < 70


def test_a_label_stays_text(cells):
    (page,) = shown(cells["label"], "text/html")
    assert "&lt;b&gt;x&lt;/b&gt;" in page
    assert "<b>" not in page


@pytest.mark.parametrize("name", ["plot-boot", "pairs", "plot-fit"])
def test_a_picture_appears_once(cells, name):
    assert len(shown(cells[name], "image/png")) == 1


def test_the_long_run_shows_its_progress(cells):
    assert error_stream(cells["long-run"])[-1].startswith("100%|")


def test_no_cell_warns(cells):
    lines = [line for cell in cells.values() for line in error_stream(cell)]
    assert [line for line in lines if not PROGRESS_BAR.fullmatch(line)] == []
