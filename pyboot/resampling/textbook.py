"""``jackknife`` and ``bootstrap``, as in Efron and Tibshirani's book.

Efron and Tibshirani (1993), *An Introduction to the Bootstrap*, chapters 6, 11 and 19.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from pyboot.core.arguments import copier, names_first, open_parameters
from pyboot.core.call import Call, capture_call
from pyboot.core.checks import as_count, as_function, as_number, require_memory
from pyboot.core.errors import RDifferenceWarning, WarningsOnce, bad_value, warn
from pyboot.core.generics import tidy
from pyboot.core.lazy import pd
from pyboot.core.named_array import named_if_any
from pyboot.core.printing import format_matrix, format_vector
from pyboot.core.result import Listing
from pyboot.core.types import FloatArray, IntArray
from pyboot.descriptive import mean, sd, var
from pyboot.resampling.data import count_rows_of, own_rows, take_rows
from pyboot.resampling.influence.shortcuts import without_each
from pyboot.resampling.replicates import Layout, read_value
from pyboot.rng.sampling import sample_positions

__all__ = ["bootstrap", "jackknife"]


class _ThetaResult(Listing):
    """The base of both results. If `theta` returns several values, `names` labels them."""

    call: Call
    names: tuple[str, ...] | None

    def entries(self) -> dict[str, Any]:
        fields = super().entries()
        del fields["call"], fields["names"]
        return {name: self._shown(x) for name, x in fields.items()} | {"call": str(self.call)}

    def _shown(self, value: Any) -> Any:
        if np.ndim(value) == 2:
            return format_matrix(value, self.names)
        return format_vector(value, value.names) if hasattr(value, "names") else value

    def _tidy(self, columns: dict[str, Any]) -> pd.DataFrame:
        table = pd.DataFrame({name: np.ravel(values) for name, values in columns.items()})
        table.insert(0, "term", self.names or [f"theta{k + 1}" for k in range(len(table))])
        return table


class Jackknife(_ThetaResult):
    """What `jackknife` returns."""

    jack_se: Any
    jack_bias: Any
    jack_values: FloatArray


class Bootstrap(_ThetaResult):
    """What `bootstrap` returns."""

    thetastar: FloatArray
    func_thetastar: float | None = None
    jack_boot_val: FloatArray | None = None
    jack_boot_se: float | None = None


@tidy.register(Jackknife)
def _tidy_jackknife(x: Jackknife, /) -> pd.DataFrame:
    return x._tidy({"bias": x.jack_bias, "std.error": x.jack_se})


@tidy.register(Bootstrap)
def _tidy_bootstrap(x: Bootstrap, /) -> pd.DataFrame:
    rows = np.atleast_2d(x.thetastar)
    return x._tidy({"mean": mean(rows, axis=1), "std.error": sd(rows, axis=1)})


def jackknife(x: Any, theta: Callable[..., Any], *args: Any, **kwargs: Any) -> Jackknife:
    """The leave-one-out estimates of bias and standard error. R: ``bootstrap::jackknife``.

    Parameters
    ----------
    x : vector, matrix or DataFrame
        Its elements, or rows, are left out in turn. For R's ``1:n``, give ``range(n)``.
    theta : callable
        ``theta(x, *args, **kwargs)`` returns the statistic: one number, or several.

    Returns
    -------
    Jackknife
        ``.jack_se``, ``.jack_bias`` and ``.jack_values``, which has a row for each statistic if
        there are several.

    Examples
    --------
    >>> round(pb.jackknife([1, 2, 3, 4, 5], pb.mean).jack_se, 4)
    0.7071
    """
    call = capture_call("jackknife", x=x, theta=theta)
    data = own_rows("x", x)
    n = count_rows_of(data)
    rows, known = np.arange(n), without_each(theta, data, args, kwargs)
    # The whole sample comes last, as in R; that matters to a theta that draws.
    left_out = range(n + 1) if known is None else [n]
    subsets = (rows[rows != row] for row in left_out)
    values, names = _evaluate(theta, data, subsets, len(left_out), args, kwargs)
    values, original = values[:, :-1] if known is None else known.T, values[:, -1]
    with np.errstate(all="ignore"):
        bias = (n - 1) * (mean(values, axis=1) - original)
        error = (n - 1) * np.sqrt(var(values, axis=1) / n)
    if len(values) == 1:
        values, bias, error = values[0], float(bias[0]), float(error[0])
    else:
        warn("theta returns several numbers. R keeps only the first of each.", RDifferenceWarning)
        bias, error = named_if_any(bias, names), named_if_any(error, names)
    return Jackknife(call=call, names=names, jack_se=error, jack_bias=bias, jack_values=values)


def bootstrap(
    x: Any,
    nboot: int,
    theta: Callable[..., Any],
    *args: Any,
    func: Callable[..., Any] | None = None,
    **kwargs: Any,
) -> Bootstrap:
    """The nonparametric bootstrap, with R's draws. R: ``bootstrap::bootstrap``.

    Parameters
    ----------
    x : vector, matrix or DataFrame
        Its elements, or rows, are resampled. For R's ``1:n``, give ``range(n)``.
    nboot : int
    theta : callable
        ``theta(x, *args, **kwargs)`` returns the statistic: one number, or several.
    func : callable, optional
        One number from the replicates of one statistic, such as `sd`. Its own standard error is
        found by the jackknife after the bootstrap.

    Returns
    -------
    Bootstrap
        ``.thetastar``, which has a row for each statistic if there are several; and with `func`,
        ``.func_thetastar``, ``.jack_boot_val`` and ``.jack_boot_se``.

    See Also
    --------
    boot : with intervals, strata, clusters and workers

    Examples
    --------
    >>> pb.set_seed(1)
    >>> pb.bootstrap([1, 2, 3, 4, 5], 3, pb.mean).thetastar
    array([1.6, 3.8, 2.6])
    """
    call = capture_call("bootstrap", x=x, nboot=nboot, theta=theta, func=func)
    data, nboot = own_rows("x", x), as_count("nboot", nboot, 1)
    n = count_rows_of(data)
    as_function("theta", theta)
    func = None if func is None else as_function("func", func)
    require_memory(f"{nboot:,} resamples of {n:,} rows", 8.0 * n * nboot, "Use boot instead.")
    resamples = sample_positions(n, n * nboot, replace=True).reshape(n, nboot).T
    values, names = _evaluate(theta, data, resamples, nboot, args, kwargs)
    if func is None:
        return Bootstrap(call=call, names=names, thetastar=values if len(values) > 1 else values[0])
    if len(values) > 1:
        raise bad_value("With func, theta", "return one number", values[:, 0])
    with WarningsOnce():
        whole = as_number("The value of func", func(values[0].copy()), finite=False)
        without_each = _after_bootstrap(func, values[0], resamples)
    if isinstance(data, np.ndarray) and data.ndim == 1 and len(set(data.tolist())) < n:
        warn(
            "x has ties, for which R gives NULL if func is given. These figures leave out one "
            "observation at a time.",
            RDifferenceWarning,
        )
    return Bootstrap(
        call=call,
        names=names,
        thetastar=values[0],
        func_thetastar=whole,
        jack_boot_val=without_each,
        jack_boot_se=(n - 1) * math.sqrt(var(without_each) / n),
    )


def _evaluate(
    theta: Any, data: Any, selections: Iterable[IntArray], count: int, args: Any, kwargs: Any
) -> tuple[FloatArray, tuple[str, ...] | None]:
    """The statistic on each selection of rows, as columns, and its names."""
    theta, samples = as_function("theta", theta), (take_rows(data, rows) for rows in selections)
    extras = copier((args, kwargs))  # R passes them by value, so each call gets its own
    assert extras is not None
    if len(open_parameters(theta, kwargs, 1 + len(args))) > len(args):  # none would be dropped
        theta = names_first(theta, kwargs, 1 + len(args))

    def with_extras(sample: Any) -> Any:
        positional, named = extras()
        return theta(sample, *positional, **named)

    call = with_extras if args or kwargs else theta
    with WarningsOnce():
        first, names = read_value(call(next(samples)))
        layout, values = Layout.of(first, names), np.empty((count, len(first)))
        values[0] = first
        for k, sample in enumerate(samples, 1):
            values[k] = layout.fit(call(sample))
    if missing := np.isnan(values).any(axis=1).sum():
        warn(f"theta is missing (NaN) for {missing} of {count} samples. Has x missing values?")
    return values.T, layout.names


def _after_bootstrap(func: Any, replicates: FloatArray, resamples: IntArray) -> FloatArray:
    """For each observation, `func` of the replicates whose resamples lack it."""
    nboot, n = resamples.shape
    lacks = np.ones((n, nboot), dtype=bool)
    lacks[resamples.T, np.arange(nboot)] = False
    if not lacks.any(axis=1).all():
        rule = "be large enough that each observation is absent from some resample"
        raise bad_value("With func, nboot", rule, nboot)
    values = (func(replicates[chosen]) for chosen in lacks)
    return np.array([as_number("The value of func", value, finite=False) for value in values])
