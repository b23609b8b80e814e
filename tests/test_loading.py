"""Kernels are all compiled or none, and a wrong stream never draws."""

import os
import shutil
import subprocess
import sys
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

import pytest

import pyboot as pb

DRAW = (
    "import pyboot as pb; pb.set_seed(123); print(round(pb.runif(), 6), pb.session_info().compiled)"
)


@pytest.fixture
def package(tmp_path):
    return shutil.copytree(Path(pb.__file__).parent, tmp_path / "pyboot")


def draw_with(package, **variables):
    return subprocess.run(
        [sys.executable, "-c", DRAW],
        cwd=package.parent,
        env=os.environ | variables,
        capture_output=True,
        text=True,
    )


@pytest.mark.slow
@pytest.mark.skipif(not pb.session_info().compiled, reason="the kernels are not compiled")
def test_one_missing_binary_leaves_all_kernels_uncompiled(package):
    for suffix in EXTENSION_SUFFIXES:
        (package / "rng" / f"sampler_kernel{suffix}").unlink(missing_ok=True)
    assert draw_with(package).stdout.split() == ["0.287578", "False"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("(joined >> 1) ^", "((joined >> 1) | (joined & 0x80000000)) ^"),  # a signed shift
        ("1403580 * first", "(1403580 * first & WORD_MASK)"),  # products in 32 bits
        ("(value << 16) | chunk", "((value << 16) | chunk) & WORD_MASK"),
    ],
)
def test_a_stream_with_wrong_arithmetic_does_not_load(package, right, wrong):
    source = package / "rng" / "stream_kernel.py"
    source.write_text(source.read_text().replace(right, wrong))
    outcome = draw_with(package, PYBOOT_UNCOMPILED="1")
    assert outcome.stdout == ""
    assert "ImportError: pyboot's random stream was compiled wrongly" in outcome.stderr


def test_only_code_with_a_software_twin_uses_the_processors_long_double():
    sources = Path(pb.__file__).parent.rglob("*.py")
    users = {path.stem for path in sources if "longdouble" in path.read_text("utf-8")}
    assert users == {"extended", "sampling_kernel", "sums_kernel", "sums_numpy"}
