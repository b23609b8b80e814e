"""``aov``: a linear fit that prints and summarises by term."""

from __future__ import annotations

import dataclasses
import itertools
import math
import re
import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

from pyboot.core.call import capture_call
from pyboot.core.checks import as_choice, as_counts, as_flag
from pyboot.core.errors import RDifferenceWarning, bad_type, bad_value, warn
from pyboot.core.generics import coef, summary, tidy, vcov
from pyboot.core.lazy import pd
from pyboot.core.printing import format_number, format_numbers, format_text_matrix, zapsmall
from pyboot.core.types import FloatArray
from pyboot.formula.frame import ModelFrame
from pyboot.models.fit import ModelFit
from pyboot.models.linear.fit import LinearFit, lm
from pyboot.models.linear.variance_analysis import effects_by_term, variance_columns
from pyboot.models.summaries import missing_lines

Parts = dict[str, list[int]]  # the positions of each part among the columns of its term


class ExperimentFit(LinearFit):
    """What `aov` returns."""

    def refit(self, frame: ModelFrame) -> ExperimentFit:
        return _as_experiment(super().refit(frame))

    def refit_call(self, formula: str, **arguments: Any) -> ModelFit:
        return _as_experiment(super().refit_call(formula, **arguments))

    def squares_by_term(self, split: Any = None, expand: bool = True) -> tuple[list[str], Any]:
        """The terms and then "Residuals", and the columns of their analysis of variance."""
        parts = {} if split is None else split_effects(self, split, expand)
        effects = {}
        for term, whole in effects_by_term(self).items():
            effects[term] = whole
            effects |= {f"  {term}: {name}": part for name, part in parts.get(term, {}).items()}
        effects.pop("(Intercept)", None)
        if self.df_residual:
            effects["Residuals"] = self.solution.effects[self.rank :]
        return list(effects), variance_columns(effects.values(), is_tested=self.df_residual > 0)

    def __str__(self) -> str:
        labels, figures = self.squares_by_term()
        cells = [format_numbers(zapsmall(figures["Sum Sq"])), format_numbers(figures["Df"])]
        table = format_text_matrix(cells, ["Sum of Squares", "Deg. of Freedom"], labels, right=True)
        lines = [f"Call:\n   {self.call}\n\nTerms:\n{table}\n"]
        if self.df_residual:
            lines.append(f"Residual standard error: {format_number(self.sigma)}")
        if labels != ["Residuals"]:
            columns, triangle = len(self.design.names), np.abs(self.qr.r)
            if self.rank < columns:
                lines.append(f"{columns - self.rank} out of {columns} effects not estimable")
            overlap = np.triu(triangle, 1).sum() / triangle.trace()
            is_balanced = overlap <= math.sqrt(sys.float_info.epsilon)
            lines.append(f"Estimated effects {'are ' if is_balanced else 'may be un'}balanced")
        return "\n".join(lines + _missing_rows(self))


def aov(
    formula: str,
    data: Any = None,
    *,
    contrasts: Mapping[str, Any] | None = None,
    subset: Any = None,
    weights: Any = None,
    offset: Any = None,
    na_action: str = "na.omit",
    env: Mapping[str, Any] | None = None,
) -> ExperimentFit:
    """Fit an analysis of variance, with one response and no ``Error()``. R: ``stats::aov``.

    Parameters
    ----------
    formula, data, contrasts, subset, weights, offset, na_action, env
        As in `lm`.

    Returns
    -------
    ExperimentFit
        All that works on a fit from `lm` works on it. Its `summary` is the table of sequential
        tests, as a DataFrame: R's ``summary(fit)[[1]]``.

    Examples
    --------
    >>> pb.summary(pb.aov("weight ~ group", pb.data("PlantGrowth")))
                Df Sum Sq Mean Sq F value Pr(>F)
    group        2  3.766  1.8832   4.846 0.0159 *
    Residuals   27 10.492  0.3886
    ---
    Signif. codes:  0 ‘***’ 0.001 ‘**’ 0.01 ‘*’ 0.05 ‘.’ 0.1 ‘ ’ 1
    """
    if isinstance(formula, str) and re.search(r"[~+]\s*Error\s*\(", formula):
        fix = "For repeated measures use statsmodels' AnovaRM or MixedLM."
        raise bad_value("formula", "have no Error() term", formula, fix)
    fit = lm(formula, data, subset, weights, na_action, contrasts=contrasts, offset=offset, env=env)
    call = capture_call("aov", formula=formula, data=data, subset=subset, weights=weights)
    return _as_experiment(fit, call=call)


def _as_experiment(fit: Any, **changes: Any) -> ExperimentFit:
    if not isinstance(fit, LinearFit):
        raise bad_value("formula", "have one response", fit.formula, "Fit each in turn.")
    fields = {field.name: getattr(fit, field.name) for field in dataclasses.fields(fit)}
    return ExperimentFit(**fields | changes)


def _missing_rows(fit: ExperimentFit) -> list[str]:
    return [line.strip(" ()") for line in missing_lines(fit.frame)]


@summary.register(ExperimentFit)
def _summary(
    object: ExperimentFit, /, *, split: Any = None, expand_split: bool = True
) -> pd.DataFrame:
    from pyboot.models.experiments.table import VarianceTable

    labels, columns = object.squares_by_term(split, as_flag("expand_split", expand_split))
    table = VarianceTable(np.column_stack(list(columns.values())), labels, columns)
    table.footnotes = _missing_rows(object)
    return table


@tidy.register(ExperimentFit)
def _tidy(x: ExperimentFit, /) -> pd.DataFrame:
    return tidy(summary(x))


@coef.register(ExperimentFit)
def _coef(object: ExperimentFit, /, complete: bool = False) -> Any:
    return coef.dispatch(LinearFit)(object, complete)


@vcov.register(ExperimentFit)
def _vcov(object: ExperimentFit, /, complete: bool = False) -> pd.DataFrame:
    return vcov.dispatch(LinearFit)(object, complete)


def split_effects(fit: LinearFit, split: Any, expand: bool) -> dict[str, dict[str, FloatArray]]:
    """For ``summary(split=)``: by term, the effects that each named set of contrasts accounts for.

    With `expand`, an interaction is split as its factors are.
    """
    labels, assign = list(fit.frame.terms.labels), np.array(fit.design.assign)
    effects = np.full(len(assign), np.nan)  # an aliased column has none
    effects[fit.qr.kept] = fit.solution.effects[: fit.rank]
    columns = {label: effects[assign == k] for k, label in enumerate(labels, 1)}
    if not isinstance(split, Mapping) or not all(isinstance(x, Mapping) for x in split.values()):
        raise bad_type("split", "be a dict of dicts", split, "Write {'dose': {'L': 0, 'Q': 1}}.")
    given = {}
    for label, parts in split.items():
        width = len(columns[as_choice("A key of split", label, labels)])
        given[label] = {
            str(name): _positions(f"split[{label!r}][{name!r}]", positions, width)
            for name, positions in parts.items()
        }
    found = {}
    for label, term in zip(labels, fit.frame.terms.terms, strict=True):
        own = columns[label]
        parts = given.get(label, _inherited(label, term, given, columns) if expand else {})
        found[label] = {name: own[at][~np.isnan(own[at])] for name, at in parts.items()}
        last = max(map(max, parts.values()), default=-1)
        if np.isnan(own[: last + 1]).any() and not np.isnan(own[np.isnan(own).argmax() :]).all():
            warn(
                f"R takes the wrong contrasts for parts of {label}, as it does not count the "
                "aliased ones. These parts hold the contrasts that split names.",
                RDifferenceWarning,
            )
    return found


def _positions(name: str, value: Any, width: int) -> list[int]:
    positions = as_counts(name, list(value) if isinstance(value, range) else value)
    if max(positions) >= width or len(set(positions)) < len(positions):
        rule = f"hold different positions among the term's {width} contrasts"
        raise bad_value(name, rule, value, "Positions count from 0.")
    return positions


def _inherited(
    label: str, term: tuple[str, ...], given: dict[str, Parts], columns: dict[str, FloatArray]
) -> Parts:
    """The products of the factors' parts. In an interaction the first factor varies fastest."""
    widths = [len(columns.get(factor, ())) for factor in term]
    divided = [factor for factor in term if given.get(factor)]
    if not divided or math.prod(widths) != len(columns[label]):  # not a product of contrasts
        return {}
    grid, parts = np.arange(len(columns[label])).reshape(widths, order="F"), {}
    for backwards in itertools.product(*(given[factor] for factor in reversed(divided))):
        names, cells = backwards[::-1], grid
        for factor, name in zip(divided, names, strict=True):
            cells = cells.take(given[factor][name], axis=term.index(factor))
        parts[".".join(names)] = cells.ravel().tolist()
    is_one_by_one = all(at == [k] for f in divided for k, at in enumerate(given[f].values()))
    if len(divided) > 1 and (not is_one_by_one or max(map(len, parts.values())) > 1):
        warn(
            f"R takes the wrong contrasts for parts of {label}, as it gives each just one, the "
            "k-th contrast for a factor's k-th part. These hold all that split names.",
            RDifferenceWarning,
        )
    return parts
