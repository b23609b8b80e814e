"""Every data set holds R's values, levels and row names."""

import pytest

import pyboot as pb
from pyboot.datasets.loader import catalogue

SETS = [(package, name) for package, files in catalogue().items() for name in files]
# Some sets share a file, and some packages do not attach theirs.
LOAD = """
x <- tryCatch(getExportedValue(package, name), error = function(e) {
  data(list = name, package = package, envir = loaded <- new.env())
  loaded[[name]]
})
"""
# What an array, a DataFrame or a dict can hold of each kind of R object.
PLAIN = """
if (inherits(x, "dist")) x <- as.matrix(x)
if (inherits(x, "boot")) {
  unclass(x)[c("t0", "t", "data")]
} else if (is.list(x) && !is.null(x[["n.obs"]])) {
  x
} else if (is.matrix(x) && !is.null(rownames(x))) {
  unclass(x)
} else if (is.list(x) || is.table(x) || (is.matrix(x) && !is.null(colnames(x)))) {
  x <- as.data.frame(x)
  if (identical(rownames(x), as.character(seq_len(nrow(x))))) rownames(x) <- NULL
  x
} else if (is.ts(x)) as.vector(x) else x
"""


@pytest.mark.parametrize(("package", "name"), SETS)
def test_data_set_is_rs(r, package, name):
    r.assert_matches(pb.data(name, package), LOAD + PLAIN, rtol=0, name=name, package=package)


@pytest.mark.parametrize("package", ["datasets", "boot", "MASS", "bootstrap"])
def test_whole_packages_are_shipped(r, package):
    names = r.eval('sub(" .*", "", data(package = package)$results[, "Item"])', package=package)
    assert set(names) == set(catalogue()[package])


@pytest.mark.parametrize("name", ["esoph", "ChickWeight", "housing", "survey", "Titanic"])
def test_which_factors_are_ordered(r, name):
    package = next(package for package, known in SETS if known == name)
    ordered = [bool(getattr(kind, "ordered", False)) for kind in pb.data(name).dtypes]
    code = LOAD + "unname(sapply(as.data.frame(x), is.ordered))"
    r.assert_matches(ordered, code, name=name, package=package)


@pytest.mark.parametrize("name", ["Journals", "mtcars", "grav", "motor", "longley", "Auto"])
def test_row_names(r, name):
    package = next(package for package, known in SETS if known == name)
    r.assert_matches(list(pb.data(name).index), LOAD + "rownames(x)", name=name, package=package)
