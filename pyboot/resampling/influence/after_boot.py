"""The figures behind the jackknife-after-bootstrap plot.

Efron (1992), Jackknife-after-bootstrap standard errors and influence functions, *JRSS B* 54;
Davison and Hinkley (1997), section 3.10.1.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from pyboot.core.checks import as_flag, require_memory
from pyboot.core.errors import PybootTypeError, warn_unused
from pyboot.core.generics import tidy
from pyboot.core.lazy import pd
from pyboot.core.printing import format_matrix, model_digits
from pyboot.core.result import Result
from pyboot.core.types import FloatArray
from pyboot.resampling.influence.values import empinf
from pyboot.resampling.result import (
    BootResult,
    UndefinedError,
    as_alphas,
    as_influence,
    as_result,
    evaluator_of,
    finite_replicates,
    replicates_of,
)

_DEFAULT_LEVELS = (0.05, 0.1, 0.16, 0.5, 0.84, 0.9, 0.95)


class JackAfterBoot(Result):
    """What the plot shows. Units are in the order of the data.

    Attributes
    ----------
    influence : ndarray
        One a unit: the horizontal positions.
    quantiles : ndarray
        For each level in `alpha` and each unit, the centred quantile of the resamples that lack it.
    overall : ndarray
        The centred quantiles of all the replicates.
    """

    influence: FloatArray
    alpha: FloatArray
    quantiles: FloatArray
    overall: FloatArray
    xlabel: str
    ylabel: str

    def columns(self) -> dict[str, FloatArray]:
        """The figures, with one element a unit."""
        titles = (f"{100 * level:g}%" for level in self.alpha)
        return {"influence": self.influence, **dict(zip(titles, self.quantiles, strict=True))}

    def __str__(self) -> str:
        columns, units = self.columns(), list(map(str, range(len(self.influence))))
        table = format_matrix(
            np.column_stack([*columns.values()]), units, [*columns], model_digits()
        )
        return f"Jackknife after bootstrap: {self.ylabel} without each unit\n\n{table}"


@tidy.register(JackAfterBoot)
def _tidy(x: JackAfterBoot) -> pd.DataFrame:
    return pd.DataFrame(x.columns()).rename_axis("position").reset_index()


def jack_after_boot_figures(
    boot_out: Any,
    index: Any = 0,
    t: Any = None,
    L: Any = None,
    useJ: bool = True,
    stinf: bool = True,
    alpha: Any = None,
    **kwargs: Any,
) -> JackAfterBoot:
    """Summarise, for each unit, the replicates whose resample happens to lack it."""
    result = as_result(boot_out)
    evaluator = evaluator_of(result)
    levels = as_alphas(alpha, _DEFAULT_LEVELS)
    useJ, stinf = as_flag("useJ", useJ), as_flag("stinf", stinf)
    if useJ:
        warn_unused("unless useJ=False", L=L)
    if kwargs and (useJ or L is not None):
        raise PybootTypeError(
            f"jack_after_boot has no argument {next(iter(kwargs))!r}. Extra arguments go to "
            "empinf, which is called only with useJ=False and no L."
        )

    replicates = replicates_of(result, index, t)
    finite = finite_replicates(replicates, "cannot be drawn and are left out")
    means, quantiles = _without_each_unit(result, replicates, finite, levels)

    if useJ:
        influence, method = (evaluator.units - 1) * (means.mean() - means), ""
    elif L is not None:
        influence, method = as_influence(L, evaluator.units), "infinitesimal "
    else:
        influence = empinf(result, index=index if t is None else 0, t=t, **kwargs)
        method = "infinitesimal " if t is None and evaluator.form.is_weights else "regression "
    if stinf:
        spread = influence.std(ddof=1)
        if not spread > 0:
            raise UndefinedError("The influence values are all equal, or missing: nothing to plot.")
        influence = influence / spread
    percents = ", ".join(f"{100 * level:g}" for level in levels)
    return JackAfterBoot(
        influence=np.array(influence),
        alpha=np.array(levels),
        quantiles=quantiles,
        overall=np.quantile(replicates[finite], levels) - replicates[finite].mean(),
        xlabel=f"{'standardized ' if stinf else ''}{method}jackknife value",
        ylabel=f"{percents} %-iles of (T*-t)" if alpha is None else "Percentiles of (T*-t)",
    )


def _without_each_unit(
    result: BootResult, replicates: FloatArray, usable: Any, levels: FloatArray
) -> tuple[FloatArray, FloatArray]:
    units = evaluator_of(result).units
    require_memory("The table of resample counts", 2.0 * len(replicates) * units)
    absent = np.concatenate([counts == 0 for counts in result.count_blocks()])
    means, quantiles = np.empty(units), np.empty((len(levels), units))
    for unit in range(units):
        values = replicates[absent[:, unit] & usable]
        if len(values) == 0:
            raise UndefinedError(
                f"Unit {unit} is in every resample, so its effect cannot be seen. That happens "
                "with a small R, a stratum of one row, and permutations."
            )
        means[unit] = values.mean()
        quantiles[:, unit] = np.quantile(values, levels) - means[unit]
    return means, quantiles
