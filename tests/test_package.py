import importlib
import pkgutil
import re
import subprocess
import sys

import pytest

import pyboot as pb

HEAVY = {"pandas", "scipy", "statsmodels", "linearmodels", "matplotlib", "joblib", "rpy2"}


def loaded_by(code):
    report = "; import sys; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", code + report], text=True).split())


def test_a_bootstrap_of_an_array_loads_numpy_alone():
    code = "import pyboot as pb; pb.boot(pb.rnorm(9), pb.mean, 9)"
    assert not loaded_by(code) & HEAVY


def test_one_classical_test_loads_no_other_and_no_formula_parser():
    loaded = loaded_by("import pyboot as pb; pb.t_test([1, 2, 4], [2, 5, 9])")
    assert not loaded & {"pyboot.htests.chisq", "pyboot.formula.parser", "pyboot.rng", *HEAVY}


def test_nothing_loads_r_or_the_slow_libraries_before_they_are_used():
    code = "import pyboot as pb; [getattr(pb, name) for name in dir(pb)]"
    assert not loaded_by(code) & {"rpy2", "statsmodels", "linearmodels"}


def test_the_pytest_plugin_loads_no_library():
    assert not loaded_by("import pyboot.pytest_plugin") & {"numpy", "pyboot.bridge", *HEAVY}


def test_the_stub_lists_what_the_subpackages_export():
    packages = {m.name for m in pkgutil.walk_packages(pb.__path__, "pyboot.") if m.ispkg}
    internal = {"pyboot.bridge", "pyboot.core.printing"}
    exported = [
        name
        for package in packages - internal
        for name in getattr(importlib.import_module(package), "__all__", ())
    ]
    in_modules = {name for name in pb.__all__ if f"pyboot.{pb._HOMES[name]}" not in packages}
    exported += in_modules - set(exported)
    assert sorted(exported) == pb.__all__
    assert not {package.split(".")[1] for package in packages} & set(exported)


@pytest.mark.parametrize("name", pb.__all__)
def test_every_public_name_has_an_example_and_its_counterpart_in_r(name):
    public = getattr(pb, name)
    assert ">>>" in public.__doc__
    assert re.search(r"R:\s.*``", public.__doc__, re.DOTALL) or isinstance(public, type)
