"""R's functions that make and change factors."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from pyboot.core.checks import as_count, as_flag, require_memory, suggestion
from pyboot.core.errors import RDifferenceWarning, bad_type, bad_value, warn
from pyboot.core.types import FloatArray
from pyboot.formula.variables import (
    Factor,
    Matrix,
    Variable,
    as_numbers,
    as_variable,
    level_label,
    merge_equal_levels,
)

_LONG_INTEGER = re.compile(r"-?[1-9][0-9]{5,14}")
_WITH_EXPONENT = re.compile(r"-?[1-9](\.[0-9]+)?e\+(0[5-9]|1[0-4])")
_TRUTH_VALUES = {"FALSE": "0", "TRUE": "1", "0": "FALSE", "1": "TRUE"}


def as_factor(variable: Variable) -> Factor:
    """R's ``factor``: the values that occur become the levels, in order."""
    if isinstance(variable, Factor):
        used = drop_unused(variable)
        return Factor(used.codes, used.levels, "ordered" if used.kind == "ordered" else "factor")
    if isinstance(variable, Matrix):
        if variable.values.shape[1] != 1:
            raise bad_type("A factor", "be made from a vector", variable.values)
        variable = variable.values[:, 0]
    distinct = np.unique(variable)
    codes = np.searchsorted(distinct, variable)
    if len(distinct) and distinct[-1] != distinct[-1]:
        distinct = distinct[:-1]
        codes[codes >= len(distinct)] = -1
    return merge_equal_levels(Factor(codes, tuple(map(level_label, distinct.tolist()))))


def drop_unused(factor: Factor) -> Factor:
    """Keep only the levels that occur."""
    counts = np.bincount(factor.codes + 1, minlength=len(factor.levels) + 1)[1:]
    return factor if counts.all() else factor.with_levels(itertools.compress(factor.levels, counts))


def as_labels(name: str, value: Any) -> list[str]:
    """The elements of a vector as text, without the missing ones."""
    return [label for label in as_factor(as_variable(name, value)).labels() if label is not None]


def factor(
    x: Variable,
    levels: Any = None,
    labels: Any = None,
    exclude: Any = math.nan,
    ordered: Any = None,
) -> Factor:
    """R's ``factor``. Missing is a level too, if it is among the levels and not in `exclude`."""
    x = as_variable("x", x)
    result = as_factor(x)
    if levels is not None or exclude is not math.nan:
        result = _with_chosen_levels(x, levels, exclude)
    if labels is not None:
        result = _relabel(result, as_labels("labels", labels))
    if ordered is None:
        return result
    kind: Any = "ordered" if as_flag("ordered", ordered) else "factor"
    return Factor(result.codes, result.levels, kind)


def _with_chosen_levels(x: Variable, levels: Any, exclude: Any) -> Factor:
    """The factor of `x` with the given levels, or else its own, less those in `exclude`."""
    result = as_factor(x)
    is_missing = result.codes < 0
    wanted: list[str | None] = [*result.levels, None] if is_missing.any() else [*result.levels]
    source = x
    if levels is not None:
        source = as_variable("levels", levels)
        result, wanted = labelled_like(x, source), list(as_factor(source).labels())
    if exclude is not None:
        excluded = set(labelled_like(as_variable("exclude", exclude), source).labels())
        wanted = [level for level in wanted if level not in excluded]
    result = result.with_levels("NA" if level is None else level for level in wanted)
    if None in wanted:
        result.codes[is_missing] = result.levels.index("NA")
    return result


def is_labelled(variable: Variable) -> bool:
    """Whether a variable is text, dates or a factor, and so neither numbers nor logical."""
    return isinstance(variable, Factor) and variable.kind != "logical"


def labelled_like(variable: Variable, other: Variable) -> Factor:
    """The factor of `variable`, in which a value that `other` holds too has the label it has there.

    Numbers and logical values are equal by value, whatever their type.
    """
    own, known = as_factor(variable), as_factor(other).levels
    if is_labelled(variable) and is_labelled(other):
        return own
    if not (is_labelled(variable) or is_labelled(other)):
        return respelled(own, known, _TRUTH_VALUES)
    result = respelled(own, known)
    if result is not own:
        warn(
            "A level such as '100000' or '1e+05' is matched with a number by its value. R compares "
            "their spellings, and finds no match.",
            RDifferenceWarning,
        )
    return result


def respelled(factor: Factor, known: Iterable[str], synonyms: Mapping[str, str] = {}) -> Factor:
    """A factor whose numbers are written as they are among the `known` labels.

    R labels the integer 100000 as "100000", and the same double as "1e+05". A pandas column turns
    from one into the other as soon as a value is missing, so both must name one level.
    """
    known = set(known)
    others = {x: synonyms.get(x) or _other_spelling(x) for x in factor.levels if x not in known}
    changes = {level: other for level, other in others.items() if other in known}
    if not changes:
        return factor
    levels = tuple(changes.get(level, level) for level in factor.levels)
    return merge_equal_levels(Factor(factor.codes, levels, factor.kind))


def _other_spelling(label: str) -> str:
    if _LONG_INTEGER.fullmatch(label):
        return level_label(float(label))
    if _WITH_EXPONENT.fullmatch(label) and float(label).is_integer():
        return str(int(float(label)))
    return label


def _relabel(factor: Factor, labels: list[str]) -> Factor:
    count = len(factor.levels)
    if len(labels) == 1 and count != 1:
        labels = [f"{labels[0]}{k}" for k in range(1, count + 1)]
    if len(labels) != count:
        raise bad_value("labels", f"have one entry for each of {count} levels", labels)
    return Factor(factor.codes, tuple(labels), factor.kind).with_levels(labels)


def ordered(x: Variable, levels: Any = None, labels: Any = None) -> Factor:
    """R's ``ordered``."""
    return factor(x, levels, labels, ordered=True)


def keep_or_make_factor(x: Variable) -> Factor:
    """R's ``as.factor``, which leaves a factor's unused levels in place."""
    is_factor = isinstance(x, Factor) and x.kind in ("factor", "ordered")
    return x if isinstance(x, Factor) and is_factor else as_factor(as_variable("x", x))


def relevel(x: Variable, ref: Any) -> Factor:
    """Move a level to the front, where it is the baseline."""
    if not isinstance(x, Factor) or x.kind not in ("factor", "text"):
        raise bad_type("x", "be an unordered factor", getattr(x, "kind", x), "Use factor(x).")
    if not isinstance(ref, str):  # the formula is R's text, in which levels count from 1
        ref = x.levels[as_count("ref", ref, 1, len(x.levels)) - 1]
    if ref not in x.levels:
        raise bad_value("ref", "be a level that occurs", ref, suggestion(ref, x.levels))
    return Factor(x.codes, x.levels).with_levels([ref, *x.levels])


def interaction(first: Variable, *others: Variable, drop: Any = False, sep: Any = ".") -> Factor:
    """One level for each combination of levels, with the first factor varying fastest."""
    result = keep_or_make_factor(first)
    for other in map(keep_or_make_factor, others):
        if len(other) != len(result):
            raise bad_value("Factors", "have equal lengths", (len(result), len(other)))
        require_memory("The levels", 200.0 * len(result.levels) * len(other.levels))
        levels = tuple(f"{a}{sep}{b}" for b in other.levels for a in result.levels)
        codes = result.codes + len(result.levels) * other.codes
        result = Factor(np.where((result.codes < 0) | (other.codes < 0), -1, codes), levels)
        result = drop_unused(result) if as_flag("drop", drop) else result
    return Factor(result.codes, result.levels).with_levels(result.levels)


def cut_points(x: Variable, breaks: Any) -> FloatArray:
    """The given breaks in order or, for a count, equal intervals just wider than the data."""
    points = np.sort(as_numbers("breaks", as_variable("breaks", breaks)), axis=None)
    if len(points) == 1:
        values = as_numbers("x", as_variable("x", x))
        if not np.isfinite(values).any():
            raise bad_value("x", "have a finite value", values)
        low, high = np.nanmin(values), np.nanmax(values)
        margin = (high - low or abs(low) or 1) / 1000
        ends = (low, high) if high > low else (low - margin, high + margin)
        points = np.linspace(*ends, as_count("breaks", points, 2, 10**5) + 1)
        points[[0, -1]] = low - margin, high + margin
    if len(points) < 2 or not (np.diff(points) > 0).all():
        raise bad_value("breaks", "be distinct numbers", points)
    return points


def cut(
    x: Variable,
    breaks: Any,
    labels: Any = None,
    include_lowest: Any = False,
    right: Any = True,
    dig_lab: Any = 3,
    ordered_result: Any = False,
) -> Variable:
    """The interval in which each number lies."""
    values, points = as_numbers("x", as_variable("x", x)).ravel(), cut_points(x, breaks)
    right, count = as_flag("right", right), len(points) - 1
    codes = np.searchsorted(points, values, side="left" if right else "right") - 1
    ends = _break_labels(points, as_count("dig.lab", dig_lab, 1, 22))
    levels = [f"({a},{b}]" if right else f"[{a},{b})" for a, b in itertools.pairwise(ends)]
    if as_flag("include.lowest", include_lowest):
        closed = 0 if right else count - 1
        codes[values == points[0 if right else -1]] = closed
        levels[closed] = f"[{levels[closed][1:-1]}]"
    codes[codes == count] = -1
    if labels is False:
        return np.where(codes < 0, np.nan, codes + 1)
    kind: Any = "ordered" if as_flag("ordered_result", ordered_result) else "factor"
    result = Factor(codes, tuple(levels), kind)
    return result if labels is None else _relabel(result, as_labels("labels", labels))


def _break_labels(points: FloatArray, fewest_digits: int) -> list[str]:
    """The breaks to as few digits as tell them apart."""
    for digits in range(fewest_digits, max(fewest_digits, 17) + 1):
        labels = [f"{point + 0:.{digits}g}" for point in points]
        if len(set(labels)) == len(labels):
            break
    infinite = {"-inf": "-Inf", "inf": " Inf" if "-inf" in labels else "Inf"}  # of equal width
    return [infinite.get(label, label) for label in labels]
