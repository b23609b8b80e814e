"""Start the embedded R once, or say what is missing and how to get it."""

from __future__ import annotations

import functools
import importlib.resources
import importlib.util
import logging
import subprocess
import sys
from pathlib import Path
from typing import Any

from pyboot.bridge import hints
from pyboot.core.errors import PybootValueError, PybootWarning

_START_R = "import rpy2.rinterface as r; r.initr(); r.evalr('loadNamespace(\"stats\")')"


class RError(PybootValueError):
    """R stopped with an error; the message is R's."""


class RWarning(PybootWarning):
    """R gave a warning; the message is R's."""


class RUnavailableError(PybootValueError):
    """R, rpy2 or an R package is missing; the message gives the command that fixes it."""


def missing_package(package: str) -> RUnavailableError:
    """The error for an R package that is not installed."""
    fix = hints.get_r_package(package)
    return RUnavailableError(f"The R package {package!r} is not installed. Install it with: {fix}")


@functools.cache
def obstacle() -> str | None:
    """Why R cannot be used from here, with the fix; None if it can."""
    if "rpy2.rinterface" in sys.modules:
        return None
    if importlib.util.find_spec("rpy2") is None:
        fix = f"With R on the PATH, run: {hints.GET_RPY2} (pyboot's extra 'r')."
        return f"rpy2 is not installed. {fix}"
    try:
        from rpy2.situation import get_r_home
    except ImportError as error:
        return f"rpy2 cannot be imported ({error}). Run: {hints.GET_RPY2} --force-reinstall"
    logging.getLogger("rpy2").addHandler(logging.NullHandler())  # our own messages say more
    home = get_r_home()
    if home is None or not any(Path(home, "bin").glob("Rscript*")):
        where = "on the PATH" if home is None else f"at R_HOME={home}"
        return f"R was not found {where}. Install it, for instance with: {hints.get_r()}"
    cause = _failure_to_start()
    if cause is None:
        return None
    return (
        f"The installed rpy2 does not fit the R at {home} ({cause}). {hints.find_libraries(home)} "
        "An R before 4.5 needs: "
        "pip install rpy2==3.6.6 rpy2-rinterface==3.6.5. Otherwise rebuild rpy2: "
        "pip install --force-reinstall --no-cache-dir --no-binary rpy2-rinterface rpy2"
    )


def _failure_to_start() -> str | None:
    # An rpy2 that does not fit R can crash the process that loads it, so try it in another first.
    command = [sys.executable, "-c", _START_R]
    trial = subprocess.run(command, capture_output=True, errors="replace")
    if trial.returncode != 0:
        return (trial.stderr.strip().splitlines() or [f"exit code {trial.returncode}"])[-1]
    try:  # here R can still clash with a system library that pandas has loaded
        importlib.import_module("rpy2.rinterface")
    except Exception as error:  # an OSError or one of cffi's, seldom an ImportError
        return f"{type(error).__name__}: {error}"
    return None


@functools.cache
def helpers() -> Any:
    """R's environment with the functions of ``helpers.R``. Starts R."""
    problem = obstacle()
    if problem is not None:
        raise RUnavailableError(problem)
    from rpy2 import rinterface

    rinterface.initr(interactive=False)
    scope = rinterface.baseenv["new.env"](parent=rinterface.baseenv)
    source = importlib.resources.files(__package__).joinpath("helpers.R")
    rinterface.evalr(source.read_text(encoding="utf-8"), envir=scope)
    return scope


def available() -> bool:
    """Whether R can be called from here. `info` says why not.

    Examples
    --------
    >>> pb.bridge.available()
    True
    """
    return obstacle() is None
