"""A short way to variables such as ``x`` and ``log(y)``, where the column is complete numbers.

A bootstrap fits a small model thousands of times, and the evaluator would take a third of each fit.
"""

from __future__ import annotations

import functools

import numpy as np

from pyboot.formula.maths import UFUNCS
from pyboot.formula.scope import Scope
from pyboot.formula.syntax import Apply, Name
from pyboot.formula.terms import Terms
from pyboot.formula.variables import Variable, all_usable

_NUMBERS = (np.dtype(np.float64), np.dtype(np.int64))


def plain_variables(terms: Terms, scope: Scope) -> dict[str, Variable]:
    """The variables that are finite on every row. The evaluator must compute the others."""
    variables: dict[str, Variable] = {}
    for label, name, function in _recipes(terms):
        column = scope.table.get(name)
        if type(column) is not np.ndarray or column.dtype not in _NUMBERS or column.ndim != 1:
            continue
        if function is None:
            values = column.copy()
        else:
            with np.errstate(all="ignore"):
                values = function(column)
        if values.dtype.kind == "f" and not all_usable(values):
            continue
        variables[label] = values
        scope.found.columns.add(name)
    return variables


@functools.lru_cache(maxsize=256)
def _recipes(terms: Terms) -> list[tuple[str, str, np.ufunc | None]]:
    """The label, column and function of each variable that is a column or a function of one."""
    recipes: list[tuple[str, str, np.ufunc | None]] = []
    for label, node in terms.variables.items():
        match node:
            case Name(name):
                recipes.append((label, name, None))
            case Apply(function, [(None, Name(name))]) if function in UFUNCS:
                recipes.append((label, name, UFUNCS[function]))
    return recipes
