"""What this installation consists of, for bug reports and for the methods section of a paper."""

from __future__ import annotations

from pyboot import __version__
from pyboot._loading import IS_COMPILED
from pyboot.core.generics import tidy
from pyboot.core.lazy import pd
from pyboot.core.result import Result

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
    return SessionInfo(versions=versions, platform=platform.platform(), compiled=IS_COMPILED)


@tidy.register(SessionInfo)
def _(x: SessionInfo) -> pd.DataFrame:
    rows = {**x.versions, "platform": x.platform, "compiled": str(x.compiled)}
    return pd.DataFrame({"name": list(rows), "value": list(rows.values())})
