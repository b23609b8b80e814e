"""The Kolmogorov-Smirnov tests."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from pyboot import distributions
from pyboot.core.checks import suggestion
from pyboot.core.coerce import as_vector
from pyboot.core.errors import PybootTypeError, RDifferenceWarning, bad_value, warn
from pyboot.core.types import FloatArray
from pyboot.descriptive.sums_kernel import running_totals
from pyboot.htests.alternatives import as_alternative, wants_exact
from pyboot.htests.inputs import FormulaOptions, observed, read_samples
from pyboot.htests.kolmogorov_kernel import exact_tail, limiting_tail, smirnov_tail
from pyboot.htests.rank_distributions import require_feasible
from pyboot.htests.result import HTest
from pyboot.htests.simulation_kernel import (
    independent_tables,
    read_replicates,
    simulated_p_value,
)

_SYMBOLS = {"two.sided": "D", "greater": "D^+", "less": "D^-"}


def ks_test(
    x: Any = None,
    y: Any = None,
    *args: Any,
    alternative: str = "two.sided",
    exact: bool | None = None,
    simulate_p_value: bool = False,
    B: int = 2000,
    data: Any = None,
    **kwargs: Any,
) -> HTest:
    """The Kolmogorov-Smirnov test, for one sample or two. R: ``stats::ks.test``.

    Parameters
    ----------
    x : array_like or str
        A sample; missing values are dropped. Or a formula: ``"y ~ group"`` or ``"y ~ 1"``.
    y : array_like, callable or str
        A second sample; or a continuous distribution function, or its name such as ``"pnorm"``.
    *args, **kwargs
        The parameters of that function. The p-value assumes that they were not fitted to `x`.
    alternative : {"two.sided", "less", "greater"}
        "greater" says that the distribution function of `x` lies above the other.
    exact : bool, optional
        By default the p-value is exact for one sample below 100 without ties, and for two whose
        sizes multiply to less than 10,000, with or without ties.
    simulate_p_value : bool
        For two samples, find the p-value from `B` permutations, drawn as R draws them.
    B : int
    data, subset, na_action, env : optional
        With a formula, as in `lm`. The data may also be the second argument.

    Returns
    -------
    HTest
        With `statistic`, `p_value` and `exact`.

    Examples
    --------
    >>> test = pb.ks_test([0.1, 0.4, 0.5, 1.3, 2.9], "pexp", rate=2)
    >>> round(test.statistic, 4), round(test.p_value, 4)
    (0.3507, 0.4673)
    """
    alternative = as_alternative(alternative)
    replicates = read_replicates(simulate_p_value, B)
    options = {
        name: kwargs.pop(name) for name in FormulaOptions.__optional_keys__ if name in kwargs
    }
    cdf = _as_cdf(y) if isinstance(y, str) or callable(y) else None
    samples = read_samples("ks_test", x, y if cdf is None else None, data, options, ordinal=True)
    first = observed("x", samples.x)
    first.sort()
    if samples.paired or (cdf is None) == (samples.y is None):
        raise bad_value("y", 'be either a second sample or a distribution such as "pnorm"', y)
    if cdf is not None:
        if replicates:
            raise bad_value("simulate_p_value", "be False for one sample", simulate_p_value)
        figures = _one_sample(first, _evaluate(cdf, first, args, kwargs), alternative, exact)
        own, other = samples.name if isinstance(x, str) else "x", "the null hypothesis"
    else:
        if args or kwargs:
            raise PybootTypeError(f"Two samples take no parameters, got {[*args, *kwargs]}.")
        assert samples.y is not None
        figures = _two_samples(first, observed("y", samples.y), alternative, exact, replicates)
        own, other = samples.groups or ("x", "y")
        other = f"that of {other}"
        if "y" in own and alternative != "two.sided":
            warn(f"R's print-out garbles the name {own!r}, as it holds a y.", RDifferenceWarning)
    claim = f"the CDF of {own} lies {'above' if alternative == 'greater' else 'below'} {other}"
    statistic, p_value, is_exact = figures
    kind = "Monte-Carlo" if replicates else "Exact" if is_exact else "Asymptotic"
    return HTest(
        method=f"{kind} {'two' if cdf is None else 'one'}-sample Kolmogorov-Smirnov test",
        data_name=samples.name,
        statistic=statistic,
        statistic_name=_SYMBOLS[alternative],
        p_value=min(max(p_value, 0.0), 1.0),
        alternative="two-sided" if alternative == "two.sided" else claim,
        exact=is_exact,
    )


def _as_cdf(y: Any) -> Callable[..., Any]:
    if isinstance(y, str):
        known = [name for name in distributions.__all__ if name[0] == "p" and name != "ppoints"]
        if y not in known:
            fix = suggestion(y, known) or "Pass your own function itself, not its name."
            raise bad_value("y", "name one of pyboot's distribution functions", y, fix)
        y = getattr(distributions, y)
    cdf: Callable[..., Any] = y
    return cdf


def _evaluate(
    cdf: Callable[..., Any], x: FloatArray, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> FloatArray:
    try:
        returned = cdf(x.copy(), *args, **kwargs)
    except TypeError:
        _require_suitable(cdf, (x, *args), kwargs)
        raise
    values = as_vector("The result of y", returned)
    if len(values) != len(x) or np.count_nonzero((values >= 0) & (values <= 1)) < len(x):
        raise bad_value("y", "return a probability for each value of x", values)
    return values


def _require_suitable(
    cdf: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]
) -> None:
    if str(getattr(cdf, "__module__", "")).startswith(distributions.__name__):
        try:
            inspect.signature(cdf).bind(*args, **kwargs)
        except TypeError as error:
            raise PybootTypeError(f"The parameters do not suit {cdf.__name__}: {error}.") from None


def _largest(above: FloatArray, below: FloatArray, alternative: str) -> float:
    """The statistic, from how far the sample's distribution function lies above and below."""
    highest, lowest = above.item(above.argmax()), below.item(below.argmax())
    return {"greater": highest, "less": lowest}.get(alternative, max(highest, lowest))


def _one_sample(
    x: FloatArray, expected: FloatArray, alternative: str, exact: Any
) -> tuple[float, float, bool]:
    n, two_sided = len(x), alternative == "two.sided"
    has_ties = bool(np.count_nonzero(x[1:] == x[:-1]))
    if has_ties:
        warn("ties should not be present for the one-sample Kolmogorov-Smirnov test.")
    below = expected - np.arange(n) / n
    d = _largest(1 / n - below, below, alternative)
    if wants_exact(exact, n < 100 and not has_ties):
        return d, exact_tail(d, n, two_sided), True
    return d, limiting_tail(math.sqrt(n) * d, two_sided), False


def _two_samples(
    x: FloatArray, y: FloatArray, alternative: str, exact: Any, replicates: int
) -> tuple[float, float, bool]:
    m, n, two_sided = len(x), len(y), alternative == "two.sided"
    pooled = np.concatenate([x, y])
    order = pooled.argsort(kind="stable")
    tie_ends = np.append(pooled[order[1:]] != pooled[order[:-1]], True)
    lead = running_totals(np.where(order < m, 1 / m, -1 / n))[tie_ends]
    d = _largest(lead, -lead, alternative)
    gap = round(d * m * n)  # a whole number, so that comparisons are exact
    if alternative == "less":
        m, n = n, m
    is_exact = wants_exact(exact, m * n < 10_000)
    if replicates and d > 0:
        tie_sizes = np.diff(np.flatnonzero(tie_ends), prepend=-1)

        def extremes(count: int) -> Any:
            leads = independent_tables(tie_sizes, (m, n), count).cumsum(axis=1) @ (n, -m)
            return (np.abs(leads) if two_sided else leads).max(axis=1) >= gap

        return d, simulated_p_value(extremes, replicates, 2 * len(tie_sizes)), is_exact
    if is_exact:
        require_feasible(m * n <= 1e8, "sample sizes whose product is at most 1e8")
        return d, smirnov_tail(m, n, gap, tie_ends, two_sided), True
    if not (tie_ends.all() or replicates):
        warn("p-value will be approximate in the presence of ties. exact=True allows for them.")
    return d, limiting_tail(math.sqrt(m * n / (m + n)) * d, two_sided), False
