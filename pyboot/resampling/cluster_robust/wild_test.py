"""``boottest``: a t test by the wild cluster bootstrap, and the interval that inverts it."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from pyboot.core.call import capture_call
from pyboot.core.checks import as_choice, as_count, as_flag, as_number, require_memory
from pyboot.core.coerce import as_vector
from pyboot.core.errors import PybootValueError, bad_type, bad_value, warn
from pyboot.core.generics import coef, confint
from pyboot.core.printing import format_pvalues
from pyboot.core.types import FloatArray
from pyboot.htests.result import HTest
from pyboot.models.inference.restrictions import written_sum
from pyboot.models.intervals import chosen_positions, percent_labels
from pyboot.models.tables import labelled
from pyboot.resampling.cluster_robust.problem import LinearForm, problem_of, ways_to_cluster
from pyboot.resampling.cluster_robust.wild_statistics import WildBootstrap, WildReplicates
from pyboot.resampling.refit.covariance import WILD_MULTIPLIERS

_ALTERNATIVES = {
    "two-tailed": "two.sided",
    "equal-tailed": "two.sided",
    ">": "greater",
    "<": "less",
}
_TIE = 1e-9  # statistics that are equal in exact arithmetic differ by less, relative to their size
_EXACT_FIT = 1e-13  # the size of residuals that are rounding error, relative to the response
# The values of t at which a limit is first sought: from 1/16 to 2^17 on either side.
_GRID = np.concatenate([-(2 ** np.arange(17, -4.1, -0.25)), [0], 2 ** np.arange(-4, 17.1, 0.25)])


class WildClusterTest(HTest):
    """What `boottest` returns. `t_boot` holds the replicates' statistics, from `N_G` clusters."""

    t_boot: FloatArray
    N_G: int

    @property
    def B(self) -> int:
        """The number of replicates."""
        return len(self.t_boot)

    def _figures(self) -> list[str]:
        statistic, p_value = super()._figures()
        if self.p_value == 0:  # no replicate was as extreme, which says no more than this
            p_value = f"p-value < {format_pvalues([1 / self.B], 2)[0]}"
        return [statistic, f"clusters = {self.N_G}", f"B = {self.B}", p_value]


def boottest(
    object: Any,
    param: Any,
    B: int = 9999,
    clustid: Any = None,
    *,
    conf_int: bool = True,
    R: Any = None,
    r: float = 0,
    sign_level: float = 0.05,
    type: str = "rademacher",
    impose_null: bool = True,
    p_val_type: str = "two-tailed",
) -> WildClusterTest:
    """Test a coefficient by the wild cluster bootstrap. R: ``fwildclusterboot::boottest``.

    Each replicate multiplies every cluster's residuals under the null by one random number, and
    computes t again, with `vcovCL`'s default. It holds its level with far fewer clusters than
    `vcovCL` or `Boot` do, though not when only one or two clusters are treated.

    Parameters
    ----------
    object : a fit from `lm`, or a within or pooled fit from `plm`
        Or an `OLS` or `WLS` result of statsmodels, or a `PooledOLS` or `PanelOLS` of linearmodels.
    param : str or list of str
        The coefficient; or several, to test their sum with the multipliers `R`.
    B : int, default 9999
        The number of replicates. If it is at least 2^G for G clusters, Rademacher weights take each
        pattern of signs once instead, and nothing is random.
    clustid : optional
        A column's name, a formula such as ``"~ firm"``, or a vector. By default each row is a
        cluster; for `plm`, each individual.
    conf_int : bool, default True
        Also give the lowest and the highest null value whose p-value is above `sign_level`.
    R : array_like, default 1
    r : float, default 0
        The null value.
    sign_level : float, default 0.05
    type : {"rademacher", "mammen", "webb", "norm"}
        The weights, drawn one replicate after another for the clusters in sorted order. With about
        10 clusters or fewer, "webb" gives finer p-values.
    impose_null : bool, default True
        False takes the fit's own residuals, which is less reliable.
    p_val_type : {"two-tailed", "equal-tailed", ">", "<"}
        Compare absolute values; double the smaller tail; or test against a greater or lesser value.

    Returns
    -------
    test
        With ``.statistic``, ``.p_value``, ``.conf_int``, ``.estimate``, ``.stderr`` and
        ``.t_boot``. The p-value is the share of replicates at least as extreme; ties count.

    Examples
    --------
    >>> fit = pb.plm("inv ~ value + capital", data=pb.data("Grunfeld"))
    >>> test = pb.boottest(fit, param="capital", clustid="firm")
    >>> test.B, round(test.p_value, 4)
    (1024, 0.0254)
    """
    problem = _least_squares_problem(object)
    combination = _combination(object, problem, param, R)
    B, null = as_count("B", B, 1), as_number("r", r)
    require_memory("The replicates", 160.0 * B, "Lower B.")
    alpha, conf_int = as_number("sign_level", sign_level), as_flag("conf_int", conf_int)
    if not 0 < alpha < 0.5:
        fix = "For a 95% interval use sign_level=0.05."
        raise bad_value("sign_level", "lie between 0 and 0.5", sign_level, fix)
    kind = as_choice("type", type, list(WILD_MULTIPLIERS))
    tails = as_choice("p_val_type", p_val_type, list(_ALTERNATIVES))
    impose_null = as_flag("impose_null", impose_null)
    clusters, *others = ways_to_cluster(object, problem, "clustid", clustid)
    if others:
        raise bad_value("clustid", "give one way to cluster", clustid, "Take that with the fewest.")

    bootstrap = WildBootstrap(problem, clusters, combination, impose_null)
    is_complete = kind == "rademacher" and clusters.count < B.bit_length()
    if is_complete:
        blocks = _sign_patterns(clusters.count, bootstrap.block_size)
    else:
        blocks = _draws(WILD_MULTIPLIERS[kind], clusters.count, B, bootstrap.block_size)
    replicates = bootstrap.replicates(blocks)

    estimate = float(combination @ np.asarray(coef(object)[problem.names]))
    t = (estimate - null) / bootstrap.stderr
    if not abs(t) < 1e100:
        raise bad_value("r", "lie within 1e100 standard errors of the estimate", r)
    limits = None
    if conf_int:
        limits = estimate - bootstrap.stderr * _accepted_range(replicates, tails, alpha)[::-1]
        _warn_if_unbounded(limits, tails, clusters.count)
    name = re.sub(" +", " ", written_sum(combination, problem.names))
    weights = "all sign patterns" if is_complete else f"{kind.capitalize()} weights"
    remark = "" if impose_null else ", null not imposed"
    return WildClusterTest(
        method=f"Wild cluster bootstrap t-test ({weights}{remark})",
        data_name=capture_call("boottest").argument("object", 0),
        statistic=t,
        statistic_name="t",
        p_value=_p_value(replicates, t, tails),
        alternative=_ALTERNATIVES[tails],
        null_value=null,
        null_name=f"value of {name}",
        estimate=estimate,
        estimate_name=name,
        stderr=bootstrap.stderr,
        conf_int=limits,
        conf_level=1 - alpha if conf_int else None,
        t_boot=replicates.statistics(t),
        N_G=clusters.count,
    )


@confint.register(WildClusterTest)
def _confint(object: WildClusterTest, /) -> Any:
    if object.conf_int is None or object.conf_level is None:
        raise PybootValueError("This test has no interval. Run boottest with conf_int=True.")
    is_two_sided = object.alternative == "two.sided"
    labels = percent_labels(object.conf_level) if is_two_sided else ["lower", "upper"]
    return labelled(object.conf_int[None], [object.estimate_name], labels)


def _least_squares_problem(fit: Any) -> LinearForm:
    problem = problem_of(fit)
    if not problem.is_least_squares:
        rule = "be fitted by least squares, without instruments"
        raise bad_type("object", rule, fit, "For other models, use Boot with cluster=.")
    size = np.abs(problem.response).max() * np.sqrt(problem.weights.max())
    if not np.abs(problem.residuals).max() > _EXACT_FIT * size:
        raise PybootValueError("The model fits exactly, which leaves no residuals to resample.")
    return problem


def _combination(fit: Any, problem: LinearForm, param: Any, R: Any) -> FloatArray:
    """The multiplier of each coefficient that is not aliased."""
    if isinstance(param, str) and param.startswith("~"):
        param = param[1:].strip()
    names = coef(fit).names or []
    chosen = [] if param is None else [names[k] for k in chosen_positions(names, param, "param")]
    if not chosen or len(set(chosen)) < len(chosen) or not set(chosen) <= set(problem.names):
        raise bad_value("param", f"name, once each, some of {problem.names}", param)
    multipliers = np.ones(len(chosen)) if R is None else as_vector("R", R)
    if len(multipliers) != len(chosen) or not 1e-100 < np.abs(multipliers).max() < 1e100:
        raise bad_value("R", f"have a finite number for each of {chosen}, not all 0", R)
    combination = np.zeros(len(problem.names))
    combination[[problem.names.index(name) for name in chosen]] = multipliers
    return combination


def _sign_patterns(count: int, block_size: int) -> Iterator[FloatArray]:
    for start in range(0, 2**count, block_size):
        numbers = np.arange(start, min(start + block_size, 2**count))
        yield 2.0 * (numbers >> np.arange(count)[:, None] & 1) - 1


def _draws(draw: Callable[[int], Any], count: int, B: int, block_size: int) -> Iterator[FloatArray]:
    for done in range(0, B, block_size):
        yield np.reshape(draw(count * min(block_size, B - done)), (-1, count)).T


def _p_value(replicates: WildReplicates, t: float, tails: str) -> float:
    """The share of replicates as extreme as `t`. One that is 0 / 0 counts as extreme."""
    statistics, slack = replicates.statistics(t), _TIE * max(1, abs(t))
    if tails == "two-tailed":
        return float(np.mean(~(np.abs(statistics) < abs(t) - slack)))
    shares = {">": np.mean(~(statistics < t - slack)), "<": np.mean(~(statistics > t + slack))}
    return float(shares.get(tails, min(1, 2 * min(shares.values()))))


def _accepted_range(replicates: WildReplicates, tails: str, alpha: float) -> FloatArray:
    """The lowest and the highest t that the test accepts: by a grid, then by bisection."""

    def is_accepted(t: float) -> bool:
        return _p_value(replicates, t, tails) > alpha

    def limit(inward: FloatArray) -> float:
        first = next((k for k, t in enumerate(inward) if is_accepted(t)), None)
        if first is None or first == 0:
            return math.nan if first is None else math.copysign(math.inf, inward[0])
        outside, inside = inward[first - 1], inward[first]
        for _ in range(45):
            middle = (outside + inside) / 2
            outside, inside = (outside, middle) if is_accepted(middle) else (middle, inside)
        return float(inside)

    return np.array([limit(_GRID), limit(_GRID[::-1])])


def _warn_if_unbounded(limits: FloatArray, tails: str, count: int) -> None:
    if np.sum(~np.isfinite(limits)) > (tails in ("<", ">")):
        warn(
            f"The interval is unbounded: with {count} clusters and these weights, no null value is "
            'far enough to be rejected. type="webb" has more patterns than signs do.'
        )
