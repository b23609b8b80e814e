"""``pyboot compare`` finds no difference in the courses and the lessons."""

from pathlib import Path

import pytest

from pyboot.bridge.scripts.sources import read_script
from pyboot.bridge.scripts.stored import read_recording

EXAMPLES = Path(__file__).parents[2] / "examples"
SCRIPTS = [*EXAMPLES.glob("*.R"), *EXAMPLES.glob("lessons/*.R")]


@pytest.mark.parametrize("script", sorted(SCRIPTS), ids=lambda script: script.stem)
def test_the_recording_is_of_this_script(script):
    assert read_recording(read_script(script, "R"), seed=1).steps


@pytest.mark.slow
@pytest.mark.requires_r  # without R, test_courses.py and test_lessons.py run these ports
@pytest.mark.parametrize("script", sorted(SCRIPTS), ids=lambda script: script.stem)
def test_the_port_agrees(r, script, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # the courses save pictures
    result = r.assert_scripts_match(script, script.with_suffix(".py"))
    assert min(result.variables, result.printed) >= 5
    assert result.draws >= 5 or script.stem == "panel"  # which lists all signs, and draws none
    # R's optim stops short in a few of that course's replicates, where pyboot goes on and warns.
    assert not result.documented or script.stem == "likelihood"
