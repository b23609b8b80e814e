import os
import subprocess
import sys

import pytest

PROBE = """
import pyboot as pb
assert not pb.bridge.available()
try:
    pb.bridge.eval("1")
except pb.bridge.RUnavailableError as error:
    print(error)
"""

CLASHES_WITH_PANDAS = """
import sys
initr = evalr = lambda *_: None
if "pandas" in sys.modules:
    raise OSError("cannot load library")
"""


def message_with(tmp_path, setup):
    code = f"import sys; sys.path.insert(0, {str(tmp_path)!r})\n{setup}\n{PROBE}"
    return subprocess.check_output([sys.executable, "-c", code], text=True)


def test_without_rpy2(tmp_path):
    assert 'pip install "rpy2' in message_with(tmp_path, "sys.modules['rpy2'] = None")


@pytest.mark.parametrize(
    ("has_r", "rinterface", "expected"),
    [
        (False, "", "R was not found"),
        (True, "raise OSError('undefined symbol')", "does not fit the R"),
        (True, "import os; os._exit(139)", "exit code 139"),
        (True, CLASHES_WITH_PANDAS, "An R from conda needs"),
    ],
)
def test_with_a_stand_in_for_rpy2(tmp_path, monkeypatch, has_r, rinterface, expected):
    package = tmp_path / "rpy2"
    package.mkdir()
    (package / "__init__.py").touch()
    (package / "situation.py").write_text(f"def get_r_home(): return {str(tmp_path)!r}")
    (package / "rinterface.py").write_text(rinterface)
    if has_r:
        (tmp_path / "bin").mkdir()
        (tmp_path / "bin/Rscript").touch()
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    assert expected in message_with(tmp_path, "")
