"""Tukey's honest significant differences, with Kramer's (1956) errors for unequal groups."""

from __future__ import annotations

import itertools
import math
from typing import Any

import numpy as np

from pyboot.core.call import Call
from pyboot.core.checks import as_choice, as_flag, as_level
from pyboot.core.errors import (
    PybootValueError,
    RDifferenceWarning,
    bad_type,
    bad_value,
    listed,
    warn,
)
from pyboot.core.generics import tidy
from pyboot.core.lazy import pd
from pyboot.core.materiality import INTERVAL_SHIFT
from pyboot.core.printing import format_matrix, format_number, round_decimals
from pyboot.core.result import Result
from pyboot.core.settings import print_digits
from pyboot.core.types import FloatArray, IntArray
from pyboot.formula.variables import Factor
from pyboot.models.experiments.studentized_range import critical_range, upper_tail
from pyboot.models.linear.fit import LinearFit
from pyboot.models.linear.prediction import LinearPredictor
from pyboot.models.tables import labelled

_COLUMNS = ("diff", "lwr", "upr", "p adj")
_MOST_MEANS = 500


class TukeyComparisons(Result):
    """R's ``TukeyHSD``. ``result["term"]`` and ``result.term`` give a term's table."""

    call: Call
    conf_level: float
    ordered: bool
    pairs: dict[str, list[str]]
    figures: dict[str, FloatArray]

    def keys(self) -> list[str]:
        """The terms that were compared."""
        return list(self.pairs)

    def __getitem__(self, term: str | int) -> pd.DataFrame:
        label = self.keys()[term] if isinstance(term, int) else as_choice("term", term, self.keys())
        return labelled(self.figures[label], self.pairs[label], _COLUMNS)

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name not in vars(self).get("pairs", ()):
            raise AttributeError(f"A result of TukeyHSD has no term or field {name!r}.")
        return self[name]

    def __str__(self) -> str:
        level = format_number(100 * self.conf_level, 2)
        lines = [
            f"  Tukey multiple comparisons of means\n    {level}% family-wise confidence level"
        ]
        lines += ["    factor levels have been ordered"] * self.ordered + [f"\nFit: {self.call}\n"]
        for term, figures in self.figures.items():
            shown = np.column_stack([figures[:, :3], round_decimals(figures[:, 3], print_digits())])
            name = term if term.replace(".", "_").isidentifier() else f"`{term}`"
            lines.append(f"${name}\n{format_matrix(shown, self.pairs[term], _COLUMNS)}\n")
        return "\n".join(lines)


def TukeyHSD(
    x: LinearFit, which: Any = None, ordered: bool = False, conf_level: float = 0.95
) -> TukeyComparisons:
    """Simultaneous intervals for all differences between means. R: ``stats::TukeyHSD``.

    Where a design is so unbalanced that R's intervals are not those of the model, you get the
    model's, with an `RDifferenceWarning`.

    Parameters
    ----------
    x : a fit from `aov` or `lm`
    which : str or list of str, optional
        The terms to compare; by default, all that are made of factors.
    ordered : bool, default False
        Sort the levels by their means, so that every difference is positive.
    conf_level : float, default 0.95

    Returns
    -------
    TukeyComparisons
        ``result["term"]`` is a DataFrame with the columns "diff", "lwr", "upr" and "p adj".

    Examples
    --------
    >>> pb.TukeyHSD(pb.aov("weight ~ group", pb.data("PlantGrowth")))["group"].round(3)
                diff    lwr    upr  p adj
    trt1-ctrl -0.371 -1.062  0.320  0.391
    trt2-ctrl  0.494 -0.197  1.185  0.198
    trt2-trt1  0.865  0.174  1.556  0.012
    """
    if not isinstance(x, LinearFit):
        raise bad_type("x", "be a fit from aov", x)
    if x.frame.weights is not None or x.df_residual < 2:
        raise PybootValueError("x must have no weights, and 2 residual degrees of freedom or more.")
    ordered, level = as_flag("ordered", ordered), as_level("conf_level", conf_level)
    pairs, figures = {}, {}
    for label in _chosen_terms(x, which):
        pairs[label], figures[label] = _compare(x, label, ordered, level)
    return TukeyComparisons(
        call=x.call, conf_level=level, ordered=ordered, pairs=pairs, figures=figures
    )


def _chosen_terms(fit: LinearFit, which: Any) -> list[str]:
    terms, variables = fit.frame.terms, fit.frame.variables
    estimable = {fit.design.assign[k] for k in fit.qr.kept}
    labels = [
        label
        for number, (label, term) in enumerate(zip(terms.labels, terms.terms, strict=True), 1)
        if number in estimable and all(isinstance(variables[name], Factor) for name in term)
    ]
    if not labels:
        fix = "Write factor(g) for groups that are coded as numbers."
        raise bad_value("The model", "have a factor", terms.formula, fix)
    if which is not None:
        wanted = which if isinstance(which, list | tuple) and which else [which]
        return [as_choice("which", label, labels) for label in wanted]
    if others := [
        label for label in terms.labels if not isinstance(variables.get(label), Factor | None)
    ]:
        warn(f"non-factors ignored: {', '.join(others)}")
    return labels


@np.errstate(all="ignore")
def _compare(fit: LinearFit, label: str, ordered: bool, level: float) -> tuple[list[str], Any]:
    term = fit.frame.terms.terms[fit.frame.terms.labels.index(label)]
    factors: list[Any] = [fit.frame.variables[name] for name in reversed(term)]
    shape = [len(factor.levels) for factor in factors]
    if (count := int(np.prod(shape, dtype=float))) > _MOST_MEANS:
        raise bad_value(label, f"have at most {_MOST_MEANS} levels", count, "See which=.")
    names = [":".join(reversed(cell)) for cell in itertools.product(*(f.levels for f in factors))]
    cells = np.ravel_multi_index([factor.codes for factor in factors], shape)
    sizes = np.bincount(cells, minlength=count)
    means = np.bincount(cells, _projection(fit, set(term)), count) / sizes

    first, second = _pairs(means, ordered)
    gaps = means[second] - means[first]
    errors = fit.sigma * np.sqrt((1 / sizes[first] + 1 / sizes[second]) / 2)
    critical = critical_range(level, count, fit.df_residual)
    if (adjusted := _adjusted(fit, set(term), cells, sizes)) is not None:
        right_means, right_errors = adjusted[0], adjusted[1][first, second]
        shifts = np.abs(right_means[second] - right_means[first] - gaps)
        shifts += critical * np.abs(right_errors - errors)
        if (shifts > INTERVAL_SHIFT * 2 * critical * right_errors).any():
            warn(
                f"The design is unbalanced, so the differences for {label} and their errors are "
                "those that the model estimates, with its other terms held fixed. R takes the "
                f"terms in sequence, and gives the differences {listed(gaps)}.",
                RDifferenceWarning,
            )
            first, second = _pairs(right_means, ordered)
            gaps, errors = right_means[second] - right_means[first], adjusted[1][first, second]
    reach = critical * errors
    p = [upper_tail(q, count, fit.df_residual) for q in np.abs(gaps / errors).tolist()]
    pairs = [f"{names[b]}-{names[a]}" for a, b in zip(first, second, strict=True)]
    return pairs, np.column_stack([gaps, gaps - reach, gaps + reach, p])


def _pairs(means: FloatArray, ordered: bool) -> tuple[IntArray, IntArray]:
    """The first and the second cell of each comparison."""
    order = means.argsort(kind="stable") if ordered else np.arange(len(means))
    first, second = np.triu_indices(len(means), 1)
    return order[first], order[second]


def _adjusted(
    fit: LinearFit, factors: set[str], cells: IntArray, sizes: IntArray
) -> tuple[FloatArray, FloatArray] | None:
    """Each cell's effect by the coefficients, and Kramer's (1957) error for each pair of cells.

    None if the model has no one difference for each pair: a factor interacts with a variable
    outside the term, or is confounded with another term. None also if no other term could matter.
    """
    terms = [set(term) for term in fit.frame.terms.terms]
    others = [term for term in terms if not term <= factors]
    if not others or any(term & factors for term in others):
        return None
    is_own = [k > 0 and terms[k - 1] <= factors for k in fit.design.assign]
    rows = np.full((len(sizes), len(is_own)), np.nan)  # an empty cell has no effect
    rows[cells] = fit.x * is_own
    rows -= rows[cells[0]]
    model = LinearPredictor(fit, fit.solution.coefficients, fit.qr, fit.sigma, fit.df_residual)
    if fit.rank < len(is_own) and model.is_not_estimable(rows[sizes > 0], 1e-6).any():
        return None
    spread = fit.qr.solve_triangle(rows[:, fit.qr.kept].T, transposed=True).T
    distances = np.array([np.linalg.norm(spread - cell, axis=1) for cell in spread])
    return model.values(rows), fit.sigma * distances / math.sqrt(2)


def _projection(fit: LinearFit, factors: set[str]) -> FloatArray:
    """The part of the response that the terms made of these factors account for, in sequence."""
    terms = fit.frame.terms.terms
    wanted = [k > 0 and set(terms[k - 1]) <= factors for k in fit.design.assign]
    effects = np.zeros(fit.frame.n)
    effects[: fit.rank] = fit.solution.effects[: fit.rank] * np.array(wanted)[fit.qr.kept]
    return fit.qr.rotate(effects, back=True)


@tidy.register(TukeyComparisons)
def _tidy(x: TukeyComparisons, /) -> pd.DataFrame:
    rows = [
        (term, pair, 0.0, *row)
        for term, figures in x.figures.items()
        for pair, row in zip(x.pairs[term], figures.tolist(), strict=True)
    ]
    columns = "term contrast null.value estimate conf.low conf.high adj.p.value"
    return pd.DataFrame(rows, columns=columns.split())
