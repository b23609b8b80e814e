"""What a fitted formula says of each row: a mean, a variance, a median, or a draw."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from pyboot import rng
from pyboot.core.coerce import as_floats
from pyboot.core.errors import PybootValueError, bad_value
from pyboot.core.types import FloatArray
from pyboot.formula.maths import UNARY
from pyboot.models.likelihood.formulas import FormulaLikelihood, relative
from pyboot.models.parametric.expression import DISTRIBUTIONS

LOCATIONS = ("mean", "median", "variance", "sd")


def _beta(shape1: Any, shape2: Any) -> tuple[Any, Any]:
    mean = shape1 / (shape1 + shape2)
    return mean, mean * (1 - mean) / (shape1 + shape2 + 1)


def _gamma(shape: Any, rate: Any = 1, scale: Any = None) -> tuple[Any, Any]:
    scale = 1 / rate if scale is None else scale
    return shape * scale, shape * scale**2


def _lognormal(meanlog: Any = 0, sdlog: Any = 1) -> tuple[Any, Any]:
    mean = np.exp(meanlog + sdlog**2 / 2)
    return mean, mean**2 * np.expm1(sdlog**2)


def _negative_binomial(size: Any, prob: Any = None, mu: Any = None) -> tuple[Any, Any]:
    mean = size * (1 - prob) / prob if mu is None else mu
    return mean, mean + mean**2 / size


def _weibull(shape: Any, scale: Any = 1) -> tuple[Any, Any]:
    first, second = (UNARY["gamma"](np.atleast_1d(1 + k / shape)) for k in (1, 2))
    return scale * first, scale**2 * (second - np.square(np.asarray(first)))


# The mean and the variance, from the arguments of each density.
_MOMENTS: dict[str, Callable[..., tuple[Any, Any]]] = {
    "dbeta": _beta,
    "dbinom": lambda size, prob: (size * prob, size * prob * (1 - prob)),
    "dchisq": lambda df: (df, 2 * df),
    "dexp": lambda rate=1: (1 / rate, 1 / rate**2),
    "dgamma": _gamma,
    "dgeom": lambda prob: _negative_binomial(1, prob),
    "dlnorm": _lognormal,
    "dlogis": lambda location=0, scale=1: (location, (np.pi * scale) ** 2 / 3),
    "dnbinom": _negative_binomial,
    "dnorm": lambda mean=0, sd=1: (mean, sd**2),
    "dpois": lambda lambda_: (lambda_, lambda_),
    "dunif": lambda min=0, max=1: ((min + max) / 2, (max - min) ** 2 / 12),
    "dweibull": _weibull,
}


@np.errstate(all="ignore")
def location_of(
    model: FormulaLikelihood, par: FloatArray, location: str, newdata: Any = None
) -> FloatArray:
    """One of `LOCATIONS` for each row; with the user's own summary function, any that it gives."""
    arguments, n = model.arguments(newdata)
    args, kwargs = arguments(par)
    name, own = model.call.function, model.users_own("s")
    is_ours = model.users_own("d") is None
    if own is not None:
        known = dict(own(*args, **kwargs))
    elif is_ours and location == "median":
        known = {"median": DISTRIBUTIONS[relative(name, "q")](0.5, *args, **kwargs)}
    elif is_ours and name in _MOMENTS and _accepts(_MOMENTS[name], args, kwargs):
        known = dict(zip(("mean", "variance"), _MOMENTS[name](*args, **kwargs), strict=True))
    else:
        raise PybootValueError(
            f"The {location} of {name} is not known. Add to env a function {relative(name, 's')} "
            'of the same parameters, which returns a dict of "mean" and "variance".'
        )
    if "variance" in known:
        known.setdefault("sd", np.sqrt(known["variance"]))
    if location not in known:
        raise bad_value("location", f"be among {list(known if own else LOCATIONS)}", location)
    return np.array(np.broadcast_to(as_floats(location, known[location]), n))


def _accepts(function: Callable[..., Any], args: list[Any], kwargs: dict[str, Any]) -> bool:
    try:
        inspect.signature(function).bind(*args, **kwargs)
    except TypeError:
        return False
    return True


def _generator_of(model: FormulaLikelihood) -> Callable[..., Any]:
    """The r function that goes with the density."""
    name, own = relative(model.call.function, "r"), model.users_own("r")
    if own is None and model.users_own("d") is not None:
        raise PybootValueError(
            f"There is no generator for {model.call.function}. Add to env a function {name} of n "
            "and the same parameters."
        )
    generator: Callable[..., Any] = own or getattr(rng, name)
    return generator


def drawn(model: FormulaLikelihood, par: FloatArray, times: int, newdata: Any = None) -> FloatArray:
    """New responses, a column at a time. As in R, the generator is called once for them all."""
    arguments, n = model.arguments(newdata)
    with np.errstate(all="ignore"):
        args, kwargs = arguments(par)

    def repeated(value: Any) -> Any:
        return value[np.tile(np.arange(n), times)] if np.shape(value) == (n,) else value

    kwargs = {name: repeated(value) for name, value in kwargs.items()}
    values = np.asarray(_generator_of(model)(n * times, *map(repeated, args), **kwargs))
    if values.size != n * times:
        raise bad_value("The generator", f"return n = {n * times} values", values.size)
    return values.reshape(times, n).T
