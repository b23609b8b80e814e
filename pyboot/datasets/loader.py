"""Find a data set's file and build it."""

from __future__ import annotations

import difflib
import functools
import json
from pathlib import Path
from typing import Any

import numpy as np

from pyboot.core.errors import PybootValueError, bad_type, bad_value
from pyboot.core.lazy import pd
from pyboot.core.named_array import named_if_any

# In order of search: plm comes before AER, as both have a Grunfeld.
_PACKAGES = ("datasets", "boot", "MASS", "plm", "AER", "reshape2", "bootstrap", "ISLR")
_FILES = Path(__file__).parent / "files"
# The least likeness of a name worth suggesting. One slip in five letters scores 0.8.
_CLOSE = 0.8


def data(name: str, package: str | None = None) -> Any:
    """Load a fresh copy of one of R's example data sets. R: ``data``.

    The numbers are R's to the last bit. The manual's page on data sets lists and credits them.

    Parameters
    ----------
    name : str
        As in R. A dot may be written as an underscore.
    package : str, optional
        The R package. Only ``"Grunfeld"`` needs it: plm's ten firms unless ``package="AER"``,
        which has eleven.

    Returns
    -------
    DataFrame or ndarray
        Factors are categoricals with R's levels, which are text, in R's order. Row names other
        than 1 to n are the index. Vectors, single time series and unlabelled matrices are arrays.
        The manual's page has the rarer kinds.

    Examples
    --------
    >>> pb.data("cars").head(2)
       speed  dist
    0    4.0   2.0
    1    4.0  10.0
    >>> pb.data("Grunfeld").shape, pb.data("Grunfeld", package="AER").shape
    ((200, 5), (220, 5))
    """
    return _build(json.loads(_find(name, package).read_text(encoding="utf-8")))


@functools.cache
def catalogue() -> dict[str, dict[str, Path]]:
    """The file of each data set, by package and name."""
    return {
        package: {
            file.stem.removesuffix("-lower"): file  # co2, beside CO2 on a disk that ignores case
            for file in sorted((_FILES / package).glob("*.json"))
        }
        for package in _PACKAGES
    }


def _find(name: str, package: str | None) -> Path:
    if not isinstance(name, str):
        raise bad_type("name", "be text", name, 'For example, data("cars").')
    if package is not None and not isinstance(package, str):
        raise bad_type("package", "be text", package)
    spellings = (name, name.replace("_", "."))
    homes = {
        home: files[spelling]
        for home, files in catalogue().items()
        for spelling in spellings
        if spelling in files
    }
    if not homes:
        raise _miss(name, package)
    if package is None:
        return next(iter(homes.values()))
    if package not in homes:
        # Another package's set of the same name may hold other data, so ours is no substitute.
        fix = "" if package in _PACKAGES else _where_else(name, package)
        raise bad_value("package", f"be {' or '.join(map(repr, homes))} for {name}", package, fix)
    return homes[package]


def _miss(name: str, package: str | None) -> PybootValueError:
    """The error for a set that we lack: whose it is or what it resembles, and where to get it."""
    unshipped = json.loads((_FILES / "elsewhere.json").read_text(encoding="utf-8"))
    owners = [owner for owner, names in unshipped.items() if name in names]
    if owners and package in (None, *owners):
        package = package or owners[0]
        hint = f"It is in R's package {package}."
    else:
        hint = _close_names(name)
    fix = f"{hint} {_where_else(name, package)}".strip()
    return bad_value("name", "be a data set that pyboot ships", name, fix)


def _close_names(name: str) -> str:
    shipped = sorted({known for files in catalogue().values() for known in files})
    nearest = difflib.get_close_matches(name.lower(), map(str.lower, shipped), 1, _CLOSE)
    names = " or ".join(repr(known) for known in shipped if known.lower() in nearest)
    return names and f"Did you mean {names}?"


def _where_else(name: str, package: str | None) -> str:
    arguments = f"{name[:60]!r}, {(package or 'its package')[:60]!r}"
    return (
        f"Without R, statsmodels.datasets.get_rdataset({arguments}).data downloads it if the "
        "Rdatasets collection has it, with factors as text; the package rdata reads .rda files. "
        f"With R, use pyboot.bridge.data({arguments})."
    )


def _build(entry: dict[str, Any]) -> Any:
    kind = entry["type"]
    if kind in ("double", "integer"):
        values = np.array(entry["values"], dtype=np.float64 if kind == "double" else np.int64)
        return named_if_any(values.reshape(entry.get("shape", -1), order="F"), entry.get("names"))
    if kind == "number":
        return float(entry["value"])
    if kind == "text":
        return np.array([np.nan if text is None else text for text in entry["values"]], object)
    if kind == "date":
        return np.array(entry["values"], dtype="datetime64[s]")
    if kind == "list":
        return {field: _build(item) for field, item in entry["fields"].items()}
    if kind == "factor":
        return pd.Categorical.from_codes(entry["codes"], entry["levels"], "ordered" in entry)
    columns = {label: _build(column) for label, column in entry["columns"].items()}
    return pd.DataFrame(columns, index=entry.get("rows"))
