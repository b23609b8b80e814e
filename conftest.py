"""Set-up shared by the doctests, the tests and the compat suite."""

import os
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import settings

import pyboot as pb

pytest_plugins = ["pyboot.pytest_plugin", "pytester"]

os.environ.setdefault("MPLBACKEND", "Agg")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def fresh_state(doctest_namespace):
    """Give examples their usual imports, and undo each test's changes to global state."""
    doctest_namespace.update(pb=pb, np=np, pd=pd)
    old_options = pb.options()
    yield
    pb.options(**old_options)
    if "matplotlib.pyplot" in sys.modules:
        sys.modules["matplotlib.pyplot"].close("all")


def pytest_collection_modifyitems(items):
    """The bridge's examples call R."""
    for item in items:
        if item.nodeid.startswith("pyboot/bridge/"):
            item.add_marker(pytest.mark.requires_r)
