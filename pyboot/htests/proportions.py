"""Tests of proportions: the chi-squared approximation, and the exact binomial test."""

from __future__ import annotations

import bisect
import math
from typing import Any

import numpy as np

from pyboot.core.alignment import require_same_order
from pyboot.core.call import capture_call
from pyboot.core.checks import as_count, as_flag, as_level, as_number
from pyboot.core.coerce import as_floats, as_vector, is_pandas
from pyboot.core.errors import bad_value, warn, warn_unused
from pyboot.core.named_array import with_names
from pyboot.core.types import FloatArray
from pyboot.distributions import dbinom, pbinom, pchisq, pnorm, qbeta, qnorm
from pyboot.htests.alternatives import as_alternative, quotient, sided_interval, tail_area
from pyboot.htests.inputs import data_name
from pyboot.htests.result import CountTest

LOG_TIE = math.log1p(1e-7)  # outcomes this close in log-probability count as equally likely


def prop_test(
    x: Any,
    n: Any = None,
    p: Any = None,
    alternative: str = "two.sided",
    conf_level: float = 0.95,
    correct: bool = True,
) -> CountTest:
    """Test that proportions are equal, or equal to given values. R: ``stats::prop.test``.

    Parameters
    ----------
    x : array_like
        The successes in each group; or, without `n`, two columns of successes and failures.
    n : array_like, optional
        The trials in each group.
    p : array_like, optional
        The proportions under the null hypothesis; 0.5 for a single group by default.
    alternative : {"two.sided", "less", "greater"}
        For one proportion, or for the difference of two.
    conf_level : float
    correct : bool
        Use Yates' continuity correction, for one or two groups.

    Returns
    -------
    HTest
        With Wilson's interval for one proportion, and Wald's for a difference.

    Examples
    --------
    >>> test = pb.prop_test([15, 25], [50, 50])
    >>> round(test.p_value, 4), test.conf_int.round(3)
    (0.0662, array([-0.408,  0.008]))
    """
    alternative, level = as_alternative(alternative), as_level("conf_level", conf_level)
    call = capture_call("prop_test")
    name = call.argument("x", 0) + ("" if n is None else f" out of {call.argument('n', 1)}")
    successes, trials, given = _read_groups(x, n, p)
    groups, shares = len(trials), [s / t for s, t in zip(successes, trials, strict=True)]
    if given is not None:
        source = "0.5" if p is None else call.argument("p", 2)
        name += f", null probabilit{'y' if groups == 1 else 'ies'} {source}"
    yates = 0.5 if as_flag("correct", correct) and groups <= 2 else 0.0
    gap, interval = 0.0, None
    if groups == 1 and given is not None:
        gap = shares[0] - given[0]
        yates = min(yates, abs(successes[0] - trials[0] * given[0]))
        interval = _wilson(shares[0], trials[0], yates, alternative, level)
    elif groups == 2 and given is None:
        gap, harmonic = shares[0] - shares[1], 1 / trials[0] + 1 / trials[1]
        yates = min(yates, abs(gap) / harmonic)
        error = math.sqrt(sum(s * (1 - s) / t for s, t in zip(shares, trials, strict=True)))
        reach = qnorm(1 - tail_area(alternative, level)) * error + yates * harmonic
        interval = sided_interval(alternative, gap - reach, gap + reach, (-1, 1))
    else:
        unused = {"alternative": alternative != "two.sided", "conf_level": level != 0.95}
        warn_unused("with more than two groups, or with two and p", **unused)
        alternative = "two.sided"

    null = given or [sum(successes) / sum(trials)] * groups
    statistic, df = _pearson(successes, trials, null, yates), groups - float(given is None)
    if alternative == "two.sided":
        p_value = pchisq(statistic, df, lower_tail=False)
    else:
        p_value = pnorm(math.copysign(statistic**0.5, gap), lower_tail=alternative == "less")
    subject = "for equality of proportions" if given is None else "for given proportions"
    title = "1-sample proportions test" if groups == 1 else f"{groups}-sample test {subject}"
    return CountTest(
        method=f"{title} with{'' if yates else 'out'} continuity correction",
        data_name=name,
        statistic=statistic,
        statistic_name="X-squared",
        parameter=df,
        p_value=p_value,
        alternative=alternative,
        null_value=given and _by_group(given),
        null_name="p",
        estimate=_by_group(shares),
        estimate_name="p",
        conf_int=interval,
        conf_level=None if interval is None else level,
    )


def _read_groups(x: Any, n: Any, p: Any) -> tuple[list[float], list[float], list[float] | None]:
    """The successes, trials and given proportions of the groups that have no missing value."""
    for name, value in (("n", n), ("p", p)):
        require_same_order(name, value, x.index if is_pandas(x) else None, "x")
    if n is not None:
        columns = [as_vector("x", x).tolist(), as_vector("n", n).tolist()]
    else:
        table = np.atleast_2d(as_floats("x", x))
        if table.shape[1:] != (2,):
            raise bad_value("x", "have two columns, successes and failures, without n", x)
        columns = [table[:, 0].tolist(), table.sum(axis=1).tolist()]
    columns += [] if p is None else [as_vector("p", p).tolist()]
    if len(set(map(len, columns))) > 1:
        raise bad_value("x, n and p", "have the same length", list(map(len, columns)))
    rows = [row for row in zip(*columns, strict=True) if not math.isnan(row[0] + row[1])]
    if not rows or not all(0 <= row[0] <= row[1] and 0 < row[1] < 1e100 for row in rows):
        raise bad_value("x", "hold counts from 0 to n, where n is positive and finite", x)
    successes, trials, *given = map(list, zip(*rows, strict=True))
    if given and not all(0 < share < 1 for share in given[0]):
        raise bad_value("p", "lie strictly between 0 and 1", p)
    return successes, trials, given[0] if given else [0.5] if len(rows) == 1 else None


def _by_group(values: list[float]) -> Any:
    names = tuple(f"prop {k + 1}" for k in range(len(values)))
    return values[0] if len(values) == 1 else with_names(np.array(values), names)


def _pearson(successes: list[float], trials: list[float], null: list[float], yates: float) -> float:
    statistic, least = 0.0, math.inf
    for count, size, share in zip(successes, trials, null, strict=True):
        excess = abs(count - size * share) - yates
        statistic += quotient(excess * excess, size * share * (1 - share))
        least = min(least, size * share, size * (1 - share))
    if least < 5:
        warn(
            f"Chi-squared approximation may be incorrect: an expected count is {least:.3g}, "
            "below 5. Consider binom_test or fisher_test."
        )
    return statistic


def _wilson(share: float, n: float, yates: float, alternative: str, level: float) -> FloatArray:
    """The score interval, with the correction of Newcombe (1998), Statistics in Medicine 17."""
    z = qnorm(1 - tail_area(alternative, level))
    pull = z * z / (2 * n)

    def limit(sign: int) -> float:
        centre = share + sign * yates / n
        if not 0 < centre < 1 and (centre > 0) == (sign > 0):
            return float(sign > 0)
        reach = z * math.sqrt(centre * (1 - centre) / n + pull / (2 * n))
        return float((centre + pull + sign * reach) / (1 + 2 * pull))

    return sided_interval(alternative, limit(-1), limit(1), (0, 1))


def binom_test(
    x: Any, n: Any = None, p: float = 0.5, alternative: str = "two.sided", conf_level: float = 0.95
) -> CountTest:
    """The exact test of a probability of success. R: ``stats::binom.test``.

    Parameters
    ----------
    x : int or pair
        The successes; or, without `n`, the successes and the failures.
    n : int, optional
        The trials.
    p : float, default 0.5
    alternative : {"two.sided", "less", "greater"}
        The two-sided p-value adds up all outcomes that are no more likely than `x`.
    conf_level : float

    Returns
    -------
    HTest
        With the interval of Clopper and Pearson.

    Examples
    --------
    >>> test = pb.binom_test(682, 925, p=0.75)
    >>> round(test.p_value, 4), test.conf_int.round(4)
    (0.3825, array([0.7077, 0.7654]))
    """
    alternative, level = as_alternative(alternative), as_level("conf_level", conf_level)
    counts = [_whole("x", count) for count in as_vector("x", x).tolist()]
    if len(counts) != (2 if n is None else 1):
        raise bad_value("x", "be one count with n, or successes and failures without it", x)
    successes, trials = counts[0], sum(counts) if n is None else _whole("n", n)
    if trials < max(successes, 1):
        raise bad_value("n", "be at least 1, and at least x", trials)
    chance = as_number("p", p)
    if not 0 <= chance <= 1:
        raise bad_value("p", "lie between 0 and 1", p)
    area, failures = tail_area(alternative, level), trials - successes
    lower = qbeta(area, successes, failures + 1) if successes else 0
    upper = qbeta(1 - area, successes + 1, failures) if failures else 1
    return CountTest(
        method="Exact binomial test",
        data_name=data_name("binom_test", x=x, n=n),
        statistic=float(successes),
        statistic_name="number of successes",
        parameter=float(trials),
        parameter_name="number of trials",
        p_value=_binomial_p_value(successes, trials, chance, alternative),
        alternative=alternative,
        null_value=chance,
        null_name="probability of success",
        estimate=successes / trials,
        estimate_name="probability of success",
        conf_int=sided_interval(alternative, lower, upper, (0, 1)),
        conf_level=level,
    )


def _whole(name: str, value: Any) -> int:
    """A count, which may come from a product such as ``0.07 * 100``."""
    number = as_number(name, value)
    return as_count(name, round(number) if abs(number - round(number)) <= 1e-7 else number)


def _binomial_p_value(x: int, n: int, p: float, alternative: str) -> float:
    def tails(up_to: int, from_: int) -> float:
        if p == 0.5 and n <= 10:  # exactly, since such as 11/32 lie halfway between printed digits
            return sum(math.comb(n, k) for k in range(n + 1) if not up_to < k < from_) / 2.0**n
        return min(float(pbinom(up_to, n, p) + pbinom(from_ - 1, n, p, lower_tail=False)), 1.0)

    if alternative != "two.sided":
        return tails(x, n + 1) if alternative == "less" else tails(-1, x)
    if x == n * p:
        return 1.0
    level = dbinom(x, n, p, log=True) + LOG_TIE
    far_side = range(math.ceil(n * p), n + 1) if x < n * p else range(math.floor(n * p), -1, -1)
    likelier = bisect.bisect(far_side, False, key=lambda k: dbinom(k, n, p, log=True) <= level)
    first = far_side.start + far_side.step * likelier
    return tails(min(x, first), max(x, first)) if first != x else 1.0
