import subprocess
import sys
from pathlib import Path

import pytest

import pyboot as pb
from pyboot.datasets.loader import catalogue


def test_each_call_gives_a_fresh_copy():
    cars, lynx = pb.data("cars"), pb.data("lynx")
    cars.loc[0, "speed"], lynx[0] = -1, -1
    assert pb.data("cars").loc[0, "speed"] == 4
    assert pb.data("lynx")[0] == 269


def test_column_types():
    air, tips = pb.data("airquality"), pb.data("tips")
    assert (air["Ozone"].dtype, air["Temp"].dtype) == ("float64", "int64")
    assert list(tips["day"].cat.categories) == ["Fri", "Sat", "Sun", "Thur"]
    assert list(tips.index) == list(range(244))


def test_grunfeld_is_plms_unless_asked():
    assert pb.data("Grunfeld")["firm"].nunique() == 10
    assert pb.data("Grunfeld", "AER")["firm"].nunique() == 11


def test_a_dot_may_be_an_underscore():
    assert pb.data("downs_bc").equals(pb.data("downs.bc"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("journals",), "Did you mean 'Journals'"),
        (("mtcar",), "Did you mean 'mtcars'"),
        (("Co2",), "Did you mean 'CO2' or 'co2'"),
        (("Hitters",), r"in R's package ISLR.*get_rdataset\('Hitters', 'ISLR'\).*bridge.data"),
        (("diamonds", "ggplot2"), r"get_rdataset\('diamonds', 'ggplot2'\)"),
        (("Boston", "ISLR2"), r"must be 'MASS' for Boston.*get_rdataset\('Boston', 'ISLR2'\)"),
        (("cars", "boot"), "must be 'datasets' for cars"),
        (("../loader",), "a data set that pyboot ships"),
        ((None,), "name must be text"),
        (("cars", 1), "package must be text"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(pb.PybootError, match=message):
        pb.data(*arguments)


@pytest.mark.parametrize("name", ["diamonds", "flights", "Wage", "Longley", "mpg", ""])
def test_a_miss_suggests_no_other_data(name):
    with pytest.raises(pb.PybootError, match="Without R") as miss:
        pb.data(name)
    assert "Did you mean" not in str(miss.value)


def test_names_that_differ_in_case_are_different_sets():
    assert (pb.data("CO2").shape, pb.data("co2").shape) == ((84, 5), (468,))
    files = [str(file).lower() for sets in catalogue().values() for file in sets.values()]
    assert len(set(files)) == len(files)  # or Windows and macOS would keep one of a pair


def test_rarer_kinds():
    assert pb.data("islands")["Borneo"] == 280
    assert pb.data("Titanic")["Freq"].sum() == 2201
    assert pb.data("eurodist").loc["Athens", "Rome"] == 817
    assert pb.data("occupationalStatus").loc["1", "2"] == 19
    assert pb.data("iris3").shape == (50, 4, 3)
    assert pb.data("ability.cov")["n.obs"] == 112
    raw = pb.data("penguins_raw")
    assert (raw["Sex"].isna().sum(), raw["Date Egg"].dt.year.min()) == (11, 2007)


def test_the_files_stay_under_3_mb():
    assert sum(file.stat().st_size for sets in catalogue().values() for file in sets.values()) < 3e6


def test_every_set_is_credited():
    page = (Path(__file__).parents[2] / "docs" / "datasets.md").read_text(encoding="utf-8")
    assert [name for sets in catalogue().values() for name in sets if f"`{name}`" not in page] == []


def test_arrays_and_their_summaries_load_numpy_alone():
    code = "import sys, pyboot as pb; pb.summary(pb.data('lynx')); pb.ar(pb.data('lynx'));"
    code += "print({'pandas', 'scipy', 'matplotlib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
