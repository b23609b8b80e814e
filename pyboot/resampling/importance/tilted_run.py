"""`tilt_boot`: a plain stage to find the tails, then stages that are tilted towards them."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from typing import Any

import numpy as np

from pyboot.core.alignment import require_same_order
from pyboot.core.call import capture_call
from pyboot.core.checks import as_choice, as_counts, as_flag, as_positive
from pyboot.core.errors import PybootTypeError, PybootValueError, bad_value, warn, warn_unused
from pyboot.core.printing import format_number, format_numbers, signif
from pyboot.core.types import FloatArray
from pyboot.descriptive import mean, quantile, sd
from pyboot.resampling.bootstrap import boot
from pyboot.resampling.concat import boot_concat
from pyboot.resampling.data import index_of
from pyboot.resampling.importance.tilting import as_finite_vector, exp_tilt, smooth_f
from pyboot.resampling.influence.jackknife import single_statistic
from pyboot.resampling.influence.values import default_influence, empinf
from pyboot.resampling.intervals.arguments import as_levels
from pyboot.resampling.result import (
    BootResult,
    as_influence,
    column_of,
    evaluator_of,
    original_value,
    present_replicates,
)
from pyboot.resampling.schemes.designed import Balanced
from pyboot.resampling.statistic.evaluator import make_evaluator

_DEFAULT_WIDTH = 0.5
_OPTIONS_OF_BOOT = ("parallel", "ncpus", "cl", "progress", "vectorized")


class TiltedResult(BootResult):
    """The result of `boot` for all stages, and the values `theta` that they were tilted to."""

    theta: FloatArray
    tilt: bool
    note: str = ""  # below the print-out

    def __str__(self) -> str:
        return super().__str__() + self.note

    def heading(self) -> str:
        first, *later = np.atleast_1d(self.R).tolist()
        stages = [f"{first} replicates untilted"] if first else []
        stages += [
            f"{count} replicates tilted to {format_number(signif(float(theta), 4), 15)}"
            for count, theta in zip(later, self.theta, strict=True)
        ]
        return (
            f"{'BALANCED ' * isinstance(self.scheme, Balanced)}TILTED BOOTSTRAP\n\n"
            f"{'Exponential tilting' if self.tilt else 'Frequency Smoothing'} used\n"
            "First " + ",\nNext ".join(stages) + "."
        )

    def table(self) -> dict[str, FloatArray]:
        return dict(list(super().table().items())[:3])


def tilt_boot(
    data: Any,
    statistic: Callable[..., Any],
    R: Any,
    sim: str = "ordinary",
    stype: str = "i",
    strata: Any = None,
    L: Any = None,
    theta: Any = None,
    alpha: Any = None,
    tilt: bool = True,
    width: float = _DEFAULT_WIDTH,
    index: int | str = 0,
    **kwargs: Any,
) -> TiltedResult:
    """A bootstrap that concentrates on the tails of a statistic. R: ``boot::tilt.boot``.

    Parameters
    ----------
    data, statistic, stype, strata, **kwargs
        As for `boot`.
    R : sequence of int
        The replicates in the plain stage, which may be 0, then in each tilted one.
    sim : {"ordinary", "balanced"}
    L : array_like, optional
        Influence values to tilt by. As in R, those that are found after a plain stage belong to
        the first statistic, whatever `index` is. The estimates are valid under any tilt.
    theta : array_like, optional
        Where to centre each tilted stage.
    alpha : array_like, optional
        Without `theta`, centre on these quantiles of the plain stage: 0.025 and 0.975 by default.
    tilt : bool, default True
        Find the weights by `exp_tilt`, or else by `smooth_f` with this `width`.
    width : float, default 0.5
    index : int or str, default 0
        The statistic that `theta` and `alpha` refer to.

    Returns
    -------
    TiltedResult
        For `imp_quantile`, `imp_prob` and `imp_moments`. Its bias and standard error undo the
        weights; those that R prints do not.

    Examples
    --------
    >>> pb.set_seed(1)
    >>> b = pb.tilt_boot(pb.data("aircondit")["hours"], pb.mean, R=[299, 100, 100])
    >>> b.t.shape, b.weights.shape
    ((499, 1), (3, 12))
    """
    call = capture_call("tilt_boot", data=data, statistic=statistic, R=R)
    sim, tilt = as_choice("sim", sim, ["ordinary", "balanced"]), as_flag("tilt", tilt)
    for name in ("weights", "cluster"):
        if name in kwargs:
            raise PybootTypeError(
                f"tilt_boot finds its own weights, one a row: it takes no {name}."
            )
    require_same_order("L", L, index_of(data))
    width = as_positive("width", width)
    plain_count, *tilted_counts = as_counts("R", R)
    targets = _targets(theta, alpha, plain_count, len(tilted_counts), R)
    if tilt:
        warn_unused("unless tilt=False", width=width != _DEFAULT_WIDTH)
    elif plain_count == 0:
        raise PybootValueError("tilt=False smooths a plain stage: it needs R[0] > 0.")
    else:
        warn_unused("unless tilt=True", L=L)

    def stage(count: Any, weights: Any = None) -> BootResult:
        return boot(data, statistic, count, sim, stype, strata, weights=weights, **kwargs)

    if plain_count == 0:
        t0, influence, codes = _without_plain_stage(
            data, statistic, stype, strata, index, L, kwargs
        )
        joined = stage(tilted_counts, exp_tilt(influence, targets, t0, strata=codes).p)
        changes: dict[str, Any] = {"R": np.array([0, *tilted_counts])}
    else:
        plain = stage(plain_count)
        column = column_of(plain, index)
        if theta is None:
            replicates = plain.t[:, column]
            targets = np.array(quantile(replicates[present_replicates(replicates)], targets))
        if tilt:
            codes = evaluator_of(plain).strata
            influence = (
                empinf(plain, **_extra(kwargs)) if L is None else as_influence(L, len(codes))
            )
            weights = exp_tilt(influence, targets, original_value(plain, column), strata=codes).p
        else:
            weights = smooth_f(targets, plain, column, width=width)
        joined = boot_concat(plain, stage(tilted_counts, weights))
        assert joined.resamples is not None
        changes = {"resamples": dataclasses.replace(joined.resamples, unlike_r="After tilt.boot")}
    fields = {field.name: getattr(joined, field.name) for field in dataclasses.fields(joined)}
    fields.update(changes, call=call)
    return TiltedResult(**fields, theta=np.ravel(targets), tilt=tilt, note=_note_on_r(joined))


def _note_on_r(result: BootResult) -> str:
    bias = format_numbers(mean(result.t, na_rm=True, axis=0) - np.asarray(result.t0))
    spread = format_numbers(sd(result.t, na_rm=True, axis=0))
    return (
        "\nThese figures undo the tilting. R prints those of the tilted draws:\n"
        f"bias {', '.join(map(str.strip, bias))}; std. error {', '.join(map(str.strip, spread))}."
    )


def _extra(kwargs: dict[str, Any]) -> dict[str, Any]:
    """The arguments that are meant for the statistic."""
    return {name: value for name, value in kwargs.items() if name not in _OPTIONS_OF_BOOT}


def _targets(theta: Any, alpha: Any, plain_count: int, stages: int, R: Any) -> FloatArray:
    """`theta` if it is given, and otherwise the levels of the quantiles that will stand for it."""
    if theta is not None:
        warn_unused("when theta says where to tilt", alpha=alpha)
        targets = as_finite_vector("theta", theta)
    elif plain_count == 0:
        raise PybootValueError("With R[0] = 0 there are no quantiles to tilt to; give theta.")
    else:
        targets = as_levels("alpha", (0.025, 0.975) if alpha is None else alpha)
    if stages != len(targets):
        rule = f"hold {1 + len(targets)} counts: the plain stage's, then one for each tilt"
        raise bad_value("R", rule, R)
    if theta is None and np.minimum(targets, 1 - targets).min() * (plain_count + 1) <= 5:
        warn("extreme values used for quantiles: raise R[0], the size of the plain stage.")
    return targets


def _without_plain_stage(
    data: Any, statistic: Any, stype: str, strata: Any, index: Any, L: Any, kwargs: dict[str, Any]
) -> tuple[float, FloatArray, Any]:
    """The original value, the influence values and the strata, from the data alone."""
    extra = _extra(kwargs)
    vectorized = kwargs.get("vectorized", False)
    evaluator = make_evaluator(data, statistic, stype, strata, kwargs=extra, vectorized=vectorized)
    t0, _ = single_statistic(evaluator, index)
    if L is not None:
        return t0, as_influence(L, evaluator.units), evaluator.strata
    # As in R, these influence values take no notice of the strata.
    pooled = dataclasses.replace(evaluator, strata=np.zeros_like(evaluator.strata))
    return t0, default_influence(pooled, index), evaluator.strata
