"""Simulated time series."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from pyboot.core.checks import as_choice, as_count, as_function, require_memory
from pyboot.core.coerce import as_vector
from pyboot.core.errors import bad_type, bad_value
from pyboot.core.types import FloatArray
from pyboot.rng.arguments import as_size
from pyboot.rng.continuous import rnorm
from pyboot.rng.continuous_kernel import autoregress


def arima_sim(
    model: Any,
    n: int,
    rand_gen: Callable[..., Any] = rnorm,
    innov: Any = None,
    n_start: int | None = None,
    start_innov: Any = None,
    **kwargs: Any,
) -> FloatArray:
    """Simulate an ARIMA series. R: ``arima.sim``.

    Parameters
    ----------
    model : dict or result of `ar`
        With any of "ar", "ma" and "order", which is (p, d, q). Empty for white noise.
    n : int
        The length before integration, which adds d values.
    rand_gen : callable, default `rnorm`
        ``rand_gen(count, **kwargs)`` draws innovations, those of the burn-in first.
    innov, start_innov : array_like, optional
        Innovations to use instead, for the series and for its burn-in. R evaluates
        ``innov = rnorm(n)`` only after drawing the burn-in, and Python before: to get R's numbers,
        draw them through `rand_gen`, or pass a function of no arguments.
    n_start : int, optional
        The length of the burn-in. By default, long enough to forget the start.
    **kwargs
        Passed to `rand_gen`, such as ``sd=2``.

    Examples
    --------
    >>> pb.set_seed(1)
    >>> pb.arima_sim({"ar": 0.7}, n=4)
    array([1.42637621, 1.59236467, 2.03363264, 2.20567915])
    """
    ar, ma, differences = _read_model(model)
    length = as_count("n", as_size("n", n), minimum=1)
    burn_in = _burn_in(ar, len(ma), n_start)
    require_memory(f"{length:,} values after a burn-in of {burn_in:,}", 24.0 * (length + burn_in))
    generate = as_function("rand_gen", rand_gen)
    if innov is not None and start_innov is not None and (kwargs or rand_gen is not rnorm):
        unused = next(iter(kwargs), "rand_gen")
        rule = "be left out when innov and start_innov are both given"
        raise bad_value(unused, rule, kwargs.get(unused, rand_gen))
    series = np.concatenate(
        [
            _innovations("start_innov", start_innov, burn_in, generate, kwargs),
            _innovations("innov", innov, length, generate, kwargs),
        ]
    )
    with np.errstate(all="ignore"):
        series = autoregress(_moving_average(series, ma), ar)[burn_in:]
        for _ in range(differences):
            series = np.concatenate([[0.0], series.cumsum()])
    return series


def _read_model(model: Any) -> tuple[FloatArray, FloatArray, int]:
    if not isinstance(model, Mapping):
        if not hasattr(model, "ar"):
            raise bad_type("model", "be a dict such as {'ar': 0.7}", model)
        model = {"ar": model.ar}
    parts = {as_choice("Each key of model", k, ["ar", "ma", "order"]): v for k, v in model.items()}
    ar, ma = (_coefficients(f"model[{key!r}]", parts.get(key)) for key in ("ar", "ma"))
    if parts.get("order") is None:
        return ar, ma, 0
    order = as_vector("model['order']", parts["order"])
    if len(order) != 3 or order[0] != len(ar) or order[2] != len(ma):
        rule = f"be ({len(ar)}, d, {len(ma)}) to agree with the ar and ma coefficients"
        raise bad_value("model['order']", rule, parts["order"])
    return ar, ma, as_count("The d in model['order']", order[1], 0, 1000)


def _coefficients(name: str, value: Any) -> FloatArray:
    coefficients = as_vector(name, [] if value is None else value)
    if not np.isfinite(coefficients).all():
        raise bad_value(name, "be finite", value)
    return coefficients


def _burn_in(ar: FloatArray, q: int, n_start: Any) -> int:
    """The orders, and the time in which the slowest mode decays by a factor of exp(6)."""
    persistence = _persistence(tuple(ar))
    if persistence >= 1 - 1e-14:  # a unit root, to within rounding
        fix = "For a unit root, give d in model['order']."
        raise bad_value("model['ar']", "describe a stationary series", ar, fix)
    if n_start is not None:
        return as_count("n_start", as_size("n_start", n_start), minimum=len(ar) + q)
    return len(ar) + q + (math.ceil(6 / math.log(1 / persistence)) if persistence else 0)


@functools.lru_cache(maxsize=16)  # a bootstrap simulates one model many times
def _persistence(ar: tuple[float, ...]) -> float:
    """The factor by which the slowest mode shrinks at each step."""
    return float(np.abs(np.roots([-1, *ar])).max(initial=0))


def _innovations(
    name: str, given: Any, count: int, generate: Callable[..., Any], kwargs: dict[str, Any]
) -> FloatArray:
    if given is None:
        name, given = "The result of rand_gen", generate(count, **kwargs)
    values = as_vector(name, given() if callable(given) else given)
    if len(values) < count:
        raise bad_value(name, f"hold at least {count} innovations", given)
    return values[:count]


def _moving_average(innovations: FloatArray, ma: FloatArray) -> FloatArray:
    """Zero where the filter would reach back before the first innovation."""
    series = innovations.copy()
    for lag, weight in enumerate(ma, 1):
        series[lag:] += weight * innovations[:-lag]
    series[: len(ma)] = 0
    return series
