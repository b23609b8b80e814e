"""`Boot`: bootstrap a fitted model in one call."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from pyboot.core.call import capture_call
from pyboot.core.checks import as_choice, as_count, as_function, suggestion
from pyboot.core.errors import (
    PybootTypeError,
    PybootValueError,
    PybootWarning,
    RDifferenceWarning,
    WarningsOnce,
    bad_value,
    unwarned,
    warn,
)
from pyboot.core.generics import coef, confint
from pyboot.core.lazy import pd
from pyboot.core.types import IntArray
from pyboot.formula.variables import Factor, as_python
from pyboot.models.refittable import Refittable, as_refittable
from pyboot.resampling.bootstrap import as_scheme, boot
from pyboot.resampling.groups import find_clusters
from pyboot.resampling.intervals.bootstrap_ci import as_kinds
from pyboot.resampling.refit import statistics
from pyboot.resampling.refit.clusterings import one_per_case
from pyboot.resampling.refit.statistics import Figures, NotConverged
from pyboot.resampling.result import BootResult

_PASSED_ON = ("sim", "strata", "weights", "L", "simple", "parallel", "ncpus", "cl", "progress")


class ModelBoot(BootResult):
    """The result of `boot`, and `not_converged`: how many of the fits did not converge."""

    not_converged: int

    def __str__(self) -> str:
        note = f"\nWARNING: {self.not_converged} of {len(self.t)} fits did not converge"
        return super().__str__() + (note if self.not_converged else "")


@confint.register(ModelBoot)
def _confint(
    object: ModelBoot, /, parm: Any = None, level: Any = 0.95, type: Any = None, **kwargs: Any
) -> pd.DataFrame:
    """As in R, the default is BCa only if there are at least as many replicates as rows."""
    is_in_car = object.cluster is None and isinstance(object.statistic, statistics.Cases)
    r_lacks_bca = is_in_car and len(object.t) < len(object.data) and "L" not in kwargs
    shortage = f"With fewer replicates than the {len(object.data)} rows, R finds no BCa intervals"
    if type is None and r_lacks_bca:
        warn(f"{shortage}. Using 'perc' instead, as R does. For BCa, give type='bca' or raise R.")
        type = "perc"
    elif r_lacks_bca and as_kinds(type) == as_kinds("bca"):
        warn(f"{shortage}, and gives percentile intervals instead.", RDifferenceWarning)
    kind = "bca" if type is None else type
    return confint.dispatch(BootResult)(object, parm, level, kind, **kwargs)


def Boot(
    object: Any,
    f: Callable[[Any], Any] = coef,
    labels: Sequence[str] | None = None,
    R: int = 999,
    method: str | None = None,
    ncores: int = 1,
    start: Any = False,
    *,
    cluster: Any = None,
    **kwargs: Any,
) -> ModelBoot:
    """Bootstrap a fitted model. R: ``car::Boot``.

    For the coefficients of `lm`, and of within models, the replicates come without refitting.

    Parameters
    ----------
    object : result of `lm`, `glm`, `rlm`, `plm`, `nls`, `fitdistr`, or `mle2` with a formula
        Or a result of statsmodels, or a panel result of linearmodels.
    f : callable, default `coef`
        What to record of each refitted model.
    labels : sequence of str, optional
        Names for the values of `f`; by default their own.
    R : int, default 999
    method : {"case", "residual", "parametric"}, optional
        "case" resamples the rows that the fit used, and is the default for a formula model.
        "residual" is for `lm`, `rlm` and `nls`. "parametric" is for `mle2`, and for `fitdistr`,
        whose default it is.
    ncores : int, default 1
        Above 1, short for ``parallel="multicore", ncpus=ncores``.
    start : bool or array_like, default False
        For `glm`: start each refit from the original coefficients, or from these.
    cluster : column name or vector, optional
        Resample whole clusters, each copy under a label of its own, as ``boot(cluster=)`` does.
        A panel usually needs this: without it, single rows are resampled, as in R.
    **kwargs
        Passed to `boot`: `sim`, `strata`, `weights`, `L`, `simple`, `parallel`, `ncpus`, `cl` and
        `progress`.

    Returns
    -------
    ModelBoot
        For `summary`, `confint`, `vcov`, `boot_ci` and `plot`. A resample that cannot estimate
        every coefficient gives a missing replicate. ``.not_converged`` counts the fits that failed
        to converge; those that gave no estimate at all are missing too. A coefficient of a `glm`
        that separation makes infinite reaches `f` as -Inf or Inf. If `f` then gives NaN, as a
        ratio of two would, it is called again with the figures at which the fit stopped, and
        with the same random numbers.

    Examples
    --------
    >>> pb.set_seed(1)
    >>> b = pb.Boot(pb.lm("dist ~ speed", data=pb.data("cars")), R=99)
    >>> pb.summary(b)
    <BLANKLINE>
    Number of bootstrap replications R = 99
                original  bootBias  bootSE bootMed
    (Intercept) -17.5791  0.676095 5.53277 -16.710
    speed         3.9324 -0.060252 0.37828   3.852
    """
    call = capture_call("Boot", object=object, R=R, method=method)
    as_function("f", f)
    options = _boot_options(kwargs, ncores)
    with WarningsOnce() as held:
        model = as_refittable("object", object, start)
        model = model if f is coef else model.for_any_statistic()
        result = _run(model, Figures(f, model, labels), R, method, cluster, options)
        warnings = held.take()
    not_converged = sum(each.count for each in warnings if each.category is NotConverged)
    if not_converged:
        warn(f"{not_converged} of {len(result.t)} fits did not converge.")
    # Separated data can make all replicates equal. An RDifferenceWarning says so, and the plain
    # warnings would only repeat it or blame the statistic.
    told = [NotConverged, PybootWarning] if _is_stuck_at_infinity(model, result) else [NotConverged]
    for each in warnings:
        if each.category not in told:
            warn(each.message, each.category, each.count)
    fields = {field.name: getattr(result, field.name) for field in dataclasses.fields(result)}
    fields.update(call=call, not_converged=not_converged)
    return ModelBoot(**fields)


@unwarned()
def _is_stuck_at_infinity(model: Refittable, result: BootResult) -> bool:
    is_infinite = model.at_infinity(model.fit) is not model.fit
    return is_infinite and np.allclose(result.t, result.t[0], rtol=1e-12, atol=0)


def _boot_options(kwargs: dict[str, Any], ncores: Any) -> dict[str, Any]:
    for name in kwargs.keys() - _PASSED_ON:
        hint = suggestion(name, (*_PASSED_ON, "labels", "method", "ncores", "cluster", "R"))
        raise PybootTypeError(f"Boot has no argument {name!r}. {hint}".rstrip())
    scheme = as_scheme(kwargs.get("sim") or "ordinary")
    if scheme.why_no_intervals or not scheme.gives_indices:
        raise bad_value("sim", 'be "ordinary", "balanced" or "antithetic"', kwargs["sim"])
    workers = as_count("ncores", ncores, 1)
    if workers == 1:
        return kwargs
    if "ncpus" in kwargs:
        raise PybootValueError("Give the number of workers as ncores or as ncpus, not both.")
    return {"parallel": "multicore", "ncpus": workers} | kwargs


def _run(
    model: Refittable, figures: Figures, R: Any, method: Any, cluster: Any, options: dict[str, Any]
) -> BootResult:
    """Check that the model supports the method, and run it."""
    method = as_choice("method", model.supports[0] if method is None else method, list(_METHODS))
    if method not in model.supports:
        offered = " or ".join(f'"{each}"' for each in model.supports if each in _METHODS)
        raise bad_value("method", f"be {offered} for this model", method)
    model.warn_of_r("Boot")
    return _METHODS[method](model, figures, R, cluster, options)


def _by_simulation(
    model: Refittable, figures: Figures, R: Any, cluster: Any, options: Any
) -> BootResult:
    if cluster is not None or "sim" in options:
        raise PybootValueError('cluster and sim say how to resample cases: use method="case".')
    statistic, mle = statistics.Responses(model, figures), coef(model.fit)
    return boot(
        model.response, statistic, R, "parametric", ran_gen=statistic.simulate, mle=mle, **options
    )


def _by_residuals(
    model: Refittable, figures: Figures, R: Any, cluster: Any, options: Any
) -> BootResult:
    if cluster is not None:
        fix = 'For clustered residuals of lm, use vcovBS(fit, cluster, type="wild").'
        raise bad_value("method", 'be "case" with cluster=', "residual", fix)
    rows, statistic = np.arange(model.n), statistics.residual_statistic(model, figures)
    return boot(rows, statistic, R, **_with_strata_of(rows, model, options))


def _by_cases(
    model: Refittable, figures: Figures, R: Any, cluster: Any, options: Any
) -> BootResult:
    if model.is_one_sample:
        return boot(
            model.response, statistics.Responses(model, figures), R, cluster=cluster, **options
        )
    rows = np.arange(model.n) if cluster is None else model.data_order
    options = _with_strata_of(rows, model, options)
    if cluster is None:
        model.check_clusters(rows, is_in_r=True)
        return boot(rows, statistics.case_statistic(model, figures, rows, None), R, **options)

    given = one_per_case(model, "cluster", cluster)
    if isinstance(given, Factor) and given.kind != "logical":
        labels = given.labels()[rows]  # going through a Categorical would take a tenth of the run
    else:
        labels = as_python(given)[rows]
    statistic = statistics.case_statistic(model, figures, rows, find_clusters(labels, rows))
    model.check_clusters(statistic.codes, is_in_r=False)
    for label in model.cluster_factors(statistic.codes) if figures.f is coef else ():
        warn(
            f"Each drawn cluster gets a level of {label} of its own, so the replicates of the "
            "intercept and of those levels do not describe the original clusters."
        )
    return boot(rows, statistic, R, cluster=labels, **options)


_METHODS = {"case": _by_cases, "residual": _by_residuals, "parametric": _by_simulation}


def _with_strata_of(rows: IntArray, model: Refittable, options: dict[str, Any]) -> dict[str, Any]:
    """The options of `boot`, with any strata as a vector that goes with these rows of the fit."""
    if options.get("strata") is None:
        return options
    return options | {"strata": as_python(one_per_case(model, "strata", options["strata"]))[rows]}
