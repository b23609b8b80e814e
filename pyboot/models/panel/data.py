"""Tables of panel data: which columns are the index, and how a table remembers them."""

from __future__ import annotations

import numbers
from typing import Any

import numpy as np
import pandas as pd

from pyboot.core.checks import as_count, as_flag, suggestion
from pyboot.core.errors import PybootValueError, bad_type, bad_value, warn
from pyboot.core.labels import PANEL_INDEX_KEY, remember_index
from pyboot.formula.factors import as_factor, drop_unused, keep_or_make_factor
from pyboot.formula.scope import Table
from pyboot.formula.text_columns import lookalikes, warn_of_lookalikes
from pyboot.formula.variables import Factor, as_python, as_variable
from pyboot.models.panel.index import REPEATED_PAIRS, PanelIndex

_LOST_LEVEL = "If it is a level of the index, which boot replaces, give boot data.reset_index()."


def pdata_frame(
    x: Any, index: Any = None, drop_index: bool = False, row_names: bool = True
) -> pd.DataFrame:
    """Mark a table as a panel, so that `plm` needs no ``index=``. R: ``plm::pdata.frame``.

    Parameters
    ----------
    x : DataFrame or dict of columns
    index : str, pair of str or int, optional
        The columns for the individual and the period; by default the first two, or the levels of a
        two-level pandas index. With one name, each individual's rows are numbered in a new column
        "time". A number says that the rows are that many individuals, one after another.
    drop_index : bool
        Must be False: the index is kept in its columns, which is how it survives resampling.
    row_names : bool
        Label the rows like "1-1935".

    Returns
    -------
    DataFrame
        Sorted by individual and period, with those two columns as categoricals. Slices and
        resamples of it are panels too.

    Examples
    --------
    >>> panel = pb.pdata_frame(pb.data("Grunfeld"), index=["firm", "year"])
    >>> panel.iloc[:2]
           firm  year    inv   value  capital
    1-1935    1  1935  317.6  3078.5      2.8
    1-1936    1  1936  391.8  4661.7     52.6
    """
    if as_flag("drop_index", drop_index):
        raise bad_value("drop_index", "be False", drop_index, "The index lives in its columns.")
    table, panel = as_panel("x", x, index)
    if panel.has_repeats():
        warn(REPEATED_PAIRS)
    order = panel.order()
    table = table.iloc[order]
    if as_flag("row_names", row_names):
        table.index = panel.take(order).pair_labels()
    return table


def as_panel(argument: str, data: Any, index: Any) -> tuple[pd.DataFrame, PanelIndex]:
    """A copy of the table whose index columns are factors, in its own order, and that index."""
    table = _as_table(argument, data)
    if index is None:
        remember_index(table, table.index)
        index = table.attrs.get(PANEL_INDEX_KEY)
    if isinstance(index, numbers.Real):
        index = [_add_individuals(table, index)]
    names = _index_names(table.columns[:2] if index is None else index)
    factors = [_make_factor(table, name) for name in names]
    if len(names) == 1:
        names.append(_unused_name(table, "time"))
        table[names[1]] = table.groupby(factors[0].codes).cumcount() + 1
        factors.append(_make_factor(table, names[1]))
    table.attrs[PANEL_INDEX_KEY] = tuple(names)
    individual, period = factors
    if period.kind != "ordered":  # only ordered categories declare periods that no row has
        period = drop_unused(period)
    return table, PanelIndex((names[0], names[1]), individual, period)


def is_panel(data: Any) -> bool:
    """Whether a table came from `pdata_frame`."""
    return isinstance(data, pd.DataFrame) and PANEL_INDEX_KEY in data.attrs


def _as_table(argument: str, data: Any) -> pd.DataFrame:
    if not isinstance(data, pd.DataFrame):
        source = Table(argument, data)
        columns = {name: as_python(as_variable(name, source.get(name))) for name in source.names()}
        shapes = {name: column.shape for name, column in columns.items()}
        if len(set(shapes.values())) > 1 or any(len(shape) > 1 for shape in shapes.values()):
            raise PybootValueError(f"{argument} must have vectors of one length, got {shapes}.")
        data = pd.DataFrame(columns)
    if data.empty:
        raise bad_value(argument, "have rows and columns", data)
    return data.copy(deep=False)


def _index_names(index: Any) -> list[Any]:
    if isinstance(index, np.ndarray):
        index = index.tolist()
    if isinstance(index, str):
        return [index]
    rule = 'name the individual and the period, as in ["firm", "year"]'
    if not isinstance(index, list | tuple | pd.Index):
        raise bad_type("index", rule, index)
    names = list(index)
    if not all(isinstance(name, str | numbers.Integral) for name in names):
        raise bad_type("index", rule, index)
    if len(set(names)) != len(names) or len(names) not in (1, 2):
        raise bad_value("index", rule, index, "Nested panels are not supported.")
    return names


def _add_individuals(table: pd.DataFrame, index: Any) -> str:
    count = as_count("index", index, 1, len(table))
    if len(table) % count:
        raise bad_value("index", f"divide the {len(table)} rows evenly", index)
    name = _unused_name(table, "id")
    table[name] = np.repeat(np.arange(1, count + 1), len(table) // count)
    return name


def _unused_name(table: pd.DataFrame, name: str) -> str:
    while name in table.columns:
        name += "_"
    return name


def _make_factor(table: pd.DataFrame, name: Any) -> Factor:
    """Turn a column into a categorical in R's order of levels, and return it as a factor."""
    if name not in table.columns and name in table.index.names:
        table[name] = table.index.get_level_values(name)
    if list(table.columns).count(name) != 1:
        hint = "" if name in table.columns else suggestion(str(name), table.columns) or _LOST_LEVEL
        raise bad_value("index", "name columns that occur once in the data", name, hint)
    column = table[name]
    is_categorical = isinstance(column.dtype, pd.CategoricalDtype)
    factor = (keep_or_make_factor if is_categorical else as_factor)(as_variable(name, column.array))
    if (factor.codes < 0).any():
        raise PybootValueError(
            f"The index column {name!r} is missing at position {factor.codes.argmin()}. "
            f"Drop such rows first, as with data.dropna(subset={name!r})."
        )
    warn_of_lookalikes(str(name), lookalikes(factor.levels))
    if not is_categorical:
        levels = column.array[np.unique(factor.codes, return_index=True)[1]]
        table[name] = pd.Categorical.from_codes(factor.codes, levels, validate=False)
    return factor
