"""Settings that govern print-outs."""

from __future__ import annotations

from pyboot.core.checks import as_count

_settings = {"digits": 7}


def options(*, digits: int | None = None) -> dict[str, int]:
    """Set how many significant digits results print. R: ``options(digits = )``.

    Parameters
    ----------
    digits : int, optional
        From 1 to 22; 7 at first.

    Returns
    -------
    dict
        The settings before the call, so that ``options(**old)`` restores them.

    Examples
    --------
    >>> old = pb.options(digits=3)
    >>> pb.NamedArray([3.14159], ["pi"])
      pi
    3.14
    >>> pb.options(**old)
    {'digits': 3}
    """
    previous = dict(_settings)
    if digits is not None:
        _settings["digits"] = as_count("digits", digits, 1, 22)
    return previous


def print_digits() -> int:
    """The current number of significant digits."""
    return _settings["digits"]
