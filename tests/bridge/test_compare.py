"""``pyboot compare`` without R: reading scripts, replaying recordings, and ports that fail."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import pyboot as pb
from pyboot.__main__ import main
from pyboot.bridge.recording import Recorder
from pyboot.bridge.scripts.sources import read_script

PORTS = Path(__file__).parents[2] / "compat_tests" / "bridge" / "ports"
OPENING = "import pyboot as pb\npb.set_seed(3)\nwarm_up = pb.runif(3)\n"


@pytest.fixture
def lab(tmp_path, monkeypatch):
    """A folder as a student gets it, on a computer with no R."""
    shutil.copy(PORTS / "basics.R", tmp_path / "lab.R")
    shutil.copy(PORTS / "basics.R.json", tmp_path / "lab.R.json")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("R_HOME", raising=False)

    def with_port(code, name="lab.py"):
        Path(name).write_text(code)
        return ["compare", "lab.R", name]

    return with_port


def test_the_report_of_a_dropped_draw(lab, capsys):
    port = "import pyboot as pb\npb.set_seed(3)\nn = 12\ny = 1 + pb.rexp(n)\n"
    assert main(lab(port)) == 1
    assert capsys.readouterr().out.splitlines()[:5] == [
        "The random streams part here:",
        "  lab.R:5   warm.up <- runif(3)  3 draws",
        "  lab.py:4  y = 1 + pb.rexp(n)   follows without them",
        "Port every draw, even one whose value is never used.",
        "Before that, 0 draws, 1 variable and 0 printed numbers agree.",
    ]


@pytest.mark.parametrize(
    ("last_line", "message"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("input('Go on?')", "waits for input"),
        ("import sys; sys.stdin.readline()", "waits for input"),
        ("raise SystemExit(3)", "exits with 3"),
        ("import os; os._exit(9)", "ends with status 9"),
    ],
)
def test_a_port_that_stops_is_reported_at_its_line(lab, capsys, last_line, message):
    assert main(lab(OPENING + last_line)) == 2
    report = capsys.readouterr().out
    assert f"lab.py:4  {last_line}" in report
    assert message in report
    assert "In what ran, 3 draws" in report


@pytest.mark.slow
def test_a_timeout_ends_the_port_and_progress_goes_to_standard_error(lab, capsys):
    assert main([*lab(OPENING + "import time\ntime.sleep(600)"), "--timeout", "6"]) == 2
    report, progress = capsys.readouterr()
    assert "lab.py:5" in report
    assert "timeout of 6 seconds" in report
    assert "Running lab.py" in progress


def test_the_fixture_fails_with_the_report(lab):
    lab(OPENING.replace("runif(3)", "runif(4)"))
    r = Recorder("test", {}, live=False)
    with pytest.raises(AssertionError, match=r"lab\.py:3 +warm_up"):
        r.assert_scripts_match("lab.R", "lab.py")
    assert r.replayed == 1


def test_a_notebook_is_reported_by_cell(lab, capsys):
    sources = ["# Lab", "%matplotlib inline\n" + OPENING, "n = 12\ny = 2 + pb.rexp(n)\ny"]
    kinds = ["markdown", "code", "code"]
    cells = [{"cell_type": k, "source": s} for k, s in zip(kinds, sources, strict=True)]
    assert main(lab(json.dumps({"cells": cells}), "lab.ipynb")) == 1
    assert "lab.ipynb:cell 3:2  y = 2 + pb.rexp(n)" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("lab.R", "runif(3)", "runif(4)", "lab.R has changed since it was recorded"),
        ("lab.R.json", '"format": 1', '"format": 2', "Upgrade pyboot"),
        ("lab.R.json", '"seed": 1', '"seed": 7', "recorded with --seed 7, not 1"),
        ("lab.R.json", '"steps"', '"other"', "cannot be read"),
        ("lab.R.json", "]}", "", "cannot be read"),
    ],
)
def test_a_recording_that_does_not_fit_is_refused(lab, capsys, file, old, new, message):
    Path(file).write_text(Path(file).read_text().replace(old, new))
    assert main(lab(OPENING)) == 2
    assert message in capsys.readouterr().out


def test_a_recording_is_strict_json_and_outlives_other_line_ends(lab):
    json.loads((PORTS / "renamed.R.json").read_text(), parse_constant=pytest.fail)
    before = read_script("lab.R", "R").digest()
    Path("lab.R").write_bytes(Path("lab.R").read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    assert read_script("lab.R", "R").digest() == before


def test_with_neither_r_nor_a_recording_it_says_how_to_get_one(lab):
    lab(OPENING)
    Path("lab.R.json").unlink()
    with pytest.raises(pb.bridge.RUnavailableError, match=r"--record lab\.R"):
        pb.bridge.compare("lab.R", "lab.py")


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        (("lab.py", "lab.R"), {}, "Name the R script, then its port"),
        (("lab.R", "absent.py"), {}, "absent.py cannot be read"),
        (("lab.R", 3), {}, "port must be the path of a file"),
        (("lab.R", "lab.py"), {"seed": 1.5}, "seed must be a whole number"),
        (("lab.R", "lab.py"), {"timeout": 0}, "timeout must be a positive"),
        (("lab.R", "lab.py"), {"record": True, "replay": True}, "Give one of them"),
    ],
)
def test_bad_input(lab, files, options, message):
    lab(OPENING)
    with pytest.raises(pb.PybootError, match=message):
        pb.bridge.compare(*files, **options)


def test_a_document_keeps_its_line_numbers_and_runs_only_what_knitr_would():
    lines = read_script(PORTS / "report.Rmd", "R").lines
    text = (PORTS / "report.Rmd").read_text().splitlines()
    assert lines[text.index("set.seed(8)")] == "set.seed(8)"
    assert "100 * coverage[1]" in lines
    assert not {"runif(1000)", "Does the normal interval cover?"} & set(lines)


def test_python_dash_m_runs_the_command():
    run = subprocess.run([sys.executable, "-m", "pyboot", "compare", "-h"], capture_output=True)
    assert run.returncode == 0
    assert b"--record" in run.stdout
