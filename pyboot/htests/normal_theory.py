"""Tests of the means and variances of normal samples."""

from __future__ import annotations

import math
import sys
from typing import Any, NamedTuple, Unpack

import numpy as np

from pyboot.core.checks import as_flag, as_level, as_number, as_positive
from pyboot.core.errors import PybootValueError, bad_value, warn, warn_unused
from pyboot.core.named_array import NamedArray
from pyboot.core.types import FloatArray
from pyboot.descriptive.sums_kernel import mean, total, variance
from pyboot.distributions import pf, pt, qf, qt
from pyboot.htests.alternatives import (
    as_alternative,
    quotient,
    sided_interval,
    sided_p_value,
    symmetric_p_value,
    tail_area,
)
from pyboot.htests.inputs import (
    FormulaOptions,
    GivenSamples,
    data_name,
    differences,
    observed,
    read_frame,
    read_samples,
)
from pyboot.htests.result import HTest


class _Effect(NamedTuple):
    """What a t-test estimates, and how it is shown."""

    value: float
    stderr: float
    df: float
    method: str
    name: str
    estimate: float | NamedArray
    estimate_name: str = ""


def t_test(
    x: Any = None,
    y: Any = None,
    alternative: str = "two.sided",
    mu: float = 0,
    paired: bool = False,
    var_equal: bool = False,
    conf_level: float = 0.95,
    *,
    data: Any = None,
    **options: Unpack[FormulaOptions],
) -> HTest:
    """Student's or Welch's t-test, for one sample, two, or pairs. R: ``stats::t.test``.

    Parameters
    ----------
    x, y : array_like
        The samples; missing values are dropped. Or `x` is a formula: ``"y ~ group"``,
        ``"y ~ 1"`` or ``"Pair(before, after) ~ 1"``.
    alternative : {"two.sided", "less", "greater"}
    mu : float
        The mean, or the difference in means, under the null hypothesis.
    paired : bool
        Test the differences ``x - y``.
    var_equal : bool
        Pool the two variances, instead of using Welch's degrees of freedom.
    conf_level : float
    data, subset, na_action, env : optional
        With a formula, as in `lm`. The data may also be the second argument.

    Returns
    -------
    HTest
        With `statistic`, `parameter`, `p_value`, `conf_int`, `estimate` and `stderr`.

    Examples
    --------
    >>> test = pb.t_test("extra ~ group", data=pb.data("sleep"))
    >>> round(test.p_value, 5), test.conf_int.round(3)
    (0.07939, array([-3.365,  0.205]))
    """
    alternative, level = as_alternative(alternative), as_level("conf_level", conf_level)
    mu, pooled = as_number("mu", mu), as_flag("var_equal", var_equal)
    samples = read_samples("t_test", x, y, data, options, paired=as_flag("paired", paired))
    if samples.y is None or samples.paired:
        warn_unused("on one sample or on pairs", var_equal=pooled)
        effect = _one_mean(differences(samples), samples.paired)
    else:
        effect = _two_means(samples.x, samples.y, samples.groups, pooled)
    if effect.stderr < 10 * sys.float_info.epsilon * np.abs(np.asarray(effect.estimate)).max():
        raise PybootValueError("The data are essentially constant, so t is not defined.")
    if effect.stderr == 0:
        values = "differences" if samples.paired else "values"
        warn(f"All the {values} are 0, so the standard error is 0 and t is not defined.")
    statistic = quotient(effect.value - mu, effect.stderr)
    margin = effect.stderr * qt(tail_area(alternative, level), effect.df, lower_tail=False)
    return HTest(
        method=effect.method,
        data_name=samples.name,
        statistic=statistic,
        statistic_name="t",
        parameter=effect.df,
        p_value=symmetric_p_value(alternative, statistic, lambda t: pt(t, effect.df)),
        alternative=alternative,
        null_value=mu,
        null_name=effect.name,
        estimate=effect.estimate,
        estimate_name=effect.estimate_name,
        conf_int=sided_interval(alternative, effect.value - margin, effect.value + margin),
        conf_level=level,
        stderr=effect.stderr,
    )


def _one_mean(values: FloatArray, paired: bool) -> _Effect:
    x = observed("x - y" if paired else "x", values, 2, finite=True)
    centre, stderr, df = mean(x), math.sqrt(variance(x) / len(x)), len(x) - 1.0
    if paired:
        return _Effect(
            centre, stderr, df, "Paired t-test", "mean difference", centre, "mean difference"
        )
    return _Effect(centre, stderr, df, "One Sample t-test", "mean", centre, "mean of x")


def _two_means(x: FloatArray, y: FloatArray, groups: tuple[str, ...], pooled: bool) -> _Effect:
    labels = [f"group {level}" for level in groups] or ["x", "y"]
    x = observed(labels[0], x, 1 if pooled else 2, finite=True)
    y = observed(labels[1], y, 1 if pooled and len(x) > 1 else 2, finite=True)
    m, n = len(x), len(y)
    if pooled:
        df = m + n - 2.0
        squares = sum((len(v) - 1) * variance(v) for v in (x, y) if len(v) > 1)
        stderr = math.sqrt(squares / df * (1 / m + 1 / n))
    else:
        first, second = variance(x) / m, variance(y) / n
        stderr = math.sqrt(first + second)
        shares = [quotient(part, first + second) for part in (first, second)]
        df = 1 / (shares[0] ** 2 / (m - 1) + shares[1] ** 2 / (n - 1))
    means = [mean(x), mean(y)]
    return _Effect(
        means[0] - means[1],
        stderr,
        df,
        " Two Sample t-test" if pooled else "Welch Two Sample t-test",
        "difference in means" + (f" between {labels[0]} and {labels[1]}" if groups else ""),
        NamedArray(means, [f"mean {'in' if groups else 'of'} {label}" for label in labels]),
    )


def var_test(
    x: Any = None,
    y: Any = None,
    ratio: float = 1,
    alternative: str = "two.sided",
    conf_level: float = 0.95,
    *,
    data: Any = None,
    **options: Unpack[FormulaOptions],
) -> HTest:
    """The F test of the ratio of two normal variances. R: ``stats::var.test``.

    Parameters
    ----------
    x, y : array_like or fits of `lm`
        The samples, of which the finite values are used. Or `x` is a formula ``"y ~ group"``.
    ratio : float
        The variance of `x` over that of `y`, under the null hypothesis.
    alternative : {"two.sided", "less", "greater"}
    conf_level : float
    data, subset, na_action, env : optional
        With a formula, as in `lm`. The data may also be the second argument.

    Returns
    -------
    HTest
        With `statistic`, `parameter` (two degrees of freedom), `p_value`, `conf_int`, `estimate`.

    Examples
    --------
    >>> round(pb.var_test("extra ~ group", data=pb.data("sleep")).p_value, 4)
    0.7427
    """
    alternative, level = as_alternative(alternative), as_level("conf_level", conf_level)
    null_value = as_positive("ratio", ratio)
    if hasattr(x, "df_residual") and hasattr(y, "df_residual"):
        read_frame("var_test", x, y, data, options)  # refuses a formula's arguments
        name = data_name("var_test", x=x, y=y)
        (top, df1), (bottom, df2) = _residual_variance("x", x), _residual_variance("y", y)
    else:
        samples = read_samples("var_test", x, y, data, options)
        name = samples.name
        (top, df1), (bottom, df2) = _sample_variances(samples)
    if top == bottom == 0:
        warn("Both variances are 0, as for constant samples, so their ratio is NaN.")
    estimate = quotient(top, bottom)
    statistic, area = estimate / null_value, tail_area(alternative, level)
    lower, upper = (estimate / qf(area, df1, df2, lower_tail=side) for side in (False, True))
    below = pf(statistic, df1, df2)
    return HTest(
        method="F test to compare two variances",
        data_name=name,
        statistic=statistic,
        statistic_name="F",
        parameter=NamedArray([df1, df2], ["num df", "denom df"]),
        p_value=sided_p_value(alternative, below, 1 - below),  # rounded as in R
        alternative=alternative,
        null_value=null_value,
        null_name="ratio of variances",
        estimate=estimate,
        estimate_name="ratio of variances",
        conf_int=sided_interval(alternative, lower, upper, (0, math.inf)),
        conf_level=level,
    )


def _sample_variances(samples: GivenSamples) -> list[tuple[float, float]]:
    if samples.y is None or samples.paired:
        raise bad_value("The data", "be two independent samples", samples.name)
    given = {"x": samples.x, "y": samples.y}
    kept = [observed(name, v[np.isfinite(v)], 2, finite=True) for name, v in given.items()]
    return [(variance(v), len(v) - 1.0) for v in kept]


def _residual_variance(name: str, fit: Any) -> tuple[float, float]:
    residuals = np.asarray(fit.residuals)
    if residuals.ndim != 1 or not fit.df_residual > 0:
        raise bad_value(name, "be a fit of one response with residual degrees of freedom", fit)
    return total(residuals**2) / fit.df_residual, float(fit.df_residual)
