"""Results that a release pickled must open, whole, in every later one."""

import copy
import importlib
import lzma
import pickle
import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pyboot as pb
from pyboot import stored
from pyboot.core.printing.table import PrintedTable
from pyboot.core.result import Result
from tests.stored import cases

STORED = Path(__file__).with_name("stored")
ARCHIVES = {
    path.stem: pickle.loads(lzma.decompress(path.read_bytes())) for path in STORED.glob("*.xz")
}


def minor(version):
    return [int(part) for part in version.split(".")[:2]]


def skip_if_unreadable(archive, pickled):
    """Bytecode and DataFrames are Python's and pandas' own formats."""
    if b"_make_function" in pickled and archive["python"] != sys.version_info[:2]:
        pytest.skip("A lambda runs only in the Python that stored it.")
    if b"pandas." in pickled and minor(pd.__version__) < minor(archive["pandas"]):
        pytest.skip("pandas does not open the pickles of a later pandas.")


@pytest.mark.parametrize(
    ("release", "name"),
    [(release, name) for release, archive in ARCHIVES.items() for name in archive["results"]],
)
def test_a_stored_result_gives_what_it_gave(release, name):
    entry = ARCHIVES[release]["results"][name]
    as_new, after_use = entry["pickles"]
    skip_if_unreadable(ARCHIVES[release], after_use)
    stored_again = pickle.dumps(pickle.loads(as_new))
    for pickled in (after_use, stored_again):
        result = pickle.loads(pickled)
        assert cases.printed(result) == entry["print"]
        for use, expected in entry["figures"].items():
            # Refits are iterative, and promised to 1e-6. Influence values are differences of
            # refits, so a small one has the error of a large one.
            floor = 1e-6 * np.nanmedian(np.abs(expected)) if use == "jackknife" else 0
            actual = cases.figures(use, result)
            np.testing.assert_allclose(actual, expected, 1e-6, floor + 1e-12, err_msg=use)


def test_the_first_archive_opens():
    results = pickle.loads((STORED / "0.1.0.pickle").read_bytes())
    assert all(str(result) and len(pb.tidy(result).columns) for result in results.values())
    assert str(pb.boot_ci(results["boot"], 0.8).bca) == str(results["boot_ci"].bca)


def test_every_public_function_is_found_where_0_1_0_had_it():
    """Any of them may have been stored as a statistic, or within one."""
    for name, module in ARCHIVES["0.1.0"]["public"].items():
        assert getattr(importlib.import_module(module), name) is getattr(pb, name)


def test_every_home_and_former_path_leads_somewhere():
    for name in stored.table("HOMES"):
        assert stored.name_of(stored.find(name)) == name
    for path in stored.table("FORMER"):
        module, name = path.split(":")
        assert callable(getattr(importlib.import_module(f"pyboot.{module}"), name))


def test_every_kind_of_result_has_a_stored_name():
    for name in pb.__all__:
        getattr(pb, name)
    kinds = [Result, PrintedTable]
    for kind in kinds:
        kinds += [each for each in kind.__subclasses__() if each.__module__.startswith("pyboot.")]
    assert [kind for kind in kinds if not kind.__subclasses__() and not stored.name_of(kind)] == []


@pytest.mark.slow
def test_a_new_pickle_names_no_internal_path():
    named = {
        path.decode()
        for result in cases.results().values()
        for path in re.findall(rb"pyboot\.[a-z_.]+", pickle.dumps(result))
    }
    assert named == {"pyboot.stored"}


def test_a_later_format_is_refused_with_the_cure(monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(stored, "FORMAT", stored.FORMAT + 1)
        pickles = [pickle.dumps(x) for x in (pb.t_test([1, 2, 4]), pb.NamedArray([1], ["a"]))]
    for pickled in pickles:
        with pytest.raises(pickle.UnpicklingError, match="Upgrade pyboot"):
            pickle.loads(pickled)


def test_a_shallow_copy_shares_the_fields():
    fit = pb.lm("dist ~ speed", pb.data("cars"))
    assert copy.copy(fit).frame is fit.frame
