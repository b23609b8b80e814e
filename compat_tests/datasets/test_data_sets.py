"""Every data set holds R's values, levels and row names."""

import pytest

import pyboot as pb
from pyboot.datasets.loader import catalogue

SETS = [(package, name) for package, files in catalogue().items() for name in files]
LOAD = "data(list = name, package = package, envir = loaded <- new.env()); x <- loaded[[name]];"
# What an array or a DataFrame can hold of each kind of R object.
PLAIN = """
if (inherits(x, "boot")) {
  unclass(x)[c("t0", "t", "data")]
} else if (is.list(x) || !is.null(colnames(x))) {
  x <- as.data.frame(x)
  if (identical(rownames(x), as.character(seq_len(nrow(x))))) rownames(x) <- NULL
  x
} else if (is.ts(x)) as.vector(x) else x
"""


@pytest.mark.parametrize(("package", "name"), SETS)
def test_data_set_is_rs(r, package, name):
    r.assert_matches(pb.data(name, package), LOAD + PLAIN, rtol=0, name=name, package=package)


def test_all_of_boots_sets_are_shipped(r):
    assert set(r.eval('data(package = "boot")$results[, "Item"]')) == set(catalogue()["boot"])


@pytest.mark.parametrize("name", ["Journals", "mtcars", "grav", "motor", "longley"])
def test_row_names(r, name):
    package = next(package for package, known in SETS if known == name)
    r.assert_matches(list(pb.data(name).index), LOAD + "rownames(x)", name=name, package=package)
