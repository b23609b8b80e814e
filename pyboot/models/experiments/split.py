"""``summary(split=)``: the parts of a term's sum of squares that its contrasts account for."""

from __future__ import annotations

import itertools
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from pyboot.core.checks import as_choice, as_counts
from pyboot.core.errors import RDifferenceWarning, bad_type, bad_value, warn
from pyboot.core.types import FloatArray
from pyboot.models.linear.fit import LinearFit

Parts = dict[str, list[int]]  # the positions of each part among the columns of its term


def split_effects(fit: LinearFit, split: Any, expand: bool) -> dict[str, dict[str, FloatArray]]:
    """The effects of each part, by term. With `expand`, interactions follow their factors."""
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
