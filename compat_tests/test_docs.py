import pytest

from tests.pages import blocks, has


@pytest.mark.parametrize("page", has("r"), ids=lambda page: page.name)
def test_r_prints_what_the_page_shows(r, page):
    for language, code, output in blocks(page):
        if language == "r":
            r.assert_prints(output, code)
