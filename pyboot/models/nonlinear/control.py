"""The settings of `nls`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from pyboot.core.checks import as_count, as_flag, as_number, as_positive, suggestion
from pyboot.core.errors import bad_type, bad_value


class NlsControl(NamedTuple):
    """The settings under R's names."""

    maxiter: int = 50
    tol: float = 1e-5
    minFactor: float = 1 / 1024
    printEval: bool = False
    warnOnly: bool = False
    scaleOffset: float = 0.0
    nDcentral: bool = False

    @property
    def wants_early_stop(self) -> bool:
        """Whether the user asked for wherever R's steps end, be it the optimum or not."""
        usual = NlsControl()
        return self.warnOnly or self.maxiter < usual.maxiter or self.tol > usual.tol


def nls_control(
    maxiter: int = 50,
    tol: float = 1e-5,
    minFactor: float = 1 / 1024,
    printEval: bool = False,
    warnOnly: bool = False,
    scaleOffset: float = 0,
    nDcentral: bool = False,
) -> dict[str, Any]:
    """Checked settings for `nls`, which also takes a plain dict. R: ``stats::nls.control``.

    Parameters
    ----------
    maxiter : int, default 50
    tol : float, default 1e-5
        The relative offset at which the steps stop.
    minFactor : float, default 1/1024
        The smallest share of a step to try.
    printEval : bool, default False
        Print each share of a step that is tried.
    warnOnly : bool, default False
        If the steps fail, warn and return where they ended.
    scaleOffset : float, default 0
        Added to the residual scale in the relative offset, for data without noise.
    nDcentral : bool, default False
        Take central differences, not forward ones.

    Examples
    --------
    >>> pb.nls_control(maxiter=200)["maxiter"]
    200
    """
    return NlsControl(
        as_count("maxiter", maxiter),
        as_positive("tol", tol),
        as_positive("minFactor", minFactor),
        as_flag("printEval", printEval),
        as_flag("warnOnly", warnOnly),
        as_number("scaleOffset", scaleOffset),
        as_flag("nDcentral", nDcentral),
    )._asdict()


def as_control(control: Any) -> NlsControl:
    """Check ``control=``."""
    if control is None:
        return NlsControl()
    if not isinstance(control, Mapping):
        raise bad_type("control", "be a dict", control, "Write control={'maxiter': 200}.")
    for name in control.keys() - NlsControl._fields:
        rule = f"have only the entries {', '.join(NlsControl._fields)}"
        raise bad_value("control", rule, name, suggestion(str(name), NlsControl._fields))
    return NlsControl(**nls_control(**control))
