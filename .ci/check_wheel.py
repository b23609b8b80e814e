"""Check an installed pyboot, from a folder that has the README and the tests but not the package.

With --uncompiled, expect no compiled kernels, and run the README's example alone.
"""

import contextlib
import io
import os
import re
import subprocess
import sys
from pathlib import Path

import pyboot

# R's recorded answers that do not hang on the last bit of the platform's exp and log.
PORTABLE_TESTS = [
    "compat_tests/test_any_platform.py",
    "compat_tests/rng/test_sampling.py",
    "compat_tests/resampling/test_boot.py",
    "compat_tests/intervals/test_ties.py",
]

expects_compiled = "--uncompiled" not in sys.argv
assert "site-packages" in pyboot.__file__, f"{pyboot.__file__} is not the installed package"
assert pyboot.session_info().compiled is expects_compiled

blocks = r"^```python\n(.*?)^```$.*?^```text\n(.*?)^```$"
example, shown = re.search(blocks, Path("README.md").read_text("utf-8"), re.S | re.M).groups()
with contextlib.redirect_stdout(io.StringIO()) as printed:
    exec(example, {})
assert printed.getvalue().split() == shown.split(), printed.getvalue()

if expects_compiled:
    pytest = [sys.executable, "-m", "pytest", "-q", "--r-replay", "-m", "not slow"]
    sys.exit(subprocess.call([*pytest, *PORTABLE_TESTS], env={**os.environ, "PYTHONUTF8": "1"}))
