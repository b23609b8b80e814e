"""Run R code and functions on Python's values."""

from __future__ import annotations

import contextlib
import importlib.metadata
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pyboot.bridge import bootstraps, transport
from pyboot.bridge.decoding import decode
from pyboot.bridge.encoding import encode, refuse
from pyboot.bridge.objects import RObject
from pyboot.bridge.session import helpers
from pyboot.bridge.tree import Tree, text
from pyboot.core.checks import suggestion
from pyboot.core.coerce import is_instance
from pyboot.core.errors import bad_type, bad_value
from pyboot.resampling.result import BootResult


@dataclass(frozen=True, eq=False, repr=False)
class RFunction(RObject):
    """An R function that Python can call. Its random draws continue pyboot's stream."""

    index_origin = 1  # tells `boot` that this statistic counts rows from 1

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        with transport.sharing_stream():
            return _apply(self.tree, "f", args, kwargs)


def to_tree(value: Any) -> Tree:
    """Convert anything that can cross to R."""
    return encode(value, _encode_other)


def from_tree(tree: Tree) -> Any:
    """Convert anything that R returns."""
    return decode(tree, _decode_special)


def _decode_special(tree: Tree) -> Any:
    if bootstraps.is_boot_object(tree):
        return bootstraps.adopt(tree, {name: from_tree(x) for name, x in tree.entries().items()})
    return RFunction(tree) if tree.kind == "function" else None


def _encode_other(value: Any) -> Tree:
    if isinstance(value, BootResult):
        return bootstraps.export(value, None, to_tree)
    if is_instance(value, "rpy2.rinterface", "Sexp"):
        return transport.from_sexp(value)
    if not callable(value):
        return refuse(value)

    def call_with(arguments: Tree) -> Tree:
        names = arguments.attribute("names") or [""] * len(arguments.data)
        given = list(zip(names, map(from_tree, arguments.data), strict=True))
        keywords = {name.replace(".", "_"): item for name, item in given if name}
        return to_tree(value(*(item for name, item in given if not name), **keywords))

    return Tree("callback", call_with)


def as_text(name: str, value: Any) -> Tree:
    """One string, as R's."""
    if not isinstance(value, str):
        raise bad_type(name, "be text", value)
    return encode(value)


def eval(code: str, /, **variables: Any) -> Any:
    """Run R code and return its last value. R: ``eval(parse(text = code), variables)``.

    Parameters
    ----------
    code : str
        Runs in a fresh environment. To keep a variable for later calls, assign it with ``<<-``.
    **variables
        Become R objects, as in `to_r`. They are never pasted into the code.

    Raises
    ------
    RError
        With R's message. R's warnings come as `RWarning`.

    Examples
    --------
    >>> pb.bridge.eval("weighted.mean(x, w)", x=[1, 2, 6], w=[3, 1, 1])
    2.2
    """
    return from_tree(transport.run("evaluate", as_text("code", code), to_tree(variables)))


def call(function: str, /, *args: Any, **kwargs: Any) -> Any:
    """Call an R function by name. R: ``do.call``.

    Parameters
    ----------
    function : str
        ``"name"``, ``"package::name"`` or ``"package:::name"``.
    *args, **kwargs
        Converted as in `to_r`, and meant as R means them: an ``index`` counts from 1. A keyword
        such as ``na_rm`` stands for ``na.rm`` where the function has that argument.

    Examples
    --------
    >>> pb.bridge.call("stats::median", [1, None, 4], na_rm=True)
    2.5
    """
    parts = re.fullmatch(r"(?:([^:]+)(:::?))?(.+)", as_text("function", function).data[0])
    if parts is None:
        raise bad_value("function", "be an R function's name", function)
    package, colons, name = parts.groups()
    found = transport.run("find_function", *map(encode, (package, name, colons == ":::")))
    return _apply(found, name, args, kwargs)


def _apply(function: Tree, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    keywords = list(kwargs)
    if any("_" in keyword for keyword in keywords):
        known = decode(transport.run("argument_names", function, text([name])))
        by_python_name = {r_name.rstrip(".").replace(".", "_"): r_name for r_name in known}
        keywords = [k if k in known else by_python_name.get(k.rstrip("_"), k) for k in keywords]
    values = Tree("list", [to_tree(value) for value in (*args, *kwargs.values())])
    labels = text([""] * len(args) + keywords)
    return from_tree(transport.run("apply_function", function, text([name]), values, labels))


def to_r(value: Any, *, index: int | str | None = None) -> Any:
    """Convert a Python value to an R object, held by rpy2.

    Parameters
    ----------
    value
        A number, text, date, array, `NamedArray`, list, dict, Series, categorical, DataFrame,
        function or `boot` result.
    index : position or name, optional
        For a `boot` result: export this one statistic, with its influence values. Required where
        R cannot rebuild the resamples from the seed, as with clusters or ``simple=True``.

    Examples
    --------
    >>> ages = pb.bridge.to_r(pd.array([31, None], dtype="Int64"))
    >>> pb.bridge.eval("deparse(x)", x=ages)
    'c(31L, NA)'
    """
    helpers()
    if index is None:
        return transport.to_sexp(to_tree(value))
    if not isinstance(value, BootResult):
        raise bad_type("With index, value", "be a boot result", value)
    return transport.to_sexp(bootstraps.export(value, index, to_tree))


def from_r(value: Any) -> Any:
    """Convert an R object, held by rpy2, to Python. The inverse of `to_r`.

    Examples
    --------
    >>> pb.bridge.from_r(pb.bridge.to_r({"rate": 0.5, "meals": ["Lunch", "Dinner"]}))
    {'rate': 0.5, 'meals': array(['Lunch', 'Dinner'], dtype='<U6')}
    """
    helpers()
    if not is_instance(value, "rpy2.rinterface", "Sexp"):
        fix = "What bridge.eval and bridge.call return is already converted."
        raise bad_type("value", "be an R object", value, fix)
    return from_tree(transport.from_sexp(value))


@contextlib.contextmanager
def shared_rng() -> Iterator[None]:
    """Inside the block, draws in either language continue one stream, pyboot's.

    Seeding in either language seeds both.

    Examples
    --------
    >>> pb.set_seed(1)
    >>> with pb.bridge.shared_rng():
    ...     draws = [pb.runif(), pb.bridge.eval("runif(1)"), pb.runif()]
    >>> np.round(draws, 4)
    array([0.2655, 0.3721, 0.5729])
    """
    helpers()
    with transport.sharing_stream():
        yield


def data(name: str, package: str | None = None) -> Any:
    """Load any data set of the installed R. R: ``data(name, package = )``.

    Examples
    --------
    >>> pb.bridge.data("Boston", package="MASS").shape
    (506, 14)
    """
    where = encode(None) if package is None else as_text("package", package)
    found = transport.run("load_data", as_text("name", name), where, quiet=True).entries()
    if "known" in found:
        source = f"R's package {package}" if package else "an attached R package"
        hint = suggestion(name, decode(found["known"])) or ("" if package else "Give package=.")
        raise bad_value("name", f"be a data set of {source}", name, hint)
    return from_tree(found["value"])


def info() -> dict[str, Any]:
    """The versions in use: ``"R"``, its ``"home"`` and ``"packages"``, and ``"rpy2"``.

    Raises
    ------
    RUnavailableError
        Says what is missing, and gives the command that fixes it.

    Examples
    --------
    >>> info = pb.bridge.info()
    >>> info["packages"]["base"] == info["R"]
    True
    """
    found = decode(transport.run("versions"))
    return {**found, "packages": dict(found.packages), "rpy2": importlib.metadata.version("rpy2")}
