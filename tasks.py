"""The project's tasks, in any shell: ``python tasks.py test``. Each sets up what it needs in .venv.

This file uses the standard library alone, since it runs before anything is installed.
"""

import argparse
import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if sys.platform == "win32" else "bin")
PYTHON = BIN / ("python.exe" if sys.platform == "win32" else "python")
PYTEST = (PYTHON, "-m", "pytest", "-q")
ON_ALL_CORES = ("-n", "auto", "--dist", "loadfile")


def run(*command: str | Path, cwd: Path = ROOT, **variables: str) -> None:
    """Run a command, and end with its status if it fails."""
    # UTF-8 mode gives Windows the encoding of the other systems, in pipes and in files.
    environment = {**os.environ, "OMP_NUM_THREADS": "1", "PYTHONUTF8": "1", **variables}
    if status := subprocess.call(command, cwd=cwd, env=environment):
        sys.exit(status)


def pip_install(*arguments: str) -> None:
    run(PYTHON, "-m", "pip", "install", "--quiet", *arguments)


def is_outdated(stamp: Path, *sources: Path) -> bool:
    """Whether the step that leaves `stamp` has not succeeded since its sources changed."""
    return not stamp.exists() or any(x.stat().st_mtime > stamp.stat().st_mtime for x in sources)


def remove_binaries() -> None:
    for binary in [*ROOT.glob("pyboot/**/*.so"), *ROOT.glob("pyboot/**/*.pyd")]:
        binary.unlink()


def install(*groups: str) -> None:
    """Bring pyboot, its kernels and these dependency groups up to date in .venv."""
    project = ROOT / "pyproject.toml"
    kernels = [x for end in ("kernel.py", ".pxd", ".h") for x in ROOT.glob(f"pyboot/**/*{end}")]
    if is_outdated(VENV / "kernels", project, ROOT / "setup.py", *kernels):
        print("Installing pyboot and compiling its kernels; this takes a few minutes.", flush=True)
        if not PYTHON.exists():
            run(sys.executable, "-m", "venv", VENV)
        pip_install("pip>=25.1")
        remove_binaries()  # a stale one would hide an edited kernel, and survive a failed build
        pip_install("--editable", ".")
        (VENV / "kernels").touch()
    for group in groups:
        if is_outdated(VENV / f"group-{group}", project):
            pip_install("--group", group)
            (VENV / f"group-{group}").touch()


def tests_for_this_platform() -> list[str]:
    """pytest's arguments. Hundreds of cases ask for the last bit of glibc's exp and log."""
    if platform.machine() == "x86_64" and platform.libc_ver()[0] == "glibc":
        return []
    print("Running the portable tests; the whole suite is for x86-64 Linux.", flush=True)
    lines = (ROOT / ".ci/portable-tests.txt").read_text("utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]


def demo() -> None:
    """Run the two worked examples, and save their pictures in figures/"""
    install()
    run(PYTHON, "examples/likelihood.py")
    run(PYTHON, "examples/resampling.py")


def test() -> None:
    """All tests, with R's answers replayed; off x86-64 Linux, the portable ones"""
    install("test")
    run(*PYTEST, *ON_ALL_CORES, "--r-replay", *tests_for_this_platform())


def test_uncompiled() -> None:
    """The quick tests, on a copy without binaries"""
    install("test")
    copy = ROOT / "build/plain"
    shutil.rmtree(copy, ignore_errors=True)
    left_out = shutil.ignore_patterns(".*", "build", "site", "*.egg-info", "*.so", "*.pyd")
    shutil.copytree(ROOT, copy, ignore=left_out)
    check = "import pyboot; assert not pyboot.session_info().compiled"
    run(PYTHON, "-c", check, cwd=copy, PYTHONPATH=str(copy))
    run(*PYTEST, *ON_ALL_CORES, "--r-replay", "-m", "not slow", cwd=copy, PYTHONPATH=str(copy))


def test_live() -> None:
    """Ask real R, and check the recordings"""
    install("test", "r")
    run(*PYTEST, *ON_ALL_CORES, "--r-live", "compat_tests", "pyboot/bridge")


def record() -> None:
    """Record R's answers anew"""
    install("test", "r")
    run(PYTHON, "-c", "import pyboot.bridge; pyboot.bridge.info()")  # delete nothing without R
    for folder in ("compat_tests", "examples"):
        for recording in ROOT.glob(f"{folder}/**/recorded/*.json"):
            recording.unlink()
    run(*PYTEST, "--r-record", cwd=ROOT / "examples/validate_port")  # the plugin's tests use it
    run(*PYTEST, *ON_ALL_CORES, "--r-record", "compat_tests")


def lint() -> None:
    """ruff, strict mypy, and the check of the import layers"""
    install("lint")
    run(BIN / "ruff", "check", ".")
    run(BIN / "ruff", "format", "--check", ".")
    run(BIN / "mypy")
    run(BIN / "lint-imports")


def docs() -> None:
    """Build the manual in site/"""
    install("docs")
    run(BIN / "mkdocs", "build", "--strict", "--quiet", NO_MKDOCS_2_WARNING="1")


def compiled() -> None:
    """Fail unless the kernels are compiled"""
    install()
    fix = "The kernels are not compiled. Install a C compiler, then run: python tasks.py clean"
    run(PYTHON, "-c", f"import sys, pyboot; pyboot.session_info().compiled or sys.exit({fix!r})")


def bench() -> None:
    """R, SciPy and pyboot side by side"""
    compiled()
    install("r")
    run(PYTHON, "-m", "benchmarks")


def release() -> None:
    """Build the sdist and the wheels, and try them; needs bash and micromamba"""
    install("release")
    run("bash", ".ci/release", PATH=f"{BIN}{os.pathsep}{os.environ['PATH']}")


def clean() -> None:
    """Remove all that the other tasks made"""
    for name in (VENV, "build", "dist", "site", "figures", *ROOT.glob("*.egg-info")):
        shutil.rmtree(ROOT / name, ignore_errors=True)
    remove_binaries()


TASKS: dict[str, Callable[[], None]] = {
    task.__name__.replace("_", "-"): task
    for task in (
        demo, test, test_uncompiled, test_live, record, lint, docs, compiled, bench, release, clean
    )
}  # fmt: skip

if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description="\n".join(f"{name:16} {task.__doc__}" for name, task in TASKS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("tasks", nargs="+", choices=TASKS, metavar="task")
    for name in parser.parse_args().tasks:
        TASKS[name]()
