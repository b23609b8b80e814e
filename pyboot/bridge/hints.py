"""The commands that the bridge's messages give, written for the user's system and shell."""

from __future__ import annotations

import os
import shlex
import sys
from pathlib import PurePosixPath

# Double outer quotes mean the same in every shell, cmd included.
GET_RPY2 = 'pip install "rpy2>=3.5.17"'


def set_variable(name: str, value: str) -> str:
    """The command that sets an environment variable."""
    shell = os.environ.get("SHELL", "")  # on Windows, only Git Bash and its like set it
    if shell.endswith("pwsh") or (sys.platform == "win32" and not shell):
        return "$env:{} = '{}'".format(name, value.replace("'", "''"))
    if shell.endswith("csh"):
        return f"setenv {name} {shlex.quote(value)}"
    return f"export {name}={shlex.quote(value)}"


def get_r() -> str:
    """How to install R, and to say where it is."""
    if sys.platform == "win32":
        home = set_variable("R_HOME", r"C:\Program Files\R\R-4.5.3")
        return f"winget install RProject.R; then, with its own folder: {home}"
    settings = [set_variable("R_HOME", "DIR/lib/R")]
    if sys.platform != "darwin":
        settings.append(set_variable("LD_LIBRARY_PATH", "DIR/lib"))
    install = "micromamba create -p DIR -c conda-forge r-base=4.5 r-boot r-mass"
    return f"{install}; then: {'; '.join(settings)}"


def get_r_package(package: str) -> str:
    """How to install one of R's packages."""
    return (
        f"Rscript -e \"install.packages('{package}', repos = 'https://cloud.r-project.org')\" "
        f"(with conda: conda install r-{package.lower()})"
    )


def find_libraries(r_home: str) -> str:
    """How to let Python find the shared libraries of an R from conda."""
    if sys.platform != "linux":
        return "An R from conda needs its environment activated before Python starts."
    setting = set_variable("LD_LIBRARY_PATH", str(PurePosixPath(r_home).parent))
    return f"An R from conda needs, before Python starts: {setting}."
