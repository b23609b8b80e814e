"""Curves that find their own starting values.

Each guesses its nonlinear parameters from a straight line through transformed data, and improves
them with the linear ones solved for: Pinheiro and Bates (2000), *Mixed-Effects Models in S and
S-PLUS*, section 8.1.2 and appendix C.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from pyboot.core.coerce import as_floats
from pyboot.core.errors import PybootValueError, RDifferenceWarning, warn
from pyboot.core.types import FloatArray
from pyboot.models.nonlinear.control import NlsControl
from pyboot.models.nonlinear.gauss_newton import VariableProjection
from pyboot.models.nonlinear.problem import length


def SSlogis(input: Any, Asym: Any, xmid: Any, scal: Any) -> Any:
    """The logistic curve ``Asym / (1 + exp((xmid - input) / scal))``. R: ``stats::SSlogis``.

    As the right side of a formula in `nls`, it needs no `start`.

    Parameters
    ----------
    input : array_like
    Asym, xmid, scal : float
        The asymptote, the input at half of it, and the scale of the input.

    Examples
    --------
    >>> pb.SSlogis([0, 1], 10, 1, 2).round(3)
    array([3.775, 5.   ])
    """
    return _on_numbers(LogisticCurve.value, input=input, Asym=Asym, xmid=xmid, scal=scal)


def SSmicmen(input: Any, Vm: Any, K: Any) -> Any:
    """The Michaelis-Menten curve ``Vm * input / (K + input)``. R: ``stats::SSmicmen``.

    As the right side of a formula in `nls`, it needs no `start`.

    Parameters
    ----------
    input : array_like
    Vm, K : float
        The asymptote, and the input at half of it.

    Examples
    --------
    >>> pb.SSmicmen([1, 3], 200, 1)
    array([100., 150.])
    """
    return _on_numbers(MichaelisMenten.value, input=input, Vm=Vm, K=K)


def SSasymp(input: Any, Asym: Any, R0: Any, lrc: Any) -> Any:
    """The curve ``Asym + (R0 - Asym) * exp(-exp(lrc) * input)``. R: ``stats::SSasymp``.

    As the right side of a formula in `nls`, it needs no `start`.

    Parameters
    ----------
    input : array_like
    Asym, R0, lrc : float
        The asymptote, the value at 0, and the logarithm of the rate.

    Examples
    --------
    >>> pb.SSasymp([0, 1], 10, 2, 0).round(3)
    array([2.   , 7.057])
    """
    return _on_numbers(Asymptotic.value, input=input, Asym=Asym, R0=R0, lrc=lrc)


def SSasympOrig(input: Any, Asym: Any, lrc: Any) -> Any:
    """The curve of `SSasymp` through the origin. R: ``stats::SSasympOrig``.

    As the right side of a formula in `nls`, it needs no `start`.

    Parameters
    ----------
    input : array_like
    Asym, lrc : float
        The asymptote, and the logarithm of the rate.

    Examples
    --------
    >>> pb.SSasympOrig([0, 1], 10, 0).round(3)
    array([0.   , 6.321])
    """
    return _on_numbers(ThroughOrigin.value, input=input, Asym=Asym, lrc=lrc)


@np.errstate(all="ignore")
def _on_numbers(curve: Callable[..., Any], **arguments: Any) -> Any:
    numbers = {name: as_floats(name, value) for name, value in arguments.items()}
    try:
        values = curve(**numbers)
    except ValueError:
        shapes = ", ".join(f"{name} of shape {x.shape}" for name, x in numbers.items())
        raise PybootValueError(f"The arguments must broadcast, got {shapes}.") from None
    return values if np.ndim(values) else float(values)


class SelfStart:
    """A curve in `input` whose first parameters are linear, and whose last ones are not."""

    name: ClassVar[str]
    value: ClassVar[Callable[..., Any]]
    slopes: ClassVar[Callable[..., list[Any]]]  # the derivative by each parameter

    def __init__(self) -> None:
        self.arguments = tuple(inspect.signature(type(self).value).parameters)

    def guess(self, x: FloatArray, y: FloatArray) -> list[float]:
        """The nonlinear parameters, from a straight line."""
        raise NotImplementedError

    def candidates(self, x: FloatArray) -> list[list[float]]:
        """Values of the nonlinear parameters that span the shapes that the data could show.

        By default there is one, the logarithm of a rate.
        """
        return [[lrc] for lrc in np.log(np.geomspace(0.01, 100, 25) / np.ptp(x))]

    def columns(self, x: FloatArray, par: FloatArray) -> FloatArray:
        """What the linear parameters multiply."""
        return np.asarray(type(self).value(x, 1.0, *par))[:, None]

    def initial(self, x: FloatArray, y: FloatArray, tol: float) -> FloatArray:
        """Starting values, from the mean response at each input, to the fit's own `tol`."""
        x, groups = np.unique(x, return_inverse=True)
        y = np.bincount(groups, y) / np.bincount(groups)
        if len(x) < len(self.arguments) - 1:
            raise PybootValueError(
                f"{self.name} needs at least {len(self.arguments) - 1} distinct input values to "
                f"estimate {', '.join(self.arguments[1:])}, got {len(x)}."
            )
        guess = np.array(self.guess(x, y))
        control = NlsControl(tol=tol)
        search = VariableProjection(y, lambda par: self.columns(x, par), len(guess), control)
        stop = search.run(guess)
        # The search takes differences, whose noise can keep it from a tight tol.
        if stop.has_converged or (stop.offset <= NlsControl().tol and stop.tangent.aliased is None):
            search.values(stop.par)
            return np.concatenate([search.linear, stop.par])
        warn(
            f"R's {self.name} finds no start here: {stop.message}. Ours is the best of a grid.",
            RDifferenceWarning,
        )
        grid = np.array(self.candidates(x))
        misfits = np.array([length(y - search.values(par)) for par in grid])
        best = grid[np.nan_to_num(misfits, nan=np.inf).argmin()]
        search.values(best)
        return np.concatenate([search.linear, best])


def _line(x: FloatArray, y: FloatArray) -> tuple[float, float]:
    """The intercept and slope of the least-squares line through the finite points."""
    usable = np.isfinite(x + y)
    x, y = x[usable], y[usable]
    x_mean, y_mean = x.sum() / len(x), y.sum() / len(x)
    slope = (x - x_mean) @ (y - y_mean) / ((x - x_mean) @ (x - x_mean))
    return y_mean - slope * x_mean, slope


class LogisticCurve(SelfStart):
    name = "SSlogis"

    @staticmethod
    def value(input: Any, Asym: Any, xmid: Any, scal: Any) -> Any:
        return Asym / (1 + np.exp((xmid - input) / scal))

    @staticmethod
    def slopes(input: Any, Asym: Any, xmid: Any, scal: Any) -> list[Any]:
        z = (xmid - input) / scal
        share = 1 / (1 + np.exp(z))
        steepness = Asym * share / (1 + np.exp(-z)) / scal
        return [share, -steepness, steepness * z]

    def guess(self, x: FloatArray, y: FloatArray) -> list[float]:
        share = (y - y.min() + 0.05 * np.ptp(y)) / (1.1 * np.ptp(y))
        return list(_line(np.log(share / (1 - share)), x))

    def candidates(self, x: FloatArray) -> list[list[float]]:
        scales = np.ptp(x) * np.geomspace(0.02, 1, 6)
        return [[mid, scal] for mid in np.linspace(x[0], x[-1], 9) for scal in (*scales, *-scales)]


class MichaelisMenten(SelfStart):
    name = "SSmicmen"

    @staticmethod
    def value(input: Any, Vm: Any, K: Any) -> Any:
        return Vm * input / (K + input)

    @staticmethod
    def slopes(input: Any, Vm: Any, K: Any) -> list[Any]:
        share = input / (K + input)
        return [share, -Vm * share / (K + input)]

    def guess(self, x: FloatArray, y: FloatArray) -> list[float]:
        intercept, slope = _line(1 / x, 1 / y)
        return [abs(slope / intercept)]

    def candidates(self, x: FloatArray) -> list[list[float]]:
        return [[K] for K in abs(x).max() * np.geomspace(1e-4, 100, 25)]


class Asymptotic(SelfStart):
    name = "SSasymp"

    @staticmethod
    def value(input: Any, Asym: Any, R0: Any, lrc: Any) -> Any:
        return Asym + (R0 - Asym) * np.exp(-np.exp(lrc) * input)

    @staticmethod
    def slopes(input: Any, Asym: Any, R0: Any, lrc: Any) -> list[Any]:
        left = np.exp(-np.exp(lrc) * input)
        return [1 - left, left, (Asym - R0) * left * np.exp(lrc) * input]

    def columns(self, x: FloatArray, par: FloatArray) -> FloatArray:
        left = np.exp(-np.exp(par[0]) * x)
        return np.column_stack([1 - left, left])

    def guess(self, x: FloatArray, y: FloatArray) -> list[float]:
        return [np.log(-_line(x, np.log(abs(y - _asymptote(y))))[1])]


class ThroughOrigin(SelfStart):
    name = "SSasympOrig"

    @staticmethod
    def value(input: Any, Asym: Any, lrc: Any) -> Any:
        return Asym * (1 - np.exp(-np.exp(lrc) * input))

    @staticmethod
    def slopes(input: Any, Asym: Any, lrc: Any) -> list[Any]:
        by_asymptote, _, by_rate = Asymptotic.slopes(input, Asym, 0, lrc)
        return [by_asymptote, by_rate]

    def guess(self, x: FloatArray, y: FloatArray) -> list[float]:
        """Each point away from the origin implies a rate."""
        rates = np.log(1 - y / _asymptote(y)) / x
        return [np.log(abs(rates[x != 0].mean()))]


def _asymptote(y: FloatArray) -> float:
    """A little beyond the extreme that the last response is nearer to."""
    is_rising = y.max() - y[-1] < y[-1] - y.min()
    return float(y.max() + np.ptp(y) / 8 if is_rising else y.min() - np.ptp(y) / 8)


SELF_STARTS = {
    model.name: model
    for model in (LogisticCurve(), MichaelisMenten(), Asymptotic(), ThroughOrigin())
}
