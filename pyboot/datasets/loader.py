"""Find a data set's file and build it."""

from __future__ import annotations

import functools
import json
from pathlib import Path
from typing import Any

import numpy as np

from pyboot.core.checks import suggestion
from pyboot.core.errors import bad_type, bad_value

# In order of search: plm comes before AER, as both have a Grunfeld.
_PACKAGES = ("datasets", "boot", "MASS", "plm", "AER", "reshape2")
_FROM_R = "pyboot.bridge.data(name, package=...) loads any data set of your own R."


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
    folder = Path(__file__).parent / "files"
    return {
        package: {file.stem: file for file in sorted((folder / package).glob("*.json"))}
        for package in _PACKAGES
    }


def _find(name: str, package: str | None) -> Path:
    if not isinstance(name, str):
        raise bad_type("name", "be text", name, 'For example, data("cars").')
    if package is not None and not isinstance(package, str):
        raise bad_type("package", "be text", package)
    if package is not None and package not in _PACKAGES:
        raise bad_value("package", f"be one of {', '.join(_PACKAGES)}", package, _FROM_R)
    stem = name.replace("_", ".")
    homes = [home for home, files in catalogue().items() if stem in files]
    if not homes:
        hint = suggestion(name, (known for files in catalogue().values() for known in files))
        rule = "be a data set that pyboot ships"
        raise bad_value("name", rule, name, f"{hint} {_FROM_R}".strip())
    if package is not None and package not in homes:
        raise bad_value("package", f"be {' or '.join(map(repr, homes))} for {name}", package)
    return catalogue()[package or homes[0]][stem]


def _build(entry: dict[str, Any]) -> Any:
    kind = entry["type"]
    if kind in ("double", "integer"):
        values = np.array(entry["values"], dtype=np.float64 if kind == "double" else np.int64)
        return values.reshape(entry.get("shape", -1), order="F")
    if kind == "text":
        return entry["values"]
    if kind == "list":
        return {field: _build(item) for field, item in entry["fields"].items()}
    import pandas as pd

    if kind == "factor":
        return pd.Categorical.from_codes(entry["codes"], entry["levels"])
    columns = {label: _build(column) for label, column in entry["columns"].items()}
    return pd.DataFrame(columns, index=entry.get("rows"))
