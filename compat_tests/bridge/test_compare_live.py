"""``pyboot compare`` with R itself: scripts that misbehave, large values, and recording."""

import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import pyboot as pb
from pyboot.bridge.recording import Recorder

pytestmark = [pytest.mark.requires_r, pytest.mark.slow]
IMPORTS = "import numpy as np, pyboot as pb\n"


@pytest.fixture
def compare(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(r_code, python_code, **options):
        Path("lab.R").write_text(r_code, encoding="utf-8")
        Path("lab.py").write_text(IMPORTS + python_code, encoding="utf-8")
        return pb.bridge.compare("lab.R", "lab.py", progress=False, **options)

    return run


@pytest.mark.parametrize(
    ("last_line", "message"),
    [
        ("stop('no such café')", "no such café"),
        ("readline('Go on?')", "waits for input"),
        ("readLines(file('stdin'))", "waits for input"),
        ("n <- scan()", "waits for input"),
        ("quit(status = 3)", "status 3"),
        ("Sys.sleep(600)", "timeout"),
    ],
)
def test_an_r_script_that_stops_is_compared_as_far_as_it_ran(compare, last_line, message):
    timeout = 5 if message == "timeout" else None
    result = compare(f"x <- rnorm(4)\n{last_line}", "x = pb.rnorm(4); pb.runif(1)", timeout=timeout)
    assert (result.status, result.draws, result.variables) == (2, 4, 1), result
    assert "lab.R:2" in result.report
    assert message in result.report


def test_counts_in_open_ended_classes_are_compared(compare):
    script = "x <- rpois(50, 5)\nprint(table(cut(x, c(0, 4, 6, Inf))))"
    port = "import pandas as pd\nx = pb.rpois(50, 5)\n"
    port += "pb.print(pd.cut(x, [0, 4, 6, np.inf], right={}).value_counts())"
    assert [compare(script, port.format(right)).status for right in (True, False)] == [0, 1]


def test_a_short_figure_is_not_taken_from_the_next_statement(compare):
    script = "print(c(17.3, 21.4))\nprint(c(2.215, 21.4))"
    port = "print({}, 21.43)\nprint(2.215, 21.4)"
    assert [compare(script, port.format(lower)).status for lower in (17.31, 16.85)] == [0, 1]


def test_syntax_errors_are_reported_at_their_lines(compare):
    result = compare("x <- 1\ny <- )", "x = 1\ny = )")
    assert result.status == 2
    assert "lab.R:2" in result.report
    assert "lab.py:3" in result.report


def test_a_script_may_clear_its_workspace_mask_base_functions_and_divert_its_output(compare):
    script = """rm(list = ls(all.names = TRUE)); c <- 2; paste <- function(...) stop()
        sink(tempfile()); print(9.87654); sink(); closeAllConnections()
        x <- do.call(rnorm, list(3)); plot(x); sum(x); quit()"""
    result = compare(script, "c = 2; x = pb.rnorm(3); print(x.sum())", seed=5)
    assert (result.status, result.draws, result.variables, result.printed) == (0, 3, 2, 1), result
    assert not list(Path().glob("*.pdf"))


def test_nothing_in_common_is_no_agreement(compare):
    result = compare("a <- sqrt(2)", "print('hello')")
    assert result.status == 2
    assert result.unmatched == ("lab.R:1: a",)


def test_equal_settings_alone_are_no_agreement(compare):
    assert compare("n <- 10\nmean(sqrt(1:n))", "n = 10").status == 2


def test_the_fixture_records_once_and_then_refuses_a_changed_script(compare):
    compare("x <- scan(text = '1.2345 2')", "x = np.array([1.2345, 2])")
    with pytest.raises(AssertionError, match="does not exist"):
        Recorder("test", {}, live=True, may_add=False).assert_scripts_match("lab.R", "lab.py")
    assert Recorder("test", {}, live=True).assert_scripts_match("lab.R", "lab.py")
    Path("lab.R").write_text("x <- c(1.2345, 2)")
    with pytest.raises(AssertionError, match="has changed"):
        Recorder("test", {}, live=True).assert_scripts_match("lab.R", "lab.py")
    assert Recorder("test", {}, live=True, overwrite=True).assert_scripts_match("lab.R", "lab.py")


def test_a_column_is_not_excused_by_another(compare):
    result = compare(
        "d <- data.frame(x = rnorm(9), y = rexp(9))\nm <- mean(d$x)",
        "import pandas as pd\nd = pd.DataFrame({'x': pb.rnorm(9), 'y': pb.rexp(9, 2)})\n"
        "m = pb.mean(d['x'])",
    )
    assert [x.python_place for x in result.differences] == ["lab.py:3"], result


def test_a_known_mistake_is_reported_though_it_cancels(compare):
    result = compare(
        "x <- rnorm(9)\nv <- c(var(x), var(x^2))\nratio <- v[1] / v[2]",
        "x = pb.rnorm(9)\nv = np.array([np.var(x), np.var(x**2)])\nratio = v[0] / v[1]",
    )
    assert [x.python_place for x in result.differences] == ["lab.py:3"], result


def test_a_mistake_is_not_blamed_on_an_earlier_extra_variable(compare):
    result = compare(
        "walk <- cumsum(sample(c(-1, 1), 100, TRUE))\nsd(diff(walk))",
        "steps = pb.sample([-1, 1], 100, True)\nprint(steps[1:].std())",
    )
    assert [x.python_place for x in result.differences] == ["lab.py:3"], result


def test_another_selection_under_one_name_is_a_difference(compare):
    result = compare(
        "x <- sort(rnorm(30))\nlow <- x[x < 0]\nlength(low)\nlow[1:2]",
        "x = np.sort(pb.rnorm(30))\nlow = x[x < 1]\nprint(len(low), low[:2])",
    )
    assert [x.python_place for x in result.differences] == ["lab.py:3"], result


def test_one_value_in_a_million_is_seen_and_the_recording_stays_small(compare):
    result = compare(
        "x <- rnorm(1e6); x[123457] <- 0", "x = pb.rnorm(10**6); x[123457] = 0", record=True
    )
    assert result.status == 1, result
    assert Path("lab.R.json").stat().st_size < 30_000


def test_an_equal_p_value_does_not_excuse_other_replicates(compare):
    result = compare(
        "t <- rnorm(50)^2\ncat('p:', mean(t > 99))",
        "t = abs(pb.rnorm(50))\nprint('p:', pb.mean(t > 99))",
    )
    assert [x.python_place for x in result.differences] == ["lab.py:2"], result


@pytest.mark.parametrize(
    ("r_code", "python_code", "status"),
    [
        ("p <- 112 / 2000", "p = 111 / 2000", 1),
        ("cat('p:', 112 / 2000)", "print('p:', 111 / 2000)", 1),
        ("cat('p:', round(111.2 / 2000, 3))", "print('p:', 111.2 / 2000)", 0),
    ],
)
def test_a_short_figure_passes_as_rounded_only_if_it_was(compare, r_code, python_code, status):
    assert compare(r_code, python_code).status == status


def test_a_documented_difference_is_reported_as_one(compare):
    result = compare(
        "area <- integrate(dnorm, Inf, 0)$value\ncat('Twice:', 2.1 * area)",
        "area = pb.integrate(pb.dnorm, np.inf, 0).value\nprint('Twice:', 2.1 * area)",
    )
    assert not result.differences, result
    assert result.documented
    assert "RDifferenceWarning" in result.report


def test_a_recording_is_refused_once_its_data_change(compare):
    Path("d.csv").write_text("x\n1.25\n2.5\n")
    scripts = "x <- read.csv('d.csv')$x", "x = np.loadtxt('d.csv', skiprows=1)"
    assert compare(*scripts, record=True)
    assert json.loads(Path("lab.R.json").read_text())["format"] == 1
    assert compare(*scripts, replay=True)
    Path("d.csv").write_text("x\n1.25\n3.5\n")
    with pytest.raises(pb.PybootError, match=r"d\.csv has changed"):
        compare(*scripts, replay=True)


def test_a_run_that_fails_is_not_recorded(compare):
    with pytest.raises(pb.bridge.RError, match="Nothing was recorded"):
        compare("stop('no')", "x = 1", record=True)
    assert not Path("lab.R.json").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_ends_the_script(tmp_path):
    (tmp_path / "lab.R").write_text(
        "repeat { cat('.', file = 'alive', append = TRUE); Sys.sleep(0.02) }"
    )
    (tmp_path / "lab.py").write_text("x = 1")
    command = [sys.executable, "-m", "pyboot", "compare", "lab.R", "lab.py", "--timeout", "60"]

    def hear_ctrl_c():  # a test run in the background has it switched off
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(command, cwd=tmp_path, preexec_fn=hear_ctrl_c) as process:
        while not (tmp_path / "alive").exists() and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
    assert process.returncode == 130
    size = (tmp_path / "alive").stat().st_size
    time.sleep(0.3)
    assert (tmp_path / "alive").stat().st_size == size
