"""Wilcoxon's signed rank and rank sum tests (Hollander and Wolfe 1973, chapters 3 and 4)."""

from __future__ import annotations

import math
from typing import Any, Unpack

from pyboot.core.checks import as_flag, as_level, as_number, as_positive
from pyboot.core.errors import warn, warn_unused
from pyboot.distributions import pnorm
from pyboot.htests.alternatives import as_alternative, symmetric_p_value, wants_exact
from pyboot.htests.inputs import FormulaOptions, differences, observed, read_samples
from pyboot.htests.result import HTest
from pyboot.htests.shifts import RankSum, SignedRank, approximate_interval, exact_interval


def wilcox_test(
    x: Any = None,
    y: Any = None,
    alternative: str = "two.sided",
    mu: float = 0,
    paired: bool = False,
    exact: bool | None = None,
    correct: bool = True,
    conf_int: bool = False,
    conf_level: float = 0.95,
    tol_root: float = 1e-4,
    digits_rank: float = math.inf,
    *,
    data: Any = None,
    **options: Unpack[FormulaOptions],
) -> HTest:
    """Wilcoxon's signed rank test, or his rank sum (Mann-Whitney) test. R: ``stats::wilcox.test``.

    Parameters
    ----------
    x, y : array_like
        The samples; missing values are dropped. Or `x` is a formula: ``"y ~ group"``,
        ``"y ~ 1"`` or ``"Pair(before, after) ~ 1"``.
    alternative : {"two.sided", "less", "greater"}
    mu : float
        The location, or the shift, under the null hypothesis.
    paired : bool
        Test the differences ``x - y``.
    exact : bool, optional
        By default the p-value is exact for samples below 50. Ties or zeros rule that out.
    correct : bool
        Use the continuity correction in the normal approximation.
    conf_int : bool
        Add the Hodges-Lehmann estimate, and an interval at `conf_level`.
    conf_level : float
    tol_root : float
        The tolerance of an interval that is not exact.
    digits_rank : int, optional
        Rank the values to this many significant digits, so that rounding errors break no ties.
    data, subset, na_action, env : optional
        With a formula, as in `lm`. The data may also be the second argument.

    Returns
    -------
    HTest
        With `statistic` and `p_value`, and on request `estimate` and `conf_int`.

    Examples
    --------
    >>> test = pb.wilcox_test([1.1, 2.2, 3.3, 4.4], [0.5, 1.0, 1.5], conf_int=True, conf_level=0.8)
    >>> test.statistic, round(test.p_value, 4), test.conf_int.round(1)
    (11.0, 0.1143, array([0.1, 3.4]))
    """
    alternative, level = as_alternative(alternative), as_level("conf_level", conf_level)
    mu, tolerance = as_number("mu", mu), as_positive("tol_root", tol_root)
    correct, conf_int = as_flag("correct", correct), as_flag("conf_int", conf_int)
    digits = as_number("digits_rank", digits_rank, finite=False)
    if not conf_int:
        warn_unused("without conf_int=True", conf_level=level != 0.95, tol_root=tolerance != 1e-4)
    samples = read_samples("wilcox_test", x, y, data, options, paired=as_flag("paired", paired))
    problem: SignedRank | RankSum
    if samples.y is None or samples.paired:
        centred = observed("x", differences(samples), finite=conf_int) - mu
        nonzero, has_zeros = centred[centred != 0], not centred.all()
        score = SignedRank(nonzero, digits).score(0)
        problem = SignedRank(nonzero + mu, digits)  # rounded as in R, whose root search feels it
    else:
        first = observed("x", samples.x, finite=conf_int)
        second = observed("y", samples.y, finite=conf_int)
        problem, has_zeros = RankSum(first, second, digits), False
        score = problem.score(mu)
    is_exact = wants_exact(exact, problem.largest_sample < 50)
    if is_exact and (score.has_ties or has_zeros):
        is_exact = False
        causes = " and ".join(["ties"] * score.has_ties + ["zeroes"] * has_zeros)
        also = ", nor an exact confidence interval" if conf_int else ""
        warn(
            f"cannot compute exact p-value with {causes}{also}. "
            "It is approximated; exact=False asks for that."
        )
    if is_exact:
        method = f"{problem.title} exact test"
        p_value = problem.distribution().p_value(alternative, score.statistic)
    else:
        method = f"{problem.title} test" + " with continuity correction" * correct
        p_value = symmetric_p_value(alternative, score.z(alternative, correct), pnorm)
    if math.isnan(p_value):
        warn("All the observations are tied, or all differences are 0, so the p-value is NaN.")
    shift: dict[str, Any] = {}
    if conf_int and is_exact:
        shift = exact_interval(problem, alternative, level)._asdict()
    elif conf_int:
        shift = approximate_interval(problem, alternative, level, correct, tolerance)._asdict()
    return HTest(
        method=method,
        data_name=samples.name,
        statistic=score.statistic,
        statistic_name=problem.symbol,
        p_value=p_value,
        alternative=alternative,
        null_value=mu,
        null_name="location" if samples.y is None else "location shift",
        **shift,
    )
