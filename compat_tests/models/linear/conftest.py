"""The shared table has the levels a, A, b and B on purpose, to test their order."""

import pytest


def pytest_itemcollected(item):
    item.add_marker(pytest.mark.filterwarnings("ignore:text has levels that differ only in case"))
