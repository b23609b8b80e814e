"""Put live R in the state that the comparisons assume."""

import pytest

from pyboot.pytest_plugin import why_not_live


@pytest.fixture(scope="session", autouse=True)
def english_collation(pytestconfig):
    """pyboot sorts text as R does in an English locale, whatever this computer's is."""
    if why_not_live(pytestconfig) is None:
        from pyboot import bridge

        bridge.eval('icuSetCollate(locale = "en_US")')


@pytest.fixture(scope="module", autouse=True)
def tidy_workspace(pytestconfig):
    """One file's globals and packages, such as bbmle's `update`, must not mask another's."""
    if why_not_live(pytestconfig) is not None:
        yield
        return
    from pyboot import bridge

    attached = bridge.eval("search()")
    yield
    code = """for (name in setdiff(search(), attached)) detach(name, character.only = TRUE)
        rm(list = ls(globalenv()), envir = globalenv())"""
    bridge.eval(code, attached=attached)
