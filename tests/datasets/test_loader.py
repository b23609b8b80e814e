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
        (("Auto", "ISLR"), "bridge.data"),
        (("cars", "boot"), "must be 'datasets' for cars"),
        (("../loader",), "a data set that pyboot ships"),
        ((None,), "name must be text"),
        (("cars", 1), "package must be text"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(pb.PybootError, match=message):
        pb.data(*arguments)


def test_every_set_is_credited():
    page = (Path(__file__).parents[2] / "docs" / "datasets.md").read_text(encoding="utf-8")
    assert [name for sets in catalogue().values() for name in sets if f"`{name}`" not in page] == []


def test_arrays_and_their_summaries_load_numpy_alone():
    code = "import sys, pyboot as pb; pb.summary(pb.data('lynx')); pb.ar(pb.data('lynx'));"
    code += "print({'pandas', 'scipy', 'matplotlib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
