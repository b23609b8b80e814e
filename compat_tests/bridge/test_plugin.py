"""The plugin, through the project in examples/validate_port."""

import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture
def project(pytester, monkeypatch):
    shutil.copytree(ROOT / "examples/validate_port", pytester.path, dirs_exist_ok=True)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")

    class Project:
        recording = pytester.path / "recorded/test_port.json"

        def edit(self, name, old, new):
            path = pytester.path / name
            assert old in path.read_text()
            path.write_text(path.read_text().replace(old, new))

        def run(self, *options):
            result = pytester.runpytest_subprocess("-p", "pyboot.pytest_plugin", *options)
            return result.ret, result.stdout.str()

    return Project()


def test_replay_passes_and_says_that_r_was_not_asked(project):
    code, output = project.run("--r-replay")
    assert code == 0
    assert "Replayed 1 recorded answers and skipped asking R" in output


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("analysis.py", "pb.sd(before)", "np.std(before)", "n against n - 1, with n = 10"),
        ("analysis.R", "R = 199", "R = 299", "stale: the inputs changed"),
        ("test_port.py", '; analyse(sleep)"', '; analyse(sleep[-1, ])"', "the R code changed"),
        ("test_port.py", "seed=2024", "seed=1", "stale: the inputs changed"),
        ("test_port.py", "test_the_port", "test_another", "is not recorded"),
        ("recorded/test_port.json", '"format": 1', '"format": 99', "has format 99"),
    ],
)
def test_replay_fails_and_names_the_cause(project, file, old, new, message):
    project.edit(file, old, new)
    code, output = project.run("--r-replay")
    assert code == 1
    assert message in output


@pytest.mark.requires_r
def test_r_records_what_is_new_and_replaces_only_when_told(project):
    project.recording.unlink()
    assert project.run("--r-live")[0] == 1
    assert project.run()[0] == 0
    project.edit("test_port.py", "seed=2024", "seed=1")
    assert "stale" in project.run()[1]
    assert project.run("--r-record")[0] == 0
    assert project.run("--r-replay")[0] == 0


@pytest.mark.requires_r
def test_live_r_checks_the_recording(project):
    assert project.run("--r-live")[0] == 0
    project.edit("recorded/test_port.json", "[1.58]", "[1.59]")
    assert "Python and R's recording differ at value.gain" in project.run("--r-live")[1]
