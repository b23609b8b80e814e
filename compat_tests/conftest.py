"""Put live R in the state that the comparisons assume."""

import pytest

from pyboot.pytest_plugin import why_not_live


@pytest.fixture(scope="session", autouse=True)
def english_collation(pytestconfig):
    """pyboot sorts text as R does in an English locale, whatever this computer's is."""
    if why_not_live(pytestconfig) is None:
        from pyboot import bridge

        bridge.eval('icuSetCollate(locale = "en_US")')
