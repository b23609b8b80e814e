"""Tests of Pearson's, Kendall's and Spearman's correlations."""

from __future__ import annotations

import math
from typing import Any, Unpack

import numpy as np

from pyboot.core.checks import as_choice, as_flag, as_level
from pyboot.core.errors import RDifferenceWarning, warn, warn_unused
from pyboot.core.types import FloatArray
from pyboot.descriptive import cor
from pyboot.descriptive.sorting_kernel import rank_with_ties
from pyboot.distributions import pnorm, pt, qnorm
from pyboot.htests.alternatives import (
    as_alternative,
    quotient,
    sided_interval,
    sided_p_value,
    symmetric_p_value,
    tail_area,
    wants_exact,
)
from pyboot.htests.inputs import FormulaOptions, numbers, observed, read_pair, same_length
from pyboot.htests.rank_distributions import concordant_pairs_cdf, squared_rank_differences
from pyboot.htests.result import HTest
from pyboot.htests.ties import ranks_with_near_ties

# The title, the name of the estimate, and that of its true value.
_LABELS = {
    "pearson": ("Pearson's product-moment correlation", "cor", "correlation"),
    "kendall": ("Kendall's rank correlation tau", "tau", "tau"),
    "spearman": ("Spearman's rank correlation rho", "rho", "rho"),
}


def cor_test(
    x: Any = None,
    y: Any = None,
    alternative: str = "two.sided",
    method: str = "pearson",
    exact: bool | None = None,
    conf_level: float = 0.95,
    continuity: bool = False,
    *,
    data: Any = None,
    **options: Unpack[FormulaOptions],
) -> HTest:
    """Test whether two variables are correlated. R: ``stats::cor.test``.

    Parameters
    ----------
    x, y : array_like
        Paired values; incomplete pairs are dropped. Or `x` is a formula ``"~ u + v"``.
    alternative : {"two.sided", "less", "greater"}
    method : {"pearson", "kendall", "spearman"}
    exact : bool, optional
        For ranks without ties. By default, Kendall's p-value is exact below 50 pairs; Spearman's
        is exact below 10, and from an Edgeworth series up to 1,290.
    conf_level : float
        Of Fisher's interval for Pearson's correlation, which needs 4 pairs.
    continuity : bool
        Use a continuity correction where a rank test is not exact.
    data, subset, na_action, env : optional
        With a formula, as in `lm`. The data may also be the second argument.

    Returns
    -------
    HTest
        With `statistic`, `p_value` and `estimate`; for Pearson's, `parameter` and `conf_int`.

    Examples
    --------
    >>> test = pb.cor_test("~ speed + dist", data=pb.data("cars"))
    >>> round(test.estimate, 4), test.conf_int.round(4)
    (0.8069, array([0.6816, 0.8862]))
    """
    alternative, level = as_alternative(alternative), as_level("conf_level", conf_level)
    method = as_choice("method", method, list(_LABELS))
    continuity = as_flag("continuity", continuity)
    columns, name = read_pair("cor_test", x, y, data, options)
    rank_test = {"kendall": _kendall, "spearman": _spearman}.get(method)
    u, v = _complete_pairs(columns, are_ranked=rank_test is not None)
    exact = None if exact is None else as_flag("exact", exact)
    if rank_test is None:
        warn_unused("on Pearson's test", exact=exact is not None, continuity=continuity)
        figures = _pearson(u, v, alternative, level)
    else:
        figures = rank_test(u, v, alternative, exact, continuity)
        warn_unused("on a rank test, which has no interval", conf_level=level != 0.95)
    title, estimate_name, null_name = _LABELS[method]
    return HTest(
        method=title,
        data_name=name,
        alternative=alternative,
        null_value=0.0,
        null_name=null_name,
        estimate_name=estimate_name,
        **figures,
    )


def _complete_pairs(columns: dict[str, Any], are_ranked: bool) -> tuple[FloatArray, FloatArray]:
    u, v = (numbers(label, column) for label, column in columns.items())
    same_length(u, v)
    complete = ~(np.isnan(u) | np.isnan(v))
    u, v = (
        observed(label, values[complete], 2 if are_ranked else 3, finite=not are_ranked)
        for label, values in zip(columns, (u, v), strict=True)
    )
    return u, v


def _figures(estimate: float, symbol: str, statistic: float, p_value: float) -> dict[str, Any]:
    return {
        "estimate": estimate,
        "statistic_name": symbol,
        "statistic": statistic,
        "p_value": p_value,
    }


def _t_statistic(r: float, n: int) -> float:
    return quotient(math.sqrt(n - 2) * r, math.sqrt(1 - min(r * r, 1)))


def _pearson(x: FloatArray, y: FloatArray, alternative: str, level: float) -> dict[str, Any]:
    r, n = float(cor(x, y)), len(x)
    t = _t_statistic(r, n)
    figures = _figures(r, "t", t, symmetric_p_value(alternative, t, lambda q: pt(q, n - 2)))
    if n > 3:
        z = r * math.inf if abs(r) == 1 else math.atanh(r)
        margin = qnorm(tail_area(alternative, level), lower_tail=False) / math.sqrt(n - 3)
        interval = np.tanh(sided_interval(alternative, z - margin, z + margin))
        figures |= {"conf_int": interval, "conf_level": level}
    return figures | {"parameter": n - 2.0}


def _exact_if_untied(exact: bool, x_ties: FloatArray, y_ties: FloatArray) -> bool:
    if exact and max(x_ties.max(), y_ties.max()) > 1:
        warn(
            "Cannot compute exact p-value with ties. It is approximated; exact=False asks for that."
        )
        return False
    return exact


def _kendall(
    x: FloatArray, y: FloatArray, alternative: str, exact: bool | None, continuity: bool
) -> dict[str, Any]:
    """Without the exact distribution, Kendall's S is taken as normal (Kendall 1970, chapter 4)."""
    (x, t), (y, u) = (ranks_with_near_ties(values, repeated_only=True) for values in (x, y))
    tau, n = float(cor(x, y, method="kendall")), len(x)
    if math.isnan(tau):
        return _figures(tau, "T", tau, tau)
    pairs = n * (n - 1) / 2
    if _exact_if_untied(wants_exact(exact, n < 50), t, u):
        count, cdf = round((tau + 1) * pairs / 2), concordant_pairs_cdf(n)
        above = 1 - cdf[count - 1] if count else 1  # rounded as in R
        p_value = sided_p_value(alternative, float(cdf[count]), float(above))
        return _figures(tau, "T", float(count), p_value)
    if n == 2:
        warn("With two pairs, R divides 0 by 0 and prints NaN for z.", RDifferenceWarning)
    # Sums over values, not over ties, carry one factor of the tie's size already.
    tied = [float((sizes - 1).sum()) for sizes in (t, u)]
    triples = [float((sizes - 1) @ (sizes - 2)) for sizes in (t, u)]
    lost = sum(float((sizes - 1) @ (2 * sizes + 5)) for sizes in (t, u))
    variance = (2 * pairs * (2 * n + 5) - lost) / 18 + tied[0] * tied[1] / (4 * pairs)
    variance += triples[0] * triples[1] / (18 * pairs * max(n - 2, 1))
    s = round(tau * math.sqrt((pairs - tied[0] / 2) * (pairs - tied[1] / 2)))
    z = (s - continuity * ((s > 0) - (s < 0))) / math.sqrt(variance)
    return _figures(tau, "z", z, symmetric_p_value(alternative, z, pnorm))


def _spearman(
    x: FloatArray, y: FloatArray, alternative: str, exact: bool | None, continuity: bool
) -> dict[str, Any]:
    (x, x_ties, _), (y, y_ties, _) = rank_with_ties(x), rank_with_ties(y)
    rho, n = float(cor(x, y)), len(x)
    if math.isnan(rho):
        return _figures(rho, "S", rho, rho)
    s, mean = (n**3 - n) * (1 - rho) / 6, (n**3 - n) / 6
    is_exact = _exact_if_untied(wants_exact(exact, True), x_ties, y_ties)
    if not is_exact and n == 2:
        warn("Two pairs leave no degrees of freedom, so the p-value is NaN. Use exact=True.")
        p_value = math.nan
    elif not is_exact or n > 1290:
        t = _t_statistic(1 - s / (mean + continuity), n)
        p_value = symmetric_p_value(alternative, t, lambda q: pt(q, n - 2))
    elif n < 10:  # a large S is a low correlation
        p_value = squared_rank_differences(n).p_value(alternative, 2 * mean - s)
    else:
        tails = _edgeworth_tail(round(s), n), _edgeworth_tail(2 * mean - round(s), n)
        p_value = sided_p_value(alternative, *tails)
    return _figures(rho, "S", s, p_value)


def _edgeworth_tail(s: float, n: int) -> float:
    """The chance that Spearman's S is at least s (Best and Roberts 1975, AS 89)."""
    if s <= 0:
        return 1.0
    z = (6 * (s - 1) / (n**3 - n) - 1) * math.sqrt(n - 1)
    coefficients = (
        0.2274 + 0.2531 / n + 0.1745 / n**2,
        -0.0758 + 0.1033 / n + 0.3932 / n**2,
        -0.0879 / n - 0.0151 / n**2,
        0.0072 / n - 0.0831 / n**2,
        0.0131 / n**2,
        -0.00046 / n**2,
    )
    series = sum(c * z ** (2 * k + 1) for k, c in enumerate(coefficients)) / n
    return min(max(float(pnorm(-z)) + series * math.exp(-z * z / 2), 0.0), 1.0)
