"""What this installation consists of, for bug reports and for the methods section of a paper."""

from __future__ import annotations

from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from typing import TYPE_CHECKING

from pyboot import __version__
from pyboot.core.generics import tidy
from pyboot.core.result import Result

if TYPE_CHECKING:
    import pandas as pd

_DISTRIBUTIONS = ("numpy", "scipy", "pandas", "statsmodels", "linearmodels", "rpy2")


class SessionInfo(Result):
    """Versions by name, the platform, and whether every kernel is compiled."""

    versions: dict[str, str]
    platform: str
    compiled: bool

    def __str__(self) -> str:
        kernels = "compiled" if self.compiled else "not compiled (the same digits, but slower)"
        rows = {**self.versions, "platform": self.platform, "kernels": kernels}
        return "\n".join(f"{name:<14}{value}" for name, value in rows.items())


def session_info() -> SessionInfo:
    """The versions in use, and whether the kernels are compiled. R: ``sessionInfo``.

    Returns
    -------
    SessionInfo
        With ``.versions``, ``.platform`` and ``.compiled``.

    Examples
    --------
    >>> pb.session_info().versions["numpy"] == np.__version__
    True
    """
    import platform
    from importlib import metadata

    versions = {"python": platform.python_version(), "pyboot-stats": __version__}
    for name in _DISTRIBUTIONS:
        installed = next(iter(metadata.distributions(name=name)), None)
        versions[name] = "not installed" if installed is None else installed.version
    compiled = all(
        any(source.with_suffix(suffix).exists() for suffix in EXTENSION_SUFFIXES)
        for source in Path(__file__).parents[1].rglob("*kernel.py")
    )
    return SessionInfo(versions=versions, platform=platform.platform(), compiled=compiled)


@tidy.register(SessionInfo)
def _(x: SessionInfo) -> pd.DataFrame:
    import pandas as pd

    rows = {**x.versions, "platform": x.platform, "compiled": str(x.compiled)}
    return pd.DataFrame({"name": list(rows), "value": list(rows.values())})
